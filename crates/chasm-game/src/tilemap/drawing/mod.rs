//! Puts maps on the canvas.

mod appearance;
mod draw;
mod interlocking;
mod painter;
mod places;
mod textures;

use chasm_runtime::Builtin;

pub fn builtins() -> impl Iterator<Item = &'static Builtin> {
    [draw::DRAWING, appearance::APPEARANCE, places::PLACES].into_iter().flatten()
}
