//! The account of a guest's memory, kept as a Linux judge would: the static data that was written
//! to, the heap's peak, and the deepest stack.

use std::ops::Range;

use wasmtime::ResourceLimiter;

use super::engine::LARGEST_TABLE;
use super::huge_pages::HugePages;
use super::meter;
use super::trap::Stop;

/// What a lowered module reserves for its stack, at the bottom of its memory.
pub const STACK_SIZE: u64 = 512 << 20;
/// Lowering moves every address down by this much, so that null falls outside the memory.
pub(super) const NULL_GUARD: u64 = 1 << 16;
/// The deepest stack of any guest. It leaves the far end of the reservation to the cache model.
const LARGEST_STACK: u64 = STACK_SIZE - 2 * NULL_GUARD;
/// The stack is accounted in steps of this size.
const STACK_STEP: u64 = 1 << 10;
/// Static data is accounted in x86-64's pages, whatever this machine's are.
pub(super) const SMALL_PAGE: u64 = 4 << 10;
/// The linker's symbol for the end of the static data, which starts where the stack ends.
pub(super) const HEAP_BASE: &str = "__heap_base";
/// wasmtime keeps thrown exceptions in a heap of their own, which is the judge's and not counted.
const LARGEST_EXCEPTION_HEAP: usize = 256 << 20;

/// How a module's memory is arranged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Built by fuelrun: it reports its stack's growth, and only that part counts.
    Lowered,
    /// Built elsewhere: all of it counts, and so do the frames of its recursion.
    Opaque,
    /// Built by Go's compiler. All of it counts, and that includes each goroutine's stack.
    Go,
}

pub(super) struct Account {
    layout: Layout,
    limit: u64,
    /// The bytes at the start of the memory that count only as far as they are used.
    reserved: u64,
    /// The linear memory's size and the most that its type allows, once it exists.
    linear: Option<(usize, usize)>,
    pub stack: u64,
    /// The pages of watched static data that have been written to.
    static_pages: u64,
    /// Fuel that growth has cost since it was last charged.
    pub debt: u64,
    /// Fuel that it has cost in all.
    pub growth: u64,
    pub pages: HugePages,
}

impl Account {
    pub fn new(layout: Layout, limit: u64) -> Self {
        Self {
            layout,
            limit,
            reserved: if layout == Layout::Lowered { STACK_SIZE - NULL_GUARD } else { 0 },
            linear: None,
            stack: 0,
            static_pages: 0,
            debt: 0,
            growth: 0,
            pages: HugePages::default(),
        }
    }

    /// Takes note of the memory and the most that its type allows. `reservation` is how large it can grow in place, and
    /// `watched` are the pages of static data that count only once they are written to.
    pub fn open(&mut self, memory: &[u8], maximum: usize, reservation: u64, watched: Range<u64>) -> Result<(), Stop> {
        let watched_size = (watched.end - watched.start) * SMALL_PAGE;
        // Huge pages make all of a sparsely used array real, so they may add only half the limit.
        let huge_from = self.reserved + if watched_size > self.limit / 2 { watched_size } else { 0 };
        self.pages.watch(&memory[huge_from as usize..], reservation.saturating_sub(huge_from) as usize);
        self.reserved += watched_size;
        self.linear = Some((memory.len(), maximum));
        self.check()
    }

    fn charge(&mut self, bytes: u64) {
        self.debt += bytes * meter::BYTE_GROWN;
        self.growth += bytes * meter::BYTE_GROWN;
    }

    /// The data and the heap. Nothing is ever given back, so this is also their peak.
    pub fn without_stack(&self) -> u64 {
        self.linear.map_or(0, |(size, _)| size as u64).saturating_sub(self.reserved) + self.static_pages * SMALL_PAGE
    }

    /// The peak of all that counts.
    pub fn used(&self) -> u64 {
        self.without_stack() + self.stack
    }

    /// Fails if the run has passed its limit.
    pub fn check(&self) -> Result<(), Stop> {
        if self.used() > self.limit { Err(Stop::MemoryLimit) } else { Ok(()) }
    }

    /// Takes the number of static pages that have just been written to for the first time.
    pub fn add_static_pages(&mut self, count: u64) {
        self.static_pages += count;
        self.charge(count * SMALL_PAGE);
    }

    /// How many more static pages fit in the limit.
    pub fn spare_pages(&self) -> u64 {
        self.limit.saturating_sub(self.used()) / SMALL_PAGE
    }

    /// The lowest stack pointer that a guest may reach, if nothing else grows.
    pub fn stack_floor(&self) -> i64 {
        let room = if self.layout == Layout::Go { self.limit } else { self.limit.saturating_sub(self.used()) };
        (STACK_SIZE - room.min(LARGEST_STACK)) as i64
    }

    /// Takes a new deepest stack pointer, and returns the one below which to report again.
    pub fn stack_grew(&mut self, pointer: i64) -> Result<i64, Stop> {
        let depth = (STACK_SIZE as i64).saturating_sub(pointer).max(0) as u64;
        let depth = depth.next_multiple_of(STACK_STEP).max(self.stack);
        if depth > LARGEST_STACK {
            return Err(Stop::StackOverflow);
        }
        // Go's frames have been counted already, as its heap.
        if self.layout != Layout::Go {
            self.charge(depth - self.stack);
            self.stack = depth;
        }
        if depth > self.limit || (self.used() > self.limit && self.stack > self.used() / 2) {
            return Err(Stop::StackOverflow);
        }
        self.check().map(|()| (STACK_SIZE - depth) as i64)
    }
}

impl ResourceLimiter for Account {
    fn memory_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> wasmtime::Result<bool> {
        // A memory that is being created is held to the limit by `open`, which knows how much of it counts.
        let Some(linear) = self.linear else { return Ok(true) };
        let maximum = maximum.unwrap_or(usize::MAX);
        // wasmtime does not say which memory grows. The exceptions' heap is told by its size and its maximum.
        if linear != (current, maximum) {
            return if desired <= LARGEST_EXCEPTION_HEAP { Ok(true) } else { Err(Stop::MemoryLimit.into()) };
        }
        self.charge((desired - current) as u64);
        self.pages.grow(desired - current);
        self.linear = Some((desired, maximum));
        if desired > maximum {
            return Err(Stop::MemoryLimit.into());
        }
        self.check()?;
        Ok(true)
    }

    /// Reached only when the machine refuses, which must not pass for the guest's failure.
    fn memory_grow_failed(&mut self, error: wasmtime::Error) -> wasmtime::Result<()> {
        Err(error)
    }

    fn table_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(desired <= LARGEST_TABLE)
    }
}
