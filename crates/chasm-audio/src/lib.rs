//! Sounds and music. Knows nothing of windows or of how a script runs.

use chasm_runtime::{Assets, Builtin, Host};

/// Creating one allocates nothing, because every script gets one whether it plays a sound or not.
#[derive(Default)]
pub struct Audio {
    pub assets: Assets,
    wants_device: bool,
    clock: f64,
}

impl Audio {
    /// Asks for a real device, which is opened when the first sound plays.
    pub fn open_device(&mut self) {
        self.wants_device = true;
    }

    /// Moves the clock that scripts observe. Call it once a frame, with the real time elapsed.
    pub fn advance(&mut self, seconds: f64) {
        self.clock += seconds;
    }

    /// Gives the device back.
    pub fn close(&mut self) {
        self.wants_device = false;
    }
}

impl Host for Audio {}

/// Every audio builtin. They need an [`Audio`] as the runtime's host, or as a part of it.
pub fn builtins() -> impl Iterator<Item = &'static Builtin> {
    std::iter::empty()
}
