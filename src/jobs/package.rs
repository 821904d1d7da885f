//! Makes a package ready to judge with: builds its programs and, where it has only a plan, its data.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bytes::Bytes;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::{Event, Observer, parallel};
use crate::exec::{Ending, Invocation};
use crate::judge::{Checker, Judge, Rules, describe};
use crate::program::{Builder, Customisation, Program, Sources, read_source};
use crate::suite::package::{Data, Listed, Package, Planned};
use crate::suite::{Entry, Suite};
use crate::{At, Result, invalid};

/// Generators of large tests, and their checkers, are slower than any solution may be.
const HELPER_TIME: Duration = Duration::from_secs(120);

/// A package's cases and judge.
pub struct Ready {
    /// Its cases.
    pub suite: Suite,
    /// Its judge.
    pub judge: Judge,
    /// Where generated files differ from their recorded hashes.
    pub faults: Vec<String>,
    /// How many generated files have their recorded hashes.
    pub hashes_matched: usize,
    /// Holds generated files while the suite is in use.
    pub generated: Option<TempDir>,
}

/// Builds a package's own programs.
pub struct Workshop<'a> {
    /// The builder.
    pub builder: &'a Builder,
    /// The package.
    pub package: &'a Package,
}

impl Workshop<'_> {
    /// A package is a stranger's, so none of its paths or links may lead out of it.
    fn check_inside(&self, path: &Path) -> Result<()> {
        match path.canonicalize().at("read", path)?.starts_with(self.package.path.canonicalize().at("read", path)?) {
            true => Ok(()),
            false => Err(invalid!("{} leads out of the package; put a copy there", path.display())),
        }
    }

    /// Builds the program at `path`, linked with the grader in that folder if one is given.
    pub fn open(&self, path: &Path, grader: Option<&Path>) -> Result<Program> {
        self.check_inside(path)?;
        let within = path.strip_prefix(&self.package.path).unwrap_or(path).to_string_lossy().into_owned();
        let is_cpp = self.builder.languages.of_file(path).is_some_and(|language| language.name == "cpp");
        if !is_cpp || self.package.cpp_flags.is_empty() {
            return Ok(Program { name: within, ..self.builder.open_file(path)? });
        }
        let mut languages = self.builder.languages.clone();
        let include = self.package.include.iter().cloned().chain(grader.map(PathBuf::from)).collect();
        languages.customise(
            "cpp",
            &Customisation { flags: self.package.cpp_flags.clone(), include, ..Customisation::default() },
            false,
        )?;
        let read = |path: &Path| {
            self.check_inside(path).and_then(|()| std::fs::File::open(path).and_then(read_source).at("read", path))
        };
        let mut sources = Sources::single(&within, read(path)?);
        if let Some(grader) = grader {
            sources.units.push("grader/grader.cpp".into());
            sources.files.insert("grader/grader.cpp".into(), read(&grader.join("grader.cpp"))?);
        }
        let language = languages.named("cpp")?;
        let mut sources = sources.complete(language, Some(&self.package.path))?;
        // Only where it is used, so that problems share the builds of their common programs.
        for (name, header) in &self.package.generated_headers {
            if sources.files.values().any(|text| memchr::memmem::find(text, name.as_bytes()).is_some()) {
                sources.files.insert(name.clone(), header.clone().into());
            }
        }
        self.builder.build(within, language, &sources)
    }

    /// Why a program of the package cannot be built here, if its language is the reason.
    pub fn unsupported(&self, path: &Path) -> Option<String> {
        let files: Vec<_> = walkdir::WalkDir::new(path).into_iter().flatten().map(|entry| entry.into_path()).collect();
        let languages = || files.iter().filter_map(|file| self.builder.languages.of_file(file));
        let first_line = std::fs::File::open(path)
            .and_then(read_source)
            .unwrap_or_default()
            .split(|byte| *byte == b'\n')
            .next()
            .map(<[u8]>::to_vec)
            .unwrap_or_default();
        let reason = match languages().next() {
            _ if first_line.starts_with(b"#!") && first_line.trim_ascii_end().ends_with(b"python2") => {
                "Python 2 is not supported"
            }
            None => "its language is not supported",
            Some(language) if !language.has_sandbox() && !self.builder.native => "its language needs --native",
            Some(_) => return None,
        };
        Some(format!("{}: {reason}", path.strip_prefix(&self.package.path).unwrap_or(path).display()))
    }

    /// Builds helpers, all of which must compile.
    pub fn helpers(&self, role: &str, paths: &[PathBuf]) -> Result<Vec<Checker>> {
        let programs = self.builder.open_all(paths, |_, path| self.open(path, None))?;
        programs
            .into_iter()
            .map(|program| {
                program.required(role).map(drop).map(|()| Checker { program, protocol: self.package.protocol })
            })
            .collect()
    }

    /// Builds listed solutions.
    pub fn solutions(&self, listed: &[Listed]) -> Result<Vec<Program>> {
        self.builder.open_all(listed, |_, solution| self.open(&solution.path, solution.grader.as_deref()))
    }

    /// Builds the judge and the data. `rules` has the limits.
    pub fn ready(&self, rules: Rules, observer: Observer) -> Result<Ready> {
        observer(Event::Started("building the package's programs", None));
        let checkers = self.helpers("checker", &self.package.checkers)?;
        let interactor = self.helpers("interactor", self.package.interactor.as_slice())?.pop();
        let judge =
            Judge { rules: Rules { helper_time: Some(HELPER_TIME), ..rules }, checkers, interactor, oracle: None };
        match &self.package.data {
            Data::Ready(suite) => Ok(Ready {
                suite: Suite::with_entries(&suite.path, suite.entries.clone())?,
                judge,
                faults: Vec::new(),
                hashes_matched: 0,
                generated: None,
            }),
            Data::Planned { cases, reference, hashes } => self.generate(judge, cases, reference, hashes, observer),
        }
    }

    fn generate(
        &self,
        judge: Judge,
        cases: &[Planned],
        reference: &Path,
        hashes: &BTreeMap<String, String>,
        observer: Observer,
    ) -> Result<Ready> {
        let mut paths: Vec<_> =
            cases.iter().filter(|case| case.seed.is_some()).map(|case| case.source.clone()).collect();
        paths.dedup();
        paths.push(reference.into());
        let programs: BTreeMap<_, _> =
            paths.iter().map(PathBuf::as_path).zip(self.helpers("program", &paths)?).collect();
        let run = |path: &Path, arguments, input, case: &str| {
            let program = &programs[path].program;
            let (outcome, output) =
                program.required("program")?.capture(&Invocation { arguments, ..judge.helper_invocation() }, input)?;
            if outcome.ending == Ending::Success {
                Ok(output)
            } else {
                Err(invalid!("{} failed on {case}: {}", program.name, describe(&outcome)))
            }
        };
        let folder = self.builder.home.scratch()?;
        observer(Event::Started("generating", Some(cases.len() as u64)));
        let faults = parallel::map(self.builder.workers(), cases.iter(), |case| {
            let input = match case.seed {
                Some(seed) => run(&case.source, vec![seed.to_string()], Bytes::new(), &case.name)?,
                None => self
                    .check_inside(&case.source)
                    .and_then(|()| std::fs::read(&case.source).at("read", &case.source))?
                    .into(),
            };
            let answer = run(reference, Vec::new(), input.clone(), &case.name)?;
            let mut faults = Vec::new();
            for (name, bytes, maker) in
                [(format!("{}.in", case.name), input, &*case.source), (format!("{}.out", case.name), answer, reference)]
            {
                std::fs::write(folder.path().join(&name), &bytes).at("write", folder.path().join(&name))?;
                // An answer to another input was bound to differ, and is not the solution's fault.
                if hashes.get(&name) != Some(&hex::encode(Sha256::digest(&bytes))) && faults.is_empty() {
                    faults.push(format!(
                        "{name}, made by {}, does not have the hash in hash.json",
                        maker.file_name().unwrap_or_default().display()
                    ));
                }
            }
            observer(Event::Stepped);
            Ok(faults)
        })?;
        let entry = |case: &Planned| Entry {
            name: case.name.clone(),
            input: format!("{}.in", case.name),
            answer: Some(format!("{}.out", case.name)),
            ..Entry::default()
        };
        let suite = Suite::with_entries(folder.path(), cases.iter().map(entry).collect())?;
        let hashes_matched = 2 * faults.iter().filter(|faults| faults.is_empty()).count();
        Ok(Ready { suite, judge, faults: faults.concat(), hashes_matched, generated: Some(folder) })
    }
}
