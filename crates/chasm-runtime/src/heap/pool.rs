//! The block allocator: a free list per size class, so that a warmed-up program never calls the system.
//!
//! Allocating and freeing only pop and push. Before the pool grows, it merges some of what the lists hold back into the
//! chunks, where it serves every size. That work is bounded for each chunk, except at the limit.

use std::alloc::{self, Layout};
use std::collections::VecDeque;
use std::ptr;

use ahash::AHashMap;

use super::chunks::{CHUNK, Chunks};
use super::classes::{
    ALIGNMENT, CLASSES, EVEN_STEPS_UP_TO, LARGEST_SMALL, SMALL_CLASSES, class_of, rounded, size_of_class,
};
use super::collector::BYTES_FOR_EACH_WORK;
use crate::Stop;

/// Free large blocks are kept until they outweigh both this and the live data. Small ones are not merged while the chunks
/// take less.
const KEPT_BYTES: usize = 8 << 20;
/// How many blocks are merged before another chunk is taken. Most often they are more than a chunk's worth.
const MERGED_AT_ONCE: usize = 2048;

const POISON: u8 = 0xdd;
/// How many freed blocks the debug mode holds back, so that a stale reference meets poison and not a new object.
const QUARANTINE: usize = 256;

pub struct Pool {
    /// Each free block's first word points to the next. The debug mode has lists of its own, after the others, so that
    /// compiled code finds none of its blocks.
    pub(super) free: [*mut u8; 2 * CLASSES],
    first_list: usize,
    /// How much more can be allocated before the collector's next step, in its units of work.
    pub(super) allowance: i64,
    chunks: Chunks,
    /// Everything taken from the system, with its size.
    owned: AHashMap<*mut u8, usize>,
    pub used_bytes: usize,
    pub free_large_bytes: usize,
    limit: usize,
    debug: Option<Box<Debugging>>,
}

#[derive(Default)]
struct Debugging {
    /// Each block comes from the system and goes straight back, so that a tool such as valgrind sees its bounds and its
    /// end. The variable `CHASM_UNPOOLED` asks for this.
    is_unpooled: bool,
    quarantine: VecDeque<(*mut u8, usize)>,
    live_blocks: usize,
}

impl Pool {
    pub fn new(limit: usize, debug: bool) -> Pool {
        Pool {
            free: [ptr::null_mut(); 2 * CLASSES],
            first_list: if debug { CLASSES } else { 0 },
            allowance: 0,
            chunks: Chunks::new(),
            owned: AHashMap::new(),
            used_bytes: 0,
            free_large_bytes: 0,
            limit: limit.min(1 << (usize::BITS - 2)),
            debug: debug.then(|| {
                Box::new(Debugging {
                    is_unpooled: std::env::var_os("CHASM_UNPOOLED").is_some(),
                    ..Debugging::default()
                })
            }),
        }
    }

    /// [`Pool::allocate`], if that only takes a pop.
    #[inline(always)]
    pub fn allocate_quickly(&mut self, size: usize) -> Option<*mut u8> {
        if size <= EVEN_STEPS_UP_TO { self.pop(class_of(size)) } else { None }
    }

    pub fn is_debugging(&self) -> bool {
        self.debug.is_some()
    }

