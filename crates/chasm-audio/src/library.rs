//! The sounds and music that a script has loaded or made, by handle.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chasm_runtime::Assets;

use crate::clip::{Clip, Kind};
use crate::plays::Settings;
use crate::tone::Tone;

pub const MAX_TRACKS: usize = 65_536;
const MAX_BYTES: usize = 1 << 30;

/// Sounds and music share one run of handles, and none is given out twice, so a stale handle is never another sound.
#[derive(Default)]
pub struct Library {
    tracks: BTreeMap<i64, Track>,
    ids: BTreeMap<Origin, i64>,
    last_id: i64,
    bytes: usize,
}

pub struct Track {
    pub clip: Arc<Clip>,
    pub settings: Settings,
    /// Where the next play starts, in seconds.
    pub cue: f64,
    origin: Origin,
}

/// Asking again for the same thing gives the same handle, so that `on_init` can run any number of times.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    File(Kind, PathBuf),
    Tone(i64, [u64; 3]),
    Samples { rate: i64, hash: u64 },
}

impl Library {
    pub fn get(&mut self, id: i64) -> Option<&mut Track> {
        self.tracks.get_mut(&id)
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn load(&mut self, assets: &Assets, path: &[u8], kind: Kind) -> Result<i64, String> {
        let path = assets.locate(path);
        self.find_or_add(Origin::File(kind, path.clone()), || read(assets, &path, kind))
            .map_err(|cause| cannot_load(&path, kind, &cause))
    }

    pub fn add_tone(&mut self, wave: i64, from: f64, to: f64, seconds: f64) -> Result<i64, String> {
        let origin = Origin::Tone(wave, [from, to, seconds].map(f64::to_bits));
        self.find_or_add(origin, || Tone::new(wave, from, to, seconds).map(Clip::from_tone))
            .map_err(|cause| format!("cannot make the tone: {cause}"))
    }

    pub fn add_samples(
        &mut self,
        samples: impl ExactSizeIterator<Item = f64> + Clone,
        rate: i64,
    ) -> Result<i64, String> {
        let mut hasher = DefaultHasher::new();
        samples.clone().for_each(|sample| hasher.write_u64(sample.to_bits()));
        self.find_or_add(Origin::Samples { rate, hash: hasher.finish() }, || Clip::from_samples(samples, rate))
            .map_err(|cause| format!("cannot make the sound: {cause}"))
    }

    pub fn unload(&mut self, id: i64) {
        if let Some(track) = self.tracks.remove(&id) {
            self.ids.remove(&track.origin);
            self.bytes -= track.clip.bytes();
        }
    }

    /// The handles that have a new clip: one file can be both a sound and music. Either all change or none does.
    pub fn reload(&mut self, assets: &Assets, path: &Path) -> Result<Vec<i64>, String> {
        let mut clips = Vec::new();
        let mut bytes = self.bytes;
        for kind in [Kind::Sound, Kind::Music] {
            let Some(&id) = self.ids.get(&Origin::File(kind, path.to_owned())) else { continue };
            let explain = |cause: String| cannot_load(path, kind, &cause);
            let clip = read(assets, path, kind).map_err(explain)?;
            bytes = within_budget(bytes - self.tracks[&id].clip.bytes() + clip.bytes()).map_err(explain)?;
            clips.push((id, clip));
        }
        self.bytes = bytes;
        let ids = clips.iter().map(|&(id, _)| id).collect();
        for (id, clip) in clips {
            self.tracks.entry(id).and_modify(|track| (track.clip, track.cue) = (Arc::new(clip), 0.0));
        }
        Ok(ids)
    }

    fn find_or_add(&mut self, origin: Origin, make: impl FnOnce() -> Result<Clip, String>) -> Result<i64, String> {
        if let Some(&id) = self.ids.get(&origin) {
            return Ok(id);
        }
        if self.tracks.len() == MAX_TRACKS {
            return Err(format!("{MAX_TRACKS} sounds are loaded already; free some with `unload_sound`"));
        }
        let clip = make()?;
        self.bytes = within_budget(self.bytes + clip.bytes())?;
        self.last_id += 1;
        let settings = Settings { looping: matches!(origin, Origin::File(Kind::Music, _)), ..Settings::default() };
        self.ids.insert(origin.clone(), self.last_id);
        self.tracks.insert(self.last_id, Track { clip: Arc::new(clip), settings, cue: 0.0, origin });
        Ok(self.last_id)
    }
}

impl Track {
    pub fn is_music(&self) -> bool {
        matches!(self.origin, Origin::File(Kind::Music, _))
    }
}

fn read(assets: &Assets, path: &Path, kind: Kind) -> Result<Clip, String> {
    Clip::from_file(assets.read(path).map_err(|error| error.to_string())?, kind)
}

fn cannot_load(path: &Path, kind: Kind, cause: &str) -> String {
    format!("cannot load the {} {}: {cause}", kind.noun(), path.display())
}

fn within_budget(bytes: usize) -> Result<usize, String> {
    if bytes > MAX_BYTES {
        return Err(format!("sounds and music would take more than {} MB; unload some", MAX_BYTES >> 20));
    }
    Ok(bytes)
}
