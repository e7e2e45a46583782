//! Shares work on separate functions among the processor's cores.

use std::sync::Mutex;

use chasm_platform::threads::{USUAL_STACK_BYTES, cores, together};

use crate::Program;

/// In IR instructions. A smaller program is done before a thread would have started.
const SMALLEST_SHARED: usize = 5000;
const MOST_THREADS: usize = 4;

impl Program {
    /// How many threads are worth starting for a pass over every function.
    pub fn threads(&self) -> usize {
        if self.functions.iter().map(crate::Function::size).sum::<usize>() < SMALLEST_SHARED {
            return 1;
        }
        cores().min(MOST_THREADS)
    }
}

/// Does the work on each item, in any order. If no thread can be started, the caller's does it all.
pub fn for_each<Item>(threads: usize, items: impl Iterator<Item = Item> + Send, work: impl Fn(Item) + Sync) {
    let items = Mutex::new(items);
    let run = || std::iter::from_fn(|| items.lock().ok()?.next()).for_each(&work);
    for outcome in together(threads, USUAL_STACK_BYTES, run) {
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    }
}
