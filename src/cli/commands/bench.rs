use std::path::PathBuf;

use fuelrun::Result;
use fuelrun::jobs::SolutionResult;
use fuelrun::jobs::baseline::Baseline;
use fuelrun::jobs::test::{self, Plan};
use fuelrun::output::is_same_file;
use fuelrun::report::{bench, cases, estimate};

use super::page::{self, PageFlags};
use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::flags::{GeneratorFlags, JudgingFlags, Settings};
use crate::cli::session::Session;
use crate::cli::values::percentage;

#[derive(clap::Args)]
pub struct Bench {
    /// The solutions
    #[arg(value_name = "PROGRAM")]
    programs: Vec<String>,
    /// Save each solution's fuel, for --baseline
    #[arg(long, value_name = "FILE")]
    save_baseline: Option<PathBuf>,
    /// Fail if a solution uses more fuel than this file records
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// How much more is allowed
    #[arg(long, value_name = "PERCENT", default_value = "0%", value_parser = percentage, requires = "baseline")]
    max_regression: f64,
    #[command(flatten)]
    views: Views,
    #[command(flatten)]
    generator: GeneratorFlags,
    #[command(flatten)]
    judging: JudgingFlags,
}

/// Further views of a comparison, which `problem` has too.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Views {
    /// Draw each solution's memory, case by case
    #[arg(long)]
    memory_trace: bool,
    /// Rank the solutions by memory
    #[arg(long)]
    trace_compare: bool,
    /// List each solution's heaviest cases
    #[arg(long)]
    memory_per_case: bool,
    #[command(flatten)]
    pub page: PageFlags,
}

impl Views {
    pub fn show_memory(&self) -> bool {
        self.memory_trace || self.trace_compare || self.memory_per_case
    }

    pub fn show(&self, console: &Console, solutions: &[SolutionResult]) {
        type View = fn(&[SolutionResult]) -> String;
        let views: [(bool, View); 3] = [
            (self.memory_trace, bench::memory_trace),
            (self.trace_compare, bench::memory_ranking),
            (self.memory_per_case, bench::memory_per_case),
        ];
        views.into_iter().filter(|(wanted, _)| *wanted).for_each(|(_, view)| console.print(&view(solutions)));
        solutions.iter().for_each(|solution| console.print(&estimate::estimate(solution)));
    }
}

impl Bench {
    pub fn run(self, console: &Console) -> Result<Status> {
        let typed = Settings { generator: self.generator.clone(), ..self.judging.settings() };
        let session = Session::new(console, typed, self.programs.first().map(String::as_str))?;
        let saved = self.baseline.as_deref().map(Baseline::read).transpose()?;
        let mut inputs = session.solution_inputs(&self.programs)?;
        if let Some(baseline) = &self.baseline {
            // Naming one file for both flags is how a baseline is kept up to date.
            let is_renewed = self.save_baseline.as_ref().is_some_and(|new| is_same_file(new, baseline));
            if !is_renewed {
                inputs.paths.push(baseline.clone());
            }
        }
        let PageFlags { html, force } = &self.views.page;
        let [html, new_baseline] =
            session.open_outputs([html.as_deref(), self.save_baseline.as_deref()], inputs, *force)?;
        let (mut tests, solutions) = (session.tests()?, session.solutions(&self.programs)?);
        tests.judge.rules.count_allocations = self.views.show_memory();
        let plan = Plan { workers: session.builder.workers(), fail_fast: false };
        let mut report = test::run(&tests.judge, &solutions, &tests.suite, plan, &|event| console.observe(event))?;
        if self.generator.generator.is_some() {
            super::estimate::measure(&session, &solutions, &mut report.solutions)?;
        }
        session.show_speed();
        console.print(&bench::comparison(&report.solutions));
        for solution in report.solutions.iter().filter(|solution| solution.verdict.is_failure()) {
            console.print(&cases::summary(solution));
            solution
                .cases
                .iter()
                .find(|case| case.verdict.is_failure())
                .into_iter()
                .for_each(|case| console.print(&cases::case_line(case, 0)));
        }
        self.views.show(console, &report.solutions);
        page::write(html, &report)?;

        let mut status = Status::of_report(console, &report);
        let mut document = serde_json::json!(console.json.then_some(&report));
        if let Some(saved) = saved.filter(|_| status != Status::Failed) {
            let changes = saved.compare(&Baseline::of(&report)?, self.max_regression)?;
            console.print(&bench::changes(&changes));
            status =
                status.max(if changes.iter().any(|change| change.regressed) { Status::Failed } else { Status::Passed });
            document["baseline"] = serde_json::json!(changes);
        }
        if self.save_baseline.is_some() && self.baseline.is_some() && status == Status::Failed {
            console.note("the baseline was not saved, since this run failed");
        } else if let Some(mut output) = new_baseline {
            output.append(format!("{:#}\n", serde_json::json!(Baseline::of(&report)?)))?;
            output.commit()?;
        }
        console.document(&document);
        Ok(status)
    }
}
