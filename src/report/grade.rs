//! The terminal report of `grade`.

use super::text::*;
use crate::jobs::grade::{Graded, Summary, id_text};
use crate::judge::Verdict;

/// A terminal is no place for more. Judge errors are listed beyond it, up to as many again.
const ROWS: usize = 500;
/// How many of the things that pass@k leaves out are named beside it.
const IDS_A_LINE: usize = 10;

/// The first submissions of a batch, kept for the table.
#[derive(Default)]
pub struct Table {
    rows: Vec<Vec<String>>,
    is_native: bool,
}

pub(super) fn points(points: f64) -> String {
    ((points * 100.0).round() / 100.0).to_string()
}

/// Why a submission failed, in a line.
pub(super) fn first_failure(graded: &Graded) -> String {
    let case = graded.cases.iter().find(|case| case.verdict == graded.verdict && case.verdict.is_failure());
    let of_case = case.map(|case| format!("{}: {}", case.name, case.detail.as_deref().unwrap_or_default()));
    let message = graded.detail.as_deref().unwrap_or_default();
    of_case.unwrap_or_else(|| {
        // Python gives the place on a line of its own.
        let place = message.lines().find_map(|line| line.trim_start().strip_prefix("File \"")?.split_once("\", line "));
        let cause = message.lines().find(|line| line.to_lowercase().contains("error")).or(message.lines().next());
        place.map(|(file, line)| format!("{file}:{line}: ")).unwrap_or_default() + cause.unwrap_or_default()
    })
}

impl Table {
    /// Takes the next result.
    pub fn add(&mut self, graded: &Graded) {
        self.is_native |= !graded.sandboxed;
        if self.rows.len() < ROWS || (graded.verdict == Verdict::JE && self.rows.len() < 2 * ROWS) {
            let costs = || graded.cases.iter().map(|case| case.cost);
            let score = graded.score.as_ref().map(|score| format!(", {} pts", points(score.score)));
            self.rows.push(vec![
                shortened(&id_text(&graded.id), 40),
                verdict(graded.verdict),
                format!("{}/{}{}", graded.passed, graded.total, score.unwrap_or_default()),
                or_dash(costs().filter_map(|cost| cost.seconds).reduce(f64::max), seconds),
                or_dash(costs().filter_map(|cost| cost.memory).max(), bytes),
                shortened(&first_failure(graded), 80),
            ]);
        }
    }

    /// The table and the totals. pass@k is for batches whose submissions are samples.
    pub fn finish(self, summary: &Summary, with_pass_at_k: bool) -> String {
        let more = summary.total() - self.rows.len() as u64;
        let mut text = table(
            [header(&["submission", "verdict", "passed", "slowest", "memory", "first failure"])]
                .into_iter()
                .chain(self.rows),
            2..5,
        );
        text.extend((more > 0).then(|| format!("and {more} more; --out or --csv lists them all\n")));
        let counts = summary.verdicts.iter().map(|(kind, count)| format!("{count} {}", verdict(*kind)));
        let reused = if summary.reused > 0 {
            format!(" ({} repeated, or judged earlier)", summary.reused)
        } else {
            String::new()
        };
        add_line!(
            text,
            "{}: {}{reused}{}",
            plural(summary.total(), "submission"),
            itertools::join(counts, ", "),
            native_mark(!self.is_native)
        );
        if with_pass_at_k {
            text += &pass_at_k(summary);
        }
        text
    }
}

/// The estimates, what they rest on, and what they leave out.
fn pass_at_k(summary: &Summary) -> String {
    let mut text = String::new();
    let (problems, fewest) = summary.sampled();
    if problems == 0 {
        add_line!(text, "no pass@k, since no problem has a sample");
    } else {
        let estimates = summary.pass_at_k().into_iter().map(|(k, share)| format!("pass@{k} {share:.4}"));
        add_line!(text, "{}", itertools::join(estimates, "  "));
        add_line!(text, "over {} with at least {} each", plural(problems, "problem"), plural(fewest, "sample"));
    }
    let unsampled = summary.problems_without_samples();
    if !unsampled.is_empty() {
        let ids = first_ids(&unsampled, unsampled.len() as u64);
        add_line!(text, "{} with no samples left out: {ids}", plural(unsampled.len(), "problem"));
    }
    if summary.judge_errors() > 0 {
        let ids: Vec<_> = summary.first_judge_errors.iter().map(id_text).collect();
        add_line!(text, "{} JE left out: {}", summary.judge_errors(), first_ids(&ids, summary.judge_errors()));
    }
    text
}

/// The first few of `total` ids, in a line.
fn first_ids(ids: &[impl AsRef<str>], total: u64) -> String {
    let mut shown: Vec<_> = ids.iter().take(IDS_A_LINE).map(|id| shortened(id.as_ref(), 40)).collect();
    let rest = total - shown.len() as u64;
    if rest > 0 {
        shown.push(format!("and {rest} more"));
    }
    shown.join(", ")
}
