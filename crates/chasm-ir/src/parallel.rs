//! Shares work on separate functions among the processor's cores.

use std::sync::Mutex;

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
        std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS)
    }
}

/// Does the work on each item, in any order. If no thread can be started, the caller's does it all.
pub fn for_each<Item>(threads: usize, items: impl Iterator<Item = Item> + Send, work: impl Fn(Item) + Sync) {
    let items = Mutex::new(items);
    let run = || std::iter::from_fn(|| items.lock().ok()?.next()).for_each(&work);
    std::thread::scope(|scope| {
        (1..threads).for_each(|_| _ = std::thread::Builder::new().spawn_scoped(scope, run));
        run();
    });
}
