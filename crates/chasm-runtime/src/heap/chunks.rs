//! The chunks that small blocks are cut from, and the runs of free memory in them.
//!
//! A block that comes back joins the runs on either side, so that it can serve any size. These are Knuth's boundary tags,
//! except that blocks in use carry none: a run has its size in its first and last word, and its chunk starts with a bit
//! for each granule, which is set at both ends of a run.

use std::ptr;

use ahash::AHashMap;

use super::classes::{ALIGNMENT, LARGEST_SMALL, SMALL_CLASSES, class_of};

pub const CHUNK: usize = 64 << 10;
const GRANULES: usize = CHUNK / ALIGNMENT;
const EDGE_BYTES: usize = GRANULES / 8;
/// The list of the runs that are a whole chunk. They are used last, so that they can go back to the system.
const WHOLE: usize = SMALL_CLASSES;

/// A run of one granule has no room for the links, and is in no list until it grows.
#[repr(C)]
struct Run {
    size: usize,
    next: *mut Run,
    previous: *mut Run,
}

pub struct Chunks {
    /// Each chunk, by its address over `CHUNK`. Aligning them instead would cost most allocators as much again.
    starts: AHashMap<usize, *mut u8>,
    /// By the largest size class that a run can serve.
    lists: [*mut Run; WHOLE + 1],
    /// A bit for each list that has a run.
    filled: u64,
    /// What blocks are being cut from, which is no run meanwhile.
    open: *mut u8,
    open_bytes: usize,
    /// In all the runs.
    pub free_bytes: usize,
}

fn list_of(size: usize) -> usize {
    if size == CHUNK - EDGE_BYTES { WHOLE } else { class_of(size.min(LARGEST_SMALL) + 1) - 1 }
}

/// The byte and the bit that say whether a run starts or ends in the granule at this offset.
fn edge(chunk: *mut u8, offset: usize) -> (*mut u8, u8) {
    let granule = offset / ALIGNMENT;
    (chunk.wrapping_add(granule / 8), 1 << (granule % 8))
}

impl Chunks {
    pub fn new() -> Chunks {
        let (starts, lists) = (AHashMap::new(), [ptr::null_mut(); WHOLE + 1]);
        Chunks { starts, lists, filled: 0, open: ptr::null_mut(), open_bytes: 0, free_bytes: 0 }
    }

    pub fn total_bytes(&self) -> usize {
        self.starts.len() * CHUNK
    }

    /// A block of a small class's size, if there is room for one.
    #[inline(always)]
    pub fn cut(&mut self, size: usize) -> Option<*mut u8> {
        if self.open_bytes < size {
            self.open_run(class_of(size))?;
        }
        let block = self.open;
        self.open = block.wrapping_add(size);
        self.open_bytes -= size;
        Some(block)
    }

    /// # Safety
    /// `chunk` is `CHUNK` aligned bytes that nothing else uses until `remove_free` gives them back.
    pub unsafe fn add(&mut self, chunk: *mut u8) {
        self.starts.insert(chunk.addr() / CHUNK, chunk);
        // SAFETY: the caller's promise.
        unsafe {
            chunk.write_bytes(0, EDGE_BYTES);
            self.link(chunk, EDGE_BYTES, CHUNK - EDGE_BYTES);
        }
    }

    /// Gives up a chunk in which no block is left.
    pub fn remove_free(&mut self) -> Option<*mut u8> {
        self.close_run();
        let chunk = self.take_run(WHOLE)?.0.wrapping_sub(EDGE_BYTES);
        self.starts.remove(&(chunk.addr() / CHUNK))
    }

    /// # Safety
    /// These bytes came from `cut`, and are not used again.
    pub unsafe fn merge(&mut self, block: *mut u8, size: usize) {
        let (chunk, mut start) = self.locate(block);
        let mut end = start + size;
        // SAFETY: the offsets are within the chunk. An edge beside the block is the near end of a run, with its size.
        unsafe {
            let is_edge = |offset| {
                let (byte, bit) = edge(chunk, offset);
                *byte & bit != 0
            };
            if is_edge(start - ALIGNMENT) {
                start -= chunk.add(start).cast::<usize>().sub(1).read();
                self.unlink(chunk, start);
            }
            if end < CHUNK && is_edge(end) {
                end += self.unlink(chunk, end);
            }
            self.link(chunk, start, end - start);
        }
    }

    /// Goes on cutting from the smallest run that serves a class.
    #[inline(never)]
    fn open_run(&mut self, class: usize) -> Option<()> {
        self.close_run();
        (self.open, self.open_bytes) = self.take_run(class)?;
        Some(())
    }

    fn close_run(&mut self) {
        let size = std::mem::take(&mut self.open_bytes);
        if size > 0 {
            // SAFETY: it is as if the rest had been cut as one block.
            unsafe { self.merge(self.open, size) };
        }
    }

    /// The start and size of a run from this list or a later one.
    fn take_run(&mut self, first_list: usize) -> Option<(*mut u8, usize)> {
        let run = self.lists.get(first_list + (self.filled >> first_list).trailing_zeros() as usize)?.cast();
        let (chunk, start) = self.locate(run);
        // SAFETY: the lists hold runs.
        Some((run, unsafe { self.unlink(chunk, start) }))
    }

    /// The chunk that an address is in, and its offset there.
    fn locate(&self, place: *mut u8) -> (*mut u8, usize) {
        let key = place.addr() / CHUNK;
        let chunk = *self.starts.get(&key).filter(|&&start| start <= place).unwrap_or_else(|| &self.starts[&(key - 1)]);
        (chunk, place.addr() - chunk.addr())
    }

    /// # Safety
    /// The bytes are free, and no run touches them.
    unsafe fn link(&mut self, chunk: *mut u8, start: usize, size: usize) {
        self.free_bytes += size;
        // SAFETY: the caller's promise, and the lists hold runs.
        unsafe {
            for (byte, bit) in [edge(chunk, start), edge(chunk, start + size - ALIGNMENT)] {
                *byte |= bit;
            }
            let run = chunk.add(start).cast::<Run>();
            run.cast::<usize>().write(size);
            chunk.add(start + size).cast::<usize>().sub(1).write(size);
            if size > ALIGNMENT {
                let list = list_of(size);
                let next = std::mem::replace(&mut self.lists[list], run);
                run.write(Run { size, next, previous: ptr::null_mut() });
                if !next.is_null() {
                    (*next).previous = run;
                }
                self.filled |= 1 << list;
            }
        }
    }

    /// Gives the run's size.
    ///
    /// # Safety
    /// A run starts there.
    unsafe fn unlink(&mut self, chunk: *mut u8, start: usize) -> usize {
        // SAFETY: the caller's promise, and a run's links lead to runs.
        unsafe {
            let size = chunk.add(start).cast::<usize>().read();
            for (byte, bit) in [edge(chunk, start), edge(chunk, start + size - ALIGNMENT)] {
                *byte &= !bit;
            }
            if size > ALIGNMENT {
                let (Run { next, previous, .. }, list) = (chunk.add(start).cast::<Run>().read(), list_of(size));
                if !next.is_null() {
                    (*next).previous = previous;
                }
                *if previous.is_null() { &mut self.lists[list] } else { &mut (*previous).next } = next;
                self.filled &= !(u64::from(self.lists[list].is_null()) << list);
            }
            self.free_bytes -= size;
            size
        }
    }
}
