use std::path::PathBuf;

use fuelrun::jobs::package::Workshop;
use fuelrun::jobs::verify;
use fuelrun::judge::Verdict;
use fuelrun::suite::package::Package;
use fuelrun::{Result, report};

use super::page::{self, PageFlags};
use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::flags::{BuildFlags, LimitFlags, Settings};
use crate::cli::outputs::Inputs;
use crate::cli::session::Session;
use crate::cli::workspace::Workspace;

#[derive(clap::Args)]
#[command(mut_arg("time_limit", |flag| flag.help("Time for one run [default: the package's, or derived from its accepted solutions]")))]
pub struct Verify {
    /// An ICPC or Kattis package, or a Library Checker problem
    #[arg(default_value = ".", id = "folder", value_name = "PACKAGE")]
    package: PathBuf,
    #[command(flatten)]
    page: PageFlags,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    build: BuildFlags,
}

impl Verify {
    pub fn run(self, console: &Console) -> Result<Status> {
        let package = Package::open(&self.package)?;
        let typed = Settings { limits: self.limits, build: self.build, ..Settings::default() };
        let session = Session::in_workspace(console, Workspace { folder: self.package }, typed)?;
        let html = self.page.open(&session, Inputs { paths: vec![package.path.clone()], ..Inputs::default() })?;
        let time_is_given = package.time_limit.is_some() || session.settings.limits.time_limit.is_some();
        let workshop = Workshop { builder: &session.builder, package: &package };
        let found =
            verify::run(&workshop, session.package_rules(&package)?, time_is_given, &|event| console.observe(event))?;
        session.show_speed();
        console.print(&report::verify::verification(&found));
        page::write(html, &found.report)?;
        console.document(&found);
        Ok(match found.passed() {
            _ if !found.faults.is_empty()
                || found.report.solutions.iter().any(|solution| solution.verdict == Verdict::JE) =>
            {
                Status::CouldNotJudge
            }
            true => Status::Passed,
            false => Status::Failed,
        })
    }
}
