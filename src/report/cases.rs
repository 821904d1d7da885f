//! The report of `test` and `run`.

use std::collections::BTreeMap;

use similar::{ChangeTag, TextDiff};

use super::text::*;
use crate::exec::{Cost, Utterance};
use crate::jobs::SolutionResult;
use crate::jobs::hash::{Algorithm, GroupDigest};
use crate::judge::compare::{Difference, Excerpt};
use crate::judge::{CaseResult, Verdict};

/// A case's verdict, time and memory. `width` is that of the longest name.
pub fn case_line(case: &CaseResult, width: usize) -> String {
    let Cost { seconds: time, memory, .. } = case.cost;
    let status = styled(verdict_style(case.verdict), format!("{:<4}", case.verdict));
    let mut line = format!(
        "{status} {:<width$} {:>9} {:>9}",
        inline(&case.name),
        or_dash(case.timer.or(time), seconds),
        or_dash(memory, bytes)
    );
    line.extend(case.label.as_ref().map(|label| styled(DIM, format!("  [{label}]"))));
    line.extend(case.detail.as_ref().map(|detail| format!("  {}", shortened(detail, 110))));
    line + "\n"
}

/// The cases as a tree, folder by folder.
pub fn tree(cases: &[CaseResult]) -> String {
    let mut text = String::new();
    for group in cases.chunk_by(|one, next| one.group == next.group) {
        add_line!(
            text,
            "{}",
            styled(BOLD, if group[0].group.is_empty() { ".".into() } else { inline(&group[0].group) })
        );
        for (index, case) in group.iter().enumerate() {
            let branch = if index + 1 < group.len() { glyph("├──", "|--") } else { glyph("└──", "`--") };
            let result =
                if case.verdict == Verdict::AC { "passed".into() } else { format!("failed ({})", case.verdict) };
            add_line!(
                text,
                "{branch} {} {}",
                inline(case.name.rsplit('/').next().unwrap_or_default()),
                styled(verdict_style(case.verdict), result)
            );
        }
    }
    text
}

fn excerpt_lines(excerpt: &Excerpt) -> Vec<String> {
    preview(&excerpt.text, usize::MAX).into_iter().chain(excerpt.continues.then(|| styled(DIM, "..."))).collect()
}

/// Each line of a diff from the answer to the output, with its sign and its number.
pub(super) fn diff_lines(Difference { expected, actual, .. }: &Difference) -> Vec<(char, u64, String)> {
    // Split by hand: a lone CR must not count as a line end.
    let [old, new] = [expected, actual].map(|excerpt| excerpt.text.split_inclusive('\n').collect::<Vec<_>>());
    let diff = TextDiff::from_slices(&old, &new);
    let lines = diff.iter_all_changes().map(|change| {
        let (sign, first, index) = match change.tag() {
            ChangeTag::Delete => ('-', expected.line, change.old_index()),
            ChangeTag::Insert => ('+', actual.line, change.new_index()),
            ChangeTag::Equal => (' ', expected.line, change.old_index()),
        };
        let line = change.value().strip_suffix('\n').unwrap_or(change.value());
        let visible = line.trim_end_matches(' ');
        let spaces = if sign == ' ' { "" } else { glyph("·", "_") }.repeat(line.len() - visible.len());
        let ending = if sign != ' ' && !change.value().ends_with('\n') { " (no line end)" } else { "" };
        (sign, first + index.unwrap_or(0) as u64, printable(visible) + &spaces + ending)
    });
    lines.collect()
}

pub(super) fn dialogue_lines(utterances: &[Utterance]) -> impl Iterator<Item = String> {
    let sign = |said: &Utterance| if said.from_first { '>' } else { '<' };
    utterances.iter().flat_map(move |said| said.text.lines().map(move |line| format!("{} {line}\n", sign(said))))
}

/// What the solution and the interactor said.
pub fn dialogue(utterances: &[Utterance], most_lines: usize) -> String {
    section("dialogue (> solution, < interactor)", preview(&dialogue_lines(utterances).collect::<String>(), most_lines))
}

/// Everything about one case: the input's start, a diff, standard error and the command that reruns it.
pub fn explanation(case: &CaseResult, rerun: &str, whole_dialogue: bool) -> String {
    let mut text = format!("\n{} on {}", verdict(case.verdict), styled(BOLD, inline(&case.name)));
    add_line!(text, "{}", case.detail.as_ref().map(|detail| format!(": {}", inline(detail))).unwrap_or_default());
    if let Some(evidence) = &case.evidence {
        text += &section("input", excerpt_lines(&evidence.input));
        if let Some(difference) = &evidence.difference {
            let style = |sign| {
                if sign == '-' {
                    GREEN
                } else if sign == '+' {
                    RED
                } else {
                    DIM
                }
            };
            let lines = diff_lines(difference)
                .into_iter()
                .map(|(sign, number, line)| styled(style(sign), format!("{number:>3} {sign} {line}")));
            text += &section("diff (- expected, + output)", lines);
        }
        if !evidence.dialogue.is_empty() {
            text += &dialogue(&evidence.dialogue, if whole_dialogue { usize::MAX } else { 20 });
        }
        text += &stderr(&evidence.stderr);
    }
    add_line!(text, "  {} {}", styled(BOLD, "rerun:"), inline(rerun));
    text
}

