use fuelrun::exec::Limits;
use fuelrun::jobs::estimate::{self, Inputs, Party};
use fuelrun::jobs::{Report, SolutionResult};
use fuelrun::program::Program;
use fuelrun::report;
use fuelrun::{Result, invalid};

use super::page::{self, PageFlags};
use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::flags::{BuildFlags, GeneratorFlags, LimitFlags, Settings};
use crate::cli::session::Session;
use crate::cli::values::words;

#[derive(clap::Args)]
#[command(mut_arg("time_limit", |flag| flag.help("The budget of one run, which decides the largest size [default: 250ms]")))]
pub struct Estimate {
    /// The solutions
    #[arg(value_name = "PROGRAM")]
    programs: Vec<String>,
    #[command(flatten)]
    page: PageFlags,
    #[command(flatten)]
    generator: GeneratorFlags,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    build: BuildFlags,
}

/// A problem's own time limit is for judging, so only a typed one sets the budget.
pub(super) fn budget(session: &Session) -> Limits {
    let typed = &session.typed.limits;
    Limits {
        time: typed.time_limit.map_or(estimate::BUDGET, |time| time.0),
        fuel: typed.fuel,
        ..session.limits(Limits::default())
    }
}

/// Adds an estimate to the result of each solution that compiles.
pub(super) fn measure(session: &Session, solutions: &[Program], results: &mut [SolutionResult]) -> Result<()> {
    let [generator] = session.helpers([("generator", |settings| &settings.generator.generator)])?;
    let generator =
        generator.ok_or_else(|| invalid!("name a generator with --gen; it is called with a size and a seed"))?;
    // A file's template may be the one for `stress`, which has no size.
    let configured = session.settings.generator.gen_args.as_deref().filter(|template| template.contains("{n}"));
    let arguments =
        words("--gen-args", session.typed.generator.gen_args.as_deref().or(configured).unwrap_or("{n} {seed}"))?;
    let inputs = Inputs::new(
        generator.required("generator")?,
        &arguments,
        session.settings.limits.seed.unwrap_or(0) % (1 << 31),
    );
    for (solution, result) in solutions.iter().zip(results) {
        let run = |executable| {
            estimate::run(executable, &inputs, budget(session), session.builder.workers(), &|event| {
                session.console.observe(event)
            })
        };
        result.estimate = solution.built.as_ref().ok().map(run).transpose()?;
    }
    Ok(())
}

impl Estimate {
    pub fn run(self, console: &Console) -> Result<Status> {
        let typed =
            Settings { generator: self.generator, limits: self.limits, build: self.build, ..Settings::default() };
        let session = Session::new(console, typed, self.programs.first().map(String::as_str))?;
        let html = self.page.open(&session, session.solution_inputs(&self.programs)?)?;
        let solutions = session.solutions(&self.programs)?;
        let mut report = Report::new(&solutions, session.speed(), solutions.iter().map(SolutionResult::new).collect());
        measure(&session, &solutions, &mut report.solutions)?;
        session.show_speed();
        let mut status = Status::Passed;
        for solution in &report.solutions {
            console.print(&if solution.estimate.is_some() {
                report::estimate::estimate(solution)
            } else {
                report::cases::summary(solution)
            });
            status = status.max(match solution.estimate.as_ref().map(|estimate| estimate.blame) {
                Some(None) => Status::Passed,
                Some(Some(Party::Generator)) => Status::CouldNotJudge,
                Some(Some(Party::Solution)) | None => Status::Failed,
            });
        }
        page::write(html, &report)?;
        console.document(&report);
        Ok(status)
    }
}
