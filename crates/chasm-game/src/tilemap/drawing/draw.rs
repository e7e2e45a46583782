//! The builtins that draw.

use chasm_canvas::{Bounds, MAX_QUADS};
use chasm_runtime::library::color::Color;
use chasm_runtime::{LayerIndex, Stop, builtins};
use chasm_tilemap::view::{Area, DrawError, Point, View, WHITE};
use chasm_tilemap::{Cell, Rgba, Tilemap};

use super::appearance::tile_id;
use super::painter::CanvasPainter;
use crate::Game;

/// How many cells of one layer a camera that has zoomed out may draw one by one: tiles of three pixels in a window of
/// the usual size.
const MOST_SHRUNKEN_CELLS: usize = 1 << 16;

builtins! {
    pub static DRAWING;

    /// Draws what is in view of the map, under the active camera. Skips hidden, object and collision layers.
    fn draw(game: &mut Game, map: &Tilemap) -> Result<(), Stop> as "tilemap_draw" {
        draw_scrolled(game, map, 0.0, 0.0)
    }

    /// Draws the map with its pixel `cam_x`, `cam_y` at the top left of the screen, or at the active camera's 0, 0.
    fn draw_scrolled(game: &mut Game, map: &Tilemap, cam_x: f64, cam_y: f64) -> Result<(), Stop> as "tilemap_draw" {
        let mut scenery = (0..map.layers.len()).filter(|&layer| map.is_scenery(layer));
        scenery.try_for_each(|layer| draw_layer_scrolled(game, map, LayerIndex(layer), cam_x, cam_y))
    }

    /// Draws what is in view of one layer, even a hidden one. Of an object layer it draws the tile objects.
    fn draw_layer(game: &mut Game, map: &Tilemap, layer: LayerIndex) -> Result<(), Stop> as "tilemap_draw_layer" {
        draw_layer_scrolled(game, map, layer, 0.0, 0.0)
    }

    /// Draws one layer with the map's pixel `cam_x`, `cam_y` at the top left.
    fn draw_layer_scrolled(
        game: &mut Game, map: &Tilemap, layer: LayerIndex, cam_x: f64, cam_y: f64,
    ) -> Result<(), Stop> as "tilemap_draw_layer" {
        let view = view(game, [cam_x, cam_y]);
        map.draw_layer(layer.0, view, &mut CanvasPainter::new(&mut game.canvas, map, [cam_x, cam_y])).map_err(fault)
    }

    /// Draws one of the map's tiles anywhere, as it looks in a cell whose top left is at `x`, `y`. Tile 0 is nothing.
    fn draw_tile(game: &mut Game, map: &Tilemap, id: i64, x: f64, y: f64) -> Result<(), Stop> as "tilemap_draw_tile" {
        paint_tile(game, map, Cell(tile_id(id)?), [x, y], WHITE)
    }

    /// Draws one tile with its colours multiplied by `tint`.
    fn draw_tinted_tile(
        game: &mut Game, map: &Tilemap, id: i64, x: f64, y: f64, tint: Color,
    ) -> Result<(), Stop> as "tilemap_draw_tile" {
        draw_flipped_tinted_tile(game, map, id, x, y, false, false, tint)
    }

    /// Draws one tile, mirrored left to right if `flip_x` and top to bottom if `flip_y`.
    fn draw_flipped_tile(
        game: &mut Game, map: &Tilemap, id: i64, x: f64, y: f64, flip_x: bool, flip_y: bool,
    ) -> Result<(), Stop> as "tilemap_draw_tile" {
        paint_tile(game, map, flipped(id, flip_x, flip_y)?, [x, y], WHITE)
    }

    /// Draws one tile, mirrored and tinted.
    fn draw_flipped_tinted_tile(
        game: &mut Game, map: &Tilemap, id: i64, x: f64, y: f64, flip_x: bool, flip_y: bool, tint: Color,
    ) -> Result<(), Stop> as "tilemap_draw_tile" {
        paint_tile(game, map, flipped(id, flip_x, flip_y)?, [x, y], tint.channels())
    }
}

fn view(game: &Game, scroll: Point) -> View {
    let draw_list = game.canvas.draw_list();
    let Bounds { left, top, right, bottom } = draw_list.view().moved(scroll);
    // Taking half of what is left means that no number of layers runs out of quads.
    let affordable = (MAX_QUADS - draw_list.quads().len()) / 2;
    let most_cells = if draw_list.camera.zoom().abs() < 1.0 { MOST_SHRUNKEN_CELLS } else { MAX_QUADS };
    View {
        area: Area { min: [left, top], max: [right, bottom] },
        milliseconds: milliseconds(game),
        has_parallax: true,
        most_cells: most_cells.min(affordable),
    }
}

/// A shade late, so that rounding never holds a frame over when its time is exactly up.
fn milliseconds(game: &Game) -> f64 {
    game.time() * 1000.0 + 1e-6
}

fn flipped(id: i64, flip_x: bool, flip_y: bool) -> Result<Cell, Stop> {
    Ok(Cell(tile_id(id)? | (u32::from(flip_x) * Cell::FLIP_X) | (u32::from(flip_y) * Cell::FLIP_Y)))
}

fn paint_tile(game: &mut Game, map: &Tilemap, cell: Cell, corner: Point, tint: Rgba) -> Result<(), Stop> {
    let time = milliseconds(game);
    map.draw_tile(cell, corner, time, tint, &mut CanvasPainter::new(&mut game.canvas, map, [0.0; 2])).map_err(fault)
}

fn fault(error: DrawError<Stop>) -> Stop {
    match error {
        DrawError::Tile(message) => Stop::fault(message),
        DrawError::Painter(stop) => stop,
    }
}
