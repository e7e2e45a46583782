//! The IR as a WebAssembly module, which shares the memory and the function table of the module that this crate is in.
//! Knows nothing of bytecode.
//!
//! Nothing can set the interrupt flag while a call runs there, so the code does not look at it.

mod arithmetic;
mod blocks;
mod body;
mod compiled;
mod homes;
mod kernels;
mod module;
mod restarts;
mod target;
mod translator;

pub use compiled::{Compiled, Interpret, Plan};
