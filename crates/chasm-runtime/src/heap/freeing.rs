//! Frees what has lost its last count. Each type has the destructor that does no more than its shape needs.

use chasm_types::{Purpose, Slot, Type};

use super::collector::work_for;
use super::{Array, ArrayObject, Heap, Shape, drop_count, fields_of, identity, text};

/// Past this, containers wait in a list, so that a long chain cannot overflow the stack.
const DEEPEST: usize = 48;

/// It takes a dead container of its shape, and how deep that lies in what is being freed.
#[derive(Clone, Copy)]
pub(super) struct Destructor(unsafe fn(&mut Heap, Slot, *const Shape, usize));

/// What a destructor is compiled for.
const ANYTHING: u8 = 0;
const ARRAY: u8 = 1;
const INSTANCE: u8 = 2;
/// In place of how many references an element has.
const SEVERAL: usize = usize::MAX;

impl Default for Destructor {
    fn default() -> Destructor {
        Destructor(Heap::free_container::<ANYTHING, SEVERAL>)
    }
}

impl Destructor {
    pub(super) fn of(shape: &Shape) -> Destructor {
        fn by_references<const KIND: u8>(shape: &Shape) -> Destructor {
            Destructor(match shape.references.len() {
                0 => Heap::free_container::<KIND, 0>,
                1 => Heap::free_container::<KIND, 1>,
                2 => Heap::free_container::<KIND, 2>,
                _ => Heap::free_container::<KIND, SEVERAL>,
            })
        }
        match shape.instance {
            Some(Purpose::Cursor) => Destructor::default(),
            Some(_) => by_references::<INSTANCE>(shape),
            None if shape.is_map || shape.object.is_some() => Destructor::default(),
            None => by_references::<ARRAY>(shape),
        }
    }
}

impl Heap {
    /// Frees an object and whatever only it kept alive, or if it has other holders, tells the collector.
    ///
    /// # Safety
    /// [`drop_count`] has just asked for this.
    #[inline(never)]
    pub unsafe fn destroy(&mut self, object: Slot) {
        // SAFETY: the caller's promise.
        unsafe { self.destroy_at(object, 0) }
    }

    #[inline(always)]
    unsafe fn destroy_at(&mut self, object: Slot, depth: usize) {
        // SAFETY: the header says what it is. A string is never watched, so nothing refers to it any more.
        unsafe {
            if identity(object).ty == Type::STRING {
                text::free(&mut self.pool, object);
            } else if self.collector.notice_release(object) {
                if depth < DEEPEST { self.run_destructor(object, depth) } else { self.put_off(object) }
            }
        }
    }

    #[inline(always)]
    unsafe fn run_destructor(&mut self, object: Slot, depth: usize) {
        // SAFETY: the caller has a dead container, and freeing leaves the shapes alone.
        unsafe {
            let shape = &raw const self.shapes[identity(object).ty.index()];
            ((*shape).destructor.0)(self, object, shape, depth)
        }
    }

    #[cold]
    fn put_off(&mut self, object: Slot) {
        self.dying.push(object);
    }

    #[cold]
    fn free_the_dying(&mut self) {
        while let Some(object) = self.dying.pop() {
            // SAFETY: only the dead are listed.
            unsafe { self.run_destructor(object, 1) };
        }
    }

    unsafe fn free_container<const KIND: u8, const REFERENCES: usize>(
        &mut self,
        object: Slot,
        shape: *const Shape,
        depth: usize,
    ) {
        // SAFETY: the container is dead but intact, each of its references holds a count, and the constants suit its shape.
        unsafe {
            let (array, shape) = (Array::from_slot(object), &*shape);
            if REFERENCES > 0 && shape.is_cyclic {
                self.collector.forget(object);
                let elements = if shape.instance.is_some() { 1 } else { array.block_length() };
                self.pool.allowance += work_for(1, elements * shape.references.len());
            }
            if KIND == ANYTHING && shape.object.is_some() {
                return self.free_object(object);
            }
            if KIND == ANYTHING && shape.instance == Some(Purpose::Cursor) {
                Heap::forget_cursor(&mut self.cursors, object);
            }
            let (first, length) = match KIND {
                _ if REFERENCES == 0 || KIND == ANYTHING && shape.references.is_empty() => (std::ptr::null_mut(), 0),
                ARRAY => (array.element(0, 0), array.len()),
                INSTANCE => (fields_of(object), 1),
                _ => shape.elements(array),
            };
            let references =
                if REFERENCES == SEVERAL { &shape.references } else { shape.references.get_unchecked(..REFERENCES) };
            for element in (0..length).map(|index| first.add(index * shape.stride)) {
                if KIND != ANYTHING || !shape.is_map || super::map::is_live(element) {
                    for &offset in references {
                        if drop_count(*element.add(offset)) {
                            self.destroy_at(*element.add(offset), depth + 1);
                        }
                    }
                }
            }
            match KIND {
                ARRAY => {
                    array.free_elements(&mut self.pool, shape);
                    self.pool.free(object as *mut u8, size_of::<ArrayObject>());
                }
                INSTANCE => self.pool.free(object as *mut u8, shape.object_bytes),
                _ => shape.free_blocks(&mut self.pool, object),
            }
            if REFERENCES > 0 && depth == 0 && !self.dying.is_empty() {
                self.free_the_dying();
            }
        }
    }
}
