//! Keeps a sound device playing: waits for one that is not there yet, and replaces one that has gone.

#[cfg(target_os = "linux")]
mod linux;
#[cfg_attr(windows, path = "device/windows.rs")]
#[cfg_attr(not(windows), path = "device/miniaudio.rs")]
mod output;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use chasm_platform::threads::{USUAL_STACK_BYTES, spawn};

use crate::mixer::{Mixer, Scene};

/// A sound server that has hung must not keep the game from ending.
const CLOSING_TIME: Duration = Duration::from_millis(300);
/// How often a missing device is looked for, and an open one checked.
const BEAT: Duration = Duration::from_millis(500);
/// After this many tries there is probably no device at all, and there are [`IDLE_BEATS`] between tries.
const EAGER_TRIES: u32 = 120;
const IDLE_BEATS: u32 = 6;
/// A device that asks for no samples for this many beats has gone. Not every system says so in any other way.
const SILENT_BEATS: u32 = 2;
/// Wireless headphones take seconds to wake.
const STARTING_BEATS: u32 = 10;

/// A thread of its own opens and closes the device, since either can take seconds. The channels carry nothing: each
/// side signals by hanging up.
pub struct Device {
    keep_open: Option<Sender<()>>,
    closed: Receiver<()>,
}

struct Keeper {
    scene: Arc<Mutex<Scene>>,
    closing: Receiver<()>,
    _still_open: Sender<()>,
}

impl Device {
    /// While there is no device, the game is silent.
    pub fn open(scene: Arc<Mutex<Scene>>) -> Device {
        let (keep_open, closing) = mpsc::channel();
        let (_still_open, closed) = mpsc::channel();
        Keeper { scene, closing, _still_open }.spawn();
        Device { keep_open: Some(keep_open), closed }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.keep_open = None;
        _ = self.closed.recv_timeout(CLOSING_TIME);
    }
}

impl Keeper {
    fn spawn(self) {
        _ = spawn("audio device", USUAL_STACK_BYTES, move || self.keep());
    }

    fn keep(self) {
        let has_asked = Arc::new(AtomicBool::new(false));
        let system = output::System::load();
        let mut failures = 0_u32;
        let output = loop {
            // A new mixer joins each play where the game's clock has got to. It is made only once it is needed, because
            // maudio never frees the callback of a device that did not open.
            let (scene, has_asked, mut mixer) = (self.scene.clone(), has_asked.clone(), None);
            let fill = move |frames: &mut _| {
                has_asked.store(true, Ordering::Relaxed);
                mixer.get_or_insert_with(|| Box::new(Mixer::new(scene.clone()))).mix(frames);
            };
            if let Some(output) = system.play(fill) {
                break output;
            }
            failures = failures.saturating_add(1);
            let beats = if failures < EAGER_TRIES { 1 } else { IDLE_BEATS };
            if !(0..beats).all(|_| self.rest()) {
                return;
            }
        };
        let mut patience = STARTING_BEATS;
        while patience > 0 {
            if !self.rest() {
                return;
            }
            patience = if has_asked.swap(false, Ordering::Relaxed) { SILENT_BEATS } else { patience - 1 };
        }
        // Closing a device whose server has hung may never end, so another thread takes over first.
        self.spawn();
        drop(output);
    }

    /// Waits for a beat, and says whether the game still wants sound.
    fn rest(&self) -> bool {
        self.closing.recv_timeout(BEAT) == Err(RecvTimeoutError::Timeout)
    }
}
