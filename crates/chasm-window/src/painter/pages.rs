//! The GPU's copies of a canvas's pages.

use chasm_canvas::{Image, Page, Size};
use miniquad::{FilterMode, MipmapFilterMode, PassAction, RenderPass, TextureId};

use super::gl::{self, Context};

#[derive(Clone, Copy)]
pub struct GpuTexture {
    pub id: TextureId,
    pub size: Size,
}

pub struct Pages {
    copies: Vec<Option<PageCopy>>,
    /// For a batch without a page.
    pub white: GpuTexture,
    /// For a shader's texture that does not exist.
    pub blank: GpuTexture,
}

struct PageCopy {
    texture: GpuTexture,
    revision: u64,
    filter: FilterMode,
    /// Made when it is first painted on.
    pass: Option<RenderPass>,
}

impl Pages {
    pub fn new(context: Context) -> Pages {
        let [white, blank] = [[255; 4], [0; 4]].map(|texel| new_texture(context, Size { width: 1, height: 1 }, &texel));
        Pages { copies: Vec::new(), white, blank }
    }

    pub fn update(&mut self, context: Context, pages: &[Page]) {
        self.copies.resize_with(pages.len().max(self.copies.len()), || None);
        for (copy, page) in self.copies.iter_mut().zip(pages) {
            let (size, pixels) = (page.image.size, &page.image.pixels);
            if let Some(outgrown) = copy.take_if(|copy| copy.texture.size != size) {
                match outgrown.pass {
                    Some(pass) => context.delete_render_pass(pass),
                    None => context.delete_texture(outgrown.texture.id),
                }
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
                    *copy =
                        Some(PageCopy { texture, revision: page.revision, filter: FilterMode::Nearest, pass: None });
                }
                _ => {}
            }
        }
    }

    /// Ready to be sampled with that filter.
    pub fn get(&mut self, context: Context, page: usize, filter: FilterMode) -> Option<GpuTexture> {
        let copy = self.copies[page].as_mut()?;
        if std::mem::replace(&mut copy.filter, filter) != filter {
            context.texture_set_filter(copy.texture.id, filter, MipmapFilterMode::None);
        }
        Some(copy.texture)
    }

    pub fn begin_pass(&mut self, context: Context, page: usize, action: PassAction) {
        let copy = self.copies[page].as_mut().expect("a canvas's page is kept until its passes are painted");
        let pass = *copy.pass.get_or_insert_with(|| context.new_render_pass(copy.texture.id, None));
        context.begin_pass(Some(pass), action);
    }

    pub fn read(&self, context: Context, page: usize, image: &mut Image) {
        if let Some(Some(copy)) = self.copies.get(page)
            && copy.texture.size == image.size
        {
            context.texture_read_pixels(copy.texture.id, image.pixels.as_flattened_mut());
        }
    }
}

fn new_texture(context: Context, size: Size, bytes: &[u8]) -> GpuTexture {
    let id = gl::new_texture(context, size);
    context.texture_update(id, bytes);
    GpuTexture { id, size }
}
