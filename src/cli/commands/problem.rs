use std::path::{Path, PathBuf};

use fuelrun::Result;
use fuelrun::exec::{Input, Invocation, Limits};
use fuelrun::jobs::Report;
use fuelrun::jobs::problem::{self, Folder, GENERATED, ProblemResult, Request};
use fuelrun::judge::{CaseResult, Verdict};
use fuelrun::output::Output;
use fuelrun::report;

use super::bench::Views;
use super::page;
use crate::cli::console::Console;
use crate::cli::flags::command_line;
use crate::cli::flags::{BuildFlags, LimitFlags, Settings};
use crate::cli::outputs::Inputs;
use crate::cli::session::Session;
use crate::cli::workspace::Workspace;
use crate::cli::{Status, complain};

#[derive(clap::Args)]
// Here -t is the tests folder, as in the runner that this replaces.
#[command(mut_arg("time_limit", |flag| flag.short(None)))]
pub struct Problem {
    /// The problem, or its start up to an underscore [default: every problem]
    name: Option<String>,
    /// The key of SOLUTIONS to run [default: default]
    #[arg(short, long, value_name = "KEY")]
    method: Option<String>,
    /// Run every key
    #[arg(short, long)]
    all: bool,
    /// Compare the methods' time and memory
    #[arg(short, long)]
    benchmark: bool,
    /// The folder of tests [default: tests]
    #[arg(short = 't', short_alias = 'd', long, value_name = "DIR")]
    tests_dir: Option<PathBuf>,
    /// Also run this many generated cases
    #[arg(short, long, value_name = "N")]
    generate: Option<u64>,
    /// Run only this many generated cases
    #[arg(long, value_name = "N")]
    generate_only: Option<u64>,
    /// Save failing generated inputs as NAME_failed_N.in
    #[arg(long)]
    save_failed: bool,
    /// Estimate each method's complexity, with generate_for_complexity(n)
    #[arg(short, long)]
    estimate: bool,
    /// Run one case, pass its output through, and compare nothing
    #[arg(long, value_name = "K", requires = "name")]
    case: Option<String>,
    #[command(flatten)]
    views: Views,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    build: BuildFlags,
}

/// The runner that this replaces ends with 1 where it cannot run as asked.
fn refuse(console: &Console, reason: &str) -> Result<Status> {
    console.finish();
    complain(reason);
    Ok(Status::Failed)
}

fn verdicts(result: &ProblemResult) -> impl Iterator<Item = Verdict> {
    // An estimate alone checks no case, and is what was asked for.
    result.report.solutions.iter().map(|solution| {
        if solution.estimate.is_some() && solution.verdict == Verdict::SKIP { Verdict::AC } else { solution.verdict }
    })
}

impl Problem {
    pub fn run(self, console: &Console) -> Result<Status> {
        if self.build.native {
            return Err(fuelrun::invalid!("`problem` runs only in the sandbox; leave out --native"));
        }
        let typed = Settings { limits: self.limits.clone(), build: self.build.clone(), ..Settings::default() };
        let session = Session::in_workspace(console, Workspace { folder: PathBuf::new() }, typed)?;
        let folder =
            Folder::open(Path::new(""), self.tests_dir.as_deref().or(session.settings.tests.tests_dir.as_deref()))?;
        let paths = vec!["solutions".into(), "generators".into(), folder.tests.clone()];
        let html = self.views.page.open(&session, Inputs { paths, ..Inputs::default() })?;
        let request = Request {
            method: self.method.clone(),
            all: self.all,
            legend: self.benchmark || console.json,
            generate: self.generate_only.or(self.generate).filter(|count| *count > 0),
            generated_only: self.generate_only.is_some(),
            seed: session.settings.limits.seed.unwrap_or_else(super::random_seed),
            save_failed: self.save_failed,
            estimate: self.estimate.then(|| super::estimate::budget(&session)),
            count_allocations: self.views.show_memory(),
            limits: session.limits(Limits::default()),
        };
        let Some(name) = &self.name else { return self.whole_folder(&session, &folder, &request, html) };
        let problem = match folder.resolve(name) {
            Ok(name) => problem::Problem::new(&session.builder, &folder, name),
            Err(reason) => return refuse(console, &reason),
        };
        if let Some(number) = &self.case {
            return match problem.one_case(number, self.method.as_deref())? {
                Ok((program, input)) => match &program.built {
                    Ok(executable) => super::run::pass_through(
                        console,
                        &program,
                        executable,
                        Invocation { limits: request.limits, ..Invocation::default() },
                        Input::Bytes(input),
                    ),
                    Err(_) => Ok(super::run::does_not_compile(console, &program)),
                },
                Err(reason) => refuse(console, &reason),
            };
        }
        match problem.run(&request, session.builder.workers(), &|event| console.observe(event))? {
            Ok(result) => {
                session.show_speed();
                self.show(&session, &result, &request);
                page::write(html, &result.report)?;
                console.document(&result);
                Ok(Status::of(verdicts(&result)))
            }
            Err(reason) => refuse(console, &reason),
        }
    }

