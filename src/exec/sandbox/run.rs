//! Starts a guest, drives it to its end and reads off the outcome.

use std::any::Any;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use wasmtime::{Instance, Store, Trap};

use super::calls::{self, Stdin};
use super::host::{self, Backstop, CHECK_INTERVAL, Host};
use super::pipe::Pipe;
use super::rewrite::MISSES;
use super::{Guest, Layout, trap};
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
        self.instance = Some(instance);
        self.store.data_mut().memory = instance.get_memory(&mut self.store, "memory");
        self.store.data_mut().misses =
            instance.get_global(&mut self.store, MISSES).filter(|_| self.guest.layout == Layout::Lowered);
        if let Some(memory) = self.store.data().memory {
            self.store.data().account.locate(memory.data(&self.store), self.store.engine().get_memory_reservation());
        }
        if self.measure {
            calls::start_measuring(&mut self.store, instance);
        }
        self.store.fuel_async_yield_interval(Some(CHECK_INTERVAL))?;
        // wasmtime stops at zero, and a run that uses exactly its budget passes.
        self.store.set_fuel(self.store.data().budget + 1)?;
        instance.get_typed_func::<(), ()>(&mut self.store, entry)?.call_async(&mut self.store, ()).await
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
        let host = self.store.data();
        host.account.pages.release();
        let (budget, memory) = (host.budget, host.account.used());
        let used = match self.instance {
            Some(_) => (budget + 1 - self.store.get_fuel()?).saturating_add(host.account.debt),
            None => 0,
        };
        let measured = self.measure.then(|| calls::finish_measuring(&mut self.store, used));
        // Left out of what is measured, where the step at the cache's size would pass for a higher complexity.
        let used = used.saturating_add(host::cost_of_misses(&mut self.store));
        let mut host = self.store.into_data();
        let stderr = std::mem::take(&mut host.stderr.0).into_text();
        // The depth at which wasmtime's own stack ends differs between machines.
        let depends_on_machine = result.as_ref().is_err_and(|error| error.downcast_ref() == Some(&Trap::StackOverflow));
        let ending = match result.map_or_else(|error| trap::ending(error, &host, &stderr), |()| Ok(Ending::Success))? {
            // Growth that was refused is not owed.
            ending @ (Ending::MemoryLimit | Ending::Backstop) => ending,
            _ if used > budget => Ending::TimeLimit,
            ending => ending,
        };
        let fuel = used.min(budget);
        let cost = if depends_on_machine || ending == Ending::Backstop {
            Cost::default()
        } else {
            let nanoseconds = u128::from(fuel) * 1_000_000_000 / u128::from(host.rate);
            Cost { fuel: Some(fuel), seconds: Some(nanoseconds as f64 / 1e9), memory: Some(memory) }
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
