//! Calls that are seldom made, and so should not cost the code around them its registers.
//!
//! A plain call overwrites every float register and most others, and Cranelift then keeps values on the stack on the
//! usual path too. These calls go through the *keeper*, one function for the whole program that saves them all.

use std::mem::offset_of;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, Value};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::JITModule;
use cranelift_module::Module;

use super::Translator;
use super::calls::support_signature;
use crate::support::Context;

pub fn keeper_signature() -> ir::Signature {
    ir::Signature::new(CallConv::PreserveAll)
}

/// Makes the call that the context describes, with the runtime as the first argument.
pub fn keeper(module: &JITModule, into: &mut ir::Function, context: &mut FunctionBuilderContext) {
    let mut builder = FunctionBuilder::new(into, context);
    let block = builder.create_block();
    builder.switch_to_block(block);
    let context = builder.ins().get_pinned_reg(I64);
    let mut load = |offset: usize| builder.ins().load(I64, MemFlagsData::trusted(), context, offset as i32);
    let runtime = load(offset_of!(Context, runtime));
    let [function, a, b, c] = [0, 1, 2, 3].map(|index| load(word(index)));
    let signature = builder.import_signature(support_signature(module, I64, 4));
    let call = builder.ins().call_indirect(signature, function, &[runtime, a, b, c]);
    let result = builder.inst_results(call)[0];
    builder.ins().store(MemFlagsData::trusted(), result, context, word(0) as i32);
    builder.ins().return_(&[]);
    builder.seal_all_blocks();
    builder.finalize(module.target_config());
}

fn word(index: usize) -> usize {
    offset_of!(Context, rare_call) + index * size_of::<u64>()
}

impl Translator<'_, '_> {
    /// Like `call_runtime`, for up to three arguments.
    pub(super) fn call_rarely(&mut self, function: *const (), arguments: &[Value]) -> Value {
        let keeper = self.imported(self.unit.keeper);
        let (context, function) =
            (self.builder.ins().get_pinned_reg(I64), self.int(function.expose_provenance() as i64));
        for (index, &value) in [function].iter().chain(arguments).enumerate() {
            self.builder.ins().store(MemFlagsData::trusted(), value, context, word(index) as i32);
        }
        self.builder.ins().call(keeper, &[]);
        self.fresh_context_field(word(0))
    }
}
