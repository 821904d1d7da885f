//! Finds out what an output's path leads to, without changing anything.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::{is_same_file, recognise};
use crate::platform;

/// What a path leads to.
pub(super) enum Destination {
    /// A pipe, a device, or one of this process's open files, such as `/dev/stdout`.
    Stream(PathBuf),
    /// A regular file, which need not exist yet.
    File {
        /// Its absolute path, with every symbolic link resolved, so that replacing it keeps the links.
        target: PathBuf,
        content: Content,
    },
}

/// What an output would replace.
pub(super) enum Content {
    Absent,
    Empty,
    EarlierOutput,
    /// Something that fuelrun did not write, or that someone has added to.
    Foreign,
}

impl Destination {
    pub fn inspect(path: &Path) -> io::Result<Self> {
        // This also reports a loop of links, so that following them below ends.
        let existing = match fs::metadata(path) {
            Ok(existing) => Some(existing),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let target = follow_links(path)?;
        let content = match existing {
            Some(existing) if existing.is_dir() => return Err(ErrorKind::IsADirectory.into()),
            Some(existing) if !existing.is_file() => return Ok(Self::Stream(target)),
            _ if platform::descriptor_at(&target).is_some() => return Ok(Self::Stream(target)),
            None => Content::Absent,
            Some(existing) if existing.len() == 0 => Content::Empty,
            Some(_) if recognise::is_earlier_output(&target) => Content::EarlierOutput,
            Some(_) => Content::Foreign,
        };
        Ok(Self::File { target, content })
    }

    /// Streams never count: several outputs may go to `/dev/null`.
    pub fn is_same_file_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File { target: one, .. }, Self::File { target: other, .. }) => {
                one == other || is_same_file(one, other)
            }
            _ => false,
        }
    }
}

/// Like [`fs::canonicalize`], but the last link may lead to a file that does not exist yet, and
/// the link that stands for an open descriptor is not followed.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    loop {
        let names_a_folder = path.as_os_str().as_encoded_bytes().ends_with(b"/");
        let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), names_a_folder) else {
            return Err(ErrorKind::IsADirectory.into());
        };
        let folder = folder.canonicalize()?;
        let resolved = folder.join(name);
        if !resolved.is_symlink() || platform::descriptor_at(&resolved).is_some() {
            return Ok(resolved);
        }
        path = folder.join(fs::read_link(&resolved)?);
    }
}
