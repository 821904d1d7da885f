//! Grades many submissions, as a stream.
//!
//! Every result is stored under a digest of all that it depends on. That one index is how identical
//! sources are judged once, and how a batch goes on after it was killed.

mod index;
mod problems;
pub mod queue;
mod submissions;
mod summary;

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use index::Index;
pub use index::remove_index;
pub use problems::{Problem, Problems};
pub use submissions::{Submission, count, from_folder, from_lines};
pub use summary::Summary;

use super::parallel::{GO_ON, in_order};
use super::{Event, Observer, Points, Score, SolutionResult};
use crate::exec::Speed;
use crate::judge::{CaseResult, Verdict};
use crate::program::{self, Blueprint, Builder};
use crate::{Error, Result};

/// What judging a submission gave, whoever submitted it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Judgement {
    verdict: Verdict,
    detail: Option<String>,
    cases: Vec<CaseResult>,
    /// Of the first failing case.
    evidence: Option<Box<crate::judge::Evidence>>,
}

impl Judgement {
    fn without_cases(verdict: Verdict, detail: String) -> Self {
        Self { verdict, detail: Some(detail), cases: Vec::new(), evidence: None }
    }

    fn may_not_recur(&self) -> bool {
        self.verdict == Verdict::JE
            || self.cases.iter().any(|case| case.verdict == Verdict::TLE && case.cost.fuel.is_none())
            || self.detail.as_deref().is_some_and(program::may_not_recur)
    }

    /// Builds a submission and runs it on every case, `workers` at once.
    pub fn of(builder: &Builder, blueprint: &Blueprint, problem: &Problem, workers: usize) -> Result<Self> {
        let solution = match builder.follow(String::new(), blueprint).map(|program| program.built) {
            Ok(Ok(solution)) => solution,
            Ok(Err(message)) => return Ok(Self::without_cases(Verdict::CE, message)),
            Err(Error::Invalid(reason) | Error::Toolchain(reason)) => {
                return Ok(Self::without_cases(Verdict::JE, reason.trim_start_matches(": ").into()));
            }
            Err(error) => return Err(error),
        };
        let (mut cases, mut evidence) = (Vec::new(), None);
        in_order(
            workers,
            problem.cases.iter(),
            |case| problem.judge.judge(&solution, case),
            |mut result| {
                evidence = evidence.take().or(result.evidence.take());
                cases.push(result);
                GO_ON
            },
        )?;
        Ok(Self { verdict: Verdict::overall(&cases), detail: None, cases, evidence })
    }
}

/// One line of the results.
#[derive(Clone, Debug, Serialize)]
pub struct Graded {
    /// The submission's id.
    pub id: serde_json::Value,
    /// Its problem's id.
    pub problem: serde_json::Value,
    /// Its verdict over all cases.
    pub verdict: Verdict,
    /// How many cases it passed.
    pub passed: usize,
    /// How many its problem has.
    pub total: usize,
    /// Its points, where groups carry any.
    #[serde(flatten)]
    pub score: Option<Score>,
    /// What its compiler printed, or why it could not be judged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// If not, its figures are not reproducible.
    pub sandboxed: bool,
    /// Its cases, in order.
    pub cases: Vec<CaseResult>,
    /// The speed that sandboxed runs were timed at.
    #[serde(skip_serializing_if = "Speed::is_reference")]
    pub speed: Speed,
    /// The version of this line's format.
    pub schema: u32,
    /// A short digest of the meter, since figures from different ones do not compare.
    pub meter: String,
}

impl Graded {
    /// A solution of `test` as a submission, so that both write the same files.
    pub fn of(solution: &SolutionResult, total: usize, report: &super::Report) -> Self {
        let SolutionResult { name, verdict, sandboxed, detail, score, cases, .. } = solution.clone();
        let (passed, schema, meter) = (solution.passed(), super::Report::SCHEMA, short_meter(&report.meter));
        Self {
            id: name.into(),
            problem: "".into(),
            verdict,
            passed,
            total,
            score,
            detail,
            sandboxed,
            cases,
            speed: report.speed,
            schema,
            meter,
        }
    }
}

/// An id as people read it: without JSON's quotes.
pub fn id_text(id: &serde_json::Value) -> String {
    id.as_str().map_or_else(|| id.to_string(), String::from)
}

/// A short name for a meter.
fn short_meter(meter: &str) -> String {
    blake3::hash(meter.as_bytes()).to_hex()[..12].into()
}

/// A batch to grade.
pub struct Grader<'a> {
    /// Builds the submissions.
    pub builder: &'a Builder,
    /// What they are judged on.
    pub problems: &'a Problems,
    /// The points that groups carry.
    pub points: &'a Points,
    /// The file that keeps results from run to run, if any should.
    pub index: Option<&'a Path>,
    /// Where to judge instead of here.
    pub queue: Option<&'a queue::Coordinator>,
}

