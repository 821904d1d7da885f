//! Go, by the machine's own compiler, for WASI.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use super::compiler::{Stage, as_argument};
use super::{Built, Failure, once};
use crate::program::{Builder, Language, Progress, Sources};
use crate::{At, Error, Result, platform};

/// Built once ahead, so that the first program is not charged for them.
const COMMON_PACKAGES: &str =
    "bufio bytes container/heap container/list fmt math/big math/rand os slices sort strconv strings";

#[derive(Clone)]
pub(super) struct Go {
    root: PathBuf,
    pub version: String,
}

pub(super) fn find(builder: &Builder) -> Result<Go> {
    once(&builder.tools.go, || {
        let output = Command::new("go")
            .args(["env", "GOROOT", "GOVERSION"])
            .current_dir("/")
            .env("GOTOOLCHAIN", "local")
            .output();
        let text = output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
        let found =
            text.trim().split_once('\n').map(|(root, version)| Go { root: root.into(), version: version.into() });
        let minor = |go: &Go| {
            go.version.split(|symbol: char| !symbol.is_ascii_digit()).filter_map(|part| part.parse::<u32>().ok()).nth(1)
        };
        found.filter(|go| minor(go) >= Some(21)).ok_or_else(|| {
            Error::Toolchain("Go programs need Go 1.21 or later on PATH; run `micromamba install -c conda-forge go`, or get it from go.dev/dl".into())
        })
    })
}

fn stage<'a>(builder: &'a Builder, sources: &Sources) -> Result<(Stage<'a>, Command)> {
    let go = find(builder)?;
    let (mut stage, cache) = (Stage::new(builder, sources)?, builder.home.folder("go")?);
    let program = go
        .root
        .join("bin/go")
        .canonicalize()
        .or_else(|_| which::which("go").map_err(std::io::Error::other))
        .at("find", "go")?;
    let mut command = stage.command(&program);
    command.args(["build", "-trimpath", "-buildvcs=false"]).env("GOROOT", &go.root).env("GOCACHE", &cache);
    command.envs([
        ("GOOS", "wasip1"),
        ("GOARCH", "wasm"),
        ("CGO_ENABLED", "0"),
        ("GO111MODULE", "off"),
        ("GOTOOLCHAIN", "local"),
        ("GOENV", "off"),
    ]);
    // Go itself lets a program embed only files beneath its own folder.
    stage.readable = [platform::loader_files(), vec![go.root, program]].concat();
    stage.writable.push(cache);
    Ok((stage, command))
}

pub(super) fn warm_up(builder: &Builder) -> Result<()> {
    let marker = builder.home.folder("go")?.join(find(builder)?.version);
    let _alone = builder.preparing.lock().unwrap();
    if !marker.exists() {
        (builder.progress)(Progress::At("building Go's library for the sandbox".into(), 0, 0));
        let (stage, mut command) = stage(builder, &Sources::default())?;
        command.args(COMMON_PACKAGES.split(' '));
        let result = stage.run_with(command, stage.confinement(), Duration::from_secs(600));
        (builder.progress)(Progress::Done);
        result.map_err(Failure::into_setup_error)?;
        std::fs::write(&marker, "").at("write", &marker)?;
    }
    Ok(())
}

pub(super) fn build(builder: &Builder, language: &Language, sources: &Sources) -> Built<Vec<u8>> {
    warm_up(builder)?;
    let (stage, mut command) = stage(builder, sources)?;
    command
        .args(&language.flags)
        .arg("-o")
        .arg(stage.output("linked"))
        .args(sources.units.iter().map(|unit| as_argument(unit)));
    stage.run(command)?;
    stage.read("linked")
}
