use fuelrun::jobs::grade::Graded;
use fuelrun::jobs::hash::{self, Algorithm};
use fuelrun::jobs::test::{self, Plan};
use fuelrun::jobs::{Event, Report, SolutionResult, cross_check};
use fuelrun::judge::{CaseResult, Verdict};
use fuelrun::program::Program;
use fuelrun::report::cases;
use fuelrun::suite::Layout;
use fuelrun::{Result, invalid};

use super::exports::Exports;
use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::flags::JudgingFlags;
use crate::cli::flags::command_line;
use crate::cli::opening::Tests;
use crate::cli::outputs::Inputs;
use crate::cli::session::Session;

/// More failures are listed, but not explained.
const EXPLAINED: usize = 3;

#[derive(clap::Args)]
pub struct Test {
    /// Solutions [default: the one in fuelrun.toml, sol.*, main.*, the executable in exe/, or ./main]
    #[arg(value_name = "PROGRAM")]
    programs: Vec<String>,
    /// A solution, as a flag
    #[arg(short, long, value_name = "PROGRAM")]
    program: Vec<String>,
    /// Only the top-level files and folders whose whole name matches one of these
    #[arg(short, long, alias = "group", value_name = "REGEX", num_args = 1..)]
    groups: Vec<String>,
    /// Only this case
    #[arg(long, value_name = "NAME")]
    case: Vec<String>,
    /// Stop a group at its first failure
    #[arg(long)]
    fail_fast: bool,
    /// The same, with a value
    #[arg(short = 'b', value_name = "true|false", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    break_on_failure: Option<bool>,
    /// In the statistics, use the time that the program prints on stderr as `Time: SECONDS`
    #[arg(long)]
    timer: bool,
    /// Judge nothing, and print a digest of each group's outputs
    #[arg(long, value_name = "ALGORITHM", num_args = 0..=1, require_equals = true, default_missing_value = "sha256")]
    sha: Option<Algorithm>,
    /// Show the dialogue with the interactor, for passing cases too
    #[arg(long, alias = "transcript")]
    dialogue: bool,
    /// Also run each solution natively, unsandboxed, and show any difference
    #[arg(long)]
    cross_check: bool,
    /// Judge again whenever a file is saved
    #[arg(short, long)]
    watch: bool,
    #[command(flatten)]
    judging: JudgingFlags,
    #[command(flatten)]
    exports: Exports,
}

impl Test {
    pub fn run(mut self, console: &Console) -> Result<Status> {
        self.programs.append(&mut self.program);
        let session = || Session::new(console, self.judging.settings(), self.programs.first().map(String::as_str));
        if self.watch {
            super::watch::repeat(&session()?, &self.programs, || self.once(session()?))
        } else {
            self.once(session()?)
        }
    }

    fn once(&self, mut session: Session) -> Result<Status> {
        let (console, workers) = (session.console, session.builder.workers());
        session.builder.native &= !self.cross_check;
        let (names, _) = session.solution_names(&self.programs)?;
        let mut files = self.exports.open(&session, Inputs { programs: names.clone(), ..Inputs::default() })?;
        let mut tests = session.tests()?;
        session.points.check(tests.suite.entries.iter().map(|entry| &entry.name))?;
        tests.suite.select(&self.groups, &self.case)?;
        (tests.judge.rules.timer, tests.judge.rules.keep_evidence) = (self.timer, self.dialogue);
        let solutions = session.solutions(&self.programs)?;
        if let Some(algorithm) = self.sha {
            return print_digests(console, &tests, &solutions, algorithm, workers);
        }

        session.show_speed();
        let width = tests.suite.entries.iter().map(|entry| entry.name.chars().count()).max().unwrap_or(0);
        let is_live = solutions.len() == 1 && tests.suite.layout == Layout::Pairs && !console.json;
        let plan = Plan { workers, fail_fast: self.break_on_failure.unwrap_or(self.fail_fast) };
        let mut report = test::run(&tests.judge, &solutions, &tests.suite, plan, &|event| {
            if let (Event::Judged(case), true) = (&event, is_live) {
                console.print(&cases::case_line(case, width));
            }
            console.observe(event);
        })?;
        let rerun =
            |program: &str, case: &CaseResult| command_line(["test", program, "--case", &case.name], &session.typed);
        for (solution, program) in report.solutions.iter_mut().zip(&names) {
            solution.score = session.points.score(&solution.cases, tests.suite.entries.iter().map(|entry| &entry.name));
            if !console.json {
                console.print(
                    &self.describe(solution, tests.suite.layout, (!is_live).then_some(width), |case| {
                        rerun(program, case)
                    }),
                );
            }
        }
        report.solutions.iter().for_each(|solution| console.print(&cases::summary(solution)));
        let mut status = Status::of_report(console, &report);
        if self.cross_check {
            session.builder.native = true;
            status = status.max(self.compare_with_native(&session, &tests, &solutions, &mut report)?);
        }
        if !files.is_empty() {
            for solution in &report.solutions {
                files.add(&Graded::of(solution, tests.suite.entries.len(), &report))?;
            }
            files.finish(&report.meter)?;
        }
        console.document(&report);
        Ok(status)
    }

