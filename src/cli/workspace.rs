//! Finds the problem's folder, and recognises the layouts of the tools that fuelrun replaces.

use std::path::{Path, PathBuf};
use std::time::Duration;

use fuelrun::program::{Language, Languages};
use fuelrun::suite::USUAL_FOLDERS;
use fuelrun::suite::package::Package;
use fuelrun::{Result, invalid, is_executable};

use super::config::FILE_NAME;
use super::flags::Settings;
use super::values::Time;

/// The folder that a problem's files are in.
pub struct Workspace {
    /// Empty for the working folder, so that paths in reports stay short.
    pub folder: PathBuf,
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let names = std::fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
    itertools::sorted(names.map(|entry| folder.join(entry.file_name()))).collect()
}

const SOLUTION_STEMS: [&str; 2] = ["sol", "solution"];

fn has_solution(folder: &Path) -> bool {
    entries(folder).iter().filter_map(|path| path.file_stem()?.to_str()).any(|stem| SOLUTION_STEMS.contains(&stem))
}

impl Workspace {
    /// The first folder that looks like a problem's: the one above the tests, the program's, or this one.
    pub fn find(tests: Option<&Path>, program: Option<&str>) -> Self {
        let beside = program.map(Path::new).filter(|path| path.exists()).and_then(Path::parent);
        let is_problem = |folder: &&Path| {
            let has_tests = match tests {
                None => USUAL_FOLDERS.iter().any(|name| folder.join(name).is_dir()),
                Some(tests) => tests.parent() == Some(folder) && (beside == Some(folder) || has_solution(folder)),
            };
            has_tests || folder.join(FILE_NAME).is_file() || folder.join("attic").is_dir()
        };
        let found = tests.and_then(Path::parent).into_iter().chain(beside).find(is_problem);
        Self { folder: found.unwrap_or(Path::new("")).into() }
    }

    pub fn is_acmx(&self) -> bool {
        self.folder.join("attic").is_dir()
    }

    pub fn acmx_configuration(&self) -> PathBuf {
        self.folder.join("attic/config.json")
    }

    pub fn is_case_composer(&self) -> bool {
        ["wrong.cpp", "correct.cpp", "testCaseGenerator.py"].iter().all(|name| self.folder.join(name).is_file())
    }

    /// The usual tests folder that exists, or the package that this folder is.
    pub fn tests(&self) -> Option<PathBuf> {
        let package = Some(self.folder.join(".")).filter(|folder| Package::is_at(folder));
        package.or_else(|| USUAL_FOLDERS.iter().map(|name| self.folder.join(name)).find(|folder| folder.is_dir()))
    }

    /// The time limit that the problem's files state, in the nearest folder that has one.
    pub fn stated_time_limit(&self, tests: Option<&Path>) -> Result<Option<Duration>> {
        for folder in self.folders_of_problem(tests) {
            if folder.is_dir()
                && let Some(time) = Package::time_limit_at(&folder)?
            {
                return Ok(Some(time));
            }
        }
        Ok(None)
    }

    /// The folders whose files describe the problem that `tests` belongs to, nearest first.
    fn folders_of_problem(&self, tests: Option<&Path>) -> Vec<PathBuf> {
        let own = self.folder.join(".");
        let Some(tests) = tests else { return vec![own] };
        let mut folders = vec![tests.to_owned()];
        if Package::is_at(tests) {
            return folders;
        }
        // The tests may be a part of a package's `data`, or of another of the usual folders.
        let whole_path = tests.canonicalize().unwrap_or_default();
        let usual = whole_path.ancestors().find(|folder| USUAL_FOLDERS.iter().any(|name| folder.ends_with(name)));
        folders.extend(usual.and_then(Path::parent).map(PathBuf::from));
        if tests.parent().is_some_and(|parent| parent.join(".").canonicalize().ok() == own.canonicalize().ok()) {
            folders.push(own);
        }
        folders
    }

    /// The one executable in a subfolder, as the acceptance runner keeps its program and its oracle.
    pub fn executable_in(&self, name: &str) -> Result<String> {
        let found: Vec<_> = entries(&self.folder.join(name)).into_iter().filter(|path| is_executable(path)).collect();
        match &found[..] {
            [path] => Ok(path.to_string_lossy().into()),
            _ => Err(invalid!("{name}/ has {} executables, not one; name the program", found.len())),
        }
    }

    /// The files that lie in the folder itself.
    pub fn files(&self) -> Vec<PathBuf> {
        entries(&self.folder).into_iter().filter(|path| path.is_file()).collect()
    }

    /// The folder's own source files, with their languages.
    pub fn sources<'a>(&self, languages: &'a Languages) -> Vec<(PathBuf, &'a Language)> {
        self.files().into_iter().filter_map(|path| languages.of_file(&path).map(|language| (path, language))).collect()
    }

    /// The settings that the folder's layout implies.
    pub fn conventions(&self, languages: &Languages) -> Settings {
        let files = entries(&self.folder);
        let acmx = std::fs::read_to_string(self.acmx_configuration()).unwrap_or_default();
        let acmx: serde_json::Value = serde_json::from_str(acmx.trim_start_matches('\u{feff}')).unwrap_or_default();
        let source = |key: &str, stems: &[&str]| {
            // acmx's paths are absolute, and stale once the folder has moved.
            let name = acmx[key]["value"].as_str().and_then(|path| path.rsplit(['/', '\\']).next());
            let configured = name
                .into_iter()
                .flat_map(|name| [self.folder.join(name), self.folder.join("attic").join(name)])
                .find(|path| path.is_file());
            let called = |stem: &&str| {
                files
                    .iter()
                    .find(|path| path.file_stem().is_some_and(|own| own == *stem) && languages.of_file(path).is_some())
            };
            configured
                .or_else(|| stems.iter().find_map(called).cloned())
                .map(|path| path.to_string_lossy().into_owned())
        };
        let mut settings = Settings { solution: source("mainSolution", &SOLUTION_STEMS), ..Settings::default() };
        settings.stress.brute = source("bruteSolution", &["brute"]);
        settings.generator.generator = source("generator", &["gen"]);
        settings.check.checker =
            source("checker", &["checker"]).filter(|_| self.is_acmx() || source("", &SOLUTION_STEMS).is_some());
        if self.is_acmx() {
            let milliseconds =
                acmx["companionConfig"]["value"]["timeLimit"].as_u64().filter(|limit| *limit > 0).unwrap_or(2000);
            settings.limits.time_limit = Some(Time(Duration::from_millis(milliseconds)));
            settings.build.define = vec!["ACMX".into()];
        }
        if self.is_case_composer() {
            (settings.solution, settings.stress.brute) = (source("", &["wrong"]), source("", &["correct"]));
            settings.generator.generator = source("", &["testCaseGenerator"]);
        }
        settings
    }
}
