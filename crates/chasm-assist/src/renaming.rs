//! Whether a name can be changed without changing what the program does.

use chasm_check::index::{Meaning, Reference, Symbol};
use chasm_syntax::{FileId, Kind, Span};

use crate::{Analysis, Edit, is_in_name};

const HOOK: &str = "is a name by which the runtime calls a function";

impl Analysis {
    /// Why the symbol has to keep its name, if it does.
    pub fn fixed_name(&self, symbol: &Symbol) -> Option<String> {
        let function = symbol.definition.and_then(|definition| self.index.functions.get(&definition));
        let reason = match symbol.meaning {
            Meaning::Module => "is named after its file",
            _ if symbol.definition.is_none() => "is built in",
            _ if !symbol.name.ends_with(is_in_name) => "is an operator",
            _ if self.is_standard(symbol) => "belongs to the standard library",
            _ if is_hook(symbol, &symbol.name) => HOOK,
            _ if function.is_some_and(|function| function.is_extern) => "is a function of the host",
            _ => return None,
        };
        Some(format!("`{}` {reason}", symbol.name))
    }

    /// What gives a use its symbol's new name. The `x` of `P{ x }` stays as the field or the value that it also is.
    pub fn renaming(&self, reference: &Reference, name: &str) -> Edit {
        let (old, is_field) = (&reference.symbol.name, matches!(reference.symbol.meaning, Meaning::Field(..)));
        let text = match self.shorthands.contains(&reference.span) {
            true if is_field => format!("{name}: {old}"),
            true => format!("{old}: {name}"),
            false => name.into(),
        };
        Edit { range: reference.span.range(), text }
    }

    /// The first place that may mean this field or function, depending on the types that an unused generic is given.
    pub fn undecided_use(&self, symbol: &Symbol) -> Option<Span> {
        let definition =
            symbol.definition.filter(|_| matches!(symbol.meaning, Meaning::Field(..) | Meaning::Function))?;
        let guess = self.references().iter().find(|one| one.is_guess && one.overloads.contains(&definition));
        let follows_dot = |span: &Span| self.text(span.file)[..span.start as usize].trim_end().ends_with('.');
        let is_own = |span: &Span| !self.are_standard[span.file.0 as usize];
        guess.map(|one| one.span).or_else(|| self.unclear_uses(&symbol.name).filter(is_own).find(follows_dot))
    }

    /// The places where this name stands in code that does not show what it means there.
    pub fn unclear_uses(&self, name: &str) -> impl Iterator<Item = Span> {
        (0..).map(FileId).zip(&self.texts).filter(move |(_, text)| text.contains(name)).flat_map(move |(file, text)| {
            let tokens = chasm_syntax::parse_with_tokens(text, file).1.list;
            let uses = tokens.into_iter().map(|token| token.span).filter(move |span| &text[span.range()] == name);
            uses.filter(move |span| self.reference_at(file, span.start as usize).is_none())
        })
    }

    /// Whether each name leads to the same definition as its counterpart in a copy of the program with other names.
    pub fn binds_like(&self, renamed: &Analysis) -> bool {
        self.references().len() == renamed.references().len()
            && self.references().iter().zip(renamed.references()).all(|(old, new)| {
                self.definition_number(old) == renamed.definition_number(new)
                    && (old.symbol.definition.is_some() || old.symbol.name == new.symbol.name)
            })
    }

    /// Unlike the definition's span, this does not depend on the length of any name.
    fn definition_number(&self, reference: &Reference) -> Option<usize> {
        reference.symbol.definition.map(|definition| self.references().partition_point(|one| one.span < definition))
    }
}

/// The name as it is to be written for this symbol, or why it cannot be one. An attribute's `@` may be left out.
pub fn spell_new_name(symbol: &Symbol, name: &str) -> Result<String, String> {
    let (sign, kind) = if symbol.name.starts_with('@') { ("@", Kind::Attribute) } else { ("", Kind::Name) };
    let spelt = [sign, name.strip_prefix(sign).unwrap_or(name)].concat();
    let word = &spelt[sign.len()..];
    if !word.chars().all(is_in_name) || !word.starts_with(|first: char| !first.is_ascii_digit()) || spelt == "_" {
        return Err(format!("`{name}` is not a name: use letters, digits and `_`, and start with a letter"));
    }
    if is_hook(symbol, name) {
        return Err(format!("`{name}` {HOOK}"));
    }
    let tokens = chasm_syntax::parse_with_tokens(&spelt, FileId(0)).1.list;
    if tokens.first().is_some_and(|token| token.kind == kind) {
        Ok(spelt)
    } else {
        Err(format!("`{name}` is a keyword"))
    }
}

fn is_hook(symbol: &Symbol, name: &str) -> bool {
    matches!(symbol.meaning, Meaning::Function) && chasm_check::HOOKS.contains(&name)
}