    /// A solution's cases, unless they were shown as they came, then its failures and its groups.
    fn describe(
        &self,
        solution: &SolutionResult,
        layout: Layout,
        width: Option<usize>,
        rerun: impl Fn(&CaseResult) -> String,
    ) -> String {
        let mut text = String::new();
        if let Some(width) = width.filter(|_| !solution.cases.is_empty()) {
            text += &cases::heading(&solution.name, solution.sandboxed);
            match layout {
                Layout::Pairs => text.extend(solution.cases.iter().map(|case| cases::case_line(case, width))),
                Layout::Acceptance => text += &cases::tree(&solution.cases),
            }
        }
        let most = if self.dialogue || layout == Layout::Acceptance { usize::MAX } else { EXPLAINED };
        let explained =
            solution.cases.iter().filter(|case| case.verdict.is_failure() || case.evidence.is_some()).take(most);
        text.extend(explained.map(|case| cases::explanation(case, &rerun(case), self.dialogue)));
        if layout == Layout::Pairs && (self.timer || solution.cases.iter().any(|case| !case.group.is_empty())) {
            text += &cases::groups(&solution.cases);
        }
        if text.is_empty() { text } else { text + "\n" }
    }

    fn compare_with_native(
        &self,
        session: &Session,
        tests: &Tests,
        solutions: &[Program],
        report: &mut Report,
    ) -> Result<Status> {
        if tests.judge.interactor.is_some() || solutions.iter().any(|solution| !solution.sandboxed) {
            return Err(invalid!("--cross-check needs source files, and a problem that is not interactive"));
        }
        let (console, mut status) = (session.console, Status::Passed);
        for ((solution, native), result) in
            solutions.iter().zip(session.solutions(&self.programs)?).zip(&mut report.solutions)
        {
            let Ok(sandboxed) = &solution.built else { continue };
            let builds = [sandboxed, native.required("native build of")?];
            let differences =
                cross_check::run(&tests.judge, builds, &tests.suite, session.builder.workers(), &|event| {
                    console.observe(event)
                })?;
            for case in differences.iter().take(EXPLAINED) {
                console.print(&cases::explanation(
                    case,
                    &command_line(["test", &solution.name, "--cross-check", "--case", &case.name], &session.typed),
                    false,
                ));
            }
            console.print(&cases::cross_check(&solution.name, differences.len(), result.cases.len()));
            status = status.max(if differences.is_empty() { Status::Passed } else { Status::Failed });
            result.native_differences = Some(differences);
        }
        Ok(status)
    }
}

fn print_digests(
    console: &Console,
    tests: &Tests,
    solutions: &[Program],
    algorithm: Algorithm,
    workers: usize,
) -> Result<Status> {
    let [solution] = solutions else { return Err(invalid!("--sha takes one program")) };
    let Ok(executable) = &solution.built else { return Ok(super::run::does_not_compile(console, solution)) };
    let groups =
        hash::by_group(&tests.judge, executable, &tests.suite, algorithm, workers, &|event| console.observe(event))?;
    console.print(
        &(cases::heading(&solution.name, solution.sandboxed)
            + &cases::group_digests(&groups, algorithm, &tests.suite.path)),
    );
    console.document(&serde_json::json!({"schema": Report::SCHEMA, "algorithm": algorithm, "sandboxed": solution.sandboxed, "groups": groups}));
    Ok(Status::of(groups.iter().flat_map(|group| &group.cases).map(|case| case.verdict).chain([Verdict::AC])))
}
