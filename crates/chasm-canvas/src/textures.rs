//! The textures that a script or a map has loaded, by handle.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use chasm_runtime::Assets;

use crate::atlas::Region;
use crate::decode::decode;
use crate::{Canvas, Image, Picture, Size};

/// A handle's low bits count slots from 1. The others count the slot's earlier textures, so that a handle that has
/// been unloaded never shows another picture.
const SLOT_BITS: u32 = 16;

const MAX_TEXTURES: usize = (1 << SLOT_BITS) - 1;

#[derive(Default)]
pub struct Textures {
    slots: Vec<Option<Texture>>,
    /// The next handle of each empty slot.
    free_handles: Vec<i64>,
    /// One for each transparent colour that the file was loaded with.
    by_path: BTreeMap<PathBuf, Vec<i64>>,
    pub frame: u64,
}

struct Texture {
    handle: i64,
    region: Region,
    /// The latest frame whose quads may refer to the region.
    drawn_in: Cell<Option<u64>>,
    path: Option<PathBuf>,
    transparent: Option<[u8; 3]>,
}

impl Textures {
    #[inline]
    fn get(&self, handle: i64) -> Option<&Texture> {
        self.slots.get(slot(handle))?.as_ref().filter(|texture| texture.handle == handle)
    }

    fn get_mut(&mut self, handle: i64) -> Option<&mut Texture> {
        self.slots.get_mut(slot(handle))?.as_mut().filter(|texture| texture.handle == handle)
    }

    #[inline]
    pub fn picture(&self, handle: i64) -> Option<&Picture> {
        let texture = self.get(handle)?;
        texture.drawn_in.set(Some(self.frame));
        Some(&texture.region.picture)
    }

    fn loaded_from(&self, path: &Path) -> impl Iterator<Item = &Texture> {
        self.by_path.get(path).into_iter().flatten().filter_map(|&handle| self.get(handle))
    }
}

#[inline]
fn slot(handle: i64) -> usize {
    (handle as usize & MAX_TEXTURES).wrapping_sub(1)
}

impl Canvas {
    /// The handle of the texture at a located path, which is read only if it is not loaded yet.
    pub fn load_texture(&mut self, path: &Path, transparent: Option<[u8; 3]>) -> Result<i64, String> {
        self.load_map_texture(path, transparent, None)
    }

    /// The same for a map's image. If the map holds the picture's bytes, the path is only a name for them.
    pub fn load_map_texture(
        &mut self,
        path: &Path,
        transparent: Option<[u8; 3]>,
        embedded: Option<&[u8]>,
    ) -> Result<i64, String> {
        if let Some(texture) = self.textures.loaded_from(path).find(|texture| texture.transparent == transparent) {
            return Ok(texture.handle);
        }
        let image = embedded.map_or_else(|| read(&self.assets, path, transparent), |bytes| decode(bytes, transparent));
        let added = image.and_then(|image| self.add(&image, Some(path), transparent));
        let handle = added.map_err(|cause| cannot_load(path, &cause))?;
        self.textures.by_path.entry(path.to_owned()).or_default().push(handle);
        Ok(handle)
    }

    /// The handle of a new texture. The image has at least one pixel.
    pub fn add_texture(&mut self, image: &Image) -> Result<i64, String> {
        self.add(image, None, None)
    }

    /// What to draw a texture with during this frame, unless the handle is not a loaded texture's. It is quick.
    #[inline]
    pub fn picture(&self, handle: i64) -> Option<Picture> {
        self.textures.picture(handle).copied()
    }

    pub fn texture_size(&self, handle: i64) -> Option<Size> {
        Some(self.textures.get(handle)?.region.picture.size)
    }

    /// A texture that was made from colours has none.
    pub fn texture_path(&self, handle: i64) -> Option<&Path> {
        self.textures.get(handle)?.path.as_deref()
    }

    pub(crate) fn set_texture_smooth(&mut self, handle: i64, smooth: bool) {
        if let Some(texture) = self.textures.get_mut(handle) {
            texture.region.picture.smooth = smooth;
        }
    }

    pub(crate) fn unload_texture(&mut self, handle: i64) {
        let textures = &mut self.textures;
        let found = textures.slots.get_mut(slot(handle)).and_then(|slot| slot.take_if(|found| found.handle == handle));
        let Some(texture) = found else { return };
        textures.free_handles.push(handle + (1 << SLOT_BITS));
        if let Some(path) = &texture.path
            && let Some(handles) = textures.by_path.get_mut(path)
        {
            handles.retain(|&other| other != handle);
        }
        if texture.drawn_in.get() == Some(textures.frame) {
            self.atlas.retire(texture.region);
        } else {
            self.atlas.free(texture.region);
        }
    }

    /// Says whether any texture comes from that file.
    pub(crate) fn reload_textures(&mut self, path: &Path) -> Result<bool, String> {
        let handles = self.textures.by_path.get(path).cloned().unwrap_or_default();
        for &handle in &handles {
            let Some(texture) = self.textures.get_mut(handle) else { continue };
            let added = read(&self.assets, path, texture.transparent).and_then(|image| self.atlas.add(&image));
            let mut region = added.map_err(|cause| cannot_load(path, &cause))?;
            region.picture.smooth = texture.region.picture.smooth;
            self.atlas.retire(std::mem::replace(&mut texture.region, region));
        }
        Ok(!handles.is_empty())
    }

    fn add(&mut self, image: &Image, path: Option<&Path>, transparent: Option<[u8; 3]>) -> Result<i64, String> {
        let Textures { slots, free_handles, .. } = &mut self.textures;
        if slots.len() - free_handles.len() == MAX_TEXTURES {
            return Err(format!("at most {MAX_TEXTURES} textures can be loaded at a time"));
        }
        let region = self.atlas.add(image)?;
        let handle = free_handles.pop().unwrap_or_else(|| {
            slots.push(None);
            slots.len() as i64
        });
        let path = path.map(Path::to_owned);
        slots[slot(handle)] = Some(Texture { handle, region, drawn_in: Cell::new(None), path, transparent });
        Ok(handle)
    }
}

fn read(assets: &Assets, path: &Path, transparent: Option<[u8; 3]>) -> Result<Image, String> {
    decode(&assets.read(path).map_err(|error| error.to_string())?, transparent)
}

fn cannot_load(path: &Path, cause: &str) -> String {
    format!("cannot load the texture {}: {cause}", path.display())
}
