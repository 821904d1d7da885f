//! One file a command: its flags, and the job and report that it joins.

mod bench;
mod calibrate;
mod estimate;
mod exports;
mod grade;
mod hash;
mod init;
mod manual;
mod page;
mod problem;
mod run;
mod setup;
mod stress;
mod test;
mod verify;
mod watch;
mod worker;

use clap::CommandFactory;
use fuelrun::Result;

use super::console::Console;
use super::{Cli, Status};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Judge programs on a folder of cases
    #[command(after_help = "Examples:\n  fuelrun test a.cpp\n  fuelrun test a.py -d cases -t 2s --tolerance 1e-6")]
    Test(test::Test),
    /// Run a program once: its output passes through, and its cost goes to stderr
    #[command(after_help = "Example:\n  fuelrun run a.cpp tests/1.in")]
    Run(run::Run),
    /// Record a trusted program's answers, or existing answer files, as digests
    #[command(after_help = "Example:\n  fuelrun hash model.cpp")]
    Hash(hash::Hash),
    /// Find, shrink and save an input on which a solution fails
    #[command(after_help = "Example:\n  fuelrun stress a.cpp --brute brute.py --gen gen.py")]
    Stress(stress::Stress),
    /// Compare solutions' time and memory
    #[command(after_help = "Example:\n  fuelrun bench a.cpp b.py --html report.html")]
    Bench(bench::Bench),
    /// Name solutions' time and space complexity
    #[command(after_help = "Example:\n  fuelrun estimate a.py --gen gen.py")]
    Estimate(estimate::Estimate),
    /// Test, bench and estimate in a solutions/, tests/, generators/ folder
    #[command(after_help = "Example:\n  fuelrun problem 0001 --all --benchmark --generate 20")]
    Problem(problem::Problem),
    /// Judge many submissions
    #[command(
        after_help = "Examples:\n  fuelrun grade submissions -d tests --csv grades.csv\n  fuelrun grade --problems P.jsonl --submissions S.jsonl --out R.jsonl"
    )]
    Grade(grade::Grade),
    /// Judge the submissions that `grade --queue` hands out
    #[command(after_help = "Example:\n  fuelrun worker --queue redis://127.0.0.1")]
    Worker(worker::Worker),
    /// Check a problem package: data, validators and expected verdicts
    #[command(after_help = "Example:\n  fuelrun verify problems/hello")]
    Verify(verify::Verify),
    /// Start a problem folder
    #[command(after_help = "Example:\n  fuelrun init my-problem --language python --vscode")]
    Init(init::Init),
    /// Install, list or move runtimes, clear the cache, or measure this machine's speed
    #[command(after_help = "Examples:\n  fuelrun setup cpp python\n  fuelrun setup --export runtimes.tar.zst")]
    Setup(setup::Setup),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  fuelrun completions bash > ~/.local/share/bash-completion/completions/fuelrun")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write the manual pages to a folder
    #[command(hide = true)]
    Manual(manual::Manual),
}

impl Command {
    pub fn run(self, console: &Console) -> Result<Status> {
        match self {
            Self::Test(command) => command.run(console),
            Self::Run(command) => command.run(console),
            Self::Hash(command) => command.run(console),
            Self::Stress(command) => command.run(console),
            Self::Bench(command) => command.run(console),
            Self::Estimate(command) => command.run(console),
            Self::Problem(command) => command.run(console),
            Self::Grade(command) => command.run(console),
            Self::Worker(command) => command.run(console),
            Self::Verify(command) => command.run(console),
            Self::Init(command) => command.run(console),
            Self::Setup(command) => command.run(console),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "fuelrun", &mut script);
                console.print(&String::from_utf8_lossy(&script));
                Ok(Status::Passed)
            }
            Self::Manual(command) => command.run(),
        }
    }
}

/// A seed for generated cases, short enough to type again.
fn random_seed() -> u64 {
    rand::random_range(0..1 << 31)
}
