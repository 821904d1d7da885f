//! Comparing an output with an answer.

mod digest;
mod excerpt;
mod stream;
mod unordered;

use serde::{Deserialize, Serialize};

pub use digest::{AnswerDigest, Digester};
pub use excerpt::Excerpt;
pub use stream::Comparer;
pub use unordered::compare_unordered;

/// What must agree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// The same tokens, however they are spaced
    #[default]
    Tokens,
    /// The same tokens on the same lines
    Lines,
    /// The same bytes
    Exact,
    /// The same lines, in any order
    Sorted,
    /// The same lines, in any order and any number of times
    Set,
}

impl std::fmt::Display for Mode {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// How far apart two numbers may be. Meeting either bound is enough.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tolerance {
    /// The largest difference.
    pub absolute: f64,
    /// The largest difference as a share of the answer.
    pub relative: f64,
    /// Whether it applies between two integers too, as in an ICPC package. NaN and the infinities are
    /// then compared by value as well.
    pub covers_integers: bool,
}

impl Tolerance {
    /// `error`, absolute or relative.
    pub fn either(error: f64) -> Self {
        Self { absolute: error, relative: error, covers_integers: false }
    }

    fn admits(&self, expected: &[u8], actual: &[u8]) -> bool {
        let is_integer = |token: &[u8]| token.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'+'));
        let (Some(wanted), Some(found)) = (number(expected), number(actual)) else {
            return self.covers_integers && are_same_non_finite(expected, actual);
        };
        // The slack is for the rounding of the three numbers themselves: 0.3 against 0.4 meets 0.1.
        let bound = self.absolute.max(self.relative * wanted.abs());
        let slack = (4.0 * f64::EPSILON * wanted.abs().max(found.abs())).min(bound);
        (self.covers_integers || !(is_integer(expected) && is_integer(actual)))
            && (wanted - found).abs() <= bound + slack
    }
}

/// `nan` and `inf` are words, not numbers.
fn number(token: &[u8]) -> Option<f64> {
    std::str::from_utf8(token).ok()?.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Whether both tokens spell NaN, whose sign means nothing, or both spell the same infinity.
fn are_same_non_finite(expected: &[u8], actual: &[u8]) -> bool {
    let value = |token: &[u8]| {
        // A number that is merely too large would be read as an infinity.
        if token.iter().any(u8::is_ascii_digit) { None } else { str::from_utf8(token).ok()?.parse::<f64>().ok() }
    };
    let (Some(wanted), Some(found)) = (value(expected), value(actual)) else { return false };
    wanted == found || (wanted.is_nan() && found.is_nan())
}

/// The whole rule for comparing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// What must agree.
    pub mode: Mode,
    /// How far apart numbers may be.
    pub tolerance: Option<Tolerance>,
    /// Whether ASCII letter case is ignored.
    pub ignore_case: bool,
}

impl Comparison {
    /// Whether a digest of the answer is enough to judge by.
    pub fn suits_digests(&self) -> bool {
        matches!(self.mode, Mode::Tokens | Mode::Lines | Mode::Exact) && self.tolerance.is_none() && !self.ignore_case
    }
}

/// Where an output first differs from the answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// One line that says what differs, and which flag would accept it if one would.
    pub detail: String,
    /// The answer around that place.
    pub expected: Excerpt,
    /// The output around it.
    pub actual: Excerpt,
}

/// C's white space.
fn is_space(byte: u8) -> bool {
    (byte == b' ') | (byte.wrapping_sub(b'\t') < 5)
}

/// A token, or a line, short enough for a message.
fn shown(token: &[u8]) -> String {
    const LONGEST: usize = 40;
    let text = String::from_utf8_lossy(&token[..token.len().min(LONGEST)]);
    if token.len() > LONGEST { format!("{text}...") } else { text.into() }
}
