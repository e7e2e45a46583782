//! What a game draws on. The builtins here turn shapes, text and textures into a [`DrawList`], which a host only has
//! to paint. Knows nothing of the compiler, of input or of any window system.

mod builtins;
mod canvas;
mod clip;
mod draw_list;
mod glyph_atlas;
pub mod rasteriser;
pub mod screenshot;
mod shapes;
#[cfg(test)]
mod tests;
mod text;
mod texture;

pub use builtins::builtins;
pub use canvas::{Canvas, Size};
pub use draw_list::{Batch, Bounds, DrawList, Quad, Rgba, Vertex};
pub use text::characters;
pub use texture::{Texture, TextureId};
