//! A profile as tables.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::time::Duration;

use chasm::inspect::{Entry, FrameCost, Profile, Stacks};

const MOST_ROWS: usize = 20;
const MOST_ROWS_FOR_A_FRAME: usize = 3;
/// In characters.
const LONGEST_QUOTE: usize = 60;
/// With fewer, a share can be wrong by a tenth of the whole.
const FEW_SAMPLES: u64 = 100;

/// The samples in which something is the innermost, and those in which it is at all.
#[derive(Clone, Copy, Default)]
struct Share {
    own: u64,
    total: u64,
}

/// A row's name, and what follows it.
type Label = (String, String);

/// `first_frame` is the game's number for the first frame that was profiled.
pub fn report(profile: &Profile, first_frame: u64) -> String {
    let (samples, back_end) = (count(&profile.stacks), if profile.has_machine_code { "jit" } else { "vm" });
    let mut text = format!("Profile: {} in the script, {samples} samples, back end: {back_end}\n", time(profile.time));
    if samples < FEW_SAMPLES {
        text += "That is few samples. A longer run gives surer figures.\n";
    }
    if samples > 0 {
        text += &table("function", &profile.stacks, function);
        text += &table("line", &profile.stacks, line);
    }
    if profile.frames > 0 {
        _ = writeln!(text, "\nThe worst frames of {}, whose median is {}:", profile.frames, time(profile.median_frame));
        text.extend(profile.worst_frames.iter().map(|frame| explained(frame, first_frame)));
    }
    text
}

fn function(entry: &Entry) -> Option<Label> {
    Some((entry.function.clone(), entry.place.as_ref().map_or("builtin".into(), |place| place.0.clone())))
}

/// A builtin's time is its line's own.
fn line(entry: &Entry) -> Option<Label> {
    let (file, number, text) = entry.place.as_ref()?;
    let quote: String = text.chars().take_while(|it| !it.is_control()).take(LONGEST_QUOTE).collect();
    let is_cut = quote.len() < text.len();
    Some((format!("{file}:{number}"), quote + if is_cut { "..." } else { "" }))
}

fn table(heading: &str, stacks: &Stacks, label: fn(&Entry) -> Option<Label>) -> String {
    let (mut rows, whole) = (shares(stacks, label), count(stacks));
    // A caller that has most of the time must not be crowded out by the many that have a little of their own.
    let mut by_total = Vec::from_iter(rows.iter().map(|row| Reverse(row.1.total)));
    by_total.sort_unstable();
    let (least_total, all, mut ranks) = (by_total.get(MOST_ROWS / 2).map_or(0, |total| total.0), rows.len(), 0..);
    rows.retain(|row| ranks.next() < Some(MOST_ROWS) || row.1.total > least_total);
    let width = rows.iter().map(|row| row.0.0.chars().count()).max().unwrap_or(0);
    let mut text = format!("\n    own   total  {heading}\n");
    for ((name, detail), Share { own, total }) in &rows {
        _ = writeln!(text, "{} {}  {name:width$}  {detail}", percent(*own, whole), percent(*total, whole));
    }
    if rows.len() < all {
        _ = writeln!(text, "{:17}... and {} more", "", all - rows.len());
    }
    text
}

fn explained(FrameCost { number, tick, draw, stacks }: &FrameCost, first_frame: u64) -> String {
    let (samples, is_long) = (count(stacks), *tick + *draw > Profile::PERIOD * 2 * (count(stacks) as u32 + 1));
    let (number, [whole, tick, draw]) = (first_frame + *number as u64, [*tick + *draw, *tick, *draw].map(time));
    let mut text = format!("  frame {number}: {whole} (tick {tick}, draw {draw}), samples: {samples}");
    // A thread that is not running gets one sample, however long that lasts.
    text += if is_long { "; the system ran something else for most of it\n" } else { "\n" };
    // Each is an innermost function, under the callers and at the line that had most of its samples.
    for (label, share) in shares(stacks, function).iter().take(MOST_ROWS_FOR_A_FRAME).filter(|row| row.1.own > 0) {
        let ending_there = stacks.iter().filter(|stack| stack.0.last().and_then(function).as_ref() == Some(label));
        let Some((stack, _)) = ending_there.max_by_key(|stack| stack.1) else { continue };
        let mut names = Vec::from_iter(stack.iter().map(|entry| entry.function.as_str()));
        names.dedup();
        let place = stack.iter().rev().find_map(line).unwrap_or_default().0;
        let callers = names.split_off(names.len().saturating_sub(5)).join(" > ");
        _ = writeln!(text, "  {}  {callers}  {place}", percent(share.own, samples));
    }
    text
}

/// Those with the most of their own come first.
fn shares(stacks: &Stacks, label: fn(&Entry) -> Option<Label>) -> Vec<(Label, Share)> {
    let mut shares: BTreeMap<Label, Share> = BTreeMap::new();
    for (stack, count) in stacks {
        stack.iter().rev().find_map(label).into_iter().for_each(|own| shares.entry(own).or_default().own += count);
        for active in BTreeSet::from_iter(stack.iter().filter_map(label)) {
            shares.entry(active).or_default().total += count;
        }
    }
    let mut shares = Vec::from_iter(shares);
    shares.sort_by_key(|(_, share)| Reverse((share.own, share.total)));
    shares
}

fn count(stacks: &Stacks) -> u64 {
    stacks.iter().map(|stack| stack.1).sum()
}

fn percent(part: u64, whole: u64) -> String {
    format!("{:6.1}%", part as f64 * 100.0 / whole as f64)
}

fn time(time: Duration) -> String {
    format!("{:.3} ms", time.as_secs_f64() * 1e3)
}

#[test]
fn a_recursion_counts_once_and_a_builtin_belongs_to_its_line() {
    let at =
        |function: &str, line| Entry { function: function.into(), place: Some(("a.chasm".into(), line, "f()".into())) };
    let sort = Entry { function: "sort".into(), place: None };
    let stacks = vec![(vec![at("main", 9), at("f", 2), at("f", 3)], 100), (vec![at("main", 9), at("f", 3), sort], 300)];
    let [tick, draw] = [3, 1].map(Duration::from_millis);
    let worst_frames = vec![FrameCost { number: 2, tick, draw, stacks: stacks.clone() }];
    let profile = Profile { time: tick, stacks, frames: 5, median_frame: draw, worst_frames, has_machine_code: true };
    let expected = "\
Profile: 3.000 ms in the script, 400 samples, back end: jit

    own   total  function
  75.0%   75.0%  sort  builtin
  25.0%  100.0%  f     a.chasm
   0.0%  100.0%  main  a.chasm

    own   total  line
 100.0%  100.0%  a.chasm:3  f()
   0.0%  100.0%  a.chasm:9  f()
   0.0%   25.0%  a.chasm:2  f()

The worst frames of 5, whose median is 1.000 ms:
  frame 12: 4.000 ms (tick 3.000 ms, draw 1.000 ms), samples: 400
    75.0%  main > f > sort  a.chasm:3
    25.0%  main > f  a.chasm:3
";
    assert_eq!(report(&profile, 10), expected);
}
