//! What a Chasm game stands on: the game loop, input, the tilemap builtins and the headless host. Knows nothing of
//! the compiler or of any window system.

mod builtins;
mod clock;
mod game;
pub mod game_loop;
mod headless;
mod keyboard;
pub mod keys;
#[cfg(test)]
mod tests;
pub mod tilemap;

pub use builtins::builtins;
pub use game::Game;
pub use game_loop::{Failure, Options, Script};
pub use headless::run_headless;
pub use keyboard::Keyboard;
