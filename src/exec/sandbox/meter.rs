//! What everything costs, in fuel. A simple arithmetic instruction is 4, so that a byte can be 1.

use wasmtime::OperatorCost;

/// Fuel differs between patch releases, so this is pinned exactly in Cargo.toml.
const WASMTIME: &str = "48.0.12";
/// Raised whenever a change to module rewriting or to the host calls alters fuel or memory.
pub const REVISION: u32 = 1;

/// A call that the kernel would answer without being entered, such as reading a clock.
pub(super) const QUICK_CALL: u64 = 3_000;
/// Any other call.
pub(super) const SYSTEM_CALL: u64 = 12_000;
/// Each byte that a call moves.
pub(super) const BYTE_MOVED: u64 = 4;
/// Each byte of entropy.
pub(super) const BYTE_DRAWN: u64 = 40;
/// Each byte by which the heap or the stack grows, for the page faults.
pub(super) const BYTE_GROWN: u64 = 8;
/// Throwing an exception.
pub(super) const THROW: u64 = 60_000;

/// Weighs an operator by its name in wasmparser.
fn weight(name: &str) -> u8 {
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let is_float = name.starts_with('F');
    match name {
        "Nop" | "Drop" | "Block" | "Loop" | "Unreachable" | "Else" | "End" | "TryTable" => 0,
        // Registers, immediates and conversions that a processor has no instruction for.
        _ if has(&["Local", "Const", "I32WrapI64", "I64ExtendI32U", "Reinterpret"]) => 0,
        "Br" | "Return" => 2,
        "BrIf" | "If" => 8,
        "BrTable" => 40,
        "Call" | "ReturnCall" => 40,
        "CallIndirect" | "ReturnCallIndirect" => 80,
        "MemoryCopy" | "MemoryFill" | "MemoryInit" | "MemoryGrow" | "Throw" | "ThrowRef" => 255,
        _ if has(&["Load", "Store"]) => 8,
        _ if has(&["Sqrt"]) => 120,
        _ if has(&["Div", "Rem"]) && is_float => 60,
        _ if has(&["Div", "Rem"]) => 36,
        _ if has(&["Mul"]) || is_float => 10,
        _ => 4,
    }
}

pub(super) fn operator_costs() -> OperatorCost {
    let mut costs = OperatorCost::new();
    macro_rules! weigh {
        ($(@$proposal:ident $name:ident $({ $($field:ident: $kind:ty),* })? => $visit:ident ($($arity:tt)*))*) => {
            $(costs.$name = weight(stringify!($name));)*
        };
    }
    wasmparser::for_each_operator!(weigh);
    costs
}

/// Names the engine and these costs.
pub fn name() -> String {
    let host = [QUICK_CALL, SYSTEM_CALL, BYTE_MOVED, BYTE_DRAWN, BYTE_GROWN, THROW];
    let costs = blake3::hash(format!("{REVISION} {host:?} {:?}", operator_costs()).as_bytes());
    format!("wasmtime-{WASMTIME} costs-{}", &costs.to_hex()[..8])
}
