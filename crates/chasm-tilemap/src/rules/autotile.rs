//! Autotiling: a cell is drawn as the tile that suits its neighbours. It is worked out on every read, so it is right
//! after any edit.

use super::Place;
use super::terrain_sets::Brush;
use crate::{Cell, Grid, Tilemap, Topology};

/// Where the neighbours are, in the order of their bits in a mask of sides: north 1, west 2, east 4, south 8.
const SIDES: [[i64; 2]; 4] = [[0, -1], [-1, 0], [1, 0], [0, 1]];
/// The same for a blob's mask, which has the corners too.
const AROUND: [[i64; 2]; 8] = [[-1, -1], [0, -1], [1, -1], [-1, 0], [1, 0], [-1, 1], [0, 1], [1, 1]];

/// The cells that meet at a cell's top left corner, in the order of their bits in a dual grid's mask.
const AT_CORNER: [[i64; 2]; 4] = [[-1, -1], [0, -1], [-1, 0], [0, 0]];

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
pub const HEXAGON_TILES: usize = 64;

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
    /// 16, 47 or 64 tiles. There are none for a terrain, or if the script has only said what joins.
    pub sheet: Vec<u32>,
    /// Whether the tiles lie on the cells' corners.
    pub is_dual: bool,
    /// The name of a terrain from Tiled, and what that stands for.
    pub terrain: Option<String>,
    pub brush: Option<Box<Brush>>,
    /// Sorted.
    pub other_ids: Vec<u32>,
    pub joins_outside: bool,
}

/// The cells around one.
pub(super) struct Nearby<'a> {
    grid: &'a Grid,
    topology: Topology,
    place: Place,
    /// If all nine are stored together: from the first on, and the distance between their rows.
    stored: Option<(&'a [u32], i64)>,
}

impl<'a> Nearby<'a> {
    #[inline(always)]
    pub fn new(grid: &'a Grid, topology: Topology, place @ [x, y]: Place) -> Nearby<'a> {
        let (range, cells) = grid.block_at(place);
        let stride = range.end[0] - range.start[0];
        let is_together = topology == Topology::Squares && !cells.is_empty() && range.widened(-1).contains(place);
        let first = || ((y - 1 - range.start[1]) * stride + x - 1 - range.start[0]) as usize;
        Nearby { grid, topology, place, stored: is_together.then(|| (&cells[first()..], stride)) }
    }

    /// The id that a straight step away holds, unless that is beyond the edges.
    #[inline(always)]
    pub fn id(&self, step @ [dx, dy]: Place) -> Option<u32> {
        if let Some((cells, stride)) = self.stored {
            return Some(Cell(cells[((dy + 1) * stride + dx + 1) as usize]).id());
        }
        let place @ [x, y] = self.topology.beside(self.place, step);
        self.grid.bounds().contains(place).then(|| self.grid.get(x, y).id())
    }
}

impl Autotile {
    pub const USUAL_MEMORY: usize = size_of::<Autotile>() + size_of::<[u32; BLOB_TILES]>();

    /// Whether it joins what [`Nearby::id`] gave.
    #[inline(always)]
    pub(super) fn joins(&self, held: Option<u32>) -> bool {
        let id = held.unwrap_or(0);
        (id == self.id) | (self.joins_outside && held.is_none()) | self.other_ids.binary_search(&id).is_ok()
    }

    #[inline(always)]
    fn mask<const COUNT: usize>(&self, nearby: &Nearby, steps: [Place; COUNT]) -> usize {
        (0..COUNT).fold(0, |mask, bit| mask | usize::from(self.joins(nearby.id(steps[bit]))) << bit)
    }

    #[inline]
    fn tile(&self, nearby: &Nearby) -> Option<u32> {
        let place = match self.sheet.len() {
            0 => return None,
            BLOB_TILES => BLOB_PLACES[self.mask(nearby, AROUND)].into(),
            HEXAGON_TILES => self.mask(nearby, nearby.topology.round_hexagon()),
            _ if self.is_dual => self.mask(nearby, AT_CORNER),
            _ => self.mask(nearby, SIDES),
        };
        Some(self.sheet[place])
    }

    pub(super) fn draws(&self) -> bool {
        !self.sheet.is_empty() || self.brush.is_some()
    }
}

impl Tilemap {
    /// What a cell is drawn as: its autotile, or else itself. An autotile's id may be 0; empty is `None`.
    #[inline]
    pub fn drawn_cell(&self, layer: usize, x: i64, y: i64) -> Option<Cell> {
        let cell = self.layers[layer].grid.get(x, y);
        (cell.id() != 0).then(|| self.autotiled(layer, [x, y], cell))
    }

