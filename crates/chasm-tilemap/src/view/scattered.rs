//! Drawing what is not on the grid: tile objects, and LDtk's tiles.

use super::animation::Missing;
use super::culling_tree::CullingTree;
use super::lattice::multiples;
use super::look::{Caches, Scatter};
use super::pass::{Drawn, Pass, faded};
use super::{Area, Painter, Point, Sprite};
use crate::{Cell, Content, Fit, Object, Orientation, PlacedTile, Rgba, Shape, Tilemap};

impl<P: Painter> Pass<'_, P> {
    pub fn placed(&mut self, tiles: &[PlacedTile], Caches { sprites, scatters }: &mut Caches) -> Drawn<P> {
        let (map, layer, area) = (self.map, self.layer, self.view.area);
        let Scatter { tree, top_tiles, .. } = scatters.entry(self.index).or_insert_with(|| {
            // A turned tile sticks out on any side of its corner.
            let size = sprites.reach.size();
            let covered =
                |tile: &PlacedTile| Area { min: size.map(|side| -side), max: size }.moved(tile.position.map(f64::from));
            let top_tiles =
                matches!(layer.content, Content::Placed { values: None, .. }).then(|| layer.top_tiles(tiles));
            Scatter { tree: CullingTree::new(tiles.iter().map(covered)), order: Box::default(), top_tiles }
        });
        let in_view = if tiles.len() > self.view.most_cells { tree.overlapping(area).count() } else { 0 };
        let size = self.block_size(|size| in_view as f64 / (size * size));
        self.set_space(size, 0.0);
        let (cell_size, has_tints) = (self.layer.cell_size, !map.look.tints.cells().is_empty());
        let starts_block = |tile: &&PlacedTile| {
            size == 1.0 || (0..2).all(|axis| (tile.position[axis] / cell_size[axis].max(1) as i32) % size as i32 == 0)
        };
        let is_edited = |place| top_tiles.as_ref().is_some_and(|top_tiles| layer.is_edited(top_tiles, place));
        let shown = tree.overlapping(area).map(|index| &tiles[index]).filter(starts_block);
        for tile in shown.filter(|tile| top_tiles.is_none() || !is_edited(tile.place(cell_size))) {
            let corner @ [x, y] = tile.position.map(f64::from);
            let found = sprites.sprite(map, tile.cell, self.view.milliseconds);
            let found = found.map_err(|missing| self.missing(missing, format_args!("the tile at pixel {x}, {y}")))?;
            let Some(sprite) = found else { continue };
            let tint =
                if has_tints { self.tint_at(Area::new(corner, sprite.bounds.size()).centre()) } else { self.tint };
            let tint = if tile.opacity < 1.0 { faded(tint, tile.opacity.into()) } else { tint };
            self.paint(sprite, [x / size - sprite.bounds.min[0], y / size - sprite.bounds.min[1]], tint)?;
        }
        if top_tiles.is_some() { self.cells(sprites, is_edited) } else { Ok(()) }
    }

    pub fn objects(&mut self, objects: &[Object], sorted_by_y: bool, caches: &mut Caches) -> Drawn<P> {
        let map = self.map;
        let Scatter { tree, order, .. } = caches.scatters.entry(self.index).or_insert_with(|| {
            let mut order: Vec<usize> =
                (0..objects.len()).filter(|&index| tile_of(&objects[index]).is_some()).collect();
            if sorted_by_y {
                order.sort_by(|&a, &b| objects[a].position[1].total_cmp(&objects[b].position[1]));
            }
            let areas = order.iter().map(|&index| map.object_reach(&objects[index]));
            Scatter { tree: CullingTree::new(areas), order: order.into(), top_tiles: None }
        });
        self.set_space(1.0, 0.0);
        for object in tree.overlapping(self.view.area).map(|number| &objects[order[number]]) {
            let found = map.object_sprite(object, self.view.milliseconds);
            let found = found.map_err(|missing| self.missing(missing, format_args!("object {}", object.id)))?;
            let Some(sprite) = found else { continue };
            let (around, tint) = (map.object_point(object.position), faded(self.tint, object.opacity));
            match object.fit {
                Fit::Repeated { borders } if sprite.turn == 0.0 => self.nine_slices(sprite, borders, around, tint)?,
                _ => self.paint(&sprite, around, tint)?,
            }
        }
        Ok(())
    }

    /// Fills a stretched sprite's bounds with its corners, borders and middle at their own size.
    fn nine_slices(&mut self, sprite: Sprite, borders: [[u32; 2]; 2], around: Point, tint: Rgba) -> Drawn<P> {
        let tile = Sprite { bounds: Area::new([0.0; 2], sprite.natural_size()), ..sprite };
        let slice = |Area { min, max }: Area, number: usize| {
            let lines = [0, 1].map(|axis| {
                let [before, after] = borders.map(|side| f64::from(side[axis]));
                [min[axis], min[axis] + before, max[axis] - after, max[axis]]
            });
            let [min, max] = [0, 1].map(|end| [lines[0][number % 3 + end], lines[1][number / 3 + end]]);
            Area { min, max }
        };
        for number in 0..9 {
            if let Some(piece) = tile.cropped(slice(tile.bounds, number)) {
                self.repeat(piece, slice(sprite.bounds, number), around, tint)?;
            }
        }
        Ok(())
    }

    /// Covers an area with copies of a sprite from its top left, or with one if that would take too many.
    fn repeat(&mut self, sprite: Sprite, area: Area, around: Point, tint: Rgba) -> Drawn<P> {
        let (size, seen) = (sprite.bounds.size(), self.view.area.moved(around.map(|distance| -distance)).within(area));
        if seen.is_empty() {
            return Ok(());
        }
        let Area { min, max } = seen.moved(area.min.map(|edge| -edge));
        let [columns, rows] = [0, 1].map(|axis| multiples(size[axis], min[axis] - size[axis], max[axis]));
        if (columns.end - columns.start) as f64 * (rows.end - rows.start) as f64 > self.view.most_cells as f64 {
            return self.paint(&Sprite { bounds: area, ..sprite }, around, tint);
        }
        for (column, row) in rows.flat_map(|row| columns.clone().map(move |column| (column, row))) {
            let bounds = Area::new([column as f64 * size[0], row as f64 * size[1]], size).moved(area.min);
            if let Some(copy) = (Sprite { bounds, ..sprite }).cropped(area) {
                self.paint(&copy, around, tint)?;
            }
        }
        Ok(())
    }
}

/// A sprite that was stretched over its object, at the size and place that the object asks for.
fn fitted(sprite: Sprite, fit: Fit) -> Option<Sprite> {
    let Fit::Aligned { scale, pivot, is_cropped } = fit else { return Some(sprite) };
    let (room, size) = (sprite.bounds, sprite.natural_size().map(|side| side * scale));
    let corner = [0, 1].map(|axis| room.min[axis] + (room.size()[axis] - size[axis]) * pivot[axis]);
    let sprite = Sprite { bounds: Area::new(corner, size), ..sprite };
    if is_cropped { sprite.cropped(room) } else { Some(sprite) }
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
        Ok(sprite.and_then(|sprite| {
            let bounds = sprite.bounds.moved([-across * size[0], (1.0 - down) * size[1]]);
            Some(fitted(Sprite { bounds, ..sprite }, object.fit)?.turned(object.rotation))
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