enum Task {
    Judge(blake3::Hash, Blueprint, Arc<problems::Listed>),
    /// The index has it, or will have by its turn.
    Reuse(blake3::Hash),
    Settled(Option<blake3::Hash>, Judgement),
}

impl Grader<'_> {
    /// Grades the submissions, and hands `take` each result in their order.
    pub fn run(
        &self,
        submissions: impl Iterator<Item = Submission> + Send,
        observer: Observer,
        mut take: impl FnMut(&Graded) -> Result<()> + Send,
    ) -> Result<Summary> {
        let index = Mutex::new((Index::open(&self.builder.home, self.index)?, HashSet::new()));
        let meter = program::meter([]);
        // With fewer submissions than cores, each shares its cases among the rest.
        let spare = (self.builder.workers() / submissions.size_hint().1.unwrap_or(usize::MAX).max(1)).max(1);
        observer(Event::Started("grading", submissions.size_hint().1.map(|count| count as u64)));

        // In order, so that of several identical sources it is always the first that is judged.
        let plan = |submission: Submission| -> Result<_> {
            let Submission { id, problem, program, place } = submission;
            let listed = self.problems.find(&problem)?;
            let refuse = |verdict, reason| Task::Settled(None, Judgement::without_cases(verdict, reason));
            let mut toolchain = None;
            let task = match (program, &listed) {
                (Err((Verdict::JE, reason)), _) => refuse(Verdict::JE, format!("{place}: {reason}")),
                (_, Err(reason)) => refuse(Verdict::JE, format!("{place}: {reason}")),
                (Err((verdict, reason)), _) => refuse(verdict, reason),
                (Ok(blueprint), Ok(listed)) => match self.builder.identify(&blueprint) {
                    Ok((identity, version)) => {
                        toolchain = version;
                        let key = blake3::hash(
                            format!("{meter} {identity} {} {}", listed.digest, env!("CARGO_PKG_VERSION")).as_bytes(),
                        );
                        let (index, under_way) = &mut *index.lock().unwrap();
                        if index.contains(&key)? || !under_way.insert(key) {
                            Task::Reuse(key)
                        } else {
                            Task::Judge(key, blueprint, listed.clone())
                        }
                    }
                    Err(error) => refuse(Verdict::JE, format!("{place}: {error}")),
                },
            };
            Ok((id, problem, listed.ok(), toolchain, task))
        };
        let work = |planned: Result<_>| {
            let (id, problem, listed, toolchain, task) = planned?;
            let task = match (task, self.queue) {
                (Task::Judge(key, blueprint, listed), queue) => {
                    let problem = self.problems.load(&listed)?;
                    let judged = match queue {
                        Some(queue) => queue.judge(&key, &blueprint, &toolchain, &listed.digest, &problem),
                        None => Judgement::of(self.builder, &blueprint, &problem, spare),
                    };
                    Task::Settled(Some(key), judged?)
                }
                (task, _) => task,
            };
            Ok((id, problem, listed, toolchain, task))
        };
        let mut summary = Summary::new(meter.clone(), self.problems.speed(), self.problems.ids()?);
        let plain_meter = short_meter(&meter);
        let workers = self.queue.map_or(self.builder.workers(), |queue| queue.in_flight);
        in_order(
            workers,
            submissions.map(plan),
            work,
            |(id, problem, listed, toolchain, task): (_, _, Option<Arc<problems::Listed>>, Option<String>, _)| {
                let Judgement { verdict, detail, mut cases, evidence } = match task {
                    Task::Reuse(key) => {
                        summary.reused += 1;
                        index.lock().unwrap().0.get(&key)?
                    }
                    Task::Settled(None, judgement) => judgement,
                    Task::Settled(Some(key), judgement) => {
                        let (index, under_way) = &mut *index.lock().unwrap();
                        index.insert(key, &judgement)?;
                        under_way.remove(&key);
                        judgement
                    }
                    Task::Judge(..) => unreachable!("the worker has settled it"),
                };
                cases
                    .iter_mut()
                    .find(|case| case.verdict.is_failure())
                    .into_iter()
                    .for_each(|case| case.evidence.clone_from(&evidence));
                let names = listed.as_ref().map_or(&[][..], |listed| &listed.names);
                let graded = Graded {
                    passed: cases.iter().filter(|case| case.verdict == Verdict::AC).count(),
                    total: listed.as_ref().map_or(0, |listed| listed.total),
                    score: self.points.score(&cases, names.iter()),
                    sandboxed: !self.builder.native,
                    speed: summary.speed,
                    schema: super::Report::SCHEMA,
                    meter: if toolchain.is_some() {
                        short_meter(&program::meter([&toolchain]))
                    } else {
                        plain_meter.clone()
                    },
                    id,
                    problem,
                    verdict,
                    detail,
                    cases,
                };
                summary.add(&graded);
                observer(Event::Stepped);
                take(&graded).and(GO_ON)
            },
        )?;
        Ok(summary)
    }
}
