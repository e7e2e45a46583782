//! Finds the texture for each of a map's images. It is loaded when it is first drawn.

use std::cell::Cell;

use chasm_canvas::{Canvas, Picture};
use chasm_runtime::Stop;
use chasm_tilemap::view::ImageId;
use chasm_tilemap::{Image, Tilemap};

const GUESSES: usize = 509;

thread_local! {
    /// By an image's address, the handle and the transparent colour that it last had. Searching by path takes as long
    /// as drawing thirty tiles; checking a guess does not.
    static LAST_HANDLES: [Cell<(i64, Option<[u8; 3]>)>; GUESSES] = const { [const { Cell::new((0, None)) }; GUESSES] };
}

/// Nothing, if the script has unloaded the atlas that it chose.
pub fn picture(canvas: &mut Canvas, map: &Tilemap, id: ImageId) -> Result<Option<Picture>, Stop> {
    let handle = texture(canvas, map, id)?;
    Ok(canvas.picture(handle))
}

pub fn texture(canvas: &mut Canvas, map: &Tilemap, id: ImageId) -> Result<i64, Stop> {
    Ok(match (map.look.atlas_texture, id) {
        (Some(handle), ImageId::Tile { .. }) => handle,
        _ => map.image(id).map_or(Ok(0), |image| handle(canvas, image)).map_err(Stop::fault)?,
    })
}

fn handle(canvas: &mut Canvas, image: &Image) -> Result<i64, String> {
    LAST_HANDLES.with(|guesses| {
        let guess = &guesses[std::ptr::from_ref(image).addr() % GUESSES];
        let (handle, transparent) = guess.get();
        let has_path = canvas.texture_path(handle).is_some_and(|path| path.as_os_str() == image.path.as_os_str());
        if !has_path || transparent != image.transparent {
            guess.set((
                canvas.load_map_texture(&image.path, image.transparent, image.embedded.as_deref())?,
                image.transparent,
            ));
        }
        Ok(guess.get().0)
    })
}
