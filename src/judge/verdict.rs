//! What judging one case gives.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::compare::{Difference, Excerpt};
use crate::exec::{Cost, Ending, Outcome, Utterance};

/// The verdict on a case, or on a whole solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Verdict {
    /// Accepted.
    AC,
    /// Wrong answer.
    WA,
    /// Time limit exceeded.
    TLE,
    /// Memory limit exceeded.
    MLE,
    /// Output limit exceeded.
    OLE,
    /// Runtime error.
    RE,
    /// Compile error.
    CE,
    /// There was nothing to check against.
    SKIP,
    /// Judge error: a checker, a generator or a test file is at fault.
    JE,
}

impl Verdict {
    /// Whether the solution, or the judging, failed.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::AC | Self::SKIP)
    }

    /// The verdict on a solution: `JE` if any case has it, else the first failure.
    pub fn overall(cases: &[CaseResult]) -> Self {
        let first = |wanted: fn(Self) -> bool| cases.iter().map(|case| case.verdict).find(|verdict| wanted(*verdict));
        let found = first(|verdict| verdict == Self::JE).or(first(Self::is_failure));
        found.or(first(|verdict| verdict == Self::AC)).unwrap_or(Self::SKIP)
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(&format!("{self:?}"))
    }
}

/// A verdict and the reason for it.
#[derive(Debug)]
pub(super) struct Ruling {
    pub verdict: Verdict,
    pub detail: Option<String>,
    pub difference: Option<Difference>,
}

impl Ruling {
    pub const ACCEPTED: Self = Self { verdict: Verdict::AC, detail: None, difference: None };

    pub fn new(verdict: Verdict, detail: impl Into<String>) -> Self {
        Self { verdict, detail: Some(detail.into()), difference: None }
    }

    pub fn of_difference(difference: Option<Difference>) -> Self {
        difference.map_or(Self::ACCEPTED, |found| Self {
            verdict: Verdict::WA,
            detail: Some(found.detail.clone()),
            difference: Some(found),
        })
    }

    /// The ruling on a solution that did not end well.
    pub fn of_failure(outcome: &Outcome) -> Option<Self> {
        let verdict = match outcome.ending {
            Ending::Success => return None,
            Ending::Exit(..) | Ending::Crash(_) => Verdict::RE,
            Ending::TimeLimit | Ending::Overslept | Ending::Deadlock => Verdict::TLE,
            Ending::MemoryLimit => Verdict::MLE,
            Ending::OutputLimit => Verdict::OLE,
            Ending::Backstop => Verdict::JE,
        };
        Some(Self::new(verdict, describe(outcome)))
    }
}

/// The cause of a crash that shows as a plain exit code, as Python's and Go's do.
pub(super) fn crash_message(outcome: &Outcome) -> Option<&str> {
    let line = |start: &str| outcome.stderr.lines().find(|line| line.starts_with(start));
    match &outcome.ending {
        Ending::Exit(_, Some(cause)) => Some(cause),
        Ending::Exit(2, _) if line("goroutine ").is_some() => line("panic: ").or(line("fatal error: ")),
        // In the sandbox Python gives its cause itself, so such a line is a quotation.
        Ending::Exit(1, _) if outcome.cost.fuel.is_none() => {
            line("Traceback (most recent call last)").and(outcome.stderr.lines().last()).or(line("Exception in thread"))
        }
        _ => None,
    }
}

/// How a run ended, in a line.
pub fn describe(outcome: &Outcome) -> String {
    crash_message(outcome).map_or_else(|| outcome.ending.to_string(), |message| message.chars().take(400).collect())
}

/// One solution on one case.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaseResult {
    /// The case's name.
    pub name: String,
    /// The verdict.
    pub verdict: Verdict,
    /// What the run used.
    #[serde(flatten)]
    pub cost: Cost,
    /// The reason for the verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// The group that the case is in.
    #[serde(skip)]
    pub group: String,
    /// How it was checked, where that varies from case to case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The time that the program reported for itself, under `--timer`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timer: Option<f64>,
    /// The most bytes that it had allocated at once, if those were counted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allocated: Option<u64>,
    /// What a person needs in order to understand a failure.
    #[serde(skip)]
    pub evidence: Option<Box<Evidence>>,
    /// The whole output, if the judge was told to keep it.
    #[serde(skip)]
    pub output: Option<Bytes>,
}

impl CaseResult {
    /// The result of a run that nothing checks.
    pub fn of_run(name: &str, outcome: &Outcome) -> Self {
        let (verdict, detail) =
            Ruling::of_failure(outcome).map_or((Verdict::SKIP, None), |ruling| (ruling.verdict, ruling.detail));
        Self { cost: outcome.cost, detail, ..Self::without_run(name, verdict, "") }
    }

    /// A result for which nothing was run.
    pub fn without_run(name: impl Into<String>, verdict: Verdict, detail: impl Into<String>) -> Self {
        let (name, detail) = (name.into(), Some(detail.into()));
        Self {
            name,
            verdict,
            cost: Cost::default(),
            detail,
            group: String::new(),
            label: None,
            timer: None,
            allocated: None,
            evidence: None,
            output: None,
        }
    }
}

/// What is shown of a failure.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Evidence {
    /// The input's start.
    pub input: Excerpt,
    /// The answer and the output, where they differ.
    pub difference: Option<Difference>,
    /// The solution's standard error.
    pub stderr: String,
    /// What the solution, as the first side, and the interactor said.
    pub dialogue: Vec<Utterance>,
}
