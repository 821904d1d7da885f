//! The flags for result files, which `test` and `grade` share.

use std::path::PathBuf;

use fuelrun::Result;
use fuelrun::report::files::{Format, ResultFiles};

use crate::cli::outputs::{Force, Inputs};
use crate::cli::session::Session;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Exports {
    /// Write the results as JSON Lines
    #[arg(long, value_name = "FILE", alias = "jsonl")]
    pub out: Option<PathBuf>,
    /// Write a CSV gradebook
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write one self-contained HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
}

impl Exports {
    pub fn open(&self, session: &Session, inputs: Inputs) -> Result<ResultFiles> {
        let paths = [&self.out, &self.csv, &self.junit, &self.html].map(Option::as_deref);
        let formats = [Format::Lines, Format::Csv, Format::Junit, Format::Html];
        let outputs = session.open_outputs(paths, inputs, self.force)?;
        let wanted = outputs.into_iter().zip(formats).filter_map(|(output, format)| Some((output?, format)));
        ResultFiles::start(wanted, &session.points)
    }
}
