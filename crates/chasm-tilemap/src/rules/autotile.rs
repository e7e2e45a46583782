//! Autotiling: a cell is drawn as the tile that suits its neighbours. It is worked out on every read, so it is right
//! after any edit.

use crate::{Cell, Grid, Tilemap};

/// Where the neighbours are, in the order of their bits in a mask of sides: north 1, west 2, east 4, south 8.
const SIDES: [[i64; 2]; 4] = [[0, -1], [-1, 0], [1, 0], [0, 1]];
/// The same for a blob's mask, which has the corners too.
const AROUND: [[i64; 2]; 8] = [[-1, -1], [0, -1], [1, -1], [-1, 0], [1, 0], [-1, 1], [0, 1], [1, 1]];

/// The name of each mask of sides.
pub const MASK_NAMES: [&str; 16] = [
    "island",
    "bottom_cap",
    "right_cap",
    "bottom_right_corner",
    "left_cap",
    "bottom_left_corner",
    "horizontal",
    "bottom_edge",
    "top_cap",
    "vertical",
    "top_right_corner",
    "right_edge",
    "top_left_corner",
    "left_edge",
    "top_edge",
    "center",
];

pub const BLOB_TILES: usize = 47;

/// The place in a blob sheet of each mask of eight neighbours. A corner counts only between two joined sides, which
/// leaves 47 masks, and the sheet has them in rising order.
const BLOB_PLACES: [u8; 256] = {
    let (mut places, mut mask, mut next) = ([0; 256], 0, 0);
    let corners_and_sides = [(1, 2 | 8), (4, 2 | 16), (32, 8 | 64), (128, 16 | 64)];
    while mask < 256 {
        let (mut counted, mut corner) = (mask, 0);
        while corner < 4 {
            let (bit, sides) = corners_and_sides[corner];
            if mask & sides != sides {
                counted &= !bit;
            }
            corner += 1;
        }
        if counted == mask {
            places[mask] = next;
            next += 1;
        } else {
            places[mask] = places[counted];
        }
        mask += 1;
    }
    places
};

/// How one id of one layer is autotiled.
#[derive(Clone, Debug, Default)]
pub(crate) struct Autotile {
    pub id: u32,
    /// 16 or 47 tiles, or none if the script has only said what joins.
    pub sheet: Vec<u32>,
    /// Sorted.
    pub other_ids: Vec<u32>,
    pub joins_outside: bool,
}

impl Autotile {
    pub const USUAL_MEMORY: usize = size_of::<Autotile>() + size_of::<[u32; BLOB_TILES]>();

    #[inline]
    fn mask<const COUNT: usize>(&self, grid: &Grid, x: i64, y: i64, neighbours: [[i64; 2]; COUNT]) -> usize {
        let joins = |[dx, dy]: [i64; 2]| {
            let (x, y) = (x.saturating_add(dx), y.saturating_add(dy));
            let id = grid.get(x, y).id();
            (id == self.id)
                | (self.joins_outside && grid.index(x, y).is_none())
                | self.other_ids.binary_search(&id).is_ok()
        };
        (0..COUNT).fold(0, |mask, bit| mask | usize::from(joins(neighbours[bit])) << bit)
    }

    #[inline]
    fn tile(&self, grid: &Grid, x: i64, y: i64) -> Option<u32> {
        match self.sheet.len() {
            0 => None,
            BLOB_TILES => Some(self.sheet[usize::from(BLOB_PLACES[self.mask(grid, x, y, AROUND)])]),
            _ => Some(self.sheet[self.mask(grid, x, y, SIDES)]),
        }
    }
}

impl Tilemap {
    /// What a cell is drawn as: its autotile, unflipped, or else itself. An autotile's id may be 0; empty is `None`.
    #[inline]
    pub fn drawn_cell(&self, layer: usize, x: i64, y: i64) -> Option<Cell> {
        let grid = &self.layers[layer].grid;
        let cell = grid.get(x, y);
        if cell.id() == 0 {
            return None;
        }
        Some(self.autotile_of(layer, cell.id()).and_then(|autotile| autotile.tile(grid, x, y)).map_or(cell, Cell))
    }

    /// Whether any cell of a layer may be drawn as another tile.
    #[inline]
    pub fn has_autotiles(&self, layer: usize) -> bool {
        self.autotiles(layer).iter().any(|autotile| !autotile.sheet.is_empty())
    }

    /// North 1, west 2, east 4 and south 8, summed over the neighbours that join `id`.
    #[inline]
    pub fn autotile_mask(&self, layer: usize, x: i64, y: i64, id: u32) -> usize {
        let plain = Autotile { id, ..Autotile::default() };
        self.autotile_of(layer, id).unwrap_or(&plain).mask(&self.layers[layer].grid, x, y, SIDES)
    }

    /// Draws the cells that hold `id` from a sheet of 16 or 47 tiles.
    pub fn set_autotile(&mut self, layer: usize, id: u32, sheet: Vec<u32>) -> Result<(), String> {
        if id == 0 {
            return Err("tile 0 is empty, so it cannot be autotiled".into());
        }
        if ![MASK_NAMES.len(), BLOB_TILES].contains(&sheet.len()) {
            return Err(format!("an autotile sheet has 16 or 47 tiles, but this one has {}", sheet.len()));
        }
        self.autotile_mut(layer, id).sheet = sheet;
        Ok(())
    }

    /// Draws the cells that hold `id` as themselves again, and forgets what they join.
    pub fn remove_autotile(&mut self, layer: usize, id: u32) {
        if let Some(autotiles) = self.rules.autotiles.get_mut(layer) {
            autotiles.retain(|autotile| autotile.id != id);
        }
    }

    /// Says which ids, besides its own, count as joined to `id`.
    pub fn set_joined_ids(&mut self, layer: usize, id: u32, mut other_ids: Vec<u32>) {
        other_ids.sort_unstable();
        other_ids.dedup();
        self.autotile_mut(layer, id).other_ids = other_ids;
    }

    /// Says whether everything beyond the edges counts as joined to `id`.
    pub fn set_joins_outside(&mut self, layer: usize, id: u32, joins: bool) {
        self.autotile_mut(layer, id).joins_outside = joins;
    }

    #[inline]
    pub(crate) fn autotiles(&self, layer: usize) -> &[Autotile] {
        self.rules.autotiles.get(layer).map_or(&[], Vec::as_slice)
    }

    #[inline]
    fn autotile_of(&self, layer: usize, id: u32) -> Option<&Autotile> {
        let autotiles = self.autotiles(layer);
        autotiles.binary_search_by_key(&id, |autotile| autotile.id).ok().map(|index| &autotiles[index])
    }

    fn autotile_mut(&mut self, layer: usize, id: u32) -> &mut Autotile {
        let layers = &mut self.rules.autotiles;
        layers.resize_with(layers.len().max(layer + 1), Vec::new);
        let autotiles = &mut layers[layer];
        let index = autotiles.binary_search_by_key(&id, |autotile| autotile.id).unwrap_or_else(|index| {
            autotiles.insert(index, Autotile { id, ..Autotile::default() });
            index
        });
        &mut autotiles[index]
    }
}
