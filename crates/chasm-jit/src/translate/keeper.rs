//! Calls that are seldom made, and so should not cost the code around them its registers.
//!
//! A plain call overwrites every float register and most others, and Cranelift then keeps values on the stack on the
//! usual path too. These calls go through a *keeper*, which saves them all. The program has one for each
//! number of arguments.

use std::mem::offset_of;

use chasm_runtime::calls::{Call, Word};
use chasm_translate::{Context, Target};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, Value};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::JITModule;
use cranelift_module::Module;

use super::Translator;
use super::target::native_signature;

/// The most arguments besides the runtime. Keeper `n` passes `n + 1`.
pub const KEEPERS: usize = 3;

pub fn keeper_signature() -> ir::Signature {
    ir::Signature::new(CallConv::PreserveAll)
}

/// Makes the call that the context describes, with the runtime as the first argument.
pub fn keeper(module: &JITModule, index: usize, into: &mut ir::Function, context: &mut FunctionBuilderContext) {
    let mut builder = FunctionBuilder::new(into, context);
    let block = builder.create_block();
    builder.switch_to_block(block);
    let context = builder.ins().get_pinned_reg(I64);
    let mut load = |offset: usize| builder.ins().load(I64, MemFlagsData::trusted(), context, offset as i32);
    let function = load(word(0));
    let arguments: Vec<Value> =
        [offset_of!(Context, runtime)].into_iter().chain((1..index + 2).map(word)).map(load).collect();
    let signature =
        builder.import_signature(native_signature(module, &vec![Word::Int; arguments.len()], Some(Word::Int)));
    let call = builder.ins().call_indirect(signature, function, &arguments);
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
    pub(super) fn call_through_keeper(&mut self, function: Call, arguments: &[Value]) -> Value {
        let Call { address, parameters, result } = function;
        debug_assert!(parameters.len() == arguments.len() + 1 && !parameters.contains(&Word::Float));
        debug_assert!(matches!(result, Some(Word::Address | Word::Int)));
        let keeper = self.imported(self.unit.keepers[arguments.len() - 1]);
        let (context, function) =
            (self.builder.ins().get_pinned_reg(I64), self.int(address.expose_provenance() as i64));
        for (index, &value) in [function].iter().chain(arguments).enumerate() {
            self.builder.ins().store(MemFlagsData::trusted(), value, context, word(index) as i32);
        }
        self.note_exit();
        self.builder.ins().call(keeper, &[]);
        self.fresh_context_field(word(0))
    }
}
