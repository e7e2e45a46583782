//! What an innermost loop that calls nothing gets ready before it starts: the lengths and addresses of its arrays.

use ahash::{AHashMap, AHashSet};
use chasm_ir::flow::Flow;
use chasm_ir::{BlockId, Function, Op, Place};
use chasm_types::{Type, Types};
use cranelift_codegen::ir::Value;

use super::Translator;
use super::accumulators::may_call;

#[derive(Default)]
pub struct Loops {
    /// For each header, the arrays that neither move nor change their length in its loop.
    settled: AHashMap<BlockId, Vec<chasm_ir::Value>>,
    shapes: AHashMap<(BlockId, chasm_ir::Value), [Value; 2]>,
    /// The header of the innermost loop around the present block.
    pub current: Option<BlockId>,
}

impl Loops {
    pub fn new(function: &Function, flow: &Flow, types: &Types) -> Loops {
        let mut loops = Loops::default();
        for (header, members) in (0..).map(BlockId).zip(flow.loop_members()).filter(|one| flow.is_header(one.0)) {
            let blocks = || [&header].into_iter().chain(&members).map(|id| &function.blocks[id.index()]);
            let body = || blocks().flat_map(|block| &block.body);
            let ways_in = flow.predecessors[header.index()].iter().filter(|&&from| from < header).count();
            if ways_in != 1 || members.iter().any(|&id| flow.is_header(id)) || body().any(|one| may_call(function, one))
            {
                continue;
            }
            let resized =
                body().filter_map(|one| if let Op::Push(ty) | Op::Pop(ty) = one.op { Some(ty) } else { None });
            let resized: AHashSet<Type> = resized.collect();
            let arrays = body().filter_map(|access| match access.op {
                Op::CheckIndex(container)
                | Op::LoadElement(Place { container, .. })
                | Op::StoreElement(Place { container, .. }) => (types.as_instance(container).is_none()
                    && !resized.contains(&container))
                .then(|| access.arguments[0]),
                _ => None,
            });
            let mut passed_over: AHashSet<_> = blocks().flat_map(|block| block.definitions()).collect();
            loops.settled.insert(header, arrays.filter(|&array| passed_over.insert(array)).collect());
        }
        loops
    }

    pub fn shape(&self, array: chasm_ir::Value) -> Option<[Value; 2]> {
        self.shapes.get(&(self.current?, array)).copied()
    }
}

impl Translator<'_, '_> {
    /// At the end of a block. An array may be the empty string of an unused payload, whose head can be read as well.
    pub(super) fn prepare_loops_after(&mut self, block: BlockId) {
        for header in self.function.blocks[block.index()].exit.edges.iter().map(|edge| edge.target) {
            for array in self.loops.settled.remove(&header).unwrap_or_default() {
                let shape = [chasm_translate::length(self, array), chasm_translate::elements(self, array)];
                self.loops.shapes.insert((header, array), shape);
            }
        }
    }
}
