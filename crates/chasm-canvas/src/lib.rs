//! What a game draws on. The builtins here turn shapes, text and textures into a [`DrawList`], which a host only has
//! to paint. Knows nothing of the compiler, of input or of any window system.

mod aseprite;
mod atlas;
mod batches;
mod blend;
mod builtins;
mod camera;
mod canvas;
mod clip;
mod decode;
mod draw_list;
mod geometry;
mod icon;
mod image;
mod meshes;
mod moments;
mod overlay;
mod passes;
pub mod rasteriser;
pub mod screenshot;
mod shading;
mod shapes;
mod sprites;
#[cfg(test)]
mod tests;
mod text;
mod texture_loading;
mod texture_pixels;
mod textures;

pub use atlas::PixelStore;
pub use atlas::{Page, Picture};
pub use batches::{Batch, LimitedQuad, Material};
pub use blend::Blend;
pub use builtins::builtins;
pub use camera::Camera;
pub use canvas::Canvas;
pub use draw_list::{DrawList, MAX_QUADS, Quad, Vertex};
pub use geometry::{Bounds, Point, Size, Transform, nearest_pixel};
pub use icon::Icon;
pub use image::{Image, Rgba};
pub use moments::Moment;
pub use passes::{Gpu, Pass};
pub use shading::Shading;
pub use sprites::Flips;
pub use text::as_text;
