//! A tilemap as a small picture in text.

use std::fmt::Write;

use chasm_tilemap::Tilemap;

const MOST_COLUMNS: u32 = 48;
const MOST_ROWS: u32 = 16;
const MOST_LAYERS: usize = 3;

/// The top left of each layer that has cells: `.` for no tile, then ids in base 36, and `#` for higher ones.
pub fn grid(map: &Tilemap) -> String {
    let [tile_width, tile_height] = map.tile_size;
    let mut text = format!("Tilemap({} x {}), tiles of {tile_width} x {tile_height}", map.width, map.height);
    let used: Vec<_> = map.layers.iter().filter(|layer| !layer.grid.cells().is_empty()).collect();
    let blank = map.layers.iter().filter(|layer| used.is_empty() && layer.grid.width() > 0).take(1);
    for layer in used.iter().copied().take(MOST_LAYERS).chain(blank) {
        let (width, height) = (layer.grid.width(), layer.grid.height());
        _ = write!(text, "\n{}:", if used.is_empty() { "every layer" } else { &layer.name }.escape_debug());
        for y in 0..height.min(MOST_ROWS) {
            text.push_str("\n  ");
            text.extend((0..width.min(MOST_COLUMNS)).map(|x| match layer.grid.get(x.into(), y.into()).id() {
                0 => '.',
                id => char::from_digit(id, 36).unwrap_or('#'),
            }));
            text.push_str(if width > MOST_COLUMNS { " >" } else { "" });
        }
        if height > MOST_ROWS {
            _ = write!(text, "\n  ... {} more rows", height - MOST_ROWS);
        }
    }
    if used.len() > MOST_LAYERS {
        _ = write!(text, "\n... {} more layers", used.len() - MOST_LAYERS);
    }
    text
}
