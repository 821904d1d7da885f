//! The table of open files, and the calls that act on a descriptor without moving data.

use std::sync::{Arc, Mutex};

use wasmtime::Linker;
use wasmtime_wasi::p1::types::Errno;

use super::{Answer, Call, WASI, define_calls};
use crate::exec::Input;
use crate::exec::sandbox::Layout;
use crate::exec::sandbox::files::{self, Node};
use crate::exec::sandbox::host::Host;
use crate::exec::sandbox::meter::SYSTEM_CALL;
use crate::exec::sandbox::pipe::Pipe;

const MOST_OPEN: usize = 256;
/// The descriptor at which a module that was built elsewhere finds the root open.
const ROOT: u32 = 3;
/// Above those of a guest's own files, and below those made from paths.
const STDIN_INODE: u64 = 1 << 61;
const KIND_FOLDER: u64 = 3;
const KIND_FILE: u64 = 4;
pub(super) const RIGHT_READ: u64 = 1 << 1;
pub(super) const RIGHT_WRITE: u64 = 1 << 6;

pub enum Stdin {
    Given(Input),
    Pipe(Pipe),
}

pub(super) enum Target {
    File(Node),
    Folder(String),
    Stream(std::fs::File),
    Pipe(Pipe),
    Stdout,
    Stderr,
    Null,
    Entropy,
}

impl Target {
    /// WASI's `filestat`. Times are all zero, and a stream's kind is unknown, as a pipe's is.
    pub fn status(&self) -> [u64; 8] {
        let (inode, kind, size) = match self {
            Self::File(node) => (node.inode, KIND_FILE, node.content().bytes().len() as u64),
            Self::Folder(path) => (files::inode_of_path(path), KIND_FOLDER, 0),
            _ => (0, 0, 0),
        };
        [0, inode, kind, 1, size, 0, 0, 0]
    }
}

pub(super) struct Open {
    pub target: Target,
    pub position: u64,
    pub rights: u64,
    pub append: bool,
}

/// Duplicates of a descriptor share one position.
pub(super) type Shared = Arc<Mutex<Open>>;

pub(super) fn opened(target: Target, rights: u64, append: bool) -> Shared {
    Arc::new(Mutex::new(Open { target, position: 0, rights, append }))
}

pub struct Descriptors(Vec<Option<Shared>>);

impl Descriptors {
    pub fn new(stdin: Stdin, layout: Layout) -> Self {
        let stdin = match stdin {
            Stdin::Given(Input::Bytes(bytes)) => Target::File(Node::new(STDIN_INODE, bytes)),
            Stdin::Given(Input::Stream(file)) => Target::Stream(file),
            Stdin::Pipe(pipe) => Target::Pipe(pipe),
        };
        let standard = [(stdin, RIGHT_READ), (Target::Stdout, RIGHT_WRITE), (Target::Stderr, RIGHT_WRITE)];
        let root = (layout != Layout::Lowered).then_some((Target::Folder(String::new()), 0));
        Self(standard.into_iter().chain(root).map(|(target, rights)| Some(opened(target, rights, false))).collect())
    }

    pub(super) fn get(&self, fd: u32) -> Answer<Shared> {
        Ok(self.0.get(fd as usize).cloned().flatten().ok_or(Errno::Badf)?)
    }

    /// Opens `fd`, or else the lowest free descriptor.
    pub(super) fn put(&mut self, fd: Option<u32>, open: Shared) -> Answer<usize> {
        let lowest_free = || self.0.iter().position(Option::is_none).unwrap_or(self.0.len());
        let fd = fd.map_or_else(lowest_free, |fd| fd as usize);
        if fd >= MOST_OPEN {
            return Err(Errno::Mfile.into());
        }
        self.0.resize(self.0.len().max(fd + 1), None);
        self.0[fd] = Some(open);
        Ok(fd)
    }

    fn close(&mut self, fd: u32) -> Answer<Shared> {
        Ok(self.0.get_mut(fd as usize).and_then(Option::take).ok_or(Errno::Badf)?)
    }
}

fn seek(call: &mut Call, fd: u32, offset: i64, whence: u32, out: u32) -> Answer {
    let open = call.host.descriptors.get(fd)?;
    let mut open = open.lock().unwrap();
    let [_, _, kind, _, size, ..] = open.target.status();
    let base = match whence {
        _ if kind == 0 => return Err(Errno::Spipe.into()),
        0 => 0,
        1 => open.position,
        2 => size,
        _ => return Err(Errno::Inval.into()),
    };
    open.position = base.checked_add_signed(offset).filter(|position| *position < 1 << 62).ok_or(Errno::Inval)?;
    call.memory.put_words(out, &[open.position])
}

pub(super) fn define(linker: &mut Linker<Host>) -> wasmtime::Result<()> {
    define_calls! { linker, WASI, SYSTEM_CALL;
        fd_close(call, fd: u32) { call.host.descriptors.close(fd).map(drop) }
        fd_renumber(call, fd: u32, to: u32) {
            let open = call.host.descriptors.close(fd)?;
            call.host.descriptors.put(Some(to), open).map(drop)
        }
        fd_seek(call, fd: u32, offset: i64, whence: u32, out: u32) { seek(call, fd, offset, whence, out) }
        fd_tell(call, fd: u32, out: u32) { seek(call, fd, 0, 1, out) }
        fd_sync(call, fd: u32) { call.host.descriptors.get(fd).map(drop) }
        fd_datasync(call, fd: u32) { call.host.descriptors.get(fd).map(drop) }
        fd_filestat_get(call, fd: u32, out: u32) {
            let status = call.host.descriptors.get(fd)?.lock().unwrap().target.status();
            call.memory.put_words(out, &status)
        }
        fd_filestat_set_size(call, fd: u32, size: u64) {
            let open = call.host.descriptors.get(fd)?;
            let open = open.lock().unwrap();
            let (Target::File(node), 1..) = (&open.target, open.rights & RIGHT_WRITE) else { return Err(Errno::Inval.into()) };
            call.host.files.resize(&mut node.content(), size)?;
            call.moved(size as usize);
            Ok(())
        }
        fd_fdstat_get(call, fd: u32, out: u32) {
            let open = call.host.descriptors.get(fd)?;
            let open = open.lock().unwrap();
            let rights = (u64::MAX >> 34) & !(RIGHT_READ | RIGHT_WRITE) | open.rights;
            call.memory.put_words(out, &[open.target.status()[2] | u64::from(open.append) << 16, rights, u64::MAX >> 34])
        }
        fd_fdstat_set_flags(call, fd: u32, flags: u32) {
            call.host.descriptors.get(fd)?.lock().unwrap().append = flags & 1 != 0;
            Ok(())
        }
        fd_prestat_get(call, fd: u32, out: u32) {
            if fd == ROOT { call.memory.put_words(out, &[1 << 32]) } else { Err(Errno::Badf.into()) }
        }
        fd_prestat_dir_name(call, fd: u32, out: u32, _size: u32) {
            if fd == ROOT { call.memory.put(out, b"/") } else { Err(Errno::Badf.into()) }
        }
    }
    define_calls! { linker, "fuelrun", SYSTEM_CALL;
        fd_duplicate(call, fd: u32, to: i32, out: u32) {
            let open = call.host.descriptors.get(fd)?;
            let fd = call.host.descriptors.put(to.try_into().ok(), open)?;
            call.memory.put_u32(out, fd)
        }
    }
    Ok(())
}
