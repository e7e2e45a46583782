//! The register VM: compiles the IR to threaded code, verifies it, and runs it. Knows nothing of syntax.

mod code;
mod compile;
mod handover;
mod inspection;
mod link;
mod machine;
mod verify;

use chasm_ir::FunctionId;
use chasm_ir::entries::Entry;
use chasm_ir::inspection::Detail;
use chasm_runtime::{Builtin, Runtime};
use chasm_types::Slot;
pub use handover::{Handover, Native};
pub use inspection::{Frame, Halted, VISITS_DUE, Witnessed};
pub use link::Code;
use machine::Context;
pub use machine::Stopped;

/// A call stack, and the space that calls need. It is kept from call to call, so that calling allocates nothing.
#[derive(Default)]
pub struct Vm {
    stack: Vec<Slot>,
    scratch: Vec<Slot>,
    halted: Option<Halted>,
}

/// `builtins` is the list that the program was checked against. At each of the entries, which are in order of
/// function, the code looks whether [`Code::handover`] has machine code.
pub fn compile(program: &chasm_ir::Program, builtins: &[&'static Builtin], entries: &[Entry]) -> Code {
    let mut functions: Vec<compile::Compiled> = program.functions.iter().map(|_| Default::default()).collect();
    chasm_ir::parallel::for_each(program.threads(), functions.iter_mut().enumerate(), |(index, compiled)| {
        let [first, end] =
            [index, index + 1].map(|index| entries.partition_point(|entry| entry.function.index() < index));
        *compiled = compile::compile(&program.functions[index], program, builtins, &entries[first..end], first);
    });
    let has_visits = matches!(program.inspection.detail, Detail::Places | Detail::Steps);
    let visited_sites = if has_visits { program.sites.len() } else { 0 };
    Code::link(functions, program.globals.len() + program.objects.len(), entries.len(), visited_sites)
}

impl Vm {
    /// The results of the latest call, if it finished and has this many. They are the caller's to release.
    #[inline]
    pub fn results(&self, count: usize) -> &[Slot] {
        if count == 1 { &self.stack[..1] } else { &self.scratch[..count] }
    }

    /// Runs a function.
    ///
    /// # Safety
    /// The code was compiled from a program and its own builtins, the runtime was made for that program,
    /// the arguments are of the function's parameter types, and the
    /// initialisers of all attributes that it uses have run.
    #[inline]
    pub unsafe fn call(
        &mut self,
        code: &Code,
        runtime: &mut Runtime,
        function: FunctionId,
        arguments: &[Slot],
    ) -> Result<(), Stopped> {
        // SAFETY: the caller's promise.
        unsafe { self.call_at_depth(code, runtime, function, arguments, 1) }
    }

    /// Runs a function for another back end, which has come to this depth with it.
    ///
    /// # Safety
    /// As for [`Vm::call`].
    #[inline]
    pub unsafe fn call_at_depth(
        &mut self,
        code: &Code,
        runtime: &mut Runtime,
        function: FunctionId,
        arguments: &[Slot],
        depth: u64,
    ) -> Result<(), Stopped> {
        self.scratch.resize(self.scratch.len().max(code.scratch_slots), 0);
        let mut context = Context::new(runtime, &mut self.scratch, &mut self.stack, code.largest_frame, &code.handover);
        // SAFETY: the caller's promise, and the code has been verified.
        unsafe { context.run(code.entry(function), code.finish(), (arguments, depth), |word| code.site_at(word)) }
            .inspect_err(|_| self.halted = context.halted())
    }
}
