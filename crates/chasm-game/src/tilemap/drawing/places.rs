//! The builtins that say where a map is on the screen.

use chasm_runtime::{builtins, records};
use chasm_tilemap::view::Area;
use chasm_tilemap::{CellRange, Tilemap};

records! {
    /// A rectangle of cells.
    pub struct TileRange {
        /// The first column.
        x0: i64,
        /// The first row.
        y0: i64,
        /// The column after the last.
        x1: i64,
        /// The row after the last.
        y1: i64,
    }
}

builtins! {
    pub static PLACES;

    /// The cells that a camera sees, from one cell before its top left, clamped to the map.
    fn visible(map: &Tilemap, cam_x: f64, cam_y: f64, view_w: f64, view_h: f64) -> TileRange as "tilemap_visible" {
        let CellRange { start: [x0, y0], end: [x1, y1] } = map.cells_in_view(Area::new([cam_x, cam_y], [view_w, view_h]));
        TileRange { x0, y0, x1, y1 }
    }

    /// The column and row under a point of the world, in any orientation: `x, y = m.cell_at(mouse_x(), mouse_y())`.
    fn cell_at(map: &Tilemap, x: f64, y: f64) -> (i64, i64) as "tilemap_cell_at" {
        map.cell_at([x, y]).into()
    }

    /// The middle of a cell in world pixels, in any orientation.
    fn cell_center(map: &Tilemap, x: i64, y: i64) -> (f64, f64) as "tilemap_cell_center" {
        map.cell_area([x, y]).centre().into()
    }

    /// The map's width in pixels.
    fn pixel_w(map: &Tilemap) -> i64 as "tilemap_pixel_w" "tilemap_pixel_width" {
        map.pixel_size()[0] as i64
    }

    /// The map's height in pixels.
    fn pixel_h(map: &Tilemap) -> i64 as "tilemap_pixel_h" "tilemap_pixel_height" {
        map.pixel_size()[1] as i64
    }
}
