//! fuelrun's folder: runtimes, a bounded cache of what was built from programs, and scratch space.
//!
//! Native code is loaded from it, so it is refused if anyone else can write to it.

mod cache;
mod scratch;
pub(super) mod seal;
mod trim;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Once;

pub(super) use cache::Entry;
pub use seal::Check;

use crate::{At, Error, Result, invalid, platform};

const DEFAULT_CACHE_LIMIT: u64 = 2 << 30;

pub(super) const RUNTIMES: &str = "runtimes";
const CACHE: &str = "cache";
const SCRATCH: &str = "scratch";

/// `FUELRUN_HOME`, or `fuelrun` in the user's cache folder. If the cache has grown, dropping this
/// brings it back within its limit.
pub struct Home {
    root: PathBuf,
    /// The cache's bound in bytes: `FUELRUN_CACHE_LIMIT`, or 2 GiB.
    pub cache_limit: u64,
    growth: trim::Growth,
    kept: cache::KeptEntries,
    first_sweep: Once,
}

impl Home {
    /// Finds the folder, which need not exist yet.
    pub fn locate() -> Result<Self> {
        let named = std::env::var_os("FUELRUN_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
        let root = named.or_else(|| Some(dirs::cache_dir()?.join("fuelrun")));
        let root = root.ok_or_else(|| Error::Setup("there is no cache folder; set FUELRUN_HOME".into()))?;
        let root = std::path::absolute(&root).at("find", &root)?;
        let cache_limit = std::env::var("FUELRUN_CACHE_LIMIT").map_or(Ok(DEFAULT_CACHE_LIMIT), |size| {
            parse_size::parse_size(&size)
                .map_err(|_| invalid!("FUELRUN_CACHE_LIMIT is `{size}`; give a size such as 2GiB"))
        })?;
        refuse_if_shared(&root)?;
        for name in [RUNTIMES, CACHE, SCRATCH] {
            refuse_if_shared(&root.join(name))?;
        }
        Ok(Self { root, cache_limit, growth: Default::default(), kept: Default::default(), first_sweep: Once::new() })
    }

    /// The folder itself.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A folder inside, created if need be.
    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let path = self.root.join(name);
        platform::create_private_folders(&path).at("create", &path)?;
        // Someone else may have created either of them since `locate` looked.
        refuse_if_shared(&self.root)?;
        refuse_if_shared(&path)?;
        Ok(path)
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        self.kept.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).clear();
        if self.growth.has_happened() {
            self.trim();
        }
    }
}

fn refuse_if_shared(folder: &Path) -> Result<()> {
    match platform::other_writers(folder) {
        None => Ok(()),
        Some(writers) => Err(Error::Setup(format!(
            "{writers} can write to {}, and fuelrun runs the code that it keeps there; set FUELRUN_HOME to a \
             folder that is yours alone, or, if this one is yours and no one has changed it, run `chmod -R go-w` on it",
            folder.display()
        ))),
    }
}

/// The paths in a folder, which need not exist.
fn list(folder: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// Locks a file, unless it is missing or in use. A process holds a lock on each file that it uses,
/// and the system releases that lock however the process ends.
fn lock_if_unused(path: &Path) -> Option<File> {
    let file = File::open(path).ok()?;
    match file.try_lock() {
        Ok(()) => Some(file),
        Err(TryLockError::WouldBlock) => None,
        // NFS gives an exclusive lock only on a file that is open for writing.
        Err(TryLockError::Error(_)) => {
            let file = File::options().write(true).open(path).ok()?;
            let is_in_use = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
            if is_in_use { None } else { Some(file) }
        }
    }
}
