//! What could be typed at the cursor.

use std::ops::Range;

use chasm_check::index::{CURSOR, Cursor, Meaning, Place, Symbol};
use chasm_syntax::{FileId, Kind as Token};
use chasm_types::{Effect, Passed, Signature, Type};

use crate::draft::Word;
use crate::{Analysis, Description, Draft, Kind, is_in_name, keywords, line_start};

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
        let argument = draft.call.as_ref().filter(|call| call.is_at_start);
        let mut candidates = match (draft.word, &self.index.cursor) {
            (Word::Other, _) => Vec::new(),
            (Word::Import, _) => chasm_stdlib::MODULES.iter().map(|module| standard_module(module.0)).collect(),
            (Word::Atom, _) => self.atoms(draft, file),
            (Word::Attribute, Some(Cursor { place: Place::Module, symbols })) => {
                self.listed(symbols.iter().filter(|symbol| matches!(symbol.meaning, Meaning::Attribute(_)))).collect()
            }
            (Word::Attribute, _) => self.globals(|symbol| matches!(symbol.meaning, Meaning::Attribute(_))).collect(),
            // After an argument with a name, each needs one.
            (Word::Name, _) if argument.is_some_and(|call| draft.precedes_colon || !call.names.is_empty()) => {
                self.argument_names(draft, file)
            }
            (Word::Name, Some(cursor)) => self.names(cursor, draft, file),
            (Word::Name, None) if draft.previous == Token::Def => {
                keywords::hooks().filter(|hook| self.definitions(&hook.name).next().is_none()).collect()
            }
            (Word::Name, None) if !draft.is_mended && draft.previous != Token::Dot => self.names(&unknown, draft, file),
            (Word::Name, None) if draft.previous.ends_operand() => {
                keywords::those(|word| ["and", "or", "with", "do", "in"].contains(&word)).collect()
            }
            // A new name is being declared.
            (Word::Name, None) => Vec::new(),
        };
        if draft.word == Word::Name && draft.previous.ends_operand() {
            let line = &draft.text[line_start(&draft.text, draft.typed.start)..draft.typed.start];
            let goes_on =
                |word: &str| (word == "as" && line.starts_with("import")) || (word == "by" && line.contains(".."));
            candidates.splice(..0, keywords::those(goes_on));
        }
        let mut seen = ahash::AHashSet::with_capacity(candidates.len());
        candidates.retain(|one| !one.name.ends_with(CURSOR) && seen.insert((one.name.clone(), one.kind as u8)));
        Completions { range: draft.typed.clone(), candidates }
    }

    fn names(&self, cursor: &Cursor, draft: &Draft, file: FileId) -> Vec<Candidate> {
        let near = self.listed(cursor.symbols.iter().filter(|symbol| symbol.meaning != Meaning::Function));
        match cursor.place {
            Place::Value(wanted) => self.values(&cursor.symbols, wanted, self.argument_names(draft, file)),
            Place::Member(owner) => near.chain(self.functions_on(owner, &cursor.symbols)).collect(),
            Place::Module => self.listed(cursor.symbols.iter()).collect(),
            Place::Variant | Place::Field => near.collect(),
            Place::Pattern(Type::BOOL) => {
                keywords::those(|word| ["true", "false", "when", "end"].contains(&word)).collect()
            }
            Place::Pattern(subject) => {
                let is_optional = self.index.types.as_optional(subject).is_some();
                let words = keywords::those(|word| ["when", "end"].contains(&word) || (is_optional && word == "nil"));
                near.chain(words).collect()
            }
            Place::Type => {
                let prefixes =
                    keywords::those(|word| keywords::precedes_type(word) && draft.previous == Token::ColonColon);
                let types = self.globals(|symbol| matches!(symbol.meaning, Meaning::Type(_) | Meaning::Alias));
                let compound =
                    [("map", "map[K]V"), ("fn", "fn(T) -> R")].map(|one| Candidate::new(one.0, Kind::Type, one.1));
                near.chain(types).chain(compound).chain(prefixes).collect()
            }
        }
    }

    /// The nearest definitions come first, and among them those of the wanted type.
    fn values(&self, variables: &[Symbol], wanted: Option<Type>, argument_names: Vec<Candidate>) -> Vec<Candidate> {
        let mut symbols: Vec<&Symbol> =
            variables.iter().chain(&self.index.globals).filter(|one| self.is_offered(one)).collect();
        symbols.sort_by_cached_key(|symbol| {
            let is_other = wanted.is_some() && self.value_type(symbol) != wanted;
            (symbol.definition.is_none(), self.is_standard(symbol), is_other)
        });
        let types = &self.index.types;
        let enumeration = wanted.and_then(|ty| types.as_enum(types.as_optional(ty).unwrap_or(ty)));
        // That of a sealed module needs its alias first.
        let enumeration = enumeration.filter(|owner| self.definitions(&owner.identity.name).next().is_some());
        let variants = enumeration.into_iter().flat_map(|owner| {
            let name = |variant: &chasm_types::Variant| format!("{}.{}", owner.identity.name, variant.name);
            owner.variants.iter().map(move |variant| Candidate::new(&name(variant), Kind::Variant, &owner.name))
        });
        let (own, built_in) = symbols.split_at(symbols.partition_point(|symbol| symbol.definition.is_some()));
        let candidate = |symbol: &&Symbol| self.candidate(symbol);
        variants
            .chain(own.iter().map(candidate))
            .chain(argument_names)
            .chain(keywords::those(|word| !keywords::precedes_type(word) && !["as", "by"].contains(&word)))
            .chain(built_in.iter().map(candidate))
            .collect()
    }

    /// Where an argument starts, the parameters that have not been given.
    fn argument_names(&self, draft: &Draft, file: FileId) -> Vec<Candidate> {
        let Some(call) = draft.call.as_ref().filter(|call| call.is_at_start) else { return Vec::new() };
        let Some(help) = self.call_help(draft, file) else { return Vec::new() };
        let colon = if draft.precedes_colon { "" } else { ":" };
        let parameters = help.forms.iter().flat_map(|form| {
            let texts = form.parameters.iter().map(|place| &form.text[place.clone()]);
            form.names.iter().zip(texts).skip(help.unnamed)
        });
        let missing = parameters.filter(|(name, _)| !call.names.contains(name));
        missing.map(|(name, text)| Candidate::new(&[name, colon].concat(), Kind::Argument, text)).collect()
    }

    /// The functions among the members, and the builtins whose first parameter has the owner's type.
    fn functions_on(&self, owner: Type, members: &[Symbol]) -> Vec<Candidate> {
        let prefix = members.iter().find_map(|member| match member.meaning {
            Meaning::Method(_, prefix) => prefix,
            _ => None,
        });
        // Of the many builtins that start with a number, only those that compute one read as its methods.
        let is_plain = matches!(owner, Type::INT | Type::FLOAT | Type::BOOL | Type::ATOM | Type::STRING);
        let takes_owner = |builtin: &Signature| {
            let first = builtin.parameters().next().map(|first| first.passed);
            matches!(first, Some(Passed::Value(ty)) if self.index.types.declared(ty) == owner)
                && (builtin.effect == Effect::Pure || !is_plain)
        };
        let builtins = self.index.globals.iter().filter(|symbol| {
            owner != Type::UNKNOWN
                && symbol.meaning == Meaning::Builtin
                && self.index.overloads(&symbol.name).any(takes_owner)
        });
        let defined = members.iter().filter(|member| member.meaning == Meaning::Function);
        let mut functions: Vec<Candidate> = self.listed(defined.chain(builtins)).collect();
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

    fn globals(&self, is_wanted: impl Fn(&Symbol) -> bool) -> impl Iterator<Item = Candidate> {
        self.listed(self.index.globals.iter().filter(move |symbol| is_wanted(symbol)))
    }

    /// The program's own come first.
    fn listed<'a>(&'a self, symbols: impl Iterator<Item = &'a Symbol>) -> impl Iterator<Item = Candidate> {
        let mut symbols: Vec<&Symbol> = symbols.filter(|symbol| self.is_offered(symbol)).collect();
        symbols.sort_by_key(|symbol| (symbol.definition.is_none(), self.is_standard(symbol)));
        symbols.into_iter().map(|symbol| self.candidate(symbol))
    }

    /// All are, but operators and what a standard module keeps for itself.
    fn is_offered(&self, symbol: &Symbol) -> bool {
        let name = symbol.name.trim_start_matches('@');
        let is_private = name.starts_with('_') || self.declaration(symbol).is_some_and(|one| one.keyword == "defp");
        name.starts_with(is_in_name) && !(self.is_standard(symbol) && is_private)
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
