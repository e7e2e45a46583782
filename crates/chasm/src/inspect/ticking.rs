//! The timer for systems where machine code cannot be interrupted: a thread asks the VM for a visit.

use std::io;
use std::sync::Arc;

use chasm_platform::{clock, threads};

use super::Profile;
use crate::Backend;

pub struct Timer {
    _is_wanted: Arc<()>,
}

pub fn backend(_: Backend) -> Backend {
    Backend::Vm
}

impl Timer {
    pub fn start() -> io::Result<Timer> {
        let is_wanted = Arc::new(());
        let watched = Arc::downgrade(&is_wanted);
        let tick = move || {
            while watched.strong_count() > 0 {
                clock::sleep(Profile::PERIOD);
                super::visit_soon();
            }
        };
        threads::spawn("profiler", threads::USUAL_STACK_BYTES, tick).map(|()| Timer { _is_wanted: is_wanted })
    }
}
