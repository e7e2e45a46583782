//! Tilemaps as counted objects, and the views through which compiled code reads and writes their cells in place.

use chasm_tilemap::{Cell, Tilemap};
use chasm_types::{Slot, Type, Types};

use super::{Header, Heap, bytes_of};
use crate::Stop;
use crate::stop::{quoted, shortened};

#[repr(C)]
pub struct TilemapObject {
    /// Its length is that of `views_by_atom`.
    header: Header,
    /// The start of `named`.
    pub views_by_atom: *const *const LayerView,
    pub map: Tilemap,
    /// One for each layer.
    views: Vec<LayerView>,
    /// For each atom, the view of the layer that it names, or null if it has not been asked for.
    named: Vec<*const LayerView>,
    /// The bytes that count against the memory limit.
    charged: usize,
}

/// Valid until a builtin or [`LayerView::set`]'s slow way changes the map.
#[repr(C)]
pub struct LayerView {
    pub cells: *mut u32,
    /// Both are 0 while the layer has no cells, so that every access takes the slow way.
    pub width: u64,
    pub height: u64,
}

// SAFETY: only `NO_LAYER` is shared, and nothing writes to it or through it.
unsafe impl Sync for LayerView {}

/// The view for a name that is no layer's.
pub static NO_LAYER: LayerView = LayerView { cells: std::ptr::null_mut(), width: 0, height: 0 };

impl LayerView {
    #[inline(always)]
    fn cell(&self, x: Slot, y: Slot) -> Option<*mut u32> {
        (x < self.width && y < self.height).then(|| self.cells.wrapping_add((y * self.width + x) as usize))
    }

    /// The id in a cell, if it is within the view.
    ///
    /// # Safety
    /// The view is valid.
    #[inline(always)]
    pub unsafe fn get(&self, x: Slot, y: Slot) -> Option<Slot> {
        // SAFETY: the caller's promise.
        self.cell(x, y).map(|cell| Cell(unsafe { *cell }).id().into())
    }

    /// Says whether it could be done. If not, `Routine::SetTile` is the slow way.
    ///
    /// # Safety
    /// The view is valid.
    #[inline(always)]
    pub unsafe fn set(&self, x: Slot, y: Slot, id: Slot) -> bool {
        // SAFETY: the caller's promise.
        self.cell(x, y).filter(|_| id <= Cell::MAX_ID.into()).map(|cell| unsafe { *cell = id as u32 }).is_some()
    }
}

impl TilemapObject {
    /// # Safety
    /// The slot is a live tilemap, and nothing else uses it during `'a`.
    #[inline(always)]
    pub unsafe fn from_slot<'a>(slot: Slot) -> &'a mut TilemapObject {
        // SAFETY: the caller's promise.
        unsafe { &mut *(slot as *mut TilemapObject) }
    }

