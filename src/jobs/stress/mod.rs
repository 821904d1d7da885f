//! Runs generated inputs until one fails, and then makes that one small.

mod distinct;
mod save;
mod shrink;
mod tape;
mod worst;

use std::time::{Duration, Instant};

use bytes::Bytes;
use serde::Serialize;

pub use save::save;
pub use worst::{Resource, Worst};

use super::parallel::{GO_ON, STOP, in_order};
use super::{Event, Observer, Report, generator_arguments};
use crate::exec::{Draw, Draws, Ending, Invocation, Speed};
use crate::judge::{Answer, Case, CaseResult, Checker, Judge, Verdict, describe, tidy};
use crate::program::{self, Program};
use crate::{Error, Result};

/// How many failures, or how many bytes of them, a result holds. Its count goes on.
const MOST_KEPT: (usize, usize) = (10_000, 64 << 20);

/// The programs of a stress test.
pub struct Stress<'a> {
    /// Its oracle is the brute solution. It must keep outputs.
    pub judge: &'a Judge,
    /// The solution under test.
    pub solution: &'a Program,
    /// Prints an input.
    pub generator: &'a Program,
    /// The template of the generator's arguments.
    pub arguments: &'a [String],
    /// Rejects illegal inputs.
    pub validator: Option<&'a Checker>,
    /// How many rounds run at once.
    pub workers: usize,
}

/// Which rounds to run.
#[derive(Clone, Copy)]
pub struct Rounds {
    /// The source of every round's seed.
    pub seed: u64,
    /// The most rounds.
    pub count: u64,
    /// The most time.
    pub duration: Option<Duration>,
    /// Runs the one round that has this seed instead.
    pub replay: Option<u64>,
    /// Whether to go on after a failure.
    pub keep_going: bool,
    /// Whether to make the failure small. It does not apply while going on.
    pub shrink: bool,
}

/// An input, and what became of it.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The seed of the round that it came from.
    pub seed: u64,
    /// The verdict.
    pub verdict: Verdict,
    /// The input.
    #[serde(serialize_with = "as_text")]
    pub input: Bytes,
    /// The brute solution's output.
    #[serde(serialize_with = "as_optional_text")]
    pub expected: Option<Bytes>,
    /// The solution's output.
    #[serde(serialize_with = "as_text")]
    pub actual: Bytes,
    /// The reason for the verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// What the brute solution took, which counts as effort in shrinking.
    #[serde(skip)]
    pub brute_seconds: f64,
    /// How many tokens the round's input had, if this is a smaller one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shrunk_from: Option<usize>,
    /// The whole result.
    #[serde(skip)]
    pub result: CaseResult,
}

fn as_text<S: serde::Serializer>(bytes: &Bytes, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&String::from_utf8_lossy(bytes))
}

fn as_optional_text<S: serde::Serializer>(bytes: &Option<Bytes>, serializer: S) -> Result<S::Ok, S::Error> {
    bytes.as_ref().map(|bytes| String::from_utf8_lossy(bytes)).serialize(serializer)
}

impl Finding {
    /// How many tokens its input has.
    pub fn tokens(&self) -> usize {
        count_tokens(&self.input)
    }
}

fn count_tokens(input: &[u8]) -> usize {
    input.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty()).count()
}

/// What a stress test found.
#[derive(Debug, Serialize)]
pub struct StressResult {
    schema: u32,
    meter: String,
    #[serde(skip_serializing_if = "Speed::is_reference")]
    speed: Speed,
    /// The source of every round's seed.
    pub seed: u64,
    /// How many rounds were run.
    pub rounds: u64,
    /// About how many different inputs they had.
    pub distinct: u64,
    /// Whether every program ran in the sandbox.
    pub sandboxed: bool,
    /// Whether Ctrl-C ended it.
    pub interrupted: bool,
    /// How many rounds failed.
    pub failed: u64,
    /// The failures, up to a bound.
    pub failures: Vec<Finding>,
    /// The costliest input, under `--worst`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst: Option<Worst>,
}

/// A different seed below 2^31 for every round. Neighbours are unrelated, since some generators
/// give almost the same input for seeds that differ by one.
fn round_seed(seed: u64, round: u64) -> u64 {
    const MASK: u64 = (1 << 31) - 1;
    let start = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 33;
    // Each step is one-to-one on 31 bits.
    [0x2c1b_3c6d, 0x297a_2d39].into_iter().fold((start + round) & MASK, |mixed: u64, odd| {
        let mixed = (mixed * odd) & MASK;
        mixed ^ mixed >> 15
    })
}

/// What a generator made.
struct Generated {
    input: Result<Bytes, String>,
    draws: Vec<Draw>,
    fuel: u64,
}

