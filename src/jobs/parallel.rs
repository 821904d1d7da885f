//! Work on all cores, with results in order. So no result depends on the number of workers.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex};

use crate::{Error, Result, interrupt};

/// How far the workers may run ahead of one slow item. It bounds the results held back.
const WINDOW: u64 = 1024;

/// Whether to go on after a result.
pub type Flow = Result<ControlFlow<()>>;
pub const GO_ON: Flow = Ok(ControlFlow::Continue(()));
pub const STOP: Flow = Ok(ControlFlow::Break(()));

struct Delivery<R, F> {
    take: F,
    next: u64,
    waiting: BTreeMap<u64, Result<R>>,
    sleepers: usize,
    end: Option<Result<()>>,
}

/// Passes `work(item)` to `take` for each item in turn, until it says to stop or either fails.
///
/// The worker that completes the next result delivers it, so no other thread is woken for it.
pub fn in_order<T, R: Send>(
    workers: usize,
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> Result<R> + Sync,
    take: impl FnMut(R) -> Flow + Send,
) -> Result<()> {
    let workers = workers.min(items.size_hint().1.unwrap_or(usize::MAX));
    let items = Mutex::new((0u64..).zip(items.fuse()));
    let delivery = Mutex::new(Delivery { take, next: 0, waiting: BTreeMap::new(), sleepers: 0, end: None });
    let caught_up = Condvar::new();
    let worker = || loop {
        let Some((index, item)) = items.lock().unwrap().next() else { return };
        // The others would wait for ever for the result of one that panics.
        let result = catch_unwind(AssertUnwindSafe(|| interrupt::check().and_then(|()| work(item))));
        let result =
            result.unwrap_or_else(|_| Err(Error::Setup("a worker panicked, which is a fault in fuelrun".into())));
        let mut guard = delivery.lock().unwrap();
        let state = &mut *guard;
        state.waiting.insert(index, result);
        while let Some(result) = state.waiting.remove(&state.next).filter(|_| state.end.is_none()) {
            state.next += 1;
            state.end = match result.and_then(&mut state.take) {
                Ok(ControlFlow::Continue(())) => None,
                ended => Some(ended.map(drop)),
            };
        }
        if state.sleepers > 0 {
            caught_up.notify_all();
        }
        state.sleepers += 1;
        let mut state =
            caught_up.wait_while(guard, |state| state.end.is_none() && index >= state.next + WINDOW).unwrap();
        state.sleepers -= 1;
        if state.end.is_some() {
            return;
        }
    };
    if workers <= 1 {
        worker();
    } else {
        // A broadcast job cannot be stolen, so a worker never starts another's loop while it
        // waits for nested parallel work, such as Cranelift's.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(workers).stack_size(8 << 20).build();
        pool.map_err(|error| Error::Setup(format!("cannot start {workers} threads: {error}; lower --jobs")))?
            .broadcast(|_| worker());
    }
    delivery.into_inner().unwrap().end.unwrap_or(Ok(()))
}

/// All the results, in order.
pub fn map<T, R: Send>(
    workers: usize,
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let mut results = Vec::new();
    in_order(workers, items, work, |result| {
        results.push(result);
        GO_ON
    })?;
    Ok(results)
}
