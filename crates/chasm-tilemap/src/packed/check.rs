//! Refuses a map that no loader or script would have made.

use crate::{Cell, MAX_CELLS, MAX_CHUNKS, MAX_TILE_SIZE, Orientation, Tilemap, Tileset, WHOLE_WORLD};

pub fn check(map: &Tilemap) -> Result<(), String> {
    Tilemap::new(map.width.into(), map.height.into(), map.tile_size.map(i64::from))?;
    let is_tile_size = |size: [u32; 2]| size.iter().all(|side| (1..=MAX_TILE_SIZE).contains(side));
    let has_valid_layers = map.layers.iter().all(|layer| {
        let [width, height] = [layer.grid.width(), layer.grid.height()].map(u64::from);
        [width, height, width * height].iter().all(|&count| count <= MAX_CELLS)
            && is_tile_size(layer.cell_size)
            && layer.auto.as_ref().is_none_or(|auto| auto.is_valid(layer, map.layers.len()))
            && if map.is_endless() { width + height == 0 } else { !layer.grid.is_endless() }
    });
    let has_valid_chunks = map.endless.as_ref().is_none_or(|states| {
        let is_in_reach = map.chunks().all(|(chunk, _)| WHOLE_WORLD.contains(chunk.start));
        [map.width, map.height] == [0; 2] && map.origin.is_none() && states.len() <= MAX_CHUNKS && is_in_reach
    });
    let is_valid_tileset = |tileset: &Tileset| {
        tileset.first_id <= Cell::MAX_ID && (tileset.atlas.is_none() || is_tile_size(tileset.tile_size))
    };
    let parts = [
        ("layers", has_valid_layers),
        ("chunks", has_valid_chunks),
        ("tilesets", map.tilesets.is_sorted_by_key(|one| one.first_id) && map.tilesets.iter().all(is_valid_tileset)),
        ("hexagons", !matches!(map.orientation, Orientation::Hexagonal { side, .. } if side > MAX_TILE_SIZE)),
        ("rules", map.rules.are_valid(map.layers.len())),
        ("tints or animations", map.look.is_valid(map)),
    ];
    parts.iter().find(|part| !part.1).map_or(Ok(()), |(name, _)| Err(format!("a map has impossible {name}")))
}
