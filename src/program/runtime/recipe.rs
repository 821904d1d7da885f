//! Follows a `recipe.toml`. `runtimes/README.md` describes the format.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use bytes::Bytes;
use globset::{GlobBuilder, GlobSet};
use rayon::prelude::*;
use serde::Deserialize;

use super::{RECIPES, Runtime, fetch, files_under};
use crate::exec::native::supervise;
use crate::exec::{Ending, Input, Limits};
use crate::program::build::{LINK_FLAGS, TARGET_FLAGS, rust_sysroot};
use crate::program::{Builder, Progress};
use crate::{At, Error, Result};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Recipe {
    #[serde(default)]
    flags: BTreeMap<String, String>,
    #[serde(default)]
    source: Vec<fetch::Source>,
    step: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
enum Step {
    Copy {
        copy: String,
        #[serde(default)]
        except: Vec<String>,
        to: String,
    },
    Edit {
        edit: String,
        #[serde(default)]
        append: Vec<String>,
        #[serde(default)]
        replace: Vec<(String, String)>,
        to: Option<String>,
    },
    Compile {
        compile: Vec<String>,
        #[serde(default)]
        except: Vec<String>,
        flags: String,
        into: String,
    },
    Zig {
        zig: String,
    },
    Cargo {
        cargo: String,
        rustflags: String,
    },
}

pub(super) fn globs(patterns: &[impl AsRef<str>]) -> GlobSet {
    let globs = patterns.iter().map(|pattern| GlobBuilder::new(pattern.as_ref()).literal_separator(true).build());
    GlobSet::new(globs.map(|glob| glob.expect("a recipe's patterns are valid"))).expect("a recipe's patterns are valid")
}

/// Runs a tool of the set-up, which is trusted and may take long.
pub(super) fn run(command: Command) -> Result<()> {
    let limits = Limits { time: Duration::from_secs(3600), memory: u64::MAX, ..Limits::default() };
    let name = Path::new(command.get_program()).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let outcome = supervise(command, Default::default(), limits, Input::Bytes(Bytes::new()), &mut (), None)?;
    match outcome.ending {
        Ending::Success => Ok(()),
        ending => Err(Error::Setup(format!(
            "setting up failed, and nothing was installed: {name}: {ending}\n{}",
            outcome.stderr.trim_end()
        ))),
    }
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| fs::write(path, bytes)).at("write", path)
}

pub(super) fn copy(from: &Path, to: &Path) -> Result<()> {
    write(to, &fs::read(from).at("read", from)?)
}

/// The folder before a pattern's first wildcard.
fn base(pattern: &str) -> &str {
    pattern.split(['*', '{', '?']).next().and_then(|fixed| fixed.rsplit_once('/')).unwrap_or_default().0
}

struct Site<'a> {
    builder: &'a Builder,
    runtime: Runtime,
    work: &'a Path,
    flags: BTreeMap<String, String>,
}

pub(super) fn follow(builder: &Builder, runtime: Runtime, work: &Path) -> Result<()> {
    let glue = RECIPES.get_dir(runtime.name()).expect("it is embedded");
    fs::create_dir_all(work.join("own").join(runtime.name()))
        .and_then(|()| glue.extract(work.join("own")))
        .at("write in", work)?;
    fs::rename(work.join("own").join(runtime.name()), work.join("glue")).at("write in", work)?;
    fs::create_dir_all(work.join("out/lib")).at("write in", work)?;
    let Recipe { mut flags, source, step } =
        toml::from_slice(&fs::read(work.join("glue/recipe.toml")).at("read", work)?).expect("the recipe is valid");
    flags.insert("link".into(), LINK_FLAGS.into());
    let site = Site { builder, runtime, work, flags };
    site.report("fetching sources", 0, 0);
    source.par_iter().try_for_each(|source| source.fetch(work))?;
    if runtime == Runtime::Rust {
        fetch::rust_source(builder, work)?;
    }
    let compiles = |step: &Step| matches!(step, Step::Compile { .. });
    step.chunk_by(|one, next| compiles(one) && compiles(next)).try_for_each(|steps| site.take(steps))
}