/// The end of a program's standard error, where its last words are.
pub(super) fn stderr(text: &str) -> String {
    let start = text.trim_end().rmatch_indices('\n').nth(14).map_or(0, |(end, _)| end + 1);
    if text.is_empty() {
        String::new()
    } else {
        section(if start > 0 { "stderr (its end)" } else { "stderr" }, preview(&text[start..], 20))
    }
}

/// A solution's name, with the mark of a native one.
pub fn heading(name: &str, sandboxed: bool) -> String {
    format!("{}{}\n", styled(BOLD, inline(name)), native_mark(sandboxed))
}

fn tally(cases: &[CaseResult]) -> BTreeMap<Verdict, usize> {
    itertools::Itertools::counts(cases.iter().map(|case| case.verdict)).into_iter().collect()
}

/// Counts and times for each group.
pub fn groups(cases: &[CaseResult]) -> String {
    let rows = cases.chunk_by(|one, next| one.group == next.group).map(|group| {
        let times: Vec<_> = group.iter().filter_map(|case| case.timer.or(case.cost.seconds)).collect();
        let average = mean(times.iter().copied());
        let squares = |average: f64| times.iter().map(|time| (time - average).powi(2)).sum::<f64>();
        let deviation =
            average.filter(|_| times.len() > 1).map(|average| (squares(average) / (times.len() - 1) as f64).sqrt());
        let counts = tally(group).into_iter().map(|(kind, count)| format!("{} {count}/{}", verdict(kind), group.len()));
        let name = if group[0].group.is_empty() { ".".into() } else { inline(&group[0].group) };
        [name, itertools::join(counts, ", ")]
            .into_iter()
            .chain([average, times.iter().copied().reduce(f64::max), deviation].map(|time| or_dash(time, seconds)))
            .collect()
    });
    table([header(&["group", "verdicts", "mean", "max", "deviation"])].into_iter().chain(rows), 2..5)
}

/// A solution's last line, after its compiler's messages if it has any.
pub fn summary(solution: &SolutionResult) -> String {
    let mut text = solution.detail.as_ref().map(|message| printable(message.trim_end()) + "\n").unwrap_or_default();
    let mut parts = vec![format!("{} of {} passed", solution.passed(), solution.cases.len() + solution.not_run)];
    parts.extend(
        tally(&solution.cases)
            .into_iter()
            .filter(|(kind, _)| *kind != Verdict::AC)
            .map(|(kind, count)| format!("{count} {kind}")),
    );
    parts.extend((solution.not_run > 0).then(|| format!("{} not run", solution.not_run)));
    parts.extend(
        solution
            .score
            .as_ref()
            .map(|score| format!("{} of {} points", super::grade::points(score.score), score.max_score)),
    );
    parts.extend(solution.seconds().reduce(f64::max).map(|time| format!("slowest {}", seconds(time))));
    parts.extend(solution.memory().max().map(|memory| format!("peak {}", bytes(memory))));
    let outcome = if solution.verdict == Verdict::CE { "does not compile".into() } else { parts.join(", ") };
    add_line!(
        text,
        "{} {}: {outcome}{}",
        verdict(solution.verdict),
        styled(BOLD, inline(&solution.name)),
        native_mark(solution.sandboxed)
    );
    text
}

/// The outcome of `--cross-check` for one solution.
pub fn cross_check(name: &str, differing: usize, total: usize) -> String {
    match differing {
        0 => format!("{}: the native build does the same on all {}\n", inline(name), plural(total, "case")),
        _ => format!(
            "{}: {} on {differing} of {}; a diff expects the native output\n",
            inline(name),
            styled(RED, "the native build differs"),
            plural(total, "case")
        ),
    }
}

/// The line that `run` leaves on standard error.
pub fn cost_line(result: &CaseResult, sandboxed: bool) -> String {
    let Cost { fuel, seconds: time, memory } = result.cost;
    let parts = [time.map(seconds), memory.map(bytes), fuel.map(|fuel| format!("fuel {fuel}"))].into_iter().flatten();
    let failure = result.detail.as_ref().map(|detail| format!("{}: {}\n", verdict(result.verdict), inline(detail)));
    format!("{}{}{}\n", failure.unwrap_or_default(), styled(DIM, itertools::join(parts, ", ")), native_mark(sandboxed))
}

/// The report of `test --sha`.
pub fn group_digests(groups: &[GroupDigest], algorithm: Algorithm, folder: &std::path::Path) -> String {
    let mut text = String::new();
    for group in groups {
        add_line!(text, "Group: {}", inline(folder.join(&group.group).to_string_lossy().trim_end_matches('/')));
        group.cases.iter().filter(|case| case.verdict.is_failure()).for_each(|case| text += &case_line(case, 0));
        add_line!(
            text,
            "{} checksum: {:.8}",
            if algorithm == Algorithm::Sha256 { "sha-256" } else { "blake3" },
            group.digest
        );
    }
    text
}
