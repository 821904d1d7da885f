//! Writes a function anew: with the markers that carry its cost, with NaNs made the same on every
//! processor, with its frame and its cache misses counted and, in a module that is being lowered,
//! with what `lower` adds.

use std::collections::HashMap;

use rayon::prelude::*;
use wasm_encoder::reencode::{Reencode, RoundtripReencoder};
use wasm_encoder::{BlockType, BranchHint, BranchHints, CodeSection, Encode, InstructionSink, ValType};
use wasmparser::Operator;

use super::counters::Counters;
use super::flow::{self, Step, Wait, Way};
use super::frames::{self, Frame, Stack};
use super::inline::{self, Helper};
use super::lower::{self, Lowering};
use super::{Function, Outline, Rewritten, Role, cache_model, memory_argument, nan, price, static_pages, unroll};
use crate::exec::sandbox::meter;

/// An interpreter's dispatch is one huge loop, in which every load looks scattered and few are.
const LARGEST_WATCHED: usize = 10_000;

/// The locals that are added to each function, in the order of `SCRATCH`.
#[derive(Clone, Copy)]
pub(super) enum Scratch {
    I32,
    I64,
    F32,
    F64,
    V128,
    Length,
    /// The stack pointer as the function found it.
    EntryPointer,
    Address,
    Line,
    Slot,
    Tag,
}

const SCRATCH: [(u32, ValType); 7] = [
    (1, ValType::I32),
    (1, ValType::I64),
    (1, ValType::F32),
    (1, ValType::F64),
    (1, ValType::V128),
    (2, ValType::I64),
    (4, ValType::I32),
];

/// A function that is being written.
pub(super) struct Body {
    pub bytes: Vec<u8>,
    first_scratch: u32,
    /// Where each `if` stands that is seldom entered.
    rare: Vec<usize>,
}

impl Body {
    pub fn code(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.bytes)
    }

    pub fn local(&self, scratch: Scratch) -> u32 {
        self.first_scratch + scratch as u32
    }

    /// Opens an `if` that Cranelift is to keep off the hot path.
    pub fn rarely(&mut self) -> InstructionSink<'_> {
        self.rare.push(self.bytes.len());
        self.code().if_(BlockType::Empty);
        self.code()
    }
}

/// Adds the code section of a valid module to `module`, with its branch hints.
pub(super) fn write_code(
    module: &mut wasm_encoder::Module,
    outline: &Outline,
    role: Role,
    counters: Counters,
    lowering: Option<&Lowering>,
) -> Rewritten<()> {
    let context = Context {
        outline,
        role,
        counters,
        lowering,
        helper: lowering.and_then(|_| Helper::find(outline)),
        flat: lowering.map(|_| price::flat_functions(outline)).unwrap_or_default(),
        recursive: frames::find_recursive(outline)?,
    };
    let written = (0..outline.defined.len()).into_par_iter().map(|position| context.write_function(position));
    let (mut code, mut hints) = (CodeSection::new(), BranchHints::new());
    for (index, (function, rare)) in (outline.imported..).zip(written.collect::<Rewritten<Vec<_>>>()?) {
        code.function(&function);
        hints.function_hints(
            index,
            rare.into_iter().map(|at| BranchHint { branch_func_offset: at as u32, branch_hint_value: 0 }),
        );
    }
    module.section(&hints).section(&code);
    Ok(())
}

/// What every function of a module is written with.
struct Context<'a> {
    outline: &'a Outline<'a>,
    role: Role,
    counters: Counters,
    lowering: Option<&'a Lowering>,
    helper: Option<Helper<'a>>,
    flat: HashMap<u32, u32>,
    recursive: Vec<bool>,
}

impl<'a> Context<'a> {
    /// Writes the defined function at this position, and says where its rare branches are.
    fn write_function(&self, position: usize) -> Rewritten<(wasm_encoder::Function, Vec<usize>)> {
        let (index, source) = (self.outline.imported + position as u32, &self.outline.defined[position]);
        let mut variables = Vec::new();
        for kind in source.signature.params() {
            variables.push((1, RoundtripReencoder.val_type(*kind)?));
        }
        for group in source.body.get_locals_reader()? {
            let (count, kind) = group?;
            variables.push((count, RoundtripReencoder.val_type(kind)?));
        }
        let variable_count: u32 = variables.iter().map(|(count, _)| count).sum();
        let steps = self.analysed_steps(index, source, variable_count)?;

        let stack = self.lowering.map_or(Stack::Bounded, |lowering| Stack::Reported(lowering.report_stack));
        let catches = steps.iter().any(|step| matches!(step.operator, Operator::TryTable { .. }));
        let has_frame = self.recursive[position] || (catches && self.lowering.is_none());
        let frame = has_frame.then(|| Frame::new(stack, self.counters, &variables, catches));
        let mut body = Body { bytes: Vec::new(), first_scratch: variable_count + inline::LOCALS, rare: Vec::new() };
        if let Some(frame) = &frame {
            frame.write_start(&mut body, BlockType::FunctionType(self.outline.types.len() as u32 + source.type_index));
        }
        self.write_steps(&mut body, &steps, self.flat.contains_key(&index), frame.as_ref())?;
        if let Some(frame) = &frame {
            frame.write_end(&mut body);
        }

        let locals = [&variables[source.signature.params().len()..], &[(inline::LOCALS, ValType::I64)], &SCRATCH];
        let mut function = wasm_encoder::Function::new(locals.concat());
        let rare = body.rare.iter().map(|at| at + function.byte_len()).collect();
        function.raw(body.bytes);
        Ok((function, rare))
    }

