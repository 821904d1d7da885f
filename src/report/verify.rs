//! The report of `verify`.

use super::text::*;
use crate::jobs::verify::Verification;
use crate::judge::Verdict;

const CELLS_A_LINE: usize = 60;

fn cell(kind: Verdict) -> String {
    styled(verdict_style(kind), if kind == Verdict::AC { ".".into() } else { format!("{kind:.1}") })
}

/// The grid of solutions by cases, what is wrong, what was not checked, and the time limit.
pub fn verification(found: &Verification) -> String {
    let solutions = found.report.solutions.iter().zip(&found.expectations);
    let rows = solutions.clone().map(|(solution, expected)| {
        let grid = solution
            .cases
            .chunks(CELLS_A_LINE)
            .map(|cases| cases.iter().map(|case| cell(case.verdict)).collect::<String>());
        let wanted = if expected.required.is_empty() { "AC".into() } else { itertools::join(&expected.required, "/") };
        let status = if expected.met { styled(GREEN, "ok") } else { styled(RED, "unexpected") };
        let slowest = or_dash(solution.seconds().reduce(f64::max), seconds);
        vec![
            inline(&solution.name) + &native_mark(solution.sandboxed),
            itertools::join(grid, "\n"),
            slowest,
            verdict(solution.verdict),
            wanted,
            status,
        ]
    });
    let mut text =
        table([header(&["solution", "cases", "slowest", "verdict", "listed as", ""])].into_iter().chain(rows), 2..3);
    for (solution, _) in solutions.filter(|(_, expected)| !expected.met) {
        let first = solution.cases.iter().find(|case| case.verdict.is_failure());
        let reason = first
            .map(|case| format!("{} on {}: {}", case.verdict, case.name, case.detail.as_deref().unwrap_or_default()))
            .or(solution.detail.clone());
        text += &section(&inline(&solution.name), preview(reason.as_deref().unwrap_or("it passes every case"), 12));
    }
    found.faults.iter().for_each(|fault| add_line!(text, "{} {}", styled(RED, "fault:"), inline(fault)));
    found.unsupported.iter().for_each(|part| add_line!(text, "{} {}", styled(YELLOW, "not checked:"), inline(part)));
    let cases = found.report.solutions.iter().map(|solution| solution.cases.len()).max().unwrap_or(0);
    let hashes = if found.hashes_matched > 0 {
        format!("; {} files match hash.json", found.hashes_matched)
    } else {
        String::new()
    };
    add_line!(text, "{}, each seen by {}{hashes}", plural(cases, "case"), plural(found.validators, "validator"));
    let bounds = format!(
        "slowest accepted {}, fastest too slow {}",
        or_dash(found.slowest_accepted, seconds),
        or_dash(found.fastest_too_slow, |time| format!("at least {}", seconds(time)))
    );
    let suggestion = found
        .suggested_time_limit
        .map_or("no limit keeps the package's margins".into(), |limit| format!("suggested time limit {limit} s"));
    add_line!(text, "judged at {} s; {bounds}; {suggestion}", found.time_limit);
    add_line!(text, "{}", if found.passed() { styled(GREEN, "verified") } else { styled(RED, "not verified") });
    text
}
