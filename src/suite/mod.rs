//! From folders and packages to cases. Test files are reached only through cap-std, so a link
//! cannot lead out of their folder.

mod layout;
pub mod manifest;
pub mod package;

use std::io::Read;
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;

pub use layout::{ANSWERS, Layout};

use crate::judge::compare::{AnswerDigest, Mode};
use crate::judge::{Answer, Case, CaseRules, Judge, misencoded, tidy};
use crate::{At, Result, invalid};

/// The folders that hold tests, in the order in which they are looked for.
pub const USUAL_FOLDERS: [&str; 4] = ["tests", "test", "testcases", "data"];
/// The most that a guest's 32-bit file calls can be given.
const LARGEST_FILE: u64 = 4 << 30;
const DEEPEST_FOLDER: usize = 32;

/// Where a case's files are.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    /// What reports call it.
    pub name: String,
    /// Its folder, or the one above `in/`.
    pub group: String,
    /// The input's path in the suite's folder.
    pub input: String,
    /// The answer's path.
    pub answer: Option<String>,
    /// The answer's digest, which serves where there is no file.
    pub digest: Option<AnswerDigest>,
    /// What a package lays down for it.
    pub rules: CaseRules,
}

/// A folder of cases.
pub struct Suite {
    /// The folder, as the user named it.
    pub path: PathBuf,
    folder: Dir,
    /// The cases, in the order in which they are reported.
    pub entries: Vec<Entry>,
    /// The convention that the files follow.
    pub layout: Layout,
    /// What the user should know about how files were paired.
    pub notes: Vec<String>,
}

/// Opens a folder that nothing can then lead out of.
pub fn open_folder(path: &Path) -> Result<Dir> {
    let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
    Dir::open_ambient_dir(path, cap_std::ambient_authority()).at("open the folder", path)
}

/// Whether an editor or a file manager left a file of this name.
pub fn is_clutter(name: &str) -> bool {
    name.starts_with('.')
        || name.ends_with('~')
        || (name.starts_with('#') && name.ends_with('#'))
        || ["__MACOSX", "__pycache__", "Thumbs.db"].contains(&name)
}

/// The paths of the files beneath a folder, unsorted. A link that leads outside is listed as a
/// file, so that reading it reports the fault.
pub fn list_files(root: &Dir) -> std::io::Result<Vec<String>> {
    let (mut files, mut pending) = (Vec::new(), vec![String::new()]);
    while let Some(prefix) = pending.pop() {
        let here = if prefix.is_empty() { "." } else { &prefix };
        if prefix.matches('/').count() > DEEPEST_FOLDER {
            return Err(std::io::Error::other(format!("folders are nested more than {DEEPEST_FOLDER} deep")));
        }
        for entry in root.read_dir(here)? {
            let entry = entry?;
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            let path = format!("{prefix}{}", name.to_string_lossy());
            let is_linked_folder = kind.is_symlink() && root.is_dir(&path);
            // Each folder on the way here is one that a link must not lead back to.
            let is_loop = || {
                let target = root.canonicalize(&path).ok();
                Path::new(&path).ancestors().skip(1).any(|above| root.canonicalize(above.join(".")).ok() == target)
            };
            match () {
                () if is_clutter(&name.to_string_lossy()) || (is_linked_folder && is_loop()) => {}
                () if kind.is_dir() || is_linked_folder => pending.push(path + "/"),
                () => files.push(path),
            }
        }
    }
    Ok(files)
}

/// Opens a regular file. A pipe or a device could block for ever.
pub fn open_regular(folder: &Dir, path: &str) -> std::io::Result<(cap_std::fs::File, u64)> {
    match folder.metadata(path)? {
        file if file.is_file() => Ok((folder.open(path)?, file.len())),
        _ => Err(std::io::Error::other("it is not a regular file")),
    }
}

