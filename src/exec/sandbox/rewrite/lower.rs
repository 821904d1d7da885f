//! Turns a linked wasm64 module into one with a 32-bit memory, which needs no bounds checks.
//! Pointers and `long` stay 64-bit. On the way it gains things that a native program has:
//!
//! - Every address moves down by the null guard, so a null pointer wraps out of the memory and traps.
//! - Wherever the stack pointer passes its low-water mark, the host is told, so the stack is
//!   accounted and cannot overflow silently.
//! - Large static data counts only as far as it is written to.
//! - A program that can set a timer looks at it now and then, so that its signal interrupts a loop.

use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{DataSection, Encode, InstructionSink, MemArg, MemorySection, MemoryType};
use wasmparser::{DataSectionReader, Operator};

use super::body::{Body, Scratch};
use super::counters::{self, Counter, Counters, ITERATIONS_BETWEEN_POLLS};
use super::flow::Step;
use super::frames::{STACK_POINTER, Stack};
use super::{Outline, PAGE, Rewritten, Role, data, static_pages};
use crate::exec::sandbox::memory::{HEAP_BASE, NULL_GUARD, STACK_SIZE};

/// What a function that calls no other may use below the stack pointer.
const RED_ZONE: i64 = 128;
const GUARD_PAGES: u64 = NULL_GUARD / PAGE;

/// What the lowering of one module's functions depends on.
pub(super) struct Lowering {
    /// The size of the lowered memory at the start.
    pub pages: u64,
    /// The function that has the host account for a stack pointer, and for all else that has grown.
    pub report_stack: u32,
    poll_timer: Option<u32>,
    /// Where the initialised data ends, in a module whose static pages are watched.
    pub initialised_end: Option<u64>,
}

impl Lowering {
    pub fn new(outline: &Outline, role: Role) -> Rewritten<Self> {
        let mut lowering = Self {
            pages: outline.memories.first().map_or(0, |memory| memory.initial).saturating_sub(GUARD_PAGES),
            report_stack: outline.export("fuelrun_stack_grew")?,
            poll_timer: None,
            initialised_end: None,
        };
        if role == Role::Interpreter {
            return Ok(lowering);
        }
        lowering.poll_timer = outline.export("fuelrun_poll_timer").ok();
        let static_size = outline.exported_address(HEAP_BASE).unwrap_or(0).saturating_sub(STACK_SIZE);
        if static_size > static_pages::UNWATCHED_SIZE {
            let mut end = STACK_SIZE;
            for segment in &outline.data {
                end = end.max(data::address_of(segment)?.unwrap_or(0).saturating_add(segment.data.len() as u64));
            }
            lowering.initialised_end = Some(end);
        }
        Ok(lowering)
    }

    pub fn watches_static_pages(&self) -> bool {
        self.initialised_end.is_some()
    }

    /// Writes the step that follows `before`, unless it is a load or a store. Returns whether it did.
    pub fn write(&self, body: &mut Body, counters: &Counters, step: &Step, before: &[Step]) -> bool {
        let [narrow, wide, length] = [Scratch::I32, Scratch::I64, Scratch::Length].map(|scratch| body.local(scratch));
        match step.operator {
            Operator::MemorySize { .. } => {
                body.code().memory_size(0).i64_extend_i32_u().i64_const(GUARD_PAGES as i64).i64_add();
            }
            // The host ends a run rather than refuse it memory, so this cannot return -1.
            Operator::MemoryGrow { .. } => {
                let code = &mut body.code();
                narrow_length(code.local_set(length), length).memory_grow(0);
                code.i64_extend_i32_u().i64_const(GUARD_PAGES as i64).i64_add();
                // A larger heap leaves less room for static pages, and the host settles that in any call.
                if self.watches_static_pages() {
                    let mark = counters.global(Counter::StackMark);
                    code.global_get(mark).call(self.report_stack).global_set(mark);
                }
            }
            Operator::MemoryCopy { .. } => {
                body.code().local_set(length).local_set(wide);
                self.write_destination(body, counters);
                narrow_length(narrow_address(body.code().local_get(wide)), length).memory_copy(0, 0);
            }
            Operator::MemoryFill { .. } => {
                body.code().local_set(length).local_set(narrow);
                self.write_destination(body, counters);
                narrow_length(body.code().local_get(narrow), length).memory_fill(0);
            }
            Operator::GlobalSet { global_index: STACK_POINTER } if !is_epilogue(before) => {
                Stack::Reported(self.report_stack).write_lowering(body, counters);
            }
            _ => return false,
        }
        true
    }

