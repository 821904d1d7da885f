//! `setup --calibrate`.

use fuelrun::jobs::calibrate;
use fuelrun::{Result, report};

use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::session::new_builder;

/// No configuration is read: its compiler flags or its speed would change what is measured.
pub fn run(console: &Console) -> Result<Status> {
    let calibration = calibrate::run(new_builder(console, None)?, &|event| console.observe(event))?;
    for reason in &calibration.left_out {
        console.note(&format!("not measured: {reason}"));
    }
    console.print(&report::speed::calibration(&calibration));
    console.document(&calibration);
    Ok(Status::Passed)
}
