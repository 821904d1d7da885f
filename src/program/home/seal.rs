//! Tells whether a file or a folder still holds what fuelrun put there.
//!
//! Beside it lies its seal, `NAME.seal`, with two hashes. The digest is of the contents. The stamp
//! is of each file's size, inode and change time, and of the current boot, as they were when the
//! digest last matched. While the stamp matches, the contents need not be read: any write moves the
//! change time, and what a power cut loses shows only after a new boot.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use blake3::{Hash, Hasher};

use crate::program::runtime::files_under;
use crate::{At, Result, platform};

pub(super) const EXTENSION: &str = "seal";
/// This stamp matches nothing, so the next check reads the contents.
const NO_STAMP: Hash = Hash::from_bytes([0; 32]);

/// How thoroughly stored files are checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Check {
    /// They are read only if the file system says that they have changed since they were last read.
    Quick,
    /// They are read in any case.
    Full,
}

/// What a check found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    Intact,
    Damaged,
    /// There is no readable seal to compare with.
    Unsealed,
}

struct Seal {
    digest: Hash,
    stamp: Hash,
}

impl Seal {
    /// Reads the seal of `sealed`, and marks it as just used.
    fn read(sealed: &Path) -> Option<Self> {
        let mut file = File::open(path_of(sealed)).ok()?;
        if !platform::is_private(&file.metadata().ok()?) {
            return None;
        }
        let _ = file.set_modified(SystemTime::now());
        let mut text = String::new();
        file.read_to_string(&mut text).ok()?;
        let (digest, stamp) = text.trim_end().split_once(' ')?;
        Some(Self { digest: digest.parse().ok()?, stamp: stamp.parse().ok()? })
    }

    /// Writes over the old seal, which is as long, so that a reader never finds the file empty.
    fn write(&self, sealed: &Path) -> io::Result<()> {
        let text = format!("{} {}\n", self.digest, self.stamp);
        platform::open_private_file(&path_of(sealed))?.write_all(text.as_bytes())
    }
}

/// Where the seal of a file or a folder lies. It is modified at each check, so its time is that of the last use.
pub(super) fn path_of(sealed: &Path) -> PathBuf {
    sealed.with_added_extension(EXTENSION)
}

/// Records the digest that `path` has, or is about to have.
pub fn create(path: &Path, digest: Hash) -> Result<()> {
    let _ = fs::remove_file(path_of(path));
    Seal { digest, stamp: NO_STAMP }.write(path).at("write", path_of(path))
}

/// Compares a file or a folder with its seal.
pub fn inspect(path: &Path, check: Check) -> Condition {
    let Some(seal) = Seal::read(path) else { return Condition::Unsealed };
    // The stamp is taken first, so that a write during the reading below makes it stale.
    let Ok(stamp) = stamp_of(path) else { return Condition::Damaged };
    if check == Check::Quick && stamp == seal.stamp {
        return Condition::Intact;
    }
    let is_intact = digest_of(path).is_ok_and(|digest| digest == seal.digest);
    let stamp = if is_intact { stamp } else { NO_STAMP };
    if stamp != seal.stamp {
        // In a read-only home this fails, which only means that the contents are read each time.
        let _ = Seal { stamp, ..seal }.write(path);
    }
    if is_intact { Condition::Intact } else { Condition::Damaged }
}

fn stamp_of(path: &Path) -> io::Result<Hash> {
    let mut stamp = Hasher::new();
    stamp.update(platform::boot_id().as_bytes());
    // Folders count too: theirs is the change time that moves when a file is added, removed or renamed.
    for entry in walkdir::WalkDir::new(path) {
        stamp.update(platform::change_marks(&fs::metadata(entry?.path())?).as_flattened());
    }
    Ok(stamp.finalize())
}

/// The digest of a file, or of all the files beneath a folder.
pub fn digest_of(path: &Path) -> Result<Hash> {
    if path.is_dir() { digest_of_files(path, &files_under(path)) } else { digest_of_file(path) }
}

/// The digest of some of a folder's files, with their names.
pub fn digest_of_files(folder: &Path, names: &[String]) -> Result<Hash> {
    let mut all = Hasher::new();
    for name in names {
        all.update(name.as_bytes()).update(&[0]).update(digest_of_file(&folder.join(name))?.as_bytes());
    }
    Ok(all.finalize())
}

fn digest_of_file(path: &Path) -> Result<Hash> {
    let file = File::open(path).at("read", path)?;
    Ok(Hasher::new().update_reader(file).at("read", path)?.finalize())
}
