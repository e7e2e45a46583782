//! The time limit: a thread that interrupts a call which goes on too long. A call pays no clock reading for it.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use chasm_platform::clock::{Instant, sleep};
use chasm_platform::threads::{USUAL_STACK_BYTES, spawn};
use chasm_runtime::Stop;

const IDLE: u64 = 0;
const FIRED: u64 = u64::MAX;
/// A call is stopped up to this share of the limit late.
const LOOKS_PER_LIMIT: u32 = 8;
const SHORTEST_SLEEP: Duration = Duration::from_micros(500);
/// The thread notices after this long that it is no longer needed.
const LONGEST_SLEEP: Duration = Duration::from_millis(100);

pub struct Watchdog {
    shared: Arc<Shared>,
    limit: Duration,
    calls: std::cell::Cell<u64>,
}

struct Shared {
    /// The number of the call that is running, or one of the two constants.
    call: AtomicU64,
    interrupt: Arc<AtomicBool>,
    /// Held from firing until the flag is set, so that the flag cannot be left for the next call.
    firing: Mutex<()>,
}

impl Watchdog {
    pub fn new(limit: Duration, interrupt: Arc<AtomicBool>) -> Watchdog {
        let shared = Arc::new(Shared { call: AtomicU64::new(IDLE), interrupt, firing: Mutex::default() });
        let watched = Arc::downgrade(&shared);
        let watching = spawn("watchdog", USUAL_STACK_BYTES, move || {
            let mut seen = (IDLE, Instant::now());
            while watched.upgrade().map(|shared| shared.look(&mut seen, limit)).is_some() {
                sleep((limit / LOOKS_PER_LIMIT).clamp(SHORTEST_SLEEP, LONGEST_SLEEP));
            }
        });
        watching.expect("a time limit needs a thread");
        Watchdog { shared, limit, calls: 0.into() }
    }

    #[inline]
    pub fn begin(&self) {
        self.calls.set(self.calls.get() + 1);
        self.shared.call.store(self.calls.get(), Ordering::Relaxed);
    }

    /// The fault to show, if the call was interrupted for taking too long.
    #[inline]
    pub fn end(&self) -> Option<Stop> {
        (self.shared.call.swap(IDLE, Ordering::Relaxed) == FIRED).then(|| self.overtime())
    }

    #[cold]
    fn overtime(&self) -> Stop {
        let _fired = self.shared.firing.lock();
        self.shared.interrupt.store(false, Ordering::Relaxed);
        Stop::fault(format!("out of time: the host allows {:?} for one call", self.limit))
    }
}

impl Shared {
    /// `seen` is the latest call, and when it was first seen.
    fn look(&self, seen: &mut (u64, Instant), limit: Duration) {
        let call = self.call.load(Ordering::Relaxed);
        if call != seen.0 {
            *seen = (call, Instant::now());
        } else if call != IDLE && call != FIRED && seen.1.elapsed() >= limit {
            let _firing = self.firing.lock();
            if self.call.compare_exchange(call, FIRED, Ordering::Relaxed, Ordering::Relaxed).is_ok() {
                self.interrupt.store(true, Ordering::Relaxed);
            }
        }
    }
}
