//! Which tile ids a map's tilesets cover.

use std::ops::Range;

use chasm_tilemap::{Cell, Grid, Tileset};

use crate::error::{Outcome, quoted};

/// One past the highest local id.
pub fn id_count(tileset: &Tileset) -> u32 {
    let [columns, rows] = tileset.atlas_cells();
    match tileset.atlas {
        Some(_) => columns.saturating_mul(rows),
        None => tileset.tiles.last_key_value().map_or(0, |(id, _)| id.saturating_add(1)),
    }
}

/// The first id that none of the tilesets uses.
pub fn next_first_id(tilesets: &[Tileset]) -> Outcome<u32> {
    let next = tilesets.last().map_or(1, |last| last.first_id.saturating_add(id_count(last).max(1)));
    if next > Cell::MAX_ID {
        return Err(format!("the tilesets have more than the limit of {} tiles", Cell::MAX_ID));
    }
    Ok(next)
}

/// The name of an empty tileset that a saved map has for ids without pictures, so that Tiled keeps them.
pub const PLACEHOLDER: &str = "Tiles without pictures";

pub fn is_placeholder(tileset: &Tileset) -> bool {
    tileset.name == PLACEHOLDER && tileset.atlas.is_none() && tileset.tiles.is_empty()
}

pub struct KnownIds<'a> {
    tilesets: &'a [Tileset],
    /// In order, and apart. The first holds 0.
    ranges: Vec<Range<u32>>,
}

impl KnownIds<'_> {
    /// A map without tilesets is drawn in flat colours, so it may hold any id.
    pub fn new(tilesets: &[Tileset]) -> KnownIds<'_> {
        let mut ranges = Vec::new();
        let mut current = 0..if tilesets.is_empty() { u32::MAX } else { 1 };
        for (index, tileset) in tilesets.iter().enumerate() {
            let limit = tilesets.get(index + 1).map_or(u32::MAX, |next| next.first_id);
            let global = |local: u32| tileset.first_id.saturating_add(local).min(limit);
            let mut add = |start: u32, count: u32| {
                let range = global(start)..global(start.saturating_add(count));
                if range.start <= current.end {
                    current.end = current.end.max(range.end);
                } else {
                    ranges.push(std::mem::replace(&mut current, range));
                }
            };
            match tileset.atlas {
                Some(_) if tileset.broken_picture(0).is_some() => {}
                Some(_) => add(0, id_count(tileset)),
                None if is_placeholder(tileset) => add(0, u32::MAX),
                None => {
                    tileset.tiles.keys().filter(|&&id| tileset.broken_picture(id).is_none()).for_each(|&id| add(id, 1))
                }
            }
        }
        ranges.push(current);
        KnownIds { tilesets, ranges }
    }

    fn contains(&self, id: u32) -> bool {
        let index = self.ranges.partition_point(|range| range.end <= id);
        self.ranges.get(index).is_some_and(|range| range.start <= id)
    }

    /// `origin` is what the editor calls the grid's first cell.
    pub fn check_grid(&self, grid: &Grid, origin: [i32; 2]) -> Outcome<()> {
        let ids = || grid.stored().iter().map(|&cell| Cell(cell).id());
        if ids().fold(0, u32::max) < self.ranges[0].end {
            return Ok(());
        }
        let Some((index, id)) = ids().enumerate().find(|&(_, id)| !self.contains(id)) else { return Ok(()) };
        let [x, y] = [0, 1].map(|axis| grid.place(index)[axis] + i64::from(origin[axis]));
        Err(format!("cell {x}, {y}: {}", unknown_id(self.tilesets, id)))
    }
}

/// Why an id has no picture.
pub fn unknown_id(tilesets: &[Tileset], id: u32) -> String {
    let Some(tileset) = tilesets.iter().rfind(|tileset| tileset.first_id <= id) else {
        return format!("tile {id} belongs to no tileset");
    };
    let (name, count, first) = (quoted(&tileset.name), id_count(tileset), tileset.first_id);
    if let Some(cause) = tileset.broken_picture(id - first) {
        return format!("tile {id}: tileset {name}: {cause}");
    }
    match &tileset.atlas {
        Some(atlas) => format!(
            "tile {id} is past the end of tileset {name}, whose image {} holds {count} tiles from id {first}",
            atlas.path.display()
        ),
        None if count == 0 => format!("tile {id} is in tileset {name}, which has no image"),
        None => format!("tile {id} is not in tileset {name}"),
    }
}
