//! Images that quads are painted with.

use std::ops::{Index, IndexMut};

use crate::Rgba;

/// Sampled bilinearly, and clamped at its edges.
pub struct Texture {
    pub width: usize,
    pub height: usize,
    /// Row by row, with premultiplied alpha, so that filtering leaves no dark fringe.
    pub pixels: Vec<Rgba>,
    /// Changes whenever the pixels do, so that a host knows when its copy is stale.
    pub revision: u64,
}

/// An index into [`Canvas::textures`](crate::Canvas::textures).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureId(pub usize);

#[derive(Default)]
pub struct Textures(pub Vec<Texture>);

impl Textures {
    pub fn add_transparent(&mut self, width: usize, height: usize) -> TextureId {
        self.0.push(Texture { width, height, pixels: vec![[0; 4]; width * height], revision: 0 });
        TextureId(self.0.len() - 1)
    }
}

impl Index<TextureId> for Textures {
    type Output = Texture;

    fn index(&self, id: TextureId) -> &Texture {
        &self.0[id.0]
    }
}

/// Counts as a change.
impl IndexMut<TextureId> for Textures {
    fn index_mut(&mut self, id: TextureId) -> &mut Texture {
        let texture = &mut self.0[id.0];
        texture.revision += 1;
        texture
    }
}
