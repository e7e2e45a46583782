//! Time as a script sees it. It stands still during a frame.

pub const DEFAULT_FPS: u32 = 60;

/// A headless frame's length in seconds, and the first frame's in a window.
pub const FIXED_STEP: f64 = 1.0 / DEFAULT_FPS as f64;

/// After a stall, a longer step would carry things through walls.
const MAX_DT: f64 = 0.1;

/// Roughly how many seconds the frame rate is averaged over, so that it can be read on screen.
const FPS_SMOOTHING: f64 = 0.25;

pub struct Clock {
    /// How many frames have ended.
    pub frames: u64,
    pub dt: f64,
    pub time: f64,
    average_frame: f64,
}

impl Default for Clock {
    fn default() -> Self {
        Clock { frames: 0, dt: FIXED_STEP, time: 0.0, average_frame: FIXED_STEP }
    }
}

impl Clock {
    pub fn begin_frame(&mut self, elapsed: f64, time: f64) {
        self.dt = elapsed.min(MAX_DT);
        self.time = time;
        self.average_frame += (elapsed - self.average_frame) * (self.average_frame / FPS_SMOOTHING).min(1.0);
    }

    pub fn fps(&self) -> i64 {
        self.average_frame.recip().round() as i64
    }
}
