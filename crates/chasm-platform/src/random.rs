//! Where chance starts.

use std::hash::{BuildHasher, RandomState};

/// Another number at each call and in each run, which a script's input cannot foresee.
pub fn seed() -> u64 {
    RandomState::new().hash_one(0)
}