    /// # Safety
    /// `block` came from `allocate` with a size of the same class, and is not used again.
    #[inline(always)]
    pub unsafe fn free(&mut self, block: *mut u8, size: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            if size <= EVEN_STEPS_UP_TO && self.debug.is_none() {
                self.shelve(block, class_of(size));
            } else {
                self.free_slowly(block, size);
            }
        }
    }

    /// Counts memory that lives elsewhere, such as the call stack, against the limit.
    pub fn charge(&mut self, size: usize) -> Result<(), Stop> {
        self.make_room(size)?;
        self.used_bytes += size;
        self.allowance -= (size / BYTES_FOR_EACH_WORK) as i64;
        Ok(())
    }

    /// Undoes a charge.
    pub fn refund(&mut self, size: usize) {
        self.used_bytes -= size;
        self.allowance += (size / BYTES_FOR_EACH_WORK) as i64;
    }

    /// Faults unless `size` more bytes are within the limit.
    fn make_room(&mut self, size: usize) -> Result<(), Stop> {
        if self.free_large_bytes > KEPT_BYTES.max(self.used_bytes - self.free_large_bytes) {
            self.return_large_blocks();
        }
        if self.has_room(size) { Ok(()) } else { self.make_room_at_limit(size) }
    }

    fn has_room(&self, size: usize) -> bool {
        self.used_bytes.saturating_add(size) <= self.limit
    }

    #[cold]
    fn make_room_at_limit(&mut self, size: usize) -> Result<(), Stop> {
        self.return_large_blocks();
        while !self.has_room(size) {
            if let Some(chunk) = self.chunks.remove_free() {
                self.used_bytes -= CHUNK;
                // SAFETY: no block is left in it.
                unsafe { self.return_to_system(chunk) };
            } else if !self.merge_some() {
                // The gaps between live blocks cannot go back. They are no fault of the program's, up to a point.
                let counted = self.used_bytes - self.chunks.free_bytes.min(self.limit);
                return if counted.saturating_add(size) <= self.limit { Ok(()) } else { Err(self.out_of_memory(size)) };
            }
        }
        Ok(())
    }

    /// Known only in debug mode.
    pub fn live_blocks(&self) -> usize {
        self.debug.as_ref().map_or(0, |debug| debug.live_blocks)
    }

    #[inline(always)]
    fn reuse(&mut self, class: usize) -> Option<*mut u8> {
        self.pop(self.first_list + class)
    }

    #[inline(always)]
    fn pop(&mut self, list: usize) -> Option<*mut u8> {
        let block = self.free[list];
        if block.is_null() {
            return None;
        }
        // SAFETY: `shelve` wrote the link, and nothing else touches a free block.
        self.free[list] = unsafe { block.cast::<*mut u8>().read() };
        Some(block)
    }

    #[inline(always)]
    unsafe fn shelve(&mut self, block: *mut u8, list: usize) {
        let list = &mut self.free[list];
        // SAFETY: the block is ours again, and aligned.
        unsafe { block.cast::<*mut u8>().write(*list) };
        *list = block;
    }

    /// An uninitialised block of at least `size` bytes, which must be positive.
    #[inline(always)]
    pub fn allocate(&mut self, size: usize) -> Result<*mut u8, Stop> {
        if size > self.limit {
            return Err(self.out_of_memory(size));
        }
        let size = rounded(size);
        let block = match self.reuse(class_of(size)) {
            Some(block) if size > LARGEST_SMALL => {
                self.free_large_bytes -= size;
                block
            }
            Some(block) => block,
            None if size > LARGEST_SMALL || self.debug.as_ref().is_some_and(|debug| debug.is_unpooled) => {
                self.take_from_system(size)?
            }
            None => self.chunks.cut(size).map_or_else(|| self.cut_with_more_room(size), Ok)?,
        };
        self.allowance -= (size / BYTES_FOR_EACH_WORK) as i64;
        if let Some(debug) = &mut self.debug {
            debug.live_blocks += 1;
        }
        Ok(block)
    }

    #[inline(never)]
    unsafe fn free_slowly(&mut self, block: *mut u8, size: usize) {
        let (mut block, mut size) = (block, rounded(size));
        self.allowance += (size / BYTES_FOR_EACH_WORK) as i64;
        if let Some(debug) = &mut self.debug {
            debug.live_blocks -= 1;
            if debug.is_unpooled {
                self.used_bytes -= size;
                // SAFETY: the caller's promise.
                return unsafe { self.return_to_system(block) };
            }
            // SAFETY: the block is ours again and this large.
            unsafe { block.write_bytes(POISON, size) };
            debug.quarantine.push_back((block, size));
            let is_full = debug.quarantine.len() > QUARANTINE;
            let Some(oldest) = debug.quarantine.pop_front_if(|_| is_full) else { return };
            (block, size) = oldest;
            assert_still_poisoned(block, size);
        }
        if size > LARGEST_SMALL {
            self.free_large_bytes += size;
        }
        // SAFETY: the block is free.
        unsafe { self.shelve(block, self.first_list + class_of(size)) };
    }

    #[cold]
    fn cut_with_more_room(&mut self, size: usize) -> Result<*mut u8, Stop> {
        let mut should_merge = self.chunks.total_bytes() >= KEPT_BYTES;
        loop {
            let is_merging = std::mem::take(&mut should_merge) || !self.has_room(CHUNK);
            if !(is_merging && self.merge_some()) {
                let chunk = self.take_from_system(CHUNK)?;
                // SAFETY: it is new.
                unsafe { self.chunks.add(chunk) };
            }
            if let Some(block) = self.chunks.cut(size) {
                return Ok(block);
            }
        }
    }

    /// Says whether the lists held any small block.
    fn merge_some(&mut self) -> bool {
        let mut merged = 0;
        for class in (0..SMALL_CLASSES).rev() {
            while merged < MERGED_AT_ONCE
                && let Some(block) = self.reuse(class)
            {
                // SAFETY: small blocks are cut from the chunks, and this one is now in no list.
                unsafe { self.chunks.merge(block, size_of_class(class)) };
                merged += 1;
            }
        }
        merged > 0
    }

    fn take_from_system(&mut self, size: usize) -> Result<*mut u8, Stop> {
        self.make_room(size)?;
        // SAFETY: the size is positive.
        let block = super::refusal::allowing_refusal(|| unsafe { alloc::alloc(layout(size)) });
        if block.is_null() {
            return Err(Stop::fault(format!("out of memory: the system refused {size} bytes")));
        }
        self.used_bytes += size;
        self.owned.insert(block, size);
        Ok(block)
    }

    fn return_large_blocks(&mut self) {
        for class in SMALL_CLASSES..CLASSES {
            while let Some(block) = self.reuse(class) {
                // SAFETY: large blocks come from the system, and this one is now in no list.
                unsafe { self.return_to_system(block) };
            }
        }
        self.used_bytes -= std::mem::take(&mut self.free_large_bytes);
    }

    unsafe fn return_to_system(&mut self, block: *mut u8) {
        let size = self.owned.remove(&block).expect("the block came from the system");
        // SAFETY: allocated with this layout, and the caller is done with it.
        unsafe { alloc::dealloc(block, layout(size)) };
    }

    #[cold]
    fn out_of_memory(&self, size: usize) -> Stop {
        let (limit, wanted) = (self.limit >> 20, size.div_ceil(1 << 20));
        Stop::fault(format!("out of memory: {wanted} MB more would pass the limit of {limit} MB"))
    }
}

