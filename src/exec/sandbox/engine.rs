//! wasmtime's settings, and the way from a module's bytes to a guest.

use std::hash::{Hash, Hasher};
use std::path::Path;

use wasmtime::{
    Config, Enabled, Engine, ExternType, InstanceAllocationStrategy, Linker, Module, OptLevel, PoolingAllocationConfig,
    WasmBacktraceDetails, WasmFeatures,
};

use super::host::Host;
use super::{Guest, Layout, STACK_SIZE, calls, meter};
use crate::{Result, invalid, platform};

/// wasmtime's own stack, where a guest's calls and locals live. The meter ends a run at a quarter of
/// this by its own figures for frames, which leaves room for the largest that Cranelift makes of them.
const CALL_STACK: usize = 4 * STACK_SIZE as usize;
/// What the host's own functions may need beyond that.
const HOST_STACK: usize = 2 << 20;
/// Snapshots up to this size are mapped copy-on-write, however sparse they are.
const LARGEST_IMAGE: u64 = 64 << 20;
/// A worker alternates between a few programs, and a slot is cheapest for the one it last held.
const SLOTS_PER_WORKER: u32 = 12;
pub(super) const LARGEST_TABLE: usize = 1 << 17;
pub(super) const FEATURES: WasmFeatures = WasmFeatures::WASM2
    .union(WasmFeatures::EXCEPTIONS)
    .union(WasmFeatures::EXTENDED_CONST)
    .union(WasmFeatures::TAIL_CALL)
    .union(WasmFeatures::WIDE_ARITHMETIC)
    // Lowering leaves the function table 64-bit.
    .union(WasmFeatures::MEMORY64);

/// The engine that compiles and runs guests. One serves any number of programs.
pub struct Sandbox {
    engine: Engine,
    linker: Linker<Host>,
}

impl Sandbox {
    /// Reserves room for `workers` threads to run guests at once.
    pub fn new(workers: usize) -> Result<Self> {
        let mut config = deterministic_config()?;
        let pooled = platform::address_space_is_unlimited()
            .then(|| Engine::new(config.clone().allocation_strategy(pool(workers as u32))).ok())
            .flatten();
        let engine = match pooled {
            Some(engine) => engine,
            // Checks in the code take the place of 4 GiB of address space for each memory.
            None => {
                config.memory_reservation(0).memory_guard_size(1 << 16).memory_reservation_for_growth(256 << 20);
                Engine::new(with_call_stack(&mut config, STACK_SIZE as usize))?
            }
        };
        let linker = calls::linker(&engine)?;
        Ok(Self { engine, linker })
    }

    /// Adds to `key` all that compiled code depends on, apart from the module.
    pub fn identify(&self, key: &mut blake3::Hasher) {
        struct Feed<'a>(&'a mut blake3::Hasher);
        impl Hasher for Feed<'_> {
            fn write(&mut self, bytes: &[u8]) {
                self.0.update(bytes);
            }
            fn finish(&self) -> u64 {
                unreachable!("only fed")
            }
        }
        (self.engine.precompile_compatibility_hash(), LARGEST_IMAGE).hash(&mut Feed(key));
    }

    /// Compiles a module to native code.
    pub fn compile(&self, wasm: &[u8]) -> wasmtime::Result<Vec<u8>> {
        self.engine.precompile_module(wasm)
    }

    pub(super) fn compile_in_memory(&self, wasm: &[u8]) -> Result<Module> {
        Ok(Module::from_binary(&self.engine, wasm)?)
    }

    /// Maps what [`Self::compile`] produced.
    ///
    /// # Safety
    /// The file is native code. It must have come from `compile`, and must not change while in use.
    pub unsafe fn load(&self, path: &Path) -> Result<Module> {
        // SAFETY: passed on to the caller.
        Ok(unsafe { Module::deserialize_file(&self.engine, path) }?)
    }

    /// Links a module. The error says what it lacks, or wants and cannot have.
    pub fn guest(&self, module: &Module, layout: Layout, rate: u64) -> Result<Guest> {
        let starts = module.get_export("_start").and_then(|export| export.func().cloned());
        if starts.is_none_or(|start| start.params().len() + start.results().len() > 0) {
            return Err(invalid!("it exports no `_start` function; build it as a WASI preview 1 command"));
        }
        if !matches!(module.get_export("memory"), Some(ExternType::Memory(memory)) if !memory.is_64()) {
            return Err(invalid!("it exports no 32-bit `memory`; build it as a WASI preview 1 command"));
        }
        let ready = self.linker.instantiate_pre(module);
        let ready = ready.map_err(|error| invalid!("{error}; the sandbox offers only WASI preview 1"))?;
        Ok(Guest {
            ready,
            layout,
            rate,
            command: vec!["main".into()],
            environment: Vec::new(),
            mounts: Vec::new(),
            alias: None,
        })
    }
}

