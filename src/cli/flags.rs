//! The settings that commands share. Each is both a flag and a key of `fuelrun.toml`.

use std::path::PathBuf;

use clap::Args;
use fuelrun::exec::Speed;
use fuelrun::judge::Protocol;
use fuelrun::judge::compare::Mode;
use serde::{Deserialize, Serialize};

use super::values::{MemorySize, Size, Time};

#[derive(Args, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct TestsFlag {
    /// The folder of tests, or a problem package [default: tests, test, testcases or data]
    #[arg(short = 'd', long, value_name = "DIR")]
    pub tests_dir: Option<PathBuf>,
}

#[derive(Args, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Limits")]
pub struct LimitFlags {
    /// Time for one run: 0.5, 2s, 500ms [default: 10s]
    #[arg(short, long, value_name = "TIME")]
    pub time_limit: Option<Time>,
    /// The same limit as exact fuel, for the sandbox
    #[arg(long, value_name = "N")]
    pub fuel: Option<u64>,
    /// Judge as a machine F times as fast as the reference; `setup --calibrate` measures this one [default: 1]
    #[arg(long, value_name = "F", allow_negative_numbers = true)]
    pub speed: Option<Speed>,
    /// Memory for one run [default: 1GiB]
    #[arg(long, value_name = "SIZE")]
    pub memory_limit: Option<MemorySize>,
    /// Output of one run [default: 256MiB, or twice the answer]
    #[arg(long, value_name = "SIZE")]
    pub output_limit: Option<Size>,
    /// The source of a run's entropy and date [default: 0, or random where cases are generated]
    #[arg(short, long, value_name = "N")]
    pub seed: Option<u64>,
}

#[derive(Args, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Checking")]
pub struct CheckFlags {
    /// What must agree between output and answer [default: tokens]
    #[arg(long, value_name = "MODE")]
    pub compare: Option<Mode>,
    /// Accept numbers within this error, absolute or relative; two integers must still be equal
    #[arg(long, value_name = "E")]
    pub tolerance: Option<f64>,
    /// Ignore the case of ASCII letters
    #[arg(long)]
    pub ignore_case: bool,
    /// A program that decides instead of a comparison
    #[arg(long, value_name = "PROGRAM", conflicts_with = "verifier")]
    pub checker: Option<String>,
    /// The convention of the checker and the interactor [default: auto]
    #[arg(long, value_name = "NAME")]
    pub checker_protocol: Option<Protocol>,
    /// A program that reads the input and then the output, and prints OK, ANS, TLE or RTE
    #[arg(short, long, value_name = "PROGRAM")]
    pub verifier: Option<String>,
    /// A program that talks with the solution
    #[arg(long, value_name = "PROGRAM")]
    pub interactor: Option<String>,
    /// A trusted program that gives the answers; alone, the one executable in project/
    #[arg(short, long, value_name = "PROGRAM", num_args = 0..=1, default_missing_value = "")]
    pub oracle: Option<String>,
    /// The solution's arguments; {input} names a file that holds the input, in place of stdin
    #[arg(long, value_name = "TEMPLATE", allow_hyphen_values = true)]
    pub args: Option<String>,
}

#[derive(Args, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Building")]
pub struct BuildFlags {
    /// Build and run source on this machine, unsandboxed, and trust the folder's configuration
    #[arg(long)]
    pub native: bool,
    /// Define a macro for C and C++
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]")]
    pub define: Vec<String>,
    /// A folder of C and C++ headers, such as testlib.h
    #[arg(short = 'I', long, value_name = "DIR")]
    pub include: Vec<PathBuf>,
    /// A flag for the C and C++ compiler, such as -std=gnu++23
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    pub cflag: Vec<String>,
    /// A pure-Python package that programs may import, by installed name or by path
    #[arg(long, value_name = "NAME")]
    pub package: Vec<String>,
    /// Time for each compiler run [default: 30s]
    #[arg(long, value_name = "TIME")]
    pub compile_time_limit: Option<Time>,
    /// How many runs at once [default: all cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
}

