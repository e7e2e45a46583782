//! Loading and saving maps, and reading their objects and properties.

use chasm_runtime::Builtin;

pub fn builtins() -> impl Iterator<Item = &'static Builtin> {
    std::iter::empty()
}
