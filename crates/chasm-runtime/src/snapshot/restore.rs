//! From a snapshot to a heap, whose program may have other types.
//!
//! Fields, variants and atoms are matched by name, an int fits a float, and a whole float an int.
//! A field that is new or no longer fits takes its default, and a variant that is gone becomes its enum's first; the rest
//! of the value stays.

use std::collections::VecDeque;
use std::rc::Rc;

use chasm_types::{Enum, MAP_ENTRY_PREFIX, Slot, SlotKind, Struct, Type, TypeKind, Types};
use indexmap::{IndexMap, IndexSet};

use super::fit::variant_index;
use super::{Container, Room, Saved, Snapshot};
use crate::heap::{Array, Map, retain};
use crate::stop::shortened;
use crate::{Builder, Runtime, Stop};

/// Adds the slots of the default of a struct's field, given by its position, and says whether it has one. The
/// references in it are owned.
pub type Defaults<'a> = dyn FnMut(&mut Runtime, Type, usize, &mut Vec<Slot>) -> Result<bool, Stop> + 'a;

/// A value of the same type that today's code has made, which says whether the arrays in a save are fixed.
type Example<'a> = Option<&'a [Slot]>;

/// A struct or enum, with the index of its definition.
type Wanted<'a> = (Type, usize, Example<'a>);

/// By struct and position, the examples for the fields of a struct that has none of its own.
pub(super) type FieldExamples = IndexMap<(Type, usize), Option<Rc<[Slot]>>, ahash::RandomState>;

/// Restores any of a snapshot's values into one runtime. What they shared, they share again.
pub struct Restoration<'a> {
    snapshot: &'a Snapshot,
    /// By index and type. Each holds a count until [`Restoration::finish`].
    made: IndexMap<(usize, Type), Made, ahash::RandomState>,
    /// Positions in `made`.
    unfilled: VecDeque<usize>,
    losses: IndexSet<Loss>,
    /// For a save. Each field that is looked for in vain is added.
    examples: Option<&'a mut FieldExamples>,
}

#[derive(Clone, Copy)]
struct Made {
    object: Slot,
    example: Option<Slot>,
}

/// A kind of thing that could not be kept.
#[derive(PartialEq, Eq, Hash)]
pub struct Loss {
    pub sentence: String,
    /// Whether the program has no place for it any more, which is no news to whoever has just removed that.
    pub is_removal: bool,
}

/// One call's borrows.
struct Restoring<'a, 'b> {
    state: &'b mut Restoration<'a>,
    runtime: &'b mut Runtime,
    defaults: &'b mut Defaults<'b>,
}

