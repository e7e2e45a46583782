//! The values of a halted script, and their parts.
//!
//! An expression that is evaluated meanwhile can move or free anything. So a value is known by the way to it, which is
//! followed afresh, with every index checked, each time that it is needed.

use std::ops::Range;

use chasm_ir::inspection::Home;
use chasm_runtime::heap::{Array, Map, fields_of, retain, type_of};
use chasm_types::{MAP_ENTRY_PREFIX, Purpose, Slot, SlotKind, Type, TypeKind, cursor};
use chasm_vm::Witnessed;

use super::halted::{CallId, Halted, Values};

/// In characters, in a fault's list.
const LONGEST_BRIEF: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueId(pub usize);

pub struct Shown {
    pub id: ValueId,
    pub name: String,
    pub type_name: String,
    /// Cut short if it is long.
    pub text: String,
    /// How many [parts](Halted::parts) it has, and whether those are an array's or a map's.
    pub parts: usize,
    pub is_container: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Path {
    /// By its position in the call's scope.
    Local(CallId, usize),
    Attribute(usize),
    Kept(usize),
    /// A field, an element, or a map's entry.
    Part(ValueId, usize),
}

/// Where one slot is.
#[derive(Clone, Copy)]
enum Cell {
    Constant(Slot),
    /// It may or may not own what it holds.
    Register(*mut Slot),
    Memory(*mut Slot),
}

/// Where a value is, until something next runs.
#[derive(Clone)]
pub(super) struct Spot {
    pub ty: Type,
    cells: Vec<Cell>,
    /// Those that follow its changes, or none.
    mirror: Vec<Cell>,
}

impl Shown {
    /// On one line.
    pub fn brief(&self) -> String {
        let brief: String = self.text.chars().take_while(|it| !it.is_control()).take(LONGEST_BRIEF).collect();
        if brief.len() < self.text.len() { brief + "..." } else { brief }
    }
}

impl Cell {
    fn get(self) -> Slot {
        match self {
            Cell::Constant(bits) => bits,
            // SAFETY: nothing has run since it was found.
            Cell::Register(address) | Cell::Memory(address) => unsafe { *address },
        }
    }
}

impl Spot {
    pub fn slots(&self) -> Vec<Slot> {
        self.cells.iter().map(|cell| cell.get()).collect()
    }

    fn part(&self, ty: Type, slots: impl Iterator<Item = usize> + Clone) -> Spot {
        let chosen = |cells: &[Cell]| slots.clone().filter_map(|slot| cells.get(slot).copied()).collect();
        Spot { ty, cells: chosen(&self.cells), mirror: chosen(&self.mirror) }
    }
}

impl Halted<'_> {
    /// In the order of their declarations.
    pub fn locals(&mut self, call: CallId) -> Vec<Shown> {
        let Some(located) = self.calls.get(call.0).copied() else { return Vec::new() };
        let locals = self.scope(&located.site).locals.iter().enumerate();
        locals.map(|(position, local)| self.show(local.name.to_string(), Path::Local(call, position))).collect()
    }

    /// The program's own that have values.
    pub fn attributes(&mut self) -> Vec<Shown> {
        let (attributes, ready) = (self.program.attributes.iter().enumerate(), self.ready);
        let own = attributes.filter(|(index, one)| !one.is_standard && ready.get(*index) == Some(&true));
        own.map(|(index, attribute)| self.show(attribute.name.to_string(), Path::Attribute(index))).collect()
    }

    /// Its fields, its payload, its elements or its entries.
    pub fn parts(&mut self, id: ValueId, range: Range<usize>) -> Vec<Shown> {
        let Some(whole) = self.find(id).and_then(|spot| self.opened(spot)) else { return Vec::new() };
        let positions = Vec::from_iter(self.positions(&whole).take(range.end).skip(range.start));
        let show = |position| {
            let name = self.part_name(&whole, position);
            self.show(name, Path::Part(id, position))
        };
        positions.into_iter().map(show).collect()
    }

