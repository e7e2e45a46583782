//! The Vorbis comments by which game music says which part of it repeats.

use std::ops::Range;

use symphonia::core::meta::Tag;

/// The frames that `LOOPSTART` with `LOOPLENGTH` or `LOOPEND` give. Without an end, the range has none.
pub fn looped_frames(tags: &[Tag], rate: u32) -> Range<u64> {
    let frames = |name: &str| {
        let tag = tags.iter().find(|tag| tag.raw.key.replace(['_', '-', ' '], "").eq_ignore_ascii_case(name))?;
        frames(tag.raw.value.to_string().trim(), rate)
    };
    let start = frames("LOOPSTART").unwrap_or(0);
    // Tools write 0 for "to the end".
    let [length, end] = ["LOOPLENGTH", "LOOPEND"].map(|name| frames(name).filter(|&frames| frames > 0));
    start..length.map(|length| start.saturating_add(length)).or(end).unwrap_or(u64::MAX)
}

/// A whole number counts frames. Anything else is a time, as `1:02.5` or `62.5`.
fn frames(value: &str, rate: u32) -> Option<u64> {
    value.parse().ok().or_else(|| {
        let add_part = |sum: f64, part: &str| Some(sum * 60.0 + part.parse().ok().filter(|part: &f64| *part >= 0.0)?);
        Some((value.split(':').try_fold(0.0, add_part)? * f64::from(rate)).round() as u64)
    })
}

#[test]
fn every_spelling_is_read() {
    let cases = [
        ("LOOPSTART=100,LOOPLENGTH=50", 100..150),
        ("LoopEnd=150,loop_start= 100 ", 100..150),
        ("LOOP-START=1:02.5,LOOP-END=1:00:00", 62_500..3_600_000),
        ("LOOPSTART=0.25,LOOPLENGTH=0", 250..u64::MAX),
        ("LOOPLENGTH=50", 0..50),
        ("LOOPSTART=-1,LOOPEND=soon,TITLE=7", 0..u64::MAX),
    ];
    for (comments, expected) in cases {
        let pairs = comments.split(',').filter_map(|comment| comment.split_once('='));
        let tags: Vec<Tag> = pairs.map(|(key, value)| Tag::new_from_parts(key, value, None)).collect();
        assert_eq!(looped_frames(&tags, 1000), expected, "{comments}");
    }
}
