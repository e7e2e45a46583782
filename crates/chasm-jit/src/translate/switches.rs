//! Choosing among many blocks by an int.

use chasm_translate::Target;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{Block, BlockArg, Inst, InstBuilder, JumpTableData, Value};

use super::Translator;

/// Up to this many cases, a few comparisons are quicker than a jump through a table.
const MOST_COMPARED: usize = 8;

type Edge = (Block, Vec<BlockArg>);

impl Translator<'_, '_> {
    /// The edges are for `first` and the ints after it, and the last one for all others.
    pub(super) fn switch(&mut self, value: Value, first: i64, edges: &[Edge]) -> Inst {
        let index = self.plus(value, first.wrapping_neg());
        if edges.len() <= MOST_COMPARED {
            return self.bisect(index, 0, edges);
        }
        let last = self.int(edges.len() as i64 - 1);
        let index = self.builder.ins().umin(index, last);
        let index = self.builder.ins().ireduce(I32, index);
        let targets: Vec<_> =
            edges.iter().map(|(block, arguments)| self.builder.func.dfg.block_call(*block, arguments)).collect();
        let (default, cases) = targets.split_last().expect("a switch has a default");
        let table = self.builder.create_jump_table(JumpTableData::new(*default, cases));
        self.builder.ins().br_table(index, table)
    }

    /// `index` is at least `start`, which the first edge is for.
    fn bisect(&mut self, index: Value, start: usize, edges: &[Edge]) -> Inst {
        if let [(block, arguments)] = edges {
            return self.builder.ins().jump(*block, arguments);
        }
        let (lower, upper) = edges.split_at(edges.len() / 2);
        let (middle, blocks) = (start + lower.len(), [(); 2].map(|()| self.builder.create_block()));
        let limit = self.int(middle as i64);
        let is_lower = self.builder.ins().icmp(IntCC::UnsignedLessThan, index, limit);
        let branch = self.builder.ins().brif(is_lower, blocks[0], &[], blocks[1], &[]);
        for (block, start, edges) in [(blocks[0], start, lower), (blocks[1], middle, upper)] {
            self.builder.switch_to_block(block);
            self.bisect(index, start, edges);
        }
        branch
    }
}
