//! Maps: an array of entries in insertion order, and an open-addressed index into it.
//!
//! An entry is `[serial, key.., value..]`, so compiled code reads and writes values as it does array elements.
//! Removing an entry marks it dead, and dead ones are squeezed out later. Serial numbers only rise, which lets a
//! loop find its place again after that.
//!
//! Keys such as ids and atoms seldom collide if each is its own hash. So a map whose key is one number starts out
//! *direct*, with every entry in the first bucket tried, and scrambles its hashes from the first collision on.

use chasm_types::{MAP_ENTRY_PREFIX, Slot, Type};

use super::pool::Pool;
use super::{Array, ArrayObject, Heap, View, same_text};
use crate::Stop;

const KEY: usize = MAP_ENTRY_PREFIX as usize;
const DEAD: Slot = 1 << 63;
const SMALLEST_CAPACITY: usize = 4;
/// A bucket holds a hash and an entry's position in 32 bits each.
const LARGEST_CAPACITY: usize = 1 << 30;
/// `map_new(n)` is only a hint. Believing a large one would make every small map slow to create and clear.
const LARGEST_HINT: usize = 64;
const LARGEST_SPARSE: usize = 1024;
pub const EMPTY_BUCKET: u64 = u64::MAX;
/// Two to the 64th over the golden ratio, which spreads runs of numbers evenly.
const SCRAMBLING_FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;
/// With no seed, this makes a word's hash its lower half.
const DIRECT_FACTOR: u64 = 1 << 32;

#[repr(C)]
pub struct MapObject {
    entries: ArrayObject,
    /// A power of two, and at least twice as many as the entries' capacity.
    pub buckets: *mut u64,
    pub mask: usize,
    /// Random when scrambling, so that nobody can choose keys that collide.
    pub seed: u64,
    pub factor: u64,
    /// This and the next take 32 bits, which keeps a map within 96 bytes.
    live: u32,
    /// How many dead entries come first. Loops skip them, or always taking the oldest entry would be quadratic.
    dead_prefix: u32,
    next_serial: u64,
}

/// A borrowed map.
#[derive(Clone, Copy)]
pub struct Map(*mut MapObject);

pub(super) unsafe fn is_live(entry: *const Slot) -> bool {
    // SAFETY: the caller has an entry.
    unsafe { *entry & DEAD == 0 }
}

