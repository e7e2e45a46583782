//! What scripts call. Sounds and music differ only in how they load and start, so most functions serve both.

use chasm_runtime::{Builtin, Coded, Counted, Items, Stop};

use crate::Audio;
use crate::limits::Kind;
use crate::tone::Wave;
use crate::track::{Accent, Settings};

/// Every audio builtin. They need an [`Audio`] as the runtime's host, or as a part of it.
pub fn builtins() -> impl Iterator<Item = &'static Builtin> {
    AUDIO.iter()
}

chasm_runtime::builtins! {
    pub static AUDIO;

    /// Does nothing: the sound device opens by itself when it is first needed.
    fn init_audio(_audio: &mut Audio) {}

    /// Stops every sound and all music. Handles stay good.
    fn stop_all_audio(audio: &mut Audio) as "stop_all_audio" "close_audio" {
        audio.plays.clear();
    }

    /// Sets the volume of everything, from 0 to 1. It starts at 1.
    fn master_volume(audio: &mut Audio, volume: f64) {
        if !volume.is_nan() {
            audio.master_volume = volume.clamp(0.0, 1.0) as f32;
        }
    }

    /// Loads a wav, ogg or mp3 file as a sound, and gives its handle. A path has one handle in every run.
    fn load_sound(audio: &mut Audio, path: &[u8]) -> Result<Counted<i64>, Stop> {
        audio.library.load(&audio.assets, path, Kind::Sound).map(Counted).map_err(Stop::fault)
    }

    /// Loads a wav, ogg or mp3 file as music, which is decoded as it plays and loops, and gives its handle. A path
    /// has one handle in every run.
    fn load_music(audio: &mut Audio, path: &[u8]) -> Result<Counted<i64>, Stop> {
        audio.library.load(&audio.assets, path, Kind::Music).map(Counted).map_err(Stop::fault)
    }

    /// Makes a sound that is a sine wave of this many Hz, and gives its handle. The same arguments give the same handle.
    fn make_tone(audio: &mut Audio, frequency: f64, seconds: f64) -> Result<i64, Stop> {
        audio.library.add_tone(Wave::Sine as i64, frequency, frequency, seconds).map_err(Stop::fault)
    }

    /// Makes a tone whose wave is `:sine`, `:square`, `:triangle`, `:saw` or `:noise`.
    fn make_wave(audio: &mut Audio, wave: Coded<Wave>, frequency: f64, seconds: f64) -> Result<i64, Stop> as "make_tone" {
        make_slide(audio, wave, frequency, frequency, seconds)
    }

    /// Makes a tone that slides from one frequency to another.
    fn make_slide(audio: &mut Audio, wave: Coded<Wave>, from: f64, to: f64, seconds: f64) -> Result<i64, Stop> as "make_tone" {
        audio.library.add_tone(wave.0, from, to, seconds).map_err(Stop::fault)
    }

    /// Makes a sound from mono samples between -1 and 1, `rate` of them a second, and gives its handle.
    fn make_sound(audio: &mut Audio, samples: Items<'_, f64>, rate: i64) -> Result<Counted<i64>, Stop> {
        audio.library.add_samples(samples.iter(), rate).map(Counted).map_err(Stop::fault)
    }

    /// Stops a sound or music and frees it. Its handle does nothing until it is loaded or made again.
    fn unload(audio: &mut Audio, id: i64) -> Counted<()> as "unload_sound" "unload_music" {
        audio.plays.stop(id);
        audio.library.set(id, None, &audio.plays);
        Counted(())
    }

    /// Plays a sound from its start, cutting it off if it is playing already.
    fn play_sound(audio: &mut Audio, id: i64) {
        audio.plays.stop(id);
        play_overlapped(audio, id);
    }

    /// Plays a sound on top of its earlier plays, of which the last 7 go on.
    fn play_overlapped(audio: &mut Audio, id: i64) as "play_sound_overlapped" {
        play_accented(audio, id, 1.0, 1.0, 0.0);
    }

    /// For this play only, the sound's volume and pitch are multiplied by these, and `pan` is added to its pan.
    fn play_accented(audio: &mut Audio, id: i64, volume: f64, pitch: f64, pan: f64) as "play_sound_overlapped" {
        if let Some(track) = audio.library.get(id) {
            audio.plays.start(id, &track, Accent::default().with_volume(volume).with_pitch(pitch).with_pan(pan));
            adjust(audio, id, |settings| settings.cue = 0.0);
            audio.library.tones.note_play(id);
        }
    }

    /// Starts music. If it is playing already it carries on, and if it is paused it resumes.
    fn play_music(audio: &mut Audio, id: i64) {
        match audio.plays.position(id) {
            Some(_) => resume(audio, id),
            None => play_overlapped(audio, id),
        }
    }

    /// Does nothing: music keeps playing by itself.
    fn update_music(_audio: &mut Audio, id: i64) {
        _ = id;
    }

    /// Stops a sound or music, and takes it back to its start.
    fn stop(audio: &mut Audio, id: i64) as "stop_sound" "stop_music" {
        audio.plays.stop(id);
        seek_music(audio, id, 0.0);
    }

    /// Holds a sound or music where it is.
    fn pause(audio: &mut Audio, id: i64) as "pause_sound" "pause_music" {
        audio.plays.set_paused(id, true);
    }

    /// Lets a paused sound or music go on.
    fn resume(audio: &mut Audio, id: i64) as "resume_sound" "resume_music" {
        audio.plays.set_paused(id, false);
    }

    /// Whether a sound or music has been started, and is not paused, stopped or over.
    fn playing(audio: &mut Audio, id: i64) -> bool as "sound_playing" "music_playing" {
        audio.plays.is_playing(id)
    }

    /// Sets the volume of a sound or music: 0 is silent, 1 is as recorded, and 2 is the most.
    fn set_volume(audio: &mut Audio, id: i64, volume: f64) as "sound_volume" "music_volume" {
        adjust(audio, id, |settings| settings.accent = settings.accent.with_volume(volume));
    }

    /// Sets the pitch and speed of a sound or music, from 1/16 to 16: 2 is an octave up and twice as fast.
    fn set_pitch(audio: &mut Audio, id: i64, pitch: f64) as "sound_pitch" "music_pitch" {
        adjust(audio, id, |settings| settings.accent = settings.accent.with_pitch(pitch));
    }

    /// Places a sound or music: -1 is left, 0 is the middle and 1 is right.
    fn set_pan(audio: &mut Audio, id: i64, pan: f64) as "sound_pan" "music_pan" {
        adjust(audio, id, |settings| settings.accent = settings.accent.with_pan(pan));
    }

    /// Sets whether a sound or music repeats, between its file's loop points if it has any. At
    /// first music does and a sound does not.
    fn set_looping(audio: &mut Audio, id: i64, looping: bool) as "sound_looping" "music_looping" {
        adjust(audio, id, |settings| settings.looping = looping);
    }

    /// The length of a sound or music in seconds, at a pitch of 1.
    fn length(audio: &mut Audio, id: i64) -> f64 as "sound_length" "music_length" {
        audio.library.get(id).map_or(0.0, |track| track.clip.seconds())
    }

    /// How many seconds into the music it is. It goes back to the loop's start when the music loops, and to 0 when it
    /// ends or is stopped.
    fn music_played(audio: &mut Audio, id: i64) -> f64 {
        audio.plays.position(id).or_else(|| audio.library.get(id).map(|track| track.settings.cue)).unwrap_or(0.0)
    }

    /// Moves music to this many seconds from its start. Stopped music will start from there.
    fn seek_music(audio: &mut Audio, id: i64, seconds: f64) {
        let Some(track) = audio.library.get(id).filter(|_| !seconds.is_nan()) else { return };
        let seconds = seconds.clamp(0.0, track.clip.seconds());
        match audio.plays.position(id) {
            Some(_) => audio.plays.seek(id, seconds),
            None => adjust(audio, id, |settings| settings.cue = seconds),
        }
    }
}

fn adjust(audio: &mut Audio, id: i64, change: impl FnOnce(&mut Settings)) {
    let Some(old) = audio.library.get(id).map(|track| track.settings) else { return };
    let mut settings = old;
    change(&mut settings);
    if settings != old {
        audio.library.set(id, Some(settings), &audio.plays);
        audio.plays.apply(id, settings);
    }
}

#[cfg(test)]
mod tests;
