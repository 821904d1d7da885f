//! Judges programs in a deterministic WebAssembly sandbox.
//!
//! The layers point one way: [`jobs`] use [`judge`], [`suite`] and [`program`], which use [`exec`].
//! [`report`] turns results into text, and [`output`] writes the user's files. Nothing here prints or
//! exits, and a solution's failure is a [`judge::Verdict`], never an [`Error`].
//!
//! ```
//! use fuelrun::judge::{Answer, Case, Judge, Verdict};
//! use fuelrun::program::{Builder, Sources};
//!
//! let builder = Builder::new(1)?;
//! let source = Sources::single("double.py", "print(2 * int(input()))");
//! let program = builder.build("double".into(), builder.languages.named("python")?, &source)?;
//! let case = Case { input: "21\n".into(), answer: Answer::Text("42\n".into()), ..Case::default() };
//! let result = Judge::default().judge(program.required("solution")?, &case)?;
//! assert_eq!(result.verdict, Verdict::AC);
//! # Ok::<(), fuelrun::Error>(())
//! ```
//!
//! [`jobs::grade::Grader`] does the same for a whole batch; `examples/grade_batch.rs` shows how.
#![warn(missing_docs)]

mod error;
pub mod exec;
pub mod interrupt;
pub mod jobs;
pub mod judge;
pub mod output;
mod platform;
pub mod program;
pub mod report;
pub mod suite;

pub use error::{At, Error, Result, check_version, malformed};
pub use platform::{Handle, is_executable};
