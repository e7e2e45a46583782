//! The stack for code that recurses as deep as a program nests.

/// Enough for the limits on nesting. It is only touched as needed.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 512 << 20 } else { 96 << 20 };
/// No more than a thread has anyway.
const SMALLEST_STACK_BYTES: usize = 2 << 20;

/// For whatever makes, walks or drops a tree.
pub fn on_compiler_stack<Output>(work: impl FnOnce() -> Output) -> Output {
    let remaining = stacker::remaining_stack().unwrap_or(0);
    // Under a limit on address space there may be no room, and stacker would panic. Ordinary programs need far less.
    let sizes = std::iter::successors(Some(STACK_BYTES), |bytes| Some(bytes / 2));
    let mut worthwhile = sizes.take_while(|&bytes| bytes / 2 > remaining && bytes >= SMALLEST_STACK_BYTES);
    match worthwhile.find(|&bytes| memmap2::MmapMut::map_anon(bytes + SMALLEST_STACK_BYTES).is_ok()) {
        Some(bytes) => stacker::grow(bytes, work),
        None => work(),
    }
}
