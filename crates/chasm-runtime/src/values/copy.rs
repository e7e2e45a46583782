use chasm_types::{Purpose, Slot, SlotKind, Type};

use crate::heap::{Array, Map, identity, retain};
use crate::{Runtime, Stop};

/// Marks a container, among those met, as one that the value itself refers to.
const BORROWED: Slot = 1;

impl Runtime {
    /// Replaces a borrowed value with an owned copy that shares no container with it. Containers that are shared
    /// within the value are shared in the same way within the copy. Closures and tasks are shared with the original.
    ///
    /// # Safety
    /// `value` points to a value of this type.
    pub(crate) unsafe fn deep_copy(&mut self, ty: Type, value: *mut Slot) -> Result<(), Stop> {
        let Runtime { heap, types, scratch, .. } = self;
        scratch.forget_containers();
        scratch.to_copy.clear();
        let references = types.slot_kinds(ty).enumerate().filter(|&(_, kind)| kind == SlotKind::Reference);
        scratch.to_copy.extend(references.map(|(offset, _)| value.wrapping_add(offset)));
        // The value's own references are only borrowed, so their counts do not show whether they occur again.
        // SAFETY: these places are the caller's value.
        scratch.met.extend(scratch.to_copy.iter().map(|&place| ((unsafe { *place }, BORROWED), 0)));
        let mut rekeyed = Vec::new();
        while let Some(place) = scratch.to_copy.pop() {
            // SAFETY: each place holds an uncounted reference to a part of the original, which stays alive.
            unsafe {
                let original = *place;
                let ty = identity(original).ty;
                if ty == Type::STRING || heap.purpose(ty) == Some(Purpose::Captures) || types.is_task(ty) {
                    retain(original);
                    continue;
                }
                let is_shared = identity(original).is_shared() || scratch.met.contains_key(&(original, BORROWED));
                if is_shared && let Some(&copy) = scratch.met.get(&(original, 0)) {
                    retain(copy);
                    *place = copy;
                    continue;
                }
                let copy = heap.duplicate(Array::from_slot(original))?;
                *place = copy.slot();
                if is_shared {
                    scratch.met.insert((original, 0), copy.slot());
                }
                heap.for_each_reference(copy, |place| scratch.to_copy.push(place));
                rekeyed.extend(heap.has_instance_keys(ty).then(|| Map::from_slot(copy.slot())));
            }
        }
        rekeyed.into_iter().for_each(|map| heap.link_all(map));
        Ok(())
    }
}
