//! The standard streams, the environment, and the ways in which a process ends.

use std::ffi::OsString;
use std::io::{self, BufRead, IsTerminal};
pub use std::io::{stderr, stdout};
use std::panic::{self, AssertUnwindSafe};
pub use std::process::exit;

pub fn stdin() -> impl BufRead {
    io::stdin().lock()
}

/// Whether someone reads standard output as it comes.
pub fn is_output_watched() -> bool {
    io::stdout().is_terminal()
}

pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name)
}

/// The result of `work`, unless it panics. On the web, what it then held is never dropped.
pub fn unless_it_panics<Output>(work: impl FnOnce() -> Output) -> Option<Output> {
    panic::catch_unwind(AssertUnwindSafe(work)).ok()
}
