//! Strings, arrays, maps, instances, builders and host objects: counted objects, most of them in pooled blocks.
//!
//! A slot that refers to an object holds its address. The compiler decides where counts change, and the checker's
//! types guarantee what an address points to, so the handles here are unchecked: making one from a slot is the
//! unsafe step, and promises that the object is alive, of that kind, and from this heap while the handle is used.

mod array;
mod chunks;
mod classes;
mod collector;
mod cursors;
mod freeing;
mod instance;
mod map;
mod object;
mod paged;
mod pool;
mod recipes;
mod refusal;
mod sliding;
mod text;

use std::sync::atomic::{AtomicU64, Ordering};

pub use array::{Array, ArrayObject};
use chasm_platform::random::seed;
use chasm_types::{Declared, MAP_ENTRY_PREFIX, ObjectType, Purpose, Slot, SlotKind, Type, TypeKind, Types};
use collector::{Collector, WATCHED, work_for};
pub use instance::{FIELDS_OFFSET, Identity, fields_of};
pub use map::{EMPTY_BUCKET, Map, MapObject};
pub use object::{LayerView, NO_LAYER, Object};
use pool::Pool;
pub use recipes::{ArrayRecipe, Recipe};
pub use refusal::expects_refusal;
pub use text::{HEAD_BYTES, Reuse, TEXT_BYTES_OFFSET, bytes_of, same_text};
pub(crate) use text::{Text, View, copy_bytes};

use crate::Stop;

/// How every object but an instance starts. See [`Identity`].
#[repr(C)]
pub struct Header {
    /// Its top bit is the [collector]'s.
    count: u64,
    ty: Type,
    /// A string's hash, or 0 until it is needed. For a container, its flags and its place in the collector.
    pub extra: u32,
    /// Bytes, elements or entries.
    pub length: usize,
    pub capacity: usize,
}

/// # Safety
/// The object is alive.
pub unsafe fn type_of(object: Slot) -> Type {
    // SAFETY: the caller's promise, and every object starts so.
    unsafe { (*(object as *const Identity)).ty }
}

/// Tells heaps apart, also one that takes the address of an earlier one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct HeapId(u64);

pub struct Heap {
    pub(crate) id: HeapId,
    pub(crate) pool: Pool,
    shapes: Vec<Shape>,
    letters: text::Letters,
    hasher: ahash::RandomState,
    word_seed: u64,
    /// For the second half of a short string.
    head_seed: u64,
    /// Dead containers that lie too deep to be freed by recursion.
    dying: Vec<Slot>,
    /// Host objects are not in the pool, so the heap has to free them one by one.
    objects: ahash::AHashSet<Slot>,
    /// The arrays that builtins can make, by their elements.
    declared_arrays: Vec<(Declared, Type)>,
    cursors: cursors::Cursors,
    collector: Collector,
}

/// What the heap needs to know about the objects of one type.
#[derive(Default)]
struct Shape {
    is_map: bool,
    is_cyclic: bool,
    destructor: freeing::Destructor,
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
            is_cyclic: false,
            destructor: Default::default(),
            object: None,
            instance,
            object_bytes: instance
                .map_or(size_of::<ArrayObject>(), |_| FIELDS_OFFSET + slots.len() * size_of::<Slot>()),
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
    unsafe { identity(object).count += 1 }
}

/// Gives up one count, and says whether it was the last or the collector is watching; the caller must then call
/// [`Heap::destroy`].
///
/// # Safety
/// The caller owns a count on `object`.
#[inline(always)]
#[must_use]
pub unsafe fn drop_count(object: Slot) -> bool {
    // SAFETY: the caller's promise.
    let count = unsafe { &mut identity(object).count };
    *count -= 1;
    *count as i64 <= 0
}

/// # Safety
/// `object` is a live object other than an instance, and the header is not changed while the reference is used.
#[inline(always)]
pub unsafe fn header<'a>(object: Slot) -> &'a Header {
    // SAFETY: the caller's promise.
    unsafe { &*(object as *const Header) }
}

/// # Safety
/// `object` is a live object, and nothing else touches its header while the reference is used.
#[inline(always)]
pub(crate) unsafe fn identity<'a>(object: Slot) -> &'a mut Identity {
    // SAFETY: the caller's promise.
    unsafe { &mut *(object as *mut Identity) }
}

