//! Gives back the pages of wasmtime's own stack after a deep run. The pool would keep them for
//! good, and they would add to the memory of every later run in the same slot.

use crate::platform;

/// A stack that is no deeper than this is worth more as it is, ready for the next run.
const KEPT: usize = 4 << 20;

/// The highest and the lowest address on one run's stack at which the host has been called.
#[derive(Default)]
pub(super) struct CallStack(Option<(usize, usize)>);

impl CallStack {
    /// Must be called only from a guest's call to the host, which runs on that stack.
    pub fn note_depth(&mut self) {
        let marker = 0_u8;
        let here = std::ptr::from_ref(std::hint::black_box(&marker)).addr();
        let (highest, lowest) = self.0.unwrap_or((here, here));
        self.0 = Some((highest.max(here), lowest.min(here)));
    }

    /// # Safety
    /// The run must have ended, and its store must still hold the stack.
    pub unsafe fn release(&self) {
        if let Some((highest, lowest)) = self.0
            && highest - lowest > KEPT
        {
            // SAFETY: both addresses are on the one stack, on which nothing runs any more.
            unsafe { platform::discard_pages(lowest..highest - KEPT) };
        }
    }
}
