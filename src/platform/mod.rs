//! Everything that is particular to Linux: processes, their accounts, and Landlock.

mod files;
mod resources;

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use landlock::{ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, path_beneath_rules};
use rustix::event::{PollFd, PollFlags};
use rustix::process::{self, Pid, PidfdFlags, Resource, Rlimit, Signal};

pub use files::{boot_id, change_marks, has_changed_since, is_private, open_private_file, other_writers, size_on_disk};
pub use resources::{inherited_limits, out_of_memory_kills, require_room};
pub use std::os::fd::AsFd;
pub use std::os::unix::fs::symlink;

/// The signals by which a user or a supervisor asks a process to stop.
pub const STOP_SIGNALS: [i32; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];

/// A pipe's end, or any other open file.
pub type Handle = OwnedFd;

/// CPU time used by the calling thread.
pub fn thread_cpu_time() -> Duration {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Whether the process may reserve address space freely.
pub fn address_space_is_unlimited() -> bool {
    process::getrlimit(Resource::As).current.is_none()
}

/// How a range of memory is best backed.
pub enum PageAdvice {
    /// By huge pages, from now on.
    Huge,
    /// By small pages, from now on.
    Small,
    /// By huge pages in place of the small ones that it has.
    Merge,
}

/// Passes advice to the kernel, which is free to ignore it.
pub fn advise_pages(start: usize, size: usize, advice: PageAdvice) {
    const MADV_COLLAPSE: i32 = 25;
    let advice = match advice {
        PageAdvice::Huge => libc::MADV_HUGEPAGE,
        PageAdvice::Small => libc::MADV_NOHUGEPAGE,
        PageAdvice::Merge => MADV_COLLAPSE,
    };
    // SAFETY: none of these changes what any address holds, or whether it can be reached.
    unsafe { libc::madvise(std::ptr::without_provenance_mut(start), size, advice) };
}

/// Gives the whole pages in a range back to the system. They read as zeros afterwards.
///
/// # Safety
/// The range must be private, anonymous memory whose contents nothing needs.
pub unsafe fn discard_pages(addresses: std::ops::Range<usize>) {
    let page = rustix::param::page_size();
    let (start, end) = (addresses.start.next_multiple_of(page), addresses.end / page * page);
    // SAFETY: passed on to the caller.
    unsafe { libc::madvise(std::ptr::without_provenance_mut(start), end.saturating_sub(start), libc::MADV_DONTNEED) };
}

/// Whether `path` is a file that the system would execute.
pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Lets everyone execute a file.
pub fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, fs::Permissions::from_mode(0o755))
}

/// Creates folders that only this user can enter.
pub fn create_private_folders(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// What tells a file from every other, under whichever name: its device and its inode.
pub fn file_id(file: &fs::Metadata) -> (u64, u64) {
    use std::os::unix::fs::MetadataExt;
    (file.dev(), file.ino())
}

/// Gives `file` the group, owner and permissions of `model`, as far as this user and the file system allow.
pub fn copy_ownership(model: &fs::Metadata, file: &File) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, None, Some(model.gid()));
    let _ = fchown(file, Some(model.uid()), None);
    let _ = file.set_permissions(model.permissions());
}

/// Opens an existing file for writing, but neither follows a symbolic link nor waits for a pipe.
pub fn open_without_following(path: &Path) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    File::options().write(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)
}

/// The descriptor that a path stands for, as `/dev/stdout` and `/dev/fd/3` do once their folder is resolved.
pub fn descriptor_at(path: &Path) -> Option<i32> {
    if !path.starts_with("/proc") || !path.parent()?.ends_with("fd") {
        return None;
    }
    path.file_name()?.to_str()?.parse().ok()
}

/// Opens a pipe, a device or a descriptor's path, to write after whatever it holds.
pub fn open_stream(path: &Path) -> io::Result<File> {
    let is_own = fs::canonicalize("/proc/self").is_ok_and(|own| path.starts_with(own));
    // Opened anew, a redirected stream would have a second position, and the two would overwrite each other.
    match descriptor_at(path) {
        Some(libc::STDOUT_FILENO) if is_own => Ok(io::stdout().as_fd().try_clone_to_owned()?.into()),
        Some(libc::STDERR_FILENO) if is_own => Ok(io::stderr().as_fd().try_clone_to_owned()?.into()),
        _ => File::options().append(true).open(path),
    }
}

