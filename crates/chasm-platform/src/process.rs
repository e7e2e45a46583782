//! The standard streams, the environment, and the ways in which a process ends.

use std::ffi::OsString;
use std::io::{self, BufRead, IsTerminal, Write};
use std::panic::{self, AssertUnwindSafe};
pub use std::process::exit;
use std::sync::OnceLock;

/// It is told whether the bytes are standard error's.
type Diversion = fn(bool, &[u8]);

static DIVERSION: OnceLock<Diversion> = OnceLock::new();

pub struct Stream {
    is_error: bool,
}

/// Keeps the real streams for the caller. From now on the input here is empty, and the output goes to `diversion`.
pub fn divert(diversion: Diversion) {
    _ = DIVERSION.set(diversion);
}

pub(crate) fn is_diverted() -> bool {
    DIVERSION.get().is_some()
}

pub fn stdin() -> impl BufRead {
    if is_diverted() { Box::new(io::empty()) as Box<dyn BufRead> } else { Box::new(io::stdin().lock()) }
}

pub fn stdout() -> Stream {
    Stream { is_error: false }
}

pub fn stderr() -> Stream {
    Stream { is_error: true }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match DIVERSION.get() {
            Some(diversion) => diversion(self.is_error, bytes),
            None if self.is_error => return io::stderr().write(bytes),
            None => return io::stdout().write(bytes),
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.is_error { Ok(()) } else { io::stdout().flush() }
    }
}

/// Whether someone reads standard output as it comes.
pub fn is_output_watched() -> bool {
    is_diverted() || io::stdout().is_terminal()
}

pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name)
}

/// The result of `work`, unless it panics. On the web, what it then held is never dropped.
pub fn unless_it_panics<Output>(work: impl FnOnce() -> Output) -> Option<Output> {
    panic::catch_unwind(AssertUnwindSafe(work)).ok()
}
