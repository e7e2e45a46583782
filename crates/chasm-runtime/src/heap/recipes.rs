//! What compiled code needs to know to take blocks from the free lists itself.

use std::mem::offset_of;

use chasm_types::{Slot, SlotKind, Type, Types};

use super::classes::{EVEN_STEPS_UP_TO, class_of};
use super::collector::{WATCHED, work_for};
use super::pool::Pool;
use super::{ArrayObject, FIELDS_OFFSET, Identity};
use crate::Runtime;

/// How compiled code makes an object without a call. If the free list is empty, or the allowance does not cover the
/// work, it leaves the job to a routine.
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

    /// For an instance. A large one has none.
    pub fn new(types: &Types, ty: Type, is_cyclic: bool) -> Option<Recipe> {
        let size = FIELDS_OFFSET + types.stride(ty) * size_of::<Slot>();
        Recipe::of_size(size, ty, is_cyclic.then(|| references(types, types.body(ty))))
    }

    /// One that can be in a cycle comes with the number of its references.
    fn of_size(size: usize, ty: Type, references: Option<usize>) -> Option<Recipe> {
        let (work, count) = references.map_or((0, 1), |references| (work_for(1, references) as u32, WATCHED | 1));
        Some(Recipe { list: list_for(size)?, work, ty, count })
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

/// For an empty array that can grow.
#[derive(Clone, Copy)]
pub struct ArrayRecipe {
    pub object: Recipe,
    /// The list that has the block for its elements, unless its capacity is 0.
    pub elements: Option<u32>,
}

impl ArrayRecipe {
    pub fn new(types: &Types, ty: Type, is_cyclic: bool, capacity: usize) -> Option<ArrayRecipe> {
        let bytes = capacity.checked_mul(types.stride(ty) * size_of::<Slot>())?;
        let elements = if capacity == 0 { None } else { Some(list_for(bytes)?) };
        let references = is_cyclic.then(|| capacity * references(types, types.key_and_value(ty).1));
        Some(ArrayRecipe { object: Recipe::of_size(size_of::<ArrayObject>(), ty, references)?, elements })
    }
}

fn references(types: &Types, ty: Type) -> usize {
    types.slot_kinds(ty).filter(|&kind| kind == SlotKind::Reference).count()
}

fn list_for(size: usize) -> Option<u32> {
    let list = || Recipe::POOL + offset_of!(Pool, free) + class_of(size) * size_of::<*mut u8>();
    (1..=EVEN_STEPS_UP_TO).contains(&size).then(|| list() as u32)
}
