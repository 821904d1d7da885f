//! An ICPC or Kattis package, in the legacy format or in 2025-09.

use std::path::{Path, PathBuf};
use std::time::Duration;

use cap_std::fs::Dir;
use serde_norway::Value;

use super::{CRASHES, Data, Listed, Package, domjudge};
use crate::judge::Verdict::{self, AC, TLE, WA};
use crate::judge::compare::{Comparison, Mode, Tolerance};
use crate::judge::{CaseRules, Protocol};
use crate::suite::{Suite, is_clutter, list_files, open_folder};
use crate::{At, Result, invalid, malformed};

/// Paths whose meaning fuelrun does not implement.
const UNSUPPORTED: [(&str, &str); 9] = [
    ("graders", "custom graders"),
    ("include", "files included with every submission"),
    ("static_validator", "static validation"),
    ("generators", "generators; the files in data/ are used as they are"),
    ("answer_validators", "answer validators"),
    ("data/invalid_input", "checks that validators reject bad input"),
    ("data/invalid_output", "checks that the checker rejects bad output"),
    ("data/valid_output", "checks that the checker accepts other output"),
    ("input_visualizer", "visualizers"),
];

struct Reader<'a> {
    path: &'a Path,
    folder: Dir,
    is_legacy: bool,
    unsupported: Vec<String>,
}

/// Arguments as one string, as the legacy format has them, or as a list.
fn words(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => text.split_whitespace().map(String::from).collect(),
        Value::Number(number) => vec![number.to_string()],
        Value::Sequence(items) => {
            items.iter().flat_map(|item| item.as_str().map_or_else(|| words(item), |word| vec![word.into()])).collect()
        }
        _ => Vec::new(),
    }
}

/// What the default output validator does under these arguments.
fn comparison(arguments: &[String]) -> Result<Comparison, String> {
    let mut comparison = Comparison { ignore_case: true, ..Comparison::default() };
    let mut arguments = arguments.iter().map(String::as_str);
    while let Some(flag) = arguments.next() {
        match flag {
            "case_sensitive" => comparison.ignore_case = false,
            "space_change_sensitive" => comparison.mode = Mode::Exact,
            "float_tolerance" | "float_absolute_tolerance" | "float_relative_tolerance" => {
                let error = arguments
                    .next()
                    .and_then(|error| error.parse().ok())
                    .ok_or_else(|| format!("{flag} needs a number"))?;
                let tolerance =
                    comparison.tolerance.get_or_insert(Tolerance { covers_integers: true, ..Tolerance::default() });
                tolerance.absolute = if flag.contains("relative") { tolerance.absolute } else { error };
                tolerance.relative = if flag.contains("absolute") { tolerance.relative } else { error };
            }
            _ => return Err(format!("the default validator has no flag `{flag}`")),
        }
    }
    Ok(comparison)
}

impl<'a> Reader<'a> {
    fn new(path: &'a Path) -> Result<Self> {
        Ok(Self { path, folder: open_folder(path)?, is_legacy: true, unsupported: Vec::new() })
    }

