//! Levels drawn as text.

use std::collections::HashMap;

use chasm_tilemap::{Cell, Tilemap};

use crate::error::quoted;
use crate::terrain::terrain_map;
use crate::text::lines;

/// Each character's tile is its first place in `legend`. Short rows are padded with 0.
pub fn parse_ascii(text: &str, legend: &str, tile_size: i64) -> Result<Tilemap, String> {
    let mut tiles = HashMap::new();
    for (character, id) in legend.chars().zip(0..=Cell::MAX_ID) {
        tiles.entry(character).or_insert(id);
    }
    let is_stray = |character: char| character.is_whitespace() && !tiles.contains_key(&character);
    let rows = || lines(text.trim_start_matches('\u{feff}')).map(|row| row.trim_end_matches(is_stray));
    let width = rows().map(|row| row.chars().count()).max().unwrap_or(0);
    terrain_map([width, rows().count()], tile_size, |grid| {
        for (row, y) in rows().zip(0..) {
            for (character, x) in row.chars().zip(0..) {
                let id = tiles.get(&character).ok_or_else(|| {
                    format!("row {}, column {}: {character:?} is not in the legend {}", y + 1, x + 1, quoted(legend))
                })?;
                grid.set(x, y, Cell(*id));
            }
        }
        Ok(())
    })
}
