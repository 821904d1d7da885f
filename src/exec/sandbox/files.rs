//! A guest's file system, all in memory: a private working folder at the root, and read-only
//! mounts that a listing of the root does not show.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::{Arc, LazyLock, Mutex};

use bytes::Bytes;
use wasmtime_wasi::p1::types::Errno;

use super::calls::Fault;
use super::trap::Stop;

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

pub(super) type Node = Arc<Mutex<Content>>;

pub(super) fn shared(bytes: Bytes) -> Node {
    Arc::new(Mutex::new(Content::Shared(bytes)))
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
}

/// Resolves `path` by its text alone: there are no links, and nothing is above the root.
pub(super) fn resolve(folder: &str, path: &[u8]) -> Result<String, Errno> {
    let path = std::str::from_utf8(path).map_err(|_| Errno::Ilseq)?;
    match path.len() + folder.len() {
        _ if path.is_empty() => return Err(Errno::Noent),
        LONGEST_PATH.. => return Err(Errno::Nametoolong),
        _ => {}
    }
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

/// The entries below `folder`, at any depth, by their paths within it.
fn below<'a, T>(map: &'a BTreeMap<String, T>, folder: &'a str) -> impl Iterator<Item = (&'a str, &'a T)> {
    let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let rest = map.range((Bound::Included(start), Bound::Unbounded));
    rest.map_while(move |(path, entry)| Some((within(path, folder)?, entry)))
}

impl Files {
    pub fn new(given: &[(String, Bytes)], mounts: Vec<Arc<Mount>>, room: u64) -> Self {
        let mut private = BTreeMap::new();
        for (path, bytes) in given {
            private.extend(path.match_indices('/').map(|(end, _)| (path[..end].to_owned(), Entry::Folder)));
            if !path.ends_with('/') {
                private.insert(path.clone(), Entry::File(shared(bytes.clone())));
            }
        }
        Self { private, mounts, room }
    }

    fn mounted<'a>(&self, path: &'a str) -> Option<(&Listing, &'a str)> {
        self.mounts.iter().find_map(|mount| within(path, mount.folder).map(|rest| (&*mount.files, rest)))
    }

    pub fn find(&self, path: &str) -> Result<Entry, Errno> {
        let found = match self.mounted(path) {
            Some((files, rest)) => match files.get(rest) {
                Some(bytes) => Some(Entry::File(shared(bytes.clone()))),
                None => below(files, rest).next().map(|_| Entry::Folder),
            },
            None if path.is_empty() => Some(Entry::Folder),
            None => self.private.get(path).cloned(),
        };
        found.ok_or(Errno::Noent)
    }

    /// The names in a folder, sorted, each with whether it is a folder.
    pub fn list(&self, folder: &str) -> BTreeMap<String, bool> {
        let first_part = |path: &str, is_folder| match path.split_once('/') {
            Some((name, _)) => (name.to_owned(), true),
            None => (path.to_owned(), is_folder),
        };
        match self.mounted(folder) {
            Some((files, rest)) => below(files, rest).map(|(path, _)| first_part(path, false)).collect(),
            None => below(&self.private, folder)
                .map(|(path, entry)| first_part(path, matches!(entry, Entry::Folder)))
                .collect(),
        }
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
            && let Some(content) = Arc::into_inner(node)
        {
            self.room += content.into_inner().unwrap().charged();
        }
        Ok(())
    }

    pub fn rename(&mut self, from: &str, to: String) -> Result<(), Errno> {
        self.check_writable(from)?;
        let entry @ Entry::File(_) = self.find(from)? else { return Err(Errno::Notsup) };
        if from == to {
            return Ok(());
        }
        if self.find(&to).is_ok() {
            self.remove(&to, false)?;
        }
        self.create(to, entry)?;
        self.private.remove(from);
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

    pub fn into_written(self) -> BTreeMap<String, Bytes> {
        let written = self.private.into_iter().filter_map(|(path, entry)| {
            let Entry::File(node) = entry else { return None };
            let Content::Written(bytes) = &mut *node.lock().unwrap() else { return None };
            Some((path, std::mem::take(bytes).into()))
        });
        written.collect()
    }
}
