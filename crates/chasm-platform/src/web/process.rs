//! The standard streams, the environment, and the ways in which a process ends, through JavaScript.

use std::ffi::{OsString, c_void};
use std::io::{self, BufRead, Read, Write};

use crate::host::{Bytes, answer_text, outcome};

#[link(wasm_import_module = "system")]
unsafe extern "C" {
    safe fn write_stream(number: u32, bytes: &Bytes) -> f64;
    fn read_input(to: *mut u8, length: usize) -> f64;
    safe fn find_variable(name: &Bytes) -> bool;
    /// Returns even if the function traps.
    fn attempt(function: unsafe extern "C" fn(*mut c_void), argument: *mut c_void);
    /// Whether someone reads standard output as it comes.
    pub safe fn is_output_watched() -> bool;
    #[link_name = "end_process"]
    pub safe fn exit(code: i32) -> !;
}

pub struct Stream(u32);

pub fn stdout() -> Stream {
    Stream(1)
}

pub fn stderr() -> Stream {
    Stream(2)
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        outcome(write_stream(self.0, &Bytes::of(bytes))).map(|_| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Input;

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // SAFETY: it writes no more than the length.
        outcome(unsafe { read_input(buffer.as_mut_ptr(), buffer.len()) }).map(|count| count as usize)
    }
}

/// It reads no further than it is asked to, so that the next one misses nothing.
pub fn stdin() -> impl BufRead {
    io::BufReader::with_capacity(1, Input)
}

pub fn variable(name: &str) -> Option<OsString> {
    find_variable(&Bytes::of(name)).then(|| answer_text().into())
}

/// The result of `work`, unless it panics. On the web, what it then held is never dropped.
#[inline(never)]
pub fn unless_it_panics<Output>(work: impl FnOnce() -> Output) -> Option<Output> {
    unsafe extern "C" fn call(work: *mut c_void) {
        // SAFETY: it is what `attempt` is given below.
        unsafe { (*work.cast::<&mut dyn FnMut()>())() }
    }
    let (mut work, mut output) = (Some(work), None);
    let mut once: &mut dyn FnMut() = &mut || output = work.take().map(|work| work());
    // SAFETY: the closure outlives the call. A trap leaves the stack pointer low, and the return from here restores it.
    unsafe { attempt(call, (&raw mut once).cast()) };
    output
}
