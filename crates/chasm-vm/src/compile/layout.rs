//! Puts the blocks in a row: turns edges' arguments into moves, and uses as few jumps as it can.

use ahash::AHashMap;
use chasm_ir::BlockId;
use smallvec::smallvec;

use super::choose::list;
use super::{Argument, Block, Edge, Exit, Located};
use crate::code::operands::{Operand, Out, Register, Target};
use crate::code::{Instruction, for_each_operand, steps};

/// A block this short is copied in place of a jump to it. That also moves a `while` loop's test to its bottom.
const LONGEST_COPIED: usize = 3;

/// `spare` is a register that no value has.
pub fn lay_out(mut blocks: Vec<Block>, order: &[BlockId], spare: u32) -> Vec<Located> {
    let mut row = Vec::with_capacity(order.len());
    for &id in order {
        row.push(id.index());
        for index in 0..blocks[id.index()].edges.len() {
            let edge = &blocks[id.index()].edges[index];
            let (target, mut body) =
                (edge.target, moves(&blocks[edge.target.index()].parameters, &edge.arguments, spare));
            if matches!(blocks[id.index()].exit, Exit::Jump) {
                blocks[id.index()].body.append(&mut body);
            } else if !body.is_empty() {
                blocks[id.index()].edges[index].target = BlockId::new(blocks.len());
                row.push(blocks.len());
                blocks.push(Block {
                    body,
                    exit: Exit::Jump,
                    edges: smallvec![Edge { target, arguments: smallvec![] }],
                    ..Block::default()
                });
            }
        }
    }
    skip_empty_blocks(&mut blocks, &mut row);

    let mut instructions = Vec::with_capacity(blocks.iter().map(|block| block.body.len() + 1).sum());
    let mut starts = vec![0; blocks.len()];
    for (position, &index) in row.iter().enumerate() {
        starts[index] = instructions.len() as i32;
        // A long block is never copied, so its instructions can simply be taken.
        if blocks[index].body.len() > LONGEST_COPIED {
            instructions.append(&mut blocks[index].body);
            blocks[index].is_taken = true;
        }
        write_block(&blocks, index, row.get(position + 1).copied(), true, &mut instructions);
    }
    for (instruction, _) in &mut instructions {
        retarget(&mut **instruction, |block| starts[block]);
    }
    instructions
}

fn retarget(instruction: &mut dyn Instruction, new: impl Fn(usize) -> i32) {
    for_each_operand(instruction, |operand| {
        if let Operand::Target(target) = operand {
            *target = new(*target as usize);
        }
    });
}

fn skip_empty_blocks(blocks: &mut [Block], row: &mut Vec<usize>) {
    let mut destination: Vec<usize> = (0..blocks.len()).collect();
    let mut is_passed = vec![false; blocks.len()];
    // Only forwards, so that an empty endless loop stays a loop.
    for &index in row[1..].iter().rev() {
        if let (Block { exit: Exit::Jump, edges, .. }, true) = (&blocks[index], blocks[index].body.is_empty())
            && is_passed[edges[0].target.index()]
        {
            destination[index] = destination[edges[0].target.index()];
        }
        is_passed[index] = true;
    }
    row.retain(|&index| destination[index] == index);
    blocks
        .iter_mut()
        .flat_map(|block| &mut block.edges)
        .for_each(|edge| edge.target = BlockId::new(destination[edge.target.index()]));
}

fn write_block(blocks: &[Block], index: usize, next: Option<usize>, may_copy: bool, instructions: &mut Vec<Located>) {
    let block = &blocks[index];
    instructions.extend(block.body.iter().map(|(instruction, site)| (instruction.duplicate(), *site)));
    let target = |edge: usize| block.edges[edge].target.index();
    let onward = match &block.exit {
        Exit::Leave => return,
        Exit::Jump => target(0),
        Exit::Switch(switch) => {
            let mut switch = switch.duplicate();
            retarget(&mut *switch, |edge| target(edge) as i32);
            return instructions.push((switch, None));
        }
        Exit::Branch(condition) => {
            let taken = usize::from(next == Some(target(0)));
            instructions.push((condition.jump_if(taken == 0, Target(target(taken) as i32)), None));
            target(1 - taken)
        }
    };
    let is_short =
        !blocks[onward].is_taken && blocks[onward].body.len() <= LONGEST_COPIED && blocks[onward].edges.len() <= 2;
    if next == Some(onward) {
        return;
    }
    if may_copy && is_short {
        write_block(blocks, onward, next, false, instructions);
    } else {
        instructions.push((Box::new(steps::Jump { target: Target(onward as i32) }), None));
    }
}

/// The moves that give the parameters their arguments as if all at once.
fn moves(parameters: &[u32], arguments: &[Argument], spare: u32) -> Vec<Located> {
    let (mut pending, mut constants) = (Vec::new(), Vec::new());
    for (&to, &argument) in parameters.iter().zip(arguments) {
        match argument {
            Argument::Register(from) if from.0 == to => {}
            Argument::Register(from) => pending.push((to, from.0)),
            _ => constants.push((argument.moved_to(Out(to)), None)),
        }
    }
    if pending.is_empty() {
        return constants;
    }
    let ordered = order_moves(&pending, spare).into_iter().map(|(to, from)| (Out(to), Register(from))).collect();
    constants.insert(
        0,
        (list!(ordered, [1, 2, 3, 4], |moves| Box::new(steps::Moves { moves }) as Box<dyn Instruction>), None),
    );
    constants
}

/// A register is only overwritten once nothing still has to read it. What then remains is cycles.
fn order_moves(moves: &[(u32, u32)], spare: u32) -> Vec<(u32, u32)> {
    let mut sources: AHashMap<u32, u32> = moves.iter().copied().collect();
    let mut readers: AHashMap<u32, usize> = AHashMap::new();
    moves.iter().for_each(|&(_, from)| *readers.entry(from).or_default() += 1);
    let mut ordered = Vec::with_capacity(moves.len());
    for &(mut to, _) in moves {
        while readers.get(&to).is_none_or(|&count| count == 0)
            && let Some(from) = sources.remove(&to)
        {
            ordered.push((to, from));
            readers.entry(from).and_modify(|count| *count -= 1);
            to = from;
        }
    }
    for &(first, _) in moves.iter() {
        if sources.contains_key(&first) {
            ordered.push((spare, first));
        }
        let mut to = first;
        while let Some(from) = sources.remove(&to) {
            ordered.push((to, if from == first { spare } else { from }));
            to = from;
        }
    }
    ordered
}
