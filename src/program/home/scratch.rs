//! Folders for work in progress, and the removal of those that a killed process left behind.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use tempfile::{NamedTempFile, TempDir};

use super::{Home, RUNTIMES, SCRATCH, list, lock_if_unused};
use crate::{At, Result};

/// The file in each scratch folder that its owner keeps locked.
const LOCK_NAME: &str = ".in-use";
/// A folder has no lock file while it is being created or removed, and neither takes this long.
const ABANDONED_WITHOUT_LOCK: Duration = Duration::from_secs(3600);

/// The locks of this process. They are not in `Home`, because a folder may outlive the home that made it.
static LOCKS: Mutex<Vec<(PathBuf, File)>> = Mutex::new(Vec::new());

impl Home {
    /// A new folder that goes when it is dropped.
    pub fn scratch(&self) -> Result<TempDir> {
        self.first_sweep.call_once(|| self.sweep());
        let parent = self.folder(SCRATCH)?;
        let folder = tempfile::tempdir_in(&parent).at("write in", &parent)?;
        // The file gets its name only once it is locked, so that no sweep finds it unlocked.
        let unnamed = NamedTempFile::new_in(&folder).at("write in", &parent)?;
        let _ = unnamed.as_file().lock();
        let lock = unnamed.persist(folder.path().join(LOCK_NAME)).at("write in", &parent)?;

        let mut locks = LOCKS.lock().unwrap();
        locks.retain(|(folder, _)| folder.exists());
        locks.push((folder.path().into(), lock));
        Ok(folder)
    }

    /// Removes the scratch folders and the half-built runtimes that no process is working in.
    pub(in crate::program) fn sweep(&self) {
        for folder in list(&self.root.join(SCRATCH)) {
            if is_abandoned(&folder) {
                let _ = fs::remove_dir_all(&folder);
            }
        }
        for folder in list(&self.root.join(RUNTIMES)) {
            if folder.extension().is_some_and(|extension| extension == "partial")
                && let Some(_lock) = lock_if_unused(&folder.with_extension("lock"))
            {
                let _ = fs::remove_dir_all(&folder);
            }
        }
    }
}

fn is_abandoned(folder: &Path) -> bool {
    let lock = folder.join(LOCK_NAME);
    if lock.exists() {
        return lock_if_unused(&lock).is_some();
    }
    let modified = fs::metadata(folder).and_then(|folder| folder.modified());
    modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > ABANDONED_WITHOUT_LOCK))
}
