//! The sizes that blocks come in.

pub const ALIGNMENT: usize = 16;
/// Sizes up to this go in steps of `ALIGNMENT`; larger ones in four steps per doubling.
pub const EVEN_STEPS_UP_TO: usize = 256;
const EVEN_CLASSES: usize = EVEN_STEPS_UP_TO / ALIGNMENT;
/// Blocks up to this size are cut from chunks. Larger ones come from the system singly and can go back to it.
pub const LARGEST_SMALL: usize = 4096;
pub const SMALL_CLASSES: usize = class_of(LARGEST_SMALL) + 1;
pub const CLASSES: usize = EVEN_CLASSES + 4 * usize::BITS as usize;

#[inline(always)]
pub const fn class_of(size: usize) -> usize {
    let last = size - 1;
    if size <= EVEN_STEPS_UP_TO {
        return last / ALIGNMENT;
    }
    let power = last.ilog2() as usize;
    EVEN_CLASSES + (power - EVEN_STEPS_UP_TO.ilog2() as usize) * 4 + (last >> (power - 2) & 3)
}

pub fn size_of_class(class: usize) -> usize {
    match class.checked_sub(EVEN_CLASSES) {
        None => (class + 1) * ALIGNMENT,
        Some(step) => (EVEN_STEPS_UP_TO / 4 * (5 + step % 4)) << (step / 4),
    }
}

/// The size of the block that a request gets. `size` must be positive and far from overflowing.
#[inline(always)]
pub fn rounded(size: usize) -> usize {
    let step = if size <= EVEN_STEPS_UP_TO { ALIGNMENT } else { 1 << ((size - 1).ilog2() - 2) };
    (size + step - 1) & !(step - 1)
}
