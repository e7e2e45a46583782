//! Which local each value is in, and for how long. An engine's first, quick compiler gives each local a place on its
//! small stack, so values share them.

use chasm_ir::flow::Flow;
use chasm_ir::{BlockId, Function, Value};

use crate::body::{Body, Operand};

pub struct Homes {
    pub of: Vec<Option<Operand>>,
    /// The locals that only the present instruction needs.
    pub temporaries: Vec<Operand>,
    /// Each value after the last position at which it is needed, latest first. Instructions and exits have positions.
    endings: Vec<(usize, Value)>,
    position: usize,
}

impl Homes {
    pub fn new(function: &Function, flow: &Flow, layout: &[BlockId]) -> Homes {
        let outermost = |block: BlockId| flow.loops_around(block).last();
        let (mut loop_ends, mut position) = (vec![0; function.blocks.len()], 0);
        for &id in layout {
            position += function.blocks[id.index()].body.len() + 1;
            outermost(id).into_iter().for_each(|header| loop_ends[header.index()] = position - 1);
        }
        // For each value, the block that it was first met in and its last position.
        let mut lives: Vec<Option<(BlockId, usize, Value)>> = vec![None; function.value_count()];
        let mut position = 0;
        for &id in layout {
            let block = &function.blocks[id.index()];
            // What comes from another block may be needed again on a loop's next turn.
            let loop_end = outermost(id).map_or(0, |header| loop_ends[header.index()]);
            let mut meet = |value: Value, position: usize| {
                let (first, last, _) = lives[value.index()].get_or_insert((id, position, value));
                *last = position.max(*last).max(if *first == id { 0 } else { loop_end });
            };
            block.parameters.iter().for_each(|&parameter| meet(parameter, position));
            for instruction in &block.body {
                let values = instruction.arguments.iter().copied().chain(instruction.results());
                values.for_each(|value| meet(value, position));
                position += 1;
            }
            let assigned = block.exit.edges.iter().flat_map(|edge| &function.blocks[edge.target.index()].parameters);
            block.exit.uses().chain(assigned.copied()).for_each(|value| meet(value, position));
            position += 1;
        }
        let mut endings: Vec<_> = lives.into_iter().flatten().map(|(_, last, value)| (last, value)).collect();
        endings.sort_unstable_by_key(|ending| std::cmp::Reverse(ending.0));
        Homes { of: vec![None; function.value_count()], temporaries: Vec::new(), endings, position: 0 }
    }

    /// After each instruction and each exit.
    pub fn advance(&mut self, body: &mut Body) {
        self.temporaries.drain(..).for_each(|local| body.free(local));
        while let Some((_, value)) = self.endings.pop_if(|ending| ending.0 <= self.position) {
            self.of[value.index()].take().into_iter().for_each(|home| body.free(home));
        }
        self.position += 1;
    }
}
