//! Strings, arrays, maps, builders and host objects: counted objects, most of them in pooled blocks.
//!
//! A slot that refers to an object holds its address. The compiler decides where counts change, and the checker's
//! types guarantee what an address points to, so the handles here are unchecked: making one from a slot is the
//! unsafe step, and promises that the object is alive, of that kind, and from this heap while the handle is used.

mod array;
mod chunks;
mod classes;
mod cursors;
mod instance;
mod map;
mod object;
mod pool;
mod refusal;
mod sliding;
mod text;

use std::sync::atomic::{AtomicU64, Ordering};

pub use array::{Array, ArrayObject};
use chasm_platform::random::seed;
use chasm_types::{Declared, MAP_ENTRY_PREFIX, ObjectType, Purpose, Slot, SlotKind, Type, TypeKind, Types};
pub use map::{EMPTY_BUCKET, Map, MapObject};
pub use object::{LayerView, NO_LAYER, Object};
use pool::Pool;
pub use refusal::expects_refusal;
pub use text::{Reuse, TEXT_BYTES_OFFSET, bytes_of, same_text};
pub(crate) use text::{Text, copy_bytes};

use crate::Stop;

/// How every object starts.
#[repr(C)]
pub struct Header {
    pub count: u64,
    ty: Type,
    /// A string's hash, or 0 until it is needed. For an array, its flags.
    pub extra: u32,
    /// Bytes, elements or entries.
    pub length: usize,
    pub capacity: usize,
}

/// Tells heaps apart, also one that takes the address of an earlier one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct HeapId(u64);

pub struct Heap {
    pub(crate) id: HeapId,
    pool: Pool,
    shapes: Vec<Shape>,
    letters: text::Letters,
    hasher: ahash::RandomState,
    word_seed: u64,
    /// Containers whose count has reached zero. A list, not recursion, so that a long chain cannot overflow the stack.
    dying: Vec<Slot>,
    /// Host objects are not in the pool, so the heap has to free them one by one.
    objects: ahash::AHashSet<Slot>,
    /// The arrays that builtins can make, by their elements.
    declared_arrays: Vec<(Declared, Type)>,
    cursors: cursors::Cursors,
}

/// What the heap needs to know about the objects of one type.
#[derive(Default)]
struct Shape {
    is_map: bool,
    object: Option<&'static ObjectType>,
    instance: Option<Purpose>,
    /// Of the block that the header of an array or an instance is in.
    object_bytes: usize,
    /// Slots per element or entry, and the same in bytes. A builder's elements are single bytes.
    stride: usize,
    element_bytes: usize,
    /// The slots of an element or entry that are references.
    references: Box<[usize]>,
    /// For each slot of a map's key, whether it is a string.
    key_strings: Box<[bool]>,
}

impl Shape {
    fn new(types: &Types, ty: Type) -> Shape {
        let is_reference = |ty| types.slot_kinds(ty).map(|kind| kind == SlotKind::Reference);
        let (key_strings, slots): (Box<[bool]>, Vec<bool>) = match *types.kind(ty) {
            TypeKind::Builder => {
                return Shape { element_bytes: 1, object_bytes: size_of::<ArrayObject>(), ..Shape::default() };
            }
            TypeKind::Array(element) | TypeKind::Instance(_, element) => {
                (Box::default(), is_reference(element).collect())
            }
            TypeKind::Map(key, value) => {
                let prefix = std::iter::repeat_n(false, MAP_ENTRY_PREFIX as usize);
                let strings = types.slots(key).iter().map(|&leaf| leaf == Type::STRING).collect();
                (strings, prefix.chain(is_reference(key)).chain(is_reference(value)).collect())
            }
            _ => return Shape { object: types.as_object(ty), ..Shape::default() },
        };
        let instance = if let TypeKind::Instance(purpose, _) = *types.kind(ty) { Some(purpose) } else { None };
        Shape {
            is_map: types.is_map(ty),
            object: None,
            instance,
            object_bytes: size_of::<ArrayObject>() + instance.map_or(0, |_| slots.len() * size_of::<Slot>()),
            stride: slots.len(),
            element_bytes: slots.len() * size_of::<Slot>(),
            references: (0..slots.len()).filter(|&slot| slots[slot]).collect(),
            key_strings,
        }
    }
}

