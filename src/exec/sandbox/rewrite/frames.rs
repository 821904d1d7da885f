//! Accounts for the stack that recursion takes.
//!
//! Return addresses and scalar locals live on wasmtime's own stack, where the size of a frame depends
//! on the code generator. So each function that can recurse is given a size from its locals alone,
//! and moves the guest's stack pointer by that much while it runs. The depth at which a run fails
//! is then the same everywhere, and comes long before wasmtime's stack ends.

use std::collections::HashMap;

use petgraph::graph::{DiGraph, NodeIndex};
use wasm_encoder::{BlockType, ValType};
use wasmparser::{FuncType, Operator};

use super::body::{Body, Scratch};
use super::counters::{Counter, Counters};
use super::{Outline, Rewritten};

/// The linker makes the stack pointer the first global.
pub(super) const STACK_POINTER: u32 = 0;
/// A return address and a saved frame pointer.
const LINKAGE: u64 = 16;
const STACK_ALIGNMENT: u64 = 16;

/// How a module's stack is watched.
#[derive(Clone, Copy)]
pub(super) enum Stack {
    /// A lowered module moves its real stack pointer, and tells the host of each new depth through
    /// the function with this index.
    Reported(u32),
    /// Any other module moves a counter, and traps at a floor that the host has set.
    Bounded,
}

impl Stack {
    fn pointer(self, counters: &Counters) -> u32 {
        match self {
            Self::Reported(_) => STACK_POINTER,
            Self::Bounded => counters.global(Counter::FramePointer),
        }
    }

    /// Makes the value on the operand stack the stack pointer, and accounts for it if it is the lowest yet.
    pub fn write_lowering(self, body: &mut Body, counters: &Counters) {
        let (lowered, mark) = (body.local(Scratch::I64), counters.global(Counter::StackMark));
        body.code().local_tee(lowered).global_set(self.pointer(counters));
        body.code().local_get(lowered).global_get(mark).i64_lt_s();
        let code = &mut body.rarely();
        match self {
            Self::Reported(report) => {
                code.local_get(lowered).call(report).global_set(mark);
            }
            Self::Bounded => {
                code.local_get(lowered).global_set(mark);
                code.local_get(lowered).global_get(counters.global(Counter::FrameFloor)).i64_lt_s();
                code.if_(BlockType::Empty).unreachable().end();
            }
        }
        code.end();
    }
}

/// The frame of one function that is accounted for.
pub(super) struct Frame {
    stack: Stack,
    counters: Counters,
    size: i64,
    /// An exception skips the exits of the functions that it unwinds. A compiler restores its own
    /// stack pointer where it catches one, but knows nothing of our counter.
    restores_before_calls: bool,
}

impl Frame {
    /// `variables` are the types of the parameters and locals, each with how many there are.
    pub fn new(stack: Stack, counters: Counters, variables: &[(u32, ValType)], catches: bool) -> Self {
        // A compiler keeps few variables that are not live at once, and natively each of those is
        // spilled or displaces a register that must be saved.
        let bytes = |(count, kind): &(u32, ValType)| u64::from(*count) * if *kind == ValType::V128 { 16 } else { 8 };
        let size = (LINKAGE + variables.iter().map(bytes).sum::<u64>()).next_multiple_of(STACK_ALIGNMENT);
        Self { stack, counters, size: size as i64, restores_before_calls: catches && matches!(stack, Stack::Bounded) }
    }

    /// Takes the frame, and opens a block around the function's code, so that a branch out of the
    /// function comes to [`Self::write_end`].
    pub fn write_start(&self, body: &mut Body, results: BlockType) {
        let entry = body.local(Scratch::EntryPointer);
        body.code().global_get(self.stack.pointer(&self.counters)).local_tee(entry).i64_const(self.size).i64_sub();
        self.stack.write_lowering(body, &self.counters);
        body.code().block(results);
    }

    /// Writes what has to come before an operator of the function.
    pub fn write_before(&self, body: &mut Body, operator: &Operator) {
        match operator {
            Operator::Return | Operator::ReturnCall { .. } | Operator::ReturnCallIndirect { .. } => {
                self.write_release(body);
            }
            Operator::Call { .. } | Operator::CallIndirect { .. } if self.restores_before_calls => {
                let entry = body.local(Scratch::EntryPointer);
                let pointer = self.stack.pointer(&self.counters);
                body.code().local_get(entry).i64_const(self.size).i64_sub().global_set(pointer);
            }
            _ => {}
        }
    }

    /// Ends the function, whose own last `end` has closed the block around its code.
    pub fn write_end(&self, body: &mut Body) {
        self.write_release(body);
        body.code().end();
    }

    fn write_release(&self, body: &mut Body) {
        let entry = body.local(Scratch::EntryPointer);
        body.code().local_get(entry).global_set(self.stack.pointer(&self.counters));
    }
}

/// For each function that a module defines, whether it can be called again before it returns.
pub(super) fn find_recursive(outline: &Outline) -> Rewritten<Vec<bool>> {
    // The first nodes are the functions. An indirect call leads to a node for its signature, and on
    // from there to each function of that signature whose address is taken.
    let function_count = outline.imported + outline.defined.len() as u32;
    let mut signature_nodes: HashMap<&FuncType, u32> = HashMap::new();
    for signature in &outline.types {
        let next = function_count + signature_nodes.len() as u32;
        signature_nodes.entry(signature).or_insert(next);
    }
    let mut edges = Vec::new();
    for (index, function) in (outline.imported..).zip(&outline.defined) {
        if outline.address_taken.contains(&index) {
            edges.push((signature_nodes[&function.signature], index));
        }
        for operator in function.body.get_operators_reader()? {
            match operator? {
                Operator::Call { function_index } | Operator::ReturnCall { function_index } => {
                    edges.push((index, function_index));
                }
                Operator::CallIndirect { type_index, .. } | Operator::ReturnCallIndirect { type_index, .. } => {
                    edges.push((index, signature_nodes[&outline.types[type_index as usize]]));
                }
                _ => {}
            }
        }
    }

    let calls = DiGraph::<(), ()>::from_edges(edges);
    let mut recursive = vec![false; outline.defined.len()];
    for component in petgraph::algo::kosaraju_scc(&calls) {
        let is_cycle = component.len() > 1 || calls.contains_edge(component[0], component[0]);
        let defined =
            component.into_iter().map(NodeIndex::index).flat_map(|node| node.checked_sub(outline.imported as usize));
        for index in defined.filter(|index| *index < outline.defined.len()) {
            recursive[index] = is_cycle;
        }
    }
    Ok(recursive)
}
