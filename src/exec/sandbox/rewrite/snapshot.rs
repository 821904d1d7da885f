//! Takes start-up out of each run: calls a lowered module's `fuelrun_prepare` once, and has Wizer
//! bake the memory that it leaves into the module.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use wasm_encoder::{CodeSection, Function};
use wasmparser::{Operator, Payload};
use wasmtime::{Instance, Store, Val};
use wasmtime_wizer::{InstanceState, SnapshotVal, ValType, Wizer};

use super::counters::Counter;
use super::data::move_data;
use super::{Outline, PAGE, Rewritten, Unusable, lower, rebuild};
use crate::exec::sandbox::calls::Stdin;
use crate::exec::sandbox::host::Host;
use crate::exec::sandbox::memory::{NULL_GUARD, STACK_SIZE};
use crate::exec::sandbox::run::Run;
use crate::exec::sandbox::{Guest, Layout, Mount, Sandbox};
use crate::exec::{Input, Invocation, Limits};
use crate::{Error, Result};

const PREPARE: &str = "fuelrun_prepare";
/// Wizer is shown the memory from here up: it would spend long on the empty stack below.
const DATA_START: usize = (STACK_SIZE - NULL_GUARD) as usize;

type MakeMounts<'a> = &'a mut dyn FnMut(&Guest) -> Result<Vec<Arc<Mount>>>;

/// Returns the module with its start-up done.
///
/// With no `mounts`, start-up is taken to be a library's, which makes only direct calls, and only
/// the functions that it reaches are compiled. Otherwise `mounts` is handed the whole module as it
/// is before start-up, and returns what start-up may read.
pub fn snapshot(sandbox: &Sandbox, wasm: &[u8], mounts: Option<MakeMounts>) -> Result<Vec<u8>> {
    let unusable = |error: Unusable| Error::Invalid(error.0);
    let mut wizer = Wizer::new();
    wizer.init_func(PREPARE);
    let (context, mut instrumented) = wizer.instrument(wasm).map_err(|error| Error::Invalid(format!("{error:#}")))?;
    if mounts.is_none() {
        instrumented = keep_only_start_up(&instrumented).map_err(unusable)?;
    }
    // At this rate the clocks stand still, so the snapshot does not depend on the cost table.
    let mut guest = sandbox.guest(&sandbox.compile_in_memory(&instrumented)?, Layout::Lowered, u64::MAX)?;
    let fuel = if mounts.is_some() { u64::MAX } else { 1 << 30 };
    guest.mounts = mounts.map(|mounts| mounts(&guest)).transpose()?.unwrap_or_default();

    let limits = Limits { time: Duration::from_secs(10), fuel: Some(fuel), memory: u64::MAX, ..Limits::default() };
    let stdin = Stdin::Given(Input::Bytes(Bytes::new()));
    let mut run = Run::new(&guest, &Invocation { limits, ..Invocation::default() }, stdin, Box::new(()));
    let result = run.call_alone(PREPARE);
    let (Ok(()), Some(instance)) = (&result, run.instance) else {
        let (outcome, _) = run.finish(result)?;
        return Err(Error::Invalid(format!("its start-up failed: {}\n{}", outcome.ending, outcome.stderr)));
    };
    Counter::MissFuel.find(&mut run.store, instance).set(&mut run.store, Val::I64(0))?;
    let mut state = Prepared { store: &mut run.store, instance, pages: 0 };
    let captured = pollster::block_on(wizer.snapshot(&context, &mut state))?;
    let restore = |payload: &Payload, module: &mut wasm_encoder::Module| {
        match payload {
            Payload::MemorySection(memories) => {
                module.section(&lower::memory_section(state.pages, memories.count() > 1))
            }
            Payload::DataSection(section) => module.section(&move_data(section, DATA_START as i64)?),
            _ => return Ok(false),
        };
        Ok(true)
    };
    rebuild(&captured, restore).map_err(unusable)
}

struct Prepared<'a> {
    store: &'a mut Store<Host>,
    instance: Instance,
    pages: u64,
}

impl InstanceState for Prepared<'_> {
    async fn global_get(&mut self, name: &str, _: ValType) -> SnapshotVal {
        match self.instance.get_global(&mut *self.store, name).expect("exported by Wizer").get(&mut *self.store) {
            Val::I32(value) => SnapshotVal::I32(value),
            Val::I64(value) => SnapshotVal::I64(value),
            Val::F32(bits) => SnapshotVal::F32(bits),
            Val::F64(bits) => SnapshotVal::F64(bits),
            other => SnapshotVal::V128(other.v128().expect("Wizer refuses mutable references").as_u128()),
        }
    }

    async fn memory_contents(&mut self, name: &str, contents: impl FnOnce(&[u8]) + Send) {
        static EMPTY: [u8; PAGE as usize] = [0; PAGE as usize];
        let memory = self.instance.get_memory(&mut *self.store, name).expect("exported by Wizer").data(&*self.store);
        // A memory with no room for the stack is the private one, which each run starts afresh.
        if memory.len() < DATA_START {
            return contents(&[]);
        }
        self.pages = memory.len() as u64 / PAGE;
        let data = &memory[DATA_START..];
        let used = data.chunks(EMPTY.len()).rposition(|page| page != EMPTY).map_or(0, |last| last + 1);
        contents(&data[..used * EMPTY.len()]);
    }
}

/// Empties every function that start-up cannot reach by direct calls, and the function table.
fn keep_only_start_up(wasm: &[u8]) -> Rewritten {
    let functions = Outline::read(wasm)?;
    let mut reached = vec![false; functions.defined.len()];
    let mut pending = vec![functions.export(PREPARE)?, functions.export("fuelrun_stack_grew")?];
    while let Some(index) = pending.pop() {
        let Some(index) = index.checked_sub(functions.imported) else { continue };
        if !std::mem::replace(&mut reached[index as usize], true) {
            for operator in functions.defined[index as usize].body.get_operators_reader()? {
                if let Operator::Call { function_index } = operator? {
                    pending.push(function_index);
                }
            }
        }
    }
    let mut stub = Function::new([]);
    stub.instructions().unreachable().end();
    rebuild(wasm, |payload, module| {
        if let Payload::CodeSectionStart { .. } = payload {
            let mut code = CodeSection::new();
            for (function, reached) in functions.defined.iter().zip(&reached) {
                if *reached {
                    code.raw(function.body.as_bytes())
                } else {
                    code.function(&stub)
                };
            }
            module.section(&code);
        }
        Ok(matches!(payload, Payload::CodeSectionStart { .. } | Payload::ElementSection(_)))
    })
}
