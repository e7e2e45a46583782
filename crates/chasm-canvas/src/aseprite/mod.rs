//! Reads Aseprite's files, as its `docs/ase-file-specs.md` describes them.

mod blending;
mod painting;

use std::collections::BTreeMap;

use crate::decode::texture_size;
use crate::{Rgba, Size};

const HEADER_BYTES: usize = 128;

/// Inflating and blending take time for each pixel, however small the file is.
const MAX_CEL_PIXELS: usize = 1 << 28;

pub struct File<'a> {
    pub size: Size,
    pub frames: Vec<Frame<'a>>,
    pub tags: Vec<Tag>,
    bytes_per_pixel: usize,
    transparent_index: u8,
    layers: Vec<Layer>,
    tilesets: BTreeMap<u32, Tileset<'a>>,
}

pub struct Frame<'a> {
    pub milliseconds: u16,
    /// By layer.
    cels: BTreeMap<usize, Cel<'a>>,
    /// The colours that it changes.
    palette: Vec<(u8, Rgba)>,
}

pub struct Tag {
    pub name: String,
    /// In the order that they are played, with all the repeats.
    pub frames: Vec<u16>,
    pub loops: bool,
}

/// With what its groups do to it.
#[derive(Clone, Copy)]
struct Layer {
    is_visible: bool,
    is_background: bool,
    blend_mode: u16,
    opacity: u8,
    tileset: Option<u32>,
}

#[derive(Clone, Copy)]
struct Cel<'a> {
    position: [i16; 2],
    opacity: u8,
    z_index: i16,
    grid: Grid<'a>,
    /// For a tilemap: the bits of a tile's number, and those of its flips in x, in y and diagonally.
    tile_masks: Option<[u32; 4]>,
}

/// Pixels or tiles, row by row.
#[derive(Clone, Copy)]
struct Grid<'a> {
    size: Size,
    bytes: &'a [u8],
    is_compressed: bool,
}

struct Tileset<'a> {
    tile: Size,
    /// The tiles, one below another, unless they are in another file.
    pixels: Option<Grid<'a>>,
}

pub fn is_aseprite(bytes: &[u8]) -> bool {
    bytes.get(4..6) == Some(&[0xe0, 0xa5])
}

fn damaged(cause: &str) -> String {
    format!("the Aseprite file is damaged ({cause})")
}

