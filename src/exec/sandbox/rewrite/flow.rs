//! Follows values through a function, to tell what each operator is likely to cost a processor.
//!
//! The same load is nearly free in a scan and slow when it chases a pointer, and the same branch is
//! free when it counts a loop and slow when it depends on data. This is a guess from one reading of
//! the code, which ignores where branches lead.

use wasmparser::{BlockType, Operator};

use super::kind::{Kind, Traits};
use super::loops;

/// What a miss counts as: one that others can overlap, one that the next waits for, and one whose
/// pointer is then followed.
const SCATTERED: u8 = 1;
const CHASED: u8 = 5;
const FOLLOWED: u8 = 10;

/// An operator, with what is known about it where it stands.
#[derive(Clone)]
pub(super) struct Step<'a> {
    pub operator: Operator<'a>,
    pub traits: Traits,
    /// What a branch, a selection or a load has to wait for.
    pub waits_for: Wait,
    /// The way of a branch that is probably the rarer, and so is the one that is mispredicted.
    pub surprise: Option<Way>,
    /// For the first load from an address that no prefetcher would foresee, how many misses one counts as.
    pub miss_weight: u8,
    /// Its last operand is an immediate.
    pub by_constant: bool,
    /// The bits of a NaN that it makes could be observed.
    pub nan_is_seen: bool,
    /// A jump that is the whole of its loop.
    pub spins: bool,
    /// It costs nothing: it was added here, or is part of a processor's addressing mode.
    pub is_free: bool,
    /// A store that could be the first to a page of static data.
    pub may_touch_new_page: bool,
}

/// One of the two ways out of a `br_if`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    /// To its label, which takes no values and lies outside the loop.
    LeavesLoop,
    /// On past the end of the loop.
    EndsLoop,
    /// On into what an ordering of two values guards, such as an update of the best so far.
    PassesTest,
}

/// What keeps a processor from running ahead.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wait {
    Nothing,
    /// A value that follows no stride.
    Arithmetic,
    /// A value that was just loaded; for a load, one that the iteration before loaded.
    Memory,
}

impl<'a> Step<'a> {
    pub fn new(operator: Operator<'a>) -> Self {
        let traits = Traits::of(&operator);
        Self {
            operator,
            traits,
            waits_for: Wait::Nothing,
            surprise: None,
            miss_weight: 0,
            by_constant: false,
            spins: false,
            nan_is_seen: false,
            is_free: false,
            may_touch_new_page: false,
        }
    }
}

/// The latest places in a value's ancestry at which something happened. A place is an index into
/// the steps plus 2, so 1 is the function's entry and 0 is never.
#[derive(Clone, Copy, Default)]
struct History {
    varies: usize,
    /// It changed by other than a fixed stride.
    jumps: usize,
    loaded: usize,
    /// It came round a loop from a load of the iteration before.
    chased: usize,
    /// A jumping value was scaled, as an index is.
    indexed: usize,
}

impl History {
    fn and(self, other: Self) -> Self {
        Self {
            varies: self.varies.max(other.varies),
            jumps: self.jumps.max(other.jumps),
            loaded: self.loaded.max(other.loaded),
            chased: self.chased.max(other.chased),
            indexed: self.indexed.max(other.indexed),
        }
    }

    fn unknown(place: usize) -> Self {
        Self { varies: place, jumps: place, ..Self::default() }
    }
}

#[derive(Clone, Copy, Default)]
struct Value {
    history: History,
    /// The same for values that differ by a constant, and so mostly share a cache line.
    identity: usize,
    /// The step whose result this is, if it has not been through a local.
    maker: Option<usize>,
    /// The shift among its maker's operands, if that is an addition.
    shift: Option<usize>,
    is_constant: bool,
    /// The scattered load that gave the pointer which this is, or is an offset from.
    source: Option<usize>,
}

