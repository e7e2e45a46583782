//! How WebAssembly and the JavaScript around it pass bytes and errors. `chasm-web/js/player.js` is the other side.

use std::io::{self, ErrorKind};

#[link(wasm_import_module = "system")]
unsafe extern "C" {
    safe fn answer_length() -> usize;
    fn copy_answer(to: *mut u8);
}

/// A function that can fail gives a count, or the position of its error here, from -1 downwards.
const ERRORS: [ErrorKind; 6] = {
    use ErrorKind::*;
    [NotFound, NotADirectory, IsADirectory, PermissionDenied, InvalidFilename, BrokenPipe]
};

/// The bytes that the latest call has left to be fetched.
pub fn answer() -> Vec<u8> {
    let mut bytes = vec![0; answer_length()];
    // SAFETY: there is room for the answer.
    unsafe { copy_answer(bytes.as_mut_ptr()) };
    bytes
}

pub fn answer_text() -> String {
    String::from_utf8_lossy(&answer()).into()
}

/// An error's message is the call's answer.
pub fn outcome(status: f64) -> io::Result<u64> {
    if status >= 0.0 {
        return Ok(status as u64);
    }
    Err(io::Error::new(*ERRORS.get((-status) as usize - 1).unwrap_or(&ErrorKind::Other), answer_text()))
}

/// Bytes for the other side to read during a call. It is passed as the address of an address and a length.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Bytes<'a>(*const u8, usize, std::marker::PhantomData<&'a [u8]>);

impl<'a> Bytes<'a> {
    pub fn of(bytes: &'a (impl AsRef<[u8]> + ?Sized)) -> Bytes<'a> {
        Bytes(bytes.as_ref().as_ptr(), bytes.as_ref().len(), std::marker::PhantomData)
    }
}
