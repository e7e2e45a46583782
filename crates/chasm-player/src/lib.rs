//! Runs a program as its flags say, from its sources or from the archive that `chasm build` has made of it. Knows nothing
//! of the tools: the REPL, the watcher, the language server and the formatter.

pub mod archive;
mod built;
pub mod file_names;
pub mod flags;
mod launch;
mod messages;
pub mod outputs;
mod script;
mod setup;

pub use built::{open_built, parse_flags, run_if_built};
use chasm::{Exposure, Options};
pub use launch::Launch;
pub use messages::{Failed, color, exit_code, fail, print, stopped, tell};
pub use script::{GameScript, stats_lines};
pub use setup::{Identity, Outcome, Setup};

/// What every program is compiled with.
pub fn options() -> Options {
    let mut options = Options { exposure: Exposure::Hooks, ..Options::default() };
    options.builtins.extend(chasm_game::builtins());
    options
}
