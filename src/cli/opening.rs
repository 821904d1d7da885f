//! Opens the programs and the tests that a session's settings name.

use std::path::Path;

use fuelrun::exec::{Executable, Limits};
use fuelrun::jobs::Event;
use fuelrun::jobs::package::{Ready, Workshop};
use fuelrun::judge::{Checker, Judge, Protocol};
use fuelrun::program::Program;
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
    pub fn solution_names(&self, typed: &[String]) -> Result<(Vec<String>, bool)> {
        let main = self.workspace.folder.join("./main");
        Ok(match &self.settings.solution {
            _ if !typed.is_empty() => (typed.into(), true),
            Some(solution) => (vec![solution.clone()], false),
            None if self.workspace.folder.join("exe").is_dir() => (vec![self.workspace.executable_in("exe")?], true),
            None if is_executable(&main) => (vec![main.to_string_lossy().into()], true),
            None => {
                return Err(invalid!(
                    "there is no sol.*, ./main or exe/ here; name the program, as in `fuelrun test a.cpp`"
                ));
            }
        })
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
            let judge =
                self.with_helpers(Judge { rules: self.rules(suite.layout, Limits::default())?, ..Judge::default() })?;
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
