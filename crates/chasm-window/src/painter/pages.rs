//! The GPU's copies of a canvas's pages.

use chasm_canvas::{Page, Size};
use miniquad::{FilterMode, MipmapFilterMode, TextureId};

use super::gl::{self, Context};

#[derive(Clone, Copy)]
pub struct GpuTexture {
    pub id: TextureId,
    pub size: Size,
}

pub struct Pages {
    copies: Vec<Option<PageCopy>>,
    /// For a batch without a page.
    white: GpuTexture,
}

struct PageCopy {
    texture: GpuTexture,
    revision: u64,
    filter: FilterMode,
}

impl Pages {
    pub fn new(context: Context) -> Pages {
        Pages { copies: Vec::new(), white: new_texture(context, Size { width: 1, height: 1 }, &[255; 4]) }
    }

    pub fn update(&mut self, context: Context, pages: &[Page]) {
        self.copies.resize_with(pages.len().max(self.copies.len()), || None);
        for (copy, page) in self.copies.iter_mut().zip(pages) {
            let (size, pixels) = (page.image.size, &page.image.pixels);
            if let Some(outgrown) = copy.take_if(|copy| copy.texture.size != size) {
                context.delete_texture(outgrown.texture.id);
            }
            match copy {
                Some(copy) if copy.revision != page.revision => {
                    for rows in page.rows_changed_since(std::mem::replace(&mut copy.revision, page.revision)) {
                        let width = size.width as usize;
                        let bytes = pixels[rows.start * width..rows.end * width].as_flattened();
                        let [top, width, height] = [rows.start, width, rows.len()].map(|number| number as i32);
                        context.texture_update_part(copy.texture.id, 0, top, width, height, bytes);
                    }
                }
                None if !pixels.is_empty() => {
                    let texture = new_texture(context, size, pixels.as_flattened());
                    *copy = Some(PageCopy { texture, revision: page.revision, filter: FilterMode::Nearest });
                }
                _ => {}
            }
        }
    }

    /// Ready to be sampled with that filter.
    pub fn get(&mut self, context: Context, page: Option<usize>, filter: FilterMode) -> GpuTexture {
        let Some(copy) = page.and_then(|page| self.copies[page].as_mut()) else { return self.white };
        if std::mem::replace(&mut copy.filter, filter) != filter {
            context.texture_set_filter(copy.texture.id, filter, MipmapFilterMode::None);
        }
        copy.texture
    }
}

fn new_texture(context: Context, size: Size, bytes: &[u8]) -> GpuTexture {
    let id = gl::new_texture(context, size);
    context.texture_update(id, bytes);
    GpuTexture { id, size }
}
