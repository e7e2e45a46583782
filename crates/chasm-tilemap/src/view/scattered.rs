//! Drawing what is not on the grid: tile objects, and LDtk's tiles.

use super::animation::Missing;
use super::culling_tree::CullingTree;
use super::draw::{Drawn, Pass, faded};
use super::look::Caches;
use super::{Area, Painter, Point, Sprite};
use crate::{Cell, Object, Orientation, PlacedTile, Shape, Tilemap};

/// Where the things of one layer are.
#[derive(Clone, Debug)]
pub(super) struct Scatter {
    tree: CullingTree,
    /// For objects, the index of each in painting order.
    order: Box<[usize]>,
}

impl Scatter {
    pub fn memory(&self) -> usize {
        self.tree.memory() + size_of_val(&*self.order)
    }
}

impl<P: Painter> Pass<'_, P> {
    pub fn placed(&mut self, tiles: &[PlacedTile], Caches { sprites, scatters }: &mut Caches) -> Drawn<P> {
        let (map, area) = (self.map, self.view.area);
        let Scatter { tree, .. } = scatters.entry(self.index).or_insert_with(|| {
            // A turned tile sticks out on any side of its corner.
            let size = sprites.reach.size();
            let covered =
                |tile: &PlacedTile| Area { min: size.map(|side| -side), max: size }.moved(tile.position.map(f64::from));
            Scatter { tree: CullingTree::new(tiles.iter().map(covered)), order: Box::default() }
        });
        let in_view = if tiles.len() > self.view.most_cells { tree.overlapping(area).count() } else { 0 };
        let size = self.block_size(|size| in_view as f64 / (size * size));
        self.painter.set_space(size, self.shift);
        let (cell_size, has_tints) = (self.layer.cell_size, !map.look.tints.cells().is_empty());
        let starts_block = |tile: &&PlacedTile| {
            size == 1.0 || (0..2).all(|axis| (tile.position[axis] / cell_size[axis].max(1) as i32) % size as i32 == 0)
        };
        for tile in tree.overlapping(area).map(|index| &tiles[index]).filter(starts_block) {
            let corner @ [x, y] = tile.position.map(f64::from);
            let found = sprites.sprite(map, tile.cell, self.view.milliseconds);
            let found = found.map_err(|missing| self.missing(missing, format_args!("the tile at pixel {x}, {y}")))?;
            let Some(sprite) = found else { continue };
            let tint =
                if has_tints { self.tint_at(Area::new(corner, sprite.bounds.size()).centre()) } else { self.tint };
            let tint = if tile.opacity < 1.0 { faded(tint, tile.opacity.into()) } else { tint };
            self.paint(sprite, [x / size - sprite.bounds.min[0], y / size - sprite.bounds.min[1]], tint)?;
        }
        Ok(())
    }

    pub fn objects(&mut self, objects: &[Object], sorted_by_y: bool, caches: &mut Caches) -> Drawn<P> {
        let map = self.map;
        let Scatter { tree, order } = caches.scatters.entry(self.index).or_insert_with(|| {
            let mut order: Vec<usize> =
                (0..objects.len()).filter(|&index| tile_of(&objects[index]).is_some()).collect();
            if sorted_by_y {
                order.sort_by(|&a, &b| objects[a].position[1].total_cmp(&objects[b].position[1]));
            }
            let areas = order.iter().map(|&index| map.object_reach(&objects[index]));
            Scatter { tree: CullingTree::new(areas), order: order.into() }
        });
        self.painter.set_space(1.0, self.shift);
        for object in tree.overlapping(self.view.area).map(|number| &objects[order[number]]) {
            let found = map.object_sprite(object, self.view.milliseconds);
            if let Some(sprite) =
                found.map_err(|missing| self.missing(missing, format_args!("object {}", object.id)))?
            {
                self.paint(&sprite, map.object_point(object.position), self.tint)?;
            }
        }
        Ok(())
    }
}

/// What an object shows, if it is a visible tile.
fn tile_of(object: &Object) -> Option<Cell> {
    match object.shape {
        Shape::Tile(cell) if object.visible && cell.id() != 0 => Some(cell),
        _ => None,
    }
}

impl Tilemap {
    /// Placed around the object's position.
    fn object_sprite(&self, object: &Object, time: f64) -> Result<Option<Sprite>, Missing> {
        let Some(cell) = tile_of(object).filter(|_| !self.tilesets.is_empty()) else { return Ok(None) };
        let (index, tile) = self.tileset_of(cell.id()).ok_or(Missing(cell.id()))?;
        let tileset = &self.tilesets[index];
        let own_size = self.drawn_size(tileset, tile).ok_or(Missing(cell.id()))?;
        let size: Point = [0, 1].map(|axis| if object.size[axis] > 0.0 { object.size[axis] } else { own_size[axis] });
        let usual = [if self.orientation == Orientation::Isometric { 0.5 } else { 0.0 }, 1.0];
        let [across, down] = tileset.object_anchor.unwrap_or(usual);
        let (sprite, _) = self.animated_sprite(cell, time, Some(size))?;
        Ok(sprite.map(|sprite| {
            let bounds = sprite.bounds.moved([-across * size[0], (1.0 - down) * size[1]]);
            Sprite { bounds, ..sprite }.turned(object.rotation)
        }))
    }

    /// All that an object covers at any time.
    fn object_reach(&self, object: &Object) -> Area {
        let first = self.object_sprite(object, 0.0).ok().flatten().map(|sprite| sprite.extent());
        // Later frames have the same size, but the tileset's offset grows with how far each is stretched.
        let slack = first.map_or(object.size, Area::size).into_iter().fold(1.0, f64::max);
        let around = Area { min: [-slack; 2], max: [slack; 2] };
        first.unwrap_or_default().reached_by(around).moved(self.object_point(object.position))
    }
}
