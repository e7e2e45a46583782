//! What the shared translation asks for, in Cranelift's instructions.

use std::mem::offset_of;

use ahash::AHashMap;
use chasm_ir::{FunctionId, Instruction};
use chasm_runtime::calls::{Call, Word};
use chasm_translate::{Context, Region, Source, Target, Test, Trap, Width};
use chasm_types::arithmetic::{Binary, Comparison, Unary};
use chasm_types::{Slot, SlotKind};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I32, I64};
use cranelift_codegen::ir::{
    self, AbiParam, AliasRegionData, Block, BlockArg, FuncRef, InstBuilder, MemFlagsData, SigRef, Signature, StackSlot,
    StackSlotData, StackSlotKind, Value,
};
use cranelift_module::{FuncId, Module};

use super::Translator;

#[derive(Default)]
pub struct Calls {
    functions: AHashMap<FuncId, FuncRef>,
    signatures: AHashMap<(&'static [Word], Option<Word>), SigRef>,
    /// As large as its largest use.
    buffer: Option<StackSlot>,
}

pub fn native_signature(module: &impl Module, parameters: &[Word], result: Option<Word>) -> Signature {
    // The JIT is only used where an address has 64 bits.
    let passed = |&word: &Word| AbiParam::new(if word == Word::Float { F64 } else { I64 });
    let (params, returns) = (parameters.iter().map(passed).collect(), result.iter().map(passed).collect());
    Signature { params, returns, ..module.make_signature() }
}

pub fn regions(function: &mut ir::Function) -> [MemFlagsData; 4] {
    [0, 1, 2, 3].map(|user_id| {
        let region = function.dfg.alias_regions.insert(AliasRegionData { user_id, description: "".into() });
        MemFlagsData::trusted().with_alias_region(Some(region))
    })
}

impl Translator<'_, '_> {
    pub(super) fn imported(&mut self, id: FuncId) -> FuncRef {
        *self.calls.functions.entry(id).or_insert_with(|| self.unit.module.declare_func_in_func(id, self.builder.func))
    }

    fn flags(&self, region: Region) -> MemFlagsData {
        match region {
            Region::Unchanging => MemFlagsData::trusted().with_readonly().with_can_move(),
            Region::Other => MemFlagsData::trusted(),
            _ => self.regions[region as usize],
        }
    }

    fn go_on_if(&mut self, condition: Value, otherwise: Block, arguments: &[BlockArg]) {
        let next = self.builder.create_block();
        self.builder.ins().brif(condition, next, &[], otherwise, arguments);
        self.builder.switch_to_block(next);
    }

    fn cold_block(&mut self) -> Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }
}

impl Target for Translator<'_, '_> {
    type Value = Value;
    type Label = Block;

