//! Lays text out. Sizes, advances and positions are whole pixels, which keeps letters sharp and evenly spaced.

mod face;
mod fonts;
mod glyphs;
mod shaping;
mod wrapping;

use std::borrow::Cow;
use std::rc::Rc;

use chasm_runtime::Stop;
use face::Face;
pub use fonts::{Fonts, FontsCopy};
use glyphs::{Glyph, Glyphs, stored_size};
use shaping::{Shaped, Shaper};
pub use wrapping::Wrapper;

use crate::atlas::Atlas;
use crate::{Bounds, DrawList, Picture, Point, Rgba, Transform, nearest_pixel};

/// Pixels between lines, as in raylib.
const LINE_GAP: f64 = 2.0;

/// Smaller text is only readable through a zoom, and rounding to the world's pixels would wreck it.
const SMALLEST_ROUNDED: f64 = 6.0;

/// A face with its fallbacks.
pub struct Font {
    shaper: Shaper,
    glyphs: Glyphs,
    /// The line that was shaped last.
    line: Vec<Shaped>,
    /// Room for text that was not UTF-8.
    mended: String,
}

#[derive(Clone, Copy)]
pub struct Style {
    /// The height of a line, from the top of its tallest letters to the bottom of its lowest. For a pixel font, the em.
    pub size: f64,
    /// Added between letters.
    pub spacing: f64,
}

/// Where text goes.
pub struct Pen<'a> {
    pub list: &'a mut DrawList,
    pub atlas: &'a mut Atlas,
    pub top_left: Point,
    pub style: Style,
    pub color: Rgba,
}

/// How lengths in text of some size are rounded.
#[derive(Clone, Copy)]
struct Ruler {
    size: f64,
    /// How many steps that size has, and how long each is.
    grid: Option<[f64; 2]>,
}

impl Ruler {
    /// From a length in text of size 1.
    #[inline]
    fn length(self, length: f64) -> f64 {
        self.grid.map_or(length * self.size, |[steps, step]| nearest_pixel(length * steps) * step)
    }
}

impl Font {
    fn new(faces: Vec<Rc<Face>>) -> Font {
        Font { shaper: Shaper::new(faces), glyphs: Glyphs::default(), line: Vec::new(), mended: String::new() }
    }

    /// Does a job on [`as_text`] of some bytes, without allocating in a warm frame.
    fn with_text<T>(&mut self, bytes: &[u8], job: impl FnOnce(&mut Font, &str) -> T) -> T {
        if let Ok(text) = str::from_utf8(bytes) {
            return job(self, text);
        }
        let mut mended = std::mem::take(&mut self.mended);
        mended.clear();
        for chunk in bytes.utf8_chunks() {
            mended.push_str(chunk.valid());
            mended.extend((!chunk.invalid().is_empty()).then_some(char::REPLACEMENT_CHARACTER));
        }
        let result = job(self, &mended);
        self.mended = mended;
        result
    }

    fn ruler(&self, size: f64) -> Option<Ruler> {
        let whole = nearest_pixel(size + 1e-5);
        (size > 0.0 && size.is_finite()).then(|| match self.shaper.faces[0].pixels_to_the_em.map(f64::from) {
            Some(pixels) => Ruler { size, grid: Some([pixels, size / pixels]) },
            None if size < SMALLEST_ROUNDED => Ruler { size, grid: None },
            None => Ruler { size: whole, grid: Some([whole, 1.0]) },
        })
    }

    /// The height of a line, and the gap below it.
    fn line_heights(&self, ruler: Ruler) -> [f64; 2] {
        let gap = if ruler.grid.is_some() { LINE_GAP } else { ruler.size / SMALLEST_ROUNDED * LINE_GAP };
        [ruler.length(self.shaper.faces[0].height).max(ruler.size), gap]
    }

    /// The width of the widest line.
    pub fn measure(&mut self, text: &[u8], style: Style) -> f64 {
        self.with_text(text, |font, text| {
            lines(text).map(|line| font.line_width(line, None, style)).fold(0.0, f64::max)
        })
    }

    fn line_width(&mut self, line: &str, is_leftward: Option<bool>, style: Style) -> f64 {
        let Some(ruler) = self.ruler(style.size) else { return 0.0 };
        self.shaper.shape(line, is_leftward, &mut self.line);
        let advances: f64 = self.line.iter().map(|shaped| ruler.length(shaped.advance.into())).sum();
        let gaps = self.line.windows(2).filter(|pair| pair[0].start != pair[1].start).count();
        if gaps == 0 { advances } else { advances + gaps as f64 * style.spacing }
    }

    pub fn draw(&mut self, pen: &mut Pen, text: &[u8]) -> Result<(), Stop> {
        let Some(ruler) = self.ruler(pen.style.size) else { return Ok(()) };
        let [height, gap] = self.line_heights(ruler);
        self.with_text(text, |font, text| {
            (0..).zip(lines(text)).try_for_each(|(row, line): (u32, _)| {
                font.shaper.shape(line, None, &mut font.line);
                font.draw_line(pen, ruler, [0.0, f64::from(row) * (height + gap)], usize::MAX)
            })
        })
    }

