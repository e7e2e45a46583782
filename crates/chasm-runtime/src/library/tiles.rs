use chasm_tilemap::FlatGrid;

crate::builtins! {
    pub static TILES;

    /// The tile at a column and row of a map stored row by row, or `outside` beyond its edges.
    fn tile_lookup(tiles: &[i64], width: i64, x: i64, y: i64, outside: i64) -> i64 {
        FlatGrid { tiles, width }.lookup(x, y, outside)
    }

    /// North 1, west 2, east 4 and south 8, summed over the neighbours equal to `id`. A neighbour beyond the edges
    /// is tile 0.
    fn autotile_mask(tiles: &[i64], width: i64, x: i64, y: i64, id: i64) -> i64 {
        FlatGrid { tiles, width }.autotile_mask(x, y, id)
    }
}
