//! The calls that a guest can make.
//!
//! wasmtime-wasi is the base. Its files, clocks, entropy and sleep are the machine's, and it
//! charges no fuel, so each call that a working program makes is replaced here.

mod descriptors;
mod folders;
mod own;
mod process;
mod streams;
mod time;

use wasmtime::{Caller, Engine, Linker, Trap};
use wasmtime_wasi::p1::types::Errno;

pub(super) use descriptors::{Descriptors, Stdin};
pub(super) use own::{Region, finish_measuring, start_measuring};

use super::host::{CHECK_INTERVAL, Host};
use super::meter;
use super::trap::Stop;

const WASI: &str = "wasi_snapshot_preview1";

pub(super) fn linker(engine: &Engine) -> wasmtime::Result<Linker<Host>> {
    let mut linker = Linker::new(engine);
    wasmtime_wasi::p1::add_to_linker_sync(&mut linker, Host::wasi)?;
    linker.allow_shadowing(true);
    for define in [descriptors::define, folders::define, own::define, process::define, streams::define, time::define] {
        define(&mut linker)?;
    }
    Ok(linker)
}

/// A call's failure: one that the guest may handle, or one that ends it.
pub(super) enum Fault {
    Errno(Errno),
    Stop(wasmtime::Error),
}

impl From<Errno> for Fault {
    fn from(errno: Errno) -> Self {
        Self::Errno(errno)
    }
}

impl From<Stop> for Fault {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop.into())
    }
}

type Answer<T = ()> = Result<T, Fault>;

/// A guest's memory, in which a bad address is an errno.
struct View<'a>(&'a mut [u8]);

impl View<'_> {
    fn bytes(&mut self, at: u32, size: u32) -> Answer<&mut [u8]> {
        Ok(self.0.get_mut(at as usize..at as usize + size as usize).ok_or(Errno::Fault)?)
    }

    fn get<const N: usize>(&mut self, at: u32) -> Answer<[u8; N]> {
        Ok(std::array::from_fn({
            let bytes = self.bytes(at, N as u32)?;
            |index| bytes[index]
        }))
    }

    fn put(&mut self, at: u32, bytes: &[u8]) -> Answer {
        self.bytes(at, bytes.len() as u32)?.copy_from_slice(bytes);
        Ok(())
    }

    fn put_u32(&mut self, at: u32, value: usize) -> Answer {
        self.put(at, &(value as u32).to_le_bytes())
    }

    fn put_words(&mut self, at: u32, words: &[u64]) -> Answer {
        let place = self.bytes(at, 8 * words.len() as u32)?.chunks_exact_mut(8);
        place.zip(words).for_each(|(bytes, word)| bytes.copy_from_slice(&word.to_le_bytes()));
        Ok(())
    }
}

/// One call in progress.
struct Call<'a> {
    host: &'a mut Host,
    memory: View<'a>,
    /// Fuel used before this call.
    used: u64,
    /// What this call costs so far.
    cost: u64,
}

impl Call<'_> {
    fn moved(&mut self, bytes: usize) {
        self.cost += bytes as u64 * meter::BYTE_MOVED;
    }
}

/// Does a call's work and charges for it: the one place where the host takes fuel.
fn metered<T>(caller: &mut Caller<'_, Host>, cost: u64, work: impl FnOnce(&mut Call) -> T) -> wasmtime::Result<T> {
    let left = caller.get_fuel()?;
    let memory = caller.data().memory.expect("set before the guest starts");
    let (memory, host) = memory.data_and_store_mut(&mut *caller);
    let used = host.budget + 1 - left;
    let mut call = Call { host, memory: View(memory), used, cost };
    let answer = work(&mut call);
    let cost = call.cost + std::mem::take(&mut host.account.debt);
    // Setting the fuel restarts the count to the next pause, so a guest that keeps calling never pauses.
    if used >= host.next_check {
        host.next_check = used + CHECK_INTERVAL;
        host.backstop.check()?;
    }
    caller.set_fuel(left.saturating_sub(cost))?;
    if cost >= left { Err(Trap::OutOfFuel.into()) } else { Ok(answer) }
}

/// A metered call that returns an errno.
fn answer(caller: &mut Caller<'_, Host>, cost: u64, work: impl FnOnce(&mut Call) -> Answer) -> wasmtime::Result<i32> {
    match metered(caller, cost, work)? {
        Ok(()) => Ok(0),
        Err(Fault::Errno(errno)) => Ok(u16::from(errno).into()),
        Err(Fault::Stop(stop)) => Err(stop),
    }
}

/// Defines calls that return an errno, each as `name(call, parameters) body`.
macro_rules! define_calls {
    ($linker:ident, $module:expr, $cost:expr; $($name:ident($call:ident $(, $parameter:ident: $kind:ty)*) $body:block)*) => {$(
        $linker.func_wrap($module, stringify!($name), |mut caller: wasmtime::Caller<'_, Host> $(, $parameter: $kind)*| {
            super::answer(&mut caller, $cost, |$call| $body)
        })?;
    )*};
}
use define_calls;
