//! From source to a program that can run: languages, runtimes and the cache.

mod blueprint;
mod build;
mod home;
mod language;
pub mod runtime;
mod sdk;
mod sources;

use std::fs::File;
use std::path::Path;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

pub use blueprint::Blueprint;
pub use build::{OUT_OF_TIME, may_not_recur};
pub use home::{Check, Home};
pub use language::{Customisation, Language, Languages};
pub use sources::{HEADERS, MOST_SOURCE, Sources, belongs_to, is_called_main, is_utf16, read_source};

use crate::exec::Executable;
use crate::exec::native::NativeCommand;
use crate::exec::sandbox::{self, Sandbox};
use crate::{At, Error, Result, invalid, platform};

/// A program, built or not.
#[derive(Clone)]
pub struct Program {
    /// What reports call it.
    pub name: String,
    /// It, or what its compiler printed.
    pub built: Result<Executable, String>,
    /// Whether it runs, or would have run, in the sandbox.
    pub sandboxed: bool,
    /// The version of a compiler that is the machine's and not pinned, for the meter.
    pub toolchain: Option<String>,
    /// A digest of its source and of how it was built.
    pub identity: blake3::Hash,
    /// What it was built from, unless it came as a native executable.
    pub blueprint: Option<std::sync::Arc<Blueprint>>,
}

impl Program {
    /// The executable of a program that judging relies on, whose `role` a failure names.
    pub fn required(&self, role: &str) -> Result<&Executable> {
        self.built
            .as_ref()
            .map_err(|message| invalid!("the {role} {} does not compile:\n{}", self.name, message.trim_end()))
    }
}

/// How far a slow piece of set-up has got.
#[derive(Clone, Debug)]
pub enum Progress {
    /// It is at this task, with so many of so many parts done.
    At(String, usize, usize),
    /// It has ended.
    Done,
}

/// Builds programs, and installs the runtimes that they need.
pub struct Builder {
    /// Where runtimes and the cache are.
    pub home: Home,
    /// The languages, as configured.
    pub languages: Languages,
    /// Whether source is built and run on the host instead of in the sandbox.
    pub native: bool,
    /// CPU time for each compiler run.
    pub compile_time: Duration,
    /// Hears of slow set-up.
    pub progress: Box<dyn Fn(Progress) + Send + Sync>,
    workers: usize,
    sandbox: OnceLock<Sandbox>,
    tools: build::Tools,
    /// Held while something that many programs share is built, such as a precompiled header.
    preparing: Mutex<()>,
}

impl Builder {
    /// A builder with the built-in languages, whose programs `workers` threads can run at once.
    pub fn new(workers: usize) -> Result<Self> {
        Ok(Self {
            home: Home::locate()?,
            languages: Languages::default(),
            native: false,
            compile_time: Duration::from_secs(30),
            progress: Box::new(|_| {}),
            workers: workers.max(1),
            sandbox: OnceLock::new(),
            tools: build::Tools::default(),
            preparing: Mutex::default(),
        })
    }

    /// How many threads may run its programs at once.
    pub fn workers(&self) -> usize {
        self.workers
    }

    fn sandbox(&self) -> Result<&Sandbox> {
        match self.sandbox.get() {
            Some(sandbox) => Ok(sandbox),
            // Setting up a runtime runs guests on every core.
            None => {
                Sandbox::new(self.workers.max(runtime::PARALLEL_GUESTS)).map(|made| self.sandbox.get_or_init(|| made))
            }
        }
    }

    /// Opens what a user typed: a source file, a `.wasm` module, an executable or a command line.
    pub fn open(&self, program: &str) -> Result<Program> {
        let path = Path::new(program);
        if self.is_source(path) && path.is_file() || path.is_dir() {
            return self.open_file(path);
        }
        let words = if path.is_file() { vec![program.into()] } else { shlex::split(program).unwrap_or_default() };
        let first = Path::new(words.first().map_or("", String::as_str));
        let found =
            if platform::is_executable(first) { std::path::absolute(first).ok() } else { which::which(first).ok() };
        let Some(executable) = found else {
            return Err(match first.is_file() {
                true if words.len() == 1 => invalid!(
                    "{program} is not executable, and no language has its extension; see `fuelrun test --help`"
                ),
                true => invalid!(
                    "{} is not executable; name a source file alone, or start the command line with its interpreter",
                    first.display()
                ),
                false => invalid!("{program}: no such file or command; check the path"),
            });
        };
        let mut identity = blake3::Hasher::new();
        for word in &words {
            identity.update(word.as_bytes()).update(&[0]);
            let _ = File::open(word).map(|file| identity.update_reader(file).map(drop));
        }
        let words = [executable.into()].into_iter().chain(words[1..].iter().map(Into::into)).collect();
        let built = Ok(Executable::Native(NativeCommand { words, build: None }));
        Ok(Program {
            name: display_name(program),
            built,
            sandboxed: false,
            toolchain: None,
            identity: identity.finalize(),
            blueprint: None,
        })
    }

    /// Whether a file's extension makes it source, or a module, rather than a native program.
    pub fn is_source(&self, path: &Path) -> bool {
        self.languages.of_file(path).is_some() || path.extension().is_some_and(|extension| extension == "wasm")
    }

