//! From a snapshot to a heap, whose program may have other types.
//!
//! Fields, variants and atoms are matched by name, and an int fits a float. A field that is new or no longer fits takes
//! its default, and a variant that is gone becomes its enum's first; the rest of the value stays.

use std::collections::BTreeSet;

use ahash::AHashMap;
use chasm_types::{Enum, Slot, SlotKind, Struct, Type, TypeKind, Types};
use indexmap::IndexSet;

use super::{Container, Names, Room, Saved, Snapshot};
use crate::heap::{Array, Map, retain};
use crate::stop::shortened;
use crate::{Builder, Runtime, Stop};

/// Adds the slots of the default of a struct's field, given by its position, and says whether it has one. The
/// references in it are owned.
pub type Defaults<'a> = dyn FnMut(&mut Runtime, Type, usize, &mut Vec<Slot>) -> Result<bool, Stop> + 'a;

/// Restores any of a snapshot's values into one runtime. What they shared, they share again.
pub struct Restoration<'a> {
    snapshot: &'a Snapshot,
    /// Each holds a count until [`Restoration::finish`].
    made: AHashMap<(usize, Type), Slot>,
    unfilled: Vec<(usize, Type, Slot)>,
    notes: IndexSet<String>,
    notes_removals: bool,
}

/// One call's borrows.
struct Restoring<'a, 'b> {
    state: &'b mut Restoration<'a>,
    runtime: &'b mut Runtime,
    defaults: &'b mut Defaults<'b>,
}

impl Snapshot {
    /// Whether a value can be restored as this type.
    pub fn fits(&self, saved: &Saved, ty: Type, types: &Types) -> bool {
        self.is_of_type(saved, ty, types, &mut BTreeSet::new()) && !is_lost_variant(saved, ty, types)
    }

    /// Looks no further than the next struct or enum, whose members are matched one by one. `passed` has the
    /// containers that have been looked into, since a value may hold one any number of times.
    fn is_of_type(&self, saved: &Saved, ty: Type, types: &Types, passed: &mut BTreeSet<(usize, Type)>) -> bool {
        let is_named = |names: &Names, name| names.of_type.as_ref().is_none_or(|own| own == name);
        match (saved, types.kind(ty)) {
            (Saved::Int(_), TypeKind::Int | TypeKind::Float) => true,
            (Saved::Float(_), TypeKind::Float)
            | (Saved::Bool(_), TypeKind::Bool)
            | (Saved::Atom(_), TypeKind::Atom) => true,
            (Saved::Struct(names, _), &TypeKind::Struct(index)) => is_named(names, &types.structs[index].name),
            (Saved::Variant(names, _), &TypeKind::Enum(index)) => is_named(names, &types.enums[index].name),
            (&Saved::Container(index), kind) => match (&self.containers[index], kind) {
                (Container::String(_), TypeKind::String) | (Container::Builder(_), TypeKind::Builder) => true,
                (Container::Object(_, object), TypeKind::Object(kind)) => kind.has(&**object),
                (Container::SavedObject(name, text), TypeKind::Object(kind)) => {
                    name == kind.name && (kind.load)(text).is_some()
                }
                (Container::Scalars(_, held, slots), &TypeKind::Array(element)) => {
                    slots.is_empty() || self.is_of_type(&Saved::scalar(*held, 0), element, types, passed)
                }
                (Container::Array(_, elements), &TypeKind::Array(element)) => {
                    !passed.insert((index, ty))
                        || elements.iter().all(|saved| self.is_of_type(saved, element, types, passed))
                }
                (Container::Map(entries), &TypeKind::Map(key, value)) => {
                    !passed.insert((index, ty))
                        || entries.iter().all(|[a, b]| {
                            self.is_of_type(a, key, types, passed) && self.is_of_type(b, value, types, passed)
                        })
                }
                _ => false,
            },
            _ => false,
        }
    }
}

