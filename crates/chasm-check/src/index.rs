//! What each name in a program means, for tools that help to write it.

use ahash::AHashMap;
use chasm_syntax::Span;
use chasm_syntax::tree::Lifetime;
use chasm_types::{AtomSet, BuiltinId, Signature, Type, Types};
use smol_str::SmolStr;

use crate::typed::{Attribute, AttributeId};

/// A tool puts this name where its user is typing, and learns from [`Index::cursor`] what could stand there.
pub const CURSOR: &str = "__cursor__";

#[derive(Debug, Default)]
pub struct Index {
    pub types: Types,
    pub attributes: Vec<Attribute>,
    /// By the place of their names.
    pub functions: AHashMap<Span, Function>,
    /// The functions, builtins, attributes, types and modules that the file with the cursor sees, or else the main file.
    pub globals: Vec<Symbol>,
    /// Each name that was understood, definitions included, in the order of the source. A name can have several
    /// meanings: the `x` of `P{ x }` is a field and then a variable, and one in a generic depends on the use.
    pub references: Vec<Reference>,
    pub cursor: Option<Cursor>,
    pub(crate) notes: Vec<crate::notes::Note>,
    pub(crate) builtins: Vec<&'static Signature>,
    pub(crate) overloads: AHashMap<&'static str, Vec<BuiltinId>>,
}

#[derive(Debug)]
pub struct Function {
    /// For each parameter, the atoms that it takes.
    pub atom_sets: Vec<Option<&'static AtomSet>>,
    pub result: Type,
    pub is_extern: bool,
}

#[derive(Clone, Debug)]
pub struct Reference {
    /// For a variable or an attribute, with any parentheses around it.
    pub span: Span,
    pub symbol: Symbol,
    /// In a call, how many arguments come from before the name, through `.` and `|>`.
    pub leading_arguments: usize,
    /// In a call of the program's functions, the definitions that it chose among.
    pub overloads: Vec<Span>,
    /// Too little is known of the arguments, so it could mean any of those.
    pub is_guess: bool,
}

/// Something that has a name.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: SmolStr,
    /// The name in its definition, or a module's start. What is built in has none.
    pub definition: Option<Span>,
    pub meaning: Meaning,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    /// It has no lifetime if it fits anywhere.
    Variable(Type, Option<Lifetime>),
    /// A parameter, where a call names it.
    Argument(Type),
    Attribute(AttributeId),
    Function,
    Builtin,
    /// A built-in method of this type, with the prefix of the builtins behind it if there are any.
    Method(Type, Option<&'static str>),
    Type(Type),
    TypeParameter,
    /// The struct, and the position in it.
    Field(Type, usize),
    Variant(Type, usize),
    /// The `all` of a plain enum.
    AllVariants(Type),
    Module,
    /// The `q` of `import "queue" as q`.
    Alias,
}

/// Where the checker met [`CURSOR`].
#[derive(Debug)]
pub struct Cursor {
    pub place: Place,
    /// What can stand there, apart from the globals.
    pub symbols: Vec<Symbol>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// With its type, if the context asks for one.
    Value(Option<Type>),
    /// After a value of this type and a dot.
    Member(Type),
    /// After a module's name and a dot.
    Module,
    /// After an enum's name and a dot.
    Variant,
    /// Before the colon in a struct literal or a `with`.
    Field,
    /// With the type of the value being matched.
    Pattern(Type),
    Type,
}

impl Index {
    /// The builtins of a name. There are none for those whose types depend on their arguments.
    pub fn overloads(&self, name: &str) -> impl Iterator<Item = &'static Signature> {
        self.overloads.get(name).into_iter().flatten().map(|id| self.builtins[id.index()])
    }

    /// The names and types of the parameters of an array's or a map's method, and its result's type.
    pub fn container_method(&self, owner: Type, name: &str) -> Option<(Vec<(&'static str, String)>, String)> {
        crate::methods::spell_method(&self.types, owner, name)
    }

    /// Those of all the builtins' parameters, each once.
    pub fn atom_sets(&self) -> Vec<&'static AtomSet> {
        let mut sets: Vec<_> =
            self.builtins.iter().flat_map(|builtin| builtin.parameters()).filter_map(|one| one.atom_set()).collect();
        sets.sort_by_key(|set| set.noun);
        sets.dedup_by_key(|set| set.noun);
        sets
    }
}

impl Reference {
    pub fn new(span: Span, symbol: Symbol) -> Reference {
        Reference { span, symbol, leading_arguments: 0, overloads: Vec::new(), is_guess: false }
    }
}

impl Symbol {
    pub fn is_same(&self, other: &Symbol) -> bool {
        (&self.name, self.definition) == (&other.name, other.definition)
            && (self.definition.is_some() || self.meaning == other.meaning)
    }
}
