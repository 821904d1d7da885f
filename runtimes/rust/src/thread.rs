//! A spawned closure runs to its end inside `spawn`, on the main stack.

use crate::ffi::CStr;
use crate::io;
use crate::num::NonZero;
use crate::thread::ThreadInit;
use crate::time::Duration;

unsafe extern "C" {
    fn nanosleep(time: *const [u64; 2], left: *mut [u64; 2]) -> i32;
}

pub struct Thread;

pub const DEFAULT_MIN_STACK_SIZE: usize = 0;

impl Thread {
    pub unsafe fn new(_stack: usize, init: Box<ThreadInit>) -> io::Result<Thread> {
        (init.rust_start)();
        Ok(Thread)
    }

    pub fn join(self) {}
}

pub fn available_parallelism() -> io::Result<NonZero<usize>> {
    Ok(NonZero::<usize>::MIN)
}

pub fn current_os_id() -> Option<u64> {
    None
}

pub fn set_name(_: &CStr) {}

pub fn yield_now() {}

pub fn sleep(time: Duration) {
    // SAFETY: the array has the layout of a `timespec`, and the second pointer may be null.
    unsafe { nanosleep(&[time.as_secs(), time.subsec_nanos().into()], crate::ptr::null_mut()) };
}
