//! Searches over cells: paths, distance fields, floods and sight.
//!
//! They work in room that the map keeps. Each mark there carries the number of the search that made it, so nothing is
//! cleared between searches, and a search costs only as much as the cells that it visits.

mod costs;
mod field;
mod fields;
mod flood;
mod frontier;
mod marks;
mod path;
mod sight;
mod spread;
mod ways;

pub use field::Field;
pub(crate) use field::Goals;
pub use fields::FieldName;
pub(crate) use fields::Fields;
use frontier::Frontier;
use marks::Marks;
use sight::Sector;
pub use ways::{Route, Ways};

use super::Place;
use crate::Tilemap;

/// On an endless map, a search that has no limit of its own ends when it has entered this many chunks.
const USUAL_CHUNKS: usize = 256;
/// With a limit of its own, entering more than this is an error.
const MOST_CHUNKS: usize = 1 << 14;

/// Room for searches, made by the first.
#[derive(Debug, Default)]
pub(crate) struct Scratch(Option<Box<Room>>);

#[derive(Debug, Default)]
struct Room {
    marks: Marks,
    frontier: Frontier,
    sectors: Vec<Sector>,
    /// The last search's result.
    found: Vec<Place>,
}

/// A copy of a map makes its own room.
impl Clone for Scratch {
    fn clone(&self) -> Scratch {
        Scratch(None)
    }
}

impl Scratch {
    pub fn memory(&self) -> usize {
        self.0
            .as_ref()
            .map_or(0, |room| room.marks.memory() + room.frontier.memory() + room.found.capacity() * size_of::<Place>())
    }
}

impl Tilemap {
    /// Runs a search, and gives the cells that it found.
    fn search<Search: FnOnce(&Tilemap, &mut Room) -> Result<(), String>>(
        &mut self,
        search: Search,
    ) -> Result<impl ExactSizeIterator<Item = Place> + use<'_, Search>, String> {
        let mut room = self.rules.scratch.0.take().unwrap_or_default();
        room.found.clear();
        search(self, &mut room)?;
        Ok(self.rules.scratch.0.insert(room).found.iter().copied())
    }
}
