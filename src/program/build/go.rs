//! Go, by the machine's own compiler, for WASI.
//!
//! Each build has a Go build cache of its own, in its stage, so that nothing of one program reaches
//! another. That cache starts with the standard packages, which fuelrun's cache keeps as tar files.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use regex::bytes::Regex;

use super::compiler::{Stage, as_argument};
use super::confirm::MachineCompiler;
use super::{Built, Failure, once};
use crate::program::runtime::files_under;
use crate::program::sources::pattern;
use crate::program::{Builder, Language, Sources};
use crate::{At, Error, Result, platform};

pub(super) const COMPILER: MachineCompiler =
    MachineCompiler { language: "go", empty_program: ("main.go", "package main\nfunc main() {}\n"), build };

/// Built once ahead, so that the first program is not charged for them.
const COMMON_PACKAGES: &str = "bufio bytes cmp container/heap container/list errors fmt io math math/big math/bits \
    math/rand os reflect runtime slices sort strconv strings sync time unicode unicode/utf8 unsafe";
const COMMON_PACKAGES_TIME_LIMIT: Duration = Duration::from_secs(600);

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

/// A stage that Go can build in.
struct GoStage<'a> {
    builder: &'a Builder,
    stage: Stage<'a>,
    go: Go,
    program: PathBuf,
    build_cache: PathBuf,
}

impl<'a> GoStage<'a> {
    fn new(builder: &'a Builder, sources: &Sources) -> Result<Self> {
        let go = find(builder)?;
        let program = go.root.join("bin/go").canonicalize();
        let program = program.or_else(|_| which::which("go").map_err(std::io::Error::other)).at("find", "go")?;
        let mut stage = Stage::new(builder, sources)?;
        // Go itself lets a program embed only files beneath its own folder.
        stage.readable = [platform::loader_files(), vec![go.root.clone(), program.clone()]].concat();
        Ok(Self { builder, build_cache: stage.output("go-cache"), stage, go, program })
    }

    fn go_build(&self) -> Command {
        let mut command = self.stage.command(&self.program);
        command.args(["build", "-trimpath", "-buildvcs=false"]);
        command.env("GOROOT", &self.go.root).env("GOCACHE", &self.build_cache).envs([
            ("GOOS", "wasip1"),
            ("GOARCH", "wasm"),
            ("CGO_ENABLED", "0"),
            ("GO111MODULE", "off"),
            ("GOTOOLCHAIN", "local"),
            ("GOENV", "off"),
        ]);
        command
    }

    fn key_of(&self, packages: &[&str]) -> blake3::Hash {
        blake3::hash(format!("go packages {} {:?} {packages:?}", self.go.version, self.go.root).as_bytes())
    }

    /// Builds standard packages, and returns a tar file of what that added to the build cache.
    fn build_packages(&self, packages: &[&str], time_limit: Duration) -> Built<Vec<u8>> {
        let earlier: BTreeSet<_> = files_under(&self.build_cache).into_iter().collect();
        let mut command = self.go_build();
        command.args(packages);
        self.stage.run_with(command, self.stage.confinement(), time_limit)?;
        let mut archive = tar::Builder::new(Vec::new());
        for name in files_under(&self.build_cache).iter().filter(|name| !earlier.contains(*name)) {
            let path = self.build_cache.join(name);
            archive.append_path_with_name(&path, name).at("read", &path)?;
        }
        Ok(archive.into_inner().at("read", &self.build_cache)?)
    }

    fn unpack(&self, archive: &Path) -> Result<()> {
        fs::create_dir_all(&self.build_cache).at("create", &self.build_cache)?;
        let mut archive = tar::Archive::new(File::open(archive).at("read", archive)?);
        // Go drops from its cache the files that look old.
        archive.set_preserve_mtime(false);
        archive.unpack(&self.build_cache).map_err(innermost).at("write in", &self.build_cache)
    }

