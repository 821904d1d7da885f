//! From flags to requests. This is the only code that prints errors or exits.

mod commands;
mod config;
mod console;
mod flags;
mod session;
mod values;
mod workspace;

use std::process::ExitCode;

use clap::{ColorChoice, Parser};
use fuelrun::judge::Verdict;
use fuelrun::{Error, interrupt, report};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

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
}

fn complain(message: impl std::fmt::Display) {
    let style = anstyle::AnsiColor::Red.on_default().bold();
    anstream::eprintln!("{style}error:{style:#} {}", report::printable(&message.to_string()));
}

pub fn main() -> ExitCode {
    // The acceptance runner's spelling, which clap would read as two short flags.
    let cli =
        Cli::parse_from(std::env::args_os().map(|word| if word == "-nc" { "--color=never".into() } else { word }));
    match cli.color {
        ColorChoice::Auto => {}
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        // The first asks for an orderly stop, and a second does not wait for it.
        let _ = signal_hook::flag::register_conditional_shutdown(signal, Status::Interrupted as i32, interrupt::flag());
        let _ = signal_hook::flag::register(signal, interrupt::flag());
    }
    let console = console::Console::new(cli.json);
    let result = cli.command.run(&console);
    console.finish();
    let status = result.unwrap_or_else(|error| match error {
        Error::Interrupted => Status::Interrupted,
        error => {
            complain(error);
            Status::CouldNotJudge
        }
    });
    ExitCode::from(status as u8)
}
