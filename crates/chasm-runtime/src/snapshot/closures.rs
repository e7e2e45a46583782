//! Which of a program's closures a stored function value is. If that is in doubt, it is none.

use chasm_types::{ClosureName, ClosureType};

/// The tags of those that may be the same code, the likeliest first. A session can have several versions of one.
pub(super) fn candidates(old: &ClosureName, known: &[ClosureType]) -> Vec<usize> {
    let ranked = known.iter().zip(1..).filter(|(closure, _)| closure.is_current);
    let mut ranked: Vec<_> = ranked.filter_map(|(closure, tag)| Some((likeness(old, &closure.name)?, tag))).collect();
    ranked.sort_unstable();
    ranked.into_iter().rev().map(|(_, tag)| tag).collect()
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Position,
    Text,
    Identical,
}

fn likeness(old: &ClosureName, new: &ClosureName) -> Option<Likeness> {
    if let (
        ClosureName::Wait { within, position, texts },
        ClosureName::Wait { within: new_within, position: new_position, texts: new_texts },
    ) = (old, new)
    {
        let is_unchanged = texts == new_texts;
        let is_it = || {
            if is_unchanged {
                position == new_position
            } else {
                follow_wait(*position, texts, new_texts) == Some(*new_position)
            }
        };
        return likeness(within, new_within).filter(|_| is_it());
    }
    let (
        ClosureName::Literal { within, position, texts },
        ClosureName::Literal { within: new_within, position: new_position, texts: new_texts },
    ) = (old, new)
    else {
        return (old == new).then_some(Likeness::Identical);
    };
    if within != new_within {
        return None;
    }
    if position == new_position && texts == new_texts {
        return Some(Likeness::Identical);
    }
    let is_edited = texts[*position] != new_texts[*new_position];
    let is_plausible = !is_edited || position == new_position;
    (is_plausible && follow(*position, texts, new_texts)? == *new_position).then_some(if is_edited {
        Likeness::Position
    } else {
        Likeness::Text
    })
}

/// Where one of a function's closures is now, given the texts of all of them then and now.
pub(super) fn follow(position: usize, old: &[u64], new: &[u64]) -> Option<usize> {
    let twins = |texts: &[u64]| (0..texts.len()).filter(|&one| texts[one] == old[position]).collect::<Vec<_>>();
    let (old_twins, new_twins) = (twins(old), twins(new));
    if old_twins.len() == new_twins.len() {
        return Some(new_twins[old_twins.partition_point(|&twin| twin < position)]);
    }
    let has_moved_here =
        || new[position] != old[position] && old.iter().zip(new).any(|(was, is)| *was == new[position] && was != is);
    if old.len() == new.len() && !has_moved_here() { Some(position) } else { new_twins.first().copied() }
}

/// Closures with one text are as good as each other, but waits are not. If there are now more or fewer of its twins, a
/// wait is known only by the waits before it or by those after it.
fn follow_wait(position: usize, old: &[u64], new: &[u64]) -> Option<usize> {
    let twins = |texts: &[u64]| texts.iter().filter(|&&text| text == old[position]).count();
    if twins(old) == twins(new) {
        return follow(position, old, new);
    }
    if old.len() == new.len() {
        return follow(position, old, new).filter(|&found| found == position);
    }
    // Deleting a run of waits that has this one in it may give the same list.
    let kept_before = old.iter().zip(new).take_while(|(was, is)| was == is).count().min(position);
    let kept_after = old[position + 1..].iter().rev().zip(new.iter().rev()).take_while(|(was, is)| was == is).count();
    if kept_before + kept_after >= new.len() {
        return None;
    }
    let from_start = new.starts_with(&old[..=position]).then_some(position);
    let from_end = new.ends_with(&old[position..]).then(|| new.len() - (old.len() - position));
    from_start.xor(from_end)
}

#[cfg(test)]
mod tests {
    use super::{follow, follow_wait};

    fn check(old: &str, new: &str, expected: &str) {
        check_with(follow, old, new, expected);
    }

    fn check_with(follow: fn(usize, &[u64], &[u64]) -> Option<usize>, old: &str, new: &str, expected: &str) {
        let [old, new] = [old, new].map(|texts| texts.bytes().map(u64::from).collect::<Vec<_>>());
        let shown = |position| follow(position, &old, &new).map_or("-".into(), |found| found.to_string());
        assert_eq!((0..old.len()).map(shown).collect::<String>(), expected);
    }

    #[test]
    fn text_comes_before_position_and_no_closure_takes_the_place_of_another() {
        check("abc", "cab", "120");
        check("ab", "xab", "12");
        check("ab", "xy", "01");
        check("ab", "xyb", "-2");
        check("ab", "bx", "-0");
        check("aa", "xa", "01");
        check("aa", "xaa", "12");
        check("aa", "a", "00");
        check("ab", "aa", "01");
    }

    #[test]
    fn a_wait_is_never_taken_for_its_twin() {
        check_with(follow_wait, "aba", "xaba", "123");
        check_with(follow_wait, "aba", "abaca", "01-");
        check_with(follow_wait, "abac", "abaca", "0123");
        check_with(follow_wait, "abac", "aabac", "-234");
        check_with(follow_wait, "aa", "a", "--");
        check_with(follow_wait, "abac", "abc", "01-2");
        check_with(follow_wait, "aa", "xa", "01");
    }
}
