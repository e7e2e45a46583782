//! The `Tilemap` type's builtins: `m.name(..)` is `tilemap_name(m, ..)`.

mod cells;
pub mod drawing;
mod files;
mod rules;

use chasm_runtime::Builtin;

pub fn builtins() -> impl Iterator<Item = &'static Builtin> {
    cells::CELLS.iter().chain(drawing::builtins()).chain(files::builtins()).chain(rules::builtins())
}
