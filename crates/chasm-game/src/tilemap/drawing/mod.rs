//! Puts maps on the canvas.

use chasm_runtime::Builtin;

pub fn builtins() -> impl Iterator<Item = &'static Builtin> {
    std::iter::empty()
}
