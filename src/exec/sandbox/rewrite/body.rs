//! Writes a function anew: with the markers that carry its cost, with NaNs made the same on every
//! processor and, in a module that is being lowered, with what `lower` adds.

use std::collections::HashMap;

use rayon::prelude::*;
use wasm_encoder::reencode::{Reencode, RoundtripReencoder};
use wasm_encoder::{BlockType, BranchHint, BranchHints, CodeSection, Encode, Function, InstructionSink, ValType};
use wasmparser::{FunctionBody, Operator};

use super::flow::{self, Step, Wait, Way};
use super::inline::{self, Helper};
use super::lower::{Lowering, Role};
use super::{Functions, Rewritten, nan, price, unroll};
use crate::exec::sandbox::meter;

/// An interpreter's dispatch is one huge loop, in which every load looks scattered and few are.
const LARGEST_WATCHED: usize = 10_000;

/// The locals that are added to each function, in order.
#[derive(Clone, Copy)]
pub(super) enum Scratch {
    I32,
    I64,
    F32,
    F64,
    V128,
    Length,
    Line,
}

const SCRATCH: [ValType; 7] =
    [ValType::I32, ValType::I64, ValType::F32, ValType::F64, ValType::V128, ValType::I64, ValType::I32];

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
    functions: &Functions,
    lowering: Option<&Lowering>,
) -> Rewritten<()> {
    let helper = lowering.and_then(|_| Helper::find(functions));
    let flat = lowering.map(|_| price::flat_functions(functions)).unwrap_or_default();
    let context = Context { lowering, helper, flat };
    let written = functions.defined.par_iter().enumerate().map(|(index, (parameters, body))| {
        context.write_function(functions.imported + index as u32, parameters.len() as u32, body)
    });
    let (mut code, mut hints) = (CodeSection::new(), BranchHints::new());
    for (index, (function, rare)) in (functions.imported..).zip(written.collect::<Rewritten<Vec<_>>>()?) {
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
    lowering: Option<&'a Lowering>,
    helper: Option<Helper<'a>>,
    flat: HashMap<u32, u32>,
}

impl Context<'_> {
    fn write_function(&self, index: u32, parameters: u32, source: &FunctionBody) -> Rewritten<(Function, Vec<usize>)> {
        let (lowering, helper) = (self.lowering, self.helper.as_ref());
        let (mut locals, mut first_scratch) = (Vec::new(), parameters);
        for group in source.get_locals_reader()? {
            let (count, kind) = group?;
            first_scratch += count;
            locals.push((count, RoundtripReencoder.val_type(kind)?));
        }
        let mut steps = Vec::new();
        for operator in source.get_operators_reader()? {
            let operator = operator?;
            match helper.filter(|helper| helper.is_called_by(&operator)) {
                Some(helper) => steps.extend(helper.copy(first_scratch).map(Step::new)),
                None => steps.push(Step::new(operator)),
            }
        }
        locals.push((inline::LOCALS, ValType::I64));
        first_scratch += inline::LOCALS;
        locals.extend(SCRATCH.map(|kind| (1, kind)));
        flow::analyse(&mut steps, index, first_scratch as usize);
        let role = lowering.map_or(Role::Program, |lowering| lowering.role);
        if role == Role::Interpreter && steps.len() > LARGEST_WATCHED {
            steps
                .iter_mut()
                .filter(|step| step.miss_weight > 0)
                .for_each(|step| (step.miss_weight, step.waits_for) = (0, Wait::Nothing));
        }
        nan::analyse(&mut steps);
        let steps = unroll::unroll(&steps);

        let is_flat = self.flat.contains_key(&index);
        let (mut body, mut owed) = (Body { bytes: Vec::new(), first_scratch, rare: Vec::new() }, 0);
        for (at, step) in steps.iter().enumerate() {
            owed += match step.operator {
                _ if is_flat => 0,
                Operator::Call { function_index } if self.flat.contains_key(&function_index) => {
                    self.flat[&function_index]
                }
                _ => price::of(step, role),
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
            match lowering {
                Some(lowering) => lowering.write(&mut body, step, &steps[..at])?,
                None => RoundtripReencoder.instruction(step.operator.clone())?.encode(&mut body.bytes),
            }
            if let Some(floats) = step.traits.makes_nan.filter(|_| step.nan_is_seen) {
                nan::write_replacement(&mut body, floats);
            }
        }
        let mut function = Function::new(locals);
        let rare = body.rare.iter().map(|at| at + function.byte_len()).collect();
        function.raw(body.bytes);
        Ok((function, rare))
    }
}
