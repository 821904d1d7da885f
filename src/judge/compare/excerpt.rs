//! A few lines of a text, around one place in it.

use memchr::{memchr_iter, memrchr_iter};

/// Part of a text, short enough to show.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Excerpt {
    /// The number of its first line, from 1.
    pub line: u64,
    /// The text, with `...` where a line was cut.
    pub text: String,
    /// Whether lines follow it.
    pub continues: bool,
}

impl Excerpt {
    /// How far from its place an excerpt can reach, either way.
    pub(super) const REACH: usize = 1024;
    const HALF_WIDTH: usize = 60;

    /// The first lines of `text`.
    pub fn start(text: &[u8]) -> Self {
        Self::lines(text, 0, 0, 10, 0)
    }

    /// Two lines either side of `place`. `lines_before` were dropped from the start of `text`.
    pub(super) fn around(text: &[u8], place: usize, lines_before: u64) -> Self {
        let nearest = place.saturating_sub(Self::REACH);
        let mut starts: Vec<_> =
            memrchr_iter(b'\n', &text[nearest..place]).take(3).map(|end| nearest + end + 1).collect();
        starts.extend((nearest == 0 && starts.len() < 3).then_some(0));
        // On a long line there is room for the place alone.
        let start = match starts.first() {
            Some(start) if place - start <= Self::HALF_WIDTH => starts[starts.len() - 1],
            _ => place - Self::HALF_WIDTH,
        };
        let before = lines_before + memchr_iter(b'\n', &text[..start]).count() as u64;
        Self::lines(
            &text[..text.len().min(place + Self::REACH)],
            start,
            before,
            5,
            usize::from(!starts.contains(&start)),
        )
    }

    fn lines(text: &[u8], start: usize, before: u64, count: usize, cuts_at_start: usize) -> Self {
        let mut lines = text[start..].split_inclusive(|byte| *byte == b'\n');
        let mut shown = "...".repeat(cuts_at_start);
        for line in lines.by_ref().take(count) {
            shown += &String::from_utf8_lossy(&line[..line.len().min(2 * Self::HALF_WIDTH)]);
            if line.len() > 2 * Self::HALF_WIDTH {
                shown += "...\n";
            }
        }
        Self { line: before + 1, text: shown, continues: lines.next().is_some() }
    }
}
