//! The global allocator of a process that only runs scripts.

use std::alloc::{GlobalAlloc, Layout};
use std::io::Write;

use chasm_platform::process;

/// The script's heap grows by at least this much at a time.
const LARGE_BLOCK: usize = 64 << 10;

/// The compiler makes many small allocations, and with the system's allocator spends a fifth of its time on them.
#[cfg(not(target_family = "wasm"))]
pub const ALLOCATOR: Allocator = ProcessAllocator(mimalloc::MiMalloc);

#[cfg(not(target_family = "wasm"))]
pub type Allocator = ProcessAllocator<mimalloc::MiMalloc>;

/// Asks for huge pages once the heap has grown. When the system refuses memory, as under `ulimit -v`, it ends the process with
/// a message and exit code 1 where Rust would abort it. The script's own heap is still told of a refusal, which it turns
/// into a fault.
pub struct ProcessAllocator<Inner>(pub Inner);

// SAFETY: it gives what the inner allocator gives, or does not return. Neither the heap's flag nor its message allocates.
unsafe impl<Inner: GlobalAlloc> GlobalAlloc for ProcessAllocator<Inner> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        checked(unsafe { self.0.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        checked(unsafe { self.0.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise.
        checked(unsafe { self.0.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { self.0.dealloc(block, layout) }
    }
}

#[inline(always)]
fn checked(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        return refused(size);
    }
    if size >= LARGE_BLOCK {
        #[cfg(target_os = "linux")]
        use_huge_pages(block, size);
    }
    block
}

/// They are several times as quick to fill and to search. They would only add to a small program's memory, so the inner
/// allocator may have turned them off. Pages that have been touched stay small, so the advice also covers what the next
/// blocks are likely to get.
#[cfg(target_os = "linux")]
#[cold]
fn use_huge_pages(block: *mut u8, size: usize) {
    use std::sync::atomic::{AtomicUsize, Ordering};
    const HUGE_PAGE: usize = 2 << 20;
    static TAKEN: AtomicUsize = AtomicUsize::new(0);
    if TAKEN.fetch_add(size, Ordering::Relaxed) % HUGE_PAGE + size < HUGE_PAGE {
        return;
    }
    let start = block.map_addr(|address| address.next_multiple_of(HUGE_PAGE));
    let length = size.next_multiple_of(HUGE_PAGE) + 4 * HUGE_PAGE;
    _ = rustix::thread::disable_transparent_huge_pages(false);
    // SAFETY: this advice changes no contents, and passes over what is not mapped.
    _ = unsafe { rustix::mm::madvise(start.cast(), length, rustix::mm::Advice::LinuxHugepage) };
}

#[cold]
#[inline(never)]
fn refused(size: usize) -> *mut u8 {
    if !chasm_runtime::heap::expects_refusal() {
        _ = writeln!(process::stderr(), "chasm: out of memory: the system refused {size} bytes");
        process::exit(1);
    }
    std::ptr::null_mut()
}
