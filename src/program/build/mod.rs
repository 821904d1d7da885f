//! Builds sources, with the toolchain that the language table names.

mod clang;
mod compiler;
mod gcc_isms;
mod go;
mod header;
mod native;
pub(super) mod python;
mod rust;

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use wasmtime::Module;

pub use compiler::OUT_OF_TIME;
pub(super) use compiler::{LINK_FLAGS, TARGET_FLAGS};
pub(super) use rust::{VERSION as RUST_VERSION, rust_sysroot};

use super::language::Toolchain;
use super::runtime::Runtime;
use super::{Blueprint, Builder, Language, MOST_SOURCE, Program, Sources};
use crate::exec::Executable;
use crate::exec::sandbox::{Guest, Layout, meter, rewrite};
use crate::{Error, Result, invalid};

/// The flags that are not in the language table, for the meter and the cache.
pub(super) const FIXED_FLAGS: [&str; 4] = [TARGET_FLAGS, LINK_FLAGS, clang::FLAGS, rust::FLAGS];
/// A ready-made module has no language to take a rate from.
const MODULE_RATE: u64 = 36_000_000_000;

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
    rust: Mutex<Option<std::path::PathBuf>>,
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
            _ if self.native => native::build(self, language, sources, identity).map(Executable::Native),
            None => {
                return Err(invalid!(
                    "{name}: {} does not run in the sandbox; add --native to run it on this machine",
                    language.name
                ));
            }
            Some(sandbox) => {
                let guest = |runtime: Option<Runtime>, link: &dyn Fn() -> Built<Vec<u8>>| {
                    let layout = if runtime.is_some() { Layout::Lowered } else { Layout::Opaque };
                    let key = format!("{identity} {:?}", runtime.map(Runtime::id));
                    self.link(&self.module(&key, || self.finish(link()?, layout))?, layout, sandbox.rate)
                };
                match sandbox.toolchain {
                    Toolchain::C => guest(Some(Runtime::C), &|| clang::build(self, Runtime::C, language, sources)),
                    Toolchain::Cpp => {
                        guest(Some(Runtime::Cpp), &|| clang::build(self, Runtime::Cpp, language, sources))
                    }
                    Toolchain::Rust => guest(Some(Runtime::Rust), &|| rust::build(self, language, sources)),
                    Toolchain::Go => guest(None, &|| go::build(self, language, sources)),
                    Toolchain::Python => python::build(self, sources, sandbox.rate),
                }
                .map(Executable::Sandboxed)
            }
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

    /// Installs a language's runtime and does the work that its first program would wait for.
    pub fn warm_up(&self, language: &Language) -> Result<()> {
        match language.sandbox.as_ref().map(|sandbox| sandbox.toolchain) {
            Some(Toolchain::C) => self.runtime(Runtime::C).map(drop),
            Some(Toolchain::Cpp) => clang::warm_up(self, language),
            Some(Toolchain::Python) => python::interpreter(self).map(drop),
            Some(Toolchain::Rust) => self.runtime(Runtime::Rust).map(drop),
            Some(Toolchain::Go) => go::warm_up(self).map(drop),
            None => Err(invalid!("{} runs only with --native, and has no runtime to set up", language.name)),
        }
    }

    fn finish(&self, wasm: Vec<u8>, layout: Layout) -> Built<Vec<u8>> {
        rewrite::check_limits(&wasm)?;
        match layout {
            Layout::Opaque => Ok(rewrite::meter(&wasm)?),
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
        // SAFETY: the cache is this user's alone, and the entry under this key was written below,
        // by rename, and is never modified.
        let load = |path: std::path::PathBuf| unsafe { sandbox.load(&path) };
        if let Some(Ok(module)) = self.home.cached(&key).map(load) {
            return Ok(module);
        }
        let code = sandbox.compile(&wasm()?).map_err(|error| {
            Failure::Rejected(format!("it is not a module that the sandbox can run: {}", error.root_cause()))
        })?;
        Ok(load(self.home.store(&key, &code)?)?)
    }
}
