//! Any language, by the commands in its table entry, for `--native`.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use super::Built;
use super::compiler::{Stage, as_argument};
use crate::exec::native::NativeCommand;
use crate::program::language::Neighbours;
use crate::program::sources::pattern;
use crate::program::{Builder, Language, Sources};
use crate::{At, Error, Result};

pub(super) fn build(
    builder: &Builder,
    language: &Language,
    sources: &Sources,
    identity: blake3::Hash,
) -> Built<NativeCommand> {
    let sources = arranged(language, sources.clone());
    let stage = Stage::new(builder, &sources)?;
    let output = stage.output("program");
    let expand = |template: &[String]| expand(template, language, &sources, &stage.folder, &output);
    if !language.compile.is_empty() {
        let words = expand(&language.compile)?;
        let compiler = std::fs::metadata(&words[0]).and_then(|file| file.modified()).ok();
        let key = blake3::hash(format!("{identity} {} {compiler:?}", words[0]).as_bytes());
        let is_one_file = language.run == ["{output}"];
        if is_one_file && let Some(cached) = builder.home.cached(&key) {
            std::fs::hard_link(&cached, &output).at("write", &output)?;
        } else {
            let mut command = Command::new(&words[0]);
            command.args(&words[1..]).current_dir(&stage.folder).env("TMPDIR", stage.root.path());
            // The program is about to run unconfined, so confining its compiler would protect nothing.
            stage.run_with(command, None, builder.compile_time)?;
            if is_one_file {
                builder.home.adopt(&key, &output)?;
            }
        }
    }
    // It runs in a folder of its own.
    let run: Vec<_> = language.run.iter().map(|word| word.replace("{source}", "{folder}/{source}")).collect();
    let words = expand(&run)?.into_iter().map(Into::into).collect();
    Ok(NativeCommand { words, build: Some(Arc::new(stage.root)) })
}

/// Puts files where the machine's own tools look for them.
fn arranged(language: &Language, mut sources: Sources) -> Sources {
    for (name, text) in std::mem::take(&mut sources.files) {
        sources.files.entry(name.trim_start_matches("site-packages/").into()).or_insert(text);
    }
    let main = sources.main().to_owned();
    if let Some(found) = language.stem.as_ref().and_then(|stem| pattern(stem).captures(&sources.files[&main])) {
        sources.units[0] = format!("{}.{}", String::from_utf8_lossy(&found[1]), language.extensions[0]);
        let text = sources.files.remove(&main).unwrap_or_default();
        sources.files.insert(sources.units[0].clone(), text);
    }
    sources
}

fn expand(
    template: &[String],
    language: &Language,
    sources: &Sources,
    folder: &Path,
    output: &Path,
) -> Result<Vec<String>> {
    let mut flags = language.flags.clone();
    if language.neighbours == Neighbours::Includes {
        flags.extend(sources.include_flags());
    }
    let stem = Path::new(sources.main()).file_stem().unwrap_or_default().to_string_lossy();
    let mut words: Vec<String> = Vec::new();
    for word in template {
        match word.as_str() {
            "{flags}" => words.extend_from_slice(&flags),
            "{sources}" => words.extend(sources.units.iter().map(|unit| as_argument(unit))),
            _ => words.push(
                word.replace("{folder}", &folder.to_string_lossy())
                    .replace("{output}", &output.to_string_lossy())
                    .replace("{stem}", &stem)
                    .replace("{source}", &as_argument(sources.main())),
            ),
        }
    }
    if let Some(program) = words.first_mut().filter(|program| !program.contains('/')) {
        let found = which::which(&program).map_err(|_| {
            Error::Toolchain(format!("{} needs `{program}`, which is not on PATH; install it", language.name))
        })?;
        *program = found.to_string_lossy().into();
    }
    Ok(words)
}
