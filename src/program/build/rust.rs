//! Rust, by the machine's rustc on the standard library that `runtimes/rust` builds.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::backend::Backend;
use super::compiler::{LINK_FLAGS, Stage, TOO_LARGE, as_argument, c_libraries};
use super::confirm::MachineCompiler;
use super::{Built, Failure, once};
use crate::program::runtime::Runtime;
use crate::program::{Builder, Language, Sources};
use crate::{At, Error, Result, platform};

/// A standard library serves only the compiler that built it.
pub const VERSION: &str = "1.95.0";
pub(super) const FLAGS: &str = "--target=wasm64-unknown-unknown -Ctarget-feature=+simd128,-bulk-memory,-bulk-memory-opt -Ccodegen-units=1 -Awarnings --color=never -Clink-arg=--export=_start";

pub(super) const COMPILER: MachineCompiler =
    MachineCompiler { language: "rust", empty_program: ("main.rs", "fn main() {}\n"), build };

/// The folder of a toolchain of the right version: the default one, or another of rustup's.
pub fn rust_sysroot(builder: &Builder) -> Result<PathBuf> {
    let ask = |words: &[&str]| {
        // Not from the user's folder, where a rust-toolchain.toml could name any program.
        let output =
            Command::new("rustc").args(words).current_dir("/").env("RUSTUP_AUTO_INSTALL", "0").output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    };
    once(&builder.tools.rust, || {
        let found = ask(&["--version"]);
        let is_right = found.as_ref().is_some_and(|version| version.starts_with(&format!("rustc {VERSION} ")));
        let sysroot =
            if is_right { ask(&["--print", "sysroot"]) } else { ask(&[&format!("+{VERSION}"), "--print", "sysroot"]) };
        sysroot.map(PathBuf::from).ok_or_else(|| {
            let found = found.as_deref().unwrap_or("none");
            Error::Toolchain(format!("Rust in the sandbox needs rustc {VERSION}, and this machine has {found}; run `rustup toolchain install {VERSION} --component rust-src`, or use --native"))
        })
    })
}

fn entries(folder: &Path) -> Result<impl Iterator<Item = PathBuf>> {
    Ok(std::fs::read_dir(folder).at("read", folder)?.flatten().map(|entry| entry.path()))
}

fn build(builder: &Builder, language: &Language, sources: &Sources) -> Built<Vec<u8>> {
    let toolchain = rust_sysroot(builder)?;
    let (runtime, c) = (builder.runtime(Runtime::Rust)?, builder.runtime(Runtime::C)?);
    let mut stage = Stage::new(builder, sources)?;
    stage.readable =
        [platform::loader_files(), vec![toolchain.join("bin"), toolchain.join("lib"), runtime.clone(), c.clone()]]
            .concat();
    let linker =
        entries(&toolchain.join("lib/rustlib"))?.map(|host| host.join("bin/rust-lld")).find(|path| path.exists());
    let linker = linker.ok_or_else(|| {
        Error::Toolchain(format!("this rustc has no rust-lld; run `rustup toolchain install {VERSION}`"))
    })?;
    let is_proconio =
        |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("libproconio-"));
    let proconio = entries(&runtime.join("host"))?.find(is_proconio).unwrap_or_default();

    let rustc = || {
        let mut command = stage.command(toolchain.join("bin/rustc"));
        command.args(FLAGS.split_whitespace()).args(&language.flags).arg(as_argument(sources.main()));
        command.arg(format!("-Clinker={}", linker.display()));
        command
            .arg("--sysroot")
            .arg(&runtime)
            .arg("-L")
            .arg(runtime.join("host"))
            .arg(format!("--extern=proconio={}", proconio.display()));
        command
    };
    if stage.confinement().is_none() {
        let mut listing = rustc();
        listing.arg(format!("--emit=dep-info={}", stage.output("reads").display()));
        let listed = stage.run(listing);
        // A syntax error leaves no list, and is safe to show if nothing can have been included.
        let includes = |text: &bytes::Bytes| {
            ["include", "path", "mod"].iter().any(|word| memchr::memmem::find(text, word.as_bytes()).is_some())
        };
        if !stage.output("reads").exists() && !sources.files.values().any(includes) {
            listed?;
        }
        stage.check_reads("reads")?;
    }
    let mut command = rustc();
    command.arg(format!("-Clink-args={LINK_FLAGS}")).arg("-o").arg(stage.output("linked"));
    command.args(c_libraries(&c).map(|word| format!("-Clink-arg={}", word.display())));
    match stage.run(command) {
        Err(Failure::Rejected(message)) if TOO_LARGE.iter().any(|start| message.starts_with(start)) => {
            let command = rustc();
            build_through_ir(builder, stage, command, sources.main())
        }
        Err(Failure::Rejected(message))
            if ["arch", "unix", "target_feature", "asm"].iter().any(|sign| message.contains(sign)) =>
        {
            Err(Failure::Rejected(message + "hint: code for x86 or Unix alone needs --native\n"))
        }
        built => built.and_then(|()| stage.read("linked")),
    }
}

/// Builds a program whose zeroed statics are too large for an object file. rustc writes the IR of
/// the whole program, library included, so that they can be taken out of it as they are for C.
fn build_through_ir(builder: &Builder, mut stage: Stage, mut rustc: Command, name: &str) -> Built<Vec<u8>> {
    let zig = builder.runtime(Runtime::Zig)?;
    stage.readable.push(zig.clone());
    // rustc merges the library in only when it links. So it is asked to, with bitcode in place of
    // objects, and its linker only prints a version.
    rustc.args(["-Clto=fat", "-Clinker-plugin-lto", "-Clink-arg=--version", "-o"]).arg(stage.output("unused"));
    rustc.arg(format!("--emit=link,llvm-ir={}", stage.output("whole.ll").display()));
    stage.run(rustc)?;
    let mut backend = Backend::new(&zig);
    backend.compile(&stage, name, &String::from_utf8_lossy(&stage.read("whole.ll")?))?;
    backend.link(&stage, &c_libraries(&builder.runtime(Runtime::C)?), &Default::default())
}
