//! Refuses a module that would be too much work to compile.
//!
//! Cranelift runs in this process and cannot be stopped, so its work is bounded beforehand.

use wasmparser::{Operator, Parser, Payload};

use super::{Outline, Rewritten, Unusable};
use crate::exec::sandbox::engine::LARGEST_TABLE;

const LARGEST_MODULE: usize = 64 << 20;
const MOST_CODE: usize = 16 << 20;
const LARGEST_FUNCTION: usize = 2 << 20;
const MOST_FUNCTIONS: usize = 50_000;
/// Building SSA form takes time and memory in proportion to a function's locals times its blocks.
const MOST_LOCALS_TIMES_BLOCKS: u64 = 200_000_000;

/// Checks the stated limits, and that nothing runs before the meter does.
pub fn check_limits(wasm: &[u8]) -> Rewritten<()> {
    let at_most = |count: usize, limit: usize, what: &str| {
        if count <= limit {
            Ok(())
        } else {
            Err(Unusable(format!("the module is too large: {count} {what}, and the limit is {limit}")))
        }
    };
    if Parser::is_component(wasm) {
        return Err(Unusable("it is a component; build it as a WASI preview 1 command".into()));
    }
    let mut size = wasm.len();
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            // An array with one element set, such as `int a[30000000] = {1}`, is nearly all zeros.
            Payload::DataSection(segments) => {
                for segment in segments {
                    let bytes = segment?.data;
                    size -=
                        bytes.len() - super::data::non_zero_parts(bytes).iter().map(|part| part.len()).sum::<usize>();
                }
            }
            Payload::StartSection { .. } => {
                return Err(Unusable("it has a start section; build it as a WASI preview 1 command".into()));
            }
            Payload::CodeSectionStart { size, count, .. } => {
                at_most(size as usize, MOST_CODE, "bytes of code")?;
                at_most(count as usize, MOST_FUNCTIONS, "functions")?;
            }
            Payload::TableSection(tables) => {
                at_most(tables.count() as usize, 1, "tables")?;
                for table in tables {
                    at_most(table?.ty.initial as usize, LARGEST_TABLE, "table elements")?;
                }
            }
            _ => {}
        }
    }
    at_most(size, LARGEST_MODULE, "bytes")?;
    let mut tangle = 0;
    for super::Function { signature, body, .. } in Outline::read(wasm)?.defined {
        at_most(body.as_bytes().len(), LARGEST_FUNCTION, "bytes in one function")?;
        let mut locals = signature.params().len() as u64;
        for group in body.get_locals_reader()? {
            locals += u64::from(group?.0);
        }
        for operator in body.get_operators_reader()? {
            if matches!(operator?, Operator::End | Operator::BrIf { .. }) {
                tangle += locals;
            }
        }
        at_most(tangle as usize, MOST_LOCALS_TIMES_BLOCKS as usize, "locals times blocks")?;
    }
    Ok(())
}
