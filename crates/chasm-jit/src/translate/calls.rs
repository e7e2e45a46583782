//! Calls to other functions, to builtins and to the runtime.

use std::mem::offset_of;

use ahash::AHashMap;
use chasm_ir::{FunctionId, Instruction};
use chasm_runtime::Runner;
use chasm_runtime::calls::{Call, Helper, Piece, Word};
use chasm_types::{BuiltinId, MAX_CALL_DEPTH, Part, Routine, Type};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I8, I64};
use cranelift_codegen::ir::{
    AbiParam, FuncRef, InstBuilder, MemFlagsData, SigRef, Signature, StackSlot, StackSlotData, StackSlotKind, Value,
};
use cranelift_module::{FuncId, Module};

use super::{SLOT_BYTES, Translator};
use crate::context::{Context, Trap};

#[derive(Default)]
pub struct Calls {
    functions: AHashMap<FuncId, FuncRef>,
    signatures: AHashMap<(&'static [Word], Option<Word>), SigRef>,
    /// Where arguments and results pass, as large as the largest use.
    buffer: Option<StackSlot>,
}

pub fn native_signature(module: &impl Module, parameters: &[Word], result: Option<Word>) -> Signature {
    // The JIT is only used where an address has 64 bits.
    let passed = |&word: &Word| AbiParam::new(if word == Word::Float { F64 } else { I64 });
    let (params, returns) = (parameters.iter().map(passed).collect(), result.iter().map(passed).collect());
    Signature { params, returns, ..module.make_signature() }
}

impl Translator<'_, '_> {
    pub(super) fn call(&mut self, callee: FunctionId, arguments: &[Value], instruction: &Instruction) {
        let depth =
            self.plus(self.depth, i64::from(self.unit.program.sites[instruction.site.index()].inlined_calls) + 1);
        let limit = self.int(MAX_CALL_DEPTH as i64);
        let is_too_deep = self.builder.ins().icmp(IntCC::UnsignedGreaterThan, depth, limit);
        self.fault_if(is_too_deep, Trap::TooDeep, &[]);
        let callee = self.imported(self.unit.ids[callee.index()].expect("callees are declared first"));
        let call = self.builder.ins().call(callee, &[&[depth], arguments].concat());
        let results = self.builder.inst_results(call);
        instruction.results().zip(&results[1..]).for_each(|(result, &value)| self.values[result.index()] = Some(value));
        self.fault_if(results[0], Trap::InCallee, &[]);
    }

    pub(super) fn imported(&mut self, id: FuncId) -> FuncRef {
        *self.calls.functions.entry(id).or_insert_with(|| self.unit.module.declare_func_in_func(id, self.builder.func))
    }

    pub(super) fn call_native(&mut self, function: Call, arguments: &[Value]) -> Option<Value> {
        let Call { address, parameters, result } = function;
        let signature =
            *self.calls.signatures.entry((parameters, result)).or_insert_with(|| {
                self.builder.import_signature(native_signature(self.unit.module, parameters, result))
            });
        let address = self.int(address.expose_provenance() as i64);
        let call = self.builder.ins().call_indirect(signature, address, arguments);
        self.builder.inst_results(call).first().copied()
    }

    /// For a function that has a result.
    pub(super) fn call_support(&mut self, function: Call, arguments: &[Value]) -> Value {
        self.call_native(function, arguments).expect("the function has a result")
    }

    /// The same, with the runtime as the first argument.
    pub(super) fn call_runtime(&mut self, function: Call, arguments: &[Value]) -> Value {
        let runtime = self.fresh_context_field(offset_of!(Context, runtime));
        self.call_support(function, &[&[runtime], arguments].concat())
    }

    fn buffer(&mut self, bytes: usize) -> Value {
        let slot = *self.calls.buffer.get_or_insert_with(|| {
            self.builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 0, 3))
        });
        let size = &mut self.builder.func.sized_stack_slots[slot].size;
        *size = (bytes as u32).max(*size);
        self.builder.ins().stack_addr(I64, slot, 0)
    }

    /// Puts values in the buffer, which also gets room for this many results.
    pub(super) fn stage(&mut self, values: &[Value], results: usize) -> Value {
        let buffer = self.buffer(values.len().max(results).max(1) * SLOT_BYTES as usize);
        for (&value, index) in values.iter().zip(0..) {
            self.builder.ins().store(MemFlagsData::trusted(), value, buffer, index * SLOT_BYTES);
        }
        buffer
    }

    pub(super) fn call_builtin(&mut self, id: BuiltinId, arguments: &[Value], instruction: &Instruction) {
        let builtin = self.unit.builtins[id.index()];
        if let Some(function) = builtin.call_on_floats() {
            let floats = [arguments[0], arguments[arguments.len() - 1]];
            self.values[instruction.result().index()] = Some(self.call_support(function, &floats));
            return;
        }
        self.call_staged(arguments, instruction, |this, slots| this.call_runtime(builtin.call(), &[slots]));
    }

    /// `call` is `call_runtime` or `call_rarely`.
    pub(super) fn call_routine(
        &mut self,
        call: fn(&mut Self, Call, &[Value]) -> Value,
        routine: Routine,
        ty: Type,
        arguments: &[Value],
        instruction: &Instruction,
    ) {
        let (run, number, ty) = (Runner::of(routine).into(), self.int(routine as i64), self.int(ty.0.into()));
        self.call_staged(arguments, instruction, |this, slots| call(this, run, &[number, ty, slots]));
    }

    fn call_staged(
        &mut self,
        arguments: &[Value],
        instruction: &Instruction,
        call: impl FnOnce(&mut Self, Value) -> Value,
    ) {
        let slots = self.stage(arguments, instruction.results().len());
        let stop = call(self, slots);
        self.fault_on(stop);
        self.load_results(instruction, MemFlagsData::trusted(), slots);
    }

    /// `reuse` has the two operands that make it an `Append`.
    pub(super) fn concatenate(&mut self, parts: &[chasm_ir::Value], reuse: Option<(Value, bool)>) -> Value {
        let (values, pieces) = (self.all(parts), self.buffer(parts.len().max(1) * size_of::<Piece>()));
        for (index, (&part, &value)) in parts.iter().zip(&values).enumerate() {
            let (start, part) =
                (index * size_of::<Piece>(), self.builder.ins().iconst(I8, Part::of(self.function.kind(part)) as i64));
            self.builder.ins().store(MemFlagsData::trusted(), value, pieces, (start + offset_of!(Piece, value)) as i32);
            self.builder.ins().store(MemFlagsData::trusted(), part, pieces, (start + offset_of!(Piece, part)) as i32);
        }
        let departing_holders = match reuse {
            Some((replaced, is_owned)) => {
                let is_replaced = self.test(IntCC::Equal, replaced, values[0]);
                self.plus(is_replaced, is_owned.into())
            }
            None => self.int(0),
        };
        let count = self.int(parts.len() as i64);
        let stop = self.call_runtime(Helper::Concatenate.into(), &[pieces, count, departing_holders]);
        self.fault_on(stop);
        self.builder.ins().load(I64, MemFlagsData::trusted(), pieces, offset_of!(Piece, value) as i32)
    }
}
