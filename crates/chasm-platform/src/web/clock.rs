//! Telling the time, and waiting, through JavaScript.

use std::ops::{Add, Sub};
use std::time::Duration;

#[link(wasm_import_module = "system")]
unsafe extern "C" {
    safe fn steady_seconds() -> f64;
    safe fn calendar_seconds() -> f64;
    safe fn wait(seconds: f64);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant(Duration);

impl Instant {
    pub fn now() -> Instant {
        Instant(Duration::from_secs_f64(steady_seconds()))
    }

    pub fn elapsed(&self) -> Duration {
        Instant::now() - *self
    }
}

impl Add<Duration> for Instant {
    type Output = Instant;

    fn add(self, later: Duration) -> Instant {
        Instant(self.0 + later)
    }
}

impl Sub for Instant {
    type Output = Duration;

    fn sub(self, earlier: Instant) -> Duration {
        self.0.saturating_sub(earlier.0)
    }
}

/// The calendar's time. Unlike an [`Instant`], it can be set back.
pub fn since_1970() -> Duration {
    Duration::try_from_secs_f64(calendar_seconds()).unwrap_or_default()
}

pub fn sleep(time: Duration) {
    wait(time.as_secs_f64());
}
