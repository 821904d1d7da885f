//! Problem packages, read into one shape.

mod domjudge;
mod icpc;
mod library_checker;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Suite;
use crate::Result;
use crate::judge::{Protocol, Verdict};

/// What a package holds.
pub struct Package {
    /// Its folder.
    pub path: PathBuf,
    /// Its cases.
    pub data: Data,
    /// Its time limit, if it states one.
    pub time_limit: Option<Duration>,
    /// Its memory limit in bytes.
    pub memory_limit: Option<u64>,
    /// Its output limit in bytes.
    pub output_limit: Option<u64>,
    /// The time limit as a multiple of the slowest accepted run, and a too-slow run as one of the limit.
    pub margins: (f64, f64),
    /// The convention of its checkers, interactor and validators.
    pub protocol: Protocol,
    /// Its checkers.
    pub checkers: Vec<PathBuf>,
    /// Its interactor.
    pub interactor: Option<PathBuf>,
    /// Its input validators.
    pub validators: Vec<PathBuf>,
    /// Its solutions.
    pub solutions: Vec<Listed>,
    /// Folders of headers for its own C++ programs.
    pub include: Vec<PathBuf>,
    /// Flags for those programs.
    pub cpp_flags: Vec<String>,
    /// Files that they include and that exist only once generated, by path in the package.
    pub generated_headers: BTreeMap<String, String>,
    /// The parts of it that fuelrun does not support.
    pub unsupported: Vec<String>,
}

/// A package's cases.
pub enum Data {
    /// As files.
    Ready(Suite),
    /// As a plan.
    Planned {
        /// How each input is made.
        cases: Vec<Planned>,
        /// The solution that gives the answers.
        reference: PathBuf,
        /// The SHA-256 that each `NAME.in` and `NAME.out` must have.
        hashes: BTreeMap<String, String>,
    },
}

/// How one input is made.
pub struct Planned {
    /// The case's name.
    pub name: String,
    /// The generator, or with no seed the input itself.
    pub source: PathBuf,
    /// The generator's one argument.
    pub seed: Option<u32>,
}

/// A solution and the verdicts that it should get.
#[derive(Clone)]
pub struct Listed {
    /// Its file or folder.
    pub path: PathBuf,
    /// The folder of a `grader.cpp` that it is linked with.
    pub grader: Option<PathBuf>,
    /// At least one case must have one of these, unless there are none.
    pub required: Vec<Verdict>,
    /// Every case must have one of these.
    pub permitted: Vec<Verdict>,
}

/// What other judges call a run-time error.
const CRASHES: [Verdict; 3] = [Verdict::RE, Verdict::MLE, Verdict::OLE];

fn is_icpc(path: &Path) -> bool {
    path.join("problem.yaml").is_file() || domjudge::is_at(path)
}

fn is_library_checker(path: &Path) -> bool {
    !is_icpc(path) && path.join("info.toml").is_file() && path.join("gen").is_dir()
}

impl Package {
    /// Whether a folder is a package.
    pub fn is_at(path: &Path) -> bool {
        is_icpc(path) || is_library_checker(path)
    }

    /// Reads an ICPC package or a Library Checker problem.
    pub fn open(path: &Path) -> Result<Self> {
        if is_icpc(path) {
            icpc::read(path)
        } else if is_library_checker(path) {
            library_checker::read(path)
        } else {
            Err(crate::invalid!(
                "{} is not a problem package: it has no problem.yaml, and no info.toml with gen/",
                path.display()
            ))
        }
    }

    /// The time limit that a folder states. It may be a package that has no cases yet, or a plain folder
    /// of tests with DOMjudge's files among them, as that judge's first format was.
    pub fn time_limit_at(path: &Path) -> Result<Option<Duration>> {
        if is_library_checker(path) { Ok(library_checker::read(path)?.time_limit) } else { icpc::time_limit(path) }
    }
}
