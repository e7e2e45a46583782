//! Autotiling from Tiled's terrain sets.
//!
//! The cells around one say which terrain it wants at each side and corner. The tiles that come nearest to that are
//! found once and remembered, and the cell's place chooses among them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use super::autotile::Nearby;
use super::{Autotile, Place};
use crate::{Cell, ROUND_SQUARE, TerrainSet, Tilemap, Topology, scramble};

/// How many wishes one brush remembers.
const MOST_WISHES: usize = 1024;

/// Clockwise from the top side: the terrain at each side and corner, or 0.
type Terrains = [u8; 8];

/// One terrain of one set.
#[derive(Clone, Debug)]
pub(crate) struct Brush {
    /// The indices of the tileset, and of the set in it.
    set: [usize; 2],
    terrain: u8,
    /// The terrain that most of the set's tiles border on.
    ground: u8,
    has_sides: bool,
    has_corners: bool,
    /// For each wish, the tiles with a running total of their probabilities.
    choices: RefCell<BTreeMap<u64, Vec<(f64, Cell)>>>,
}

impl Tilemap {
    /// Draws the cells that hold `id` from the terrain of this name.
    pub fn set_terrain(&mut self, layer: usize, id: u32, name: &str) -> Result<(), String> {
        let brush = self.brush(name).ok_or_else(|| {
            let sets = self.terrain_sets().map(|(_, set)| set);
            let names = sets
                .flat_map(|set| set.terrains.iter().map(|(name, _)| if name.is_empty() { &set.name } else { name }));
            let names: Vec<_> = names.take(20).map(|name| format!("\"{name:.40}\"")).collect();
            let others = if names.is_empty() { "none".into() } else { names.join(", ") };
            format!("the map's tilesets have no terrain named \"{name:.200}\"; they have {others}")
        })?;
        let is_new = self.autotile_of(layer, id).is_none();
        let autotile = self.restyle(layer, id)?;
        (autotile.terrain, autotile.brush) = (Some(name.into()), Some(brush));
        autotile.joins_outside |= is_new;
        Ok(())
    }

    /// Looks each autotile's terrain up again.
    pub(super) fn find_terrains(&mut self) {
        let mut autotiles = std::mem::take(&mut self.rules.autotiles);
        for autotile in autotiles.iter_mut().flatten() {
            autotile.brush = autotile.terrain.as_ref().and_then(|name| self.brush(name));
        }
        self.rules.autotiles = autotiles;
    }

    pub(super) fn terrain_tile(&self, layer: usize, place: Place, own: &Autotile, brush: &Brush) -> Cell {
        // Tiled gives a hexagon the sides and corners of a staggered map's diamond.
        let (topology, is_hexagonal) = match self.topology() {
            Topology::Hexagons(stagger) => (Topology::Diamonds(stagger), true),
            other => (other, false),
        };
        let nearby = Nearby::new(&self.layers[layer].grid, topology, place);
        // A cell's rank and terrain. What is merely joined has no say.
        let votes = ROUND_SQUARE.map(|step| match nearby.id(step) {
            held if own.joins(held) => (own.id, brush.terrain),
            held => {
                let other = held.and_then(|id| self.autotile_of(layer, id));
                let vote = other.and_then(|other| Some((other.id, other.brush.as_ref()?)));
                vote.filter(|(_, other)| other.set == brush.set).map_or((0, 0), |(id, other)| (id, other.terrain))
            }
        });
        let wish: Terrains = std::array::from_fn(|index| {
            let own = (own.id, brush.terrain);
            if index % 2 == 0 {
                return if brush.has_sides { own.min(votes[index]).1 } else { 0 };
            }
            let four = [votes[index - 1], votes[index], votes[(index + 1) % 8]].into_iter();
            match four.clone().fold(own, Ord::min) {
                _ if !brush.has_corners => 0,
                lowest if brush.has_sides || lowest.0 == 0 => lowest.1,
                _ => four.fold(own, Ord::max).1,
            }
        });
        let mut choices = brush.choices.borrow_mut();
        if choices.len() == MOST_WISHES {
            choices.clear();
        }
        let choices = choices.entry(u64::from_le_bytes(wish)).or_insert_with(|| {
            let tileset = &self.tilesets[brush.set[0]];
            brush.nearest(&tileset.terrain_sets[brush.set[1]], tileset.first_id, wish, is_hexagonal)
        });
        let Some(&(total, last)) = choices.last() else { return Cell(own.id) };
        let drawn = (scramble(place, 0) >> 11) as f64 / (1_u64 << 53) as f64 * total;
        choices.iter().find(|choice| choice.0 > drawn).map_or(last, |choice| choice.1)
    }

    fn terrain_sets(&self) -> impl Iterator<Item = ([usize; 2], &TerrainSet)> {
        self.tilesets.iter().enumerate().flat_map(|(index, tileset)| {
            tileset.terrain_sets.iter().enumerate().map(move |(number, set)| ([index, number], set))
        })
    }