/// The files that a dynamically linked program needs in order to start.
pub fn loader_files() -> Vec<PathBuf> {
    let maps = fs::read_to_string("/proc/self/maps").unwrap_or_default();
    let libraries = maps.lines().filter_map(|line| line.find('/').map(|at| Path::new(&line[at..])));
    let system = libraries.filter(|path| path.to_string_lossy().contains("/libc.so")).filter_map(Path::parent);
    system.take(1).map(PathBuf::from).chain(["/lib64".into(), "/etc/ld.so.cache".into()]).collect()
}

/// A view of the file system with nothing in it but the listed files and folders.
pub struct Confinement(OwnedFd);

impl Confinement {
    /// Returns `None` where the kernel has no Landlock.
    pub fn new(readable: &[PathBuf], writable: &[PathBuf]) -> Option<Self> {
        let abi = ABI::V3;
        let ruleset = Ruleset::default().handle_access(AccessFs::from_all(abi)).ok()?.create().ok()?;
        let ruleset = ruleset
            .add_rules(path_beneath_rules(readable, AccessFs::from_read(abi)))
            .and_then(|rules| rules.add_rules(path_beneath_rules(writable, AccessFs::from_all(abi))))
            .and_then(|rules| rules.add_rules(path_beneath_rules(["/dev/null"], AccessFs::from_all(abi))));
        Option::<OwnedFd>::from(ruleset.ok()?).map(Self)
    }
}

/// What the kernel enforces on a child.
#[derive(Default)]
pub struct Restrictions {
    /// The stack's size, where it should differ from this process's.
    pub stack: Option<u64>,
    /// The largest file that the child may write.
    pub file_size: Option<u64>,
    /// The files that it may see.
    pub confinement: Option<Confinement>,
}

/// CPU time and peak memory.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// User and system time together.
    pub cpu: Duration,
    /// Resident bytes.
    pub memory: u64,
}

/// How a process ended.
pub enum Exit {
    /// With this status.
    Code(i32),
    /// By writing past its file size limit.
    FileTooLarge,
    /// By the signal with this description.
    Signal(String),
}

/// A child and all that it starts. Dropping it ends them.
pub struct ProcessTree {
    /// The child, for its pipes.
    pub child: Child,
    exited: OwnedFd,
    inherited_memory: u64,
    sampled: Usage,
    reaped: bool,
}

