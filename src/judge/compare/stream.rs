//! Compares output with an answer as it is written, keeping only the last few kilobytes of it.
//!
//! Both texts are read as steps of a gap and a token, and equal stretches are skipped in bulk.
//! After the first difference the comparison goes on leniently, to learn whether white space,
//! letter case or rounding is all that differs.

use bytes::Bytes;
use memchr::memchr_iter;

use super::{Comparison, Difference, Excerpt, Mode, Tolerance, is_space, number, shown};
use crate::exec::Sink;

const BATCH: usize = 64 << 10;
/// Numbers this close are taken to differ by rounding.
const ROUNDING: f64 = 1e-2;

/// A sink that compares by tokens, by lines or exactly.
pub struct Comparer {
    rule: Comparison,
    answer: Bytes,
    /// The end of the last token that was read, in the answer and in `output`.
    answered: usize,
    read: usize,
    /// Output that is not yet compared, after a little that is.
    output: Vec<u8>,
    lines_dropped: u64,
    next_batch: usize,
    first: Option<Difference>,
    /// What it took to match the rest, or `None` once nothing can.
    leniency: Option<Leniency>,
}

#[derive(Default)]
struct Leniency {
    space: bool,
    case: bool,
    error: Option<f64>,
}

/// A gap and the token after it, which is empty at the end of the text.
struct Step<'a> {
    gap: &'a [u8],
    token: &'a [u8],
}

impl<'a> Step<'a> {
    #[inline]
    fn at(text: &'a [u8], place: usize) -> Self {
        let rest = &text[place..];
        let (gap, rest) = rest.split_at(rest.iter().position(|byte| !is_space(*byte)).unwrap_or(rest.len()));
        Self { gap, token: &rest[..rest.iter().position(|byte| is_space(*byte)).unwrap_or(rest.len())] }
    }

    fn size(&self) -> usize {
        self.gap.len() + self.token.len()
    }

    fn line_ends(&self) -> usize {
        self.gap.iter().filter(|byte| **byte == b'\n').count()
    }
}

/// How many bytes are the same once each has been through `plain`.
#[inline]
fn common_prefix(one: &[u8], other: &[u8], plain: impl Fn(u8) -> u8) -> usize {
    let word = |bytes: &[u8; 16]| u128::from_le_bytes(bytes.map(&plain));
    let mut length = 0;
    for (one, other) in one.as_chunks().0.iter().zip(other.as_chunks().0) {
        let differing = if one == other { 0 } else { word(one) ^ word(other) };
        if differing != 0 {
            return length + differing.trailing_zeros() as usize / 8;
        }
        length += 16;
    }
    length
        + one[length..].iter().zip(&other[length..]).take_while(|(one, other)| plain(**one) == plain(**other)).count()
}

/// The end of the last token of `text` that white space follows.
fn last_whole_token(text: &[u8]) -> usize {
    let gap_end = text.iter().rposition(|byte| is_space(*byte)).unwrap_or(0);
    text[..gap_end].iter().rposition(|byte| !is_space(*byte)).map_or(0, |last| last + 1)
}

impl Comparer {
    /// `rule` is not `sorted` or `set`.
    pub fn new(rule: Comparison, answer: Bytes) -> Self {
        let leniency = Some(Leniency::default());
        Self {
            rule,
            answer,
            answered: 0,
            read: 0,
            output: Vec::new(),
            lines_dropped: 0,
            next_batch: BATCH,
            first: None,
            leniency,
        }
    }

    /// The first difference, if there is one.
    pub fn finish(mut self) -> Option<Difference> {
        self.compare_up_to(self.output.len(), true);
        let mut difference = self.first?;
        let Some(Leniency { space, case, error }) = self.leniency else { return Some(difference) };
        let tolerance = error.map(|error| format!("--tolerance 1e{}", error.max(1e-15).log10().ceil()));
        let hints = [
            ("white space", space.then(|| "--compare tokens".into())),
            ("letter case", case.then(|| "--ignore-case".into())),
            ("rounding", tolerance),
        ];
        let (kinds, flags): (Vec<_>, Vec<String>) =
            hints.into_iter().filter_map(|(kind, flag)| Some((kind, flag?))).unzip();
        let verb = if kinds.len() == 1 { "differs" } else { "differ" };
        difference.detail += &format!("; only {} {verb}, which {} accepts", kinds.join(" and "), flags.join(" "));
        Some(difference)
    }