    /// Adds the standard packages among `imports` that are not common ones. Programs that import
    /// the same ones share them.
    fn add_other_packages(&self, imports: &BTreeSet<String>) -> Result<()> {
        let is_common = |name: &str| COMMON_PACKAGES.split_whitespace().any(|common| common == name);
        let is_standard = |name: &str| !name.starts_with(['.', '-']) && self.go.root.join("src").join(name).is_dir();
        let packages: Vec<_> =
            imports.iter().map(String::as_str).filter(|name| !is_common(name) && is_standard(name)).collect();
        if packages.is_empty() {
            return Ok(());
        }
        let (home, key) = (&self.builder.home, self.key_of(&packages));
        if let Some(archive) = home.cached(&key) {
            return self.unpack(archive.as_ref());
        }
        // A stage of their own, since what is shared must owe nothing to this program's files.
        let clean = GoStage::new(self.builder, &Sources::default())?;
        clean.unpack(&common_packages(self.builder)?)?;
        match clean.build_packages(&packages, self.builder.compile_time) {
            Ok(archive) => self.unpack(home.store(&key, &archive)?.as_ref()),
            // Building the program then says what is wrong with its imports.
            Err(Failure::Rejected(_)) => Ok(()),
            Err(Failure::Error(error)) => Err(error),
        }
    }
}

/// The system's own reason, which the tar crate wraps in the names of the files.
fn innermost(error: std::io::Error) -> std::io::Error {
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
    std::io::Error::new(error.kind(), causes.last().map(ToString::to_string).unwrap_or_default())
}

/// The tar file of the common packages, which are built if need be.
pub(super) fn common_packages(builder: &Builder) -> Result<PathBuf> {
    let packages: Vec<_> = COMMON_PACKAGES.split_whitespace().collect();
    let stage = GoStage::new(builder, &Sources::default())?;
    let build = || stage.build_packages(&packages, COMMON_PACKAGES_TIME_LIMIT);
    builder.prepared(&stage.key_of(&packages), "building Go's library for the sandbox", build).map_err(|failure| {
        Error::Setup(format!("cannot build Go's library for the sandbox: {}", failure.into_setup_error()))
    })
}

/// The paths that a Go file imports, as they are written. They are the only strings that can come
/// before its first declaration.
fn imports_of(text: &[u8]) -> impl Iterator<Item = String> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"//.*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\.)*"|`[^`]*`|[\w\x80-\xFF]+"#));
    let tokens = TOKEN.find_iter(text).map(|token| token.as_bytes());
    let heading = tokens.take_while(|token| !matches!(*token, b"const" | b"func" | b"type" | b"var"));
    heading.filter_map(|token| match token {
        [b'"' | b'`', path @ .., _] => Some(String::from_utf8_lossy(path).into_owned()),
        _ => None,
    })
}

/// Whether an import can lead only into the standard library or beneath the program's own folder.
/// It must be written plainly, since an escape could stand for a dot.
fn stays_inside(import: &str) -> bool {
    let is_plain = import.chars().all(|symbol| symbol.is_alphanumeric() || "/._-~+".contains(symbol));
    is_plain && !import.starts_with('/') && !import.contains("..")
}

fn build(builder: &Builder, language: &Language, sources: &Sources) -> Built<Vec<u8>> {
    let mut imports = BTreeSet::new();
    for (name, text) in &sources.files {
        for import in imports_of(text) {
            if !stays_inside(&import) {
                return Err(Failure::Rejected(format!(
                    "{name}: cannot import {import:?}: a program can import only the standard library and its own files\n"
                )));
            }
            imports.insert(import);
        }
    }
    let stage = GoStage::new(builder, sources)?;
    stage.unpack(&common_packages(builder)?)?;
    stage.add_other_packages(&imports)?;
    let mut command = stage.go_build();
    command.args(&language.flags).arg("-o").arg(stage.stage.output("linked"));
    command.args(sources.units.iter().map(|unit| as_argument(unit)));
    stage.stage.run(command)?;
    let wasm = stage.stage.read("linked")?;
    // Go's linker reports success when the disk fills up under it, and there may be room again by now.
    if wasmparser::Parser::new(0).parse_all(&wasm).any(|payload| payload.is_err()) {
        return Err(
            Error::Toolchain("Go's linker wrote only a part of the program, as when the disk is full".into()).into()
        );
    }
    Ok(wasm)
}
