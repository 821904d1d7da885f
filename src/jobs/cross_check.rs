//! Runs one source in the sandbox and natively, to show what the sandbox cannot match.

use super::test::Cases;
use super::{Event, Observer, parallel};
use crate::Result;
use crate::exec::Executable;
use crate::judge::compare::{Comparison, Mode};
use crate::judge::{Answer, Case, CaseResult, Judge, Rules, Verdict};

/// The cases on which the two builds differ, in a byte of output or in how they end. The native
/// output stands as the answer.
pub fn run(
    judge: &Judge,
    [sandboxed, native]: [&Executable; 2],
    cases: &dyn Cases,
    workers: usize,
    observer: Observer,
) -> Result<Vec<CaseResult>> {
    let comparison = Some(Comparison { mode: Mode::Exact, ..Comparison::default() });
    let exact = Judge { rules: Rules { comparison, keep_output: true, ..judge.rules.clone() }, ..Judge::default() };
    observer(Event::Started("cross-checking", Some(cases.count() as u64)));
    let differences = parallel::map(workers, 0..cases.count(), |index| {
        let case = Case { answer: Answer::Missing, ..cases.load(index, judge) };
        let reference = exact.judge(native, &case)?;
        let mut result =
            exact.judge(sandboxed, &Case { answer: Answer::Text(reference.output.unwrap_or_default()), ..case })?;
        observer(Event::Stepped);
        if reference.verdict != Verdict::SKIP {
            let here = if matches!(result.verdict, Verdict::AC | Verdict::WA) {
                "ends well".into()
            } else {
                format!("is {}", result.verdict)
            };
            result.detail = Some(format!(
                "natively it is {} ({}), and in the sandbox it {here}",
                reference.verdict,
                reference.detail.unwrap_or_default()
            ));
        }
        let agrees = result.verdict == if reference.verdict == Verdict::SKIP { Verdict::AC } else { reference.verdict };
        Ok((!agrees).then_some(CaseResult { output: None, ..result }))
    })?;
    Ok(differences.into_iter().flatten().collect())
}
