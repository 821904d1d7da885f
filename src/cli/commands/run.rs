use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use fuelrun::exec::{Executable, Input, Invocation, Limits, Sink, Speed};
use fuelrun::jobs::{Report, SolutionResult};
use fuelrun::judge::{CaseResult, Verdict, misencoded, tidy};
use fuelrun::program::Program;
use fuelrun::report::{cases, speed};
use fuelrun::{At, Handle, Result, interrupt, invalid};

use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::flags::{BuildFlags, LimitFlags, Settings};
use crate::cli::session::Session;

#[derive(clap::Args)]
pub struct Run {
    /// The program
    program: String,
    /// A file for its standard input [default: this command's]
    input: Option<PathBuf>,
    /// Its arguments
    #[arg(last = true)]
    arguments: Vec<String>,
    /// Pass the input as it is, with any BOM and CRLF
    #[arg(long)]
    raw: bool,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    build: BuildFlags,
}

/// Standard output, flushed at once only for a terminal.
struct Passed(BufWriter<io::Stdout>, bool);

impl Sink for Passed {
    fn write(&mut self, bytes: &[u8]) {
        // With the reader gone there is no point in going on.
        if self.0.write_all(bytes).and_then(|()| if self.1 { self.0.flush() } else { Ok(()) }).is_err() {
            interrupt::flag().store(true, Ordering::Relaxed);
        }
    }
}

pub(super) fn does_not_compile(console: &Console, program: &Program) -> Status {
    let result = SolutionResult::new(program);
    console.finish();
    anstream::eprint!("{}", cases::summary(&result));
    console.document(&Report::new([program], Speed::REFERENCE, vec![result]));
    Status::Failed
}

impl Run {
    pub fn run(self, console: &Console) -> Result<Status> {
        let typed = Settings { limits: self.limits.clone(), build: self.build.clone(), ..Settings::default() };
        let session = Session::new(console, typed, Some(&self.program))?;
        let file = self
            .input
            .as_ref()
            .filter(|path| *path != "-")
            .map(|path| std::fs::read(path).at("read", path).and_then(|bytes| self.as_input(bytes, path)))
            .transpose()?;
        let program = session.solutions(std::slice::from_ref(&self.program))?.remove(0);
        console.finish();
        let input = || file.map_or_else(|| self.standard_input(), Ok);
        let invocation = Invocation {
            arguments: self.arguments.clone(),
            limits: session.limits(Limits::default()),
            seed: session.settings.limits.seed.unwrap_or(0),
            ..Invocation::default()
        };
        match &program.built {
            Ok(executable) => pass_through(console, &program, executable, invocation, input()?),
            Err(_) => Ok(does_not_compile(console, &program)),
        }
    }

    fn as_input(&self, bytes: Vec<u8>, name: &std::path::Path) -> Result<Input> {
        match misencoded(&bytes).filter(|_| !self.raw) {
            Some(reason) => Err(invalid!("{} {reason}", name.display())),
            None => Ok(Input::Bytes(if self.raw { bytes } else { tidy(bytes) }.into())),
        }
    }

    fn standard_input(&self) -> Result<Input> {
        if io::stdin().is_terminal() {
            // Through a pipe: a native program is not in the terminal's process group.
            let (reader, mut writer) = io::pipe().at("create", "a pipe")?;
            std::thread::spawn(move || io::copy(&mut io::stdin(), &mut writer));
            return Ok(Input::Stream(File::from(Handle::from(reader))));
        }
        // Whole, so that how it arrives cannot show in the fuel.
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).at("read", "standard input")?;
        self.as_input(bytes, "standard input".as_ref())
    }
}

/// Runs a program with its output passed through, or under `--json` kept for the document.
pub(super) fn pass_through(
    console: &Console,
    program: &Program,
    executable: &Executable,
    mut invocation: Invocation,
    input: Input,
) -> Result<Status> {
    invocation.watch_stderr = Some(|bytes| _ = io::stderr().write_all(bytes));
    let passed = (!console.json).then(|| {
        Passed(
            BufWriter::with_capacity(1 << 16, io::stdout()),
            io::stdout().is_terminal() || matches!(input, Input::Stream(_)),
        )
    });
    let (outcome, (passed, kept)) = executable.run(&invocation, input, (passed, console.json.then(Vec::new)))?;
    passed.map(|mut passed| passed.0.flush()).transpose().at("write", "standard output")?;
    let case = CaseResult::of_run("run", &outcome);
    anstream::eprint!("{}{}", speed::heading(invocation.limits.speed), cases::cost_line(&case, program.sandboxed));
    let status = Status::of([case.verdict, Verdict::AC]);
    if let Some(output) = kept {
        let result = SolutionResult { verdict: case.verdict, cases: vec![case], ..SolutionResult::new(program) };
        let mut document = serde_json::json!(Report::new([program], invocation.limits.speed, vec![result]));
        document["output"] = String::from_utf8_lossy(&output).into();
        console.document(&document);
    }
    Ok(status)
}
