//! Host objects, and the views through which compiled code reads and writes their cells in place.

use chasm_types::grid::{ChunkEntry, MAX_CELL};
use chasm_types::{Access, HostObject, Slot, Type, Types};

use super::{Header, Heap, bytes_of, header};
use crate::Stop;
use crate::stop::{quoted, shortened};

#[repr(C)]
pub struct Object {
    /// Its length is that of `views_by_atom`.
    header: Header,
    /// The start of `named`.
    pub views_by_atom: *const *const LayerView,
    value: Box<dyn HostObject>,
    /// One for each layer.
    views: Vec<LayerView>,
    /// For each atom, the view of the layer that it names, or null if it has not been asked for.
    named: Vec<*const LayerView>,
    /// The object's `layer_order` when `named` was begun.
    order: u64,
    /// The bytes that count against the memory limit.
    charged: usize,
}

/// Valid until a builtin or [`LayerView::set`]'s slow way changes the object.
#[repr(C)]
pub struct LayerView {
    pub cells: *mut u32,
    /// Both are 0 while the layer has no cells, so that every access takes the slow way.
    pub width: u64,
    pub height: u64,
    /// The height, or 0 if the object has to see each write.
    pub writable_height: u64,
    /// For a layer without edges: its table, the last place in that, and the number of `cells`. Otherwise null and 0.
    pub chunks: *const ChunkEntry,
    pub last_chunk: u64,
    pub chunked_cells: u64,
    /// What the object offers, which becomes the above once it has been checked.
    writable: *mut [u32],
}

// SAFETY: only `NO_LAYER` is shared, and nothing writes to it or through it.
unsafe impl Sync for LayerView {}

/// The view for a name that is no layer's.
pub static NO_LAYER: LayerView = LayerView {
    cells: std::ptr::null_mut(),
    width: 0,
    height: 0,
    writable_height: 0,
    chunks: std::ptr::null(),
    last_chunk: 0,
    chunked_cells: 0,
    writable: std::ptr::slice_from_raw_parts_mut(std::ptr::null_mut(), 0),
};

impl LayerView {
    #[inline(always)]
    fn cell(&self, x: Slot, y: Slot, height: u64) -> Option<*mut u32> {
        (x < self.width && y < height).then(|| self.cells.wrapping_add((y * self.width + x) as usize))
    }

    /// # Safety
    /// The view is valid.
    #[inline(always)]
    unsafe fn chunked_cell(&self, x: Slot, y: Slot) -> Option<*mut u32> {
        if self.chunks.is_null() {
            return None;
        }
        // SAFETY: the caller's promise.
        let table = unsafe { std::slice::from_raw_parts(self.chunks, self.last_chunk as usize + 1) };
        let index = ChunkEntry::index(table, [x as i64, y as i64]);
        (index < self.chunked_cells).then(|| self.cells.wrapping_add(index as usize))
    }

    /// The value of a cell, if it is within the view.
    ///
    /// # Safety
    /// The view is valid.
    #[inline(always)]
    pub unsafe fn get(&self, x: Slot, y: Slot) -> Option<Slot> {
        // SAFETY: the caller's promise.
        unsafe {
            self.cell(x, y, self.height).or_else(|| self.chunked_cell(x, y)).map(|cell| (*cell & MAX_CELL).into())
        }
    }

    /// Says whether it could be done. If not, `Routine::SetCell` is the slow way.
    ///
    /// # Safety
    /// The view is valid.
    #[inline(always)]
    pub unsafe fn set(&self, x: Slot, y: Slot, id: Slot) -> bool {
        let cell = self.cell(x, y, self.writable_height).filter(|_| id <= MAX_CELL.into());
        // SAFETY: the caller's promise.
        cell.map(|cell| unsafe { *cell = id as u32 }).is_some()
    }
}

impl Object {
    /// # Safety
    /// The slot is a live host object, and nothing else uses it during `'a`.
    #[inline(always)]
    pub unsafe fn from_slot<'a>(slot: Slot) -> &'a mut Object {
        // SAFETY: the caller's promise.
        unsafe { &mut *(slot as *mut Object) }
    }

    /// # Safety
    /// The slot is a live host object, and nothing changes it during `'a`.
    #[inline(always)]
    pub unsafe fn value<'a>(slot: Slot) -> &'a dyn HostObject {
        // SAFETY: the caller's promise.
        unsafe { &*(*(slot as *const Object)).value }
    }

