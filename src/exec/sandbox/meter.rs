//! What everything costs, in fuel. 11 is about a processor's cycle.
//!
//! The prices are fitted to `benches/programs/fit` and judged on `benches/programs/check`.

use wasm_encoder::{HeapType, InstructionSink};
use wasmtime::OperatorCost;

/// Fuel differs between patch releases, so this is pinned exactly in Cargo.toml.
const WASMTIME: &str = "48.0.12";
/// Raised whenever a change to module rewriting or to the host calls alters fuel or memory.
const REVISION: u32 = 3;

/// The prices of operators. `rewrite::price` says which applies where.
#[derive(Debug)]
pub(super) struct Prices {
    pub integer: u32,
    pub vector: u32,
    pub multiply: u32,
    pub divide: u32,
    /// A compiler makes multiplications of it.
    pub divide_by_constant: u32,
    pub narrow_divide_by_constant: u32,
    pub float: u32,
    /// Any other operation on `long double`.
    pub long_float: u32,
    /// With the branch that follows, which is mostly a bisection's.
    pub long_comparison: u32,
    /// Also a square root.
    pub float_divide: u32,
    pub load: u32,
    pub scattered_load: u32,
    /// A load that the next iteration waits for.
    pub chased_load: u32,
    pub store: u32,
    pub select: u32,
    pub select_on_data: u32,
    pub jump: u32,
    pub branch: u32,
    /// With the mispredictions that such a branch has on average.
    pub branch_on_arithmetic: u32,
    pub branch_on_memory: u32,
    /// One whose rarer way is known, and pays for the misprediction.
    pub one_sided_branch_on_memory: u32,
    pub branch_in_interpreter: u32,
    pub misprediction: u32,
    /// The end of a counted loop, which is often foreseen.
    pub counted_exit: u32,
    pub switch: u32,
    pub call: u32,
    pub indirect_call: u32,
    /// Besides 1 for each byte.
    pub bulk: u32,
}

pub(super) const PRICES: Prices = Prices {
    integer: 2,
    vector: 11,
    multiply: 8,
    divide: 112,
    divide_by_constant: 34,
    narrow_divide_by_constant: 18,
    float: 4,
    long_float: 7,
    long_comparison: 150,
    float_divide: 54,
    load: 2,
    scattered_load: 9,
    chased_load: 44,
    store: 3,
    select: 3,
    select_on_data: 12,
    jump: 2,
    branch: 4,
    branch_on_arithmetic: 22,
    branch_on_memory: 52,
    one_sided_branch_on_memory: 12,
    branch_in_interpreter: 8,
    misprediction: 128,
    counted_exit: 32,
    switch: 38,
    call: 38,
    indirect_call: 74,
    bulk: 256,
};

/// A load that misses the cache while others go on.
pub(super) const MISS: u32 = 290;
/// About the same time at Go's rate, which is higher since its WebAssembly is so long-winded.
pub(super) const GO_MISS: u32 = 3 * MISS;
/// The model of the cache follows one line in this many.
pub(super) const SAMPLING: u32 = 64;
/// A call that the kernel would answer without being entered, such as reading a clock.
pub(super) const QUICK_CALL: u64 = 3_000;
/// Any other call.
pub(super) const SYSTEM_CALL: u64 = 12_000;
/// Each byte that a call moves.
pub(super) const BYTE_MOVED: u64 = 4;
/// Each byte of entropy.
pub(super) const BYTE_DRAWN: u64 = 40;
/// Each byte by which the memory in use grows, for the page faults.
pub(super) const BYTE_GROWN: u64 = 10;
/// Throwing an exception.
pub(super) const THROW: u64 = 60_000;

/// An operator's price depends on where it stands, which wasmtime's table cannot express. So the
/// table weighs only four operators that compile to nothing, and each stretch of code is given as
/// many of those as it costs. These are the weights of `drop`, `ref.null`, `ref.is_null` and `nop`.
const MARKERS: [u8; 4] = [1, 7, 56, 255];

pub(super) fn operator_costs() -> OperatorCost {
    let mut costs = OperatorCost::new();
    macro_rules! clear {
        ($(@$proposal:ident $name:ident $({ $($field:ident: $kind:ty),* })? => $visit:ident ($($arity:tt)*))*) => {
            $(costs.$name = 0;)*
        };
    }
    wasmparser::for_each_operator!(clear);
    [costs.Drop, costs.RefNull, costs.RefIsNull, costs.Nop] = MARKERS;
    costs
}

/// Writes markers that cost `fuel` together, and leave the stack as it is.
pub(super) fn write_charge(code: &mut InstructionSink, fuel: u32) {
    let [drop, null, is_null, nop] = MARKERS.map(u32::from);
    let mut left = fuel;
    let mut repeat = |weight: u32, write: fn(&mut InstructionSink)| {
        (0..left / weight).for_each(|_| write(code));
        left %= weight;
    };
    repeat(nop, |code| _ = code.nop());
    repeat(null + is_null + drop, |code| _ = code.ref_null(HeapType::FUNC).ref_is_null().drop());
    repeat(null + drop, |code| _ = code.ref_null(HeapType::FUNC).drop());
    repeat(drop, |code| _ = code.i32_const(0).drop());
}

/// Names the engine and these costs.
pub fn name() -> String {
    let host = [QUICK_CALL, SYSTEM_CALL, BYTE_MOVED, BYTE_DRAWN, BYTE_GROWN, THROW];
    let costs =
        blake3::hash(format!("{REVISION} {MISS} {GO_MISS} {SAMPLING} {host:?} {PRICES:?} {MARKERS:?}").as_bytes());
    format!("wasmtime-{WASMTIME} costs-{}", &costs.to_hex()[..8])
}
