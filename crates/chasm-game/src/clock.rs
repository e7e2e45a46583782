//! Time as a script sees it. It stands still during a frame, and follows from the frames' lengths alone, so that a
//! recording needs nothing else.

pub const DEFAULT_FPS: u32 = 60;

/// A headless frame's length in seconds, and the first frame's in a window.
pub const FIXED_STEP: f64 = 1.0 / DEFAULT_FPS as f64;

/// The most that one frame adds to the time, in seconds.
pub const MAX_ELAPSED: f64 = 3600.0;

/// After a stall, a longer step would carry things through walls.
const MAX_DT: f64 = 0.1;

/// Roughly how many seconds the frame rate is averaged over, so that it can be read on screen.
const FPS_SMOOTHING: f64 = 0.25;

/// Keeps the frame rate finite, and able to fall again.
const MIN_AVERAGE_FRAME: f64 = 1e-5;

#[derive(Clone)]
pub struct Clock {
    /// How many frames have ended.
    pub frames: u64,
    /// The seconds from the start of the previous frame to the start of this one.
    pub elapsed: f64,
    /// What an event says that the next frame's is.
    pub next_elapsed: Option<f64>,
    /// Frames of exactly [`FIXED_STEP`] are counted, because their sum would drift.
    fixed_steps: u64,
    other_steps: f64,
    average_frame: f64,
}

impl Default for Clock {
    fn default() -> Self {
        Clock {
            frames: 0,
            elapsed: FIXED_STEP,
            next_elapsed: None,
            fixed_steps: 0,
            other_steps: 0.0,
            average_frame: FIXED_STEP,
        }
    }
}

impl Clock {
    pub fn begin_frame(&mut self, measured: f64) {
        self.elapsed = self.next_elapsed.take().unwrap_or(measured).min(MAX_ELAPSED);
        self.advance();
        let weight = (self.average_frame / FPS_SMOOTHING).min(1.0);
        self.average_frame = (self.average_frame + (self.elapsed - self.average_frame) * weight).max(MIN_AVERAGE_FRAME);
    }

    /// Moves the time on by the latest frame's length. It is 0 until a frame has ended.
    pub fn advance(&mut self) {
        match self.frames {
            0 => {}
            _ if self.elapsed == FIXED_STEP => self.fixed_steps += 1,
            _ => self.other_steps += self.elapsed,
        }
    }

    pub fn dt(&self) -> f64 {
        self.elapsed.min(MAX_DT)
    }

    pub fn time(&self) -> f64 {
        self.fixed_steps as f64 / f64::from(DEFAULT_FPS) + self.other_steps
    }

    pub fn fps(&self) -> i64 {
        self.average_frame.recip().round() as i64
    }
}
