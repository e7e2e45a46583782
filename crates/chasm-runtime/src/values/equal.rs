use chasm_types::{MAP_ENTRY_PREFIX, Slot, Type, TypeKind};

use crate::Runtime;
use crate::heap::{Array, Map, Object, identity, same_text};

impl Runtime {
    /// Whether two values have the same contents. The order of a map's entries does not count.
    ///
    /// # Safety
    /// Both point to values of this type.
    pub(crate) unsafe fn equal(&mut self, ty: Type, a: *const Slot, b: *const Slot) -> bool {
        self.scratch.forget_containers();
        self.scratch.to_compare.clear();
        // SAFETY: the caller's promise; the queue holds containers that the two values keep alive.
        unsafe {
            let mut equal = self.equal_slots(ty, a, b);
            while equal && let Some((ty, a, b)) = self.scratch.to_compare.pop() {
                equal = self.equal_containers(ty, a, b);
            }
            equal
        }
    }

    /// Compares what is inline and queues the containers. An enum's tag comes first, so equal tags are known before
    /// its payload is read.
    unsafe fn equal_slots(&mut self, ty: Type, a: *const Slot, b: *const Slot) -> bool {
        // SAFETY: the caller has two values of this type.
        self.types.slots(ty).iter().enumerate().all(|(offset, &leaf)| unsafe {
            let (a, b) = (*a.add(offset), *b.add(offset));
            match leaf {
                Type::INT | Type::BOOL | Type::ATOM => a == b,
                Type::FLOAT => f64::from_bits(a) == f64::from_bits(b),
                // Also the unused payload slots of an enum.
                _ if identity(a).ty == Type::STRING => identity(b).ty == Type::STRING && same_text(a, b),
                _ if self.heap.purpose(identity(a).ty).is_some() => a == b,
                _ => {
                    self.scratch.to_compare.push((leaf, a, b));
                    true
                }
            }
        })
    }

    unsafe fn equal_containers(&mut self, ty: Type, a: Slot, b: Slot) -> bool {
        // SAFETY: the caller has two containers of this type, and indices stay below their lengths.
        unsafe {
            let is_shared = identity(a).is_shared() || identity(b).is_shared();
            // A pair met before is being compared already; taking it as equal is what ends a cycle.
            if is_shared && self.heap.has_references(ty) && self.scratch.met.insert((a, b), 0).is_some() {
                return true;
            }
            let (left, right, stride) = (Array::from_slot(a), Array::from_slot(b), self.heap.stride(ty));
            match *self.types.kind(ty) {
                TypeKind::Array(element) => {
                    left.len() == right.len()
                        && (0..left.len()).all(|index| {
                            self.equal_slots(element, left.element(index, stride), right.element(index, stride))
                        })
                }
                TypeKind::Map(key, value) => {
                    let (a, b) = (Map::from_slot(a), Map::from_slot(b));
                    let value_offset = MAP_ENTRY_PREFIX as usize + self.types.size(key);
                    a.count() == b.count()
                        && a.live_entries(stride).all(|entry| {
                            let other = self.heap.find(b, entry.add(MAP_ENTRY_PREFIX as usize));
                            other >= 0 && {
                                let other = right.element(other as usize, stride);
                                self.equal_slots(value, entry.add(value_offset), other.add(value_offset))
                            }
                        })
                }
                TypeKind::Object(object) => a == b || (object.equals)(Object::value(a), Object::value(b)),
                _ => left.view::<u8>() == right.view::<u8>(),
            }
        }
    }
}
