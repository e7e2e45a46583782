//! Paints a draw list without a GPU, by a GPU's rules.
//!
//! A triangle covers the pixels whose centres are inside it. A centre exactly on an edge belongs to the triangle on
//! its right, or below it if the edge is level. The arithmetic is in integers, so two triangles that share an edge
//! neither overlap nor leave a gap.

mod effects;

use std::ops::Range;

use chasm_shader::Interpreter;
pub(crate) use effects::sample;

use crate::draw_list::SUBPIXELS;
use crate::image::{blend, premultiplied, tinted};
use crate::{Bounds, DrawList, Image, Material, Page, Pass, Point, Quad, Rgba, Size, Transform, Vertex};

/// A position in subpixels from the centre of the top left pixel.
type Subpixel = [i64; 2];

/// A row, and the columns to paint in it.
type Span = (usize, Range<usize>);

pub(crate) fn paint_pass(pages: &mut [Page], &Pass { page, copied_from, ref list }: &Pass) {
    let mut image = std::mem::replace(&mut pages[page].image, Image::transparent(Size { width: 0, height: 0 }));
    match (list.background(), copied_from) {
        (Some(color), _) => image.pixels.fill(color),
        (None, Some(other)) => image.paste(&pages[other].image, [0, 0]),
        (None, None) => {}
    }
    paint_onto(&mut image, list, pages);
    pages[page].note_change(0..image.size.height as usize);
    pages[page].image = image;
}

/// Paints the quads, without the background, over what the image holds.
pub fn paint_onto(image: &mut Image, draw_list: &DrawList, pages: &[Page]) {
    for batch in draw_list.batches() {
        let (clip, shading) = (batch.clip.within(image.size.bounds()), batch.material.shading.as_deref());
        let sampler = |texture: usize, at: Point| match texture.checked_sub(1) {
            None => batch.picture.map_or([1.0; 4], |picture| sample(pages, picture, at)),
            Some(other) => shading.and_then(|one| one.pictures[other]).map_or([0.0; 4], |one| sample(pages, &one, at)),
        };
        let mut interpreter = shading.map(|shading| Interpreter::new(&shading.program, &shading.uniforms, &sampler));
        let (mut limited, is_ordinary) = (batch.limited.iter().peekable(), *batch.material == Material::default());
        for index in batch.quads.clone() {
            let quad @ [a, b, c, d] = draw_list.quads()[index];
            let limited = limited.next_if(|limited| limited.index == index);
            let is_textured = a.is_textured() || limited.is_some() || batch.picture.is_some();
            let texture = batch.page.filter(|_| is_textured).map(|page| &pages[page].image);
            let has_one_color = [b.color, c.color, d.color] == [a.color; 3];
            let is_simple = is_ordinary && has_one_color && limited.is_none_or(|one| one.is_smooth);
            let simple = Brush { texture, limits: limited.map(|quad| quad.limits.map(f64::from)), color: a.color };
            let (interpreter, density) = (interpreter.as_mut(), draw_list.density());
            let mut full = effects::Brush { batch: &batch, texture, limited, interpreter, density };
            let mut paint = |triangle, spans: &mut dyn Iterator<Item = Span>| match is_simple {
                true => simple.paint(image, triangle, spans),
                false => full.paint(image, triangle, spans),
            };
            if let Some(bounds) = as_rectangle(quad).filter(|_| has_one_color) {
                let Bounds { left, top, right, bottom } = bounds.within(clip);
                paint([a, b, c], &mut (top as usize..bottom as usize).map(|row| (row, left as usize..right as usize)));
            } else {
                [[a, b, c], [a, c, d]].into_iter().for_each(|triangle| paint(triangle, &mut spans(triangle, clip)));
            }
        }
    }
}

/// Its bounds, if it is a rectangle of whole pixels that starts at the top left.
fn as_rectangle(quad: Quad) -> Option<Bounds> {
    let points = quad.map(|vertex| vertex.position.map(f64::from));
    let bounds = Bounds { left: points[0][0], top: points[0][1], right: points[2][0], bottom: points[2][1] }.snapped();
    (bounds.has_area() && bounds.corners() == points).then_some(bounds)
}

