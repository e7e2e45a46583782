//! The core builtins. Those that work on any type, such as `push`, are in the checker and [`chasm_types::Routine`].

mod chance;
pub mod color;
mod grids;
mod json;
mod motion;
mod numbers;
mod procedural;
mod strings;
mod system;
pub(crate) mod unicode;

pub use system::{Streams, WorkingFiles};

use crate::Builtin;

/// Every core builtin.
pub fn core() -> impl Iterator<Item = &'static Builtin> {
    let lists = [
        numbers::NUMBERS,
        strings::STRINGS,
        motion::MOTION,
        color::COLORS,
        chance::CHANCE,
        procedural::PROCEDURAL,
        grids::GRIDS,
        json::JSON,
        system::SYSTEM,
    ];
    lists.into_iter().flatten()
}
