//! C and C++, by clang and lld.

use std::path::PathBuf;
use std::process::Command;

use super::compiler::{LINK_FLAGS, Stage, TARGET_FLAGS, as_argument, c_libraries};
use super::{Built, Failure, gcc_isms, header};
use crate::program::runtime::Runtime;
use crate::program::{Builder, Language, Sources};
use crate::{At, Result};

/// As with gcc, an endless loop stays one, a null pointer is really followed, and a search or a sum
/// is not replaced by a formula. Unrolling spreads the cost of each loop's fuel check.
pub(super) const FLAGS: &str = "-fwasm-exceptions -mllvm -wasm-use-legacy-eh=false -mllvm -wasm-enable-sjlj \
    -fno-finite-loops -fno-delete-null-pointer-checks -fno-crash-diagnostics -fno-color-diagnostics -w \
    -mllvm -replexitval=unusedindvarinloop -mllvm -unroll-partial-threshold=200 -mllvm -unroll-max-count=8 \
    -mllvm -force-target-max-vector-interleave=4";

struct Clang<'a> {
    builder: &'a Builder,
    stage: Stage<'a>,
    language: &'a Language,
    zig: PathBuf,
    /// The language's runtime, then those beneath it.
    runtimes: Vec<PathBuf>,
    /// Whether constant expressions may take as many steps as gcc allows.
    is_patient: bool,
}

impl<'a> Clang<'a> {
    fn new(builder: &'a Builder, runtime: Runtime, language: &'a Language, sources: &Sources) -> Result<Self> {
        let mut runtimes = vec![builder.runtime(runtime)?, builder.runtime(Runtime::C)?];
        runtimes.dedup();
        let zig = builder.runtime(Runtime::Zig)?;
        let mut stage = Stage::new(builder, sources)?;
        stage.readable = [&runtimes[..], std::slice::from_ref(&zig)].concat();
        Ok(Self { builder, stage, language, zig, runtimes, is_patient: false })
    }

    fn compiler(&self) -> Command {
        let mut command = self.stage.command(self.zig.join("zig"));
        command.arg("clang").args(TARGET_FLAGS.split_whitespace()).args(FLAGS.split_whitespace());
        command.args(self.language.sandbox.iter().flat_map(|sandbox| &sandbox.flags)).args(&self.language.flags);
        command.arg(format!("-ffile-prefix-map={}/=", self.builder.home.root().display()));
        let folders = self
            .runtimes
            .iter()
            .flat_map(|runtime| ["include", "include/backward", "intrinsics"].map(|name| runtime.join(name)));
        for folder in folders.chain([self.zig.join("lib/include")]) {
            command.arg("-isystem").arg(folder);
        }
        command
    }

    /// `bits/stdc++.h`, precompiled with this language's flags.
    fn header(&self) -> Built<PathBuf> {
        header::precompiled(self.builder, &self.stage, self.compiler(), &self.runtimes[0])
    }

    fn compile_as_gcc_would(&mut self, sources: &Sources, unit: &str, object: &str) -> Built<()> {
        let (text, path) = (&sources.files[unit], self.stage.folder.join(unit));
        let rewrite = |text: &[u8]| std::fs::write(&path, text).at("write", &path);
        if self.runtimes.len() == 1 {
            rewrite(&gcc_isms::with_int_main(text))?;
            return self.compile(sources, unit, object);
        }
        let mut result = self.compile(sources, unit, object);
        // Only where it must: clang would then also evaluate each element of a huge global array, in gigabytes.
        if matches!(&result, Err(Failure::Rejected(errors)) if ["step limit", "-fconstexpr-steps"].iter().any(|sign| errors.contains(sign)))
        {
            self.is_patient = true;
            result = self.compile(sources, unit, object);
        }
        let Err(Failure::Rejected(errors)) = &result else { return result };
        let Some(mended) = gcc_isms::mended(&as_argument(unit), text, errors) else { return result };
        rewrite(&mended)?;
        self.compile(sources, unit, object)
    }

    fn compile(&mut self, sources: &Sources, unit: &str, object: &str) -> Built<()> {
        let (own_folders, text) = (sources.include_flags(), &sources.files[unit]);
        let mut command = self.compiler();
        if self.stage.confinement().is_none() {
            let mut listing = self.compiler();
            listing
                .args(&own_folders)
                .args(["-M", "-MG", &as_argument(unit), "-MT", "x", "-MF"])
                .arg(self.stage.output("reads"));
            match self.stage.run(listing) {
                Err(Failure::Error(error)) => return Err(error.into()),
                _ => self.stage.check_reads("reads")?,
            }
            // The list leaves out what the assembler reads.
            command.arg("-fno-gnu-inline-asm");
        }
        if self.runtimes.len() > 1 && header::starts_with_whole_library(text) {
            let header = self.header()?;
            command.args(["-Xclang", "-fno-validate-pch", "-include-pch"]).arg(&header);
            self.stage.readable.push(header);
        }
        command.args(self.is_patient.then_some("-fconstexpr-steps=33554432"));
        command.args(own_folders).args(["-c", &as_argument(unit), "-o"]).arg(self.stage.output(object));
        self.stage.run(command)
    }
}

pub(super) fn build(builder: &Builder, runtime: Runtime, language: &Language, sources: &Sources) -> Built<Vec<u8>> {
    let mut clang = Clang::new(builder, runtime, language, sources)?;
    let mut link = clang.stage.command(clang.zig.join("zig"));
    link.arg("wasm-ld").args(LINK_FLAGS.split_whitespace()).arg("-o").arg(clang.stage.output("linked"));
    let mut has_main = false;
    let built = sources.units.iter().try_for_each(|unit| {
        let object = format!("{}.o", unit.replace('/', "_"));
        link.arg(clang.stage.output(&object));
        clang.compile_as_gcc_would(sources, unit, &object)?;
        let symbols = clang.stage.read(&object)?;
        has_main |= ["__main_void", "__main_argc_argv"]
            .iter()
            .any(|main| memchr::memmem::find(&symbols, main.as_bytes()).is_some());
        Ok(())
    });
    if runtime == Runtime::Cpp {
        link.arg("--undefined=__fuelrun_catch_all").arg(clang.runtimes[0].join("lib/libstdc++.a"));
    }
    link.args(c_libraries(&builder.runtime(Runtime::C)?));
    match built.and_then(|()| clang.stage.run(link)) {
        // Start-up refers to both forms weakly, so the linker does not mind having neither.
        Ok(()) if !has_main => Err(Failure::Rejected(format!(
            "{}: error: there is no `int main()` or `int main(int, char **)`\n",
            sources.main()
        ))),
        Ok(()) => clang.stage.read("linked"),
        Err(Failure::Rejected(message)) => Err(Failure::Rejected(with_hint(message))),
        Err(error) => Err(error),
    }
}

fn with_hint(message: String) -> String {
    const SIGNS: &[&str] = &[
        "file not found",
        "Permission denied",
        "undefined symbol",
        "asm",
        "__builtin_ia32",
        "not supported on this target",
        "variable-sized object",
        "a type specifier is required",
    ];
    if SIGNS.iter().any(|sign| message.contains(sign)) {
        message
            + "hint: the sandbox builds with clang and sees only the program's own headers; -I adds a folder of them, and --native builds with gcc\n"
    } else {
        message
    }
}

pub(super) fn warm_up(builder: &Builder, language: &Language) -> Result<()> {
    Clang::new(builder, Runtime::Cpp, language, &Sources::default())?
        .header()
        .map(drop)
        .map_err(Failure::into_setup_error)
}
