//! Pixels in memory, and the arithmetic of blending them. The rounding is Qt's, so that a map comes out as in Tiled.

use std::io::{self, Write};
use std::path::Path;

use crate::Size;

/// Red, green, blue and alpha.
pub type Rgba = [u8; 4];

pub const BLACK: Rgba = [0, 0, 0, 255];

#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    pub size: Size,
    /// Row by row, with premultiplied alpha, so that filtering leaves no dark fringe.
    pub pixels: Vec<Rgba>,
}

impl Image {
    pub fn transparent(size: Size) -> Image {
        Image { size, pixels: vec![[0; 4]; size.area()] }
    }

    /// Writes a PNG with an alpha channel.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        chasm_platform::files::write(path, &self.png(png::ColorType::Rgba, straight)?)
    }

    pub(crate) fn png<const CHANNELS: usize>(
        &self,
        color: png::ColorType,
        convert: impl Fn(Rgba) -> [u8; CHANNELS],
    ) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.size.width, self.size.height);
        encoder.set_color(color);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        let mut stream = writer.stream_writer_with_size(1 << 20)?;
        let mut converted = Vec::new();
        for row in self.pixels.chunks(self.size.width as usize) {
            converted.clear();
            converted.extend(row.iter().map(|&pixel| convert(pixel)));
            stream.write_all(converted.as_flattened())?;
        }
        stream.finish()?;
        writer.finish()?;
        Ok(bytes)
    }

    /// A copy of a part.
    pub(crate) fn part(&self, [left, top]: [usize; 2], size: Size) -> Image {
        let rows = self.pixels.chunks(self.size.width as usize).skip(top).take(size.height as usize);
        Image { size, pixels: rows.flat_map(|row| &row[left..][..size.width as usize]).copied().collect() }
    }

    pub(crate) fn paste(&mut self, other: &Image, [left, top]: [usize; 2]) {
        let rows = self.pixels.chunks_mut(self.size.width as usize).skip(top);
        for (row, other) in rows.zip(other.pixels.chunks(other.size.width as usize)) {
            row[left..][..other.len()].copy_from_slice(other);
        }
    }

    /// Replaces a part with pixels that come row by row.
    pub(crate) fn write(&mut self, [left, top]: [usize; 2], size: Size, mut pixels: impl Iterator<Item = Rgba>) {
        for row in self.pixels.chunks_mut(self.size.width as usize).skip(top).take(size.height as usize) {
            row[left..][..size.width as usize].iter_mut().zip(&mut pixels).for_each(|(to, from)| *to = from);
        }
    }
}

#[inline]
pub fn premultiplied([red, green, blue, alpha]: Rgba) -> Rgba {
    scale([red, green, blue, 255], alpha)
}

#[inline]
pub fn straight(pixel: Rgba) -> Rgba {
    let [red, green, blue, alpha] = pixel;
    if matches!(alpha, 0 | 255) {
        return pixel;
    }
    let restore = |channel: u8| ((u32::from(channel) * (0x00ff_00ff / u32::from(alpha)) + 0x8000) >> 16) as u8;
    [restore(red), restore(green), restore(blue), alpha]
}

/// `color` is not premultiplied.
#[inline]
pub fn tinted([red, green, blue, alpha]: Rgba, color: Rgba) -> Rgba {
    scale([multiplied(red, color[0]), multiplied(green, color[1]), multiplied(blue, color[2]), alpha], color[3])
}

/// `factor` is a fraction of 255.
#[inline]
pub fn multiplied(channel: u8, factor: u8) -> u8 {
    scale([channel, 0, 0, 0], factor)[0]
}

/// Between the colours of a triangle's corners, by the weights of the second and third.
#[inline]
pub fn interpolated([a, b, c]: [[f64; 4]; 3], [to_b, to_c]: [f64; 2]) -> [f64; 4] {
    std::array::from_fn(|i| a[i] + (b[i] - a[i]) * to_b + (c[i] - a[i]) * to_c)
}

/// Both are premultiplied.
#[inline(always)]
pub fn blend(under: Rgba, over: Rgba) -> Rgba {
    u32::from_le_bytes(over).wrapping_add(u32::from_le_bytes(scale(under, 255 - over[3]))).to_le_bytes()
}

/// Multiplies each channel by a fraction of 255, two channels at a time.
#[inline(always)]
fn scale(pixel: Rgba, factor: u8) -> Rgba {
    const LANES: u32 = 0x00ff_00ff;
    let pair = |channels: u32| {
        let product = (channels & LANES).wrapping_mul(factor.into());
        (product.wrapping_add((product >> 8) & LANES).wrapping_add(0x0080_0080) >> 8) & LANES
    };
    let pixel = u32::from_le_bytes(pixel);
    (pair(pixel) | pair(pixel >> 8) << 8).to_le_bytes()
}
