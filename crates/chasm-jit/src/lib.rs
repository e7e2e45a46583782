//! The IR as machine code, through Cranelift. It shares the heap and the builtins with the VM, and knows nothing of
//! bytecode.
//!
//! One register holds the `Context` throughout.

mod compiled;
mod kernels;
mod module;
mod near_memory;
mod sampling;
mod translate;

pub use compiled::Compiled;
pub use module::{Effort, WORKER_STACK_BYTES, compile};
pub use sampling::{Registers, sample};
