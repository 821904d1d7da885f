//! Makes a failing input small. Whatever it tries, the generator made or the validator accepts.

use std::collections::HashSet;

use bytes::Bytes;

use super::{Finding, Stress, count_tokens, round_seed, tape};
use crate::Result;
use crate::exec::{Draw, Draws};
use crate::jobs::parallel::{GO_ON, STOP, in_order};
use crate::jobs::{Event, Observer};
use crate::judge::Verdict;

/// Effort is counted in runs and reported seconds, so the result is the same on every machine.
const MOST_ATTEMPTS: u32 = 6000;
const MOST_SECONDS: f64 = 15.0;
const MORE_SEEDS: u64 = 3000;

/// Smaller is simpler.
fn size(input: &[u8]) -> (usize, usize) {
    (count_tokens(input), input.len())
}

pub(super) struct Search<'a> {
    stress: &'a Stress<'a>,
    observer: Observer<'a>,
    /// The smallest failure yet. It is kept up to date, so an interruption loses nothing.
    best: &'a mut Finding,
    original_tokens: usize,
    /// The draws that make it.
    pub draws: Vec<Draw>,
    /// Replayed draws can send a generator's retry loop round for ever.
    generator_fuel: u64,
    passing: HashSet<blake3::Hash>,
    attempts: u32,
    seconds: f64,
}

pub(super) fn shrink(stress: &Stress, failure: &mut Finding, observer: Observer) -> Result<()> {
    observer(Event::Started("shrinking", None));
    let recorded = stress.generate(failure.seed, Draws::Record, None)?;
    let can_replay = !recorded.draws.is_empty() && recorded.input.as_ref() == Ok(&failure.input);
    let (original_tokens, generator_fuel) = (failure.tokens(), recorded.fuel.saturating_mul(4));
    let mut search = Search {
        stress,
        observer,
        best: failure,
        original_tokens,
        draws: recorded.draws,
        generator_fuel,
        passing: HashSet::new(),
        attempts: 0,
        seconds: 0.0,
    };
    if can_replay {
        return tape::simplify(&mut search);
    }
    search.try_more_seeds()?;
    if stress.validator.is_some() { search.cut() } else { Ok(()) }
}

impl Search<'_> {
    pub fn is_spent(&self) -> bool {
        self.attempts >= MOST_ATTEMPTS || self.seconds >= MOST_SECONDS
    }

    pub fn seed(&self) -> u64 {
        self.best.seed
    }

    fn adopt(&mut self, finding: Finding) -> bool {
        self.seconds += finding.result.cost.seconds.unwrap_or(1.0) + finding.brute_seconds;
        // Another kind of failure may be another fault.
        let still_fails = finding.verdict == self.best.verdict;
        if still_fails {
            *self.best = Finding { shrunk_from: Some(self.original_tokens), ..finding };
        }
        still_fails
    }

    /// Takes `input` as the best if it is no larger and still fails.
    fn offer(&mut self, input: Bytes) -> Result<bool> {
        if input == self.best.input {
            return Ok(true);
        }
        let digest = blake3::hash(&input);
        if size(&input) > size(&self.best.input) || self.passing.contains(&digest) {
            return Ok(false);
        }
        let adopted = self.adopt(self.stress.try_input(self.best.seed, Ok(input))?);
        self.passing.extend((!adopted).then_some(digest));
        Ok(adopted)
    }

    fn begin_attempt(&mut self) -> Result<bool> {
        (self.observer)(Event::Stepped);
        self.attempts += 1;
        crate::interrupt::check().map(|()| !self.is_spent())
    }

    /// Replays `values`. Returns whether they are now the best, and how many draws the generator made.
    pub fn replay(&mut self, values: Vec<u64>) -> Result<(bool, usize)> {
        if !self.begin_attempt()? {
            return Ok((false, self.draws.len()));
        }
        let made = self.stress.generate(self.best.seed, Draws::Replay(values), Some(self.generator_fuel))?;
        self.seconds += made.fuel as f64 / 1e11;
        let (count, Ok(input)) = (made.draws.len(), made.input) else { return Ok((false, self.draws.len())) };
        let order = |input: &[u8], draws: &[Draw]| {
            (size(input), draws.len(), draws.iter().map(|draw| draw.value).collect::<Vec<_>>())
        };
        let adopted = order(&input, &made.draws) < order(&self.best.input, &self.draws) && self.offer(input)?;
        if adopted {
            self.draws = made.draws;
        }
        Ok((adopted, count))
    }

    /// Keeps the smallest failure among many more rounds.
    fn try_more_seeds(&mut self) -> Result<()> {
        let (stress, first, bound) = (self.stress, self.best.seed, size(&self.best.input));
        let work = |round| {
            let seed = round_seed(first, round);
            let made = stress.generate(seed, Draws::Ignore, None)?;
            let smaller = made.input.ok().filter(|input| size(input) < bound);
            Ok((made.fuel, smaller.map(|input| stress.try_input(seed, Ok(input))).transpose()?))
        };
        // A native round takes milliseconds, and has no fuel to be counted in.
        let rounds = if stress.generator.sandboxed && stress.solution.sandboxed { MORE_SEEDS } else { MORE_SEEDS / 20 };
        in_order(stress.workers, 0..rounds, work, |(fuel, finding)| {
            (self.observer)(Event::Stepped);
            self.seconds += fuel as f64 / 4e10;
            match finding {
                Some(finding) if size(&finding.input) < size(&self.best.input) => _ = self.adopt(finding),
                finding => {
                    self.seconds += finding
                        .and_then(|finding| Some(finding.result.cost.seconds? + finding.brute_seconds))
                        .unwrap_or(0.0)
                }
            }
            if self.seconds < MOST_SECONDS / 2.0 { GO_ON } else { STOP }
        })
    }

    fn try_lines(&mut self, lines: &[Vec<String>]) -> Result<bool> {
        let text: String = lines.iter().map(|line| line.join(" ") + "\n").collect();
        Ok(self.begin_attempt()? && text.as_bytes() != self.best.input && self.offer(text.into())?)
    }

    /// Removes lines and tokens and lowers numbers, wherever the validator accepts the result.
    fn cut(&mut self) -> Result<()> {
        debug_assert_ne!(self.best.verdict, Verdict::JE);
        let mut improved = true;
        while std::mem::take(&mut improved) && !self.is_spent() {
            let parse = |input: &[u8]| {
                String::from_utf8_lossy(input)
                    .lines()
                    .map(|line| line.split_whitespace().map(String::from).collect())
                    .collect()
            };
            let mut lines: Vec<Vec<String>> = parse(&self.best.input);
            let mut step = 0;
            while !self.is_spent() {
                let Some(edit) = edits(&lines).nth(step) else { break };
                let mut accepted = false;
                for candidate in edit.candidates(&lines) {
                    if !accepted && self.try_lines(&candidate)? {
                        (lines, accepted, improved) = (candidate, true, true);
                    }
                }
                step += usize::from(!accepted);
            }
        }
        Ok(())
    }
}

