//! A guest's file system, all in memory: a private working folder, a temporary one, and read-only
//! mounts that a listing of the root does not show.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

use bytes::Bytes;
use wasmtime_wasi::p1::types::Errno;

use super::calls::Fault;
use super::trap::Stop;

/// Where a guest starts, unless it is a ready-made module.
pub(super) const WORKING_FOLDER: &str = "work";
const TEMPORARY_FOLDER: &str = "tmp";
const MOST_ENTRIES: usize = 1024;
const LONGEST_PATH: usize = 4096;

type Listing = BTreeMap<String, Bytes>;

/// Files that guests can read under one folder.
pub struct Mount {
    folder: &'static str,
    files: LazyLock<Listing, Box<dyn FnOnce() -> Listing + Send>>,
}

impl Mount {
    /// `list` gives the files by their paths within `folder`. It is called when a guest first looks.
    pub fn new(folder: &'static str, list: impl FnOnce() -> Listing + Send + 'static) -> Arc<Self> {
        Arc::new(Self { folder, files: LazyLock::new(Box::new(list)) })
    }
}

pub(super) enum Content {
    /// Given by the host, and copied only if the guest writes to it.
    Shared(Bytes),
    Written(Vec<u8>),
}

impl Content {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Shared(bytes) => bytes,
            Self::Written(bytes) => bytes,
        }
    }

    fn charged(&self) -> u64 {
        if let Self::Written(bytes) = self { bytes.len() as u64 } else { 0 }
    }
}

/// A file, apart from its name.
#[derive(Clone)]
pub(super) struct Node {
    pub inode: u64,
    content: Arc<Mutex<Content>>,
}

impl Node {
    pub fn new(inode: u64, bytes: Bytes) -> Self {
        Self { inode, content: Arc::new(Mutex::new(Content::Shared(bytes))) }
    }

    pub fn content(&self) -> MutexGuard<'_, Content> {
        self.content.lock().unwrap()
    }
}

/// The inode of a folder or a mounted file. Files that a guest can rename are numbered from 1 instead.
pub(super) fn inode_of_path(path: &str) -> u64 {
    let digest = blake3::hash(path.as_bytes());
    u64::from_le_bytes(digest.as_bytes().as_chunks().0[0]) >> 2 | 1 << 62
}

#[derive(Clone)]
pub(super) enum Entry {
    File(Node),
    Folder,
}

/// Paths here have no leading slash, and the root is the empty path.
pub(super) struct Files {
    private: BTreeMap<String, Entry>,
    mounts: Vec<Arc<Mount>>,
    /// Bytes that the guest may still write.
    room: u64,
    last_inode: u64,
    /// The folder that the guest starts in, whose files are given to it and taken from it.
    working_folder: &'static str,
    /// The folder that it has changed to since, if any.
    changed_folder: Option<String>,
}

/// Resolves `path` by its text alone: there are no links, and nothing is above the root.
pub(super) fn resolve(folder: &str, path: &[u8]) -> Result<String, Errno> {
    let path = std::str::from_utf8(path).map_err(|_| Errno::Ilseq)?;
    match path.len() + folder.len() {
        _ if path.is_empty() => return Err(Errno::Noent),
        LONGEST_PATH.. => return Err(Errno::Nametoolong),
        _ => {}
    }
    let folder = if path.starts_with('/') { "" } else { folder };
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}

fn within<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    match path.strip_prefix(folder)? {
        rest if rest.is_empty() || folder.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

pub(super) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { format!("{folder}/{name}") }
}

/// The entries below `folder`, at any depth, by their paths within it.
fn below<'a, T>(map: &'a BTreeMap<String, T>, folder: &'a str) -> impl Iterator<Item = (&'a str, &'a T)> {
    let rest = map.range((Bound::Included(join(folder, "")), Bound::Unbounded));
    rest.map_while(move |(path, entry)| Some((within(path, folder)?, entry)))
}

impl Files {
    pub fn new(working_folder: &'static str, given: &[(String, Bytes)], mounts: Vec<Arc<Mount>>, room: u64) -> Self {
        let mut files =
            Self { private: BTreeMap::new(), mounts, room, last_inode: 0, working_folder, changed_folder: None };
        if !working_folder.is_empty() {
            files.private.extend([working_folder, TEMPORARY_FOLDER].map(|name| (name.into(), Entry::Folder)));
        }
        for (name, bytes) in given {
            let path = join(working_folder, name);
            files.private.extend(path.match_indices('/').map(|(end, _)| (path[..end].to_owned(), Entry::Folder)));
            if !path.ends_with('/') {
                let file = files.new_file(bytes.clone());
                files.private.insert(path, file);
            }
        }
        files
    }

    /// A file with an inode of its own, and no name yet.
    pub fn new_file(&mut self, bytes: Bytes) -> Entry {
        self.last_inode += 1;
        Entry::File(Node::new(self.last_inode, bytes))
    }

    /// The folder that relative paths start from.
    pub fn current_folder(&self) -> &str {
        self.changed_folder.as_deref().unwrap_or(self.working_folder)
    }

