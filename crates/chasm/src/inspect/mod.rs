//! Looking into a running program: what a profiler or a debugger is made of.
//!
//! An [`Inspector`] in the [`Options`](crate::Options) says how a program is compiled, and is told what it does. A program
//! without one has none of this in its code, and a player links none of it.

mod evaluation;
mod halted;
mod profiler;
mod tasks;
#[cfg_attr(
    not(all(feature = "jit", target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))),
    path = "ticking.rs"
)]
mod timer;
mod values;

use std::sync::atomic::Ordering;

pub use chasm_ir::inspection::Detail;
use chasm_runtime::{Runtime, Stop};
pub use halted::{Call, CallId, Halted, Place, Visit};
pub use profiler::{Entry, FrameCost, Profile, Profiler, Stacks};
pub use tasks::{TaskId, WaitingTask};
pub use values::{Shown, ValueId};

use crate::instance::Machine;
use crate::{Backend, Program};

pub trait Inspector {
    /// Asked each time that a program is compiled.
    fn detail(&self) -> Detail;

    /// What is to run a program for which this was asked.
    fn backend(&self, asked: Backend) -> Backend {
        asked
    }

    fn compiled(&self, _: &Program) {}

    fn note(&self, _: Phase) {}

    /// At a visit that is [armed](Halted::arm) or [due](visit_soon). An error ends the call.
    fn visit(&self, _: &mut Halted) -> Result<(), Stop> {
        Ok(())
    }

    /// At a fault, with its message. It gives the lines that follow each call in the call stack.
    fn fault(&self, halted: &mut Halted, _: &str) -> Vec<String> {
        halted.list_locals()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// Of a hook or an initialiser.
    CallBegins,
    CallEnds,
    FrameBegins,
    DrawBegins,
    FrameEnds,
}

/// Makes a fault list each call's locals.
pub struct Locals;

impl Inspector for Locals {
    fn detail(&self) -> Detail {
        Detail::Locals
    }
}

/// Gives each instruction a place in the source.
pub struct Places;

impl Inspector for Places {
    fn detail(&self) -> Detail {
        Detail::Places
    }
}

/// Makes the next visit halt, wherever it is. Any thread may ask.
pub fn visit_soon() {
    chasm_vm::VISITS_DUE.fetch_add(1, Ordering::SeqCst);
}

/// Takes a call that has halted through its visits. If it then stops early, the error has the locals of each call.
///
/// # Safety
/// The machine's latest call was to this program in this runtime. `ready` says which attributes have values.
pub(crate) unsafe fn see_through(
    inspector: &dyn Inspector,
    mut stopped: chasm_vm::Stopped,
    (machine, program, runtime, ready): (&mut Machine, &Program, &mut Runtime, &[bool]),
) -> Result<(), (chasm_vm::Stopped, Vec<String>)> {
    while machine.vm.halted().is_some_and(|halted| halted.visit.is_some()) {
        // SAFETY: the caller's promise, and nothing else has run on this machine since.
        unsafe {
            let visited = inspector.visit(&mut Halted::new(machine, program, runtime, ready, &[]));
            visited.map_err(|stop| (chasm_vm::Stopped { stop, sites: Vec::new() }, Vec::new()))?;
            let Err(again) = machine.vm.resume(&program.code, runtime) else { return Ok(()) };
            stopped = again;
        }
    }
    let locals = match &*stopped.stop.0 {
        crate::Reason::Fault(message) => {
            // SAFETY: the caller's promise.
            inspector.fault(&mut unsafe { Halted::new(machine, program, runtime, ready, &stopped.sites) }, message)
        }
        _ => Vec::new(),
    };
    runtime.witnessed.clear();
    Err((stopped, locals))
}
