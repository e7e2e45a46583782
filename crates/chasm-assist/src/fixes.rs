//! The changes of text that mend errors.

use std::ops::Range;

use chasm_syntax::{Diagnostic, Remedy};

use crate::line_end;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

/// A change to the file of a diagnostic's first label.
#[derive(Debug)]
pub struct Fix {
    pub title: String,
    /// In order, and not overlapping.
    pub edits: Vec<Edit>,
}

impl Edit {
    fn insertion(offset: usize, text: String) -> Edit {
        Edit { range: offset..offset, text }
    }

    /// `edits` are in order and do not overlap.
    pub fn apply(edits: &[Edit], source: &str) -> String {
        let (mut changed, mut copied) = (String::with_capacity(source.len()), 0);
        for edit in edits {
            changed.extend([&source[copied..edit.range.start], &edit.text]);
            copied = edit.range.end;
        }
        changed + &source[copied..]
    }

    /// The smallest single edit from one text to another, if they differ.
    pub fn between(old: &str, new: &str) -> Option<Edit> {
        let common_length = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
            pairs.take_while(|(a, b)| a == b).map(|(same, _)| same.len_utf8()).sum()
        };
        let start = common_length(&mut old.chars().zip(new.chars()));
        let kept = common_length(&mut old[start..].chars().rev().zip(new[start..].chars().rev()));
        (old != new).then(|| Edit { range: start..old.len() - kept, text: new[start..new.len() - kept].into() })
    }
}

impl Fix {
    /// `source` is the text of the diagnostic's file.
    pub fn of(diagnostic: &Diagnostic, source: &str) -> Option<Fix> {
        let range = diagnostic.span().range();
        let (title, edits) = match diagnostic.remedy.as_ref()? {
            Remedy::Replace(name) => {
                // `sort_by` names a field with an atom.
                let colon = if source[range.clone()].starts_with(':') && !name.starts_with(':') { ":" } else { "" };
                (format!("Change to `{colon}{name}`"), vec![Edit { range, text: [colon, name].concat() }])
            }
            Remedy::Call(function) => {
                let ends = [(range.start, format!("{function}(")), (range.end, ")".into())];
                (format!("Wrap in `{function}(...)`"), ends.map(|(offset, text)| Edit::insertion(offset, text)).into())
            }
            Remedy::Import(module) => {
                let import = format!("import \"{module}\"");
                (format!("Add `{import}`"), vec![Edit::insertion(place_for_import(source), import + "\n")])
            }
        };
        Some(Fix { title, edits })
    }
}

/// After the imports that open the file, or else after its opening comment unless that documents what follows.
fn place_for_import(source: &str) -> usize {
    let (mut place, mut start, mut has_import) = (0, 0, false);
    while let Some(line) = source.get(start..=line_end(source, start)) {
        let is_import = line.starts_with("import ");
        if !is_import && !line.starts_with('#') && !line.trim().is_empty() {
            break;
        }
        start += line.len();
        has_import |= is_import;
        if is_import || line.starts_with("#!") || (line.trim().is_empty() && !has_import) {
            place = start;
        }
    }
    place
}