impl ProcessTree {
    /// Starts `command` in a process group of its own.
    pub fn spawn(command: &mut Command, restrictions: Restrictions) -> io::Result<Self> {
        let limits = [
            (Resource::Stack, restrictions.stack),
            (Resource::Fsize, restrictions.file_size),
            (Resource::Core, Some(0)),
        ];
        let confinement = restrictions.confinement;
        let restrict = move || {
            process::set_parent_process_death_signal(Some(Signal::KILL))?;
            for (resource, wanted) in limits {
                if let Some(wanted) = wanted {
                    let maximum = process::getrlimit(resource).maximum;
                    process::setrlimit(
                        resource,
                        Rlimit { current: Some(wanted.min(maximum.unwrap_or(wanted))), maximum },
                    )?;
                }
            }
            if let Some(Confinement(ruleset)) = &confinement {
                rustix::thread::set_no_new_privs(true)?;
                // SAFETY: the call takes a descriptor and flags, and touches no memory.
                if unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) } != 0 {
                    return Err(io::Error::last_os_error());
                }
            }
            Ok(())
        };
        // SAFETY: between fork and exec the closure only makes system calls: it takes no lock and
        // allocates nothing.
        unsafe { command.process_group(0).pre_exec(restrict) };
        let inherited_memory = status_bytes("self", "VmRSS:");
        let child = command.spawn()?;
        let exited = process::pidfd_open(Pid::from_child(&child), PidfdFlags::empty())?;
        Ok(Self { child, exited, inherited_memory, sampled: Usage::default(), reaped: false })
    }

    /// Becomes readable when the child has ended.
    pub fn exit_handle(&self) -> &Handle {
        &self.exited
    }

    fn members(&self) -> Vec<u32> {
        let mut members = vec![self.child.id()];
        let mut next = 0;
        while let Some(id) = members.get(next) {
            for task in fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten() {
                let children = fs::read_to_string(task.path().join("children")).unwrap_or_default();
                members.extend(children.split_whitespace().filter_map(|id| id.parse::<u32>().ok()));
            }
            next += 1;
        }
        members
    }

    /// What the whole tree has used so far.
    pub fn sample(&mut self) -> Usage {
        let (mut ticks, mut memory) = (0, 0);
        for id in self.members() {
            let stat = fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
            // After the name come 11 other fields, then its own and its reaped children's times.
            let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
            ticks += fields.skip(11).take(4).filter_map(|field| field.parse::<u64>().ok()).sum::<u64>();
            memory += status_bytes(&id.to_string(), "VmHWM:");
        }
        let cpu = Duration::from_secs_f64(ticks as f64 / rustix::param::clock_ticks_per_second() as f64);
        self.sampled = Usage { cpu: cpu.max(self.sampled.cpu), memory: memory.max(self.sampled.memory) };
        self.sampled
    }

    /// Ends whatever is left of the tree, and settles its account.
    pub fn finish(&mut self) -> (Exit, Usage) {
        // Listed first: a process that left the group can be found only through its parent.
        let members = self.members();
        let _ = process::kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        for id in members.into_iter().filter_map(|id| Pid::from_raw(id as i32)) {
            let _ = process::kill_process(id, Signal::KILL);
        }
        let mut status = 0;
        // SAFETY: `rusage` is plain data for which zero is valid, and both pointers outlive the call.
        let account = unsafe {
            let mut account: libc::rusage = std::mem::zeroed();
            while libc::wait4(self.child.id() as i32, &mut status, 0, &mut account) < 0
                && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
            {}
            account
        };
        self.reaped = true;
        let seconds = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        let cpu = (seconds(account.ru_utime) + seconds(account.ru_stime)).max(self.sampled.cpu);
        // The kernel's peak includes what the child shared with this process before its exec.
        let peak = account.ru_maxrss as u64 * 1024;
        let own = peak > self.inherited_memory || (self.sampled.memory == 0 && peak < 8 << 20);
        let memory = if own { peak.max(self.sampled.memory) } else { self.sampled.memory };
        let status = ExitStatus::from_raw(status);
        let exit = match (status.code(), status.signal()) {
            (Some(code), _) => Exit::Code(code),
            (_, Some(libc::SIGXFSZ)) => Exit::FileTooLarge,
            (_, Some(libc::SIGSEGV)) => Exit::Signal("segmentation fault (SIGSEGV)".into()),
            (_, Some(libc::SIGABRT)) => Exit::Signal("aborted (SIGABRT)".into()),
            (_, Some(libc::SIGFPE)) => Exit::Signal("arithmetic fault, such as division by zero (SIGFPE)".into()),
            _ => Exit::Signal(format!("ended by {status}")),
        };
        (exit, Usage { cpu, memory })
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        if !self.reaped {
            self.finish();
        }
    }
}

fn status_bytes(process: &str, field: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix(field)?.trim_end_matches("kB").trim().parse().ok());
    kibibytes.unwrap_or(0u64) * 1024
}

/// Turns a pipe's end into a file whose reads and writes never wait.
pub fn nonblocking(handle: impl Into<Handle>) -> io::Result<File> {
    let handle = handle.into();
    rustix::io::ioctl_fionbio(&handle, true)?;
    Ok(handle.into())
}

/// A regular file in memory, at its start.
pub fn file_holding(bytes: &[u8]) -> io::Result<File> {
    let file = File::from(rustix::fs::memfd_create("input", rustix::fs::MemfdFlags::CLOEXEC)?);
    std::os::unix::fs::FileExt::write_all_at(&file, bytes, 0).map(|()| file)
}

/// Waits until a reader has something or the time is up. Returns whether the first one is ready.
pub fn wait_for(readers: &[&dyn AsFd], time: Duration) -> bool {
    let mut watched: Vec<_> =
        readers.iter().map(|reader| PollFd::from_borrowed_fd(reader.as_fd(), PollFlags::IN)).collect();
    rustix::event::poll(&mut watched, time.try_into().ok().as_ref()).is_ok() && !watched[0].revents().is_empty()
}
