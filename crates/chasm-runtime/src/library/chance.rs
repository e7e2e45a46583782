//! Random numbers and the clock.

use std::sync::OnceLock;
use std::time::Duration;

use chasm_platform::clock::Instant;

use crate::Runtime;

crate::builtins! {
    pub static CHANCE;

    /// A random float from 0 up to but excluding 1.
    fn rand(runtime: &mut Runtime) -> f64 {
        (runtime.random.u64(..) >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A random float from `lo` up to `hi`.
    fn rand_range(runtime: &mut Runtime, lo: f64, hi: f64) -> f64 {
        lo + (hi - lo) * rand(runtime)
    }

    /// A random int from `lo` up to but excluding `hi`. An empty range gives `lo`.
    fn rand_int(runtime: &mut Runtime, lo: i64, hi: i64) -> i64 {
        if lo < hi { runtime.random.i64(lo..hi) } else { lo }
    }

    /// Restarts the random numbers: the same seed gives the same ones.
    fn rand_seed(runtime: &mut Runtime, seed: i64) {
        runtime.random.seed(seed as u64);
    }

    /// Seconds since 1970.
    fn time_now(runtime: &mut Runtime) -> f64 {
        unix_time(runtime).as_secs_f64()
    }

    /// Milliseconds since 1970.
    fn time_ms(runtime: &mut Runtime) -> i64 {
        unix_time(runtime).as_millis() as i64
    }

    /// Seconds since its first call, for timing code. It is the real time, also within a frame, headless and in a replay:
    /// a recording does not hold it, so a game that acts on it will not replay exactly.
    fn clock(_runtime: &mut Runtime) -> f64 {
        static START: OnceLock<Instant> = OnceLock::new();
        START.get_or_init(Instant::now).elapsed().as_secs_f64()
    }
}

fn unix_time(runtime: &mut Runtime) -> Duration {
    let hosts = runtime.hosts.iter_mut().find_map(|host| host.unix_time());
    hosts.unwrap_or_else(chasm_platform::clock::since_1970)
}
