//! Recognises loops that count up to a limit.

use chasm_types::arithmetic::{Binary, Comparison};

use crate::flow::Flow;
use crate::{Block, BlockId, ExitKind, Function, Op, Value};

/// A nest of loops that makes fewer turns than this in all is over in milliseconds.
const FEW_TURNS: usize = 1 << 20;

/// A loop's counter, as the block that jumps back shows it: `next = counter + 1`, and go back if `next < end`.
pub(crate) struct Counter {
    /// Which of the header's parameters it is.
    pub position: usize,
    pub end: Value,
}

pub(crate) fn counter(header: &Block, latch: &Block, function: &Function) -> Option<Counter> {
    let defining = |value: Value| {
        latch
            .body
            .iter()
            .rev()
            .chain(&header.body)
            .find(|instruction| instruction.results().any(|result| result == value))
    };
    (latch.exit.kind == ExitKind::Branch).then_some(())?;
    let test = defining(latch.exit.arguments[0]).filter(|test| test.op == Op::Compare(Comparison::Less))?;
    let step = defining(test.arguments[0]).filter(|step| step.op == Op::Binary(Binary::Add))?;
    let position = header.parameters.iter().position(|&parameter| parameter == step.arguments[0])?;
    let is_carried = latch.exit.edges[0].arguments.get(position) == Some(&step.result());
    (is_carried && function.scalar(step.arguments[1]) == Some(1))
        .then_some(Counter { position, end: test.arguments[1] })
}

/// The most turns that a loop makes, if it counts from one constant to another.
pub(crate) fn turns(function: &Function, flow: &Flow, header: BlockId) -> Option<usize> {
    let &[entry, latch] = &flow.predecessors[header.index()][..] else { return None };
    let latch = &function.blocks[latch.index()];
    let counter =
        counter(&function.blocks[header.index()], latch, function).filter(|_| latch.exit.edges[0].target == header)?;
    let entering = function.blocks[entry.index()].exit.edges.iter().find(|edge| edge.target == header)?;
    let from = function.scalar(entering.arguments[counter.position])? as i64;
    (function.scalar(counter.end)? as i64).checked_sub(from)?.try_into().ok()
}

/// Whether each turn starts by indexing with the counter, and nothing grows. Such a loop is soon at the end of memory.
fn walks_one_container(
    function: &Function,
    flow: &Flow,
    header: BlockId,
    blocks: impl Iterator<Item = BlockId>,
) -> bool {
    let (top, mut latches) = (&function.blocks[header.index()], flow.latches(header));
    let (Some(latch), None) = (latches.next(), latches.next()) else { return false };
    let latch = &function.blocks[latch.index()];
    let Some(counter) = counter(top, latch, function).filter(|_| latch.exit.edges[0].target == header) else {
        return false;
    };
    let counter = top.parameters[counter.position];
    let is_invariant = |value: Value| top.definitions().all(|defined| defined != value);
    let mut rising = vec![counter];
    let indexes_with_counter =
        top.body.iter().take(64).any(|instruction| match (instruction.op, &instruction.arguments[..]) {
            (Op::Binary(Binary::Add), &[a, b])
                if [(a, b), (b, a)].iter().any(|&(a, b)| rising.contains(&a) && is_invariant(b)) =>
            {
                rising.push(instruction.result());
                false
            }
            (Op::CheckIndex(_) | Op::LoadElement(_) | Op::StoreElement(_) | Op::LoadByte, &[_, index, ..]) => {
                rising.contains(&index)
            }
            _ => false,
        });
    let mut instructions = blocks.flat_map(|block| &function.blocks[block.index()].body);
    indexes_with_counter
        && !instructions.any(|instruction| {
            matches!(
                instruction.op,
                Op::Push(_) | Op::Routine(..) | Op::Builtin(..) | Op::Concatenate | Op::Append { .. }
            )
        })
}

impl Flow {
    /// For each block, whether it is the header of a loop that must look out for an interrupt.
    pub fn loops_that_may_run_long(&self, function: &Function) -> Vec<bool> {
        // For each header, the most turns that a loop inside it makes without looking.
        let mut inner_turns = vec![1usize; function.blocks.len()];
        let members = self.loop_members();
        let mut may_run_long = vec![false; function.blocks.len()];
        for header in (0..function.blocks.len()).rev().map(BlockId::new).filter(|&block| self.is_header(block)) {
            let all_turns =
                turns(function, self, header).map(|turns| turns.saturating_mul(inner_turns[header.index()]));
            let all_turns = all_turns.or_else(|| {
                let is_innermost = members[header.index()].iter().all(|&member| !self.is_header(member));
                let blocks = || [header].into_iter().chain(members[header.index()].iter().copied());
                (is_innermost && walks_one_container(function, self, header, blocks())).then_some(FEW_TURNS)
            });
            match (all_turns.filter(|&turns| turns <= FEW_TURNS), self.outer_loop[header.index()]) {
                (Some(turns), Some(outer)) => inner_turns[outer.index()] = inner_turns[outer.index()].max(turns),
                (Some(_), None) => {}
                (None, _) => may_run_long[header.index()] = true,
            }
        }
        // A loop that calls cannot know how long a turn takes.
        for (index, _) in function.blocks.iter().enumerate().filter(|(_, block)| block.callees().next().is_some()) {
            self.loop_of[index].into_iter().for_each(|header| may_run_long[header.index()] = true);
        }
        may_run_long
    }
}
