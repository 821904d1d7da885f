//! One program on one case, to a verdict. Every command judges through [`Judge::judge`].

mod case;
mod checker;
pub mod compare;
mod reply;
mod score;
mod verdict;

use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

pub use case::{Answer, BOM, Case, CaseRules, misencoded, tidy};
pub use checker::{Checker, Protocol};
use compare::{Comparer, Comparison, Difference, Digester, Excerpt, Mode, compare_unordered};
use verdict::Ruling;
pub use verdict::{CaseResult, Evidence, Verdict, describe};

use crate::Result;
use crate::exec::{Ending, Executable, Input, Invocation, Limits, Outcome, Sink, Utterance, converse};
use crate::program::Program;

/// In [`Rules::arguments`], the name of a file that holds the input.
pub const INPUT_FILE: &str = "{input}";

/// How cases are judged, apart from the programs that help.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rules {
    /// What a solution may use.
    pub limits: Limits,
    /// The least time that a checker, an oracle or a generator gets.
    pub helper_time: Option<Duration>,
    /// The comparison that the user chose. Otherwise it is the case's own, or tokens.
    pub comparison: Option<Comparison>,
    /// The source of each run's entropy and date.
    pub seed: u64,
    /// A solution's arguments. With [`INPUT_FILE`] among them, its standard input is empty.
    pub arguments: Vec<String>,
    /// Whether the right output passes whatever the exit code.
    pub ignore_exit_code: bool,
    /// Whether to read `Time: SECONDS` from standard error.
    pub timer: bool,
    /// Whether to keep each whole output.
    pub keep_output: bool,
    /// Whether to count each case's allocated bytes exactly, in a second run.
    pub count_allocations: bool,
    /// Whether accepted cases keep their evidence too.
    pub keep_evidence: bool,
}

/// The rules, and the programs that help to apply them.
#[derive(Clone, Default)]
pub struct Judge {
    /// The rules.
    pub rules: Rules,
    /// Decide in place of a comparison. All must accept.
    pub checkers: Vec<Checker>,
    /// Talks with the solution.
    pub interactor: Option<Checker>,
    /// Gives the answers, in place of any files.
    pub oracle: Option<Program>,
}

/// A solution's run and the ruling on it.
struct Trial {
    outcome: Outcome,
    ruling: Ruling,
    output: Option<Bytes>,
    dialogue: Vec<Utterance>,
}

impl Judge {
    /// The comparison that applies to a case.
    pub fn comparison(&self, rules: &CaseRules, answer: &Answer) -> Comparison {
        let recorded = if let Answer::Digest(digest) = answer {
            Some(Comparison { mode: digest.mode, ..Comparison::default() })
        } else {
            None
        };
        self.rules.comparison.or(rules.comparison).or(recorded).unwrap_or_default()
    }

    /// The programs that help, for the meter and for digests of the rules.
    pub fn helpers(&self) -> impl Iterator<Item = &Program> {
        self.checkers.iter().chain(&self.interactor).map(|checker| &checker.program).chain(&self.oracle)
    }

    /// How a program that judging relies on is run: it is never held to a solution's limits.
    pub fn helper_invocation(&self) -> Invocation {
        let Limits { time, memory, output, speed, .. } = self.rules.limits;
        let time = time.max(self.rules.helper_time.unwrap_or(Limits::default().time));
        let limits = Limits { time, fuel: None, memory: memory.max(2 << 30), output: output.max(Some(2 << 30)), speed };
        Invocation { limits, seed: self.rules.seed, ..Invocation::default() }
    }

    /// Runs a program on a case's input, as a solution is run, under `invocation`'s limits.
    pub fn execute<S: Sink>(
        &self,
        program: &Executable,
        case: &Case,
        mut invocation: Invocation,
        output: S,
    ) -> Result<(Outcome, S)> {
        let mut input = case.input.clone();
        invocation.arguments =
            self.rules.arguments.iter().map(|argument| argument.replace(INPUT_FILE, &case.file_name)).collect();
        if self.rules.arguments.iter().any(|argument| argument.contains(INPUT_FILE)) {
            invocation.files.push((case.file_name.clone(), std::mem::take(&mut input)));
        }
        program.run(&invocation, Input::Bytes(input), output)
    }

