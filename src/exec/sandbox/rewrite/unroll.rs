//! Repeats the bodies of small loops.
//!
//! wasmtime checks the fuel at the head of each loop, by a branch around a call. The call is never
//! made, but values are spilled for it in every iteration, which doubles the time of a tight loop.

use wasmparser::{BlockType, Operator};

use super::flow::Step;
use super::kind::Kind;

/// A loop's body is repeated until it has about this many operators.
const UNROLLED_SIZE: usize = 200;
const MOST_COPIES: usize = 4;

pub(super) fn unroll<'a>(steps: &[Step<'a>]) -> Vec<Step<'a>> {
    let (mut unrolled, mut rest) = (Vec::with_capacity(2 * steps.len()), steps);
    let added = |operator| Step { is_free: true, ..Step::new(operator) };
    let (block, jump) =
        (Operator::Block { blockty: BlockType::Empty }, |relative_depth| Operator::Br { relative_depth });
    while let Some((step, after)) = rest.split_first() {
        rest = after;
        let is_loop = step.operator == Operator::Loop { blockty: BlockType::Empty };
        let Some(body) = is_loop.then(|| small_body(after)).flatten() else {
            unrolled.push(step.clone());
            continue;
        };
        rest = &after[body.len() + 1..];
        unrolled.extend([added(block.clone()), step.clone()]);
        // Each copy is a block: to go round again is to leave it, and to run off its end is to leave the loop.
        for _ in 0..(UNROLLED_SIZE / body.len()).clamp(1, MOST_COPIES) {
            unrolled.push(added(block.clone()));
            let mut depth = 0;
            for mut step in body.iter().cloned() {
                match &mut step.operator {
                    Operator::Br { relative_depth } | Operator::BrIf { relative_depth } if *relative_depth > depth => {
                        *relative_depth += 2;
                    }
                    Operator::Block { .. } | Operator::If { .. } => depth += 1,
                    Operator::End => depth -= 1,
                    _ => {}
                }
                unrolled.push(step);
            }
            unrolled.extend([jump(2), Operator::End].map(added));
        }
        unrolled.extend([jump(0), Operator::End, Operator::End].map(added));
    }
    unrolled
}

/// The steps up to a loop's end, if they are few and hold no loop and no call.
fn small_body<'a, 'b>(steps: &'b [Step<'a>]) -> Option<&'b [Step<'a>]> {
    let mut depth = 0;
    for (size, step) in steps.iter().take(UNROLLED_SIZE / 2).enumerate() {
        match step.operator {
            Operator::End if depth == 0 => return (size > 0).then(|| &steps[..size]),
            Operator::End => depth -= 1,
            Operator::Block { .. } | Operator::If { .. } => depth += 1,
            Operator::Loop { .. } | Operator::TryTable { .. } => return None,
            _ if matches!(step.traits.kind, Kind::Switch | Kind::Call | Kind::IndirectCall | Kind::Bulk) => {
                return None;
            }
            _ => {}
        }
    }
    None
}