/// # Safety
/// `object` is a live object.
#[inline(always)]
pub unsafe fn retain(object: Slot) {
    // SAFETY: the caller's promise. A count cannot overflow, since each one is a slot in memory.
    unsafe { (*(object as *mut Header)).count += 1 }
}

/// Gives up one count, and says whether it was the last; the caller must then call [`Heap::destroy`].
///
/// # Safety
/// The caller owns a count on `object`.
#[inline(always)]
pub unsafe fn drop_count(object: Slot) -> bool {
    // SAFETY: the caller's promise.
    let count = unsafe { &mut (*(object as *mut Header)).count };
    *count -= 1;
    *count == 0
}

/// # Safety
/// `object` is a live object, and the header is not changed while the reference is used.
#[inline(always)]
pub unsafe fn header<'a>(object: Slot) -> &'a Header {
    // SAFETY: the caller's promise.
    unsafe { &*(object as *const Header) }
}

impl Header {
    pub(crate) fn ty(&self) -> Type {
        self.ty
    }
}

impl Heap {
    pub(crate) fn new(limit: usize, debug: bool) -> Heap {
        static HEAPS: AtomicU64 = AtomicU64::new(0);
        Heap {
            id: HeapId(HEAPS.fetch_add(1, Ordering::Relaxed)),
            pool: Pool::new(limit, debug),
            shapes: Vec::new(),
            letters: text::Letters::new(),
            hasher: ahash::RandomState::with_seeds(seed(), seed(), seed(), seed()),
            word_seed: seed(),
            dying: Vec::new(),
            objects: Default::default(),
            declared_arrays: Vec::new(),
            cursors: Default::default(),
        }
    }

    /// A builtin can keep what it has made, and give it in a later call.
    #[inline(always)]
    pub(crate) fn require_own(&self, maker: HeapId) -> Result<(), Stop> {
        if maker == self.id { Ok(()) } else { Err(Stop::fault("a builtin gave a value that it made in another heap")) }
    }

    /// Takes in the types that have been added since the last time.
    pub(crate) fn learn(&mut self, types: &Types) {
        self.shapes.extend(types.all().skip(self.shapes.len()).map(|ty| Shape::new(types, ty)));
        self.declared_arrays.clone_from(&types.declared_arrays);
    }

    /// The bytes that an object takes, without what it refers to.
    ///
    /// # Safety
    /// It is a live object.
    pub(crate) unsafe fn size_of(&self, object: Slot) -> usize {
        // SAFETY: the caller's promise, and the header says what it is.
        unsafe {
            let (header, shape) = (header(object), &self.shapes[header(object).ty.index()]);
            let elements = || Array::from_slot(object).block_length() * shape.element_bytes;
            match header.ty {
                Type::STRING => TEXT_BYTES_OFFSET + header.capacity,
                _ if shape.object.is_some() => Object::value(object).memory(),
                _ if shape.is_map => size_of::<MapObject>() + elements() + Map::from_slot(object).bucket_bytes(),
                _ => shape.object_bytes + elements(),
            }
        }
    }

    #[inline]
    pub(crate) fn declared_array(&self, element: Declared) -> Option<Type> {
        self.declared_arrays.iter().find(|known| known.0 == element).map(|known| known.1)
    }

    /// Counts memory that lives elsewhere, such as the call stack, against the limit.
    pub fn charge(&mut self, bytes: usize) -> Result<(), Stop> {
        self.pool.charge(bytes)
    }

    /// Changes such a charge to `bytes`. After a fault it is as it was.
    pub(crate) fn recharge(&mut self, charged: &mut usize, bytes: usize) -> Result<(), Stop> {
        if bytes > *charged {
            self.pool.charge(bytes - *charged)?;
        } else {
            self.pool.refund(*charged - bytes);
        }
        *charged = bytes;
        Ok(())
    }

    /// Faults unless there is room within the limit for working space of this size.
    #[inline(never)]
    pub(crate) fn require_room(&mut self, bytes: usize) -> Result<(), Stop> {
        self.pool.charge(bytes).map(|()| self.pool.refund(bytes))
    }

    /// What has been taken from the system.
    pub fn used_bytes(&self) -> usize {
        self.pool.used_bytes
    }

