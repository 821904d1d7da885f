//! Arguments, environment, entropy and exit.

use rand::Rng;
use wasmtime::Linker;

use super::{Answer, View, WASI, define_calls};
use crate::exec::sandbox::host::Host;
use crate::exec::sandbox::meter::{BYTE_DRAWN, QUICK_CALL, SYSTEM_CALL};
use crate::exec::sandbox::trap::Stop;

fn put_sizes(memory: &mut View, strings: &[String], count: u32, size: u32) -> Answer {
    memory.put_u32(count, strings.len())?;
    memory.put_u32(size, strings.iter().map(|string| string.len() + 1).sum())
}

fn put_strings(memory: &mut View, strings: &[String], mut list: u32, mut text: u32) -> Answer {
    for string in strings {
        memory.put_u32(list, text as usize)?;
        memory.put(text, &[string.as_bytes(), &[0]].concat())?;
        (list, text) = (list.saturating_add(4), text.saturating_add(string.len() as u32 + 1));
    }
    Ok(())
}

pub(super) fn define(linker: &mut Linker<Host>) -> wasmtime::Result<()> {
    define_calls! { linker, WASI, QUICK_CALL;
        args_sizes_get(call, count: u32, size: u32) { put_sizes(&mut call.memory, &call.host.arguments, count, size) }
        args_get(call, list: u32, text: u32) { put_strings(&mut call.memory, &call.host.arguments, list, text) }
        environ_sizes_get(call, count: u32, size: u32) { put_sizes(&mut call.memory, &call.host.environment, count, size) }
        environ_get(call, list: u32, text: u32) { put_strings(&mut call.memory, &call.host.environment, list, text) }
    }
    define_calls! { linker, WASI, SYSTEM_CALL;
        sched_yield(_call) { Ok(()) }
        random_get(call, out: u32, size: u32) {
            call.host.entropy().fill_bytes(call.memory.bytes(out, size)?);
            call.memory.wrote(out, size as usize);
            call.cost += u64::from(size) * BYTE_DRAWN;
            Ok(())
        }
    }
    linker.func_wrap(WASI, "proc_exit", |status: i32| -> wasmtime::Result<()> { Err(Stop::Exit(status).into()) })?;
    Ok(())
}
