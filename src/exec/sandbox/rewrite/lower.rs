//! Turns a linked wasm64 module into one with a 32-bit memory, which needs no bounds checks.
//! Pointers and `long` stay 64-bit. On the way it gains things that a native program has:
//!
//! - Every address moves down by the null guard, so a null pointer wraps out of the memory and traps.
//! - Wherever the stack pointer passes its low-water mark, the host is told, so the stack is
//!   accounted and cannot overflow silently.
//! - A program that can set a timer looks at it now and then, so that its signal interrupts a loop.

use wasm_encoder::reencode::{self, Reencode, RoundtripReencoder};
use wasm_encoder::{
    ConstExpr, Encode, ExportKind, ExportSection, GlobalSection, GlobalType, InstructionSink, MemArg, ValType,
};
use wasmparser::{Operator, Payload};

use super::body::{Body, Scratch, write_code};
use super::flow::Step;
use super::{Functions, PAGE, Rewritten, cache_model, memory_section, move_data, rebuild};
use crate::exec::sandbox::memory::{NULL_GUARD, STACK_SIZE};

/// The linker makes the stack pointer the first global.
const STACK_POINTER: u32 = 0;
/// What a function that calls no other may use below the stack pointer.
const RED_ZONE: i64 = 128;
const ITERATIONS_BETWEEN_POLLS: i64 = 4096;

/// What a module is, which decides what is worth watching in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A compiled program.
    Program,
    /// An interpreter. Its branches on data are mostly checks of types, and it always links the timers.
    Interpreter,
}

/// Meters and lowers a module that was linked against the C runtime.
pub fn lower(wasm: &[u8], role: Role) -> Rewritten {
    let functions = Functions::read_valid(wasm)?;
    let mut lowering = Lowering {
        first_global: 0,
        report_stack: functions.export("fuelrun_stack_grew")?,
        poll_timer: functions.export("fuelrun_poll_timer").ok().filter(|_| role == Role::Program),
        role,
    };
    rebuild(wasm, |payload, module| {
        match payload {
            Payload::MemorySection(memories) => {
                let pages = memories.clone().into_iter().next().transpose()?.map_or(0, |memory| memory.initial);
                module.section(&memory_section(pages.saturating_sub(NULL_GUARD / PAGE)))
            }
            Payload::GlobalSection(section) => {
                let mut globals = GlobalSection::new();
                RoundtripReencoder.parse_global_section(&mut globals, section.clone())?;
                lowering.first_global = globals.len();
                let kind = GlobalType { val_type: ValType::I64, mutable: true, shared: false };
                for start in [STACK_SIZE as i64, 0, ITERATIONS_BETWEEN_POLLS] {
                    globals.global(kind, &ConstExpr::i64_const(start));
                }
                module.section(&globals)
            }
            Payload::ExportSection(section) => {
                let mut exports = ExportSection::new();
                RoundtripReencoder.parse_export_section(&mut exports, section.clone())?;
                module.section(exports.export(cache_model::MISSES, ExportKind::Global, lowering.global(Global::Misses)))
            }
            Payload::CodeSectionStart { .. } => return write_code(module, &functions, Some(&lowering)).map(|()| true),
            Payload::DataSection(section) => module.section(&move_data(section, -(NULL_GUARD as i64))?),
            _ => return Ok(false),
        };
        Ok(true)
    })
}

/// The globals that are added, in order.
enum Global {
    StackMark,
    Misses,
    UntilPoll,
}

pub(super) struct Lowering {
    first_global: u32,
    report_stack: u32,
    poll_timer: Option<u32>,
    pub role: Role,
}

impl Lowering {
    fn global(&self, global: Global) -> u32 {
        self.first_global + global as u32
    }

    /// Writes the step that follows `before`.
    pub fn write(&self, body: &mut Body, step: &Step, before: &[Step]) -> Rewritten<()> {
        let [narrow, wide, length] = [Scratch::I32, Scratch::I64, Scratch::Length].map(|scratch| body.local(scratch));
        let guard_pages = (NULL_GUARD / PAGE) as i64;
        let code = &mut body.code();
        match step.operator {
            Operator::MemorySize { .. } => code.memory_size(0).i64_extend_i32_u().i64_const(guard_pages).i64_add(),
            // The host ends a run rather than refuse it memory, so this cannot return -1.
            Operator::MemoryGrow { .. } => narrow_length(code.local_set(length), length)
                .memory_grow(0)
                .i64_extend_i32_u()
                .i64_const(guard_pages)
                .i64_add(),
            Operator::MemoryCopy { .. } => {
                narrow_address(narrow_address(code.local_set(length).local_set(wide)).local_get(wide));
                narrow_length(code, length).memory_copy(0, 0)
            }
            Operator::MemoryFill { .. } => {
                narrow_address(code.local_set(length).local_set(narrow)).local_get(narrow);
                narrow_length(code, length).memory_fill(0)
            }
            Operator::GlobalSet { global_index: STACK_POINTER } if !is_epilogue(before) => {
                let mark = self.global(Global::StackMark);
                code.local_tee(wide).global_set(STACK_POINTER).local_get(wide).global_get(mark).i64_lt_s();
                body.rarely().local_get(wide).call(self.report_stack).global_set(mark).end();
                return Ok(());
            }
            _ => return self.write_plain(body, step),
        };
        Ok(())
    }

