//! Formats, broken files and reloading.

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

use super::*;

fn refusal(bytes: Vec<u8>) -> String {
    let mut rig = Rig::new();
    rig.write("bad one.wav", bytes);
    let message = rig.audio.library.load(&rig.audio.assets, b"bad one.wav", Kind::Sound).unwrap_err();
    message.strip_prefix("cannot load the sound bad one.wav: ").unwrap().into()
}

fn hear(bytes: Vec<u8>) -> Heard {
    let mut rig = Rig::new();
    let id = rig.sound(bytes);
    play_sound(&mut rig.audio, id);
    rig.settled()
}

fn patched(mut bytes: Vec<u8>, offset: usize, word: u32) -> Vec<u8> {
    bytes[offset..offset + 4].copy_from_slice(&word.to_le_bytes());
    bytes
}

#[test]
fn any_sample_rate_keeps_its_pitch() {
    for rate in [4000, 11_025, 12_345, 48_000, 192_000] {
        hear(wav(rate, sine(rate, 440.0, 0.2))).has(440.0, [0.5; 2]);
    }
}

#[test]
fn wav_encodings_and_channels() {
    let encoded = |encode: fn(f64) -> Vec<u8>| sine(8000, 440.0, 0.2).flat_map(encode).collect::<Vec<u8>>();
    let bytes = encoded(|sample| vec![(sample * 128.0 + 128.0) as u8]);
    let triples = encoded(|sample| ((sample * 8_388_608.0) as i32).to_le_bytes()[..3].to_vec());
    let floats = encoded(|sample| (sample as f32).to_le_bytes().to_vec());
    let left_only = encoded(|sample| [(sample * 32768.0) as i16, 0].map(i16::to_le_bytes).concat());
    let surround = encoded(|sample| ((sample * 32768.0) as i16).to_le_bytes().repeat(6));
    hear(wav_of(1, 1, 8000, 8, &bytes)).has(440.0, [0.5; 2]);
    hear(wav_of(1, 1, 8000, 24, &triples)).has(440.0, [0.5; 2]);
    hear(wav_of(3, 1, 8000, 32, &floats)).has(440.0, [0.5; 2]);
    hear(wav_of(1, 2, 8000, 16, &left_only)).has(440.0, [0.5, 0.0]);
    hear(wav_of(1, 6, 8000, 16, &surround)).has(440.0, [0.5; 2]);
}

#[test]
fn wavs_with_careless_headers_play() {
    let clean = tone_wav(440.0, 0.2);
    let odd_tag = [&clean[..36], b"LIST\x09\0\0\0INFOINAM\xff\0", &clean[36..]].concat();
    let careless = [patched(clean.clone(), 4, 0), patched(clean.clone(), 40, u32::MAX), odd_tag];
    for bytes in careless {
        assert_eq!(hear(bytes).0, hear(clean.clone()).0);
    }
}

/// A file of silence in blocks of 256 bytes.
fn adpcm(encoding: u16, channels: u16, size: usize, fact: Option<u32>) -> Vec<u8> {
    let extension = if encoding == 2 { [&[32, 0][..], &[0; 32]].concat() } else { vec![2, 0, 0, 0] };
    let format = [&wav_of(encoding, channels, 1000, 4, &[])[20..32], b"\0\x01\x04\0", &extension].concat();
    let fact = fact.map(|frames| chunk(b"fact", &frames.to_le_bytes())).unwrap_or_default();
    [&b"RIFF\0\0\0\0WAVE"[..], &chunk(b"fmt ", &format), &fact, &chunk(b"data", &vec![0; size])].concat()
}

#[test]
fn adpcm_has_its_true_length() {
    let cases = [
        // Padded to whole blocks, of 505 and 500 frames.
        (adpcm(0x11, 1, 512, Some(600)), 600),
        (adpcm(2, 1, 512, Some(600)), 600),
        // With a short last block.
        (adpcm(0x11, 1, 256 + 14, None), 505 + 21),
        (adpcm(0x11, 2, 256 + 16, None), 249 + 9),
        (adpcm(2, 2, 24, Some(12)), 12),
        // With a length that cannot be true.
        (adpcm(0x11, 1, 1024, Some(0)), 2020),
        (adpcm(0x11, 1, 1024, Some(1010)), 2020),
        (adpcm(0x11, 1, 1024, Some(9999)), 2020),
    ];
    for (bytes, frames) in cases {
        let mut rig = Rig::new();
        let id = rig.sound(bytes);
        assert_near(length(&mut rig.audio, id), f64::from(frames) / 1000.0);
        play_sound(&mut rig.audio, id);
        assert!(rig.listen(0.7).peak() < 0.01);
    }
}

