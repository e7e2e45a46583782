//! The IR as machine code, through Cranelift. It shares the heap and the builtins with the VM, and knows nothing of
//! bytecode.
//!
//! A compiled function takes the call depth and its arguments, and gives a status and its results. One register
//! holds the [`support::Context`] throughout. A fault branches to a cold block that records its site and returns a
//! failing status, and each caller adds its own site on the way out, so there is no unwinding and no signal handler.

mod module;
mod near_memory;
mod support;
mod translate;

use std::cell::Cell;

use chasm_ir::entries::Entry;
use chasm_ir::{Program, SiteId};
use chasm_runtime::{Builtin, Runtime, Stop};
use chasm_types::Slot;
use corosensei::stack::DefaultStack;
use support::Context;

/// `(context, depth, slots)`
type EntryPoint = unsafe extern "C" fn(*mut Context, u64, *mut Slot);

/// A program's machine code, which is freed with this.
pub struct Compiled {
    entry_points: Vec<EntryPoint>,
    /// Enough for the deepest recursion that the depth limit allows.
    stack_bytes: usize,
    _memory: module::Memory,
}

/// What a thread that compiles needs.
pub const WORKER_STACK_BYTES: usize = 16 << 20;

pub struct Effort<'a> {
    /// The most to use, the caller's included.
    pub threads: usize,
    /// Asked before each function.
    pub is_wanted: &'a (dyn Fn() -> bool + Sync),
}

thread_local! {
    /// Kept between calls, with its size. It is only touched as deep as a script goes.
    static STACK: Cell<Option<(DefaultStack, usize)>> = const { Cell::new(None) };
}

/// Compiles the entries and all that they call. Gives `None` if that is no longer wanted, or if that cannot
/// be done here: the processor is unknown, executable memory is refused, or a function is enormous.
pub fn compile(
    program: &Program,
    builtins: &[&'static Builtin],
    entries: &[Entry],
    effort: Effort,
) -> Option<Compiled> {
    let compiled = module::compile(program, builtins, entries, effort)?;
    // Under a limit on address space there may be no room for the stack, and the VM needs none.
    DefaultStack::new(compiled.stack_bytes).is_ok().then_some(compiled)
}

impl Compiled {
    /// Runs a function from an entry to its end, `depth` calls deep, and leaves its results in `slots`. After a fault
    /// `sites` has its calls from the innermost outwards.
    ///
    /// # Safety
    /// The runtime is the program's, and `slots` holds the entry's values and has room for the results.
    pub unsafe fn run(
        &self,
        entry: usize,
        runtime: &mut Runtime,
        depth: u64,
        slots: *mut Slot,
        sites: &mut Vec<SiteId>,
    ) -> Result<(), Stop> {
        let mut stack = match STACK.take().filter(|stack| stack.1 >= self.stack_bytes) {
            Some(stack) => stack,
            None => {
                let refused = |error| Stop::fault(format!("out of memory: no room for the call stack: {error}"));
                (DefaultStack::new(self.stack_bytes).map_err(refused)?, self.stack_bytes)
            }
        };
        let mut context = Context::new(runtime, sites);
        // SAFETY: the caller's promise, and the stack is large enough.
        corosensei::on_stack(&mut stack.0, || unsafe { self.entry_points[entry](&raw mut context, depth, slots) });
        STACK.set(Some(stack));
        context.stop.map_or(Ok(()), Err)
    }
}
