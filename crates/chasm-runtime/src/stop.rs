//! Why a script stopped early. Faults that a back end detects itself are worded here, so that all agree.

use std::io;

use chasm_types::MAX_CALL_DEPTH;

/// Boxed, so that a `Result` of it comes back in registers.
#[derive(Debug)]
#[repr(transparent)]
pub struct Stop(pub Box<Reason>);

#[derive(Debug, PartialEq, Eq)]
pub enum Reason {
    Fault(String),
    Exit(i32),
    Interrupted,
}

impl Stop {
    #[cold]
    pub fn fault(message: impl Into<String>) -> Stop {
        Stop(Box::new(Reason::Fault(message.into())))
    }

    #[cold]
    pub fn exit(code: i32) -> Stop {
        Stop(Box::new(Reason::Exit(code)))
    }

    #[cold]
    pub fn interrupted() -> Stop {
        Stop(Box::new(Reason::Interrupted))
    }

    #[cold]
    #[inline(never)]
    pub fn array_index(index: i64, length: usize) -> Stop {
        Stop::fault(format!("index {index} is out of range for an array of length {length}"))
    }

    #[cold]
    #[inline(never)]
    pub fn string_index(index: i64, length: usize) -> Stop {
        Stop::fault(format!("index {index} is out of range for a string of length {length}"))
    }

    #[cold]
    #[inline(never)]
    pub fn empty_pop() -> Stop {
        Stop::fault("pop from an empty array")
    }

    #[cold]
    #[inline(never)]
    pub fn division_by_zero(dividend: i64) -> Stop {
        Stop::fault(format!("division by zero: {dividend} was divided by 0"))
    }

    #[cold]
    #[inline(never)]
    pub fn too_deep() -> Stop {
        Stop::fault(format!("recursion too deep: calls may nest {MAX_CALL_DEPTH} deep"))
    }

    /// Runs code for a back end, which a panic must not unwind through.
    #[inline(always)]
    pub fn guard(code: impl FnOnce() -> Result<(), Stop>) -> Option<Stop> {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(code))
            .map_or_else(|_| Some(Stop::internal("a builtin panicked")), Result::err)
    }

    /// A bug in the runtime, not in the script.
    #[cold]
    #[inline(never)]
    pub fn internal(what: &str) -> Stop {
        Stop::fault(format!("internal error, which is a bug in Chasm: {what}"))
    }

    /// A reader that has gone away, like `head`, is not an error.
    #[cold]
    pub(crate) fn from_output_error(error: io::Error) -> Stop {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Stop::exit(0),
            _ => Stop::fault(format!("cannot write the program's output: {error}")),
        }
    }
}

/// A script's text, quoted and cut short for a message.
pub fn quoted(bytes: &[u8]) -> String {
    format!("{:?}", shortened(bytes))
}

pub(crate) fn shortened(bytes: &[u8]) -> String {
    const MOST: usize = 200;
    let ellipsis = if bytes.len() > MOST { "..." } else { "" };
    String::from_utf8_lossy(&bytes[..bytes.len().min(MOST)]).into_owned() + ellipsis
}