#[test]
fn ogg_files_joined_end_to_end_play_whole() {
    let mut rig = Rig::new();
    let id = rig.music(fixture("mono tone.ogg").repeat(2));
    assert_eq!(length(&mut rig.audio, id), 4.0);
    seek_music(&mut rig.audio, id, 3.0);
    play_music(&mut rig.audio, id);
    rig.settled().has(440.0, [0.5; 2]);
    let mixed = [fixture("mono tone.ogg"), fixture("loop.ogg")].concat();
    assert_eq!(refusal(mixed), "it joins a part at 22050 Hz to one at 8000 Hz; convert it to one rate");
}

#[test]
fn ogg_and_mp3() {
    hear(fixture("mono tone.ogg")).has(440.0, [0.5; 2]);
    hear(fixture("stereo tone.mp3")).has(440.0, [0.5, 0.0]).has(880.0, [0.0, 0.5]);
}

#[test]
fn a_large_tag_is_skipped_whatever_it_holds() {
    let mut picture = fixture("headerless.mp3");
    picture.resize(1 << 21, 0xff);
    let tagged = [b"ID3\x03\0\0\x01\0\0\0", &picture[..], &fixture("stereo tone.mp3")].concat();
    assert_eq!(hear(tagged).0, hear(fixture("stereo tone.mp3")).0);
}

#[test]
fn an_mp3_that_states_no_length_is_measured() {
    let mut rig = Rig::new();
    let id = rig.music(fixture("headerless.mp3"));
    assert!((2.0..2.1).contains(&length(&mut rig.audio, id)));
}

#[test]
fn music_loops_without_a_gap() {
    let files = [tone_wav(440.0, 1.0), tone_wav(440.0, 0.05), fixture("mono tone.ogg"), fixture("stereo tone.mp3")];
    for (bytes, seconds) in files.into_iter().zip([1.0, 0.05, 2.0, 1.0]) {
        let mut rig = Rig::new();
        let id = rig.music(bytes);
        assert_eq!(length(&mut rig.audio, id), seconds);
        play_music(&mut rig.audio, id);
        rig.listen(2.0 * seconds - 0.05);
        // A gap of a few frames would put the two halves out of phase.
        let join = rig.listen(0.1);
        assert!(join.levels(440.0)[0] > 0.47 && join.largest_step() < 0.08, "{seconds} {}", join.largest_step());
    }
}

#[test]
fn a_seek_lands_on_the_very_sample() {
    for bytes in [two_notes(), fixture("mono tone.ogg"), fixture("stereo tone.mp3")] {
        let mut rig = Rig::new();
        let id = rig.music(bytes);
        play_music(&mut rig.audio, id);
        rig.listen(0.86);
        let straight = rig.settled();
        seek_music(&mut rig.audio, id, 0.86);
        let sought = rig.settled();
        assert!(straight.0.iter().zip(sought.0).all(|(straight, sought)| (straight[0] - sought[0]).abs() < 1e-3));
    }
}

#[test]
fn long_music_takes_no_more_memory_than_its_file() {
    let mut rig = Rig::new();
    let id = rig.music(fixture("mono tone.ogg"));
    assert_eq!(rig.audio.library.get(id).unwrap().clip.bytes(), fixture("mono tone.ogg").len());
}

#[test]
fn broken_files_are_refused_with_a_reason() {
    let halved = |bytes: Vec<u8>| bytes[..bytes.len() / 2].to_vec();
    let mut random = fastrand::Rng::with_seed(1);
    let noise = std::iter::repeat_with(|| random.u8(..)).take(200_000).collect();
    for bytes in [vec![], b"hello".to_vec(), noise, b"ID3\x03\0\0\x7f\x7f\x7f\x7f".to_vec()] {
        assert_eq!(refusal(bytes), "it is not a wav, ogg or mp3 file");
    }
    for bytes in [tone_wav(440.0, 0.1), fixture("mono tone.ogg"), fixture("stereo tone.mp3")] {
        assert_eq!(refusal(halved(bytes)), "it is cut short");
    }
    assert_eq!(refusal(tone_wav(440.0, 0.0)), "it holds no sound");
    assert_eq!(refusal(wav_of(1, 1, 0, 8, &[0; 8])), "its sample rate is 0, and must be 1 to 768000");
    assert!(refusal(wav_of(0x31, 1, 8000, 8, &[0; 8])).starts_with("it is not PCM or ADPCM wav"));
}

