//! Names a solution's complexity from exact counts at growing sizes.

mod class;
mod fit;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use bytes::Bytes;
use serde::Serialize;

pub use class::{Class, declared_in};
pub use fit::Fit;

use super::parallel::{GO_ON, STOP, in_order};
use super::{Event, Observer, generator_arguments};
use crate::exec::{Ending, Executable, Input, Invocation, Limits, Sink};
use crate::judge::describe;
use crate::{Result, invalid};

/// Reported time for one run, unless the user gives a limit.
pub const BUDGET: Duration = Duration::from_millis(250);
/// From 2^30 on, Python computes in two digits, which is a step in cost and no growth.
const LARGEST_SIZE: u64 = 1 << 29;
const LARGEST_INPUT: u64 = 4 << 20;
/// An input this short spells its size out, and need not grow with it.
const SHORT_INPUT: u64 = 64;

/// One run.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Point {
    /// The size that the generator was asked for.
    pub n: u64,
    /// The input's size in bytes.
    pub input: u64,
    /// The output's size in bytes.
    pub output: u64,
    /// Fuel used by the measured part.
    pub fuel: u64,
    /// The most bytes that it had allocated at once.
    pub memory: u64,
}

/// A solution's measured complexity.
#[derive(Clone, Debug, Serialize)]
pub struct Estimate {
    /// In time.
    pub time: Fit,
    /// In space.
    pub space: Fit,
    /// The runs that these rest on.
    pub points: Vec<Point>,
    /// Whether only a marked region was measured.
    pub marked: bool,
    /// Why the sizes end where they do.
    pub stopped: String,
    /// Whose fault it is, if not one size could be measured.
    #[serde(skip)]
    pub blame: Option<Party>,
}

/// One of the two programs of an estimate.
#[derive(Clone, Copy, Debug)]
pub enum Party {
    /// The one that makes the inputs.
    Generator,
    /// The one that is measured.
    Solution,
}

/// Makes inputs by size, each once however many solutions use it.
pub struct Inputs<'a> {
    generator: &'a Executable,
    arguments: &'a [String],
    seed: u64,
    made: Mutex<BTreeMap<u64, Slot>>,
}

type Slot = Arc<OnceLock<Result<Bytes, Stop>>>;

/// Why a size gave no point.
#[derive(Clone)]
struct Stop {
    party: Party,
    reason: String,
    /// Larger sizes would cost more still, whereas after a failure they may work.
    is_budget: bool,
}

fn stop(party: Party, n: u64, outcome: &crate::exec::Outcome) -> Stop {
    let who = ["the generator", "the solution"][party as usize];
    let is_budget = outcome.ending.is_limit();
    let reason = match is_budget {
        true => format!("{who} reached its budget at n = {n}"),
        false => format!("{who} failed at n = {n}: {}", describe(outcome)),
    };
    Stop { party, reason, is_budget }
}

impl<'a> Inputs<'a> {
    /// `arguments` is a template with `{n}` and `{seed}`.
    pub fn new(generator: &'a Executable, arguments: &'a [String], seed: u64) -> Self {
        Self { generator, arguments, seed, made: Mutex::default() }
    }

    fn get(&self, n: u64, budget: Limits) -> Result<Result<Bytes, Stop>> {
        let slot = self.made.lock().unwrap().entry(n).or_default().clone();
        let mut failure = None;
        let input = slot.get_or_init(|| {
            let time = budget.time.max(BUDGET) * 2;
            let limits = Limits { time, output: Some(LARGEST_INPUT), speed: budget.speed, ..Limits::default() };
            let invocation = Invocation {
                arguments: generator_arguments(self.arguments, self.seed, n),
                seed: self.seed,
                limits,
                ..Invocation::default()
            };
            match self.generator.capture(&invocation, Bytes::new()) {
                Ok((outcome, input)) if outcome.ending == Ending::Success => Ok(input),
                Ok((outcome, _)) => Err(stop(Party::Generator, n, &outcome)),
                Err(error) => {
                    Err(Stop { party: Party::Generator, reason: failure.insert(error).to_string(), is_budget: true })
                }
            }
        });
        failure.map_or_else(|| Ok(input.clone()), Err)
    }
}

