//! Carries built runtimes to another machine, as a zstd-compressed tar file.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::Runtime;
use crate::output::Output;
use crate::program::{Builder, Progress};
use crate::{At, Result, invalid};

/// The export that a release archive has beside the binary.
pub(super) fn bundled() -> Option<PathBuf> {
    Some(std::env::current_exe().ok()?.parent()?.join("../share/fuelrun/runtimes.tar.zst")).filter(|path| path.exists())
}

impl Builder {
    /// Writes every installed runtime to `file`, and returns which those are.
    pub fn export(&self, mut file: Output) -> Result<Vec<Runtime>> {
        let installed: Vec<_> =
            Runtime::ALL.into_iter().filter_map(|runtime| Some((runtime, self.installed(runtime)?))).collect();
        if installed.is_empty() {
            return Err(invalid!("no runtime is installed; run `fuelrun setup cpp python` first"));
        }
        let mut write = || -> std::io::Result<()> {
            let mut archive = tar::Builder::new(zstd::Encoder::new(&mut file, 0)?);
            archive.mode(tar::HeaderMode::Deterministic);
            installed.iter().try_for_each(|(runtime, folder)| archive.append_dir_all(runtime.id(), folder))?;
            archive.into_inner()?.finish()?;
            Ok(())
        };
        write().at("write", file.path())?;
        file.commit()?;
        Ok(installed.into_iter().map(|(runtime, _)| runtime).collect())
    }

    /// Installs the runtimes in `file`, each only if it has its pinned digest.
    pub fn import(&self, file: &Path) -> Result<Vec<Runtime>> {
        (self.progress)(Progress::At("unpacking runtimes".into(), 0, 0));
        let scratch = self.home.scratch()?;
        let unpacked =
            File::open(file).and_then(zstd::Decoder::new).and_then(|stream| tar::Archive::new(stream).unpack(&scratch));
        (self.progress)(Progress::Done);
        unpacked.at("unpack", file)?;
        let found: Vec<_> =
            Runtime::ALL.into_iter().filter(|runtime| scratch.path().join(runtime.id()).exists()).collect();
        if found.is_empty() {
            return Err(invalid!(
                "{} holds no runtime of this version of fuelrun; export it again with the same version",
                file.display()
            ));
        }
        for runtime in &found {
            self.put_in_place(*runtime, |work| {
                fs::rename(scratch.path().join(runtime.id()), work.join("out")).at("write in", work)
            })?;
        }
        Ok(found)
    }
}
