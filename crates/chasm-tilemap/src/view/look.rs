//! What a script has said about how a map looks.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::animation::Animation;
use super::culling_tree::CullingTree;
use super::sprite_cache::SpriteCache;
use crate::{Cell, Frame, Grid, Image, Rgba, Tilemap, Tileset};

#[derive(Clone, Debug, Default)]
pub struct Look {
    /// The painter's number for the atlas, if a script chose that. Such a texture need not have a file.
    pub atlas_texture: Option<i64>,
    /// Each colour with its bits inverted, so that the grid's 0 is white.
    pub(crate) tints: Grid,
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
        self.animations.values().all(is_valid)
            && [[0; 2], [map.width, map.height]].contains(&[self.tints.width(), self.tints.height()])
    }

    /// Roughly how many bytes this holds.
    pub fn memory(&self) -> usize {
        let frames: usize = self.animations.values().map(|animation| 64 + size_of_val(&*animation.frames)).sum();
        let of_caches =
            |caches: &Caches| caches.sprites.memory() + caches.scatters.values().map(Scatter::memory).sum::<usize>();
        self.tints.memory() + frames + self.caches.borrow().as_ref().map_or(0, of_caches)
    }
}

impl Tilemap {
    /// Makes one atlas the only tileset, with `first_id` as its first cell. Tiles keep their properties.
    pub fn set_atlas(&mut self, atlas: Image, margin: u32, spacing: u32, first_id: u32) {
        let mut tiles = BTreeMap::new();
        for old in self.tilesets.iter() {
            let renumbered = |tile: u32| old.first_id.checked_add(tile)?.checked_sub(first_id);
            for (id, tile) in old.tiles.iter().filter_map(|(&id, tile)| Some((renumbered(id)?, tile))) {
                let frames = tile.animation.iter();
                let animation = frames.filter_map(|frame| Some(Frame { tile: renumbered(frame.tile)?, ..*frame }));
                tiles.insert(id, crate::Tile { image: None, animation: animation.collect(), ..tile.clone() });
            }
        }
        let name = atlas.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let (atlas, tile_size) = (Some(atlas), self.tile_size);
        self.tilesets =
            [Tileset { name, first_id, tile_size, atlas, margin, spacing, tiles, ..Tileset::default() }].into();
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
        }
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
        (!self.look.tints.get(x, y).0).to_ne_bytes()
    }

    #[inline]
    pub fn fill_tint(&mut self, x: i64, y: i64, width: i64, height: i64, tint: Rgba) {
        if self.look.tints.cells().is_empty() {
            self.look.tints = Grid::new(self.width, self.height);
        }
        self.look.tints.fill(x, y, width, height, Cell(!u32::from_ne_bytes(tint)));
    }
}