    fn source(&self) -> &Source<'_> {
        &self.source
    }

    fn define(&mut self, source: chasm_ir::Value, value: Value) {
        self.values[source.index()] = Some(value);
    }

    fn defined(&mut self, source: chasm_ir::Value) -> Value {
        self.values[source.index()].expect("definitions come before uses")
    }

    fn constant(&mut self, kind: SlotKind, bits: Slot) -> Value {
        let insert = self.builder.ins();
        if kind == SlotKind::Float { insert.f64const(f64::from_bits(bits)) } else { insert.iconst(I64, bits as i64) }
    }

    fn shape(&self, container: chasm_ir::Value) -> Option<[Value; 2]> {
        self.loops.shape(container)
    }

    fn globals(&mut self) -> Value {
        self.load(Width::Address, Region::Unchanging, self.context, offset_of!(Context, globals))
    }

    fn runtime(&mut self) -> Value {
        self.fresh_context_field(offset_of!(Context, runtime))
    }

    fn depth(&mut self) -> Value {
        self.depth
    }

    fn buffer(&mut self, bytes: usize) -> Value {
        let slot = *self.calls.buffer.get_or_insert_with(|| {
            self.builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 0, 3))
        });
        let size = &mut self.builder.func.sized_stack_slots[slot].size;
        *size = (bytes as u32).max(*size);
        self.builder.ins().stack_addr(I64, slot, 0)
    }

    fn unary(&mut self, operation: Unary, a: Value) -> Value {
        self.unary_instruction(operation, a)
    }

    fn binary(&mut self, operation: Binary, a: Value, b: Value) -> Value {
        self.binary_instruction(operation, a, b)
    }

    fn remainder_by(&mut self, a: Value, divisor: i64) -> Value {
        if divisor >= 2 {
            return self.remainder_of_positive_first(a, divisor);
        }
        let divisor = self.int(divisor);
        self.binary(Binary::Remainder, a, divisor)
    }

    fn multiply_high(&mut self, a: Value, b: Value) -> Value {
        self.builder.ins().umulhi(a, b)
    }

    fn lower_half(&mut self, a: Value) -> Value {
        let half = self.builder.ins().ireduce(I32, a);
        self.builder.ins().uextend(I64, half)
    }

    fn upper_half(&mut self, a: Value) -> Value {
        let half = self.int(32);
        self.builder.ins().ushr(a, half)
    }

    fn compare(&mut self, comparison: Comparison, a: Value, b: Value) -> Value {
        self.comparison(comparison, a, b)
    }

    fn test(&mut self, test: Test, a: Value, b: Value) -> Value {
        let code = match test {
            Test::Equal => IntCC::Equal,
            Test::NotEqual => IntCC::NotEqual,
            Test::Below => IntCC::UnsignedLessThan,
            Test::NotBelow => IntCC::UnsignedGreaterThanOrEqual,
            Test::AtLeast => IntCC::SignedGreaterThanOrEqual,
            Test::AtMost => IntCC::SignedLessThanOrEqual,
        };
        self.builder.ins().icmp(code, a, b)
    }

    fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.builder.ins().select(condition, a, b)
    }

    fn indexed(&mut self, first: Value, index: Value, bytes_each: usize) -> Value {
        let size = self.int(bytes_each as i64);
        let distance = self.builder.ins().imul(index, size);
        self.builder.ins().iadd(first, distance)
    }

    fn load(&mut self, width: Width, region: Region, base: Value, offset: usize) -> Value {
        let (flags, offset) = (self.flags(region), offset as i32);
        match width {
            Width::Byte => self.builder.ins().uload8(I64, flags, base, offset),
            Width::Bits32 => self.builder.ins().uload32(flags, base, offset),
            Width::Float => self.builder.ins().load(F64, flags, base, offset),
            Width::Address | Width::Reference | Width::Int => self.builder.ins().load(I64, flags, base, offset),
        }
    }

    fn store(&mut self, width: Width, region: Region, base: Value, offset: usize, value: Value) {
        let (flags, offset) = (self.flags(region), offset as i32);
        match width {
            Width::Byte => self.builder.ins().istore8(flags, value, base, offset),
            Width::Bits32 => self.builder.ins().istore32(flags, value, base, offset),
            _ => self.builder.ins().store(flags, value, base, offset),
        };
    }

    fn store_slot(&mut self, region: Region, base: Value, offset: usize, value: Value) {
        self.store(Width::Int, region, base, offset, value);
    }

    fn call(&mut self, function: Call, arguments: &[Value]) -> Option<Value> {
        let Call { address, parameters, result } = function;
        let signature =
            *self.calls.signatures.entry((parameters, result)).or_insert_with(|| {
                self.builder.import_signature(native_signature(self.unit.module, parameters, result))
            });
        let address = self.int(address.expose_provenance() as i64);
        self.note_exit();
        let call = self.builder.ins().call_indirect(signature, address, arguments);
        self.builder.inst_results(call).first().copied()
    }

    fn call_rarely(&mut self, function: Call, arguments: &[Value]) -> Value {
        self.call_through_keeper(function, arguments)
    }

    fn call_function(&mut self, callee: FunctionId, arguments: &[Value], instruction: &Instruction) -> Value {
        let callee = self.imported(self.unit.ids[callee.index()].expect("callees are declared first"));
        let call = self.builder.ins().call(callee, arguments);
        let results = self.builder.inst_results(call);
        instruction.results().zip(&results[1..]).for_each(|(result, &value)| self.values[result.index()] = Some(value));
        results[0]
    }

    fn call_kernel(&mut self, number: usize, buffer: Value) {
        let kernel = self.imported(self.kernels[number]);
        self.note_exit();
        self.builder.ins().call(kernel, &[buffer]);
    }

    fn fault_if(&mut self, condition: Value, trap: Trap, values: &[Value]) {
        self.branch_to_fault(condition, trap, values);
    }

    fn merged(&mut self, width: Width, code: impl FnOnce(&mut Self, Block) -> Value) -> Value {
        let done = self.builder.create_block();
        let last = code(self, done);
        let result = self.builder.append_block_param(done, if width == Width::Float { F64 } else { I64 });
        self.builder.ins().jump(done, &[last.into()]);
        self.builder.switch_to_block(done);
        result
    }

    fn require_or_give(&mut self, condition: Value, done: Block, value: Value) {
        self.go_on_if(condition, done, &[value.into()]);
    }

    fn attempt(&mut self, done: Block, quick: impl FnOnce(&mut Self, Block) -> Value) {
        let slow = self.cold_block();
        let value = quick(self, slow);
        self.builder.ins().jump(done, &[value.into()]);
        self.builder.switch_to_block(slow);
    }

    fn require(&mut self, condition: Value, otherwise: Block) {
        self.go_on_if(condition, otherwise, &[]);
    }

    fn retry(
        &mut self,
        first: Value,
        turn: impl FnOnce(&mut Self, Value, Block) -> Value,
        between: impl FnOnce(&mut Self, Value),
    ) -> Value {
        let (top, again, next) = (self.builder.create_block(), self.cold_block(), self.builder.create_block());
        let number = self.builder.append_block_param(top, I64);
        self.builder.ins().jump(top, &[first.into()]);
        self.builder.switch_to_block(top);
        let value = turn(self, number, again);
        self.builder.ins().jump(next, &[]);
        self.builder.switch_to_block(again);
        between(self, value);
        let following = self.plus(number, 1);
        self.builder.ins().jump(top, &[following.into()]);
        self.builder.switch_to_block(next);
        value
    }

    fn rarely(&mut self, condition: Value, code: impl FnOnce(&mut Self)) {
        let (rare, next) = (self.cold_block(), self.builder.create_block());
        self.builder.ins().brif(condition, rare, &[], next, &[]);
        self.builder.switch_to_block(rare);
        code(self);
        self.builder.ins().jump(next, &[]);
        self.builder.switch_to_block(next);
    }
}
