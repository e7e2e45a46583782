//! What each function does to the samples and to what a script can observe.

use super::*;
use crate::library::MAX_TRACKS;
use crate::plays::MAX_PLAYS;
use crate::tone_settings::MAX_ADJUSTED_TONES;

fn playing_tone() -> (Rig, i64) {
    let mut rig = Rig::new();
    let id = make_tone(&mut rig.audio, 440.0, 10.0).unwrap();
    play_sound(&mut rig.audio, id);
    (rig, id)
}

fn playing_notes() -> (Rig, i64) {
    let mut rig = Rig::new();
    let id = rig.music(two_notes());
    play_music(&mut rig.audio, id);
    (rig, id)
}

#[test]
fn a_sound_plays_once_for_its_length() {
    let mut rig = Rig::new();
    let id = rig.sound(tone_wav(440.0, 0.5));
    assert_eq!(rig.settled().peak(), 0.0);
    for _ in 0..2 {
        play_sound(&mut rig.audio, id);
        rig.listen(0.49).has(440.0, [0.5; 2]);
        assert!(playing(&mut rig.audio, id));
        rig.listen(0.01);
        assert!(!playing(&mut rig.audio, id));
        rig.listen(0.01);
        assert_eq!(rig.listen(1.5).peak(), 0.0);
    }
}

#[test]
fn volume_pan_and_master_volume() {
    let (mut rig, id) = playing_tone();
    set_volume(&mut rig.audio, id, 0.5);
    rig.settled().has(440.0, [0.25; 2]);
    set_volume(&mut rig.audio, id, 1.6);
    set_pan(&mut rig.audio, id, -1.0);
    rig.settled().has(440.0, [0.8, 0.0]);
    set_pan(&mut rig.audio, id, 0.5);
    master_volume(&mut rig.audio, 0.5);
    rig.settled().has(440.0, [0.2, 0.4]);
}

#[test]
fn pitch_changes_frequency_and_speed() {
    let (mut rig, id) = playing_notes();
    set_pitch(&mut rig.audio, id, 2.0);
    rig.settled().has(800.0, [0.5; 2]);
    set_pitch(&mut rig.audio, id, 0.5);
    rig.settled().has(200.0, [0.5; 2]);
    assert_near(music_played(&mut rig.audio, id), 0.3);
}

#[test]
fn pause_resume_and_stop() {
    let (mut rig, id) = playing_notes();
    rig.listen(0.8);
    pause(&mut rig.audio, id);
    assert_eq!((rig.settled().peak(), rig.listen(0.5).peak(), playing(&mut rig.audio, id)), (0.0, 0.0, false));
    assert_near(music_played(&mut rig.audio, id), 0.8);
    resume(&mut rig.audio, id);
    rig.settled().has(400.0, [0.5; 2]);
    rig.listen(0.1);
    rig.settled().has(1000.0, [0.5; 2]);
    stop(&mut rig.audio, id);
    resume(&mut rig.audio, id);
    assert_eq!((rig.settled().peak(), music_played(&mut rig.audio, id)), (0.0, 0.0));
    play_music(&mut rig.audio, id);
    rig.settled().has(400.0, [0.5; 2]);
}

#[test]
fn changes_do_not_click() {
    let mut rig = Rig::new();
    let id = rig.music(wav(8000, std::iter::repeat_n(0.5, 8000)));
    play_music(&mut rig.audio, id);
    let mut heard = rig.settled();
    let changes: [&dyn Fn(&mut Audio); 6] = [
        &|audio| pause(audio, id),
        &|audio| resume(audio, id),
        &|audio| set_volume(audio, id, 2.0),
        &|audio| seek_music(audio, id, 0.5),
        &|audio| master_volume(audio, 0.5),
        &|audio| stop(audio, id),
    ];
    for change in changes {
        change(&mut rig.audio);
        heard.0.extend(rig.listen(0.05).0);
    }
    assert!(heard.largest_step() < 0.005);
}

#[test]
fn playing_music_again_neither_restarts_nor_doubles_it() {
    let (mut rig, id) = playing_notes();
    rig.listen(1.0);
    assert_eq!(rig.music(two_notes()), id);
    play_music(&mut rig.audio, id);
    rig.settled().has(1000.0, [0.5; 2]).has(400.0, [0.0; 2]);
}

#[test]
fn a_sound_restarts_unless_it_is_overlapped() {
    let mut rig = Rig::new();
    let id = rig.sound(two_notes());
    play_sound(&mut rig.audio, id);
    rig.listen(1.0);
    play_overlapped(&mut rig.audio, id);
    rig.settled().has(400.0, [0.5; 2]).has(1000.0, [0.5; 2]);
    play_sound(&mut rig.audio, id);
    rig.settled().has(400.0, [0.5; 2]).has(1000.0, [0.0; 2]);
    play_accented(&mut rig.audio, id, 0.5, 1.5, 1.0);
    rig.settled().has(400.0, [0.5; 2]).has(600.0, [0.0, 0.25]);
}