/// Marks the steps of the function with this index.
pub(super) fn analyse(steps: &mut [Step], index: u32, locals: usize) {
    let ends = loops::block_ends(steps);
    let loop_ends = loops::loop_ends(steps, &ends);
    let mut flow = Flow { assignments: vec![Vec::new(); locals], ends, loop_ends, ..Flow::default() };
    for (at, step) in steps.iter().enumerate() {
        match step.operator {
            Operator::LocalSet { local_index } | Operator::LocalTee { local_index } => {
                flow.assignments[local_index as usize].push((at, Value::default()));
            }
            Operator::Call { function_index } => flow.is_recursive |= function_index == index,
            _ => {}
        }
    }
    // The first reading finds what each loop hands to its next iteration.
    for _ in 0..2 {
        flow.loaded_from = vec![None; steps.len() + 2 + locals];
        (0..steps.len()).for_each(|at| flow.read(steps, at));
    }
}

#[derive(Default)]
struct Flow {
    /// For each local, the steps that set it, with the value.
    assignments: Vec<Vec<(usize, Value)>>,
    /// For each step that opens a block, the one that closes it.
    ends: Vec<usize>,
    /// For each step at which a loop starts, its last one.
    loop_ends: Vec<usize>,
    /// The steps at which the blocks, and the loops, around the current one start.
    blocks: Vec<usize>,
    loops: Vec<usize>,
    /// Only the top of the operand stack: it is forgotten at each call and block.
    stack: Vec<Value>,
    /// The first scattered load from each address, by its identity.
    loaded_from: Vec<Option<usize>>,
    is_recursive: bool,
}

impl Flow {
    fn repeats(&self) -> bool {
        self.is_recursive || !self.loops.is_empty()
    }

    fn surprise(&self, steps: &[Step], at: usize) -> Option<Way> {
        use Operator::*;
        let BrIf { relative_depth } = steps[at].operator else { return None };
        let target = *self.blocks.iter().nth_back(relative_depth as usize)?;
        let test = self.stack.last().and_then(|condition| condition.maker).map(|maker| &steps[maker]);
        let orders = test.is_some_and(|test| test.traits.orders && !test.by_constant);
        match self.loops.last() {
            Some(&start) if target == start && self.ends[start] == at + 1 => Some(Way::EndsLoop),
            Some(&start) if target < start => {
                let takes_nothing = matches!(
                    steps[target].operator,
                    Block { blockty: BlockType::Empty } | Loop { blockty: BlockType::Empty }
                );
                takes_nothing.then_some(Way::LeavesLoop)
            }
            _ => (orders && steps[at].waits_for == Wait::Memory).then_some(Way::PassesTest),
        }
    }

    fn local(&self, index: u32, at: usize) -> Value {
        let assignments = &self.assignments[index as usize];
        let last_before = |place: usize| assignments[..assignments.partition_point(|(set, _)| *set < place)].last();
        let identity = self.ends.len() + 2 + index as usize;
        let is_set_since = |start: usize, place| last_before(place).filter(|(set, _)| *set > start);
        if let Some(&start) = self.loops.last()
            && is_set_since(start, at).is_none()
            && let Some((set, carried)) = is_set_since(start, self.loop_ends[start])
        {
            let (History { jumps, loaded, .. }, head) = (carried.history, start + 2);
            let if_since = |place: usize| if place >= head { head } else { 0 };
            let (jumps, loaded) = (if_since(jumps), if_since(loaded));
            let history = History { varies: head, jumps, loaded, chased: loaded, indexed: 0 };
            let source = last_before(at).and_then(|(_, first)| first.source);
            return Value { history, identity: set + 2, source, ..Value::default() };
        }
        last_before(at)
            .map_or(Value { history: History::unknown(1), identity, ..Value::default() }, |(_, value)| *value)
    }

