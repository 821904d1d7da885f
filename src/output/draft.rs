//! The hidden file that holds an output until it is whole.
//!
//! The draft of `NAME` is `.NAME.fuelrun-partial`, and its writer holds a lock on it. The fixed name is
//! how two fuelruns notice each other, and how a later run clears away the draft of one that was killed.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::platform;

const SUFFIX: &str = ".fuelrun-partial";
/// A longer name might not fit in the usual 255 bytes once the suffix is added.
const LONGEST_NAME: usize = 200;

/// What to do when another fuelrun is writing the same destination.
#[derive(Clone, Copy)]
pub(super) enum IfBusy {
    Fail,
    Wait,
}

/// The next content of a regular file. Dropping it discards that content.
pub(super) struct Draft {
    file: File,
    /// `None` for a draft in the system's temporary folder, which has no name.
    path: Option<PathBuf>,
    target: PathBuf,
    /// The file that is to be replaced, open for writing and locked.
    existing: Option<File>,
}

impl Draft {
    pub fn start(target: PathBuf, if_busy: IfBusy) -> io::Result<Self> {
        let path = draft_path(&target);
        let (file, path) = match create_locked(&path, if_busy) {
            Ok(file) => (file, Some(path)),
            // A user may be allowed to write a file and not its folder.
            Err(error) if is_refusal(&error) && target.exists() => (tempfile::tempfile()?, None),
            Err(error) => return Err(error),
        };
        let mut draft = Self { file, path, target, existing: None };
        // Opening it shows that the user may write it, which a rename would not ask.
        match File::options().write(true).open(&draft.target) {
            Ok(existing) => {
                lock(&existing, if_busy)?;
                platform::copy_ownership(&existing.metadata()?, &draft.file);
                draft.existing = Some(existing);
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
        Ok(draft)
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn put_in_place(mut self) -> io::Result<()> {
        if let Some(path) = &self.path {
            match fs::rename(path, &self.target) {
                Ok(()) => {
                    self.path = None;
                    return Ok(());
                }
                Err(error) if is_refusal(&error) && self.existing.is_some() => {}
                Err(error) => return Err(error),
            }
        }
        self.copy_over_existing()
    }

    /// The last resort, for a file that can be written but not replaced, such as one that is
    /// mounted into a container. It is incomplete only while the finished draft is copied.
    fn copy_over_existing(&mut self) -> io::Result<()> {
        let existing = self.existing.as_mut().ok_or(ErrorKind::NotFound)?;
        self.file.rewind()?;
        let size = io::copy(&mut self.file, existing)?;
        existing.set_len(size)?;
        existing.sync_data()
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // The lock is still held here, so the name cannot have become another run's.
        if let Some(path) = &self.path {
            let _ = fs::remove_file(path);
        }
    }
}

fn draft_path(target: &Path) -> PathBuf {
    let name = target.file_name().unwrap_or_default();
    let mut hidden = OsString::from(".");
    if name.len() <= LONGEST_NAME {
        hidden.push(name);
    } else {
        hidden.push(blake3::hash(name.as_encoded_bytes()).to_hex().as_str());
    }
    hidden.push(SUFFIX);
    target.with_file_name(hidden)
}

/// Whether the system forbids a change to a folder, as opposed to having failed at it.
fn is_refusal(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem | ErrorKind::ResourceBusy)
}

fn lock(file: &File, if_busy: IfBusy) -> io::Result<()> {
    match (file.try_lock(), if_busy) {
        (Err(TryLockError::WouldBlock), IfBusy::Fail) => Err(io::Error::other("another fuelrun is writing it")),
        (Err(TryLockError::WouldBlock), IfBusy::Wait) => file.lock(),
        // Some network file systems have no locks, which is no reason to write nothing.
        (Ok(()) | Err(TryLockError::Error(_)), _) => Ok(()),
    }
}

/// Creates a new file at `path` and locks it. A file there that nobody has locked is removed first.
fn create_locked(path: &Path, if_busy: IfBusy) -> io::Result<File> {
    loop {
        let (file, is_new) = match File::create_new(path) {
            Ok(file) => (file, true),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => match platform::open_without_following(path) {
                Ok(file) => (file, false),
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                Err(error) => return Err(io::Error::new(error.kind(), format!("{}: {error}", path.display()))),
            },
            Err(error) => return Err(error),
        };
        lock(&file, if_busy)?;
        // Whoever held the lock before may have renamed or removed the file.
        let locked = platform::file_id(&file.metadata()?);
        if !path.symlink_metadata().is_ok_and(|named| platform::file_id(&named) == locked) {
            continue;
        }
        if is_new {
            return Ok(file);
        }
        fs::remove_file(path)?;
    }
}

/// A finished draft for a file that does not exist yet. It needs no lock, since it replaces nothing.
pub(super) fn of_new_file(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().ok_or(ErrorKind::IsADirectory)?;
    // `create_new` gives the usual permissions, where a temporary file's would be private.
    let draft = tempfile::Builder::new().prefix(".").suffix(SUFFIX).make_in(folder, |path| File::create_new(path))?;
    draft.as_file().write_all(bytes)?;
    draft.as_file().sync_data()?;
    Ok(draft)
}
