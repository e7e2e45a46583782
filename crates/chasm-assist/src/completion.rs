//! What could be typed at the cursor.

use std::ops::Range;

use chasm_check::index::{CURSOR, Cursor, Meaning, Place, Symbol};
use chasm_syntax::{FileId, Kind as Token};
use chasm_types::{Effect, Passed, Type};

use crate::draft::Word;
use crate::{Analysis, Description, Draft, Kind, keywords};

#[derive(Debug, Default)]
pub struct Completions {
    /// The bytes that a candidate replaces: the part of the word before the cursor, with its `@` or `:`.
    pub range: Range<usize>,
    /// The likeliest first.
    pub candidates: Vec<Candidate>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    pub name: String,
    pub kind: Kind,
    /// One line, such as its signature.
    pub detail: String,
    pub documentation: String,
}

impl Analysis {
    /// All that can stand at the cursor, whatever has been typed of it. In the program, `file` is the draft's text.
    pub fn complete(&self, draft: &Draft, file: FileId) -> Completions {
        let unknown = Cursor { place: Place::Value(None), symbols: Vec::new() };
        let mut candidates = match (draft.word, &self.index.cursor) {
            (Word::Other, _) => Vec::new(),
            (Word::Import, _) => chasm_stdlib::MODULES.iter().map(|module| standard_module(module.0)).collect(),
            (Word::Atom, _) => self.atoms(draft, file),
            (Word::Attribute, _) => self.globals(|symbol| matches!(symbol.meaning, Meaning::Attribute(_))).collect(),
            (Word::Name, Some(cursor)) => self.names(cursor, draft),
            (Word::Name, None) if draft.previous == Token::Def => {
                keywords::hooks().filter(|hook| self.definition(&hook.name).is_none()).collect()
            }
            (Word::Name, None) if !draft.is_mended && draft.previous != Token::Dot => self.names(&unknown, draft),
            (Word::Name, None) if draft.previous.ends_operand() => {
                keywords::those(|word| ["and", "or", "with", "do", "in"].contains(&word)).collect()
            }
            // A new name is being declared.
            (Word::Name, None) => Vec::new(),
        };
        let mut seen = ahash::AHashSet::with_capacity(candidates.len());
        candidates.retain(|one| !one.name.ends_with(CURSOR) && seen.insert((one.name.clone(), one.kind as u8)));
        Completions { range: draft.typed.clone(), candidates }
    }

    fn names(&self, cursor: &Cursor, draft: &Draft) -> Vec<Candidate> {
        let near = cursor.symbols.iter().map(|symbol| self.candidate(symbol));
        match cursor.place {
            Place::Value(wanted) => self.values(&cursor.symbols, wanted),
            Place::Member(owner) => near.chain(self.functions_on(owner, &cursor.symbols)).collect(),
            Place::Module(module) => {
                let is_inside = |symbol: &Symbol| symbol.definition.is_some_and(|span| span.file.0 as usize == module);
                self.globals(|symbol| symbol.meaning == Meaning::Function && is_inside(symbol)).collect()
            }
            Place::Variant | Place::Field => near.collect(),
            Place::Pattern(Type::BOOL) => {
                keywords::those(|word| ["true", "false", "when", "end"].contains(&word)).collect()
            }
            Place::Pattern(_) => near.chain(keywords::those(|word| ["when", "end"].contains(&word))).collect(),
            Place::Type => {
                let lifetimes =
                    keywords::those(|word| keywords::is_lifetime(word) && draft.previous == Token::ColonColon);
                let types = self.globals(|symbol| matches!(symbol.meaning, Meaning::Type(_)));
                types.chain([Candidate::new("map", Kind::Type, "map[K]V")]).chain(lifetimes).collect()
            }
        }
    }

