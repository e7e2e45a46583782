//! Keeping [cursors](chasm_types::cursor) up to date while their containers are rearranged.

use chasm_types::cursor::{END, GUESS, HOLDER, INDEX, LISTED, Move, NEXT, NO_ELEMENT, SERIAL, SOURCE};
use chasm_types::{MAP_ENTRY_PREFIX, Purpose, Slot, Type};

use super::{Array, Heap, Map, fields_of, identity};
use crate::Stop;

/// The live cursors of each container that has any. They are not counted here.
pub(super) type Cursors = ahash::AHashMap<Slot, smallvec::SmallVec<[Slot; 2]>>;

impl Heap {
    /// # Safety
    /// The type is that of this container's cursors. The index is an element's, a live entry's or [`NO_ELEMENT`].
    pub(crate) unsafe fn follow(&mut self, ty: Type, container: Array, index: i64) -> Result<Slot, Stop> {
        let (shape, mut fields) = (&self.shapes[container.ty().index()], [0; LISTED + 1]);
        (fields[HOLDER], fields[SOURCE]) = (container.slot(), container.slot());
        (fields[INDEX], fields[END]) = (index as Slot, container.len() as Slot);
        // SAFETY: the caller's promise.
        unsafe {
            if shape.is_map && index != NO_ELEMENT {
                fields[SERIAL] = *container.element(index as usize, shape.stride);
            }
            let cursor = self.new_instance(ty, fields.as_ptr())?.slot();
            self.retain_element(ty, fields.as_ptr());
            self.list_cursor(cursor);
            Ok(cursor)
        }
    }

    unsafe fn list_cursor(&mut self, cursor: Slot) {
        // SAFETY: the caller has a live cursor.
        unsafe {
            let others = self.cursors.entry(*fields_of(cursor).add(SOURCE)).or_default();
            *fields_of(cursor).add(LISTED) = others.len() as Slot;
            others.push(cursor);
        }
    }

    /// Begins to keep a cursor up to date that has been restored or copied. It loses an element that is not there.
    ///
    /// # Safety
    /// It is a live cursor that is not listed, and it has containers of its type.
    pub(crate) unsafe fn adopt_cursor(&mut self, cursor: Slot) {
        // SAFETY: the caller's promise, and the index is tested first.
        unsafe {
            let fields = std::slice::from_raw_parts_mut(fields_of(cursor), LISTED + 1);
            let (holder, index) = (Array::from_slot(fields[HOLDER]), fields[INDEX] as usize);
            let shape = &self.shapes[holder.ty().index()];
            if index >= holder.len() || (shape.is_map && !super::map::is_live(holder.element(index, shape.stride))) {
                fields[INDEX] = NO_ELEMENT as Slot;
            } else if shape.is_map {
                fields[SERIAL] = *holder.element(index, shape.stride);
            }
            // A guess may be too far, but never too near.
            fields[GUESS] = Array::from_slot(fields[SOURCE]).len() as Slot;
            self.list_cursor(cursor);
        }
    }

    /// Nothing tells a cursor of changes to a holder that is not its source, so that must be its own.
    ///
    /// # Safety
    /// It is a live cursor that is listed.
    pub(crate) unsafe fn isolate_holder(&mut self, cursor: Slot) -> Result<(), Stop> {
        // SAFETY: the caller's promise, so its index is right.
        unsafe {
            let [holder, source, index] = [HOLDER, SOURCE, INDEX].map(|field| *fields_of(cursor).add(field));
            if holder != source && index != NO_ELEMENT as Slot {
                let own = self.container_of_one(Array::from_slot(holder), index as usize)?;
                (*fields_of(cursor).add(HOLDER), *fields_of(cursor).add(INDEX)) = (own, 0);
                self.release(holder);
            }
        }
        Ok(())
    }

    /// For before an object's references are changed. Says whether it is a cursor.
    ///
    /// # Safety
    /// It is a live container or instance.
    pub(crate) unsafe fn disown_cursor(&mut self, object: Slot) -> bool {
        // SAFETY: the caller's promise.
        unsafe {
            let is_cursor = self.purpose(identity(object).ty) == Some(Purpose::Cursor);
            if is_cursor {
                Heap::forget_cursor(&mut self.cursors, object);
            }
            is_cursor
        }
    }

    /// # Safety
    /// The cursor is intact.
    pub(super) unsafe fn forget_cursor(cursors: &mut Cursors, cursor: Slot) {
        // SAFETY: the caller's promise.
        let [source, position] = [SOURCE, LISTED].map(|field| unsafe { *fields_of(cursor).add(field) });
        let Some(others) = cursors.get_mut(&source).filter(|all| all.get(position as usize) == Some(&cursor)) else {
            return;
        };
        others.swap_remove(position as usize);
        if let Some(&moved) = others.get(position as usize) {
            // SAFETY: only live cursors are listed.
            unsafe { *fields_of(moved).add(LISTED) = position };
        }
        if others.is_empty() {
            cursors.remove(&source);
        }
    }

