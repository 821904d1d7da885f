//! The calls that take a path, and listing a folder.

use bytes::Bytes;
use wasmtime::Linker;
use wasmtime_wasi::p1::types::Errno;

use super::descriptors::{RIGHT_READ, RIGHT_WRITE, Shared, Target, opened};
use super::{Answer, Call, WASI, define_calls};
use crate::exec::sandbox::files::{self, Entry};
use crate::exec::sandbox::host::Host;
use crate::exec::sandbox::meter::SYSTEM_CALL;

/// Linux's `AT_FDCWD`, which the C runtime passes on in place of a descriptor.
const CURRENT_FOLDER: u32 = -100_i32 as u32;
const CREATE: u32 = 1;
const ONLY_FOLDER: u32 = 2;
const EXCLUSIVE: u32 = 4;
const TRUNCATE: u32 = 8;

fn folder_of(call: &Call, fd: u32) -> Answer<String> {
    if fd == CURRENT_FOLDER {
        return Ok(call.host.files.current_folder().into());
    }
    match &call.host.descriptors.get(fd)?.lock().unwrap().target {
        Target::Folder(path) => Ok(path.clone()),
        _ => Err(Errno::Notdir.into()),
    }
}

fn path_at(call: &mut Call, fd: u32, path: u32, size: u32) -> Answer<String> {
    let folder = folder_of(call, fd)?;
    // Looking up a path is several times the work of a plain call.
    call.cost += 3 * SYSTEM_CALL + 100 * u64::from(size);
    Ok(files::resolve(&folder, call.memory.bytes(path, size)?)?)
}

fn target(entry: Entry, path: String) -> Target {
    match entry {
        Entry::File(node) => Target::File(node),
        Entry::Folder => Target::Folder(path),
    }
}

fn open(call: &mut Call, path: String, how: u32, rights: u64, append: bool) -> Answer<Shared> {
    let Host { descriptors, files, .. } = &mut *call.host;
    match path.strip_prefix("dev/") {
        Some("stdin") => return descriptors.get(0),
        Some("stdout") => return descriptors.get(1),
        Some("stderr") => return descriptors.get(2),
        Some("null") => return Ok(opened(Target::Null, rights, append)),
        Some("random" | "urandom") => return Ok(opened(Target::Entropy, rights, append)),
        _ => {}
    }
    let writes = rights & RIGHT_WRITE != 0 || how & TRUNCATE != 0;
    if how & CREATE != 0 && (how & EXCLUSIVE != 0 || files.find(&path).is_err()) {
        let file = files.new_file(Bytes::new());
        files.create(path.clone(), file)?;
    }
    let entry = files.find(&path)?;
    match &entry {
        Entry::Folder if writes && how & ONLY_FOLDER == 0 => return Err(Errno::Isdir.into()),
        Entry::File(_) if how & ONLY_FOLDER != 0 => return Err(Errno::Notdir.into()),
        Entry::File(node) if writes => {
            files.check_writable(&path)?;
            if how & TRUNCATE != 0 {
                files.resize(&mut node.content(), 0)?;
            }
        }
        _ => {}
    }
    Ok(opened(target(entry, path), rights, append))
}

fn list(call: &mut Call, fd: u32, out: u32, size: u32, cookie: u64) -> Answer<usize> {
    let folder = folder_of(call, fd)?;
    let names = call.host.files.list(&folder);
    call.cost += names.iter().map(|name| SYSTEM_CALL + 100 * name.len() as u64).sum::<u64>();
    let mut entries = Vec::new();
    for (name, next) in names.iter().zip(1u64..).skip(cookie as usize) {
        if entries.len() >= size as usize {
            break;
        }
        let path = files::join(&folder, name);
        let [_, inode, kind, ..] = target(call.host.files.find(&path)?, path).status();
        entries.extend([next, inode, name.len() as u64 | kind << 32].map(u64::to_le_bytes).concat());
        entries.extend(name.bytes());
    }
    entries.truncate(size as usize);
    call.memory.put(out, &entries)?;
    Ok(entries.len())
}

pub(super) fn define(linker: &mut Linker<Host>) -> wasmtime::Result<()> {
    define_calls! { linker, WASI, SYSTEM_CALL;
        path_open(call, fd: u32, _lookup: u32, path: u32, size: u32, how: u32, rights: u64, _inherited: u64, flags: u32, out: u32) {
            let path = path_at(call, fd, path, size)?;
            let open = open(call, path, how, rights & (RIGHT_READ | RIGHT_WRITE), flags & 1 != 0)?;
            let fd = call.host.descriptors.put(None, open)?;
            call.memory.put_u32(out, fd)
        }
        path_filestat_get(call, fd: u32, _lookup: u32, path: u32, size: u32, out: u32) {
            let path = path_at(call, fd, path, size)?;
            call.memory.put_words(out, &target(call.host.files.find(&path)?, path).status())
        }
        path_readlink(call, fd: u32, path: u32, size: u32, _out: u32, _room: u32, _used: u32) {
            let path = path_at(call, fd, path, size)?;
            Err(call.host.files.find(&path).err().unwrap_or(Errno::Inval).into())
        }
        path_create_directory(call, fd: u32, path: u32, size: u32) {
            let path = path_at(call, fd, path, size)?;
            Ok(call.host.files.create(path, Entry::Folder)?)
        }
        path_remove_directory(call, fd: u32, path: u32, size: u32) {
            let path = path_at(call, fd, path, size)?;
            Ok(call.host.files.remove(&path, true)?)
        }
        path_unlink_file(call, fd: u32, path: u32, size: u32) {
            let path = path_at(call, fd, path, size)?;
            Ok(call.host.files.remove(&path, false)?)
        }
        path_rename(call, fd: u32, path: u32, size: u32, to_fd: u32, to: u32, to_size: u32) {
            let (from, to) = (path_at(call, fd, path, size)?, path_at(call, to_fd, to, to_size)?);
            call.cost += call.host.files.count_below(&from) as u64 * SYSTEM_CALL;
            Ok(call.host.files.rename(&from, to)?)
        }
        fd_readdir(call, fd: u32, out: u32, size: u32, cookie: u64, used: u32) {
            let count = list(call, fd, out, size, cookie)?;
            call.memory.put_u32(used, count)
        }
    }
    define_calls! { linker, "fuelrun", SYSTEM_CALL;
        change_folder(call, fd: u32, path: u32, size: u32) {
            let path = path_at(call, fd, path, size)?;
            Ok(call.host.files.change_folder(path)?)
        }
        current_folder(call, out: u32, size: u32) {
            let path = format!("/{}\0", call.host.files.current_folder());
            if path.len() > size as usize { Err(Errno::Range.into()) } else { call.memory.put(out, path.as_bytes()) }
        }
    }
    Ok(())
}
