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

use ahash::{AHashMap, AHashSet};
use chasm_check::index::{Index, Meaning};
pub use chasm_check::index::{Reference, Symbol};
use chasm_check::{Environment, Module};
use chasm_syntax::tree::{Expression, ExpressionKind, Item};
use chasm_syntax::{Declaration, FileId, Member, Node, Span};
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
    /// The definitions as they are written, and their parameters, fields and variants, by the place of the name.
    declarations: AHashMap<Span, Declaration>,
    members: AHashMap<Span, Member>,
    /// The `x` of each `P{ x }`.
    shorthands: AHashSet<Span>,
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
        let items = || modules.iter().flat_map(|module| module.parsed.items.iter().map(|item| (item, module.text)));
        let written = items().filter_map(|(item, text)| Declaration::of(item, text));
        let declarations: AHashMap<_, _> = written.map(|declaration| (declaration.name.span, declaration)).collect();
        let members = declarations.values().flat_map(|declaration| &declaration.members);
        Analysis {
            index,
            texts,
            are_standard: modules.iter().map(|module| module.is_standard).collect(),
            members: members.map(|member| (member.name.span, member.clone())).collect(),
            declarations,
            shorthands: items().flat_map(|(item, _)| Node::Item(item).descendants()).flat_map(shorthands).collect(),
        }
    }

    pub fn text(&self, file: FileId) -> &str {
        &self.texts[file.0 as usize]
    }

    fn declaration(&self, symbol: &Symbol) -> Option<&Declaration> {
        self.declarations.get(&symbol.definition?)
    }

    fn member(&self, symbol: &Symbol) -> Option<&Member> {
        self.members.get(&symbol.definition?)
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

    /// Each of the program's own or imported functions, attributes and types of this name.
    pub fn definitions(&self, name: &str) -> impl Iterator<Item = &Symbol> {
        let defined = self.index.globals.iter().filter(|symbol| symbol.definition.is_some());
        defined.filter(move |symbol| symbol.name == name && !matches!(symbol.meaning, Meaning::Module | Meaning::Alias))
    }
}

/// The string of an import names its module, and what follows `as` is a definition.
fn imports<'a>(importer: &'a Module, modules: &'a [Module]) -> impl Iterator<Item = Reference> {
    let items = importer.parsed.items.iter();
    let imports = items.filter_map(|item| if let Item::Import(import) = item { Some(import) } else { None });
    let symbol = |name: &str, span, meaning| Symbol { name: name.into(), definition: Some(span), meaning };
    imports.zip(importer.imports).flat_map(move |(import, module)| {
        let file = module.map(|one| symbol(modules[one].name, Span::new(FileId(one as u32), 0..0), Meaning::Module));
        let alias =
            import.alias.iter().map(move |one| Reference::new(one.span, symbol(&one.text, one.span, Meaning::Alias)));
        file.map(|file| Reference::new(import.path.span, file)).into_iter().chain(alias)
    })
}

fn shorthands(node: Node<'_>) -> impl Iterator<Item = Span> {
    let fields = match node {
        Node::Expression(Expression {
            kind: ExpressionKind::Struct(_, fields) | ExpressionKind::With(_, fields),
            ..
        }) => &fields[..],
        _ => &[],
    };
    fields.iter().filter(|(name, value)| name.span == value.span).map(|(name, _)| name.span)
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
