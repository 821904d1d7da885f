//! Results as text: for the terminal, with ANSI styles that the caller may strip, and as files.
//!
//! Whatever a guest wrote, or a stranger named, passes through [`printable`] or a format's own
//! escaping, so it stays text.

pub mod bench;
pub mod cases;
pub mod estimate;
pub mod files;
pub mod grade;
pub mod html;
pub mod problem;
pub mod speed;
pub mod stress;
mod text;
pub mod verify;

pub use text::{bytes, plural, printable, seconds};
