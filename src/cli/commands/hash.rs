use fuelrun::jobs::{Report, hash};
use fuelrun::report::{bytes, plural, printable};
use fuelrun::suite::Entry;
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
            "recorded {}, {} in all, in {}\n",
            plural(digests.len(), "answer"),
            bytes(size),
            printable(&path.to_string_lossy())
        ));
        let entries = || tests.suite.entries.iter().filter_map(|entry| Some((entry, digests.get(&entry.name)?)));
        let changed = entries().filter(|(entry, new)| {
            entry
                .digest
                .as_ref()
                .is_some_and(|old| (&old.input, old.mode) == (&new.input, new.mode) && old.answer != new.answer)
        });
        let changed: Vec<_> = changed.map(|(entry, _)| &entry.name).collect();
        if let Some(first) = changed.first() {
            console.note(&format!(
                "{} changed although the input did not, as in case {first}",
                plural(changed.len(), "answer")
            ));
        }
        let has_file =
            |(entry, _): &(&Entry, _)| entry.answer.as_ref().is_some_and(|name| tests.suite.path.join(name).exists());
        if let Some((entry, _)) = entries().find(has_file).filter(|_| program.is_some()) {
            console.note(&format!(
                "where there is an answer file, as for case {}, it is used and the digest is not",
                entry.name
            ));
        }
        console.document(&serde_json::json!({"schema": Report::SCHEMA, "cases": digests}));
        Ok(Status::Passed)
    }
}
