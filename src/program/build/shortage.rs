//! Tells a compiler that the machine let down from one that rejects a program.
//!
//! A program can make its compiler print anything, so the compiler's words only say what to suspect.
//! Whether that resource is really short is asked of the machine.

use std::path::Path;
use std::sync::{LazyLock, RwLock};

use regex::Regex;

use super::compiler::{MEMORY, OUTPUT};
use crate::exec::Ending;
use crate::{At, Error, Result, platform};

/// With less free space than this, a compiler is not believed, whatever it says.
const LEAST_DISK_SPACE: u64 = 1 << 20;
const ENOUGH_OPEN_FILES: u64 = 256;
/// Compilers reserve several times the memory that they use.
const ENOUGH_ADDRESS_SPACE: u64 = 4 * MEMORY;
/// Go's tools and the linkers start threads for every core, in several processes at once.
const THREADS_PER_CORE: usize = 4;
const SPARE_THREADS: usize = 32;

#[derive(Clone, Copy)]
enum Resource {
    Disk,
    Memory,
    Processes,
    OpenFiles,
}

impl Resource {
    const ALL: [Self; 4] = [Self::Disk, Self::Memory, Self::Processes, Self::OpenFiles];

    /// What the system and the compilers say when it runs out, in lower case.
    fn phrases(self) -> &'static [&'static str] {
        match self {
            Self::Disk => &[
                "no space left",
                "quota exceeded",
                "file too large",
                "file size limit",
                "input/output error",
                "read-only file system",
                "bus error",
                "sigbus",
            ],
            Self::Memory => &[
                "cannot allocate",
                "out of memory",
                "memory exhausted",
                "memory allocation",
                "bad_alloc",
                "failed to reserve",
                "failed to map segment",
                "signal: killed",
                "killed signal",
                "sigkill",
            ],
            Self::Processes => &["temporarily unavailable", "pthread_create", "new os thread", "spawn thread"],
            Self::OpenFiles => &["too many open files"],
        }
    }

    fn is_named_in(self, message: &str) -> bool {
        // Compilers quote the program's own lines behind a margin, as in `  12 | puts("out of memory");`.
        static QUOTATION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^[ 0-9]*\|").expect("the pattern is valid"));
        let mut lines = message.lines().filter(|line| !QUOTATION.is_match(line)).map(str::to_lowercase);
        lines.any(|line| self.phrases().iter().any(|phrase| line.contains(phrase)))
    }
}

/// Whether a compiler's message speaks of a resource that ran out.
pub(super) fn is_named_in(message: &str) -> bool {
    Resource::ALL.iter().any(|resource| resource.is_named_in(message))
}

/// Watches the machine over one run of a compiler.
pub(super) struct Watch<'a> {
    folder: &'a Path,
    earlier_memory_kills: u64,
}

impl<'a> Watch<'a> {
    /// Starts before a compiler that writes in `folder`.
    pub fn start(folder: &'a Path) -> Self {
        Self { folder, earlier_memory_kills: platform::out_of_memory_kills() }
    }

    /// Fails if the machine explains why the compiler ended as it did and printed `message`.
    pub fn check(&self, ending: &Ending, message: &str) -> Result<()> {
        match ending {
            Ending::Crash(signal) if is_sent_from_outside(signal) => {
                return Err(Error::Toolchain(format!(
                    "the compiler was killed, as when the machine runs out of memory: {signal}"
                )));
            }
            // The loader and the shell end with these when they cannot start a program.
            Ending::Exit(126 | 127, _) => {
                return Err(Error::Toolchain(format!("the compiler could not start: {}", message.trim_end())));
            }
            _ => {}
        }
        // A compiler that finds an error in the program exits with 1. One that crashes may not say why.
        let has_crashed = matches!(ending, Ending::Crash(_) | Ending::Exit(2.., _));
        for resource in Resource::ALL {
            if has_crashed || resource.is_named_in(message) {
                self.require(resource)?;
            }
        }
        if *ending == Ending::OutputLimit {
            require_large_files()?;
        }
        self.require_some_room()
    }

    /// Fails if the disk is full.
    pub fn require_some_room(&self) -> Result<()> {
        platform::require_room(self.folder, LEAST_DISK_SPACE).at("write in", self.folder)
    }

    /// Fails unless the machine has as much of a resource as a compiler may want.
    fn require(&self, resource: Resource) -> Result<()> {
        let limits = platform::inherited_limits();
        match resource {
            Resource::Disk => {
                require_large_files()?;
                platform::require_room(self.folder, OUTPUT).at("write in", self.folder)
            }
            Resource::Memory if limits.address_space < ENOUGH_ADDRESS_SPACE => {
                Err(short_of("memory; raise `ulimit -v` and `ulimit -d`"))
            }
            Resource::Memory if platform::out_of_memory_kills() > self.earlier_memory_kills || !can_allocate() => {
                Err(short_of("memory; free some, or lower --jobs"))
            }
            Resource::Processes if !can_start_threads() => {
                Err(short_of("processes; raise `ulimit -u`, or lower --jobs"))
            }
            Resource::OpenFiles if limits.open_files < ENOUGH_OPEN_FILES => {
                Err(short_of("open files; raise `ulimit -n`"))
            }
            Resource::Memory | Resource::Processes | Resource::OpenFiles => Ok(()),
        }
    }
}

fn short_of(resource_and_remedy: &str) -> Error {
    Error::Toolchain(format!("the compiler ran short of {resource_and_remedy}"))
}

fn is_sent_from_outside(signal: &str) -> bool {
    ["SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGXCPU"].iter().any(|name| signal.contains(name))
}

fn require_large_files() -> Result<()> {
    if platform::inherited_limits().file_size < OUTPUT {
        return Err(short_of("room for a file; raise `ulimit -f`"));
    }
    Ok(())
}

/// Whether the kernel would promise a compiler its whole allowance. None of it is touched.
fn can_allocate() -> bool {
    memmap2::MmapMut::map_anon(MEMORY as usize).is_ok()
}

/// Threads count towards the same limits as processes do.
fn can_start_threads() -> bool {
    const STACK_SIZE: usize = 64 << 10;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let gate = RwLock::new(());
    std::thread::scope(|scope| {
        // Each thread waits at the gate until all have been started.
        let _closed = gate.write();
        let start = || std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, || drop(gate.read()));
        (0..SPARE_THREADS + THREADS_PER_CORE * cores).all(|_| start().is_ok())
    })
}
