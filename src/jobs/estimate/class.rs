//! Complexity classes, and reading one from what an author wrote.

use std::sync::LazyLock;

use regex::Regex;

/// A complexity class. They are ordered by growth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "`name` spells each out")]
pub enum Class {
    Constant,
    Logarithmic,
    Root,
    Linear,
    Linearithmic,
    LinearRoot,
    Quadratic,
    QuadraticLog,
    Cubic,
    Exponential,
    Factorial,
}

impl Class {
    /// All of them.
    pub const ALL: [Self; 11] = {
        use Class::*;
        [
            Constant,
            Logarithmic,
            Root,
            Linear,
            Linearithmic,
            LinearRoot,
            Quadratic,
            QuadraticLog,
            Cubic,
            Exponential,
            Factorial,
        ]
    };

    /// As reports spell it.
    pub fn name(self) -> &'static str {
        [
            "O(1)",
            "O(log n)",
            "O(sqrt n)",
            "O(n)",
            "O(n log n)",
            "O(n sqrt n)",
            "O(n^2)",
            "O(n^2 log n)",
            "O(n^3)",
            "O(2^n)",
            "O(n!)",
        ][self as usize]
    }

    /// Its function at `n`.
    pub fn at(self, n: f64) -> f64 {
        let log = n.log2();
        match self {
            Self::Exponential => n.exp2(),
            Self::Factorial => (1..=n.min(170.0) as u32).map(f64::from).product(),
            _ => [1.0, log, n.sqrt(), n, n * log, n * n.sqrt(), n * n, n * n * log, n * n * n][self as usize],
        }
    }

    /// The class that a text such as `O(N·log N)` names, if it is one of these in one variable.
    pub fn parse(text: &str) -> Option<Self> {
        let plain = |text: &str| {
            let text = text
                .to_lowercase()
                .replace('²', "^2")
                .replace('³', "^3")
                .replace("**", "^")
                .replace('√', "sqrt")
                .replace('ⁿ', "^n");
            text.replace("n*n", "n^2").replace([' ', '(', ')', '*', '·', '×'], "")
        };
        Self::ALL.into_iter().find(|class| plain(class.name()) == plain(text))
    }

    /// The time class and the space class in a declaration such as `O(n) time, O(1) space` or
    /// `Time: O(n), Space: O(1)`, as written.
    pub fn split_declaration(declared: &str) -> (Option<&str>, Option<&str>) {
        static BOUND: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"O\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)").expect("it is valid"));
        let parts = || declared.split([',', ';']);
        let is_space = |part: &&str| part.to_lowercase().contains("space");
        let bound = |part| BOUND.find(part).map(|found| found.as_str());
        (
            parts().filter(|part| !is_space(part)).find_map(bound).or(bound(declared)),
            parts().filter(is_space).find_map(bound),
        )
    }
}

impl serde::Serialize for Class {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// The approach and the complexity that a source's comments give, as in `Approach: two pointers`
/// and `Time: O(n), Space: O(1)`.
pub fn declared_in(source: &[u8]) -> (Option<String>, Option<String>) {
    let text = String::from_utf8_lossy(source);
    let field = |names: &[&str]| {
        text.lines().take(500).find_map(|line| {
            let (key, value) =
                line.trim_start_matches(['#', '/', '*', '"', '!', ' ', '\t', '\u{feff}']).split_once(':')?;
            let key = key.trim_end_matches(|symbol: char| symbol.is_ascii_digit() || symbol == ' ').to_lowercase();
            names.contains(&key.as_str()).then(|| value.trim_end_matches(['*', '/', '"']).trim().to_owned())
        })
    };
    let time = field(&["time", "time complexity", "complexity"]).filter(|time| time.contains("O("));
    let space = field(&["space", "space complexity"]).filter(|space| space.contains("O("));
    let declared =
        time.map(|time| format!("Time: {time}{}", space.map(|space| format!(", Space: {space}")).unwrap_or_default()));
    (field(&["approach", "solution"]).filter(|approach| !approach.is_empty()), declared)
}
