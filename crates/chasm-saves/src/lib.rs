//! Saved values: snapshots as JSON, and the folder that holds them. Knows nothing of a program's types: the runtime
//! matches a snapshot to those, as it does for hot reload.

mod format;
mod names;
mod store;

pub use format::check;
pub use names::{Key, data_folder, fingerprint, game_id, named_id, saves_folder};
pub use store::{Loaded, Saves};
