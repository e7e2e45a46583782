//! The functions that a game draws with.

mod effects;
mod shapes;
mod text;
mod textures;
mod view;

use chasm_runtime::Builtin;

/// Every drawing builtin. They need a [`Canvas`](crate::Canvas) as the runtime's host, or as a part of it.
pub fn builtins() -> impl Iterator<Item = &'static Builtin> {
    [shapes::SHAPES, text::TEXT, textures::TEXTURES, view::VIEW, effects::EFFECTS].into_iter().flatten()
}
