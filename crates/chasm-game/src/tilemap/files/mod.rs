//! Loading and saving maps, and reading their objects and properties.

mod loading;
mod objects;
mod properties;
mod tiles;

use chasm_runtime::Builtin;
pub use objects::MapObject;

pub fn builtins() -> impl Iterator<Item = &'static Builtin> {
    [loading::LOADING, objects::OBJECTS, tiles::TILES].into_iter().chain(properties::PROPERTIES).flatten()
}
