//! Flattens the visible layers of an Aseprite file's frames.

use std::borrow::Cow;

use super::blending::blended;
use super::{Cel, File, Grid, Layer, MAX_CEL_PIXELS, damaged};
use crate::decode::texture_size;
use crate::image::{multiplied, premultiplied};
use crate::{Image, Rgba, Size};

/// Frames go in one row for as long as every GPU takes that.
const WIDEST_ROW: u32 = 4096;

struct Painter<'a> {
    file: &'a File<'a>,
    palette: [Rgba; 256],
    /// The frame so far, not premultiplied.
    pixels: Vec<Rgba>,
    /// Towards [`MAX_CEL_PIXELS`].
    work: usize,
}

impl File<'_> {
    /// So many frames from the first on, in rows.
    pub fn paint(&self, count: usize) -> Result<Image, String> {
        let Size { width, height } = self.size;
        let columns = count.min((WIDEST_ROW / width).max(1) as usize);
        let [sheet_width, sheet_height] =
            [columns as i64 * i64::from(width), count.div_ceil(columns) as i64 * i64::from(height)];
        let mut sheet = Image::transparent(texture_size(sheet_width, sheet_height)?);
        let mut painter =
            Painter { file: self, palette: [[0; 4]; 256], pixels: vec![[0; 4]; self.size.area()], work: 0 };
        for (index, frame) in self.frames.iter().take(count).enumerate() {
            frame.palette.iter().for_each(|&(index, color)| painter.palette[usize::from(index)] = color);
            let mut cels = Vec::from_iter(&frame.cels);
            cels.sort_by_key(|&(&layer, cel)| (layer as i64 + i64::from(cel.z_index), cel.z_index));
            for (&layer, cel) in cels {
                let layer = self.layers.get(layer).ok_or_else(|| damaged("a cel has no layer"))?;
                if layer.is_visible {
                    painter.cel(layer, cel)?;
                }
            }
            let corner = [index % columns * width as usize, index / columns * height as usize];
            sheet.write(corner, self.size, painter.pixels.iter_mut().map(|pixel| premultiplied(std::mem::take(pixel))));
        }
        Ok(sheet)
    }
}

impl<'a> Painter<'a> {
    fn cel(&mut self, layer: &Layer, cel: &Cel<'a>) -> Result<(), String> {
        let (depth, columns) = (self.file.bytes_per_pixel, cel.grid.size.width as usize);
        let Some([number, flips_x, flips_y, flips_diagonally]) = cel.tile_masks else {
            let bytes = self.inflate(cel.grid, depth)?;
            return self.cover(layer, cel, cel.grid.size, |x, y| bytes.get((y * columns + x) * depth..));
        };
        let tileset =
            layer.tileset.and_then(|id| self.file.tilesets.get(&id)).ok_or_else(|| damaged("a tileset is missing"))?;
        let pixels = tileset.pixels.ok_or("the Aseprite file has a tileset that is kept in another file")?;
        let (tiles, pixels) = (self.inflate(cel.grid, 4)?, self.inflate(pixels, depth)?);
        let [width, height] = [tileset.tile.width, tileset.tile.height].map(|side| side as usize);
        let size = Size {
            width: cel.grid.size.width * tileset.tile.width,
            height: cel.grid.size.height * tileset.tile.height,
        };
        self.cover(layer, cel, size, |x, y| {
            let tile = u32::from_le_bytes(tiles.as_chunks().0[y / height * columns + x / width]);
            let flipped =
                |at: usize, side: usize, mask: u32| if tile & mask != 0 { side - 1 - at % side } else { at % side };
            let (x, y) = (flipped(x, width, flips_x), flipped(y, height, flips_y));
            let (x, y) = if tile & flips_diagonally != 0 { (y, x) } else { (x, y) };
            let first =
                ((tile & number) as usize).checked_mul(width * height * depth).filter(|_| x < width && y < height)?;
            pixels.get(first..)?.get((y * width + x) * depth..)
        })
    }

    fn count(&mut self, size: Size) -> Result<(), String> {
        self.work = self.work.saturating_add(size.area());
        match self.work > MAX_CEL_PIXELS || size.area() > MAX_CEL_PIXELS / 4 {
            true => Err("the Aseprite file's cels have more pixels than four images of 8192 x 8192".into()),
            false => Ok(()),
        }
    }

    fn inflate(
        &mut self,
        Grid { size, bytes, is_compressed }: Grid<'a>,
        depth: usize,
    ) -> Result<Cow<'a, [u8]>, String> {
        self.count(size)?;
        let length = size.area() * depth;
        let bytes = match is_compressed {
            true => miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(bytes, length).ok().map(Cow::Owned),
            false => Some(bytes.into()),
        };
        bytes.filter(|bytes| bytes.len() >= length).ok_or_else(|| damaged("a cel's pixels cannot be read"))
    }

    /// `source` gives the bytes from a pixel of the cel on.
    fn cover<'b>(
        &mut self,
        layer: &Layer,
        cel: &Cel,
        size: Size,
        source: impl Fn(usize, usize) -> Option<&'b [u8]>,
    ) -> Result<(), String> {
        let (file, [left, top]) = (self.file, cel.position.map(i64::from));
        let shown = |start: i64, length: u32, side: u32| start.max(0)..(start + i64::from(length)).min(side.into());
        let (columns, rows) = (shown(left, size.width, file.size.width), shown(top, size.height, file.size.height));
        if cel.tile_masks.is_some() {
            self.count(Size { width: columns.clone().count() as u32, height: rows.clone().count() as u32 })?;
        }
        let opacity = multiplied(cel.opacity, layer.opacity);
        for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
            let [red, green, blue, alpha] = match source((x - left) as usize, (y - top) as usize)
                .and_then(|bytes| bytes.get(..file.bytes_per_pixel))
            {
                Some(&[red, green, blue, alpha]) => [red, green, blue, alpha],
                Some(&[gray, alpha]) => [gray, gray, gray, alpha],
                Some(&[index]) if index != file.transparent_index || layer.is_background => {
                    self.palette[usize::from(index)]
                }
                _ => continue,
            };
            let pixel = &mut self.pixels[y as usize * file.size.width as usize + x as usize];
            *pixel = blended(layer.blend_mode, *pixel, [red, green, blue, multiplied(alpha, opacity)]);
        }
        Ok(())
    }
}
