//! Compares lines in any order. A line is its tokens, and blank lines do not count.
//!
//! Sorting would need a reference to each line, which for short lines is many times the text. Instead
//! the answer's distinct lines are counted in a table of bounded size. If they do not all fit, both
//! texts are read several times, each time for the lines whose hashes are in one range.

use std::ops::Range;

use hashbrown::HashTable;

use super::{Comparison, Difference, Excerpt, Mode, is_space, shown};

/// The table has room for at least one line for each so many bytes of the answer. That keeps it under a
/// third of the answer's size.
const ANSWER_BYTES_PER_ENTRY: usize = 128;
/// A table of this many lines is small enough for any answer.
const SMALL_TABLE: usize = 900_000;
/// Lines are divided among the passes by this many bits of their hashes.
const PART_BITS: u32 = 16;
const PARTS: u64 = 1 << PART_BITS;
/// Multiplied by a byte, this gives a word with that byte in each place.
const EACH_BYTE: u64 = u64::from_le_bytes([1; 8]);

/// A line, without its line end.
struct Line<'a> {
    /// Where it starts in its text.
    start: usize,
    bytes: &'a [u8],
    /// Equal for lines that count as equal.
    hash: u64,
}

impl Line<'_> {
    /// Taken from the middle of the hash, since the table uses both ends.
    fn part(&self) -> u64 {
        (self.hash >> 32) % PARTS
    }
}

/// One distinct line of the answer.
struct Entry {
    /// Where it first starts in the answer.
    start: usize,
    /// How many more times the output must have it.
    owed: i32,
    /// The low half of its hash, which rules out other lines without reading the answer.
    short_hash: u32,
}

/// A line that one text has more often than the other.
struct Mismatch {
    /// Its tokens, with one space between each two.
    line: Vec<u8>,
    is_missing: bool,
}

/// The table became full with this many bytes of the answer read.
struct TableFull(usize);

struct Counter<'a> {
    rule: &'a Comparison,
    answer: &'a [u8],
    output: &'a [u8],
}

/// The line of `text` that starts at `start`, without its line end.
fn line_at(text: &[u8], start: usize) -> &[u8] {
    let rest = &text[start..];
    &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())]
}

/// The eight bytes at `place`, with the first lowest, and zeros for any beyond the end.
#[inline]
fn word_at(text: &[u8], place: usize) -> u64 {
    let rest = &text[place..];
    match rest.first_chunk() {
        Some(bytes) => u64::from_le_bytes(*bytes),
        None => rest.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte)),
    }
}

/// How many bytes of a word come before its first space or control character.
#[inline]
fn printable_length(word: u64) -> usize {
    // Subtracting sets the top bit of a byte that is below `!`. A borrow spoils only the bytes after that one.
    let marks = word.wrapping_sub(EACH_BYTE * u64::from(b'!')) & !word & (EACH_BYTE * 0x80);
    marks.trailing_zeros() as usize / 8
}

impl<'a> Counter<'a> {
    /// A line's tokens with one space between each two, in lower case if case is ignored.
    fn canonical(&self, line: &[u8]) -> impl Iterator<Item = u8> {
        let tokens = line.split(|byte| is_space(*byte)).filter(|token| !token.is_empty());
        let spaced = tokens.flat_map(|token| std::iter::once(&b' ').chain(token)).skip(1);
        spaced.map(|byte| self.fold_case(*byte))
    }

    fn fold_case(&self, byte: u8) -> u8 {
        if self.rule.ignore_case { byte.to_ascii_lowercase() } else { byte }
    }

