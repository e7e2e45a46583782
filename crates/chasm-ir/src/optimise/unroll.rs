//! Unrolls small loops that always make the same few turns, such as those over a cell's neighbours.

use super::copy::copy_blocks;
use crate::flow::Flow;
use crate::{Block, BlockId, Exit, Function, counted};

const MOST_TURNS: usize = 8;
/// In instructions.
const LARGEST_UNROLLED: usize = 240;

/// Unrolls innermost loops that run often, and says whether there were any.
pub fn unroll(function: &mut Function, is_hot: bool, budget: &mut usize) -> bool {
    if !function.has_loops() {
        return false;
    }
    let flow = Flow::new(function);
    let before = *budget;
    for (header, members) in
        flow.loop_members().iter().enumerate().map(|(index, members)| (BlockId::new(index), members))
    {
        let &[entry, latch] = &flow.predecessors[header.index()][..] else { continue };
        let is_repeated = is_hot || flow.outer_loop[header.index()].is_some();
        if !flow.is_header(header) || !is_repeated || members.iter().any(|&member| flow.is_header(member)) {
            continue;
        }
        let blocks: Vec<BlockId> = [header].into_iter().chain(members.iter().copied()).collect();
        let size: usize = blocks.iter().map(|block| function.blocks[block.index()].size()).sum();
        let edges = || blocks.iter().flat_map(|block| &function.blocks[block.index()].exit.edges);
        // With the only exit at the bottom, whatever follows the loop sees just the last turn's values.
        if let Some(turns) = counted::turns(function, &flow, header).filter(|turns| (1..=MOST_TURNS).contains(turns))
            && size * turns <= LARGEST_UNROLLED.min(*budget)
            && edges().filter(|edge| blocks.binary_search(&edge.target).is_err()).count() == 1
            && blocks.binary_search(&function.blocks[latch.index()].exit.edges[1].target).is_err()
        {
            *budget -= size * turns;
            peel(function, &blocks, entry, latch, turns);
        }
    }
    *budget < before
}

/// Puts copies for all turns but the last in front of the loop, and makes the loop itself that last turn.
fn peel(function: &mut Function, blocks: &[BlockId], entry: BlockId, latch: BlockId, turns: usize) {
    let header = blocks[0];
    let exit = &mut function.blocks[latch.index()].exit;
    let leave = Exit::jump(exit.edges[1].clone());
    *exit = Exit::jump(exit.edges[0].clone());
    let originals: Vec<Block> = blocks.iter().map(|block| function.blocks[block.index()].clone()).collect();
    function.blocks[latch.index()].exit = leave;
    let mut next_turn = header;
    for _ in 1..turns {
        let first = function.blocks.len();
        copy_blocks(function, None, &originals);
        for edge in function.blocks[first..].iter_mut().flat_map(|block| &mut block.exit.edges) {
            let position = blocks.partition_point(|&block| block < edge.target);
            edge.target = if edge.target == header { next_turn } else { BlockId::new(first + position) };
        }
        next_turn = BlockId::new(first);
    }
    let entering = function.blocks[entry.index()].exit.edges.iter_mut().filter(|edge| edge.target == header);
    entering.for_each(|edge| edge.target = next_turn);
}
