//! Runs a program as its flags say, from its sources or from the archive that `chasm build` has made of it. Knows nothing
//! of the tools: the REPL, the watcher, the language server and the formatter.

pub mod archive;
mod built;
mod compiling;
mod faults;
pub mod file_names;
pub mod flags;
mod launch;
mod messages;
mod opening;
pub mod outputs;
mod script;
mod setup;
#[cfg(any(not(feature = "window"), target_family = "wasm"))]
pub mod window;

pub use built::run_if_built;
#[cfg(all(feature = "window", not(target_family = "wasm")))]
pub use chasm_window::stops as window;
pub use compiling::{compile, options, read, reported};
pub use launch::Launch;
pub use messages::{Failed, color, exit_code, fail, print, stopped, tell};
pub use opening::open_file;
pub use script::{GameScript, stats_lines};
pub use setup::{Identity, Outcome, Setup, title_of};
