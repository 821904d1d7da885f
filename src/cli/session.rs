//! Merges the sources of settings, and opens the programs and tests that they name.

use std::path::{Path, PathBuf};
use std::time::Duration;

use fuelrun::exec::{Executable, Limits};
use fuelrun::jobs::package::{Ready, Workshop};
use fuelrun::jobs::{Event, Points};
use fuelrun::judge::compare::{Comparison, Mode, Tolerance};
use fuelrun::judge::{Checker, INPUT_FILE, Judge, Protocol, Rules};
use fuelrun::program::{Builder, Customisation, Languages, Program};
use fuelrun::suite::package::Package;
use fuelrun::suite::{Layout, Suite};
use fuelrun::{Result, invalid, is_executable, malformed};

use super::config::{Config, user_folder};
use super::console::Console;
use super::flags::{BuildFlags, Keys, Settings};
use super::values::words;
use super::workspace::Workspace;

/// The ways to decide a case. One replaces a checker that a weaker source of settings chose.
const DECIDERS: [&str; 4] = ["checker", "verifier", "compare", "tolerance"];

/// Picks the setting that names a program.
type Pick = fn(&Settings) -> &Option<String>;

/// One command's settings, and its builder.
pub struct Session<'a> {
    pub console: &'a Console,
    pub workspace: Workspace,
    /// What the command line said.
    pub typed: Settings,
    /// That, over the folder's file, over its layout, over the user's file.
    pub settings: Settings,
    pub points: Points,
    pub builder: Builder,
}

/// The tests and their judge.
pub struct Tests {
    pub suite: Suite,
    pub judge: Judge,
    _generated: Option<tempfile::TempDir>,
}

/// A builder that no configuration has touched.
pub fn new_builder(console: &Console, jobs: Option<u16>) -> Result<Builder> {
    let workers = jobs.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from);
    let (mut builder, console) = (Builder::new(workers)?, console.clone());
    builder.progress = Box::new(move |step| console.set_up(step));
    Ok(builder)
}

fn apply(languages: &mut Languages, flags: &BuildFlags, trusted: bool) -> Result<()> {
    let for_standard = |is_cpp: bool| {
        flags.cflag.iter().filter(|flag| !flag.starts_with("-std=") || flag.contains("++") == is_cpp).cloned().collect()
    };
    for name in ["c", "cpp"] {
        let wanted = Customisation {
            flags: for_standard(name == "cpp"),
            defines: flags.define.clone(),
            include: flags.include.clone(),
            ..Customisation::default()
        };
        languages.customise(name, &wanted, trusted)?;
    }
    languages.customise(
        "python",
        &Customisation { packages: flags.package.clone(), ..Customisation::default() },
        trusted,
    )
}

impl<'a> Session<'a> {
    /// `program` is the first that was named, whose folder may be the problem's.
    pub fn new(console: &'a Console, typed: Settings, program: Option<&str>) -> Result<Self> {
        Self::in_workspace(console, Workspace::find(typed.tests.tests_dir.as_deref(), program), typed)
    }

    pub fn in_workspace(console: &'a Console, workspace: Workspace, typed: Settings) -> Result<Self> {
        let own = user_folder().map(|folder| Config::read(&folder)).transpose()?.unwrap_or_default();
        let (folder, mut languages) = (Config::read(&workspace.folder)?, Languages::default());
        for (config, trusted) in [(&own, true), (&folder, typed.build.native)] {
            let mut customised =
                config.languages.iter().map(|(name, wanted)| languages.customise(name, wanted, trusted));
            let result = customised
                .try_for_each(|result| result)
                .and_then(|()| apply(&mut languages, &config.settings.build, trusted));
            result.map_err(|error| malformed(&config.path, error))?;
        }
        let conventions = workspace.conventions(&languages);
        apply(&mut languages, &conventions.build, false)?;
        apply(&mut languages, &typed.build, true)?;

        let mut merged = Keys::new();
        for keys in [&own.settings, &conventions, &folder.settings, &typed].map(Settings::keys) {
            if DECIDERS.iter().any(|key| keys.contains_key(*key)) {
                // A mode and a tolerance work together, unless the mode takes none.
                let refuses_tolerance = keys.get("compare").is_some_and(|mode| mode != "tokens" && mode != "lines");
                merged.retain(|key, _| {
                    key != "checker" && key != "verifier" && !(key == "tolerance" && refuses_tolerance)
                });
            }
            merged.extend(keys);
        }
        let settings: Settings = serde_json::from_value(merged.into()).map_err(|error| invalid!("{error}"))?;
        let mut builder = new_builder(console, settings.build.jobs)?;
        (builder.languages, builder.native) = (languages, typed.build.native);
        builder.compile_time = settings.build.compile_time_limit.map_or(builder.compile_time, |time| time.0);
        Ok(Self { console, workspace, typed, settings, points: folder.points, builder })
    }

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