impl Site<'_> {
    fn report(&self, task: &str, done: usize, total: usize) {
        (self.builder.progress)(Progress::At(format!("{} runtime: {task}", self.runtime.name()), done, total));
    }

    fn words(&self, template: &str) -> Vec<String> {
        let text = self
            .flags
            .iter()
            .fold(template.to_owned(), |text, (name, value)| text.replace(&format!("{{{name}}}"), value));
        text.split_whitespace().map(|word| word.replace("{work}", &self.work.to_string_lossy())).collect()
    }

    fn matching(&self, patterns: &[String], except: &[String]) -> Result<BTreeSet<String>> {
        let (except, mut found) = (globs(except), BTreeSet::new());
        for pattern in patterns {
            let (glob, before) = (globs(&[pattern]), found.len());
            let files =
                files_under(&self.work.join(base(pattern))).into_iter().map(|name| format!("{}/{name}", base(pattern)));
            found.extend(files.filter(|name| glob.is_match(name) && !except.is_match(name)));
            if found.len() == before {
                return Err(Error::Setup(format!("the sources of the {} runtime lack {pattern}", self.runtime.name())));
            }
        }
        Ok(found)
    }

    /// All paths are relative to the work folder, so where that is never shows in the result.
    fn zig(&self) -> Command {
        let mut command = Command::new(self.work.join("zig/zig"));
        command.current_dir(self.work).env_clear().env("SOURCE_DATE_EPOCH", "0").env("TMPDIR", self.work);
        command.envs(["ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"].map(|name| (name, "zig-cache")));
        command
    }

    fn take(&self, steps: &[Step]) -> Result<()> {
        match &steps[0] {
            Step::Compile { .. } => self.compile(steps),
            Step::Copy { copy: pattern, except, to } => {
                self.matching(std::slice::from_ref(pattern), except)?.iter().try_for_each(|name| {
                    copy(&self.work.join(name), &self.work.join(to).join(&name[base(pattern).len() + 1..]))
                })
            }
            Step::Edit { edit, append, replace, to } => self
                .matching(std::slice::from_ref(edit), &[])?
                .iter()
                .try_for_each(|name| self.edit(name, append, replace, to.as_ref().unwrap_or(name))),
            Step::Zig { zig } => {
                self.report("linking", 0, 0);
                let mut command = self.zig();
                command.args(self.words(zig));
                run(command)
            }
            Step::Cargo { cargo, rustflags } => self.cargo(cargo, rustflags),
        }
    }

    fn edit(&self, name: &String, append: &[String], replace: &[(String, String)], to: &str) -> Result<()> {
        let parts = [name].into_iter().chain(append).map(|name| fs::read(self.work.join(name)).at("read", name));
        let mut bytes = parts.collect::<Result<Vec<_>>>()?.concat();
        for (pattern, replacement) in replace {
            let pattern =
                regex::bytes::RegexBuilder::new(pattern).unicode(false).build().expect("a recipe's patterns are valid");
            if !pattern.is_match(&bytes) {
                return Err(Error::Setup(format!("{name} is not the pinned version: it lacks `{pattern}`")));
            }
            bytes = pattern.replace_all(&bytes, replacement.as_bytes()).into_owned();
        }
        write(&self.work.join(to), &bytes)
    }

    /// Compiles the files of several steps on all cores, then archives them in order.
    fn compile(&self, steps: &[Step]) -> Result<()> {
        let mut jobs = Vec::new();
        for step in steps {
            if let Step::Compile { compile, except, flags, into } = step {
                for source in self.matching(compile, except)? {
                    let object =
                        format!("{}-{}.o", Path::new(&source).file_stem().unwrap_or_default().display(), jobs.len());
                    jobs.push((source, flags, object, into));
                }
            }
        }
        let done = AtomicUsize::new(0);
        jobs.iter().par_bridge().try_for_each(|(source, flags, object, _)| {
            self.report("compiling", done.fetch_add(1, Ordering::Relaxed), jobs.len());
            let mut command = self.zig();
            command.arg("clang").args(TARGET_FLAGS.split_whitespace()).args(self.words(flags));
            command.args(["-w", "-idirafter", "zig/lib/include", "-c", source, "-o", object]);
            run(command)
        })?;
        for archive in jobs.iter().map(|(.., into)| into).collect::<BTreeSet<_>>() {
            let mut command = self.zig();
            command
                .args(["ar", "qcsD", archive])
                .args(jobs.iter().filter(|(.., into)| into == archive).map(|(_, _, object, _)| object));
            run(command)?;
        }
        Ok(())
    }

    fn cargo(&self, arguments: &str, rustflags: &str) -> Result<()> {
        self.report("compiling", 0, 0);
        let tools = rust_sysroot(self.builder)?.join("bin");
        let cargo_home = std::env::var_os("CARGO_HOME")
            .map(Into::into)
            .or_else(|| Some(dirs::home_dir()?.join(".cargo")))
            .unwrap_or_default();
        let mut flags = self.words(rustflags);
        flags.push(format!("--remap-path-prefix={}=/rust", self.work.display()));
        // Each registry, and each mirror of one, has a folder of its own name.
        let mut fetch = Command::new(tools.join("cargo"));
        fetch
            .args(["fetch", "--locked"])
            .args(self.words(arguments).into_iter().skip_while(|word| word != "--manifest-path").take(2));
        let mut build = Command::new(tools.join("cargo"));
        for command in [&mut fetch, &mut build] {
            std::env::vars()
                .filter(|(name, _)| name.starts_with("CARGO_PROFILE_") || name.starts_with("CARGO_BUILD_"))
                .for_each(|(name, _)| _ = command.env_remove(name));
            command.current_dir(self.work).env("RUSTC", tools.join("rustc")).env("RUSTC_BOOTSTRAP", "1");
            command.envs([
                ("CARGO_INCREMENTAL", "0"),
                ("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "1"),
                ("RUSTC_WRAPPER", ""),
            ]);
        }
        run(fetch)?;
        let registries = fs::read_dir(cargo_home.join("registry/src")).into_iter().flatten().flatten();
        flags.extend(registries.map(|registry| format!("--remap-path-prefix={}=/cargo", registry.path().display())));
        build.args(self.words(arguments)).env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
        run(build)
    }
}
