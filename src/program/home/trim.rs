//! Keeps the cache within its limit. What other versions of fuelrun left in the home counts as cache,
//! but their runtimes only once they have long been unused: an offline machine cannot build them again.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use super::{CACHE, Home, RUNTIMES, list, lock_if_unused, seal};
use crate::program::runtime::Runtime;
use crate::{At, Result, platform};

/// Trimming frees one part in this many of the limit, so that the cache is seldom measured.
const HEADROOM_PARTS: u64 = 16;

/// Another version holds no lock on its runtimes, so they are taken to be in use for this long after they were read.
const RUNTIME_GRACE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// What this process has added to the cache.
#[derive(Default)]
pub(super) struct Growth {
    has_happened: AtomicBool,
    bytes_since_trim: AtomicU64,
}

impl Growth {
    pub fn has_happened(&self) -> bool {
        self.has_happened.load(Ordering::Relaxed)
    }
}

/// A file or a folder that may be evicted, together with its seal. Either of the two may be missing.
struct Item {
    path: PathBuf,
    bytes: u64,
    last_used: SystemTime,
    /// Whether it is a runtime of another version.
    is_runtime: bool,
}

impl Item {
    fn measure(path: PathBuf) -> Self {
        let is_runtime = Runtime::is_of_another_version(&path);
        let (mut bytes, mut last_used) = (0, SystemTime::UNIX_EPOCH);
        let mut pending = vec![path.clone(), seal::path_of(&path)];
        while let Some(part) = pending.pop() {
            let Ok(metadata) = fs::symlink_metadata(&part) else { continue };
            bytes += platform::size_on_disk(&metadata);
            last_used = last_used.max(metadata.modified().unwrap_or(last_used));
            if metadata.is_dir() {
                pending.extend(list(&part));
            } else if is_runtime && metadata.is_file() {
                // A runtime is only ever read. Its folders' times of access tell nothing, since this lists them.
                last_used = last_used.max(metadata.accessed().unwrap_or(last_used));
            }
        }
        Self { path, bytes, last_used, is_runtime }
    }

    fn is_runtime_in_use(&self) -> bool {
        self.is_runtime && self.last_used.elapsed().unwrap_or_default() < RUNTIME_GRACE
    }
}

impl Home {
    /// Bytes in the cache.
    pub fn cache_size(&self) -> u64 {
        self.cached_items().iter().map(|item| item.bytes).sum()
    }

    /// Empties the cache, but for the files that another process has locked, and removes all runtimes of
    /// other versions. This version's runtimes stay.
    pub fn clear_cache(&self) -> Result<()> {
        self.items().iter().try_for_each(|item| self.evict(&item.path).map(drop))
    }

    /// Removes what killed processes left, and evicts what was used longest ago until the cache fits its limit.
    pub fn trim(&self) {
        self.sweep();
        let target = self.cache_limit - self.headroom();
        let mut items = self.cached_items();
        let mut total: u64 = items.iter().map(|item| item.bytes).sum();
        // What could not stay even alone goes first, so that it does not push out all the rest.
        items.sort_by_key(|item| (item.bytes <= target, item.last_used));
        for item in items {
            if total > target && matches!(self.evict(&item.path), Ok(true)) {
                total -= item.bytes;
            }
        }
    }

    /// Takes note of bytes that are added to the cache, and trims it once they have filled the headroom.
    pub(crate) fn count_growth(&self, bytes: u64) {
        self.growth.has_happened.store(true, Ordering::Relaxed);
        if self.growth.bytes_since_trim.fetch_add(bytes, Ordering::Relaxed) + bytes > self.headroom() {
            self.growth.bytes_since_trim.store(bytes, Ordering::Relaxed);
            self.trim();
        }
    }

    fn headroom(&self) -> u64 {
        self.cache_limit / HEADROOM_PARTS
    }

    /// The items that count towards the limit.
    fn cached_items(&self) -> Vec<Item> {
        self.items().into_iter().filter(|item| !item.is_runtime_in_use()).collect()
    }

    fn items(&self) -> Vec<Item> {
        let mut paths: BTreeSet<_> = list(&self.root.join(CACHE)).into_iter().map(without_seal_extension).collect();
        paths.retain(|path| !path.is_dir());
        // A linked folder of runtimes belongs to another home, which has a limit of its own.
        if !self.root.join(RUNTIMES).is_symlink() {
            let runtimes = list(&self.root.join(RUNTIMES)).into_iter().map(without_seal_extension);
            paths.extend(runtimes.filter(|path| Runtime::is_of_another_version(path)));
        }
        if is_go_build_cache(&self.root.join("go")) {
            paths.insert(self.root.join("go"));
        }
        paths.into_iter().map(Item::measure).collect()
    }

    /// Removes an item, and returns whether it did. A locked file stays; a folder has no lock.
    fn evict(&self, path: &Path) -> Result<bool> {
        if path.is_dir() {
            // A folder goes by one rename, so that a kill never leaves a part of it under its name.
            // Only a full disk has no room for the place that it is moved to.
            match self.scratch() {
                Ok(bin) => fs::rename(path, bin.path().join("evicted")).at("remove", path)?,
                Err(_) => fs::remove_dir_all(path).at("remove", path)?,
            }
        } else if path.exists() {
            let Some(_lock) = lock_if_unused(path) else { return Ok(false) };
            fs::remove_file(path).at("remove", path)?;
        }
        let _ = fs::remove_file(seal::path_of(path));
        Ok(true)
    }
}

fn without_seal_extension(path: PathBuf) -> PathBuf {
    if path.extension().is_some_and(|extension| extension == seal::EXTENSION) { path.with_extension("") } else { path }
}

/// Other versions give Go a cache of its own in the home. Go's note tells it from a user's folder of that name.
fn is_go_build_cache(folder: &Path) -> bool {
    fs::read_to_string(folder.join("README")).is_ok_and(|note| note.contains("cached build artifacts"))
}
