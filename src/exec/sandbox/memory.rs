//! The account of a guest's memory: data, heap, and the stack that it really used.

use wasmtime::ResourceLimiter;

use super::engine::LARGEST_TABLE;
use super::huge_pages::HugePages;
use super::meter;
use super::trap::Stop;

/// What a lowered module reserves for its stack, at the bottom of its memory.
pub const STACK_SIZE: u64 = 512 << 20;
/// Lowering moves every address down by this much, so that null falls outside the memory.
pub(super) const NULL_GUARD: u64 = 1 << 16;
/// The stack is accounted in steps of this size.
const STACK_STEP: u64 = 1 << 10;
/// wasmtime keeps thrown exceptions in a heap of their own, which is the judge's and not counted.
const LARGEST_EXCEPTION_HEAP: usize = 256 << 20;

/// How a module's memory is arranged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Built by fuelrun: it reports its stack's growth, and only that part counts.
    Lowered,
    /// Built elsewhere: all of it counts.
    Opaque,
}

pub(super) struct Account {
    limit: u64,
    reserved: u64,
    /// The linear memory's size and declared maximum, once it exists.
    linear: Option<(usize, Option<usize>)>,
    pub stack: u64,
    /// Fuel that growth has cost since it was last charged.
    pub debt: u64,
    /// Fuel that it has cost in all.
    pub growth: u64,
    pub pages: HugePages,
}

impl Account {
    pub fn new(layout: Layout, limit: u64) -> Self {
        let reserved = if layout == Layout::Lowered { STACK_SIZE - NULL_GUARD } else { 0 };
        Self { limit, reserved, linear: None, stack: 0, debt: 0, growth: 0, pages: HugePages::default() }
    }

    /// Takes note of where the memory lies. `reservation` is how large it can grow in place.
    pub fn locate(&self, memory: &[u8], reservation: u64) {
        self.pages.watch(&memory[self.reserved as usize..], reservation.saturating_sub(self.reserved) as usize);
    }

    fn charge(&mut self, bytes: u64) {
        self.debt += bytes * meter::BYTE_GROWN;
        self.growth += bytes * meter::BYTE_GROWN;
    }

    /// Nothing is ever given back, so this is also the peak.
    pub fn used(&self) -> u64 {
        self.linear.map_or(0, |(size, _)| size as u64).saturating_sub(self.reserved) + self.stack
    }

    /// Takes a new deepest stack pointer, and returns the one below which to report again.
    pub fn stack_grew(&mut self, pointer: i64) -> Result<i64, Stop> {
        let depth = (STACK_SIZE as i64).saturating_sub(pointer).max(0) as u64;
        let depth = depth.next_multiple_of(STACK_STEP).max(self.stack);
        if depth >= STACK_SIZE - 2 * NULL_GUARD {
            return Err(Stop::StackOverflow);
        }
        self.charge(depth - self.stack);
        self.stack = depth;
        match self.used() {
            used if used <= self.limit => Ok((STACK_SIZE - depth) as i64),
            used if depth > used / 2 => Err(Stop::StackOverflow),
            _ => Err(Stop::MemoryLimit),
        }
    }
}

impl ResourceLimiter for Account {
    fn memory_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> wasmtime::Result<bool> {
        match self.linear {
            // The exceptions' heap is created first, and empty.
            None if desired == 0 => return Ok(true),
            Some(linear) if linear != (current, maximum) => {
                return if desired <= LARGEST_EXCEPTION_HEAP { Ok(true) } else { Err(Stop::MemoryLimit.into()) };
            }
            Some(_) => {
                self.charge((desired - current) as u64);
                self.pages.grow(desired - current);
            }
            None => {}
        }
        self.linear = Some((desired, maximum));
        if self.used() > self.limit || desired > maximum.unwrap_or(1 << 32) {
            return Err(Stop::MemoryLimit.into());
        }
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
