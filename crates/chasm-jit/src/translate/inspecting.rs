//! What the code leaves for a profiler, and for a fault's list of locals.

use std::mem::offset_of;

use chasm_ir::inspection::{Callee, Detail};
use chasm_ir::{self as ir, SiteId};
use chasm_translate::{Context, Target, witness_recorder};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, SourceLoc, Value};

use super::{SLOT_BYTES, Translator};

/// Each with what it was at its instruction, unless it is a constant.
pub type Witness = Vec<(ir::Value, Option<Value>)>;

#[derive(Default)]
pub struct Inspecting {
    /// The latest, which also stands for the instructions that the optimiser has added.
    site: SiteId,
    callee: Callee,
    pub witness: Option<Witness>,
}

impl Translator<'_, '_> {
    /// Before the instruction at this position.
    pub(super) fn inspect(&mut self, block: &ir::Block, position: usize) {
        if self.unit.program.inspection.detail.has_locals() {
            let values = block.witness_of(position).map(|witness| witness.arguments.iter());
            self.inspecting.witness = values.map(|all| all.map(|&one| (one, self.values[one.index()])).collect());
            return;
        }
        let candidates = block.body[position..].iter().take(if position == 0 { usize::MAX } else { 1 });
        if let Some(located) = candidates.into_iter().find(|instruction| instruction.has_site()) {
            self.inspecting.site = located.site;
            self.builder.set_srcloc(SourceLoc::new(located.site.0));
        }
        self.inspecting.callee = Callee::of(block.body[position].op);
    }

    /// Before a call of anything but the script's own functions.
    pub(super) fn note_exit(&mut self) {
        if self.unit.program.inspection.detail == Detail::Places {
            let Inspecting { site, callee, .. } = self.inspecting;
            let (context, frame) = (self.builder.ins().get_pinned_reg(I64), self.builder.ins().get_frame_pointer(I64));
            let (exit, offset) = (self.int(i64::from(callee.0) << 32 | i64::from(site.0)), offset_of!(Context, exit));
            self.builder.ins().store(MemFlagsData::trusted(), frame, context, offset as i32);
            self.builder.ins().store(MemFlagsData::trusted(), exit, context, offset as i32 + SLOT_BYTES);
        }
    }

    /// On the way out of a fault.
    pub(super) fn record_witness(&mut self, witness: Witness) {
        let values: Vec<Value> = witness.into_iter().map(|(one, was)| was.unwrap_or_else(|| self.value(one))).collect();
        let (context, slots) = (self.builder.ins().get_pinned_reg(I64), self.stage(&values, 0));
        let count = self.int(values.len() as i64);
        self.call(witness_recorder(), &[context, slots, count]);
    }
}
