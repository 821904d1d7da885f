//! Turns a linked wasm64 module into one with a 32-bit memory, which needs no bounds checks.
//! Pointers and `long` stay 64-bit. On the way it gains two things that a native program has:
//!
//! - Every address moves down by the null guard, so a null pointer wraps out of the memory and traps.
//! - Wherever the stack pointer passes its low-water mark, the host is told, so the stack is
//!   accounted and cannot overflow silently.

use rayon::prelude::*;
use wasm_encoder::reencode::{self, Reencode, RoundtripReencoder};
use wasm_encoder::{
    BlockType, CodeSection, ConstExpr, Encode, Function, GlobalSection, GlobalType, InstructionSink, MemArg, ValType,
};
use wasmparser::{FunctionBody, Operator, Payload};

use super::{Functions, PAGE, Rewritten, Unusable, memory_section, move_data, rebuild};
use crate::exec::sandbox::memory::{NULL_GUARD, STACK_SIZE};

/// The linker makes the stack pointer the first global.
const STACK_POINTER: u32 = 0;
/// Scratch locals added to each function, to reach an address under other operands.
const SCRATCH: [ValType; 6] = [ValType::I32, ValType::I64, ValType::F32, ValType::F64, ValType::V128, ValType::I64];

/// Lowers a module that was linked against the C runtime.
pub fn lower(wasm: &[u8]) -> Rewritten {
    let functions = Functions::read(wasm)?;
    let mut stack = StackWatch { mark: 0, report: functions.export("fuelrun_stack_grew")? };
    rebuild(wasm, |payload, module| {
        match payload {
            Payload::MemorySection(memories) => {
                let pages = memories.clone().into_iter().next().transpose()?.map_or(0, |memory| memory.initial);
                module.section(&memory_section(pages.saturating_sub(NULL_GUARD / PAGE)))
            }
            Payload::GlobalSection(section) => {
                let mut globals = GlobalSection::new();
                RoundtripReencoder.parse_global_section(&mut globals, section.clone())?;
                stack.mark = globals.len();
                let kind = GlobalType { val_type: ValType::I64, mutable: true, shared: false };
                module.section(globals.global(kind, &ConstExpr::i64_const(STACK_SIZE as i64)))
            }
            Payload::CodeSectionStart { .. } => {
                let lowered =
                    functions.defined.par_iter().map(|(parameters, body)| lower_function(*parameters, body, stack));
                let mut code = CodeSection::new();
                for function in lowered.collect::<Rewritten<Vec<_>>>()? {
                    code.function(&function);
                }
                module.section(&code)
            }
            Payload::DataSection(section) => module.section(&move_data(section, -(NULL_GUARD as i64))?),
            _ => return Ok(false),
        };
        Ok(true)
    })
}

#[derive(Clone, Copy)]
struct StackWatch {
    /// The global that holds the low-water mark.
    mark: u32,
    /// The function that reports a new one.
    report: u32,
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
fn operand_above_address(operator: &Operator) -> Option<u32> {
    use Operator::*;
    match operator {
        I32Store { .. } | I32Store8 { .. } | I32Store16 { .. } => Some(0),
        I64Store { .. } | I64Store8 { .. } | I64Store16 { .. } | I64Store32 { .. } => Some(1),
        F32Store { .. } => Some(2),
        F64Store { .. } => Some(3),
        V128Store { .. }
        | V128Load8Lane { .. }
        | V128Load16Lane { .. }
        | V128Load32Lane { .. }
        | V128Load64Lane { .. } => Some(4),
        V128Store8Lane { .. } | V128Store16Lane { .. } | V128Store32Lane { .. } | V128Store64Lane { .. } => Some(4),
        _ => None,
    }
}

fn narrow_address<'a, 'b>(code: &'a mut InstructionSink<'b>) -> &'a mut InstructionSink<'b> {
    code.i32_wrap_i64().i32_const(-(NULL_GUARD as i32)).i32_add()
}

/// Saturates, so that a huge length fails instead of wrapping to a small one.
fn narrow_length<'a, 'b>(code: &'a mut InstructionSink<'b>, local: u32) -> &'a mut InstructionSink<'b> {
    code.local_get(local).i32_wrap_i64().i32_const(-1).local_get(local).i64_const(1 << 32).i64_lt_u().select()
}

fn lower_function(parameters: u32, body: &FunctionBody, stack: StackWatch) -> Rewritten<Function> {
    let (mut locals, mut scratch) = (Vec::new(), parameters);
    for group in body.get_locals_reader()? {
        let (count, kind) = group?;
        scratch = scratch
            .checked_add(count)
            .filter(|total| *total < 1 << 20)
            .ok_or_else(|| Unusable("a function has too many locals".into()))?;
        locals.push((count, RoundtripReencoder.val_type(kind)?));
    }
    locals.extend(SCRATCH.map(|kind| (1, kind)));
    let mut function = Function::new(locals);
    let (narrow, wide, length) = (scratch, scratch + 1, scratch + 5);
    let guard_pages = (NULL_GUARD / PAGE) as i64;
    let mut bytes = Vec::new();
    let mut recent = [Operator::Nop, Operator::Nop];
    for operator in body.get_operators_reader()? {
        let operator = operator?;
        let mut access = Access::default();
        let instruction = access.instruction(operator.clone())?;
        let code = &mut InstructionSink::new(&mut bytes);
        match operator {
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
            // An epilogue only raises the stack pointer.
            Operator::GlobalSet { global_index: STACK_POINTER }
                if !matches!(recent, [Operator::I64Const { value: 0.. }, Operator::I64Add]) =>
            {
                code.local_tee(wide).global_set(STACK_POINTER);
                code.local_get(wide).global_get(stack.mark).i64_lt_s().if_(BlockType::Empty);
                code.local_get(wide).call(stack.report).global_set(stack.mark).end()
            }
            _ => {
                if let Some(offset) = access.offset {
                    let above = operand_above_address(&operator).map(|slot| scratch + slot);
                    above.map(|local| code.local_set(local));
                    if offset < NULL_GUARD {
                        narrow_address(code)
                    } else {
                        code.i32_wrap_i64()
                    };
                    above.map(|local| code.local_get(local));
                }
                instruction.encode(&mut bytes);
                recent = [std::mem::replace(&mut recent[1], Operator::Nop), operator];
                continue;
            }
        };
        recent[1] = Operator::Nop;
    }
    function.raw(bytes);
    Ok(function)
}
