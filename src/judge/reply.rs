//! What the run of a checker or an interactor means, under each protocol.

use super::Verdict;
use super::score::{AnswerRating, POINTS_EXIT_CODE, TestlibScore, cms_score, cms_stock_message};
use super::verdict::{Ruling, crash_message, describe};
use crate::exec::Outcome;

const ICPC_MESSAGE: &str = "feedback/judgemessage.txt";

/// One run of a checker or an interactor.
pub(super) struct Reply<'a> {
    /// "checker" or "interactor", for messages.
    pub role: &'static str,
    pub name: &'a str,
    pub outcome: &'a Outcome,
    /// Its standard output.
    pub printed: &'a [u8],
}

impl Reply<'_> {
    /// Its exit code, unless it crashed or met a limit.
    fn status(&self) -> Option<i32> {
        if crash_message(self.outcome).is_some() { None } else { self.outcome.ending.status() }
    }

    /// The start of its standard output.
    fn said(&self) -> String {
        String::from_utf8_lossy(&self.printed[..self.printed.len().min(1000)]).trim().into()
    }

    /// Its explanation, in a line.
    fn message(&self) -> String {
        let feedback = self.outcome.files.get(ICPC_MESSAGE).map(|message| String::from_utf8_lossy(message));
        let stderr = cms_stock_message(&self.outcome.stderr).unwrap_or(&self.outcome.stderr);
        let said = self.said();
        let texts = [feedback.as_deref().unwrap_or_default(), stderr, &said];
        let message = texts.into_iter().map(str::trim).find(|text| !text.is_empty()).unwrap_or_default();
        message.lines().take(3).collect::<Vec<_>>().join(" ").chars().take(300).collect()
    }

    fn fault(&self, what: &str) -> Ruling {
        Ruling::new(Verdict::JE, format!("the {} {} {what}", self.role, self.name))
    }

    /// The fault of an ending that its protocol gives no meaning to.
    fn bad_ending(&self) -> Ruling {
        match self.status() {
            Some(status) => self.fault(&format!("ended with exit code {status}: {}", self.message())),
            None => self.fault(&format!("failed: {}", describe(self.outcome))),
        }
    }

    fn rejection(&self, verdict: Verdict) -> Ruling {
        match self.message() {
            message if message.is_empty() => Ruling::new(verdict, format!("the {} rejects it", self.role)),
            message => Ruling::new(verdict, format!("{}: {message}", self.role)),
        }
    }

    fn short_of_full(&self, score: f64) -> Ruling {
        let mut detail = format!("the {} gives a score of {score}, not the full score", self.role);
        if !self.outcome.stderr.trim().is_empty() {
            detail += &format!(": {}", self.message());
        }
        Ruling::new(Verdict::WA, detail)
    }

    pub fn testlib_score(&self) -> Option<TestlibScore> {
        TestlibScore::read(self.status()?, &self.outcome.stderr)
    }

    /// What it made of the answer, where that was the output that it was given.
    pub fn rating(&self) -> AnswerRating {
        match self.testlib_score() {
            Some(score) => AnswerRating::Scored(score.value),
            None if self.status() == Some(0) => AnswerRating::Accepted,
            None => AnswerRating::Unknown,
        }
    }

    /// Whether it answers as a CMS checker does: with exit code 0, and a score or one of CMS's messages.
    /// A checker that says testlib's `ok` has given its verdict, whatever number it prints.
    pub fn speaks_cms(&self) -> bool {
        let has_score = cms_score(self.printed).is_some_and(|score| (0.0..=1.0).contains(&score));
        let says_ok = self.outcome.stderr.starts_with("ok ");
        self.status() == Some(0) && !says_ok && (has_score || self.has_cms_message())
    }

    /// Whether it names one of CMS's stock messages, which only a checker written for CMS does.
    pub fn has_cms_message(&self) -> bool {
        cms_stock_message(&self.outcome.stderr).is_some()
    }

    pub fn testlib_ruling(&self, answer: AnswerRating) -> Ruling {
        // A score comes first, since `_pc(n)` exits with n, which may be any of the codes below.
        if let Some(score) = self.testlib_score() {
            return if score.is_full(answer) { Ruling::ACCEPTED } else { self.short_of_full(score.value) };
        }
        match self.status() {
            Some(0) => Ruling::ACCEPTED,
            // testlib's 4 and 8 are kinds of presentation error.
            Some(1 | 2 | 4 | 8) => self.rejection(Verdict::WA),
            // `quitpi` gives points that are no number.
            Some(POINTS_EXIT_CODE) if self.outcome.stderr.contains("points ") => self.rejection(Verdict::WA),
            Some(status @ (42 | 43)) => {
                self.fault(&format!("ended with exit code {status}; it needs --checker-protocol icpc"))
            }
            _ => self.bad_ending(),
        }
    }

    pub fn cms_ruling(&self) -> Ruling {
        if self.status() != Some(0) {
            return self.bad_ending();
        }
        match cms_score(self.printed) {
            Some(1.0) => Ruling::ACCEPTED,
            Some(score @ 0.0..1.0) => self.short_of_full(score),
            _ => self.fault(&format!("printed `{}`, not a score from 0 to 1", self.said())),
        }
    }

    pub fn icpc_ruling(&self) -> Ruling {
        match self.status() {
            Some(42) => Ruling::ACCEPTED,
            Some(43) => self.rejection(Verdict::WA),
            _ => self.bad_ending(),
        }
    }

    pub fn verifier_ruling(&self) -> Ruling {
        if self.status() != Some(0) {
            return self.bad_ending();
        }
        match self.said().as_str() {
            "OK" => Ruling::ACCEPTED,
            "ANS" => self.rejection(Verdict::WA),
            "TLE" => self.rejection(Verdict::TLE),
            "RTE" => self.rejection(Verdict::RE),
            _ => self.fault(&format!("printed `{}`, not OK, ANS, TLE or RTE", self.message())),
        }
    }
}
