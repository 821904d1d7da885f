//! Runtimes: built on first need from the recipes in `runtimes/`, and checked against pinned digests.
//!
//! A runtime is built under a lock, in a folder of its own, and appears by one rename once its
//! digest is right. So an interruption, a full disk or a second process leaves nothing broken.
//! It is then sealed, and is built again whenever it no longer matches its seal.

mod fetch;
mod recipe;
mod transfer;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use include_dir::{Dir, include_dir};

use super::build::python;
use super::home::RUNTIMES;
use super::home::seal::{self, Condition};
use super::{Builder, Check, Progress};
use crate::exec::sandbox::meter;
use crate::{At, Error, Result, interrupt, platform};

static RECIPES: Dir = include_dir!("$CARGO_MANIFEST_DIR/runtimes");

/// Fixed, since how Python's library is split among compilers shows in its bytecode.
pub(super) const PARALLEL_GUESTS: usize = 2;

/// How many digits of its recipe's digest a runtime's id has.
const ID_DIGITS: usize = 12;

/// Something that fuelrun installs for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    /// clang and lld, as the `ziglang` wheel has them.
    Zig,
    /// musl.
    C,
    /// libstdc++.
    Cpp,
    /// CPython.
    Python,
    /// Rust's standard library.
    Rust,
}

/// Each runtime's version and digest.
#[derive(serde::Deserialize)]
struct Pin {
    version: String,
    digest: String,
}

impl Runtime {
    /// All of them, each after those that it needs.
    pub const ALL: [Self; 5] = [Self::Zig, Self::C, Self::Cpp, Self::Python, Self::Rust];
    /// Those that end up in guests.
    pub const BUILT: [Self; 4] = [Self::C, Self::Cpp, Self::Python, Self::Rust];

    /// Its folder in `runtimes/`.
    pub fn name(self) -> &'static str {
        ["zig", "c", "cpp", "python", "rust"][self as usize]
    }

    fn pin(self) -> &'static Pin {
        static PINS: LazyLock<std::collections::BTreeMap<String, Pin>> = LazyLock::new(|| {
            toml::from_slice(RECIPES.get_file("pins.toml").expect("it is embedded").contents())
                .expect("the pins are valid")
        });
        let key = if self == Self::Zig { format!("zig-{}", std::env::consts::ARCH) } else { self.name().into() };
        PINS.get(&key).unwrap_or(&PINS["zig-x86_64"])
    }

    /// What it is built from.
    pub fn version(self) -> &'static str {
        &self.pin().version
    }

    /// The blake3 of its files, the same on every machine.
    pub fn digest(self) -> &'static str {
        &self.pin().digest
    }

    /// Its name and a digest of its recipe, so that a changed recipe is never mistaken for an
    /// installed one.
    pub(super) fn id(self) -> String {
        fn feed(folder: &Dir, key: &mut blake3::Hasher) {
            folder.files().for_each(|file| _ = key.update(file.contents()));
            folder.dirs().filter(|inner| !inner.path().ends_with("__pycache__")).for_each(|inner| feed(inner, key));
        }
        static IDS: LazyLock<[String; 5]> = LazyLock::new(|| {
            Runtime::ALL.map(|runtime| {
                let mut key = blake3::Hasher::new();
                key.update(Runtime::Zig.version().as_bytes());
                if runtime != Runtime::Zig {
                    key.update(super::build::TARGET_FLAGS.as_bytes());
                    [Runtime::C, runtime]
                        .iter()
                        .flat_map(|part| RECIPES.get_dir(part.name()))
                        .for_each(|folder| feed(folder, &mut key));
                }
                if runtime == Runtime::Python {
                    key.update(super::build::LINK_FLAGS.as_bytes()).update(meter::name().as_bytes());
                }
                format!("{}-{:.ID_DIGITS$}", runtime.name(), key.finalize().to_hex())
            })
        });
        IDS[self as usize].clone()
    }

    /// Whether a folder has the name of a runtime that was built from other recipes than this version's.
    pub(super) fn is_of_another_version(folder: &Path) -> bool {
        let id = folder.file_name().unwrap_or_default().to_string_lossy();
        let Some((name, digest)) = id.split_once('-') else { return false };
        let is_digest = digest.len() == ID_DIGITS && digest.chars().all(|digit| digit.is_ascii_hexdigit());
        is_digest && Self::ALL.iter().any(|runtime| runtime.name() == name && runtime.id() != id)
    }

    /// Fails unless `folder` holds exactly the pinned files. An empty pin, while a recipe is being
    /// changed, accepts anything.
    fn verify(self, folder: &Path) -> Result<()> {
        match digest_of(folder)? {
            found if self.digest().is_empty() || found == self.digest() => Ok(()),
            found => Err(Error::Setup(format!(
                "the {} runtime has the digest {found}, not the pinned {}, so it was not installed; \
                 `fuelrun setup --import FILE` takes one that another machine exported",
                self.name(),
                self.digest()
            ))),
        }
    }
}

/// The sorted paths of the files beneath a folder.
pub(super) fn files_under(folder: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(folder)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .filter(|entry| !entry.file_type().is_dir());
    entries.filter_map(|entry| Some(entry.path().strip_prefix(folder).ok()?.to_str()?.to_owned())).collect()
}

