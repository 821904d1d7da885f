//! Digests that agree exactly when the full comparison would.
//!
//! What is hashed is the text's one canonical form: under `tokens`, its tokens with a space between
//! each two; under `lines`, the same with the line ends kept instead; under `exact`, the text.

use serde::{Deserialize, Serialize};

use super::{Mode, is_space};
use crate::exec::Sink;

const BATCH: usize = 64 << 10;

/// What stands in for an answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AnswerDigest {
    /// The comparison that it serves.
    pub mode: Mode,
    /// The answer's size in bytes, which sets the output limit.
    pub size: u64,
    /// The blake3 of the answer's canonical form.
    pub answer: String,
    /// The blake3 of the input that it answers.
    pub input: String,
}

/// A sink that digests by tokens, by lines or exactly.
pub struct Digester {
    mode: Mode,
    hasher: blake3::Hasher,
    /// Small writes are gathered, since blake3 is fast only on long pieces.
    gathered: Vec<u8>,
    size: u64,
    /// Whether the last byte was white space, or there was none.
    in_gap: bool,
    /// The gap that is hashed if a token follows it: a space, or these line ends.
    owed_space: bool,
    owed_lines: u64,
}

impl Digester {
    /// `mode` is not `sorted` or `set`.
    pub fn new(mode: Mode) -> Self {
        Self {
            mode,
            hasher: blake3::Hasher::new(),
            gathered: Vec::new(),
            size: 0,
            in_gap: true,
            owed_space: false,
            owed_lines: 0,
        }
    }

    /// The digest of all that was written, as the answer to `input`.
    pub fn finish(mut self, input: &[u8]) -> AnswerDigest {
        self.hash_gathered();
        AnswerDigest {
            mode: self.mode,
            size: self.size,
            answer: self.hasher.finalize().to_string(),
            input: blake3::hash(input).to_string(),
        }
    }

    fn hash_gathered(&mut self) {
        let mut text = std::mem::take(&mut self.gathered);
        if self.mode == Mode::Exact {
            self.hasher.update(&text);
        } else if let Some(first) = text.iter().position(|byte| !is_space(*byte)) {
            let end = text.iter().rposition(|byte| !is_space(*byte)).map_or(0, |last| last + 1);
            self.note_gap(&text[..first]);
            self.hash_gap();
            let size = squeeze(&mut text[first..end], self.mode == Mode::Lines);
            self.hasher.update(&text[first..first + size]);
            self.in_gap = false;
            self.note_gap(&text[end..]);
        } else {
            self.note_gap(&text);
        }
        text.clear();
        self.gathered = text;
    }

    fn note_gap(&mut self, gap: &[u8]) {
        self.owed_space |= !self.in_gap && !gap.is_empty();
        self.in_gap |= !gap.is_empty();
        if self.mode == Mode::Lines {
            self.owed_lines += memchr::memchr_iter(b'\n', gap).count() as u64;
        }
    }

    fn hash_gap(&mut self) {
        let lines = std::mem::take(&mut self.owed_lines);
        if std::mem::take(&mut self.owed_space) && lines == 0 {
            self.hasher.update(b" ");
        }
        (0..lines).for_each(|_| _ = self.hasher.update(b"\n"));
    }
}

/// Rewrites text that starts and ends with a token into its canonical form, and returns its new size.
fn squeeze(text: &mut [u8], keep_lines: bool) -> usize {
    let plain = |byte: u8| if is_space(byte) & !(keep_lines & (byte == b'\n')) { b' ' } else { byte };
    let has_long_gap =
        text.iter().zip(&text[1..]).fold(false, |found, (one, next)| found | (is_space(*one) & is_space(*next)));
    // These two loops are vectorised, and are all that most output needs.
    text.iter_mut().for_each(|byte| *byte = plain(*byte));
    if !has_long_gap {
        return text.len();
    }
    // No branches, since gaps fall unpredictably: each byte is written, and perhaps written over.
    let (mut size, mut after_gap, mut after_space) = (0, 0, 0);
    for index in 0..text.len() {
        let byte = text[index];
        let (space, line_end) = (usize::from(byte == b' '), usize::from(byte == b'\n'));
        // A line end takes the place of a space just before it.
        size -= line_end & after_space;
        text[size] = byte;
        size += 1 - (space & after_gap);
        after_space = space & (after_space | (1 - after_gap));
        after_gap = space | line_end;
    }
    size
}

impl Sink for Digester {
    fn write(&mut self, bytes: &[u8]) {
        self.size += bytes.len() as u64;
        for piece in bytes.chunks(BATCH) {
            self.gathered.extend_from_slice(piece);
            if self.gathered.len() >= BATCH {
                self.hash_gathered();
            }
        }
    }
}
