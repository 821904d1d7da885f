//! Clocks that advance with fuel, and sleep that only advances them, as far as the wall limit.

use wasmtime::Linker;
use wasmtime_wasi::p1::types::Errno;

use super::{Answer, Call, WASI, define_calls};
use crate::exec::sandbox::host::Host;
use crate::exec::sandbox::meter::{QUICK_CALL, SYSTEM_CALL};
use crate::exec::sandbox::trap::Stop;

const BILLION: u64 = 1_000_000_000;
/// The seed picks a second between the years 2001 and 2035, which a signed 32-bit time holds.
const FIRST_SECOND: u64 = BILLION;
const SECONDS: u64 = 1 << 30;
/// Added to the seed, so that the default of 0 gives no round time.
const SEED_OFFSET: u64 = 718_281_829;
const MOST_SUBSCRIPTIONS: u32 = 1024;

fn now(call: &Call, clock: u32) -> Answer<u64> {
    let (seed, slept) = (call.host.seed.wrapping_add(SEED_OFFSET), call.host.slept);
    let running = call.host.time_of(call.used).as_nanos() as u64;
    // Programs seed themselves from any clock and at any resolution, so all of them vary.
    let since_boot = seed % SECONDS * BILLION + seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) % BILLION;
    match clock {
        0 => Ok((FIRST_SECOND * BILLION + since_boot + running).saturating_add(slept)),
        1 => Ok((BILLION + since_boot + running).saturating_add(slept)),
        2 | 3 => Ok(running),
        _ => Err(Errno::Inval.into()),
    }
}

/// Files are always ready. With only clocks to wait for, time jumps to the first of them.
fn poll(call: &mut Call, subscriptions: u32, events: u32, count: u32) -> Answer<usize> {
    if !(1..=MOST_SUBSCRIPTIONS).contains(&count) {
        return Err(Errno::Inval.into());
    }
    let mut waits = Vec::new();
    for index in 0..count {
        let bytes: [u8; 48] = call.memory.get(subscriptions.saturating_add(48 * index))?;
        let word = |index: usize| u64::from_le_bytes(bytes.as_chunks().0[index]);
        let (user_data, kind, clock, timeout, is_absolute) =
            (word(0), bytes[8], word(2) as u32, word(3), bytes[40] & 1 != 0);
        let wait = match kind {
            0 if is_absolute => timeout.saturating_sub(now(call, clock)?),
            0 => timeout,
            _ => 0,
        };
        waits.push((wait, [user_data, u64::from(kind) << 16, 1, 0]));
    }
    call.cost += u64::from(count) * QUICK_CALL;
    let shortest = waits.iter().map(|(wait, _)| *wait).min().unwrap_or(0);
    call.host.slept = call.host.slept.saturating_add(shortest);
    if call.host.has_overslept(call.used) {
        return Err(Stop::Overslept.into());
    }
    let ready: Vec<_> = waits.iter().filter(|(wait, _)| *wait == shortest).map(|(_, event)| *event).collect();
    call.memory.put_words(events, ready.as_flattened())?;
    Ok(ready.len())
}

pub(super) fn define(linker: &mut Linker<Host>) -> wasmtime::Result<()> {
    define_calls! { linker, WASI, QUICK_CALL;
        clock_time_get(call, clock: u32, _precision: u64, out: u32) { call.memory.put_words(out, &[now(call, clock)?]) }
        clock_res_get(call, clock: u32, out: u32) {
            now(call, clock)?;
            call.memory.put_words(out, &[1])
        }
    }
    define_calls! { linker, WASI, SYSTEM_CALL;
        poll_oneoff(call, subscriptions: u32, events: u32, count: u32, out: u32) {
            let ready = poll(call, subscriptions, events, count)?;
            call.memory.put_u32(out, ready)
        }
    }
    Ok(())
}
