//! Turns a map's sprites into quads.

use chasm_canvas::{Bounds, Canvas, Flips, Picture, Transform};
use chasm_runtime::Stop;
use chasm_tilemap::view::{Area, ImageId, Painter, Point, Source, Sprite, WHITE, bevelled, tinted};
use chasm_tilemap::{Orientation, Rgba, Tilemap};

use super::{interlocking, textures};

pub struct CanvasPainter<'a> {
    canvas: &'a mut Canvas,
    map: &'a Tilemap,
    /// The point of the map that is drawn at the world's 0, 0.
    scroll: Point,
    to_world: Transform,
    to_screen: Transform,
    /// Whether rectangles stay rectangles on the screen, the same way up.
    is_upright: bool,
    /// Whether tiles that meet along slants would leave holes if each were stretched over whole pixels.
    interlocks: bool,
    latest: Option<(ImageId, Picture)>,
}

impl<'a> CanvasPainter<'a> {
    pub fn new(canvas: &'a mut Canvas, map: &'a Tilemap, scroll: Point) -> CanvasPainter<'a> {
        let (to_world, to_screen) = (Transform::IDENTITY, Transform::IDENTITY);
        CanvasPainter { canvas, map, scroll, to_world, to_screen, is_upright: true, interlocks: false, latest: None }
    }

    /// Each edge is worked out from its own coordinate alone, so neighbours snap to the same pixel.
    #[inline(always)]
    fn on_screen(&self, Area { min, max }: Area) -> Bounds {
        let Transform { x_axis: [zoom, _], origin: [x, y], .. } = self.to_screen;
        Bounds { left: min[0] * zoom + x, top: min[1] * zoom + y, right: max[0] * zoom + x, bottom: max[1] * zoom + y }
    }

    #[inline(never)]
    fn switch_to(&mut self, image: ImageId) -> Result<(), Stop> {
        self.latest = textures::picture(self.canvas, self.map, image)?.map(|picture| (image, picture));
        Ok(())
    }

    #[inline(never)]
    fn slanted(&mut self, sprite: &Sprite, around: Point, source: Bounds, tint: Rgba) -> Result<(), Stop> {
        let placement = placement(sprite, around, [source.width(), source.height()]).then(&self.to_world);
        self.latest.map_or(Ok(()), |(_, picture)| self.canvas.draw_list.sprite(&picture, source, &placement, tint))
    }

    /// A rectangle, a diamond or a hexagon, as one or two quads.
    #[inline(never)]
    fn polygon(&mut self, sprite: &Sprite, around: Point, bevel: Point, color: Rgba) -> Result<(), Stop> {
        let to_world = placement(sprite, around, [1.0; 2]).then(&self.to_world);
        bevelled(bevel)
            .try_for_each(|points| self.canvas.draw_list.quad(points.map(|point| to_world.apply(point)), color))
    }
}

impl Painter for CanvasPainter<'_> {
    type Error = Stop;

    fn set_space(&mut self, scale: f64, shift: Point) {
        let origin = [0, 1].map(|axis| shift[axis] - self.scroll[axis]);
        self.to_world = Transform { x_axis: [scale, 0.0], y_axis: [0.0, scale], origin };
        self.to_screen = self.to_world.then(self.canvas.draw_list.camera.transform());
        self.is_upright = self.to_screen.is_upright();
        self.interlocks = self.map.orientation != Orientation::Orthogonal && self.to_screen.x_axis[0] % 1.0 != 0.0;
    }

    fn set_depth(&mut self, depth: f64) {
        self.canvas.draw_list.set_depth(depth);
    }

    fn average(
        &mut self,
        image: ImageId,
        Area { min: [left, top], max: [right, bottom] }: Area,
    ) -> Result<[f32; 4], Stop> {
        let texture = textures::texture(self.canvas, self.map, image)?;
        Ok(self.canvas.average_color(texture, Bounds { left, top, right, bottom }))
    }

    fn edition(&mut self, image: ImageId) -> Result<u64, Stop> {
        textures::texture(self.canvas, self.map, image).map(|texture| self.canvas.edition(texture))
    }

    /// A sprite may become several quads, so each corner finds its tint by where it is.
    fn paint_shaded(&mut self, sprite: &Sprite, around: Point, tints: [Rgba; 4]) -> Result<(), Stop> {
        let (first, extent) = (self.canvas.draw_list.quads().len(), sprite.extent().moved(around));
        self.paint(sprite, around, WHITE)?;
        let [width, height] = extent.size();
        let to_parts = Transform { x_axis: [width, 0.0], y_axis: [0.0, height], origin: extent.min }
            .then(&self.to_screen)
            .inverse();
        for (position, color) in self.canvas.draw_list.colors_from(first) {
            let [x, y] = to_parts.apply(position.map(f64::from)).map(|part| (part.clamp(0.0, 1.0) * 16.0 + 0.5) as u32);
            let weights = [(16 - x) * (16 - y), x * (16 - y), x * y, (16 - x) * y];
            let channel =
                |channel: usize| (0..4).map(|corner| weights[corner] * u32::from(tints[corner][channel])).sum::<u32>();
            *color = tinted(*color, [0, 1, 2, 3].map(|index| (channel(index) / 256) as u8));
        }
        Ok(())
    }

    #[inline(always)]
    fn paint(&mut self, sprite: &Sprite, around: Point, tint: Rgba) -> Result<(), Stop> {
        let is_upright = self.is_upright & (sprite.turn == 0.0);
        let target = self.on_screen(sprite.bounds.moved(around));
        match sprite.source {
            Source::Color { color, bevel } if is_upright && bevel == [0.0; 2] => {
                self.canvas.draw_list.screen_rectangle(target, tinted(color, tint))
            }
            Source::Color { color, bevel } => self.polygon(sprite, around, bevel, tinted(color, tint)),
            Source::Picture { image, part: Area { min: [left, top], max: [right, bottom] } } => {
                if self.latest.as_ref().is_none_or(|latest| latest.0 != image) {
                    self.switch_to(image)?;
                }
                let source = Bounds { left, top, right, bottom };
                let flips = Flips { diagonal: sprite.transposed, x: sprite.flipped[0], y: sprite.flipped[1] };
                match &self.latest {
                    Some((_, picture)) if is_upright & self.interlocks & !picture.smooth => {
                        interlocking::tile(&mut self.canvas.draw_list, picture, source, target, flips, tint)
                    }
                    Some((_, picture)) if is_upright => {
                        self.canvas.draw_list.tile(picture, source, target, flips, tint)
                    }
                    _ => self.slanted(sprite, around, source, tint),
                }
            }
        }
    }
}

fn placement(sprite: &Sprite, around: Point, size: Point) -> Transform {
    let [x_axis, y_axis, origin] = sprite.placement(around, size);
    Transform { x_axis, y_axis, origin }
}
