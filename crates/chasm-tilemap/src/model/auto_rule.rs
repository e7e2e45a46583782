//! One of LDtk's auto-layer rules: a pattern of IntGrid values, and the tiles that it puts where that fits.

use crate::{Cell, Grid, Place, PlacedTile, scramble};

#[derive(Clone, Debug, Default)]
pub struct AutoRule {
    /// The rule's own number plus its layer's seed.
    pub seed: i64,
    /// Nearest first.
    pub terms: Vec<Term>,
    /// What the cells beyond the edges hold. Without it, no pattern that looks at one fits.
    pub outside: Option<u32>,
    /// From 0 to 1.
    pub chance: f64,
    /// A seed and a scale, for a rule that applies only in patches.
    pub patches: Option<(i64, f64)>,
    pub may_flip: [bool; 2],
    /// It applies in every so many columns and rows, from those of `phase` on.
    pub modulo: [u32; 2],
    pub phase: [i32; 2],
    /// The axis on which every other line of those is shifted, in place of the phase.
    pub checker: Option<usize>,
    /// Whether no later rule applies where it has.
    pub breaks: bool,
    /// One is chosen for each cell.
    pub stamps: Vec<Stamp>,
    pub opacity: f32,
    /// The least and the most pixels that a stamp is moved by, across and down.
    pub shifts: [[i32; 2]; 2],
}

/// What one cell of a pattern must hold, or must not.
#[derive(Clone, Debug)]
pub struct Term {
    pub step: [i32; 2],
    pub values: Vec<u32>,
    pub is_wanted: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Stamp {
    /// Each with its distance from the cell in pixels, which a flip mirrors.
    pub tiles: Vec<([i32; 2], Cell)>,
    /// Whether it hides what later rules would put under it.
    pub is_opaque: bool,
}

impl AutoRule {
    /// Gives its tiles for a cell whose tile has this top left, and says whether later rules are to be left out.
    #[inline]
    pub(crate) fn apply(&self, source: &Grid, place: Place, corner: [i64; 2], mut put: impl FnMut(PlacedTile)) -> bool {
        let mut is_last = false;
        for flips in 0..4 {
            let signs = [1 - 2 * (flips & 1), 1 - (flips & 2)];
            if (0..2).any(|axis| signs[axis] < 0 && !self.may_flip[axis]) || !self.fits(source, place, signs) {
                continue;
            }
            if self.stamps.is_empty() || !self.is_due(place) {
                return false;
            }
            let stamp = &self.stamps[roll(self.seed + flips, place, self.stamps.len() as i64) as usize];
            let shift = [0, 1].map(|axis| {
                let [least, most] = self.shifts[axis].map(i64::from);
                least + roll(self.seed + [flips, 1][axis], place, (most - least + 1).max(1))
            });
            let flip = [0, Cell::FLIP_X, Cell::FLIP_Y, Cell::FLIP_X | Cell::FLIP_Y][flips as usize];
            for &(offset, cell) in &stamp.tiles {
                let position = [0, 1].map(|axis| corner[axis] + signs[axis] * (i64::from(offset[axis]) + shift[axis]));
                put(PlacedTile { position, cell: Cell(cell.0 | flip), opacity: self.opacity });
            }
            if self.breaks {
                return true;
            }
            is_last |= stamp.is_opaque && self.opacity >= 1.0 && self.shifts == [[0; 2]; 2];
        }
        is_last
    }

    /// The most pixels that one of its tiles lies from the cell.
    pub(crate) fn spill(&self) -> i64 {
        let most = |distances: &[i32]| distances.iter().map(|&distance| i64::from(distance).abs()).max().unwrap_or(0);
        let offsets = self.stamps.iter().flat_map(|stamp| &stamp.tiles).map(|(offset, _)| most(offset));
        offsets.max().unwrap_or(0) + most(self.shifts.as_flattened())
    }

    #[inline]
    fn fits(&self, source: &Grid, place: Place, signs: [i64; 2]) -> bool {
        self.terms.iter().all(|Term { step, values, is_wanted }| {
            let [x, y] = [0, 1].map(|axis| place[axis] + signs[axis] * i64::from(step[axis]));
            let held = source.index(x, y).map(|index| source.get_at([x, y], index).id()).or(self.outside);
            held.is_some_and(|held| values.contains(&held) == *is_wanted)
        })
    }

    /// Whether its modulo, its chance and its patches let it apply to a cell.
    fn is_due(&self, place: Place) -> bool {
        let modulo = self.modulo.map(|modulo| i64::from(modulo.max(1)));
        let is_on_line = |axis: usize| {
            let is_checked = self.checker == Some(axis);
            let shift = if is_checked { place[1 - axis] / modulo[1 - axis] % 2 } else { -i64::from(self.phase[axis]) };
            (place[axis] + shift) % modulo[axis] == 0
        };
        (0..2).all(is_on_line)
            && (roll(self.seed, place, 100) as f64) < self.chance * 100.0
            && self.patches.is_none_or(|(seed, scale)| noise(seed, place.map(|index| index as f64 * scale)) >= 0.0)
    }
}

/// The number below `count` that LDtk draws for a cell. It multiplies in floats, and keeps 32 bits of each result.
fn roll(seed: i64, [x, y]: Place, count: i64) -> i64 {
    let hash = (seed + x * 374_761_393 + y * 668_265_263) as i32;
    let hash = (f64::from(hash ^ hash >> 13) * 1_274_126_177.0) as i64 as i32;
    i64::from(hash ^ hash >> 16) % count
}

/// Smooth, and as often above 0 as below.
fn noise(seed: i64, point: [f64; 2]) -> f64 {
    let [x, y] = point.map(|coordinate| coordinate.floor() as i64);
    let [across, down] =
        point.map(|coordinate| coordinate - coordinate.floor()).map(|part| part * part * (3.0 - 2.0 * part));
    let height = |dx, dy| scramble([x.wrapping_add(dx), y.wrapping_add(dy)], seed as u64) as i64 as f64;
    let row = |dy| height(0, dy) * (1.0 - across) + height(1, dy) * across;
    row(0) * (1.0 - down) + row(1) * down
}
