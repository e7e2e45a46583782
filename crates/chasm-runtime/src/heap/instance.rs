//! Instances: the first two words of a header, and the fields right behind them.

use std::mem::offset_of;

use chasm_types::{Slot, Type};

use super::collector::{WATCHED, work_for};
use super::{Array, Header, Heap};
use crate::Stop;

pub const FIELDS_OFFSET: usize = size_of::<Identity>();

/// The start of a [`Header`], which is all that every object has.
#[repr(C)]
pub struct Identity {
    pub count: u64,
    pub ty: Type,
    pub extra: u32,
}

const _: () = assert!(offset_of!(Header, length) == FIELDS_OFFSET);

/// The address of an instance's first field.
#[inline(always)]
pub fn fields_of(instance: Slot) -> *mut Slot {
    (instance as *mut Slot).wrapping_byte_add(FIELDS_OFFSET)
}

impl Array {
    /// # Safety
    /// It is an instance with this many slots, which stay as they are while the result is used.
    pub(crate) unsafe fn fields<'a>(self, count: usize) -> &'a [Slot] {
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts(fields_of(self.slot()), count) }
    }
}

impl Heap {
    /// With one count, which the caller owns.
    ///
    /// # Safety
    /// `fields` points to what an instance of this type holds. The caller counts the references among them.
    #[inline(always)]
    pub(crate) unsafe fn new_instance(&mut self, ty: Type, fields: *const Slot) -> Result<Array, Stop> {
        let (shape, mut count) = (&self.shapes[ty.index()], 1);
        let (size, stride) = (shape.object_bytes, shape.stride);
        if shape.is_cyclic {
            self.pool.allowance -= work_for(1, shape.references.len());
            count |= WATCHED;
        }
        self.collect_if_due();
        let object = self.allocate(size)?.cast::<Identity>();
        // SAFETY: the block is new, and has room for the fields behind the header.
        unsafe {
            object.write(Identity { count, ty, extra: 0 });
            fields_of(object as Slot).copy_from_nonoverlapping(fields, stride);
        }
        Ok(Array(object.cast()))
    }
}
