//! Turns the error that ended a guest into its ending.

use wasmtime::{ThrownException, Trap, WasmBacktrace};

use super::host::Host;
use crate::Result;
use crate::exec::Ending;

/// Why the host ended a guest.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("{self:?}")]
pub(super) enum Stop {
    Exit(i32),
    /// With one of the causes that `runtimes/c/src/host.h` numbers.
    Failed(u32),
    StackOverflow,
    Overslept,
    MemoryLimit,
    OutputLimit,
    Deadlock,
    Backstop,
}

/// Fails if the error is the machine's and not the guest's.
pub(super) fn ending(error: wasmtime::Error, host: &Host, stderr: &str) -> Result<Ending> {
    let mut function = error.downcast_ref().and_then(culprit);
    let last_line = |marker| stderr.lines().rev().find(|line| line.contains(marker)).unwrap_or_default();
    let cause = match (error.downcast_ref(), error.downcast_ref()) {
        (Some(Stop::Exit(status)), _) => return Ok(Ending::of_status(*status, host.explanation.clone())),
        (Some(Stop::MemoryLimit | Stop::Failed(2)), _) => return Ok(Ending::MemoryLimit),
        (Some(Stop::Overslept), _) => return Ok(Ending::Overslept),
        (Some(Stop::OutputLimit), _) => return Ok(Ending::OutputLimit),
        (Some(Stop::Deadlock), _) => return Ok(Ending::Deadlock),
        (Some(Stop::Backstop), _) => return Ok(Ending::Backstop),
        (_, Some(Trap::OutOfFuel)) => return Ok(Ending::TimeLimit),
        (Some(Stop::StackOverflow), _) | (_, Some(Trap::StackOverflow)) => "stack overflow".into(),
        (Some(Stop::Failed(1)), _) => {
            let message = last_line(": Assertion `");
            let (place, condition) = message.split_once(": Assertion ").unwrap_or_default();
            format!(
                "assertion {}` failed at {}",
                condition.trim_end_matches("' failed."),
                place.split(": ").next().unwrap_or(place)
            )
        }
        (Some(Stop::Failed(3)), _) => {
            function.clone_from(&host.thrower);
            let kind = last_line("terminate called after").split('\'').nth(1).unwrap_or("of unknown type");
            format!("uncaught exception {kind}")
        }
        (Some(Stop::Failed(4)), _) => {
            "a thread waits for another, but the sandbox runs them one by one; use --native".into()
        }
        (Some(Stop::Failed(5)), _) => {
            let (_, panic) = stderr.rsplit_once(" panicked at ").unwrap_or_default();
            format!("panic at {}", panic.lines().take(2).collect::<Vec<_>>().join(" "))
        }
        (Some(Stop::Failed(6)), _) => "a timer's signal, which has no handler".into(),
        (Some(Stop::Failed(_)), _) => "aborted".into(),
        (_, Some(trap)) => describe(trap),
        _ if error.is::<ThrownException>() => "uncaught exception".into(),
        _ if error.is::<wiggle::GuestError>() => "a system call with an invalid argument".into(),
        _ => return Err(error.into()),
    };
    let cause: String = cause.chars().take(300).collect();
    Ok(Ending::Crash(match function {
        Some(function) => format!("{cause}, in {function}"),
        None => cause,
    }))
}

fn describe(trap: &Trap) -> String {
    match trap {
        Trap::MemoryOutOfBounds => "invalid memory access (a null or wild pointer)",
        Trap::IntegerDivisionByZero => "integer division by zero",
        Trap::IntegerOverflow => "integer overflow in a division",
        Trap::UnreachableCodeReached => "trap: unreachable code, as after undefined behaviour",
        Trap::IndirectCallToNull | Trap::TableOutOfBounds | Trap::BadSignature => {
            "call through an invalid function pointer"
        }
        other => return other.to_string(),
    }
    .into()
}

/// The innermost function that is the program's own, and not its library's.
pub(super) fn culprit(backtrace: &WasmBacktrace) -> Option<String> {
    const LIBRARIES: &[&str] = &["std::", "core::", "alloc::", "__gnu", "operator new", "operator delete", "runtime."];
    const FUNCTIONS: &[&str] = &[
        "abort",
        "raise",
        "allocate_slowly",
        "construct_and_run",
        "merge_into_bin",
        "memcpy",
        "memmove",
        "memset",
        "memcmp",
        "strlen",
    ];
    backtrace.frames().iter().filter_map(|frame| frame.func_name()).find_map(|name| {
        let name = name.replace("(anonymous namespace)::", "");
        let name = name.split('(').next().unwrap_or_default();
        if ["__original_main", "__main_argc_argv", "__main_void", "__fuelrun_main"].contains(&name) {
            return Some("main".into());
        }
        // A template's name comes after its return type, and before its arguments.
        let plain = name.trim_start_matches('<').split('<').next().unwrap_or_default();
        let is_library = plain.starts_with('_')
            || FUNCTIONS.contains(&plain)
            || LIBRARIES.iter().any(|prefix| plain.contains(prefix));
        let without_rust_hash =
            name.rsplit_once("::h").filter(|(_, hash)| hash.len() == 16).map_or(name, |(name, _)| name);
        (!is_library).then(|| without_rust_hash.chars().take(100).collect())
    })
}
