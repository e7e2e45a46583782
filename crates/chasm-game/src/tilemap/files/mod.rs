//! Loading and saving maps, and reading their objects and properties.

mod loading;
mod objects;
mod properties;

use chasm_runtime::Builtin;

pub fn builtins() -> impl Iterator<Item = &'static Builtin> {
    [loading::LOADING, objects::OBJECTS].into_iter().chain(properties::PROPERTIES).flatten()
}