    /// An index that is out of range changes nothing, since the operation is about to fault.
    ///
    /// # Safety
    /// The change suits the container. For [`Move::RemoveEntry`], the entry is live.
    pub(crate) unsafe fn announce(&mut self, container: Array, change: Move, at: i64, other: i64) -> Result<(), Stop> {
        let last = container.len() as i64 - 1;
        let is_valid = match change {
            Move::Insert => (0..=last + 1).contains(&at),
            Move::Remove | Move::SwapRemove | Move::Swap | Move::PassOver => {
                [at, other].iter().all(|index| (0..=last).contains(index))
            }
            _ => true,
        };
        let Some(cursors) = self.cursors.get(&container.slot()).filter(|_| is_valid).cloned() else { return Ok(()) };
        // A cursor may be part of a dead cycle.
        self.collector.is_paused = true;
        // SAFETY: the caller's promise.
        let outcome = unsafe { self.move_cursors(&cursors, container, change, [at, other]) };
        self.collector.is_paused = false;
        outcome
    }

    unsafe fn move_cursors(
        &mut self,
        cursors: &[Slot],
        container: Array,
        change: Move,
        [at, other]: [i64; 2],
    ) -> Result<(), Stop> {
        let last = container.len() as i64 - 1;
        // Two refs to one element still share it once it has been removed.
        let mut removed = ahash::AHashMap::new();
        for &cursor in cursors {
            // SAFETY: only live cursors are listed, and each has these fields.
            let fields = unsafe { &mut *fields_of(cursor).cast::<[i64; END + 1]>() };
            [fields[NEXT], fields[END]] = turns_after(change, at, last, fields[NEXT], fields[END]);
            let index = fields[INDEX];
            if fields[HOLDER] != fields[SOURCE] || index == NO_ELEMENT {
                continue;
            }
            // SAFETY: the caller's promise, and the cursor's index is right until now.
            unsafe {
                if change == Move::Squeezed {
                    let (serial, stride) = (fields[SERIAL] as u64, self.stride(container.ty()));
                    fields[INDEX] = Map::from_slot(container.slot()).next(stride, index as usize, serial, serial + 1);
                } else if let Some(moved) = index_after(change, [at, other], last, index) {
                    fields[INDEX] = moved;
                } else {
                    let holder = match removed.get(&index) {
                        Some(&holder) => {
                            super::retain(holder);
                            holder
                        }
                        None => self.container_of_one(container, index as usize)?,
                    };
                    removed.insert(index, holder);
                    (fields[HOLDER], fields[INDEX]) = (holder as i64, 0);
                    // The cursor still has a count on it as its source.
                    self.release(container.slot());
                }
            }
        }
        Ok(())
    }

    unsafe fn container_of_one(&mut self, container: Array, index: usize) -> Result<Slot, Stop> {
        let shape = &self.shapes[container.ty().index()];
        if !shape.is_map {
            return self.slice_array(container, index as i64, index as i64 + 1).map(Array::slot);
        }
        let entry = container.element(index, shape.stride).wrapping_add(MAP_ENTRY_PREFIX as usize);
        let map = self.new_map(container.ty(), 1)?;
        // SAFETY: the caller has a live entry, and the new map is empty.
        unsafe { self.insert_entry(map, entry) }.map(|()| map.entries().slot())
    }
}

/// Where a loop goes on, and where it ends.
fn turns_after(change: Move, at: i64, last: i64, next: i64, end: i64) -> [i64; 2] {
    match change {
        Move::Insert if at < next => [next + 1, end + 1],
        Move::Remove | Move::PassOver => [next - i64::from(at < next), end - i64::from(at < end)],
        // The last element takes the place of the current one, and has yet to have its turn.
        Move::SwapRemove if at == next - 1 && at < last && last < end => [at, end - 1],
        _ => [next, end],
    }
}

/// `None` if the element is removed.
fn index_after(change: Move, [at, other]: [i64; 2], last: i64, index: i64) -> Option<i64> {
    Some(match change {
        Move::Clear => return None,
        Move::Remove | Move::SwapRemove | Move::RemoveEntry if index == at => return None,
        Move::Pop if index == last => return None,
        Move::Insert => index + i64::from(index >= at),
        Move::Remove => index - i64::from(index > at),
        Move::SwapRemove if index == last => at,
        Move::Swap if index == at || index == other => at + other - index,
        Move::Reverse => last - index,
        Move::Reorder => NO_ELEMENT,
        _ => index,
    })
}
