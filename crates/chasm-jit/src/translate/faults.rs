//! The cold paths. Each check has a small block of its own, and all lead to one that records the fault and returns.

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, Value};

use super::Translator;
use crate::support::{self, Trap};

#[derive(Default)]
pub struct Faults {
    /// Each with its code and its values.
    pending: Vec<(Block, i64, [Option<Value>; 2])>,
}

impl Translator<'_, '_> {
    pub(super) fn fault_if(&mut self, condition: Value, trap: Trap, values: &[Value]) {
        let (cold, next) = (self.builder.create_block(), self.builder.create_block());
        self.builder.ins().brif(condition, cold, &[], next, &[]);
        self.builder.switch_to_block(next);
        self.faults.pending.push((
            cold,
            support::fault_code(trap, self.site),
            [values.first().copied(), values.get(1).copied()],
        ));
    }

    /// Faults if a call has returned a `Stop`.
    pub(super) fn fault_on(&mut self, stop: Value) {
        self.fault_if(stop, Trap::Returned, &[stop]);
    }

    pub(super) fn finish_faults(&mut self) {
        if self.faults.pending.is_empty() {
            return;
        }
        let common = self.builder.create_block();
        let details = [(); 3].map(|()| self.builder.append_block_param(common, I64));
        for (cold, code, values) in std::mem::take(&mut self.faults.pending) {
            self.builder.set_cold_block(cold);
            self.builder.switch_to_block(cold);
            let code = self.int(code);
            self.builder
                .ins()
                .jump(common, &[code, values[0].unwrap_or(code), values[1].unwrap_or(code)].map(BlockArg::from));
        }
        self.builder.set_cold_block(common);
        self.builder.switch_to_block(common);
        let context = self.builder.ins().get_pinned_reg(I64);
        self.call_support(support::record_fault as *const (), &[context, details[0], details[1], details[2]]);
        let mut results = vec![self.builder.ins().iconst(I32, 1)];
        results.extend(self.function.results.iter().map(|&kind| self.constant(kind, 0)));
        self.builder.ins().return_(&results);
    }
}
