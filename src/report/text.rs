//! The small things that every terminal report is made of.

use std::fmt::Display;
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use tabled::settings::object::Columns;
use tabled::settings::{Alignment, Style as Borders};

use crate::judge::Verdict;

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const RED: Style = AnsiColor::Red.on_default();
pub(super) const GREEN: Style = AnsiColor::Green.on_default();
pub(super) const YELLOW: Style = AnsiColor::Yellow.on_default();

/// Appends a formatted line to a `String`.
macro_rules! line {
    ($text:expr) => { $text.push('\n') };
    ($text:expr, $($format:tt)*) => {{ $text.push_str(&format!($($format)*)); $text.push('\n') }};
}
pub(super) use line as add_line;

static UNICODE: LazyLock<bool> = LazyLock::new(supports_unicode::supports_unicode);

/// The first where the terminal has Unicode, else the second.
pub(super) fn glyph<T>(unicode: T, ascii: T) -> T {
    if *UNICODE { unicode } else { ascii }
}

pub(super) fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub(super) fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::AC => GREEN,
        Verdict::SKIP => DIM,
        Verdict::JE => AnsiColor::Magenta.on_default().bold(),
        Verdict::TLE | Verdict::MLE | Verdict::OLE => YELLOW.bold(),
        _ => RED.bold(),
    }
}

pub(super) fn verdict(verdict: Verdict) -> String {
    styled(verdict_style(verdict), verdict)
}

/// Spells out control characters, and others that are invisible or reorder text. Line ends and tabs stay.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for symbol in text.chars() {
        match symbol {
            '\n' | '\t' => shown.push(symbol),
            '\r' => shown += "\\r",
            _ if symbol.is_control() => shown += &format!("\\x{:02x}", u32::from(symbol)),
            '\u{200b}'..='\u{200f}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}'
            | '\u{feff}'
            | '\u{fffe}'
            | '\u{ffff}' => shown.extend(symbol.escape_unicode()),
            _ => shown.push(symbol),
        }
    }
    shown
}

/// Printable, and on one line.
pub(super) fn inline(text: &str) -> String {
    printable(text).replace('\n', "\\n").replace('\t', "\\t")
}

/// On one line of at most `width` characters.
pub(super) fn shortened(text: &str, width: usize) -> String {
    let start: String = text.trim().chars().take(width + 1).collect();
    let whole = inline(&start);
    if whole.chars().count() <= width { whole } else { whole.chars().take(width - 3).chain("...".chars()).collect() }
}

/// Three significant digits, in the largest unit that leaves at least one before the point.
fn scaled(value: f64, step: f64, units: &[&str]) -> String {
    let power = (0..units.len()).rev().find(|power| value >= step.powi(*power as i32) * 0.9995).unwrap_or(0);
    let value = value / step.powi(power as i32);
    let decimals = if value >= 99.95 || power == 0 {
        0
    } else if value >= 9.995 {
        1
    } else {
        2
    };
    format!("{value:.decimals$}{}", units[power])
}

/// A time such as `1.25 ms`.
pub fn seconds(seconds: f64) -> String {
    scaled(seconds * 1e9, 1000.0, &[" ns", glyph(" µs", " us"), " ms", " s"])
}

/// A size such as `1.25 MiB`.
pub fn bytes(bytes: u64) -> String {
    scaled(bytes as f64, 1024.0, &[" B", " KiB", " MiB", " GiB"])
}

pub(super) fn count(count: u64) -> String {
    scaled(count as f64, 1000.0, &["", "K", "M", "G", "T"])
}

pub(super) fn or_dash<T>(value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map_or_else(|| "-".into(), show)
}

pub(super) fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}

/// A count and its noun.
pub fn plural(count: impl TryInto<u64> + Display + Copy, noun: &str) -> String {
    format!("{count} {noun}{}", if count.try_into().ok() == Some(1) { "" } else { "s" })
}

/// A text's first lines, each cut to a width that a terminal holds.
pub(super) fn preview(text: &str, most_lines: usize) -> Vec<String> {
    const WIDTH: usize = 160;
    let cut = |line: &str| {
        printable(&line.chars().take(WIDTH).collect::<String>())
            + if line.chars().nth(WIDTH).is_some() { "..." } else { "" }
    };
    let mut lines = text.split_terminator('\n');
    let mut shown: Vec<_> = lines.by_ref().take(most_lines).map(cut).collect();
    shown.extend(
        Some(lines.count())
            .filter(|left| *left > 0)
            .map(|left| styled(DIM, format!("... {} more", plural(left, "line")))),
    );
    shown
}

/// A heading, and lines indented beneath it.
pub(super) fn section(title: &str, lines: impl IntoIterator<Item = String>) -> String {
    let body: String = lines.into_iter().map(|line| format!("    {line}\n")).collect();
    format!(
        "  {}\n{}",
        styled(BOLD, title),
        if body.is_empty() { format!("    {}\n", styled(DIM, "(empty)")) } else { body }
    )
}

/// A table whose first row is its header, with the columns in `numeric` aligned right.
pub(super) fn table(rows: impl IntoIterator<Item = Vec<String>>, numeric: std::ops::Range<usize>) -> String {
    let mut table = tabled::builder::Builder::from_iter(rows).build();
    if *UNICODE {
        table.with(Borders::rounded())
    } else {
        table.with(Borders::markdown())
    };
    table.modify(Columns::new(numeric), Alignment::right());
    format!("{table}\n")
}

pub(super) fn header(titles: &[&str]) -> Vec<String> {
    titles.iter().map(|title| styled(BOLD, title)).collect()
}

/// Blocks of text, one above the other in a box.
pub(super) fn boxed(blocks: &[String]) -> String {
    let mut table =
        tabled::builder::Builder::from_iter(blocks.iter().map(|block| [block.trim_end().replace('\t', "    ")]))
            .build();
    if *UNICODE {
        table.with(Borders::modern())
    } else {
        table.with(Borders::ascii())
    };
    format!("{table}\n")
}

/// What every report says of a native run.
pub(super) fn native_mark(sandboxed: bool) -> String {
    if sandboxed { String::new() } else { styled(YELLOW, " [native: not sandboxed, not reproducible]") }
}
