//! Chooses the instructions for a function's blocks.

use ahash::AHashMap;
use chasm_ir::entries::Entry;
use chasm_ir::flow::Flow;
use chasm_ir::inspection::{self, Detail, Inspect};
use chasm_ir::{self as ir, BlockId, ExitKind, Function, Op, Program, SiteId, Value};
use chasm_runtime::heap::Recipe;
use chasm_runtime::{Builtin, Runner};
use chasm_types::{Part, Routine, SlotKind, Type};

use super::choose::{list, source};
use super::{Argument, Block, Edge, Exit, fusion};
use crate::code::operands::{Callee, Constant, Global, Out, Register, Reserved, Staged, Target};
use crate::code::sources::{self, LastFloat, LastInt};
use crate::code::{Instruction, Source, steps};
use crate::inspection::Witness;
use crate::machine::Link;

pub struct Selector<'a> {
    pub function: &'a Function,
    pub program: &'a Program,
    builtins: &'a [&'static Builtin],
    flow: &'a Flow,
    pub fused: Vec<Option<&'a ir::Instruction>>,
    blocks: Vec<Block>,
    current: BlockId,
    pub site: Option<SiteId>,
    latest: Latest,
    /// Constants that have been put in a register, by the block that does so.
    constants: AHashMap<(BlockId, Value), Register>,
    values: u32,
}

/// Which values the machine has at hand.
#[derive(Clone, Copy, Default)]
struct Latest {
    int: Option<Value>,
    float: Option<Value>,
}