enum Edit {
    /// Removes a run of lines.
    Lines(std::ops::Range<usize>),
    /// Removes a run of one line's tokens.
    Tokens(usize, std::ops::Range<usize>),
    /// Brings a number nearer to zero.
    Number(usize, usize),
}

/// Runs that tile `0..length`, the longest first.
pub(super) fn runs(length: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let widths = std::iter::successors(Some(length / 2), |width| Some(width / 2)).take_while(|width| *width > 0);
    widths.flat_map(move |width| (0..=length - width).step_by(width).map(move |start| start..start + width))
}

fn edits(lines: &[Vec<String>]) -> impl Iterator<Item = Edit> {
    let tokens =
        lines.iter().enumerate().flat_map(|(row, line)| runs(line.len()).map(move |run| Edit::Tokens(row, run)));
    let numbers =
        lines.iter().enumerate().flat_map(|(row, line)| (0..line.len()).map(move |column| Edit::Number(row, column)));
    runs(lines.len()).map(Edit::Lines).chain(tokens).chain(numbers)
}

impl Edit {
    /// The edit alone, then with each earlier number that could count what it removes lowered to match.
    fn candidates(&self, lines: &[Vec<String>]) -> Vec<Vec<Vec<String>>> {
        let mut edited = lines.to_vec();
        let (row, removed) = match self {
            Self::Lines(run) => (run.start, edited.drain(run.clone()).count()),
            Self::Tokens(row, run) => (*row, edited[*row].drain(run.clone()).count()),
            Self::Number(row, column) => {
                let number: i128 = lines[*row][*column].parse().unwrap_or(0);
                let smaller = [0, 1, number / 10, number / 2]
                    .into_iter()
                    .filter(|smaller| smaller.unsigned_abs() < number.unsigned_abs());
                return smaller.map(|smaller| with_token(lines, *row, *column, smaller)).collect();
            }
        };
        let headers =
            itertools::Itertools::dedup([0, row.saturating_sub(1)].into_iter()).filter(|header| *header < row);
        let counts = headers.flat_map(|header| {
            lines[header]
                .iter()
                .enumerate()
                .take(4)
                .filter_map(move |(column, token)| Some((header, column, token.parse::<usize>().ok()?)))
        });
        let recounted = counts.filter_map(|(header, column, count)| {
            Some(with_token(&edited, header, column, count.checked_sub(removed)?))
        });
        recounted.chain([edited.clone()]).collect()
    }
}

fn with_token(lines: &[Vec<String>], row: usize, column: usize, token: impl ToString) -> Vec<Vec<String>> {
    let mut lines = lines.to_vec();
    lines[row][column] = token.to_string();
    lines
}
