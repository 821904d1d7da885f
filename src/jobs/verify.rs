//! Checks a package: its data, its validators, and that each solution gets the verdict it is listed for.

use std::time::Duration;

use serde::Serialize;

use super::package::{Ready, Workshop};
use super::test::{self, Plan};
use super::{Event, Observer, Report, SolutionResult, parallel};
use crate::Result;
use crate::judge::{Answer, Judge, Rules, Verdict};
use crate::suite::package::Listed;

/// What was found.
#[derive(Serialize)]
pub struct Verification {
    /// Each solution on each case.
    #[serde(flatten)]
    pub report: Report,
    /// What each solution of the report was listed for.
    pub expectations: Vec<Expectation>,
    /// What is wrong with the data.
    pub faults: Vec<String>,
    /// What was not checked, and why.
    pub unsupported: Vec<String>,
    /// How many generated files have their recorded hashes.
    pub hashes_matched: usize,
    /// How many validators saw every input.
    pub validators: usize,
    /// The time limit that was applied, in seconds.
    pub time_limit: f64,
    /// The slowest case of any solution that must pass.
    pub slowest_accepted: Option<f64>,
    /// The least, over the solutions that must be too slow, of their slowest case.
    pub fastest_too_slow: Option<f64>,
    /// A limit that keeps the package's margins to both, if one can.
    pub suggested_time_limit: Option<f64>,
}

/// Whether a solution did as it is listed to.
#[derive(Serialize)]
pub struct Expectation {
    /// The verdicts of which it must get at least one.
    pub required: Vec<Verdict>,
    /// Whether it did, and got nothing that is not permitted.
    pub met: bool,
}

impl Verification {
    /// Whether everything that was checked is as it should be.
    pub fn passed(&self) -> bool {
        self.faults.is_empty() && self.expectations.iter().all(|expectation| expectation.met)
    }
}

fn slowest(solution: &SolutionResult) -> f64 {
    solution.seconds().fold(0.0, f64::max)
}

/// Verifies a package. Without `time_is_given`, the limit is derived from the accepted solutions.
pub fn run(workshop: &Workshop, rules: Rules, time_is_given: bool, observer: Observer) -> Result<Verification> {
    let (package, workers) = (workshop.package, workshop.builder.workers());
    let mut unsupported = package.unsupported.clone();
    let mut is_supported =
        |path: &std::path::Path| workshop.unsupported(path).map(|reason| unsupported.push(reason)).is_none();
    let validators: Vec<_> = package.validators.iter().filter(|path| is_supported(path)).cloned().collect();
    let (accepted, others): (Vec<_>, Vec<_>) = package
        .solutions
        .iter()
        .filter(|listed| is_supported(&listed.path))
        .cloned()
        .partition(|listed| listed.permitted == [Verdict::AC]);

    let Ready { suite, mut judge, mut faults, hashes_matched, generated: _kept } = workshop.ready(rules, observer)?;
    let validators = workshop.helpers("validator", &validators)?;
    observer(Event::Started("validating", Some(suite.entries.len() as u64)));
    // Validators are strict about white space, so they see the files as they are.
    let complaints = parallel::map(workers, suite.entries.iter(), |entry| {
        let mut case = suite.load(entry, &judge);
        case.input = suite.read(&entry.input, true).unwrap_or_default();
        let mut complaints =
            Vec::from_iter(if let Answer::Faulty(reason) = &case.answer { Some(reason.clone()) } else { None });
        complaints
            .extend((entry.answer.is_none() && judge.interactor.is_none()).then(|| "it has no answer file".into()));
        for validator in &validators {
            complaints.extend(validator.validate(&judge.helper_invocation(), &case)?);
        }
        observer(Event::Stepped);
        Ok(complaints.into_iter().map(|complaint| format!("{}: {complaint}", entry.name)).collect::<Vec<_>>())
    })?;
    faults.extend(complaints.concat());

    if accepted.is_empty() {
        faults.push("no accepted solution could be run, so no answer was checked".into());
    }

    let judge_all = |judge: &Judge, listed: &[Listed]| {
        test::run(judge, &workshop.solutions(listed)?, &suite, Plan { workers, fail_fast: false }, observer)
    };
    let (to_limit, to_too_slow) = package.margins;
    let limit_for = |slowest: f64| (slowest * to_limit).ceil().max(1.0);
    let mut report = judge_all(&judge, &accepted)?;
    let slowest_accepted =
        report.solutions.iter().filter(|solution| solution.verdict == Verdict::AC).map(slowest).reduce(f64::max);
    let time_limit =
        slowest_accepted.filter(|_| !time_is_given).map_or(judge.rules.limits.time.as_secs_f64(), limit_for);

    // The others run past the limit, to show by how much they miss it.
    judge.rules.limits.time = Duration::from_secs_f64(time_limit * to_too_slow);
    let mut rest = judge_all(&judge, &others)?;
    for solution in rest.solutions.iter_mut().filter(|solution| solution.verdict != Verdict::CE) {
        let was_rejected_first = |verdict| judge.interactor.is_some() && verdict == Verdict::WA;
        for case in solution
            .cases
            .iter_mut()
            .filter(|case| case.cost.seconds > Some(time_limit) && !was_rejected_first(case.verdict))
        {
            (case.verdict, case.detail) = (Verdict::TLE, Some("time limit exceeded".into()));
        }
        solution.verdict = Verdict::overall(&solution.cases);
    }
    let too_slow = others.iter().zip(&rest.solutions).filter(|(listed, _)| listed.required == [Verdict::TLE]);
    // One that waits for ever is too slow under any limit.
    let waits = |solution: &SolutionResult| {
        solution.cases.iter().any(|case| case.verdict == Verdict::TLE && case.cost.seconds < Some(time_limit))
    };
    let fastest_too_slow =
        too_slow.filter(|(_, solution)| !waits(solution)).map(|(_, solution)| slowest(solution)).reduce(f64::min);
    let suggested_time_limit = slowest_accepted
        .map(limit_for)
        .filter(|limit| fastest_too_slow.is_none_or(|slow| slow >= limit * to_too_slow * 0.999));

    report.meter = std::cmp::max_by_key(report.meter, rest.meter, String::len);
    report.solutions.append(&mut rest.solutions);
    let expectations = accepted.iter().chain(&others).zip(&report.solutions).map(|(listed, solution)| {
        let verdicts = || solution.cases.iter().map(|case| case.verdict);
        let has_required = listed.required.is_empty() || verdicts().any(|verdict| listed.required.contains(&verdict));
        let met = solution.verdict != Verdict::CE
            && has_required
            && verdicts().all(|verdict| listed.permitted.contains(&verdict));
        Expectation { required: listed.required.clone(), met }
    });
    let (expectations, validators) = (expectations.collect(), validators.len());
    Ok(Verification {
        report,
        expectations,
        faults,
        unsupported,
        hashes_matched,
        validators,
        time_limit,
        slowest_accepted,
        fastest_too_slow,
        suggested_time_limit,
    })
}