    fn analysed_steps(&self, index: u32, source: &Function<'a>, variable_count: u32) -> Rewritten<Vec<Step<'a>>> {
        let mut steps = Vec::new();
        for operator in source.body.get_operators_reader()? {
            match (operator?, &self.helper) {
                // The meter's largest marker is a `nop`, so the module's own must go.
                (Operator::Nop, _) => {}
                (call, Some(helper)) if helper.is_called_by(&call) => {
                    steps.extend(helper.copy(variable_count).map(Step::new));
                }
                (operator, _) => steps.push(Step::new(operator)),
            }
        }
        flow::analyse(&mut steps, index, (variable_count + inline::LOCALS) as usize);
        // The cache model takes 32-bit addresses. A module that keeps a 64-bit memory is refused later.
        let keeps_wide_memory = self.lowering.is_none() && self.outline.memories.iter().any(|memory| memory.memory64);
        if keeps_wide_memory || (self.role == Role::Interpreter && steps.len() > LARGEST_WATCHED) {
            for step in steps.iter_mut().filter(|step| step.miss_weight > 0) {
                (step.miss_weight, step.waits_for) = (0, Wait::Nothing);
            }
        }
        if let Some(initialised_end) = self.lowering.and_then(|lowering| lowering.initialised_end) {
            static_pages::analyse(&mut steps, initialised_end);
        }
        nan::analyse(&mut steps);
        Ok(unroll::unroll(&steps))
    }

    /// The steps of a flat function are free, since its callers pay one price for all of it.
    fn write_steps(&self, body: &mut Body, steps: &[Step], is_flat: bool, frame: Option<&Frame>) -> Rewritten<()> {
        let mut owed = 0;
        for (at, step) in steps.iter().enumerate() {
            owed += match step.operator {
                _ if is_flat => 0,
                Operator::Call { function_index } if self.flat.contains_key(&function_index) => {
                    self.flat[&function_index]
                }
                _ => price::of(step, self.role),
            };
            if step.traits.kind.ends_straight_line() {
                meter::write_charge(&mut body.code(), std::mem::take(&mut owed));
            }
            if let (Some(Way::LeavesLoop), Operator::BrIf { relative_depth }) = (step.surprise, &step.operator) {
                body.code().if_(BlockType::Empty);
                meter::write_charge(&mut body.code(), price::of_surprise(step));
                body.code().br(relative_depth + 1).end();
                continue;
            }
            owed += price::of_surprise(step);
            if let Some(frame) = frame {
                frame.write_before(body, &step.operator);
            }
            self.write_operator(body, step, &steps[..at])?;
            if let Some(floats) = step.traits.makes_nan.filter(|_| step.nan_is_seen) {
                nan::write_replacement(body, floats);
            }
        }
        Ok(())
    }

    fn write_operator(&self, body: &mut Body, step: &Step, before: &[Step]) -> Rewritten<()> {
        if let Some(argument) = memory_argument(&step.operator)
            && (self.lowering.is_some() || step.miss_weight > 0)
        {
            return self.write_access(body, step, argument.offset);
        }
        if !self.lowering.is_some_and(|lowering| lowering.write(body, &self.counters, step, before)) {
            RoundtripReencoder.instruction(step.operator.clone())?.encode(&mut body.bytes);
        }
        if let (Operator::Loop { .. }, Some(lowering)) = (&step.operator, self.lowering) {
            lowering.write_poll(body, &self.counters);
        }
        Ok(())
    }

    /// Writes a load or a store, with all that looks at its address.
    fn write_access(&self, body: &mut Body, step: &Step, mut offset: u64) -> Rewritten<()> {
        let above = operand_above_address(&step.operator).map(|scratch| body.local(scratch));
        if let Some(local) = above {
            body.code().local_set(local);
        }
        if self.lowering.is_some() {
            offset = lower::write_address(body, offset);
        }
        if step.miss_weight > 0 {
            cache_model::write_probe(body, &self.counters, price::of_miss(step, self.role));
        }
        if step.may_touch_new_page {
            static_pages::write_store_check(body, &self.counters, offset);
        }
        if let Some(local) = above {
            body.code().local_get(local);
        }
        lower::write_access(body, &step.operator, offset)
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
