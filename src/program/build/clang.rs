//! C and C++, by clang and lld.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use super::backend::Backend;
use super::compiler::{Stage, TARGET_FLAGS, as_argument, c_libraries};
use super::gcc_isms::Attempt;
use super::ir::Unit;
use super::{Built, Failure, floating_point, header};
use crate::program::runtime::Runtime;
use crate::program::{Builder, Language, Sources};
use crate::{At, Result};

/// As with gcc, an endless loop stays one, a null pointer is really followed, a float that is too large
/// for its integer has a value, and a search or a sum is not replaced by a formula. Unrolling spreads
/// the cost of each loop's fuel check. The macros are gcc's other spellings of `__linux__` and `__unix__`.
pub(super) const FLAGS: &str = "-fwasm-exceptions -mllvm -wasm-use-legacy-eh=false -mllvm -wasm-enable-sjlj \
    -fno-finite-loops -fno-delete-null-pointer-checks -fno-strict-float-cast-overflow \
    -fno-crash-diagnostics -fno-color-diagnostics -w \
    -mllvm -replexitval=unusedindvarinloop -mllvm -unroll-partial-threshold=200 -mllvm -unroll-max-count=8 \
    -mllvm -force-target-max-vector-interleave=4 -D__linux -D__gnu_linux__ -D__unix";

/// How often a file is compiled, with more of it mended each time, before its errors stand.
const MAX_ATTEMPTS: usize = 6;

struct Clang<'a> {
    builder: &'a Builder,
    stage: Stage<'a>,
    language: &'a Language,
    runtime: Runtime,
    zig: PathBuf,
    /// The language's runtime, then those beneath it.
    runtimes: Vec<PathBuf>,
}

impl<'a> Clang<'a> {
    fn new(builder: &'a Builder, runtime: Runtime, language: &'a Language, sources: &Sources) -> Result<Self> {
        let mut runtimes = vec![builder.runtime(runtime)?, builder.runtime(Runtime::C)?];
        runtimes.dedup();
        let zig = builder.runtime(Runtime::Zig)?;
        let mut stage = Stage::new(builder, sources)?;
        stage.readable = [&runtimes[..], std::slice::from_ref(&zig)].concat();
        Ok(Self { builder, stage, language, runtime, zig, runtimes })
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

    fn compile_as_gcc_would(&mut self, sources: &Sources, name: &str) -> Built<Unit> {
        let mut attempt = Attempt::first(&sources.files[name], self.runtime == Runtime::Cpp);
        for _ in 1..MAX_ATTEMPTS {
            let result = self.compile(sources, name, &attempt);
            let next = match &result {
                Ok(unit) => attempt.after_success(unit),
                Err(Failure::Rejected(errors)) => attempt.after_errors(&as_argument(name), errors),
                Err(Failure::Error(_)) => None,
            };
            let Some(next) = next else { return result };
            attempt = next;
        }
        self.compile(sources, name, &attempt)
    }

    /// Compiles one file as far as optimised IR.
    fn compile(&mut self, sources: &Sources, name: &str, attempt: &Attempt) -> Built<Unit> {
        let (path, prelude) = (self.stage.folder.join(name), self.stage.output("prelude.h"));
        std::fs::write(&path, attempt.source()).at("write", &path)?;
        let mut own_flags: Vec<OsString> = sources.include_flags().into_iter().map(Into::into).collect();
        if !attempt.prelude.is_empty() {
            std::fs::write(&prelude, itertools::join(&attempt.prelude, "\n")).at("write", &prelude)?;
            own_flags.extend(["-include".into(), prelude.into()]);
        }
        let mut command = self.compiler();
        if self.stage.confinement().is_none() {
            let mut listing = self.compiler();
            listing.args(&own_flags).args(["-M", "-MG", &as_argument(name), "-MT", "x", "-MF"]);
            listing.arg(self.stage.output("reads"));
            match self.stage.run(listing) {
                Err(Failure::Error(error)) => return Err(error.into()),
                _ => self.stage.check_reads("reads")?,
            }
            // The list leaves out what the assembler reads.
            command.arg("-fno-gnu-inline-asm");
        }
        if self.runtime == Runtime::Cpp && header::starts_with_whole_library(&attempt.text) {
            let header = self.header()?;
            command.args(["-Xclang", "-fno-validate-pch", "-include-pch"]).arg(&header);
            self.stage.readable.push(header);
        }
        command.args(attempt.flags()).args(own_flags).args(["-S", "-emit-llvm", &as_argument(name), "-o"]);
        command.arg(self.stage.output("unit.ll"));
        self.stage.run(command)?;
        Ok(Unit::from_clang(&String::from_utf8_lossy(&self.stage.read("unit.ll")?)))
    }

    fn build(&mut self, sources: &Sources) -> Built<Vec<u8>> {
        let zig = self.zig.clone();
        let mut backend = Backend::new(&zig);
        let (mut has_main, mut loosely_typed) = (false, HashSet::new());
        for name in &sources.units {
            let unit = self.compile_as_gcc_would(sources, name)?;
            backend.compile(&self.stage, name, &unit.text)?;
            has_main |= unit.has_main();
            // C converts between function pointers without a cast, and programs pass the wrong kind to `qsort`.
            if self.runtime == Runtime::C {
                loosely_typed.extend(unit.functions);
            }
        }
        // Start-up refers to each form weakly, so the linker would not mind having none.
        if !has_main {
            return Err(Failure::Rejected(format!("{}: error: there is no `main` function\n", sources.main())));
        }
        let mut libraries: Vec<OsString> = Vec::new();
        if self.runtime == Runtime::Cpp {
            libraries
                .extend(["--undefined=__fuelrun_catch_all".into(), self.runtimes[0].join("lib/libstdc++.a").into()]);
        }
        libraries.extend(floating_point::precision_flag(sources).map(OsString::from));
        libraries.extend(c_libraries(&self.builder.runtime(Runtime::C)?));
        backend.link(&self.stage, &libraries, &loosely_typed)
    }
}

pub(super) fn build(builder: &Builder, runtime: Runtime, language: &Language, sources: &Sources) -> Built<Vec<u8>> {
    match Clang::new(builder, runtime, language, sources)?.build(sources) {
        Err(Failure::Rejected(message)) => Err(Failure::Rejected(with_hint(message))),
        built => built,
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
