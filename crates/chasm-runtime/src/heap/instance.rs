//! Instances: to all other code an array of one element, which lies right behind the header.

use chasm_types::{Slot, Type};

use super::{Array, ArrayObject, Heap};
use crate::Stop;

impl Array {
    /// # Safety
    /// It is an instance with this many slots, which stay as they are while the result is used.
    pub(crate) unsafe fn fields<'a>(self, count: usize) -> &'a [Slot] {
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts(self.element(0, 0), count) }
    }
}

impl Heap {
    /// With one count, which the caller owns.
    ///
    /// # Safety
    /// `fields` points to what an instance of this type holds. The caller counts the references among them.
    #[inline(always)]
    pub(crate) unsafe fn new_instance(&mut self, ty: Type, fields: *const Slot) -> Result<Array, Stop> {
        let shape = &self.shapes[ty.index()];
        let object = self.pool.allocate(shape.object_bytes)?.cast::<ArrayObject>();
        // SAFETY: the block is new, and has room for the fields behind the header.
        unsafe {
            object.write(ArrayObject::empty(ty, false));
            ((*object).elements, (*object).header.length) = (object.add(1).cast(), 1);
            (*object).elements.copy_from_nonoverlapping(fields, shape.stride);
        }
        Ok(Array(object))
    }
}