    fn write_plain(&self, body: &mut Body, step: &Step) -> Rewritten<()> {
        let mut access = Access::default();
        let instruction = access.instruction(step.operator.clone())?;
        if let Some(offset) = access.offset {
            let above = operand_above_address(&step.operator).map(|scratch| body.local(scratch));
            let code = &mut body.code();
            above.map(|local| code.local_set(local));
            if offset < NULL_GUARD {
                narrow_address(code)
            } else {
                code.i32_wrap_i64()
            };
            if step.miss_weight > 0 {
                cache_model::write_probe(body, self.global(Global::Misses), step.miss_weight.into());
            }
            above.inspect(|local| _ = body.code().local_get(*local));
        }
        instruction.encode(&mut body.bytes);
        if let (Operator::Loop { .. }, Some(poll)) = (&step.operator, self.poll_timer) {
            self.write_poll(body, poll);
        }
        Ok(())
    }

    fn write_poll(&self, body: &mut Body, poll: u32) {
        let left = self.global(Global::UntilPoll);
        body.code().global_get(left).i64_const(1).i64_sub().global_set(left).global_get(left).i64_eqz();
        let code = &mut body.rarely();
        code.global_get(STACK_POINTER)
            .global_get(STACK_POINTER)
            .i64_const(RED_ZONE)
            .i64_sub()
            .global_set(STACK_POINTER);
        // The count restarts first, since a handler may leave by `longjmp`.
        code.i64_const(ITERATIONS_BETWEEN_POLLS).global_set(left).call(poll).global_set(STACK_POINTER).end();
    }
}

/// An epilogue only raises the stack pointer.
fn is_epilogue(before: &[Step]) -> bool {
    matches!(before, [.., size, sum] if matches!((&size.operator, &sum.operator), (Operator::I64Const { value: 0.. }, Operator::I64Add)))
}

/// Finds an operator's memory argument, and takes the null guard out of its offset where it fits.
#[derive(Default)]
struct Access {
    offset: Option<u64>,
}

impl Reencode for Access {
    type Error = std::convert::Infallible;

    fn mem_arg(&mut self, argument: wasmparser::MemArg) -> Result<MemArg, reencode::Error> {
        self.offset = Some(argument.offset);
        // An offset past 4 GiB stays one that always traps.
        let offset = argument.offset.checked_sub(NULL_GUARD).unwrap_or(argument.offset).min(u32::MAX.into());
        Ok(MemArg { offset, align: argument.align.into(), memory_index: 0 })
    }
}

/// The scratch local for the operand that lies on top of an access's address, if one does.
fn operand_above_address(operator: &Operator) -> Option<Scratch> {
    use Operator::*;
    Some(match operator {
        I32Store { .. } | I32Store8 { .. } | I32Store16 { .. } => Scratch::I32,
        I64Store { .. } | I64Store8 { .. } | I64Store16 { .. } | I64Store32 { .. } => Scratch::I64,
        F32Store { .. } => Scratch::F32,
        F64Store { .. } => Scratch::F64,
        V128Store { .. } => Scratch::V128,
        V128Load8Lane { .. } | V128Load16Lane { .. } | V128Load32Lane { .. } | V128Load64Lane { .. } => Scratch::V128,
        V128Store8Lane { .. } | V128Store16Lane { .. } | V128Store32Lane { .. } | V128Store64Lane { .. } => {
            Scratch::V128
        }
        _ => return None,
    })
}

fn narrow_address<'a, 'b>(code: &'a mut InstructionSink<'b>) -> &'a mut InstructionSink<'b> {
    code.i32_wrap_i64().i32_const(-(NULL_GUARD as i32)).i32_add()
}

/// Saturates, so that a huge length fails instead of wrapping to a small one.
fn narrow_length<'a, 'b>(code: &'a mut InstructionSink<'b>, local: u32) -> &'a mut InstructionSink<'b> {
    code.local_get(local).i32_wrap_i64().i32_const(-1).local_get(local).i64_const(1 << 32).i64_lt_u().select()
}
