//! The functions that a game calls.

mod keys;
mod overlap;
mod shapes;
mod text;
mod window;

use chasm_runtime::Builtin;

/// Every game builtin. They need a [`Game`](crate::Game) as the runtime's host.
pub fn builtins() -> impl Iterator<Item = &'static Builtin> {
    [window::WINDOW, shapes::SHAPES, text::TEXT, keys::KEYS, overlap::OVERLAP].into_iter().flatten()
}