    fn show(&self, session: &Session, result: &ProblemResult, request: &Request) {
        let console = session.console;
        let (mut settings, count) = (session.typed.clone(), request.generate.unwrap_or(0).to_string());
        (settings.tests.tests_dir, settings.limits.seed) = (self.tests_dir.clone(), result.seed);
        let command = |more: &[&str]| {
            command_line(["problem", &result.problem].into_iter().chain(more.iter().copied()), &settings)
        };
        let rerun = |method: &str, case: &CaseResult| match case
            .name
            .strip_prefix(&result.problem)
            .filter(|_| case.group != GENERATED)
        {
            Some(number) => command(&["-m", method, "--case", &number[1..]]),
            None => command(&["-m", method, "--generate-only", &count]),
        };
        console.print(&report::problem::problem(result, rerun));
        if self.benchmark {
            console.print(&report::bench::comparison(&result.report.solutions));
        }
        self.views.show(console, &result.report.solutions);
        result.notes.iter().for_each(|note| console.note(note));
        if result.seed.is_some() {
            let methods =
                if self.all { vec!["--all"] } else { self.method.iter().flat_map(|method| ["-m", method]).collect() };
            let generate = if request.generated_only { "--generate-only" } else { "--generate" };
            console.print(&format!(
                "reproduce: {}\n",
                report::printable(&command(&[&methods[..], &[generate, &count]].concat()))
            ));
        }
    }

    fn whole_folder(
        &self,
        session: &Session,
        folder: &Folder,
        request: &Request,
        html: Option<Output>,
    ) -> Result<Status> {
        let attempts = problem::run_all(&session.builder, folder, request, &|event| session.console.observe(event))?;
        let results: Vec<_> = attempts.iter().flatten().collect();
        session.show_speed();
        if self.benchmark || self.estimate {
            results.iter().for_each(|result| self.show(session, result, request));
        }
        session.console.print(&report::problem::folder(&attempts));
        request.generate.inspect(|_| session.console.print(&format!("generated with --seed {}\n", request.seed)));
        let named = results
            .iter()
            .flat_map(|result| result.report.solutions.iter().map(|solution| (&result.problem, solution.clone())));
        let solutions = named.map(|(problem, solution)| fuelrun::jobs::SolutionResult {
            name: format!("{problem}/{}", solution.name),
            ..solution
        });
        let report = Report::new([], session.speed(), solutions.collect());
        page::write(html, &report)?;
        let mut document = serde_json::json!(session.console.json.then_some(&report));
        request.generate.inspect(|_| document["seed"] = request.seed.into());
        session.console.document(&document);
        Ok(if results.is_empty() { Status::Failed } else { Status::of(results.into_iter().flat_map(verdicts)) })
    }
}