    /// A YAML file, which is null if it is missing.
    fn yaml(&self, name: &str) -> Result<Value> {
        if !self.folder.exists(name) {
            return Ok(Value::Null);
        }
        let text = self.folder.read_to_string(name).at("read", self.path.join(name))?;
        serde_norway::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| malformed(self.path.join(name), error))
    }

    /// What a folder holds, sorted, by path in the package.
    fn children(&self, folder: &str) -> Vec<String> {
        let names = self
            .folder
            .read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name().to_string_lossy().into_owned());
        itertools::sorted(names.filter(|name| !is_clutter(name)).map(|name| format!("{folder}/{name}"))).collect()
    }

    /// The programs in a folder, each a file or a folder.
    fn programs(&self, folder: &str) -> Vec<PathBuf> {
        let is_header = |name: &String| name.ends_with(".h") || name.ends_with(".hpp");
        self.children(folder).iter().filter(|name| !is_header(name)).map(|name| self.path.join(name)).collect()
    }

    fn cases(&mut self, problem: &Value, has_checker: bool) -> Result<Suite> {
        let mut suite = Suite::open(&self.path.join("data"))?;
        suite.entries.retain(|entry| entry.name.starts_with("sample/") || entry.name.starts_with("secret/"));
        suite.entries.sort_by(|one, other| one.name.split('/').cmp(other.name.split('/')));
        suite.notes.clear();
        let (group_file, suffix) =
            if self.is_legacy { ("testdata.yaml", "flags") } else { ("test_group.yaml", "args") };
        for entry in &mut suite.entries {
            // The nearest file that has a key decides it. Drafts of the new format kept the old name.
            let folders = std::iter::once(0)
                .chain(entry.name.match_indices('/').map(|(end, _)| end + 1))
                .map(|end| &entry.name[..end]);
            let files =
                folders.flat_map(|folder| ["testdata.yaml", group_file].map(|file| format!("data/{folder}{file}")));
            let settings = files
                .chain([format!("data/{}.yaml", entry.name)])
                .map(|name| self.yaml(&name))
                .collect::<Result<Vec<_>>>()?;
            let setting = |key: &str| {
                settings
                    .iter()
                    .rev()
                    .find_map(|file| file.get(format!("{key}_{suffix}")).or(file.get(format!("{key}_flags"))))
            };
            let checker_arguments =
                [words(&problem["validator_flags"]), setting("output_validator").map(words).unwrap_or_default()]
                    .concat();
            let comparison = (!has_checker)
                .then(|| comparison(&checker_arguments))
                .transpose()
                .map_err(|reason| malformed(self.path, reason))?;
            if setting("input_validator").is_some_and(Value::is_mapping) {
                self.unsupported.push("input validator arguments given by validator name".into());
            }
            if settings.iter().any(|file| file.get("args").is_some())
                || self.folder.exists(format!("data/{}.files", entry.name))
            {
                return Err(invalid!("{}: cases with `args` or `.files` are not supported", self.path.display()));
            }
            entry.rules = CaseRules {
                comparison,
                checker_arguments,
                validator_arguments: setting("input_validator").map(words).unwrap_or_default(),
            };
        }
        if suite.entries.is_empty() {
            return Err(invalid!("{} has no cases in data/sample or data/secret", self.path.display()));
        }
        Ok(suite)
    }

    /// The verdicts that a folder of submissions requires, and those that it also permits.
    fn expectation(&self, folder: &str) -> Option<(Vec<Verdict>, Vec<Verdict>)> {
        let failures = [&[WA, TLE][..], &CRASHES].concat();
        Some(match folder {
            "accepted" => (vec![], vec![]),
            "wrong_answer" => (vec![WA], vec![]),
            "time_limit_exceeded" => (vec![TLE], if self.is_legacy { vec![WA] } else { vec![] }),
            "run_time_error" => (CRASHES.into(), if self.is_legacy { failures } else { vec![] }),
            "rejected" | "partially_accepted" => (failures, vec![]),
            "brute_force" => (failures[1..].into(), vec![]),
            _ => return None,
        })
    }

    fn solutions(&mut self) -> Result<Vec<Listed>> {
        const OVERRIDES: &str = "submissions/submissions.yaml";
        let overrides = self.yaml(OVERRIDES)?.as_mapping().cloned().unwrap_or_default();
        let verdicts = |value: &Value| -> Vec<Verdict> {
            let kinds = words(value).into_iter().map(|word| {
                if word == "RTE" { CRASHES.into() } else { Vec::from_iter(serde_json::from_value(word.into())) }
            });
            kinds.flatten().collect()
        };
        let mut solutions = Vec::new();
        for folder in self.children("submissions").iter().filter(|name| self.folder.is_dir(name)) {
            for name in self.children(folder) {
                let within = &name["submissions/".len()..];
                let mut expected = self
                    .expectation(&folder["submissions/".len()..])
                    .map(|(required, also)| ([&[AC][..], &required, &also].concat(), required));
                for (pattern, rules) in &overrides {
                    let pattern = pattern.as_str().unwrap_or_default();
                    let glob = globset::GlobBuilder::new(&format!("{pattern}{{,/*}}"))
                        .literal_separator(true)
                        .empty_alternates(true)
                        .build();
                    if !glob
                        .map_err(|error| malformed(self.path.join(OVERRIDES), error))?
                        .compile_matcher()
                        .is_match(within)
                    {
                        continue;
                    }
                    for (key, value) in rules.as_mapping().into_iter().flatten() {
                        let anything = || ([&[AC, WA, TLE][..], &CRASHES].concat(), Vec::new());
                        match key.as_str().unwrap_or_default() {
                            "permitted" => expected.get_or_insert_with(anything).0 = verdicts(value),
                            "required" => expected.get_or_insert_with(anything).1 = verdicts(value),
                            "authors" | "model_solution" => {}
                            key => self.unsupported.push(format!("{OVERRIDES}: `{key}`")),
                        }
                    }
                }
                match expected {
                    Some((permitted, required)) => {
                        solutions.push(Listed { path: self.path.join(&name), grader: None, required, permitted })
                    }
                    None => self.unsupported.push(format!("{folder}: no verdict is known for this folder")),
                }
            }
        }
        Ok(solutions)
    }
}

