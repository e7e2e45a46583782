//! Keeps the frame rate, whether or not the display's refresh does, and times the frames.

use std::time::Duration;

use chasm_game::game_loop::FIXED_STEP;
use chasm_platform::clock::{Instant, sleep};

/// For a display that does not say.
const USUAL_REFRESH_RATE: f64 = 60.0;

#[derive(Default)]
pub struct Pacer(Option<Frames>);

struct Frames {
    latest: Instant,
    /// When the latest frame should have begun.
    due: Instant,
}

impl Pacer {
    /// Waits until the next frame is due, and gives the seconds since the previous one began.
    pub fn wait(&mut self, fps: Option<u32>) -> f64 {
        let now = Instant::now();
        let period = fps.map(|fps| Duration::from_secs(1) / fps);
        let Some(frames) = &mut self.0 else {
            self.0 = Some(Frames { latest: now, due: now });
            return period.map_or(FIXED_STEP, |period| period.as_secs_f64());
        };
        frames.due = next_due(frames.due, period.unwrap_or_default(), now);
        sleep(frames.due.saturating_duration_since(now));
        let previous = std::mem::replace(&mut frames.latest, Instant::now());
        (frames.latest - previous).as_secs_f64()
    }

    /// When [`Pacer::wait`] will end, if it has to wait at all.
    pub fn end_of_wait(&self, fps: Option<u32>) -> Option<Instant> {
        Some(self.0.as_ref()?.due + Duration::from_secs(1) / fps?)
    }
}

/// Waiting for the display's refresh keeps a frame from tearing, but allows no more frames than it shows.
pub fn waits_for_refresh(fps: Option<u32>, refresh_rate: Option<f64>) -> bool {
    fps.is_none_or(|fps| f64::from(fps) <= refresh_rate.unwrap_or(USUAL_REFRESH_RATE).round())
}

/// Counts from when the last frame was due, so that late wake-ups do not add up. A stall is not made up for.
fn next_due(last_due: Instant, period: Duration, now: Instant) -> Instant {
    let due = last_due + period;
    if now > due + period { now } else { due }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lateness_is_made_up_for_but_a_stall_is_not() {
        let start = Instant::now();
        let at = |milliseconds| start + Duration::from_millis(milliseconds);
        let due = [3, 12, 500].map(|now| next_due(start, Duration::from_millis(10), at(now)));
        assert_eq!(due, [at(10), at(10), at(500)]);
    }

    #[test]
    fn only_a_rate_above_the_displays_goes_without_its_refresh() {
        let cases = [(None, 60.0), (Some(60), 59.94), (Some(120), 144.0), (Some(61), 60.0), (Some(60), 50.0)];
        assert_eq!(cases.map(|(fps, rate)| waits_for_refresh(fps, Some(rate))), [true, true, true, false, false]);
    }

    #[test]
    fn frames_come_no_faster_than_asked() {
        let mut pacer = Pacer::default();
        assert_eq!(pacer.wait(Some(200)), 0.005);
        let elapsed: f64 = (0..10).map(|_| pacer.wait(Some(200))).sum();
        assert!(elapsed > 0.0499);
    }
}
