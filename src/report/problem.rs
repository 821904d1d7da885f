//! The report of `problem`.

use super::cases::{case_line, explanation, heading, summary};
use super::text::*;
use crate::jobs::problem::{Attempt, GENERATED, ProblemResult};
use crate::judge::{CaseResult, Verdict};

const EXPLAINED: usize = 3;

/// Passed and checked cases.
fn counts<'a>(cases: impl Iterator<Item = &'a CaseResult>) -> (usize, usize) {
    let checked = cases.filter(|case| case.verdict != Verdict::SKIP);
    checked.fold((0, 0), |(passed, all), case| (passed + usize::from(case.verdict == Verdict::AC), all + 1))
}

/// Each method's cases and counts, and each failing generated input. `rerun` gives the command for a method and a case.
pub fn problem(result: &ProblemResult, rerun: impl Fn(&str, &CaseResult) -> String) -> String {
    let mut text = String::new();
    for solution in
        result.report.solutions.iter().filter(|solution| !solution.cases.is_empty() || solution.verdict == Verdict::CE)
    {
        text += &heading(&format!("{} [{}]", result.problem, solution.name), true);
        let width = solution.cases.iter().map(|case| case.name.len()).max().unwrap_or(0);
        text.extend(solution.cases.iter().map(|case| case_line(case, width)));
        let failures = solution.cases.iter().filter(|case| case.verdict.is_failure()).take(EXPLAINED);
        text.extend(failures.map(|case| explanation(case, &rerun(&solution.name, case), false)));
        let [fixed, generated] = [false, true]
            .map(|wanted| counts(solution.cases.iter().filter(|case| (case.group == GENERATED) == wanted)));
        text += &summary(solution);
        add_line!(text, "static: {}/{}, generated: {}/{}\n", fixed.0, fixed.1, generated.0, generated.1);
    }
    for (name, input) in &result.failing_inputs {
        text += &boxed(&[
            styled(BOLD, format!("failing input {name}")),
            preview(&String::from_utf8_lossy(input), 12).join("\n"),
        ]);
    }
    text
}

/// A line for each problem that did not pass, and the totals.
pub fn folder(attempts: &[Attempt]) -> String {
    let (mut text, mut totals, mut clean, mut not_run) = (String::new(), (0, 0), 0, Vec::new());
    for attempt in attempts {
        let result = match attempt {
            Ok(result) => result,
            Err(reason) => {
                not_run.push(reason);
                continue;
            }
        };
        let (passed, all) = counts(result.report.solutions.iter().flat_map(|solution| &solution.cases));
        totals = (totals.0 + passed, totals.1 + all);
        let failing: Vec<_> = result.report.solutions.iter().filter(|solution| solution.verdict.is_failure()).collect();
        clean += usize::from(failing.is_empty());
        for solution in failing {
            let first = solution
                .cases
                .iter()
                .find(|case| case.verdict.is_failure())
                .and_then(|case| case.detail.as_deref())
                .or(solution.detail.as_deref());
            let (name, (passed, all)) =
                (inline(&format!("{} [{}]", result.problem, solution.name)), counts(solution.cases.iter()));
            add_line!(
                text,
                "{} {name}: {passed}/{all}; {}",
                verdict(solution.verdict),
                shortened(first.unwrap_or_default(), 120)
            );
        }
    }
    if let Some(reason) = not_run.first() {
        add_line!(
            text,
            "{} {} not run, such as: {}",
            verdict(Verdict::SKIP),
            plural(not_run.len(), "problem"),
            inline(reason)
        );
    }
    add_line!(
        text,
        "{clean} of {} passed; {} of {} passed",
        plural(attempts.len() - not_run.len(), "problem"),
        totals.0,
        plural(totals.1, "case")
    );
    text
}
