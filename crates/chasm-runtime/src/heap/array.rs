//! Arrays and string builders: a header, and the elements inline in a second block.

use std::ptr::NonNull;

use chasm_types::{Slot, Type};

use super::pool::Pool;
use super::{Header, Heap, Shape, identity, retain};
use crate::Stop;

#[repr(C)]
pub struct ArrayObject {
    pub header: Header,
    pub elements: *mut Slot,
    /// How many unused places come before the elements in their block. The header's capacity leaves them out.
    pub front: usize,
}

const FIXED: u32 = 1;
/// See [`super::sliding`].
const SLACK: u32 = 2;

/// A borrowed array or builder, or the entries of a map. For any other container, it gives only the slot and the type.
#[derive(Clone, Copy)]
pub struct Array(pub(super) *mut ArrayObject);

impl Array {
    /// # Safety
    /// See the module above this one.
    #[inline(always)]
    pub unsafe fn from_slot(slot: Slot) -> Array {
        Array(slot as *mut ArrayObject)
    }

    #[inline(always)]
    pub fn slot(self) -> Slot {
        self.0 as Slot
    }

    #[inline(always)]
    fn object(&self) -> &ArrayObject {
        // SAFETY: promised by `from_slot`.
        unsafe { &*self.0 }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.object().header.length
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// How long it can get without moving.
    #[inline(always)]
    pub fn capacity(self) -> usize {
        self.object().header.capacity
    }

    /// The capacity that a script sees, which sliding does not change.
    #[inline(always)]
    pub(crate) fn full_capacity(self) -> usize {
        self.capacity() + if self.has_slack() { 0 } else { self.front() }
    }

    /// In elements.
    #[inline(always)]
    pub(super) fn block_length(self) -> usize {
        self.capacity() + if self.has_slack() { self.capacity() / 2 } else { self.front() }
    }

    #[inline(always)]
    pub(super) fn has_slack(self) -> bool {
        self.object().header.extra & SLACK != 0
    }

    #[inline(always)]
    pub(super) fn front(self) -> usize {
        self.object().front
    }

    /// Makes the elements start elsewhere in their block, without moving them.
    ///
    /// # Safety
    /// The caller moves them. The length, or with slack the capacity, fits behind the new front.
    #[inline(always)]
    pub(super) unsafe fn set_front(self, front: usize, stride: usize) {
        let capacity = self.full_capacity() - if self.has_slack() { 0 } else { front };
        let elements = self.element(front, stride).wrapping_sub(self.front() * stride);
        // SAFETY: promised by `from_slot`.
        unsafe { ((*self.0).elements, (*self.0).front, (*self.0).header.capacity) = (elements, front, capacity) }
    }

    #[inline(always)]
    pub(super) fn ty(self) -> Type {
        // SAFETY: promised by `from_slot`.
        unsafe { identity(self.slot()).ty }
    }

    #[inline(always)]
    pub(crate) fn is_fixed(self) -> bool {
        self.object().header.extra & FIXED != 0
    }

    /// # Safety
    /// That many elements are initialised before anything reads them, and the references of any that are cut off
    /// have been handed on.
    #[inline(always)]
    pub unsafe fn set_len(self, length: usize) {
        // SAFETY: promised by `from_slot`.
        unsafe { (*self.0).header.length = length }
    }

    /// The address of an element. It is valid below the capacity, until the array grows.
    #[inline(always)]
    pub fn element(self, index: usize, stride: usize) -> *mut Slot {
        self.object().elements.wrapping_add(index * stride)
    }

    /// # Safety
    /// `T` is the size of an element or divides it `per_element` times, and nothing else touches the array during `'a`.
    #[inline(always)]
    pub unsafe fn contents<'a, T>(self, per_element: usize) -> &'a mut [T] {
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts_mut(self.object().elements.cast(), self.len() * per_element) }
    }

