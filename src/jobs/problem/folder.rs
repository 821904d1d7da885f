//! The files of a `problem` folder, and the names that stand for its problems.

use std::path::{Path, PathBuf};

use bytes::Bytes;

use crate::judge::{Case, Judge};
use crate::program::read_source;
use crate::suite::{Entry, Suite, open_folder};
use crate::{At, Result, invalid};

/// A folder with `solutions/`.
pub struct Folder {
    pub(super) root: PathBuf,
    /// Its tests folder.
    pub tests: PathBuf,
    /// Its problems' full names, sorted.
    pub problems: Vec<String>,
    suite: Option<Suite>,
}

fn stems(folder: &Path, extension: &str) -> Vec<String> {
    let entries = open_folder(folder).into_iter().flat_map(|folder| folder.entries()).flatten().flatten();
    itertools::sorted(entries.filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(extension)?.to_owned())))
        .collect()
}

impl Folder {
    /// Lists the folder at `root`.
    pub fn open(root: &Path, tests: Option<&Path>) -> Result<Self> {
        if !root.join("solutions").is_dir() {
            return Err(invalid!(
                "there is no solutions/ folder here; run `fuelrun problem` from the folder that has one"
            ));
        }
        let tests = tests.map_or_else(|| root.join("tests"), PathBuf::from);
        let answers = stems(&tests, ".out");
        let entries = stems(&tests, ".in").into_iter().map(|name| {
            let answer = answers.binary_search(&name).ok().map(|_| format!("{name}.out"));
            Entry { input: format!("{name}.in"), name, answer, ..Entry::default() }
        });
        let suite = Suite::with_entries(&tests, entries.collect()).ok();
        let problems =
            stems(&root.join("solutions"), ".py").into_iter().filter(|name| !name.starts_with(['_', '.'])).collect();
        Ok(Self { root: root.into(), tests, problems, suite })
    }

    /// The problem that a name, or its start up to an underscore, stands for.
    pub fn resolve(&self, typed: &str) -> Result<String, String> {
        let typed = typed.trim_start_matches("solutions/").trim_end_matches(".py");
        let exact = self.problems.iter().find(|name| *name == typed);
        let found = exact.or_else(|| {
            self.problems.iter().find(|name| name.strip_prefix(typed).is_some_and(|rest| rest.starts_with('_')))
        });
        found.cloned().ok_or_else(|| format!("no file in solutions/ is called {typed}.py or starts with {typed}_; a short name must end at an underscore"))
    }

    pub(super) fn has_generator(&self, problem: &str) -> bool {
        self.root.join(format!("generators/{problem}.py")).is_file()
    }

    pub(super) fn read(&self, path: &str) -> Result<Bytes> {
        open_folder(&self.root)?.open(path).and_then(read_source).at("read", self.root.join(path))
    }

    pub(super) fn input(&self, name: &str) -> Result<Bytes, String> {
        let suite = self.suite.as_ref().ok_or_else(|| format!("there is no folder {}", self.tests.display()))?;
        suite.read(&format!("{name}.in"), false)
    }

    /// A problem's cases in natural order, without saved failures and without the cases of another
    /// problem whose name starts with this one's.
    pub(super) fn cases(&self, problem: &str, judge: &Judge) -> Vec<Case> {
        let Some(suite) = &self.suite else { return Vec::new() };
        let is_of =
            |entry: &Entry, problem: &str| entry.name.strip_prefix(problem).is_some_and(|rest| rest.starts_with('_'));
        let longer: Vec<_> =
            self.problems.iter().filter(|other| other.len() > problem.len() && other.starts_with(problem)).collect();
        let own = suite.entries.iter().filter(|entry| {
            is_of(entry, problem) && !entry.name.contains("_failed_") && !longer.iter().any(|other| is_of(entry, other))
        });
        itertools::Itertools::sorted_by(own, |one, other| natord::compare(&one.name, &other.name))
            .map(|entry| suite.load(entry, judge))
            .collect()
    }
}