    /// The line that starts at `start`. Every pass reads every line, so this takes eight bytes at a time.
    ///
    /// The hash need not resist an attacker, since only the answer's lines go into the table. Being fixed,
    /// it makes the report reproducible.
    #[inline]
    fn read_line(&self, text: &'a [u8], start: usize) -> Line<'a> {
        /// An odd number with evenly spread bits: 2^64 divided by the golden ratio.
        const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
        let case_bits = if self.rule.ignore_case { EACH_BYTE * u64::from(b'a' ^ b'A') } else { 0 };
        let (mut hash, mut end) = (0u64, start);
        loop {
            let word = word_at(text, end);
            let length = printable_length(word);
            if length > 0 {
                let piece = (word | case_bits) << (64 - 8 * length);
                let product = u128::from(hash ^ piece) * u128::from(MIXER);
                hash = product as u64 ^ (product >> 64) as u64;
                end += length;
            }
            if length < 8 {
                if text.get(end).is_none_or(|byte| *byte == b'\n') {
                    return Line { start, bytes: &text[start..end], hash: hash.wrapping_mul(MIXER) };
                }
                // Any other control character belongs to its token.
                if !is_space(text[end]) {
                    hash = (hash ^ u64::from(text[end])).wrapping_add(1).wrapping_mul(MIXER);
                }
                end += 1;
            }
        }
    }

    /// The lines of `text` that belong to these parts, and are not blank.
    fn lines(&self, text: &'a [u8], parts: &Range<u64>) -> impl Iterator<Item = Line<'a>> {
        let mut start = 0;
        std::iter::from_fn(move || {
            while start < text.len() {
                let line = self.read_line(text, start);
                start += line.bytes.len() + 1;
                if parts.contains(&line.part()) && !line.bytes.iter().copied().all(is_space) {
                    return Some(line);
                }
            }
            None
        })
    }

    fn find<'t>(&self, table: &'t mut HashTable<Entry>, line: &Line) -> Option<&'t mut Entry> {
        table.find_mut(line.hash, |entry| {
            if entry.short_hash != line.hash as u32 {
                return false;
            }
            let known = line_at(self.answer, entry.start);
            known == line.bytes || self.canonical(known).eq(self.canonical(line.bytes))
        })
    }

    /// Fills `table` with the answer's lines of these parts.
    fn count_answer(&self, table: &mut HashTable<Entry>, parts: &Range<u64>) -> Result<(), TableFull> {
        let rehash = |entry: &Entry| self.read_line(self.answer, entry.start).hash;
        // A single part cannot be divided further, so for that the table grows.
        let can_divide = parts.end - parts.start > 1;
        table.clear();
        for line in self.lines(self.answer, parts) {
            if let Some(entry) = self.find(table, &line) {
                if self.rule.mode == Mode::Sorted {
                    entry.owed = entry.owed.saturating_add(1);
                }
            } else if can_divide && table.len() == table.capacity() {
                return Err(TableFull(line.start));
            } else {
                table.insert_unique(
                    line.hash,
                    Entry { start: line.start, owed: 1, short_hash: line.hash as u32 },
                    rehash,
                );
            }
        }
        Ok(())
    }

    /// Takes the output's lines of these parts off the counts in `table`.
    fn subtract_output(&self, table: &mut HashTable<Entry>, parts: &Range<u64>) -> Option<Mismatch> {
        let mut least: Option<Mismatch> = None;
        let mut report = |line: &[u8], is_missing: bool| {
            if least.as_ref().is_none_or(|least| self.canonical(line).lt(least.line.iter().copied())) {
                least = Some(Mismatch { line: self.canonical(line).collect(), is_missing });
            }
        };
        for line in self.lines(self.output, parts) {
            match self.find(table, &line) {
                Some(entry) if self.rule.mode == Mode::Sorted => entry.owed = entry.owed.saturating_sub(1),
                Some(entry) => entry.owed = 0,
                None => report(line.bytes, false),
            }
        }
        for entry in table.iter().filter(|entry| entry.owed != 0) {
            report(line_at(self.answer, entry.start), entry.owed > 0);
        }
        least
    }

    fn first_mismatch(&self) -> Option<Mismatch> {
        let line_count = memchr::memchr_iter(b'\n', self.answer).count() + 1;
        let room = SMALL_TABLE.max(self.answer.len() / ANSWER_BYTES_PER_ENTRY);
        let mut table = HashTable::with_capacity(line_count.min(room));
        let (mut next_part, mut parts_per_pass) = (0, PARTS);
        while next_part < PARTS {
            let parts = next_part..PARTS.min(next_part + parts_per_pass);
            if let Err(TableFull(bytes_read)) = self.count_answer(&mut table, &parts) {
                // The share of the answer that fitted is the share of these parts that will, less a tenth to be safe.
                let fitting = (parts.end - parts.start) * bytes_read as u64 / self.answer.len() as u64;
                parts_per_pass = (fitting * 9 / 10).max(1);
                continue;
            }
            if let Some(mismatch) = self.subtract_output(&mut table, &parts) {
                return Some(mismatch);
            }
            next_part = parts.end;
        }
        None
    }
}

/// A line that one text has more often than the other. Unless the answer is very long, it is the first
/// such line in sorted order.
pub fn compare_unordered(rule: &Comparison, answer: &[u8], output: &[u8]) -> Option<Difference> {
    if answer == output {
        return None;
    }
    let Mismatch { line, is_missing } = Counter { rule, answer, output }.first_mismatch()?;
    let what = if is_missing { "a line is missing" } else { "a line too many" };
    let detail = format!("{what}: {}", shown(&line));
    Some(Difference { detail, expected: Excerpt::start(answer), actual: Excerpt::start(output) })
}