impl<'a> File<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<File<'a>, String> {
        if !is_aseprite(bytes) {
            return Err("it is not an Aseprite file".into());
        }
        let mut rest = Reader(bytes);
        let mut header = rest.part(HEADER_BYTES)?;
        let (count, size) = (header.skip(6)?.word()?, header.size()?);
        let (depth, flags, speed) = (header.word()?, header.double()?, header.word()?);
        if count == 0 || !matches!(depth, 8 | 16 | 32) {
            return Err(damaged("its header makes no sense"));
        }
        let mut file = File {
            size: texture_size(size.width.into(), size.height.into())?,
            frames: Vec::new(),
            tags: Vec::new(),
            bytes_per_pixel: usize::from(depth / 8),
            transparent_index: header.skip(8)?.byte()?,
            layers: Vec::new(),
            tilesets: BTreeMap::new(),
        };
        let mut groups = Vec::new();
        for _ in 0..count {
            let mut chunks = rest.sized()?;
            if chunks.word()? != 0xf1fa {
                return Err(damaged("a frame does not start as one should"));
            }
            let milliseconds = Some(chunks.skip(2)?.word()?).filter(|&own| own > 0).unwrap_or(speed);
            let (mut frame, mut has_new_palette) =
                (Frame { milliseconds, cels: BTreeMap::new(), palette: Vec::new() }, false);
            chunks.skip(6)?;
            while !chunks.0.is_empty() {
                let mut chunk = chunks.sized()?;
                match chunk.word()? {
                    kind @ (0x0004 | 0x0011) if !has_new_palette => {
                        frame.palette = chunk.old_palette(kind == 0x0011)?
                    }
                    0x2019 => (frame.palette, has_new_palette) = (chunk.palette()?, true),
                    0x2004 => file.layers.push(chunk.layer(flags, &mut groups)?),
                    0x2005 => frame.cels.extend(chunk.cel(&file.frames)?),
                    0x2018 => file.tags = chunk.tags(count)?,
                    0x2023 => file.tilesets.extend([chunk.tileset()?]),
                    _ => {}
                }
            }
            file.frames.push(frame);
        }
        Ok(file)
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn part(&mut self, length: usize) -> Result<Reader<'a>, String> {
        self.0.split_off(..length).map(Reader).ok_or_else(|| "the Aseprite file is cut short".into())
    }

    /// A frame or chunk, which starts with its length.
    fn sized(&mut self) -> Result<Reader<'a>, String> {
        let length = self.double()? as usize;
        self.part(length.saturating_sub(4))
    }

    fn skip(&mut self, length: usize) -> Result<&mut Self, String> {
        self.part(length).map(|_| self)
    }

    fn bytes<const LENGTH: usize>(&mut self) -> Result<[u8; LENGTH], String> {
        self.part(LENGTH).map(|part| std::array::from_fn(|index| part.0[index]))
    }

    fn byte(&mut self) -> Result<u8, String> {
        self.bytes().map(u8::from_le_bytes)
    }

    fn word(&mut self) -> Result<u16, String> {
        self.bytes().map(u16::from_le_bytes)
    }

    fn double(&mut self) -> Result<u32, String> {
        self.bytes().map(u32::from_le_bytes)
    }

    fn size(&mut self) -> Result<Size, String> {
        Ok(Size { width: self.word()?.into(), height: self.word()?.into() })
    }

    fn text(&mut self) -> Result<String, String> {
        let length = self.word()?;
        Ok(String::from_utf8_lossy(self.part(length.into())?.0).into())
    }

    fn old_palette(&mut self, has_six_bits: bool) -> Result<Vec<(u8, Rgba)>, String> {
        let (mut colors, mut index) = (Vec::new(), 0u8);
        for _ in 0..self.word()? {
            index = index.wrapping_add(self.byte()?);
            for _ in 0..=self.byte()?.wrapping_sub(1) {
                let [red, green, blue] =
                    self.bytes()?.map(|channel| if has_six_bits { channel << 2 | channel >> 4 } else { channel });
                colors.push((index, [red, green, blue, 255]));
                index = index.wrapping_add(1);
            }
        }
        Ok(colors)
    }

    fn palette(&mut self) -> Result<Vec<(u8, Rgba)>, String> {
        let (first, last) = (self.skip(4)?.double()?, self.double()?);
        self.skip(8)?;
        // A pixel is one byte, so no later colour can be used.
        let entry = |index: u32| {
            let (has_name, color) = (self.word()? & 1 != 0, self.bytes()?);
            has_name.then(|| self.text()).transpose().map(|_| (index as u8, color))
        };
        (first..=last.min(255)).map(entry).collect()
    }

    /// `groups` are the latest layer at each level.
    fn layer(&mut self, file_flags: u32, groups: &mut Vec<Layer>) -> Result<Layer, String> {
        let (flags, kind, level) = (self.word()?, self.word()?, self.word()?);
        let (blend_mode, opacity) = (self.skip(4)?.word()?, self.byte()?);
        self.skip(3)?.text()?;
        groups.truncate(level.into());
        let has_opacity = file_flags & if kind == 1 { 2 } else { 1 } != 0;
        let (is_reference, group) = (flags & 64 != 0, groups.last());
        let layer = Layer {
            is_visible: flags & 1 != 0 && !is_reference && group.is_none_or(|group| group.is_visible),
            is_background: flags & 8 != 0,
            blend_mode,
            opacity: crate::image::multiplied(
                if has_opacity { opacity } else { 255 },
                group.map_or(255, |group| group.opacity),
            ),
            tileset: (kind == 2).then(|| self.double()).transpose()?,
        };
        groups.push(layer);
        Ok(layer)
    }

    /// With its layer. One that is linked to nothing is none.
    fn cel(&mut self, earlier: &[Frame<'a>]) -> Result<Option<(usize, Cel<'a>)>, String> {
        let (layer, position) = (usize::from(self.word()?), [self.word()?, self.word()?].map(u16::cast_signed));
        let (opacity, kind, z_index) = (self.byte()?, self.word()?, self.word()?.cast_signed());
        self.skip(5)?;
        if kind == 1 {
            let linked = earlier.get(usize::from(self.word()?)).and_then(|frame| frame.cels.get(&layer));
            return Ok(linked.map(|&linked| (layer, Cel { position, opacity, z_index, ..linked })));
        }
        let size = self.size()?;
        let tile_masks = match kind {
            0 | 2 => None,
            3 if self.word()? == 32 => Some([self.double()?, self.double()?, self.double()?, self.double()?]),
            _ => return Err("the Aseprite file has a kind of cel that is too new".into()),
        };
        let grid = Grid { size, bytes: self.skip(if kind == 3 { 10 } else { 0 })?.0, is_compressed: kind != 0 };
        Ok(Some((layer, Cel { position, opacity, z_index, grid, tile_masks })))
    }

    fn tags(&mut self, frame_count: u16) -> Result<Vec<Tag>, String> {
        let (count, mut total) = (self.word()?, 0);
        self.skip(8)?;
        let tag = |_| {
            let [from, to] = [self.word()?, self.word()?].map(|frame| frame.min(frame_count - 1));
            let (direction, repeats, name) = (self.byte()?, self.word()?, self.skip(10)?.text()?);
            let (mut pass, goes_back) = (Vec::from_iter(from..=to), direction >= 2);
            if direction % 2 == 1 {
                pass.reverse();
            }
            let passes = if repeats == 0 && goes_back { 2 } else { repeats.max(1) };
            total += pass.len() * usize::from(passes);
            if total > 1 << 20 {
                return Err("the Aseprite file's tags have over a million frames, with their repeats".into());
            }
            // Going to and fro shows each end once.
            let mut frames = pass.clone();
            for _ in 1..passes {
                if goes_back {
                    pass.reverse();
                }
                frames.extend(pass.iter().skip(goes_back.into()));
            }
            if repeats == 0 && goes_back && frames.len() > 1 {
                frames.pop();
            }
            Ok(Tag { name, frames, loops: repeats == 0 })
        };
        (0..count).map(tag).collect()
    }

    fn tileset(&mut self) -> Result<(u32, Tileset<'a>), String> {
        let (id, flags, count, tile) = (self.double()?, self.double()?, self.double()?, self.size()?);
        self.skip(16)?.text()?;
        self.skip(if flags & 1 != 0 { 8 } else { 0 })?;
        let size = Size { height: tile.height.saturating_mul(count), ..tile };
        let pixels =
            (flags & 2 != 0).then(|| self.skip(4).map(|rest| Grid { size, bytes: rest.0, is_compressed: true }));
        Ok((id, Tileset { tile, pixels: pixels.transpose()? }))
    }
}
