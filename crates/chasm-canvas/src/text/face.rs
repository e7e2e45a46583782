//! One font file: its outlines, its measures and its rules for shaping.

use std::borrow::Cow;
use std::cell::RefCell;

use ab_glyph::{Font as _, FontRef};
use rustybuzz::ttf_parser::Tag;
use rustybuzz::{Direction, Feature, GlyphBuffer, Script, ShapePlan, UnicodeBuffer, script};

struct Tables<'a> {
    outlines: FontRef<'a>,
    shaper: rustybuzz::Face<'a>,
}

self_cell::self_cell! {
    struct File {
        owner: Cow<'static, [u8]>,
        #[not_covariant]
        dependent: Tables,
    }
}

pub struct Face {
    file: File,
    /// For a pixel font, how many of its pixels the em has.
    pub pixels_to_the_em: Option<u16>,
    /// The font's units in text of size 1.
    pub units: f32,
    /// In text of size 1.
    pub ascent: f64,
    pub height: f64,
    plans: RefCell<Vec<((Direction, Script), ShapePlan)>>,
}

impl Face {
    pub fn new(bytes: Cow<'static, [u8]>, pixels_to_the_em: Option<u16>) -> Option<Face> {
        let file = File::try_new(bytes, |bytes| {
            let (outlines, shaper) = (FontRef::try_from_slice(bytes).ok(), rustybuzz::Face::from_slice(bytes, 0));
            outlines.zip(shaper).map(|(outlines, shaper)| Tables { outlines, shaper }).ok_or(())
        });
        let file = file.ok()?;
        let (em, ascent, height) = file.with_dependent(|_, Tables { outlines, .. }| {
            (outlines.units_per_em(), outlines.ascent_unscaled(), outlines.height_unscaled())
        });
        let units = if pixels_to_the_em.is_some() { em? } else { height };
        let [ascent, height] = [ascent, height].map(|length| f64::from(length / units));
        (height > 0.0).then(|| Face { file, pixels_to_the_em, units, ascent, height, plans: RefCell::default() })
    }

    pub fn bytes(&self) -> usize {
        self.file.borrow_owner().len()
    }

    pub fn has(&self, letter: char) -> bool {
        self.file.with_dependent(|_, tables| tables.outlines.glyph_id(letter).0 != 0)
    }

    pub fn outline(&self, glyph: u16, size: u16) -> Option<ab_glyph::OutlinedGlyph> {
        let glyph = ab_glyph::GlyphId(glyph).with_scale(f32::from(size) * self.height as f32);
        self.file.with_dependent(|_, tables| tables.outlines.outline_glyph(glyph))
    }

    /// The buffer has its direction, and letters of one script.
    pub fn shape(&self, mut buffer: UnicodeBuffer) -> GlyphBuffer {
        buffer.guess_segment_properties();
        // Digits and punctuation alone are kerned as they are among Latin letters.
        if buffer.script() == script::UNKNOWN {
            buffer.set_script(script::LATIN);
        }
        let (key @ (direction, script), mut plans) = ((buffer.direction(), buffer.script()), self.plans.borrow_mut());
        self.file.with_dependent(|_, Tables { shaper, .. }| {
            let index = plans.iter().position(|known| known.0 == key).unwrap_or_else(|| {
                // A ligature such as "fi" could be neither spaced out nor shown a letter at a time.
                let plain = [Feature::new(Tag::from_bytes(b"liga"), 0, ..)];
                let features = if script == script::LATIN { &plain[..] } else { &[] };
                plans.push((key, ShapePlan::new(shaper, direction, Some(script), None, features)));
                plans.len() - 1
            });
            rustybuzz::shape_with_plan(shaper, &plans[index].1, buffer)
        })
    }
}
