//! Builds sources, with the toolchain that the language table names.

mod backend;
mod c_tokens;
mod clang;
mod compiler;
mod confirm;
mod floating_point;
mod gcc_isms;
mod go;
mod header;
mod ir;
mod naming;
mod native;
mod plain_arrays;
pub(super) mod python;
mod rust;
mod shortage;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use wasmtime::Module;

pub use compiler::OUT_OF_TIME;
pub(super) use compiler::{LINK_FLAGS, TARGET_FLAGS};
pub use confirm::may_not_recur;
pub(super) use rust::{VERSION as RUST_VERSION, rust_sysroot};

use super::home::Entry;
use super::language::{InSandbox, Toolchain};
use super::runtime::Runtime;
use super::{Blueprint, Builder, Check, Language, MOST_SOURCE, Program, Progress, Sources};
use crate::exec::Executable;
use crate::exec::sandbox::{Guest, Layout, meter, rewrite};
use crate::{Error, Result, invalid};

/// The flags that are not in the language table, for the meter and the cache.
pub(super) const FIXED_FLAGS: [&str; 4] = [TARGET_FLAGS, LINK_FLAGS, clang::FLAGS, rust::FLAGS];
/// A ready-made module has no language to take a rate from.
const MODULE_RATE: u64 = 45_000_000_000;

