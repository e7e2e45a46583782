//! The tasks that were running when a call stopped early.

use chasm_runtime::Runtime;
use chasm_runtime::heap::{bytes_of, header};
use chasm_types::TASKS_MODULE;
use chasm_vm::Vm;

use crate::Program;

/// The attribute that has them, outermost first.
pub fn running_list(program: &Program) -> Option<usize> {
    program.attributes.iter().position(|one| one.owner == TASKS_MODULE && one.name == "@running_tasks")
}

/// Ends them, and gives where each was started, innermost first.
///
/// # Safety
/// The runtime is the program's, and nothing is running in it.
pub unsafe fn abandon_running(vm: &mut Vm, program: &Program, runtime: &mut Runtime) -> Vec<String> {
    let Some((abandon, list)) = program.abandon_task.zip(running_list(program)) else {
        return Vec::new();
    };
    let mut origins = Vec::new();
    // SAFETY: the attribute holds an array, or until it is initialised an empty string. The function takes nothing,
    // needs only that array, and gives a string.
    unsafe {
        while header(runtime.globals()[program.slots(list).start]).length > 0
            && vm.call_unvisited(&program.code, runtime, abandon).is_ok()
        {
            let origin = vm.results(1)[0];
            origins.push(String::from_utf8_lossy(bytes_of(origin)).into_owned());
            runtime.heap.release(origin);
        }
    }
    origins
}