/// The blocks, and how many values they have.
pub fn select(
    function: &Function,
    flow: &Flow,
    program: &Program,
    builtins: &[&'static Builtin],
    entries: &[Entry],
    first_entry: usize,
) -> (Vec<Block>, usize) {
    let mut selector = Selector {
        function,
        program,
        builtins,
        flow,
        fused: fusion::fused_instructions(function),
        blocks: Vec::with_capacity(function.blocks.len()),
        current: BlockId(0),
        site: None,
        latest: Latest::default(),
        constants: AHashMap::new(),
        values: function.value_count() as u32,
    };
    let mut latest_at_exit: Vec<Latest> = Vec::with_capacity(function.blocks.len());
    for (index, block) in function.blocks.iter().enumerate() {
        selector.current = BlockId::new(index);
        selector.latest =
            if let [only] = flow.predecessors[index][..] { latest_at_exit[only.index()] } else { Latest::default() };
        selector.block(block, entries.iter().zip(first_entry as u32..).find(|(entry, _)| entry.block.index() == index));
        latest_at_exit.push(selector.latest);
    }
    (selector.blocks, selector.values as usize)
}

impl Selector<'_> {
    fn block(&mut self, block: &ir::Block, entry: Option<(&Entry, u32)>) {
        let parameters = block.parameters.iter().map(|parameter| parameter.0).collect();
        self.blocks.push(Block { parameters, body: Vec::with_capacity(block.body.len()), ..Block::default() });
        if let Some((Entry { values, .. }, entry)) = entry {
            let values = Staged(self.registers(values));
            self.emit_calling(steps::Enter { entry, values, _results: Reserved(self.function.results.len()) });
        }
        let final_step = fusion::final_step(block, &self.fused, self.function);
        let mut unsampled = None;
        for group in fusion::groups(block, self.function) {
            let first = &group[0];
            if self.program.inspection.detail.is(Detail::Places) && first.has_site() {
                self.sample_between(unsampled.replace(first), Some(first));
            }
            self.site = first.op.can_fault().then_some(first.site);
            match first.op {
                _ if first.results().any(|result| self.fused[result.index()].is_some()) => {}
                _ if final_step.is_some_and(|step| std::ptr::eq(step, first)) => {}
                Op::CheckIndex(ty) => self.access(ty, group),
                Op::LoadElement(place) | Op::StoreElement(place) => self.access(place.container, group),
                _ => self.instruction(first),
            }
        }
        if self.program.inspection.detail.is(Detail::Places) {
            self.sample_between(unsampled, None);
        }
        self.site = None;
        let exit = self.exit(&block.exit, final_step);
        let edge = |edge: &ir::Edge| Edge {
            target: edge.target,
            arguments: edge.arguments.iter().map(|&value| self.argument(value)).collect(),
        };
        let edges = block.exit.edges.iter().map(edge).collect();
        (self.blocks[self.current.index()].exit, self.blocks[self.current.index()].edges) = (exit, edges);
    }

    /// A profile gives the time since the last visit to the code before the next. So one ends each statement, and they
    /// stand around each call.
    fn sample_between(&mut self, earlier: Option<&ir::Instruction>, later: Option<&ir::Instruction>) {
        let Some(earlier) = earlier else { return };
        let calls = |one: &ir::Instruction| matches!(one.op, Op::Call(_) | Op::Builtin(..) | Op::Routine(..));
        let statement = |one: &ir::Instruction| self.program.sites[one.site.index()].scope;
        if calls(earlier) || later.is_none_or(|later| calls(later) || statement(later) != statement(earlier)) {
            let callee = if calls(earlier) { inspection::Callee::of(earlier.op).0 } else { 0 };
            self.site = Some(earlier.site);
            self.emit_calling(steps::Visit { site: earlier.site.0, callee });
        }
    }

    fn inspect(&mut self, inspect: Inspect, instruction: &ir::Instruction) {
        match inspect {
            Inspect::Witness => {
                self.site = Some(instruction.site);
                self.emit(Witness(instruction.arguments.iter().map(|&value| self.argument(value)).collect()));
            }
            Inspect::Visit => self.emit_calling(steps::Visit { site: instruction.site.0, callee: 0 }),
            Inspect::Separate => {
                let result = instruction.result();
                self.add(self.argument(instruction.arguments[0]).moved_to(Out(result.0)));
                if self.function.kind(result) == SlotKind::Reference {
                    self.emit(steps::Retain { object: Register(result.0) });
                }
            }
            Inspect::Marker => unreachable!("markers have become witnesses"),
        }
    }

    fn exit(&mut self, exit: &ir::Exit, final_step: Option<&ir::Instruction>) -> Exit {
        match (exit.kind, &exit.arguments[..]) {
            (ExitKind::Jump, _) => return Exit::Jump,
            (ExitKind::Branch, _) => return Exit::Branch(self.condition(exit.arguments[0], final_step)),
            (ExitKind::Switch(first), _) => {
                let (first, targets) = (Constant(first as u64), (0..exit.edges.len() as i32).map(Target).collect());
                return Exit::Switch(source!(self, exit.arguments[0], [last_int], |value| Box::new(steps::Switch {
                    value,
                    first,
                    targets
                })));
            }
            (ExitKind::Unreachable, _) => self.emit(steps::Unreachable {}),
            (ExitKind::Return, []) => self.emit(steps::Return { value: Constant(0) }),
            (ExitKind::Return, &[only]) => {
                source!(self, only, [constant, last_int, last_float], |value| self.emit(steps::Return { value }))
            }
            (ExitKind::Return, all) => list!(self.registers(all), [2, 3, 4], |values| self
                .emit(steps::ReturnSeveral { values: Staged(values) })),
        }
        Exit::Leave
    }

    fn instruction(&mut self, instruction: &ir::Instruction) {
        let arguments = &instruction.arguments[..];
        let result = instruction.results().next().unwrap_or_default();
        match instruction.op {
            Op::Unary(operation) => self.unary(result, operation, arguments[0]),
            Op::Binary(operation) => self.binary(result, operation, arguments[0], arguments[1]),
            Op::Compare(comparison) => self.compare(result, comparison, arguments[0], arguments[1]),
            Op::Select => self.select(result, arguments),
            Op::LoadGlobal(slot) => self.set(result, Global(slot)),
            Op::StoreGlobal(slot) if self.function.kind(arguments[0]) == SlotKind::Reference => {
                let value = self.register(arguments[0]);
                self.emit_calling(steps::ReplaceGlobal { global: Global(slot), value });
            }
            Op::StoreGlobal(slot) => {
                source!(self, arguments[0], [constant, last_int, last_float], |value| self
                    .emit(steps::StoreGlobal { global: Global(slot), value }));
            }
            Op::Length(_) => source!(self, arguments[0], [last_int], |of| self.set_int(result, sources::Length { of })),
            Op::LoadByte => {
                let text = self.register(arguments[0]);
                source!(self, arguments[1], [constant, last_int], |index| self
                    .set_int(result, sources::Byte { text, index }));
            }
            Op::Push(_) => {
                let array = self.register(arguments[0]);
                list!(self.registers(&arguments[1..]), [1, 2, 3, 4], |element| self
                    .emit_calling(steps::Push { array, element }));
            }
            Op::Pop(_) => {
                let array = self.register(arguments[0]);
                list!(outs(instruction), [1, 2, 3, 4], |element| self.emit(steps::Pop { array, element }));
            }
            Op::FindEntry(ty) => self.find(result, ty, arguments[0], &arguments[1..]),
            Op::FlatCell | Op::FlatNeighbours => {
                let arguments = std::array::from_fn(|index| self.register(arguments[index]));
                match instruction.op {
                    Op::FlatCell => self.set_int(result, sources::FlatCell { arguments }),
                    _ => self.set_int(result, sources::FlatNeighbours { arguments }),
                }
            }
            Op::ViewLayer(ty) => {
                let map = self.register(arguments[0]);
                source!(self, arguments[1], [constant], |name| self
                    .set_int(result, sources::ViewLayer { map, ty, name }));
            }
            Op::GetCell(ty) => {
                let arguments = std::array::from_fn(|index| self.register(arguments[index]));
                self.set_int(result, sources::GetCell { ty, arguments });
            }
            Op::SetCell(ty) => {
                let (view, arguments) =
                    (self.register(arguments[5]), std::array::from_fn(|index| self.register(arguments[index])));
                self.emit_calling(steps::SetCell { ty, arguments: Staged(arguments), view });
            }
            Op::TextEqual | Op::TextLess => {
                let (a, b) = (self.register(arguments[0]), self.register(arguments[1]));
                match instruction.op {
                    Op::TextEqual => self.set_int(result, sources::TextEqual { a, b }),
                    _ => self.set_int(result, sources::TextLess { a, b }),
                }
            }
            Op::Concatenate => self.concatenate(result, arguments, 0, Constant(0)),
            Op::Append { is_owned } => {
                source!(self, arguments[0], [constant], |replaced| self.concatenate(
                    result,
                    &arguments[1..],
                    is_owned.into(),
                    replaced
                ));
            }
            Op::Call(_) | Op::Builtin(..) | Op::Routine(..) => self.call(instruction),
            Op::Retain => source!(self, arguments[0], [], |object| self.emit(steps::Retain { object })),
            Op::Release => source!(self, arguments[0], [], |object| self.emit_calling(steps::Release { object })),
            Op::CheckIndex(_) | Op::LoadElement(_) | Op::StoreElement(_) => unreachable!("these come in groups"),
            Op::Inspect(inspect) if self.program.inspection.detail.has_locals() => self.inspect(inspect, instruction),
            Op::Inspect(_) => unreachable!("these are for locals"),
            Op::Kernel(_) => unreachable!("the VM gets no vectorised function"),
        }
    }

    fn find(&mut self, result: Value, ty: Type, map: Value, key: &[Value]) {
        let (map, stride) = (self.register(map), self.program.types.stride(ty) as u32);
        match *key {
            [key] if self.program.types.has_text_in_keys(ty) => {
                source!(self, key, [object], |key| self.set_int(result, sources::FindText { map, stride, key }));
            }
            [key] if self.function.kind(key) == SlotKind::Reference => {
                source!(self, key, [object], |key| self.set_int(result, sources::FindWord { map, stride, key }));
            }
            [key] => source!(self, key, [last_int], |key| self.set_int(result, sources::FindWord { map, stride, key })),
            _ => {
                let key = Staged(self.registers(key));
                self.set_int(result, sources::Find { map, key });
            }
        }
    }

    fn concatenate(&mut self, result: Value, parts: &[Value], owners: u32, replaced: impl Source) {
        let parts = parts.iter().map(|&value| (Part::of(self.function.kind(value)), self.register(value))).collect();
        self.emit_calling(steps::Concatenate { to: Out(result.0), parts, owners, replaced });
    }

    fn call(&mut self, instruction: &ir::Instruction) {
        let only = (instruction.results().len() == 1).then(|| instruction.result());
        let to = Out(only.map_or_else(|| self.new_value(), |result| result.0));
        list!(self.registers(&instruction.arguments), [0, 1, 2, 3, 4, 5], |arguments| match instruction.op {
            Op::Builtin(id, _) =>
                self.emit(steps::CallBuiltin { to, builtin: self.builtins[id.index()], arguments: Staged(arguments) }),
            Op::Routine(Routine::InstanceNew, ty)
                if let Some(recipe) = Recipe::new(&self.program.types, ty, self.program.cyclic[ty.index()]) =>
                self.emit(steps::NewInstance { to, recipe, fields: Staged(arguments) }),
            Op::Routine(routine, ty) =>
                self.emit(steps::CallRoutine { to, runner: Runner::of(routine), ty, arguments: Staged(arguments) }),
            Op::Call(callee) => {
                let depth = self.program.sites[instruction.site.index()].inlined_calls + 1;
                self.emit(steps::Call {
                    callee: Callee(callee.0 as i32),
                    link: Link { distance: 0, result: to.0 },
                    depth,
                    arguments,
                });
            }
            _ => unreachable!("not a call"),
        });
        self.latest = Latest::default();
        only.into_iter().for_each(|result| self.note_latest(result));
        if instruction.results().len() > 1 {
            self.site = None;
            list!(outs(instruction), [2, 3, 4], |results| self.emit(steps::Collect { results: Staged(results) }));
        }
    }

    /// Adds a step that leaves the latest results as they are.
    pub fn emit(&mut self, step: impl Instruction + 'static) {
        self.add(Box::new(step));
    }

    /// Adds a step that forgets them.
    pub fn emit_calling(&mut self, step: impl Instruction + 'static) {
        self.emit(step);
        self.latest = Latest::default();
    }

    #[inline(never)]
    fn add(&mut self, instruction: Box<dyn Instruction>) {
        self.blocks[self.current.index()].body.push((instruction, self.site));
    }

    pub fn set(&mut self, result: Value, value: impl Source) {
        if self.function.kind(result) == SlotKind::Float {
            self.set_float(result, value)
        } else {
            self.set_int(result, value)
        }
    }

    pub fn set_int(&mut self, result: Value, value: impl Source) {
        self.emit(steps::SetInt { to: Out(result.0), value });
        self.note_latest(result);
    }

    pub fn set_float(&mut self, result: Value, value: impl Source) {
        self.emit(steps::SetFloat { to: Out(result.0), value });
        self.note_latest(result);
    }

    fn note_latest(&mut self, value: Value) {
        *if self.function.kind(value) == SlotKind::Float { &mut self.latest.float } else { &mut self.latest.int } =
            Some(value);
    }

    fn new_value(&mut self) -> u32 {
        self.values += 1;
        self.values - 1
    }

    pub fn last_int(&self, value: Value) -> Option<LastInt> {
        (self.latest.int == Some(value)).then_some(LastInt {})
    }

    pub fn last_float(&self, value: Value) -> Option<LastFloat> {
        (self.latest.float == Some(value)).then_some(LastFloat {})
    }

    pub fn constant(&self, value: Value) -> Option<Constant> {
        self.function.scalar(value).map(Constant)
    }

    fn object(&self, value: Value) -> Option<Global> {
        let Some(ir::Constant::Object(index)) = self.function.constant(value) else { return None };
        Some(Global(self.program.globals.len() as u32 + index))
    }

    fn argument(&self, value: Value) -> Argument {
        let constant =
            self.constant(value).map(Argument::Constant).or_else(|| self.object(value).map(Argument::Object));
        constant.unwrap_or(Argument::Register(Register(value.0)))
    }

    /// A constant is moved into a register first: before the outermost loop if this is in one, and else right here.
    pub fn register(&mut self, value: Value) -> Register {
        if self.function.constant(value).is_none() {
            return Register(value.0);
        }
        let before_loops =
            self.flow.loops_around(self.current).last().map(|header| self.flow.dominator[header.index()]);
        if let Some(&register) = before_loops.and_then(|block| self.constants.get(&(block, value))) {
            return register;
        }
        let to = Out(self.new_value());
        self.constants.extend(before_loops.map(|block| ((block, value), Register(to.0))));
        let instruction = self.argument(value).moved_to(to);
        self.blocks[before_loops.unwrap_or(self.current).index()].body.push((instruction, None));
        Register(to.0)
    }

    pub fn registers(&mut self, values: &[Value]) -> Vec<Register> {
        values.iter().map(|&value| self.register(value)).collect()
    }
}

impl Argument {
    pub(super) fn moved_to(self, to: Out) -> Box<dyn Instruction> {
        match self {
            Argument::Register(value) => Box::new(steps::Move { to, value }),
            Argument::Constant(value) => Box::new(steps::Move { to, value }),
            Argument::Object(value) => Box::new(steps::Move { to, value }),
        }
    }
}

fn outs(instruction: &ir::Instruction) -> Vec<Out> {
    instruction.results().map(|result| Out(result.0)).collect()
}
