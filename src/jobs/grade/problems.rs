//! What submissions are judged on: one tests folder, or the problems of a JSON Lines file.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use redb::{ReadableDatabase, ReadableTable, TableDefinition};
use serde::Deserialize;
use serde_json::Value;

use super::id_text;
use super::index::{create_database, failed};
use super::submissions::{Ids, Line, lines};
use crate::exec::Speed;
use crate::jobs::parallel;
use crate::jobs::test::Cases;
use crate::judge::compare::Mode;
use crate::judge::{Answer, Case, Judge, tidy};
use crate::program::Builder;
use crate::{At, Result, invalid};

/// Each problem's [`Listed`], or the reason that it is unusable, as JSON.
const PROBLEMS: TableDefinition<&str, &[u8]> = TableDefinition::new("problems");

/// Prepared cases and their judge.
pub struct Problem {
    /// The judge.
    pub judge: Judge,
    /// The cases.
    pub cases: Vec<Case>,
}

impl Problem {
    /// Loads and prepares every case.
    pub fn new(mut judge: Judge, cases: &dyn Cases, workers: usize) -> Result<Self> {
        let cases = parallel::map(workers, 0..cases.count(), |index| judge.prepare(cases.load(index, &judge)))?;
        judge.oracle = None;
        Ok(Self { judge, cases })
    }

    fn digest(&self) -> blake3::Hash {
        let mut digest = digest_of(&self.judge);
        self.cases.iter().for_each(|case| _ = postcard::to_io(case, &mut digest));
        digest.finalize()
    }

    pub(super) fn size(&self) -> usize {
        self.cases
            .iter()
            .map(|case| 200 + case.input.len() + if let Answer::Text(text) = &case.answer { text.len() } else { 0 })
            .sum()
    }
}

fn digest_of(judge: &Judge) -> blake3::Hasher {
    let protocols: Vec<_> = judge
        .checkers
        .iter()
        .map(|checker| checker.protocol)
        .chain(judge.interactor.iter().map(|checker| checker.protocol))
        .collect();
    let helpers: Vec<_> = judge.helpers().map(|program| (&program.name, program.identity)).collect();
    let mut digest = blake3::Hasher::new();
    digest.update(format!("{:?} {protocols:?} {} {helpers:?}", judge.rules, judge.checkers.len()).as_bytes());
    digest
}

/// What is known of a problem without loading it.
#[derive(serde::Serialize, Deserialize)]
pub(super) struct Listed {
    pub digest: String,
    pub total: usize,
    /// Its cases' names, where they can be in groups.
    pub names: Vec<String>,
    offset: u64,
    size: u64,
}

/// The problems that were used last, up to a bound on their bytes.
#[derive(Default)]
pub(super) struct Recent(Mutex<VecDeque<(String, usize, Slot)>>);

/// Locked while its problem is loaded, so that only those who want that one wait.
type Slot = Arc<Mutex<Option<Arc<Problem>>>>;

impl Recent {
    const MOST: (usize, usize) = (256, 64 << 20);

    pub fn get_or_load<E>(&self, digest: &str, load: impl FnOnce() -> Result<Problem, E>) -> Result<Arc<Problem>, E> {
        let slot = self.bring_forward(digest, None);
        let mut slot = slot.lock().unwrap();
        if let Some(problem) = &*slot {
            return Ok(problem.clone());
        }
        let problem = slot.insert(Arc::new(load()?));
        self.bring_forward(digest, Some(problem.size()));
        Ok(problem.clone())
    }

    fn bring_forward(&self, digest: &str, size: Option<usize>) -> Slot {
        let mut recent = self.0.lock().unwrap();
        let known = recent.iter().position(|(known, ..)| known == digest).and_then(|place| recent.remove(place));
        let (digest, known_size, slot) = known.unwrap_or_else(|| (digest.into(), 0, Slot::default()));
        while recent.len() >= Self::MOST.0 || recent.iter().map(|(_, size, _)| size).sum::<usize>() > Self::MOST.1 {
            recent.pop_back();
        }
        recent.push_front((digest, size.unwrap_or(known_size), slot.clone()));
        slot
    }
}

