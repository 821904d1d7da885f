//! fuelrun's own calls, which `runtimes/c/src/host.h` declares.

use wasmtime::{AsContextMut, Caller, Global, Instance, Linker, Store, WasmBacktrace};

use super::{View, metered};
use crate::exec::sandbox::host::Host;
use crate::exec::sandbox::memory::NULL_GUARD;
use crate::exec::sandbox::meter::{QUICK_CALL, THROW};
use crate::exec::sandbox::rewrite::counters::Counter;
use crate::exec::sandbox::trap::{self, Stop};
use crate::exec::{Draw, Draws, Measured};

/// Finding where a throw happened walks the whole stack, so only the first few are traced.
const TRACED_THROWS: u32 = 16;
const MOST_DRAWS: usize = 1 << 20;

/// The state of exact measuring. The whole run is one region until the guest marks its own.
#[derive(Default)]
pub struct Region {
    /// Where the guest's allocator counts its live and peak bytes.
    counters: Option<u32>,
    /// The guest's count of the fuel that its cache misses took, and what that was when last read.
    miss_counter: Option<Global>,
    miss_fuel: u64,
    depth: u32,
    /// Fuel, live bytes and stack at the region's start.
    start: (u64, u64, u64),
    total: Measured,
}

/// Memory grows, and the cache misses, only past some size: steps that would pass for a higher complexity.
fn without_growth(host: &Host, used: u64) -> u64 {
    used.saturating_sub(host.account.growth).saturating_sub(host.region.miss_fuel)
}

fn read_miss_fuel(mut store: impl AsContextMut<Data = Host>) {
    if let Some(counter) = store.as_context().data().region.miss_counter {
        let fuel = counter.get(&mut store).unwrap_i64();
        store.as_context_mut().data_mut().region.miss_fuel = fuel as u64;
    }
}

fn enter(host: &mut Host, memory: &mut View, used: u64) {
    let live = host.region.counters.and_then(|at| {
        let live = memory.get(at).ok()?;
        memory.put(at.checked_add(8)?, &live).ok()?;
        Some(u64::from_le_bytes(live))
    });
    host.region.start = (without_growth(host, used), live.unwrap_or(host.account.without_stack()), host.account.stack);
}

fn leave(host: &mut Host, memory: &mut View, used: u64) {
    let used = without_growth(host, used);
    let peak = host.region.counters.and_then(|at| memory.get(at.checked_add(8)?).ok()).map(u64::from_le_bytes);
    let Region { start: (fuel, live, stack), total, .. } = &mut host.region;
    let heap = peak.unwrap_or(host.account.without_stack()).saturating_sub(*live);
    total.fuel += used.saturating_sub(*fuel);
    total.bytes = total.bytes.max(heap.saturating_add(host.account.stack - *stack));
}

pub fn start_measuring(store: &mut Store<Host>, instance: Instance) {
    let address = instance.get_global(&mut *store, "__fuelrun_heap").and_then(|global| global.get(&mut *store).i64());
    store.data_mut().region.counters = address.map(|address| (address as u64).wrapping_sub(NULL_GUARD) as u32);
    store.data_mut().region.miss_counter = Some(Counter::MissFuel.find(&mut *store, instance));
    if let Some(memory) = store.data().memory {
        let (memory, host) = memory.data_and_store_mut(store);
        enter(host, &mut View::new(memory), 0);
    }
}

pub fn finish_measuring(store: &mut Store<Host>, used: u64) -> Measured {
    read_miss_fuel(&mut *store);
    let Host { memory, region, .. } = store.data();
    if let Some(memory) = memory.filter(|_| !region.total.marked || region.depth > 0) {
        let (memory, host) = memory.data_and_store_mut(&mut *store);
        leave(host, &mut View::new(memory), used);
    }
    store.data().region.total
}

fn draw(host: &mut Host, most: u64, drawn: u64) -> u64 {
    let value = match &host.draw_mode {
        Draws::Ignore => return drawn,
        Draws::Record => drawn,
        Draws::Replay(values) => values.get(host.draws.len()).map_or(0, |value| most.min(*value)),
    };
    if host.draws.len() < MOST_DRAWS {
        host.draws.push(Draw { most, value });
    }
    value
}

pub(super) fn define(linker: &mut Linker<Host>) -> wasmtime::Result<()> {
    type Guest<'a> = Caller<'a, Host>;
    linker
        .func_wrap("fuelrun", "fail", |cause: u32| -> wasmtime::Result<()> { Err(Stop::Failed(cause).into()) })?
        .func_wrap("fuelrun", "explain", |mut guest: Guest, text: u32, size: u32| {
            metered(&mut guest, THROW, |call| {
                let text = call.memory.bytes(text, size.min(500)).ok().map(|text| String::from_utf8_lossy(text));
                call.host.explanation = text.map(|text| match &call.host.alias {
                    Some(alias) => alias.restore_in(&text),
                    None => text.into(),
                });
            })
        })?
        .func_wrap("fuelrun", "note_throw", |mut guest: Guest| {
            let traced = (guest.data().throws < TRACED_THROWS).then(|| WasmBacktrace::capture(&guest));
            metered(&mut guest, THROW, |call| {
                call.host.throws = call.host.throws.saturating_add(1);
                call.host.thrower = traced.as_ref().and_then(trap::culprit);
            })
        })?
        .func_wrap("fuelrun", "stack_grew", |mut guest: Guest, pointer: i64| -> wasmtime::Result<i64> {
            Ok(metered(&mut guest, QUICK_CALL, |call| call.host.account.stack_grew(pointer))??)
        })?
        .func_wrap("fuelrun", "draw", |mut guest: Guest, most: u64, drawn: u64| {
            metered(&mut guest, QUICK_CALL / 10, |call| draw(call.host, most, drawn))
        })?
        .func_wrap("fuelrun", "region", |mut guest: Guest, inside: u32| {
            read_miss_fuel(&mut guest);
            metered(&mut guest, QUICK_CALL, |call| {
                let before = call.host.region.depth;
                call.host.region.depth = if inside != 0 { before.saturating_add(1) } else { before.saturating_sub(1) };
                call.host.region.total.marked |= inside != 0;
                match (before, call.host.region.depth) {
                    (0, 1) => enter(call.host, &mut call.memory, call.used + call.cost),
                    (1, 0) => leave(call.host, &mut call.memory, call.used),
                    _ => {}
                }
            })
        })?;
    Ok(())
}
