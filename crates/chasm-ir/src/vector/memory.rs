//! A kernel does all of a group's loads before its stores, and loads and stores in lanes whose turns would not have. So the
//! guard makes sure that each access is in range, and that no turn of a group would see what another has stored.

use chasm_types::arithmetic::{Binary, Comparison};
use chasm_types::{Slot, SlotKind, Type};
use smallvec::smallvec;

use super::body::{Body, Term};
use super::guard::Linear;
use super::kernel::{Access, Kernel, Node, NodeId, Operation, Shape, Stream};
use super::variables::Home;
use crate::{Instruction, Op, Place, Value};

const SLOT_BYTES: i64 = size_of::<Slot>() as i64;
/// In elements, for a step and between the accesses of one stream. It keeps each offset within 32 bits.
const FARTHEST: i64 = 1 << 12;
const MOST_CELLS: usize = 48;
const OVERLAP: &str = "one turn uses an element that another stores";

#[derive(Default)]
pub struct Memory {
    runs: Vec<Run>,
    cells: Vec<Cell>,
}

/// A stream, and how far to either side of its index the turns reach.
struct Run {
    array: Value,
    ty: Type,
    index: Linear,
    reach: [i64; 2],
}

/// One slot of one element in each turn.
#[derive(Clone)]
struct Cell {
    array: Value,
    place: Place,
    index: Linear,
    is_stored: bool,
    /// With what it holds by now. A cell that is the same in all turns has none, and is a variable.
    access: Option<(Access, NodeId)>,
}