#[test]
fn looping_can_be_changed() {
    let (mut rig, id) = playing_notes();
    rig.listen(3.5);
    assert_near(music_played(&mut rig.audio, id), 1.5);
    set_looping(&mut rig.audio, id, false);
    rig.listen(0.5).has(1000.0, [0.5; 2]);
    assert_eq!(
        (rig.settled().peak(), playing(&mut rig.audio, id), music_played(&mut rig.audio, id)),
        (0.0, false, 0.0)
    );

    let engine = rig.sound(tone_wav(100.0, 0.01));
    set_looping(&mut rig.audio, engine, true);
    play_sound(&mut rig.audio, engine);
    rig.settled().has(100.0, [0.5; 2]);
}

#[test]
fn stopped_music_starts_where_it_was_moved_to() {
    let mut rig = Rig::new();
    let id = rig.music(two_notes());
    seek_music(&mut rig.audio, id, 1.5);
    assert_eq!((rig.settled().peak(), music_played(&mut rig.audio, id)), (0.0, 1.5));
    play_music(&mut rig.audio, id);
    rig.settled().has(1000.0, [0.5; 2]);
}

#[test]
fn a_paused_game_holds_its_sound_and_clock() {
    let (mut rig, id) = playing_notes();
    rig.listen(0.5);
    rig.audio.set_paused(true);
    assert_eq!((rig.settled().peak(), rig.listen(1.0).peak()), (0.0, 0.0));
    rig.audio.set_paused(false);
    rig.settled().has(400.0, [0.5; 2]);
    assert_near(music_played(&mut rig.audio, id), 0.62);
}

#[test]
fn everything_can_be_stopped() {
    for stop_all in [Audio::stop_all, Audio::close, stop_all_audio] {
        let (mut rig, id) = playing_tone();
        rig.settled().has(440.0, [0.5; 2]);
        stop_all(&mut rig.audio);
        assert_eq!((rig.settled().peak(), playing(&mut rig.audio, id)), (0.0, false));
    }
}

#[test]
fn an_unloaded_handle_is_silent_until_it_is_made_again() {
    let (mut rig, id) = playing_tone();
    rig.settled();
    unload(&mut rig.audio, id);
    for bad in [id, 0, -1, i64::MAX, i64::MIN] {
        for call in [play_sound, play_music, play_overlapped, pause, resume] {
            call(&mut rig.audio, bad);
        }
        seek_music(&mut rig.audio, bad, 1.0);
        assert_eq!((length(&mut rig.audio, bad), music_played(&mut rig.audio, bad)), (0.0, 0.0));
        assert_eq!((rig.settled().peak(), playing(&mut rig.audio, bad)), (0.0, false));
    }
    assert_eq!(make_tone(&mut rig.audio, 440.0, 10.0).unwrap(), id);
    play_sound(&mut rig.audio, id);
    rig.settled().has(440.0, [0.5; 2]);
}

#[test]
fn wild_numbers_are_ignored_or_brought_into_range() {
    let (mut rig, id) = playing_notes();
    for number in [f64::NAN, f64::NEG_INFINITY, -1.0, 0.0, 1e-300, 1e300, f64::INFINITY] {
        for set in [set_volume, set_pitch, set_pan, seek_music] {
            set(&mut rig.audio, id, number);
        }
        master_volume(&mut rig.audio, number);
        play_accented(&mut rig.audio, id, number, number, number);
        rig.audio.advance(number);
        let heard = rig.settled();
        assert!(heard.peak() <= 1.0 && (0.0..=2.0).contains(&music_played(&mut rig.audio, id)), "{number}");
    }
}

#[test]
fn ten_thousand_plays_in_a_frame_sound_like_one() {
    for play in [play_sound, play_overlapped] {
        let (mut rig, id) = playing_tone();
        (0..10_000).for_each(|_| play(&mut rig.audio, id));
        rig.settled().has(440.0, [0.5; 2]);
    }
}

#[test]
fn a_crowd_of_sounds_is_limited_and_spares_the_music() {
    let (mut rig, music) = playing_notes();
    for index in 0..10_000 {
        let id = make_tone(&mut rig.audio, 100.0 + f64::from(index % 500), 1.0).unwrap();
        play_accented(&mut rig.audio, id, 2.0, 1.0 + f64::from(index) / 1e4, 0.0);
    }
    assert_eq!(rig.audio.plays.all().len(), MAX_PLAYS);
    assert!((0.9..=1.0).contains(&rig.settled().peak()) && playing(&mut rig.audio, music));
}

#[test]
fn handles_have_a_limit() {
    let mut audio = Audio::default();
    let mut make = |rate| audio.library.add_samples([0.0].into_iter(), rate);
    let first = make(1).unwrap();
    assert_eq!((1..).take_while(|&rate| make(rate).is_ok()).count(), MAX_TRACKS);
    unload(&mut audio, first);
    assert!(audio.library.add_samples([1.0].into_iter(), 1).is_ok());
}

