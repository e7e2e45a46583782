//! Tells a global allocator which of its refusals the heap will turn into a fault.

use std::cell::Cell;

thread_local! {
    static EXPECTS_REFUSAL: Cell<bool> = const { Cell::new(false) };
}

/// Whether the allocation that this thread is making may be given null. For any other, Rust aborts the process.
pub fn expects_refusal() -> bool {
    EXPECTS_REFUSAL.get()
}

pub(super) fn allowing_refusal(allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    EXPECTS_REFUSAL.set(true);
    let block = allocate();
    EXPECTS_REFUSAL.set(false);
    block
}
