//! Drawing a layer of any kind.

use super::animation::Missing;
use super::flat_colors::flat_color;
use super::lattice::multiples;
use super::look::Caches;
use super::sprite_cache::SpriteCache;
use super::{Area, ImageId, Point, Source, Sprite};
use crate::{Cell, Content, Image, Layer, Rgba, Tilemap};

/// What is being looked at.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// The rectangle of the world around all that the screen shows.
    pub area: Area,
    /// The clock of the animations.
    pub milliseconds: f64,
    pub has_parallax: bool,
    /// Where a layer has more cells than this in view, one tile is stretched over each block of them.
    pub most_cells: usize,
}

/// Turns sprites into pixels.
pub trait Painter {
    type Error;

    /// Says that the following sprites are to be scaled, then shifted, to give world pixels. Keeping that apart from
    /// their positions means that neighbours' edges are the very same numbers.
    fn set_space(&mut self, scale: f64, shift: Point);

    fn paint(&mut self, sprite: &Sprite, around: Point, tint: Rgba) -> Result<(), Self::Error>;
}

#[derive(Debug, PartialEq)]
pub enum DrawError<Error> {
    /// A finished sentence on a tile that has no picture.
    Tile(String),
    Painter(Error),
}

pub(super) type Drawn<P> = Result<(), DrawError<<P as Painter>::Error>>;

/// The drawing of one layer.
pub(super) struct Pass<'a, P> {
    pub map: &'a Tilemap,
    pub index: usize,
    pub layer: &'a Layer,
    /// Its area is in the layer's own pixels.
    pub view: View,
    /// From the layer's pixels to the world's.
    pub shift: Point,
    pub tint: Rgba,
    pub painter: &'a mut P,
}

impl Layer {
    /// Whether it is an object layer, other than the one that stands for an LDtk level's scaled background picture.
    pub fn holds_things(&self) -> bool {
        matches!(&self.content, Content::Objects { objects, .. } if objects.len() != 1 || self.name != "level_background")
    }
}

impl Tilemap {
    /// Whether a layer is drawn with the whole map in a game: it is neither hidden, nor objects, nor the layer called
    /// `collision`. LDtk's tiles are art whatever their layer is called.
    pub fn is_scenery(&self, layer: usize) -> bool {
        let layer = &self.layers[layer];
        layer.visible
            && match &layer.content {
                Content::Objects { .. } => !layer.holds_things(),
                Content::Placed { tiles, .. } if !tiles.is_empty() => true,
                _ => !layer.name.eq_ignore_ascii_case("collision"),
            }
    }

    /// Paints what is in view of a layer, even a hidden one.
    pub fn draw_layer<P: Painter>(&self, index: usize, view: View, painter: &mut P) -> Drawn<P> {
        let layer = &self.layers[index];
        let eye = if self.look.parallax_from_corner {
            view.area.min
        } else {
            [0, 1].map(|axis| view.area.centre()[axis] - self.parallax_origin[axis])
        };
        let lag = |axis: usize| if view.has_parallax { eye[axis] * (1.0 - layer.parallax[axis]) } else { 0.0 };
        let shift = [0, 1].map(|axis| layer.offset[axis] + lag(axis));
        let view = View { area: view.area.moved(shift.map(|distance| -distance)), ..view };
        let tint = faded(layer.tint, layer.opacity);
        if tint[3] == 0 || !view.area.size().iter().all(|side| side.is_finite() && *side > 0.0) {
            return Ok(());
        }
        let mut pass = Pass { map: self, index, layer, view, shift, tint, painter };
        self.with_caches(|caches| match &layer.content {
            Content::Image { image, repeat } => pass.image(image, *repeat),
            Content::Objects { objects, sorted_by_y } => pass.objects(objects, *sorted_by_y, caches),
            Content::Placed { tiles, values: Some(values) } if tiles.is_empty() => pass.values(values),
            Content::Placed { tiles, .. } => pass.placed(tiles, caches),
            Content::Cells if self.tilesets.is_empty() => pass.flat_cells(),
            Content::Cells => pass.cells(&mut caches.sprites),
        })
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
        work(caches.get_or_insert_with(|| Caches { sprites: SpriteCache::new(self), scatters: Default::default() }))
    }
}

impl<P: Painter> Pass<'_, P> {
    /// How many cells along each side of a block make few enough blocks, given how many each size makes.
    pub fn block_size(&self, blocks: impl Fn(f64) -> f64) -> f64 {
        let mut size = 1.0;
        while blocks(size) > self.view.most_cells.max(16) as f64 && size < f64::MAX / 2.0 {
            size *= 2.0;
        }
        size
    }

    #[inline(always)]
    pub fn paint(&mut self, sprite: &Sprite, around: Point, tint: Rgba) -> Drawn<P> {
        self.painter.paint(sprite, around, tint).map_err(DrawError::Painter)
    }

    #[cold]
    pub fn missing(&self, Missing(id): Missing, place: std::fmt::Arguments) -> DrawError<P::Error> {
        DrawError::Tile(format!("cannot draw {place} of layer {:?}: {}", self.layer.name, self.map.why_no_picture(id)))
    }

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
        self.painter.set_space(scale, self.shift);
        for row in rows {
            for column in columns.clone() {
                self.paint(&sprite, [column as f64 * size[0], row as f64 * size[1]], self.tint)?;
            }
        }
        Ok(())
    }
}

/// The opacity is rounded down to 255ths as in Tiled, where that shows in the colours of overlapping layers.
pub(super) fn faded([red, green, blue, alpha]: Rgba, opacity: f64) -> Rgba {
    let opacity = ((opacity.clamp(0.0, 1.0) * 256.0) as u32 * 255) >> 8;
    super::tinted([red, green, blue, alpha], [255, 255, 255, opacity as u8])
}
