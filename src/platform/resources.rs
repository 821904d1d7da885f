//! What the machine has left to give to a child.

use std::path::Path;
use std::{fs, io};

use rustix::fs::FallocateFlags;
use rustix::io::Errno;
use rustix::process::{Resource, getrlimit};

/// The limits that a child inherits. Where there is none, the value is `u64::MAX`.
pub struct InheritedLimits {
    /// Bytes of address space or of data, whichever is less.
    pub address_space: u64,
    /// Files that are open at once.
    pub open_files: u64,
    /// Bytes in one file. This is the hard limit, since each child is given a soft one of its own.
    pub file_size: u64,
}

/// The limits that `ulimit` has set.
pub fn inherited_limits() -> InheritedLimits {
    InheritedLimits {
        address_space: soft_limit(Resource::As).min(soft_limit(Resource::Data)),
        open_files: soft_limit(Resource::Nofile),
        file_size: getrlimit(Resource::Fsize).maximum.unwrap_or(u64::MAX),
    }
}

fn soft_limit(resource: Resource) -> u64 {
    getrlimit(resource).current.unwrap_or(u64::MAX)
}

/// How many processes the kernel has killed for want of memory, in a container or outside one.
pub fn out_of_memory_kills() -> u64 {
    let counters = fs::read_to_string("/proc/vmstat").unwrap_or_default();
    counters.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok()).unwrap_or(0)
}

/// Fails unless `bytes` more could be written in `folder`, in as many files as a compiler makes.
pub fn require_room(folder: &Path, bytes: u64) -> io::Result<()> {
    const BYTES_PER_FILE: u64 = 64 << 10;
    let disk = rustix::fs::statvfs(folder)?;
    // A file system that has no fixed number of blocks or of inodes reports a total of 0.
    let lacks_blocks = disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < bytes;
    let lacks_inodes = disk.f_files > 0 && disk.f_favail < bytes / BYTES_PER_FILE;
    if lacks_blocks || lacks_inodes {
        return Err(Errno::NOSPC.into());
    }
    // A quota shows only when the space is asked for. Asking beyond `ulimit -f` would end this process.
    let bytes = bytes.min(soft_limit(Resource::Fsize));
    match rustix::fs::fallocate(tempfile::tempfile_in(folder)?, FallocateFlags::empty(), 0, bytes) {
        Ok(()) | Err(Errno::OPNOTSUPP) => Ok(()),
        Err(error) => Err(error.into()),
    }
}