    pub fn change_folder(&mut self, path: String) -> Result<(), Errno> {
        let Entry::Folder = self.find(&path)? else { return Err(Errno::Notdir) };
        self.changed_folder = Some(path);
        Ok(())
    }

    fn mounted<'a>(&self, path: &'a str) -> Option<(&Listing, &'a str)> {
        self.mounts.iter().find_map(|mount| within(path, mount.folder).map(|rest| (&*mount.files, rest)))
    }

    pub fn find(&self, path: &str) -> Result<Entry, Errno> {
        let found = match self.mounted(path) {
            Some((files, rest)) => match files.get(rest) {
                Some(bytes) => Some(Entry::File(Node::new(inode_of_path(path), bytes.clone()))),
                None => below(files, rest).next().map(|_| Entry::Folder),
            },
            None if path.is_empty() => Some(Entry::Folder),
            None => self.private.get(path).cloned(),
        };
        found.ok_or(Errno::Noent)
    }

    /// The names in a folder.
    pub fn list(&self, folder: &str) -> BTreeSet<String> {
        let first_part = |path: &str| path.split_once('/').map_or(path, |(name, _)| name).to_owned();
        match self.mounted(folder) {
            Some((files, rest)) => below(files, rest).map(|(path, _)| first_part(path)).collect(),
            None => below(&self.private, folder).map(|(path, _)| first_part(path)).collect(),
        }
    }

    /// How many of the guest's own entries lie in a folder, at any depth.
    pub fn count_below(&self, folder: &str) -> usize {
        below(&self.private, folder).count()
    }

    pub fn check_writable(&self, path: &str) -> Result<(), Errno> {
        if self.mounted(path).is_some() { Err(Errno::Rofs) } else { Ok(()) }
    }

    pub fn create(&mut self, path: String, entry: Entry) -> Result<(), Errno> {
        self.check_writable(&path)?;
        match self.find(path.rsplit_once('/').map_or("", |(parent, _)| parent))? {
            Entry::File(_) => return Err(Errno::Notdir),
            Entry::Folder if self.find(&path).is_ok() => return Err(Errno::Exist),
            Entry::Folder if self.private.len() >= MOST_ENTRIES => return Err(Errno::Nospc),
            Entry::Folder => self.private.insert(path, entry),
        };
        Ok(())
    }

    pub fn remove(&mut self, path: &str, is_folder: bool) -> Result<(), Errno> {
        self.check_writable(path)?;
        match (self.find(path)?, is_folder) {
            (Entry::File(_), true) => return Err(Errno::Notdir),
            (Entry::Folder, false) => return Err(Errno::Isdir),
            (Entry::Folder, true) if below(&self.private, path).next().is_some() => return Err(Errno::Notempty),
            _ => {}
        }
        // A file that is still open keeps its room.
        if let Some(Entry::File(node)) = self.private.remove(path)
            && let Some(content) = Arc::into_inner(node.content)
        {
            self.room += content.into_inner().unwrap().charged();
        }
        Ok(())
    }

    pub fn rename(&mut self, from: &str, to: String) -> Result<(), Errno> {
        self.check_writable(from)?;
        let entry = self.find(from)?;
        match within(&to, from) {
            Some("") => return Ok(()),
            Some(_) => return Err(Errno::Inval),
            None => {}
        }
        let inside: Vec<String> = below(&self.private, from).map(|(name, _)| name.into()).collect();
        if inside.iter().any(|name| to.len() + name.len() >= LONGEST_PATH) {
            return Err(Errno::Nametoolong);
        }
        if self.find(&to).is_ok() {
            self.remove(&to, matches!(entry, Entry::Folder))?;
        }
        self.create(to.clone(), entry)?;
        self.private.remove(from);
        for name in inside {
            let moved = self.private.remove(&join(from, &name)).expect("it was just listed");
            self.private.insert(join(&to, &name), moved);
        }
        Ok(())
    }

    /// Gives a file that size, and returns its bytes for writing.
    pub fn resize<'a>(&mut self, content: &'a mut Content, size: u64) -> Result<&'a mut [u8], Fault> {
        self.room = (self.room.saturating_add(content.charged())).checked_sub(size).ok_or(Stop::OutputLimit)?;
        if let Content::Shared(bytes) = content {
            *content = Content::Written(bytes[..bytes.len().min(size as usize)].to_vec());
        }
        let Content::Written(bytes) = content else { unreachable!("just converted") };
        bytes.resize(size as usize, 0);
        if bytes.capacity() / 4 > bytes.len() {
            bytes.shrink_to_fit();
        }
        Ok(bytes)
    }

    /// The files that the guest wrote in the folder that it started in, by their paths within it.
    pub fn into_written(self) -> BTreeMap<String, Bytes> {
        let written = self.private.into_iter().filter_map(|(path, entry)| {
            let Entry::File(node) = entry else { return None };
            let Content::Written(bytes) = &mut *node.content() else { return None };
            Some((within(&path, self.working_folder)?.to_owned(), std::mem::take(bytes).into()))
        });
        written.collect()
    }
}
