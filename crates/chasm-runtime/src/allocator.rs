//! What happens when the system has no more memory to give, as under `ulimit -v`.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::io::Write;

thread_local! {
    static MAY_REFUSE: Cell<bool> = const { Cell::new(false) };
}

/// A global allocator that ends the process with a message and exit code 1 where Rust would abort it. The script's own
/// heap is still told of a refusal, which it turns into a fault.
pub struct ExitWhenRefused<Inner>(pub Inner);

// SAFETY: it gives what the inner allocator gives, or does not return. Neither its flag nor its message allocates.
unsafe impl<Inner: GlobalAlloc> GlobalAlloc for ExitWhenRefused<Inner> {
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

/// For an allocation whose caller deals with a null result.
pub(crate) fn allowing_refusal(allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    MAY_REFUSE.set(true);
    let block = allocate();
    MAY_REFUSE.set(false);
    block
}

#[inline(always)]
fn checked(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() { refused(size) } else { block }
}

#[cold]
#[inline(never)]
fn refused(size: usize) -> *mut u8 {
    if !MAY_REFUSE.get() {
        _ = writeln!(std::io::stderr(), "chasm: out of memory: the system refused {size} bytes");
        std::process::exit(1);
    }
    std::ptr::null_mut()
}