    /// # Safety
    /// `T` is the size of an element, and nothing changes the array during `'a`.
    #[inline(always)]
    pub unsafe fn view<'a, T>(self) -> &'a [T] {
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts(self.object().elements.cast(), self.len()) }
    }

    pub(crate) fn check_index(self, index: i64) -> Result<usize, Stop> {
        if (index as u64) < self.len() as u64 { Ok(index as usize) } else { Err(Stop::array_index(index, self.len())) }
    }

    #[inline(always)]
    pub(super) unsafe fn free_elements(self, pool: &mut Pool, shape: &Shape) {
        let size = self.block_length() * shape.element_bytes;
        if size > 0 {
            // SAFETY: the block was allocated with this size, and the caller is done with it.
            unsafe { pool.free(self.object().elements.sub(self.front() * shape.stride).cast(), size) }
        }
    }
}

impl ArrayObject {
    #[inline(always)]
    pub(super) fn empty(ty: Type, is_fixed: bool) -> ArrayObject {
        let header = Header { count: 1, ty, extra: FIXED * u32::from(is_fixed), length: 0, capacity: 0 };
        ArrayObject { header, elements: NonNull::dangling().as_ptr(), front: 0 }
    }
}

impl Heap {
    /// An empty array or builder, with one count that the caller owns.
    #[inline(always)]
    pub(crate) fn new_array(&mut self, ty: Type, capacity: usize, is_fixed: bool) -> Result<Array, Stop> {
        let array = Array(self.allocate(size_of::<ArrayObject>())?.cast());
        // SAFETY: the block is new and large enough.
        unsafe { array.0.write(ArrayObject::empty(ty, is_fixed)) };
        self.watch_new(array);
        if capacity > 0 {
            self.give_first_block(array, capacity)?;
        }
        Ok(array)
    }

    /// [`Heap::set_capacity`], for an array that has no block to copy or free.
    #[inline(always)]
    fn give_first_block(&mut self, array: Array, capacity: usize) -> Result<(), Stop> {
        let shape = &self.shapes[array.ty().index()];
        if shape.element_bytes == 0 {
            return self.set_capacity(array, capacity);
        }
        let elements = self.allocate(capacity.saturating_mul(shape.element_bytes))?;
        self.shapes[array.ty().index()].pay_for_elements(&mut self.pool, array, capacity);
        // SAFETY: promised by `from_slot`.
        unsafe { ((*array.0).elements, (*array.0).header.capacity) = (elements.cast(), capacity) };
        Ok(())
    }

    /// A full array that takes over the counts in `slots`. The heap need not have learnt its type yet.
    ///
    /// # Safety
    /// The slots are `length` elements of an array of this type.
    pub unsafe fn new_table(
        &mut self,
        ty: Type,
        length: usize,
        slots: impl ExactSizeIterator<Item = Slot>,
    ) -> Result<Slot, Stop> {
        let array = self.new_array(ty, 0, false)?;
        // SAFETY: the array is ours, and its block is as large as freeing it will work out from the capacity.
        unsafe {
            if slots.len() > 0 {
                (*array.0).elements = self.allocate(slots.len() * size_of::<Slot>())?.cast();
            }
            slots.enumerate().for_each(|(index, slot)| *array.element(index, 1) = slot);
            (*array.0).header.capacity = length;
            array.set_len(length);
        }
        Ok(array.slot())
    }

    /// `capacity` must be at least the length.
    #[inline(never)]
    pub(super) fn set_capacity(&mut self, array: Array, capacity: usize) -> Result<(), Stop> {
        self.move_to_new_block(array, capacity, false)
    }

    #[inline(always)]
    pub(super) fn move_to_new_block(&mut self, array: Array, capacity: usize, has_slack: bool) -> Result<(), Stop> {
        if self.shapes[array.ty().index()].element_bytes == 0 {
            // Structs without fields take no memory, and nothing else would keep their number from overflowing.
            self.require_room(capacity)?;
        }
        let (shape, block_length) =
            (&raw const self.shapes[array.ty().index()], capacity + if has_slack { capacity / 2 } else { 0 });
        // SAFETY: allocating leaves the shapes alone.
        let shape = unsafe { &*shape };
        let size = block_length.saturating_mul(shape.element_bytes);
        let elements = if size == 0 { NonNull::<Slot>::dangling().as_ptr().cast() } else { self.allocate(size)? };
        // SAFETY: the new block holds at least the old one's elements, and replaces it.
        unsafe {
            if !array.is_empty() {
                elements.copy_from_nonoverlapping(array.object().elements.cast(), array.len() * shape.element_bytes);
            }
            shape.pay_for_elements(&mut self.pool, array, block_length);
            array.free_elements(&mut self.pool, shape);
            (*array.0).elements = elements.cast();
            ((*array.0).header.capacity, (*array.0).front) = (capacity, 0);
            (*array.0).header.extra = (*array.0).header.extra & !SLACK | (SLACK * u32::from(has_slack));
        }
        Ok(())
    }

