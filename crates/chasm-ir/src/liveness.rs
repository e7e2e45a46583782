//! Where one SSA value is live, found by walking back from its uses to its definition.

use smallvec::SmallVec;

use crate::BlockId;

/// Reused from value to value, so that each costs only the blocks that it is live in.
pub struct Liveness<'a> {
    predecessors: &'a [SmallVec<[BlockId; 4]>],
    /// Which walk last found the block live on entry, and on exit.
    marks: Vec<[u32; 2]>,
    walk: u32,
    /// The block of the definition, then every block that the value is live into.
    blocks: Vec<BlockId>,
}

impl<'a> Liveness<'a> {
    pub fn new(predecessors: &'a [SmallVec<[BlockId; 4]>]) -> Self {
        Liveness { predecessors, marks: vec![[0; 2]; predecessors.len()], walk: 0, blocks: Vec::new() }
    }

    pub fn explore(&mut self, defined_in: BlockId, used_in: impl Iterator<Item = BlockId>) {
        self.walk += 1;
        self.blocks.clear();
        self.blocks.push(defined_in);
        used_in.for_each(|block| self.enter(block));
        let mut next = 1;
        while let Some(block) = self.blocks.get(next) {
            for &predecessor in &self.predecessors[block.index()] {
                self.marks[predecessor.index()][1] = self.walk;
                self.enter(predecessor);
            }
            next += 1;
        }
    }

    fn enter(&mut self, block: BlockId) {
        if block != self.blocks[0] && !self.is_live_in(block) {
            self.marks[block.index()][0] = self.walk;
            self.blocks.push(block);
        }
    }

    /// The block of the definition, then every block that the value is live into.
    pub fn blocks(&self) -> &[BlockId] {
        &self.blocks
    }

    pub fn is_live_in(&self, block: BlockId) -> bool {
        self.marks[block.index()][0] == self.walk
    }

    pub fn is_live_out(&self, block: BlockId) -> bool {
        self.marks[block.index()][1] == self.walk
    }
}
