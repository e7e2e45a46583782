//! Where each tile is drawn, and which are in view. [`Tilemap::draw_layer`](crate::Tilemap::draw_layer) hands sprites
//! to a [`Painter`] in Tiled's order, at a cost that depends on the view and not on the map.

mod animation;
mod area;
mod averages;
mod cells;
mod culling_tree;
mod draw;
mod extent;
mod flat_colors;
mod lattice;
mod look;
mod pass;
mod scattered;
mod smooth_tints;
mod sprite;
mod sprite_cache;
#[cfg(test)]
mod tests;

pub(crate) use animation::Animation;
pub use area::{Area, Point};
pub(crate) use culling_tree::CullingTree;
pub use lattice::bevelled;
pub(crate) use lattice::{Lattice, Run};
pub use look::Look;
pub use pass::{DrawError, Painter, View};
pub use sprite::{ImageId, Source, Sprite};

use crate::Rgba;

/// The tint that changes nothing.
pub const WHITE: Rgba = [255; 4];

/// One tint on top of another.
#[inline]
pub fn tinted(color: Rgba, tint: Rgba) -> Rgba {
    std::array::from_fn(|channel| ((u32::from(color[channel]) * u32::from(tint[channel]) + 127) / 255) as u8)
}
