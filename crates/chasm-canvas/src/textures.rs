//! The textures that a script or a map has loaded, by handle.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::hash::BuildHasherDefault;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use crate::atlas::{Picture, Region};

/// A hint has 16 bits.
pub const MAX_TEXTURES: usize = u16::MAX as usize;
const HINTS: usize = 1024;

/// A handle follows from the texture's path or pixels, so a stale or saved one never shows another picture.
#[derive(Clone, Default)]
pub struct Textures {
    pub by_handle: IndexMap<i64, Texture, BuildHasherDefault<ahash::AHasher>>,
    hints: Hints,
    /// One for each way in which the file was read.
    pub by_path: BTreeMap<PathBuf, Vec<i64>>,
    pub frame: u64,
    editions: u64,
}

/// By a handle's low bits, the index at which it was last found. Checking that spares each sprite a search.
#[derive(Clone)]
struct Hints([Cell<u16>; HINTS]);

impl Default for Hints {
    fn default() -> Self {
        Hints([const { Cell::new(0) }; HINTS])
    }
}

#[derive(Clone)]
pub struct Texture {
    pub region: Region,
    /// The latest frame whose quads may refer to the region.
    pub drawn_in: Cell<Option<u64>>,
    /// 0 until its pixels change.
    pub edition: u64,
    pub path: Option<PathBuf>,
    pub reading: Reading,
}

/// What is made of a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    /// Its first picture, with a colour that becomes transparent.
    Picture(Option<[u8; 3]>),
    /// All the frames of an Aseprite file.
    Frames,
}

impl Textures {
    #[inline]
    pub fn get(&self, handle: i64) -> Option<&Texture> {
        let hint = &self.hints.0[handle as usize % HINTS];
        match self.by_handle.get_index(hint.get().into()) {
            Some((&found, texture)) if found == handle => Some(texture),
            _ => self.search(handle, hint),
        }
    }

    #[cold]
    #[inline(never)]
    fn search(&self, handle: i64, hint: &Cell<u16>) -> Option<&Texture> {
        let (index, _, texture) = self.by_handle.get_full(&handle)?;
        hint.set(index as u16);
        Some(texture)
    }

    #[inline]
    pub fn picture(&self, handle: i64) -> Option<&Picture> {
        let texture = self.get(handle)?;
        texture.drawn_in.set(Some(self.frame));
        Some(&texture.region.picture)
    }

    pub fn note_change(&mut self, handle: i64) {
        self.editions += 1;
        self.by_handle.entry(handle).and_modify(|texture| texture.edition = self.editions);
    }

    pub fn loaded_from(&self, path: &Path, reading: Reading) -> Option<i64> {
        self.by_path.get(path)?.iter().copied().find(|handle| self.by_handle[handle].reading == reading)
    }
}
