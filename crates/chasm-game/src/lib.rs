//! What a Chasm game stands on: the game loop, input, the tilemap builtins and the headless host. Knows nothing of
//! the compiler or of any window system.

mod builtins;
mod clock;
mod events;
mod game;
pub mod game_loop;
mod headless;
mod input;
pub mod keys;
pub mod rewind;
mod stats;
#[cfg(test)]
mod tests;
pub mod tilemap;
mod window;
mod witness;

pub use builtins::builtins;
pub use chasm_audio::Mixer;
pub use chasm_saves::{Saves, data_folder, game_id, named_id, saves_folder};
pub use events::{Devices, Event, Found, InputFile, Origin};
pub use game::Game;
pub use game_loop::{Failure, Flow, Options, Recording, Script, stats_report};
pub use headless::run_headless;
pub use input::GAMEPADS;
pub use stats::Stats;
pub use window::WindowState;
