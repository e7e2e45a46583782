//! A function in SSA form: blocks with parameters, over values of one slot each.

use ahash::AHashMap;
use chasm_types::arithmetic::{Binary, Comparison, Unary};
use chasm_types::{BuiltinId, Effect, Routine, Slot, SlotKind, Type, index_type};
use smallvec::SmallVec;
use smol_str::SmolStr;

use crate::inspection::Inspect;
use crate::{FunctionId, SiteId};

index_type! { Value, BlockId }

pub type Values = SmallVec<[Value; 4]>;

/// Arguments are borrowed from the caller, and results belong to it.
#[derive(Clone, Default)]
pub struct Function {
    pub name: SmolStr,
    /// The first block's parameters are the function's, and nothing jumps to it.
    pub blocks: Vec<Block>,
    pub results: Vec<SlotKind>,
    values: Vec<(SlotKind, Option<Constant>)>,
    constants: AHashMap<(SlotKind, Constant), Value>,
}

/// A constant is a value that no instruction defines; a back end puts it wherever suits it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Scalar(Slot),
    /// An index into the program's objects.
    Object(u32),
}

#[derive(Clone, Default)]
pub struct Block {
    pub parameters: Values,
    pub body: Vec<Instruction>,
    pub exit: Exit,
}

#[derive(Clone)]
pub struct Instruction {
    pub op: Op,
    pub arguments: Values,
    first_result: u32,
    result_count: u32,
    pub site: SiteId,
}

/// One slot of each element of the arrays, or each entry of the maps, of one type. An instance has one element, and no
/// length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub container: Type,
    pub offset: u32,
}

/// Once references are counted, a load's result is borrowed and any other result owned. `StoreGlobal`,
/// `StoreElement`, `Push` and `InstanceNew` take over a count on what they store, and the stores release what they replace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Unary(Unary),
    Binary(Binary),
    Compare(Comparison),
    /// `(condition, if_true, if_false)`, never references.
    Select,
    LoadGlobal(u32),
    StoreGlobal(u32),
    /// `(string, array or map)`. A map's counts its dead entries too.
    Length(Type),
    /// `(array, index)`: faults if it is out of range.
    CheckIndex(Type),
    /// `(container, index)`, known to be in range.
    LoadElement(Place),
    /// `(container, index, value)`, known to be in range.
    StoreElement(Place),
    /// `(string, index)`: faults if it is out of range.
    LoadByte,
    /// `(array, element..)`
    Push(Type),
    /// `(array) -> element..`
    Pop(Type),
    /// `(map, key..)`: the index of the entry, or -1.
    FindEntry(Type),
    /// `(array, width, x, y, outside)`
    FlatCell,
    /// `(array, width, x, y, id)`
    FlatNeighbours,
    /// `(object, name)`: the address of the layer's view, which holds until a host object is changed. For this
    /// and the next two, the type is the name's.
    ViewLayer(Type),
    /// `(object, name, x, y, view)`: faults if there is no such layer.
    GetCell(Type),
    /// `(object, name, x, y, value, view)`
    SetCell(Type),
    TextEqual,
    TextLess,
    /// `(part..)`: strings, ints and floats, told apart by their kinds.
    Concatenate,
    /// `(replaced, part..)`: a `Concatenate` that is the last use of its first part, and may extend it in place.
    /// The holders that are about to let go of that string are this function if `is_owned`, and the place that the
    /// result is stored in next if it now holds the same string, which is what `replaced` shows.
    Append {
        is_owned: bool,
    },
    Call(FunctionId),
    Builtin(BuiltinId, Effect),
    Routine(Routine, Type),
    Inspect(Inspect),
    Retain,
    Release,
    /// `(groups, (array, index).., input.., ordered sum..) -> (groups left, sum.., ordered sum..)`: only in a
    /// [vectorised](crate::vector) function.
    Kernel(u32),
}

#[derive(Clone, Default)]
pub struct Exit {
    pub kind: ExitKind,
    pub arguments: Values,
    pub edges: SmallVec<[Edge; 2]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ExitKind {
    /// The block ends in something that always stops the program.
    #[default]
    Unreachable,
    Jump,
    /// Takes the first edge if the argument is not 0, and else the second.
    Branch,
    /// Takes the edge that the argument, less this number, indexes; and else the last one.
    Switch(i64),
    Return,
}

#[derive(Clone, PartialEq, Hash)]
pub struct Edge {
    pub target: BlockId,
    pub arguments: Values,
}

impl Function {
    pub(crate) fn named(name: SmolStr) -> Function {
        Function { name, ..Function::default() }
    }

    /// Moves the function out, leaving only its name.
    pub(crate) fn take(&mut self) -> Function {
        std::mem::replace(self, Function::named(self.name.clone()))
    }

    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    pub fn kind(&self, value: Value) -> SlotKind {
        self.values[value.index()].0
    }

    pub fn constant(&self, value: Value) -> Option<Constant> {
        self.values[value.index()].1
    }

    /// The bits of a constant that is not a string.
    pub fn scalar(&self, value: Value) -> Option<Slot> {
        if let Some(Constant::Scalar(bits)) = self.constant(value) { Some(bits) } else { None }
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.body)
    }

