use fuelrun::jobs::{Report, hash};
use fuelrun::report::{bytes, printable};
use fuelrun::suite::manifest::FILE_NAME;
use fuelrun::suite::package::Package;
use fuelrun::{Result, invalid};

use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::flags::JudgingFlags;
use crate::cli::session::Session;

#[derive(clap::Args)]
pub struct Hash {
    /// The trusted program [default: digest the answer files, and leave them in place]
    program: Option<String>,
    /// Only the top-level files and folders whose whole name matches one of these
    #[arg(short, long, value_name = "REGEX", num_args = 1..)]
    groups: Vec<String>,
    #[command(flatten)]
    judging: JudgingFlags,
}

impl Hash {
    pub fn run(self, console: &Console) -> Result<Status> {
        let session = Session::new(console, self.judging.settings(), self.program.as_deref())?;
        let check = &session.settings.check;
        if [&check.checker, &check.verifier, &check.interactor].iter().any(|helper| helper.is_some())
            || session.tests_folder().is_some_and(|folder| Package::is_at(&folder))
        {
            return Err(invalid!(
                "a digest cannot serve a checker, an interactor or a package, which need whole answers; use --oracle instead"
            ));
        }
        let mut tests = session.tests()?;
        tests.suite.select(&self.groups, &[])?;
        let program =
            self.program.map(|name| session.solutions(&[name])).transpose()?.and_then(|mut programs| programs.pop());
        let executable = program.as_ref().map(|program| program.required("trusted program")).transpose()?;
        let digests = hash::record(&tests.judge, executable, &tests.suite, session.builder.workers(), &|event| {
            console.observe(event)
        })?;
        let (size, path) = (digests.values().map(|digest| digest.size).sum(), tests.suite.path.join(FILE_NAME));
        console.print(&format!(
            "recorded {} answers, {} in all, in {}\n",
            digests.len(),
            bytes(size),
            printable(&path.to_string_lossy())
        ));
        console.document(&serde_json::json!({"schema": Report::SCHEMA, "cases": digests}));
        Ok(Status::Passed)
    }
}
