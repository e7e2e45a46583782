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

pub use built::run_if_built;
pub use compiling::{compile, options, read, reported};
pub use launch::Launch;
pub use messages::{Failed, color, exit_code, fail, print, stopped, tell};
pub use opening::open_file;
pub use script::{GameScript, stats_lines};
pub use setup::{Identity, Outcome, Setup, title_of};