#[test]
fn tones_that_are_kept_outlast_any_number_that_are_not() {
    let mut rig = Rig::new();
    rig.audio.advance(1.0);
    let [plain, quiet] = [440.0, 700.0].map(|frequency| make_tone(&mut rig.audio, frequency, 1.0).unwrap());
    set_volume(&mut rig.audio, quiet, 0.5);
    let mut fresh = Vec::new();
    for frame in 0..2 * MAX_ADJUSTED_TONES {
        rig.audio.advance(1.0);
        let id = make_tone(&mut rig.audio, 1000.0 + frame as f64 / 100.0, 0.01).unwrap();
        set_pan(&mut rig.audio, id, 1.0);
        play_sound(&mut rig.audio, id);
        fresh.push(id);
    }
    let remembered = fresh.iter().filter(|&&id| rig.audio.library.tones.get(id) != Some(Settings::default())).count();
    assert!((MAX_ADJUSTED_TONES / 2 - 1..MAX_ADJUSTED_TONES).contains(&remembered));
    [plain, quiet].into_iter().for_each(|id| play_sound(&mut rig.audio, id));
    rig.settled().has(440.0, [0.5; 2]).has(700.0, [0.25; 2]);
}

#[test]
fn a_device_that_comes_back_joins_the_music_where_it_has_got_to() {
    let (mut rig, _) = playing_notes();
    rig.listen(0.1);
    rig.audio.advance(0.95);
    rig.mixer = Mixer::new(rig.audio.scene.clone().unwrap());
    rig.settled().has(1000.0, [0.5; 2]);
}

#[test]
fn a_slow_device_plays_a_short_sound_whole_and_joins_music_late() {
    let mut rig = Rig::new();
    let beep = make_tone(&mut rig.audio, 700.0, 0.1).unwrap();
    let music = rig.music(two_notes());
    play_music(&mut rig.audio, music);
    rig.audio.advance(1.3);
    play_sound(&mut rig.audio, beep);
    rig.audio.advance(0.2);
    assert!(!playing(&mut rig.audio, beep));
    rig.listen(0.1).has(700.0, [0.475; 2]).has(1000.0, [0.5; 2]);
}

#[test]
fn the_mixer_goes_on_while_the_game_holds_the_scene() {
    let (mut rig, _) = playing_tone();
    rig.settled();
    let _held = rig.audio.scene.as_ref().unwrap().lock();
    let mut heard = Heard(vec![[0.0; 2]; 4800]);
    rig.mixer.mix(&mut heard.0);
    heard.has(440.0, [0.5; 2]);
}

#[test]
fn no_device_is_opened_until_something_plays() {
    let mut audio = Audio::default();
    audio.open_device();
    init_audio(&mut audio);
    make_tone(&mut audio, 440.0, 1.0).unwrap();
    audio.advance(1.0);
    assert!(audio.scene.is_none());
}

#[test]
fn each_wave_has_its_harmonics() {
    let hear = |wave: Wave, from, to| {
        let mut rig = Rig::new();
        let id = make_slide(&mut rig.audio, (wave as i64).into(), from, to, 1.0).unwrap();
        play_sound(&mut rig.audio, id);
        rig.listen(1.0)
    };
    let waves = [
        (Wave::Sine, [0.5, 0.0, 0.0]),
        (Wave::Square, [0.64, 0.0, 0.21]),
        (Wave::Triangle, [0.41, 0.0, 0.05]),
        (Wave::Saw, [0.32, 0.16, 0.11]),
        (Wave::Noise, [0.0; 3]),
    ];
    for (wave, [first, second, third]) in waves {
        let heard = hear(wave, 500.0, 500.0);
        assert!(heard.has(500.0, [first; 2]).has(1000.0, [second; 2]).has(1500.0, [third; 2]).peak() > 0.45);
    }
    let slide = hear(Wave::Sine, 400.0, 800.0);
    Heard(slide.0[34_800..37_200].to_vec()).has(700.0, [0.5; 2]);
}

#[test]
fn impossible_tones_are_faults() {
    let cases = [(5, 440.0, 1.0), (0, f64::NAN, 1.0), (0, -1.0, 1.0), (0, 440.0, 0.0), (0, 440.0, f64::INFINITY)];
    for (wave, frequency, seconds) in cases {
        assert!(make_wave(&mut Audio::default(), wave.into(), frequency, seconds).is_err());
    }
}

#[test]
fn a_sound_from_samples() {
    let mut rig = Rig::new();
    let samples: Vec<f64> = sine(8000, 300.0, 0.2).collect();
    let id = rig.audio.library.add_samples(samples.iter().copied(), 8000).unwrap();
    play_sound(&mut rig.audio, id);
    rig.settled().has(300.0, [0.5; 2]);
    assert!(rig.audio.library.add_samples(std::iter::empty(), 8000).is_err());
}
