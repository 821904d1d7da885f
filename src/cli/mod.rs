//! From flags to requests. This is the only code that prints errors or exits.

mod commands;
mod config;
mod console;
mod flags;
mod opening;
mod outputs;
mod session;
mod values;
mod workspace;

use std::process::ExitCode;

use clap::{ColorChoice, Parser};
use fuelrun::judge::Verdict;
use fuelrun::{Error, interrupt, report};

use commands::Command;

/// Test, stress, compare and grade programs in a deterministic WebAssembly sandbox.
///
/// A PROGRAM is a source file (.c, .cpp, .py, .rs, .go), a WASI .wasm module, or a native
/// executable or command line. Exit status: 0 all passed, 1 a solution failed, 2 fuelrun could not judge.
#[derive(Parser)]
#[command(name = "fuelrun", version, after_help = "Example:\n  fuelrun test solution.cpp")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colour; NO_COLOR turns `auto` off
    #[arg(long, global = true, default_value = "auto", value_name = "WHEN", help_heading = "Output")]
    color: ColorChoice,
    /// Print one JSON document
    #[arg(long, global = true, help_heading = "Output")]
    json: bool,
}

/// The process's exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Passed = 0,
    Failed = 1,
    CouldNotJudge = 2,
    Interrupted = 130,
}

impl Status {
    /// That nothing was checked is no success.
    fn of(verdicts: impl IntoIterator<Item = Verdict>) -> Self {
        let status = |verdict| match verdict {
            Verdict::AC => Some(Self::Passed),
            Verdict::SKIP => None,
            Verdict::JE => Some(Self::CouldNotJudge),
            _ => Some(Self::Failed),
        };
        verdicts.into_iter().filter_map(status).max().unwrap_or(Self::CouldNotJudge)
    }

    fn of_report(console: &console::Console, report: &fuelrun::jobs::Report) -> Self {
        if report.solutions.iter().all(|solution| solution.verdict == Verdict::SKIP) {
            console.note("no case was checked; add answers as NAME.ans, or use --oracle or --checker");
        }
        Self::of(report.solutions.iter().map(|solution| solution.verdict))
    }
}

fn complain(message: impl std::fmt::Display) {
    let style = anstyle::AnsiColor::Red.on_default().bold();
    anstream::eprintln!("{style}error:{style:#} {}", report::printable(&message.to_string()));
}

pub fn main() -> ExitCode {
    // The acceptance runner's spelling, which clap would read as two short flags.
    let mut words: Vec<_> = std::env::args_os().collect();
    let flags = words.iter_mut().take_while(|word| *word != "--");
    flags.filter(|word| *word == "-nc").for_each(|word| *word = "--color=never".into());
    let cli = Cli::parse_from(words);
    match cli.color {
        ColorChoice::Auto => {}
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
    interrupt::on_signals(Status::Interrupted as i32);
    let console = console::Console::new(cli.json);
    let result = cli.command.run(&console);
    console.finish();
    let status = result.and_then(|status| console.written().map(|()| status)).unwrap_or_else(|error| match error {
        Error::Interrupted => Status::Interrupted,
        error => {
            complain(error);
            Status::CouldNotJudge
        }
    });
    ExitCode::from(status as u8)
}
