//! The flags for result files, which `test` and `grade` share.

use std::path::{Path, PathBuf};

use fuelrun::jobs::Points;
use fuelrun::report::files::{Format, ResultFile};
use fuelrun::{Result, invalid};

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
}

/// Fails if writing `output` would destroy one of `inputs`, a program or a test.
pub fn check_output(output: &Path, inputs: &[&Path], builder: &fuelrun::program::Builder) -> Result<()> {
    let is_input = output
        .canonicalize()
        .is_ok_and(|output| inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == output)));
    let name = output.to_string_lossy();
    let is_test = name.ends_with(".toml")
        || name.contains(".expected.")
        || ["in", "ans", "out", "ok"]
            .iter()
            .any(|kind| name.ends_with(&format!(".{kind}")) && output.with_extension("in").exists());
    if is_input || (output.exists() && (is_test || builder.is_source(output))) {
        return Err(invalid!(
            "{} is an input, and would be overwritten; name another file for the results",
            output.display()
        ));
    }
    Ok(())
}

impl Exports {
    pub fn create(
        &self,
        inputs: &[&Path],
        builder: &fuelrun::program::Builder,
        points: &Points,
    ) -> Result<Vec<ResultFile>> {
        let wanted = [
            (&self.out, Format::Lines),
            (&self.csv, Format::Csv),
            (&self.junit, Format::Junit),
            (&self.html, Format::Html),
        ];
        let wanted: Vec<_> = wanted.into_iter().filter_map(|(path, format)| Some((path.as_ref()?, format))).collect();
        wanted.iter().try_for_each(|(path, _)| check_output(path, inputs, builder))?;
        wanted.into_iter().map(|(path, format)| ResultFile::create(path, format, points)).collect()
    }
}
