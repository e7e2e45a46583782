//! The register VM: compiles the IR to threaded code, verifies it, and runs it. Knows nothing of syntax.

mod code;
mod compile;
mod link;
mod machine;
mod verify;

use chasm_ir::{FunctionId, SiteId};
use chasm_runtime::{Builtin, Runtime, Stop};
use chasm_types::Slot;
pub use link::Code;
use machine::Context;

/// A script that stopped early, and its calls from the innermost outwards.
#[derive(Debug)]
pub struct Stopped {
    pub stop: Stop,
    pub sites: Vec<SiteId>,
}

/// A call stack, and the space that calls need. It is kept from call to call, so that calling allocates nothing.
#[derive(Default)]
pub struct Vm {
    stack: Vec<Slot>,
    scratch: Vec<Slot>,
}

/// `builtins` is the list that the program was checked against.
pub fn compile(program: &chasm_ir::Program, builtins: &[&'static Builtin]) -> Code {
    let functions: Vec<_> =
        program.functions.iter().map(|function| compile::compile(function, program, builtins)).collect();
    Code::link(functions, program.globals.len() + program.strings.len())
}

impl Vm {
    /// Runs a function and discards its result, which must not hold a reference.
    ///
    /// # Safety
    /// The runtime was made for the code's program, the arguments are of the function's parameter types, and the
    /// initialisers of all attributes that it uses have run.
    pub unsafe fn call(
        &mut self,
        code: &Code,
        runtime: &mut Runtime,
        function: FunctionId,
        arguments: &[Slot],
    ) -> Result<(), Stopped> {
        self.scratch.resize(self.scratch.len().max(code.scratch_slots), 0);
        let interrupt = runtime.interrupt.clone();
        let mut context = Context::new(runtime, &interrupt, &mut self.scratch, &mut self.stack, code);
        // SAFETY: the caller's promise, and the code has been verified.
        unsafe { context.run(function, arguments) }
    }
}
