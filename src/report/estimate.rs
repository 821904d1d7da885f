//! The report of `estimate`.

use super::text::*;
use crate::jobs::SolutionResult;
use crate::jobs::estimate::{Class, Estimate, Fit, Point};

const PLOT: (usize, usize) = (48, 10);
const ROWS: usize = 8;

/// A class with its confidence and runner-up, and what the author declared.
pub(super) fn finding(fit: &Fit, declared: Option<&str>) -> String {
    let Some(class) = fit.class else {
        return format!("unknown: {}", inline(fit.reason.as_deref().unwrap_or_default()));
    };
    let mut text = format!("{}, confidence {:.2}", class.name(), fit.confidence);
    text.extend(fit.runner_up.map(|next| format!(", runner-up {}", next.name())));
    text.extend(declared.map(|declared| match Class::parse(declared) {
        Some(same) if same == class => format!("; agrees with the declared {}", inline(declared)),
        Some(_) => format!("; differs from the declared {}", inline(declared)),
        None => format!("; the declared {} is not a class in n alone", inline(declared)),
    }));
    text
}

/// Each point's place from 0 to 1 on two logarithmic axes.
pub(super) fn positions(points: &[Point], count: fn(&Point) -> u64) -> Vec<(f64, f64)> {
    let axis = |value: fn(&Point) -> u64| -> Vec<f64> {
        let logs: Vec<_> = points.iter().map(|point| (value(point).max(1) as f64).ln()).collect();
        let (least, most) =
            logs.iter().fold((f64::MAX, f64::MIN), |(least, most), log| (least.min(*log), most.max(*log)));
        // A range narrower than this is drawn as the nearly flat line that it is.
        logs.iter().map(|log| (log - least) / (most - least).max(0.5)).collect()
    };
    axis(|point| point.n).into_iter().zip(axis(count)).collect()
}

fn plot(points: &[Point]) -> String {
    let (width, height) = PLOT;
    let mut canvas = vec![vec![' '; width]; height];
    for (across, up) in positions(points, |point| point.fuel) {
        canvas[height - 1 - (up * (height - 1) as f64).round() as usize]
            [(across * (width - 1) as f64).round() as usize] = glyph('•', '*');
    }
    let fuel = || points.iter().map(|point| point.fuel);
    let top = canvas.iter().position(|row| row.iter().any(|cell| *cell != ' ')).unwrap_or(0);
    let mut text = String::new();
    for (index, row) in canvas.iter().enumerate().skip(top) {
        let label = if index == top { fuel().max() } else { fuel().min().filter(|_| index == height - 1) };
        add_line!(
            text,
            "  {:>6} {}{}",
            label.map(count).unwrap_or_default(),
            glyph('│', '|'),
            row.iter().collect::<String>().trim_end()
        );
    }
    add_line!(text, "  {:>6} {}{}", "fuel", glyph('└', '+'), glyph("─", "-").repeat(width));
    add_line!(text, "          {:<10}{:^28}{:>10}", points[0].n, "n, on log scales", points[points.len() - 1].n);
    text
}

/// The points, a plot and the classes, or nothing if the solution has no estimate.
pub fn estimate(solution: &SolutionResult) -> String {
    let Some(Estimate { time, space, points, marked, stopped, .. }) = &solution.estimate else { return String::new() };
    let mut text = format!(
        "\n{}  {}\n",
        styled(BOLD, inline(&solution.name)),
        styled(DIM, if *marked { "the marked region" } else { "the whole run" })
    );
    if !points.is_empty() {
        let sample: Vec<_> = points.iter().rev().step_by(points.len().div_ceil(ROWS)).collect();
        let rows = sample
            .iter()
            .rev()
            .map(|point| vec![point.n.to_string(), bytes(point.input), point.fuel.to_string(), bytes(point.memory)]);
        text += &table([header(&["n", "input", "fuel", "allocated"])].into_iter().chain(rows), 0..4);
        text += &plot(points);
    }
    let declared = solution.declared.as_deref().map(Class::split_declaration).unwrap_or_default();
    add_line!(text, "  {}  {}", styled(BOLD, "time "), finding(time, declared.0));
    add_line!(text, "  {}  {}", styled(BOLD, "space"), finding(space, declared.1));
    add_line!(text, "  {}", styled(DIM, format!("{}; {}", plural(points.len(), "size"), inline(stopped))));
    text
}
