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

use std::ops::Range;

use wasmtime::{Caller, Engine, Linker, Trap};
use wasmtime_wasi::p1::types::Errno;

pub(super) use descriptors::{Descriptors, Stdin};
pub(super) use own::{Region, finish_measuring, start_measuring};

use super::host::{CHECK_INTERVAL, Host};
use super::meter;
use super::page_map::PageMap;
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
struct View<'a> {
    memory: &'a mut [u8],
    /// The addresses that the host has written to, kept only if the guest's static pages are watched.
    written: Option<Vec<Range<u64>>>,
}

impl<'a> View<'a> {
    fn new(memory: &'a mut [u8]) -> Self {
        Self { memory, written: None }
    }

    /// Whoever writes to the result must call [`Self::wrote`].
    fn bytes(&mut self, at: u32, size: u32) -> Answer<&mut [u8]> {
        Ok(self.memory.get_mut(at as usize..at as usize + size as usize).ok_or(Errno::Fault)?)
    }

    fn wrote(&mut self, at: u32, size: usize) {
        if let Some(written) = &mut self.written {
            written.push(u64::from(at)..u64::from(at) + size as u64);
        }
    }

    fn get<const N: usize>(&mut self, at: u32) -> Answer<[u8; N]> {
        Ok(std::array::from_fn({
            let bytes = self.bytes(at, N as u32)?;
            |index| bytes[index]
        }))
    }

    fn put(&mut self, at: u32, bytes: &[u8]) -> Answer {
        self.bytes(at, bytes.len() as u32)?.copy_from_slice(bytes);
        self.wrote(at, bytes.len());
        Ok(())
    }

    fn put_u32(&mut self, at: u32, value: usize) -> Answer {
        self.put(at, &(value as u32).to_le_bytes())
    }

    fn put_words(&mut self, at: u32, words: &[u64]) -> Answer {
        let place = self.bytes(at, 8 * words.len() as u32)?.chunks_exact_mut(8);
        place.zip(words).for_each(|(bytes, word)| bytes.copy_from_slice(&word.to_le_bytes()));
        self.wrote(at, 8 * words.len());
        Ok(())
    }
}

/// One call in progress.
struct Call<'a> {
    host: &'a mut Host,
    memory: View<'a>,
    /// Fuel used before this call, with what is still owed for growth.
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
    PageMap::settle(&mut *caller, &[])?;
    let memory = caller.data().memory.expect("set before the guest starts");
    let (memory, host) = memory.data_and_store_mut(&mut *caller);
    let used = host.budget + 1 - left + host.account.debt;
    host.call_stack.note_depth();
    let memory = View { memory, written: host.page_map.map(|_| Vec::new()) };
    let mut call = Call { host, memory, used, cost };
    let answer = work(&mut call);
    let Call { cost, memory: View { written, .. }, .. } = call;
    if let Some(written) = written {
        PageMap::settle(&mut *caller, &written)?;
    }
    let host = caller.data_mut();
    let cost = cost + std::mem::take(&mut host.account.debt);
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
        // What the call wrote may have taken the static data past the limit.
        Ok(()) => Ok(caller.data().account.check().map(|()| 0)?),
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
