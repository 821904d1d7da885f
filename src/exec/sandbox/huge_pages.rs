//! Backs a large guest's memory by huge pages, which spares it most page faults and TLB misses.
//!
//! Clearing one takes longer than a whole small run, so they are asked for only once a run has
//! grown its heap or has lasted. No result depends on any of this.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use crate::platform::{self, PageAdvice};

const HUGE_PAGE: usize = 2 << 20;
/// Less memory than this gains nothing.
const WORTHWHILE: usize = 2 * HUGE_PAGE;

/// The part of a guest's memory above its stack. It is shared because a paused run's store is out of reach.
#[derive(Clone, Default)]
pub(super) struct HugePages(Arc<State>);

#[derive(Default)]
struct State {
    start: AtomicUsize,
    size: AtomicUsize,
    /// How far it can grow without moving.
    room: AtomicUsize,
    wanted: AtomicBool,
    pauses: AtomicUsize,
}

impl HugePages {
    pub fn watch(&self, memory: &[u8], room: usize) {
        self.0.start.store(memory.as_ptr().addr(), Relaxed);
        self.0.size.store(memory.len(), Relaxed);
        self.0.room.store(room, Relaxed);
    }

    fn advise(&self, advice: PageAdvice) {
        platform::advise_pages(self.0.start.load(Relaxed), self.0.room.load(Relaxed), advice);
    }

    fn want(&self) -> bool {
        let worthwhile = self.0.room.load(Relaxed) > 0 && self.0.size.load(Relaxed) >= WORTHWHILE;
        if worthwhile && !self.0.wanted.swap(true, Relaxed) {
            self.advise(PageAdvice::Huge);
        }
        worthwhile
    }

    pub fn grow(&self, bytes: usize) {
        self.0.size.fetch_add(bytes, Relaxed);
        if bytes >= HUGE_PAGE {
            self.want();
        }
    }

    /// Merges the small pages that are already there, ever less often.
    pub fn paused(&self) {
        if (self.0.pauses.fetch_add(1, Relaxed) + 1).is_power_of_two() && self.want() {
            // One at a time, since the kernel gives up at the first that is part of the module's image.
            let start = self.0.start.load(Relaxed);
            for page in start.div_ceil(HUGE_PAGE)..(start + self.0.size.load(Relaxed)) / HUGE_PAGE {
                platform::advise_pages(page * HUGE_PAGE, HUGE_PAGE, PageAdvice::Merge);
            }
        }
    }

    /// The advice would outlive the run, and slow the slot's next one.
    pub fn release(&self) {
        if self.0.wanted.load(Relaxed) {
            self.advise(PageAdvice::Small);
        }
    }
}
