//! Compares lines in any order. A line is its tokens, and blank lines do not count.

use std::borrow::Cow;

use itertools::{EitherOrBoth, Itertools};

use super::{Comparison, Difference, Excerpt, Mode, is_space, shown};

fn sorted_lines<'a>(rule: &Comparison, text: &'a [u8]) -> Vec<Cow<'a, [u8]>> {
    let tidy = |line: &'a [u8]| -> Cow<'a, [u8]> {
        let line = line.trim_ascii();
        if !rule.ignore_case
            && line.split(|byte| *byte == b' ').all(|token| !token.is_empty() && !token.iter().copied().any(is_space))
        {
            return line.into();
        }
        let line = line.split(|byte| is_space(*byte)).filter(|token| !token.is_empty()).collect_vec().join(&b' ');
        if rule.ignore_case { line.to_ascii_lowercase() } else { line }.into()
    };
    let mut lines = text.split(|byte| *byte == b'\n').map(tidy).filter(|line| !line.is_empty()).collect_vec();
    lines.sort_unstable();
    if rule.mode == Mode::Set {
        lines.dedup();
    }
    lines
}

/// The first line, in sorted order, that one text has more often than the other.
pub fn compare_unordered(rule: &Comparison, answer: &[u8], output: &[u8]) -> Option<Difference> {
    let detail = sorted_lines(rule, answer).into_iter().merge_join_by(sorted_lines(rule, output), Ord::cmp).find_map(
        |pair| match pair {
            EitherOrBoth::Both(..) => None,
            EitherOrBoth::Left(line) => Some(format!("a line is missing: {}", shown(&line))),
            EitherOrBoth::Right(line) => Some(format!("a line too many: {}", shown(&line))),
        },
    )?;
    Some(Difference { detail, expected: Excerpt::start(answer), actual: Excerpt::start(output) })
}