fn variant_index(names: &Names, ty: Type, types: &Types) -> Option<usize> {
    types.as_enum(ty)?.variants.iter().position(|variant| Some(&variant.name) == names.members.first())
}

fn is_lost_variant(saved: &Saved, ty: Type, types: &Types) -> bool {
    matches!(saved, Saved::Variant(names, _) if variant_index(names, ty, types).is_none())
}

impl<'a> Restoration<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Restoration {
            snapshot,
            made: AHashMap::new(),
            unfilled: Vec::new(),
            notes: IndexSet::new(),
            notes_removals: false,
        }
    }

    /// Also notes the fields and payloads that the types no longer have. Whoever reloads has just removed those, but a
    /// save may be years old.
    pub fn noting_removals(self) -> Self {
        Restoration { notes_removals: true, ..self }
    }

    /// The slots of one of the snapshot's values, or without an index of the type's zero. The caller owns the references.
    ///
    /// # Safety
    /// The value [fits](Snapshot::fits) the type, every call is given the same runtime,
    /// and `defaults` gives values of the fields' types.
    pub unsafe fn restore(
        &mut self,
        index: Option<usize>,
        ty: Type,
        runtime: &mut Runtime,
        defaults: &mut Defaults,
    ) -> Result<Vec<Slot>, Stop> {
        let saved = index.map(|index| &self.snapshot.values[index]);
        let (mut restoring, mut slots) = (Restoring { state: self, runtime, defaults }, Vec::new());
        restoring.value(saved, ty, &mut slots)?;
        while let Some((index, ty, object)) = restoring.state.unfilled.pop() {
            // SAFETY: `container` made it for this type.
            unsafe { restoring.fill(index, ty, object)? };
        }
        Ok(slots)
    }

    /// Gives a sentence on each kind of thing that could not be kept.
    ///
    /// # Safety
    /// The runtime is the one that was restored into.
    pub unsafe fn finish(self, runtime: &mut Runtime) -> impl Iterator<Item = String> + use<> {
        // SAFETY: each holds a count.
        self.made.into_values().for_each(|object| unsafe { runtime.heap.release(object) });
        self.notes.into_iter()
    }
}

impl Restoring<'_, '_> {
    /// Adds the slots of a value that is of this type, or else of the type's zero.
    fn value(&mut self, saved: Option<&Saved>, ty: Type, slots: &mut Vec<Slot>) -> Result<(), Stop> {
        let slot = match (saved, self.runtime.types.kind(ty)) {
            (_, &TypeKind::Struct(index)) => return self.fields(saved, ty, index, slots),
            (_, &TypeKind::Enum(index)) => return self.variant(saved, ty, index, slots),
            (Some(&Saved::Int(int)), TypeKind::Float) => (int as f64).to_bits(),
            (Some(&Saved::Int(int)), _) => int as Slot,
            (Some(Saved::Float(float)), _) => float.to_bits(),
            (Some(&Saved::Bool(bool)), _) => bool.into(),
            (Some(Saved::Atom(name)), _) => self.runtime.types.atom(name) as Slot,
            (Some(&Saved::Container(index)), _) => self.container(index, ty)?,
            (_, TypeKind::String) => self.runtime.heap.new_text(b"")?.into_slot(),
            (_, TypeKind::Array(_) | TypeKind::Builder) => self.runtime.heap.new_array(ty, 0, false)?.slot(),
            (_, TypeKind::Map(..)) => self.runtime.heap.new_map(ty, 0)?.entries().slot(),
            (_, TypeKind::Object(kind)) => self.runtime.heap.new_object((kind.zero)())?,
            _ => 0,
        };
        slots.push(slot);
        Ok(())
    }