    fn read(&mut self, steps: &mut [Step], at: usize) {
        use Operator::*;
        let (place, head) = (at + 2, self.loops.last().map_or(1, |start| start + 2));
        let unknown = Value { history: History::unknown(place), identity: place, ..Value::default() };
        self.blocks.pop_if(|start| self.ends[*start] == at);
        self.blocks.extend((self.ends[at] > 0).then_some(at));
        steps[at].spins =
            steps[at].operator == Br { relative_depth: 0 } && self.loops.last().is_some_and(|start| start + 1 == at);
        let Traits { kind, arity, .. } = steps[at].traits;
        if kind == Kind::Branch {
            let History { jumps, loaded, .. } = self.stack.last().unwrap_or(&unknown).history;
            steps[at].waits_for = match (self.repeats(), loaded >= head, jumps >= head) {
                (true, true, _) => Wait::Memory,
                (true, _, true) | (false, true, _) => Wait::Arithmetic,
                _ => Wait::Nothing,
            };
            steps[at].surprise = self.surprise(steps, at);
        }
        let Some((operands, results)) = arity.filter(|_| !kind.ends_straight_line()) else {
            self.stack.clear();
            while self.loops.pop_if(|start| self.loop_ends[*start] <= at).is_some() {}
            if self.loop_ends[at] > 0 {
                self.loops.push(at);
            }
            return;
        };
        let mut taken = [unknown; 4];
        let taken = &mut taken[..operands as usize];
        taken.iter_mut().rev().for_each(|operand| *operand = self.stack.pop().unwrap_or(unknown));
        let mut history = taken.iter().fold(History::default(), |history, operand| history.and(operand.history));
        let by_constant = taken.last().is_some_and(|operand| operand.is_constant);
        steps[at].by_constant = by_constant;
        let mut result = Value { identity: place, maker: Some(at), ..Value::default() };
        match steps[at].operator {
            LocalGet { local_index } => return self.stack.push(self.local(local_index, at)),
            LocalSet { local_index } | LocalTee { local_index } => {
                result = Value { maker: None, shift: None, is_constant: false, ..taken[0] };
                let assignments = &mut self.assignments[local_index as usize];
                let slot = assignments.partition_point(|(set, _)| *set < at);
                assignments[slot].1 = result;
            }
            I32Const { .. } | I64Const { .. } => result.is_constant = true,
            I32Add | I64Add | I32Sub | I64Sub => {
                result.identity = if by_constant { taken[0].identity } else { place };
                result.source = taken[0].source.or(taken[1].source);
                let is_shift = |maker: &usize| matches!(steps[*maker].operator, I32Shl | I64Shl);
                result.shift = taken.iter().filter_map(|operand| operand.maker).find(is_shift);
            }
            I32Shl | I64Shl | I32Mul | I64Mul => history.indexed = history.jumps,
            _ if kind == Kind::Load || kind == Kind::Store => {
                let address = taken[0];
                if let Some(sum) = address.maker.filter(|maker| matches!(steps[*maker].operator, I32Add | I64Add)) {
                    [Some(sum), address.shift].into_iter().flatten().for_each(|part| steps[part].is_free = true);
                }
                let History { varies, jumps, chased, indexed, .. } = address.history;
                // Elsewhere, most pointers are to objects that the caller has just used.
                let is_scattered = kind == Kind::Load && if self.repeats() { jumps } else { indexed } >= head;
                if let Some(source) = address.source.filter(|_| !is_scattered) {
                    // This access is not watched, but it is likely to miss when its pointer did.
                    steps[source].miss_weight = steps[source].miss_weight.max(FOLLOWED);
                }
                if kind == Kind::Load {
                    if is_scattered && *self.loaded_from[address.identity].get_or_insert(at) == at {
                        (steps[at].waits_for, steps[at].miss_weight) = match chased >= head {
                            true => (Wait::Memory, CHASED),
                            false => (Wait::Nothing, SCATTERED),
                        };
                    }
                    let is_pointer = is_scattered && matches!(steps[at].operator, I64Load { .. });
                    result.source = self.loaded_from[address.identity].filter(|_| is_pointer);
                    // What stays the same would have been loaded before the loop.
                    history = History { varies: place, jumps: varies, loaded: varies, indexed: 0, ..history };
                }
            }
            _ if kind == Kind::Select => {
                steps[at].waits_for = if taken[2].history.jumps >= head { Wait::Arithmetic } else { Wait::Nothing };
                history.jumps = history.varies;
            }
            // Comparisons, conversions, masks and shifts keep a stride recognisable.
            I32And | I64And | I32Xor | I64Xor | I32Or | I64Or | I32ShrU | I64ShrU if !by_constant => {
                history.jumps = history.varies;
            }
            _ if kind == Kind::Divide => history.jumps = history.varies,
            _ => {}
        }
        self.stack.extend(std::iter::repeat_n(Value { history, ..result }, results as usize));
    }
}
