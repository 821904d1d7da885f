//! Starts a guest, drives it to its end and reads off the outcome.

use std::any::Any;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use wasmtime::{Instance, Store, Trap, Val};

use super::calls::{self, Stdin};
use super::host::{Backstop, CHECK_INTERVAL, Host};
use super::page_map::PageMap;
use super::pipe::Pipe;
use super::rewrite::counters::Counter;
use super::trap::{self, Stop};
use super::{Guest, Layout};
use crate::Result;
use crate::exec::{Cost, Ending, Input, Invocation, Outcome, Sink};

/// One guest's store, from before its start to after its end.
pub(super) struct Run<'a> {
    guest: &'a Guest,
    pub store: Store<Host>,
    pub instance: Option<Instance>,
    measure: bool,
}

impl<'a> Run<'a> {
    pub fn new(guest: &'a Guest, invocation: &Invocation, stdin: Stdin, stdout: Box<dyn Sink>) -> Self {
        let mut store = Store::new(guest.ready.module().engine(), Host::new(guest, invocation, stdin, stdout));
        store.limiter(|host| &mut host.account);
        Self { guest, store, instance: None, measure: invocation.measure }
    }

    async fn call(&mut self, entry: &str) -> wasmtime::Result<()> {
        // What instantiation burns depends on the machine, so the budget is set after it.
        self.store.set_fuel(u64::MAX)?;
        let instance = self.guest.ready.instantiate_async(&mut self.store).await?;
        self.open_account(instance)?;
        self.instance = Some(instance);
        if self.measure {
            calls::start_measuring(&mut self.store, instance);
        }
        self.store.fuel_async_yield_interval(Some(CHECK_INTERVAL))?;
        // wasmtime stops at zero, and a run that uses exactly its budget passes.
        self.store.set_fuel(self.store.data().budget + 1)?;
        let result = instance.get_typed_func::<(), ()>(&mut self.store, entry)?.call_async(&mut self.store, ()).await;
        // SAFETY: a call that has returned leaves its stack with the store, for the next call. One that
        // is dropped half-way gives its stack back to the pool, and never gets here.
        unsafe { self.store.data().call_stack.release() };
        result
    }

    /// Tells the account where the guest's memory is, and the guest's counters what its limit is.
    fn open_account(&mut self, instance: Instance) -> wasmtime::Result<()> {
        let store = &mut self.store;
        let memory = instance.get_memory(&mut *store, "memory").expect("a guest exports its memory");
        store.data_mut().memory = Some(memory);
        let is_lowered = self.guest.layout == Layout::Lowered;
        let (page_map, watched) = if is_lowered { PageMap::start(store, instance) } else { None }.unzip();
        let reservation = store.engine().get_memory_reservation();
        let kind = memory.ty(&*store);
        let maximum = kind.maximum().map_or(1 << 32, |pages| pages * kind.page_size()) as usize;
        let (bytes, host) = memory.data_and_store_mut(&mut *store);
        host.page_map = page_map;
        host.account.open(bytes, maximum, reservation, watched.unwrap_or_default())?;
        if is_lowered {
            return PageMap::settle(store, &[]);
        }
        let floor = store.data().account.stack_floor();
        Counter::FrameFloor.find(&mut *store, instance).set(store, Val::I64(floor))
    }

    /// Takes in what the guest has counted for itself since the last host call. It stops itself at
    /// a limit by a plain trap, so a limit that this finds passed is the true cause of `result`.
    fn close_account(&mut self, result: wasmtime::Result<()>) -> wasmtime::Result<()> {
        let Some(instance) = self.instance else { return result };
        PageMap::settle(&mut self.store, &[])?;
        let verdict = if self.guest.layout == Layout::Lowered {
            self.store.data().account.check()
        } else {
            let mark = Counter::StackMark.find(&mut self.store, instance).get(&mut self.store).unwrap_i64();
            self.store.data_mut().account.stack_grew(mark).map(drop)
        };
        match (result, verdict) {
            (Ok(()), Err(stop)) => Err(stop.into()),
            // As context, the limit keeps the trap's backtrace.
            (Err(error), Err(stop)) if error.is::<Trap>() || matches!(error.downcast_ref(), Some(Stop::Exit(_))) => {
                Err(error.context(stop))
            }
            (result, _) => result,
        }
    }

    /// Calls `entry`, with nobody to talk to.
    pub fn call_alone(&mut self, entry: &str) -> wasmtime::Result<()> {
        let mut backstop = self.store.data().backstop.clone();
        let pages = self.store.data().account.pages.clone();
        let mut call = pin!(self.call(entry));
        loop {
            if let Poll::Ready(result) = advance(call.as_mut(), &mut backstop) {
                return result;
            }
            pages.paused();
        }
    }

