//! Runs a compiler on a stranger's source: in a folder with nothing but the program, under limits,
//! and seeing no other file.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use bytes::Bytes;
use tempfile::TempDir;

use super::{Built, Failure, shortage};
use crate::exec::native::{supervise, write_files};
use crate::exec::{Clipped, Ending, Input, Limits};
use crate::platform::{Confinement, Restrictions};
use crate::program::sources::MOST_PARENTS;
use crate::program::{Builder, Sources};
use crate::{At, Result};

/// For everything that clang compiles. Short copies stay in the guest: see `runtimes/c/src/bytes.c`.
pub const TARGET_FLAGS: &str =
    "--target=wasm64-unknown-unknown -nostdinc -msimd128 -mno-bulk-memory -mno-bulk-memory-opt -D__linux__ -D__unix__";
/// The stack's size is `sandbox::STACK_SIZE`. The initial heap spares small runs any growth.
/// No function may have the address of `SIG_IGN` or `SIG_HOLD`.
pub const LINK_FLAGS: &str = "-mwasm64 --fatal-warnings --stack-first -z stack-size=536870912 --max-memory=4294967296 \
    --initial-heap=196608 --table-base=3 --strip-debug --export=__fuelrun_heap --export=__heap_base";

/// The linker's arguments for the C runtime that lies in `folder`.
pub(super) fn c_libraries(folder: &Path) -> [OsString; 5] {
    let library = |name| folder.join("lib").join(name).into();
    ["--whole-archive".into(), library("always.a"), "--no-whole-archive".into(), library("libc.a"), library("librt.a")]
}

/// How the message starts that another try, or another machine, might not give.
pub const OUT_OF_TIME: &str = "the compiler took more than";

/// How the messages start that say that a compiler has passed its limit of memory, or of output.
pub(super) const TOO_LARGE: [&str; 2] = ["the compiler needed more than", "the compiler wrote more than"];

/// The most memory that a compiler may use.
pub(super) const MEMORY: u64 = 2 << 30;
/// The most that a compiler may print, or write to one file.
pub(super) const OUTPUT: u64 = 256 << 20;

/// A folder that holds a program's files and what is built from them.
pub(super) struct Stage<'a> {
    builder: &'a Builder,
    pub root: TempDir,
    /// Where the main file is, and where compilers run.
    pub folder: PathBuf,
    /// What a compiler may read besides the stage.
    pub readable: Vec<PathBuf>,
}

impl<'a> Stage<'a> {
    pub fn new(builder: &'a Builder, sources: &Sources) -> Result<Self> {
        let root = builder.home.scratch()?;
        let folder = root.path().join(["_"; MOST_PARENTS].join("/"));
        std::fs::create_dir_all(&folder).at("create", &folder)?;
        write_files(&folder, &sources.files)?;
        Ok(Self { builder, root, folder, readable: Vec::new() })
    }

    /// A path for something that is built.
    pub fn output(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn read(&self, name: &str) -> Built<Vec<u8>> {
        Ok(std::fs::read(self.output(name)).at("read", self.output(name))?)
    }

    /// A command with a clean environment, in which `__DATE__` is fixed.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env_clear().env("SOURCE_DATE_EPOCH", "0").env("TMPDIR", self.root.path());
        command
    }

    /// `FUELRUN_NO_LANDLOCK` stands in for a kernel without it.
    pub fn confinement(&self) -> Option<Confinement> {
        std::env::var_os("FUELRUN_NO_LANDLOCK")
            .map_or_else(|| Confinement::new(&self.readable, &[self.root.path().into()]), |_| None)
    }

    pub fn run(&self, command: Command) -> Built<()> {
        self.run_with(command, self.confinement(), self.builder.compile_time)
    }

    pub fn run_with(&self, command: Command, confinement: Option<Confinement>, time: std::time::Duration) -> Built<()> {
        let limits = Limits { time, memory: MEMORY, output: Some(OUTPUT), ..Limits::default() };
        let restrictions = Restrictions { stack: None, file_size: Some(OUTPUT), confinement };
        let mut stdout = Clipped::default();
        let machine = shortage::Watch::start(self.root.path());
        let outcome = supervise(command, restrictions, limits, Input::Bytes(Bytes::new()), &mut stdout, None)?;
        let message = match outcome.ending {
            // Not every compiler notices that its output did not fit.
            Ending::Success => return Ok(machine.require_some_room()?),
            Ending::TimeLimit => format!("{OUT_OF_TIME} {time:?}; --compile-time-limit allows more"),
            Ending::MemoryLimit => format!("{} {} MiB", TOO_LARGE[0], MEMORY >> 20),
            Ending::OutputLimit => format!("{} {} MiB", TOO_LARGE[1], OUTPUT >> 20),
            _ => self.without_paths(stdout.into_text() + &outcome.stderr),
        };
        machine.check(&outcome.ending, &message)?;
        Err(Failure::Rejected(if message.is_empty() {
            format!("the compiler failed: {}", outcome.ending)
        } else {
            message
        }))
    }

    /// A message is the same wherever the stage and the runtimes are.
    fn without_paths(&self, mut message: String) -> String {
        for folder in [&self.folder, self.root.path(), self.builder.home.root()] {
            message = message.replace(&format!("{}/", folder.display()), "");
        }
        message
    }

    /// Where there is no Landlock: refuses a program for which the compiler, by its own list in
    /// make's syntax, read a file that it may not.
    pub fn check_reads(&self, list: &str) -> Built<()> {
        let refusal = || Failure::Rejected("the program includes a file that is missing or is not its own".into());
        let list = std::fs::read_to_string(self.output(list))
            .map_err(|_| refusal())?
            .replace("\\\n", " ")
            .replace("\\ ", "\0");
        let readable = self.readable.iter().map(PathBuf::as_path).chain([self.root.path()]);
        let allowed: Vec<_> = readable.flat_map(Path::canonicalize).collect();
        let is_allowed =
            |path: &Path| path.canonicalize().is_ok_and(|path| allowed.iter().any(|folder| path.starts_with(folder)));
        let words = list
            .lines()
            .filter(|line| !line.starts_with('#'))
            .flat_map(|line| line.split_once(": ").unwrap_or_default().1.split_whitespace());
        words
            .map(|word| self.folder.join(word.replace('\0', " ")))
            .all(|path| is_allowed(&path))
            .then_some(())
            .ok_or_else(refusal)
    }
}

/// A file's name as an argument that no compiler takes for a flag.
pub(super) fn as_argument(name: &str) -> String {
    if name.starts_with(['-', '@']) { format!("./{name}") } else { name.into() }
}
