//! Help with writing Chasm: what a name means, and what could be typed next. Knows nothing of files or of editors.
//!
//! Every answer comes from the real parser and checker, which recurse as deep as the code nests. For code that is still
//! being typed, a [`Draft`] puts a stand-in name at the cursor, and the checker says what it expected there.

mod atoms;
mod completion;
mod description;
mod draft;
mod fixes;
mod forms;
mod keywords;
mod lines;
mod outline;
mod renaming;

use chasm_check::index::{Index, Meaning};
pub use chasm_check::index::{Reference, Symbol};
use chasm_check::{Environment, Module};
use chasm_syntax::tree::Item;
use chasm_syntax::{FileId, Span};
pub use completion::{Candidate, Completions};
pub use description::{Description, Kind};
pub use draft::Draft;
pub use fixes::{Edit, Fix};
pub use forms::{CallHelp, Form};
pub use keywords::describe_keyword;
pub use lines::Lines;
pub use outline::{Entry, Links, outline};
pub use renaming::spell_new_name;

/// What the checker has found out about the names in a program.
#[derive(Debug)]
pub struct Analysis {
    index: Index,
    /// By `FileId`.
    texts: Vec<String>,
    are_standard: Vec<bool>,
}

impl Analysis {
    /// `texts` has the source of each module.
    pub fn new(modules: &[Module], texts: Vec<String>, environment: &Environment) -> Analysis {
        let mut index = chasm_check::index(modules, environment);
        for reference in &mut index.references {
            for span in reference.symbol.definition.iter_mut().chain([&mut reference.span]) {
                *span = without_parentheses(&texts[span.file.0 as usize], *span);
            }
        }
        index.references.extend(modules.iter().flat_map(|module| imports(module, modules)));
        index.references.sort_by_key(|reference| reference.span);
        Analysis { index, texts, are_standard: modules.iter().map(|module| module.is_standard).collect() }
    }

    pub fn text(&self, file: FileId) -> &str {
        &self.texts[file.0 as usize]
    }

    fn is_standard(&self, symbol: &Symbol) -> bool {
        symbol.definition.is_some_and(|definition| self.are_standard[definition.file.0 as usize])
    }

    /// Every name that was understood, in the order of the source.
    pub fn references(&self) -> &[Reference] {
        &self.index.references
    }

    /// The name at this place, or just before it.
    pub fn reference_at(&self, file: FileId, offset: usize) -> Option<&Reference> {
        let (references, point) = (self.references(), Span::new(file, offset..offset));
        let started = references.partition_point(|one| (one.span.file, one.span.start) <= (file, point.start));
        references[..started].last().filter(|reference| reference.span.contains(point))
    }

    /// The program's own or imported function, attribute or type of this name.
    pub fn definition(&self, name: &str) -> Option<&Symbol> {
        let mut defined = self.index.globals.iter().filter(|symbol| symbol.definition.is_some());
        defined.find(|symbol| symbol.name == name && symbol.meaning != Meaning::Module)
    }
}

/// The string of an import names its module.
fn imports<'a>(importer: &'a Module, modules: &'a [Module]) -> impl Iterator<Item = Reference> {
    let items = importer.parsed.items.iter();
    let names = items.filter_map(|item| {
        if let Item::Import(chasm_syntax::tree::Import { path: name, .. }) = item { Some(name) } else { None }
    });
    names.zip(importer.imports).filter_map(|(name, &module)| {
        let start = Span::new(FileId(module? as u32), 0..0);
        let symbol = Symbol { name: modules[module?].name.into(), definition: Some(start), meaning: Meaning::Module };
        Some(Reference { span: name.span, symbol, leading_arguments: 0 })
    })
}

/// The parser counts the parentheses of `(x)` as part of `x`.
fn without_parentheses(text: &str, span: Span) -> Span {
    let Some(mut rest) = text.get(span.range()).filter(|written| written.starts_with('(')) else { return span };
    loop {
        rest = rest.trim_start_matches(|character: char| character == '(' || character.is_whitespace());
        let Some((_, after_comment)) = rest.split_once('\n').filter(|_| rest.starts_with('#')) else { break };
        rest = after_comment;
    }
    let length = rest.find(|character| character != '@' && !is_in_name(character)).unwrap_or(rest.len());
    let start = span.end as usize - rest.len();
    Span::new(span.file, start..start + length)
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}

fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find('\n').map_or(text.len(), |length| offset + length)
}
