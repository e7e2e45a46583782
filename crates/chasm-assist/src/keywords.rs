//! The language's own words, as the reference describes them.

use std::ops::Range;

use chasm_reference::{Entry, Reference};
use chasm_syntax::FileId;
use chasm_syntax::tree::Lifetime;

use crate::{Candidate, Description, Kind};

/// The keyword or lifetime at this place, with its bytes.
pub fn describe_keyword(source: &str, offset: usize) -> Option<(Range<usize>, Description)> {
    let tokens = chasm_syntax::parse_with_tokens(source, FileId(0)).1.list;
    let range = tokens.iter().map(|token| token.span.range()).find(|range| range.contains(&offset))?;
    let entry = entries(chasm_reference::Kind::Keyword).find(|entry| entry.name == source[range.clone()])?;
    let (signatures, texts): (Vec<&str>, Vec<&str>) =
        entry.forms.iter().map(|form| (&*form.signature, &*form.text)).unzip();
    let (signature, documentation) = (signatures.join("\n"), texts.join("\n\n"));
    Some((range, Description { kind: Kind::Keyword, signature, documentation, lifetime: None }))
}

pub(crate) fn those(is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = Candidate> {
    let keywords = entries(chasm_reference::Kind::Keyword).filter(move |entry| is_wanted(&entry.name));
    keywords.map(|entry| candidate(entry, Kind::Keyword))
}

/// Whether it is `ref` or a lifetime.
pub(crate) fn precedes_type(word: &str) -> bool {
    word == "ref" || Lifetime::ALL.iter().any(|lifetime| lifetime.name() == word)
}

pub(crate) fn hooks() -> impl Iterator<Item = Candidate> {
    entries(chasm_reference::Kind::Hook).map(|entry| candidate(entry, Kind::Function))
}

/// What a built-in type is.
pub(crate) fn about_type(name: &str) -> Option<&'static str> {
    let entry = entries(chasm_reference::Kind::Type).find(|entry| entry.names().any(|own| own == name))?;
    Some(&entry.forms[0].text)
}

fn entries(kind: chasm_reference::Kind) -> impl Iterator<Item = &'static Entry> {
    Reference::language().entries().filter(move |entry| entry.kind == kind)
}

fn candidate(entry: &Entry, kind: Kind) -> Candidate {
    Candidate {
        documentation: entry.forms[0].text.clone(),
        ..Candidate::new(&entry.name, kind, &entry.forms[0].signature)
    }
}
