//! The objects of a restoration. Each is made empty when it is first met and filled later, so nothing recurses along a
//! chain, and cycles close.

use chasm_types::{MAP_ENTRY_PREFIX, Purpose, Slot, Type, Types};

use super::restore::{Example, Restoration, Restoring, blank, scalar_slot};
use super::{Container, Room, Saved};
use crate::heap::{Array, Map, fields_of, retain};
use crate::{Builder, Runtime, Stop};

/// What an object is made from.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Container(&'a Container),
    /// An instance's fields or a variable's value, and whether that is [narrowed](chasm_types::Capture::is_narrowed).
    Held(&'a Saved, bool),
    /// Those of the closure with this function type and tag.
    Captures(&'a Saved, Type, usize),
}

/// A source's address and what it is restored as. A narrowed variable is never one that other code may set to `nil`.
pub(super) type Key = (usize, Type, bool);

#[derive(Clone, Copy)]
pub(super) struct Made<'a> {
    pub object: Slot,
    ty: Type,
    source: Source<'a>,
    example: Option<Slot>,
}

impl Restoration<'_> {
    /// Makes the next call fill the same objects once more, for when more defaults can be had by then.
    pub fn start_over(&mut self) {
        let holds_values = |&position: &usize| match self.made[position].source {
            Source::Container(container) => !container.parts().is_empty(),
            _ => true,
        };
        self.unfilled = (0..self.made.len()).filter(holds_values).collect();
    }

    /// Empties what has been restored, so that it can be freed even if it has cycles.
    ///
    /// # Safety
    /// As for [`Restoration::finish`], and nothing reads it afterwards.
    pub(super) unsafe fn empty(&self, runtime: &mut Runtime) -> Result<(), Stop> {
        for &Made { object, ty, source, .. } in self.made.values() {
            // SAFETY: it was made from this source.
            unsafe {
                match source {
                    Source::Container(Container::Array(..)) => runtime.heap.clear_array(Array::from_slot(object)),
                    Source::Container(Container::Map(_)) => runtime.heap.clear_map(Map::from_slot(object))?,
                    Source::Container(_) => {}
                    _ => {
                        let mut slots = Vec::new();
                        blank(runtime, runtime.types.body(ty), &mut slots)?;
                        replace_fields(runtime, object, ty, slots);
                    }
                }
            }
        }
        Ok(())
    }
}

