//! Keeps the floats that a loop carries in registers.
//!
//! No float register survives a call. Cranelift's allocator splits a value's life at calls only twice, and then keeps it
//! on the stack everywhere, which makes `sum += x` four times slower. So where a loop that calls nothing meets code that
//! does, floats are copied, and the loop's own never live across a call.

use std::mem::offset_of;

use ahash::AHashMap;
use chasm_ir::flow::Flow;
use chasm_ir::{BlockId, Edge, Function, Instruction, Op};
use chasm_translate::Context;
use chasm_types::SlotKind;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, MemFlagsData, Value};

use super::Translator;

#[derive(Default)]
pub struct Accumulators {
    /// For each block, the header of the outermost loop around it that calls nothing. Empty if no block calls.
    quiet_loop: Vec<Option<BlockId>>,
    /// For a block that is such a loop's only way out, the loop's floats that are used after it.
    escaping: AHashMap<BlockId, Vec<chasm_ir::Value>>,
    /// Blocks still to be filled, each of which copies what its edge passes.
    pending: Vec<(Block, Edge)>,
}

impl Accumulators {
    pub fn new(function: &Function, flow: &Flow) -> Accumulators {
        let mut calls: Vec<bool> =
            function.blocks.iter().map(|block| block.body.iter().any(|one| may_call(function, one))).collect();
        if !calls.contains(&true) {
            return Accumulators::default();
        }
        let around = |block: usize| match flow.is_header(BlockId::new(block)) {
            true => flow.outer_loop[block],
            false => flow.loop_of[block],
        };
        for block in (0..calls.len()).rev() {
            around(block).into_iter().for_each(|header| calls[header.index()] |= calls[block]);
        }
        let mut quiet_loop: Vec<Option<BlockId>> = Vec::with_capacity(calls.len());
        for (block, calls) in calls.into_iter().enumerate() {
            let own = Some(BlockId::new(block)).filter(|&block| flow.is_header(block) && !calls);
            quiet_loop.push(around(block).and_then(|header| quiet_loop[header.index()]).or(own));
        }
        Accumulators { escaping: escaping(function, &quiet_loop), quiet_loop, pending: Vec::new() }
    }
}

/// Whether its code has a call that does not go through the keeper.
pub fn may_call(function: &Function, instruction: &Instruction) -> bool {
    match instruction.op {
        Op::StoreGlobal(_) | Op::StoreElement(_) => {
            instruction.arguments.last().is_some_and(|&value| function.kind(value) == SlotKind::Reference)
        }
        Op::Call(_) | Op::Builtin(..) | Op::Routine(..) | Op::FindEntry(_) | Op::Release => true,
        Op::Concatenate | Op::Append { .. } | Op::TextEqual | Op::TextLess => true,
        _ => false,
    }
}

fn escaping(function: &Function, quiet_loop: &[Option<BlockId>]) -> AHashMap<BlockId, Vec<chasm_ir::Value>> {
    let mut only_exit: AHashMap<BlockId, Option<BlockId>> = AHashMap::new();
    let mut homes = vec![None; function.value_count()];
    for (block, &home) in function.blocks.iter().zip(quiet_loop) {
        let Some(header) = home else { continue };
        let floats = block.definitions().filter(|&value| function.kind(value) == SlotKind::Float);
        floats.for_each(|value| homes[value.index()] = home);
        for edge in block.exit.edges.iter().filter(|edge| quiet_loop[edge.target.index()] != home) {
            only_exit.entry(header).or_insert(Some(edge.target)).take_if(|exit| *exit != edge.target);
        }
    }
    let mut escaping: AHashMap<BlockId, Vec<chasm_ir::Value>> = AHashMap::new();
    for (block, &here) in function.blocks.iter().zip(quiet_loop) {
        block.for_each_use(|value| {
            let home = homes[value.index()].take_if(|home| Some(*home) != here);
            if let Some(exit) = home.and_then(|header| *only_exit.get(&header)?) {
                escaping.entry(exit).or_default().push(value);
            }
        });
    }
    escaping
}

impl Translator<'_, '_> {
    /// The block to take instead of an edge that passes floats into or out of such a loop.
    pub(super) fn copying_block(&mut self, from: BlockId, edge: &Edge) -> Option<Block> {
        let quiet_loop = &self.accumulators.quiet_loop;
        let crosses = quiet_loop.get(from.index())? != quiet_loop.get(edge.target.index())?;
        (crosses && edge.arguments.iter().any(|&value| self.is_float_variable(value))).then_some(())?;
        let block = self.builder.create_block();
        self.accumulators.pending.push((block, edge.clone()));
        Some(block)
    }

    pub(super) fn fill_copying_blocks(&mut self) {
        while let Some((block, edge)) = self.accumulators.pending.pop() {
            self.builder.switch_to_block(block);
            let passed = |&value| if self.is_float_variable(value) { self.copy(value) } else { self.value(value) };
            let arguments: Vec<BlockArg> = edge.arguments.iter().map(passed).map(BlockArg::from).collect();
            self.builder.ins().jump(self.blocks[edge.target.index()], &arguments);
        }
    }

    /// At the top of a block.
    pub(super) fn copy_escaping(&mut self, block: BlockId) {
        for value in self.accumulators.escaping.remove(&block).unwrap_or_default() {
            let (copy, context) = (self.copy(value), self.builder.ins().get_pinned_reg(I64));
            // Cranelift computes a value where it is first used, which must be before any call.
            self.builder.ins().store(MemFlagsData::trusted(), copy, context, offset_of!(Context, rare_call) as i32);
            self.values[value.index()] = Some(copy);
        }
    }

    fn is_float_variable(&self, value: chasm_ir::Value) -> bool {
        self.function.kind(value) == SlotKind::Float && self.function.constant(value).is_none()
    }

    /// Adding minus zero changes no float, but Cranelift does not know that.
    fn copy(&mut self, value: chasm_ir::Value) -> Value {
        let (value, minus_zero) = (self.value(value), self.builder.ins().f64const(-0.0));
        self.builder.ins().fadd(value, minus_zero)
    }
}