/// Why there is no executable: the program's fault, or fuelrun's.
pub(super) enum Failure {
    Rejected(String),
    Error(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<rewrite::Unusable> for Failure {
    fn from(reason: rewrite::Unusable) -> Self {
        Self::Rejected(reason.to_string())
    }
}

impl Failure {
    /// For steps whose `Invalid` is about the program.
    fn blaming_program(error: Error) -> Self {
        if let Error::Invalid(reason) = error { Self::Rejected(reason) } else { Self::Error(error) }
    }

    pub fn into_setup_error(self) -> Error {
        match self {
            Self::Rejected(reason) => Error::Setup(reason),
            Self::Error(error) => error,
        }
    }
}

type Built<T> = Result<T, Failure>;

fn settle(built: Built<Executable>) -> Result<Result<Executable, String>> {
    match built {
        Ok(executable) => Ok(Ok(executable)),
        Err(Failure::Rejected(message)) => Ok(Err(message)),
        Err(Failure::Error(error)) => Err(error),
    }
}

/// What is found, or loaded, once for each builder.
#[derive(Default)]
pub(super) struct Tools {
    python: Mutex<Option<Guest>>,
    go: Mutex<Option<go::Go>>,
    rust: Mutex<Option<PathBuf>>,
    /// The runtimes that have been read in full, because a compiler rejected a program.
    fully_checked: Mutex<Vec<Runtime>>,
}

fn once<T: Clone>(slot: &Mutex<Option<T>>, make: impl FnOnce() -> Result<T>) -> Result<T> {
    let mut slot = slot.lock().unwrap();
    let value = slot.take().map_or_else(make, Ok)?;
    Ok(slot.insert(value).clone())
}

impl Builder {
    /// The version of the machine's own compiler, for a language that uses it in the sandbox.
    pub fn unpinned_toolchain(&self, language: &Language) -> Result<Option<String>> {
        let is_go = !self.native && language.sandbox.as_ref().is_some_and(|sandbox| sandbox.toolchain == Toolchain::Go);
        is_go.then(|| Ok(go::find(self)?.version)).transpose()
    }

    /// A digest of all that the program built from these sources depends on.
    pub fn identity(&self, language: &Language, sources: &Sources) -> Result<blake3::Hash> {
        let Language { flags, sandbox, compile, run, .. } = language;
        let commands = self.native.then_some((compile, run));
        let mut key = blake3::Hasher::new();
        key.update(format!("{flags:?} {sandbox:?} {commands:?} {:?}", self.unpinned_toolchain(language)?).as_bytes());
        sources.identify(&mut key);
        Ok(key.finalize())
    }

    /// Builds a program. That it does not compile is part of the result, and no error.
    pub fn build(&self, name: String, language: &Language, sources: &Sources) -> Result<Program> {
        let identity = self.identity(language, sources)?;
        let blueprint = Some(Arc::new(Blueprint::new(language, sources.clone())));
        let is_utf16 = super::is_utf16(&sources.files[sources.main()]);
        let built = match &language.sandbox {
            _ if sources.size() > MOST_SOURCE => {
                Err(Failure::Rejected(format!("the source is too large: the limit is {} MiB", MOST_SOURCE >> 20)))
            }
            _ if is_utf16 => Err(Failure::Rejected(format!("{} is saved as UTF-16; save it as UTF-8", sources.main()))),
            _ if self.native => {
                self.confirmed(&[], || native::build(self, language, sources, identity)).map(Executable::Native)
            }
            None => {
                return Err(invalid!(
                    "{name}: {} does not run in the sandbox; add --native to run it on this machine",
                    language.name
                ));
            }
            Some(sandbox) => self.build_guest(sandbox, language, sources).map(Executable::Sandboxed),
        };
        Ok(Program {
            name,
            built: settle(built)?,
            sandboxed: !self.native,
            toolchain: self.unpinned_toolchain(language)?,
            identity,
            blueprint,
        })
    }

    fn build_guest(&self, sandbox: &InSandbox, language: &Language, sources: &Sources) -> Built<Guest> {
        let Some((renamed, alias)) = naming::with_standard_name(language, sources) else {
            return self.build_as_named(sandbox, language, sources);
        };
        match self.build_as_named(sandbox, language, &renamed) {
            Ok(mut guest) => {
                guest.alias = Some(Arc::new(alias));
                Ok(guest)
            }
            Err(Failure::Rejected(message)) => Err(Failure::Rejected(alias.restore_in(&message))),
            Err(error) => Err(error),
        }
    }

    fn build_as_named(&self, sandbox: &InSandbox, language: &Language, sources: &Sources) -> Built<Guest> {
        let (identity, rate) = (self.identity(language, sources)?, sandbox.rate);
        // `runtimes` are those that the compiler reads, the language's own first.
        let guest = |runtimes: &[Runtime], compile: &dyn Fn() -> Built<Vec<u8>>| {
            let layout = if sandbox.toolchain == Toolchain::Go { Layout::Go } else { Layout::Lowered };
            let key = format!("{identity} {:?}", runtimes.first().map(|runtime| runtime.id()));
            let module = self.module(&key, || self.finish(self.confirmed(runtimes, compile)?, layout))?;
            self.link(&module, layout, rate)
        };
        match sandbox.toolchain {
            Toolchain::C => guest(&[Runtime::C, Runtime::Zig], &|| clang::build(self, Runtime::C, language, sources)),
            Toolchain::Cpp => guest(&[Runtime::Cpp, Runtime::C, Runtime::Zig], &|| {
                clang::build(self, Runtime::Cpp, language, sources)
            }),
            Toolchain::Rust => {
                guest(&[Runtime::Rust, Runtime::C], &|| rust::COMPILER.build_checked(self, language, sources))
            }
            Toolchain::Go => guest(&[], &|| go::COMPILER.build_checked(self, language, sources)),
            Toolchain::Python => self.confirmed(&[Runtime::Python], || python::build(self, sources, rate)),
        }
    }

    /// Makes a program of a ready-made WASI preview 1 module.
    pub fn load_module(&self, name: String, wasm: Bytes) -> Result<Program> {
        let identity = blake3::hash(&wasm);
        let module = self.module(&identity.to_hex(), || self.finish(wasm.to_vec(), Layout::Opaque));
        let built =
            module.and_then(|module| self.link(&module, Layout::Opaque, MODULE_RATE)).map(Executable::Sandboxed);
        Ok(Program {
            name,
            built: settle(built)?,
            sandboxed: true,
            toolchain: None,
            identity,
            blueprint: Some(Arc::new(Blueprint::Module(wasm))),
        })
    }

    /// Installs or repairs a language's runtime, and does the work that its first program would wait for.
    /// If the machine lacks the language's compiler, the error is [`Error::Toolchain`].
    pub fn warm_up(&self, language: &Language) -> Result<()> {
        match language.sandbox.as_ref().map(|sandbox| sandbox.toolchain) {
            Some(Toolchain::C) => self.runtime(Runtime::Zig).and_then(|_| self.runtime(Runtime::C)).map(drop),
            Some(Toolchain::Cpp) => clang::warm_up(self, language),
            Some(Toolchain::Python) => python::interpreter(self).map(drop),
            Some(Toolchain::Rust) => self.runtime(Runtime::Rust).and_then(|_| self.runtime(Runtime::C)).map(drop),
            Some(Toolchain::Go) => go::common_packages(self).map(drop),
            None => Err(invalid!("{} runs only with --native, and has no runtime to set up", language.name)),
        }
    }

    /// The cached file that many programs share, such as a precompiled header. If it is missing or
    /// damaged, one thread runs `make` while the others wait.
    fn prepared(&self, key: &blake3::Hash, task: &str, make: impl FnOnce() -> Built<Vec<u8>>) -> Built<PathBuf> {
        let find = || self.home.cached(key).map(|entry| self.home.keep(entry));
        if let Some(path) = find() {
            return Ok(path);
        }
        let _alone = self.preparing.lock().unwrap();
        if let Some(path) = find() {
            return Ok(path);
        }
        (self.progress)(Progress::At(task.into(), 0, 0));
        let made = make();
        (self.progress)(Progress::Done);
        Ok(self.home.keep(self.home.store(key, &made?)?))
    }

    fn finish(&self, wasm: Vec<u8>, layout: Layout) -> Built<Vec<u8>> {
        rewrite::check_limits(&wasm)?;
        match layout {
            Layout::Opaque => Ok(rewrite::meter(&wasm, rewrite::Role::Program)?),
            Layout::Go => Ok(rewrite::meter(&wasm, rewrite::Role::Go)?),
            Layout::Lowered => {
                rewrite::snapshot(self.sandbox()?, &rewrite::lower(&wasm, rewrite::Role::Program)?, None)
                    .map_err(Failure::blaming_program)
            }
        }
    }

    fn link(&self, module: &Module, layout: Layout, rate: u64) -> Built<Guest> {
        self.sandbox()?.guest(module, layout, rate).map_err(Failure::blaming_program)
    }

    /// Native code for a module, from the cache if it is there. `name` stands for the module's bytes.
    fn module(&self, name: &str, wasm: impl FnOnce() -> Built<Vec<u8>>) -> Built<Module> {
        let sandbox = self.sandbox()?;
        let mut key = blake3::Hasher::new();
        sandbox.identify(key.update(format!("{name} {} {FIXED_FLAGS:?}", meter::name()).as_bytes()));
        let key = key.finalize();
        // SAFETY: the cache is this user's alone, the entry under this key was written below, and its
        // seal shows that it has not changed since.
        let load = |entry: Entry| unsafe { sandbox.load(entry.as_ref()) };
        if let Some(Ok(module)) = self.home.cached_with(&key, Check::Quick).map(load) {
            return Ok(module);
        }
        let code = sandbox.compile(&wasm()?).map_err(|error| {
            Failure::Rejected(format!("it is not a module that the sandbox can run: {}", error.root_cause()))
        })?;
        Ok(load(self.home.store(&key, &code)?)?)
    }
}