#[derive(Deserialize)]
struct Record {
    id: Value,
    tests: Vec<Test>,
    time_limit: Option<f64>,
    memory_limit: Option<f64>,
}

#[derive(Deserialize)]
struct Test {
    input: String,
    output: String,
}

enum Source {
    One(Arc<Listed>, Arc<Problem>),
    Lines {
        path: PathBuf,
        judge: Box<Judge>,
        overrides: Overrides,
        index: redb::Database,
        recent: Recent,
        _scratch: tempfile::TempDir,
    },
}

/// Whether the user gave the time limit, and the memory limit, so that they replace a problem's own.
type Overrides = (bool, bool);

/// A batch's problems.
pub struct Problems {
    source: Source,
    /// Lines that could not be used, each with its place.
    pub faults: Vec<String>,
}

impl Problems {
    /// One problem for every submission.
    pub fn single(problem: Problem) -> Self {
        let names: Vec<_> = problem.cases.iter().map(|case| case.name.clone()).collect();
        let listed = Listed { digest: problem.digest().to_string(), total: names.len(), names, offset: 0, size: 0 };
        Self { source: Source::One(Arc::new(listed), Arc::new(problem)), faults: Vec::new() }
    }

    /// Indexes a JSON Lines file on disk. `judge` applies to every problem, under the problem's own
    /// limits unless `overrides` says that the judge's time limit, or its memory limit, wins.
    pub fn from_lines(builder: &Builder, path: &Path, judge: Judge, overrides: Overrides) -> Result<Self> {
        let scratch = builder.home.scratch()?;
        let index = create_database(&scratch.path().join("problems"))?;
        let (mut faults, rules) = (Vec::new(), digest_of(&judge).update(format!("{overrides:?}").as_bytes()).clone());
        let fail = |error: redb::Error| failed(scratch.path(), error);
        let transaction = index.begin_write().map_err(|error| fail(error.into()))?;
        let mut table = transaction.open_table(PROBLEMS).map_err(|error| fail(error.into()))?;
        for Line { place, offset, text } in lines(path)? {
            let record = text.as_ref().map_err(String::clone).and_then(|text| parse(text));
            let id = record.as_ref().map(|record| record.id.clone()).ok().or_else(|| Ids::of(text.as_deref().ok()?).id);
            let id = id.as_ref().map(id_text);
            let is_repeat = table.get(id.as_deref().unwrap_or_default()).map_err(|error| fail(error.into()))?.is_some();
            let listed = record.and_then(|record| {
                if is_repeat { Err(format!("an earlier problem has the id {}", record.id)) } else { Ok(record) }
            });
            let text = text.unwrap_or_default();
            let listed = listed.map_err(|reason| format!("{place}: {reason}")).map(|record| Listed {
                digest: rules.clone().update(&text).finalize().to_string(),
                total: record.tests.len(),
                names: Vec::new(),
                offset,
                size: text.len() as u64,
            });
            faults.extend(listed.as_ref().err().filter(|_| faults.len() < 100).cloned());
            if let Some(id) = id {
                table
                    .insert(id.as_str(), &serde_json::to_vec(&listed).expect("it is plain data")[..])
                    .map_err(|error| fail(error.into()))?;
            }
        }
        if faults.is_empty() && table.first().map_err(|error| fail(error.into()))?.is_none() {
            return Err(invalid!("{} has no problems", path.display()));
        }
        drop(table);
        transaction.commit().map_err(|error| fail(error.into()))?;
        let source = Source::Lines {
            path: path.into(),
            judge: judge.into(),
            overrides,
            index,
            recent: Recent::default(),
            _scratch: scratch,
        };
        Ok(Self { source, faults })
    }

