//! Which of the meter's prices a step pays.

use std::collections::HashMap;

use wasmparser::Operator::{I32DivS, I32DivU, I32RemS, I32RemU};

use super::flow::{Step, Wait, Way};
use super::kind::Kind;
use super::{Outline, Role};
use crate::exec::sandbox::meter::{GO_MISS, MISS, PRICES};

pub(super) fn of(step: &Step, role: Role) -> u32 {
    match (step.traits.kind, step.waits_for) {
        _ if step.is_free => 0,
        (Kind::Free | Kind::Boundary, _) => 0,
        (Kind::Integer, _) => PRICES.integer,
        (Kind::Vector, _) => PRICES.vector,
        (Kind::Multiply, _) => PRICES.multiply,
        (Kind::Divide, _) if step.by_constant && matches!(step.operator, I32DivS | I32DivU | I32RemS | I32RemU) => {
            PRICES.narrow_divide_by_constant
        }
        (Kind::Divide, _) if step.by_constant => PRICES.divide_by_constant,
        (Kind::Divide, _) => PRICES.divide,
        (Kind::Float, _) => PRICES.float,
        (Kind::FloatDivide, _) => PRICES.float_divide,
        (Kind::Load, Wait::Memory) => PRICES.chased_load,
        (Kind::Load, _) if step.miss_weight > 0 => PRICES.scattered_load,
        (Kind::Load, _) => PRICES.load,
        (Kind::Store, _) => PRICES.store,
        (Kind::Select, Wait::Nothing) => PRICES.select,
        (Kind::Select, _) => PRICES.select_on_data,
        // It never ends, and at its true price would take many times the limit to be stopped.
        (Kind::Jump, _) if step.spins && role != Role::Interpreter => PRICES.bulk,
        (Kind::Jump, _) => PRICES.jump,
        (Kind::Branch, _) if role == Role::Interpreter => PRICES.branch_in_interpreter,
        (Kind::Branch, Wait::Memory) if step.surprise.is_some() => PRICES.one_sided_branch_on_memory,
        (Kind::Branch, Wait::Memory) => PRICES.branch_on_memory,
        (Kind::Branch, Wait::Arithmetic) if step.surprise.is_none() => PRICES.branch_on_arithmetic,
        (Kind::Branch, _) => PRICES.branch,
        (Kind::Switch, _) => PRICES.switch,
        (Kind::Call, _) => PRICES.call,
        (Kind::IndirectCall, _) => PRICES.indirect_call,
        (Kind::Bulk, _) => PRICES.bulk,
    }
}

/// What a load costs besides, when it misses the cache.
pub(super) fn of_miss(step: &Step, role: Role) -> u32 {
    u32::from(step.miss_weight) * if role == Role::Go { GO_MISS } else { MISS }
}

/// What a branch costs besides, when it goes its rarer way.
pub(super) fn of_surprise(step: &Step) -> u32 {
    match (step.surprise, step.waits_for) {
        (None, _) => 0,
        (Some(Way::LeavesLoop | Way::EndsLoop), Wait::Nothing) => PRICES.counted_exit,
        (Some(_), _) => PRICES.misprediction,
    }
}

/// The routines of `runtimes/c/src/long_double`, each with the price of the instruction that it stands for.
pub(super) fn flat_functions(outline: &Outline) -> HashMap<u32, u32> {
    let groups = [
        ("addtf3 subtf3 multf3 floatditf floatsitf floatunditf floatunsitf extenddftf2", PRICES.long_float),
        ("eqtf2 netf2 lttf2 letf2 gttf2 getf2", PRICES.long_comparison),
        ("quad_add quad_multiply", PRICES.long_float),
        ("divtf3 quad_divide", PRICES.float_divide),
        ("sqrttf2 quad_sqrt", 3 * PRICES.float_divide),
    ];
    let names = groups.into_iter().flat_map(|(names, price)| names.split(' ').map(move |name| (name, price)));
    names.filter_map(|(name, price)| Some((outline.export(&format!("__{name}")).ok()?, price))).collect()
}
