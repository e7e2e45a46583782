//! Paints a draw list: one upload of its vertices as they are, and one draw call for each batch.

use chasm_canvas::{Batch, DrawList, Size};
use chasm_shader::MAX_TEXTURES;
use miniquad::{FilterMode, TextureId};

use super::buffers::{self, Buffers};
use super::gl::{self, Context};
use super::pages::Pages;
use super::pipelines::Pipelines;
use super::shaders::{self, MARGIN, Shading};
use super::software;

pub struct Lists {
    pub pages: Pages,
    pipelines: Pipelines,
    buffers: Buffers,
    is_software: bool,
    uniforms: Vec<u32>,
}

/// The textures that a batch reads.
struct Bound {
    ids: [TextureId; MAX_TEXTURES + 1],
    sizes: [Size; MAX_TEXTURES + 1],
}

impl Lists {
    pub fn new(context: Context) -> Lists {
        let (pages, buffers, is_software) = (Pages::new(context), Buffers::new(context), gl::is_llvmpipe());
        Lists { pages, pipelines: Pipelines::default(), buffers, is_software, uniforms: Vec::new() }
    }

    /// Paints in the pass that is in progress.
    pub fn draw(&mut self, context: Context, list: &DrawList, target: Size, is_opaque: bool) -> Result<(), String> {
        self.buffers.upload(context, list);
        for batch in list.batches() {
            let shading = if batch.limited.is_empty() { Shading::Tinted } else { Shading::Mixed };
            let divides = self.is_software && shading == Shading::Tinted && batch.material.shading.is_none();
            let (bound, mut rest, mut applied) = (self.textures(context, &batch), batch.quads.clone(), None);
            shaders::write_uniforms(&mut self.uniforms, &batch, target, list.density(), &bound.sizes);
            while !rest.is_empty() {
                let (count, shading) =
                    if divides { software::first_piece(&list.quads()[rest.clone()]) } else { (rest.len(), shading) };
                if applied.replace(shading) != Some(shading) {
                    let pipeline = self.pipelines.get(context, shading, batch.material, is_opaque)?;
                    context.apply_pipeline(&pipeline);
                    let (corner, side, clip) = (-(MARGIN as i32), shaders::viewport_side(target) as i32, batch.clip);
                    context.apply_viewport(corner, corner, side, side);
                    context.apply_scissor_rect(
                        clip.left as i32,
                        clip.top as i32,
                        clip.width() as i32,
                        clip.height() as i32,
                    );
                    context.apply_uniforms_from_bytes(self.uniforms.as_ptr().cast(), size_of_val(&self.uniforms[..]));
                    self.buffers.bind(context, &bound.ids);
                }
                buffers::draw(context, rest.start, count);
                rest.start += count;
            }
        }
        Ok(())
    }

    /// Each is ready to be sampled. A page is filtered if any of its uses needs that.
    fn textures(&mut self, context: Context, batch: &Batch) -> Bound {
        let others = batch.material.shading.as_ref().map_or(&[][..], |shading| &shading.pictures);
        let mut get = |page: usize| {
            let is_smooth = others.iter().flatten().any(|picture| picture.smooth && picture.page == page)
                || (batch.page == Some(page) && batch.limited.iter().any(|quad| quad.is_smooth));
            self.pages.get(context, page, if is_smooth { FilterMode::Linear } else { FilterMode::Nearest })
        };
        let mut found = [None; MAX_TEXTURES + 1];
        found[0] = batch.page.and_then(&mut get);
        found[1..].iter_mut().zip(others).for_each(|(found, picture)| *found = picture.and_then(|one| get(one.page)));
        found[0].get_or_insert(self.pages.white);
        let found = found.map(|texture| texture.unwrap_or(self.pages.blank));
        Bound { ids: found.map(|texture| texture.id), sizes: found.map(|texture| texture.size) }
    }
}
