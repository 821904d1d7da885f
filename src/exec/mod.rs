//! Runs a program under limits, in the sandbox or natively, and says how it ended.

mod conversation;
pub mod native;
pub mod sandbox;
mod sink;
mod speed;

use std::collections::BTreeMap;
use std::fs::File;
use std::time::Duration;

use bytes::Bytes;

pub use conversation::{Conversation, Utterance, converse};
pub use sink::{Clipped, Sink, Watcher};
pub use speed::Speed;

use crate::Result;

/// A program that is ready to run.
#[derive(Clone)]
pub enum Executable {
    /// A module in the sandbox.
    Sandboxed(sandbox::Guest),
    /// A subprocess.
    Native(native::NativeCommand),
}

/// What one run may use.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Limits {
    /// CPU time, which the sandbox turns into fuel.
    pub time: Duration,
    /// Replaces `time` in the sandbox.
    pub fuel: Option<u64>,
    /// Bytes of data, heap and stack.
    pub memory: u64,
    /// Bytes of standard output, and as many again in files. `None` is the default limit.
    pub output: Option<u64>,
    /// The speed at which the sandbox turns time into fuel and back. A native run ignores it.
    pub speed: Speed,
}

impl Limits {
    /// The output limit where none is given and the answer is not large.
    pub const DEFAULT_OUTPUT: u64 = 256 << 20;

    fn output_bytes(&self) -> u64 {
        self.output.unwrap_or(Self::DEFAULT_OUTPUT)
    }
}

/// The real time that a run with this limit on its CPU time may take, since a program that sleeps or
/// waits uses none. In the sandbox it is measured on the guest's own clock.
fn wall_limit(cpu_limit: Duration) -> Duration {
    cpu_limit.saturating_mul(3).saturating_add(Duration::from_secs(1))
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(10), fuel: None, memory: 1 << 30, output: None, speed: Speed::REFERENCE }
    }
}

/// All that a run depends on, apart from the program and its standard input.
#[derive(Clone, Default)]
pub struct Invocation {
    /// What follows the program's name.
    pub arguments: Vec<String>,
    /// A guest's whole environment, or additions to a native program's.
    pub environment: Vec<(String, String)>,
    /// What the working folder holds at the start. A name that ends in `/` is a folder.
    pub files: Vec<(String, Bytes)>,
    /// What the run may use.
    pub limits: Limits,
    /// The source of a guest's entropy and date.
    pub seed: u64,
    /// What to do with the random draws that a guest offers.
    pub draws: Draws,
    /// Whether to fill in [`Outcome::measured`].
    pub measure: bool,
    /// Sees standard error as it is written.
    pub watch_stderr: Option<Watcher>,
}

impl Invocation {
    /// The same, with its cost measured exactly. Python then allocates more slowly, so this is
    /// not the run to take a verdict from.
    pub fn measuring(mut self) -> Self {
        self.environment.push(("FUELRUN_COUNT_ALLOCATIONS".into(), "1".into()));
        Self { measure: true, ..self }
    }
}

/// What the host does with a generator's random draws.
#[derive(Clone, Default)]
pub enum Draws {
    /// Nothing.
    #[default]
    Ignore,
    /// Lists them in the outcome.
    Record,
    /// Lists them too, after replacing them with these values, and with 0 once those run out.
    Replay(Vec<u64>),
}

/// One random draw: a value from 0 to `most`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Draw {
    /// The largest value possible.
    pub most: u64,
    /// The value drawn.
    pub value: u64,
}

/// A program's standard input.
pub enum Input {
    /// All of it at once. It looks like a regular file.
    Bytes(Bytes),
    /// A pipe or a terminal.
    Stream(File),
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// With status 0.
    Success,
    /// With another status, and the cause if the program gave one.
    Exit(i32, Option<String>),
    /// By the trap, assertion or signal described.
    Crash(String),
    /// Out of fuel or time.
    TimeLimit,
    /// Asleep until its own clock had passed the wall limit.
    Overslept,
    /// Out of memory.
    MemoryLimit,
    /// After too much output.
    OutputLimit,
    /// While it and its partner both waited for the other to write.
    Deadlock,
    /// After far more real time than its fuel accounts for.
    Backstop,
}

impl Ending {
    fn of_status(status: i32, cause: Option<String>) -> Self {
        if status == 0 { Self::Success } else { Self::Exit(status, cause) }
    }

    /// Whether the run was stopped at its limit of time, memory or output.
    pub fn is_limit(&self) -> bool {
        matches!(self, Self::TimeLimit | Self::Overslept | Self::MemoryLimit | Self::OutputLimit)
    }

    /// The exit status, if the program got as far as having one.
    pub fn status(&self) -> Option<i32> {
        match self {
            Self::Success => Some(0),
            Self::Exit(status, _) => Some(*status),
            _ => None,
        }
    }
}

impl std::fmt::Display for Ending {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Exit(status, None) => return write!(formatter, "exit code {status}"),
            Self::Success => "exit code 0",
            Self::Exit(_, Some(cause)) | Self::Crash(cause) => cause,
            Self::TimeLimit => "time limit exceeded",
            Self::Overslept => "wall time limit exceeded: it sleeps too long",
            Self::MemoryLimit => "memory limit exceeded",
            Self::OutputLimit => "output limit exceeded",
            Self::Deadlock => "deadlock: both sides wait for input; is the output flushed?",
            Self::Backstop => "stopped after far more real time than its fuel accounts for",
        })
    }
}

/// What a run used. All of it is absent where it would differ between machines.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Cost {
    /// Absent for a native run.
    pub fuel: Option<u64>,
    /// Fuel at its runtime's rate, or a native run's CPU time.
    pub seconds: Option<f64>,
    /// Peak bytes.
    pub memory: Option<u64>,
}

/// The exact cost of the regions that a guest marked, or else of its whole run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Measured {
    /// Fuel used.
    pub fuel: u64,
    /// The most bytes that were allocated at once, beyond those held at the start.
    pub bytes: u64,
    /// Whether the guest marked a region.
    pub marked: bool,
}

/// All that a run left, apart from its standard output.
#[derive(Debug)]
pub struct Outcome {
    /// How it ended.
    pub ending: Ending,
    /// What it used.
    pub cost: Cost,
    /// The start and the end of its standard error.
    pub stderr: String,
    /// The files that it wrote in its working folder.
    pub files: BTreeMap<String, Bytes>,
    /// The draws, if [`Invocation::draws`] asked for them.
    pub draws: Vec<Draw>,
    /// The exact cost, if [`Invocation::measure`] asked for it.
    pub measured: Option<Measured>,
    /// Whether it read up to the end of its standard input and asked for more.
    pub saw_end_of_input: bool,
}

impl Executable {
    /// Runs once, and hands `output` back with the outcome.
    pub fn run<S: Sink>(&self, invocation: &Invocation, input: Input, output: S) -> Result<(Outcome, S)> {
        match self {
            Self::Sandboxed(guest) => guest.run(invocation, input, output),
            Self::Native(command) => command.run(invocation, input, output),
        }
    }

    /// Runs once, and keeps the whole output.
    pub fn capture(&self, invocation: &Invocation, input: Bytes) -> Result<(Outcome, Bytes)> {
        let (outcome, output) = self.run(invocation, Input::Bytes(input), Vec::new())?;
        Ok((outcome, output.into()))
    }

    /// Whether runs are sandboxed, and so reproducible.
    pub fn is_sandboxed(&self) -> bool {
        matches!(self, Self::Sandboxed(_))
    }
}