    /// Makes room for more elements; a fixed array that is full faults.
    #[inline(always)]
    pub fn reserve(&mut self, array: Array, more: usize) -> Result<(), Stop> {
        if array.capacity() - array.len() < more { self.grow(array, more) } else { Ok(()) }
    }

    #[inline(never)]
    fn grow(&mut self, array: Array, more: usize) -> Result<(), Stop> {
        const SMALLEST: usize = 8;
        if array.capacity() == 0 && array.front() == 0 && !array.is_fixed() {
            return self.give_first_block(array, more.max(SMALLEST));
        }
        let capacity = array.full_capacity();
        if more <= capacity - array.len() {
            self.centre(array, more);
            return Ok(());
        }
        if array.is_fixed() {
            return Err(Stop::fault(format!("the fixed array is full: its capacity is {capacity}")));
        }
        self.set_capacity(array, (array.len() + more).max(capacity * 2).max(SMALLEST))
    }

    pub(super) fn duplicate_array(&mut self, array: Array) -> Result<Array, Stop> {
        let copy = self.new_array(array.ty(), array.full_capacity(), array.is_fixed())?;
        self.copy_elements(array, 0, array.len(), copy);
        Ok(copy)
    }

    /// Fills `to`, which is empty and has the room, without counting references.
    pub(super) fn copy_elements(&self, from: Array, start: usize, length: usize, to: Array) {
        assert!(start + length <= from.len() && length <= to.capacity() && from.ty() == to.ty());
        let size = self.shapes[from.ty().index()].element_bytes;
        // SAFETY: both ranges were just checked.
        unsafe {
            let source = from.object().elements.cast::<u8>().add(start * size);
            to.object().elements.cast::<u8>().copy_from_nonoverlapping(source, length * size);
            to.set_len(length);
        }
    }

    /// A growable array of the elements in `from..to`, which is clamped.
    pub(crate) fn slice_array(&mut self, array: Array, from: i64, to: i64) -> Result<Array, Stop> {
        let range = crate::values::clamped_range(from, to, array.len());
        let slice = self.new_array(array.ty(), range.len(), false)?;
        self.copy_elements(array, range.start, range.len(), slice);
        // SAFETY: the original array keeps the objects alive.
        self.for_each_reference(slice, |place| unsafe { retain(*place) });
        Ok(slice)
    }

    #[inline(always)]
    pub(crate) fn stride(&self, ty: Type) -> usize {
        self.shapes[ty.index()].stride
    }

    #[inline(always)]
    pub(crate) fn has_references(&self, container: Type) -> bool {
        !self.shapes[container.index()].references.is_empty()
    }

    /// Counts the references in one element or entry of a container of this type.
    #[inline(always)]
    pub(crate) unsafe fn retain_element(&self, container: Type, element: *const Slot) {
        for &offset in &self.shapes[container.index()].references {
            // SAFETY: the caller has such an element.
            unsafe { retain(*element.add(offset)) };
        }
    }

    pub(crate) unsafe fn release_element(&mut self, container: Type, element: *const Slot) {
        for index in 0..self.shapes[container.index()].references.len() {
            // SAFETY: the caller owns the element's counts, and keeps the container alive.
            unsafe { self.release(*element.add(self.shapes[container.index()].references[index])) };
        }
    }

    #[inline(always)]
    pub(crate) fn clear_array(&mut self, array: Array) {
        let shape: *const Shape = &self.shapes[array.ty().index()];
        // SAFETY: releasing leaves the shapes alone, and the caller keeps the array alive. The elements are released
        // once each, and then cut off.
        unsafe {
            let (shape, first, length) = (&*shape, array.element(0, 0), array.len());
            for &offset in &shape.references {
                (0..length).for_each(|index| self.release(*first.add(index * shape.stride + offset)));
            }
            array.set_len(0);
        }
    }
}
