//! Making a program's machine code, and handing it to the VM.

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use chasm_ir::entries::Entry;
use chasm_ir::{Program, SiteId};
use chasm_jit::{Compiled, Effort};
use chasm_platform::clock::Instant;
use chasm_platform::threads::cores;
use chasm_runtime::{Builtin, Runtime, Stop};
use chasm_types::Slot;
use chasm_vm::Handover;

const MOST_THREADS: usize = 4;
/// How often to look where the VM is.
const SAMPLING: Duration = Duration::from_millis(2);
/// How many entries may go first, and what share of the program's size they may have together.
const MOST_EARLY: usize = 8;
const EARLY_SHARE: usize = 4;

pub struct Job {
    pub program: Arc<Program>,
    pub builtins: Vec<&'static Builtin>,
    pub entries: Vec<Entry>,
    /// The work stops when the program is gone or retired.
    pub handover: Weak<Handover>,
}

/// What is left for entries that go first.
struct Allowance {
    next_look: Instant,
    count: usize,
    instructions: usize,
    has_considered: Vec<bool>,
}

impl Job {
    pub fn run(&self) {
        self.compile(0..self.entries.len(), cores(), &|| ());
    }

    /// A large program spends its time in a small part, which should not have to wait for the rest.
    pub fn run_beside_the_vm(&self) {
        let allowance = Mutex::new(Allowance {
            next_look: Instant::now() + SAMPLING,
            count: MOST_EARLY,
            instructions: self.program.functions.iter().map(|function| function.size()).sum::<usize>() / EARLY_SHARE,
            has_considered: vec![false; self.entries.len()],
        });
        // The running program keeps a core to itself.
        self.compile(0..self.entries.len(), cores() - 1, &|| {
            if let Some(entry) = allowance.try_lock().ok().and_then(|mut allowance| self.busy_entry(&mut allowance)) {
                self.compile(entry..entry + 1, 1, &|| ());
            }
        });
    }

    fn busy_entry(&self, allowance: &mut Allowance) -> Option<usize> {
        let now = Instant::now();
        if now < allowance.next_look || allowance.count == 0 {
            return None;
        }
        allowance.next_look = now + SAMPLING;
        let index = self.handover.upgrade()?.last_missed.load(Ordering::Relaxed) as usize;
        if std::mem::replace(allowance.has_considered.get_mut(index)?, true) {
            return None;
        }
        let (entry, functions) = (&self.entries[index], &self.program.functions);
        let mut is_needed = self.program.reachable_from(entry.roots(&self.program).into_iter());
        is_needed[entry.function.index()] = true;
        let size = functions.iter().zip(is_needed).filter(|pair| pair.1).map(|pair| pair.0.size()).sum();
        allowance.instructions = allowance.instructions.checked_sub(size)?;
        allowance.count -= 1;
        Some(index)
    }

    fn compile(&self, entries: Range<usize>, threads: usize, between_functions: &(dyn Fn() + Sync)) {
        let is_wanted = || {
            between_functions();
            self.handover.upgrade().is_some_and(|handover| !handover.is_retired.load(Ordering::Relaxed))
        };
        let effort = Effort { threads: threads.min(MOST_THREADS), is_wanted: &is_wanted };
        let compiled = chasm_jit::compile(&self.program, &self.builtins, &self.entries[entries.clone()], effort);
        if let (Some(compiled), Some(handover)) = (compiled.map(Arc::new), self.handover.upgrade()) {
            for (entry, cell) in handover.entries[entries].iter().enumerate() {
                _ = cell.set(Box::new(MachineCode { compiled: compiled.clone(), entry }));
            }
        }
    }
}

struct MachineCode {
    compiled: Arc<Compiled>,
    entry: usize,
}

// SAFETY: `Job::compile` puts each in its entry's place.
unsafe impl chasm_vm::Native for MachineCode {
    unsafe fn run(
        &self,
        runtime: &mut Runtime,
        depth: u64,
        slots: *mut Slot,
        sites: &mut Vec<SiteId>,
    ) -> Result<(), Stop> {
        // SAFETY: both back ends were given the same program and this same entry.
        unsafe { self.compiled.run(self.entry, runtime, depth, slots, sites) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Backend, Options, Sources};

    #[test]
    fn only_a_small_entry_that_the_vm_has_missed_goes_first_and_only_once() {
        let source = format!("def small() do print(0) end  def large() do {} end", "print(1)\n".repeat(50));
        let options = Options { backend: Backend::Vm, ..Options::default() };
        let program = crate::compile(Sources::from_text("test", &source), &options).unwrap();
        let entries = program.exports.iter().map(|export| Entry::at_start(export.id, &program.ir)).collect();
        let handover = &program.code.handover;
        let job =
            Job { program: program.ir.clone(), builtins: Vec::new(), entries, handover: Arc::downgrade(handover) };
        let began = Instant::now();
        let mut allowance = Allowance { next_look: began, count: 8, instructions: 20, has_considered: vec![false; 2] };
        let chosen = [u32::MAX, 1, 0, 0].map(|missed| {
            handover.last_missed.store(missed, Ordering::Relaxed);
            allowance.next_look = began;
            job.busy_entry(&mut allowance)
        });
        assert_eq!(chosen, [None, None, Some(0), None]);
    }
}
