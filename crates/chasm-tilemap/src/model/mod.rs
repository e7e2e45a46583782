//! The one model that every format is read into.

mod auto_layer;
mod auto_rule;
mod cell_range;
mod chunk_table;
mod endless;
mod grid;
mod layer;
mod map;
mod object;
mod outline;
mod property_path;
mod tileset;
mod topology;

pub use auto_layer::*;
pub use auto_rule::*;
pub use cell_range::*;
pub use chunk_table::*;
pub use endless::*;
pub use grid::*;
pub use layer::*;
pub use map::*;
pub use object::*;
pub use outline::*;
pub use property_path::*;
pub use tileset::*;
pub(crate) use topology::*;

/// Red, green, blue and alpha, not premultiplied.
pub type Rgba = [u8; 4];
