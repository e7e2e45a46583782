//! Chooses what becomes machine code, or in a browser WebAssembly, and when.
//!
//! Every program is compiled for the VM, which is quick, and every call starts there. Machine code takes over at
//! the program's entries once it is ready; if it never is, the VM simply goes on.

use std::sync::Arc;

use chasm_check::typed;
use chasm_ir::Program;
use chasm_vm::Code;

use crate::Options;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// A small script that repeats anything is compiled before it starts. A game or a large script starts on the VM
    /// while another thread compiles.
    Auto,
    Vm,
    /// Everything is compiled before it starts.
    #[cfg(feature = "jit")]
    Jit,
}

#[cfg(not(feature = "jit"))]
pub fn compile(program: &Arc<Program>, _: &typed::Program, options: &Options) -> Code {
    chasm_vm::compile(program, &options.builtins, &[])
}

#[cfg(feature = "jit")]
pub use with_jit::compile;

#[cfg(feature = "jit")]
mod with_jit {
    use chasm_ir::entries::{self, Entry};
    use chasm_ir::{CallGraph, FunctionId};

    use super::*;

    #[cfg(not(target_family = "wasm"))]
    pub fn compile(program: &Arc<Program>, checked: &typed::Program, options: &Options) -> Code {
        let (entries, in_background) = match options.backend {
            Backend::Auto => plan(program, checked),
            Backend::Vm => (Vec::new(), false),
            Backend::Jit => (at_starts(checked.entry_points(), program), false),
        };
        let code = chasm_vm::compile(program, &options.builtins, &entries);
        if entries.is_empty() {
            return code;
        }
        let job = crate::machine_code::Job {
            program: program.clone(),
            builtins: options.builtins.clone(),
            entries,
            handover: Arc::downgrade(&code.handover),
        };
        if in_background {
            _ = chasm_platform::threads::spawn("jit", chasm_jit::WORKER_STACK_BYTES, move || job.run_beside_the_vm());
        } else {
            job.run();
        }
        code
    }

    /// Making a module takes little time, and the engine optimises it in the background.
    #[cfg(target_family = "wasm")]
    pub fn compile(program: &Arc<Program>, checked: &typed::Program, options: &Options) -> Code {
        let entries = match options.backend {
            Backend::Auto => {
                let is_busy = busy_functions(program, checked);
                at_starts(checked.entry_points().filter(|id| is_busy[id.index()]), program)
            }
            Backend::Vm => Vec::new(),
            Backend::Jit => at_starts(checked.entry_points(), program),
        };
        let code = chasm_vm::compile(program, &options.builtins, &entries);
        let each_frame = [checked.hooks.on_tick, checked.hooks.on_draw];
        let entries: Vec<FunctionId> = entries.iter().map(|entry| entry.function).collect();
        let once = entries.iter().copied().filter(|&id| !each_frame.contains(&Some(id)));
        let long_running = entries::run_once_with(once, program);
        let plan =
            chasm_wasm::Plan { program: program.clone(), builtins: options.builtins.clone(), entries, long_running };
        crate::web_assembly::hand_over(plan, &code.handover);
        code
    }

    fn at_starts(functions: impl Iterator<Item = FunctionId>, program: &Program) -> Vec<Entry> {
        let mut functions: Vec<FunctionId> = functions.collect();
        functions.sort_unstable();
        functions.dedup();
        functions.into_iter().map(|function| Entry::at_start(function, program)).collect()
    }

    /// For each function, whether it repeats anything or runs each frame. Other code is over sooner than it could be compiled.
    fn busy_functions(program: &Program, checked: &typed::Program) -> Vec<bool> {
        let calls = CallGraph::new(program);
        let mut is_busy = vec![false; program.functions.len()];
        for &id in calls.groups.iter().flatten() {
            let function = &program.functions[id.index()];
            is_busy[id.index()] = function.has_loops()
                || calls.is_recursive(id, program)
                || function.callees().any(|callee| is_busy[callee.index()]);
        }
        let each_frame = [checked.hooks.on_tick, checked.hooks.on_draw].into_iter().flatten();
        each_frame.filter(|_| checked.hooks.is_game()).for_each(|id| is_busy[id.index()] = true);
        is_busy
    }

    /// The entries, and whether to compile them in the background.
    #[cfg(not(target_family = "wasm"))]
    fn plan(program: &Program, checked: &typed::Program) -> (Vec<Entry>, bool) {
        /// In IR instructions. Cranelift takes about 15 ms for this many, which nobody notices at start-up.
        const LARGEST_COMPILED_UP_FRONT: usize = 1600;
        let is_busy = busy_functions(program, checked);
        let roots = || checked.entry_points().filter(|id| is_busy[id.index()]);
        let is_compiled = program.reachable_from(roots());
        let compiled = || (0..is_compiled.len()).filter(|&index| is_compiled[index]).map(FunctionId::new);
        let size: usize = compiled().map(|id| program.functions[id.index()].size()).sum();
        if size <= LARGEST_COMPILED_UP_FRONT && !checked.hooks.is_game() {
            return (at_starts(roots(), program), false);
        }
        let mut entries = at_starts(compiled().filter(|id| is_busy[id.index()]), program);
        let start = checked.hooks.start.filter(|start| is_busy[start.index()]);
        let mut budget = size;
        for id in entries::run_once_with(start, program) {
            entries.extend(entries::at_outermost_loops(id, &program.functions[id.index()], &mut budget));
        }
        entries.sort_by_key(|entry| entry.function);
        (entries, true)
    }
}
