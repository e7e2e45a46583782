//! Maps without edges.

use chasm_runtime::heap::Heap;
use chasm_runtime::{Coded, List, Stop};
use chasm_tilemap::view::Area;
use chasm_tilemap::{CellRange, Tilemap};

use super::editing::{Orientations, new_map};

chasm_runtime::records! {
    /// One of the squares of cells in which an endless map is kept.
    pub struct MapChunk {
        /// Its first column.
        x: i64,
        /// Its first row.
        y: i64,
        /// With `h`: its size in cells, which is 32.
        w: i64,
        h: i64,
        /// Whether a cell of it has been written since `mark_unedited`.
        edited: bool,
    }
}

chasm_runtime::builtins! {
    pub static ENDLESS;

    /// An empty map without edges, with the same layers as from `tilemap_new`. Its columns and rows may be negative.
    fn tilemap_endless(tile_size: i64) -> Result<Tilemap, Stop> {
        with_oblong_tiles(tile_size, tile_size)
    }

    /// The same, with tiles that are not square.
    fn with_oblong_tiles(tile_w: i64, tile_h: i64) -> Result<Tilemap, Stop> as "tilemap_endless" {
        with_orientation(tile_w, tile_h, 0.into())
    }

    /// The same, in any of the orientations of `tilemap_new`.
    fn with_orientation(tile_w: i64, tile_h: i64, orientation: Coded<Orientations>) -> Result<Tilemap, Stop>
        as "tilemap_endless"
    {
        let mut map = new_map(0, 0, [tile_w, tile_h], orientation)?;
        map.make_endless();
        Ok(map)
    }

    /// Whether the map has no edges.
    fn tilemap_is_endless(map: &Tilemap) -> bool {
        map.is_endless()
    }

    /// The chunks that the map has. A map with edges has none.
    fn tilemap_chunks(heap: &mut Heap, map: &Tilemap) -> Result<List<MapChunk>, Stop> {
        chunks(heap, map.chunks())
    }

    /// Those that have been edited.
    fn tilemap_edited_chunks(heap: &mut Heap, map: &Tilemap) -> Result<List<MapChunk>, Stop> {
        chunks(heap, map.chunks().filter(|&(_, is_edited)| is_edited))
    }

    /// The chunks within 16 cells of a view that the map lacks, from the middle outwards. The view is in world pixels.
    fn tilemap_missing_chunks(heap: &mut Heap, map: &Tilemap, cam_x: f64, cam_y: f64, view_w: f64, view_h: f64)
        -> Result<List<MapChunk>, Stop>
    {
        let missing = map.missing_chunks(Area::new([cam_x, cam_y], [view_w, view_h])).map_err(Stop::fault)?;
        chunks(heap, missing.into_iter().map(|chunk| (chunk, false)))
    }

    /// The chunks that the map has more than 64 cells from a view.
    fn tilemap_distant_chunks(heap: &mut Heap, map: &Tilemap, cam_x: f64, cam_y: f64, view_w: f64, view_h: f64)
        -> Result<List<MapChunk>, Stop>
    {
        chunks(heap, map.distant_chunks(Area::new([cam_x, cam_y], [view_w, view_h])))
    }

    /// Says that the chunks of a rectangle of cells are as they were generated or saved: neither missing nor edited.
    fn tilemap_mark_unedited(map: &mut Tilemap, x: i64, y: i64, w: i64, h: i64) -> Result<(), Stop> {
        map.mark_chunks(CellRange::new([x, y], [w, h]), false).map_err(Stop::fault)
    }

    /// Empties a rectangle of cells in every layer, and takes their tints off. Each chunk that is wholly in it is freed,
    /// and is missing again.
    fn tilemap_forget(map: &mut Tilemap, x: i64, y: i64, w: i64, h: i64) {
        map.forget(CellRange::new([x, y], [w, h]));
    }
}

fn chunks(heap: &mut Heap, chunks: impl Iterator<Item = (CellRange, bool)>) -> Result<List<MapChunk>, Stop> {
    let record = |(range, edited): (CellRange, bool)| {
        let ([x, y], [w, h]) = (range.start, range.size());
        MapChunk { x, y, w, h, edited }
    };
    List::collect(heap, chunks.map(record))
}