impl<'a> Restoring<'a, '_> {
    /// With a count for the caller.
    pub fn object(&mut self, source: Source<'a>, ty: Type, example: Option<Slot>) -> Result<Slot, Stop> {
        let key = match source {
            Source::Container(container) => (std::ptr::from_ref(container).addr(), ty, false),
            Source::Held(saved, is_narrowed) => (std::ptr::from_ref(saved).addr(), ty, is_narrowed),
            Source::Captures(saved, function, _) => (std::ptr::from_ref(saved).addr(), function, false),
        };
        let object = match self.state.made.get(&key) {
            Some(made) => made.object,
            None => {
                let object = self.new_object(source, ty, example)?;
                self.state.unfilled.push_back(self.state.made.insert_full(key, Made { object, ty, source, example }).0);
                object
            }
        };
        // SAFETY: `made` keeps it alive.
        unsafe { retain(object) };
        Ok(object)
    }

    pub fn variable(&mut self, saved: Option<&'a Saved>, ty: Type, is_narrowed: bool) -> Result<Slot, Stop> {
        let held = saved.map_or(&Saved::Nil, |saved| self.state.snapshot.contents(saved));
        self.object(Source::Held(held, is_narrowed), ty, None)
    }

    fn new_object(&mut self, source: Source, ty: Type, example: Option<Slot>) -> Result<Slot, Stop> {
        let Source::Container(container) = source else {
            let mut slots = Vec::new();
            blank(self.runtime, self.runtime.types.body(ty), &mut slots)?;
            // SAFETY: there are as many as it holds, and nothing reads them before it is filled.
            return Ok(unsafe { self.runtime.heap.new_instance(ty, slots.as_ptr())? }.slot());
        };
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
        Ok(match container {
            Container::Array(room, elements) => array(room, elements.len())?.slot(),
            Container::Scalars(room, _, slots) => array(room, slots.len())?.slot(),
            Container::Builder(bytes) => array(&Room::default(), bytes.len())?.slot(),
            Container::String(bytes) => heap.new_text(bytes)?.into_slot(),
            Container::Map(entries) => heap.new_map(ty, entries.len())?.entries().slot(),
            Container::Object(_, object) => heap.new_object((kind().copy)(&**object))?,
            Container::SavedObject(_, text) => heap.new_object((kind().load)(text).unwrap_or_else(kind().zero))?,
            Container::Instance(_) | Container::Variable(_) | Container::Closure(_) => unreachable!("it does not fit"),
        })
    }

    /// Gives an object that has been made its contents, in place of any that it has.
    pub fn fill(&mut self, position: usize) -> Result<(), Stop> {
        let Made { object, ty, source, example } = self.state.made[position];
        let (held, mut slots) = (self.runtime.types.body(ty), Vec::new());
        // SAFETY: the object and its example have this type, and were made from this source.
        unsafe {
            match source {
                Source::Container(container) => return self.fill_container(container, object, ty, example),
                Source::Held(saved, _) if self.runtime.heap.purpose(ty) == Some(Purpose::Cursor) => {
                    self.cursor_fields(saved, ty, &mut slots)?;
                    self.state.unplaced.push((saved, object, ty));
                }
                Source::Held(saved, _) => {
                    let example = example.map(|one| Array::from_slot(one).fields(self.runtime.heap.stride(ty)));
                    self.value(Some(saved), held, example, &mut slots)?;
                }
                Source::Captures(saved, function, tag) => self.captures(saved, function, tag, &mut slots)?,
            }
            replace_fields(self.runtime, object, ty, slots);
        }
        Ok(())
    }

    fn captures(&mut self, saved: &'a Saved, function: Type, tag: usize, slots: &mut Vec<Slot>) -> Result<(), Stop> {
        for position in 0..self.runtime.types.closures(function)[tag - 1].captures.len() {
            let capture = &self.runtime.types.closures(function)[tag - 1].captures[position];
            let (part, ty) = (saved.field(&capture.name, position), capture.ty);
            if capture.is_spare {
                let part = part.filter(|&part| self.state.fit.fits(part, ty, &self.runtime.types));
                self.value(part, ty, None, slots)?;
            } else if capture.is_narrowed && self.runtime.types.as_instance(ty).is_some() {
                slots.push(self.variable(part, ty, true)?);
            } else {
                self.value(part, ty, None, slots)?;
            }
        }
        Ok(())
    }

    /// # Safety
    /// The object and its example have this type, and the object was made from this container.
    unsafe fn fill_container(
        &mut self,
        container: &'a Container,
        object: Slot,
        ty: Type,
        example: Option<Slot>,
    ) -> Result<(), Stop> {
        let ((key, element), mut slots) = (self.runtime.types.key_and_value(ty), Vec::new());
        let stride = self.runtime.heap.stride(ty);
        // SAFETY: the caller's promise. An array takes over its elements' counts.
        unsafe {
            let (array, whole) =
                (Array::from_slot(object), |first: *mut Slot| std::slice::from_raw_parts(first, stride));
            let (length, slots) = match container {
                Container::Scalars(_, held, same) if *held == element => (same.len(), same),
                Container::Scalars(_, held, others) => {
                    let optional = self.runtime.types.as_optional(element);
                    for &other in others {
                        slots.extend(optional.map(|_| 1));
                        slots.push(scalar_slot(&Saved::scalar(*held, other), optional.unwrap_or(element)));
                    }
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
                _ => return Ok(()),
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
        [key, value]: &'a [Saved; 2],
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

/// # Safety
/// The instance has this type, and takes over the counts of the slots, which are what it holds or blanks.
unsafe fn replace_fields(runtime: &mut Runtime, instance: Slot, ty: Type, mut slots: Vec<Slot>) {
    // SAFETY: the caller's promise.
    unsafe {
        runtime.heap.disown_cursor(instance);
        std::ptr::swap_nonoverlapping(fields_of(instance), slots.as_mut_ptr(), slots.len());
        runtime.release(runtime.types.body(ty), &slots);
    }
}