    /// The nearest definitions come first, and among them those of the wanted type.
    fn values(&self, variables: &[Symbol], wanted: Option<Type>) -> Vec<Candidate> {
        let mut symbols: Vec<&Symbol> = variables.iter().chain(self.offered_globals()).collect();
        symbols.sort_by_cached_key(|symbol| {
            let is_other = wanted.is_some() && self.value_type(symbol) != wanted;
            (symbol.definition.is_none(), self.is_standard(symbol), is_other)
        });
        let enumeration = wanted.and_then(|ty| self.index.types.as_enum(ty));
        let variants = enumeration.into_iter().flat_map(|owner| {
            let name = |variant: &chasm_types::Variant| format!("{}.{}", owner.name, variant.name);
            owner.variants.iter().map(move |variant| Candidate::new(&name(variant), Kind::Variant, &owner.name))
        });
        let (own, built_in) = symbols.split_at(symbols.partition_point(|symbol| symbol.definition.is_some()));
        let candidate = |symbol: &&Symbol| self.candidate(symbol);
        variants
            .chain(own.iter().map(candidate))
            .chain(keywords::those(|word| !keywords::is_lifetime(word) && word != "fn"))
            .chain(built_in.iter().map(candidate))
            .collect()
    }

    /// The functions that `x.f()` can call because their first parameter has the type of `x`.
    fn functions_on(&self, owner: Type, members: &[Symbol]) -> Vec<Candidate> {
        let prefix = members.iter().find_map(|member| match member.meaning {
            Meaning::Method(_, prefix) => prefix,
            _ => None,
        });
        // Of the many builtins that start with a number, only those that compute one read as its methods.
        let is_plain = matches!(owner, Type::INT | Type::FLOAT | Type::BOOL | Type::ATOM | Type::STRING);
        let takes_owner = |symbol: &Symbol| match symbol.definition.and_then(|span| self.index.functions.get(&span)) {
            Some(function) => function.parameters.first().is_some_and(|first| first.1 == owner),
            None => self.index.overloads(&symbol.name).any(|builtin| {
                let first = builtin.parameters().next().map(|first| first.passed);
                matches!(first, Some(Passed::Value(ty)) if self.index.types.declared(ty) == owner)
                    && (builtin.effect == Effect::Pure || !is_plain)
            }),
        };
        let is_function = |symbol: &Symbol| matches!(symbol.meaning, Meaning::Function | Meaning::Builtin);
        let mut functions: Vec<Candidate> =
            self.globals(|symbol| owner != Type::UNKNOWN && is_function(symbol) && takes_owner(symbol)).collect();
        let is_method = |name: &str| {
            members.iter().any(|member| member.name == name && matches!(member.meaning, Meaning::Method(..)))
        };
        functions.retain_mut(|function| {
            let short = prefix.and_then(|prefix| function.name.strip_prefix(prefix)).unwrap_or(&function.name);
            let is_hidden = is_method(short) || is_method(&function.name);
            // Only a string's methods can be extended by their prefix.
            if owner == Type::STRING {
                function.name = short.to_owned();
            }
            !is_hidden
        });
        functions
    }

    /// The program's own come first.
    fn globals(&self, is_wanted: impl Fn(&Symbol) -> bool) -> impl Iterator<Item = Candidate> {
        let mut symbols: Vec<&Symbol> = self.offered_globals().filter(|symbol| is_wanted(symbol)).collect();
        symbols.sort_by_key(|symbol| (symbol.definition.is_none(), self.is_standard(symbol)));
        symbols.into_iter().map(|symbol| self.candidate(symbol))
    }

    /// All but what a standard module keeps for itself.
    fn offered_globals(&self) -> impl Iterator<Item = &Symbol> {
        let is_private = |symbol: &Symbol| {
            let before = symbol.definition.and_then(|span| self.text(span.file).get(..span.start as usize));
            symbol.name.trim_start_matches('@').starts_with('_') || before.is_some_and(|text| text.ends_with("defp "))
        };
        self.index.globals.iter().filter(move |symbol| !(self.is_standard(symbol) && is_private(symbol)))
    }

    fn candidate(&self, symbol: &Symbol) -> Candidate {
        let Description { kind, signature, documentation, .. } = self.describe(symbol);
        let first_line = signature.lines().next().unwrap_or_default();
        Candidate { documentation, ..Candidate::new(&symbol.name, kind, first_line.trim_end_matches(" do")) }
    }
}

impl Candidate {
    pub fn new(name: &str, kind: Kind, detail: &str) -> Candidate {
        Candidate { name: name.into(), kind, detail: detail.into(), documentation: String::new() }
    }
}

fn standard_module(name: &str) -> Candidate {
    Candidate::new(name, Kind::Module, "standard library")
}