    /// A terrain goes by its own name or by `set/name`, and a set's name stands for its first.
    fn brush(&self, name: &str) -> Option<Box<Brush>> {
        let find = |is_named: &dyn Fn(&TerrainSet, &str) -> bool| {
            self.terrain_sets().find_map(|(indices, set)| {
                let number = set.terrains.iter().position(|(own, _)| is_named(set, own))?;
                Some((indices, set, u8::try_from(number + 1).ok()?))
            })
        };
        let (indices, set, terrain) = find(&|_, own| own == name)
            .or_else(|| find(&|set, own| name.split_once('/') == Some((&set.name, own))))
            .or_else(|| find(&|_, own| own.eq_ignore_ascii_case(name)))
            .or_else(|| find(&|set, _| set.name.eq_ignore_ascii_case(name)))?;
        let mut borders = [0_usize; 256];
        for tile in &set.tiles {
            let held: BTreeSet<u8> = tile.terrains.into_iter().filter(|&terrain| terrain != 0).collect();
            held.iter().filter(|_| held.len() > 1).for_each(|&terrain| borders[usize::from(terrain)] += 1);
        }
        let ground = (1..=u8::MAX).rev().max_by_key(|&terrain| borders[usize::from(terrain)])?;
        let has =
            |first: usize| set.tiles.iter().any(|tile| tile.terrains[first..].iter().step_by(2).any(|&one| one != 0));
        let choices = RefCell::default();
        Some(Box::new(Brush { set: indices, terrain, ground, has_sides: has(0), has_corners: has(1), choices }))
    }
}

impl Brush {
    fn nearest(&self, set: &TerrainSet, first_id: u32, mut wish: Terrains, is_hexagonal: bool) -> Vec<(f64, Cell)> {
        let is_used = |index: &usize| if index.is_multiple_of(2) { self.has_sides } else { self.has_corners };
        if wish == [0; 8] && set.tiles.iter().all(|tile| tile.terrains != wish) {
            // A cell on its own has to show.
            wish = [self.terrain; 8];
        }
        let distance = |terrains: Terrains| -> u32 {
            let miss = |index: usize| match (wish[index], terrains[index]) {
                (wanted, held) if wanted == held => 0,
                (0, held) if held == self.ground => 1,
                (0, held) if held == self.terrain => 2,
                (0, _) => 3,
                (_, held) if held == self.ground || held == self.terrain => 4,
                _ => 6,
            };
            (0..8).filter(is_used).map(miss).sum()
        };
        let candidates = set.tiles.iter().flat_map(|tile| {
            let id = first_id.checked_add(tile.tile).filter(|&id| id <= Cell::MAX_ID);
            let flips = allowed_flips(set, is_hexagonal);
            flips.filter_map(move |flips| {
                Some((flipped(tile.terrains, Cell(flips)), Cell(id? | flips), tile.probability))
            })
        });
        let rank = |&(terrains, cell, _): &(Terrains, Cell, f64)| {
            (distance(terrains), set.prefers_unturned && cell.0 != cell.id())
        };
        let (best, mut total) = (candidates.clone().map(|candidate| rank(&candidate)).min(), 0.0);
        let weighed =
            candidates.filter(|candidate| Some(rank(candidate)) == best).map(|(terrains, cell, probability)| {
                let of_terrains =
                    terrains.iter().filter_map(|&terrain| set.terrains.get(usize::from(terrain).checked_sub(1)?));
                total += (probability * of_terrains.map(|terrain| terrain.1).product::<f64>()).max(0.0);
                (total, cell)
            });
        weighed.collect()
    }
}

/// On a hexagonal map the diagonal flip is a turn of 60 degrees, which fits no terrain.
fn allowed_flips(set: &TerrainSet, is_hexagonal: bool) -> impl Iterator<Item = u32> + Clone {
    (0..8).map(|bits| Cell(bits * Cell::FLIP_DIAGONAL)).filter_map(move |cell| {
        let [x, y, diagonal] = [Cell::FLIP_X, Cell::FLIP_Y, Cell::FLIP_DIAGONAL].map(|flip| cell.has(flip));
        let is_mirrored = x ^ y ^ diagonal;
        let is_allowed = match set.may_turn && !is_hexagonal {
            true => !is_mirrored || set.may_flip.contains(&true),
            false => !diagonal && (!x || set.may_flip[0]) && (!y || set.may_flip[1]),
        };
        is_allowed.then_some(cell.0)
    })
}

fn flipped(mut terrains: Terrains, cell: Cell) -> Terrains {
    // Each flip mirrors the ring: the places that swap add up to this.
    for (flip, sum) in [(Cell::FLIP_DIAGONAL, 6), (Cell::FLIP_X, 0), (Cell::FLIP_Y, 4)] {
        if cell.has(flip) {
            terrains = std::array::from_fn(|index| terrains[(8 + sum - index) % 8]);
        }
    }
    terrains
}