impl Identity {
    pub(crate) fn is_shared(&self) -> bool {
        self.count & !WATCHED > 1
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
            head_seed: seed(),
            dying: Vec::new(),
            objects: Default::default(),
            declared_arrays: Vec::new(),
            cursors: Default::default(),
            collector: Collector::default(),
        }
    }

    /// A builtin can keep what it has made, and give it in a later call.
    #[inline(always)]
    pub(crate) fn require_own(&self, maker: HeapId) -> Result<(), Stop> {
        if maker == self.id { Ok(()) } else { Err(Stop::fault("a builtin gave a value that it made in another heap")) }
    }

    /// Takes in the types that have been added since the last time. Says whether an older one has become cyclic, so that
    /// its objects need [`Heap::watch_within`].
    pub(crate) fn learn(&mut self, types: &Types) -> bool {
        let (known, cyclic) = (self.shapes.len(), types.cyclic());
        self.shapes.extend(types.all().skip(self.shapes.len()).map(|ty| Shape::new(types, ty)));
        self.declared_arrays.clone_from(&types.declared_arrays);
        let mut has_changed = false;
        for (index, shape) in self.shapes.iter_mut().enumerate().take(cyclic.len()).filter(|one| cyclic[one.0]) {
            has_changed |= !std::mem::replace(&mut shape.is_cyclic, true) && index < known;
        }
        self.shapes.iter_mut().for_each(|shape| shape.destructor = freeing::Destructor::of(shape));
        has_changed
    }

    /// The bytes that an object takes, without what it refers to.
    ///
    /// # Safety
    /// It is a live object.
    pub(crate) unsafe fn size_of(&self, object: Slot) -> usize {
        // SAFETY: the caller's promise, and the header says what it is.
        unsafe {
            let (ty, shape) = (identity(object).ty, &self.shapes[identity(object).ty.index()]);
            let elements = || Array::from_slot(object).block_length() * shape.element_bytes;
            match ty {
                Type::STRING => TEXT_BYTES_OFFSET + header(object).capacity,
                _ if shape.instance.is_some() => shape.object_bytes,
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
        self.collecting(|pool| pool.charge(bytes))
    }

    /// An uninitialised block of at least `size` bytes, which must be positive. The collector may run.
    #[inline(always)]
    fn allocate(&mut self, size: usize) -> Result<*mut u8, Stop> {
        self.pool.allocate_quickly(size).map_or_else(|| self.allocate_slowly(size), Ok)
    }

    #[inline(never)]
    fn allocate_slowly(&mut self, size: usize) -> Result<*mut u8, Stop> {
        if self.pool.is_debugging() {
            self.collect_for_debugging();
        }
        self.collecting(|pool| pool.allocate(size))
    }

    /// Asks for memory, and if there is none, again without the dead cycles.
    #[inline(always)]
    fn collecting<T>(&mut self, ask: impl Fn(&mut Pool) -> Result<T, Stop>) -> Result<T, Stop> {
        self.collect_if_due();
        ask(&mut self.pool).or_else(|stop| if self.collect_all() { ask(&mut self.pool) } else { Err(stop) })
    }

    /// Has the collector watch a new array or map, if its type is cyclic. The heap need not have learnt that type yet.
    #[inline(always)]
    fn watch_new(&mut self, container: Array) {
        if self.shapes.get(container.ty().index()).is_some_and(|shape| shape.is_cyclic) {
            // SAFETY: the handle promises that it is alive.
            unsafe { identity(container.slot()).count |= WATCHED };
            self.pool.allowance -= work_for(1, 0);
            self.collect_if_due();
        }
    }

    /// Changes such a charge to `bytes`. After a fault it is as it was.
    pub(crate) fn recharge(&mut self, charged: &mut usize, bytes: usize) -> Result<(), Stop> {
        if bytes > *charged {
            self.charge(bytes - *charged)?;
        } else {
            self.pool.refund(*charged - bytes);
        }
        *charged = bytes;
        Ok(())
    }

    /// Faults unless there is room within the limit for working space of this size.
    #[inline(never)]
    pub(crate) fn require_room(&mut self, bytes: usize) -> Result<(), Stop> {
        self.charge(bytes).map(|()| self.pool.refund(bytes))
    }

    /// What has been taken from the system, less the large blocks that are free to go back.
    pub fn used_bytes(&self) -> usize {
        self.pool.used_bytes - self.pool.free_large_bytes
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
            unsafe { self.new_instance(container.ty(), fields_of(container.slot())) }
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
    /// Where a container's elements or entries start, and how many there are. An instance has one.
    #[inline(always)]
    fn elements(&self, container: Array) -> (*mut Slot, usize) {
        match self.instance {
            Some(_) => (fields_of(container.slot()), 1),
            None => (container.element(0, 0), container.len()),
        }
    }

    #[inline(always)]
    fn for_each_reference(&self, container: Array, mut visit: impl FnMut(*mut Slot)) {
        if !self.references.is_empty() {
            let (first, length) = self.elements(container);
            // SAFETY: the element is within the length.
            (0..length).for_each(|index| unsafe { self.for_each_in(first.add(index * self.stride), &mut visit) });
        }
    }

    /// # Safety
    /// It is an element or entry of a container of this shape.
    #[inline(always)]
    unsafe fn for_each_in(&self, element: *mut Slot, mut visit: impl FnMut(*mut Slot)) {
        // SAFETY: the caller's promise.
        if !self.is_map || unsafe { map::is_live(element) } {
            self.references.iter().for_each(|&offset| visit(element.wrapping_add(offset)));
        }
    }

    /// # Safety
    /// It is a dead container of this shape, whose references have been dealt with.
    #[inline(always)]
    unsafe fn free_blocks(&self, pool: &mut Pool, container: Slot) {
        // SAFETY: the caller's promise.
        unsafe {
            if self.instance.is_none() {
                Array::from_slot(container).free_elements(pool, self);
            }
            if self.is_map {
                Map::from_slot(container).free(pool);
            } else {
                pool.free(container as *mut u8, self.object_bytes);
            }
        }
    }

    /// Pays the collector for a container's change of size.
    #[inline(always)]
    fn pay_for_elements(&self, pool: &mut Pool, container: Array, new_length: usize) {
        if self.is_cyclic {
            let work = |length| work_for(0, length * self.references.len());
            pool.allowance -= work(new_length) - work(container.block_length());
        }
    }
}