    pub(super) fn show(&mut self, name: String, path: Path) -> Shown {
        self.paths.push(path);
        self.shown(name, ValueId(self.paths.len() - 1))
    }

    pub(super) fn shown(&mut self, name: String, id: ValueId) -> Shown {
        let Some(spot) = self.find(id) else {
            return Shown {
                id,
                name,
                type_name: String::new(),
                text: "(not known)".into(),
                parts: 0,
                is_container: false,
            };
        };
        let (type_name, text, whole) = (self.runtime.types().name(spot.ty), self.text(&spot), self.opened(spot));
        let (parts, is_container) = whole.map_or((0, false), |whole| match self.runtime.types().kind(whole.ty) {
            // SAFETY: the type says what it is.
            TypeKind::Array(_) => (unsafe { Array::from_slot(whole.cells[0].get()) }.len(), true),
            // SAFETY: likewise.
            TypeKind::Map(..) => (unsafe { Map::from_slot(whole.cells[0].get()) }.count(), true),
            _ => (self.positions(&whole).count(), false),
        });
        Shown { id, name, type_name, text, parts, is_container }
    }

    fn text(&mut self, spot: &Spot) -> String {
        // SAFETY: the slots are a value of that type.
        let pieces = unsafe { self.runtime.format_in_pieces(spot.ty, spot.slots().as_ptr()) };
        pieces.map_or_else(|_| "(no memory to show it)".into(), |pieces| pieces.concat())
    }

    pub(super) fn find(&mut self, id: ValueId) -> Option<Spot> {
        // Without recursion, since a linked list can be followed for as long as anyone likes.
        let (mut root, mut steps) = (*self.paths.get(id.0)?, Vec::new());
        while let Path::Part(whole, position) = root {
            steps.push(position);
            root = self.paths[whole.0];
        }
        let root = self.root(root)?;
        steps.into_iter().rev().try_fold(root, |whole, position| self.part(&self.opened(whole)?, position))
    }

    pub(super) fn root(&mut self, path: Path) -> Option<Spot> {
        let spot = match path {
            Path::Local(call, position) => {
                let local = &self.scope(&self.calls[call.0].site).locals[position];
                let values = self.values_of(call)?;
                self.home(&local.home, local.ty, &values)?
            }
            Path::Attribute(index) => {
                self.home(&Home::Attribute(self.program.slots(index).start), self.program.attributes[index].ty, &[])?
            }
            Path::Kept(position) => {
                let (ty, slots) = &self.kept[position];
                Spot { ty: *ty, cells: slots.iter().copied().map(Cell::Constant).collect(), mirror: Vec::new() }
            }
            Path::Part(..) => return None,
        };
        Some(match *self.runtime.types().kind(spot.ty) {
            TypeKind::Instance(Purpose::Variable, held) => self.in_memory(held, fields_of(spot.cells[0].get())),
            _ => spot,
        })
    }

    fn values_of(&mut self, call: CallId) -> Option<Vec<Cell>> {
        let located = self.calls[call.0];
        let all = match located.values {
            Values::Registers(frame) => {
                let cell = |value| match value {
                    Witnessed::Register(address) => Cell::Register(address),
                    Witnessed::Constant(bits) => Cell::Constant(bits),
                };
                self.machine.vm.witnessed(&self.program.code, self.runtime, frame)?.into_iter().map(cell).collect()
            }
            Values::Recorded(position) => {
                let found = self.runtime.witnessed.binary_search_by_key(&position, |recorded| recorded.0).ok()?;
                self.runtime.witnessed[found].1.iter().copied().map(Cell::Constant).collect()
            }
            Values::Environment(environment) => vec![Cell::Constant(environment), Cell::Constant(0)],
        };
        Some(all[located.skipped..].into())
    }

