//! The one model that every format is read into.

mod grid;
mod layer;
mod map;
mod object;
mod outline;
mod property_path;
mod tileset;

pub use grid::*;
pub use layer::*;
pub use map::*;
pub use object::*;
pub use outline::*;
pub use property_path::*;
pub use tileset::*;

/// Red, green, blue and alpha, not premultiplied.
pub type Rgba = [u8; 4];
