//! Sounds and music. Knows nothing of windows or of how a script runs.

use chasm_runtime::{Assets, Builtin, Host};

/// Creating one allocates nothing, because every script gets one whether it plays a sound or not.
#[derive(Default)]
pub struct Audio {
    pub assets: Assets,
}

impl Host for Audio {}

/// Every audio builtin. They need an [`Audio`] as the runtime's host, or as a part of it.
pub fn builtins() -> impl Iterator<Item = &'static Builtin> {
    std::iter::empty()
}
