//! Finds where a function's blocks and loops end.

use wasmparser::Operator;

use super::flow::Step;

/// For each step that opens a block, the one that closes it, and 0 for other steps.
pub(super) fn block_ends(steps: &[Step]) -> Vec<usize> {
    let (mut ends, mut open) = (vec![0; steps.len()], Vec::new());
    for (at, step) in steps.iter().enumerate() {
        match step.operator {
            Operator::Block { .. } | Operator::Loop { .. } | Operator::If { .. } | Operator::TryTable { .. } => {
                open.push(at);
            }
            Operator::End => {
                if let Some(start) = open.pop() {
                    ends[start] = at;
                }
            }
            _ => {}
        }
    }
    ends
}

/// For each step at which a loop of the source program starts, the loop's last step, and 0 for other steps.
pub(super) fn loop_ends(steps: &[Step], block_ends: &[usize]) -> Vec<usize> {
    let mut ends = vec![0; steps.len()];
    let mut has_seen_loop = false;
    for (at, step) in steps.iter().enumerate() {
        if !matches!(step.operator, Operator::Loop { .. }) {
            continue;
        }
        // Only a function's first loop is tried, which keeps the work linear.
        let jumps = if has_seen_loop { None } else { dispatched_jumps(steps, block_ends, at) };
        has_seen_loop = true;
        match jumps {
            Some(jumps) => {
                for Jump { from, to } in jumps.into_iter().filter(|jump| jump.to < jump.from) {
                    ends[to] = ends[to].max(from);
                }
            }
            None => ends[at] = block_ends[at],
        }
    }
    ends
}

struct Jump {
    from: usize,
    to: usize,
}

/// Go's compiler writes a function as one loop around a switch, and every jump sets the number of
/// its target and goes round that loop. If the loop at `start` is of that kind, these are its jumps.
fn dispatched_jumps(steps: &[Step], block_ends: &[usize], start: usize) -> Option<Vec<Jump>> {
    let cases = steps[start + 1..].iter().take_while(|step| matches!(step.operator, Operator::Block { .. })).count();
    let [selector, switch, ..] = &steps[start + 1 + cases..] else { return None };
    let (Operator::LocalGet { local_index: selector }, Operator::BrTable { targets }) =
        (&selector.operator, &switch.operator)
    else {
        return None;
    };
    let mut depths: Vec<u32> = targets.targets().collect::<Result<_, _>>().ok()?;
    depths.push(targets.default());

    let (mut jumps, mut depth) = (Vec::new(), 0);
    for at in start + 1..block_ends[start] {
        match steps[at].operator {
            Operator::End => depth -= 1,
            Operator::BrIf { relative_depth } if relative_depth == depth => return None,
            Operator::Br { relative_depth } if relative_depth == depth => {
                let Operator::I32Const { value } = steps[at - 2].operator else { return None };
                if steps[at - 1].operator != (Operator::LocalSet { local_index: *selector }) {
                    return None;
                }
                let case = *depths.get(value as usize).or(depths.last())? as usize;
                let block = start + cases.checked_sub(case).filter(|nesting| *nesting > 0)?;
                jumps.push(Jump { from: at, to: block_ends[block] });
            }
            _ if block_ends[at] > 0 => depth += 1,
            _ => {}
        }
    }
    (!jumps.is_empty()).then_some(jumps)
}