fn with_call_stack(config: &mut Config, size: usize) -> &mut Config {
    config.max_wasm_stack(size).async_stack_size(size + HOST_STACK)
}

fn deterministic_config() -> Result<Config> {
    let mut config = Config::new();
    with_call_stack(&mut config, CALL_STACK)
        .wasm_features(WasmFeatures::all(), false)
        // Only rewriting may give a module a second memory.
        .wasm_features(FEATURES.union(WasmFeatures::MULTI_MEMORY), true)
        .wasm_branch_hinting(true)
        .concurrency_support(false)
        .consume_fuel(true)
        .operator_cost(meter::operator_costs())
        .memory_guaranteed_dense_image_size(LARGEST_IMAGE)
        .wasm_backtrace_details(WasmBacktraceDetails::Disable)
        .wasm_backtrace_max_frames(40.try_into().ok())
        .generate_address_map(false)
        .native_unwind_info(false);
    // With fuel, wasmtime turns this off lest hoisted work go unmetered. But Cranelift then sinks
    // invariant work into loops, which is as unmetered and far more common; the backstop bounds both.
    // SAFETY: the flag only moves pure instructions, and is on in wasmtime's default configuration.
    unsafe { config.cranelift_flag_set("enable_licm", "true") };
    imitate_another_machine(&mut config)?;
    Ok(config)
}

/// `FUELRUN_ENGINE` changes how code is generated, to show that no result depends on that.
fn imitate_another_machine(config: &mut Config) -> Result<()> {
    match std::env::var("FUELRUN_ENGINE").as_deref() {
        Err(_) | Ok("") => config,
        Ok("unoptimised") => config.cranelift_opt_level(OptLevel::None),
        // A named target is not probed for optional CPU features.
        Ok("baseline") => config.target(&format!("{}-unknown-linux-gnu", std::env::consts::ARCH))?,
        Ok("pulley") => config.target("pulley64")?,
        Ok(other) => return Err(invalid!("FUELRUN_ENGINE is `{other}`; use unoptimised, baseline or pulley")),
    };
    Ok(())
}

fn pool(workers: u32) -> InstanceAllocationStrategy {
    let slots = (workers + 1) * SLOTS_PER_WORKER;
    let mut pool = PoolingAllocationConfig::new();
    pool.total_core_instances(slots)
        .total_memories(slots)
        .max_memories_per_module(2)
        .total_gc_heaps(slots)
        .total_tables(slots)
        // Two guests a worker, for a conversation.
        .total_stacks(2 * (workers + 1))
        .max_unused_warm_slots(slots)
        .table_elements(LARGEST_TABLE)
        .max_core_instance_size(16 << 20)
        .table_keep_resident(64 << 10);
    // Resetting the pages that a run dirtied is far cheaper than faulting them in again, but only
    // if the kernel can say which they are.
    if PoolingAllocationConfig::is_pagemap_scan_available() {
        pool.pagemap_scan(Enabled::Auto).linear_memory_keep_resident(8 << 20);
    }
    InstanceAllocationStrategy::Pooling(pool)
}