    /// The part if it fits, and else a note.
    fn fitting<'s>(&mut self, part: Option<&'s Saved>, ty: Type, note: impl Fn(&Types) -> String) -> Option<&'s Saved> {
        let is_made = matches!(part?, &Saved::Container(index) if self.state.made.contains_key(&(index, ty)));
        if !is_made && !self.state.snapshot.fits(part?, ty, &self.runtime.types) {
            self.state.notes.insert(note(&self.runtime.types));
            return None;
        }
        part
    }

    fn fields(&mut self, saved: Option<&Saved>, ty: Type, index: usize, slots: &mut Vec<Slot>) -> Result<(), Stop> {
        if let (true, Some(Saved::Struct(names, _))) = (self.state.notes_removals, saved) {
            let Struct { name, fields } = &self.runtime.types.structs[index];
            let is_kept = |position: usize, member| {
                fields.get(position).into_iter().chain(fields).any(|field| &field.name == member)
            };
            for (_, member) in names.members.iter().enumerate().filter(|&(position, member)| !is_kept(position, member))
            {
                let member = shortened(member.as_bytes());
                self.state
                    .notes
                    .insert(format!("`{name}` has no field `{}`, so that value is left out", member.escape_debug()));
            }
        }
        for position in 0..self.runtime.types.structs[index].fields.len() {
            let field = &self.runtime.types.structs[index].fields[position];
            let (field_type, mut part) = (field.ty, None);
            if let Some(Saved::Struct(names, values)) = saved {
                let is_it = |&other: &usize| names.members.get(other) == Some(&field.name);
                part = [position].into_iter().chain(0..values.len()).find(is_it).and_then(|found| values.get(found));
            }
            let part = self.fitting(part, field_type, |types| {
                let (name, field) = (types.name(ty), &types.structs[index].fields[position].name);
                format!("`{name}.{field}` cannot hold its old value, and takes its default")
            });
            if part.is_some() || !(self.defaults)(self.runtime, ty, position, slots)? {
                self.value(part, field_type, slots)?;
            }
        }
        Ok(())
    }

    fn variant(&mut self, saved: Option<&Saved>, ty: Type, index: usize, slots: &mut Vec<Slot>) -> Result<(), Stop> {
        let saved = self.fitting(saved, ty, |types| {
            let first = &types.enums[index].variants[0].name;
            format!("a variant that `{}` no longer has becomes `{first}`", types.name(ty))
        });
        let (chosen, parts) = match saved {
            Some(Saved::Variant(names, parts)) => (variant_index(names, ty, &self.runtime.types), &parts[..]),
            _ => (None, &[][..]),
        };
        let (chosen, mut payload) = (chosen.unwrap_or(0), Vec::new());
        let Enum { name, variants } = &self.runtime.types.enums[index];
        if self.state.notes_removals && parts.len() > variants[chosen].payload.len() {
            let variant = &variants[chosen].name;
            self.state.notes.insert(format!("`{name}.{variant}` has a shorter payload, so the rest is left out"));
        }
        for position in 0..self.runtime.types.enums[index].variants[chosen].payload.len() {
            let part_type = self.runtime.types.enums[index].variants[chosen].payload[position];
            let part = self.fitting(parts.get(position), part_type, |types| {
                let variant = &types.enums[index].variants[chosen].name;
                format!("`{}.{variant}` cannot hold its old payload, and takes a zero", types.name(ty))
            });
            self.value(part, part_type, &mut payload)?;
        }
        let Runtime { types, heap, .. } = &mut *self.runtime;
        let places = &types.enums[index].variants[chosen].slots;
        for (slot, kind) in types.slot_kinds(ty).enumerate() {
            slots.push(match places.iter().position(|&place| place == slot) {
                _ if slot == 0 => chosen as Slot,
                Some(part) => payload[part],
                None if kind == SlotKind::Reference => heap.new_text(b"")?.into_slot(),
                None => 0,
            });
        }
        Ok(())
    }

    /// With a count for the caller. An array or map is still empty.
    fn container(&mut self, index: usize, ty: Type) -> Result<Slot, Stop> {
        let (heap, kind) = (&mut self.runtime.heap, || self.runtime.types.as_object(ty).expect("it fits"));
        let mut array = |room: &Room, length: usize| heap.new_array(ty, room.capacity.max(length), room.is_fixed);
        let object = match (self.state.made.get(&(index, ty)), &self.state.snapshot.containers[index]) {
            (Some(&object), _) => object,
            (_, Container::Array(room, elements)) => array(room, elements.len())?.slot(),
            (_, Container::Scalars(room, _, slots)) => array(room, slots.len())?.slot(),
            (_, Container::Builder(bytes)) => array(&Room::default(), bytes.len())?.slot(),
            (_, Container::String(bytes)) => heap.new_text(bytes)?.into_slot(),
            (_, Container::Map(entries)) => heap.new_map(ty, entries.len())?.entries().slot(),
            (_, Container::Object(_, object)) => heap.new_object((kind().copy)(&**object))?,
            (_, Container::SavedObject(_, text)) => heap.new_object((kind().load)(text).unwrap_or_else(kind().zero))?,
        };
        if self.state.made.insert((index, ty), object).is_none() {
            self.state.unfilled.push((index, ty, object));
        }
        // SAFETY: `made` keeps it alive.
        unsafe { retain(object) };
        Ok(object)
    }

    /// # Safety
    /// `object` is the empty container that was made for this one, as this type.
    unsafe fn fill(&mut self, index: usize, ty: Type, object: Slot) -> Result<(), Stop> {
        let ((key, element), mut slots) = (self.runtime.types.key_and_value(ty), Vec::new());
        // SAFETY: the caller's promise. An array has room for all its elements, and takes over their counts.
        unsafe {
            let array = Array::from_slot(object);
            let (length, slots) = match &self.state.snapshot.containers[index] {
                Container::Scalars(_, held, same) if *held == element => (same.len(), same),
                Container::Scalars(_, held, others) => {
                    let mut convert = |&other| self.value(Some(&Saved::scalar(*held, other)), element, &mut slots);
                    others.iter().try_for_each(&mut convert)?;
                    (others.len(), &slots)
                }
                Container::Array(_, elements) => {
                    elements.iter().try_for_each(|saved| self.value(Some(saved), element, &mut slots))?;
                    (elements.len(), &slots)
                }
                Container::Map(entries) => {
                    return entries
                        .iter()
                        .try_for_each(|entry| self.insert(Map::from_slot(object), entry, [key, element]));
                }
                Container::Builder(bytes) => return Builder::of(array).append(&mut self.runtime.heap, bytes),
                Container::String(_) | Container::Object(..) | Container::SavedObject(..) => return Ok(()),
            };
            array.element(0, 0).copy_from_nonoverlapping(slots.as_ptr(), slots.len());
            array.set_len(length);
        }
        Ok(())
    }

    /// # Safety
    /// The map has keys and values of these types.
    unsafe fn insert(&mut self, map: Map, [key, value]: &[Saved; 2], types: [Type; 2]) -> Result<(), Stop> {
        let note =
            |all: &Types| format!("a map loses the entries whose `{}` keys are gone or merged", all.name(types[0]));
        let Some(key) = self.fitting(Some(key), types[0], note) else { return Ok(()) };
        let mut slots = Vec::new();
        self.value(Some(key), types[0], &mut slots)?;
        let key_slots = slots.len();
        self.value(Some(value), types[1], &mut slots)?;
        // SAFETY: the caller's promise. The map takes counts of its own, so these are given up.
        unsafe {
            match self.runtime.heap.find(map, slots.as_ptr()) {
                0.. => _ = self.state.notes.insert(note(&self.runtime.types)),
                _ => self.runtime.heap.insert_entry(map, slots.as_ptr())?,
            }
            self.runtime.release(types[0], &slots[..key_slots]);
            self.runtime.release(types[1], &slots[key_slots..]);
        }
        Ok(())
    }
}
