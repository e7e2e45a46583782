//! Making a program's WebAssembly, and handing it to the VM.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use chasm_ir::{FunctionId, SiteId};
use chasm_runtime::{Runtime, Stop};
use chasm_types::Slot;
use chasm_vm::{Code, Handover, Vm};
use chasm_wasm::{Compiled, Plan};

/// The module is made at the first call, when there is a runtime to make it for.
struct Module {
    plan: Plan,
    /// Borrowed while it runs.
    compiled: RefCell<OnceCell<Option<Compiled>>>,
    /// Bytecode that hands nothing over, for recursion that is too deep for the module, and for calls that it is not for.
    bytecode: OnceCell<Code>,
    /// Kept for its stack.
    spare_vm: Cell<Vm>,
}

struct Entry {
    module: Rc<Module>,
    index: usize,
}

// SAFETY: without atomics, WebAssembly has one thread.
#[cfg(not(target_feature = "atomics"))]
unsafe impl Send for Entry {}
// SAFETY: likewise.
#[cfg(not(target_feature = "atomics"))]
unsafe impl Sync for Entry {}

/// The plan's entries are the handover's.
pub fn hand_over(plan: Plan, handover: &Handover) {
    let (compiled, bytecode, spare_vm) = Default::default();
    let module = Rc::new(Module { plan, compiled, bytecode, spare_vm });
    for (index, cell) in handover.entries.iter().enumerate() {
        _ = cell.set(Box::new(Entry { module: module.clone(), index }));
    }
}

impl Module {
    /// # Safety
    /// As for [`chasm_vm::Native::run`], at the start of this function.
    unsafe fn interpret(
        &self,
        runtime: &mut Runtime,
        id: FunctionId,
        depth: u64,
        slots: *mut Slot,
        sites: &mut Vec<SiteId>,
    ) -> Result<(), Stop> {
        let Plan { program, builtins, .. } = &self.plan;
        let (code, function) =
            (self.bytecode.get_or_init(|| chasm_vm::compile(program, builtins, &[])), &program.functions[id.index()]);
        let mut vm = self.spare_vm.take();
        // SAFETY: the caller's promise. The VM has copied the arguments by the time that anything else uses the slots.
        let outcome = unsafe {
            let arguments = std::slice::from_raw_parts(slots, function.blocks[0].parameters.len());
            vm.call_at_depth(code, runtime, id, arguments, depth).map(|()| {
                slots.copy_from_nonoverlapping(vm.results(function.results.len()).as_ptr(), function.results.len())
            })
        };
        self.spare_vm.set(vm);
        outcome.map_err(|stopped| {
            sites.extend(stopped.sites);
            stopped.stop
        })
    }
}

// SAFETY: `hand_over` puts each in its entry's place.
unsafe impl chasm_vm::Native for Entry {
    unsafe fn run(
        &self,
        runtime: &mut Runtime,
        depth: u64,
        slots: *mut Slot,
        sites: &mut Vec<SiteId>,
    ) -> Result<(), Stop> {
        let Entry { module, index } = self;
        let mut borrowed = module.compiled.try_borrow_mut().ok();
        borrowed.iter().for_each(|cell| _ = cell.get_or_init(|| Compiled::new(&module.plan, runtime)));
        let compiled = borrowed.as_mut().and_then(|cell| cell.get_mut()?.as_mut());
        // SAFETY: the caller's promise, and the module passes on a function's arguments in the same way.
        unsafe {
            match compiled.filter(|compiled| compiled.is_for(runtime)) {
                Some(compiled) => {
                    compiled.run(*index, runtime, (depth, slots, sites), &mut |runtime, id, depth, slots, sites| {
                        module.interpret(runtime, id, depth, slots, sites)
                    })
                }
                None => module.interpret(runtime, module.plan.entries[*index], depth, slots, sites),
            }
        }
    }
}
