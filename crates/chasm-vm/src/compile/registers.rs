//! Gives each value a register. There is no limit on those, so the aims are few moves and a small frame.
//!
//! A block's parameter shares a register with its arguments wherever their live ranges do not overlap, which makes
//! the move disappear. The resulting groups are then packed by a linear scan.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use chasm_ir::BlockId;
use chasm_ir::flow::Flow;
use chasm_ir::liveness::Liveness;

use super::{Argument, Block, Exit};
use crate::code::operands::Operand;

/// Each instruction reads at an even position and writes at the next.
type Position = u32;

#[derive(Clone, Default)]
struct Group {
    /// The value whose group this one has joined, or itself.
    leader: u32,
    start: Position,
    end: Position,
    /// From start to end, both included. Only filled in for values that pass along edges.
    pieces: BTreeMap<Position, Position>,
}

/// Rewrites the blocks, and returns how many registers they use. The function's parameters get the first ones.
pub fn assign(blocks: &mut [Block], values: usize, order: &[BlockId], flow: &Flow) -> u32 {
    let mut groups = live_ranges(blocks, values, order, flow);
    let mut pairs = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let depth = flow.loops_around(BlockId::new(index)).count();
        for edge in &block.edges {
            for (&parameter, argument) in blocks[edge.target.index()].parameters.iter().zip(&edge.arguments) {
                pairs.extend(argument.register().map(|argument| (Reverse(depth), parameter, argument)));
            }
        }
    }
    pairs.sort_by_key(|pair| pair.0);
    pairs.into_iter().for_each(|(_, parameter, argument)| try_to_join(&mut groups, parameter, argument));

    let parameters = blocks[0].parameters.iter().copied();
    let mut leaders: Vec<u32> = parameters.map(|parameter| leader(&mut groups, parameter)).collect();
    let parameter_count = leaders.len();
    leaders.extend(
        (0..values as u32).filter(|&value| groups[value as usize].leader == value && groups[value as usize].start > 0),
    );
    leaders[parameter_count..].sort_unstable_by_key(|&value| groups[value as usize].start);
    let (mut registers, mut count) = (vec![0; values], 0);
    let mut busy: BinaryHeap<Reverse<(Position, u32)>> = BinaryHeap::new();
    for value in leaders {
        let group = &groups[value as usize];
        let free = busy.peek().filter(|earliest| earliest.0.0 < group.start).map(|earliest| earliest.0.1);
        match free {
            Some(_) => _ = busy.pop(),
            None => count += 1,
        }
        registers[value as usize] = free.unwrap_or(count - 1);
        busy.push(Reverse((group.end, registers[value as usize])));
    }
    let mut rename = |value: &mut u32| *value = registers[leader(&mut groups, *value) as usize];
    for block in blocks {
        block.parameters.iter_mut().for_each(&mut rename);
        block.for_each_register(|_, value, _| rename(value));
    }
    count
}

