//! The C runtime's allocator, which counts bytes for the host.

use crate::alloc::{GlobalAlloc, Layout, System};

const NATURAL_ALIGNMENT: usize = 16;

unsafe extern "C" {
    fn aligned_alloc(alignment: usize, size: usize) -> *mut u8;
    fn malloc(size: usize) -> *mut u8;
    fn calloc(count: usize, size: usize) -> *mut u8;
    fn realloc(data: *mut u8, size: usize) -> *mut u8;
    fn free(data: *mut u8);
}

// SAFETY: each method hands its caller's contract on to the C function with the same one, and
// larger alignments than malloc's go through `aligned_alloc`.
#[stable(feature = "alloc_system_type", since = "1.28.0")]
unsafe impl GlobalAlloc for System {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match layout.align() {
            ..=NATURAL_ALIGNMENT => unsafe { malloc(layout.size()) },
            alignment => unsafe { aligned_alloc(alignment, layout.size()) },
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if layout.align() <= NATURAL_ALIGNMENT {
            return unsafe { calloc(1, layout.size()) };
        }
        let data = unsafe { self.alloc(layout) };
        if !data.is_null() {
            unsafe { data.write_bytes(0, layout.size()) };
        }
        data
    }

    #[inline]
    unsafe fn dealloc(&self, data: *mut u8, _: Layout) {
        unsafe { free(data) }
    }

    #[inline]
    unsafe fn realloc(&self, data: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match layout.align() {
            ..=NATURAL_ALIGNMENT => unsafe { realloc(data, size) },
            _ => unsafe { crate::sys::alloc::realloc_fallback(self, data, layout, size) },
        }
    }
}
