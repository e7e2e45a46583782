//! A program's module, and running it.

use std::mem::MaybeUninit;
use std::sync::Arc;

use chasm_ir::{FunctionId, Program, SiteId};
use chasm_runtime::calls::Call;
use chasm_runtime::{Builtin, Runtime, Stop};
use chasm_translate::Context;
use chasm_types::Slot;

use crate::module::{self, Made};

/// What to compile.
pub struct Plan {
    pub program: Arc<Program>,
    pub builtins: Vec<&'static Builtin>,
    /// The functions that are called from outside.
    pub entries: Vec<FunctionId>,
    /// Those that may run only once, and for long.
    pub long_running: Vec<FunctionId>,
}

/// Runs a function without the engine's stack: takes the runtime, the function, its depth, and the slots and sites as
/// [`Compiled::run`] does.
pub type Interpret<'a> = dyn FnMut(&mut Runtime, FunctionId, u64, *mut Slot, &mut Vec<SiteId>) -> Result<(), Stop> + 'a;

/// `(depth, slots)`
type EntryPoint = unsafe extern "C" fn(u64, *mut Slot);

/// What one call from the host shares. Its address is also its context's.
#[repr(C)]
pub struct Running {
    context: Context,
    interpret: *mut Interpret<'static>,
}

/// It has the address of one runtime's globals built in.
pub struct Compiled {
    globals: usize,
    first_entry_point: usize,
    /// One item. This and the next are vectors since those, unlike a box, may be written through older pointers.
    running: Vec<MaybeUninit<Running>>,
    _buffer: Vec<Slot>,
}

impl Compiled {
    /// Nothing if the program is too large, or the engine refuses it.
    pub fn new(plan: &Plan, runtime: &Runtime) -> Option<Compiled> {
        let (globals, mut running) = (runtime.globals().as_ptr(), vec![]);
        running.push(MaybeUninit::uninit());
        let Made { bytes, buffer } = module::make(plan, globals, running.as_mut_ptr().cast())?;
        instantiate(&bytes).then_some(())?;
        Some(Compiled { globals: globals.addr(), first_entry_point: buffer[0] as usize, running, _buffer: buffer })
    }

    pub fn is_for(&self, runtime: &Runtime) -> bool {
        self.globals == runtime.globals().as_ptr().addr()
    }

    /// Runs an entry's function, `depth` calls deep, and leaves its results in `slots`. After a fault `sites` has its
    /// calls from the innermost outwards.
    ///
    /// # Safety
    /// The runtime is the program's, and this [is for](Compiled::is_for) it. `slots` holds the arguments and has room for
    /// the results.
    pub unsafe fn run(
        &mut self,
        entry: usize,
        runtime: &mut Runtime,
        (depth, slots, sites): (u64, *mut Slot, &mut Vec<SiteId>),
        interpret: &mut Interpret,
    ) -> Result<(), Stop> {
        let running = self.running.as_mut_ptr().cast::<Running>();
        // SAFETY: the caller's promise. The module's start has put the entry points in the table in order, and nothing
        // uses the closure after this call.
        unsafe {
            let interpret = std::mem::transmute::<*mut Interpret, *mut Interpret<'static>>(interpret);
            running.write(Running { context: Context::new(runtime, sites), interpret });
            std::mem::transmute::<usize, EntryPoint>(self.first_entry_point + entry)(depth, slots);
            running.read().context.stop.map_or(Ok(()), Err)
        }
    }
}

/// What a recursive function calls when it is too deep for the engine. It gives the status.
pub fn descent() -> Call {
    unsafe extern "C" fn descend(running: &mut Running, function: u64, depth: u64, slots: *mut Slot) -> u64 {
        let (Running { context, interpret }, function) = (running, FunctionId::new(function as usize));
        // SAFETY: the pointers come from the borrows of `Compiled::run`, which has not returned.
        let outcome = unsafe { (**interpret)(&mut *context.runtime, function, depth, slots, &mut *context.sites) };
        context.stop = outcome.err();
        context.stop.is_some().into()
    }
    chasm_runtime::call_of!(descend, (&mut Running, u64, u64, *mut Slot) -> u64)
}

#[cfg(target_family = "wasm")]
fn instantiate(module: &[u8]) -> bool {
    #[link(wasm_import_module = "env")]
    unsafe extern "C" {
        /// Gives 0 if the engine refuses the module.
        fn chasm_instantiate(bytes: *const u8, length: usize) -> u32;
    }
    // SAFETY: the host only reads the bytes, and the module's start only writes to its buffer.
    unsafe { chasm_instantiate(module.as_ptr(), module.len()) != 0 }
}

#[cfg(not(target_family = "wasm"))]
fn instantiate(_: &[u8]) -> bool {
    false
}
