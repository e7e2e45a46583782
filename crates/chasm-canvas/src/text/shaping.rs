//! Turns a line of text into glyphs, from left to right.
//!
//! Shaping takes microseconds, and a game's text changes in every frame. But in most scripts a letter's glyph and
//! advance depend only on the next letter. So each pair is shaped once, and such lines are put together from those.

use std::ops::Range;
use std::rc::Rc;

use ahash::AHashMap;
use rustybuzz::{Direction, UnicodeBuffer};
use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};
use unicode_script::{Script, UnicodeScript};

use super::face::Face;

const SPACES_IN_A_TAB: usize = 4;

/// With more than this many pairs, or glyphs in whole lines, each cache starts afresh.
const KEPT: usize = 1 << 16;

/// Stands for what follows the last letter.
const END: char = '\0';

/// Lengths are for text of size 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shaped {
    /// An index into [`Shaper::faces`].
    pub face: u8,
    pub glyph: u16,
    pub advance: f32,
    /// From the pen, rightwards and downwards.
    pub offset: [f32; 2],
    /// Where its letters start in the line.
    pub start: u32,
}

#[derive(Default)]
pub struct Shaper {
    /// Each letter comes from the first that has it.
    pub faces: Vec<Rc<Face>>,
    /// The first letter's glyph, unless the two do more to each other than kern.
    pairs: AHashMap<u64, Option<Shaped>>,
    /// Those of paragraphs from left to right, and then the others.
    lines: [AHashMap<Box<str>, Box<[Shaped]>>; 2],
    glyphs_in_lines: usize,
}

impl Shaper {
    pub fn new(faces: Vec<Rc<Face>>) -> Shaper {
        Shaper { faces, ..Shaper::default() }
    }

    /// `is_leftward` is the direction of the line's paragraph, if the line may not be all of it.
    pub fn shape(&mut self, line: &str, is_leftward: Option<bool>, glyphs: &mut Vec<Shaped>) {
        glyphs.clear();
        if is_leftward != Some(true) && self.shape_by_pairs(line, glyphs).is_some() {
            return;
        }
        glyphs.clear();
        let is_leftward = is_leftward.unwrap_or_else(|| self::is_leftward(line));
        if let Some(known) = self.lines[usize::from(is_leftward)].get(line) {
            return glyphs.extend_from_slice(known);
        }
        self.shape_whole(line, is_leftward, glyphs);
        self.glyphs_in_lines += line.len() + 1;
        if self.glyphs_in_lines > 4 * KEPT {
            (self.lines, self.glyphs_in_lines) = (Default::default(), line.len());
        }
        self.lines[usize::from(is_leftward)].insert(line.into(), glyphs[..].into());
    }

    fn shape_by_pairs(&mut self, line: &str, glyphs: &mut Vec<Shaped>) -> Option<()> {
        let mut letters = line.char_indices();
        let mut current = letters.next();
        while let Some((start, letter)) = current {
            current = letters.next();
            let shaped = self.pair(letter, current.map_or(END, |next| next.1))?;
            glyphs.push(Shaped { start: start as u32, ..shaped });
        }
        Some(())
    }

    #[inline]
    fn pair(&mut self, first: char, second: char) -> Option<Shaped> {
        let key = u64::from(first) << 32 | u64::from(second);
        self.pairs.get(&key).copied().unwrap_or_else(|| {
            let shaped = self.shape_pair(first, second);
            if self.pairs.len() == KEPT {
                self.pairs.clear();
            }
            *self.pairs.entry(key).or_insert(shaped)
        })
    }

    #[cold]
    fn shape_pair(&mut self, first: char, second: char) -> Option<Shaped> {
        if !stands_alone(first) {
            return None;
        }
        let mut glyphs = Vec::new();
        self.shape_whole(String::from_iter([first, second]).trim_end_matches(END), false, &mut glyphs);
        if second == END {
            return <[Shaped; 1]>::try_from(glyphs).ok().map(|[only]| only);
        }
        let ([left, right], own) = (glyphs.try_into().ok()?, [self.pair(first, END)?, self.pair(second, END)?]);
        // An old kerning table moves the second letter by half of the amount.
        let [moved, raised] = [0, 1].map(|axis| right.offset[axis] - own[1].offset[axis]);
        let only_kerns = (left.face, left.glyph, left.offset) == (own[0].face, own[0].glyph, own[0].offset)
            && (right.face, right.glyph, raised) == (own[1].face, own[1].glyph, 0.0)
            && (right.advance - moved - own[1].advance).abs() < 1e-6;
        only_kerns.then_some(Shaped { advance: left.advance + moved, ..left })
    }

