//! Paints the quads that need more than a texture times one colour: gradients, meshes, blends, flashes and shaders.

use chasm_shader::{INPUTS, Interpreter, LANES};

use super::{Span, bilinear, to_texture};
use crate::image::interpolated;
use crate::{Batch, Image, LimitedQuad, Page, Picture, Point, Rgba, Transform, Vertex};

/// Red, green, blue and alpha, from 0 to 1.
type Color = [f64; 4];

pub struct Brush<'a, 'shader> {
    pub batch: &'a Batch<'a>,
    pub texture: Option<&'a Image>,
    pub limited: Option<&'a LimitedQuad>,
    pub interpreter: Option<&'a mut Interpreter<'shader>>,
    pub density: f64,
}

impl Brush<'_, '_> {
    pub fn paint(&mut self, image: &mut Image, triangle: [Vertex; 3], spans: impl Iterator<Item = Span>) {
        let (&Brush { batch, texture, limited, density, .. }, to_texture) = (&*self, to_texture(triangle));
        let to_weights = Transform::spanned_by(triangle.map(|vertex| vertex.position.map(f64::from))).inverse();
        let tints = triangle.map(|vertex| premultiplied(fractions(vertex.color)));
        let tint_at = |centre: Point| interpolated(tints, to_weights.apply(centre));
        let color_at = |centre: Point| -> Color {
            let tint = tint_at(centre);
            let Some(texture) = texture else { return tint };
            let whole = [0.5, 0.5, f64::from(texture.size.width) - 0.5, f64::from(texture.size.height) - 0.5];
            let (limits, is_smooth) =
                limited.map_or((whole, false), |quad| (quad.limits.map(f64::from), quad.is_smooth));
            let texel = fractions(texel(texture, to_texture.apply(centre), limits, is_smooth));
            std::array::from_fn(|i| texel[i] * tint[i])
        };
        let inputs_at = |centre: Point| -> [f64; INPUTS] {
            let ([red, green, blue, alpha], point) = (straight(color_at(centre)), to_texture.apply(centre));
            let ([u, v], [texel_u, texel_v]) = batch.picture.map_or_else(Default::default, |picture| {
                let sides = [picture.size.width, picture.size.height].map(f64::from);
                (
                    [0, 1].map(|axis| (point[axis] - picture.origin[axis] - picture.hair()) / sides[axis]),
                    sides.map(f64::recip),
                )
            });
            let ([x, y], tint) = (centre.map(|real| real / density), straight(tint_at(centre)));
            [red, green, blue, alpha, u, v, x, y, texel_u, texel_v, tint[0], tint[1], tint[2], tint[3]]
        };
        let flash = fractions(batch.material.flash);
        let cover = |(pixel, mut color): (&mut Rgba, Color)| {
            (0..3).for_each(|i| color[i] += (flash[i] * color[3] - color[i]) * flash[3]);
            let color = color.map(|channel| (channel.min(color[3]) * 255.0 + 0.5) as u8);
            *pixel = batch.material.blend.apply(*pixel, color);
        };
        for (row, columns) in spans {
            let span = &mut image.pixels[row * image.size.width as usize..][columns.clone()];
            for (pixels, first) in span.chunks_mut(LANES).zip(columns.step_by(LANES)) {
                let centres = (first..first + pixels.len()).map(|column| [column as f64 + 0.5, row as f64 + 0.5]);
                match &mut self.interpreter {
                    Some(shader) => {
                        let colors = shader.run(centres.map(inputs_at)).map(|color| premultiplied(color.map(unit)));
                        pixels.iter_mut().zip(colors).for_each(cover);
                    }
                    None => pixels.iter_mut().zip(centres.map(color_at)).for_each(cover),
                }
            }
        }
    }
}

/// A picture's colour at a point from 0 to 1 across it, not premultiplied. Beyond its edges the outermost texels go on.
pub fn sample(pages: &[Page], picture: &Picture, at: Point) -> Color {
    let (limits, point) = (picture.bounds().inset([0.5; 2]), picture.point(at));
    let limits = [limits.left, limits.top, limits.right, limits.bottom];
    straight(fractions(texel(&pages[picture.page].image, point, limits, picture.smooth)))
}

fn texel(texture: &Image, [u, v]: Point, limits @ [left, top, right, bottom]: [f64; 4], is_smooth: bool) -> Rgba {
    if is_smooth {
        return bilinear(texture, [u, v], limits);
    }
    texture.pixels[v.max(top).min(bottom) as usize * texture.size.width as usize + u.max(left).min(right) as usize]
}

fn fractions(color: Rgba) -> Color {
    color.map(|channel| f64::from(channel) * (1.0 / 255.0))
}

/// NaN gives 0.
fn unit(channel: f64) -> f64 {
    if channel > 0.0 { channel.min(1.0) } else { 0.0 }
}

fn premultiplied([red, green, blue, alpha]: Color) -> Color {
    [red * alpha, green * alpha, blue * alpha, alpha]
}

fn straight([red, green, blue, alpha]: Color) -> Color {
    let scale = if alpha > 0.0 { alpha.recip() } else { 0.0 };
    [red * scale, green * scale, blue * scale, alpha]
}
