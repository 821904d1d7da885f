//! Makes NaNs the same on every processor.
//!
//! Their bits are the one thing that WebAssembly leaves to the machine. Cranelift can replace each
//! result, which makes floating point three times as slow. Here only those results are replaced
//! whose bits could be seen: most go straight into more arithmetic.

use std::collections::{HashMap, HashSet};

use wasmparser::Operator;

use super::body::{Body, Scratch};
use super::flow::Step;
use super::kind::Floats;

/// Where a value may have got a NaN from.
#[derive(Clone, Copy)]
enum Origin {
    Step(usize, Floats),
    /// Whatever this local held when the current straight line of code began.
    Local(u32),
    Elsewhere,
}

/// Sets `nan_is_seen` wherever it cannot be ruled out.
pub(super) fn analyse(steps: &mut [Step]) {
    let (mut stack, mut assigned) = (Vec::new(), HashMap::new());
    // What locals carry from one straight line to another, and how it is used there.
    let (mut carried, mut uses) = (Vec::new(), HashSet::new());
    for at in 0..steps.len() {
        let (operator, traits) = (steps[at].operator.clone(), steps[at].traits);
        let mut consume = |origin, blindly_as: Option<Floats>| match origin {
            Origin::Step(maker, floats) => steps[maker].nan_is_seen |= blindly_as != Some(floats),
            Origin::Local(local) => _ = uses.insert((local, blindly_as)),
            Origin::Elsewhere => {}
        };
        match (operator, traits.arity.filter(|_| !traits.kind.ends_straight_line())) {
            (Operator::LocalGet { local_index }, _) => {
                stack.push(assigned.get(&local_index).copied().unwrap_or(Origin::Local(local_index)));
            }
            (Operator::LocalSet { local_index } | Operator::LocalTee { local_index }, Some((_, results))) => {
                let origin = stack.pop().unwrap_or(Origin::Elsewhere);
                assigned.insert(local_index, origin);
                stack.extend((results > 0).then_some(origin));
            }
            (_, Some((operands, results))) => {
                let taken = stack.drain(stack.len().saturating_sub(operands as usize)..);
                taken.for_each(|origin| consume(origin, traits.ignores_nan_bits));
                let origin = traits.makes_nan.map_or(Origin::Elsewhere, |floats| Origin::Step(at, floats));
                stack.extend(std::iter::repeat_n(origin, results as usize));
            }
            (_, None) => {
                stack.drain(..).for_each(|origin| consume(origin, None));
                for (local, origin) in std::mem::take(&mut assigned) {
                    match origin {
                        Origin::Step(maker, floats) => carried.push((local, maker, floats)),
                        copied => consume(copied, None),
                    }
                }
            }
        }
    }
    let ways = [None, Some(Floats::F32), Some(Floats::F64), Some(Floats::F32x4), Some(Floats::F64x2)];
    for (local, maker, floats) in carried {
        steps[maker].nan_is_seen |= ways.iter().any(|way| *way != Some(floats) && uses.contains(&(local, *way)));
    }
}

/// Replaces a NaN on the stack by the one that x86 makes, whose sign is set.
pub(super) fn write_replacement(body: &mut Body, floats: Floats) {
    const NAN_32: u32 = 0xffc0_0000;
    const NAN_64: u64 = 0xfff8 << 48;
    let value = body.local(match floats {
        Floats::F32 => Scratch::F32,
        Floats::F64 => Scratch::F64,
        Floats::F32x4 | Floats::F64x2 => Scratch::V128,
    });
    let code = &mut body.code();
    code.local_tee(value).local_get(value);
    match floats {
        Floats::F32 => code.f32_ne(),
        Floats::F64 => code.f64_ne(),
        Floats::F32x4 => code.f32x4_ne().v128_any_true(),
        Floats::F64x2 => code.f64x2_ne().v128_any_true(),
    };
    let code = &mut body.rarely();
    match floats {
        Floats::F32 => code.f32_const(wasm_encoder::Ieee32::new(NAN_32)),
        Floats::F64 => code.f64_const(wasm_encoder::Ieee64::new(NAN_64)),
        Floats::F32x4 => {
            code.i32_const(NAN_32 as i32).i32x4_splat().local_get(value);
            code.local_get(value).local_get(value).f32x4_ne().v128_bitselect()
        }
        Floats::F64x2 => {
            code.i64_const(NAN_64 as i64).i64x2_splat().local_get(value);
            code.local_get(value).local_get(value).f64x2_ne().v128_bitselect()
        }
    };
    code.local_set(value).end().local_get(value);
}
