//! Brings textures into the atlas and takes them out again.

use std::cell::Cell;
use std::path::Path;

use chasm_runtime::{Assets, Fingerprint};

use crate::atlas::{Atlas, Region};
use crate::decode::decode;
use crate::textures::{MAX_TEXTURES, Reading, Texture};
use crate::{Canvas, Image, Picture, Size};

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
        self.load(path, Reading::Picture(transparent), embedded)
    }

    pub(crate) fn load(&mut self, path: &Path, reading: Reading, bytes: Option<&[u8]>) -> Result<i64, String> {
        if let Some(handle) = self.textures.loaded_from(path, reading) {
            return Ok(handle);
        }
        let image = bytes.map_or_else(|| read(&self.assets, path, reading), |bytes| image_in(bytes, reading));
        let fingerprint = match reading {
            Reading::Picture(transparent) => self.assets.fingerprint("texture", path).and(transparent),
            Reading::Frames => self.assets.fingerprint("frames", path),
        };
        let added = image.and_then(|image| self.add(|atlas| atlas.add(&image), fingerprint, Some(path), reading));
        let handle = added.map_err(|cause| cannot_load(path, &cause))?;
        self.textures.by_path.entry(path.to_owned()).or_default().push(handle);
        Ok(handle)
    }

    /// The handle of a new texture. The image has at least one pixel.
    pub fn add_texture(&mut self, image: &Image) -> Result<i64, String> {
        let fingerprint = Fingerprint::of("pixels").and([&image.size.width.to_le_bytes(), image.pixels.as_flattened()]);
        self.add(|atlas| atlas.add(image), fingerprint, None, Reading::Picture(None))
    }

    pub(crate) fn add_canvas(&mut self, size: Size) -> Result<i64, String> {
        let fingerprint = Fingerprint::of("canvas").and([size.width, size.height].map(u32::to_le_bytes));
        let handle = self.add(|atlas| atlas.add_canvas(size), fingerprint, None, Reading::Picture(None))?;
        let mut list = self.passes.new_list(size);
        list.clear([0; 4]);
        // It cannot fail, since nothing reads the page.
        _ = self.queue_pass(handle, list);
        Ok(handle)
    }

    /// Gives a texture another place. The old one holds until the frame ends.
    pub(crate) fn move_texture(&mut self, handle: i64, mut region: Region) {
        let Some(texture) = self.textures.by_handle.get_mut(&handle) else { return };
        region.picture.smooth = texture.region.picture.smooth;
        texture.drawn_in.set(None);
        self.atlas.retire(std::mem::replace(&mut texture.region, region));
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
        if let Some(texture) = self.textures.by_handle.get_mut(&handle) {
            texture.region.picture.smooth = smooth;
        }
    }

    pub(crate) fn unload_texture(&mut self, handle: i64) {
        let textures = &mut self.textures;
        let Some(texture) = textures.by_handle.swap_remove(&handle) else { return };
        if let Some(path) = &texture.path
            && let Some(handles) = textures.by_path.get_mut(path)
        {
            handles.retain(|&other| other != handle);
        }
        let Picture { is_canvas, page, .. } = texture.region.picture;
        // Passes are painted in order, so one that waits is done with a canvas's page before the next has it.
        let is_drawn = texture.drawn_in.get() == Some(textures.frame) || self.passes.are_waiting();
        if if is_canvas { self.is_being_read(page) } else { is_drawn } {
            self.atlas.retire(texture.region);
        } else {
            self.atlas.free(texture.region);
        }
    }

    /// Says whether any texture comes from that file.
    pub(crate) fn reload_textures(&mut self, path: &Path) -> Result<bool, String> {
        let handles = self.textures.by_path.get(path).cloned().unwrap_or_default();
        for &handle in &handles {
            let Some(texture) = self.textures.get(handle) else { continue };
            let added = read(&self.assets, path, texture.reading).and_then(|image| self.atlas.add(&image));
            self.move_texture(handle, added.map_err(|cause| cannot_load(path, &cause))?);
            self.textures.note_change(handle);
        }
        Ok(!handles.is_empty())
    }

    fn add(
        &mut self,
        place: impl FnOnce(&mut Atlas) -> Result<Region, String>,
        fingerprint: Fingerprint,
        path: Option<&Path>,
        reading: Reading,
    ) -> Result<i64, String> {
        let textures = &mut self.textures.by_handle;
        if textures.len() == MAX_TEXTURES {
            return Err(format!("at most {MAX_TEXTURES} textures can be loaded at a time"));
        }
        let region = place(&mut self.atlas)?;
        let handle = fingerprint.free_handle(textures.len(), |handle| textures.contains_key(&handle));
        let path = path.map(Path::to_owned);
        textures.insert(handle, Texture { region, drawn_in: Cell::new(None), edition: 0, path, reading });
        Ok(handle)
    }
}

fn read(assets: &Assets, path: &Path, reading: Reading) -> Result<Image, String> {
    image_in(&assets.read(path).map_err(|error| error.to_string())?, reading)
}

fn image_in(bytes: &[u8], reading: Reading) -> Result<Image, String> {
    match reading {
        Reading::Picture(transparent) => decode(bytes, transparent),
        Reading::Frames => crate::aseprite::File::read(bytes).and_then(|file| file.paint(file.frames.len())),
    }
}

pub fn cannot_load(path: &Path, cause: &str) -> String {
    format!("cannot load the texture {}: {cause}", path.display())
}
