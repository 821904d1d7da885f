//! The commands' work. A job yields events while it runs and a result at its end, and prints nothing.

pub mod baseline;
pub mod calibrate;
pub mod cross_check;
pub mod estimate;
pub mod grade;
pub mod hash;
pub mod init;
pub mod package;
mod parallel;
pub mod problem;
mod results;
pub mod stress;
pub mod test;
pub mod verify;

pub use results::{GroupPoints, Points, Report, Score, Scoring, SolutionResult};

use crate::judge::CaseResult;

/// Something that a job has just done.
pub enum Event<'a> {
    /// It has started a task of so many steps, if it knows how many.
    Started(&'a str, Option<u64>),
    /// It has taken a step.
    Stepped,
    /// It has taken a step by judging a case. These come in the cases' order.
    Judged(&'a CaseResult),
}

/// Hears a job's events, on whichever thread they happen.
pub type Observer<'a> = &'a (dyn Fn(Event) + Sync);

/// Fills in a generator's argument template.
fn generator_arguments(template: &[String], seed: u64, size: u64) -> Vec<String> {
    template.iter().map(|word| word.replace("{seed}", &seed.to_string()).replace("{n}", &size.to_string())).collect()
}
