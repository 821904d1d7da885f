//! Digests in place of answers: recording them, and printing one for each group.

use std::io::Read;

use sha2::{Digest, Sha256};

use super::parallel::{self, GO_ON, in_order};
use super::{Event, Observer};
use crate::exec::{Ending, Executable, Sink};
use crate::judge::compare::{AnswerDigest, Digester, Mode};
use crate::judge::{Answer, CaseResult, Judge, Verdict, describe, misencoded};
use crate::suite::manifest::Digests;
use crate::suite::{Entry, Suite};
use crate::{Result, invalid};

/// Records each case's answer: `program`'s output, or with none the answer file, which stays.
/// Nothing is written unless every case succeeds.
pub fn record(
    judge: &Judge,
    program: Option<&Executable>,
    suite: &Suite,
    workers: usize,
    observer: Observer,
) -> Result<Digests> {
    let comparison = judge.rules.comparison.unwrap_or_default();
    if !comparison.suits_digests() {
        return Err(invalid!(
            "a digest can serve only --compare tokens, lines or exact, with no tolerance or --ignore-case; use --oracle instead"
        ));
    }
    let judge = Judge {
        rules: crate::judge::Rules { comparison: Some(comparison), ..judge.rules.clone() },
        ..Judge::default()
    };
    let entries: Vec<_> = suite.entries.iter().filter(|entry| program.is_some() || entry.answer.is_some()).collect();
    if entries.is_empty() {
        return Err(invalid!("{} has no answer files; name the program whose output to record", suite.path.display()));
    }
    suite.check_recordable()?;
    observer(Event::Started("hashing", Some(entries.len() as u64)));
    let digests = parallel::map(workers, entries.into_iter(), |entry| {
        let digest = digest_one(&judge, comparison.mode, program, suite, entry)?
            .map_err(|reason| invalid!("case {}: {reason}; nothing was recorded", entry.name))?;
        observer(Event::Stepped);
        Ok((entry.name.clone(), digest))
    })?;
    let digests: Digests = digests.into_iter().collect();
    suite.record(digests.clone())?;
    Ok(digests)
}

fn digest_one(
    judge: &Judge,
    mode: Mode,
    program: Option<&Executable>,
    suite: &Suite,
    entry: &Entry,
) -> Result<Result<AnswerDigest, String>> {
    let case = suite.load(&Entry { answer: None, digest: None, ..entry.clone() }, judge);
    if let Answer::Faulty(reason) = case.answer {
        return Ok(Err(reason));
    }
    let Some(program) = program else {
        return Ok(digest_file(suite, entry.answer.as_deref().unwrap_or_default(), mode)
            .map(|digester| digester.finish(&case.input)));
    };
    // A trusted program's answer may be of any size.
    let mut invocation = judge.invocation(&case);
    invocation.limits.output = judge.rules.limits.output.or(Some(u64::MAX));
    let (outcome, digester) = judge.execute(program, &case, invocation, Digester::new(mode))?;
    Ok(if outcome.ending == Ending::Success { Ok(digester.finish(&case.input)) } else { Err(describe(&outcome)) })
}

fn digest_file(suite: &Suite, path: &str, mode: Mode) -> Result<Digester, String> {
    let (mut file, mut digester, mut piece) = (suite.open_file(path)?.0, Digester::new(mode), Vec::new());
    for index in 0.. {
        piece.clear();
        if file
            .by_ref()
            .take(1 << 20)
            .read_to_end(&mut piece)
            .map_err(|error| format!("cannot read {path}: {error}"))?
            == 0
        {
            break;
        }
        let is_start = index == 0 && mode != Mode::Exact;
        if let Some(reason) = misencoded(&piece).filter(|_| is_start) {
            return Err(format!("{path} {reason}"));
        }
        digester.write(piece.strip_prefix(crate::judge::BOM).filter(|_| is_start).unwrap_or(&piece));
    }
    Ok(digester)
}

/// A hash function for `test --sha`.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Algorithm {
    /// SHA-256
    #[value(alias = "sha-256")]
    Sha256,
    /// blake3
    Blake3,
}

/// The digest of one group's outputs.
#[derive(serde::Serialize)]
pub struct GroupDigest {
    /// The group.
    pub group: String,
    /// The whole digest, in hexadecimal.
    pub digest: String,
    /// Its runs. One that failed adds nothing to the digest.
    pub cases: Vec<CaseResult>,
}

/// Digests each group's outputs, joined in the string order of their inputs' paths, with line ends as LF.
pub fn by_group(
    judge: &Judge,
    program: &Executable,
    suite: &Suite,
    algorithm: Algorithm,
    workers: usize,
    observer: Observer,
) -> Result<Vec<GroupDigest>> {
    observer(Event::Started("hashing", Some(suite.entries.len() as u64)));
    let comparison = Some(crate::judge::compare::Comparison { mode: Mode::Exact, ..Default::default() });
    let judge = Judge {
        rules: crate::judge::Rules { keep_output: true, comparison, ..judge.rules.clone() },
        ..Judge::default()
    };
    let groups = suite.entries.chunk_by(|one, next| one.group == next.group);
    let entries = groups.flat_map(|group| {
        let sorted = itertools::Itertools::sorted_by_key(group.iter(), |entry| &entry.input);
        sorted.zip(1..).map(move |(entry, number)| (entry, number == group.len()))
    });
    let run = |(entry, is_last): (&Entry, bool)| {
        let case = suite.load(&Entry { answer: None, digest: None, ..entry.clone() }, &judge);
        Ok((judge.judge(program, &case)?, is_last))
    };
    let (mut digests, mut sha, mut blake, mut cases) = (Vec::new(), Sha256::new(), blake3::Hasher::new(), Vec::new());
    in_order(workers, entries, run, |(mut result, is_last)| {
        let mut feed =
            |bytes: &[u8]| if algorithm == Algorithm::Sha256 { sha.update(bytes) } else { _ = blake.update(bytes) };
        if let Some(output) = result.output.take().filter(|_| result.verdict == Verdict::SKIP) {
            let mut start = 0;
            for end in memchr::memchr_iter(b'\r', &output) {
                feed(&output[start..end]);
                feed(if output.get(end + 1) == Some(&b'\n') { b"" } else { b"\n" });
                start = end + 1;
            }
            feed(&output[start..]);
        }
        observer(Event::Stepped);
        let group = result.group.clone();
        cases.push(result);
        if is_last {
            let digest = match algorithm {
                Algorithm::Sha256 => hex::encode(std::mem::take(&mut sha).finalize()),
                _ => std::mem::take(&mut blake).finalize().to_string(),
            };
            digests.push(GroupDigest { group, digest, cases: std::mem::take(&mut cases) });
        }
        GO_ON
    })?;
    Ok(digests)
}
