//! What the names in one file have turned out to mean.

use ahash::AHashMap;
use chasm_data::names::{is_near, plain, position};
use chasm_types::{Slot, Struct, Type, Types};
use indexmap::IndexSet;
use smol_str::SmolStr;

/// Past this many names for one type, each is matched anew.
const MOST_REMEMBERED: usize = 4096;

#[derive(Default)]
pub struct Names {
    members: AHashMap<Type, AHashMap<SmolStr, Meaning>>,
    /// The program's, by their plain spellings, once one is needed.
    plain_atoms: Option<AHashMap<String, Slot>>,
    /// Those that the program will get, in this order, if all of the file fits.
    pub new_atoms: IndexSet<SmolStr, ahash::RandomState>,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    /// The position of a field or a variant.
    Member(usize),
    /// It is nothing, but is near a field.
    NearMiss,
    Unknown,
}

impl Names {
    pub fn field(&mut self, owner: Type, definition: &Struct, written: &str) -> Meaning {
        self.remembered(owner, written, || {
            match position(definition.fields.iter().map(|field| field.name.as_str()), written) {
                Some(position) => Meaning::Member(position),
                None if fields_near(definition, written).next().is_some() => Meaning::NearMiss,
                None => Meaning::Unknown,
            }
        })
    }

    pub fn variant(&mut self, types: &Types, ty: Type, written: &str) -> Option<usize> {
        let names = types.as_enum(ty)?.variants.iter().map(|variant| variant.name.as_str());
        if let Some(position) = names.clone().take(8).position(|name| name == written) {
            return Some(position);
        }
        let meaning =
            self.remembered(ty, written, || position(names, written).map_or(Meaning::Unknown, Meaning::Member));
        if let Meaning::Member(position) = meaning { Some(position) } else { None }
    }

    /// One that the program does not have in any spelling keeps the file's.
    pub fn atom(&mut self, types: &Types, written: &str) -> Slot {
        if let Some(atom) = types.find_atom(written) {
            return atom as Slot;
        }
        let written = written.strip_prefix(':').unwrap_or(written);
        let position = self.new_atoms.get_index_of(written);
        let alike = || {
            let numbered = types.atom_names().map(plain).zip(1..);
            numbered.collect::<Vec<_>>().into_iter().rev().collect()
        };
        if position.is_none()
            && let Some(&atom) = self.plain_atoms.get_or_insert_with(alike).get(&plain(written))
        {
            return atom;
        }
        (types.atom_count() + position.unwrap_or_else(|| self.new_atoms.insert_full(written.into()).0)) as Slot
    }

    fn remembered(&mut self, ty: Type, written: &str, find: impl FnOnce() -> Meaning) -> Meaning {
        let known = self.members.entry(ty).or_default();
        known.get(written).copied().unwrap_or_else(|| {
            let meaning = find();
            known.extend((known.len() < MOST_REMEMBERED).then(|| (written.into(), meaning)));
            meaning
        })
    }
}

pub fn fields_near<'a>(definition: &'a Struct, written: &str) -> impl Iterator<Item = usize> + use<'a> {
    let written = plain(written);
    (0..definition.fields.len()).filter(move |&position| is_near(&written, &plain(&definition.fields[position].name)))
}
