//! The atoms that could stand at the cursor.

use chasm_check::index::Meaning;
use chasm_syntax::FileId;
use chasm_types::AtomSet;

use crate::{Analysis, Candidate, Draft, Kind};

impl Analysis {
    /// Those that the call around the cursor takes, or else the program's own and then all that builtins know.
    pub(crate) fn atoms(&self, draft: &Draft, file: FileId) -> Vec<Candidate> {
        if let Some(fields) = self.sort_keys(draft, file) {
            return fields;
        }
        let taken = self
            .call_help(draft, file)
            .into_iter()
            .flat_map(|call| call.forms.into_iter().filter_map(move |form| *form.atom_sets.get(call.parameter)?));
        let taken: Vec<Candidate> = taken.flat_map(members).collect();
        if !taken.is_empty() {
            return taken;
        }
        let sets = self.index.atom_sets();
        let own = self.index.types.atom_names().filter(|name| sets.iter().all(|set| set.code(name).is_none()));
        own.map(|name| atom(name, Kind::Atom, "atom")).chain(sets.iter().copied().flat_map(members)).collect()
    }

    /// In `array.sort_by(`, the fields of the elements.
    fn sort_keys(&self, draft: &Draft, file: FileId) -> Option<Vec<Candidate>> {
        let (callee, types) = (&self.reference_at(file, draft.call.as_ref()?.name_start)?.symbol, &self.index.types);
        let (Meaning::Method(array, None), "sort_by") = (callee.meaning, callee.name.as_str()) else { return None };
        let fields = types.as_struct(types.body(types.key_and_value(array).1))?.fields.iter();
        Some(fields.map(|field| atom(&field.name, Kind::Field, &types.name(field.ty))).collect())
    }
}

fn members(set: &'static AtomSet) -> impl Iterator<Item = Candidate> {
    set.members.iter().map(|&(name, code)| match set.noun {
        // Editors draw a swatch for this spelling.
        "colour" => Candidate { documentation: format!("#{:06x}", code >> 8), ..atom(name, Kind::Color, set.noun) },
        noun => atom(name, Kind::Atom, noun),
    })
}

fn atom(name: &str, kind: Kind, detail: &str) -> Candidate {
    Candidate::new(&format!(":{name}"), kind, detail)
}