    /// The same for a cell that is known to hold a tile.
    #[inline]
    pub(crate) fn autotiled(&self, layer: usize, place: Place, cell: Cell) -> Cell {
        let Some(autotile) = self.autotile_of(layer, cell.id()) else { return cell };
        match &autotile.brush {
            Some(brush) => self.terrain_tile(layer, place, autotile, brush),
            None => autotile.tile(&Nearby::new(&self.layers[layer].grid, self.topology(), place)).map_or(cell, Cell),
        }
    }

    /// The tile of a dual grid on a cell's top left corner, if any of the four cells there holds its id.
    #[inline]
    pub(crate) fn dual_tile(&self, layer: usize, place: Place, autotile: &Autotile) -> Option<Cell> {
        let nearby = Nearby::new(&self.layers[layer].grid, self.topology(), place);
        let is_held = AT_CORNER.iter().any(|&step| nearby.id(step) == Some(autotile.id));
        is_held.then(|| autotile.tile(&nearby)).flatten().map(Cell)
    }

    /// Whether any cell of a layer may be drawn as another tile.
    #[inline]
    pub fn has_autotiles(&self, layer: usize) -> bool {
        self.autotiles(layer).iter().any(Autotile::draws)
    }

    /// North 1, west 2, east 4 and south 8, summed over the neighbours that join `id`. Round a hexagon the bits go
    /// clockwise from the top.
    #[inline]
    pub fn autotile_mask(&self, layer: usize, x: i64, y: i64, id: u32) -> usize {
        let (plain, topology) = (Autotile { id, ..Autotile::default() }, self.topology());
        let autotile = self.autotile_of(layer, id).unwrap_or(&plain);
        let nearby = Nearby::new(&self.layers[layer].grid, topology, [x, y]);
        match topology {
            Topology::Hexagons(_) => autotile.mask(&nearby, topology.round_hexagon()),
            _ => autotile.mask(&nearby, SIDES),
        }
    }

    /// How many tiles it takes to have one for each mask.
    pub fn usual_sheet_size(&self) -> usize {
        if let Topology::Hexagons(_) = self.topology() { HEXAGON_TILES } else { MASK_NAMES.len() }
    }

    /// Draws the cells that hold `id` from a sheet of 16 or 47 tiles, or on hexagons of 64.
    pub fn set_autotile(&mut self, layer: usize, id: u32, sheet: Vec<u32>) -> Result<(), String> {
        match (self.usual_sheet_size(), sheet.len()) {
            (HEXAGON_TILES, HEXAGON_TILES) | (..HEXAGON_TILES, 16 | BLOB_TILES) => {}
            (HEXAGON_TILES, count) => {
                return Err(format!("a sheet for hexagons has 64 tiles, but this one has {count}"));
            }
            (_, count) => return Err(format!("an autotile sheet has 16 or 47 tiles, but this one has {count}")),
        }
        self.restyle(layer, id)?.sheet = sheet;
        Ok(())
    }

    /// Draws the cells that hold `id` from 16 tiles that lie on their corners.
    pub fn set_dual_autotile(&mut self, layer: usize, id: u32, sheet: Vec<u32>) -> Result<(), String> {
        if self.usual_sheet_size() == HEXAGON_TILES {
            return Err("a dual grid needs cells with four corners, but this map has hexagons".into());
        }
        if sheet.len() != MASK_NAMES.len() {
            return Err(format!("a dual grid's sheet has 16 tiles, but this one has {}", sheet.len()));
        }
        let autotile = self.restyle(layer, id)?;
        (autotile.sheet, autotile.is_dual) = (sheet, true);
        Ok(())
    }

    /// An id's autotile, which keeps only what it joins.
    pub(super) fn restyle(&mut self, layer: usize, id: u32) -> Result<&mut Autotile, String> {
        if id == 0 {
            return Err("tile 0 is empty, so it cannot be autotiled".into());
        }
        let autotile = self.autotile_mut(layer, id);
        (autotile.sheet, autotile.is_dual, autotile.terrain, autotile.brush) = Default::default();
        Ok(autotile)
    }

    /// Draws the cells that hold `id` as themselves again, and forgets what they join.
    pub fn remove_autotile(&mut self, layer: usize, id: u32) {
        self.forget_averages();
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
    pub(crate) fn autotile_of(&self, layer: usize, id: u32) -> Option<&Autotile> {
        let autotiles = self.autotiles(layer);
        autotiles.binary_search_by_key(&id, |autotile| autotile.id).ok().map(|index| &autotiles[index])
    }

    fn autotile_mut(&mut self, layer: usize, id: u32) -> &mut Autotile {
        self.forget_averages();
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
