//! How a name in a file is matched with a field, a variant or an atom.

/// What is the same for all spellings of a name: `Max HP`, `maxHp`, `max-hp` and `max_hp`.
pub fn plain(name: &str) -> String {
    let letters = name.chars().filter(|&letter| !letter.is_whitespace() && letter != '_' && letter != '-');
    letters.map(narrow).flat_map(char::to_lowercase).collect()
}

/// East Asian keyboards type a full-width form of each ASCII character.
pub(crate) fn narrow(letter: char) -> char {
    if ('！'..='～').contains(&letter) { char::from((letter as u32 - 0xfee0) as u8) } else { letter }
}

/// The name that is spelled just so, or else the first that is spelled alike.
pub fn position<'a>(mut names: impl Iterator<Item = &'a str> + Clone, written: &str) -> Option<usize> {
    names.clone().position(|name| name == written).or_else(|| {
        let written = plain(written);
        names.position(|name| plain(name) == written)
    })
}

/// Whether `written` is a slip or two from `name`, or has a unit after it, as in `Weight (kg)`. Both are [`plain`].
pub fn is_near(written: &str, name: &str) -> bool {
    let slips = (written.len().max(name.len()) / 3).min(2);
    written.strip_prefix(name).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        || written.len().abs_diff(name.len()) <= slips && strsim::osa_distance(written, name) <= slips
        || written.len() == 2 && written.chars().rev().eq(name.chars())
}
