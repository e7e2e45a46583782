//! The [cursors](chasm_types::cursor) of loops that a task is waiting in. A map's entries get new places and serial
//! numbers when it is restored, so a snapshot counts the entries that come before instead.

use ahash::AHashMap;
use chasm_types::cursor::{END, HOLDER, INDEX, LISTED, NEXT, NO_ELEMENT, SERIAL, SOURCE};
use chasm_types::{Slot, Type, Types};

use super::restore::Restoring;
use super::{Container, Saved};
use crate::Stop;
use crate::heap::{Array, Map, fields_of};

/// The two containers, and then the positions.
pub(super) const MEMBERS: [&str; 5] = ["holder", "source", "index", "next", "end"];

/// The serial numbers of each map's entries. Many tasks may be going over one map.
#[derive(Default)]
pub(super) struct Serials(AHashMap<Slot, Vec<Slot>>);

impl Serials {
    /// The last three of the [`MEMBERS`].
    ///
    /// # Safety
    /// The fields are a live cursor's, on this type of container.
    pub unsafe fn positions(&mut self, fields: &[Slot], container: Type, types: &Types) -> [i64; 3] {
        let [index, next, end] = [INDEX, NEXT, END].map(|field| fields[field] as i64);
        if !types.is_map(container) {
            return [index, next, end];
        }
        // SAFETY: the caller's promise, and an entry starts with its serial number.
        let serials = self.0.entry(fields[SOURCE]).or_insert_with(|| unsafe {
            Map::from_slot(fields[SOURCE]).live_entries(types.stride(container)).map(|entry| *entry).collect()
        });
        let before = |field: usize| serials.partition_point(|&serial| serial < fields[field]) as i64;
        let is_in_source = index != NO_ELEMENT && fields[HOLDER] == fields[SOURCE];
        [if is_in_source { before(SERIAL) } else { index }, before(NEXT), before(END)]
    }
}

/// The type of container that a type of cursor is for.
pub(super) fn container_of(cursor: Type, types: &Types) -> Type {
    types.slots(types.body(cursor))[SOURCE]
}

impl<'a> Restoring<'a, '_> {
    /// Adds the slots of a cursor that has its containers, and is nowhere in them yet.
    pub fn cursor_fields(&mut self, saved: &'a Saved, ty: Type, slots: &mut Vec<Slot>) -> Result<(), Stop> {
        let (container, mut both) = (container_of(ty, &self.runtime.types), Vec::new());
        for (position, member) in MEMBERS[..2].iter().enumerate() {
            self.value(saved.field(member, position), container, None, &mut both)?;
        }
        let mut fields = [0; LISTED + 1];
        (fields[HOLDER], fields[SOURCE], fields[INDEX]) = (both[0], both[1], NO_ELEMENT as Slot);
        slots.extend(fields);
        Ok(())
    }

    /// # Safety
    /// The cursor has this type and those fields, and its containers have been filled.
    pub unsafe fn place_cursor(&mut self, saved: &'a Saved, cursor: Slot, ty: Type) -> Result<(), Stop> {
        let number = |position| match saved.field(MEMBERS[position], position) {
            Some(&Saved::Int(number)) => number,
            _ => NO_ELEMENT,
        };
        let ([mut index, mut next, mut end], heap) = ([2, 3, 4].map(number), &mut self.runtime.heap);
        // SAFETY: the caller's promise. A restored map has no dead entries.
        unsafe {
            let fields = std::slice::from_raw_parts_mut(fields_of(cursor).cast::<i64>(), LISTED + 1);
            if let Some(Container::Map(entries)) =
                saved.field(MEMBERS[1], 1).and_then(|it| self.state.snapshot.container(it))
            {
                let (source, stride) = (fields[SOURCE] as Slot, heap.stride(container_of(ty, &self.runtime.types)));
                let (map, length) = (Map::from_slot(source), Array::from_slot(source).len());
                // If some keys no longer fit, the count would lead to another entry.
                if length != entries.len() && fields[HOLDER] == fields[SOURCE] {
                    index = NO_ELEMENT;
                }
                [next, end] = [next, end].map(|count| match usize::try_from(count) {
                    Ok(entry) if entry < length => *map.entries().element(entry, stride) as i64,
                    _ => map.next_serial() as i64,
                });
            }
            (fields[INDEX], fields[NEXT], fields[END]) = (index, next.max(0), end);
            heap.adopt_cursor(cursor);
            heap.isolate_holder(cursor)
        }
    }
}
