//! Runs a subprocess under limits. It is neither sandboxed nor reproducible.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use tempfile::TempDir;

use super::{Clipped, Cost, Ending, Input, Invocation, Limits, Outcome, Sink};
use crate::error::At;
use crate::platform::{self, AsFd, Exit, ProcessTree, Restrictions};
use crate::{Result, interrupt};

/// A program and its first arguments. No shell ever sees them.
#[derive(Clone)]
pub struct NativeCommand {
    /// The program, then its arguments.
    pub words: Vec<OsString>,
    /// Where it was built from source. Such a program runs in an empty folder, as a guest does;
    /// one that the user typed runs where they typed it.
    pub build: Option<Arc<TempDir>>,
}

impl NativeCommand {
    pub(super) fn run<S: Sink>(&self, invocation: &Invocation, input: Input, mut output: S) -> Result<(Outcome, S)> {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).envs(invocation.environment.iter().cloned());
        let needs_folder = self.build.is_some() || !invocation.files.is_empty();
        let folder = needs_folder.then(tempfile::tempdir).transpose().at("create", "a temporary folder")?;
        if let Some(folder) = &folder {
            write_files(folder.path(), invocation.files.iter().map(|(name, bytes)| (name, bytes)))?;
            if self.build.is_some() {
                command.current_dir(folder);
            }
        }
        for argument in &invocation.arguments {
            // As in `--file=NAME`.
            let (flag, value) =
                argument.split_at(argument.find('=').filter(|_| argument.starts_with('-')).map_or(0, |sign| sign + 1));
            let names_file = self.build.is_none() && invocation.files.iter().any(|(name, _)| name == value);
            match folder.as_ref().filter(|_| names_file) {
                Some(folder) => {
                    command.arg(OsString::from_iter([flag.as_ref(), folder.path().join(value).as_os_str()]))
                }
                None => command.arg(argument),
            };
        }
        let limits = invocation.limits;
        let restrictions =
            Restrictions { stack: Some(limits.memory), file_size: Some(limits.output_bytes()), confinement: None };
        let mut outcome = supervise(command, restrictions, limits, input, &mut output, invocation.watch_stderr)?;
        if let Some(folder) = folder.filter(|_| !invocation.files.is_empty()) {
            outcome.files = files_written(folder.path(), invocation);
        }
        Ok((outcome, output))
    }
}

/// Writes files, and the folders that they lie in, under `folder`.
pub fn write_files<'a>(folder: &Path, files: impl IntoIterator<Item = (&'a String, &'a Bytes)>) -> Result<()> {
    for (name, bytes) in files {
        let path = folder.join(name);
        let parent = folder.join(name.rsplit_once('/').map_or("", |(parent, _)| parent));
        fs::create_dir_all(&parent).at("create", &parent)?;
        if !name.ends_with('/') {
            fs::write(&path, bytes).at("write", &path)?;
        }
    }
    Ok(())
}

fn files_written(folder: &Path, invocation: &Invocation) -> BTreeMap<String, Bytes> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let written = entries.filter_map(|entry| {
        let name = entry.path().strip_prefix(folder).ok()?.to_str()?.to_owned();
        let was_given = invocation.files.iter().any(|(given, bytes)| *given == name && !bytes.is_empty());
        Some((name, fs::read(Some(entry.path()).filter(|_| !was_given)?).ok()?.into()))
    });
    written.collect()
}

/// Runs `command` until it ends or passes a limit, and then ends all that it started.
pub fn supervise(
    mut command: Command,
    restrictions: Restrictions,
    limits: Limits,
    input: Input,
    output: &mut dyn Sink,
    watch_stderr: Option<super::Watcher>,
) -> Result<Outcome> {
    let program = command.get_program().to_owned();
    let stdin = match input {
        Input::Bytes(bytes) => platform::file_holding(&bytes).at("start", &program)?,
        Input::Stream(file) => file,
    };
    command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut tree = ProcessTree::spawn(&mut command, restrictions).at("start", &program)?;
    drop(command);
    let mut stdout = tree.child.stdout.take().map(platform::nonblocking).transpose().at("start", &program)?;
    let mut stderr = tree.child.stderr.take().map(platform::nonblocking).transpose().at("start", &program)?;
    let mut errors = (Clipped::default(), watch_stderr);
    let (started, mut next_sample, mut written) = (Instant::now(), Duration::from_millis(2), 0);
    let wall_limit = super::wall_limit(limits.time);

    let stopped = loop {
        let mut readers: Vec<&dyn AsFd> = vec![tree.exit_handle()];
        readers.extend([&stdout, &stderr].into_iter().flatten().map(|pipe| pipe as &dyn AsFd));
        let exited = platform::wait_for(&readers, next_sample.saturating_sub(started.elapsed()));
        written += drain(&mut stdout, output);
        drain(&mut stderr, &mut errors);
        interrupt::check()?;
        if written > limits.output_bytes() {
            break Some(Ending::OutputLimit);
        }
        if exited {
            break None;
        }
        let elapsed = started.elapsed();
        if elapsed >= next_sample {
            next_sample = elapsed + elapsed.min(Duration::from_millis(20));
            let usage = tree.sample();
            if usage.memory > limits.memory {
                break Some(Ending::MemoryLimit);
            }
            if usage.cpu > limits.time || elapsed > wall_limit {
                break Some(Ending::TimeLimit);
            }
        }
    };

    let (exit, usage) = tree.finish();
    let stderr = errors.0.into_text();
    let ending = stopped.unwrap_or(match exit {
        _ if usage.memory > limits.memory => Ending::MemoryLimit,
        _ if usage.cpu > limits.time => Ending::TimeLimit,
        Exit::Code(0) => Ending::Success,
        _ if ["std::bad_alloc", "MemoryError"].iter().any(|sign| stderr.trim_end().ends_with(sign)) => {
            Ending::MemoryLimit
        }
        Exit::Code(status) => Ending::Exit(status, None),
        Exit::FileTooLarge => Ending::OutputLimit,
        Exit::Signal(description) => Ending::Crash(description),
    });
    let cost = Cost { fuel: None, seconds: Some(usage.cpu.as_secs_f64()), memory: Some(usage.memory) };
    Ok(Outcome {
        ending,
        cost,
        stderr,
        files: BTreeMap::new(),
        draws: Vec::new(),
        measured: None,
        saw_end_of_input: false,
    })
}

/// Moves what a pipe holds to `sink`. One call empties the largest pipe, and yet returns while a
/// program keeps writing.
fn drain(pipe: &mut Option<File>, sink: &mut dyn Sink) -> u64 {
    let (mut buffer, mut total) = ([0; 1 << 16], 0);
    while let Some(file) = pipe.as_mut().filter(|_| total <= 1 << 20) {
        match file.read(&mut buffer) {
            Ok(0) => *pipe = None,
            Ok(count) => {
                sink.write(&buffer[..count]);
                total += count as u64;
            }
            Err(_) => break,
        }
    }
    total
}
