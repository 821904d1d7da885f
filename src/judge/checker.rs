//! Programs that decide a verdict: checkers, verifiers and interactors, and input validators.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::reply::Reply;
use super::score::AnswerRating;
use super::verdict::{Ruling, crash_message, describe};
use super::{Case, Verdict};
use crate::Result;
use crate::exec::{Invocation, Outcome};
use crate::program::Program;

/// Where a testlib interactor writes what a checker then judges.
pub(super) const INTERACTOR_RESULT: &str = "output";

/// How a checker is called, and how it answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// As testlib, unless it prints a score as a CMS checker does
    #[default]
    Auto,
    /// INPUT OUTPUT ANSWER; exit code 0 accepts, 1 and 2 reject
    Testlib,
    /// INPUT ANSWER OUTPUT; prints a score from 0 to 1
    Cms,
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

impl Protocol {
    /// Adds this protocol's files and arguments to `base`.
    fn invocation(self, base: &Invocation, case: &Case, answer: Bytes, output: Bytes) -> Invocation {
        let (input, answer, output) = (("input", case.input.clone()), ("answer", answer), (INTERACTOR_RESULT, output));
        let files = match self {
            Self::Auto | Self::Testlib => vec![input, output, answer],
            Self::Cms => vec![input, answer, output],
            Self::Icpc => vec![input, answer, ("feedback/", Bytes::new())],
            Self::Verifier => Vec::new(),
        };
        let files: Vec<(String, _)> = files.into_iter().map(|(name, bytes)| (name.into(), bytes)).collect();
        let arguments = files.iter().map(|(name, _)| name).chain(&case.rules.checker_arguments).cloned().collect();
        Invocation { files, arguments, ..base.clone() }
    }
}

/// Tells the user that a rejection rests on a guess at the protocol, and how to settle it.
fn with_note_on_guess(mut ruling: Ruling) -> Ruling {
    if let Some(detail) = &mut ruling.detail {
        *detail += " (its protocol was guessed; name it with --checker-protocol testlib or cms)";
    }
    ruling
}

impl Checker {
    /// As an interactor: how it is run. CMS's own interactors need named pipes, so under that protocol it
    /// is run as testlib's.
    pub(super) fn interactor_invocation(&self, base: &Invocation, case: &Case, answer: Bytes) -> Invocation {
        let protocol = if self.protocol == Protocol::Cms { Protocol::Testlib } else { self.protocol };
        protocol.invocation(base, case, answer, Bytes::new())
    }

    /// As an interactor: what its run decides.
    pub(super) fn interactor_ruling(&self, outcome: &Outcome) -> Ruling {
        let reply = Reply { role: "interactor", name: &self.program.name, outcome, printed: &[] };
        match self.protocol {
            Protocol::Auto | Protocol::Testlib | Protocol::Cms => reply.testlib_ruling(AnswerRating::Unknown),
            Protocol::Icpc => reply.icpc_ruling(),
            Protocol::Verifier => reply.verifier_ruling(),
        }
    }

    fn reply<'a>(&'a self, (outcome, printed): &'a (Outcome, Bytes)) -> Reply<'a> {
        Reply { role: "checker", name: &self.program.name, outcome, printed }
    }

    pub(super) fn check(&self, base: &Invocation, case: &Case, answer: Bytes, output: &Bytes) -> Result<Ruling> {
        let run = |protocol: Protocol, output: &Bytes| {
            let input = match protocol {
                Protocol::Auto | Protocol::Testlib | Protocol::Cms => Bytes::new(),
                Protocol::Icpc => output.clone(),
                Protocol::Verifier => [&case.input[..], output].concat().into(),
            };
            let invocation = protocol.invocation(base, case, answer.clone(), output.clone());
            self.program.required("checker")?.capture(&invocation, input)
        };
        let first_run = run(self.protocol, output)?;
        let reply = self.reply(&first_run);
        match self.protocol {
            Protocol::Cms => return Ok(reply.cms_ruling()),
            Protocol::Icpc => return Ok(reply.icpc_ruling()),
            Protocol::Verifier => return Ok(reply.verifier_ruling()),
            Protocol::Auto | Protocol::Testlib => {}
        }

        let mut rating = AnswerRating::Unknown;
        if let Some(score) = reply.testlib_score().filter(|score| score.may_be_full())
            && !answer.is_empty()
        {
            rating = self.reply(&run(Protocol::Testlib, &answer)?).rating();
            // Where only the answer's score vouches for this one, an empty output must not earn it too.
            let rests_on_answer = score.is_full(rating) && !score.is_full(AnswerRating::Unknown);
            if rests_on_answer && self.reply(&run(Protocol::Testlib, &Bytes::new())?).rating() == rating {
                rating = AnswerRating::Unknown;
            }
        }
        let ruling = reply.testlib_ruling(rating);

        // A CMS checker has just taken the answer for the output and the reverse, so its score is not the
        // output's, and it may have failed instead of giving one. It is asked again, in its own order.
        let has_failed = ruling.verdict == Verdict::JE || reply.outcome.stderr.starts_with("FAIL ");
        if self.protocol != Protocol::Auto || !(reply.speaks_cms() || has_failed) {
            return Ok(ruling);
        }
        let second_run = run(Protocol::Cms, output)?;
        let second_reply = self.reply(&second_run);
        if !reply.speaks_cms() && !second_reply.speaks_cms() {
            return Ok(ruling);
        }
        let in_testlib_order = if reply.speaks_cms() { reply.cms_ruling() } else { ruling };
        let in_cms_order = second_reply.cms_ruling();
        if second_reply.has_cms_message() {
            return Ok(in_cms_order);
        }

        // A printed score does not tell the order of the arguments. Where only one order accepts, the
        // checker may have been approving the jury's answer, so that has to be ruled out.
        let (accepting_order, rejection) = match (in_testlib_order.verdict, in_cms_order.verdict) {
            (Verdict::AC, Verdict::AC) => return Ok(Ruling::ACCEPTED),
            (Verdict::AC, _) => (Protocol::Testlib, in_cms_order),
            (_, Verdict::AC) => (Protocol::Cms, in_testlib_order),
            _ => return Ok(with_note_on_guess(in_cms_order)),
        };
        let accepts = |offered: &Bytes| -> Result<bool> {
            Ok(self.reply(&run(accepting_order, offered)?).cms_ruling().verdict == Verdict::AC)
        };
        if accepts(&answer)? || accepts(&Bytes::new())? {
            return Ok(with_note_on_guess(rejection));
        }
        Ok(Ruling::ACCEPTED)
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