impl<'a> Restoration<'a> {
    /// Arrays stay fixed or growable as they were.
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let (made, unfilled, losses) = Default::default();
        Restoration { snapshot, made, unfilled, losses, examples: None }
    }

    /// Arrays are fixed only where their examples are.
    pub(super) fn of_save(snapshot: &'a Snapshot, examples: &'a mut FieldExamples) -> Self {
        Restoration { examples: Some(examples), ..Restoration::new(snapshot) }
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
        // SAFETY: the caller's promise.
        unsafe { self.restore_like(index, ty, None, runtime, defaults) }
    }

    /// # Safety
    /// As for [`Restoration::restore`], and the examples are live values of their types.
    pub(super) unsafe fn restore_like(
        &mut self,
        index: Option<usize>,
        ty: Type,
        example: Example,
        runtime: &mut Runtime,
        defaults: &mut Defaults,
    ) -> Result<Vec<Slot>, Stop> {
        let saved = index.map(|index| &self.snapshot.values[index]);
        let (mut restoring, mut slots) = (Restoring { state: self, runtime, defaults }, Vec::new());
        restoring.value(saved, ty, example, &mut slots)?;
        while let Some(position) = restoring.state.unfilled.pop_front() {
            restoring.fill(position)?;
        }
        Ok(slots)
    }

    /// Makes the next call fill the same arrays and maps once more, for when more defaults can be had by then.
    pub fn start_over(&mut self) {
        let holds_values = |&position: &usize| {
            let index = self.made.get_index(position).map(|(key, _)| key.0);
            matches!(
                index.map(|index| &self.snapshot.containers[index]),
                Some(Container::Array(..) | Container::Map(_))
            )
        };
        self.unfilled = (0..self.made.len()).filter(holds_values).collect();
    }

    /// Empties what has been restored, so that it can be freed even if it has cycles.
    ///
    /// # Safety
    /// As for [`Restoration::finish`].
    pub(super) unsafe fn empty(&self, runtime: &mut Runtime) -> Result<(), Stop> {
        for (&(index, _), made) in &self.made {
            // SAFETY: it was made from this container.
            match self.snapshot.containers[index] {
                Container::Array(..) => runtime.heap.clear_array(unsafe { Array::from_slot(made.object) }),
                // SAFETY: likewise.
                Container::Map(_) => runtime.heap.clear_map(unsafe { Map::from_slot(made.object) })?,
                _ => {}
            }
        }
        Ok(())
    }

    /// # Safety
    /// The runtime is the one that was restored into.
    pub unsafe fn finish(self, runtime: &mut Runtime) -> Vec<Loss> {
        // SAFETY: each holds a count.
        self.made.into_values().for_each(|made| unsafe { runtime.heap.release(made.object) });
        self.losses.into_iter().collect()
    }

    pub(super) fn fields_without_examples(&self) -> impl Iterator<Item = (Type, usize)> {
        self.examples.iter().flat_map(|examples| examples.keys().copied())
    }

    fn note(&mut self, sentence: String, is_removal: bool) {
        self.losses.insert(Loss { sentence, is_removal });
    }
}

impl Restoring<'_, '_> {
    /// Adds the slots of a value that is of this type, or else of the type's zero.
    fn value(&mut self, saved: Option<&Saved>, ty: Type, example: Example, slots: &mut Vec<Slot>) -> Result<(), Stop> {
        let slot = match (saved, self.runtime.types.kind(ty)) {
            (_, &TypeKind::Struct(index)) => return self.fields(saved, (ty, index, example), slots),
            (_, &TypeKind::Enum(index)) => return self.variant(saved, (ty, index, example), slots),
            (Some(&Saved::Int(int)), TypeKind::Float) => (int as f64).to_bits(),
            (Some(&Saved::Int(int)), _) => int as Slot,
            (Some(&Saved::Float(float)), TypeKind::Int) => float as i64 as Slot,
            (Some(Saved::Float(float)), _) => float.to_bits(),
            (Some(&Saved::Bool(bool)), _) => bool.into(),
            (Some(Saved::Atom(name)), _) => self.runtime.types.atom(name) as Slot,
            (Some(&Saved::Container(index)), _) => self.container(index, ty, example.map(|slots| slots[0]))?,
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
            self.state.note(note(&self.runtime.types), false);
            return None;
        }
        part
    }

    fn fields(&mut self, saved: Option<&Saved>, wanted: Wanted, slots: &mut Vec<Slot>) -> Result<(), Stop> {
        let (ty, index, example) = wanted;
        if let Some(Saved::Struct(names, _)) = saved {
            let Struct { name, fields, .. } = &self.runtime.types.structs[index];
            let is_kept = |position: usize, member| {
                fields.get(position).into_iter().chain(fields).any(|field| &field.name == member)
            };
            for (_, member) in names.members.iter().enumerate().filter(|&(position, member)| !is_kept(position, member))
            {
                let member = shortened(member.as_bytes());
                self.state.note(
                    format!("`{name}` has no field `{}`, so that value is left out", member.escape_debug()),
                    true,
                );
            }
        }
        for position in 0..self.runtime.types.structs[index].fields.len() {
            let field = &self.runtime.types.structs[index].fields[position];
            let (field_type, example, mut part) = (field.ty, example.map(|slots| &slots[field.offset..]), None);
            if let Some(Saved::Struct(names, values)) = saved {
                let is_it = |&other: &usize| names.members.get(other) == Some(&field.name);
                part = [position].into_iter().chain(0..values.len()).find(is_it).and_then(|found| values.get(found));
            }
            let part = self.fitting(part, field_type, |types| {
                let (name, field) = (types.name(ty), &types.structs[index].fields[position].name);
                format!("`{name}.{field}` cannot hold its old value, and takes its default")
            });
            if part.is_some() || !(self.defaults)(self.runtime, ty, position, slots)? {
                let default =
                    part.filter(|_| example.is_none()).and_then(|_| self.field_example(ty, position, field_type));
                self.value(part, field_type, example.or(default.as_deref()), slots)?;
            }
        }
        Ok(())
    }

