//! Loop points, as the game's clock and the mixer each follow them.

use super::*;

/// A second each of 400, 700 and 1000 Hz, with a `smpl` chunk that loops from one frame to another, both included.
fn three_notes(first: u32, last: u32) -> Vec<u8> {
    let notes = [400.0, 700.0, 1000.0].into_iter().flat_map(|frequency| sine(48_000, frequency, 1.0));
    let sampler = [0, 0, 0, 60, 0, 0, 0, 1, 0, 0, 0, first, last, 0, 0].map(u32::to_le_bytes).concat();
    [wav(48_000, notes), chunk(b"smpl", &sampler)].concat()
}

fn playing_music(bytes: Vec<u8>) -> (Rig, i64) {
    let mut rig = Rig::new();
    let id = rig.music(bytes);
    play_music(&mut rig.audio, id);
    (rig, id)
}

#[test]
fn the_introduction_plays_once_and_the_ending_when_looping_stops() {
    let (mut rig, id) = playing_music(three_notes(48_000, 95_999));
    rig.listen(1.0).has(400.0, [0.5; 2]);
    let turns = rig.listen(2.5);
    assert!(turns.has(700.0, [0.5; 2]).largest_step() < 0.047);
    assert_near(music_played(&mut rig.audio, id), 1.5);
    set_looping(&mut rig.audio, id, false);
    rig.listen(0.5).has(700.0, [0.5; 2]);
    rig.listen(1.0).has(1000.0, [0.5; 2]);
    assert!(!playing(&mut rig.audio, id));
}

#[test]
fn from_past_the_loop_music_plays_to_its_end_and_then_loops() {
    let (mut rig, id) = playing_music(three_notes(48_000, 95_999));
    seek_music(&mut rig.audio, id, 2.5);
    rig.listen(0.5).has(1000.0, [0.5; 2]);
    rig.listen(1.25).has(700.0, [0.5; 2]);
    assert_near(music_played(&mut rig.audio, id), 1.25);
}

#[test]
fn a_short_loop_in_a_long_file() {
    let (mut rig, id) = playing_music(three_notes(96_000, 96_047));
    rig.listen(2.0);
    rig.listen(2.0).has(1000.0, [0.5; 2]);
    assert_near(music_played(&mut rig.audio, id), 2.0);
}

#[test]
fn points_outside_the_file_are_brought_into_it() {
    for (first, last, played) in [(96_000, u32::MAX, 2.5), (144_000, 200_000, 0.5), (9, 3, 0.5), (0, 0, 0.5)] {
        let (mut rig, id) = playing_music(three_notes(first, last));
        rig.audio.advance(3.5);
        assert_near(music_played(&mut rig.audio, id), played);
    }
}

#[test]
fn an_ogg_loops_by_its_tags() {
    let (mut rig, id) = playing_music(fixture("loop.ogg"));
    rig.listen(1.1);
    let [first, second] = [(); 2].map(|()| rig.listen(1.0));
    assert!(
        first.peak() > 0.1 && first.0.iter().zip(second.0).all(|(first, second)| (first[0] - second[0]).abs() < 1e-3)
    );
    assert_near(music_played(&mut rig.audio, id), 1.1);
}