    /// A builtin's next argument.
    ///
    /// # Safety
    /// It is a live host object of this type. After a write, [`Heap::object_changed`] comes before any script.
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn take<Value>(next: &mut *const Slot) -> *mut Value {
        // SAFETY: the caller's promise.
        unsafe {
            let object = **next as *mut Object;
            *next = next.add(1);
            (&raw mut *(*object).value).cast()
        }
    }

    /// The view of a layer, or [`NO_LAYER`].
    ///
    /// # Safety
    /// `name` is a value of `ty`, which is int, atom or string. The optimiser may ask ahead of the test of a tag, so
    /// the slot is a live host object or the empty string of an unused payload.
    #[inline(always)]
    pub unsafe fn view_of(slot: Slot, ty: Type, name: Slot, types: &Types) -> *const LayerView {
        // SAFETY: the caller's promise. Only a host object has a length that is not 0.
        unsafe {
            if ty == Type::ATOM && name < header(slot).length as Slot {
                let view = *Object::from_slot(slot).views_by_atom.add(name as usize);
                if !view.is_null() {
                    return view;
                }
            }
            if header(slot).ty == Type::STRING { &NO_LAYER } else { Object::from_slot(slot).view(ty, name, types) }
        }
    }

    #[inline(always)]
    unsafe fn view(&mut self, ty: Type, name: Slot, types: &Types) -> *const LayerView {
        match self.named.get(name as usize) {
            Some(&view) if ty == Type::ATOM && !view.is_null() => view,
            _ if ty == Type::INT => {
                usize::try_from(name).ok().and_then(|index| self.views.get(index)).unwrap_or(&NO_LAYER)
            }
            // SAFETY: the caller's promise.
            _ => unsafe { self.view_by_name(ty, name, types) },
        }
    }

    #[inline(never)]
    unsafe fn view_by_name(&mut self, ty: Type, name: Slot, types: &Types) -> *const LayerView {
        let text = match ty {
            Type::ATOM => Ok(types.atom_name(name as i64)),
            // SAFETY: what is not an atom is a string.
            _ => str::from_utf8(unsafe { bytes_of(name) }),
        };
        let mut index = None;
        Stop::guard(|| {
            index = text.ok().and_then(|text| self.value.find_layer(text));
            Ok(())
        });
        let Some(view) = index.and_then(|index| self.views.get(index)) else { return &NO_LAYER };
        let view = std::ptr::from_ref(view);
        if ty == Type::ATOM {
            self.named.resize(self.named.len().max(name as usize + 1), std::ptr::null());
            self.named[name as usize] = view;
            (self.views_by_atom, self.header.length) = (self.named.as_ptr(), self.named.len());
        }
        view
    }

    /// # Safety
    /// As for [`Object::view_of`].
    #[inline(never)]
    pub unsafe fn layer_index(&mut self, ty: Type, name: Slot, types: &Types) -> Result<usize, Stop> {
        // SAFETY: the caller's promise. A view other than `NO_LAYER` is one of `views`.
        unsafe {
            let view = self.view(ty, name, types);
            if !std::ptr::eq(view, &NO_LAYER) {
                return Ok(view.offset_from_unsigned(self.views.as_ptr()));
            }
            let name = match ty {
                Type::INT => (name as i64).to_string(),
                Type::ATOM => format!(":{}", types.atom_name(name as i64)),
                _ => quoted(bytes_of(name)),
            };
            Err(Stop::guard(|| Err(self.no_layer(&name))).expect("it faults either way"))
        }
    }

    #[cold]
    fn no_layer(&self, name: &str) -> Stop {
        const MOST_LISTED: usize = 40;
        let layers = (0..MOST_LISTED).map_while(|index| self.value.layer(index));
        let names = layers.map(|layer| format!("{:?}", shortened(layer.name.as_bytes())));
        let names: Vec<String> = names.chain((self.views.len() > MOST_LISTED).then(|| "...".into())).collect();
        let others = if names.is_empty() { "none".into() } else { names.join(", ") };
        Stop::fault(format!("the map has no layer {name}; it has {others}"))
    }

