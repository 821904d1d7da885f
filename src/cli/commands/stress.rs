use std::path::PathBuf;
use std::time::Instant;

use fuelrun::jobs::stress::{self, Finding, Resource, Rounds};
use fuelrun::judge::{Checker, Judge, Protocol, Rules, Verdict};
use fuelrun::output;
use fuelrun::report::files::Mismatches;
use fuelrun::report::{self, printable};
use fuelrun::suite::Layout;
use fuelrun::suite::package::Package;
use fuelrun::{Result, invalid};

use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::flags::command_line;
use crate::cli::flags::{GeneratorFlags, JudgingFlags, Settings, StressFlags};
use crate::cli::outputs::Force;
use crate::cli::session::Session;
use crate::cli::values::{Time, words};

#[derive(clap::Args)]
pub struct Stress {
    /// The solution [default: the one in fuelrun.toml, sol.* or wrong.cpp]
    program: Option<String>,
    #[command(flatten)]
    helpers: StressFlags,
    /// How many rounds [default: 1000]
    #[arg(short = 'n', long, value_name = "ROUNDS", value_parser = clap::value_parser!(u64).range(1..=1 << 31))]
    rounds: Option<u64>,
    /// Run for this long instead
    #[arg(long = "for", value_name = "TIME")]
    duration: Option<Time>,
    /// Run the one round that has this seed
    #[arg(long, value_name = "SEED")]
    replay: Option<u64>,
    /// Collect every failure, unshrunk, instead of stopping at the first
    #[arg(long)]
    keep_going: bool,
    /// Write the failures as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    /// Show the failing input as it was generated
    #[arg(long)]
    no_shrink: bool,
    /// Do not save what is found as a test
    #[arg(long)]
    no_save: bool,
    /// Search for the input that costs the solution most
    #[arg(long, value_name = "RESOURCE", num_args = 0..=1, default_missing_value = "fuel")]
    worst: Option<Resource>,
    #[command(flatten)]
    generator: GeneratorFlags,
    #[command(flatten)]
    judging: JudgingFlags,
}