impl Stress<'_> {
    fn generate(&self, seed: u64, draws: Draws, fuel: Option<u64>) -> Result<Generated> {
        let mut invocation = Invocation {
            seed,
            arguments: generator_arguments(self.arguments, seed, 0),
            ..self.judge.helper_invocation()
        };
        invocation.environment.extend((!matches!(draws, Draws::Ignore)).then(|| ("FUELRUN_DRAWS".into(), "1".into())));
        (invocation.draws, invocation.limits.fuel) = (draws, fuel);
        let (outcome, output) = self.generator.required("generator")?.run(
            &invocation,
            crate::exec::Input::Bytes(Bytes::new()),
            Vec::new(),
        )?;
        let input = match outcome.ending {
            Ending::Success => Ok(tidy(output).into()),
            _ => Err(format!("the generator {} failed: {}", self.generator.name, describe(&outcome))),
        };
        Ok(Generated { input, draws: outcome.draws, fuel: outcome.cost.fuel.unwrap_or(0) })
    }

    fn try_input(&self, seed: u64, input: Result<Bytes, String>) -> Result<Finding> {
        let mut case = Case {
            name: format!("seed {seed}"),
            file_name: "input".into(),
            input: input.clone().unwrap_or_default(),
            ..Case::default()
        };
        let fault = match (input, self.validator) {
            (Ok(_), Some(validator)) => validator.validate(&self.judge.helper_invocation(), &case)?,
            (input, _) => input.err(),
        };
        case.answer = fault.map_or(Answer::Missing, Answer::Faulty);
        let case = self.judge.prepare(case)?;
        let mut result = self.judge.judge(self.solution.required("solution")?, &case)?;
        if result.verdict == Verdict::SKIP && !self.judge.checkers.is_empty() {
            (result.verdict, result.detail) = (Verdict::JE, Some("the checker needs an answer; add --brute".into()));
        }
        let expected = if let Answer::Text(answer) = case.answer { Some(answer) } else { None };
        let (actual, detail) = (result.output.take().unwrap_or_default(), result.detail.clone());
        Ok(Finding {
            seed,
            verdict: result.verdict,
            input: case.input,
            expected,
            actual,
            detail,
            brute_seconds: case.oracle_seconds,
            shrunk_from: None,
            result,
        })
    }

    fn round(&self, seed: u64) -> Result<Finding> {
        self.try_input(seed, self.generate(seed, Draws::Ignore, None)?.input)
    }

    /// Runs the rounds. `on_failure` sees every failure as it is found, before any shrinking. With
    /// `worst`, it then searches for the input that costs most. An interruption is no error: the
    /// result has what was found.
    pub fn run(
        &self,
        rounds: Rounds,
        worst: Option<Resource>,
        observer: Observer,
        mut on_failure: impl FnMut(&Finding) -> Result<()> + Send,
    ) -> Result<StressResult> {
        let programs = || {
            [self.solution, self.generator]
                .into_iter()
                .chain(self.judge.helpers())
                .chain(self.validator.map(|validator| &validator.program))
        };
        let (meter, sandboxed) =
            (program::meter(programs().map(|program| &program.toolchain)), programs().all(|program| program.sandboxed));
        let mut result = StressResult {
            schema: Report::SCHEMA,
            meter,
            speed: self.judge.rules.limits.speed,
            seed: rounds.seed,
            rounds: 0,
            distinct: 0,
            sandboxed,
            interrupted: false,
            failed: 0,
            failures: Vec::new(),
            worst: None,
        };
        let count = if rounds.replay.is_some() { 1 } else { rounds.count };
        observer(Event::Started("stressing", rounds.duration.is_none().then_some(count)));
        let (started, mut inputs, mut kept, mut costliest) =
            (Instant::now(), distinct::Distinct::default(), 0, None::<Finding>);
        let seeds = (0..count).map(|round| rounds.replay.unwrap_or_else(|| round_seed(rounds.seed, round)));
        let work = |seed| self.round(seed).map(|finding| (blake3::hash(&finding.input), finding));
        let ended = in_order(self.workers, seeds, work, |(digest, mut finding)| {
            result.rounds += 1;
            inputs.insert(digest);
            observer(Event::Stepped);
            if finding.verdict.is_failure() {
                result.failed += 1;
                on_failure(&finding)?;
                let is_last = !rounds.keep_going || finding.verdict == Verdict::JE;
                kept += finding.input.len() + finding.actual.len() + finding.expected.as_ref().map_or(0, Bytes::len);
                finding.result.evidence.take_if(|_| !is_last);
                if is_last || result.failures.is_empty() || (result.failures.len() < MOST_KEPT.0 && kept < MOST_KEPT.1)
                {
                    result.failures.push(finding);
                }
                if is_last {
                    return STOP;
                }
            } else if worst
                .is_some_and(|resource| costliest.as_ref().is_none_or(|best| resource.of(&finding) > resource.of(best)))
            {
                costliest = Some(finding);
            }
            if rounds.duration.is_some_and(|duration| started.elapsed() >= duration) { STOP } else { GO_ON }
        });
        result.distinct = inputs.estimate().min(result.rounds);
        result.worst = worst
            .zip(costliest)
            .filter(|_| result.failures.is_empty())
            .map(|(resource, finding)| Worst::new(resource, finding));
        let ended = ended.and_then(|()| match (&mut result.failures[..], &mut result.worst) {
            // A costly input is what shows a time or memory limit, so `--worst` leaves it large.
            ([failure], _)
                if rounds.shrink && !rounds.keep_going && worst.is_none() && failure.verdict != Verdict::JE =>
            {
                shrink::shrink(self, failure, observer)
            }
            (_, Some(worst)) => worst.climb(self, rounds.count, observer),
            _ => Ok(()),
        });
        if let Some(failure) = result.worst.take_if(|worst| worst.finding.verdict.is_failure()) {
            (result.failed, result.failures) = (1, vec![failure.finding]);
        }
        result.interrupted = matches!(ended, Err(Error::Interrupted));
        if result.interrupted { Ok(result) } else { ended.map(|()| result) }
    }
}
