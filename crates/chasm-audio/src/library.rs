//! The sounds and music that a script has loaded or made, by handle.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use chasm_runtime::{Assets, Fingerprint};

use crate::clip::Clip;
use crate::limits::Kind;
use crate::plays::Plays;
use crate::tone::Tone;
use crate::tone_settings::ToneSettings;
use crate::track::{Settings, Track};

pub const MAX_TRACKS: usize = 65_536;
const MAX_BYTES: usize = 1 << 30;

/// A handle follows from what it stands for, so a stale or saved one is never another sound.
#[derive(Clone, Default)]
pub struct Library {
    /// Everything but tones.
    tracks: BTreeMap<i64, (Origin, Track)>,
    ids: BTreeMap<Origin, i64>,
    bytes: usize,
    pub tones: ToneSettings,
}

/// Asking again for the same thing gives the same handle, so that `on_init` can run any number of times.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    File(Kind, PathBuf),
    Samples(Fingerprint),
}

impl Library {
    pub fn get(&self, id: i64) -> Option<Track> {
        match Tone::of(id) {
            Some(tone) => Some(Track { clip: Clip::from_tone(tone), settings: self.tones.get(id)?, is_music: false }),
            None => self.tracks.get(&id).map(|(_, track)| track.clone()),
        }
    }

    /// For a handle that [`Library::get`] knows. Without settings, it is unloaded.
    pub fn set(&mut self, id: i64, settings: Option<Settings>, plays: &Plays) {
        if Tone::of(id).is_some() {
            self.tones.set(id, settings, |id| plays.position(id).is_some());
        } else if let Some(settings) = settings {
            self.tracks.entry(id).and_modify(|(_, track)| track.settings = settings);
        } else if let Some((origin, track)) = self.tracks.remove(&id) {
            self.ids.remove(&origin);
            self.bytes -= track.clip.bytes();
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Roughly what a clone takes.
    pub fn table_bytes(&self) -> usize {
        (3 * self.tracks.len() + self.tones.count()) * size_of::<Track>()
    }

    pub fn load(&mut self, assets: &Assets, path: &[u8], kind: Kind) -> Result<i64, String> {
        let path = assets.locate(path);
        let fingerprint = assets.fingerprint(kind.noun(), &path);
        self.find_or_add(Origin::File(kind, path.clone()), fingerprint, || read(assets, &path, kind))
            .map_err(|cause| cannot_load(&path, kind, &cause))
    }

    pub fn add_tone(&mut self, wave: i64, from: f64, to: f64, seconds: f64) -> Result<i64, String> {
        let id = Tone::handle(wave, from, to, seconds).map_err(|cause| format!("cannot make the tone: {cause}"))?;
        if self.tones.get(id).is_none() {
            self.tones.set(id, Some(Settings::default()), |_| false);
        }
        Ok(id)
    }

    pub fn add_samples(
        &mut self,
        samples: impl ExactSizeIterator<Item = f64> + Clone,
        rate: i64,
    ) -> Result<i64, String> {
        let fingerprint =
            Fingerprint::of("samples").and([rate.to_le_bytes()]).and(samples.clone().map(f64::to_le_bytes));
        self.find_or_add(Origin::Samples(fingerprint), fingerprint, || Clip::from_samples(samples, rate))
            .map_err(|cause| format!("cannot make the sound: {cause}"))
    }

    /// The handles that have a new clip: one file can be both a sound and music. Either all change or none does.
    pub fn reload(&mut self, assets: &Assets, path: &Path) -> Result<Vec<(i64, Clip)>, String> {
        let mut clips = Vec::new();
        let mut bytes = self.bytes;
        for kind in [Kind::Sound, Kind::Music] {
            let Some(&id) = self.ids.get(&Origin::File(kind, path.to_owned())) else { continue };
            let explain = |cause: String| cannot_load(path, kind, &cause);
            let clip = read(assets, path, kind).map_err(explain)?;
            bytes = within_budget(bytes - self.tracks[&id].1.clip.bytes() + clip.bytes()).map_err(explain)?;
            clips.push((id, clip));
        }
        self.bytes = bytes;
        for (id, clip) in &clips {
            self.tracks.entry(*id).and_modify(|(_, track)| (track.clip, track.settings.cue) = (clip.clone(), 0.0));
        }
        Ok(clips)
    }

    fn find_or_add(
        &mut self,
        origin: Origin,
        fingerprint: Fingerprint,
        make: impl FnOnce() -> Result<Clip, String>,
    ) -> Result<i64, String> {
        if let Some(&id) = self.ids.get(&origin) {
            return Ok(id);
        }
        if self.tracks.len() == MAX_TRACKS {
            return Err(format!("{MAX_TRACKS} sounds are loaded already; free some with `unload_sound`"));
        }
        let clip = make()?;
        self.bytes = within_budget(self.bytes + clip.bytes())?;
        let id = fingerprint.free_handle(self.tracks.len(), |id| self.tracks.contains_key(&id));
        let is_music = matches!(origin, Origin::File(Kind::Music, _));
        let settings = Settings { looping: is_music, ..Settings::default() };
        self.ids.insert(origin.clone(), id);
        self.tracks.insert(id, (origin, Track { clip, settings, is_music }));
        Ok(id)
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
