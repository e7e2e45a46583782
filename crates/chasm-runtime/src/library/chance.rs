//! Random numbers, noise and the clock.

use std::f64::consts::FRAC_1_SQRT_2;
use std::time::Duration;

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

    /// Smooth gradient noise from 0 to 1, with features about 1 apart. It is the same in every run.
    fn noise(x: f64, y: f64) -> f64 {
        let (left, top) = (x.floor(), y.floor());
        let corner = |dx: f64, dy: f64| {
            let (along_x, along_y) = gradient(left + dx, top + dy);
            along_x * (x - left - dx) + along_y * (y - top - dy)
        };
        let blend = |a: f64, b: f64, t: f64| a + (b - a) * t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
        let row = |dy| blend(corner(0.0, dy), corner(1.0, dy), x - left);
        (0.5 + blend(row(0.0), row(1.0), y - top) * FRAC_1_SQRT_2).clamp(0.0, 1.0)
    }

    /// Seconds since 1970.
    fn time_now(runtime: &mut Runtime) -> f64 {
        unix_time(runtime).as_secs_f64()
    }

    /// Milliseconds since 1970.
    fn time_ms(runtime: &mut Runtime) -> i64 {
        unix_time(runtime).as_millis() as i64
    }
}

/// One of eight unit vectors, fixed for each corner of the lattice.
fn gradient(x: f64, y: f64) -> (f64, f64) {
    const SLANT: f64 = FRAC_1_SQRT_2;
    let mut hash =
        (x as i64 as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ (y as i64 as u64).wrapping_mul(0xc2b2_ae3d_27d4_eb4f);
    hash = (hash ^ hash >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
    let (along_x, along_y) = [(1.0, 0.0), (0.0, 1.0), (SLANT, SLANT), (SLANT, -SLANT)][(hash >> 62) as usize];
    if hash >> 61 & 1 == 0 { (along_x, along_y) } else { (-along_x, -along_y) }
}

fn unix_time(runtime: &mut Runtime) -> Duration {
    let hosts = runtime.hosts.iter_mut().find_map(|host| host.unix_time());
    hosts.unwrap_or_else(chasm_platform::clock::since_1970)
}