    /// How a solution is run on a case.
    pub fn invocation(&self, case: &Case) -> Invocation {
        let answer_size = match &case.answer {
            Answer::Text(text) => text.len() as u64,
            Answer::Digest(digest) => digest.size,
            _ => 0,
        };
        let output = self.rules.limits.output.or(Some(Limits::DEFAULT_OUTPUT.max(answer_size.saturating_mul(2))));
        Invocation { limits: Limits { output, ..self.rules.limits }, seed: self.rules.seed, ..Invocation::default() }
    }

    /// Does what is the same for every solution: takes the oracle's answer, and checks that a
    /// digest still applies.
    pub fn prepare(&self, mut case: Case) -> Result<Case> {
        match (&self.oracle, &case.answer) {
            (_, Answer::Faulty(_)) => {}
            (Some(oracle), _) => {
                let (outcome, output) =
                    self.execute(oracle.required("reference")?, &case, self.helper_invocation(), Vec::new())?;
                case.oracle_seconds = outcome.cost.seconds.unwrap_or(0.0);
                case.answer = match outcome.ending {
                    Ending::Success => Answer::Text(output.into()),
                    Ending::Exit(_, None) if self.rules.ignore_exit_code => Answer::Text(output.into()),
                    _ => Answer::Faulty(format!("the reference {} failed: {}", oracle.name, describe(&outcome))),
                };
            }
            (None, Answer::Digest(digest)) => {
                let comparison = self.comparison(&case.rules, &case.answer);
                if !comparison.suits_digests() || self.helpers().next().is_some() {
                    case.answer = Answer::Faulty("the answer is only a digest, which serves tokens, lines or exact with no tolerance or checker; use --oracle".into());
                } else if comparison.mode != digest.mode {
                    case.answer = Answer::Faulty(format!(
                        "its digest was made for --compare {}; hash the trusted program again, with --compare {}",
                        digest.mode, comparison.mode
                    ));
                } else if blake3::hash(&case.input).to_hex().as_str() != digest.input {
                    case.answer = Answer::Faulty(format!(
                        "{} has changed since its answer was digested; run `fuelrun hash` again",
                        case.file_name
                    ));
                }
            }
            _ => {}
        }
        Ok(case)
    }

    /// Judges a solution on a prepared case.
    pub fn judge(&self, solution: &Executable, case: &Case) -> Result<CaseResult> {
        let Trial { outcome, ruling, output, dialogue } = match (&case.answer, &self.interactor) {
            (Answer::Faulty(reason), _) => {
                return Ok(CaseResult {
                    group: case.group.clone(),
                    ..CaseResult::without_run(&case.name, Verdict::JE, reason)
                });
            }
            (_, Some(interactor)) => self.interact(solution, interactor, case)?,
            (_, None) => self.try_alone(solution, case)?,
        };
        let timer = outcome.stderr.lines().rev().filter(|_| self.rules.timer).find(|line| line.contains("Time:"));
        let timer = timer
            .and_then(|line| line.split(' ').nth(1)?.trim().parse().ok())
            .filter(|seconds: &f64| seconds.is_finite());
        let evidence = (ruling.verdict.is_failure() || self.rules.keep_evidence).then(|| {
            Box::new(Evidence {
                input: Excerpt::start(&case.input),
                difference: ruling.difference,
                stderr: outcome.stderr,
                dialogue,
            })
        });
        let counts = self.rules.count_allocations
            && self.interactor.is_none()
            && solution.is_sandboxed()
            && !ruling.verdict.is_failure();
        let counted =
            counts.then(|| self.execute(solution, case, self.invocation(case).measuring(), ())).transpose()?;
        let allocated = counted.and_then(|(outcome, ())| outcome.measured).map(|measured| measured.bytes);
        let (name, group) = (case.name.clone(), case.group.clone());
        Ok(CaseResult {
            name,
            verdict: ruling.verdict,
            cost: outcome.cost,
            detail: ruling.detail,
            group,
            label: None,
            timer,
            allocated,
            evidence,
            output,
        })
    }

