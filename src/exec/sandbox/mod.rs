//! The sandbox: WebAssembly modules, run in this process by wasmtime.
//!
//! A guest reaches nothing but the calls in `calls`. They answer from its `host::Host`, which is
//! made from the invocation alone: files live in memory, clocks advance with fuel and entropy comes
//! from the seed. So a run is a function of its inputs, and grants nothing of the machine.
//!
//! Each run is a future on a stack of its own. It pauses at fixed amounts of fuel, which is when
//! real time is looked at, and when it waits for its partner in a conversation.

mod alias;
mod call_stack;
mod calls;
mod engine;
mod files;
mod host;
mod huge_pages;
mod memory;
pub mod meter;
mod page_map;
mod pipe;
pub mod rewrite;
mod run;
mod trap;

use std::sync::Arc;

use wasmtime::InstancePre;

pub use alias::FileAlias;
pub use engine::Sandbox;
pub use files::Mount;
pub use memory::{Layout, STACK_SIZE};
pub(super) use run::take_turns;

/// A module that is linked and ready to start, with what each run of it is given.
#[derive(Clone)]
pub struct Guest {
    ready: InstancePre<host::Host>,
    layout: Layout,
    /// Fuel to a reported second.
    pub rate: u64,
    /// Its name, and the arguments that come before an invocation's.
    pub command: Vec<String>,
    /// The variables that come before an invocation's.
    pub environment: Vec<(String, String)>,
    /// What it can read besides its working folder.
    pub mounts: Vec<Arc<Mount>>,
    /// The name to show for its main file in what it writes to standard error, if it was built under another.
    pub alias: Option<Arc<FileAlias>>,
}