    fn home(&mut self, home: &Home, ty: Type, values: &[Cell]) -> Option<Spot> {
        Some(match *home {
            Home::Values(ref all) => {
                Spot { ty, cells: all.iter().map(|&one| values[one]).collect(), mirror: Vec::new() }
            }
            Home::Attribute(first) => {
                // SAFETY: they stay where they are, and only get values of their types.
                let globals = unsafe { self.runtime.globals_mut() }.as_mut_ptr();
                self.in_memory(ty, globals.wrapping_add(first))
            }
            Home::Element { ty: container_type, container, index, offset } => {
                let element = self.element(container_type, values[container].get(), values[index].get() as usize)?;
                self.in_memory(ty, element.wrapping_add(offset))
            }
            Home::Followed { ty: container_type, cursor, offset } => {
                // SAFETY: a cursor has these fields.
                let [holder, index] =
                    [cursor::HOLDER, cursor::INDEX].map(|at| unsafe { *fields_of(values[cursor].get()).add(at) });
                self.in_memory(ty, self.element(container_type, holder, index as usize)?.wrapping_add(offset))
            }
            Home::Mirrored(ref both) => {
                let mirror = self.home(&both[1], ty, values).map_or_else(Vec::new, |second| second.cells);
                Spot { mirror, ..self.home(&both[0], ty, values)? }
            }
            Home::Missing => return None,
        })
    }

    pub(super) fn in_memory(&self, ty: Type, first: *mut Slot) -> Spot {
        let cells = (0..self.runtime.types().size(ty)).map(|slot| Cell::Memory(first.wrapping_add(slot)));
        Spot { ty, cells: cells.collect(), mirror: Vec::new() }
    }

    /// Of an array, a map or an instance.
    fn element(&self, ty: Type, container: Slot, index: usize) -> Option<*mut Slot> {
        let (types, stride) = (self.runtime.types(), self.runtime.types().stride(ty));
        // SAFETY: the type says what the container is, and the index is checked.
        unsafe {
            let is_there = match types.kind(ty) {
                TypeKind::Instance(..) => return Some(fields_of(container)),
                TypeKind::Map(..) => Map::from_slot(container).first_live_from(index, stride) == Some(index),
                _ => index < Array::from_slot(container).len(),
            };
            is_there.then(|| Array::from_slot(container).element(index, stride))
        }
    }

    /// What an optional or an instance holds, and else the value itself.
    pub(super) fn opened(&self, mut spot: Spot) -> Option<Spot> {
        let types = self.runtime.types();
        if let Some(held) = types.as_optional(spot.ty) {
            spot = (spot.cells[0].get() != 0).then(|| spot.part(held, 1..spot.cells.len()))?;
        }
        let is_object = matches!(types.kind(spot.ty), TypeKind::Instance(..) | TypeKind::Array(_) | TypeKind::Map(..));
        // SAFETY: it is a reference. In a task's frame, a binding whose test has failed is an empty string.
        if is_object && unsafe { type_of(spot.cells[0].get()) } == Type::STRING {
            return None;
        }
        Some(
            types
                .as_instance(spot.ty)
                .map_or(spot.clone(), |held| self.in_memory(held, fields_of(spot.cells[0].get()))),
        )
    }

    /// Those of the parts of a value that has been opened.
    pub(super) fn positions(&self, whole: &Spot) -> Box<dyn Iterator<Item = usize>> {
        let (types, first) = (self.runtime.types(), || whole.cells[0].get());
        Box::new(
            0..match *types.kind(whole.ty) {
                // The rest of a task is its own business.
                TypeKind::Struct(_) if types.is_task(whole.ty) => 1,
                TypeKind::Struct(index) => types.structs[index].fields.len(),
                TypeKind::Tuple(ref parts) => parts.len(),
                TypeKind::Enum(index) => types.enums[index].variants[first() as usize].payload.len(),
                // SAFETY: the type says what it is.
                TypeKind::Array(_) => unsafe { Array::from_slot(first()) }.len(),
                TypeKind::Map(..) => {
                    // SAFETY: likewise.
                    let (map, stride) = (unsafe { Map::from_slot(first()) }, types.stride(whole.ty));
                    let next = move |&entry: &usize| map.first_live_from(entry + 1, stride);
                    return Box::new(std::iter::successors(map.first_live_from(0, stride), next));
                }
                _ => 0,
            },
        )
    }

