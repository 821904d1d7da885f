//! The standard library's system layer on fuelrun's C runtime. It becomes `std::sys::guest`.
#![allow(missing_docs, missing_debug_implementations)]

use crate::ffi::{CStr, OsString, c_char};
use crate::io;
use crate::time::Duration;

mod alloc;
pub mod fs;
pub mod stdio;
pub mod thread;

unsafe extern "C" {
    fn main(count: i32, arguments: *const *const u8) -> i32;
    fn __fuelrun_arguments(count: *mut i32) -> *const *const c_char;
    fn __errno_location() -> *const i32;
    fn clock_gettime(clock: i32, time: *mut [u64; 2]) -> i32;
    fn getrandom(bytes: *mut u8, size: usize, flags: u32) -> isize;
    pub safe fn exit(status: i32) -> !;
}

#[link(wasm_import_module = "fuelrun")]
unsafe extern "C" {
    pub safe fn fail(cause: i32) -> !;
}

/// The causes that `fail` takes, as `host.h` numbers them.
pub const OUT_OF_MEMORY: i32 = 2;
pub const DEADLOCK: i32 = 4;
pub const PANIC: i32 = 5;

/// What the C runtime's `_start` calls.
#[unsafe(no_mangle)]
extern "C" fn __main_void() -> i32 {
    // SAFETY: rustc's `main` ignores its arguments on this target.
    unsafe { main(0, crate::ptr::null()) }
}

fn checked(result: isize) -> io::Result<usize> {
    // SAFETY: libc returns the address of a live `int`.
    usize::try_from(result).map_err(|_| match unsafe { *__errno_location() } {
        2 => io::ErrorKind::NotFound.into(),
        13 | 30 => io::ErrorKind::PermissionDenied.into(),
        17 => io::ErrorKind::AlreadyExists.into(),
        _ => io::ErrorKind::Other.into(),
    })
}

pub fn now(clock: i32) -> Duration {
    let mut time = [0; 2];
    // SAFETY: `time` has the layout of a `timespec`.
    unsafe { clock_gettime(clock, &mut time) };
    Duration::new(time[0], time[1] as u32)
}

pub fn arguments() -> Vec<OsString> {
    let mut count = 0;
    // SAFETY: the runtime returns `count` strings that are never freed.
    unsafe {
        let list = __fuelrun_arguments(&mut count);
        let text = |index| CStr::from_ptr(*list.add(index)).to_string_lossy().into_owned().into();
        (0..count as usize).map(text).collect()
    }
}

pub mod random {
    pub fn fill_bytes(bytes: &mut [u8]) {
        // SAFETY: the pointer and size are a slice's.
        unsafe { super::getrandom(bytes.as_mut_ptr(), bytes.len(), 0) };
    }

    pub fn hashmap_random_keys() -> (u64, u64) {
        let mut bytes = [0; 16];
        fill_bytes(&mut bytes);
        let keys = u128::from_le_bytes(bytes);
        (keys as u64, (keys >> 64) as u64)
    }
}
