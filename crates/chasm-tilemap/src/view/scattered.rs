//! Drawing what is not on the grid: tile objects, and LDtk's tiles.

use std::collections::BTreeMap;

use super::animation::Missing;
use super::culling_tree::CullingTree;
use super::lattice::{Lattice, multiples};
use super::look::{Caches, Scatter};
use super::pass::{Drawn, Pass, faded};
use super::sprite_cache::SpriteCache;
use super::{Area, Painter, Point, Sprite};
use crate::{
    AutoLayer, Cell, CellRange, Content, Fit, Grid, Layer, Object, Orientation, Place, PlacedTile, Rgba, Shape,
    Tilemap, WHOLE_WORLD,
};

impl<'a, P: Painter> Pass<'a, P> {
    pub fn placed(&mut self, caches: &mut Caches) -> Drawn<P> {
        let (map, layer, has_tints) = (self.map, self.layer, self.has_plain_tints());
        self.set_space(1.0);
        self.visit_placed(self.view.area, caches, |pass, sprites, tile| {
            let corner @ [x, y] = tile.corner();
            let found = sprites.sprite(map, tile.cell, pass.view.milliseconds);
            let found = found.map_err(|missing| pass.missing(missing, format_args!("the tile at pixel {x}, {y}")))?;
            let Some(sprite) = found else { return Ok(()) };
            let tint =
                if has_tints { pass.tint_at(Area::new(corner, sprite.bounds.size()).centre()) } else { pass.tint };
            let tint = if tile.opacity < 1.0 { faded(tint, tile.opacity.into()) } else { tint };
            pass.stand_at(y + sprite.bounds.size()[1]);
            pass.paint(sprite, [x - sprite.bounds.min[0], y - sprite.bounds.min[1]], tint)
        })?;
        let top_tiles = self.top_tiles(&caches.scatters);
        top_tiles.map_or(Ok(()), |top_tiles| self.cells(&mut caches.sprites, |place| layer.is_edited(top_tiles, place)))
    }

    /// All that a layer of placed tiles shows in a range of its cells, in painting order.
    pub fn tiles_in(&mut self, range: CellRange, caches: &mut Caches) -> Vec<PlacedTile> {
        let (layer, mut found) = (self.layer, Vec::new());
        let pixel = |place: Place| [0, 1].map(|axis| place[axis] * i64::from(layer.cell_size[axis]));
        let [min, max] = [range.start, range.end].map(|place| pixel(place).map(|pixel| pixel as f64));
        _ = self.visit_placed(Area { min, max }, caches, |_, _, tile| {
            found.extend(range.contains(tile.place(layer.cell_size)).then_some(*tile));
            Ok(())
        });
        if let Some(top_tiles) = self.top_tiles(&caches.scatters) {
            let edited = layer.grid.filled_in(range).filter(|&(place, _)| layer.is_edited(top_tiles, place));
            found.extend(edited.map(|(place, cell)| PlacedTile { position: pixel(place), cell, opacity: 1.0 }));
        }
        found
    }

    /// Visits the placed tiles that may show in an area. A cell that a script has written stands in for its own.
    #[inline(always)]
    fn visit_placed(
        &mut self,
        area: Area,
        Caches { sprites, scatters, ranked, .. }: &mut Caches,
        mut visit: impl FnMut(&mut Self, &mut SpriteCache, &PlacedTile) -> Drawn<P>,
    ) -> Drawn<P> {
        let layer @ Layer { content: Content::Placed { tiles, values, .. }, .. } = self.layer else { return Ok(()) };
        // A turned tile sticks out on any side of its corner.
        let reach = Area { min: sprites.reach.size().map(|side| -side), max: sprites.reach.size() };
        scatters.entry(self.index).or_insert_with(|| {
            let tree = CullingTree::new(tiles.iter().map(|tile| reach.moved(tile.corner())));
            Scatter { tree, order: Box::default(), top_tiles: values.is_none().then(|| layer.top_tiles(&**tiles)) }
        });
        let top_tiles = self.top_tiles(scatters);
        let is_shown = |tile: &&PlacedTile| {
            top_tiles.is_none_or(|top_tiles| !layer.is_edited(top_tiles, tile.place(layer.cell_size)))
        };
        let Some(auto) = layer.redone_by() else {
            let near = scatters[&self.index].tree.overlapping(area).map(|index| &tiles[index]);
            return near.filter(is_shown).try_for_each(|tile| visit(self, sprites, tile));
        };
        let [columns, rows] = Lattice { range: WHOLE_WORLD, ..self.lattice() }.cells_in(area.reached_by(reach));
        let range = CellRange { start: [columns.start, rows.start], end: [columns.end, rows.end] };
        layer.gather_tiles(range.widened(auto.spill()), ranked);
        ranked.iter().map(|(_, tile)| tile).filter(is_shown).try_for_each(|tile| visit(self, sprites, tile))
    }

    /// What the cells would hold if no script had written to them, unless they hold values.
    fn top_tiles<'b>(&self, scatters: &'b BTreeMap<usize, Scatter>) -> Option<&'b Grid>
    where
        'a: 'b,
    {
        self.layer.redone_by().map_or_else(|| scatters.get(&self.index)?.top_tiles.as_ref(), AutoLayer::top_tiles)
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
        self.set_space(1.0);
        tree.overlapping(self.view.area).try_for_each(|number| self.object(&objects[order[number]]))
    }

    pub fn object(&mut self, object: &Object) -> Drawn<P> {
        let found = self.map.object_sprite(object, self.view.milliseconds);
        let found = found.map_err(|missing| self.missing(missing, format_args!("object {}", object.id)))?;
        let Some(sprite) = found else { return Ok(()) };
        let (around, tint) = (self.map.object_point(object.position), faded(self.tint, object.opacity));
        if self.view.is_sorted {
            self.stand_at(
                around[1] + if self.map.orientation == Orientation::Isometric { 0.0 } else { sprite.extent().max[1] },
            );
        }
        match object.fit {
            Fit::Repeated { borders } if sprite.turn == 0.0 => self.nine_slices(sprite, borders, around, tint),
            _ => self.paint(&sprite, around, tint),
        }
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
    pub(crate) fn object_sprite(&self, object: &Object, time: f64) -> Result<Option<Sprite>, Missing> {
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