#[derive(Args, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Generating")]
pub struct GeneratorFlags {
    /// A program that prints an input
    #[arg(long = "gen", alias = "generator", value_name = "PROGRAM")]
    #[serde(rename = "gen")]
    pub generator: Option<String>,
    // clap takes a whole `{n}` for a line break, so a style that shows as nothing splits it.
    #[arg(help = "Its arguments [default: \"{seed}\" in stress, \"{\x1b[0mn} {seed}\" elsewhere]")]
    #[arg(long, value_name = "TEMPLATE", allow_hyphen_values = true)]
    pub gen_args: Option<String>,
}

#[derive(Args, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct StressFlags {
    /// A slow but right solution; optional with a checker
    #[arg(long, value_name = "PROGRAM")]
    pub brute: Option<String>,
    /// A program that reads an input and exits with 0 or 42 if it is legal
    #[arg(long, value_name = "PROGRAM")]
    pub validator: Option<String>,
}

/// Every setting, as a configuration file has them and as commands use them.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The program that commands take when none is named.
    pub solution: Option<String>,
    #[serde(flatten)]
    pub tests: TestsFlag,
    #[serde(flatten)]
    pub limits: LimitFlags,
    #[serde(flatten)]
    pub check: CheckFlags,
    #[serde(flatten)]
    pub build: BuildFlags,
    #[serde(flatten)]
    pub generator: GeneratorFlags,
    #[serde(flatten)]
    pub stress: StressFlags,
}

/// The flags of every command that judges on a folder of tests.
#[derive(Args, Clone, Default)]
pub struct JudgingFlags {
    #[command(flatten)]
    pub tests: TestsFlag,
    #[command(flatten)]
    pub limits: LimitFlags,
    #[command(flatten)]
    pub check: CheckFlags,
    #[command(flatten)]
    pub build: BuildFlags,
}

impl JudgingFlags {
    pub fn settings(&self) -> Settings {
        let Self { tests, limits, check, build } = self.clone();
        Settings { tests, limits, check, build, ..Settings::default() }
    }
}

pub type Keys = serde_json::Map<String, serde_json::Value>;

impl Settings {
    /// Every key, set or not.
    pub fn all_keys(&self) -> Keys {
        serde_json::to_value(self).and_then(serde_json::from_value).unwrap_or_default()
    }

    /// The keys that are set.
    pub fn keys(&self) -> Keys {
        let unset = Self::default().all_keys();
        self.all_keys().into_iter().filter(|(key, value)| unset[key] != *value).collect()
    }

    /// The keys that are set, as flags.
    pub fn as_flags(&self) -> Vec<String> {
        let flags = self.keys().into_iter().filter(|(key, _)| key != "jobs").flat_map(|(key, value)| {
            let values = value.as_array().cloned().unwrap_or_else(|| vec![value]);
            values.into_iter().flat_map(move |value| match fuelrun::jobs::grade::id_text(&value) {
                _ if value == true => vec![format!("--{key}")],
                text if text.is_empty() || text.starts_with('-') => vec![format!("--{key}={text}")],
                text => vec![format!("--{key}"), text],
            })
        });
        flags.collect()
    }
}

/// A command line that a shell takes as these words.
pub fn command_line<'a>(words: impl IntoIterator<Item = &'a str>, settings: &Settings) -> String {
    let flags = settings.as_flags();
    let is_plain = |word: &str| {
        !word.is_empty() && word.chars().all(|symbol| symbol.is_alphanumeric() || "-_=./,:+".contains(symbol))
    };
    let quoted = |word: &str| {
        if is_plain(word) { word.into() } else { shlex::try_quote(word).map_or_else(|_| word.into(), String::from) }
    };
    itertools::join(["fuelrun"].into_iter().chain(words).map(quoted).chain(flags.iter().map(|flag| quoted(flag))), " ")
}
