//! A picture of a whole map, for `chasm render`. What is drawn where comes from `Tilemap::draw_layer`, as in a game.
//!
//! It does not use the canvas's rasteriser, because it has to give Tiled's pixels where that has to give a GPU's. The
//! canvas is opaque and premultiplied, and snaps sprites to the screen; Tiled keeps alpha apart, tints in another order
//! and samples scaled and turned tiles in fixed point.

mod painter;
mod picture;
mod shapes;

use chasm_runtime::Assets;
use chasm_tilemap::view::{DrawError, View, WHITE};
use chasm_tilemap::{Rgba, Tilemap};

use painter::PicturePainter;
pub use picture::Picture;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether the object layers are drawn too.
    pub has_objects: bool,
    /// The clock of the animations.
    pub milliseconds: u32,
}

/// Every visible layer at scale 1, without parallax.
pub fn paint(mut map: Tilemap, assets: Assets, options: Options) -> Result<Picture, String> {
    let area = map.picture_frame();
    // Tiled moves on to the next frame only when a frame's time has been exceeded.
    let milliseconds = options.milliseconds.saturating_sub(1).into();
    let view = View { area, milliseconds, has_parallax: false, most_cells: usize::MAX, is_sorted: false };
    // Tiled tints the images, and applies the opacity only as it blends them. The painter must keep the two apart.
    let tints: Vec<Rgba> = map.layers.iter_mut().map(|layer| std::mem::replace(&mut layer.tint, WHITE)).collect();
    let mut painter = PicturePainter::new(&map, assets, area)?;
    for (index, layer) in map.layers.iter().enumerate() {
        if layer.visible && (options.has_objects || !layer.holds_things()) {
            (painter.layer_tint, painter.mode) = (tints[index], layer.mode);
            let drawn = map.draw_layer(index, view, &mut painter);
            drawn.map_err(|(DrawError::Tile(cause) | DrawError::Painter(cause))| cause)?;
            shapes::outline_all(&mut painter.picture, &map, layer, area.min)?;
        }
    }
    Ok(painter.picture)
}
