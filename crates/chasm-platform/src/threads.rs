//! Work on other threads. A system may refuse to start one.

use std::io;
use std::thread::{self, Builder};

/// What Rust gives a thread unless it is told otherwise.
pub const USUAL_STACK_BYTES: usize = 2 << 20;

/// How many threads can run at once.
pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Starts a thread that nothing waits for.
pub fn spawn(name: &str, stack_bytes: usize, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    Builder::new().name(name.into()).stack_size(stack_bytes).spawn(work).map(drop)
}

/// Runs `work` on the caller's thread, and on as many more as can be started up to `count` in all. Gives what each
/// made, or the panic of one of the others.
pub fn together<Output: Send>(
    count: usize,
    stack_bytes: usize,
    work: impl Fn() -> Output + Sync,
) -> Vec<thread::Result<Output>> {
    thread::scope(|scope| {
        let start = |_| Builder::new().stack_size(stack_bytes).spawn_scoped(scope, &work).ok();
        let others: Vec<_> = (1..count).filter_map(start).collect();
        [Ok(work())].into_iter().chain(others.into_iter().map(|other| other.join())).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caller_does_the_work_if_no_other_thread_can() {
        let workers =
            |count, stack_bytes| together(count, stack_bytes, || thread::current().id()).into_iter().flatten();
        assert_eq!(workers(3, USUAL_STACK_BYTES).collect::<std::collections::HashSet<_>>().len(), 3);
        for (count, stack_bytes) in [(0, USUAL_STACK_BYTES), (3, usize::MAX / 4)] {
            assert_eq!(Vec::from_iter(workers(count, stack_bytes)), [thread::current().id()]);
        }
    }
}
