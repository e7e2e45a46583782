//! Chooses what becomes machine code, and when.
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
    use crate::machine_code::Job;

    /// In IR instructions. Cranelift takes about 15 ms for this many, which nobody notices at start-up.
    const LARGEST_COMPILED_UP_FRONT: usize = 1600;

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
        let job = Job {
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

    fn at_starts(functions: impl Iterator<Item = FunctionId>, program: &Program) -> Vec<Entry> {
        let mut functions: Vec<FunctionId> = functions.collect();
        functions.sort_unstable();
        functions.dedup();
        functions.into_iter().map(|function| Entry::at_start(function, program)).collect()
    }

    /// The entries, and whether to compile them in the background.
    fn plan(program: &Program, checked: &typed::Program) -> (Vec<Entry>, bool) {
        // Code that repeats nothing is over sooner than it could be compiled.
        let calls = CallGraph::new(program);
        let mut repeats = vec![false; program.functions.len()];
        for &id in calls.groups.iter().flatten() {
            let function = &program.functions[id.index()];
            repeats[id.index()] = function.has_loops()
                || calls.is_recursive(id, program)
                || function.callees().any(|callee| repeats[callee.index()]);
        }
        let hooks = checked.hooks;
        let runs_each_frame = |id| hooks.is_game() && [hooks.on_tick, hooks.on_draw].contains(&Some(id));
        let roots = || checked.entry_points().filter(|&id| repeats[id.index()] || runs_each_frame(id));
        let is_compiled = program.reachable_from(roots());
        let compiled = || (0..is_compiled.len()).filter(|&index| is_compiled[index]).map(FunctionId::new);
        let size: usize = compiled().map(|id| program.functions[id.index()].size()).sum();
        if size <= LARGEST_COMPILED_UP_FRONT && !hooks.is_game() {
            return (at_starts(roots(), program), false);
        }
        let mut entries = at_starts(compiled().filter(|&id| repeats[id.index()] || runs_each_frame(id)), program);
        if let Some(start) = hooks.start.filter(|start| repeats[start.index()]) {
            entries.extend(entries::at_long_running_loops(start, program, size));
            entries.sort_by_key(|entry| entry.function);
        }
        (entries, true)
    }
}