    /// The limits, over `base`.
    pub fn limits(&self, base: Limits) -> Limits {
        let wanted = &self.settings.limits;
        Limits {
            time: wanted.time_limit.map_or(base.time, |time| time.0),
            // A typed time limit wins over a file's fuel too.
            fuel: wanted.fuel.filter(|_| self.typed.limits.fuel.is_some() || self.typed.limits.time_limit.is_none()),
            memory: wanted.memory_limit.map_or(base.memory, |size| size.as_memory()),
            output: wanted.output_limit.map(|size| size.0).or(base.output),
        }
    }

    pub fn rules(&self, layout: Layout, base: Limits) -> Result<Rules> {
        let (check, is_acceptance) = (&self.settings.check, layout == Layout::Acceptance);
        let mode = check.compare.or((is_acceptance && check.tolerance.is_none()).then_some(Mode::Exact));
        match check.tolerance {
            Some(error) if !(error >= 0.0 && error.is_finite()) => {
                return Err(invalid!("--tolerance must be a number such as 1e-6"));
            }
            Some(_) if !matches!(mode, None | Some(Mode::Tokens | Mode::Lines)) => {
                return Err(invalid!("--tolerance works only with --compare tokens or lines"));
            }
            _ => {}
        }
        let comparison = Comparison {
            mode: mode.unwrap_or_default(),
            tolerance: check.tolerance.map(Tolerance::either),
            ignore_case: check.ignore_case,
        };
        let template = check.args.as_deref().unwrap_or(if is_acceptance { "-b {input}" } else { "" });
        Ok(Rules {
            limits: self.limits(base),
            helper_time: self.workspace.is_acmx().then_some(Duration::from_secs(50)),
            comparison: Some(comparison).filter(|chosen| mode.is_some() || *chosen != Comparison::default()),
            seed: self.settings.limits.seed.unwrap_or(0),
            arguments: words("--args", &template.replace("{file}", INPUT_FILE).replace("{}", INPUT_FILE))?,
            ignore_exit_code: is_acceptance,
            ..Rules::default()
        })
    }

    /// `judge`, with the programs that the settings name in place of its own.
    pub fn with_helpers(&self, mut judge: Judge) -> Result<Judge> {
        let [checker, verifier, interactor, oracle] = self.helpers([
            ("checker", |settings| &settings.check.checker),
            ("verifier", |settings| &settings.check.verifier),
            ("interactor", |settings| &settings.check.interactor),
            ("oracle", |settings| &settings.check.oracle),
        ])?;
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

    pub fn tests_folder(&self) -> Option<PathBuf> {
        self.settings.tests.tests_dir.clone().or_else(|| self.workspace.tests())
    }

    pub fn package_rules(&self, package: &Package) -> Result<Rules> {
        let usual = Limits::default();
        self.rules(
            Layout::Pairs,
            Limits {
                time: package.time_limit.unwrap_or(usual.time),
                fuel: None,
                memory: package.memory_limit.unwrap_or(usual.memory),
                output: package.output_limit,
            },
        )
    }

    /// Opens the tests folder, or the package, and builds its judge.
    pub fn tests(&self) -> Result<Tests> {
        let folder = self
            .tests_folder()
            .ok_or_else(|| invalid!("there is no tests, test, testcases or data folder here; name one with -d"))?;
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

/// A command line that a shell takes as these words.
pub fn command_line<'a>(words: impl IntoIterator<Item = &'a str>, settings: &Settings) -> String {
    let flags = settings.as_flags();
    let is_plain = |word: &str| {
        !word.is_empty() && word.chars().all(|symbol| symbol.is_alphanumeric() || "-_=./,:+".contains(symbol))
    };
    let quoted = |word: &str| {
        if is_plain(word) { word.into() } else { shlex::try_quote(word).map_or_else(|_| word.into(), String::from) }
    };
    itertools::join(["fuelrun"].into_iter().chain(words).map(quoted).chain(flags.iter().map(|flag| quoted(flag))), " ")
}