fn live_ranges(blocks: &mut [Block], values: usize, order: &[BlockId], flow: &Flow) -> Vec<Group> {
    // Values that are never defined keep a start of 0, which is otherwise only the entry's.
    let mut groups: Vec<Group> = (0..values as u32).map(|leader| Group { leader, ..Group::default() }).collect();
    let mut bounds = vec![(0, 0); blocks.len()];
    let mut home = vec![BlockId(0); values];
    let mut is_passed = vec![false; values];
    // The reads that are not in the block of their definition. Those in it only move the group's end.
    let mut distant_reads: Vec<(u32, BlockId, Position)> = Vec::new();
    let mut next = 0;
    for &id in order {
        let (block, first) = (&mut blocks[id.index()], next);
        for &parameter in &block.parameters {
            let group = &mut groups[parameter as usize];
            (group.start, group.end, home[parameter as usize], is_passed[parameter as usize]) =
                (first, first, id, true);
        }
        block
            .edges
            .iter()
            .flat_map(|edge| &edge.arguments)
            .filter_map(Argument::register)
            .for_each(|value| is_passed[value as usize] = true);
        next = first + 2 * (block.body.len() as Position + 3);
        bounds[id.index()] = (first, next - 1);
        block.for_each_register(|index, &mut value, is_written| {
            let (group, position) = (&mut groups[value as usize], first + 2 * (index as Position + 1));
            if is_written {
                (group.start, group.end, home[value as usize]) = (position + 1, position + 1, id);
            } else if home[value as usize] == id {
                group.end = position;
            } else {
                distant_reads.push((value, id, position));
            }
        });
    }
    for (group, _) in groups.iter_mut().zip(&is_passed).filter(|(_, is_passed)| **is_passed) {
        group.pieces.insert(group.start, group.end);
    }
    distant_reads.sort_unstable();
    let mut liveness = Liveness::new(&flow.predecessors);
    let mut loop_ends: Vec<Position> = bounds.iter().map(|bounds| bounds.1).collect();
    for &block in order {
        flow.loops_around(block).for_each(|header| loop_ends[header.index()] = bounds[block.index()].1);
    }
    for reads in distant_reads.chunk_by(|a, b| a.0 == b.0) {
        let value = reads[0].0 as usize;
        let group = &mut groups[value];
        for &(_, block, position) in reads {
            // A value from outside a loop is needed until the loop is over.
            let entered = flow.loops_around(block).take_while(|header| bounds[header.index()].0 > group.start).last();
            group.end = group.end.max(entered.map_or(position, |header| loop_ends[header.index()]));
        }
        if is_passed[value] {
            liveness.explore(home[value], reads.iter().map(|read| read.1));
            let piece = |&block: &BlockId| {
                let (first, last) = bounds[block.index()];
                let last_read = || reads[reads.partition_point(|read| read.1 <= block) - 1].2;
                (
                    if block == home[value] { group.start } else { first },
                    if liveness.is_live_out(block) { last } else { last_read() },
                )
            };
            group.pieces = liveness.blocks().iter().map(piece).collect();
        }
    }
    groups
}

fn leader(groups: &mut [Group], mut value: u32) -> u32 {
    while groups[value as usize].leader != value {
        groups[value as usize].leader = groups[groups[value as usize].leader as usize].leader;
        value = groups[value as usize].leader;
    }
    value
}

fn try_to_join(groups: &mut [Group], a: u32, b: u32) {
    let (a, b) = (leader(groups, a) as usize, leader(groups, b) as usize);
    let Ok([mut small, mut large]) = groups.get_disjoint_mut([a, b]) else { return };
    if small.pieces.len() > large.pieces.len() {
        std::mem::swap(&mut small, &mut large);
    }
    let overlaps = |(&start, &end): (&Position, &Position)| {
        large.pieces.range(..=end).next_back().is_some_and(|(_, &last)| last >= start)
    };
    if !small.pieces.iter().any(overlaps) {
        large.pieces.extend(std::mem::take(&mut small.pieces));
        (large.start, large.end, small.leader) = (large.start.min(small.start), large.end.max(small.end), large.leader);
    }
}

impl Argument {
    fn register(&self) -> Option<u32> {
        if let Argument::Register(register) = self { Some(register.0) } else { None }
    }
}

impl Block {
    /// Visits each register with the index of its instruction and whether it is written. The exit follows the
    /// body, and the edges follow the exit.
    fn for_each_register(&mut self, mut visit: impl FnMut(usize, &mut u32, bool)) {
        let mut on_operand = |index, operand: Operand| match operand {
            Operand::Read(register) => visit(index, register, false),
            Operand::Write(register) => visit(index, register, true),
            _ => {}
        };
        for (index, (instruction, _)) in self.body.iter_mut().enumerate() {
            instruction.operands(&mut |operand| on_operand(index, operand));
        }
        let index = self.body.len();
        match &mut self.exit {
            Exit::Branch(condition) => condition.operands(&mut |operand| on_operand(index, operand)),
            Exit::Switch(switch) => switch.operands(&mut |operand| on_operand(index, operand)),
            Exit::Leave | Exit::Jump => {}
        }
        for argument in self.edges.iter_mut().flat_map(|edge| &mut edge.arguments) {
            if let Argument::Register(register) = argument {
                on_operand(index + 1, Operand::Read(&mut register.0));
            }
        }
    }
}
