//! Attributes that never change: their slots become constants, and so does the length of an array that keeps it.

use ahash::AHashSet;
use chasm_check::typed;
use chasm_types::{Routine, SlotKind};

use crate::{Constant, Function, FunctionId, Op, Program, Value};

pub struct Attributes {
    slots: Vec<Facts>,
    initialisers: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub constant: Option<Constant>,
    pub length: Option<i64>,
    /// The initialiser's store is one, and so is a host's.
    stores: u32,
    /// The array is resized, or goes somewhere that it could be.
    may_be_resized: bool,
}

impl Attributes {
    pub fn new(program: &Program, source: &typed::Program) -> Attributes {
        let mut slots = vec![Facts::default(); program.globals.len()];
        let mut resized_types = AHashSet::new();
        for function in &program.functions {
            let mut other_uses = function.use_counts();
            for instruction in function.instructions() {
                match instruction.op {
                    Op::StoreGlobal(slot) => slots[slot as usize].stores += 1,
                    Op::Push(ty) | Op::Pop(ty) => _ = resized_types.insert(ty),
                    Op::Routine(routine, ty) if routine.resizes_container() => _ = resized_types.insert(ty),
                    Op::Length(_)
                    | Op::CheckIndex(_)
                    | Op::LoadElement(_)
                    | Op::StoreElement(_)
                    | Op::FlatCell
                    | Op::FlatNeighbours => {
                        other_uses[instruction.arguments[0].index()] -= 1;
                    }
                    _ => {}
                }
            }
            for instruction in function.instructions() {
                if let Op::LoadGlobal(slot) = instruction.op {
                    slots[slot as usize].may_be_resized |= other_uses[instruction.result().index()] > 0;
                }
            }
        }
        let leaves = source
            .attributes
            .iter()
            .flat_map(|one| source.types.slots(one.ty).iter().map(|leaf| (leaf, one.is_exposed)));
        for (facts, (leaf, is_exposed)) in slots.iter_mut().zip(leaves) {
            facts.may_be_resized &= resized_types.contains(leaf);
            facts.stores += u32::from(is_exposed);
        }
        Attributes { slots, initialisers: source.attributes.iter().filter(|one| one.initialiser.is_some()).count() }
    }

    pub fn facts(&self, slot: u32) -> Facts {
        self.slots[slot as usize]
    }

    pub fn fixed_lengths(&self) -> impl Iterator<Item = (u32, i64)> {
        (0..).zip(&self.slots).filter_map(|(slot, facts)| Some((slot, facts.length?)))
    }

    /// Looks at an optimised function, in case it is an initialiser; those are the first functions. Whatever reads
    /// the attribute is optimised later, because no earlier initialiser may reach it.
    pub fn learn(&mut self, id: FunctionId, function: &Function) {
        if id.index() >= self.initialisers {
            return;
        }
        let uses = function.use_counts();
        let fresh_length = |array: Value| {
            let is_it = |instruction: &&crate::Instruction| {
                matches!(instruction.op, Op::Routine(Routine::ArrayFilled, _)) && instruction.result() == array
            };
            let filled = (uses[array.index()] == 1).then(|| function.instructions().find(is_it))??;
            function.scalar(filled.arguments[0]).map(|count| count as i64).filter(|&count| count >= 0)
        };
        for instruction in function.instructions() {
            let Op::StoreGlobal(slot) = instruction.op else { continue };
            let (facts, value) = (&mut self.slots[slot as usize], instruction.arguments[0]);
            if facts.stores == 1 {
                facts.constant = function.constant(value);
                facts.length = (function.kind(value) == SlotKind::Reference && !facts.may_be_resized)
                    .then(|| fresh_length(value))
                    .flatten();
            }
        }
    }
}