fn layout(size: usize) -> Layout {
    Layout::from_size_align(size, ALIGNMENT).expect("the limit keeps sizes small enough")
}

fn assert_still_poisoned(block: *mut u8, size: usize) {
    // SAFETY: only called on quarantined blocks, which are allocated and were filled.
    let bytes = unsafe { std::slice::from_raw_parts(block, size) };
    assert!(bytes.iter().all(|&byte| byte == POISON), "a freed block was written to");
}

impl Drop for Pool {
    fn drop(&mut self) {
        for &(block, size) in self.debug.iter().flat_map(|debug| &debug.quarantine) {
            assert_still_poisoned(block, size);
        }
        for (&block, &size) in &self.owned {
            // SAFETY: allocated with this layout; the heap's objects end with it.
            unsafe { alloc::dealloc(block, layout(size)) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_has_one_rounded_size() {
        for size in 1..100_000 {
            assert!(rounded(size) >= size);
            assert_eq!(size_of_class(class_of(size)), rounded(size));
            assert_eq!(class_of(size), class_of(rounded(size)));
            assert_eq!(class_of(size) == class_of(size + 1), rounded(size) == rounded(size + 1));
        }
    }

    #[test]
    fn free_large_blocks_do_not_count_against_the_limit() {
        let mut pool = Pool::new(4 << 20, false);
        for megabytes in [3, 2, 4] {
            let block = pool.allocate(megabytes << 20).unwrap();
            assert!(pool.allocate(3 << 20).is_err());
            // SAFETY: just allocated with this size.
            unsafe { pool.free(block, megabytes << 20) };
        }
    }

    /// Each round has a size of its own, leaves a few survivors all over the chunks, and frees the rest in any order.
    #[test]
    fn freed_blocks_serve_other_sizes_and_never_overlap() {
        const LIMIT: usize = 1 << 20;
        let (mut pool, mut random, mut live) = (Pool::new(LIMIT, false), fastrand::Rng::with_seed(1), Vec::new());
        let free = |pool: &mut Pool, (block, size, mark): (*mut u8, usize, u8)| {
            // SAFETY: it was allocated with this size, and filled.
            unsafe {
                assert!(std::slice::from_raw_parts(block, size) == vec![mark; size]);
                pool.free(block, size);
            }
        };
        for round in 0..60 {
            let usual = 16 << (round % 9);
            for _ in 0..LIMIT / 4 / usual {
                let (size, mark) = (random.usize(usual / 2..=usual), random.u8(..));
                let block = pool.allocate(size).unwrap();
                // SAFETY: it is that large.
                unsafe { block.write_bytes(mark, size) };
                live.push((block, size, mark));
            }
            random.shuffle(&mut live);
            live.drain(live.len() / 20..).for_each(|entry| free(&mut pool, entry));
            assert!(pool.used_bytes <= LIMIT + LIMIT / 2);
        }
        live.into_iter().for_each(|entry| free(&mut pool, entry));
        assert!(pool.allocate(LIMIT).is_ok());
        assert_eq!((pool.used_bytes, pool.chunks.free_bytes), (LIMIT, 0));
    }

    #[test]
    #[should_panic(expected = "a freed block was written to")]
    fn debug_mode_notices_a_write_after_free() {
        let mut pool = Pool::new(1 << 20, true);
        let block = pool.allocate(32).unwrap();
        // SAFETY: the pool still owns the memory that is wrongly written.
        unsafe {
            pool.free(block, 32);
            block.write(1);
        }
    }
}
