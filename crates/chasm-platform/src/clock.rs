//! Telling the time, and waiting.

pub use std::thread::sleep;
pub use std::time::Instant;
use std::time::{Duration, SystemTime};

/// The calendar's time. Unlike an [`Instant`], it can be set back.
pub fn since_1970() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
