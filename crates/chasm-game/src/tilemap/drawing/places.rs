//! The builtins that say where a map is on the screen.

use chasm_runtime::{builtins, records};
use chasm_tilemap::Tilemap;
use chasm_tilemap::view::Area;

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
        let [[x0, y0], [x1, y1]] = map.cells_in_view(Area::new([cam_x, cam_y], [view_w, view_h]));
        TileRange { x0, y0, x1, y1 }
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
