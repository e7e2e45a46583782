//! Making and editing maps, autotiling, collision and queries.

use chasm_runtime::Builtin;

pub fn builtins() -> impl Iterator<Item = &'static Builtin> {
    std::iter::empty()
}