    /// Opens a source file, a folder of them or a module. Nothing else runs without `native`, so
    /// this is for a path that a folder's own files gave.
    pub fn open_file(&self, path: &Path) -> Result<Program> {
        let name = display_name(&path.to_string_lossy());
        if path.is_dir() {
            let files = walkdir::WalkDir::new(path)
                .sort_by_file_name()
                .into_iter()
                .flatten()
                .filter(|entry| entry.path().is_file());
            let names =
                files.filter_map(|entry| Some(entry.path().strip_prefix(path).ok()?.to_str()?.to_owned())).collect();
            let (language, sources) = self
                .gather_folder(names, |name| sources::open_source(&path.join(name)))
                .map_err(|error| invalid!("{name}: {error}"))?;
            return self.build(name, language, &sources.complete(language, Some(path))?);
        }
        if !self.is_source(path) {
            return match self.native {
                true => self.open(&path.to_string_lossy()),
                false => Err(invalid!(
                    "{name} would run outside the sandbox, which a folder's own files can ask for only with --native"
                )),
            };
        }
        let Some(language) = self.languages.of_file(path) else {
            let wasm = std::fs::read(path).at("read", path)?;
            let program = self.load_module(name, wasm.into())?;
            return program
                .built
                .as_ref()
                .map_err(|reason| invalid!("{}: {reason}", path.display()))
                .map(|_| program.clone());
        };
        let text = File::open(path).and_then(read_source).at("read", path)?;
        let sources = Sources::single(path.file_name().unwrap_or_default().to_string_lossy(), text);
        self.build(name, language, &sources.complete(language, path.parent())?)
    }

    /// Makes one program of the files with these names.
    pub fn gather_folder<R: std::io::Read>(
        &self,
        mut names: Vec<String>,
        open: impl Fn(&str) -> std::io::Result<R>,
    ) -> Result<(&Language, Sources)> {
        const OF_TOOLS: [&str; 4] = ["venv", "site-packages", "node_modules", "CMakeFiles"];
        names.retain(|name| !name.split('/').any(|part| OF_TOOLS.contains(&part)));
        let sources = || names.iter().map(Path::new).filter(|path| self.languages.of_file(path).is_some());
        let has_main = sources().any(sources::is_called_main);
        let deciding = sources().filter(|path| !has_main || sources::is_called_main(path));
        let languages = deciding.filter_map(|path| self.languages.of_file(path));
        let languages: Vec<_> = itertools::Itertools::unique_by(languages, |language| &language.name).collect();
        if languages.is_empty() {
            return Err(invalid!(
                "the folder has no source file{}",
                names.first().map(|name| format!(", only such as {name}")).unwrap_or_default()
            ));
        }
        let [language] = languages[..] else {
            return Err(invalid!(
                "the folder has source files in {} languages, and a program needs exactly one; call its main file main",
                languages.len()
            ));
        };
        let (mut files, mut size) = (std::collections::BTreeMap::new(), 0);
        for name in names.into_iter().filter(|name| belongs_to(language, name.as_ref())) {
            if size <= MOST_SOURCE {
                let text = open(&name).and_then(read_source).at("read", &name)?;
                size += text.len();
                files.insert(name, text);
            }
        }
        Ok((language, Sources::of_folder(language, files)?))
    }

    /// Opens several programs at once.
    pub fn open_all<T: Sync>(
        &self,
        programs: &[T],
        open: impl Fn(&Self, &T) -> Result<Program> + Sync,
    ) -> Result<Vec<Program>> {
        // Plain threads: Cranelift uses rayon's, which must not wait for each other's locks.
        let next = std::sync::atomic::AtomicUsize::new(0);
        let results: Vec<_> = programs.iter().map(|_| OnceLock::new()).collect();
        let work = || {
            while let Some((program, result)) =
                programs.iter().zip(&results).nth(next.fetch_add(1, std::sync::atomic::Ordering::Relaxed))
            {
                result.get_or_init(|| open(self, program));
            }
        };
        std::thread::scope(|scope| {
            (1..self.workers.min(programs.len())).for_each(|_| drop(scope.spawn(work)));
            work();
        });
        results.into_iter().map(|result| result.into_inner().unwrap_or(Err(Error::Interrupted))).collect()
    }
}

/// Reports hold no absolute path, so that they are the same in any folder.
fn display_name(typed: &str) -> String {
    let path = Path::new(typed);
    match path.file_name().filter(|_| path.is_absolute() && path.exists()) {
        Some(name) => name.to_string_lossy().into(),
        None => typed.into(),
    }
}

/// Names all that fuel depends on: the engine, the costs, the runtimes, and any unpinned compiler
/// among `toolchains`.
pub fn meter<'a>(toolchains: impl IntoIterator<Item = &'a Option<String>>) -> String {
    let flags = blake3::hash([language::BUILT_IN, &build::FIXED_FLAGS.join(" ")].concat().as_bytes());
    let mut parts = vec![sandbox::meter::name(), format!("flags-{}", &flags.to_hex()[..8])];
    parts.extend(runtime::Runtime::BUILT.map(|runtime| format!("{}-{:.8}", runtime.name(), runtime.digest())));
    parts.extend(toolchains.into_iter().flatten().cloned().collect::<std::collections::BTreeSet<_>>());
    parts.join(" ")
}
