//! The built-in fonts, and those that a script has loaded.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ab_glyph::{Font as _, FontArc};
use chasm_runtime::Assets;

use crate::atlas::Atlas;
use crate::text::Font;

#[derive(Default)]
pub struct Fonts {
    default: Option<Font>,
    monospaced: Option<Font>,
    /// By handle.
    loaded: BTreeMap<i64, (PathBuf, Font)>,
}

impl Fonts {
    /// The default for 0, or any other number that is not a font's handle.
    pub fn get(&mut self, handle: i64) -> &mut Font {
        match self.loaded.get_mut(&handle) {
            Some((_, font)) => font,
            None => self.default.get_or_insert_with(|| Font::new(built_in(dejavu::sans::regular()), None)),
        }
    }

    pub fn monospaced(&mut self) -> &mut Font {
        self.monospaced.get_or_insert_with(|| Font::new(built_in(dejavu::sans_mono::regular()), None))
    }

    pub fn load(&mut self, assets: &Assets, path: PathBuf) -> Result<i64, String> {
        if let Some((&handle, _)) = self.loaded.iter().find(|(_, (loaded, _))| *loaded == path) {
            return Ok(handle);
        }
        let font = read(assets, &path)?;
        let is_taken = |handle| self.loaded.contains_key(&handle);
        let handle = assets.fingerprint("font", &path).free_handle(self.loaded.len(), is_taken);
        self.loaded.insert(handle, (path, font));
        Ok(handle)
    }

    /// Says whether a font comes from that file.
    pub fn reload(&mut self, assets: &Assets, path: &Path, atlas: &mut Atlas) -> Result<bool, String> {
        let Some((_, font)) = self.loaded.values_mut().find(|(loaded, _)| loaded == path) else { return Ok(false) };
        std::mem::replace(font, read(assets, path)?).glyphs.forget(atlas);
        Ok(true)
    }

    /// What the loaded files take.
    pub fn bytes(&self) -> usize {
        self.loaded.values().map(|(_, font)| font.file_bytes()).sum()
    }

    pub fn make_room(&mut self, atlas: &mut Atlas) {
        let loaded = self.loaded.values_mut().map(|(_, font)| font);
        loaded.chain(&mut self.default).chain(&mut self.monospaced).for_each(|font| font.glyphs.make_room(atlas));
    }
}

fn built_in(bytes: &'static [u8]) -> FontArc {
    FontArc::try_from_slice(bytes).expect("the built-in fonts are valid")
}

fn read(assets: &Assets, path: &Path) -> Result<Font, String> {
    let cannot = |cause: &str| format!("cannot load the font {}: {cause}", path.display());
    let bytes = assets.read(path).map_err(|error| cannot(&error.to_string()))?;
    let face = FontArc::try_from_vec(bytes).ok().filter(|face| face.height_unscaled() > 0.0);
    let face = face.ok_or_else(|| cannot("it is not a TrueType or OpenType font, or it is damaged"))?;
    Ok(Font::new(face, Some(built_in(dejavu::sans::regular()))))
}