    fn shape_whole(&self, line: &str, is_leftward: bool, glyphs: &mut Vec<Shaped>) {
        if line.is_empty() {
            return;
        }
        let bidi = ParagraphBidiInfo::new(line, Some(if is_leftward { Level::rtl() } else { Level::ltr() }));
        let (levels, runs) = bidi.visual_runs(0..line.len());
        for run in runs {
            let (is_leftward, mut pieces) = (levels[run.start].is_rtl(), self.pieces(line, run));
            if is_leftward {
                pieces.reverse();
            }
            pieces.into_iter().for_each(|(face, piece)| self.shape_piece(line, piece, face, is_leftward, glyphs));
        }
    }

    /// Divides a run where the face or the script changes. A letter and its marks stay together.
    fn pieces(&self, line: &str, run: Range<usize>) -> Vec<(usize, Range<usize>)> {
        let (mut pieces, mut script) = (Vec::<(usize, Range<usize>)>::new(), None);
        let mut letters = line[run.clone()].char_indices().map(|(at, letter)| (run.start + at, letter)).peekable();
        while let Some((start, base)) = letters.next() {
            while letters.next_if(|next| is_attached(next.1)).is_some() {}
            let end = letters.peek().map_or(run.end, |next| next.0);
            let base = if base.is_control() { ' ' } else { base };
            let marks = || line[start..end].chars().skip(1).filter(|&mark| bidi_class(mark) == BidiClass::NSM);
            let with_marks = self.faces.iter().position(|face| face.has(base) && marks().all(|mark| face.has(mark)));
            let face = with_marks
                .or_else(|| self.faces.iter().position(|face| face.has(base)))
                .unwrap_or(self.faces.len() - 1);
            let own = Some(base.script()).filter(|own| !matches!(own, Script::Common | Script::Inherited));
            match pieces.last_mut() {
                Some(piece) if piece.0 == face && (own.is_none() || script.is_none() || own == script) => {
                    (piece.1.end, script) = (end, own.or(script));
                }
                _ => {
                    pieces.push((face, start..end));
                    script = own;
                }
            }
        }
        pieces
    }

    fn shape_piece(&self, line: &str, piece: Range<usize>, face: usize, is_leftward: bool, glyphs: &mut Vec<Shaped>) {
        let mut buffer = UnicodeBuffer::new();
        for (at, letter) in line[piece.clone()].char_indices() {
            let (letter, count) =
                if letter == '\t' { (' ', SPACES_IN_A_TAB) } else { (letter, usize::from(!letter.is_control())) };
            (0..count).for_each(|_| buffer.add(letter, (piece.start + at) as u32));
        }
        // Joined letters reach across a change of face.
        buffer.set_pre_context(&line[..piece.start]);
        buffer.set_post_context(&line[piece.end..]);
        buffer.set_direction(if is_leftward { Direction::RightToLeft } else { Direction::LeftToRight });
        let (shaped, units) = (self.faces[face].shape(buffer), self.faces[face].units);
        glyphs.extend(shaped.glyph_infos().iter().zip(shaped.glyph_positions()).map(|(glyph, place)| Shaped {
            face: face as u8,
            glyph: glyph.glyph_id as u16,
            advance: place.x_advance as f32 / units,
            offset: [place.x_offset as f32 / units, -(place.y_offset as f32) / units],
            start: glyph.cluster,
        }));
    }
}

/// Whether a paragraph runs from right to left.
pub fn is_leftward(paragraph: &str) -> bool {
    !paragraph.is_ascii() && unicode_bidi::get_base_direction(paragraph) == unicode_bidi::Direction::Rtl
}

/// Whether it is a mark or a joiner, which belongs to the letter before it.
pub fn is_attached(letter: char) -> bool {
    !letter.is_control() && matches!(bidi_class(letter), BidiClass::NSM | BidiClass::BN)
}

/// Whether it runs from left to right, and neither joins nor is reordered.
fn stands_alone(letter: char) -> bool {
    use BidiClass::{CS, EN, ES, ET, L, ON, WS};
    use Script::{Common, Cyrillic, Greek, Han, Hiragana, Katakana, Latin};
    let is_syllable = ('\u{ac00}'..='\u{d7a3}').contains(&letter);
    (is_syllable || matches!(letter.script(), Common | Latin | Greek | Cyrillic | Han | Hiragana | Katakana))
        && matches!(bidi_class(letter), L | EN | ES | ET | CS | WS | ON)
        && !letter.is_control()
}
