//! One IR function to one Cranelift function. Both are SSA with block parameters, so blocks and values map one to one.

mod accumulators;
mod arithmetic;
mod faults;
mod inspecting;
mod keeper;
mod loops;
mod switches;
mod target;

use std::mem::offset_of;

use chasm_ir::flow::Flow;
use chasm_ir::vector::Vectorised;
use chasm_ir::{BlockId, Edge, Exit, ExitKind, Function, Program, SiteId};
use chasm_runtime::Builtin;
use chasm_translate::{Context, Source, Target, Trap};
use chasm_types::SlotKind;
use cranelift_codegen::ir::types::{F64, I8, I32, I64};
use cranelift_codegen::ir::{self, AbiParam, Block, BlockArg, InstBuilder, MemFlagsData, Value};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::JITModule;
use cranelift_module::{FuncId, Module};
pub use keeper::{KEEPERS, keeper, keeper_signature};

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
    source: Source<'a>,
    kernels: Vec<FuncId>,
    builder: FunctionBuilder<'a>,
    blocks: Vec<Block>,
    flow: &'a Flow,
    values: Vec<Option<Value>>,
    context: Value,
    depth: Value,
    site: SiteId,
    /// For the regions that never overlap.
    regions: [MemFlagsData; 4],
    accumulators: accumulators::Accumulators,
    loops: loops::Loops,
    calls: target::Calls,
    faults: faults::Faults,
    inspecting: inspecting::Inspecting,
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
    (vectorised, kernels): (&Vectorised, Vec<FuncId>),
    is_recursive: bool,
    into: &mut ir::Function,
    context: &mut FunctionBuilderContext,
) {
    let (function, regions) = (&*vectorised.function, target::regions(into));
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
    let (calls, faults) = Default::default();
    let (flow, types) = (Flow::new(function), &unit.program.types);
    let mut translator = Translator {
        flow: &flow,
        source: Source::new(unit.program, unit.builtins, vectorised),
        kernels,
        unit,
        function,
        builder,
        blocks,
        values,
        context,
        depth,
        site: SiteId(0),
        regions,
        accumulators: accumulators::Accumulators::new(function, &flow),
        loops: loops::Loops::new(function, &flow, types),
        calls,
        faults,
        inspecting: Default::default(),
    };
    let needs_poll = flow.blocks_that_poll(function);
    for id in flow.layout() {
        translator.loops.current = flow.loop_of[id.index()];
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
        } else if self.loops.current == Some(id) {
            // It makes no code. Without such a fence at the top, Cranelift reuses no load from one block of a loop in the next.
            self.builder.ins().sequence_point();
        }
        for (position, instruction) in block.body.iter().enumerate() {
            if self.unit.program.inspection.detail.is_any() {
                self.inspect(block, position);
            }
            self.site = instruction.site;
            chasm_translate::instruction(self, instruction);
        }
        self.inspecting.witness = None;
        self.prepare_loops_after(id);
        self.exit(id, &block.exit);
        self.fill_copying_blocks();
    }

    fn exit(&mut self, from: BlockId, exit: &Exit) {
        let arguments = chasm_translate::values(self, &exit.arguments);
        let edges: Vec<(Block, Vec<BlockArg>)> = exit.edges.iter().map(|edge| self.edge(from, edge)).collect();
        match exit.kind {
            ExitKind::Unreachable => {
                let always = self.int(1);
                self.fault_if(always, Trap::Unreachable, &[]);
                self.builder.ins().trap(ir::TrapCode::unwrap_user(1))
            }
            ExitKind::Jump => self.builder.ins().jump(edges[0].0, &edges[0].1),
            ExitKind::Branch => {
                let is_turned = self.first_target_stays(from, exit);
                let condition = if is_turned { self.opposite(arguments[0]) } else { arguments[0] };
                let [taken, other] = [is_turned, !is_turned].map(|is_second| &edges[usize::from(is_second)]);
                self.builder.ins().brif(condition, taken.0, &taken.1, other.0, &other.1)
            }
            ExitKind::Switch(first) => self.switch(arguments[0], first, &edges),
            ExitKind::Return => {
                let success = self.builder.ins().iconst(I32, 0);
                self.builder.ins().return_(&[&[success], &arguments[..]].concat())
            }
        };
    }

    /// Whether only a branch's first target is further on in a loop. Cranelift would lay that out after all that follows the
    /// second, and its register allocator would take all of that to be in the loop.
    fn first_target_stays(&self, from: BlockId, exit: &Exit) -> bool {
        let [first, second] = [0, 1].map(|edge| exit.edges[edge].target);
        let stays = |header| self.flow.is_inside(first, header) && !self.flow.is_inside(second, header);
        from < first && self.flow.loops_around(from).any(stays)
    }

    fn edge(&mut self, from: BlockId, edge: &Edge) -> (Block, Vec<BlockArg>) {
        if let Some(block) = self.copying_block(from, edge) {
            return (block, Vec::new());
        }
        (self.blocks[edge.target.index()], edge.arguments.iter().map(|&argument| self.value(argument).into()).collect())
    }

    fn value(&mut self, value: chasm_ir::Value) -> Value {
        chasm_translate::value(self, value)
    }

    /// Loaded each time, which for what is seldom needed is cheaper than keeping it in a register.
    fn fresh_context_field(&mut self, offset: usize) -> Value {
        let context = self.builder.ins().get_pinned_reg(I64);
        self.builder.ins().load(I64, MemFlagsData::trusted(), context, offset as i32)
    }
}
