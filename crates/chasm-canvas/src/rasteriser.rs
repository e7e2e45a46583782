//! Paints a draw list without a GPU, by a GPU's rules.
//!
//! A triangle covers the pixels whose centres are inside it. A centre exactly on an edge belongs to the triangle on
//! its right, or above it if the edge is level. The arithmetic is in integers, so two triangles that share an edge
//! neither overlap nor leave a gap.

use std::ops::Range;

use crate::draw_list::SUBPIXELS;
use crate::{DrawList, Rgba, Size, Texture, Vertex};

type Pixel = [u8; 3];

/// A position in subpixels from the centre of the top left pixel.
type Subpixel = [i64; 2];

/// The screen's pixels, row by row.
pub fn paint(draw_list: &DrawList, textures: &[Texture]) -> Vec<Pixel> {
    let size = draw_list.screen;
    let mut pixels = vec![draw_list.background(); size.width as usize * size.height as usize];
    for batch in draw_list.batches() {
        for &[a, b, c, d] in &draw_list.quads()[batch.quads] {
            let texture = batch.texture.filter(|_| a.is_textured()).map(|id| &textures[id.0]);
            paint_triangle(&mut pixels, size, [a, b, c], texture);
            paint_triangle(&mut pixels, size, [a, c, d], texture);
        }
    }
    pixels
}

fn paint_triangle(pixels: &mut [Pixel], size: Size, triangle: [Vertex; 3], texture: Option<&Texture>) {
    let [red, green, blue, alpha] = triangle[0].color;
    let color = [multiply(red, alpha), multiply(green, alpha), multiply(blue, alpha), alpha];
    for (y, columns) in spans(triangle, size) {
        let span = &mut pixels[y * size.width as usize..][columns.clone()];
        match texture {
            None if alpha == 255 => span.fill([red, green, blue]),
            None => span.iter_mut().for_each(|pixel| blend(pixel, color)),
            Some(texture) => {
                for (pixel, x) in span.iter_mut().zip(columns) {
                    let texel = sample(texture, uv_at(triangle, x, y));
                    let tinted = std::array::from_fn(|i| (texel[i] * f64::from(color[i]) / 255.0 + 0.5) as u8);
                    blend(pixel, tinted);
                }
            }
        }
    }
}

/// Each row of the screen that the triangle crosses, with the columns that it covers there.
fn spans(triangle: [Vertex; 3], size: Size) -> impl Iterator<Item = (usize, Range<usize>)> {
    let mut points: [Subpixel; 3] =
        triangle.map(|vertex| vertex.position.map(|coordinate| ((coordinate - 0.5) * SUBPIXELS as f32) as i64));
    points.sort_unstable_by_key(|point| point[1]);
    let [top, middle, bottom] = points;
    let row_below = |point: Subpixel| (point[1].div_euclid(SUBPIXELS) + 1).clamp(0, size.height.into());
    (row_below(top)..row_below(bottom)).map(move |row| {
        let y = row * SUBPIXELS;
        let short_edge = if y <= middle[1] { [top, middle] } else { [middle, bottom] };
        let [a, b] = [[top, bottom], short_edge].map(|edge| first_column(edge, y).clamp(0, size.width.into()) as usize);
        (row as usize, a.min(b)..a.max(b))
    })
}

/// The first column whose centre is not left of a downward edge at height `y`.
fn first_column([from, to]: [Subpixel; 2], y: i64) -> i64 {
    let (dx, dy) = (to[0] - from[0], to[1] - from[1]);
    (from[0] * dy + (y - from[1]) * dx - 1).div_euclid(SUBPIXELS * dy) + 1
}

/// The texture coordinates at a pixel's centre.
fn uv_at(triangle: [Vertex; 3], x: usize, y: usize) -> [f64; 2] {
    let centre = [x as f64 + 0.5, y as f64 + 0.5];
    let [a, b, c] = triangle.map(|vertex| [0, 1].map(|axis| f64::from(vertex.position[axis]) - centre[axis]));
    let weights = [(b, c), (c, a), (a, b)].map(|(p, q)| p[0] * q[1] - p[1] * q[0]);
    let total: f64 = weights.iter().sum();
    [0, 1].map(|axis| (0..3).map(|i| weights[i] * f64::from(triangle[i].uv[axis])).sum::<f64>() / total)
}

fn sample(texture: &Texture, [u, v]: [f64; 2]) -> [f64; 4] {
    let neighbours = |coordinate: f64, side: usize| {
        let position = (coordinate * side as f64 - 0.5).clamp(0.0, (side - 1) as f64);
        let first = position as usize;
        let beyond = position - first as f64;
        [(first, 1.0 - beyond), ((first + 1).min(side - 1), beyond)]
    };
    let mut mixed = [0.0; 4];
    for (y, row_weight) in neighbours(v, texture.height) {
        for (x, column_weight) in neighbours(u, texture.width) {
            for (sum, channel) in mixed.iter_mut().zip(texture.pixels[y * texture.width + x]) {
                *sum += f64::from(channel) * row_weight * column_weight;
            }
        }
    }
    mixed
}

fn blend(pixel: &mut Pixel, premultiplied: Rgba) {
    for (channel, over) in pixel.iter_mut().zip(premultiplied) {
        *channel = over.saturating_add(multiply(*channel, 255 - premultiplied[3]));
    }
}

/// The product of two fractions of 255.
fn multiply(a: u8, b: u8) -> u8 {
    ((u16::from(a) * u16::from(b) + 127) / 255) as u8
}
