use chasm_types::grid::FlatGrid;

crate::builtins! {
    pub static GRIDS;

    /// The tile at a column and row of a map stored row by row, or `outside` beyond its edges.
    #[role(FlatCell)]
    fn tile_lookup(tiles: &[i64], width: i64, x: i64, y: i64, outside: i64) -> i64 {
        FlatGrid { cells: tiles, width }.cell(x, y, outside)
    }

    /// North 1, west 2, east 4 and south 8, summed over the neighbours equal to `id`. A neighbour beyond the edges
    /// is tile 0.
    #[role(FlatNeighbours)]
    fn autotile_mask(tiles: &[i64], width: i64, x: i64, y: i64, id: i64) -> i64 {
        FlatGrid { cells: tiles, width }.neighbours(x, y, id)
    }
}