impl Suite {
    /// Finds the cases in a folder. It is an error that there are none.
    pub fn open(path: &Path) -> Result<Self> {
        let mut suite = Self::with_entries(path, Vec::new())?;
        let files = list_files(&suite.folder).at("read", path)?;
        // acmx keeps a solution's last output in `.out`.
        let out_is_answer = !(path.ends_with("testcases") && path.join("../attic").is_dir());
        (suite.layout, suite.entries, suite.notes) = layout::arrange(files, out_is_answer);
        if suite.entries.is_empty() {
            return Err(invalid!(
                "{} has no tests; add NAME.in with NAME.ans, or name another folder with -d",
                path.display()
            ));
        }
        let mut digests = manifest::read(&suite.folder, path)?;
        for entry in &mut suite.entries {
            entry.digest = digests.remove(&entry.name);
            // The acceptance layout names an answer whether or not it is there.
            entry.answer.take_if(|answer| entry.digest.is_some() && !suite.folder.exists(answer));
        }
        Ok(suite)
    }

    /// A suite whose cases the caller has found.
    pub fn with_entries(path: &Path, entries: Vec<Entry>) -> Result<Self> {
        Ok(Self { path: path.into(), folder: open_folder(path)?, entries, layout: Layout::Pairs, notes: Vec::new() })
    }

    /// Keeps the cases whose top-level file or folder matches one of `groups` as a whole, and that
    /// have one of `names`. An empty list keeps all.
    pub fn select(&mut self, groups: &[String], names: &[String]) -> Result<()> {
        if !groups.is_empty() {
            let patterns = regex::RegexSet::new(groups.iter().map(|group| format!("^(?:{group})$")));
            let patterns = patterns
                .map_err(|error| invalid!("--groups: {}", error.to_string().lines().last().unwrap_or_default()))?;
            let matches = |path: &String| patterns.is_match(path.split('/').next().unwrap_or(path));
            self.entries.retain(|entry| matches(&entry.name) || matches(&entry.input));
        }
        if let Some(unknown) = names.iter().find(|name| !self.entries.iter().any(|entry| entry.name == **name)) {
            return Err(invalid!("there is no case called {unknown}"));
        }
        self.entries.retain(|entry| names.is_empty() || names.contains(&entry.name));
        if self.entries.is_empty() {
            return Err(invalid!(
                "nothing in {} matches --groups {}; each pattern must match a whole name",
                self.path.display(),
                groups.join(" ")
            ));
        }
        Ok(())
    }

    /// Opens one of its files. The error names the file without the folder, as a verdict must.
    pub fn open_file(&self, path: &str) -> Result<(impl Read + use<>, u64), String> {
        open_regular(&self.folder, path).map_err(|error| format!("cannot read {path}: {error}"))
    }

    /// A file's bytes, tidied unless `raw`.
    pub fn read(&self, path: &str, raw: bool) -> Result<bytes::Bytes, String> {
        let (file, size) = self.open_file(path)?;
        if size > LARGEST_FILE {
            return Err(format!("{path} is larger than the limit of {} GiB", LARGEST_FILE >> 30));
        }
        // With room for a last line end, which tidying may add.
        let mut bytes = Vec::with_capacity(size as usize + 1);
        file.take(size).read_to_end(&mut bytes).map_err(|error| format!("cannot read {path}: {error}"))?;
        match misencoded(&bytes) {
            _ if raw => Ok(bytes.into()),
            Some(reason) => Err(format!("{path} {reason}")),
            None => Ok(tidy(bytes).into()),
        }
    }

    /// The paths of its inputs and answers.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.entries.iter().flat_map(|entry| entry.answer.iter().chain([&entry.input])).map(|name| self.path.join(name))
    }

    /// Reads a case for `judge`. A file that is at fault makes its answer [`Answer::Faulty`].
    pub fn load(&self, entry: &Entry, judge: &Judge) -> Case {
        let recorded = entry.digest.clone().filter(|_| entry.answer.is_none()).map_or(Answer::Missing, Answer::Digest);
        let raw = judge.comparison(&entry.rules, &recorded).mode == Mode::Exact;
        let loaded = self.read(&entry.input, raw).and_then(|input| {
            let answer = match &entry.answer {
                _ if judge.oracle.is_some() => Answer::Missing,
                Some(path) => Answer::Text(self.read(path, raw)?),
                None => recorded,
            };
            Ok((input, answer))
        });
        let (input, answer) = loaded.unwrap_or_else(|reason| (Default::default(), Answer::Faulty(reason)));
        let file_name = entry.input.rsplit('/').next().unwrap_or_default().into();
        Case {
            name: entry.name.clone(),
            group: entry.group.clone(),
            file_name,
            input,
            answer,
            rules: entry.rules.clone(),
            oracle_seconds: 0.0,
        }
    }
}
