//! The report of `stress`.

use super::text::*;
use crate::exec::Cost;
use crate::jobs::stress::{Finding, StressResult};
use crate::judge::Verdict;

const LINES: usize = 20;
const ROWS: usize = 30;

fn text_section(title: &str, text: &[u8]) -> String {
    section(title, preview(&String::from_utf8_lossy(text), LINES))
}

/// One failure: its input and both outputs.
pub fn failure(finding: &Finding) -> String {
    let mut text = format!(
        "{} with seed {}: {}\n",
        verdict(finding.verdict),
        finding.seed,
        inline(finding.detail.as_deref().unwrap_or_default())
    );
    let shrunk =
        finding.shrunk_from.map(|tokens| format!(" (shrunk from {tokens} to {})", plural(finding.tokens(), "token")));
    text += &text_section(&format!("input{}", shrunk.unwrap_or_default()), &finding.input);
    text.extend(finding.expected.as_ref().map(|expected| text_section("expected", expected)));
    match finding.result.evidence.as_ref().filter(|evidence| !evidence.dialogue.is_empty()) {
        Some(evidence) => text += &super::cases::dialogue(&evidence.dialogue, LINES),
        None if finding.verdict != Verdict::JE || !finding.actual.is_empty() => {
            text += &text_section("output", &finding.actual)
        }
        None => {}
    }
    text.extend(finding.result.evidence.as_ref().map(|evidence| super::cases::stderr(&evidence.stderr)));
    text
}

/// The failures side by side.
pub fn failures(result: &StressResult) -> String {
    let cell = |text: &[u8]| shortened(&String::from_utf8_lossy(&text[..text.len().min(200)]), 32);
    let rows = result.failures.iter().take(ROWS).map(|finding| {
        vec![
            finding.seed.to_string(),
            verdict(finding.verdict),
            cell(&finding.input),
            cell(&finding.actual),
            or_dash(finding.expected.as_deref(), cell),
        ]
    });
    let mut text = table([header(&["seed", "verdict", "input", "output", "expected"])].into_iter().chain(rows), 0..1);
    text.extend(
        result
            .failed
            .checked_sub(ROWS as u64)
            .filter(|more| *more > 0)
            .map(|more| format!("and {more} more; --csv FILE lists them all\n")),
    );
    text
}

/// The costliest input, if one was searched for.
pub fn worst(result: &StressResult) -> String {
    let cost = |cost: &Cost| {
        format!(
            "{}, {}, fuel {}",
            or_dash(cost.seconds, seconds),
            or_dash(cost.memory, bytes),
            or_dash(cost.fuel, count)
        )
    };
    let Some(worst) = &result.worst else { return String::new() };
    let comparison = format!(
        "{}: {}\nthe worst random round: {}\n",
        styled(BOLD, "the worst input found"),
        cost(&worst.cost),
        cost(&worst.random)
    );
    comparison + &text_section("input", &worst.finding.input)
}

/// The last line.
pub fn summary(result: &StressResult, elapsed: std::time::Duration) -> String {
    let outcome =
        if result.failed == 0 { styled(GREEN, "no failure") } else { styled(RED, plural(result.failed, "failure")) };
    let (rounds, rate) = (plural(result.rounds, "round"), result.rounds as f64 / elapsed.as_secs_f64());
    let pace =
        if result.failed == 0 || result.rounds > 100 { format!(", {rate:.0} rounds a second") } else { String::new() };
    let stopped = if result.interrupted { ", interrupted" } else { "" };
    format!(
        "{outcome} in {rounds} (distinct inputs: about {}{pace}, --seed {}{stopped}){}\n",
        result.distinct,
        result.seed,
        native_mark(result.sandboxed)
    )
}
