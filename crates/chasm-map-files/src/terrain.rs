//! The map that a table or a text becomes.

use chasm_tilemap::{Grid, Tilemap};

use crate::error::Outcome;

/// A map of the standard layers, whose terrain `fill` writes once the size has passed the limits.
pub fn terrain_map(size: [usize; 2], tile_size: i64, fill: impl FnOnce(&mut Grid) -> Outcome<()>) -> Outcome<Tilemap> {
    let mut map = Tilemap::with_standard_layers(size[0] as i64, size[1] as i64, [tile_size; 2])?;
    let terrain = map.layer_index("terrain").expect("it is a standard layer");
    fill(&mut map.layers[terrain].grid)?;
    Ok(map)
}
