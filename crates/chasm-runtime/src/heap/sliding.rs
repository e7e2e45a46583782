//! Inserting and removing at either end of an array in constant amortised time.
//!
//! The shorter side moves, so the elements slide about in their block, and indexing needs to know nothing of that. When
//! they reach an end they are centred again. An array that is too full for that to pay gets *slack*: a block half as
//! large again, with the capacity that it had.

use chasm_types::Slot;

use super::{Array, Heap};
use crate::Stop;

/// Below this many elements it is quicker to move them all.
const SHORTEST_SLIDING: usize = 16;

fn moves_front(array: Array, index: usize, stride: usize) -> bool {
    array.len() >= SHORTEST_SLIDING && index < array.len() / 2 && stride > 0
}

impl Heap {
    /// Gives the place for a new element.
    ///
    /// # Safety
    /// The index is at most the length, and the caller fills the place.
    #[inline(always)]
    pub(crate) unsafe fn open_gap(&mut self, array: Array, index: usize) -> Result<*mut Slot, Stop> {
        let (length, stride) = (array.len(), self.stride(array.ty()));
        if moves_front(array, index, stride) && (array.front() == 0 || length == array.full_capacity()) {
            if length == array.full_capacity() {
                self.reserve(array, 1)?;
            }
            self.centre(array, 0);
        }
        // SAFETY: there is room for one more element on the side that moves.
        unsafe {
            if moves_front(array, index, stride) && array.front() > 0 {
                array.set_front(array.front() - 1, stride);
                array.element(0, stride).copy_from(array.element(1, stride), index * stride);
            } else {
                self.reserve(array, 1)?;
                array.element(index + 1, stride).copy_from(array.element(index, stride), (length - index) * stride);
            }
            array.set_len(length + 1);
        }
        Ok(array.element(index, stride))
    }

    /// # Safety
    /// The index is below the length, and that element's references have been handed on.
    #[inline(always)]
    pub(crate) unsafe fn close_gap(&mut self, array: Array, index: usize) {
        let (last, stride) = (array.len() - 1, self.stride(array.ty()));
        // SAFETY: the elements that move are within the length, and the capacity stays within the block.
        unsafe {
            if moves_front(array, index, stride) {
                if array.has_slack() && array.front() + array.capacity() == array.block_length() {
                    self.centre(array, 0);
                }
                array.element(1, stride).copy_from(array.element(0, stride), index * stride);
                array.set_front(array.front() + 1, stride);
            } else {
                array.element(index, stride).copy_from(array.element(index + 1, stride), (last - index) * stride);
            }
            array.set_len(last);
        }
    }

    /// Shares the free room between the two ends, after `more` elements at the back, which the full capacity must allow.
    #[inline(never)]
    pub(super) fn centre(&mut self, array: Array, more: usize) {
        let (capacity, stride) = (array.full_capacity(), self.stride(array.ty()));
        let spare = capacity - array.len() - more;
        if !array.has_slack() && spare < array.len() / 4 && array.len() >= SHORTEST_SLIDING {
            // Without the memory for it, the array is only slower.
            _ = self.move_to_new_block(array, capacity, true);
        }
        let (old, front) = (array.element(0, stride), if array.has_slack() { capacity / 4 } else { spare / 2 });
        // SAFETY: the elements fit behind that front.
        unsafe {
            array.set_front(front, stride);
            array.element(0, stride).copy_from(old, array.len() * stride);
        }
    }
}
