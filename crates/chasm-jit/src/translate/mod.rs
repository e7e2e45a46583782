//! One IR function to one Cranelift function. Both are SSA with block parameters, so blocks and values map one to one.

mod accumulators;
mod arithmetic;
mod calls;
mod faults;
mod instances;
mod keeper;
mod layers;
mod maps;
mod memory;
mod switches;

use std::mem::offset_of;

use ahash::AHashMap;
use chasm_ir::flow::Flow;
use chasm_ir::{BlockId, Constant, Edge, Exit, ExitKind, Function, Instruction, Op, Program, SiteId};
use chasm_runtime::Builtin;
use chasm_runtime::calls::Helper;
use chasm_types::{Routine, SlotKind};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I8, I32, I64};
use cranelift_codegen::ir::{self, AbiParam, Block, BlockArg, InstBuilder, MemFlagsData, Value};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::JITModule;
use cranelift_module::{FuncId, Module};
pub use keeper::{KEEPERS, keeper, keeper_signature};

use crate::context::{Context, Trap};

const SLOT_BYTES: i32 = 8;

/// What translating a function needs to know about the others.
pub struct Unit<'a> {
    pub module: &'a mut JITModule,
    pub program: &'a Program,
    pub builtins: &'a [&'static Builtin],
    pub ids: Vec<Option<FuncId>>,
    /// See [`keeper`].
    pub keepers: Vec<FuncId>,
}

struct Translator<'a, 'u> {
    unit: &'a mut Unit<'u>,
    function: &'a Function,
    builder: FunctionBuilder<'a>,
    blocks: Vec<Block>,
    values: Vec<Option<Value>>,
    context: Value,
    depth: Value,
    site: SiteId,
    regions: memory::Regions,
    /// The arrays that are known to keep their length and their place.
    fixed_lengths: AHashMap<chasm_ir::Value, i64>,
    accumulators: accumulators::Accumulators,
    calls: calls::Calls,
    faults: faults::Faults,
}

fn machine_type(kind: SlotKind) -> ir::Type {
    if kind == SlotKind::Float { F64 } else { I64 }
}

fn parameter_types(function: &Function) -> impl Iterator<Item = ir::Type> {
    function.blocks[0].parameters.iter().map(|&parameter| machine_type(function.kind(parameter)))
}

pub fn signature(function: &Function) -> ir::Signature {
    ir::Signature {
        params: [I64].into_iter().chain(parameter_types(function)).map(AbiParam::new).collect(),
        returns: [I32]
            .into_iter()
            .chain(function.results.iter().copied().map(machine_type))
            .map(AbiParam::new)
            .collect(),
        call_conv: CallConv::Tail,
    }
}

/// An `EntryPoint` that calls a compiled function.
pub fn trampoline(
    module: &mut JITModule,
    callee: FuncId,
    function: &Function,
    into: &mut ir::Function,
    context: &mut FunctionBuilderContext,
) {
    let callee = module.declare_func_in_func(callee, into);
    let mut builder = FunctionBuilder::new(into, context);
    let block = builder.create_block();
    builder.append_block_params_for_function_params(block);
    builder.switch_to_block(block);
    let &[context, depth, slots] = builder.block_params(block) else { unreachable!("it has three parameters") };
    // The host expects this register to be preserved, and Cranelift leaves that to us.
    let hosts = builder.ins().get_pinned_reg(I64);
    builder.ins().set_pinned_reg(context);
    let loads = parameter_types(function)
        .zip(0..)
        .map(|(ty, index)| builder.ins().load(ty, MemFlagsData::trusted(), slots, index * SLOT_BYTES));
    let arguments: Vec<Value> = [depth].into_iter().chain(loads).collect();
    let call = builder.ins().call(callee, &arguments);
    let results = builder.inst_results(call)[1..].to_vec();
    for (&result, index) in results.iter().zip(0..) {
        builder.ins().store(MemFlagsData::trusted(), result, slots, index * SLOT_BYTES);
    }
    builder.ins().set_pinned_reg(hosts);
    builder.ins().return_(&[]);
    builder.seal_all_blocks();
    builder.finalize(module.target_config());
}

