//! What travels through the queue. Both ends have one meter, and so one version of this.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::jobs::grade::Problem;
use crate::judge::{Answer, Case, Checker, Judge, Protocol, Rules};
use crate::program::{Blueprint, Builder};
use crate::{Error, Result};

/// Redis holds at most 512 MB in a value, and stalls while it moves one.
const LARGEST_PIECE: usize = 16 << 20;
/// Smaller data travels inside its problem, which saves a round trip.
const SMALLEST_PIECE: usize = 4 << 10;

/// What a worker must share with the coordinator.
pub(super) fn meter() -> String {
    format!("{} fuelrun-{}", crate::program::meter([]), env!("CARGO_PKG_VERSION"))
}

#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    pub blueprint: Blueprint,
    pub toolchain: Option<String>,
    /// The digest of its packed problem.
    pub problem: String,
}

type Helper = (String, Blueprint, Protocol);

#[derive(Serialize, Deserialize)]
struct PackedProblem {
    rules: Rules,
    checkers: Vec<Helper>,
    interactor: Option<Helper>,
    /// Each case, with the digests of the pieces that were taken out of its input and its answer.
    cases: Vec<(Case, [Vec<String>; 2])>,
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("it is plain data")
}

pub(super) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    postcard::from_bytes(bytes)
        .map_err(|error| Error::Queue(format!("it holds data that fuelrun did not write: {error}")))
}

fn texts(case: &mut Case) -> [Option<&mut Bytes>; 2] {
    [Some(&mut case.input), if let Answer::Text(answer) = &mut case.answer { Some(answer) } else { None }]
}

/// A problem's digest, and it and its pieces by digest.
pub(super) fn pack(problem: &Problem) -> Result<(String, BTreeMap<String, Bytes>)> {
    let mut data = BTreeMap::new();
    let mut keep = |bytes: Bytes| {
        let digest = blake3::hash(&bytes).to_string();
        data.insert(digest.clone(), bytes);
        digest
    };
    let helper = |Checker { program, protocol }: &Checker| {
        let blueprint = program
            .blueprint
            .as_deref()
            .ok_or_else(|| Error::Queue(format!("{} is native, and workers run only source", program.name)))?;
        Ok::<_, Error>((program.name.clone(), blueprint.clone(), *protocol))
    };
    let cases = problem.cases.iter().cloned().map(|mut case| {
        let pieces = texts(&mut case).map(|text| {
            let text = text.filter(|text| text.len() >= SMALLEST_PIECE).map(std::mem::take).unwrap_or_default();
            text.chunks(LARGEST_PIECE).map(|piece| keep(text.slice_ref(piece))).collect()
        });
        (case, pieces)
    });
    let (cases, judge) = (cases.collect(), &problem.judge);
    let checkers = judge.checkers.iter().map(helper).collect::<Result<_>>()?;
    let packed = PackedProblem {
        rules: judge.rules.clone(),
        checkers,
        interactor: judge.interactor.as_ref().map(helper).transpose()?,
        cases,
    };
    Ok((keep(encode(&packed).into()), data))
}

pub(super) fn unpack<E: From<Error>>(
    builder: &Builder,
    digest: &str,
    fetch: impl Fn(&str) -> Result<Vec<u8>, E>,
) -> Result<Problem, E> {
    let packed: PackedProblem = decode(&fetch(digest)?)?;
    let helper = |(name, blueprint, protocol): Helper| {
        Ok::<_, Error>(Checker { program: builder.follow(name, &blueprint)?, protocol })
    };
    let mut cases = Vec::new();
    for (mut case, pieces) in packed.cases {
        for (text, digests) in texts(&mut case).into_iter().zip(pieces).filter(|(_, digests)| !digests.is_empty()) {
            let whole = digests.iter().map(|digest| fetch(digest)).collect::<Result<Vec<_>, E>>()?.concat();
            text.into_iter().for_each(|text| *text = whole.clone().into());
        }
        cases.push(case);
    }
    let checkers = packed.checkers.into_iter().map(helper).collect::<Result<_>>()?;
    Ok(Problem {
        judge: Judge {
            rules: packed.rules,
            checkers,
            interactor: packed.interactor.map(helper).transpose()?,
            oracle: None,
        },
        cases,
    })
}