    /// Wraps text to a width, and draws its first `shown` characters. `along` is the share of a line's spare room
    /// that goes before it. Gives the height of all the lines.
    pub fn draw_box(
        &mut self,
        pen: &mut Pen,
        wrapper: &mut Wrapper,
        text: &[u8],
        [width, along]: [f64; 2],
        shown: usize,
    ) -> Result<f64, Stop> {
        let Some(ruler) = self.ruler(pen.style.size) else { return Ok(0.0) };
        let (text, [height, gap]) = (as_text(text), self.line_heights(ruler));
        let hidden = text.char_indices().nth(shown).map_or(text.len(), |(at, _)| at);
        wrapper.wrap(self, &text, width, pen.style);
        for (row, line) in wrapper.lines.iter().take_while(|line| line.range.start < hidden).enumerate() {
            let spare = width - self.line_width(&text[line.range.clone()], Some(line.is_leftward), pen.style);
            let left = if along > 0.0 { ruler.length(spare * along / ruler.size) } else { 0.0 };
            self.draw_line(pen, ruler, [left, row as f64 * (height + gap)], hidden - line.range.start)?;
        }
        Ok((wrapper.lines.len() as f64 * (height + gap) - gap).max(0.0))
    }

    /// Draws the glyphs of the latest line whose letters start before `end`. `corner` is from the text's top left.
    fn draw_line(&mut self, pen: &mut Pen, ruler: Ruler, corner: Point, end: usize) -> Result<(), Stop> {
        let (camera, main) = (pen.list.camera, &self.shaper.faces[0]);
        let screen_size = nearest_pixel(ruler.size * camera.zoom() + 1e-5);
        if screen_size < 1.0 || !screen_size.is_finite() {
            return Ok(());
        }
        // Snapping the corner first keeps the letters from shifting against each other as the text moves.
        let to_screen = Transform { origin: camera.to_screen(pen.top_left).map(nearest_pixel), ..*camera.transform() };
        let is_pixel_font = main.pixels_to_the_em.is_some();
        let baseline = corner[1] + if is_pixel_font { ruler.length(main.ascent) } else { main.ascent * ruler.size };
        // A zoom would enlarge the rounding of each advance, so there it is spread over the line.
        let stretch = (camera.zoom() != 1.0 && !is_pixel_font).then(|| {
            let advances = self.line.iter().map(|shaped| f64::from(shaped.advance));
            let (whole, exact) =
                advances.fold((0.0, 0.0), |(whole, exact), one| (whole + ruler.length(one), exact + one));
            if exact > 0.0 { whole / exact } else { ruler.size }
        });
        let length = |length: f32| stretch.map_or(ruler.length(length.into()), |stretch| f64::from(length) * stretch);
        let (stored, mut x) = (stored_size(screen_size), corner[0]);
        for (index, shaped) in self.line.iter().enumerate() {
            let [right, down] = if shaped.offset == [0.0; 2] { [0.0; 2] } else { shaped.offset.map(length) };
            let at = to_screen.apply([x + right, baseline + down]);
            // Text that is well off the screen takes no room in the atlas.
            if (shaped.start as usize) < end && pen.list.screen_shows(Bounds::around(at, [2.0 * screen_size; 2])) {
                let face = &self.shaper.faces[usize::from(shaped.face)];
                let (stored, scale) = match face.pixels_to_the_em {
                    Some(pixels) => (pixels, ruler.size * camera.zoom() / f64::from(pixels)),
                    None => (stored, screen_size / f64::from(stored)),
                };
                if let Some(glyph) = self.glyphs.get(face, pen.atlas, shaped, stored)? {
                    pen.list.glyph(glyph, at, scale, face.pixels_to_the_em.is_some(), pen.color)?;
                }
            }
            x += length(shaped.advance);
            if pen.style.spacing != 0.0 && self.line.get(index + 1).is_some_and(|next| next.start != shaped.start) {
                x += pen.style.spacing;
            }
        }
        Ok(())
    }
}

impl DrawList {
    /// `pen` is on the screen, and `scale` is the screen's pixels for each of the glyph's.
    #[inline(always)]
    fn glyph(&mut self, glyph: &Glyph, pen: Point, scale: f64, is_sharp: bool, color: Rgba) -> Result<(), Stop> {
        if scale != 1.0 || !self.camera.is_upright() {
            return self.transformed_glyph(glyph, pen, scale, is_sharp, color);
        }
        let target = glyph.extent.moved(pen.map(nearest_pixel));
        if !self.screen_shows(target) {
            return Ok(());
        }
        self.showing(
            &glyph.picture,
            #[inline(always)]
            |list| list.push_rectangle(target, glyph.uvs, color),
        )
    }

    fn transformed_glyph(
        &mut self,
        &Glyph { picture, extent, .. }: &Glyph,
        pen: Point,
        scale: f64,
        is_sharp: bool,
        color: Rgba,
    ) -> Result<(), Stop> {
        let (source, camera) = (picture.size.bounds(), self.camera);
        let is_level = camera.transform().keeps_axes();
        let turn = Transform { origin: if is_level { pen.map(nearest_pixel) } else { pen }, ..*camera.transform() };
        let to_screen =
            Transform::new([0.0; 2], [-extent.left, -extent.top], 0.0, [scale / camera.zoom(); 2]).then(&turn);
        let smooth = !is_sharp && (scale != 1.0 || !is_level);
        self.placed(&Picture { smooth, ..picture }, source, source, &to_screen, color)
    }
}

/// Bytes that are not UTF-8 become the replacement character.
pub fn as_text(text: &[u8]) -> Cow<'_, str> {
    // The first is much the quicker.
    str::from_utf8(text).map_or_else(|_| String::from_utf8_lossy(text), Cow::Borrowed)
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split('\n').map(|line| line.strip_suffix('\r').unwrap_or(line))
}
