//! What a script has said about how a map looks.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::animation::Animation;
use super::averages::Averages;
use super::culling_tree::CullingTree;
use super::sprite_cache::SpriteCache;
use crate::{Cell, CellRange, Frame, Grid, Image, RankedTile, Rgba, TerrainSet, TerrainTile, Tilemap, Tileset};

#[derive(Clone, Debug, Default)]
pub struct Look {
    /// The painter's number for the atlas, if a script chose that. Such a texture need not have a file.
    pub atlas_texture: Option<i64>,
    /// Each colour with its bits inverted, so that the grid's 0 is white.
    pub(crate) tints: Grid,
    /// Inverts more of them, so that all of an endless map can have a tint.
    pub(crate) base_tint: u32,
    pub has_smooth_tints: bool,
    pub(crate) animations: BTreeMap<u32, Animation>,
    /// Editors measure parallax from the middle of the view. A script expects its layers to line up when the camera is
    /// at 0, 0, which means measuring from the corner.
    pub(crate) parallax_from_corner: bool,
    pub(crate) caches: RefCell<Option<Caches>>,
}

/// What follows from the tilesets and the animations. Made when the map is first drawn.
#[derive(Clone, Debug)]
pub(crate) struct Caches {
    pub(super) sprites: SpriteCache,
    /// By layer.
    pub(super) scatters: BTreeMap<usize, Scatter>,
    pub(super) averages: BTreeMap<usize, Averages>,
    /// Room for the tiles in view of an auto-layer.
    pub(super) ranked: Vec<RankedTile>,
}

/// Where the things of one layer are.
#[derive(Clone, Debug)]
pub(super) struct Scatter {
    pub tree: CullingTree,
    /// For objects, the index of each in painting order.
    pub order: Box<[usize]>,
    /// For placed tiles that the layer's cells stand for, those cells before any edit.
    pub top_tiles: Option<Grid>,
}

impl Scatter {
    fn memory(&self) -> usize {
        self.tree.memory() + size_of_val(&*self.order) + self.top_tiles.as_ref().map_or(0, Grid::memory)
    }
}

impl Look {
    /// Whether it is as the methods that change it would leave it.
    pub(crate) fn is_valid(&self, map: &Tilemap) -> bool {
        let is_valid = |Animation { frames, milliseconds }: &Animation| {
            !frames.is_empty() && frames.iter().all(|&id| id <= Cell::MAX_ID) && *milliseconds >= 1e-3
        };
        self.animations.values().all(is_valid) && [CellRange::default(), map.bounds()].contains(&self.tints.bounds())
    }

    /// Roughly how many bytes this holds.
    pub fn memory(&self) -> usize {
        let frames: usize = self.animations.values().map(|animation| 64 + size_of_val(&*animation.frames)).sum();
        let of_caches = |caches: &Caches| {
            caches.sprites.memory()
                + caches
                    .scatters
                    .values()
                    .map(Scatter::memory)
                    .chain(caches.averages.values().map(Averages::memory))
                    .sum::<usize>()
        };
        self.tints.memory() + frames + self.caches.borrow().as_ref().map_or(0, of_caches)
    }
}

impl Tilemap {
    /// Makes one atlas the only tileset, with `first_id` as its first cell. Tiles keep their properties.
    pub fn set_atlas(&mut self, atlas: Image, margin: u32, spacing: u32, first_id: u32) {
        let (mut tiles, mut terrain_sets) = (BTreeMap::new(), Vec::new());
        for old in self.tilesets.iter() {
            let renumbered = |tile: u32| old.first_id.checked_add(tile)?.checked_sub(first_id);
            for (id, tile) in old.tiles.iter().filter_map(|(&id, tile)| Some((renumbered(id)?, tile))) {
                let frames = tile.animation.iter();
                let animation = frames.filter_map(|frame| Some(Frame { tile: renumbered(frame.tile)?, ..*frame }));
                tiles.insert(id, crate::Tile { image: None, animation: animation.collect(), ..tile.clone() });
            }
            for set in &old.terrain_sets {
                let tiles =
                    set.tiles.iter().filter_map(|tile| Some(TerrainTile { tile: renumbered(tile.tile)?, ..*tile }));
                terrain_sets.push(TerrainSet { tiles: tiles.collect(), ..set.clone() });
            }
        }
        let name = atlas.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let (atlas, tile_size) = (Some(atlas), self.tile_size);
        let isometric_grid = self.tilesets.iter().find_map(|old| old.isometric_grid);
        self.tilesets = [Tileset {
            name,
            first_id,
            tile_size,
            atlas,
            margin,
            spacing,
            isometric_grid,
            tiles,
            terrain_sets,
            ..Tileset::default()
        }]
        .into();
        self.refresh();
    }

    /// Draws `id` as each of `frames` in turn, where 0 is nothing. Without frames it is drawn as itself again.
    pub fn animate(&mut self, id: u32, frames: impl Iterator<Item = u32> + Clone, seconds: f64) {
        let (animations, milliseconds) = (&mut self.look.animations, seconds * 1000.0);
        let is_same =
            |old: &Animation| old.milliseconds == milliseconds && frames.clone().eq(old.frames.iter().copied());
        if frames.clone().next().is_none() {
            animations.remove(&id);
        } else if !animations.get(&id).is_some_and(is_same) {
            animations.insert(id, Animation { frames: frames.collect(), milliseconds });
        } else {
            return;
        }
        self.forget_averages();
        if let Some(caches) = self.look.caches.get_mut() {
            caches.sprites.forget(id);
        }
    }

    pub fn set_parallax(&mut self, layer: usize, parallax: [f64; 2]) {
        self.look.parallax_from_corner |= self.layers.iter().all(|layer| layer.parallax == [1.0; 2]);
        self.layers[layer].parallax = parallax;
    }

    /// What multiplies the colours of a cell's tiles, in every layer. White beyond the edges.
    #[inline]
    pub fn tint(&self, x: i64, y: i64) -> Rgba {
        (!self.look.tints.get(x, y).0 ^ self.look.base_tint).to_le_bytes()
    }

    #[inline]
    pub(super) fn has_tints(&self) -> bool {
        !self.look.tints.is_blank() || self.look.base_tint != 0
    }

    #[inline]
    pub fn fill_tint(&mut self, range: CellRange, tint: Rgba) -> Result<(), String> {
        if self.look.tints.bounds().is_empty() {
            self.look.tints = self.new_grid();
        }
        let cell = Cell(!u32::from_le_bytes(tint) ^ self.look.base_tint);
        if cell.0 != 0 && !self.look.tints.has_room_for(range) {
            return Err(crate::too_many_chunks());
        }
        self.look.tints.fill(range, cell);
        self.forget_tinted_averages(range);
        Ok(())
    }

    pub fn fill_all_tints(&mut self, tint: Rgba) -> Result<(), String> {
        if self.is_endless() {
            self.look.base_tint = !u32::from_le_bytes(tint);
        }
        self.fill_tint(self.bounds(), tint)
    }
}
