//! The IR as machine code, through Cranelift. It shares the heap and the builtins with the VM, and knows nothing of
//! bytecode.
//!
//! A compiled function takes the call depth and its arguments, and gives a status and its results. One register
//! holds the `Context` throughout. A fault branches to a cold block that records its site and returns a
//! failing status, and each caller adds its own site on the way out, so there is no unwinding and no signal handler.

mod compiled;
mod context;
mod module;
mod near_memory;
mod translate;

pub use compiled::Compiled;
pub use module::{Effort, WORKER_STACK_BYTES, compile};
