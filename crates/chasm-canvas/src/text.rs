//! Lays text out. Sizes, advances and positions are whole pixels, which keeps letters sharp and evenly spaced.

use std::cell::RefCell;

use ab_glyph::{Font as _, FontArc};
use ahash::AHashMap;
use chasm_runtime::Stop;

use crate::atlas::Atlas;
use crate::glyphs::{Glyph, Glyphs, stored_size};
use crate::{Bounds, DrawList, Flips, Picture, Point, Rgba, Transform, nearest_pixel};

/// Pixels between lines, as in raylib.
const LINE_GAP: f64 = 2.0;

const SPACES_IN_A_TAB: f64 = 4.0;

/// Smaller text is only readable through a zoom, and rounding to the world's pixels would wreck it.
const SMALLEST_ROUNDED: f64 = 6.0;

pub struct Font {
    faces: Faces,
    pub glyphs: Glyphs,
}

struct Faces {
    main: FontArc,
    /// For the letters that the main face lacks.
    fallback: Option<FontArc>,
    /// What [`Faces::look_up`] gives for each ASCII letter, since searching a font takes longer than drawing from it.
    ascii: Vec<(bool, f32)>,
    /// The same for each other letter that has been met.
    others: RefCell<AHashMap<char, (bool, f32)>>,
}

#[derive(Clone, Copy)]
pub struct Style {
    /// The height of a line, from the top of its tallest letters to the bottom of its lowest.
    pub size: f64,
    /// Added between letters.
    pub spacing: f64,
}

impl Font {
    pub fn file_bytes(&self) -> usize {
        self.faces.main.font_data().len()
    }

    pub fn new(main: FontArc, fallback: Option<FontArc>) -> Font {
        let mut faces = Faces { main, fallback, ascii: Vec::new(), others: RefCell::default() };
        faces.ascii = ('\0'..='~').map(|letter| faces.look_up(letter)).collect();
        Font { faces, glyphs: Glyphs::default() }
    }

    /// The width of the widest line.
    pub fn measure(&self, text: &[u8], style: Style) -> f64 {
        let Some(size) = layout_size(style.size) else { return 0.0 };
        let width = |line| {
            let advances = self.faces.letters(line, size).map(|(_, _, advance)| rounded(advance, size));
            advances.reduce(|width, advance| width + style.spacing + advance).unwrap_or(0.0)
        };
        lines(text).map(width).fold(0.0, f64::max)
    }

    pub fn draw(
        &mut self,
        draw_list: &mut DrawList,
        atlas: &mut Atlas,
        text: &[u8],
        top_left: Point,
        style: Style,
        color: Rgba,
    ) -> Result<(), Stop> {
        let Some(size) = layout_size(style.size) else { return Ok(()) };
        let zoom = draw_list.camera.zoom();
        let screen_size = (size * zoom).round();
        if screen_size < 1.0 || !screen_size.is_finite() {
            return Ok(());
        }
        let stored = stored_size(screen_size);
        // Snapping the corner first keeps the letters from shifting against each other as the text moves.
        let origin = draw_list.camera.to_screen(top_left).map(nearest_pixel);
        let to_screen = Transform { origin, ..*draw_list.camera.transform() };
        let main = &self.faces.main;
        let mut baseline = f64::from(main.ascent_unscaled() / main.height_unscaled()) * size;
        for line in lines(text) {
            // A zoom would enlarge the rounding of each advance, so there it is spread over the line.
            let stretch = (zoom != 1.0).then(|| self.faces.rounding_factor(line, size));
            let mut x = 0.0;
            for (letter, face, advance) in self.faces.letters(line, size) {
                let pen = to_screen.apply([x, baseline]);
                // Text that is well off the screen takes no room in the atlas.
                if draw_list.screen_shows(Bounds::around(pen, [2.0 * screen_size; 2]))
                    && let Some(glyph) = self.glyphs.get(face, atlas, letter, stored)?
                {
                    draw_list.glyph(glyph, pen, screen_size / f64::from(stored), color)?;
                }
                x += stretch.map_or(rounded(advance, size), |stretch| advance * stretch) + style.spacing;
            }
            baseline += size + if size < SMALLEST_ROUNDED { size / SMALLEST_ROUNDED * LINE_GAP } else { LINE_GAP };
        }
        Ok(())
    }
}

impl Faces {
    /// Each letter of a line, the face that has it, and exactly how far it moves the pen.
    fn letters(&self, line: &[u8], size: f64) -> impl Iterator<Item = (char, &FontArc, f64)> {
        characters(line).filter(|&letter| letter == '\t' || !letter.is_control()).map(move |letter| {
            let (letter, count) = if letter == '\t' { (' ', SPACES_IN_A_TAB) } else { (letter, 1.0) };
            let other = || *self.others.borrow_mut().entry(letter).or_insert_with(|| self.look_up(letter));
            let (is_fallback, advance) = self.ascii.get(letter as usize).copied().unwrap_or_else(other);
            let advance = f64::from(advance) * size;
            (letter, self.face(is_fallback), if count == 1.0 { advance } else { rounded(advance, size) * count })
        })
    }

    /// Whether the letter comes from the fallback, and its advance at size 1.
    fn look_up(&self, letter: char) -> (bool, f32) {
        let is_missing = self.main.glyph_id(letter).0 == 0;
        let face = self.face(is_missing);
        (is_missing, face.h_advance_unscaled(face.glyph_id(letter)) / face.height_unscaled())
    }

    fn face(&self, is_fallback: bool) -> &FontArc {
        self.fallback.as_ref().filter(|_| is_fallback).unwrap_or(&self.main)
    }

    /// How many times wider rounding its advances makes a line.
    fn rounding_factor(&self, line: &[u8], size: f64) -> f64 {
        let add = |(whole, exact), (_, _, advance)| (whole + rounded(advance, size), exact + advance);
        let (whole, exact) = self.letters(line, size).fold((0.0, 0.0), add);
        if exact > 0.0 { whole / exact } else { 1.0 }
    }
}

impl DrawList {
    /// `pen` is on the screen, and `scale` is the screen's pixels for each of the glyph's.
    fn glyph(&mut self, Glyph { picture, extent }: Glyph, pen: Point, scale: f64, color: Rgba) -> Result<(), Stop> {
        let (source, camera) = (picture.size.bounds(), self.camera);
        let is_level = camera.transform().keeps_axes();
        let pen = if is_level { pen.map(nearest_pixel) } else { pen };
        if scale == 1.0 && camera.is_upright() {
            return self.tile(&picture, source, extent.moved(pen), Flips::default(), color);
        }
        let turn = Transform { origin: pen, ..*camera.transform() };
        let to_screen =
            Transform::new([0.0; 2], [-extent.left, -extent.top], 0.0, [scale / camera.zoom(); 2]).then(&turn);
        self.placed(&Picture { smooth: scale != 1.0 || !is_level, ..picture }, source, source, &to_screen, color)
    }
}

/// Bytes that are not UTF-8 become the replacement character.
pub fn characters(text: &[u8]) -> impl Iterator<Item = char> {
    text.utf8_chunks().flat_map(|chunk| {
        chunk.valid().chars().chain((!chunk.invalid().is_empty()).then_some(char::REPLACEMENT_CHARACTER))
    })
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n')
}

/// A length in text of that size.
fn rounded(length: f64, size: f64) -> f64 {
    if size < SMALLEST_ROUNDED { length } else { nearest_pixel(length) }
}

fn layout_size(size: f64) -> Option<f64> {
    (size > 0.0 && size.is_finite()).then(|| if size < SMALLEST_ROUNDED { size } else { size.round() })
}