    /// Narrows the address on the stack, at which as many bytes are to be written as `Scratch::Length` holds.
    fn write_destination(&self, body: &mut Body, counters: &Counters) {
        narrow_address(&mut body.code());
        if self.watches_static_pages() {
            let (start, length) = (body.local(Scratch::Address), body.local(Scratch::Length));
            body.code().local_tee(start);
            static_pages::write_range_check(body, counters, start, length);
        }
    }

    /// Writes what follows the head of a loop.
    pub fn write_poll(&self, body: &mut Body, counters: &Counters) {
        let Some(poll) = self.poll_timer else { return };
        let left = counters.global(Counter::UntilPoll);
        body.code().global_get(left).i64_const(1).i64_sub().global_set(left).global_get(left).i64_eqz();
        let code = &mut body.rarely();
        code.global_get(STACK_POINTER);
        code.global_get(STACK_POINTER).i64_const(RED_ZONE).i64_sub().global_set(STACK_POINTER);
        // The count restarts first, since a handler may leave by `longjmp`.
        code.i64_const(ITERATIONS_BETWEEN_POLLS).global_set(left).call(poll).global_set(STACK_POINTER).end();
    }
}

/// An epilogue only raises the stack pointer.
fn is_epilogue(before: &[Step]) -> bool {
    matches!(before, [.., size, sum] if matches!((&size.operator, &sum.operator), (Operator::I64Const { value: 0.. }, Operator::I64Add)))
}

/// Narrows the address on the stack for an access with this offset, and returns the offset that is
/// left. The null guard is taken out of the offset where it fits, which costs nothing.
pub(super) fn write_address(body: &mut Body, offset: u64) -> u64 {
    if offset < NULL_GUARD {
        narrow_address(&mut body.code());
        return offset;
    }
    body.code().i32_wrap_i64();
    // An offset past 4 GiB stays one that always traps.
    (offset - NULL_GUARD).min(u32::MAX.into())
}

/// Writes a load or a store with another offset.
pub(super) fn write_access(body: &mut Body, operator: &Operator, offset: u64) -> Rewritten<()> {
    struct WithOffset(u64);
    impl Reencode for WithOffset {
        type Error = std::convert::Infallible;

        fn mem_arg(&mut self, argument: wasmparser::MemArg) -> Result<MemArg, reencode::Error> {
            Ok(MemArg { offset: self.0, align: argument.align.into(), memory_index: 0 })
        }
    }
    WithOffset(offset).instruction(operator.clone())?.encode(&mut body.bytes);
    Ok(())
}

fn narrow_address<'a, 'b>(code: &'a mut InstructionSink<'b>) -> &'a mut InstructionSink<'b> {
    code.i32_wrap_i64().i32_const(-(NULL_GUARD as i32)).i32_add()
}

/// Saturates, so that a huge length fails instead of wrapping to a small one.
fn narrow_length<'a, 'b>(code: &'a mut InstructionSink<'b>, local: u32) -> &'a mut InstructionSink<'b> {
    code.local_get(local).i32_wrap_i64().i32_const(-1).local_get(local).i64_const(1 << 32).i64_lt_u().select()
}

pub(super) fn data_section(section: &DataSectionReader) -> Rewritten<DataSection> {
    data::move_data(section, -(NULL_GUARD as i64))
}

/// A lowered module's own memory, of this many pages, and the private one if it has that.
pub(super) fn memory_section(pages: u64, has_private_memory: bool) -> MemorySection {
    let maximum = Some((1 << 32) / PAGE - GUARD_PAGES);
    let mut section = MemorySection::new();
    section.memory(MemoryType { minimum: pages, maximum, memory64: false, shared: false, page_size_log2: None });
    if has_private_memory {
        section.memory(counters::private_memory_type());
    }
    section
}
