//! Judges solutions on cases: the heart of `test`, `bench`, `problem` and `verify`.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock, RwLock};

use super::parallel::{GO_ON, in_order};
use super::{Event, Observer, Report, SolutionResult};
use crate::Result;
use crate::exec::Executable;
use crate::judge::{Answer, Case, CaseResult, Judge, Verdict};
use crate::program::Program;
use crate::suite::Suite;

/// Evidence is kilobytes a case, and nobody reads more than this.
const MOST_EVIDENCE: usize = 50;

/// Cases that are loaded one at a time.
pub trait Cases: Sync {
    /// How many there are.
    fn count(&self) -> usize;
    /// The group of one of them.
    fn group(&self, index: usize) -> &str;
    /// One of them, not yet prepared.
    fn load(&self, index: usize, judge: &Judge) -> Case;
}

impl Cases for Suite {
    fn count(&self) -> usize {
        self.entries.len()
    }

    fn group(&self, index: usize) -> &str {
        &self.entries[index].group
    }

    fn load(&self, index: usize, judge: &Judge) -> Case {
        self.load(&self.entries[index], judge)
    }
}

impl Cases for Vec<Case> {
    fn count(&self) -> usize {
        self.len()
    }

    fn group(&self, index: usize) -> &str {
        &self[index].group
    }

    fn load(&self, index: usize, _: &Judge) -> Case {
        self[index].clone()
    }
}

/// How to go through the cases.
#[derive(Clone, Copy)]
pub struct Plan {
    /// How many run at once.
    pub workers: usize,
    /// Whether a solution's first failure in a group ends that group for it.
    pub fail_fast: bool,
}

/// Judges every solution on every case. Each case is read once, however many solutions there are.
pub fn run(judge: &Judge, solutions: &[Program], cases: &dyn Cases, plan: Plan, observer: Observer) -> Result<Report> {
    let mut results: Vec<_> = solutions.iter().map(SolutionResult::new).collect();
    let built: Vec<_> = solutions
        .iter()
        .enumerate()
        .filter_map(|(index, solution)| Some((index, solution.built.as_ref().ok()?)))
        .collect();
    observer(Event::Started("judging", Some((built.len() * cases.count()) as u64)));
    // Workers share one case at a time, which bounds memory, unless all but one would wait for its oracle.
    let together = if judge.oracle.is_some() { plan.workers.max(1) } else { 1 };
    let pairs = (0..cases.count()).step_by(together).flat_map(|first| {
        let slots = (first..cases.count()).take(together).map(|index| (index, Arc::<OnceLock<Case>>::default()));
        itertools::iproduct!(&built, slots.collect::<Vec<_>>())
            .map(|(solution, (index, loaded))| (index, loaded, solution))
    });
    // Filled in order, so which cases are left out does not depend on the workers' pace.
    let ended: RwLock<HashSet<(usize, &str)>> = RwLock::default();
    let has_ended = |solution, index| plan.fail_fast && ended.read().unwrap().contains(&(solution, cases.group(index)));
    let mut with_evidence = vec![0; solutions.len()];

    let work = |(index, loaded, (solution, executable)): (usize, Arc<OnceLock<Case>>, &(usize, &Executable))| {
        if has_ended(*solution, index) {
            return Ok((index, *solution, None));
        }
        let mut failure = None;
        let case = loaded.get_or_init(|| {
            judge.prepare(cases.load(index, judge)).unwrap_or_else(|error| {
                let answer = Answer::Faulty(failure.insert(error).to_string());
                Case { answer, ..Case::default() }
            })
        });
        failure.map_or_else(|| Ok((index, *solution, Some(judge.judge(executable, case)?))), Err)
    };
    in_order(
        plan.workers.min(built.len() * cases.count()),
        pairs,
        work,
        |(index, solution, result): (_, _, Option<CaseResult>)| {
            let Some(mut result) = result.filter(|_| !has_ended(solution, index)) else {
                results[solution].not_run += 1;
                observer(Event::Stepped);
                return GO_ON;
            };
            if plan.fail_fast && result.verdict.is_failure() {
                ended.write().unwrap().insert((solution, cases.group(index)));
            }
            with_evidence[solution] += usize::from(result.evidence.is_some());
            result.evidence.take_if(|_| with_evidence[solution] > MOST_EVIDENCE);
            observer(Event::Judged(&result));
            results[solution].cases.push(result);
            GO_ON
        },
    )?;
    for (index, _) in built {
        results[index].verdict = Verdict::overall(&results[index].cases);
    }
    Ok(Report::new(solutions.iter().chain(judge.helpers()), judge.rules.limits.speed, results))
}