    /// The view of a layer, or [`NO_LAYER`].
    ///
    /// # Safety
    /// `name` is a value of `ty`, which is int, atom or string.
    #[inline(always)]
    pub unsafe fn view(&mut self, ty: Type, name: Slot, types: &Types) -> *const LayerView {
        match self.named.get(name as usize) {
            Some(&view) if ty == Type::ATOM && !view.is_null() => view,
            _ if ty == Type::INT => self.views.get(name as usize).unwrap_or(&NO_LAYER),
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
        let Some(index) = text.ok().and_then(|text| self.map.layer_index(text)) else { return &NO_LAYER };
        let view = &raw const self.views[index];
        if ty == Type::ATOM {
            self.named.resize(self.named.len().max(name as usize + 1), std::ptr::null());
            self.named[name as usize] = view;
            (self.views_by_atom, self.header.length) = (self.named.as_ptr(), self.named.len());
        }
        view
    }

    /// # Safety
    /// As for [`TilemapObject::view`].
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
            Err(self.no_layer(&name))
        }
    }

    #[cold]
    fn no_layer(&self, name: &str) -> Stop {
        const MOST_LISTED: usize = 40;
        let layers = &self.map.layers;
        let names = layers.iter().take(MOST_LISTED).map(|layer| format!("{:?}", shortened(layer.name.as_bytes())));
        let names: Vec<String> = names.chain((layers.len() > MOST_LISTED).then(|| "...".into())).collect();
        let others = if names.is_empty() { "none".into() } else { names.join(", ") };
        Stop::fault(format!("the map has no layer {name}; it has {others}"))
    }

    fn renew_views(&mut self) {
        let layers = &mut self.map.layers;
        if self.views.len() != layers.len() {
            self.named.clear();
            self.header.length = 0;
        }
        // Clearing keeps the buffer, so `named` still points to the right places.
        self.views.clear();
        self.views.extend(layers.iter_mut().map(|layer| match &mut layer.grid {
            grid if grid.cells().is_empty() => LayerView { ..NO_LAYER },
            grid => LayerView {
                width: grid.width().into(),
                height: grid.height().into(),
                cells: grid.cells_mut().as_mut_ptr(),
            },
        }));
    }

    /// The same size, and the same tiles in layers of the same names.
    pub(crate) fn has_same_tiles(&self, other: &TilemapObject) -> bool {
        let (a, b) = (&self.map, &other.map);
        let is_blank = |cells: &[u32]| cells.iter().all(|&cell| cell == 0);
        (a.width, a.height, a.tile_size, a.layers.len()) == (b.width, b.height, b.tile_size, b.layers.len())
            && a.layers.iter().zip(&b.layers).all(|(a, b)| {
                a.name == b.name && (a.grid == b.grid || (is_blank(a.grid.cells()) && is_blank(b.grid.cells())))
            })
    }
}

impl Heap {
    /// With one count, which the caller owns.
    pub(crate) fn new_tilemap(&mut self, map: Tilemap) -> Result<Slot, Stop> {
        let header = Header { count: 1, ty: Type::TILEMAP, extra: 0, length: 0, capacity: 0 };
        let (views, named) = Default::default();
        let object = TilemapObject { header, views_by_atom: std::ptr::null(), map, views, named, charged: 0 };
        let slot = Box::into_raw(Box::new(object)) as Slot;
        self.tilemaps.insert(slot);
        // SAFETY: just made.
        unsafe { self.tilemap_changed(slot) }.map(|()| slot)
    }

    /// The zero of the type.
    pub(crate) fn new_empty_tilemap(&mut self) -> Result<Slot, Stop> {
        self.new_tilemap(Tilemap::with_standard_layers(0, 0, [1; 2]).map_err(Stop::fault)?)
    }

    /// Brings the views up to date, and counts the map's memory anew.
    ///
    /// # Safety
    /// The slot is a live tilemap.
    #[inline(never)]
    pub unsafe fn tilemap_changed(&mut self, slot: Slot) -> Result<(), Stop> {
        // SAFETY: the caller's promise.
        let object = unsafe { TilemapObject::from_slot(slot) };
        object.renew_views();
        let bytes = object.map.memory();
        self.recharge(&mut object.charged, bytes)
    }

    /// `m.set`, for any arguments.
    pub(crate) unsafe fn set_tile(&mut self, slot: Slot, layer: usize, [x, y, id]: [i64; 3]) -> Result<(), Stop> {
        // SAFETY: the caller has a live tilemap.
        unsafe {
            crate::library::set_tile(&mut TilemapObject::from_slot(slot).map, layer, x, y, id)?;
            self.tilemap_changed(slot)
        }
    }

    pub(super) unsafe fn free_tilemap(&mut self, slot: Slot) {
        self.tilemaps.remove(&slot);
        // SAFETY: `new_tilemap` boxed it, and the caller says that it is dead.
        self.pool.refund(unsafe { Box::from_raw(slot as *mut TilemapObject) }.charged);
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        for slot in std::mem::take(&mut self.tilemaps) {
            // SAFETY: the heap's objects end with it.
            unsafe { self.free_tilemap(slot) };
        }
    }
}
