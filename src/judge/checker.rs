//! Programs that decide a verdict: checkers, verifiers and interactors, and input validators.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::verdict::{Ruling, crash_message, describe};
use super::{Case, Verdict};
use crate::Result;
use crate::exec::{Invocation, Outcome};
use crate::program::Program;

/// Where a testlib interactor writes what a checker then judges.
pub(super) const INTERACTOR_RESULT: &str = "output";
const ICPC_MESSAGE: &str = "feedback/judgemessage.txt";

/// How a checker is called, and how it answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// INPUT OUTPUT ANSWER; exit code 0 accepts, 1 and 2 reject
    #[default]
    Testlib,
    /// INPUT ANSWER FEEDBACK/ with the output on stdin; 42 accepts, 43 rejects
    Icpc,
    /// The input and then the output on stdin; prints OK, ANS, TLE or RTE
    #[value(skip)]
    Verifier,
}

/// A checker, an interactor or a validator.
#[derive(Clone)]
pub struct Checker {
    /// The program.
    pub program: Program,
    /// Its convention.
    pub protocol: Protocol,
}

impl Checker {
    /// Adds this protocol's files and arguments to `base`.
    pub(super) fn invocation(&self, base: &Invocation, case: &Case, answer: Bytes, output: Bytes) -> Invocation {
        let given = [("input", case.input.clone()), ("answer", answer)];
        let files: Vec<_> = match self.protocol {
            Protocol::Testlib => vec![given[0].clone(), (INTERACTOR_RESULT, output), given[1].clone()],
            Protocol::Icpc => given.into_iter().chain([("feedback/", Bytes::new())]).collect(),
            Protocol::Verifier => Vec::new(),
        };
        let files: Vec<(String, _)> = files.into_iter().map(|(name, bytes)| (name.into(), bytes)).collect();
        let arguments = files.iter().map(|(name, _)| name).chain(&case.rules.checker_arguments).cloned().collect();
        Invocation { files, arguments, ..base.clone() }
    }

    pub(super) fn check(&self, base: &Invocation, case: &Case, answer: Bytes, output: &Bytes) -> Result<Ruling> {
        let input = match self.protocol {
            Protocol::Testlib => Bytes::new(),
            Protocol::Icpc => output.clone(),
            Protocol::Verifier => [&case.input[..], output].concat().into(),
        };
        let (outcome, printed) =
            self.program.required("checker")?.capture(&self.invocation(base, case, answer, output.clone()), input)?;
        Ok(self.ruling("checker", &outcome, &printed))
    }

    /// Checks a case that has no answer. A checker cannot say that it needs one, but it shows: its
    /// verdict changes when the output is offered as the answer.
    pub(super) fn check_without_answer(&self, base: &Invocation, case: &Case, output: &Bytes) -> Result<Ruling> {
        let ruling = self.check(base, case, Bytes::new(), output)?;
        if ruling.verdict != Verdict::AC
            && self.protocol != Protocol::Verifier
            && self.check(base, case, output.clone(), output)?.verdict == Verdict::AC
        {
            return Ok(Ruling::new(Verdict::SKIP, "there is no answer, and the checker needs one"));
        }
        Ok(ruling)
    }

    pub(super) fn ruling(&self, role: &str, outcome: &Outcome, printed: &[u8]) -> Ruling {
        let feedback = outcome.files.get(ICPC_MESSAGE).map(|message| String::from_utf8_lossy(message));
        let said = String::from_utf8_lossy(&printed[..printed.len().min(1000)]);
        let message = [feedback.as_deref().unwrap_or_default(), &outcome.stderr, &said]
            .into_iter()
            .map(str::trim)
            .find(|text| !text.is_empty());
        let message: String =
            message.unwrap_or_default().lines().take(3).collect::<Vec<_>>().join(" ").chars().take(300).collect();
        let fault = |what: String| Ruling::new(Verdict::JE, format!("the {role} {} {what}", self.program.name));
        let Some(status) = outcome.ending.status().filter(|_| crash_message(outcome).is_none()) else {
            return fault(format!("failed: {}", describe(outcome)));
        };
        let rejected = |verdict| {
            Ruling::new(
                verdict,
                if message.is_empty() { format!("the {role} rejects it") } else { format!("{role}: {message}") },
            )
        };
        match (self.protocol, status, said.trim()) {
            (Protocol::Testlib, 0, _) | (Protocol::Icpc, 42, _) | (Protocol::Verifier, 0, "OK") => Ruling::ACCEPTED,
            // testlib's 4 and 8 are kinds of presentation error.
            (Protocol::Testlib, 1 | 2 | 4 | 8, _) | (Protocol::Icpc, 43, _) | (Protocol::Verifier, 0, "ANS") => {
                rejected(Verdict::WA)
            }
            (Protocol::Verifier, 0, "TLE") => rejected(Verdict::TLE),
            (Protocol::Verifier, 0, "RTE") => rejected(Verdict::RE),
            (Protocol::Verifier, 0, _) => fault(format!("printed `{message}`, not OK, ANS, TLE or RTE")),
            (Protocol::Testlib, 42 | 43, _) => {
                fault(format!("ended with exit code {status}; it needs --checker-protocol icpc"))
            }
            _ => fault(format!("ended with exit code {status}: {message}")),
        }
    }

    /// As an input validator: its complaint about `case`, if it has one.
    pub fn validate(&self, base: &Invocation, case: &Case) -> Result<Option<String>> {
        let invocation = Invocation { arguments: case.rules.validator_arguments.clone(), ..base.clone() };
        let (outcome, _) = self.program.required("validator")?.capture(&invocation, case.input.clone())?;
        // Outside an ICPC package either convention may be met, and neither rejects with the other's code.
        let is_valid = outcome
            .ending
            .status()
            .is_some_and(|status| status == 42 || (status == 0 && self.protocol != Protocol::Icpc));
        let said = outcome
            .stderr
            .lines()
            .last()
            .filter(|_| outcome.ending.status().is_some() && crash_message(&outcome).is_none());
        Ok((!is_valid).then(|| {
            format!(
                "the validator {} rejects the input: {}",
                self.program.name,
                said.map_or_else(|| describe(&outcome), String::from)
            )
        }))
    }
}
