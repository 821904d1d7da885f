//! The flags for result files, which `test` and `grade` share.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use fuelrun::jobs::Points;
use fuelrun::program::HEADERS;
use fuelrun::report::files::{Format, ResultFile};
use fuelrun::suite::ANSWERS;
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
pub fn check_output(output: &Path, inputs: &[PathBuf], builder: &fuelrun::program::Builder) -> Result<()> {
    let Some(whole) = output.canonicalize().ok().filter(|whole| whole.is_file()) else { return Ok(()) };
    let mut namesakes =
        inputs.iter().filter(|input| [output.file_name(), whole.file_name()].contains(&input.file_name()));
    let is_input = namesakes.any(|input| input.canonicalize().is_ok_and(|input| input == whole));
    let extension = output.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    let is_test = output.to_string_lossy().contains(".expected.")
        || ((extension == "in" || ANSWERS.contains(&extension)) && output.with_extension("in").exists());
    let is_program = builder.is_source(output) || HEADERS.contains(&extension) || is_native_program(output);
    if is_input || is_test || is_program || extension == "toml" {
        return Err(invalid!(
            "{} is an input, and would be overwritten; name another file for the results",
            output.display()
        ));
    }
    Ok(())
}

/// On some file systems every file is executable, so the first bytes decide.
fn is_native_program(path: &Path) -> bool {
    let mut start = [0; 4];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && matches!(&start, b"\x7fELF" | [b'#', b'!', ..])
}

impl Exports {
    pub fn are_wanted(&self) -> bool {
        [&self.out, &self.csv, &self.junit, &self.html].iter().any(|path| path.is_some())
    }

    pub fn create(
        &self,
        inputs: &[PathBuf],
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
