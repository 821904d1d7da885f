//! fuelrun's folder: runtimes, and a bounded cache of what was built from programs.
//!
//! The cache holds native code, so the folder is private, and an entry appears by renaming and
//! never changes afterwards.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use tempfile::TempDir;

use crate::{At, Error, Result, invalid, platform};

const DEFAULT_CACHE_LIMIT: u64 = 2 << 30;
/// A scratch folder this old was left by a process that was killed.
const ABANDONED: Duration = Duration::from_secs(24 * 3600);

/// `FUELRUN_HOME`, or `fuelrun` in the user's cache folder.
pub struct Home {
    root: PathBuf,
    /// The cache's bound in bytes: `FUELRUN_CACHE_LIMIT`, or 2 GiB.
    pub cache_limit: u64,
    /// Bytes that may be added before the cache is measured again.
    unchecked: AtomicU64,
}

impl Home {
    /// Finds the folder, which need not exist yet.
    pub fn locate() -> Result<Self> {
        let named = std::env::var_os("FUELRUN_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
        let root = named.or_else(|| Some(dirs::cache_dir()?.join("fuelrun")));
        let root = root.ok_or_else(|| Error::Setup("there is no cache folder; set FUELRUN_HOME".into()))?;
        let cache_limit = std::env::var("FUELRUN_CACHE_LIMIT").map_or(Ok(DEFAULT_CACHE_LIMIT), |size| {
            parse_size::parse_size(&size)
                .map_err(|_| invalid!("FUELRUN_CACHE_LIMIT is `{size}`; give a size such as 2GiB"))
        })?;
        Ok(Self { root: std::path::absolute(&root).at("find", &root)?, cache_limit, unchecked: 0.into() })
    }

    /// The folder itself.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A folder inside, created if need be.
    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let path = self.root.join(name);
        platform::create_private_folders(&path).at("create", &path)?;
        Ok(path)
    }

    /// A new folder that goes when it is dropped.
    pub fn scratch(&self) -> Result<TempDir> {
        let parent = self.folder("scratch")?;
        tempfile::tempdir_in(&parent).at("write in", parent)
    }

    fn entry(&self, key: &blake3::Hash) -> PathBuf {
        self.root.join("cache").join(key.to_hex().as_str())
    }

    /// The entry for `key`, marked as just used.
    pub(crate) fn cached(&self, key: &blake3::Hash) -> Option<PathBuf> {
        let path = self.entry(key);
        let _ = File::open(&path).ok()?.set_modified(SystemTime::now());
        Some(path)
    }

    pub(crate) fn store(&self, key: &blake3::Hash, bytes: &[u8]) -> Result<PathBuf> {
        let (folder, path) = (self.make_room(bytes.len() as u64)?, self.entry(key));
        let mut file = tempfile::NamedTempFile::new_in(&folder).at("write in", &folder)?;
        file.write_all(bytes).at("write in", &folder)?;
        file.persist(&path).at("write", &path)?;
        Ok(path)
    }

    /// Stores a finished file of a scratch folder as it is, permissions and all.
    pub(super) fn adopt(&self, key: &blake3::Hash, file: &Path) -> Result<()> {
        self.make_room(fs::metadata(file).at("read", file)?.len())?;
        // It fails if another process was first, which is as good.
        let _ = fs::hard_link(file, self.entry(key));
        Ok(())
    }

    fn make_room(&self, size: u64) -> Result<PathBuf> {
        if self.unchecked.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |room| room.checked_sub(size)).is_err() {
            self.unchecked.store(self.cache_limit / 16, Ordering::Relaxed);
            self.shrink_to((self.cache_limit - self.cache_limit / 16).saturating_sub(size));
        }
        self.folder("cache")
    }

    fn list(&self, folder: &str) -> Vec<(SystemTime, u64, PathBuf)> {
        let entries = fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten();
        entries
            .filter_map(|entry| entry.metadata().and_then(|file| Ok((file.modified()?, file.len(), entry.path()))).ok())
            .collect()
    }

    /// Drops the entries that were used longest ago, but none that a build may be using now.
    fn shrink_to(&self, size: u64) {
        let older_than = |time: &SystemTime, age| time.elapsed().is_ok_and(|elapsed| elapsed > age);
        let mut entries = self.list("cache");
        entries.sort();
        let mut total: u64 = entries.iter().map(|(_, size, _)| size).sum();
        for (_, bytes, path) in entries.iter().filter(|(used, ..)| older_than(used, Duration::from_secs(60))) {
            if total > size && fs::remove_file(path).is_ok() {
                total -= bytes;
            }
        }
        for (_, _, path) in self.list("scratch").iter().filter(|(made, ..)| older_than(made, ABANDONED)) {
            let _ = fs::remove_dir_all(path);
        }
    }

    /// Bytes in the cache.
    pub fn cache_size(&self) -> u64 {
        self.list("cache").iter().map(|(_, size, _)| size).sum()
    }

    /// Empties the cache. Runtimes stay.
    pub fn clear_cache(&self) -> Result<()> {
        let mut folders = ["cache", "go"].map(|name| self.root.join(name)).into_iter().filter(|path| path.exists());
        folders.try_for_each(|path| fs::remove_dir_all(&path).at("remove", &path))
    }
}