#[inline(always)]
pub(super) fn folded_product(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

impl Map {
    /// # Safety
    /// See the module above this one.
    #[inline(always)]
    pub unsafe fn from_slot(slot: Slot) -> Map {
        Map(slot as *mut MapObject)
    }

    #[inline(always)]
    pub fn entries(self) -> Array {
        Array(self.0.cast())
    }

    #[inline(always)]
    fn object(&self) -> &MapObject {
        // SAFETY: promised by `from_slot`.
        unsafe { &*self.0 }
    }

    #[inline]
    pub fn count(self) -> usize {
        self.object().live as usize
    }

    pub(crate) fn next_serial(self) -> u64 {
        self.object().next_serial
    }

    #[inline(always)]
    fn bucket(self, position: usize) -> *mut u64 {
        self.object().buckets.wrapping_add(position & self.object().mask)
    }

    #[inline(always)]
    fn is_direct(self) -> bool {
        self.object().factor == DIRECT_FACTOR
    }

    /// One folded multiplication for each word, which machine code can do inline.
    #[inline(always)]
    fn hash(self, words: impl IntoIterator<Item = Slot>) -> u32 {
        let mix = |state: u64, word: Slot| folded_product(word ^ state, self.object().factor);
        (words.into_iter().fold(self.object().seed, mix) >> 32) as u32
    }

    /// The entry with this hash that `matches`, or -1.
    #[inline(always)]
    fn probe(self, hash: u32, matches: impl Fn(usize) -> bool) -> i64 {
        let mut position = hash as usize;
        loop {
            // SAFETY: `bucket` masks the position. At least half of the buckets are empty, so this ends.
            let bucket = unsafe { *self.bucket(position) };
            if bucket == EMPTY_BUCKET {
                return -1;
            }
            if (bucket >> 32) as u32 == hash && matches(bucket as u32 as usize) {
                return i64::from(bucket as u32);
            }
            if self.is_direct() {
                return -1;
            }
            position = position.wrapping_add(1);
        }
    }

    /// The first position from the hash's own whose bucket holds `wanted`, which must be there.
    #[inline]
    fn position_of(self, hash: u32, wanted: u64) -> usize {
        let mut position = hash as usize;
        // SAFETY: `bucket` masks the position.
        while unsafe { *self.bucket(position) } != wanted {
            position = position.wrapping_add(1);
        }
        position
    }

    /// Gives false if the map is direct and the entry did not get the first bucket. It must then be scrambled.
    #[inline(always)]
    fn link(self, hash: u32, entry: usize) -> bool {
        let position = self.position_of(hash, EMPTY_BUCKET);
        // SAFETY: `bucket` masks the position.
        unsafe { *self.bucket(position) = u64::from(hash) << 32 | entry as u64 };
        !self.is_direct() || position == hash as usize
    }

    /// Empties the entry's bucket, and moves later ones back so that no search stops short at the hole.
    fn unlink(self, hash: u32, entry: usize) {
        let mut hole = self.position_of(hash, u64::from(hash) << 32 | entry as u64);
        // SAFETY: `bucket` masks the positions.
        unsafe {
            let mut position = hole;
            loop {
                position = position.wrapping_add(1);
                let bucket = *self.bucket(position);
                if bucket == EMPTY_BUCKET || self.is_direct() {
                    break;
                }
                let displacement = position.wrapping_sub((bucket >> 32) as usize) & self.object().mask;
                if displacement >= position.wrapping_sub(hole) {
                    *self.bucket(hole) = bucket;
                    hole = position;
                }
            }
            *self.bucket(hole) = EMPTY_BUCKET;
        }
    }

    pub(crate) fn live_entries(self, stride: usize) -> impl Iterator<Item = *mut Slot> {
        let entries = self.entries();
        // SAFETY: the entry is within the length.
        (0..entries.len()).map(move |index| entries.element(index, stride)).filter(|&entry| unsafe { is_live(entry) })
    }

    pub fn first_live_from(self, start: usize, stride: usize) -> Option<usize> {
        // SAFETY: the entry is within the length.
        (start.max(self.object().dead_prefix as usize)..self.entries().len())
            .find(|&index| unsafe { is_live(self.entries().element(index, stride)) })
    }

    /// See `Routine::MapNext`.
    #[inline]
    pub(crate) fn next(self, stride: usize, guess: usize, serial: u64, end: u64) -> i64 {
        let entries = self.entries();
        // SAFETY: only called below the length.
        let first_slot = |entry: usize| unsafe { *entries.element(entry, stride) };
        let mut start = guess.min(entries.len());
        // Entries only ever move back, so the guess is too far exactly when the one before it is still due.
        if start > 0 && first_slot(start - 1) & !DEAD >= serial {
            let mut low = 0;
            while low < start {
                let middle = low.midpoint(start);
                if first_slot(middle) & !DEAD < serial { low = middle + 1 } else { start = middle }
            }
        }
        self.first_live_from(start, stride).filter(|&entry| first_slot(entry) < end).map_or(-1, |entry| entry as i64)
    }

    pub(super) fn bucket_bytes(self) -> usize {
        (self.object().mask + 1) * size_of::<u64>()
    }

    unsafe fn free_buckets(self, pool: &mut Pool) {
        if !self.object().buckets.is_null() {
            // SAFETY: `rebuild` allocated this size, and the caller is done with it.
            unsafe { pool.free(self.object().buckets.cast(), self.bucket_bytes()) }
        }
    }

    /// Frees all but the entries.
    pub(super) unsafe fn free(self, pool: &mut Pool) {
        // SAFETY: the caller has a dead map.
        unsafe {
            self.free_buckets(pool);
            pool.free(self.0.cast(), size_of::<MapObject>());
        }
    }
}

impl Heap {
    /// An empty map, with one count that the caller owns.
    pub(crate) fn new_map(&mut self, ty: Type, hint: usize) -> Result<Map, Stop> {
        let map = Map(self.allocate(size_of::<MapObject>())?.cast());
        let entries = ArrayObject::empty(ty, false);
        let is_direct = *self.shapes[ty.index()].key_strings == [false];
        let (seed, factor) = if is_direct { (0, DIRECT_FACTOR) } else { (self.word_seed, SCRAMBLING_FACTOR) };
        // SAFETY: the block is new and large enough.
        unsafe {
            map.0.write(MapObject {
                entries,
                buckets: std::ptr::null_mut(),
                mask: 0,
                seed,
                factor,
                live: 0,
                dead_prefix: 0,
                next_serial: 0,
            })
        };
        self.watch_new(map.entries());
        self.rebuild(map, hint.min(LARGEST_HINT))?;
        Ok(map)
    }

    /// The entry for a key of one slot that is not a string, or -1.
    ///
    /// # Safety
    /// The map has such keys, and entries of this stride.
    #[inline(always)]
    pub unsafe fn find_word(&self, map: Map, stride: usize, key: Slot) -> i64 {
        // SAFETY: buckets refer to live entries.
        map.probe(map.hash([key]), |entry| unsafe { *map.entries().element(entry, stride).add(KEY) } == key)
    }

    /// The entry for a string, or -1.
    ///
    /// # Safety
    /// The map has string keys, and entries of this stride. `key` is a live string.
    #[inline(always)]
    pub unsafe fn find_text(&self, map: Map, stride: usize, key: Slot) -> i64 {
        // SAFETY: the caller's promise; buckets refer to live entries.
        unsafe {
            map.probe(self.text_hash(key), |entry| same_text(*map.entries().element(entry, stride).add(KEY), key))
        }
    }

    /// # Safety
    /// The map has string keys, and entries of this stride.
    #[inline(always)]
    pub(crate) unsafe fn find_view(&self, map: Map, stride: usize, key: View) -> i64 {
        // SAFETY: the caller's promise; buckets refer to live entries.
        let key_of = |entry| unsafe { View::of(*map.entries().element(entry, stride).add(KEY)) };
        map.probe(self.view_hash(key), |entry| key.is(key_of(entry)))
    }

    /// The entry for a key of any type, or -1.
    ///
    /// # Safety
    /// `key` points to a key of the map's type.
    pub unsafe fn find(&self, map: Map, key: *const Slot) -> i64 {
        let shape = &self.shapes[map.entries().ty().index()];
        // SAFETY: the caller's promise; buckets refer to live entries.
        unsafe {
            map.probe(self.key_hash(map, &shape.key_strings, key), |entry| {
                let stored = map.entries().element(entry, shape.stride).add(KEY);
                shape.key_strings.iter().enumerate().all(|(slot, &is_string)| {
                    let (a, b) = (*stored.add(slot), *key.add(slot));
                    if is_string { same_text(a, b) } else { a == b }
                })
            })
        }
    }

    #[inline(always)]
    unsafe fn key_hash(&self, map: Map, key_strings: &[bool], key: *const Slot) -> u32 {
        // SAFETY: the caller has a key with these slots.
        unsafe {
            match key_strings {
                [true] => self.text_hash(*key),
                [false] => map.hash([*key]),
                _ => map.hash(key_strings.iter().enumerate().map(|(slot, &is_string)| {
                    if is_string { self.text_hash(*key.add(slot)).into() } else { *key.add(slot) }
                })),
            }
        }
    }

    /// # Safety
    /// `key_and_value` points to a key that is absent, and a value. They are borrowed.
    pub(crate) unsafe fn insert_entry(&mut self, map: Map, key_and_value: *const Slot) -> Result<(), Stop> {
        let entries = map.entries();
        if entries.len() == entries.capacity() {
            self.rebuild(map, map.count() * 2)?;
        }
        let shape = &self.shapes[entries.ty().index()];
        let entry = entries.element(entries.len(), shape.stride);
        // SAFETY: there is room for one more entry, which is written whole.
        unsafe {
            *entry = map.next_serial();
            for slot in KEY..shape.stride {
                *entry.add(slot) = *key_and_value.add(slot - KEY);
            }
            self.retain_element(entries.ty(), entry);
            let is_linked = map.link(self.key_hash(map, &shape.key_strings, key_and_value), entries.len());
            entries.set_len(entries.len() + 1);
            (*map.0).live += 1;
            (*map.0).next_serial += 1;
            if !is_linked {
                self.scramble(map);
            }
        }
        Ok(())
    }

    /// # Safety
    /// The entry is live.
    pub(crate) unsafe fn remove_entry(&mut self, map: Map, index: usize) -> Result<(), Stop> {
        let entries = map.entries();
        let shape = &self.shapes[entries.ty().index()];
        let entry = entries.element(index, shape.stride);
        // SAFETY: the caller's promise; once marked, the entry's references are never read again.
        unsafe {
            map.unlink(self.key_hash(map, &shape.key_strings, entry.add(KEY)), index);
            *entry |= DEAD;
            (*map.0).live -= 1;
            if index == map.object().dead_prefix as usize {
                (*map.0).dead_prefix = map.first_live_from(index, shape.stride).unwrap_or(entries.len()) as u32;
            }
            self.release_element(entries.ty(), entry);
        }
        // A loop passes over dead entries too, so keep their share bounded.
        if entries.len() > LARGEST_HINT && map.count() < entries.len() / 8 {
            self.rebuild(map, map.count() * 2)?;
        }
        Ok(())
    }

    pub(crate) fn clear_map(&mut self, map: Map) -> Result<(), Stop> {
        let (entries, count) = (map.entries(), map.count());
        // SAFETY: each live entry is released once, and then cut off.
        unsafe {
            for entry in map.live_entries(self.stride(entries.ty())) {
                self.release_element(entries.ty(), entry);
            }
            entries.set_len(0);
            ((*map.0).live, (*map.0).dead_prefix) = (0, 0);
            map.object().buckets.write_bytes(0xff, map.object().mask + 1);
        }
        // A map that is cleared tends to be filled as far again.
        if count < entries.capacity() / 8 { self.rebuild(map, count) } else { Ok(()) }
    }

    pub(super) fn duplicate_map(&mut self, map: Map) -> Result<Map, Stop> {
        let copy = self.new_map(map.entries().ty(), 0)?;
        self.set_capacity(copy.entries(), map.entries().capacity())?;
        self.copy_elements(map.entries(), 0, map.entries().len(), copy.entries());
        // SAFETY: the copy is ours, and has the same entries.
        unsafe { ((*copy.0).live, (*copy.0).next_serial) = (map.object().live, map.next_serial()) };
        self.rebuild(copy, map.count())?;
        Ok(copy)
    }

    /// Squeezes out dead entries and makes room for `wanted`, which is at least the number of live ones.
    /// A fault leaves the map as it was.
    fn rebuild(&mut self, map: Map, wanted: usize) -> Result<(), Stop> {
        let capacity = wanted.max(SMALLEST_CAPACITY).next_power_of_two();
        if capacity > LARGEST_CAPACITY {
            return Err(Stop::fault(format!("a map holds at most {} entries", LARGEST_CAPACITY / 2)));
        }
        let (entries, ty) = (map.entries(), map.entries().ty());
        // A collision costs a mispredicted branch, so a table is kept sparse while it fits in the cache. Not a
        // small one, though: there may be a great many of those.
        let bucket_count = capacity * if (LARGEST_HINT + 1..=LARGEST_SPARSE).contains(&capacity) { 8 } else { 2 };
        let buckets = self.allocate(bucket_count * size_of::<u64>())?.cast::<u64>();
        let packed = self.allocate(capacity * self.shapes[ty.index()].element_bytes)?.cast::<Slot>();
        let shape = &self.shapes[ty.index()];
        // SAFETY: the new blocks hold all live entries, and replace the old ones.
        unsafe {
            map.free_buckets(&mut self.pool);
            ((*map.0).buckets, (*map.0).mask) = (buckets, bucket_count - 1);
            if map.count() == entries.len() {
                packed.copy_from_nonoverlapping(entries.element(0, shape.stride), entries.len() * shape.stride);
            } else {
                for (index, entry) in map.live_entries(shape.stride).enumerate() {
                    packed.add(index * shape.stride).copy_from_nonoverlapping(entry, shape.stride);
                }
            }
            shape.pay_for_elements(&mut self.pool, entries, capacity);
            entries.free_elements(&mut self.pool, shape);
            (*entries.0).elements = packed;
            (*entries.0).header.capacity = capacity;
            entries.set_len(map.count());
            (*map.0).dead_prefix = 0;
        }
        self.link_all(map);
        Ok(())
    }

    /// Fills the buckets anew, and starts scrambling if the keys need that.
    #[inline(never)]
    pub(crate) fn link_all(&self, map: Map) {
        let (entries, shape) = (map.entries(), &self.shapes[map.entries().ty().index()]);
        // SAFETY: the buckets are the map's own, and the entries are within its length.
        unsafe {
            map.object().buckets.write_bytes(0xff, map.object().mask + 1);
            let all_are_linked = (0..entries.len()).all(|index| {
                let entry = entries.element(index, shape.stride);
                !is_live(entry) || map.link(self.key_hash(map, &shape.key_strings, entry.add(KEY)), index)
            });
            if !all_are_linked {
                self.scramble(map);
            }
        }
    }

    #[cold]
    fn scramble(&self, map: Map) {
        // SAFETY: promised by `from_slot`. The buckets are filled anew before any search.
        unsafe { ((*map.0).seed, (*map.0).factor) = (self.word_seed, SCRAMBLING_FACTOR) };
        self.link_all(map);
    }
}
