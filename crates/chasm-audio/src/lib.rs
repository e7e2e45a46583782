//! Sounds and music. Knows nothing of windows or of how a script runs.
//!
//! There are two sides. [`Audio`] belongs to the game: it works out what is playing from the game's clock alone, so a
//! script sees the same with a device as without. Once a frame it posts that list, and a [`Mixer`], if there is one,
//! makes its voices match. Nothing flows back, and only the mixer decodes.

mod builtins;
mod clip;
mod container;
mod containment;
#[cfg(feature = "device")]
mod device;
mod headers;
mod library;
mod mixer;
mod plays;
mod stream;
mod tone;
mod voice;

use std::path::Path;
use std::sync::{Arc, Mutex};

use chasm_runtime::{Assets, Builtin, Host};

use library::Library;
pub use mixer::Mixer;
use mixer::Scene;
use plays::Plays;

/// Creating one allocates nothing, because every script gets one whether it plays a sound or not.
pub struct Audio {
    pub assets: Assets,
    library: Library,
    plays: Plays,
    master_volume: f32,
    paused: bool,
    wants_device: bool,
    /// Where the mixer looks for what to play.
    scene: Option<Arc<Mutex<Scene>>>,
    #[cfg(feature = "device")]
    device: Option<device::Device>,
}

/// Every audio builtin. They need an [`Audio`] as the runtime's host, or as a part of it.
pub fn builtins() -> impl Iterator<Item = &'static Builtin> {
    builtins::AUDIO.iter()
}

impl Host for Audio {
    fn memory(&self) -> usize {
        self.library.bytes()
    }
}

impl Default for Audio {
    fn default() -> Self {
        Audio {
            assets: Assets::default(),
            library: Library::default(),
            plays: Plays::default(),
            master_volume: 1.0,
            paused: false,
            wants_device: false,
            scene: None,
            #[cfg(feature = "device")]
            device: None,
        }
    }
}

impl Audio {
    /// Asks for a real device, which is opened in the background when the first sound plays.
    pub fn open_device(&mut self) {
        self.wants_device = true;
    }

    /// The samples that a device would play, for a host that has an output of its own.
    pub fn mixer(&mut self) -> Mixer {
        Mixer::new(self.scene.insert(Arc::default()).clone())
    }

    /// Makes the script's calls heard, then moves the clock that it observes. Call it once a frame, with the real time
    /// elapsed.
    pub fn advance(&mut self, seconds: f64) {
        self.flush();
        if !self.paused && seconds.is_finite() && seconds > 0.0 {
            self.plays.advance(seconds);
        }
    }

    /// Makes the script's calls heard now, and not at the next [`Audio::advance`].
    pub fn flush(&mut self) {
        #[cfg(feature = "device")]
        if self.wants_device && self.scene.is_none() && !self.plays.all().is_empty() {
            self.device = Some(device::Device::open(self.mixer()));
        }
        if let Some(Ok(mut scene)) = self.scene.as_deref().map(Mutex::lock) {
            scene.post(self.plays.all(), self.master_volume, self.paused);
        }
    }

    /// Holds all sound, and the clock, while the game is paused.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
        self.flush();
    }

    /// Stops every sound and all music. Handles stay good.
    pub fn stop_all(&mut self) {
        self.plays.clear();
        self.flush();
    }

    /// Reads a located file again, and says whether it was in use. Its handles stay good, and what is playing goes on
    /// from the same place. After an error the old data stays.
    pub fn reload(&mut self, path: &Path) -> Result<bool, String> {
        let ids = self.library.reload(&self.assets, path)?;
        for &id in &ids {
            if let Some(track) = self.library.get(id) {
                self.plays.replace_clip(id, &track.clip);
            }
        }
        Ok(!ids.is_empty())
    }

    /// Stops everything and gives the device back.
    pub fn close(&mut self) {
        self.wants_device = false;
        self.stop_all();
        self.scene = None;
        #[cfg(feature = "device")]
        drop(self.device.take());
    }
}
