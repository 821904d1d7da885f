//! All that the host keeps for one run.

use std::time::Duration;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use wasmtime::Memory;
use wasmtime_wasi::p1::WasiP1Ctx;

use super::call_stack::CallStack;
use super::calls::{Descriptors, Region, Stdin};
use super::files::{Files, WORKING_FOLDER};
use super::memory::Account;
use super::page_map::PageMap;
use super::trap::Stop;
use super::{Guest, Layout};
use crate::exec::{Clipped, Draw, Draws, Invocation, Sink, Watcher, wall_limit};
use crate::{interrupt, platform};

/// How much fuel passes between looks at real time.
pub(super) const CHECK_INTERVAL: u64 = 200_000_000;

pub(super) struct Host {
    pub arguments: Vec<String>,
    pub environment: Vec<String>,
    pub descriptors: Descriptors,
    pub files: Files,
    pub stdout: Box<dyn Sink>,
    /// Bytes that may still go to standard output.
    pub stdout_room: u64,
    pub stderr: (Clipped, Option<Watcher>),
    pub saw_end_of_input: bool,
    pub memory: Option<Memory>,
    pub account: Account,
    /// Present if the guest's static pages are watched.
    pub page_map: Option<PageMap>,
    pub call_stack: CallStack,
    /// The most fuel that a run may use and still pass.
    pub budget: u64,
    pub rate: u64,
    pub backstop: Backstop,
    pub next_check: u64,
    pub seed: u64,
    pub slept: u64,
    entropy: Option<Box<ChaCha8Rng>>,
    pub draw_mode: Draws,
    pub draws: Vec<Draw>,
    pub region: Region,
    pub explanation: Option<String>,
    pub throws: u32,
    pub thrower: Option<String>,
    pub alias: Option<std::sync::Arc<super::FileAlias>>,
    wasi: Option<Box<WasiP1Ctx>>,
}

impl Host {
    pub fn new(guest: &Guest, invocation: &Invocation, stdin: Stdin, stdout: Box<dyn Sink>) -> Self {
        let limits = invocation.limits;
        let rate = limits.speed.scale(guest.rate);
        let by_time = limits.time.as_nanos() * u128::from(rate) / 1_000_000_000;
        let budget = limits.fuel.map_or(by_time, u128::from).min(1 << 62) as u64;
        // WASI has no working folder, and a ready-made module takes the root for it.
        let working_folder = if guest.layout == Layout::Opaque { "" } else { WORKING_FOLDER };
        let variables = guest.environment.iter().chain(&invocation.environment);
        let mut environment: Vec<_> = variables.map(|(name, value)| format!("{name}={value}")).collect();
        if guest.layout == Layout::Go {
            environment.push(format!("PWD=/{WORKING_FOLDER}"));
        }
        Self {
            arguments: [&guest.command[..], &invocation.arguments].concat(),
            environment,
            descriptors: Descriptors::new(stdin, guest.layout),
            files: Files::new(working_folder, &invocation.files, guest.mounts.clone(), limits.output_bytes()),
            stdout,
            stdout_room: limits.output_bytes(),
            stderr: (Clipped::default(), invocation.watch_stderr),
            saw_end_of_input: false,
            memory: None,
            page_map: None,
            call_stack: CallStack::default(),
            account: Account::new(guest.layout, limits.memory),
            budget,
            rate,
            backstop: Backstop::new(limits.time.max(time_of(budget, guest.rate))),
            next_check: CHECK_INTERVAL,
            seed: invocation.seed,
            slept: 0,
            entropy: None,
            draw_mode: invocation.draws.clone(),
            draws: Vec::new(),
            region: Region::default(),
            explanation: None,
            throws: 0,
            thrower: None,
            alias: guest.alias.clone(),
            wasi: None,
        }
    }

    /// The time that this much fuel is reported as.
    pub fn time_of(&self, fuel: u64) -> Duration {
        time_of(fuel, self.rate)
    }

    /// Whether the guest's own clock has passed the wall limit of a native run, after `fuel` of work.
    pub fn has_overslept(&self, fuel: u64) -> bool {
        self.time_of(fuel) + Duration::from_nanos(self.slept) > wall_limit(self.time_of(self.budget))
    }

    pub fn entropy(&mut self) -> &mut ChaCha8Rng {
        self.entropy.get_or_insert_with(|| Box::new(ChaCha8Rng::seed_from_u64(self.seed)))
    }

    /// The empty context behind the calls that are left to wasmtime-wasi. Few runs need one.
    pub fn wasi(&mut self) -> &mut WasiP1Ctx {
        self.wasi.get_or_insert_with(|| Box::new(wasmtime_wasi::WasiCtxBuilder::new().build_p1()))
    }
}

fn time_of(fuel: u64, rate: u64) -> Duration {
    Duration::from_nanos_u128(u128::from(fuel) * 1_000_000_000 / u128::from(rate))
}

/// Ends a run that fuel fails to bound. It counts CPU time, so that load cannot set it off.
#[derive(Clone)]
pub(super) struct Backstop {
    allowed: Duration,
    /// Read at the first check, which short runs never reach.
    started: Option<Duration>,
}

impl Backstop {
    fn new(limit: Duration) -> Self {
        // `long double` takes tens of times what its fuel says.
        Self { allowed: limit.min(Duration::from_secs(1 << 32)) * 60 + Duration::from_secs(40), started: None }
    }

    /// Both sides of a conversation run on one thread.
    pub fn extend(&mut self, other: &Self) {
        self.allowed += other.allowed;
    }

    pub fn check(&mut self) -> wasmtime::Result<()> {
        interrupt::check()?;
        let now = platform::thread_cpu_time();
        if now - *self.started.get_or_insert(now) > self.allowed { Err(Stop::Backstop.into()) } else { Ok(()) }
    }
}
