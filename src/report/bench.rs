//! The report of `bench`: a chart, a table, and views of memory.

use super::text::*;
use crate::jobs::SolutionResult;
use crate::jobs::baseline::Change;
use crate::jobs::estimate::Class;
use crate::judge::CaseResult;

const BAR: usize = 30;
const SPARKLINE: usize = 40;
const HEAVIEST: usize = 5;

fn name_width(solutions: &[SolutionResult]) -> usize {
    solutions.iter().map(|solution| inline(&solution.name).chars().count()).max().unwrap_or(0)
}

fn bar(share: f64) -> String {
    let filled = ((share * BAR as f64).round() as usize).clamp(usize::from(share > 0.0), BAR);
    glyph("█", "#").repeat(filled) + &styled(DIM, glyph("░", ".").repeat(BAR - filled))
}

/// A bar for each solution's average time, with a legend, and then the table.
pub fn comparison(solutions: &[SolutionResult]) -> String {
    let averages: Vec<_> = solutions.iter().map(|solution| mean(solution.seconds())).collect();
    let longest = averages.iter().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
    // A solution that fails early is not the one to beat.
    let passing = solutions.iter().zip(&averages).filter(|(solution, _)| !solution.verdict.is_failure());
    let best = passing.filter_map(|(_, average)| *average).reduce(f64::min);
    let (width, mut chart, mut legend) = (name_width(solutions), String::new(), String::new());
    let mut rows = vec![header(&["solution", "avg time", "avg fuel", "vs best", "passed", "peak memory", "declared"])];
    for (solution, average) in solutions.iter().zip(averages) {
        let name = inline(&solution.name);
        let failure =
            if solution.verdict.is_failure() { format!(" {}", verdict(solution.verdict)) } else { String::new() };
        add_line!(
            chart,
            "{name:<width$}  {} {:>9}{failure}",
            bar(average.unwrap_or(0.0) / longest),
            or_dash(average, seconds)
        );
        if solution.approach.is_some() || !solution.sandboxed {
            add_line!(
                legend,
                "{name:<width$}  {}{}",
                shortened(solution.approach.as_deref().unwrap_or_default(), 70),
                native_mark(solution.sandboxed)
            );
        }
        rows.push(vec![
            name,
            or_dash(average, seconds),
            or_dash(solution.fuel().and_then(|fuel| fuel.checked_div(solution.cases.len() as u64)), count),
            or_dash(average.zip(best), |(average, best)| format!("{:.2}x", average / best)),
            format!("{}/{}{failure}", solution.passed(), solution.cases.len()),
            or_dash(solution.memory().max(), bytes),
            shortened(solution.declared.as_deref().unwrap_or("Unknown"), 50),
        ]);
    }
    let blocks: Vec<_> =
        [styled(BOLD, "Average time a case"), chart, legend].into_iter().filter(|block| !block.is_empty()).collect();
    boxed(&blocks) + &table(rows, 1..6)
}

/// A case's exactly counted bytes where there are such: its peak memory moves only in large steps.
fn weight(case: &CaseResult) -> Option<u64> {
    case.allocated.or(case.cost.memory)
}

fn weights(solution: &SolutionResult) -> impl Iterator<Item = u64> {
    solution.cases.iter().filter_map(weight)
}

/// The memory that 95% of the cases stay within.
fn p95(solution: &SolutionResult) -> Option<u64> {
    let sorted: Vec<_> = itertools::sorted(weights(solution)).collect();
    sorted.get((sorted.len() * 95).div_ceil(100).checked_sub(1)?).copied()
}

/// For each solution, its cases' peak memory in order.
pub fn memory_trace(solutions: &[SolutionResult]) -> String {
    let levels: Vec<_> = glyph("▁▂▃▄▅▆▇█", "_.-=+*%#").chars().collect();
    let mut text = styled(BOLD, "Memory allocated, case by case\n");
    for solution in solutions {
        let peaks: Vec<_> = weights(solution).collect();
        let (Some(least), Some(most)) = (peaks.iter().min(), peaks.iter().max()) else { continue };
        let level = |cases: &[u64]| {
            levels[((cases.iter().max().unwrap_or(least) - least) * 7 / (most - least).max(1)) as usize]
        };
        let line: String = peaks.chunks(peaks.len().div_ceil(SPARKLINE)).map(level).collect();
        add_line!(
            text,
            "{:<1$}  {line}  peak {2}, P95 {3}",
            inline(&solution.name),
            name_width(solutions),
            bytes(*most),
            or_dash(p95(solution), bytes)
        );
    }
    text
}

/// The solutions ranked by peak memory.
pub fn memory_ranking(solutions: &[SolutionResult]) -> String {
    let ranked: Vec<_> = itertools::Itertools::sorted_by_key(
        solutions.iter().filter_map(|solution| Some((weights(solution).max()?, solution))),
        |(peak, _)| *peak,
    )
    .collect();
    let rows = ranked.iter().zip(1..).map(|((peak, solution), rank): (_, u32)| {
        let space = solution
            .declared
            .as_deref()
            .and_then(|declared| Class::split_declaration(declared).1)
            .unwrap_or("Undeclared");
        vec![
            rank.to_string(),
            inline(&solution.name),
            bytes(*peak),
            or_dash(p95(solution), bytes),
            format!("+{}", bytes(peak - ranked[0].0)),
            inline(space),
        ]
    });
    table(
        [header(&["rank", "solution", "peak allocated", "P95", "vs least", "declared space"])].into_iter().chain(rows),
        2..5,
    )
}

/// Each solution's heaviest cases.
pub fn memory_per_case(solutions: &[SolutionResult]) -> String {
    let rows = solutions.iter().flat_map(|solution| {
        let heaviest =
            itertools::Itertools::sorted_by_key(solution.cases.iter(), |case| std::cmp::Reverse(weight(case)))
                .take(HEAVIEST);
        heaviest.map(|case| {
            vec![
                inline(&solution.name),
                inline(&case.name),
                or_dash(weight(case), bytes),
                or_dash(case.cost.memory, bytes),
                or_dash(case.cost.seconds, seconds),
            ]
        })
    });
    table([header(&["solution", "heaviest cases", "allocated", "peak memory", "time"])].into_iter().chain(rows), 2..5)
}

/// Each solution against the baseline.
pub fn changes(changes: &[Change]) -> String {
    let rows = changes.iter().map(|Change { name, before, after, regressed }| {
        let change = format!("{:+.2}%", (*after as f64 / (*before).max(1) as f64 - 1.0) * 100.0);
        vec![
            inline(name),
            before.to_string(),
            after.to_string(),
            change,
            if *regressed { styled(RED, "regression") } else { styled(GREEN, "ok") },
        ]
    });
    table([header(&["solution", "baseline fuel", "fuel", "change", "gate"])].into_iter().chain(rows), 1..4)
}
