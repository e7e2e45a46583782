//! Control flow: predecessors, dominators and loops.
//!
//! Blocks are kept in reverse postorder, and structured source only makes reducible graphs. So an edge goes back
//! exactly when it closes a loop, and one sweep finds the dominators (Cooper, Harvey and Kennedy, "A Simple, Fast
//! Dominance Algorithm").

use smallvec::SmallVec;

use crate::{BlockId, Function};

pub struct Flow {
    /// In ascending order, once for each edge.
    pub predecessors: Vec<SmallVec<[BlockId; 4]>>,
    /// The immediate one. The entry is its own.
    pub dominator: Vec<BlockId>,
    /// The header of the innermost loop that a block is in, which for a header is itself.
    pub loop_of: Vec<Option<BlockId>>,
    /// For a header, the header of the loop around its loop.
    pub outer_loop: Vec<Option<BlockId>>,
}

impl Function {
    /// Drops the blocks that cannot be reached and puts the others in reverse postorder.
    pub(crate) fn order_blocks(&mut self) {
        const UNSEEN: BlockId = BlockId(u32::MAX);
        let mut renumbered = vec![UNSEEN; self.blocks.len()];
        let mut postorder = Vec::with_capacity(self.blocks.len());
        let mut stack = vec![(0, self.blocks[0].exit.edges.len())];
        renumbered[0] = BlockId(0);
        while let Some((block, edges_left)) = stack.last_mut() {
            if *edges_left == 0 {
                postorder.push(*block);
                stack.pop();
                continue;
            }
            // Last edge first, so that the first edge's target ends up next to its source.
            *edges_left -= 1;
            let target = self.blocks[*block].exit.edges[*edges_left].target.index();
            if std::mem::replace(&mut renumbered[target], BlockId(0)) == UNSEEN {
                stack.push((target, self.blocks[target].exit.edges.len()));
            }
        }
        if postorder.iter().copied().eq((0..self.blocks.len()).rev()) {
            return;
        }
        postorder.iter().rev().enumerate().for_each(|(new, &old)| renumbered[old] = BlockId::new(new));
        self.blocks = postorder.iter().rev().map(|&old| std::mem::take(&mut self.blocks[old])).collect();
        let edges = self.blocks.iter_mut().flat_map(|block| &mut block.exit.edges);
        edges.for_each(|edge| edge.target = renumbered[edge.target.index()]);
    }

    pub fn has_loops(&self) -> bool {
        self.blocks
            .iter()
            .enumerate()
            .any(|(index, block)| block.exit.edges.iter().any(|edge| edge.target.index() <= index))
    }

    pub(crate) fn predecessors(&self) -> Vec<SmallVec<[BlockId; 4]>> {
        let mut predecessors = vec![SmallVec::new(); self.blocks.len()];
        for (index, block) in self.blocks.iter().enumerate() {
            block.exit.edges.iter().for_each(|edge| predecessors[edge.target.index()].push(BlockId::new(index)));
        }
        predecessors
    }
}

impl Flow {
    /// The function's blocks must be in order, as they are in a finished program.
    pub fn new(function: &Function) -> Flow {
        let count = function.blocks.len();
        let predecessors = function.predecessors();
        let mut dominator = vec![BlockId(0); count];
        for block in 1..count {
            let common = |mut a: BlockId, mut b: BlockId| {
                while a != b {
                    let later = if a > b { &mut a } else { &mut b };
                    *later = dominator[later.index()];
                }
                a
            };
            // From the last, so that a long `elsif` chain is climbed once and not once for each branch.
            let forward = predecessors[block].iter().rev().copied().filter(|predecessor| predecessor.index() < block);
            dominator[block] = forward.reduce(common).unwrap_or_default();
        }
        let mut flow = Flow { predecessors, dominator, loop_of: vec![None; count], outer_loop: vec![None; count] };
        let mut pending = Vec::new();
        for header in (0..count).rev().map(BlockId::new) {
            pending.extend(flow.latches(header));
            if !pending.is_empty() {
                flow.claim_loop(header, &mut pending);
            }
        }
        flow
    }

    /// Walks back from the latches. Inner loops have been found already, and are stepped over.
    fn claim_loop(&mut self, header: BlockId, pending: &mut Vec<BlockId>) {
        self.loop_of[header.index()] = Some(header);
        while let Some(block) = pending.pop() {
            let claimed = match self.loops_around(block).last() {
                None => {
                    self.loop_of[block.index()] = Some(header);
                    block
                }
                Some(inner) if inner != header => {
                    self.outer_loop[inner.index()] = Some(header);
                    inner
                }
                Some(_) => continue,
            };
            pending.extend(self.predecessors[claimed.index()].iter().filter(|&&predecessor| predecessor < claimed));
        }
    }

    /// The blocks that jump back to this one.
    pub fn latches(&self, header: BlockId) -> impl Iterator<Item = BlockId> {
        self.predecessors[header.index()].iter().copied().filter(move |&predecessor| predecessor >= header)
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self.loop_of[block.index()] == Some(block)
    }

    /// The headers of the loops that a block is in, innermost first.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.loop_of[block.index()], |header| self.outer_loop[header.index()])
    }

    pub fn is_inside(&self, block: BlockId, header: BlockId) -> bool {
        self.loops_around(block).any(|around| around == header)
    }

    /// For each header, the blocks directly in its loop and the headers of the loops directly inside it, in order.
    /// The entry's list has those outside every loop.
    pub fn loop_members(&self) -> Vec<Vec<BlockId>> {
        let mut members = vec![Vec::new(); self.dominator.len()];
        for block in (1..members.len()).map(BlockId::new) {
            let owner = if self.is_header(block) { &self.outer_loop } else { &self.loop_of };
            members[owner[block.index()].unwrap_or_default().index()].push(block);
        }
        members
    }

    /// All blocks, each loop's next to one another.
    pub fn layout(&self) -> Vec<BlockId> {
        let members = self.loop_members();
        let (mut layout, mut pending) = (Vec::with_capacity(members.len()), vec![BlockId(0)]);
        while let Some(block) = pending.pop() {
            layout.push(block);
            pending.extend(members[block.index()].iter().rev());
        }
        layout
    }
}
