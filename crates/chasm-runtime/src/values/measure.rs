use ahash::AHashSet;
use chasm_types::{Slot, Type};

use crate::Runtime;
use crate::heap::{Array, identity};

impl Runtime {
    /// The bytes of heap that each group of references keeps alive. What several reach counts for the first.
    ///
    /// # Safety
    /// They are live references.
    pub unsafe fn measure<const GROUPS: usize>(&self, groups: [Vec<Slot>; GROUPS]) -> [usize; GROUPS] {
        let mut met = AHashSet::new();
        groups.map(|mut pending| {
            let mut bytes = 0;
            while let Some(object) = pending.pop() {
                // SAFETY: it is one of the caller's references, or held by one.
                unsafe {
                    if !identity(object).is_shared() || met.insert(object) {
                        bytes += self.heap.size_of(object);
                        if identity(object).ty != Type::STRING {
                            self.heap.for_each_reference(Array::from_slot(object), |place| pending.push(*place));
                        }
                    }
                }
            }
            bytes
        })
    }
}