#[test]
fn lengths_have_limits() {
    let lasting = |seconds| wav_of(1, 1, 1, 8, &vec![128; seconds]);
    assert!(Rig::new().sound(lasting(1200)) > 0);
    assert_eq!(refusal(lasting(1201)), "it is longer than a sound's limit of 20 minutes");
    let mut rig = Rig::new();
    rig.music(lasting(21_600));
    rig.write("endless", lasting(21_601));
    assert!(load_music(&mut rig.audio, b"endless").is_err());
}

#[test]
fn samples_that_are_not_numbers_are_harmless() {
    let data = [f32::NAN, f32::INFINITY, -1e30, 0.0].map(f32::to_le_bytes).concat().repeat(1000);
    assert!(hear(wav_of(3, 1, 8000, 32, &data)).peak() <= 1.0);
}

/// Without this, a reader would skip the damaged page and no decoder would see it.
fn mend_ogg_checksums(mut ogg: &mut [u8], clean: &[u8]) {
    let ends = (1..=clean.len()).filter(|&end| end == clean.len() || clean[end..].starts_with(b"OggS"));
    for end in ends {
        let (page, rest) = ogg.split_at_mut(end - (clean.len() - ogg.len()));
        page[22..26].fill(0);
        let mut checksum = Crc32::new(0);
        checksum.process_buf_bytes(page);
        page[22..26].copy_from_slice(&checksum.crc().to_le_bytes());
        ogg = rest;
    }
}

#[test]
fn damaged_files_never_panic() {
    let mut random = fastrand::Rng::with_seed(5);
    let adpcm =
        [&wav_of(0x11, 1, 8000, 4, &[])[..32], b"\0\x01\x04\0\x02\0\xf9\x01data\0\x04\0\0", &[7; 1024]].concat();
    let files = [tone_wav(440.0, 0.01), patched(adpcm, 16, 20), fixture("mono tone.ogg"), fixture("stereo tone.mp3")];
    for clean in files {
        assert!(Rig::new().sound(clean.clone()) > 0);
        for _ in 0..800 {
            let mut bytes = clean.clone();
            let reach = random.choice([48, 800, bytes.len()]).unwrap();
            for _ in 0..random.usize(1..5) {
                let any = random.u8(..);
                bytes[random.usize(..reach)] = random.choice([0, 0xff, any]).unwrap();
            }
            if clean.starts_with(b"OggS") {
                mend_ogg_checksums(&mut bytes, &clean);
            }
            let mut rig = Rig::new();
            rig.write("damaged", bytes);
            if let Ok(Counted(id)) = load_sound(&mut rig.audio, b"damaged") {
                play_sound(&mut rig.audio, id);
                assert!(rig.listen(0.05).peak() <= 1.0);
            }
        }
    }
}

#[test]
fn a_reload_keeps_the_handle_and_the_place() {
    let mut rig = Rig::new();
    let path = Path::new("some music");
    let id = rig.music(tone_wav(700.0, 2.0));
    play_music(&mut rig.audio, id);
    rig.listen(1.1);

    rig.write("some music", b"half saved".to_vec());
    assert!(rig.audio.reload(path).unwrap_err().contains("some music"));
    rig.settled().has(700.0, [0.5; 2]);

    rig.write("some music", two_notes());
    assert_eq!(rig.audio.reload(path), Ok(true));
    rig.settled().has(1000.0, [0.5; 2]).has(700.0, [0.0; 2]);
    assert_near(music_played(&mut rig.audio, id), 1.34);
    assert_eq!(load_music(&mut rig.audio, b"./some music").unwrap().0, id);
    assert_eq!(rig.audio.reload(Path::new("hero.png")), Ok(false));
}
