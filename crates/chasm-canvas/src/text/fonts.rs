//! The built-in fonts, and those that a script has loaded.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use chasm_runtime::Assets;

use super::{Face, Font, Glyphs};
use crate::atlas::Atlas;

const MAX_FALLBACKS: usize = 16;

#[derive(Default)]
pub struct Fonts {
    /// By handle.
    loaded: BTreeMap<i64, (PathBuf, Rc<Face>)>,
    built_in: OnceCell<Rc<Face>>,
    /// By handle, where 0 is the built-in font.
    fallbacks: BTreeMap<i64, Vec<i64>>,
    /// The same. Each is made when it is first used.
    ready: BTreeMap<i64, Font>,
    monospaced: Option<Font>,
}

/// The fonts as they once were. It goes with the atlas of that time, where their letters are.
pub struct FontsCopy {
    loaded: BTreeMap<i64, (PathBuf, Rc<Face>)>,
    fallbacks: BTreeMap<i64, Vec<i64>>,
    glyphs: BTreeMap<i64, Glyphs>,
    monospaced: Option<Glyphs>,
}

impl FontsCopy {
    pub fn bytes(&self) -> usize {
        self.glyphs.values().chain(&self.monospaced).map(Glyphs::bytes).sum()
    }
}

impl Fonts {
    pub fn copy(&self) -> FontsCopy {
        FontsCopy {
            loaded: self.loaded.clone(),
            fallbacks: self.fallbacks.clone(),
            glyphs: self.ready.iter().map(|(&handle, font)| (handle, font.glyphs.clone())).collect(),
            monospaced: self.monospaced.as_ref().map(|font| font.glyphs.clone()),
        }
    }

    pub fn restore(&mut self, copy: &FontsCopy) {
        let faces =
            |loaded: &BTreeMap<i64, (PathBuf, Rc<Face>)>| Vec::from_iter(loaded.values().map(|one| Rc::as_ptr(&one.1)));
        let are_same = faces(&self.loaded) == faces(&copy.loaded) && self.fallbacks == copy.fallbacks;
        self.ready.retain(|handle, _| are_same && copy.glyphs.contains_key(handle));
        (self.loaded, self.fallbacks) = (copy.loaded.clone(), copy.fallbacks.clone());
        copy.glyphs.iter().for_each(|(&handle, glyphs)| self.get(handle).glyphs = glyphs.clone());
        match &copy.monospaced {
            Some(glyphs) => self.monospaced().glyphs = glyphs.clone(),
            None => self.monospaced.iter_mut().for_each(|font| font.glyphs = Glyphs::default()),
        }
    }

    /// The default for 0, or any other number that is not a font's handle.
    pub fn get(&mut self, handle: i64) -> &mut Font {
        let handle = self.known(handle);
        self.ready.entry(handle).or_insert_with(|| {
            let built_in = || self.built_in.get_or_init(|| built_in(dejavu::sans::regular()));
            let fallbacks = self.fallbacks.get(&handle).into_iter().flatten().copied();
            let handles = [handle].into_iter().chain(fallbacks).chain((handle != 0).then_some(0));
            Font::new(
                handles.map(|one| self.loaded.get(&one).map_or_else(built_in, |loaded| &loaded.1).clone()).collect(),
            )
        })
    }

    fn known(&self, handle: i64) -> i64 {
        if self.loaded.contains_key(&handle) { handle } else { 0 }
    }

    pub fn monospaced(&mut self) -> &mut Font {
        self.monospaced.get_or_insert_with(|| Font::new(vec![built_in(dejavu::sans_mono::regular())]))
    }

    pub fn load(&mut self, assets: &Assets, path: PathBuf, pixels_to_the_em: Option<u16>) -> Result<i64, String> {
        let is_it = |(loaded, face): &(PathBuf, Rc<Face>)| *loaded == path && face.pixels_to_the_em == pixels_to_the_em;
        if let Some((&handle, _)) = self.loaded.iter().find(|(_, loaded)| is_it(loaded)) {
            return Ok(handle);
        }
        let (face, fingerprint) = (read(assets, &path, pixels_to_the_em)?, assets.fingerprint("font", &path));
        let fingerprint = pixels_to_the_em.map_or(fingerprint, |pixels| fingerprint.and([pixels.to_le_bytes()]));
        let handle = fingerprint.free_handle(self.loaded.len(), |handle| self.loaded.contains_key(&handle));
        self.loaded.insert(handle, (path, face));
        Ok(handle)
    }

    pub fn add_fallback(&mut self, font: i64, fallback: i64, atlas: &mut Atlas) -> Result<(), String> {
        if let Some(unknown) = [font, fallback].into_iter().find(|&handle| handle != self.known(handle)) {
            return Err(format!("{unknown} is not the handle of a font"));
        }
        let fallbacks = self.fallbacks.entry(font).or_default();
        if fallback == font || fallbacks.contains(&fallback) {
            return Ok(());
        }
        if fallbacks.len() == MAX_FALLBACKS {
            return Err(format!("a font may have {MAX_FALLBACKS} fallbacks"));
        }
        fallbacks.push(fallback);
        self.ready.remove(&font).iter_mut().for_each(|old| old.glyphs.forget(atlas));
        Ok(())
    }

    /// Says whether a font comes from that file.
    pub fn reload(&mut self, assets: &Assets, path: &Path, atlas: &mut Atlas) -> Result<bool, String> {
        let mut is_any = false;
        for (_, face) in self.loaded.values_mut().filter(|(loaded, _)| loaded == path) {
            (*face, is_any) = (read(assets, path, face.pixels_to_the_em)?, true);
            std::mem::take(&mut self.ready).values_mut().for_each(|old| old.glyphs.forget(atlas));
        }
        Ok(is_any)
    }

    /// What the loaded files take.
    pub fn bytes(&self) -> usize {
        self.loaded.values().map(|(_, face)| face.bytes()).sum()
    }

    pub fn make_room(&mut self, atlas: &mut Atlas) {
        self.ready.values_mut().chain(&mut self.monospaced).for_each(|font| font.glyphs.make_room(atlas));
    }
}

fn built_in(bytes: &'static [u8]) -> Rc<Face> {
    Face::new(bytes.into(), None).expect("the built-in fonts are valid").into()
}

fn read(assets: &Assets, path: &Path, pixels_to_the_em: Option<u16>) -> Result<Rc<Face>, String> {
    let cannot = |cause: &str| format!("cannot load the font {}: {cause}", path.display());
    let bytes = assets.read(path).map_err(|error| cannot(&error.to_string()))?;
    let face = Face::new(bytes.into(), pixels_to_the_em).map(Rc::new);
    face.ok_or_else(|| cannot("it is not a TrueType or OpenType font, or it is damaged"))
}
