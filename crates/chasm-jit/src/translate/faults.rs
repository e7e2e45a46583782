//! The cold paths. Each check has a small block of its own, and all lead to one that records the fault and returns.

use std::mem::offset_of;

use chasm_translate::{Context, Target, Trap, fault_code, fault_recorder};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};

use super::inspecting::Witness;
use super::{SLOT_BYTES, Translator};

#[derive(Default)]
pub struct Faults {
    /// Each with its code and its values.
    pending: Vec<(Block, i64, [Option<Value>; 2])>,
    witnesses: ahash::AHashMap<Block, Witness>,
}

impl Translator<'_, '_> {
    pub(super) fn branch_to_fault(&mut self, condition: Value, trap: Trap, values: &[Value]) {
        let (cold, next) = (self.builder.create_block(), self.builder.create_block());
        self.builder.ins().brif(condition, cold, &[], next, &[]);
        self.builder.switch_to_block(next);
        self.faults.witnesses.extend(self.inspecting.witness.clone().map(|witness| (cold, witness)));
        self.faults.pending.push((
            cold,
            fault_code(trap, self.site),
            [values.first().copied(), values.get(1).copied()],
        ));
    }

    pub(super) fn finish_faults(&mut self) {
        if self.faults.pending.is_empty() {
            return;
        }
        let common = self.builder.create_block();
        for (cold, code, values) in std::mem::take(&mut self.faults.pending) {
            self.builder.set_cold_block(cold);
            self.builder.switch_to_block(cold);
            // As block parameters, the values of all checks would share one place, which is often on the stack.
            let (context, code) = (self.builder.ins().get_pinned_reg(I64), self.int(code));
            for (value, index) in [code].into_iter().chain(values.into_iter().flatten()).zip(0..) {
                self.builder.ins().store(
                    MemFlagsData::trusted(),
                    value,
                    context,
                    offset_of!(Context, fault) as i32 + index * SLOT_BYTES,
                );
            }
            if let Some(witness) = self.faults.witnesses.remove(&cold) {
                self.record_witness(witness);
            }
            self.builder.ins().jump(common, &[]);
        }
        self.builder.set_cold_block(common);
        self.builder.switch_to_block(common);
        let context = self.builder.ins().get_pinned_reg(I64);
        self.call(fault_recorder(), &[context]);
        let mut results = vec![self.builder.ins().iconst(I32, 1)];
        results.extend(self.function.results.iter().map(|&kind| self.constant(kind, 0)));
        self.builder.ins().return_(&results);
    }
}
