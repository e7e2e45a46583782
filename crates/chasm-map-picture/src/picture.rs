//! A picture with an alpha channel, filled and blended as Tiled does it.
//!
//! The screen is opaque, so the canvas keeps eight premultiplied bits a channel. That would lose the colour of a nearly
//! transparent pixel here.

use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use chasm_tilemap::Rgba;
use chasm_tilemap::view::Point;

const MAX_SIDE: f64 = 65536.0;
const MAX_PIXELS: f64 = 16384.0 * 16384.0;

/// How many pixels may be painted in all, so that stacks of huge tiles cannot take for ever.
const MAX_WORK: u64 = 1 << 31;

/// What a shape or a row of it costs to begin, in pixels.
const SETTING_UP: u64 = 8;

pub struct Picture {
    size: [usize; 2],
    /// Not premultiplied.
    pixels: Vec<Rgba>,
    work: u64,
}

impl Picture {
    pub(crate) fn new([width, height]: Point) -> Result<Picture, String> {
        if ![width, height].iter().all(|side| (1.0..=MAX_SIDE).contains(side)) || width * height > MAX_PIXELS {
            return Err(format!(
                "its picture would be {width} x {height} pixels, but a side must be 1 to {MAX_SIDE}, and the area at \
                 most that of 16384 x 16384"
            ));
        }
        let size = [width as usize, height as usize];
        Ok(Picture { size, pixels: vec![[0; 4]; size[0] * size[1]], work: 0 })
    }

    /// Hands over the pixels whose centres are in a convex shape, a row at a time, with the centre of the first.
    pub(crate) fn fill(
        &mut self,
        corners: [Point; 4],
        mut paint: impl FnMut(Point, &mut [Rgba]),
    ) -> Result<(), String> {
        // Corners go down to 64ths of a pixel, unless only a rounding error puts them under one.
        let corners = corners.map(|corner| corner.map(|coordinate| (coordinate * 64.0 + 1e-6).floor() / 64.0));
        let edges = [0, 1, 2, 3].map(|side| [corners[side], corners[(side + 1) % 4]]);
        self.spend(SETTING_UP)?;
        for row in centres_between(corners.iter().map(|corner| corner[1]), self.size[1]) {
            let y = row as f64 + 0.5;
            let crossing = edges.iter().filter(|[from, to]| (from[1] < y) != (to[1] < y));
            let ends = crossing.map(|[from, to]| from[0] + (y - from[1]) * (to[0] - from[0]) / (to[1] - from[1]));
            let columns = centres_between(ends, self.size[0]);
            self.spend(SETTING_UP + columns.len() as u64)?;
            paint([columns.start as f64 + 0.5, y], &mut self.pixels[row * self.size[0]..][columns]);
        }
        Ok(())
    }

    fn spend(&mut self, work: u64) -> Result<(), String> {
        self.work += work;
        if self.work > MAX_WORK {
            return Err(format!("its tiles and objects cover more than the limit of {MAX_WORK} pixels together"));
        }
        Ok(())
    }

    pub fn save(&self, path: &Path) -> io::Result<()> {
        let mut file = BufWriter::new(chasm_platform::files::create(path)?);
        let mut encoder = png::Encoder::new(&mut file, self.size[0] as u32, self.size[1] as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        file.flush()
    }
}

/// The pixels whose centres are past the least of some coordinates and not past the greatest.
fn centres_between(coordinates: impl Iterator<Item = f64>, side: usize) -> Range<usize> {
    let pixels = coordinates.map(|coordinate| ((coordinate + 0.5) as usize).min(side));
    pixels.map(|pixel| pixel..pixel).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
}

/// Lays a premultiplied colour over a pixel, with an opacity from 0 to 1.
#[inline]
pub fn blend(pixel: &mut Rgba, over: Rgba, opacity: f32) {
    if over[3] == 255 && opacity == 1.0 {
        *pixel = over;
    } else if over[3] != 0 && opacity > 0.0 {
        let over = over.map(|channel| f32::from(channel) * opacity);
        let left = f32::from(pixel[3]) / 255.0 * (1.0 - over[3] / 255.0);
        let alpha = over[3] / 255.0 + left;
        let [red, green, blue] = [0, 1, 2].map(|channel| (over[channel] + f32::from(pixel[channel]) * left) / alpha);
        *pixel = [red, green, blue, alpha * 255.0].map(|channel| (channel + 0.5) as u8);
    }
}
