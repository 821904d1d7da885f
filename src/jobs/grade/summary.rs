//! The totals of a batch, and pass@k.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Serialize;
use serde::ser::SerializeMap;

use super::{Graded, id_text};
use crate::exec::Speed;
use crate::jobs::Report;
use crate::judge::Verdict;

const USUAL_K: [u64; 9] = [1, 2, 3, 5, 10, 20, 50, 100, 1000];
/// How many judge errors are kept by id, so that memory does not grow with the batch.
const NAMED_JUDGE_ERRORS: usize = 100;

/// What a batch came to.
#[derive(Debug)]
pub struct Summary {
    /// All that its figures depend on.
    pub meter: String,
    /// The speed that sandboxed runs were timed at.
    pub speed: Speed,
    /// How many submissions got each verdict.
    pub verdicts: BTreeMap<Verdict, u64>,
    /// How many were not judged again, being repeats or done by an earlier run.
    pub reused: u64,
    /// The ids of the first submissions that got `JE`, and so are no samples.
    pub first_judge_errors: Vec<serde_json::Value>,
    /// Samples and accepted samples by problem.
    samples: HashMap<String, (u64, u64)>,
    /// Every problem of the batch, with or without samples.
    problems: HashSet<String>,
}

impl Summary {
    pub(super) fn new(meter: String, speed: Speed, problems: Vec<String>) -> Self {
        Self {
            meter,
            speed,
            verdicts: BTreeMap::new(),
            reused: 0,
            first_judge_errors: Vec::new(),
            samples: HashMap::new(),
            problems: problems.into_iter().collect(),
        }
    }

    pub(super) fn add(&mut self, graded: &Graded) {
        *self.verdicts.entry(graded.verdict).or_default() += 1;
        // A judge error says nothing about the sample.
        if graded.verdict == Verdict::JE {
            if self.first_judge_errors.len() < NAMED_JUDGE_ERRORS {
                self.first_judge_errors.push(graded.id.clone());
            }
            // With a tests folder, a problem is known only from the submissions that name it.
            if graded.total > 0 && !graded.problem.is_null() {
                self.problems.insert(id_text(&graded.problem));
            }
            return;
        }
        let (all, accepted) = self.samples.entry(id_text(&graded.problem)).or_default();
        *all += 1;
        *accepted += u64::from(graded.verdict == Verdict::AC);
    }

    /// How many submissions got `JE`, which pass@k leaves out.
    pub fn judge_errors(&self) -> u64 {
        self.verdicts.get(&Verdict::JE).copied().unwrap_or(0)
    }

    /// The ids of the problems that pass@k leaves out for want of a sample, in natural order.
    pub fn problems_without_samples(&self) -> Vec<&str> {
        let mut ids: Vec<_> = self.problems.iter().map(String::as_str).collect();
        ids.retain(|id| !self.samples.contains_key(*id));
        ids.sort_by(|one, other| natord::compare(one, other).then(one.cmp(other)));
        ids
    }

    /// How many submissions there were.
    pub fn total(&self) -> u64 {
        self.verdicts.values().sum()
    }

    /// How many problems have samples, and the fewest that one of them has.
    pub fn sampled(&self) -> (usize, u64) {
        (self.samples.len(), self.samples.values().map(|(all, _)| *all).min().unwrap_or(0))
    }

    /// For each usual k that every problem has samples for: the chance that at least one of k
    /// samples drawn without replacement is accepted, averaged over the problems.
    pub fn pass_at_k(&self) -> Vec<(u64, f64)> {
        // Sorted, since a sum of floats depends on its order.
        let samples: Vec<_> = itertools::sorted(self.samples.values()).collect();
        let fewest = self.sampled().1;
        let all_fail = |k: u64, all: u64, accepted: u64| {
            (0..k).map(|drawn| (all - accepted).saturating_sub(drawn) as f64 / (all - drawn) as f64).product::<f64>()
        };
        let mean = |k| {
            samples.iter().map(|(all, accepted)| 1.0 - all_fail(k, *all, *accepted)).sum::<f64>() / samples.len() as f64
        };
        let wanted = USUAL_K.into_iter().filter(|k| *k < fewest).chain((1..=1000).contains(&fewest).then_some(fewest));
        wanted.map(|k| (k, mean(k))).collect()
    }
}

impl Serialize for Summary {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("schema", &Report::SCHEMA)?;
        map.serialize_entry("meter", &self.meter)?;
        if !self.speed.is_reference() {
            map.serialize_entry("speed", &self.speed)?;
        }
        map.serialize_entry("submissions", &self.total())?;
        map.serialize_entry("verdicts", &self.verdicts)?;
        map.serialize_entry("problems", &self.sampled().0)?;
        map.serialize_entry("fewest_samples", &self.sampled().1)?;
        map.serialize_entry("pass_at_k", &self.pass_at_k().into_iter().collect::<BTreeMap<_, _>>())?;
        map.serialize_entry("problems_without_samples", &self.problems_without_samples())?;
        map.serialize_entry("judge_errors", &self.judge_errors())?;
        map.serialize_entry("first_judge_errors", &self.first_judge_errors)?;
        map.end()
    }
}