impl Body<'_> {
    pub fn access(&mut self, instruction: &Instruction) -> Result<Option<Term>, &'static str> {
        let sources = &instruction.arguments[..];
        let stored = instruction.as_store().map(|store| store.1);
        let kind = stored.or(instruction.results().next()).map(|value| self.guard.function.kind(value));
        if stored.is_some() && kind == Some(SlotKind::Reference) {
            return Err("it stores strings, arrays or instances");
        }
        let place = match instruction.op {
            Op::LoadGlobal(slot) | Op::StoreGlobal(slot) => {
                return self.use_variable((Op::LoadGlobal(slot), smallvec![]), kind.expect("it has one"), stored);
            }
            Op::LoadElement(place) | Op::StoreElement(place) => place,
            Op::CheckIndex(container) => Place { container, offset: 0 },
            _ => unreachable!("only these are accesses"),
        };
        let array = self.uniform(&self.term(sources[0])).ok_or("each turn uses another array or instance")?;
        let index = self.index(sources[1]).filter(|index| (0..FARTHEST).contains(&index.step));
        let index = index.ok_or("an index does not rise by a constant with each turn")?;
        let run = self.keep_in_range(array, place.container, &index)?;
        let Some(kind) = kind else { return Ok(None) };
        let cell = self.cell(array, place, &index, run)?;
        self.memory.cells[cell].is_stored |= stored.is_some();
        let Some((access, now)) = self.memory.cells[cell].access else {
            let first = self.guard.first(&index);
            return self.use_variable((Op::LoadElement(place), smallvec![array, first]), kind, stored);
        };
        let Some(stored) = stored else {
            let is_number = kind != SlotKind::Reference;
            return is_number
                .then_some(Some(Term::Lanes(now)))
                .ok_or("each turn uses another string, array or instance");
        };
        let stored = self.lanes(&self.term(stored))?;
        self.memory.cells[cell].access = Some((access, self.nodes.blend(self.active, stored, now)));
        Ok(None)
    }

    /// Loads or stores at a place that is the same in all turns.
    fn use_variable(
        &mut self,
        load: (Op, crate::Values),
        kind: SlotKind,
        stored: Option<Value>,
    ) -> Result<Option<Term>, &'static str> {
        let start = self.guard.compute(load.0, &load.1, kind);
        let variable = self.variable(Home::Memory(load), start);
        let now = self.variables[variable].now.clone();
        let Some(stored) = stored else { return Ok(Some(now)) };
        self.variables[variable].now = self.choose(self.active, &self.term(stored), &now)?;
        Ok(None)
    }

    /// Gives the run that the element is in, unless it is the same in all turns.
    fn keep_in_range(&mut self, array: Value, ty: Type, index: &Linear) -> Result<Option<usize>, &'static str> {
        if self.types.as_instance(ty).is_some() {
            return if self.is_surely_reached() { Ok(None) } else { Err("only some turns use an instance") };
        }
        if index.step == 0 {
            let (first, length) =
                (self.guard.first(index), self.guard.compute(Op::Length(ty), &[array], SlotKind::Int));
            self.guard.require_that(Comparison::Below, first, length);
            return Ok(None);
        }
        let runs = &mut self.memory.runs;
        let distance = |run: &Run| index.clone().plus(&run.index, -1).as_constant();
        let is_near = |run: &Run| distance(run).is_some_and(|apart| (-FARTHEST..FARTHEST).contains(&apart));
        let position =
            runs.iter().position(|run| run.array == array && run.ty == ty && is_near(run)).unwrap_or_else(|| {
                runs.push(Run { array, ty, index: index.clone(), reach: [0; 2] });
                runs.len() - 1
            });
        let (run, apart) = (&mut runs[position], index.constant);
        let apart = apart.wrapping_sub(run.index.constant);
        // A pair of slots is loaded where there are gaps between the turns' elements.
        let pair_end = apart + i64::from(index.step > 1 && self.types.stride(ty) == 1);
        run.reach = [run.reach[0].min(apart), run.reach[1].max(pair_end)];
        Ok(Some(position))
    }

    fn cell(&mut self, array: Value, place: Place, index: &Linear, run: Option<usize>) -> Result<usize, &'static str> {
        let is_it = |cell: &Cell| cell.array == array && cell.place == place && cell.index == *index;
        if let Some(known) = self.memory.cells.iter().position(is_it) {
            return Ok(known);
        }
        if self.memory.cells.len() == MOST_CELLS {
            return Err("it uses too many elements");
        }
        let access = run.map(|stream| {
            let slots = self.types.stride(place.container) as i64;
            let element = index.constant.wrapping_sub(self.memory.runs[stream].index.constant) * slots;
            let at = |slot: i64, shape| Access { stream, offset: ((element + slot) * SLOT_BYTES) as i32, shape };
            let (slot, stride) = (i64::from(place.offset), index.step * slots);
            if stride == 1 {
                return (at(slot, Shape::Whole), self.nodes.add(Node::Load(at(slot, Shape::Whole))));
            }
            let pair = if slots == 1 { slot } else { (slot & !1).min(slots - 2) };
            let [even, odd] = [pair, pair + stride].map(|slot| self.nodes.add(Node::Load(at(slot, Shape::Pairs))));
            let operation = if slot == pair { Operation::Firsts } else { Operation::Seconds };
            (at(slot, Shape::Singles), self.nodes.apply(operation, even, odd))
        });
        self.memory.cells.push(Cell { array, place, index: index.clone(), is_stored: false, access });
        Ok(self.memory.cells.len() - 1)
    }

    /// Gives the kernel its streams and stores.
    pub fn add_stores(&mut self, kernel: &mut Kernel) {
        let stride = |run: &Run| (run.index.step * self.types.stride(run.ty) as i64 * SLOT_BYTES) as i32;
        kernel.streams = self.memory.runs.iter().map(|run| Stream { ty: run.ty, stride: stride(run) }).collect();
        let mut stores: Vec<_> =
            self.memory.cells.iter().filter(|cell| cell.is_stored).filter_map(|cell| cell.access).collect();
        stores.sort_by_key(|(access, _)| (access.stream, access.offset));
        let mut stores = stores.into_iter().peekable();
        while let Some((access, first)) = stores.next() {
            let beside = Access { offset: access.offset + SLOT_BYTES as i32, ..access };
            let Some((_, second)) = stores.next_if(|next| next.0 == beside && access.shape == Shape::Singles) else {
                kernel.stores.push((access, first));
                continue;
            };
            for (operation, turn) in [(Operation::Firsts, 0), (Operation::Seconds, 1)] {
                let offset = access.offset + turn * kernel.streams[access.stream].stride;
                kernel.stores.push((
                    Access { offset, shape: Shape::Pairs, ..access },
                    self.nodes.apply(operation, first, second),
                ));
            }
        }
    }

    /// Gives each stream's array and first index.
    pub fn guard_memory(&mut self, lanes: i64) -> Result<Vec<Value>, &'static str> {
        let cells = std::mem::take(&mut self.memory.cells);
        for (position, stored) in cells.iter().enumerate().filter(|(_, cell)| cell.is_stored) {
            let others = cells.iter().enumerate().filter(|(other, cell)| *other > position || !cell.is_stored);
            for (_, other) in others.filter(|(_, other)| other.place == stored.place) {
                self.keep_apart(stored, other, lanes)?;
            }
        }
        let (guard, mut starts) = (&mut self.guard, Vec::new());
        for Run { array, ty, index, reach } in &self.memory.runs {
            let (first, length) = (guard.first(index), guard.compute(Op::Length(*ty), &[*array], SlotKind::Int));
            let [lowest, highest] = reach.map(|reach| guard.with(Binary::Add, first, reach));
            guard.require_that(Comparison::Below, lowest, length);
            let room = guard.binary(Binary::Subtract, length, highest);
            let room = guard.with(Binary::Add, room, index.step - 1);
            let turns = guard.with(Binary::Divide, room, index.step);
            guard.limits.push((turns, false));
            starts.extend([*array, first]);
        }
        Ok(starts)
    }

    /// The other may be ahead of a store if it is only loaded, since that happens first either way.
    fn keep_apart(&mut self, stored: &Cell, other: &Cell, lanes: i64) -> Result<(), &'static str> {
        let (guard, step) = (&mut self.guard, stored.index.step);
        let distance = stored.index.clone().plus(&other.index, -1);
        let group = (step * lanes).max(1);
        let nearest = if other.is_stored { 1 - group } else { 0 };
        let is_near = |apart: i64| (nearest..group).contains(&apart) && apart % step.max(1) == 0;
        let must_differ = distance.step != 0 || distance.as_constant().is_some_and(is_near);
        if must_differ && stored.array == other.array {
            return Err(OVERLAP);
        }
        if !must_differ && distance.as_constant().is_some() {
            return Ok(());
        }
        let (mut conflicts, zero) =
            (guard.compare(Comparison::Equal, stored.array, other.array), guard.function.int(0));
        // Two arrays are seldom the same one, so it is not worth finding out how far apart the indices would be.
        if stored.array == other.array {
            let (apart, width) = (guard.first(&distance), guard.function.int(group - nearest));
            let moved = guard.with(Binary::Add, apart, -nearest);
            conflicts = guard.compare(Comparison::Below, moved, width);
        }
        guard.require_that(Comparison::Equal, conflicts, zero);
        Ok(())
    }
}
