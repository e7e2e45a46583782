//! Drawing a layer of any kind.

use super::animation::Missing;
use super::flat_colors::flat_color;
use super::lattice::multiples;
use super::look::Caches;
use super::pass::{DrawError, Drawn, Painter, Pass, View, faded};
use super::smooth_tints::SmoothTints;
use super::sprite_cache::SpriteCache;
use super::{Area, ImageId, Point, Source, Sprite};
use crate::{Cell, Content, Image, Layer, Object, Rgba, Tilemap, names_collision};

/// How small LDtk lets parallax make a layer.
const LEAST_SCALE: f64 = 0.01;

impl Layer {
    /// Whether it is an object layer, other than the one that stands for an LDtk level's scaled background picture.
    pub fn holds_things(&self) -> bool {
        matches!(&self.content, Content::Objects { objects, .. } if objects.len() != 1 || self.name != "level_background")
    }
}

impl Tilemap {
    /// Whether a layer is drawn with the whole map in a game: it is neither hidden, nor objects, nor a collision
    /// layer. LDtk's auto-tiles are art whatever their layer is called.
    pub fn is_scenery(&self, layer: usize) -> bool {
        let layer = &self.layers[layer];
        layer.visible
            && match &layer.content {
                Content::Objects { .. } => !layer.holds_things(),
                Content::Placed { tiles, .. } if !tiles.is_empty() || layer.auto.is_some() => true,
                _ => !names_collision(&layer.name),
            }
    }

    /// Paints what is in view of a layer, even a hidden one.
    pub fn draw_layer<P: Painter>(&self, index: usize, view: View, painter: &mut P) -> Drawn<P> {
        let (Some(mut pass), layer) = (self.pass(index, view, painter), &self.layers[index]) else { return Ok(()) };
        pass.smooth =
            (self.look.has_smooth_tints && self.has_tints() && layer.has_cells()).then(|| SmoothTints::new(self));
        let side = if layer.grid.is_blank() && !layer.has_placed_tiles() { 1.0 } else { pass.side_of_blocks() };
        self.with_caches(|caches| match &layer.content {
            Content::Image { image, repeat } => pass.image(image, *repeat),
            Content::Objects { objects, sorted_by_y } => pass.objects(objects, *sorted_by_y, caches),
            _ if side > 1.0 => pass.averaged(side, caches),
            Content::Placed { values: Some(values), .. } if !layer.has_placed_tiles() => pass.values(values),
            Content::Placed { .. } => pass.placed(caches),
            Content::Cells if self.tilesets.is_empty() => pass.flat_cells(),
            Content::Cells => pass.cells(&mut caches.sprites, |_| true),
        })
    }

    /// Paints an object as one of a layer's own, but moved by some pixels.
    pub fn draw_object<P: Painter>(
        &self,
        layer: usize,
        object: &Object,
        by: Point,
        view: View,
        painter: &mut P,
    ) -> Drawn<P> {
        let Some(mut pass) = self.pass(layer, view, painter) else { return Ok(()) };
        pass.shift = [0, 1].map(|axis| pass.shift[axis] + by[axis] * pass.scale);
        pass.view.area = pass.view.area.moved(by.map(|distance| -distance));
        pass.set_space(1.0);
        pass.object(object)
    }

    /// There is none for a layer of which nothing can show.
    fn pass<'a, P>(&'a self, index: usize, view: View, painter: &'a mut P) -> Option<Pass<'a, P>> {
        let layer = &self.layers[index];
        let (scale, lag) = if view.has_parallax { self.parallax_of(layer, view.area) } else { (1.0, [0.0; 2]) };
        let shift = [0, 1].map(|axis| layer.offset[axis] * scale + lag[axis]);
        let area = view.area.moved(shift.map(|distance| -distance)).divided(scale);
        let view = View { area: layer.crop.map_or(area, |crop| area.within(crop)), ..view };
        let tint = faded(layer.tint, layer.opacity);
        let shows = tint[3] != 0 && !view.area.is_empty() && area.size().iter().all(|side| side.is_finite());
        shows.then_some(Pass { map: self, index, layer, view, scale, shift, crop: None, tint, smooth: None, painter })
    }

    /// The scale of a layer, and how far it has fallen behind the world.
    fn parallax_of(&self, layer: &Layer, view: Area) -> (f64, Point) {
        let (scale, origin) = match layer.scales_with_parallax {
            true => (layer.parallax[0].max(LEAST_SCALE), [0.0; 2]),
            false => (1.0, self.parallax_origin),
        };
        let eye = |axis: usize| {
            if self.look.parallax_from_corner { view.min[axis] } else { view.centre()[axis] - origin[axis] }
        };
        (scale, [0, 1].map(|axis| eye(axis) * (1.0 - layer.parallax[axis])))
    }

    /// Paints a tile as in a cell whose box has this top left. Tile 0 is nothing.
    pub fn draw_tile<P: Painter>(&self, cell: Cell, corner: Point, time: f64, tint: Rgba, painter: &mut P) -> Drawn<P> {
        if cell.id() == 0 {
            return Ok(());
        }
        let sprite = if self.tilesets.is_empty() {
            let blank = self.own_lattice().blank_sprite();
            self.scripted_frame(cell.id(), time).0.map(|id| blank(flat_color(id)))
        } else {
            let found = self.with_caches(|caches| caches.sprites.sprite(self, cell, time).map(Option::<&_>::copied));
            found.map_err(|Missing(id)| DrawError::Tile(self.why_no_picture(id)))?
        };
        painter.set_space(1.0, [0.0; 2]);
        let around = [corner[0], corner[1] + self.own_lattice().cell[1]];
        sprite.map_or(Ok(()), |sprite| painter.paint(&sprite, around, tint).map_err(DrawError::Painter))
    }

    fn with_caches<Outcome>(&self, work: impl FnOnce(&mut Caches) -> Outcome) -> Outcome {
        let mut caches = self.look.caches.borrow_mut();
        caches.take_if(|caches| !caches.sprites.is_for(self));
        work(caches.get_or_insert_with(|| Caches {
            sprites: SpriteCache::new(self),
            scatters: Default::default(),
            averages: Default::default(),
            ranked: Vec::new(),
        }))
    }
}

impl<P: Painter> Pass<'_, P> {
    fn image(&mut self, image: &Image, repeat: [bool; 2]) -> Drawn<P> {
        if image.size.contains(&0) {
            return Ok(());
        }
        let size = image.size.map(f64::from);
        let whole = Area::new([0.0; 2], size);
        let sprite = Sprite::upright(Source::Picture { image: ImageId::Layer(self.index as u32), part: whole }, whole);
        let copies = |scale: f64| {
            let Area { min, max } = self.view.area.divided(scale).reached_by(sprite.bounds);
            [0, 1].map(|axis| {
                let copies = multiples(size[axis], min[axis], max[axis]);
                if repeat[axis] { copies } else { copies.start.max(0)..copies.end.min(1) }
            })
        };
        let count = |scale| copies(scale).map(|copies| (copies.end - copies.start).max(0) as f64).iter().product();
        let scale = self.block_size(count);
        if count(scale) == 0.0 {
            return Ok(());
        }
        let [columns, rows] = copies(scale);
        self.set_space(scale);
        for row in rows {
            self.stand_at((row + 1) as f64 * size[1] * scale);
            for column in columns.clone() {
                self.paint(&sprite, [column as f64 * size[0], row as f64 * size[1]], self.tint)?;
            }
        }
        Ok(())
    }
}
