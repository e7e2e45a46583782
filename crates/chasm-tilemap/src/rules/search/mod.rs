//! Searches over cells: paths, distance fields, floods and sight.
//!
//! They work in room that the map keeps. Each mark there carries the number of the search that made it, so nothing is
//! cleared between searches, and a search costs only as much as the cells that it visits.

mod field;
mod flood;
mod frontier;
mod marks;
mod path;
mod sight;
mod spread;

pub use field::{Field, MAX_FIELDS};
use frontier::Frontier;
use marks::Marks;
pub use path::Route;
use sight::Sector;
pub use spread::Ways;

use super::Place;
use crate::{Orientation, Tilemap};

/// Room for searches, made by the first.
#[derive(Debug, Default)]
pub(crate) struct Scratch(Option<Box<Room>>);

#[derive(Debug, Default)]
struct Room {
    marks: Marks,
    frontier: Frontier,
    sectors: Vec<Sector>,
    /// The last search's result.
    found: Vec<[u32; 2]>,
}

/// A copy of a map makes its own room.
impl Clone for Scratch {
    fn clone(&self) -> Scratch {
        Scratch(None)
    }
}

impl Scratch {
    pub fn memory(&self) -> usize {
        self.0.as_ref().map_or(0, |room| {
            room.marks.memory() + room.frontier.memory() + room.found.capacity() * size_of::<[u32; 2]>()
        })
    }
}

impl Tilemap {
    /// Runs a search, and gives the cells that it found.
    fn search<Search: FnOnce(&Tilemap, &mut Room) -> Result<(), String>>(
        &mut self,
        search: Search,
    ) -> Result<impl ExactSizeIterator<Item = Place> + use<'_, Search>, String> {
        self.check_square_neighbours()?;
        let mut room = self.rules.scratch.0.take().unwrap_or_default();
        room.found.clear();
        search(self, &mut room)?;
        Ok(self.rules.scratch.0.insert(room).found.iter().map(|place| place.map(i64::from)))
    }

    fn check_square_neighbours(&self) -> Result<(), String> {
        match self.orientation {
            Orientation::Orthogonal | Orientation::Isometric => Ok(()),
            _ => Err(self.wrong_orientation("paths, floods and sight need an orthogonal or isometric map")),
        }
    }
}

impl Room {
    /// Adds a cell of the map to the result.
    #[inline]
    fn find(&mut self, place: Place) {
        self.found.push(place.map(|index| index as u32));
    }
}