/// Every size up to 24, for exponential solutions, then steps of √2, then doubling.
fn sizes() -> impl Iterator<Item = u64> + Send {
    let middle = (10..=24).map(|half_steps| 2f64.powf(f64::from(half_steps) / 2.0).round() as u64);
    (1..=24).chain([26, 28]).chain(middle).chain((13..).map(|power| 1 << power)).take_while(|n| *n <= LARGEST_SIZE)
}

struct Counter(u64);

impl Sink for Counter {
    fn write(&mut self, bytes: &[u8]) {
        self.0 += bytes.len() as u64;
    }
}

/// Runs a solution once at each size, until it or the generator reaches its budget.
pub fn run(
    solution: &Executable,
    inputs: &Inputs,
    limits: Limits,
    workers: usize,
    observer: Observer,
) -> Result<Estimate> {
    if !solution.is_sandboxed() {
        return Err(invalid!("an estimate needs exact counts, which only the sandbox gives"));
    }
    let invocation = Invocation { limits, seed: inputs.seed, ..Invocation::default() }.measuring();
    let measure = |n| {
        let input = match inputs.get(n, limits)? {
            Ok(input) => input,
            Err(stop) => return Ok(Err(stop)),
        };
        let (outcome, Counter(output)) = solution.run(&invocation, Input::Bytes(input.clone()), Counter(0))?;
        Ok(match outcome.measured.filter(|_| outcome.ending == Ending::Success) {
            Some(cost) => Ok((
                Point { n, input: input.len() as u64, output, fuel: cost.fuel, memory: cost.bytes },
                blake3::hash(&input),
                cost.marked,
            )),
            None => Err(stop(Party::Solution, n, &outcome)),
        })
    };
    let (mut runs, mut stopped, mut failures) =
        (Vec::new(), format!("n = {LARGEST_SIZE} is the largest size tried"), 0);
    let (mut cap, mut blame) = (None, None);
    observer(Event::Started("measuring", None));
    in_order(workers, sizes(), measure, |result| {
        observer(Event::Stepped);
        match result {
            Ok(run) => {
                runs.push(run);
                failures = 0;
                cap = first_capped(&runs);
                if cap.is_some() { STOP } else { GO_ON }
            }
            Err(Stop { party, reason, is_budget: true }) => {
                (stopped, blame) = (reason, Some(party));
                STOP
            }
            // Many programs do not work for the smallest sizes, or for odd ones.
            Err(Stop { party, reason, is_budget: false }) => {
                (failures, blame) = (failures + 1, Some(party));
                stopped = if failures == 1 || runs.is_empty() { reason } else { stopped.clone() };
                if failures < if runs.is_empty() { 30 } else { 3 } { GO_ON } else { STOP }
            }
        }
    })?;
    let blame = blame.filter(|_| runs.is_empty());
    if let Some(cap) = cap {
        stopped = match runs[cap].0.n {
            _ if cap == 0 => "the input does not grow with n: the generator ignores or caps it".into(),
            n => format!("the input stops growing at about n = {n}: the generator caps it"),
        };
        runs.truncate(cap);
    }
    // A generator with a least size gives the same input below it.
    let repeats = runs.windows(2).take_while(|pair| pair[0].1 == pair[1].1).count();
    let marked = runs.last().is_some_and(|run| run.2);
    let points: Vec<_> = runs.iter().skip(repeats).filter(|run| run.2 == marked).map(|run| run.0).collect();
    let (mut time, mut space) = (fit::time(&points, &stopped), fit::space(&points, &stopped));
    if time.class.is_none() && points.last().is_some_and(|last| last.n == LARGEST_SIZE && last.input <= SHORT_INPUT) {
        time = Fit::unknown(
            "the input stays short and the counts follow no class; is the generator's first argument a size?".into(),
        );
        space = time.clone();
    }
    Ok(Estimate { time, space, points, marked, stopped, blame })
}

/// The first run of a stretch over which n has grown fourfold and the input has not.
fn first_capped(runs: &[(Point, blake3::Hash, bool)]) -> Option<usize> {
    let (last, digest, _) = runs.last().filter(|run| run.0.n >= 128)?;
    let is_same = |(point, other, _): &(Point, blake3::Hash, bool)| {
        other == digest || (last.input > SHORT_INPUT && point.input as f64 >= last.input as f64 * 0.93)
    };
    let first = runs.iter().rposition(|run| !is_same(run)).map_or(0, |different| different + 1);
    (runs[first].0.n * 4 <= last.n).then_some(first)
}