    /// Once for each call.
    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.blocks.iter().flat_map(Block::callees)
    }

    /// How often each value is used.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.values.len()];
        self.blocks.iter().for_each(|block| block.for_each_use(|value| counts[value.index()] += 1));
        counts
    }

    pub fn size(&self) -> usize {
        self.blocks.iter().map(Block::size).sum()
    }

    pub(crate) fn new_value(&mut self, kind: SlotKind) -> Value {
        self.values.push((kind, None));
        Value::new(self.values.len() - 1)
    }

    pub(crate) fn new_constant(&mut self, kind: SlotKind, constant: Constant) -> Value {
        *self.constants.entry((kind, constant)).or_insert_with(|| {
            self.values.push((kind, Some(constant)));
            Value::new(self.values.len() - 1)
        })
    }

    /// Different objects must keep different numbers.
    pub(crate) fn renumber_objects(&mut self, mut renumber: impl FnMut(u32) -> u32) {
        let mut has_changed = false;
        for (_, constant) in &mut self.values {
            if let Some(Constant::Object(index)) = constant {
                let new = renumber(*index);
                has_changed |= std::mem::replace(index, new) != new;
            }
        }
        if has_changed {
            let key = |value: Value| Some(((self.kind(value), self.constant(value)?), value));
            self.constants = self.constants.values().copied().filter_map(key).collect();
        }
    }

    pub(crate) fn int(&mut self, value: i64) -> Value {
        self.new_constant(SlotKind::Int, Constant::Scalar(value as Slot))
    }

    pub(crate) fn new_block(&mut self, block: Block) -> BlockId {
        self.blocks.push(block);
        BlockId::new(self.blocks.len() - 1)
    }

    pub(crate) fn new_instruction(
        &mut self,
        op: Op,
        arguments: Values,
        results: impl IntoIterator<Item = SlotKind>,
        site: SiteId,
    ) -> Instruction {
        let first_result = self.values.len() as u32;
        self.values.extend(results.into_iter().map(|kind| (kind, None)));
        Instruction { op, arguments, first_result, result_count: self.values.len() as u32 - first_result, site }
    }

    /// Whether the instruction can be dropped if its results are unused, or run where it was not asked for.
    pub(crate) fn is_harmless(&self, instruction: &Instruction) -> bool {
        match instruction.op {
            Op::Binary(Binary::Divide | Binary::Remainder) => {
                self.scalar(instruction.arguments[1]).is_some_and(|bits| bits != 0)
            }
            Op::Inspect(_) => false,
            op => !op.can_fault() && !matches!(op, Op::StoreGlobal(_) | Op::StoreElement(_) | Op::Retain | Op::Release),
        }
    }
}

impl Op {
    pub fn can_fault(self) -> bool {
        matches!(
            self,
            Op::Binary(Binary::Divide | Binary::Remainder)
                | Op::CheckIndex(_)
                | Op::LoadByte
                | Op::Push(_)
                | Op::Pop(_)
                | Op::Concatenate
                | Op::Append { .. }
                | Op::Call(_)
                | Op::Inspect(Inspect::Visit)
                | Op::GetCell(_)
                | Op::SetCell(_)
                | Op::Builtin(_, Effect::Observable | Effect::ChangesObject)
        ) || matches!(self, Op::Routine(routine, _) if routine != Routine::MapCount)
    }
}

impl Instruction {
    /// For a store, the operation and arguments that would load from its place, and what it stores.
    pub(crate) fn as_store(&self) -> Option<((Op, Values), Value)> {
        let load = match self.op {
            Op::StoreGlobal(slot) => Op::LoadGlobal(slot),
            Op::StoreElement(place) => Op::LoadElement(place),
            _ => return None,
        };
        self.arguments.split_last().map(|(&value, address)| ((load, address.into()), value))
    }

    pub fn results(&self) -> impl ExactSizeIterator<Item = Value> + Clone + use<> {
        (self.first_result..self.first_result + self.result_count).map(Value)
    }

    /// The only result.
    pub fn result(&self) -> Value {
        debug_assert_eq!(self.result_count, 1);
        Value(self.first_result)
    }
}

impl Block {
    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.body
            .iter()
            .filter_map(|instruction| if let Op::Call(callee) = instruction.op { Some(callee) } else { None })
    }

    /// Its parameters and its instructions' results.
    pub fn definitions(&self) -> impl Iterator<Item = Value> {
        self.parameters.iter().copied().chain(self.body.iter().flat_map(Instruction::results))
    }

    pub fn for_each_use(&self, mut visit: impl FnMut(Value)) {
        self.body.iter().flat_map(|instruction| &instruction.arguments).copied().for_each(&mut visit);
        self.exit.uses().for_each(visit);
    }

    pub(crate) fn replace_uses(&mut self, mut replace: impl FnMut(Value) -> Value) {
        let in_body = self.body.iter_mut().map(|instruction| &mut instruction.arguments);
        let in_edges = self.exit.edges.iter_mut().map(|edge| &mut edge.arguments);
        for list in in_body.chain([&mut self.exit.arguments]).chain(in_edges) {
            list.iter_mut().for_each(|value| *value = replace(*value));
        }
    }

    pub(crate) fn size(&self) -> usize {
        self.body.len() + 1
    }
}

impl Exit {
    pub(crate) fn jump(edge: Edge) -> Exit {
        Exit { kind: ExitKind::Jump, arguments: Values::new(), edges: smallvec::smallvec![edge] }
    }

    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.arguments.iter().chain(self.edges.iter().flat_map(|edge| &edge.arguments)).copied()
    }

    /// Which edge a branch or switch takes for this argument.
    pub(crate) fn edge_for(&self, argument: Slot) -> usize {
        match self.kind {
            ExitKind::Switch(first) => argument.wrapping_sub(first as Slot).min(self.edges.len() as Slot - 1) as usize,
            _ => usize::from(argument == 0),
        }
    }
}

impl Edge {
    pub(crate) fn bare(target: BlockId) -> Edge {
        Edge { target, arguments: Values::new() }
    }
}
