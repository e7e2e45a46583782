//! Remembers what each tile looks like, so that drawing a cell is one look-up. It holds nothing that follows from the
//! map's cells, so edits never make it stale.

use std::sync::Arc;

use super::animation::{Missing, Span};
use super::{Area, Sprite};
use crate::{Cell, Tilemap, Tileset};

/// Tiles that share a slot take turns in it.
const MOST_SLOTS: u64 = 4096;

#[derive(Clone, Debug)]
pub(super) struct SpriteCache {
    tilesets: Arc<[Tileset]>,
    /// As many as a power of two.
    slots: Box<[Slot]>,
    /// All that any tile covers around the bottom left of its cell.
    pub reach: Area,
}

#[derive(Clone, Debug, Default)]
struct Slot {
    cell: Cell,
    span: Span,
    sprite: Option<Sprite>,
}

impl SpriteCache {
    pub fn new(map: &Tilemap) -> SpriteCache {
        let count = |tileset: &Tileset| tileset.atlas_cells().map(u64::from).iter().product::<u64>().min(MOST_SLOTS);
        let tiles: u64 = map.tilesets.iter().map(|tileset| count(tileset) + tileset.tiles.len() as u64).sum();
        let slots = vec![Slot::default(); (tiles * 2).clamp(64, MOST_SLOTS).next_power_of_two() as usize];
        SpriteCache { tilesets: map.tilesets.clone(), slots: slots.into(), reach: reach(map) }
    }

    pub fn is_for(&self, map: &Tilemap) -> bool {
        Arc::ptr_eq(&self.tilesets, &map.tilesets)
    }

    #[inline(always)]
    pub fn sprite(&mut self, map: &Tilemap, cell: Cell, time: f64) -> Result<Option<&Sprite>, Missing> {
        let slot = self.slot(cell);
        if slot.cell != cell || !slot.span.contains(&time) {
            slot.fill(map, cell, time)?;
        }
        Ok(slot.sprite.as_ref())
    }

    /// Forgets a tile in all its flips.
    pub fn forget(&mut self, id: u32) {
        (0..16).for_each(|flips| *self.slot(Cell(id | flips << 28)) = Slot::default());
    }

    #[inline(always)]
    fn slot(&mut self, cell: Cell) -> &mut Slot {
        // The odd factor spreads a tile's flipped forms over the slots.
        let index = cell.0.wrapping_add((cell.0 >> 28) * 0x9e5) as usize & (self.slots.len() - 1);
        &mut self.slots[index]
    }

    pub fn memory(&self) -> usize {
        size_of_val(&*self.slots)
    }
}

impl Slot {
    #[cold]
    fn fill(&mut self, map: &Tilemap, cell: Cell, time: f64) -> Result<(), Missing> {
        let (sprite, span) = map.animated_sprite(cell, time, None)?;
        *self = Slot { cell, span, sprite };
        Ok(())
    }
}

fn reach(map: &Tilemap) -> Area {
    // Starting from the cell itself means that a tile without a picture is reported when it comes into view.
    let [width, height] = map.tile_size.map(f64::from);
    let mut reach = Area::new([0.0, -height], [width, height]);
    for (index, tileset) in map.tilesets.iter().enumerate() {
        let mut include = |tile: u32, frame: u32| {
            let Some(size) = map.drawn_size(tileset, tile) else { return };
            let turns = [0, Cell::FLIP_DIAGONAL, Cell::TURN_120];
            let sprites = turns.into_iter().filter_map(|flag| map.tile_sprite(index, frame, Cell(flag), size));
            reach = sprites.fold(reach, |reach, sprite| reach.union(sprite.extent()));
        };
        include(0, 0);
        for (&id, tile) in tileset.tiles.iter().filter(|_| tileset.atlas.is_none()) {
            include(id, id);
            tile.animation.iter().for_each(|frame| include(id, frame.tile));
        }
    }
    reach
}
