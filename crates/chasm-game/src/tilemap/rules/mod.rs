//! Making and editing maps, autotiling, collision and queries.

mod autotiles;
mod collision;
mod editing;
mod endless;
mod fields;
mod kinds;
mod searches;

use chasm_runtime::heap::Heap;
use chasm_runtime::{Builtin, List, Stop};
use chasm_tilemap::cell_of;
use chasm_tilemap::rules::Place;

pub fn builtins() -> impl Iterator<Item = &'static Builtin> {
    [editing::EDITING, endless::ENDLESS, autotiles::AUTOTILES, kinds::KINDS, collision::COLLISION, searches::SEARCHES]
        .into_iter()
        .chain(fields::BY_EACH_NAME)
        .flatten()
}

chasm_runtime::records! {
    /// A cell of a tilemap.
    pub struct Tile {
        /// Its column.
        x: i64,
        /// Its row.
        y: i64,
    }
}

impl From<Place> for Tile {
    fn from([x, y]: Place) -> Tile {
        Tile { x, y }
    }
}

impl From<Tile> for Place {
    fn from(Tile { x, y }: Tile) -> Place {
        [x, y]
    }
}

fn tiles(heap: &mut Heap, places: Result<impl Iterator<Item = Place>, String>) -> Result<List<Tile>, Stop> {
    List::collect(heap, places.map_err(Stop::fault)?.map(Tile::from))
}

fn ints(heap: &mut Heap, numbers: impl Iterator<Item = u32>) -> Result<List<i64>, Stop> {
    List::collect(heap, numbers.map(i64::from))
}

fn tile_id(id: i64) -> Result<u32, Stop> {
    Ok(cell_of(id)?.id())
}

fn tile_ids(ids: &[i64]) -> Result<Vec<u32>, Stop> {
    ids.iter().map(|&id| tile_id(id)).collect()
}
