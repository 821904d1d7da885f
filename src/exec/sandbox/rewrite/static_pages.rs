//! Counts the pages of static data that a program writes to, since only those take memory on Linux.
//!
//! The kernel's own count depends on its page size and on huge pages, so the guest keeps one. The
//! host marks each static page in a map. A store looks its page up, and the first store to a marked
//! page clears the mark and counts down [`Counter::PagesLeft`], trapping when that runs out.

use std::collections::HashMap;

use wasm_encoder::BlockType;
use wasmparser::Operator;

use super::body::{Body, Scratch};
use super::counters::{Counter, Counters, PAGE_MAP};
use super::flow::Step;
use super::frames::STACK_POINTER;
use super::kind::Kind;
use super::memory_argument;
use crate::exec::sandbox::memory::SMALL_PAGE;

/// A program with no more static data than this is not watched, and all of its data counts. A native
/// C++ process takes about as much before it starts.
pub(super) const UNWATCHED_SIZE: u64 = 4 << 20;
/// A store this near to one that was just looked up is taken to be on the same page.
const NEARBY: u64 = 256;
/// A store this near to the stack pointer is taken to be on the stack.
const LARGEST_FRAME: u64 = 1 << 16;
const PAGE_BITS: i32 = SMALL_PAGE.ilog2() as i32;

/// A value, as a constant distance from some base.
#[derive(Clone, Copy)]
struct Address {
    base: Base,
    distance: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Base {
    Zero,
    StackPointer,
    /// What this local held when the current straight line of code began.
    Local(u32),
    /// The result of the step with this index.
    Step(usize),
}

/// Sets `may_touch_new_page` on each store that has to look up its page. The library's own
/// variables lie below `initialised_end`, and stores that name one directly are left out.
pub(super) fn analyse(steps: &mut [Step], initialised_end: u64) {
    let mut assignment_counts: HashMap<u32, u32> = HashMap::new();
    for step in steps.iter() {
        if let Operator::LocalSet { local_index } | Operator::LocalTee { local_index } = step.operator {
            *assignment_counts.entry(local_index).or_default() += 1;
        }
    }
    let mut operands: Vec<Address> = Vec::new();
    let mut locals: HashMap<u32, Address> = HashMap::new();
    let mut looked_up: Vec<Address> = Vec::new();
    for (at, step) in steps.iter_mut().enumerate() {
        let Some((taken, results)) = step.traits.arity.filter(|_| !step.traits.kind.ends_straight_line()) else {
            // Only a frame pointer, which is set once, is known to hold the same on every way to here.
            locals.retain(|local, value| value.base == Base::StackPointer && assignment_counts[local] == 1);
            operands.clear();
            looked_up.clear();
            continue;
        };
        let unknown = Address { base: Base::Step(at), distance: 0 };
        let mut inputs = [unknown; 4];
        for input in inputs[..taken as usize].iter_mut().rev() {
            *input = operands.pop().unwrap_or(unknown);
        }
        let [first, second, ..] = inputs;
        let result = match step.operator {
            Operator::I64Const { value } => Address { base: Base::Zero, distance: value },
            Operator::GlobalGet { global_index: STACK_POINTER } => Address { base: Base::StackPointer, distance: 0 },
            Operator::LocalGet { local_index } => {
                locals.get(&local_index).copied().unwrap_or(Address { base: Base::Local(local_index), distance: 0 })
            }
            Operator::LocalSet { local_index } | Operator::LocalTee { local_index } => {
                locals.insert(local_index, first);
                first
            }
            Operator::I64Add if second.base == Base::Zero => first.moved_by(second.distance),
            Operator::I64Sub if second.base == Base::Zero => first.moved_by(second.distance.wrapping_neg()),
            _ => unknown,
        };
        operands.extend(std::iter::repeat_n(result, results as usize));

        if step.traits.kind == Kind::Store {
            let offset = memory_argument(&step.operator).map_or(0, |argument| argument.offset);
            let target = first.moved_by(offset as i64);
            let is_known = match target.base {
                Base::StackPointer => target.distance.unsigned_abs() < LARGEST_FRAME,
                Base::Zero => (target.distance as u64) < initialised_end,
                _ => false,
            };
            step.may_touch_new_page = !is_known && !looked_up.iter().rev().take(8).any(|other| target.is_near(other));
            if step.may_touch_new_page {
                looked_up.push(target);
            }
        }
    }
}

impl Address {
    fn moved_by(self, distance: i64) -> Self {
        Self { base: self.base, distance: self.distance.wrapping_add(distance) }
    }

    fn is_near(&self, other: &Self) -> bool {
        self.base == other.base && self.distance.abs_diff(other.distance) < NEARBY
    }
}

/// Counts the page of a store at `offset` from the 32-bit address on the stack, and leaves the address there.
pub(super) fn write_store_check(body: &mut Body, counters: &Counters, offset: u64) {
    let (address, page) = (body.local(Scratch::Address), body.local(Scratch::Line));
    body.code().local_tee(address).i32_const(offset as i32).i32_add().i32_const(PAGE_BITS).i32_shr_u().local_set(page);
    write_page_check(body, counters, page);
    body.code().local_get(address);
}

/// Counts the pages of a range, whose 32-bit start and 64-bit length are in these locals.
pub(super) fn write_range_check(body: &mut Body, counters: &Counters, start: u32, length: u32) {
    const PAGE_COUNT: i32 = 1 << (32 - PAGE_BITS);
    let page = body.local(Scratch::Line);
    let code = &mut body.code();
    code.local_get(start).i32_const(PAGE_BITS).i32_shr_u().local_set(page).loop_(BlockType::Empty);
    write_page_check(body, counters, page);
    // Go round again if the next page exists, and starts before the range ends.
    let code = &mut body.code();
    code.local_get(page).i32_const(1).i32_add().local_tee(page).i32_const(PAGE_COUNT).i32_lt_u();
    code.local_get(page).i32_const(PAGE_BITS).i32_shl().local_get(start).i32_sub().i64_extend_i32_u();
    code.local_get(length).i64_lt_u().i32_and().br_if(0).end();
}

fn write_page_check(body: &mut Body, counters: &Counters, page: u32) {
    let (map, pages_left) = (counters.table(PAGE_MAP), counters.global(Counter::PagesLeft));
    body.code().local_get(page).i32_load8_u(map);
    let code = &mut body.rarely();
    code.global_get(pages_left).i64_const(1).i64_sub().global_set(pages_left);
    // 0 divided by the count clears the mark, or traps if the count has run out. A call or another
    // branch here would cost the code around it registers.
    code.local_get(page).i64_const(0).global_get(pages_left).i64_div_u().i64_store8(map).end();
}
