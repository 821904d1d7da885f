//! Merges the sources of settings into limits and rules.

use std::path::PathBuf;
use std::time::Duration;

use fuelrun::exec::{Limits, Speed};
use fuelrun::jobs::Points;
use fuelrun::judge::compare::{Comparison, Mode, Tolerance};
use fuelrun::judge::{INPUT_FILE, Rules};
use fuelrun::program::{Builder, Customisation, Languages};
use fuelrun::suite::Layout;
use fuelrun::suite::package::Package;
use fuelrun::{Result, invalid, malformed};

use super::config::{Config, user_folder};
use super::console::Console;
use super::flags::{BuildFlags, Keys, LimitFlags, Settings};
use super::values::words;
use super::workspace::Workspace;

/// The ways to decide a case. One replaces a checker that a weaker source of settings chose.
const DECIDERS: [&str; 4] = ["checker", "verifier", "compare", "tolerance"];

/// One command's settings, and its builder.
pub struct Session<'a> {
    pub console: &'a Console,
    pub workspace: Workspace,
    /// What the command line said.
    pub typed: Settings,
    /// That, over the folder's file, over its layout, over the user's file.
    pub settings: Settings,
    /// Whether nothing but its name chose the checker.
    pub checker_is_implied: bool,
    /// Whether a time limit or fuel comes from anywhere but the user's file.
    time_is_set_for_problem: bool,
    pub points: Points,
    pub builder: Builder,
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
        let mut own = user_folder().map(|folder| Config::read(&folder)).transpose()?.unwrap_or_default();
        let (folder, mut languages) = (Config::read(&workspace.folder)?, Languages::default());
        for (config, trusted) in [(&own, true), (&folder, typed.build.native)] {
            let mut customised =
                config.languages.iter().map(|(name, wanted)| languages.customise(name, wanted, trusted));
            let result = customised
                .try_for_each(|result| result)
                .and_then(|()| apply(&mut languages, &config.settings.build, trusted));
            result.map_err(|error| malformed(&config.path, error))?;
        }
        let mut conventions = workspace.conventions(&languages);
        let tests = [&typed, &folder.settings].into_iter().find_map(|settings| settings.tests.tests_dir.clone());
        if tests.or_else(|| workspace.tests()).is_some_and(|tests| Package::is_at(&tests)) {
            // A package states its own rules, which only what was said of this problem may change.
            // The speed stays, since it describes the judging machine and is no rule of a problem.
            own.settings.limits = LimitFlags { speed: own.settings.limits.speed, ..LimitFlags::default() };
            (own.settings.check, conventions.check) = Default::default();
        }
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
        let checker_is_implied = settings.check.checker.is_some()
            && conventions.check.checker.is_some()
            && folder.settings.check.checker.is_none()
            && typed.check.checker.is_none();
        let time_is_set_for_problem = [&conventions, &folder.settings, &typed]
            .iter()
            .any(|source| source.limits.time_limit.is_some() || source.limits.fuel.is_some());
        Ok(Self {
            console,
            workspace,
            typed,
            settings,
            checker_is_implied,
            time_is_set_for_problem,
            points: folder.points,
            builder,
        })
    }

    /// For problems that come from elsewhere, to which a checker in this folder does not belong.
    pub fn forget_implied_checker(&mut self) {
        self.settings.check.checker.take_if(|_| std::mem::take(&mut self.checker_is_implied));
    }

    pub fn speed(&self) -> Speed {
        self.settings.limits.speed.unwrap_or_default()
    }

    /// Heads a report with the speed, unless that is the reference's.
    pub fn show_speed(&self) {
        self.console.print(&fuelrun::report::speed::heading(self.speed()));
    }

    /// The limits, over `base`.
    pub fn limits(&self, base: Limits) -> Limits {
        let wanted = &self.settings.limits;
        Limits {
            time: wanted.time_limit.map_or(base.time, |time| time.0),
            // A typed time limit wins over a file's fuel too.
            fuel: wanted.fuel.filter(|_| self.typed.limits.fuel.is_some() || self.typed.limits.time_limit.is_none()),
            memory: wanted.memory_limit.map_or(base.memory, |size| size.0),
            output: wanted.output_limit.map(|size| size.0).or(base.output),
            speed: self.speed(),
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

    pub fn tests_folder(&self) -> Option<PathBuf> {
        self.settings.tests.tests_dir.clone().or_else(|| self.workspace.tests())
    }

    /// The rules for a tests folder. A time limit that the problem's own files state replaces the usual
    /// one and the user's, but not one that was set for this problem.
    pub fn folder_rules(&self, layout: Layout) -> Result<Rules> {
        let mut rules = self.rules(layout, Limits::default())?;
        if let Some(time) = self.workspace.stated_time_limit(self.tests_folder().as_deref())?
            && !self.time_is_set_for_problem
        {
            (rules.limits.time, rules.limits.fuel) = (time, None);
        }
        Ok(rules)
    }

    pub fn package_rules(&self, package: &Package) -> Result<Rules> {
        let usual = Limits::default();
        self.rules(
            Layout::Pairs,
            Limits {
                time: package.time_limit.unwrap_or(usual.time),
                memory: package.memory_limit.unwrap_or(usual.memory),
                output: package.output_limit,
                ..usual
            },
        )
    }
}
