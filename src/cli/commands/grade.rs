use std::path::PathBuf;

use fuelrun::exec::Limits;
use fuelrun::jobs::grade::queue::Coordinator;
use fuelrun::jobs::grade::{self, Grader, Problem, Problems, Submission};
use fuelrun::judge::Judge;
use fuelrun::report::grade::Table;
use fuelrun::suite::Layout;
use fuelrun::{At, Result, invalid};

use super::exports::Exports;
use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::flags::JudgingFlags;
use crate::cli::outputs::Inputs;
use crate::cli::session::Session;
use crate::cli::values::Shard;
use crate::cli::workspace::Workspace;

#[derive(clap::Args)]
pub struct Grade {
    /// A folder with a file or a folder for each submission, or a JSON Lines file
    #[arg(value_name = "SUBMISSIONS", required_unless_present = "submissions", conflicts_with = "submissions")]
    batch: Option<PathBuf>,
    /// The same, as a flag
    #[arg(long, value_name = "PATH")]
    submissions: Option<PathBuf>,
    /// A JSON Lines file of problems, in place of a tests folder
    #[arg(long, value_name = "FILE", conflicts_with = "tests_dir")]
    problems: Option<PathBuf>,
    /// Grade only the I-th of N contiguous parts; joined from 1 to N they are the whole
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Have `fuelrun worker`s judge, through this Redis or Valkey server
    #[arg(long, value_name = "URL", env = "FUELRUN_QUEUE", hide_env_values = true, conflicts_with = "native")]
    queue: Option<String>,
    /// How many submissions are with the workers at once; make it twice their cores
    #[arg(long, value_name = "N", default_value_t = 64)]
    in_flight: usize,
    /// Judge everything again, instead of going on from an earlier run
    #[arg(long)]
    fresh: bool,
    #[command(flatten)]
    judging: JudgingFlags,
    #[command(flatten)]
    exports: Exports,
}

impl Grade {
    pub fn run(self, console: &Console) -> Result<Status> {
        let path = self.batch.as_ref().or(self.submissions.as_ref()).expect("clap requires one");
        let whole_path = path.canonicalize().at("read", path)?;
        let workspace = Workspace::find(self.judging.tests.tests_dir.as_deref(), None);
        // Graded from inside the folder of submissions, any of them could be the configuration.
        if workspace.folder.join(".").canonicalize().is_ok_and(|folder| folder.starts_with(&whole_path)) {
            return Err(invalid!(
                "run `fuelrun grade` from outside {}, so that nothing in it is taken for configuration",
                path.display()
            ));
        }
        let mut session = Session::in_workspace(console, workspace, self.judging.settings())?;
        if self.problems.is_some() {
            session.forget_implied_checker();
        }
        let paths = [Some(path), self.problems.as_ref()].into_iter().flatten().cloned().collect();
        let mut files = self.exports.open(&session, Inputs { paths, ..Inputs::default() })?;
        let (problems, name) = self.problems(&session)?;
        problems.faults.iter().for_each(|fault| console.note(fault));
        let read = |range: std::ops::Range<usize>| -> Result<Box<dyn Iterator<Item = Submission> + Send>> {
            let wanted = move |index| range.contains(&index);
            Ok(if path.is_dir() {
                Box::new(grade::from_folder(&session.builder, path, name.clone().into(), wanted)?)
            } else {
                Box::new(grade::from_lines(&session.builder, path, wanted)?)
            })
        };
        let range = self.shard.map(|shard| grade::count(path).map(|total| shard.of(total))).transpose()?;
        let submissions = read(range.unwrap_or(0..usize::MAX))?;
        let queue = self.queue.as_ref().map(|url| Coordinator::connect(url, self.in_flight)).transpose()?;
        let queue = queue.map(|queue| queue.with_notes(console.note_taker()));

        let batch = format!("{whole_path:?} {:?} {:?}", self.shard, self.exports.out.as_ref().map(std::path::absolute));
        let index = session.builder.home.folder("cache")?.join(format!("grade-{}", blake3::hash(batch.as_bytes())));
        let mut table = Table::default();
        if self.fresh && index.exists() {
            grade::remove_index(&index)?;
        }
        let grader = Grader {
            builder: &session.builder,
            problems: &problems,
            points: &session.points,
            index: Some(&index),
            queue: queue.as_ref(),
        };
        let summary = grader.run(submissions, &|event| console.observe(event), |graded| {
            table.add(graded);
            files.add(graded)
        })?;
        if summary.total() == 0 && self.shard.is_none() {
            return Err(invalid!("{} has no submissions", path.display()));
        }
        files.finish(&summary.meter)?;
        if summary.total() == 0 {
            return Ok(Status::Passed);
        }
        session.show_speed();
        console.print(&table.finish(&summary, !path.is_dir()));
        console.document(&summary);
        Ok(Status::of(summary.verdicts.keys().copied()))
    }

    /// The problems, and the name of the one that a tests folder makes.
    fn problems(&self, session: &Session) -> Result<(Problems, String)> {
        if let Some(path) = &self.problems {
            if self.batch.as_ref().or(self.submissions.as_ref()).is_some_and(|batch| batch.is_dir()) {
                return Err(invalid!(
                    "a folder of submissions does not say which problem each is for; give its tests with -d"
                ));
            }
            session.points.check([].iter())?;
            let judge = session
                .with_helpers(Judge { rules: session.rules(Layout::Pairs, Limits::default())?, ..Judge::default() })?;
            let overrides = (session.typed.limits.time_limit.is_some(), session.typed.limits.memory_limit.is_some());
            return Ok((Problems::from_lines(&session.builder, path, judge, overrides)?, String::new()));
        }
        let tests = session.tests()?;
        session.points.check(tests.suite.entries.iter().map(|entry| &entry.name))?;
        let name = session
            .tests_folder()
            .and_then(|folder| Some(folder.canonicalize().ok()?.file_name()?.to_string_lossy().into_owned()));
        Ok((
            Problems::single(Problem::new(tests.judge.clone(), &tests.suite, session.builder.workers())?),
            name.unwrap_or_default(),
        ))
    }
}
