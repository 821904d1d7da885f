//! Scores that checkers state in place of a plain verdict. Only a full score is accepted.

use std::sync::LazyLock;

use regex::Regex;

/// testlib's exit code for `quitp`. Some of its versions exit with 0 instead.
pub(super) const POINTS_EXIT_CODE: i32 = 7;
/// What a testlib that is built for TESTSYS adds to the exit code of `_pc(n)`, which is otherwise n.
const TESTSYS_BASE: i32 = 50;

/// testlib leaves the scale to the judge. These are the full scores that judges use, in rising order.
const FULL_POINTS: [f64; 2] = [1.0, 100.0];
const FULL_PARTIAL: [f64; 2] = [100.0, 200.0];

/// What testlib's `quitp` or `quitf(_pc(n))` stated.
#[derive(Clone, Copy)]
pub(super) struct TestlibScore {
    pub value: f64,
    /// The values that may be the full score.
    tops: [f64; 2],
}

/// What a checker says when the answer itself is offered as the output.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum AnswerRating {
    Accepted,
    Scored(f64),
    /// There is no answer, or it does not have the form of an output.
    Unknown,
}

impl TestlibScore {
    /// Reads a checker's exit code and standard error.
    ///
    /// A message may quote the solution's output, which must not be able to raise its own score. So
    /// a score counts only with its own exit code, and of several the lowest counts.
    pub fn read(status: i32, stderr: &str) -> Option<Self> {
        static PARTIAL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"partially correct \(([0-9]+)\)").unwrap());
        static POINTS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^points ([0-9]+(?:\.[0-9]+)?)").unwrap());
        // Most checkers state no score, and should not pay for compiling the patterns.
        if !stderr.contains("partially correct") && !stderr.contains("points ") {
            return None;
        }
        let mut scores = Vec::new();
        for found in PARTIAL.captures_iter(stderr) {
            if let Ok(value) = found[1].parse::<u16>()
                && [0, TESTSYS_BASE].iter().any(|base| (base + i32::from(value)) % 256 == status % 256)
            {
                scores.push(Self { value: value.into(), tops: FULL_PARTIAL });
            }
        }
        if status == POINTS_EXIT_CODE || status == 0 {
            let values = POINTS.captures_iter(stderr).filter_map(|found| found[1].parse().ok());
            scores.extend(values.map(|value| Self { value, tops: FULL_POINTS }));
        }
        scores.into_iter().min_by(|one, other| one.value.total_cmp(&other.value))
    }

    /// Whether it is full on any scale, so that the answer's rating is worth asking for.
    pub fn may_be_full(self) -> bool {
        self.value >= self.tops[0]
    }

    /// Whether it is the score of a right output. The scale is unknown, and may even be a cost, where
    /// more is worse. So a score is never full merely because it is high.
    pub fn is_full(self, answer: AnswerRating) -> bool {
        match answer {
            // This checker says `_ok` of a right output, and keeps its scores for the others.
            AnswerRating::Accepted => false,
            // Where the answer gets nothing, the figure is a distance from it.
            AnswerRating::Scored(0.0) => false,
            AnswerRating::Scored(of_answer) if of_answer >= self.tops[0] => self.value == of_answer,
            // An answer that earns only a part is no whole output, and says nothing about the scale.
            AnswerRating::Scored(_) | AnswerRating::Unknown => self.tops.contains(&self.value),
        }
    }
}

/// The number that is alone on the first line of a CMS checker's standard output.
pub(super) fn cms_score(printed: &[u8]) -> Option<f64> {
    let first_line = printed.split(|byte| *byte == b'\n').next()?;
    str::from_utf8(first_line).ok()?.trim().parse().ok()
}

/// CMS's stock messages, which a checker names on standard error.
pub(super) fn cms_stock_message(stderr: &str) -> Option<&'static str> {
    match stderr.lines().next()?.strip_prefix("translate:")?.trim() {
        "success" => Some("the output is correct"),
        "partial" => Some("the output is partly correct"),
        "wrong" => Some("the output is wrong"),
        _ => None,
    }
}
