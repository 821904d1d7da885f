//! The fuelrun guest SDK for Rust. `use fuelrun_sdk::...` needs no set-up; README.md describes it.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read};

#[cfg(target_family = "wasm")]
mod host {
    #[link(wasm_import_module = "fuelrun")]
    unsafe extern "C" {
        pub safe fn draw(most: u64, drawn: u64) -> u64;
        pub safe fn region(inside: i32);
    }
}

#[cfg(not(target_family = "wasm"))]
mod host {
    pub fn draw(_most: u64, drawn: u64) -> u64 {
        drawn
    }

    pub fn region(_inside: i32) {}
}

fn end_with(status: i32, message: &str) -> ! {
    eprintln!("{message}");
    std::process::exit(status)
}

/// Accepts the output, or as a validator the input. The verdicts are testlib's exit codes.
pub fn accept() -> ! {
    std::process::exit(0)
}

/// Rejects it.
pub fn reject(message: &str) -> ! {
    end_with(1, message)
}

/// Says that the judge's own data is at fault.
pub fn fail(message: &str) -> ! {
    end_with(3, message)
}

/// White-space separated tokens. A missing or malformed one ends the program.
pub struct Tokens {
    reader: BufReader<Box<dyn Read>>,
    token: Vec<u8>,
    status: i32,
}

impl Tokens {
    /// Those of standard input.
    pub fn stdin() -> Self {
        Self::new(Box::new(std::io::stdin()), 3)
    }

    fn new(reader: Box<dyn Read>, status: i32) -> Self {
        Self { reader: BufReader::with_capacity(1 << 16, reader), token: Vec::new(), status }
    }

    /// Moves over white space, or over a token, which it keeps.
    fn advance(&mut self, over_space: bool) -> bool {
        self.token.clear();
        loop {
            let buffer = self.reader.fill_buf().unwrap_or_default();
            let length = buffer.iter().take_while(|byte| (**byte <= b' ') == over_space).count();
            let (is_end, is_done) = (buffer.is_empty(), length < buffer.len());
            self.token.extend(&buffer[..length]);
            self.reader.consume(length);
            if is_end || is_done {
                return is_end;
            }
        }
    }

    /// Whether only white space is left.
    pub fn at_end(&mut self) -> bool {
        self.advance(true)
    }

    /// The next token, as any type that can be parsed.
    pub fn read<T: std::str::FromStr>(&mut self) -> T {
        if self.at_end() {
            end_with(self.status, "a token is missing");
        }
        self.advance(false);
        let value = std::str::from_utf8(&self.token).ok().and_then(|token| token.parse().ok());
        value.unwrap_or_else(|| end_with(self.status, &format!("expected {}", std::any::type_name::<T>())))
    }

    /// The next token.
    pub fn word(&mut self) -> String {
        self.read()
    }

    /// An integer from `low` to `high`.
    pub fn integer(&mut self, low: i64, high: i64) -> i64 {
        let value = self.read();
        if (low..=high).contains(&value) {
            value
        } else {
            end_with(self.status, &format!("{value} is out of range"))
        }
    }

    /// A finite number.
    pub fn real(&mut self) -> f64 {
        Some(self.read::<f64>())
            .filter(|value| value.is_finite())
            .unwrap_or_else(|| end_with(self.status, "expected a number"))
    }
}

/// A checker's three files.
pub struct Checker {
    /// The input.
    pub input: Tokens,
    /// The solution's output. A fault in it rejects it.
    pub output: Tokens,
    /// The answer.
    pub answer: Tokens,
}

impl Checker {
    /// Opens the files that the arguments name.
    pub fn open() -> Self {
        let open = |index, status| {
            let file = std::env::args().nth(index).and_then(|path| std::fs::File::open(path).ok());
            Tokens::new(Box::new(file.unwrap_or_else(|| fail("cannot open a file"))), status)
        };
        Self { input: open(1, 3), output: open(2, 1), answer: open(3, 3) }
    }
}

/// Random draws that `fuelrun stress` can shrink. A seed gives the same ones in every language.
pub struct Random(pub u64);

impl Random {
    /// Seeded by the last argument, which is the seed under both default templates.
    pub fn from_arguments() -> Self {
        Self(std::env::args().next_back().and_then(|seed| seed.parse().ok()).unwrap_or(0))
    }

    /// From `low` to `high`, both included. It shrinks towards `low`.
    pub fn integer(&mut self, low: i64, high: i64) -> i64 {
        // SplitMix64.
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        let most = high.abs_diff(low);
        let drawn = (u128::from(bits ^ bits >> 31) * (u128::from(most) + 1)) >> 64;
        low.wrapping_add_unsigned(host::draw(most, drawn as u64))
    }

    fn index(&mut self, low: usize, high: usize) -> usize {
        self.integer(low as i64, high as i64) as usize
    }

    /// `size` integers.
    pub fn array(&mut self, size: usize, low: i64, high: i64) -> Vec<i64> {
        (0..size).map(|_| self.integer(low, high)).collect()
    }

    /// `size` characters of an ASCII alphabet.
    pub fn string(&mut self, size: usize, alphabet: &str) -> String {
        (0..size).map(|_| char::from(alphabet.as_bytes()[self.index(0, alphabet.len() - 1)])).collect()
    }

    /// Of 1 to `size`. It shrinks towards their own order.
    pub fn permutation(&mut self, size: usize) -> Vec<usize> {
        let mut values: Vec<_> = (1..=size).collect();
        (1..size).for_each(|index| values.swap(index, index - self.index(0, index)));
        values
    }

    /// The edges of a tree on the vertices 1 to `size`.
    pub fn tree(&mut self, size: usize) -> Vec<(usize, usize)> {
        (2..=size).map(|vertex| (self.index(1, vertex - 1), vertex)).collect()
    }

    /// `count` different edges, or all that there are, with no loops.
    pub fn graph(&mut self, size: usize, count: usize) -> Vec<(usize, usize)> {
        let mut seen = BTreeSet::new();
        let edge = |_| {
            let mut to = self.index(2, size);
            let mut from = self.index(1, to - 1);
            // The next free pair, not another draw: a shrunk draw would repeat for ever.
            while !seen.insert((from, to)) {
                (from, to) = if from + 1 < to { (from + 1, to) } else { (1, if to < size { to + 1 } else { 2 }) };
            }
            (from, to)
        };
        (0..count.min(size * size.saturating_sub(1) / 2)).map(edge).collect()
    }
}

/// Runs `work` as the part that `fuelrun estimate` measures. The rest of the run does not count.
pub fn measured<T>(work: impl FnOnce() -> T) -> T {
    host::region(1);
    // The optimiser must not move the work out.
    let result = std::hint::black_box(std::hint::black_box(work)());
    host::region(0);
    result
}
