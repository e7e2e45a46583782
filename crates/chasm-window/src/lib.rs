//! Runs a Chasm game in a macroquad window or on a page: paints its draw list with OpenGL, reports input and keeps the
//! frame rate. Knows nothing of how a script runs.

#[cfg(not(target_family = "wasm"))]
mod clipboard;
#[cfg(not(target_family = "wasm"))]
mod desktop;
#[cfg(not(target_family = "wasm"))]
mod gamepads;
#[cfg(any(test, target_family = "wasm"))]
#[path = "browser/layout.rs"]
mod layout;
#[cfg(not(target_family = "wasm"))]
mod opening;
#[cfg(not(target_family = "wasm"))]
mod pacer;
mod painter;
#[cfg(not(target_family = "wasm"))]
mod run;
#[cfg(not(target_family = "wasm"))]
mod settings;
#[cfg(not(target_family = "wasm"))]
pub mod stops;
#[cfg(not(target_family = "wasm"))]
#[cfg_attr(target_os = "linux", path = "system/x11/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "system/other/mod.rs")]
mod system;
#[cfg_attr(target_family = "wasm", path = "browser/mod.rs")]
mod window;

#[cfg(not(target_family = "wasm"))]
pub use run::run;
#[cfg(target_family = "wasm")]
pub use window::start;