    /// The speed of their judge, which all share.
    pub(super) fn speed(&self) -> Speed {
        match &self.source {
            Source::One(_, problem) => problem.judge.rules.limits.speed,
            Source::Lines { judge, .. } => judge.rules.limits.speed,
        }
    }

    pub(super) fn find(&self, id: &Value) -> Result<Result<Arc<Listed>, String>> {
        let (index, path) = match &self.source {
            Source::One(listed, _) => return Ok(Ok(listed.clone())),
            Source::Lines { index, path, .. } => (index, path),
        };
        let read = || -> Result<_, redb::Error> {
            let table = index.begin_read()?.open_table(PROBLEMS)?;
            let found = table.get(id_text(id).as_str())?;
            Ok(found.and_then(|found| serde_json::from_slice::<Result<Listed, String>>(found.value()).ok()))
        };
        Ok(match read().map_err(|error| failed(path, error))? {
            Some(listed) => listed.map(Arc::new).map_err(|reason| format!("its problem cannot be used: {reason}")),
            None => Err(format!(
                "there is no problem with the id {id}{}",
                self.faults.first().map(|fault| format!(", unless it is {fault}")).unwrap_or_default()
            )),
        })
    }

    /// The ids of a file's problems, usable or not. A tests folder has none: it serves any id.
    pub(super) fn ids(&self) -> Result<Vec<String>> {
        let Source::Lines { index, path, .. } = &self.source else { return Ok(Vec::new()) };
        let read = || -> Result<_, redb::Error> {
            let mut ids = Vec::new();
            for row in index.begin_read()?.open_table(PROBLEMS)?.iter()? {
                let (id, _) = row?;
                ids.push(id.value().to_owned());
            }
            Ok(ids)
        };
        read().map_err(|error| failed(path, error))
    }

    pub(super) fn load(&self, listed: &Listed) -> Result<Arc<Problem>> {
        let (path, judge, overrides, recent) = match &self.source {
            Source::One(_, problem) => return Ok(problem.clone()),
            Source::Lines { path, judge, overrides, recent, .. } => (path, judge, overrides, recent),
        };
        recent.get_or_load(&listed.digest, || {
            let mut text = vec![0; listed.size as usize];
            File::open(path)
                .and_then(|mut file| file.seek(SeekFrom::Start(listed.offset)).and_then(|_| file.read_exact(&mut text)))
                .at("read", path)?;
            let record = parse(&text).map_err(|_| invalid!("{} changed while it was in use", path.display()))?;
            let mut judge = Judge::clone(judge);
            let limits = &mut judge.rules.limits;
            limits.time = record.time_limit.filter(|_| !overrides.0).map_or(limits.time, Duration::from_secs_f64);
            limits.memory = record
                .memory_limit
                .filter(|_| !overrides.1)
                .map_or(limits.memory, |mebibytes| (mebibytes * f64::from(1 << 20)) as u64);
            let is_exact = judge.rules.comparison.is_some_and(|comparison| comparison.mode == Mode::Exact);
            let bytes = |text: String| if is_exact { text.into_bytes() } else { tidy(text.into()) }.into();
            let case = |(test, number): (Test, u64)| Case {
                name: number.to_string(),
                file_name: "input".into(),
                input: bytes(test.input),
                answer: Answer::Text(bytes(test.output)),
                ..Case::default()
            };
            Problem::new(judge, &record.tests.into_iter().zip(1..).map(case).collect::<Vec<_>>(), 1)
        })
    }
}

fn parse(text: &[u8]) -> Result<Record, String> {
    let record: Record = super::submissions::parse_line(text)?;
    match [record.time_limit, record.memory_limit].into_iter().flatten().find(|limit| !(*limit > 0.0 && *limit <= 1e6))
    {
        _ if record.tests.is_empty() => Err("it has no tests".into()),
        Some(limit) => Err(format!("{limit} is not a limit in seconds or MiB")),
        None => Ok(record),
    }
}
