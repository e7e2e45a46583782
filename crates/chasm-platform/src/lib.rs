//! What Chasm asks of the system that it runs on. The crates of a shipped game get the time, threads, chance, files and
//! the standard streams only from here, so this is what a port replaces. Knows nothing of scripts or games.

#[cfg_attr(target_family = "wasm", path = "web/clock.rs")]
pub mod clock;
pub mod console;
pub mod files;
#[cfg(target_family = "wasm")]
#[path = "web/host.rs"]
pub mod host;
#[cfg_attr(target_family = "wasm", path = "web/process.rs")]
pub mod process;
#[cfg_attr(target_family = "wasm", path = "web/random.rs")]
pub mod random;
pub mod text;
pub mod threads;
