//! One self-contained page: no script, and nothing fetched.

use minijinja::{Environment, Value, context};

use super::cases::diff_lines;
use super::estimate::{finding, positions};
use super::text::{bytes, count, mean, or_dash, printable, seconds};
use crate::exec::Speed;
use crate::jobs::SolutionResult;
use crate::jobs::estimate::{Class, Estimate, Point};
use crate::judge::CaseResult;

const FAILURES_SHOWN: usize = 5;

fn failure(case: &CaseResult) -> Value {
    let evidence = case.evidence.as_deref().cloned().unwrap_or_default();
    let diff = evidence
        .difference
        .iter()
        .flat_map(diff_lines)
        .map(|(sign, number, line)| context! { sign => sign.to_string(), number, line });
    let dialogue: String = super::cases::dialogue_lines(&evidence.dialogue).take(60).collect();
    context! {
        name => printable(&case.name),
        verdict => case.verdict.to_string(),
        detail => printable(case.detail.as_deref().unwrap_or_default()),
        input => printable(&evidence.input.text),
        diff => diff.collect::<Vec<_>>(),
        dialogue => printable(&dialogue),
        stderr => printable(&evidence.stderr.chars().take(4000).collect::<String>()),
    }
}

fn plots(estimate: &Estimate, declared: Option<&str>) -> Vec<Value> {
    let (points, declared) = (&estimate.points, declared.map(Class::split_declaration).unwrap_or_default());
    let plot = |title: &str, text: String, value: fn(&Point) -> u64, show: fn(u64) -> String| {
        let dots = positions(points, value).into_iter().zip(points).map(|((across, up), point)| {
            context! { x => (70.0 + across * 320.0).round(), y => (150.0 - up * 135.0).round(), label => format!("n = {}: {}", point.n, show(value(point))) }
        });
        let (least, most) = (points.iter().map(value).min().map(show), points.iter().map(value).max().map(show));
        context! { title, text, dots => dots.collect::<Vec<_>>(), least, most, first => points.first().map(|point| point.n), last => points.last().map(|point| point.n) }
    };
    vec![
        plot("Time", finding(&estimate.time, declared.0), |point| point.fuel, count),
        plot("Space", finding(&estimate.space, declared.1), |point| point.memory, bytes),
    ]
}

/// The page for these solutions, which says that `left_out` more are not on it.
pub fn page(solutions: &[SolutionResult], left_out: usize, meter: &str, speed: Speed) -> String {
    let longest = solutions.iter().filter_map(|solution| mean(solution.seconds())).fold(f64::MIN_POSITIVE, f64::max);
    let rows = solutions.iter().map(|solution| {
        let average = mean(solution.seconds());
        let cells = solution.cases.iter().map(|case| {
            let title = format!("{}: {}, {}, {}", printable(&case.name), case.verdict, or_dash(case.cost.seconds, seconds), or_dash(case.cost.memory, bytes));
            context! { verdict => case.verdict.to_string(), title }
        });
        context! {
            name => printable(&solution.name),
            verdict => solution.verdict.to_string(),
            sandboxed => solution.sandboxed,
            approach => solution.approach.as_deref().map(printable),
            declared => solution.declared.as_deref().map(printable),
            detail => solution.detail.as_deref().map(printable),
            passed => format!("{}/{}", solution.passed(), solution.cases.len() + solution.not_run),
            score => solution.score.as_ref().map(|score| super::grade::points(score.score)),
            time => or_dash(average, seconds),
            share => (average.unwrap_or(0.0) / longest * 100.0).round(),
            memory => or_dash(solution.memory().max(), bytes),
            cells => cells.collect::<Vec<_>>(),
            failures => solution.cases.iter().filter(|case| case.verdict.is_failure() && (case.evidence.is_some() || case.cost.memory.is_none())).take(FAILURES_SHOWN).map(failure).collect::<Vec<_>>(),
            plots => solution.estimate.as_ref().map(|estimate| plots(estimate, solution.declared.as_deref())),
        }
    });
    // The name's extension turns escaping on.
    let page = Environment::new().render_named_str(
        "page.html",
        include_str!("page.html"),
        context! { solutions => rows.collect::<Vec<_>>(), left_out, meter, speed => super::speed::heading(speed) },
    );
    page.expect("the template is valid")
}