/// The pixels inside `clip` that the triangle covers.
fn spans(triangle: [Vertex; 3], clip: Bounds) -> impl Iterator<Item = Span> {
    let mut points: [Subpixel; 3] =
        triangle.map(|vertex| vertex.position.map(|coordinate| ((coordinate - 0.5) * SUBPIXELS as f32) as i64));
    points.sort_unstable_by_key(|point| point[1]);
    let [top, middle, bottom] = points;
    let first_row =
        |point: Subpixel| ((point[1] - 1).div_euclid(SUBPIXELS) + 1).clamp(clip.top as i64, clip.bottom as i64);
    (first_row(top)..first_row(bottom)).map(move |row| {
        let y = row * SUBPIXELS;
        let short_edge = if y < middle[1] { [top, middle] } else { [middle, bottom] };
        let column = |edge| first_column(edge, y).clamp(clip.left as i64, clip.right as i64) as usize;
        let [a, b] = [[top, bottom], short_edge].map(column);
        (row as usize, a.min(b)..a.max(b))
    })
}

/// The first column whose centre is not left of a downward edge at height `y`.
fn first_column([from, to]: [Subpixel; 2], y: i64) -> i64 {
    let (dx, dy) = (to[0] - from[0], to[1] - from[1]);
    (from[0] * dy + (y - from[1]) * dx - 1).div_euclid(SUBPIXELS * dy) + 1
}

struct Brush<'a> {
    texture: Option<&'a Image>,
    /// Those of a smooth [`LimitedQuad`](crate::LimitedQuad).
    limits: Option<[f64; 4]>,
    color: Rgba,
}

impl Brush<'_> {
    /// The triangle says which point of the texture each pixel shows.
    fn paint(&self, image: &mut Image, triangle: [Vertex; 3], spans: impl Iterator<Item = Span>) {
        let textured = self.texture.map(|texture| (texture, to_texture(triangle)));
        let plain = premultiplied(self.color);
        for (row, columns) in spans {
            let centre = [columns.start as f64 + 0.5, row as f64 + 0.5];
            let span = &mut image.pixels[row * image.size.width as usize..][columns];
            match &textured {
                Some((texture, to_texture)) => {
                    self.paint_span(span, texture, to_texture.apply(centre), to_texture.x_axis)
                }
                None if plain[3] == 255 => span.fill(plain),
                None => span.iter_mut().for_each(|pixel| *pixel = blend(*pixel, plain)),
            }
        }
    }

    fn paint_span(&self, span: &mut [Rgba], texture: &Image, [u, v]: Point, step: [f64; 2]) {
        let points = (0..span.len() as u32).map(|x| [u + f64::from(x) * step[0], v + f64::from(x) * step[1]]);
        if let Some(limits) = self.limits {
            return self.cover(span, points.map(|point| bilinear(texture, point, limits)));
        }
        let index = |[u, v]: Point| v as u32 as usize * texture.size.width as usize + u as u32 as usize;
        let is_unscaled = (step[0] - 1.0).abs() < 1e-12 && step[1] == 0.0;
        match texture.pixels.get(index([u, v])..) {
            Some(texels) if is_unscaled => self.cover(span, texels.iter().copied()),
            _ => self.cover(span, points.map(|point| texture.pixels.get(index(point)).copied().unwrap_or_default())),
        }
    }

    #[inline(always)]
    fn cover(&self, span: &mut [Rgba], texels: impl Iterator<Item = Rgba>) {
        let pairs = span.iter_mut().zip(texels);
        if self.color == [255; 4] {
            pairs.for_each(|(pixel, texel)| *pixel = blend(*pixel, texel));
        } else {
            pairs.for_each(|(pixel, texel)| *pixel = blend(*pixel, tinted(texel, self.color)));
        }
    }
}

/// From the screen to the texture.
fn to_texture(triangle: [Vertex; 3]) -> Transform {
    let on_screen = Transform::spanned_by(triangle.map(|vertex| vertex.position.map(f64::from)));
    on_screen.inverse().then(&Transform::spanned_by(triangle.map(|vertex| vertex.uv.map(f64::from))))
}

pub(crate) fn bilinear(texture: &Image, [u, v]: Point, [left, top, right, bottom]: [f64; 4]) -> Rgba {
    let neighbours = |coordinate: f64, least: f64, greatest: f64| {
        let position = coordinate.max(least).min(greatest) - 0.5;
        let first = position as usize;
        let beyond = (position - first as f64) as f32;
        [(first, 1.0 - beyond), (first + usize::from(beyond > 0.0), beyond)]
    };
    let mut mixed = [0.5; 4];
    for (y, row_weight) in neighbours(v, top, bottom) {
        for (x, column_weight) in neighbours(u, left, right) {
            for (sum, channel) in mixed.iter_mut().zip(texture.pixels[y * texture.size.width as usize + x]) {
                *sum += f32::from(channel) * (row_weight * column_weight);
            }
        }
    }
    mixed.map(|channel| channel as u8)
}
