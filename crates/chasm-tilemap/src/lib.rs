//! Tilemaps in plain Rust: layers, culling, autotiling, collision and paths. Knows nothing of scripts, file formats
//! or how pixels are painted.

mod flat;
mod model;
mod packed;
pub mod rules;
pub mod view;

pub use flat::FlatGrid;
pub use model::*;
pub use packed::Packed;