    /// `end` is the end of a token, or of the whole output.
    fn compare_up_to(&mut self, end: usize, is_last: bool) {
        let (output, answer) = (&self.output[..end], &self.answer[..]);
        let (mut read, mut answered) = (self.read, self.answered);
        // If the last gaps differed in length, as CRLF and LF do, the next probably will.
        let mut gaps_differ = false;
        while let Some(leniency) = self.leniency.as_mut().filter(|_| is_last || read < end) {
            let common = match self.rule.mode {
                _ if gaps_differ => 0,
                Mode::Tokens => {
                    common_prefix(&output[read..], &answer[answered..], |byte| if is_space(byte) { b' ' } else { byte })
                }
                _ => common_prefix(&output[read..], &answer[answered..], |byte| byte),
            };
            let ends = |text: &[u8], place| text.get(place).is_none_or(|byte| is_space(*byte));
            let ends_token = common > 0
                && !is_space(output[read + common - 1])
                && ends(output, read + common)
                && ends(answer, answered + common);
            let skipped = if ends_token { common } else { last_whole_token(&output[read..read + common]) };
            (read, answered) = (read + skipped, answered + skipped);
            if read == end && !is_last {
                break;
            }

            let (actual, expected) = (Step::at(output, read), Step::at(answer, answered));
            gaps_differ = actual.gap.len() != expected.gap.len();
            let at_end = actual.token.is_empty() && expected.token.is_empty();
            let same_gap = match self.rule.mode {
                Mode::Exact => actual.gap == expected.gap,
                Mode::Lines => at_end || actual.line_ends() == expected.line_ends(),
                _ => true,
            };
            let same_token = actual.token == expected.token
                || (self.rule.ignore_case && actual.token.eq_ignore_ascii_case(expected.token))
                || self.rule.tolerance.is_some_and(|tolerance| tolerance.admits(expected.token, actual.token));
            if !(same_gap && same_token) {
                leniency.space |= !same_gap;
                if !same_token && !leniency.excuses(expected.token, actual.token) {
                    self.leniency = None;
                }
                self.first.get_or_insert_with(|| {
                    let by_gap = !same_gap && (same_token || !(actual.token.is_empty() || expected.token.is_empty()));
                    let offset = |step: &Step| {
                        if by_gap { common_prefix(actual.gap, expected.gap, |byte| byte) } else { step.gap.len() }
                    };
                    let (in_output, in_answer) = (read + offset(&actual), answered + offset(&expected));
                    Difference {
                        detail: match by_gap {
                            true => describe_gap(answer, in_answer, self.output.get(in_output)),
                            false => describe_token(&answer[..in_answer], expected.token, actual.token),
                        },
                        expected: Excerpt::around(answer, in_answer, 0),
                        actual: Excerpt::around(&self.output, in_output, self.lines_dropped),
                    }
                });
            }
            if at_end {
                break;
            }
            (read, answered) = (read + actual.size(), answered + expected.size());
        }
        (self.read, self.answered) = (read, answered);
    }
}

impl Leniency {
    fn excuses(&mut self, expected: &[u8], actual: &[u8]) -> bool {
        if actual.eq_ignore_ascii_case(expected) {
            self.case = true;
            return true;
        }
        let numbers =
            number(expected).zip(number(actual)).filter(|_| Tolerance::either(ROUNDING).admits(expected, actual));
        numbers
            .map(|(wanted, found)| {
                self.error = Some(self.error.unwrap_or(0.0).max((wanted - found).abs() / wanted.abs().max(1.0)))
            })
            .is_some()
    }
}

fn describe_token(answer_before: &[u8], expected: &[u8], actual: &[u8]) -> String {
    let index = answer_before.split(|byte| is_space(*byte)).filter(|token| !token.is_empty()).count() + 1;
    let or_end = |token: &[u8]| if token.is_empty() { "the end of the output".into() } else { shown(token) };
    format!("token {index}: expected {}, found {}", or_end(expected), or_end(actual))
}

fn describe_gap(answer: &[u8], place: usize, actual: Option<&u8>) -> String {
    let name = |byte: Option<&u8>| match byte {
        None => "the end of the output".into(),
        Some(b' ') => "a space".into(),
        Some(b'\t') => "a tab".into(),
        Some(b'\n') => "a line end (LF)".into(),
        Some(b'\r') => "a carriage return (CR)".into(),
        Some(byte) => format!("`{}`", byte.escape_ascii()),
    };
    let line = memchr_iter(b'\n', &answer[..place]).count() + 1;
    format!("line {line}: expected {}, found {}", name(answer.get(place)), name(actual))
}

impl Sink for Comparer {
    fn write(&mut self, bytes: &[u8]) {
        for piece in bytes.chunks(BATCH) {
            if self.leniency.is_none() {
                return;
            }
            self.output.extend_from_slice(piece);
            if self.output.len() >= self.next_batch {
                // What an excerpt could show stays in view, so none depends on the sizes of the writes.
                let end = self.read + last_whole_token(&self.output[self.read..self.output.len() - Excerpt::REACH]);
                self.compare_up_to(end, false);
                let dropped = self.read.saturating_sub(Excerpt::REACH + 1);
                self.lines_dropped += memchr_iter(b'\n', &self.output[..dropped]).count() as u64;
                self.output.drain(..dropped);
                self.read -= dropped;
                // Doubling keeps one endless token linear.
                self.next_batch = BATCH.max(2 * self.output.len());
            }
        }
    }
}