    fn field_example(&mut self, owner: Type, position: usize, ty: Type) -> Option<Rc<[Slot]>> {
        let (examples, types) = (self.state.examples.as_mut()?, &self.runtime.types);
        let can_hold_array = |&leaf: &Type| matches!(types.kind(leaf), TypeKind::Array(_) | TypeKind::Map(..));
        types.slots(ty).iter().any(can_hold_array).then(|| examples.entry((owner, position)).or_default().clone())?
    }

    fn variant(&mut self, saved: Option<&Saved>, wanted: Wanted, slots: &mut Vec<Slot>) -> Result<(), Stop> {
        let (ty, index, example) = wanted;
        let saved = self.fitting(saved, ty, |types| {
            let first = &types.enums[index].variants[0].name;
            format!("a variant that `{}` no longer has becomes `{first}`", types.name(ty))
        });
        let (chosen, parts) = match saved {
            Some(Saved::Variant(names, parts)) => (variant_index(names, ty, &self.runtime.types), &parts[..]),
            _ => (None, &[][..]),
        };
        let (chosen, mut payload) = (chosen.unwrap_or(0), Vec::new());
        let Enum { name, variants, .. } = &self.runtime.types.enums[index];
        let gathered = |example: &[Slot]| variants[chosen].slots.iter().map(|&slot| example[slot]).collect();
        let example: Option<Vec<Slot>> = example.filter(|example| example[0] == chosen as Slot).map(gathered);
        if parts.len() > variants[chosen].payload.len() {
            let variant = &variants[chosen].name;
            self.state.note(format!("`{name}.{variant}` has a shorter payload, so the rest is left out"), true);
        }
        for position in 0..self.runtime.types.enums[index].variants[chosen].payload.len() {
            let part_type = self.runtime.types.enums[index].variants[chosen].payload[position];
            let part = self.fitting(parts.get(position), part_type, |types| {
                let variant = &types.enums[index].variants[chosen].name;
                format!("`{}.{variant}` cannot hold its old payload, and takes a zero", types.name(ty))
            });
            self.value(part, part_type, example.as_ref().map(|slots| &slots[payload.len()..]), &mut payload)?;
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
    fn container(&mut self, index: usize, ty: Type, example: Option<Slot>) -> Result<Slot, Stop> {
        let (heap, kind) = (&mut self.runtime.heap, || self.runtime.types.as_object(ty).expect("it fits"));
        let is_save = self.state.examples.is_some();
        let mut array = |&room: &Room, length: usize| {
            // SAFETY: the example has this type.
            let room = match example.map(|array| unsafe { Array::from_slot(array) }).filter(|array| array.is_fixed()) {
                Some(fixed) => Room { capacity: fixed.full_capacity(), is_fixed: true },
                None => Room { is_fixed: room.is_fixed && !is_save, ..room },
            };
            heap.new_array(ty, room.capacity.max(length), room.is_fixed)
        };
        let object = match (self.state.made.get(&(index, ty)), &self.state.snapshot.containers[index]) {
            (Some(made), _) => made.object,
            (_, Container::Array(room, elements)) => array(room, elements.len())?.slot(),
            (_, Container::Scalars(room, _, slots)) => array(room, slots.len())?.slot(),
            (_, Container::Builder(bytes)) => array(&Room::default(), bytes.len())?.slot(),
            (_, Container::String(bytes)) => heap.new_text(bytes)?.into_slot(),
            (_, Container::Map(entries)) => heap.new_map(ty, entries.len())?.entries().slot(),
            (_, Container::Object(_, object)) => heap.new_object((kind().copy)(&**object))?,
            (_, Container::SavedObject(_, text)) => heap.new_object((kind().load)(text).unwrap_or_else(kind().zero))?,
        };
        if let (position, None) = self.state.made.insert_full((index, ty), Made { object, example }) {
            self.state.unfilled.push_back(position);
        }
        // SAFETY: `made` keeps it alive.
        unsafe { retain(object) };
        Ok(object)
    }

    /// Gives a container that has been made its contents, in place of any that it has.
    fn fill(&mut self, position: usize) -> Result<(), Stop> {
        let Some((&(index, ty), &Made { object, example })) = self.state.made.get_index(position) else {
            return Ok(());
        };
        let ((key, element), mut slots) = (self.runtime.types.key_and_value(ty), Vec::new());
        let stride = self.runtime.heap.stride(ty);
        // SAFETY: the object and its example have this type. An array takes over its elements' counts.
        unsafe {
            let (array, whole) =
                (Array::from_slot(object), |first: *mut Slot| std::slice::from_raw_parts(first, stride));
            let (length, slots) = match &self.state.snapshot.containers[index] {
                Container::Scalars(_, held, same) if *held == element => (same.len(), same),
                Container::Scalars(_, held, others) => {
                    let mut convert =
                        |&other| self.value(Some(&Saved::scalar(*held, other)), element, None, &mut slots);
                    others.iter().try_for_each(&mut convert)?;
                    (others.len(), &slots)
                }
                Container::Array(_, elements) => {
                    let examples = example.map(|array| Array::from_slot(array)).filter(|array| !array.is_empty());
                    for (index, saved) in elements.iter().enumerate() {
                        let example = examples.map(|array| whole(array.element(index.min(array.len() - 1), stride)));
                        self.value(Some(saved), element, example, &mut slots)?;
                    }
                    (elements.len(), &slots)
                }
                Container::Map(entries) => {
                    let (map, value) =
                        (Map::from_slot(object), MAP_ENTRY_PREFIX as usize + self.runtime.types.size(key));
                    let first = example.and_then(|map| Map::from_slot(map).live_entries(stride).next());
                    let example = first.map(|entry| &whole(entry)[value..]);
                    if map.count() > 0 {
                        self.runtime.heap.clear_map(map)?;
                    }
                    return entries.iter().try_for_each(|entry| self.insert(map, entry, [key, element], example));
                }
                Container::Builder(bytes) => return Builder::of(array).append(&mut self.runtime.heap, bytes),
                Container::String(_) | Container::Object(..) | Container::SavedObject(..) => return Ok(()),
            };
            self.runtime.heap.clear_array(array);
            self.runtime.heap.reserve(array, length)?;
            array.element(0, 0).copy_from_nonoverlapping(slots.as_ptr(), slots.len());
            array.set_len(length);
        }
        Ok(())
    }

    /// # Safety
    /// The map has keys and values of these types.
    unsafe fn insert(
        &mut self,
        map: Map,
        [key, value]: &[Saved; 2],
        types: [Type; 2],
        example: Example,
    ) -> Result<(), Stop> {
        let note =
            |all: &Types| format!("a map loses the entries whose `{}` keys are gone or merged", all.name(types[0]));
        let Some(key) = self.fitting(Some(key), types[0], note) else { return Ok(()) };
        let mut slots = Vec::new();
        self.value(Some(key), types[0], None, &mut slots)?;
        let key_slots = slots.len();
        self.value(Some(value), types[1], example, &mut slots)?;
        // SAFETY: the caller's promise. The map takes counts of its own, so these are given up.
        unsafe {
            match self.runtime.heap.find(map, slots.as_ptr()) {
                0.. => self.state.note(note(&self.runtime.types), false),
                _ => self.runtime.heap.insert_entry(map, slots.as_ptr())?,
            }
            self.runtime.release(types[0], &slots[..key_slots]);
            self.runtime.release(types[1], &slots[key_slots..]);
        }
        Ok(())
    }
}
