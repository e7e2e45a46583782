//! What memory an instruction reads and writes, and through the call graph, what a call does.
//!
//! Arrays can only alias arrays of their own type, so memory is classed by attribute slot, and by container type and
//! slot. Classes are folded into a fixed number of bits; two that share one are taken to alias, which is safe.

use std::ops::{BitOr, BitOrAssign};

use chasm_types::{Effect, Routine, SlotKind, Type};

use crate::inspection::Inspect;
use crate::{Block, CallGraph, Function, Op, Place, Program};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Memory {
    globals: u128,
    elements: u128,
    lengths: u64,
    /// Whatever is in any host object.
    objects: bool,
}

impl Memory {
    pub const NONE: Memory = Memory { globals: 0, elements: 0, lengths: 0, objects: false };
    const ALL: Memory = Memory { globals: u128::MAX, elements: u128::MAX, lengths: u64::MAX, objects: true };
    const OBJECTS: Memory = Memory { objects: true, ..Memory::NONE };

    fn global(slot: u32) -> Memory {
        Memory { globals: 1 << (slot % u128::BITS), ..Memory::NONE }
    }

    fn slots(container: Type, offset: u32, count: u32) -> Memory {
        let run = 1u128.unbounded_shl(count).wrapping_sub(1);
        Memory { elements: run.rotate_left(container.0.wrapping_mul(11).wrapping_add(offset)), ..Memory::NONE }
    }

    fn length(container: Type) -> Memory {
        Memory { lengths: 1 << (container.0 % u64::BITS), ..Memory::NONE }
    }

    pub fn overlaps(self, other: Memory) -> bool {
        self.globals & other.globals != 0
            || self.elements & other.elements != 0
            || self.lengths & other.lengths != 0
            || self.objects & other.objects
    }

    /// [`Effects::reads`], for anything but a call.
    pub fn read_by(op: Op) -> Option<Memory> {
        Some(match op {
            Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Select | Op::TextEqual | Op::TextLess => Memory::NONE,
            Op::Length(Type::STRING) | Op::LoadByte | Op::Builtin(_, Effect::Pure) => Memory::NONE,
            Op::LoadGlobal(slot) => Memory::global(slot),
            Op::Length(ty) | Op::CheckIndex(ty) | Op::FindEntry(ty) | Op::Routine(Routine::MapCount, ty) => {
                Memory::length(ty)
            }
            Op::LoadElement(Place { container, offset }) => Memory::slots(container, offset, 1),
            Op::FlatCell | Op::FlatNeighbours => Memory::length(Type::INT_ARRAY) | Memory::slots(Type::INT_ARRAY, 0, 1),
            Op::ViewLayer(_)
            | Op::GetCell(_)
            | Op::Routine(Routine::FindLayer, _)
            | Op::Builtin(_, Effect::ReadsObject) => Memory::OBJECTS,
            _ => return None,
        })
    }
}

impl BitOr for Memory {
    type Output = Memory;

    fn bitor(self, other: Memory) -> Memory {
        Memory {
            globals: self.globals | other.globals,
            elements: self.elements | other.elements,
            lengths: self.lengths | other.lengths,
            objects: self.objects | other.objects,
        }
    }
}

impl BitOrAssign for Memory {
    fn bitor_assign(&mut self, other: Memory) {
        *self = *self | other;
    }
}

pub struct Effects {
    function_writes: Vec<Memory>,
    /// For the functions that only compute one number.
    function_reads: Vec<Option<Memory>>,
    strides: Vec<u32>,
    instances: Vec<bool>,
    cyclic: Vec<bool>,
}

impl Effects {
    pub fn new(program: &Program, calls: &CallGraph) -> Effects {
        let strides = program.types.all().map(|ty| program.types.stride(ty) as u32).collect();
        let instances = program.types.all().map(|ty| program.types.as_instance(ty).is_some()).collect();
        let count = program.functions.len();
        let mut effects = Effects {
            function_writes: vec![Memory::NONE; count],
            function_reads: vec![None; count],
            strides,
            instances,
            cyclic: program.cyclic.clone(),
        };
        for group in &calls.groups {
            let blocks = group.iter().flat_map(|id| &program.functions[id.index()].blocks);
            let writes = blocks.fold(Memory::NONE, |all, block| all | effects.block_writes(block));
            group.iter().for_each(|id| effects.function_writes[id.index()] = writes);
            let functions = || group.iter().map(|id| &program.functions[id.index()]);
            if functions().all(|function| matches!(function.results[..], [SlotKind::Int | SlotKind::Float])) {
                // Calls within the group add nothing to what the group does itself.
                group.iter().for_each(|id| effects.function_reads[id.index()] = Some(Memory::NONE));
                let instructions = functions().flat_map(Function::instructions);
                let mut instructions = instructions.filter(|one| one.op != Op::Inspect(Inspect::Marker));
                let reads =
                    instructions.try_fold(Memory::NONE, |all, instruction| Some(all | effects.reads(instruction.op)?));
                group.iter().for_each(|id| effects.function_reads[id.index()] = reads);
            }
        }
        effects
    }

    /// What an instruction's outcome depends on besides its arguments, or `None` if it must run each time.
    pub fn reads(&self, op: Op) -> Option<Memory> {
        if let Op::Call(function) = op { self.function_reads[function.index()] } else { Memory::read_by(op) }
    }

    pub fn writes(&self, op: Op) -> Memory {
        let contents = |ty: Type| Memory::slots(ty, 0, self.strides[ty.index()]);
        match op {
            Op::StoreGlobal(slot) => Memory::global(slot),
            Op::StoreElement(Place { container, offset }) => Memory::slots(container, offset, 1),
            // The slots that it fills were out of range, so nobody has read them since they last changed.
            Op::Push(ty) => Memory::length(ty),
            Op::Pop(ty) => Memory::length(ty) | contents(ty),
            Op::Routine(routine, ty) if routine.resizes_container() => Memory::length(ty) | contents(ty),
            Op::Routine(routine, ty) if routine.changes_container() => contents(ty),
            // Setting a cell may be what gives a layer its cells.
            Op::SetCell(_) | Op::Builtin(_, Effect::ChangesObject) => Memory::OBJECTS,
            Op::Call(function) => self.function_writes[function.index()],
            Op::Inspect(Inspect::Visit) => Memory::ALL,
            _ => Memory::NONE,
        }
    }

    pub fn is_instance(&self, ty: Type) -> bool {
        self.instances[ty.index()]
    }

    /// Whether it moves or takes out, without releasing them, references that the cycle collector may have recorded.
    /// They are in its first argument.
    pub fn disturbs_collector(&self, op: Op) -> bool {
        match op {
            Op::Pop(ty) => self.cyclic[ty.index()],
            Op::Routine(routine, ty) => {
                routine.changes_container() && routine != Routine::Move && self.cyclic[ty.index()]
            }
            _ => false,
        }
    }

    pub fn block_writes(&self, block: &Block) -> Memory {
        block.body.iter().fold(Memory::NONE, |all, instruction| all | self.writes(instruction.op))
    }
}
