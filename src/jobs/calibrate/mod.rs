//! Measures this machine's [`Speed`](crate::exec::Speed).
//!
//! Each program beside this file runs several workloads, and prints the CPU time of each by its own
//! clock. In the sandbox that clock shows the reference machine's time, on any host. Built natively,
//! it shows this machine's. The speed is the ratio of the two, so the sandbox's real pace plays no part.

use std::time::{Duration, Instant};

use bytes::Bytes;
use serde::Serialize;

use super::{Event, Observer, Report};
use crate::exec::{Ending, Executable, Invocation, Limits};
use crate::judge::describe;
use crate::program::{self, Builder, Program, Sources};
use crate::{Error, Result};

/// Load only ever slows a run, so the quickest of this many native runs counts.
const NATIVE_RUNS: usize = 5;
/// The programs take under a second, so this is reached only if something is wrong.
const TIME_LIMIT: Duration = Duration::from_secs(120);
/// On an idle machine, a typical run is within this share of the quickest one.
const IDLE_NOISE: f64 = 0.1;
/// On an idle machine, a run has a processor for at least this share of its real time.
const IDLE_PROCESSOR_SHARE: f64 = 0.8;

struct Benchmark {
    language: &'static str,
    file_name: &'static str,
    source: &'static str,
}

const BENCHMARKS: [Benchmark; 2] = [
    Benchmark { language: "cpp", file_name: "workloads.cpp", source: include_str!("workloads.cpp") },
    Benchmark { language: "python", file_name: "workloads.py", source: include_str!("workloads.py") },
];

/// What was measured.
#[derive(Debug, Serialize)]
pub struct Calibration {
    schema: u32,
    meter: String,
    /// The geometric mean of the languages' speeds.
    pub speed: f64,
    /// Whether other work seems to have disturbed the native runs, which makes the speed too low.
    pub busy: bool,
    /// The languages that were measured. There is at least one.
    pub languages: Vec<LanguageSpeed>,
    /// Why each other language was not.
    pub left_out: Vec<String>,
}

/// This machine's speed for one language.
#[derive(Debug, Serialize)]
pub struct LanguageSpeed {
    /// The language.
    pub language: &'static str,
    /// The geometric mean of the workloads' speeds.
    pub speed: f64,
    /// The share by which a workload's median native run was slower than its quickest, on average.
    pub noise: f64,
    /// The native runs' CPU time as a share of their real time.
    pub processor_share: f64,
    /// Each workload's figures.
    pub workloads: Vec<Workload>,
}

/// One workload's CPU time on both machines.
#[derive(Debug, Serialize)]
pub struct Workload {
    /// Its name.
    pub name: String,
    /// Its time in the sandbox, which is the same on every machine.
    pub reference_seconds: f64,
    /// Its quickest native run.
    pub native_seconds: f64,
}

impl Workload {
    /// This machine's speed, by this workload alone.
    pub fn speed(&self) -> f64 {
        self.reference_seconds / self.native_seconds
    }
}

/// Measures with each language whose native tools this machine has. It is an error that there is none.
pub fn run(mut builder: Builder, observer: Observer) -> Result<Calibration> {
    let (mut languages, mut left_out) = (Vec::new(), Vec::new());
    for benchmark in BENCHMARKS {
        observer(Event::Started("building", None));
        // The native build comes first, so that no runtime is installed for a language that is left out.
        builder.native = true;
        let native = match benchmark.build(&builder).map(|program| program.built) {
            Ok(Ok(native)) => native,
            Ok(Err(message)) => {
                left_out.push(format!("this machine's {} tools failed: {}", benchmark.language, message.trim_end()));
                continue;
            }
            Err(Error::Toolchain(reason)) => {
                left_out.push(reason);
                continue;
            }
            Err(error) => return Err(error),
        };
        builder.native = false;
        let sandboxed = benchmark.build(&builder)?;
        languages.push(measure(benchmark.language, sandboxed.required("benchmark")?, &native, observer)?);
    }
    if languages.is_empty() {
        return Err(Error::Toolchain(format!("nothing can be measured natively: {}", left_out.join("; "))));
    }
    let is_disturbed =
        |language: &LanguageSpeed| language.noise > IDLE_NOISE || language.processor_share < IDLE_PROCESSOR_SHARE;
    Ok(Calibration {
        schema: Report::SCHEMA,
        meter: program::meter([]),
        speed: geometric_mean(languages.iter().map(|language| language.speed)),
        busy: languages.iter().any(is_disturbed),
        languages,
        left_out,
    })
}

impl Benchmark {
    fn build(&self, builder: &Builder) -> Result<Program> {
        let language = builder.languages.named(self.language)?;
        let sources = Sources::single(self.file_name, self.source).complete(language, None)?;
        builder.build(self.file_name.into(), language, &sources)
    }
}

fn measure(
    language: &'static str,
    sandboxed: &Executable,
    native: &Executable,
    observer: Observer,
) -> Result<LanguageSpeed> {
    observer(Event::Started(&format!("timing {language}"), Some(1 + NATIVE_RUNS as u64)));
    let reference = Timing::of(sandboxed)?;
    observer(Event::Stepped);
    let (mut runs, started) = (Vec::new(), Instant::now());
    for _ in 0..NATIVE_RUNS {
        runs.push(Timing::of(native)?);
        observer(Event::Stepped);
    }
    let processor_share = runs.iter().map(|run| run.total_seconds).sum::<f64>() / started.elapsed().as_secs_f64();

    let (mut workloads, mut slowdowns) = (Vec::new(), Vec::new());
    for (name, reference_seconds) in reference.workloads {
        let mut times = runs.iter().map(|run| run.seconds_of(&name)).collect::<Result<Vec<_>>>()?;
        times.sort_by(f64::total_cmp);
        let (quickest, median) = (times[0], times[times.len() / 2]);
        slowdowns.push(median / quickest);
        workloads.push(Workload { name, reference_seconds, native_seconds: quickest });
    }
    Ok(LanguageSpeed {
        language,
        speed: geometric_mean(workloads.iter().map(Workload::speed)),
        noise: geometric_mean(slowdowns.into_iter()) - 1.0,
        processor_share,
        workloads,
    })
}

/// The CPU times of one run of a benchmark.
struct Timing {
    /// Each workload's name and seconds.
    workloads: Vec<(String, f64)>,
    total_seconds: f64,
}

impl Timing {
    fn of(benchmark: &Executable) -> Result<Self> {
        let invocation =
            Invocation { limits: Limits { time: TIME_LIMIT, ..Limits::default() }, ..Invocation::default() };
        let (outcome, output) = benchmark.capture(&invocation, Bytes::new())?;
        if outcome.ending != Ending::Success {
            return Err(Error::Setup(format!("a benchmark failed: {}", describe(&outcome))));
        }
        let mut workloads = Vec::new();
        for line in String::from_utf8_lossy(&output).lines() {
            if let Some((name, seconds)) = line.split_once(' ')
                && let Ok(seconds) = seconds.parse()
            {
                workloads.push((name.to_owned(), seconds));
            }
        }
        Ok(Self { workloads, total_seconds: outcome.cost.seconds.unwrap_or_default() })
    }

    fn seconds_of(&self, workload: &str) -> Result<f64> {
        match self.workloads.iter().find(|(name, _)| name == workload) {
            Some((_, seconds)) if *seconds > 0.0 => Ok(*seconds),
            _ => Err(Error::Setup(format!("this machine's CPU clock gave no time for the workload `{workload}`"))),
        }
    }
}

fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}