    pub fn finish(mut self, result: wasmtime::Result<()>) -> Result<(Outcome, Box<dyn Sink>)> {
        let result = self.close_account(result);
        let host = self.store.data();
        host.account.pages.release();
        let (budget, memory) = (host.budget, host.account.used());
        let used = match self.instance {
            Some(_) => (budget + 1 - self.store.get_fuel()?).saturating_add(host.account.debt),
            None => 0,
        };
        let measured = self.measure.then(|| calls::finish_measuring(&mut self.store, used));
        let mut host = self.store.into_data();
        let stderr = std::mem::take(&mut host.stderr.0).into_text();
        // The meter ends a deep run first, unless its real frames are several times what it reckons.
        // The depth at which wasmtime's own stack ends differs between machines.
        let depends_on_machine = result.as_ref().is_err_and(|error| error.downcast_ref() == Some(&Trap::StackOverflow));
        let ending = match result.map_or_else(|error| trap::ending(error, &host, &stderr), |()| Ok(Ending::Success))? {
            // Growth that was refused is not owed.
            ending @ (Ending::MemoryLimit | Ending::Backstop) => ending,
            _ if used > budget => Ending::TimeLimit,
            _ if host.has_overslept(used) => Ending::Overslept,
            ending => ending,
        };
        let fuel = used.min(budget);
        let cost = if depends_on_machine || ending == Ending::Backstop {
            Cost::default()
        } else {
            let seconds = host.time_of(fuel).as_nanos() as f64 / 1e9;
            Cost { fuel: Some(fuel), seconds: Some(seconds), memory: Some(memory) }
        };
        let files = host.files.into_written();
        let outcome = Outcome {
            ending,
            cost,
            stderr,
            files,
            draws: host.draws,
            measured,
            saw_end_of_input: host.saw_end_of_input,
        };
        Ok((outcome, host.stdout))
    }
}

/// Lets a guest run until it ends or pauses.
fn advance(
    call: Pin<&mut impl Future<Output = wasmtime::Result<()>>>,
    backstop: &mut Backstop,
) -> Poll<wasmtime::Result<()>> {
    match call.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Pending => backstop.check().map_or_else(|stop| Poll::Ready(Err(stop)), |()| Poll::Pending),
        ended => ended,
    }
}

impl Guest {
    /// Runs once, and hands `output` back with the outcome.
    pub fn run<S: Sink>(&self, invocation: &Invocation, input: Input, output: S) -> Result<(Outcome, S)> {
        let mut run = Run::new(self, invocation, Stdin::Given(input), Box::new(output));
        let result = run.call_alone("_start");
        let (outcome, output) = run.finish(result)?;
        Ok((outcome, *(output as Box<dyn Any>).downcast().expect("the sink that went in")))
    }
}

/// Runs two guests on this thread, each until it pauses, so that the order of events is fixed.
pub fn take_turns(sides: [(&Guest, &Invocation); 2], recorders: [impl Sink; 2]) -> Result<[Outcome; 2]> {
    let inputs = [Pipe::default(), Pipe::default()];
    let mut recorders = recorders.into_iter();
    let [mut first, mut second] = [0, 1].map(|side| {
        let output = (recorders.next(), inputs[1 - side].clone());
        Run::new(sides[side].0, sides[side].1, Stdin::Pipe(inputs[side].clone()), Box::new(output))
    });
    let mut backstop = first.store.data().backstop.clone();
    backstop.extend(&second.store.data().backstop);
    first.store.data_mut().backstop = backstop.clone();
    second.store.data_mut().backstop = backstop.clone();

    let mut calls = [Box::pin(first.call("_start")), Box::pin(second.call("_start"))];
    let mut results = [None, None];
    let is_stuck = |side: usize| Some(inputs[side].state()).is_some_and(|input| input.awaited && !input.is_readable());
    while results.iter().any(Option::is_none) {
        if is_stuck(0) && is_stuck(1) {
            inputs.iter().for_each(|input| input.state().deadlocked = true);
        }
        for side in 0..2 {
            if results[side].is_some() {
                continue;
            }
            let mut progress = calls[side].as_mut().poll(&mut Context::from_waker(Waker::noop()));
            // Reading the clock is a system call, so a pause for input does not do it.
            if progress.is_pending() && !inputs[side].state().awaited {
                progress = advance(calls[side].as_mut(), &mut backstop);
            }
            if let Poll::Ready(result) = progress {
                results[side] = Some(result);
                inputs[1 - side].state().closed = true;
            }
        }
    }
    drop(calls);
    let [one, other] = results.map(|result| result.expect("both have ended"));
    Ok([first.finish(one)?.0, second.finish(other)?.0])
}
