//! The `--html` flag of the commands that write a page from their whole report.

use std::path::PathBuf;

use fuelrun::Result;
use fuelrun::jobs::Report;
use fuelrun::output::Output;
use fuelrun::report::html;

use crate::cli::outputs::{Force, Inputs};
use crate::cli::session::Session;

#[derive(clap::Args)]
pub struct PageFlags {
    /// Write one self-contained HTML page
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub force: Force,
}

impl PageFlags {
    pub fn open(&self, session: &Session, inputs: Inputs) -> Result<Option<Output>> {
        let [page] = session.open_outputs([self.html.as_deref()], inputs, self.force)?;
        Ok(page)
    }
}

/// Writes the page, if one was asked for.
pub fn write(page: Option<Output>, report: &Report) -> Result<()> {
    let Some(mut page) = page else { return Ok(()) };
    page.append(html::page(&report.solutions, 0, &report.meter, report.speed))?;
    page.commit()
}
