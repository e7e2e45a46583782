//! Tilemaps in plain Rust: layers, culling, autotiling, collision and paths. Knows nothing of file formats or how
//! pixels are painted, and of scripts only what the `script` feature declares.

mod model;
mod packed;
pub mod rules;
#[cfg(feature = "script")]
mod script;
pub mod view;

pub use model::*;
pub use packed::{LayerNote, MapNote, Packed};
#[cfg(feature = "script")]
pub use script::cell_of;
