//! Moves what is the same on every turn out of loops.

use chasm_types::SlotKind;
use chasm_types::arithmetic::Comparison;
use smallvec::smallvec;

use crate::effects::{Effects, Memory};
use crate::flow::Flow;
use crate::{Block, BlockId, Constant, Edge, Exit, ExitKind, Function, Instruction, Op, Place, SiteId, Value};

/// How much may be moved out of the parts of a loop that do not always run. Each costs time even if it never would have.
const MOST_SPECULATED: usize = 24;

/// For each loop's header, what the whole loop may write.
pub fn loop_writes(function: &Function, flow: &Flow, effects: &Effects) -> Vec<Memory> {
    let mut writes = vec![Memory::NONE; function.blocks.len()];
    for (index, block) in function.blocks.iter().enumerate().rev() {
        let Some(header) = flow.loop_of[index] else { continue };
        writes[header.index()] |= effects.block_writes(block);
        if let Some(outer) = flow.outer_loop[index] {
            writes[outer.index()] = writes[outer.index()] | writes[index];
        }
    }
    writes
}

pub fn hoist(function: &mut Function, effects: &Effects) {
    if !function.has_loops() {
        return;
    }
    add_preheaders(function);
    let flow = Flow::new(function);
    let (writes, members) = (loop_writes(function, &flow, effects), flow.loop_members());
    let mut home = homes(function);
    // Inner loops first: what leaves one lands in the loop around it, and may leave that too.
    for header in (0..function.blocks.len()).rev().map(BlockId::new).filter(|&block| flow.is_header(block)) {
        let (preheader, writes) = (flow.dominator[header.index()], writes[header.index()]);
        let mut hoisting = Hoisting { header, preheader, writes, effects, home: &mut home, speculated: 0 };
        let others = members[header.index()].iter().filter(|&&member| !flow.is_header(member));
        [header].iter().chain(others).for_each(|&block| hoisting.hoist_from(block, function));
    }
    super::carry::carry_stores(function, &flow, &home, effects);
    function.order_blocks();
}

/// The work on one loop.
struct Hoisting<'a> {
    header: BlockId,
    preheader: BlockId,
    writes: Memory,
    effects: &'a Effects,
    home: &'a mut [BlockId],
    speculated: usize,
}

impl Hoisting<'_> {
    fn hoist_from(&mut self, block: BlockId, function: &mut Function) {
        let is_header = block == self.header;
        // Until something else has had an effect, the header's checks would be the first thing to happen anyway.
        let mut is_first = is_header;
        let mut checked_here = Vec::new();
        for instruction in std::mem::take(&mut function.blocks[block.index()].body) {
            let is_harmless = function.is_harmless(&instruction);
            let can_run_early = is_first
                || is_header && is_checked_before(&instruction, &checked_here)
                || is_harmless && is_cheap(instruction.op) && self.speculated < MOST_SPECULATED;
            let moves = can_run_early && self.is_invariant(&instruction);
            if moves {
                self.speculated += usize::from(!is_header);
                instruction.results().for_each(|result| self.home[result.index()] = self.preheader);
            } else if let Op::CheckIndex(_) = instruction.op {
                checked_here.push(instruction.arguments[0]);
            }
            is_first &= moves || is_harmless;
            function.blocks[if moves { self.preheader } else { block }.index()].body.push(instruction);
        }
    }

    fn is_invariant(&self, instruction: &Instruction) -> bool {
        self.effects.reads(instruction.op).is_some_and(|read| !read.overlaps(self.writes))
            // The loop's own blocks all come after its header, and whatever else it can see comes before.
            && instruction.arguments.iter().all(|argument| self.home[argument.index()] < self.header)
    }
}

/// A load in the header is safe before the loop too, unless its array is checked on the way.
fn is_checked_before(instruction: &Instruction, checked_here: &[Value]) -> bool {
    matches!(instruction.op, Op::LoadElement(_))
        && checked_here.len() < MOST_SPECULATED
        && !checked_here.contains(&instruction.arguments[0])
}

/// Whether it is worth doing in case it is needed. A load is not, since its index may only be in range later.
/// Those that pass must also bear the empty string of an unused payload in place of their container.
fn is_cheap(op: Op) -> bool {
    use Op::*;
    !matches!(op, LoadElement(_) | Builtin(..) | TextEqual | TextLess | FindEntry(_) | FlatCell | FlatNeighbours)
}

/// The block that defines each value.
pub fn homes(function: &Function) -> Vec<BlockId> {
    let mut homes = vec![BlockId(0); function.value_count()];
    for (index, block) in function.blocks.iter().enumerate() {
        block.definitions().for_each(|value| homes[value.index()] = BlockId::new(index));
    }
    homes
}

/// Loads an element before a loop, which gets a new preheader. If the index is out of range the value is 0, and the loop
/// faults before using it.
pub fn load_if_in_range(
    function: &mut Function,
    preheader: &mut BlockId,
    place: Place,
    [container, index]: [Value; 2],
    kind: SlotKind,
) -> Value {
    let mut add = |op, arguments, kind| function.new_instruction(op, arguments, [kind], SiteId(0));
    let length = add(Op::Length(place.container), smallvec![container], SlotKind::Int);
    let is_inside = add(Op::Compare(Comparison::Below), smallvec![index, length.result()], SlotKind::Int);
    let load = add(Op::LoadElement(place), smallvec![container, index], kind);
    let (value, zero) = (function.new_value(kind), function.new_constant(kind, Constant::Scalar(0)));
    let exit = std::mem::take(&mut function.blocks[preheader.index()].exit);
    let joined = function.new_block(Block { parameters: smallvec![value], body: Vec::new(), exit });
    let exit = Exit::jump(Edge { target: joined, arguments: smallvec![load.result()] });
    let loading = function.new_block(Block { parameters: smallvec![], body: vec![load], exit });
    let block = &mut function.blocks[std::mem::replace(preheader, joined).index()];
    block.exit = Exit {
        kind: ExitKind::Branch,
        arguments: smallvec![is_inside.result()],
        edges: smallvec![Edge::bare(loading), Edge { target: joined, arguments: smallvec![zero] }],
    };
    block.body.extend([length, is_inside]);
    value
}

/// Gives each loop one way in, through a block that goes nowhere else.
pub fn add_preheaders(function: &mut Function) {
    for (header, predecessors) in function.predecessors().iter().enumerate() {
        let (entries, latches) = predecessors.split_at(predecessors.partition_point(|block| block.index() < header));
        if latches.is_empty() || matches!(entries, [only] if function.blocks[only.index()].exit.kind == ExitKind::Jump)
        {
            continue;
        }
        let parameters = function.blocks[header].parameters.clone();
        let parameters: crate::Values =
            parameters.iter().map(|&parameter| function.new_value(function.kind(parameter))).collect();
        let exit = Exit::jump(Edge { target: BlockId::new(header), arguments: parameters.clone() });
        let preheader = function.new_block(Block { parameters, body: Vec::new(), exit });
        for entry in entries {
            let edges = function.blocks[entry.index()].exit.edges.iter_mut();
            edges.filter(|edge| edge.target.index() == header).for_each(|edge| edge.target = preheader);
        }
    }
    function.order_blocks();
}
