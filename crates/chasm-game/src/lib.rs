//! What a Chasm game stands on: the game loop, the builtins for drawing and input, and the headless host.
//!
//! Builtins turn shapes and text into a [`DrawList`], which a host only has to paint. This crate knows nothing of the
//! compiler or of any window system.

mod builtins;
mod clip;
mod clock;
mod draw_list;
mod game;
pub mod game_loop;
mod glyph_atlas;
mod headless;
mod keyboard;
pub mod keys;
mod rasteriser;
mod screenshot;
mod shapes;
#[cfg(test)]
mod tests;
mod text;
mod texture;

pub use builtins::builtins;
pub use draw_list::{Batch, DrawList, Quad, Rgba, Vertex};
pub use game::{Game, Size};
pub use game_loop::{Failure, Options, Script};
pub use headless::run_headless;
pub use keyboard::Keyboard;
pub use texture::{Texture, TextureId};
