//! Sounds and music. Knows nothing of windows or of how a script runs.
//!
//! There are two sides. [`Audio`] belongs to the game: it works out what is playing from the game's clock alone, so a
//! script sees the same with a device as without. Once a frame it posts that list, and a [`Mixer`], if there is one,
//! makes its voices match. Nothing flows back, and only the mixer decodes.

mod audio;
mod builtins;
mod clip;
mod container;
mod containment;
#[cfg(feature = "device")]
mod device;
mod frame;
mod headers;
mod library;
mod limits;
mod loop_tags;
mod mixer;
mod plays;
mod stream;
mod tone;
mod tone_settings;
mod track;
mod voice;
mod wav;

pub use audio::{Audio, Moment};
pub use builtins::builtins;
pub use mixer::Mixer;
