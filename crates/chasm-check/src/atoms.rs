//! Which atoms stand for the ints of a type that is written with `colour`, `key` and the like. Such a type is only `int`,
//! so this goes beside it.

use chasm_syntax::tree::{TypeName, TypeNameKind};
use chasm_types::AtomSet;

use crate::Checker;
use crate::type_names::Named;

#[derive(Clone, Copy, Debug)]
pub struct Atoms {
    /// Of several, the last.
    pub set: &'static AtomSet,
    /// For a type with several, such as `map[key]colour`: each part's position among the coded types, from 1.
    parts: [u8; 7],
    /// How many maps, functions and lists of results that type lies in.
    depth: u8,
}

impl From<&'static AtomSet> for Atoms {
    fn from(set: &'static AtomSet) -> Atoms {
        Atoms { set, parts: [0; _], depth: 0 }
    }
}

impl Checker<'_> {
    pub(crate) fn atoms_in(&self, written: &TypeName) -> Option<Atoms> {
        if let Some(word) = written.as_word() {
            return if let Named::Coded(set) = self.find_type(word)? { Some(set.into()) } else { None };
        }
        let parts = Vec::from_iter(written.parts().into_iter().map(|part| self.atoms_in(part)));
        let last = *parts.iter().flatten().last()?;
        if !matches!(written.kind, TypeNameKind::Map(..) | TypeNameKind::Function(..) | TypeNameKind::Tuple(_)) {
            return Some(last);
        }
        if parts.iter().flatten().all(|part| part.set.noun == last.set.noun) {
            return Some(Atoms { depth: last.depth.saturating_add(1), ..last });
        }
        let number = |part: Atoms| self.coded_types.iter().position(|set| set.noun == part.set.noun);
        let number_of = |position: usize| Some(number((*parts.get(position)?)?)? as u8 + 1);
        Some(Atoms { parts: std::array::from_fn(|position| number_of(position).unwrap_or(0)), ..last.set.into() })
    }

    /// Those of a map's keys or values, of one of several results, or of a function's parameter or, after them, its result.
    pub(crate) fn atoms_of_part(&self, whole: Option<Atoms>, position: usize) -> Option<Atoms> {
        let whole = whole?;
        match (whole.depth.checked_sub(1), whole.parts.get(position)) {
            (Some(depth), _) => Some(Atoms { depth, ..whole }),
            (None, Some(&number)) if number > 0 => Some(self.coded_types[usize::from(number) - 1].into()),
            (None, _) => Some(whole.set.into()),
        }
    }
}