pub fn translate(
    unit: &mut Unit,
    function: &Function,
    is_recursive: bool,
    into: &mut ir::Function,
    context: &mut FunctionBuilderContext,
) {
    let regions = memory::Regions::new(into);
    let mut builder = FunctionBuilder::new(into, context);
    let blocks: Vec<Block> = function.blocks.iter().map(|_| builder.create_block()).collect();
    let depth = builder.append_block_param(blocks[0], I64);
    let mut values = vec![None; function.value_count()];
    for (block, &translated) in function.blocks.iter().zip(&blocks) {
        for &parameter in &block.parameters {
            values[parameter.index()] =
                Some(builder.append_block_param(translated, machine_type(function.kind(parameter))));
        }
    }
    builder.switch_to_block(blocks[0]);
    let context = builder.ins().get_pinned_reg(I64);
    let (fixed_lengths, calls, faults) = Default::default();
    let flow = Flow::new(function);
    let mut translator = Translator {
        unit,
        function,
        builder,
        blocks,
        values,
        context,
        depth,
        site: SiteId(0),
        regions,
        fixed_lengths,
        accumulators: accumulators::Accumulators::new(function, &flow),
        calls,
        faults,
    };
    let needs_poll = flow.loops_that_may_run_long(function);
    for id in flow.layout() {
        translator.block(id, needs_poll[id.index()] || (is_recursive && id == BlockId(0)));
    }
    translator.finish_faults();
    translator.builder.seal_all_blocks();
    translator.builder.finalize(translator.unit.module.target_config());
}

impl Translator<'_, '_> {
    fn block(&mut self, id: BlockId, polls: bool) {
        let block = &self.function.blocks[id.index()];
        if id != BlockId(0) {
            self.builder.switch_to_block(self.blocks[id.index()]);
            if block.exit.kind == ExitKind::Unreachable {
                self.builder.set_cold_block(self.blocks[id.index()]);
            }
        }
        self.copy_escaping(id);
        if polls {
            let flag = self.fresh_context_field(offset_of!(Context, interrupt));
            // Atomic, so that it is not taken for the same on every turn.
            let is_set = self.builder.ins().atomic_load(I8, MemFlagsData::trusted(), flag);
            self.fault_if(is_set, Trap::Interrupted, &[]);
        }
        for instruction in &block.body {
            self.site = instruction.site;
            self.instruction(instruction);
        }
        self.exit(id, &block.exit);
        self.fill_copying_blocks();
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let (sources, arguments) = (&instruction.arguments[..], self.all(&instruction.arguments));
        let result_type = || machine_type(self.function.kind(instruction.result()));
        let result = match instruction.op {
            Op::Unary(operation) => self.unary(operation, arguments[0]),
            Op::Binary(operation) => {
                self.binary(operation, arguments[0], arguments[1], self.function.scalar(sources[1]))
            }
            Op::Compare(comparison) => self.compare(comparison, arguments[0], arguments[1]),
            Op::Select => self.builder.ins().select(arguments[0], arguments[1], arguments[2]),
            Op::LoadGlobal(slot) => self.load_global(slot, instruction.result()),
            Op::StoreGlobal(slot) => return self.store_global(slot, sources[0]),
            Op::Length(_) => self.length(sources[0]),
            Op::CheckIndex(_) => return self.check_index(sources[0], arguments[1], Trap::ArrayIndex),
            Op::LoadElement(place) => self.load_element(place, sources[0], arguments[1], result_type()),
            Op::StoreElement(place) => return self.store_element(place, sources[0], arguments[1], sources[2]),
            Op::LoadByte => self.load_byte(sources[0], arguments[1]),
            Op::Push(ty) => return self.push(ty, sources[0], &arguments[1..]),
            Op::Pop(ty) => return self.pop(ty, sources[0], instruction),
            Op::FindEntry(ty) => self.find(ty, sources, &arguments),
            Op::FlatCell => self.flat_cell(sources[0], arguments[1], arguments[2], arguments[3], arguments[4]),
            Op::FlatNeighbours => {
                self.flat_neighbours(sources[0], arguments[1], arguments[2], arguments[3], arguments[4])
            }
            Op::ViewLayer(ty) => self.view_layer(ty, arguments[0], arguments[1]),
            Op::GetCell(ty) => self.get_cell(ty, &arguments, instruction),
            Op::SetCell(ty) => return self.set_cell(ty, &arguments, instruction),
            Op::TextEqual => self.text_equal(sources[0], sources[1]),
            Op::TextLess => self.call_support(Helper::TextLess.into(), &arguments),
            Op::Concatenate => self.concatenate(sources, None),
            Op::Append { is_owned } => self.concatenate(&sources[1..], Some((arguments[0], is_owned))),
            Op::Call(callee) => return self.call(callee, &arguments, instruction),
            Op::Builtin(id, _) => return self.call_builtin(id, &arguments, instruction),
            Op::Routine(Routine::InstanceNew, ty) => self.new_instance(ty, &arguments, instruction),
            Op::Routine(routine, ty) => {
                return self.call_routine(Self::call_runtime, routine, ty, &arguments, instruction);
            }
            Op::Retain => return self.retain(arguments[0]),
            Op::Release => return self.release(arguments[0]),
        };
        self.values[instruction.result().index()] = Some(result);
    }

