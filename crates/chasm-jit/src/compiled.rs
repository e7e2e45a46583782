//! A program's machine code, and running it on a stack of its own.

use std::cell::Cell;
use std::sync::Mutex;

use chasm_ir::SiteId;
use chasm_runtime::{Runtime, Stop};
use chasm_translate::Context;
use chasm_types::Slot;
use corosensei::stack::{DefaultStack, Stack};
use cranelift_jit::JITModule;

use crate::sampling::{CodeMap, RUNNING, Running};

/// `(context, depth, slots)`
pub type EntryPoint = unsafe extern "C" fn(*mut Context, u64, *mut Slot);

/// A program's machine code, which is freed with this.
pub struct Compiled {
    pub(crate) entry_points: Vec<EntryPoint>,
    /// Enough for the deepest recursion that the depth limit allows.
    pub(crate) stack_bytes: usize,
    pub(crate) map: Option<CodeMap>,
    pub(crate) _memory: Memory,
}

/// Owns the executable memory. The lock only serves to make it `Sync`.
pub struct Memory(pub Mutex<Option<JITModule>>);

impl Drop for Memory {
    fn drop(&mut self) {
        if let Some(module) = self.0.get_mut().ok().and_then(Option::take) {
            // SAFETY: the entry points are dropped with this, and a running call borrows them.
            unsafe { module.free_memory() };
        }
    }
}

thread_local! {
    /// Kept between calls, with its size. It is only touched as deep as a script goes.
    static STACK: Cell<Option<(DefaultStack, usize)>> = const { Cell::new(None) };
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
        let running =
            self.map.as_ref().map(|map| Running { map, context: &raw const context, stack_end: stack.0.base().get() });
        let outer = running.as_ref().map(|running| RUNNING.replace(running));
        // SAFETY: the caller's promise, and the stack is large enough.
        corosensei::on_stack(&mut stack.0, || unsafe { self.entry_points[entry](&raw mut context, depth, slots) });
        outer.into_iter().for_each(|outer| RUNNING.set(outer));
        STACK.set(Some(stack));
        context.stop.map_or(Ok(()), Err)
    }
}
