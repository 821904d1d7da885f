//! The globals and the private memory that rewriting adds to a module, and their exported names.

use wasm_encoder::{ConstExpr, ExportKind, ExportSection, GlobalSection, GlobalType, MemArg, MemoryType, ValType};
use wasmtime::{AsContextMut, Global, Instance};

use super::PAGE;
use crate::exec::sandbox::memory::STACK_SIZE;

/// The export of the private memory, which no instruction of the guest's own can name.
pub(in crate::exec::sandbox) const PRIVATE_MEMORY: &str = "fuelrun_private";
/// Where the cache model's tags start in the private memory.
pub(super) const CACHE_TAGS: u64 = 0;
/// Where the map of static pages starts in it. The map has a byte for each page of 4 GiB.
pub(in crate::exec::sandbox) const PAGE_MAP: u64 = PAGE;
const PRIVATE_SIZE: u64 = PAGE_MAP + (1 << 20);

/// How many loop iterations pass between two looks at a program's timers.
pub(super) const ITERATIONS_BETWEEN_POLLS: i64 = 4096;

/// A mutable 64-bit global that the added code counts in.
#[derive(Clone, Copy)]
pub(in crate::exec::sandbox) enum Counter {
    /// The fuel that has been charged for cache misses.
    MissFuel,
    /// Loop iterations until the next look at the timers.
    UntilPoll,
    /// One more than the static pages that may still be written to for the first time.
    PagesLeft,
    /// The lowest stack pointer that has been accounted for.
    StackMark,
    /// Stands in for the stack pointer of a module that was built elsewhere, whose own is unknown.
    FramePointer,
    /// The lowest value that `FramePointer` may take.
    FrameFloor,
}

impl Counter {
    const ALL: [Self; 6] =
        [Self::MissFuel, Self::UntilPoll, Self::PagesLeft, Self::StackMark, Self::FramePointer, Self::FrameFloor];

    /// The name under which the host finds it, if the host has any use for it.
    fn export_name(self) -> Option<&'static str> {
        match self {
            Self::MissFuel => Some("fuelrun_miss_fuel"),
            Self::PagesLeft => Some("fuelrun_pages_left"),
            Self::StackMark => Some("fuelrun_stack_mark"),
            Self::FrameFloor => Some("fuelrun_frame_floor"),
            Self::UntilPoll | Self::FramePointer => None,
        }
    }

    /// The global of an instance, for a counter that is exported.
    pub fn find(self, store: impl AsContextMut, instance: Instance) -> Global {
        let global = self.export_name().and_then(|name| instance.get_global(store, name));
        global.expect("rewriting exports the counters that the host uses")
    }

    fn initial_value(self) -> i64 {
        match self {
            Self::MissFuel | Self::PagesLeft | Self::FrameFloor => 0,
            Self::UntilPoll => ITERATIONS_BETWEEN_POLLS,
            Self::StackMark | Self::FramePointer => STACK_SIZE as i64,
        }
    }
}

/// Where the additions lie among one module's own globals and memories.
#[derive(Clone, Copy)]
pub(super) struct Counters {
    pub first_global: u32,
    /// A lowered module with little static data has none, which spares each run the setting up of a
    /// second memory. Its cache tags lie at the far end of its stack's reservation instead.
    pub private_memory: Option<u32>,
}

impl Counters {
    pub fn global(&self, counter: Counter) -> u32 {
        self.first_global + counter as u32
    }

    /// The memory argument for an access to a table that starts at `offset`.
    pub fn table(&self, offset: u64) -> MemArg {
        MemArg { offset, align: 0, memory_index: self.private_memory.unwrap_or(0) }
    }

    pub fn add_globals(&self, globals: &mut GlobalSection) {
        let kind = GlobalType { val_type: ValType::I64, mutable: true, shared: false };
        for counter in Counter::ALL {
            globals.global(kind, &ConstExpr::i64_const(counter.initial_value()));
        }
    }

    pub fn add_exports(&self, exports: &mut ExportSection) {
        for counter in Counter::ALL {
            if let Some(name) = counter.export_name() {
                exports.export(name, ExportKind::Global, self.global(counter));
            }
        }
        if let Some(memory) = self.private_memory {
            exports.export(PRIVATE_MEMORY, ExportKind::Memory, memory);
        }
    }
}

pub(super) fn private_memory_type() -> MemoryType {
    let pages = PRIVATE_SIZE / PAGE;
    MemoryType { minimum: pages, maximum: Some(pages), memory64: false, shared: false, page_size_log2: None }
}

/// Whether a module's own export would clash with one that is added.
pub(super) fn is_reserved(name: &str) -> bool {
    name == PRIVATE_MEMORY || Counter::ALL.iter().any(|counter| counter.export_name() == Some(name))
}