/// The digest of a runtime's folder. `host/` holds what is built for this machine.
pub fn digest_of(folder: &Path) -> Result<String> {
    let mut names = files_under(folder);
    names.retain(|name| !name.starts_with("host/"));
    Ok(seal::digest_of_files(folder, &names)?.to_string())
}

impl Builder {
    /// Where a runtime is, if it is installed.
    pub fn installed(&self, runtime: Runtime) -> Option<PathBuf> {
        Some(self.home.root().join(RUNTIMES).join(runtime.id())).filter(|folder| folder.exists())
    }

    /// Whether a runtime is installed, and its files are as they were then.
    pub fn is_sound(&self, runtime: Runtime, check: Check) -> bool {
        let Some(folder) = self.installed(runtime) else { return false };
        match seal::inspect(&folder, check) {
            Condition::Intact => true,
            Condition::Damaged => false,
            Condition::Unsealed => {
                let is_as_pinned = runtime.verify(&folder).is_ok();
                if is_as_pinned {
                    // In a read-only home this fails, and the runtime is verified each time instead.
                    let _ = seal::digest_of(&folder).and_then(|digest| seal::create(&folder, digest));
                }
                is_as_pinned
            }
        }
    }

    fn sound_folder(&self, runtime: Runtime) -> Option<PathBuf> {
        if self.is_sound(runtime, Check::Quick) { self.installed(runtime) } else { None }
    }

    /// Where a runtime is, once it has been installed or repaired if need be.
    pub(super) fn runtime(&self, runtime: Runtime) -> Result<PathBuf> {
        if let Some(folder) = self.sound_folder(runtime) {
            return Ok(folder);
        }
        let damaged = self.installed(runtime);
        if damaged.is_some() {
            (self.progress)(Progress::At(format!("{} runtime: damaged, so it is built again", runtime.name()), 0, 0));
        }
        // A thread of its own: the caller may be a rayon worker whose fellows wait for this.
        let installed =
            std::thread::scope(|scope| scope.spawn(|| self.install(runtime)).join().expect("set-up does not panic"));
        (self.progress)(Progress::Done);
        match (installed, damaged) {
            (Err(error), Some(folder)) if !matches!(error, Error::Interrupted) => Err(Error::Setup(format!(
                "{} is damaged, and could not be built again; `fuelrun setup --import FILE` replaces it with one \
                 that another machine exported\n{error}",
                folder.display()
            ))),
            (installed, _) => installed,
        }
    }

    fn install(&self, runtime: Runtime) -> Result<PathBuf> {
        if let Some(bundle) = transfer::bundled() {
            let _lock = self.lock("bundle")?;
            if self.sound_folder(runtime).is_none() {
                self.import(&bundle)?;
            }
        }
        if let Some(folder) = self.sound_folder(runtime) {
            return Ok(folder);
        }
        if runtime == Runtime::Rust {
            super::build::rust_sysroot(self)?;
        }
        let beneath = [Runtime::Zig, Runtime::C].into_iter().take((runtime as usize).min(2));
        let beneath = beneath.map(|part| Ok((part, self.runtime(part)?))).collect::<Result<Vec<_>>>()?;
        self.put_in_place(runtime, |work| {
            for (part, folder) in &beneath {
                platform::symlink(folder, work.join(part.name())).at("write in", work)?;
            }
            match runtime {
                Runtime::Zig => fetch::zig(self, work),
                _ => recipe::follow(self, runtime, work),
            }?;
            if runtime == Runtime::Python {
                (self.progress)(Progress::At("python runtime: starting the interpreter".into(), 0, 0));
                python::finish_runtime(self, &work.join("out"))?;
            }
            Ok(())
        })
    }

    /// Has `make` fill `out` in a new folder, and installs that if its digest is right. It takes the
    /// place of a damaged runtime, and leaves a sound one alone.
    fn put_in_place(&self, runtime: Runtime, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        self.home.sweep();
        let _lock = self.lock(runtime.name())?;
        let parent = self.home.folder(RUNTIMES)?;
        let (folder, work) = (parent.join(runtime.id()), parent.join(format!("{}.partial", runtime.name())));
        if self.is_sound(runtime, Check::Full) {
            return Ok(folder);
        }
        let _ = fs::remove_dir_all(&work);
        let result = fs::create_dir(&work).at("create", &work).and_then(|()| {
            make(&work)?;
            let built = work.join("out");
            runtime.verify(&built)?;
            if folder.exists() {
                fs::rename(&folder, work.join("damaged")).at("remove", &folder)?;
            }
            seal::create(&folder, seal::digest_of(&built)?)?;
            fs::rename(&built, &folder).at("write", &folder)
        });
        let _ = fs::remove_dir_all(&work);
        // A tool that the same Ctrl-C ended has not failed.
        result.map_err(|error| interrupt::check().err().unwrap_or(error)).map(|()| folder)
    }

    fn lock(&self, name: &str) -> Result<File> {
        let path = self.home.folder(RUNTIMES)?.join(format!("{name}.lock"));
        let file = File::create(&path).at("write", &path)?;
        while matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            interrupt::check()?;
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(file)
    }
}
