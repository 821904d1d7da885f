//! Charges a guest for its cache misses, which can be nine tenths of a program's native time.
//!
//! The model is a direct-mapped cache that sees only scattered loads. To keep it cheap, it follows
//! one line in [`SAMPLING`], picked by a hash so that no stride is favoured. A line's first visit
//! is free, so a program whose data fits pays nothing. A miss takes its fuel on the spot, so misses
//! stop a run at its limit as any other work does.

use super::body::{Body, Scratch};
use super::counters::{CACHE_TAGS, Counter, Counters};
use crate::exec::sandbox::meter::{self, SAMPLING};

const LINE: u32 = 64;
const CACHE: u32 = 1 << 20;
const SLOTS: u32 = CACHE / LINE / SAMPLING;
/// 2^32 over the golden ratio, which spreads neighbouring lines most evenly.
const SPREAD: u32 = 0x9e37_79b1;
const SAMPLED_BELOW: u32 = ((1 << 32) / SAMPLING as u64) as u32;

/// Looks at the 32-bit address on the stack, and leaves it there. One miss at this place costs `price`.
pub(super) fn write_probe(body: &mut Body, counters: &Counters, price: u32) {
    let [address, line, slot, tag] =
        [Scratch::Address, Scratch::Line, Scratch::Slot, Scratch::Tag].map(|scratch| body.local(scratch));
    let tags = counters.table(CACHE_TAGS);
    let miss_fuel = counters.global(Counter::MissFuel);
    // A sampled miss stands for all those that the sample leaves out.
    let fuel = price * SAMPLING;

    let code = &mut body.code();
    code.local_tee(address).i32_const(LINE.ilog2() as i32).i32_shr_u().i32_const(SPREAD as i32).i32_mul();
    code.local_tee(line).i32_const(SAMPLED_BELOW as i32).i32_lt_u();
    let code = &mut body.rarely();
    code.local_get(line).i32_const((SAMPLED_BELOW / SLOTS).ilog2() as i32).i32_shr_u().i32_const(2).i32_shl();
    code.local_tee(slot).i32_load(tags).local_set(tag);
    code.local_get(slot).local_get(line).i32_store(tags);
    // It is a miss if the slot was in use, and for another line.
    code.local_get(tag).local_get(line).i32_xor().i32_const(0).local_get(tag).select();
    let code = &mut body.rarely();
    meter::write_charge(code, fuel);
    code.global_get(miss_fuel).i64_const(fuel.into()).i64_add().global_set(miss_fuel);
    code.end().end().local_get(address);
}
