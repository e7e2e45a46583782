//! The game's side of sound: what the builtins and a host share.

use std::path::Path;
use std::sync::{Arc, Mutex};

use chasm_runtime::{Assets, Host};

#[cfg(feature = "device")]
use crate::device::Device;
use crate::library::Library;
use crate::mixer::{Mixer, Scene};
use crate::plays::Plays;

/// Creating one allocates nothing, because every script gets one whether it plays a sound or not.
pub struct Audio {
    pub assets: Assets,
    pub(crate) library: Library,
    pub(crate) plays: Plays,
    pub(crate) master_volume: f32,
    paused: bool,
    /// Whether the mixer is told nothing, while frames are run a second time.
    is_repeating: bool,
    wants_device: bool,
    /// Where the mixer looks for what to play.
    pub(crate) scene: Option<Arc<Mutex<Scene>>>,
    #[cfg(feature = "device")]
    device: Option<Device>,
}

/// All that a script can tell of its sounds, as it once was.
pub struct Moment {
    library: Library,
    plays: Plays,
    master_volume: f32,
}

impl Moment {
    /// Without the clips, which it shares.
    pub fn bytes(&self) -> usize {
        self.library.table_bytes() + size_of_val(self.plays.all())
    }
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
            is_repeating: false,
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
        self.library.tones.frame += 1;
        if !self.paused && seconds.is_finite() && seconds > 0.0 {
            self.plays.advance(seconds);
        }
    }

    /// Makes the script's calls heard now, and not at the next [`Audio::advance`].
    pub fn flush(&mut self) {
        if self.is_repeating {
            return;
        }
        #[cfg(feature = "device")]
        if self.wants_device && self.scene.is_none() && !self.plays.all().is_empty() {
            self.device = Some(Device::open(self.scene.insert(Arc::default()).clone()));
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

    pub fn remember(&self) -> Moment {
        Moment { library: self.library.clone(), plays: self.plays.clone(), master_volume: self.master_volume }
    }

    /// Goes back to a moment. Nothing is heard until [`Audio::end_repeating`].
    pub fn recall(&mut self, moment: &Moment) {
        self.set_paused(true);
        (self.library, self.master_volume) = (moment.library.clone(), moment.master_volume);
        self.plays.take_on(&moment.plays);
        (self.is_repeating, self.paused) = (true, false);
    }

    /// Leaves it paused.
    pub fn end_repeating(&mut self) {
        self.is_repeating = false;
        self.set_paused(true);
    }

    /// Stops every sound and all music. Handles stay good.
    pub fn stop_all(&mut self) {
        self.plays.clear();
        self.flush();
    }

    /// Reads a located file again, and says whether it was in use. Its handles stay good, and what is playing goes on
    /// from the same place. After an error the old data stays.
    pub fn reload(&mut self, path: &Path) -> Result<bool, String> {
        let clips = self.library.reload(&self.assets, path)?;
        clips.iter().for_each(|(id, clip)| self.plays.replace_clip(*id, clip));
        Ok(!clips.is_empty())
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