    fn try_alone(&self, solution: &Executable, case: &Case) -> Result<Trial> {
        let comparison = self.comparison(&case.rules, &case.answer);
        let needs_whole = !self.checkers.is_empty() || matches!(comparison.mode, Mode::Sorted | Mode::Set);
        let (comparer, digester) = match &case.answer {
            Answer::Text(answer) if !needs_whole => (Some(Comparer::new(comparison, answer.clone())), None),
            Answer::Digest(digest) => (None, Some(Digester::new(digest.mode))),
            _ => (None, None),
        };
        let sinks = ((comparer, digester), (needs_whole || self.rules.keep_output).then(Vec::new));
        let (outcome, ((comparer, digester), output)) = self.execute(solution, case, self.invocation(case), sinks)?;
        let output = Bytes::from(output.unwrap_or_default());
        let check = || match (&case.answer, comparer, digester) {
            (_, Some(comparer), _) => Ok(Ruling::of_difference(comparer.finish())),
            (Answer::Digest(wanted), _, Some(digester)) => Ok(match digester.finish(&[]) {
                found if found.answer == wanted.answer => Ruling::ACCEPTED,
                found => Ruling::new(
                    Verdict::WA,
                    format!(
                        "the output ({} bytes) does not have the digest of the answer ({} bytes); --oracle shows where",
                        found.size, wanted.size
                    ),
                ),
            }),
            _ if !self.checkers.is_empty() => self.ask_checkers(case, &output),
            (Answer::Text(answer), ..) => Ok(Ruling::of_difference(compare_unordered(&comparison, answer, &output))),
            _ => Ok(Ruling::new(Verdict::SKIP, "there is no answer to check against")),
        };
        let ruling = match Ruling::of_failure(&outcome) {
            None => check()?,
            Some(failure) if self.rules.ignore_exit_code && outcome.ending.status().is_some() => {
                Some(check()?).filter(|ruling| ruling.verdict == Verdict::AC).unwrap_or(failure)
            }
            Some(failure) => failure,
        };
        Ok(Trial { outcome, ruling, output: self.rules.keep_output.then_some(output), dialogue: Vec::new() })
    }

    fn ask_checkers(&self, case: &Case, output: &Bytes) -> Result<Ruling> {
        let base = self.helper_invocation();
        for checker in &self.checkers {
            let (mut ruling, answer) = match &case.answer {
                Answer::Text(answer) => (checker.check(&base, case, answer.clone(), output)?, &answer[..]),
                _ => (checker.check_without_answer(&base, case, output)?, &[][..]),
            };
            if ruling.verdict != Verdict::AC {
                ruling.difference = Some(Difference {
                    detail: String::new(),
                    expected: Excerpt::start(answer),
                    actual: Excerpt::start(output),
                });
                return Ok(ruling);
            }
        }
        Ok(Ruling::ACCEPTED)
    }

    /// An interactor that rejects what it has read outranks whatever the solution does afterwards.
    /// One that ran out of input has only seen the solution's end, so the solution's failure stands.
    fn interact(&self, solution: &Executable, interactor: &Checker, case: &Case) -> Result<Trial> {
        let answer = if let Answer::Text(answer) = &case.answer { answer.clone() } else { Bytes::new() };
        let mut theirs = interactor.interactor_invocation(&self.helper_invocation(), case, answer);
        theirs.limits.output = Some(Limits::DEFAULT_OUTPUT);
        let partner = interactor.program.required("interactor")?;
        let conversation = converse([(solution, &self.invocation(case)), (partner, &theirs)])?;
        let [outcome, other] = conversation.outcomes;
        let ruling = interactor.interactor_ruling(&other);
        // What a native interactor has seen is unknown, but a limit is never the result of its rejection.
        let hit_limit = outcome.ending.is_limit();
        let followed_solution = other.saw_end_of_input
            || other.ending == Ending::Deadlock
            || (hit_limit && (!partner.is_sandboxed() || ruling.verdict == Verdict::JE));
        let ruling = match Ruling::of_failure(&outcome) {
            Some(failure) if followed_solution || ruling.verdict == Verdict::AC => failure,
            None if ruling.verdict == Verdict::AC => {
                self.ask_checkers(case, other.files.get(checker::INTERACTOR_RESULT).unwrap_or(&Bytes::new()))?
            }
            _ => ruling,
        };
        Ok(Trial { outcome, ruling, output: None, dialogue: conversation.dialogue })
    }
}
