//! Counts a guest's cache misses, which can be nine tenths of a program's native time.
//!
//! The model is a direct-mapped cache that sees only scattered loads. To keep it cheap, it follows
//! one line in [`SAMPLING`], picked by a hash so that no stride is favoured. A line's first visit
//! is free, so a program whose data fits pays nothing.

use wasm_encoder::MemArg;

use super::body::{Body, Scratch};
use crate::exec::sandbox::meter::SAMPLING;

/// The global that holds the count, for the host.
pub(in crate::exec::sandbox) const MISSES: &str = "fuelrun_misses";
const LINE: u32 = 64;
const CACHE: u32 = 1 << 20;
const SLOTS: u32 = CACHE / LINE / SAMPLING;
/// 2^32 over the golden ratio, which spreads neighbouring lines most evenly.
const SPREAD: u32 = 0x9e37_79b1;
const SAMPLED_BELOW: u32 = ((1 << 32) / SAMPLING as u64) as u32;

/// Looks at the lowered address on the stack, and leaves it there. A miss adds `weight` to the global.
pub(super) fn write_probe(body: &mut Body, misses: u32, weight: i64) {
    let (address, line, slot) = (body.local(Scratch::I32), body.local(Scratch::Line), body.local(Scratch::Length));
    // The tags lie at the far end of the stack's reservation, which a guest may not reach.
    let tags = MemArg { offset: 0, align: 2, memory_index: 0 };
    let code = &mut body.code();
    code.local_tee(address).i32_const(LINE.ilog2() as i32).i32_shr_u().i32_const(SPREAD as i32).i32_mul();
    code.local_tee(line).i32_const(SAMPLED_BELOW as i32).i32_lt_u();
    let code = &mut body.rarely();
    code.local_get(line).i32_const((SAMPLED_BELOW / SLOTS).ilog2() as i32).i32_shr_u().i32_const(2).i32_shl();
    code.i64_extend_i32_u().local_set(slot);
    code.i64_const(weight).i64_const(0);
    code.local_get(slot).i32_wrap_i64().i32_load(tags).local_get(line).i32_xor().i32_const(0);
    code.local_get(slot).i32_wrap_i64().i32_load(tags).select();
    code.select().global_get(misses).i64_add().global_set(misses);
    code.local_get(slot).i32_wrap_i64().local_get(line).i32_store(tags);
    code.end().local_get(address);
}
