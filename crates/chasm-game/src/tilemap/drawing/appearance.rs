//! The builtins that say how a map looks.

use chasm_canvas::{Canvas, Size};
use chasm_runtime::library::color::Color;
use chasm_runtime::{LayerIndex, Stop, builtins};
use chasm_tilemap::view::WHITE;
use chasm_tilemap::{Cell, CellRange, Image, MAX_TILE_SIZE, Rgba, Tilemap};

const MAX_FRAMES: usize = 4096;

builtins! {
    pub static APPEARANCE;

    /// Draws tile `n` as cell `n` of an atlas, counting from 0 along the rows. Tile 0 stays empty. Texture 0 brings
    /// back the flat colours.
    fn set_tileset(canvas: &mut Canvas, map: &mut Tilemap, texture: i64) -> Result<(), Stop> as "tilemap_set_tileset" {
        set_whole_tileset(canvas, map, texture, 0, 0, 0)
    }

    /// Uses an atlas whose first cell is tile `first_id`. With 1, every cell can be used.
    fn set_numbered_tileset(
        canvas: &mut Canvas, map: &mut Tilemap, texture: i64, first_id: i64,
    ) -> Result<(), Stop> as "tilemap_set_tileset" {
        set_whole_tileset(canvas, map, texture, 0, 0, first_id)
    }

    /// Uses an atlas that has `margin` pixels around its cells and `spacing` between them.
    fn set_spaced_tileset(
        canvas: &mut Canvas, map: &mut Tilemap, texture: i64, margin: i64, spacing: i64,
    ) -> Result<(), Stop> as "tilemap_set_tileset" {
        set_whole_tileset(canvas, map, texture, margin, spacing, 0)
    }

    /// Uses an atlas with a margin and spacing, whose first cell is tile `first_id`.
    fn set_whole_tileset(
        canvas: &mut Canvas, map: &mut Tilemap, texture: i64, margin: i64, spacing: i64, first_id: i64,
    ) -> Result<(), Stop> as "tilemap_set_tileset" {
        if texture == 0 {
            map.tilesets = Default::default();
            map.refresh();
            return Ok(());
        }
        let Size { width, height } = canvas.texture_size(texture).ok_or_else(|| {
            Stop::fault(format!("{texture} is not a loaded texture: a tileset takes what `load_texture` gives"))
        })?;
        let path = canvas.texture_path(texture).map(Into::into).unwrap_or_default();
        let atlas = Image { path, size: [width, height], ..Image::default() };
        map.set_atlas(atlas, gap("margin", margin)?, gap("spacing", spacing)?, tile_id(first_id)?);
        map.look.atlas_texture = Some(texture);
        Ok(())
    }

    /// Draws tile `id` as each of `frames` in turn, for `seconds` each. Frame 0 is nothing, and no frames end the
    /// animation. `get` still gives `id`.
    fn animate(map: &mut Tilemap, id: i64, frames: &[i64], seconds: f64) -> Result<(), Stop> as "tilemap_animate" {
        if frames.len() > MAX_FRAMES {
            let count = frames.len();
            return Err(Stop::fault(format!("an animation has at most {MAX_FRAMES} frames, but this one has {count}")));
        }
        if !frames.is_empty() && !(1e-6..=1e9).contains(&seconds) {
            return Err(Stop::fault(format!("a frame cannot last {seconds} seconds: give a time above 0, such as 0.2")));
        }
        frames.iter().try_for_each(|&frame| tile_id(frame).map(drop))?;
        map.animate(tile_id(id)?, frames.iter().map(|&frame| frame as u32), seconds);
        Ok(())
    }

    /// Multiplies the colours of a cell's tiles, in every layer, by `tint`: `:gray` dims them and `:blank` hides them.
    fn set_tint(map: &mut Tilemap, x: i64, y: i64, tint: Color) -> Result<(), Stop> as "tilemap_set_tint" {
        fill_tint(map, x, y, 1, 1, tint)
    }

    /// Tints every cell.
    fn fill_all_tints(map: &mut Tilemap, tint: Color) -> Result<(), Stop> as "tilemap_fill_tint" {
        map.fill_all_tints(tint.channels()).map_err(Stop::fault)
    }

    /// Tints a rectangle of cells.
    fn fill_tint(map: &mut Tilemap, x: i64, y: i64, w: i64, h: i64, tint: Color) -> Result<(), Stop> as "tilemap_fill_tint" {
        map.fill_tint(CellRange::new([x, y], [w, h]), tint.channels()).map_err(Stop::fault)
    }

    /// Takes the tint off every cell.
    fn clear_tint(map: &mut Tilemap) -> Result<(), Stop> as "tilemap_clear_tint" {
        map.fill_all_tints(WHITE).map_err(Stop::fault)
    }

    /// Says whether tints blend from cell to cell, as light does. At first each cell has its own all over.
    fn set_smooth_tints(map: &mut Tilemap, smooth: bool) as "tilemap_set_smooth_tints" {
        map.look.has_smooth_tints = smooth;
    }

    /// A cell's tint: white unless it was set.
    fn tint(map: &Tilemap, x: i64, y: i64) -> i64 as "tilemap_tint" {
        as_int(map.tint(x, y))
    }

    /// The background colour from the editor, or black. `draw` does not paint it: pass it to `clear`.
    fn background_color(map: &Tilemap) -> i64 as "tilemap_background_color" {
        as_int(map.background.unwrap_or([0, 0, 0, 255]))
    }

    /// Shows or hides a layer in `draw`.
    fn set_layer_visible(map: &mut Tilemap, layer: LayerIndex, visible: bool) as "tilemap_set_layer_visible" {
        map.layers[layer.0].visible = visible;
    }

    /// Whether a layer is not hidden.
    fn layer_visible(map: &Tilemap, layer: LayerIndex) -> bool as "tilemap_layer_visible" {
        map.layers[layer.0].visible
    }

    /// Fades a layer, from 1 for solid to 0 for unseen.
    fn set_layer_opacity(
        map: &mut Tilemap, layer: LayerIndex, opacity: f64,
    ) -> Result<(), Stop> as "tilemap_set_layer_opacity" {
        map.layers[layer.0].opacity = finite("opacity", opacity)?.clamp(0.0, 1.0);
        Ok(())
    }

    /// A layer's opacity, from 0 to 1.
    fn layer_opacity(map: &Tilemap, layer: LayerIndex) -> f64 as "tilemap_layer_opacity" {
        map.layers[layer.0].opacity
    }

    /// Multiplies all of a layer's colours by `tint`.
    fn set_layer_tint(map: &mut Tilemap, layer: LayerIndex, tint: Color) as "tilemap_set_layer_tint" {
        map.layers[layer.0].tint = tint.channels();
    }

    /// A layer's tint: white unless it was set.
    fn layer_tint(map: &Tilemap, layer: LayerIndex) -> i64 as "tilemap_layer_tint" {
        as_int(map.layers[layer.0].tint)
    }

    /// Moves a layer this many pixels right and down, with its objects and its collision.
    fn set_layer_offset(
        map: &mut Tilemap, layer: LayerIndex, x: f64, y: f64,
    ) -> Result<(), Stop> as "tilemap_set_layer_offset" {
        map.set_layer_offset(layer.0, [finite("offset", x)?, finite("offset", y)?]);
        Ok(())
    }

    /// A layer's offset in pixels: `x, y = m.layer_offset(layer)`.
    fn layer_offset(map: &Tilemap, layer: LayerIndex) -> (f64, f64) as "tilemap_layer_offset" {
        map.layers[layer.0].offset.into()
    }

    /// Says how fast a layer scrolls across and down: 1 with the world, 0.5 as if far away, 0 not at all.
    fn set_layer_parallax(
        map: &mut Tilemap, layer: LayerIndex, x: f64, y: f64,
    ) -> Result<(), Stop> as "tilemap_set_layer_parallax" {
        map.set_parallax(layer.0, [finite("parallax", x)?, finite("parallax", y)?]);
        Ok(())
    }

    /// How fast a layer scrolls: `x, y = m.layer_parallax(layer)`.
    fn layer_parallax(map: &Tilemap, layer: LayerIndex) -> (f64, f64) as "tilemap_layer_parallax" {
        map.layers[layer.0].parallax.into()
    }
}

pub fn tile_id(id: i64) -> Result<u32, Stop> {
    let valid = u32::try_from(id).ok().filter(|&id| id <= Cell::MAX_ID);
    valid.ok_or_else(|| Stop::fault(format!("{id} is not a tile id: those are 0 to {}", Cell::MAX_ID)))
}

fn gap(name: &str, pixels: i64) -> Result<u32, Stop> {
    let valid = u32::try_from(pixels).ok().filter(|&pixels| pixels <= MAX_TILE_SIZE);
    valid.ok_or_else(|| Stop::fault(format!("an atlas's {name} cannot be {pixels}: it is 0 to {MAX_TILE_SIZE} pixels")))
}

fn finite(name: &str, number: f64) -> Result<f64, Stop> {
    if number.is_finite() { Ok(number) } else { Err(Stop::fault(format!("a layer's {name} cannot be {number}"))) }
}

fn as_int(color: Rgba) -> i64 {
    u32::from_be_bytes(color).into()
}
