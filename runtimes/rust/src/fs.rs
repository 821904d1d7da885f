//! Files that can be opened, read, written and sought, which is what checkers and fast I/O need.

use super::checked;
use crate::ffi::{CString, c_char};
use crate::fs::TryLockError;
use crate::io::{self, BorrowedCursor, IoSlice, IoSliceMut, SeekFrom};
use crate::path::Path;
use crate::sys::fs::{FileAttr, FilePermissions, FileTimes};
use crate::sys::unsupported;

unsafe extern "C" {
    fn open(path: *const c_char, flags: i32, ...) -> i32;
    fn read(fd: i32, bytes: *mut u8, size: usize) -> isize;
    fn write(fd: i32, bytes: *const u8, size: usize) -> isize;
    safe fn lseek(fd: i32, offset: i64, whence: i32) -> isize;
    safe fn ftruncate(fd: i32, size: u64) -> i32;
    safe fn dup(fd: i32) -> i32;
    safe fn close(fd: i32) -> i32;
}

#[derive(Clone, Debug, Default)]
pub struct OpenOptions {
    read: bool,
    write: bool,
    append: bool,
    truncate: bool,
    create: bool,
    create_new: bool,
}

macro_rules! setters {
    ($($name:ident)*) => { $(pub fn $name(&mut self, on: bool) { self.$name = on; })* };
}

impl OpenOptions {
    pub fn new() -> Self {
        Self::default()
    }

    setters!(read write append truncate create create_new);

    fn flags(&self) -> i32 {
        let access = i32::from(self.write || self.append) << i32::from(self.read);
        let others = [(self.create, 0o100), (self.create_new, 0o300), (self.truncate, 0o1000), (self.append, 0o2000)];
        others.iter().filter(|(on, _)| *on).fold(access, |flags, (_, flag)| flags | flag)
    }
}

#[derive(Debug)]
pub struct File(pub i32);

macro_rules! nothing_to_do {
    ($($name:ident($($argument:ty)?) -> $error:ty;)*) => {
        $(pub fn $name(&self $(, _: $argument)?) -> Result<(), $error> { Ok(()) })*
    };
}

impl File {
    pub fn open(path: &Path, options: &OpenOptions) -> io::Result<File> {
        let path = CString::new(path.as_os_str().as_encoded_bytes())?;
        // SAFETY: `path` ends in a NUL.
        let fd = unsafe { open(path.as_ptr(), options.flags(), 0o644) };
        checked(fd as isize).map(|_| File(fd))
    }

    pub fn read(&self, bytes: &mut [u8]) -> io::Result<usize> {
        // SAFETY: the pointer and size are a slice's.
        checked(unsafe { read(self.0, bytes.as_mut_ptr(), bytes.len()) })
    }

    pub fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        // SAFETY: the pointer and size are a slice's.
        checked(unsafe { write(self.0, bytes.as_ptr(), bytes.len()) })
    }

    pub fn read_buf(&self, cursor: BorrowedCursor<'_>) -> io::Result<()> {
        io::default_read_buf(|bytes| self.read(bytes), cursor)
    }

    pub fn read_vectored(&self, pieces: &mut [IoSliceMut<'_>]) -> io::Result<usize> {
        io::default_read_vectored(|bytes| self.read(bytes), pieces)
    }

    pub fn write_vectored(&self, pieces: &[IoSlice<'_>]) -> io::Result<usize> {
        io::default_write_vectored(|bytes| self.write(bytes), pieces)
    }

    pub fn is_read_vectored(&self) -> bool {
        false
    }

    pub fn is_write_vectored(&self) -> bool {
        false
    }

    pub fn seek(&self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => lseek(self.0, offset as i64, 0),
            SeekFrom::Current(offset) => lseek(self.0, offset, 1),
            SeekFrom::End(offset) => lseek(self.0, offset, 2),
        };
        checked(position).map(|position| position as u64)
    }

    pub fn tell(&self) -> io::Result<u64> {
        self.seek(SeekFrom::Current(0))
    }

    pub fn size(&self) -> Option<io::Result<u64>> {
        None
    }

    pub fn file_attr(&self) -> io::Result<FileAttr> {
        unsupported()
    }

    pub fn truncate(&self, size: u64) -> io::Result<()> {
        checked(ftruncate(self.0, size) as isize).map(drop)
    }

    pub fn duplicate(&self) -> io::Result<File> {
        checked(dup(self.0) as isize).map(|fd| File(fd as i32))
    }

    nothing_to_do! {
        flush() -> io::Error;
        fsync() -> io::Error;
        datasync() -> io::Error;
        lock() -> io::Error;
        lock_shared() -> io::Error;
        unlock() -> io::Error;
        try_lock() -> TryLockError;
        try_lock_shared() -> TryLockError;
        set_permissions(FilePermissions) -> io::Error;
        set_times(FileTimes) -> io::Error;
    }
}

impl Drop for File {
    fn drop(&mut self) {
        close(self.0);
    }
}