    fn exit(&mut self, from: BlockId, exit: &Exit) {
        let arguments = self.all(&exit.arguments);
        let edges: Vec<(Block, Vec<BlockArg>)> = exit.edges.iter().map(|edge| self.edge(from, edge)).collect();
        match exit.kind {
            ExitKind::Unreachable => {
                let always = self.int(1);
                self.fault_if(always, Trap::Unreachable, &[]);
                self.builder.ins().trap(ir::TrapCode::unwrap_user(1))
            }
            ExitKind::Jump => self.builder.ins().jump(edges[0].0, &edges[0].1),
            ExitKind::Branch => self.builder.ins().brif(arguments[0], edges[0].0, &edges[0].1, edges[1].0, &edges[1].1),
            ExitKind::Switch(first) => self.switch(arguments[0], first, &edges),
            ExitKind::Return => {
                let success = self.builder.ins().iconst(I32, 0);
                self.builder.ins().return_(&[&[success], &arguments[..]].concat())
            }
        };
    }

    fn edge(&mut self, from: BlockId, edge: &Edge) -> (Block, Vec<BlockArg>) {
        if let Some(block) = self.copying_block(from, edge) {
            return (block, Vec::new());
        }
        (self.blocks[edge.target.index()], edge.arguments.iter().map(|&argument| self.value(argument).into()).collect())
    }

    fn value(&mut self, value: chasm_ir::Value) -> Value {
        match self.function.constant(value) {
            None => self.values[value.index()].expect("definitions come before uses"),
            Some(Constant::Scalar(bits)) => self.constant(self.function.kind(value), bits),
            Some(Constant::Object(index)) => self.load_object(index),
        }
    }

    fn all(&mut self, values: &[chasm_ir::Value]) -> Vec<Value> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    fn constant(&mut self, kind: SlotKind, bits: u64) -> Value {
        if kind == SlotKind::Float { self.builder.ins().f64const(f64::from_bits(bits)) } else { self.int(bits as i64) }
    }

    fn int(&mut self, value: i64) -> Value {
        self.builder.ins().iconst(I64, value)
    }

    fn plus(&mut self, value: Value, constant: i64) -> Value {
        let constant = self.int(constant);
        self.builder.ins().iadd(value, constant)
    }

    /// 1 or 0, in 64 bits.
    fn test(&mut self, condition: IntCC, a: Value, b: Value) -> Value {
        let holds = self.builder.ins().icmp(condition, a, b);
        self.builder.ins().uextend(I64, holds)
    }

    /// Goes on in a new block if the condition holds, and else jumps with a value.
    fn require(&mut self, condition: Value, otherwise: Block, value: Value) {
        let next = self.builder.create_block();
        self.builder.ins().brif(condition, next, &[], otherwise, &[value.into()]);
        self.builder.switch_to_block(next);
    }

    /// The value that `code` gives either at its end, or early through `require` and the block that it is handed.
    fn merged(&mut self, code: impl FnOnce(&mut Self, Block) -> Value) -> Value {
        let done = self.builder.create_block();
        let last = code(self, done);
        let result = self.builder.append_block_param(done, self.builder.func.dfg.value_type(last));
        self.builder.ins().jump(done, &[last.into()]);
        self.builder.switch_to_block(done);
        result
    }

    /// Goes on in a new block if the condition holds.
    fn require_or_leave(&mut self, condition: Value, otherwise: Block) {
        let next = self.builder.create_block();
        self.builder.ins().brif(condition, next, &[], otherwise, &[]);
        self.builder.switch_to_block(next);
    }

    fn require_below(&mut self, value: Value, limit: Value, otherwise: Block) {
        let is_below = self.builder.ins().icmp(IntCC::UnsignedLessThan, value, limit);
        self.require_or_leave(is_below, otherwise);
    }

    /// The value that `quick` gives, or if that leaves for the block that it is handed, the one that `slow` gives.
    fn quick_or_slow(
        &mut self,
        quick: impl FnOnce(&mut Self, Block) -> Value,
        slow: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        self.merged(|this, done| {
            let slow_way = this.builder.create_block();
            this.builder.set_cold_block(slow_way);
            let value = quick(this, slow_way);
            this.builder.ins().jump(done, &[value.into()]);
            this.builder.switch_to_block(slow_way);
            slow(this)
        })
    }

    /// Runs code, out of line, if the condition holds.
    fn rarely(&mut self, condition: Value, code: impl FnOnce(&mut Self)) {
        let (rare, next) = (self.builder.create_block(), self.builder.create_block());
        self.builder.set_cold_block(rare);
        self.builder.ins().brif(condition, rare, &[], next, &[]);
        self.builder.switch_to_block(rare);
        code(self);
        self.builder.ins().jump(next, &[]);
        self.builder.switch_to_block(next);
    }
}
