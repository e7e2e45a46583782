//! The places where a running program can move from the VM to machine code: the start of a function, and the top of
//! an outermost loop in a function that may never be called again.

use crate::flow::Flow;
use crate::{Block, BlockId, Edge, Exit, Function, FunctionId, Program, Values};

#[derive(Clone)]
pub struct Entry {
    pub function: FunctionId,
    pub block: BlockId,
    /// The block's parameters, then every other value that the rest of the function needs.
    pub values: Values,
}

impl Entry {
    pub fn at_start(function: FunctionId, program: &Program) -> Entry {
        Entry { function, block: BlockId(0), values: program.functions[function.index()].blocks[0].parameters.clone() }
    }

    /// The functions that must be compiled whole for it.
    pub fn roots(&self, program: &Program) -> Vec<FunctionId> {
        match self.block {
            BlockId(0) => vec![self.function],
            _ => program.functions[self.function.index()].resumed_at(self).callees().collect(),
        }
    }
}

/// The roots, and what they call outside loops.
pub fn run_once_with(roots: impl IntoIterator<Item = FunctionId>, program: &Program) -> Vec<FunctionId> {
    let mut is_visited = vec![false; program.functions.len()];
    let (mut pending, mut found) = (Vec::from_iter(roots), Vec::new());
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_visited[id.index()], true) {
            let function = &program.functions[id.index()];
            let blocks = function.blocks.iter().zip(Flow::new(function).loop_of).rev();
            pending.extend(blocks.filter(|(_, around)| around.is_none()).flat_map(|(block, _)| block.callees()));
            found.push(id);
        }
    }
    found
}

/// Each costs a pass over the rest of the function, so they stop when `budget` instructions are spent.
pub fn at_outermost_loops(id: FunctionId, function: &Function, budget: &mut usize) -> Vec<Entry> {
    let (flow, mut entries, mut rest) = (Flow::new(function), Vec::new(), 0);
    // Backwards, since the later a loop is, the less follows it.
    for (index, block) in function.blocks.iter().enumerate().rev() {
        rest += block.size();
        let header = BlockId::new(index);
        if flow.is_header(header) && flow.outer_loop[index].is_none() && rest <= *budget {
            *budget -= rest;
            entries.push(Entry { function: id, block: header, values: function.values_needed_at(header) });
        }
    }
    entries
}

impl Function {
    /// No edge leads from an outermost loop's header to an earlier block, so whatever is used from there on and is
    /// not defined there was defined before.
    fn values_needed_at(&self, header: BlockId) -> Values {
        let mut is_reached = vec![false; self.blocks.len()];
        let mut is_known = ahash::AHashSet::new();
        let mut needed = self.blocks[header.index()].parameters.clone();
        is_reached[header.index()] = true;
        for (index, block) in self.blocks.iter().enumerate().skip(header.index()) {
            if is_reached[index] {
                block.exit.edges.iter().for_each(|edge| is_reached[edge.target.index()] = true);
                is_known.extend(block.definitions());
                block.for_each_use(|value| {
                    needed.extend((self.constant(value).is_none() && is_known.insert(value)).then_some(value))
                });
            }
        }
        needed
    }

    /// What is left of the function at a loop's entry, as a function of that entry's values.
    pub fn resumed_at(&self, entry: &Entry) -> Function {
        let mut rest = self.clone();
        let mut parameters = entry.values.clone();
        let carried = self.blocks[entry.block.index()].parameters.len();
        parameters[..carried].iter_mut().for_each(|value| *value = rest.new_value(self.kind(*value)));
        let exit = Exit::jump(Edge { target: entry.block, arguments: parameters[..carried].into() });
        rest.blocks[0] = Block { parameters, body: Vec::new(), exit };
        rest.order_blocks();
        rest
    }
}