impl Stress {
    pub fn run(self, console: &Console) -> Result<Status> {
        let typed =
            Settings { generator: self.generator.clone(), stress: self.helpers.clone(), ..self.judging.settings() };
        let session = Session::new(console, typed, self.program.as_deref())?;
        let is_composer = self.program.is_none() && session.workspace.is_case_composer();
        let keep_going = self.keep_going || (is_composer && self.replay.is_none());
        let csv = match &self.csv {
            None if is_composer && keep_going => Some(self.composer_csv(&session)),
            named => named.clone(),
        };
        let inputs = session.solution_inputs(self.program.as_slice())?;
        let [csv] = session.open_outputs([csv.as_deref()], inputs, self.force)?;
        let [generator, brute, validator] = session.helpers([
            ("generator", |settings| &settings.generator.generator),
            ("brute solution", |settings| &settings.stress.brute),
            ("validator", |settings| &settings.stress.validator),
        ])?;
        let generator = generator.ok_or_else(|| invalid!("there is no gen.* here; name the generator with --gen"))?;
        // A solution's seed stays the one that `test` gives, so that a saved case fails there too.
        let rules = Rules { seed: 0, keep_output: true, ..session.folder_rules(Layout::Pairs)? };
        let mut judge = session.with_helpers(Judge { rules, ..Judge::default() })?;
        judge.oracle = brute.or(judge.oracle);
        if judge.helpers().next().is_none() && self.worst.is_none() {
            return Err(invalid!("there is nothing to check against; add --brute or --checker"));
        }
        let solution = session.solutions(self.program.as_slice())?.remove(0);
        if solution.built.is_err() {
            return Ok(super::run::does_not_compile(console, &solution));
        }

        let rounds = Rounds {
            seed: session.settings.limits.seed.unwrap_or_else(super::random_seed),
            count: self.rounds.unwrap_or(if self.duration.is_some() { 1 << 31 } else { 1000 }),
            duration: self.duration.map(|time| time.0),
            replay: self.replay,
            keep_going,
            shrink: !self.no_shrink,
        };
        let mut csv = csv.map(Mismatches::start).transpose()?;
        let mut list = |finding: &Finding| {
            csv.iter_mut().filter(|_| finding.verdict != Verdict::JE).try_for_each(|csv| csv.add(finding))
        };
        // A file's template may be the one for `estimate`.
        let template = session.settings.generator.gen_args.as_deref().filter(|template| !template.contains("{n}"));
        if template.is_none() && session.typed.generator.gen_args.is_some() {
            return Err(invalid!("`stress` has no size to put for {{n}} in --gen-args; write a number there"));
        }
        let arguments = words("--gen-args", template.unwrap_or("{seed}"))?;
        let validator = validator.map(|program| Checker { program, protocol: Protocol::Testlib });
        let job = stress::Stress {
            judge: &judge,
            solution: &solution,
            generator: &generator,
            arguments: &arguments,
            validator: validator.as_ref(),
            workers: session.builder.workers(),
        };
        let started = Instant::now();
        let result = job.run(rounds, self.worst, &|event| console.observe(event), |finding| {
            if rounds.keep_going { list(finding) } else { Ok(()) }
        })?;
        let elapsed = started.elapsed();
        result.failures.iter().filter(|_| !rounds.keep_going).try_for_each(list)?;
        // What was found is shown even if it cannot be stored, so such errors wait until the end.
        let mut stored = csv.map_or(Ok(()), Mismatches::finish);

        session.show_speed();
        if rounds.keep_going && !result.failures.is_empty() {
            console.print(&report::stress::failures(&result));
        }
        let (faults, failures): (Vec<_>, Vec<_>) =
            result.failures.iter().partition(|finding| finding.verdict == Verdict::JE);
        for finding in failures.into_iter().min_by_key(|finding| finding.input.len()).into_iter().chain(faults) {
            console.print(&report::stress::failure(finding));
            stored = stored.and(self.keep(&session, finding, "gen"));
            console.print(&format!("  replay: {}\n", printable(&self.replay_command(&session, finding))));
        }
        console.print(&report::stress::worst(&result));
        if let Some(worst) = &result.worst {
            stored = stored.and(self.keep(&session, &worst.finding, "worst"));
        }
        console.print(&report::stress::summary(&result, elapsed));
        console.document(&result);
        stored?;
        let status = Status::of(result.failures.iter().map(|finding| finding.verdict).chain([Verdict::AC]));
        Ok(if result.interrupted && status == Status::Passed { Status::Interrupted } else { status })
    }

    /// Where a CaseComposer folder's failures go. That tool leaves a file of the usual name, which
    /// must neither be lost nor stop a command that names no output.
    fn composer_csv(&self, session: &Session) -> PathBuf {
        let usual = session.workspace.folder.join("wrongCases.csv");
        if self.force.force || !output::needs_force(&usual) {
            return usual;
        }
        let other = usual.with_extension("fuelrun.csv");
        session.console.note(&format!(
            "fuelrun did not write {}, so the failures go to {}; --force replaces it instead",
            usual.display(),
            other.display()
        ));
        other
    }

    fn keep(&self, session: &Session, finding: &Finding, prefix: &str) -> Result<()> {
        if self.no_save || self.replay.is_some() || finding.verdict == Verdict::JE {
            return Ok(());
        }
        let usual = || session.workspace.folder.join(if session.workspace.is_acmx() { "testcases" } else { "tests" });
        let folder = session.tests_folder().filter(|folder| !Package::is_at(folder)).unwrap_or_else(usual);
        let name = stress::save(
            &folder,
            (0..).map(|number| format!("{prefix}.{number}")),
            &finding.input,
            finding.expected.as_deref(),
        )?;
        session.console.print(&format!("  saved: {}.in\n", printable(&folder.join(name).to_string_lossy())));
        Ok(())
    }

    fn replay_command(&self, session: &Session, finding: &Finding) -> String {
        let (mut settings, seed) = (session.typed.clone(), finding.seed.to_string());
        settings.limits.seed = None;
        let unshrunk = (finding.shrunk_from.is_none() && finding.verdict != Verdict::JE).then_some("--no-shrink");
        command_line(
            ["stress"].into_iter().chain(self.program.as_deref()).chain(["--replay", &seed]).chain(unshrunk),
            &settings,
        )
    }
}
