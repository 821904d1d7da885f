//! Opens the programs and the tests that a session's settings name.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use fuelrun::exec::Executable;
use fuelrun::jobs::Event;
use fuelrun::jobs::package::{Ready, Workshop};
use fuelrun::judge::{Checker, Judge, Protocol};
use fuelrun::output::is_same_file;
use fuelrun::program::{Language, Program, belongs_to, is_called_main};
use fuelrun::suite::Suite;
use fuelrun::suite::package::Package;
use fuelrun::{Result, invalid, is_executable};

use super::flags::Settings;
use super::session::Session;

/// Picks the setting that names a program.
type Pick = fn(&Settings) -> &Option<String>;

/// The tests and their judge.
pub struct Tests {
    pub suite: Suite,
    pub judge: Judge,
    _generated: Option<tempfile::TempDir>,
}

/// Whether a file is a compiler's output, and not a script.
fn is_compiled(executable: &Path) -> bool {
    let mut magic = [0; 4];
    File::open(executable).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == *b"\x7fELF"
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}

impl Session<'_> {
    /// Opens a program that the command line or a file names. Only the former may be native without `--native`.
    fn open(&self, name: &str, is_typed: bool) -> Result<Program> {
        if is_typed || self.builder.native { self.builder.open(name) } else { self.builder.open_file(Path::new(name)) }
    }

    /// Opens the programs that these settings name, side by side.
    pub fn helpers<const N: usize>(&self, settings: [(&str, Pick); N]) -> Result<[Option<Program>; N]> {
        let named: Vec<_> = settings
            .iter()
            .filter_map(|(role, pick)| Some((*role, pick(&self.settings).as_ref()?, pick(&self.typed).is_some())))
            .collect();
        let mut programs = self.builder.open_all(&named, |_, (role, name, is_typed)| {
            let program = if name.is_empty() && *is_typed {
                self.builder.open(&self.workspace.executable_in("project")?)
            } else {
                self.open(name, *is_typed)
            }?;
            program.required(role).map(drop).map(|()| program.clone())
        })?;
        programs.reverse();
        Ok(settings.map(|(_, pick)| pick(&self.settings).as_ref().and_then(|_| programs.pop())))
    }

    /// The names of the solutions, and whether they may be native: those typed, or else the folder's usual one.
    /// Source comes before an executable, which may have been built from an older version of it.
    pub fn solution_names(&self, typed: &[String]) -> Result<(Vec<String>, bool)> {
        if !typed.is_empty() {
            return Ok((typed.into(), true));
        }
        if let Some(solution) = &self.settings.solution {
            return Ok((vec![solution.clone()], false));
        }
        let Some((source, language)) = self.main_source()? else { return Ok((vec![self.usual_executable()?], true)) };
        match self.fresh_build_of_several_files(language) {
            Some(executable) => Ok((vec![executable], true)),
            None => Ok((vec![source], false)),
        }
    }

    /// The folder's source file called `main`, in a language that can run as things are set.
    fn main_source(&self) -> Result<Option<(String, &Language)>> {
        let mut found = Vec::new();
        for (path, language) in self.workspace.sources(&self.builder.languages) {
            if is_called_main(&path) && (language.has_sandbox() || self.builder.native) {
                found.push((path.to_string_lossy().into_owned(), language));
            }
        }
        if found.len() > 1 {
            let names = itertools::join(found.iter().map(|(name, _)| name), " or ");
            return Err(invalid!("the program could be {names}; name it"));
        }
        Ok(found.pop())
    }

    /// `./main`, if the folder has several sources in `language` and neither they nor a header has changed
    /// since it was built. Only the user's own build knows which of them are linked together.
    fn fresh_build_of_several_files(&self, language: &Language) -> Option<String> {
        let main = self.workspace.folder.join("./main");
        if !(language.builds_executable() && is_executable(&main) && is_compiled(&main)) {
            return None;
        }
        let mut parts = self.workspace.files();
        parts.retain(|path| belongs_to(language, path) && !self.is_helper(path));
        let sources = parts.iter().filter_map(|path| self.builder.languages.of_file(path));
        let has_several = sources.filter(|own| own.name == language.name).count() > 1;
        let is_fresh = parts.iter().all(|path| modified(path) <= modified(&main));
        if has_several && is_fresh { Some(main.to_string_lossy().into()) } else { None }
    }

    /// The executable in `exe/`, or `./main`, unless it looks like an old build.
    fn usual_executable(&self) -> Result<String> {
        let main = self.workspace.folder.join("./main");
        let executable = if self.workspace.folder.join("exe").is_dir() {
            self.workspace.executable_in("exe")?
        } else if is_executable(&main) {
            main.to_string_lossy().into()
        } else {
            return Err(invalid!(
                "there is no sol.*, main.*, ./main or exe/ here; name the program, as in `fuelrun test a.cpp`"
            ));
        };
        match self.source_newer_than(executable.as_ref()) {
            Some(source) => Err(invalid!(
                "{executable} is older than {}, and may be an old build of it; name the one to judge",
                source.display()
            )),
            None => Ok(executable),
        }
    }

    /// A source file that `executable` could have been built from, and that has changed since.
    fn source_newer_than(&self, executable: &Path) -> Option<PathBuf> {
        if !is_compiled(executable) {
            return None;
        }
        for (path, language) in self.workspace.sources(&self.builder.languages) {
            if language.builds_executable() && !self.is_helper(&path) && modified(&path) > modified(executable) {
                return Some(path);
            }
        }
        None
    }

    fn is_helper(&self, path: &Path) -> bool {
        self.helper_names().iter().any(|helper| is_same_file(helper.as_ref(), path))
    }

    /// The names of the checker, the generator and every other helper that the settings have.
    pub fn helper_names(&self) -> Vec<String> {
        let Settings { check, generator, stress, .. } = self.settings.clone();
        let oracle = match check.oracle {
            Some(name) if name.is_empty() => self.workspace.executable_in("project").ok(),
            named => named,
        };
        let judging = [check.checker, check.verifier, check.interactor, oracle];
        judging.into_iter().chain([generator.generator, stress.brute, stress.validator]).flatten().collect()
    }

    pub fn solutions(&self, typed: &[String]) -> Result<Vec<Program>> {
        let (names, is_typed) = self.solution_names(typed)?;
        self.console.observe(Event::Started("building", None));
        let mut programs = self.builder.open_all(&names, |_, name| self.open(name, is_typed))?;
        // Absolute paths are shown by file name, which two may share.
        if !itertools::Itertools::all_unique(&mut programs.iter().map(|program| &program.name)) {
            programs.iter_mut().zip(&names).for_each(|(program, name)| program.name.clone_from(name));
        }
        Ok(programs)
    }

    /// `judge`, with the programs that the settings name in place of its own.
    pub fn with_helpers(&self, mut judge: Judge) -> Result<Judge> {
        let [checker, verifier, interactor, oracle] = self.helpers([
            ("checker", |settings| &settings.check.checker),
            ("verifier", |settings| &settings.check.verifier),
            ("interactor", |settings| &settings.check.interactor),
            ("oracle", |settings| &settings.check.oracle),
        ])?;
        if let Some(checker) = checker.as_ref().filter(|_| self.checker_is_implied && !self.workspace.is_acmx()) {
            self.console
                .note(&format!("{} decides, since it lies beside sol.*; --compare tokens leaves it out", checker.name));
        }
        let protocol = self.settings.check.checker_protocol.unwrap_or_default();
        let checker = checker.map(|program| Checker { program: self.as_acmx_calls_it(program), protocol });
        if let Some(checker) = checker.or(verifier.map(|program| Checker { program, protocol: Protocol::Verifier })) {
            judge.checkers = vec![checker];
        }
        judge.interactor = interactor.map(|program| Checker { program, protocol }).or(judge.interactor);
        Ok(Judge { oracle, ..judge })
    }

    /// acmx gives Python an extra first argument, which shows in a checker that reads a fourth.
    fn as_acmx_calls_it(&self, mut checker: Program) -> Program {
        let text =
            String::from_utf8_lossy(checker.blueprint.as_ref().map_or(&[][..], |blueprint| blueprint.main_text()));
        if self.workspace.is_acmx()
            && checker.name.ends_with(".py")
            && ["argv[2:", "argv[4]", "DACMX"].iter().any(|sign| text.contains(sign))
        {
            match &mut checker.built {
                Ok(Executable::Sandboxed(guest)) => guest.command.push("DACMX".into()),
                Ok(Executable::Native(command)) => command.words.push("DACMX".into()),
                Err(_) => {}
            }
        }
        checker
    }

    /// Opens the tests folder, or the package, and builds its judge.
    pub fn tests(&self) -> Result<Tests> {
        let folder = self
            .tests_folder()
            .ok_or_else(|| invalid!("there is no tests, test, testcases or data folder here; name one with -d. `stress` and `estimate` need none"))?;
        if !Package::is_at(&folder) {
            let suite = Suite::open(&folder)?;
            suite.notes.iter().for_each(|note| self.console.note(note));
            let judge = self.with_helpers(Judge { rules: self.folder_rules(suite.layout)?, ..Judge::default() })?;
            return Ok(Tests { suite, judge, _generated: None });
        }
        let package = Package::open(&folder)?;
        package.unsupported.iter().for_each(|part| self.console.note(&format!("not supported: {part}")));
        let workshop = Workshop { builder: &self.builder, package: &package };
        let Ready { suite, judge, faults, generated, .. } =
            workshop.ready(self.package_rules(&package)?, &|event| self.console.observe(event))?;
        faults.first().map_or(Ok(()), |fault| Err(invalid!("{}: {fault}", folder.display())))?;
        Ok(Tests { suite, judge: self.with_helpers(judge)?, _generated: generated })
    }
}
