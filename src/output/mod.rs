//! Files that fuelrun writes for its user. Every command writes them through this module.
//!
//! - An output is whole or absent. It is written as a hidden draft beside its destination, and is
//!   renamed into place at the end. Dropping an [`Output`] leaves the destination as it was.
//! - An output replaces only an empty file or an earlier output, unless it is forced.
//! - An output never replaces an input of the same command, under any of its names.
//! - A pipe or a device cannot be replaced, so it is written to as the results come.

mod destination;
mod draft;
mod recognise;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use destination::{Content, Destination};
use draft::{Draft, IfBusy};

use crate::{At, Error, Result, invalid, platform};

/// What a command's outputs must not replace.
#[derive(Clone, Copy)]
pub struct Protection<'a> {
    /// The files that the command was told to read.
    pub inputs: &'a [PathBuf],
    /// Whether the command finds and reads this file by itself, as it does a test or a header.
    /// That can take a search, so it is asked only about an existing file that is no earlier output.
    pub is_found_input: &'a dyn Fn(&Path) -> bool,
    /// Whether a file that fuelrun did not write may be replaced. An input never may.
    pub force: bool,
}

impl Default for Protection<'_> {
    fn default() -> Self {
        Self { inputs: &[], is_found_input: &|_| false, force: false }
    }
}

impl Protection<'_> {
    fn check(&self, path: &Path, destination: &Destination) -> Result<()> {
        let is_named_input = path.is_file() && self.inputs.iter().any(|input| is_same_file(input, path));
        let (is_found_input, is_foreign) = match destination {
            Destination::File { target, content: Content::Empty } => ((self.is_found_input)(target), false),
            Destination::File { target, content: Content::Foreign } => ((self.is_found_input)(target), true),
            _ => (false, false),
        };
        if is_named_input || is_found_input {
            let shown = path.display();
            return Err(invalid!("{shown} is an input, and would be overwritten; name another file for the output"));
        }
        if is_foreign && !self.force {
            return Err(foreign_file(path));
        }
        Ok(())
    }
}

fn foreign_file(path: &Path) -> Error {
    invalid!(
        "{} would be overwritten, and it holds something that fuelrun did not write; name another file, or add --force",
        path.display()
    )
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|file| file.modified()).ok()
}

/// Whether two paths lead to one existing file, through symbolic or hard links or directly.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    match (fs::metadata(one), fs::metadata(other)) {
        (Ok(one), Ok(other)) => platform::file_id(&one) == platform::file_id(&other),
        _ => false,
    }
}

/// Whether `path` is a file that only [`Protection::force`] lets an output replace.
pub fn needs_force(path: &Path) -> bool {
    matches!(Destination::inspect(path), Ok(Destination::File { content: Content::Foreign, .. }))
}

/// A file that is being written. It appears at its destination on [`Output::commit`].
pub struct Output {
    /// The destination, as the user named it.
    path: PathBuf,
    writer: Writer,
    /// Whether the destination may be replaced whatever it holds.
    force: bool,
    /// When the destination had last changed, as this output was opened.
    modified: Option<SystemTime>,
}

enum Writer {
    Stream(File),
    Draft(Draft),
}

impl Output {
    /// Opens one command's outputs, in the order of `paths`. No destination is changed by this,
    /// and each stays closed to other fuelruns until its output is committed or dropped.
    pub fn open_all(paths: &[&Path], protection: Protection) -> Result<Vec<Self>> {
        let mut destinations: Vec<Destination> = Vec::new();
        for path in paths {
            let destination = Destination::inspect(path).at("write", path)?;
            protection.check(path, &destination)?;
            if destinations.iter().any(|earlier| earlier.is_same_file_as(&destination)) {
                return Err(invalid!("{} is named for two outputs; give each its own file", path.display()));
            }
            destinations.push(destination);
        }
        let start = |(path, destination): (&&Path, _)| Self::start(path, destination, IfBusy::Fail, protection.force);
        paths.iter().zip(destinations).map(start).collect()
    }

    /// Opens a command's only output.
    pub fn open(path: &Path, protection: Protection) -> Result<Self> {
        Ok(Self::open_all(&[path], protection)?.remove(0))
    }

    /// Opens the next version of a file that the caller reads and adds to, and so vouches for.
    /// This waits for any other fuelrun that is doing the same, so read the file afterwards.
    pub fn open_for_update(path: &Path) -> Result<Self> {
        Self::start(path, Destination::inspect(path).at("write", path)?, IfBusy::Wait, true)
    }

    fn start(path: &Path, destination: Destination, if_busy: IfBusy, force: bool) -> Result<Self> {
        let writer = match destination {
            Destination::Stream(stream) => platform::open_stream(&stream).map(Writer::Stream),
            Destination::File { target, .. } => Draft::start(target, if_busy).map(Writer::Draft),
        };
        Ok(Self { path: path.into(), writer: writer.at("write", path)?, force, modified: modified(path) })
    }

    /// The destination, as the user named it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Adds bytes. An error names the destination.
    pub fn append(&mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.write_all(bytes.as_ref()).at("write", &self.path)
    }

    /// Puts the file in place.
    pub fn commit(self) -> Result<()> {
        Self::commit_all(vec![self])
    }

    /// Puts the files in place, but none until all are safely on disk.
    pub fn commit_all(outputs: Vec<Self>) -> Result<()> {
        let mut drafts = Vec::new();
        for Self { path, writer, force, modified: at_start } in outputs {
            if let Writer::Draft(draft) = writer {
                // Someone may have saved a file of their own there during a long run.
                if !force && modified(&path) != at_start && needs_force(&path) {
                    return Err(foreign_file(&path));
                }
                draft.file().sync_data().at("write", &path)?;
                drafts.push((path, draft));
            }
        }
        drafts.into_iter().try_for_each(|(path, draft)| draft.put_in_place().at("write", path))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.writer {
            Writer::Stream(stream) => stream.write(bytes),
            Writer::Draft(draft) => draft.file().write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Creates all of these files, in this order, or none of them. Nothing is replaced: the result is
/// `false` if any of the names is taken.
pub fn create_new(files: &[(PathBuf, &[u8])]) -> Result<bool> {
    if files.iter().any(|(path, _)| path.symlink_metadata().is_ok()) {
        return Ok(false);
    }
    let mut drafts = Vec::new();
    for (path, bytes) in files {
        drafts.push(draft::of_new_file(path, bytes).at("write", path)?);
    }
    for (index, (draft, (path, _))) in drafts.into_iter().zip(files).enumerate() {
        let Err(failure) = draft.persist_noclobber(path) else { continue };
        for (created, _) in &files[..index] {
            fs::remove_file(created).at("remove", created)?;
        }
        if failure.error.kind() == io::ErrorKind::AlreadyExists {
            return Ok(false);
        }
        return Err(failure.error).at("write", path);
    }
    Ok(true)
}
