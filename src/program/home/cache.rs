//! The cache's entries. Each is a sealed file that appears by renaming and never changes afterwards.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use blake3::Hash;

use super::seal::{self, Check, Condition};
use super::{CACHE, Home};
use crate::{At, Result};

/// Up to this size an entry is hashed in a fraction of a millisecond, so every check is a full one.
const ALWAYS_READ: u64 = 1 << 20;

/// An intact entry of the cache. No process evicts it while this exists.
pub(crate) struct Entry {
    path: PathBuf,
    _lock: File,
}

impl AsRef<Path> for Entry {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}

/// The entries that stay in use for as long as the home does.
pub(super) type KeptEntries = Mutex<HashMap<PathBuf, Entry>>;

impl Home {
    fn entry_path(&self, key: &Hash) -> PathBuf {
        self.root.join(CACHE).join(key.to_hex().as_str())
    }

    /// The entry for `key`, if it is there and its contents are what was stored.
    pub(crate) fn cached(&self, key: &Hash) -> Option<Entry> {
        self.cached_with(key, Check::Full)
    }

    /// The same, with a choice of how a large entry is checked.
    pub(crate) fn cached_with(&self, key: &Hash, check: Check) -> Option<Entry> {
        let path = self.entry_path(key);
        let file = File::open(&path).ok()?;
        // Where the file system has no locks, the cache does without them.
        let _ = file.lock_shared();
        let check = if file.metadata().ok()?.len() <= ALWAYS_READ { Check::Full } else { check };
        match seal::inspect(&path, check) {
            Condition::Intact => Some(Entry { path, _lock: file }),
            Condition::Damaged | Condition::Unsealed => None,
        }
    }

    /// Adds an entry, or replaces a damaged one.
    pub(crate) fn store(&self, key: &Hash, bytes: &[u8]) -> Result<Entry> {
        // If another process was first, it may be using its entry now.
        if let Some(entry) = self.cached(key) {
            return Ok(entry);
        }
        self.count_growth(bytes.len() as u64);
        let (folder, path) = (self.folder(CACHE)?, self.entry_path(key));
        let mut partial = tempfile::NamedTempFile::new_in(&folder).at("write in", &folder)?;
        let _ = partial.as_file().lock_shared();
        partial.write_all(bytes).at("write in", &folder)?;
        seal::create(&path, blake3::hash(bytes))?;
        let file = partial.persist(&path).at("write", &path)?;
        Ok(Entry { path, _lock: file })
    }

    /// Stores a finished executable of a scratch folder. It is linked and not copied, because the
    /// system refuses to execute a file that any process has open for writing.
    pub(in crate::program) fn adopt(&self, key: &Hash, executable: &Path) -> Result<()> {
        self.count_growth(fs::metadata(executable).at("read", executable)?.len());
        self.folder(CACHE)?;
        let path = self.entry_path(key);
        let _ = fs::remove_file(&path);
        seal::create(&path, seal::digest_of(executable)?)?;
        // This fails if another process was first, which is as good.
        let _ = fs::hard_link(executable, path);
        Ok(())
    }

    /// Protects an entry from eviction until the home is dropped, and returns its path.
    pub(in crate::program) fn keep(&self, entry: Entry) -> PathBuf {
        let path = entry.path.clone();
        self.kept.lock().unwrap().insert(path.clone(), entry);
        path
    }
}
