//! Recognises loops that count up to a limit.

use chasm_types::arithmetic::{Binary, Comparison};

use crate::flow::Flow;
use crate::{Block, BlockId, ExitKind, Function, Instruction, Op, Value};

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

/// Whether each turn moves an index on by a constant, or it counts up to a length. Such a loop is soon at the end of memory.
fn walks_one_container(function: &Function, flow: &Flow, header: BlockId, sources: &[Source]) -> bool {
    let (top, mut latches) = (&function.blocks[header.index()], flow.latches(header));
    let (Some(latch), None) = (latches.next(), latches.next()) else { return false };
    let bottom = &function.blocks[latch.index()];
    let back = bottom.exit.edges.iter().find(|edge| edge.target == header).expect("it is a latch");
    let made = |value: Value| sources[value.index()].1.map(|instruction| (instruction.op, &instruction.arguments[..]));
    let moves = |value: Value| {
        let next = top.parameters.iter().position(|&parameter| parameter == value).map(|at| back.arguments[at]);
        matches!(next.and_then(made), Some((Op::Binary(Binary::Add), &[same, step]))
            if same == value && function.scalar(step).is_some_and(|step| step != 0))
    };
    let without_offset = |&index: &Value| match made(index) {
        Some((Op::Binary(Binary::Add), &[a, b])) if sources[b.index()].0 < header => Some(a),
        Some((Op::Binary(Binary::Add), &[a, b])) if sources[a.index()].0 < header => Some(b),
        _ => None,
    };
    let always = std::iter::successors(Some(latch), |&block| (block != header).then(|| flow.dominator[block.index()]));
    let mut indices = always
        .flat_map(|block| &function.blocks[block.index()].body)
        .filter(|it| matches!(it.op, Op::CheckIndex(_) | Op::LoadElement(_) | Op::StoreElement(_) | Op::LoadByte))
        .map(|access| access.arguments[1]);
    let starts_within = |position: usize| {
        let ways_in = flow.predecessors[header.index()].iter().filter(|&&from| from < header);
        let mut edges = ways_in.flat_map(|from| &function.blocks[from.index()].exit.edges);
        edges.all(|edge| edge.target != header || function.scalar(edge.arguments[position]) == Some(0))
    };
    indices.any(|index| std::iter::successors(Some(index), without_offset).take(4).any(moves))
        || counter(top, bottom, function).is_some_and(|Counter { position, end }| {
            bottom.exit.edges[0].target == header
                && matches!(made(end), Some((Op::Length(_), _)))
                && starts_within(position)
        })
}

/// Where a value is defined, and by what instruction.
type Source<'a> = (BlockId, Option<&'a Instruction>);

impl Flow {
    /// For each block, whether it must look out for an interrupt.
    pub fn blocks_that_poll(&self, function: &Function) -> Vec<bool> {
        let mut sources: Vec<Source> = vec![(BlockId(0), None); function.value_count()];
        for (block, id) in function.blocks.iter().zip((0..).map(BlockId)) {
            block.parameters.iter().for_each(|parameter| sources[parameter.index()].0 = id);
            for instruction in &block.body {
                instruction.results().for_each(|result| sources[result.index()] = (id, Some(instruction)));
            }
        }
        // For each header, the most turns that a loop inside it makes without looking.
        let mut inner_turns = vec![1usize; function.blocks.len()];
        let members = self.loop_members();
        let mut polls = vec![false; function.blocks.len()];
        for header in (0..function.blocks.len()).rev().map(BlockId::new).filter(|&block| self.is_header(block)) {
            let all_turns =
                turns(function, self, header).map(|turns| turns.saturating_mul(inner_turns[header.index()]));
            let all_turns = all_turns.filter(|&turns| turns <= FEW_TURNS).or_else(|| {
                let is_innermost = members[header.index()].iter().all(|&member| !self.is_header(member));
                (is_innermost && walks_one_container(function, self, header, &sources)).then_some(FEW_TURNS)
            });
            match (all_turns, self.outer_loop[header.index()]) {
                (Some(turns), Some(outer)) => inner_turns[outer.index()] = inner_turns[outer.index()].max(turns),
                (Some(_), None) => {}
                (None, _) => polls[header.index()] = true,
            }
        }
        // A loop cannot know how long a call takes. Only the turns that make one pay for that.
        let may_take_long = |one: &Instruction| {
            matches!(one.op, Op::Call(_) | Op::Routine(..) | Op::Builtin(..) | Op::Concatenate | Op::Append { .. })
        };
        for (index, block) in function.blocks.iter().enumerate() {
            polls[index] |= self.loop_of[index].is_some_and(|header| !polls[header.index()])
                && block.body.iter().any(may_take_long);
        }
        polls
    }
}
