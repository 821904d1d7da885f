//! What the judging commands return. Its JSON form is described in `docs/formats.md`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::estimate::{Estimate, declared_in};
use crate::exec::Speed;
use crate::judge::{CaseResult, Verdict};
use crate::program::{self, Program};

/// Solutions and their results.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    schema: u32,
    /// All that the figures depend on.
    pub meter: String,
    /// The speed that sandboxed runs were timed at.
    #[serde(skip_serializing_if = "Speed::is_reference")]
    pub speed: Speed,
    /// Each solution's results.
    pub solutions: Vec<SolutionResult>,
}

impl Report {
    /// The version of every JSON document that fuelrun prints.
    pub const SCHEMA: u32 = 1;

    /// `programs` are all that took part.
    pub fn new<'a>(
        programs: impl IntoIterator<Item = &'a Program>,
        speed: Speed,
        solutions: Vec<SolutionResult>,
    ) -> Self {
        Self {
            schema: Self::SCHEMA,
            meter: program::meter(programs.into_iter().map(|program| &program.toolchain)),
            speed,
            solutions,
        }
    }
}

/// One solution's results.
#[derive(Clone, Debug, Serialize)]
pub struct SolutionResult {
    /// Its name.
    pub name: String,
    /// Its verdict over all cases.
    pub verdict: Verdict,
    /// If not, its figures are not reproducible.
    pub sandboxed: bool,
    /// What its compiler printed, or why else it has no cases.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// Its points, where groups carry any.
    #[serde(flatten)]
    pub score: Option<Score>,
    /// The approach that its author names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approach: Option<String>,
    /// The complexity that its author declares.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub declared: Option<String>,
    /// Its cases, in order.
    pub cases: Vec<CaseResult>,
    /// The cases on which a native build behaves differently, under `--cross-check`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub native_differences: Option<Vec<CaseResult>>,
    /// How many cases `--fail-fast` left out.
    #[serde(skip)]
    pub not_run: usize,
    /// Its complexity, as measured.
    #[serde(flatten)]
    pub estimate: Option<Estimate>,
}

impl SolutionResult {
    /// The result of a program that has met no case yet.
    pub fn new(program: &Program) -> Self {
        let detail = program.built.as_ref().err().cloned();
        let verdict = if detail.is_some() { Verdict::CE } else { Verdict::SKIP };
        let (approach, declared) =
            program.blueprint.as_ref().map(|blueprint| declared_in(blueprint.main_text())).unwrap_or_default();
        Self { verdict, detail, approach, declared, ..Self::named(program.name.clone(), program.sandboxed) }
    }

    /// An empty result.
    pub fn named(name: String, sandboxed: bool) -> Self {
        Self {
            name,
            verdict: Verdict::SKIP,
            sandboxed,
            detail: None,
            score: None,
            approach: None,
            declared: None,
            cases: Vec::new(),
            native_differences: None,
            not_run: 0,
            estimate: None,
        }
    }

    /// How many cases it passed.
    pub fn passed(&self) -> usize {
        self.cases.iter().filter(|case| case.verdict == Verdict::AC).count()
    }

    /// Its fuel over all cases, if every one has a figure.
    pub fn fuel(&self) -> Option<u64> {
        self.cases.iter().try_fold(0u64, |total, case| Some(total.saturating_add(case.cost.fuel?)))
    }

    /// The seconds of each case that has a figure.
    pub fn seconds(&self) -> impl Iterator<Item = f64> {
        self.cases.iter().filter_map(|case| case.timer.or(case.cost.seconds))
    }

    /// The peak memory of each case that has a figure.
    pub fn memory(&self) -> impl Iterator<Item = u64> {
        self.cases.iter().filter_map(|case| case.cost.memory)
    }
}

/// How a group's points are earned.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scoring {
    /// Only by passing every case.
    #[default]
    AllOrNothing,
    /// In equal shares.
    PerCase,
}

/// A `[group.NAME]` section.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct GroupPoints {
    /// What the whole group is worth.
    pub points: f64,
    /// How that is earned.
    #[serde(default)]
    pub scoring: Scoring,
}

/// Points by group. A group takes in the folders beneath it.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Points(pub BTreeMap<String, GroupPoints>);

/// The points that a solution earned.
#[derive(Clone, Debug, Serialize)]
pub struct Score {
    /// In all.
    pub score: f64,
    /// Out of this many.
    pub max_score: f64,
    /// By group.
    pub groups: BTreeMap<String, f64>,
}

impl Points {
    fn covers(group: &str, case: &str) -> bool {
        case.strip_prefix(group).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// Fails if a group has no case among `names`: it is probably misspelt.
    pub fn check<'a>(&self, names: impl Iterator<Item = &'a String> + Clone) -> crate::Result<()> {
        let empty = self.0.keys().find(|group| !names.clone().any(|name| Self::covers(group, name)));
        empty.map_or(Ok(()), |group| {
            Err(crate::invalid!("fuelrun.toml gives points to the group `{group}`, which has no cases"))
        })
    }

    /// `None` if no group carries points. `names` are all the cases, including any that were not run.
    pub fn score<'a>(&self, cases: &[CaseResult], names: impl Iterator<Item = &'a String> + Clone) -> Option<Score> {
        let earned = |(group, worth): (&String, &GroupPoints)| {
            let total = names.clone().filter(|name| Self::covers(group, name)).count();
            let passed =
                cases.iter().filter(|case| case.verdict == Verdict::AC && Self::covers(group, &case.name)).count();
            let share = match worth.scoring {
                Scoring::PerCase => passed as f64 / total.max(1) as f64,
                Scoring::AllOrNothing => f64::from(passed == total && total > 0),
            };
            (group.clone(), worth.points * share)
        };
        let groups: BTreeMap<_, _> = self.0.iter().map(earned).collect();
        (!groups.is_empty()).then(|| Score {
            score: groups.values().sum(),
            max_score: self.0.values().map(|worth| worth.points).sum(),
            groups,
        })
    }
}
