//! What reports say of `--speed`, and the report of `setup --calibrate`.

use super::text::*;
use crate::exec::Speed;
use crate::jobs::calibrate::{Calibration, LanguageSpeed};

/// The line that heads a report, which is empty at the reference speed.
pub fn heading(speed: Speed) -> String {
    if speed.is_reference() {
        return String::new();
    }
    format!("speed {speed}: sandboxed runs are timed as on a machine {speed} times as fast as the reference\n")
}

/// Two significant digits, which is all that a calibration supports.
fn rounded(speed: f64) -> String {
    let decimals = (1.0 - speed.log10().floor()).max(0.0) as usize;
    format!("{speed:.decimals$}")
}

fn row(language: &LanguageSpeed) -> Vec<String> {
    let speeds = || language.workloads.iter().map(|workload| workload.speed());
    let (least, most) = (speeds().fold(f64::INFINITY, f64::min), speeds().fold(0.0, f64::max));
    vec![
        language.language.into(),
        rounded(language.speed),
        format!("{} to {}", rounded(least), rounded(most)),
        format!("{:.0}%", language.noise * 100.0),
    ]
}

/// The speed, how far it can be trusted, and how to use it.
pub fn calibration(calibration: &Calibration) -> String {
    let titles = header(&["language", "speed", "single workloads", "noise"]);
    let mut text = table([titles].into_iter().chain(calibration.languages.iter().map(row)), 1..4);
    let speed = rounded(calibration.speed);
    add_line!(text, "this machine is about {} times as fast as the reference", styled(BOLD, &speed));
    add_line!(text, "that is an average: one program can differ from it as much as these workloads do, or more");
    if calibration.busy {
        let warning = "the machine was busy, so the figure may be too low; measure again when it is idle";
        add_line!(text, "{}", styled(YELLOW, warning));
    }
    add_line!(text, "to judge as this machine would, add --speed {speed}, or put `speed = {speed}` in fuelrun.toml");
    text
}