    /// Known only in debug mode.
    pub fn live_blocks(&self) -> usize {
        self.pool.live_blocks() + self.objects.len()
    }

    /// # Safety
    /// The caller owns a count on `object`, and gives it up.
    #[inline(always)]
    pub unsafe fn release(&mut self, object: Slot) {
        // SAFETY: the caller's promise.
        unsafe {
            if drop_count(object) {
                self.destroy(object);
            }
        }
    }

    /// Frees an object and whatever only it kept alive.
    ///
    /// # Safety
    /// The object's count has just reached zero.
    #[inline(never)]
    pub unsafe fn destroy(&mut self, object: Slot) {
        // SAFETY: nothing refers to the object any more, and its header says what it is.
        unsafe {
            if header(object).ty == Type::STRING {
                return text::free(&mut self.pool, object);
            }
            self.destroy_container(object);
        }
    }

    #[inline(never)]
    unsafe fn destroy_container(&mut self, object: Slot) {
        let mut next = Some(object);
        while let Some(object) = next {
            // SAFETY: the container is dead but intact, and each of its references holds a count.
            unsafe {
                let array = Array::from_slot(object);
                let shape = &self.shapes[array.ty().index()];
                if shape.object.is_some() {
                    self.free_object(object);
                    next = self.dying.pop();
                    continue;
                }
                if shape.instance == Some(Purpose::Cursor) {
                    Heap::forget_cursor(&mut self.cursors, array);
                }
                shape.for_each_reference(array, |place| {
                    let child = *place;
                    if !drop_count(child) {
                        return;
                    }
                    if header(child).ty == Type::STRING {
                        text::free(&mut self.pool, child);
                    } else {
                        self.dying.push(child);
                    }
                });
                array.free_elements(&mut self.pool, shape);
                if shape.is_map {
                    Map::from_slot(object).free(&mut self.pool);
                } else {
                    self.pool.free(object as *mut u8, shape.object_bytes);
                }
            }
            next = self.dying.pop();
        }
    }

    /// Visits the addresses of the references that a container holds.
    pub(crate) fn for_each_reference(&self, container: Array, visit: impl FnMut(*mut Slot)) {
        self.shapes[container.ty().index()].for_each_reference(container, visit)
    }

    /// A new container with the same contents. The references in it have not been counted yet.
    pub(crate) fn duplicate(&mut self, container: Array) -> Result<Array, Stop> {
        if let Some(kind) = self.shapes[container.ty().index()].object {
            // SAFETY: the shape says what it is. A host object starts like an array, and holds no references.
            unsafe { Ok(Array::from_slot(self.new_object((kind.copy)(Object::value(container.slot())))?)) }
        } else if self.shapes[container.ty().index()].is_map {
            // SAFETY: the shape says that it is a map.
            self.duplicate_map(unsafe { Map::from_slot(container.slot()) }).map(Map::entries)
        } else if self.purpose(container.ty()).is_some() {
            // SAFETY: the shape says that it is an instance.
            unsafe { self.new_instance(container.ty(), container.element(0, 0)) }
        } else {
            self.duplicate_array(container)
        }
    }

    /// Of a type of instance.
    #[inline(always)]
    pub(crate) fn purpose(&self, ty: Type) -> Option<Purpose> {
        self.shapes[ty.index()].instance
    }

    /// Whether it is a type of map whose keys hold instances, and so are hashed by their addresses.
    pub(crate) fn has_instance_keys(&self, ty: Type) -> bool {
        let shape = &self.shapes[ty.index()];
        let mut key_slots = shape.references.iter().map(|offset| offset.wrapping_sub(MAP_ENTRY_PREFIX as usize));
        shape.is_map && key_slots.any(|slot| shape.key_strings.get(slot) == Some(&false))
    }
}

impl Shape {
    #[inline(always)]
    fn for_each_reference(&self, container: Array, mut visit: impl FnMut(*mut Slot)) {
        for index in 0..if self.references.is_empty() { 0 } else { container.len() } {
            let element = container.element(index, self.stride);
            // SAFETY: the entry is within the map's length.
            if !self.is_map || unsafe { map::is_live(element) } {
                self.references.iter().for_each(|&offset| visit(element.wrapping_add(offset)));
            }
        }
    }
}