/// The time limit that a folder states, whether or not the rest of it is a package.
pub(super) fn time_limit(path: &Path) -> Result<Option<Duration>> {
    let reader = Reader::new(path)?;
    let limits = domjudge::time_limits(&reader.folder, path, &reader.yaml("problem.yaml")?)?;
    Ok(limits.first().map(|stated| stated.limit))
}

pub(super) fn read(path: &Path) -> Result<Package> {
    let mut reader = Reader::new(path)?;
    let problem = reader.yaml("problem.yaml")?;
    match problem["problem_format_version"].as_str().unwrap_or("legacy") {
        "legacy" | "legacy-icpc" => {}
        "2025-09" | "2023-07-draft" | "2023-07" => reader.is_legacy = false,
        other => {
            return Err(invalid!(
                "{}: format version {other} is not supported; legacy and 2025-09 are",
                path.display()
            ));
        }
    }
    let kinds = [words(&problem["type"]), words(&problem["validation"])].concat();
    let is = |kind: &str| kinds.iter().any(|word| word == kind);
    if let Some(kind) = ["multi-pass", "submit-answer"].into_iter().find(|kind| is(kind)) {
        return Err(invalid!("{}: {kind} problems are not supported", path.display()));
    }
    let present = UNSUPPORTED.iter().filter(|(name, _)| reader.folder.exists(name));
    reader.unsupported = present.map(|(name, what)| format!("{name}: {what}")).collect();
    reader.unsupported.extend((is("scoring") || is("score")).then(|| "scores: only verdicts are checked".into()));
    reader.unsupported.extend(problem.get("constants").map(|_| "problem.yaml: `constants`".into()));

    let mut checkers = match reader.programs("output_validator") {
        _ if reader.is_legacy && !is("custom") => Vec::new(),
        inside if inside.is_empty() => reader.programs("output_validators"),
        inside if inside.len() == 1 && inside[0].is_dir() => inside,
        _ => vec![path.join("output_validator")],
    };
    if checkers.is_empty() && (is("custom") || is("interactive")) {
        return Err(invalid!("{}: problem.yaml asks for an output validator, and there is none", path.display()));
    }
    let scripts = list_files(&reader.folder)
        .at("read", path)?
        .into_iter()
        .filter(|name| name.ends_with("/build") || name.ends_with("/run"));
    reader
        .unsupported
        .extend(scripts.map(|name| format!("{name}: scripts are not run; the folder's sources are built instead")));
    let suite = reader.cases(&problem, !checkers.is_empty())?;
    let (limits, multipliers) = (&problem["limits"], &problem["limits"]["time_multipliers"]);
    let number = |table: &Value, key: &str, default: f64| match &table[key] {
        Value::Null => Ok(default),
        value => value.as_f64().filter(|number| (1.0..1e6).contains(number)).ok_or_else(|| {
            malformed(path.join("problem.yaml"), format!("`{key}` must be a plain number from 1 to a million"))
        }),
    };
    let margins = match reader.is_legacy {
        true => (number(limits, "time_multiplier", 5.0)?, number(limits, "time_safety_margin", 2.0)?),
        false => (number(multipliers, "ac_to_time_limit", 2.0)?, number(multipliers, "time_limit_to_tle", 1.5)?),
    };
    const APPLIED: [&str; 6] =
        ["time_limit", "time_multiplier", "time_multipliers", "time_safety_margin", "memory", "output"];
    let keys = limits.as_mapping().into_iter().flat_map(|limits| limits.keys()).filter_map(Value::as_str);
    let others = keys.filter(|key| !APPLIED.contains(key));
    reader.unsupported.extend(others.map(|key| format!("problem.yaml: the limit `{key}`")));
    let time_limits = domjudge::time_limits(&reader.folder, path, &problem)?;
    reader.unsupported.extend(domjudge::unsupported(&reader.folder, path, &time_limits)?);
    Ok(Package {
        path: path.into(),
        data: Data::Ready(suite),
        time_limit: time_limits.first().map(|stated| stated.limit),
        memory_limit: Some((number(limits, "memory", 2048.0)? as u64) << 20),
        output_limit: Some((number(limits, "output", 8.0)? as u64) << 20),
        margins,
        protocol: Protocol::Icpc,
        interactor: is("interactive").then(|| checkers.remove(0)),
        checkers,
        validators: [reader.programs("input_validators"), reader.programs("input_format_validators")].concat(),
        solutions: reader.solutions()?,
        include: Vec::new(),
        cpp_flags: Vec::new(),
        generated_headers: Default::default(),
        unsupported: itertools::Itertools::unique(reader.unsupported.into_iter()).collect(),
    })
}
