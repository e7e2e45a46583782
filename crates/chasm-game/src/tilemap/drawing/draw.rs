//! The builtins that draw.

use chasm_canvas::{Blend, Bounds, Canvas, MAX_QUADS};
use chasm_runtime::library::color::Color;
use chasm_runtime::{LayerIndex, Stop, builtins};
use chasm_tilemap::view::{Area, DrawError, Point, View, WHITE};
use chasm_tilemap::{Cell, Mode, Object, Rgba, Shape, Tilemap};

use super::appearance::tile_id;
use super::painter::CanvasPainter;
use crate::Game;
use crate::tilemap::files::MapObject;

/// How many cells of one layer a camera that has zoomed out may draw one by one: tiles of three pixels in a window of
/// the usual size.
const MOST_SHRUNKEN_CELLS: usize = 1 << 16;

builtins! {
    pub static DRAWING;

    /// Draws what is in view of the map, under the active camera. Skips hidden, object and collision layers.
    fn draw(game: &mut Game, map: &mut Tilemap) -> Result<(), Stop> as "tilemap_draw" {
        draw_scrolled(game, map, 0.0, 0.0)
    }

    /// Draws the map with its pixel `cam_x`, `cam_y` at the top left of the screen, or at the active camera's 0, 0.
    fn draw_scrolled(game: &mut Game, map: &mut Tilemap, cam_x: f64, cam_y: f64) -> Result<(), Stop> as "tilemap_draw" {
        (0..map.layers.len()).try_for_each(|layer| match map.is_scenery(layer) {
            true => paint_layer(game, map, layer, [cam_x, cam_y], false),
            false => Ok(()),
        })
    }

    /// Draws what is in view of one layer, even a hidden one. Of an object layer it draws the tile objects.
    fn draw_layer(game: &mut Game, map: &mut Tilemap, layer: LayerIndex) -> Result<(), Stop> as "tilemap_draw_layer" {
        draw_layer_scrolled(game, map, layer, 0.0, 0.0)
    }

    /// Draws one layer with the map's pixel `cam_x`, `cam_y` at the top left.
    fn draw_layer_scrolled(
        game: &mut Game, map: &mut Tilemap, layer: LayerIndex, cam_x: f64, cam_y: f64,
    ) -> Result<(), Stop> as "tilemap_draw_layer" {
        paint_layer(game, map, layer.0, [cam_x, cam_y], false)
    }

    /// Draws one layer with each tile at the depth of its base, so that a sprite drawn after `set_depth(y)` is in front
    /// of those that stand higher up than its feet, and behind the rest.
    fn draw_layer_sorted(game: &mut Game, map: &mut Tilemap, layer: LayerIndex) -> Result<(), Stop> as "tilemap_draw_layer_sorted" {
        paint_layer(game, map, layer.0, [0.0; 2], true)
    }

    /// The same with the map's pixel `cam_x`, `cam_y` at the top left. Depths are still the map's own pixels.
    fn draw_layer_sorted_scrolled(
        game: &mut Game, map: &mut Tilemap, layer: LayerIndex, cam_x: f64, cam_y: f64,
    ) -> Result<(), Stop> as "tilemap_draw_layer_sorted" {
        paint_layer(game, map, layer.0, [cam_x, cam_y], true)
    }

    /// Draws an object's tile where its editor does. Any change to its `x`, `y`, `tile`, `flip_x`, `flip_y`, `rotation`,
    /// `opacity` or `visible` shows.
    fn draw_object(game: &mut Game, map: &Tilemap, object: MapObject) -> Result<(), Stop> as "tilemap_draw_object" {
        let (layer, own) = object.within(map)?;
        let others = if let Shape::Tile(cell) = own.shape { cell.0 & (Cell::FLIP_DIAGONAL | Cell::TURN_120) } else { 0 };
        let shown = Object {
            shape: Shape::Tile(Cell(flipped(object.tile, object.flip_x, object.flip_y)?.0 | others)),
            rotation: object.rotation,
            opacity: object.opacity,
            visible: object.visible,
            name: String::new(),
            class: String::new(),
            properties: Default::default(),
            ..*own
        };
        // What had no tile has its position at its top left, where a tile's is at its anchor.
        let [left, top, ..] = map.outline(layer, &Object { rotation: own.rotation, ..shown.clone() }).bounds();
        let (index, view) = (map.layers.element_offset(layer).unwrap_or_default(), view(game, [0.0; 2]));
        in_mode(game, layer.mode, |canvas| {
            map.draw_object(index, &shown, [object.x - left, object.y - top], view, &mut CanvasPainter::new(canvas, map, [0.0; 2]))
        })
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

fn paint_layer(game: &mut Game, map: &mut Tilemap, layer: usize, scroll: Point, is_sorted: bool) -> Result<(), Stop> {
    let view = View { is_sorted, ..view(game, scroll) };
    in_mode(game, map.layers[layer].mode, |canvas| {
        map.draw_layer(layer, view, &mut CanvasPainter::new(canvas, map, scroll))
    })?;
    map.keep_averages(layer);
    Ok(())
}

/// Leaves the script's own blend and depth as they were.
fn in_mode(
    game: &mut Game,
    mode: Mode,
    draw: impl FnOnce(&mut Canvas) -> Result<(), DrawError<Stop>>,
) -> Result<(), Stop> {
    let canvas = &mut game.canvas;
    let (blend, depth) = (canvas.draw_list.blend(), canvas.draw_list.depth());
    let own = match mode {
        Mode::Normal => None,
        Mode::Add => Some(Blend::Add),
        Mode::Multiply => Some(Blend::Multiply),
        Mode::Screen => Some(Blend::Screen),
    };
    own.into_iter().for_each(|own| canvas.draw_list.set_blend(own));
    let drawn = draw(canvas);
    own.into_iter().for_each(|_| canvas.draw_list.set_blend(blend));
    canvas.draw_list.set_depth(depth);
    drawn.map_err(fault)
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
        is_sorted: false,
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
