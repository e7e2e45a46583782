//! Instances: the first two words of a header, and the fields right behind them.

use std::mem::offset_of;

use chasm_types::{Slot, SlotKind, Type, Types};

use super::classes::{EVEN_STEPS_UP_TO, class_of};
use super::collector::{WATCHED, work_for};
use super::pool::Pool;
use super::{Array, Header, Heap};
use crate::{Runtime, Stop};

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

/// How compiled code makes an instance without a call. If the free list is empty, or the allowance does not cover the
/// work, it leaves the job to `Routine::InstanceNew`.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    /// In the runtime, the offset of the free list's head. Each free block's first word points to the next.
    pub list: u32,
    /// What to take from the int at [`Recipe::ALLOWANCE`]. It is 0 unless the type can be in a cycle.
    pub work: u32,
    pub ty: Type,
    pub count: u64,
}

impl Recipe {
    const POOL: usize = offset_of!(Runtime, heap.pool);
    pub const ALLOWANCE: usize = Recipe::POOL + offset_of!(Pool, allowance);

    /// A large type has none.
    pub fn new(types: &Types, ty: Type, is_cyclic: bool) -> Option<Recipe> {
        let size = FIELDS_OFFSET + types.stride(ty) * size_of::<Slot>();
        let references = types.slot_kinds(types.body(ty)).filter(|&kind| kind == SlotKind::Reference).count();
        let list = Recipe::POOL + offset_of!(Pool, free) + class_of(size) * size_of::<*mut u8>();
        let (work, count) = if is_cyclic { (work_for(1, references) as u32, WATCHED | 1) } else { (0, 1) };
        (size <= EVEN_STEPS_UP_TO).then_some(Recipe { list: list as u32, work, ty, count })
    }

    /// # Safety
    /// The caller writes all the fields before it uses the heap again.
    #[inline(always)]
    pub unsafe fn follow(&self, runtime: &mut Runtime) -> Option<Slot> {
        let allowance = runtime.heap.pool.allowance - i64::from(self.work);
        // SAFETY: the offset is that of a list whose blocks are large enough.
        unsafe {
            let list = std::ptr::from_mut(runtime).byte_add(self.list as usize).cast::<*mut Identity>();
            let block = *list;
            if block.is_null() || allowance < 0 {
                return None;
            }
            *list = *block.cast();
            runtime.heap.pool.allowance = allowance;
            block.write(Identity { count: self.count, ty: self.ty, extra: 0 });
            Some(block as Slot)
        }
    }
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
