//! Who can write to a file, and whether it has changed.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use uzers::os::unix::GroupExt;

const GROUP_WRITES: u32 = 0o020;
const ANYONE_WRITES: u32 = 0o002;
const ROOT: u32 = 0;

/// Opens a file for writing at its start. If it is new, only this user can use it.
pub fn open_private_file(path: &Path) -> io::Result<File> {
    File::options().write(true).create(true).truncate(false).mode(0o600).open(path)
}

/// Whether a file is this user's or root's, and only its owner can write to it.
pub fn is_private(file: &Metadata) -> bool {
    has_trusted_owner(file) && file.mode() & (GROUP_WRITES | ANYONE_WRITES) == 0
}

fn has_trusted_owner(file: &Metadata) -> bool {
    [ROOT, uzers::get_effective_uid()].contains(&file.uid())
}

/// Says who can write to a folder besides this user and root, if anyone can.
pub fn other_writers(path: &Path) -> Option<&'static str> {
    let folder = fs::metadata(path).ok().filter(Metadata::is_dir)?;
    if !has_trusted_owner(&folder) {
        Some("another user")
    } else if folder.mode() & ANYONE_WRITES != 0 {
        Some("every user")
    } else if folder.mode() & GROUP_WRITES != 0 && (!is_private_group(folder.gid()) || has_access_list(path)) {
        Some("a group of users")
    } else {
        None
    }
}

/// Whether a group is the one that many systems make for each user alone. Those systems set the
/// umask to 002, so that ordinary folders are writable by that group.
fn is_private_group(id: u32) -> bool {
    let user = uzers::get_user_by_uid(uzers::get_effective_uid());
    let (Some(user), Some(group)) = (user, uzers::get_group_by_gid(id)) else { return false };
    user.primary_group_id() == id
        && group.name() == user.name()
        && group.members().iter().all(|member| member == user.name())
}

/// With an access control list, the group's permission bits stand for all the users that it names.
fn has_access_list(path: &Path) -> bool {
    rustix::fs::getxattr(path, "system.posix_acl_access", &mut [0u8; 0]).is_ok()
}

/// A file's size, inode and change time. The kernel moves that time at each write, and no program can set it.
pub fn change_marks(file: &Metadata) -> [[u8; 8]; 4] {
    [file.len(), file.ino(), file.ctime() as u64, file.ctime_nsec() as u64].map(u64::to_le_bytes)
}

/// Whether a file or a folder was written, renamed or removed after `time`.
pub fn has_changed_since(path: &Path, time: SystemTime) -> bool {
    let Ok(file) = fs::metadata(path) else { return true };
    SystemTime::UNIX_EPOCH + Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32) > time
}

/// A text that is different after each start of the machine.
pub fn boot_id() -> &'static str {
    static ID: LazyLock<String> =
        LazyLock::new(|| fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default());
    &ID
}

/// The bytes that a file takes up, in whole blocks, and at least its length.
pub fn size_on_disk(file: &Metadata) -> u64 {
    const BLOCK: u64 = 512;
    file.len().max(file.blocks() * BLOCK)
}
