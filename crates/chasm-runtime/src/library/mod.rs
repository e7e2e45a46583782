//! The core builtins. Those that work on any type, such as `push`, are in the checker and [`chasm_types::Routine`].

mod chance;
pub mod color;
mod motion;
mod numbers;
mod strings;
mod system;
mod tiles;

pub use system::replace_file;
pub use tiles::cell_of;
pub(crate) use tiles::set_tile;

use crate::Builtin;

/// Every core builtin.
pub fn core() -> impl Iterator<Item = &'static Builtin> {
    let lists = [
        numbers::NUMBERS,
        strings::STRINGS,
        motion::MOTION,
        color::COLORS,
        chance::CHANCE,
        tiles::TILES,
        system::SYSTEM,
    ];
    lists.into_iter().flatten()
}