    pub(super) fn part(&self, whole: &Spot, position: usize) -> Option<Spot> {
        let types = self.runtime.types();
        let among = |parts: &[Type]| {
            let start: usize = parts.iter().take(position).map(|&part| types.size(part)).sum();
            parts.get(position).map(|&ty| (ty, start..start + types.size(ty)))
        };
        match *types.kind(whole.ty) {
            TypeKind::Struct(index) => {
                let field = types.structs[index].fields.get(position)?;
                Some(whole.part(field.ty, field.offset..field.offset + types.size(field.ty)))
            }
            TypeKind::Tuple(ref parts) => among(parts).map(|(ty, slots)| whole.part(ty, slots)),
            TypeKind::Enum(index) => {
                let variant = &types.enums[index].variants[whole.cells[0].get() as usize];
                among(&variant.payload).map(|(ty, slots)| whole.part(ty, variant.slots[slots].iter().copied()))
            }
            TypeKind::Array(ty) => Some(self.in_memory(ty, self.element(whole.ty, whole.cells[0].get(), position)?)),
            TypeKind::Map(key, ty) => {
                let entry = self.element(whole.ty, whole.cells[0].get(), position)?;
                Some(self.in_memory(ty, entry.wrapping_add(MAP_ENTRY_PREFIX as usize + types.size(key))))
            }
            _ => None,
        }
    }

    /// Of a map's entry.
    pub(super) fn key(&self, whole: &Spot, position: usize) -> Option<Spot> {
        let &TypeKind::Map(key, _) = self.runtime.types().kind(whole.ty) else { return None };
        let entry = self.element(whole.ty, whole.cells[0].get(), position)?;
        Some(self.in_memory(key, entry.wrapping_add(MAP_ENTRY_PREFIX as usize)))
    }

    fn part_name(&mut self, whole: &Spot, position: usize) -> String {
        match (self.key(whole, position), self.runtime.types().as_struct(whole.ty)) {
            (Some(key), _) => format!("[{}]", self.text(&key)),
            (_, Some(definition)) => definition.fields[position].name.to_string(),
            _ => format!("[{position}]"),
        }
    }

    /// The slots are a value of its type, and stay the caller's.
    pub(super) fn write(&mut self, path: Path, spot: &Spot, slots: &[Slot]) -> Result<(), String> {
        let types = self.runtime.types();
        let kinds = Vec::from_iter(types.slot_kinds(spot.ty));
        let is_emptied = types.as_optional(spot.ty).is_some() && slots[0] == 0 && spot.cells[0].get() != 0;
        if is_emptied && matches!(path, Path::Local(..)) && kinds.contains(&SlotKind::Reference) {
            return Err("this local cannot be made `nil` here, since the code may have tested it already".into());
        }
        if spot.cells.iter().any(|cell| matches!(cell, Cell::Constant(_))) {
            return Err("this value is not in a variable, so it cannot be changed".into());
        }
        let mut replaced = Vec::new();
        for cells in [&spot.cells, &spot.mirror] {
            for ((&cell, &new), &kind) in cells.iter().zip(slots).zip(&kinds) {
                let (Cell::Register(address) | Cell::Memory(address)) = cell else { continue };
                // SAFETY: nothing has run since the cell was found, and the slot is of its kind. What a register held is
                // never released, which is safe whether it owned that or not.
                unsafe {
                    let old = address.replace(new);
                    if kind == SlotKind::Reference && old != new {
                        retain(new);
                        replaced.extend(matches!(cell, Cell::Memory(_)).then_some(old));
                    }
                }
            }
        }
        // SAFETY: their places had counts on them.
        replaced.into_iter().for_each(|old| unsafe { self.runtime.heap.release(old) });
        Ok(())
    }
}