    /// The host's code may panic at any point, so a view is empty until it is known to be right.
    fn renew_views(&mut self) -> Result<(), Stop> {
        self.views.fill_with(|| LayerView { ..NO_LAYER });
        let mut count = 0;
        while let Some(has_cells) = self.value.layer(count).map(|layer| !layer.cells.is_empty()) {
            if count == self.views.len() {
                self.resize_views(count + 1);
            }
            if has_cells {
                self.views[count].writable = self.value.cells_mut(count);
            }
            count += 1;
        }
        let order = self.value.layer_order();
        if count < self.views.len() || order != self.order {
            self.order = order;
            self.resize_views(count);
        }
        // What `&self` lends stays in place until the next `&mut self`, which cells from a `RefCell` would not.
        for (index, view) in self.views.iter_mut().enumerate() {
            let access = self.value.access(index);
            if let Access::Chunked { table, cells } = access {
                if !table.len().is_power_of_two() {
                    return Err(Stop::fault("a host object's table of chunks must have a power of two of entries"));
                }
                (view.cells, view.chunked_cells) = (cells.as_ptr().cast_mut(), cells.len() as u64);
                (view.chunks, view.last_chunk) = (table.as_ptr(), table.len() as u64 - 1);
                continue;
            }
            let Some(layer) = (!view.writable.is_null()).then(|| self.value.layer(index)).flatten() else { continue };
            let (width, height): (u64, u64) = (layer.width.into(), layer.height.into());
            if !std::ptr::eq(layer.cells, view.writable) || layer.cells.len() as u64 != width * height {
                return Err(Stop::fault("a host object's `layer` disagrees with its size or with `cells_mut`"));
            }
            (view.cells, view.width, view.height) = (view.writable.cast(), width, height);
            view.writable_height = if matches!(access, Access::InPlace) { height } else { 0 };
        }
        Ok(())
    }

    fn resize_views(&mut self, count: usize) {
        self.named.clear();
        self.header.length = 0;
        self.views.resize_with(count, || LayerView { ..NO_LAYER });
    }
}

impl Heap {
    /// With one count, which the caller owns.
    pub fn new_object(&mut self, value: Box<dyn HostObject>) -> Result<Slot, Stop> {
        let ty = self.shapes.iter().position(|shape| shape.object.is_some_and(|kind| kind.has(&*value)));
        let ty = ty.map(Type::new).ok_or_else(|| Stop::fault("the program does not know this host object's type"))?;
        let header = Header { count: 1, ty, extra: 0, length: 0, capacity: 0 };
        let (views, named) = Default::default();
        let object = Object { header, views_by_atom: std::ptr::null(), value, views, named, order: 0, charged: 0 };
        let slot = Box::into_raw(Box::new(object)) as Slot;
        self.objects.insert(slot);
        // SAFETY: just made.
        unsafe { self.object_changed(slot) }.map_or(Ok(slot), Err)
    }

    /// Brings the views up to date, and counts the object's memory anew.
    ///
    /// # Safety
    /// The slot is a live host object.
    #[inline(never)]
    pub unsafe fn object_changed(&mut self, slot: Slot) -> Option<Stop> {
        // SAFETY: the caller's promise.
        let object = unsafe { Object::from_slot(slot) };
        Stop::guard(|| {
            object.renew_views()?;
            self.recharge(&mut object.charged, object.value.memory())
        })
    }

    /// The slow way, for any arguments.
    pub(crate) unsafe fn set_cell(&mut self, slot: Slot, layer: usize, [x, y, value]: [i64; 3]) -> Result<(), Stop> {
        // SAFETY: the caller has a live host object.
        unsafe {
            let stop = Stop::guard(|| Object::from_slot(slot).value.set_cell(layer, x, y, value).map_err(Stop::fault));
            stop.or(self.object_changed(slot)).map_or(Ok(()), Err)
        }
    }

    pub(super) unsafe fn free_object(&mut self, slot: Slot) {
        self.objects.remove(&slot);
        // SAFETY: `new_object` boxed it, and the caller says that it is dead.
        let object = unsafe { Box::from_raw(slot as *mut Object) };
        self.pool.refund(object.charged);
        Stop::guard(|| {
            drop(object);
            Ok(())
        });
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        for slot in std::mem::take(&mut self.objects) {
            // SAFETY: the heap's objects end with it.
            unsafe { self.free_object(slot) };
        }
    }
}
