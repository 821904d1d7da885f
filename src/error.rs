//! fuelrun's own failures. A guest's failure is a verdict, and never one of these.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// A result whose error is fuelrun's own.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why fuelrun could not judge. Each message names the cause and, where there is one, the next step.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder could not be used.
    #[error("cannot {action} {}: {source}", path.display())]
    Io {
        /// What was tried, as a verb.
        action: &'static str,
        /// What it was tried on.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// The request, or a file that it names, is at fault.
    #[error("{0}")]
    Invalid(String),
    /// A compiler or an interpreter that only some programs need is missing, or was killed.
    #[error("{0}")]
    Toolchain(String),
    /// A runtime could not be fetched or built.
    #[error("{0}")]
    Setup(String),
    /// The machine could not run a guest.
    #[error("the sandbox failed: {0:#}")]
    Sandbox(wasmtime::Error),
    /// The queue's server failed or refused.
    #[error("queue: {0}")]
    Queue(String),
    /// [`crate::interrupt`] was raised.
    #[error("interrupted")]
    Interrupted,
}

impl From<wasmtime::Error> for Error {
    fn from(error: wasmtime::Error) -> Self {
        error.downcast().unwrap_or_else(Self::Sandbox)
    }
}

/// An [`Error::Invalid`] with a formatted message.
#[macro_export]
macro_rules! invalid {
    ($($message:tt)*) => { $crate::Error::Invalid(format!($($message)*)) };
}

/// Adds the file to an error that does not name it.
pub trait At<T> {
    /// `action` is a verb, as in "cannot read".
    fn at(self, action: &'static str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, action: &'static str, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|error| Error::Io { action, path: path.as_ref().into(), source: error.into() })
    }
}

/// The error for a file whose content is malformed.
pub fn malformed(path: impl AsRef<Path>, reason: impl Display) -> Error {
    invalid!("{}: {}", path.as_ref().display(), reason.to_string().trim_end())
}

/// Fails unless a stored file has a format version that this release reads.
pub fn check_version(path: &Path, found: Option<i64>, newest: u32) -> Result<()> {
    match found {
        Some(version) if (1..=newest.into()).contains(&version) => Ok(()),
        Some(version) => Err(malformed(
            path,
            format!("it has format version {version}, and this fuelrun reads up to {newest}; upgrade fuelrun"),
        )),
        None => Err(malformed(path, "it needs `version` as a whole number, unquoted, as fuelrun writes it")),
    }
}
