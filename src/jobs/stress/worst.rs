//! Searches for the input that costs a solution most, by changing a generator's draws.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde::Serialize;

use super::{Finding, Stress};
use crate::Result;
use crate::exec::{Cost, Draw, Draws};
use crate::jobs::{Event, Observer, parallel};
use crate::judge::Verdict;

/// Changes tried side by side. It is fixed, so that the search does not depend on `--jobs`.
const BROOD: u64 = 8;

/// What to make large.
#[derive(Clone, Copy, Debug, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Resource {
    /// Time
    Fuel,
    /// Peak memory
    Memory,
}

impl Resource {
    pub(super) fn of(self, finding: &Finding) -> (u64, u64) {
        let Cost { fuel, seconds, memory } = finding.result.cost;
        let time = fuel.unwrap_or_else(|| (seconds.unwrap_or(0.0) * 1e9) as u64);
        // Memory moves in steps, and time shows the way between them.
        if matches!(self, Self::Fuel) { (time, 0) } else { (memory.unwrap_or(0), time) }
    }
}

/// The costliest input found.
#[derive(Debug, Serialize)]
pub struct Worst {
    /// What was made large.
    pub resource: Resource,
    /// The input.
    #[serde(flatten)]
    pub finding: Finding,
    /// What it costs.
    #[serde(flatten)]
    pub cost: Cost,
    /// What the costliest random round did.
    pub random: Cost,
}

impl Worst {
    pub(super) fn new(resource: Resource, finding: Finding) -> Self {
        Self { resource, cost: finding.result.cost, random: finding.result.cost, finding }
    }

    /// Tries about `attempts` changes, keeping each that costs more. It ends at an input that fails.
    pub(super) fn climb(&mut self, stress: &Stress, attempts: u64, observer: Observer) -> Result<()> {
        let seed = self.finding.seed;
        let (mut draws, mut random) =
            (stress.generate(seed, Draws::Record, None)?.draws, ChaCha8Rng::seed_from_u64(seed));
        let attempts = attempts.min(10_000);
        observer(Event::Started("searching", Some(attempts)));
        for _ in 0..attempts / BROOD {
            if draws.is_empty() || self.finding.verdict.is_failure() {
                break;
            }
            let tapes: Vec<_> = (0..BROOD).map(|_| mutated(&draws, &mut random)).collect();
            let brood = parallel::map(stress.workers, tapes.into_iter(), |tape| {
                let made = stress.generate(seed, Draws::Replay(tape), None)?;
                observer(Event::Stepped);
                Ok((stress.try_input(seed, made.input)?, made.draws))
            })?;
            for (finding, its_draws) in brood.into_iter().filter(|(finding, _)| finding.verdict != Verdict::JE) {
                let rank = |finding: &Finding| (finding.verdict.is_failure(), self.resource.of(finding));
                if rank(&finding) >= rank(&self.finding) {
                    (self.cost, self.finding, draws) = (finding.result.cost, finding, its_draws);
                }
            }
        }
        Ok(())
    }
}

/// The shapes that make algorithms slow: extremes, repeats and order.
fn mutated(draws: &[Draw], random: &mut ChaCha8Rng) -> Vec<u64> {
    let mut tape: Vec<_> = draws.iter().map(|draw| draw.value).collect();
    let start = if random.random_bool(0.3) {
        random.random_range(0..tape.len().min(4))
    } else {
        random.random_range(0..tape.len())
    };
    let end = [start + 1, random.random_range(start..tape.len()) + 1, tape.len()][random.random_range(0..3)];
    let (run, first) = (&mut tape[start..end], draws[start].value);
    match random.random_range(0..6) {
        0 => run.fill(u64::MAX),
        1 => run.fill(0),
        2 => run.fill(first),
        3 => run.sort_unstable(),
        4 => run.sort_unstable_by(|one, other| other.cmp(one)),
        _ => run.iter_mut().zip(&draws[start..]).for_each(|(value, draw)| *value = random.random_range(0..=draw.most)),
    }
    // A raised size needs more draws.
    tape.extend_from_within(tape.len() / 2..);
    tape
}
