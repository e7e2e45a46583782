//! The block allocator: a free list per size class, so that a warmed-up program never calls the system.

use std::alloc::{self, Layout};
use std::collections::VecDeque;
use std::ptr;

use ahash::AHashMap;

use crate::Stop;

const ALIGNMENT: usize = 16;
/// Sizes up to this go in steps of `ALIGNMENT`; larger ones in four steps per doubling.
const EVEN_STEPS_UP_TO: usize = 256;
const EVEN_CLASSES: usize = EVEN_STEPS_UP_TO / ALIGNMENT;
/// Blocks up to this size are cut from chunks. Larger ones come from the system singly and can go back to it.
const LARGEST_SMALL: usize = 4096;
const CHUNK: usize = 64 << 10;
const CLASSES: usize = EVEN_CLASSES + 4 * usize::BITS as usize;
/// Free large blocks are kept until they outweigh both this and the live data.
const KEPT_LARGE_BYTES: usize = 8 << 20;

const POISON: u8 = 0xdd;
/// How many freed blocks the debug mode holds back, so that a stale reference meets poison and not a new object.
const QUARANTINE: usize = 256;

pub struct Pool {
    /// Each free block's first word points to the next.
    free: [*mut u8; CLASSES],
    chunk_next: *mut u8,
    chunk_left: usize,
    /// Everything taken from the system, with its size.
    owned: AHashMap<*mut u8, usize>,
    pub used_bytes: usize,
    free_large_bytes: usize,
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

#[inline(always)]
fn class_of(size: usize) -> usize {
    let last = size - 1;
    if size <= EVEN_STEPS_UP_TO {
        return last / ALIGNMENT;
    }
    let power = last.ilog2() as usize;
    EVEN_CLASSES + (power - EVEN_STEPS_UP_TO.ilog2() as usize) * 4 + (last >> (power - 2) & 3)
}

/// The size of the block that a request gets. `size` must be positive and far from overflowing.
#[inline(always)]
pub fn rounded(size: usize) -> usize {
    let step = if size <= EVEN_STEPS_UP_TO { ALIGNMENT } else { 1 << ((size - 1).ilog2() - 2) };
    (size + step - 1) & !(step - 1)
}

impl Pool {
    pub fn new(limit: usize, debug: bool) -> Pool {
        Pool {
            free: [ptr::null_mut(); CLASSES],
            chunk_next: ptr::null_mut(),
            chunk_left: 0,
            owned: AHashMap::new(),
            used_bytes: 0,
            free_large_bytes: 0,
            limit: limit.min(usize::MAX / 4),
            debug: debug.then(|| {
                Box::new(Debugging {
                    is_unpooled: std::env::var_os("CHASM_UNPOOLED").is_some(),
                    ..Debugging::default()
                })
            }),
        }
    }

    /// An uninitialised block of at least `size` bytes, which must be positive.
    #[inline(always)]
    pub fn allocate(&mut self, size: usize) -> Result<*mut u8, Stop> {
        if size <= EVEN_STEPS_UP_TO
            && self.debug.is_none()
            && let Some(block) = self.reuse(class_of(size))
        {
            return Ok(block);
        }
        self.allocate_slowly(size)
    }

    /// # Safety
    /// `block` came from `allocate` with a size of the same class, and is not used again.
    #[inline(always)]
    pub unsafe fn free(&mut self, block: *mut u8, size: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            if size <= EVEN_STEPS_UP_TO && self.debug.is_none() {
                self.shelve(block, size);
            } else {
                self.free_slowly(block, size);
            }
        }
    }

    /// Counts memory that lives elsewhere, such as the call stack, against the limit.
    pub fn charge(&mut self, size: usize) -> Result<(), Stop> {
        self.make_room(size)?;
        self.used_bytes += size;
        Ok(())
    }

    /// Undoes a charge.
    pub fn refund(&mut self, size: usize) {
        self.used_bytes -= size;
    }

    /// Faults unless `size` more bytes are within the limit.
    fn make_room(&mut self, size: usize) -> Result<(), Stop> {
        let live_bytes = self.used_bytes - self.free_large_bytes;
        if size > self.limit - live_bytes {
            return Err(self.out_of_memory(size));
        }
        if size > self.limit - self.used_bytes || self.free_large_bytes > KEPT_LARGE_BYTES.max(live_bytes) {
            self.return_large_blocks();
        }
        Ok(())
    }

    /// Known only in debug mode.
    pub fn live_blocks(&self) -> usize {
        self.debug.as_ref().map_or(0, |debug| debug.live_blocks)
    }

    #[inline(always)]
    fn reuse(&mut self, class: usize) -> Option<*mut u8> {
        let block = self.free[class];
        if block.is_null() {
            return None;
        }
        // SAFETY: `shelve` wrote the link, and nothing else touches a free block.
        self.free[class] = unsafe { block.cast::<*mut u8>().read() };
        Some(block)
    }

    #[inline(always)]
    unsafe fn shelve(&mut self, block: *mut u8, size: usize) {
        let list = &mut self.free[class_of(size)];
        // SAFETY: the block is ours again, and aligned.
        unsafe { block.cast::<*mut u8>().write(*list) };
        *list = block;
    }

    #[inline(never)]
    fn allocate_slowly(&mut self, size: usize) -> Result<*mut u8, Stop> {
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
            None => self.cut_from_chunk(size)?,
        };
        if let Some(debug) = &mut self.debug {
            debug.live_blocks += 1;
        }
        Ok(block)
    }

    #[inline(never)]
    unsafe fn free_slowly(&mut self, block: *mut u8, size: usize) {
        let (mut block, mut size) = (block, rounded(size));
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
        unsafe { self.shelve(block, size) };
    }

    fn cut_from_chunk(&mut self, size: usize) -> Result<*mut u8, Stop> {
        if self.chunk_left < size {
            self.chunk_next = self.take_from_system(CHUNK)?;
            self.chunk_left = CHUNK;
        }
        let block = self.chunk_next;
        self.chunk_next = block.wrapping_add(size);
        self.chunk_left -= size;
        Ok(block)
    }

    fn take_from_system(&mut self, size: usize) -> Result<*mut u8, Stop> {
        self.make_room(size)?;
        // SAFETY: the size is positive.
        let block = crate::allocator::allowing_refusal(|| unsafe { alloc::alloc(layout(size)) });
        if block.is_null() {
            return Err(Stop::fault(format!("out of memory: the system refused {size} bytes")));
        }
        self.used_bytes += size;
        self.owned.insert(block, size);
        Ok(block)
    }

    fn return_large_blocks(&mut self) {
        for class in class_of(LARGEST_SMALL) + 1..CLASSES {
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
