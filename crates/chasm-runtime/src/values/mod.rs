//! Comparing, copying, printing and sorting values of any type.
//!
//! Data may be nested a million deep or contain itself, so each walk keeps its own stack and remembers the shared
//! containers that it has met.

mod copy;
mod equal;
mod format;
mod measure;
mod sort;
mod specified;

use std::ops::Range;

use ahash::AHashMap;
use chasm_types::{Slot, Type};

/// Working space that is kept between calls, so that a warmed-up program allocates none.
#[derive(Default)]
pub struct Scratch {
    to_copy: Vec<*mut Slot>,
    to_compare: Vec<(Type, Slot, Slot)>,
    to_format: Vec<format::Step>,
    /// Keyed by a container, or a pair of them.
    met: AHashMap<(Slot, Slot), Slot>,
    sort_keys: Vec<(Slot, usize)>,
    slots: Vec<Slot>,
    /// The innermost is last: a default may load a save too.
    pub(crate) loadings: Vec<crate::snapshot::Loading>,
}

impl Scratch {
    fn forget_containers(&mut self) {
        if self.met.is_empty() {
            return;
        }
        // Clearing costs the table's capacity, which one large walk must not make every later one pay.
        if self.met.capacity() > self.met.len() * 64 + 4096 {
            self.met = AHashMap::new();
        }
        self.met.clear();
    }
}

/// `from..to`, cut to what a string or array of this length has.
#[inline(always)]
pub fn clamped_range(from: i64, to: i64, length: usize) -> Range<usize> {
    let to = to.clamp(0, length as i64);
    from.clamp(0, to) as usize..to as usize
}
