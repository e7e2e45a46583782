//! The checked program. Names are resolved, conversions are explicit, and a statement is an expression of type void.

use chasm_syntax::Span;
use chasm_syntax::tree::{Lifetime, Operator};
use chasm_types::arithmetic::{Binary, Unary};
use chasm_types::{AtomSet, BuiltinId, Routine, Slot, Type, Types, index_type};
use smol_str::SmolStr;

use crate::inference::Origin;

index_type! { FunctionId, AttributeId, LocalId }

#[derive(Debug)]
pub struct Program {
    pub types: Types,
    pub functions: Vec<Function>,
    /// In the order of initialisation.
    pub attributes: Vec<Attribute>,
    /// What `Routine::AtomCode` refers to.
    pub atom_sets: Vec<&'static AtomSet>,
    pub hooks: Hooks,
    /// The other functions that a host may call.
    pub exports: Vec<FunctionId>,
    /// What values from an earlier program need for the fields that they lack.
    pub defaults: Vec<FieldDefault>,
    pub continuation: Continuation,
}

#[derive(Clone, Copy, Debug)]
pub struct FieldDefault {
    pub owner: Type,
    pub position: usize,
    pub function: FunctionId,
    /// How many attributes must have their values before it is called.
    pub attributes_needed: usize,
}

/// How a program goes on from a [`Past`](crate::Past).
#[derive(Clone, Copy, Debug, Default)]
pub struct Continuation {
    /// Whether the past's values are this program's as they are, because its types only add to the past's.
    pub extends_types: bool,
    /// An int: as the top level runs, how many attributes have their values. Its variables come after this one.
    pub progress: Option<AttributeId>,
    /// The value of the top level's last expression.
    pub result: Option<AttributeId>,
    /// Whether the last module only assigns an empty container, whose type a later use should decide.
    pub is_undecided: bool,
}

/// The functions that a host calls. Only `on_tick` may have a parameter.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hooks {
    /// `main`, or else the top-level statements if there are any.
    pub start: Option<FunctionId>,
    pub has_main: bool,
    pub on_init: Option<FunctionId>,
    pub on_tick: Option<FunctionId>,
    pub on_draw: Option<FunctionId>,
    pub on_unload: Option<FunctionId>,
    pub on_reload: Option<FunctionId>,
}

impl Hooks {
    pub fn is_game(self) -> bool {
        self.on_draw.is_some() && !self.has_main
    }

    pub fn all(self) -> impl Iterator<Item = FunctionId> {
        [self.start, self.on_init, self.on_tick, self.on_draw, self.on_unload, self.on_reload].into_iter().flatten()
    }
}

impl Program {
    /// All that a host may call. The initialisers are the first functions.
    pub fn entry_points(&self) -> impl Iterator<Item = FunctionId> {
        let initialisers = self.attributes.iter().filter_map(|attribute| attribute.initialiser);
        let defaults = self.defaults.iter().map(|default| default.function);
        initialisers.chain(self.hooks.all()).chain(self.exports.iter().copied()).chain(defaults)
    }
}

#[derive(Clone, Debug)]
pub struct Attribute {
    /// With its `@`. A variable that outlives the top level has none.
    pub name: SmolStr,
    /// Its name and annotation.
    pub span: Span,
    pub ty: Type,
    pub lifetime: Lifetime,
    /// Assigns the attribute its first value.
    pub initialiser: Option<FunctionId>,
    /// Where that value is written.
    pub first_value: Span,
    pub is_standard: bool,
    /// Whether a host may give it a value, so that nothing follows from its initialiser.
    pub is_exposed: bool,
    /// Its position among the attributes of the past.
    pub inherited: Option<usize>,
    /// Whether it is a frame attribute that starts each frame empty.
    pub(crate) is_scratch: bool,
    pub(crate) origin: Origin,
}

impl Attribute {
    pub(crate) fn new(name: &str, span: Span, ty: Type, lifetime: Lifetime) -> Attribute {
        Attribute {
            name: name.into(),
            span,
            ty,
            lifetime,
            initialiser: None,
            first_value: Span::default(),
            is_standard: false,
            is_exposed: true,
            inherited: None,
            is_scratch: false,
            origin: Origin::Plain,
        }
    }

    pub fn is_variable(&self) -> bool {
        !self.name.is_empty() && !self.name.starts_with('@')
    }
}

#[derive(Debug)]
pub struct Function {
    pub name: SmolStr,
    /// The parameters are the first locals.
    pub parameter_count: usize,
    pub locals: Vec<Type>,
    pub result: Type,
    pub body: Expression,
    /// The locals whose every assignment is also one to an attribute, in order.
    pub mirrors: Vec<(LocalId, AttributeId)>,
}

#[derive(Debug)]
pub struct Expression {
    pub kind: Kind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Debug)]
pub enum Kind {
    Scalar(Slot),
    String(Vec<u8>),
    Local(LocalId),
    Attribute(AttributeId),
    /// The slots of a struct or tuple from this offset on.
    Field(Box<Expression>, usize),
    /// An array and an index.
    Element(Box<[Expression; 2]>),
    /// A map, a key, and the zero value, which is only evaluated if the key is absent.
    Entry(Box<[Expression; 3]>),
    /// A struct or tuple: the one to start from if there is one, and parts with their offsets, in evaluation order.
    Record(Option<Box<Expression>>, Vec<(usize, Expression)>),
    Variant(usize, Vec<Expression>),
    Array(Vec<Expression>),
    Negate(Box<Expression>),
    Unary(Unary, Box<Expression>),
    Binary(Binary, Box<[Expression; 2]>),
    /// Both sides have the same type.
    Compare(Operator, Box<[Expression; 2]>),
    Not(Box<Expression>),
    And(Box<[Expression; 2]>),
    Or(Box<[Expression; 2]>),
    /// Values of any type as text, joined.
    Concatenate(Vec<Expression>),
    Call(FunctionId, Vec<Expression>),
    Builtin(BuiltinId, Vec<Expression>),
    Routine(Routine, Type, Vec<Expression>),
    /// The receiver comes first.
    Method(Method, Vec<Expression>),
    AssertEqual(Box<[Expression; 2]>),
    /// `copy_to_script` or `persist_copy`.
    Copy(Lifetime, Box<Expression>),
    /// Its value, if it has a type, is that of the last one.
    Block(Vec<Expression>),
    If(Vec<(Expression, Expression)>, Option<Box<Expression>>),
    Match(Box<Match>),
    /// A target, which is a chain of fields on a local, attribute, element or entry; and the value.
    Assign(Box<[Expression; 2]>),
    /// Like `Assign`, but the value uses `Current`.
    Update(Box<[Expression; 2]>),
    /// What the target of the enclosing `Update` held.
    Current,
    Loop(Box<Loop>),
    Break,
    Continue,
    Return(Option<Box<Expression>>),
    Error,
}

/// Array and map methods that compile to more than one routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Length,
    Push,
    Pop,
    Swap,
    Contains,
    Has,
    Delete,
    GetOr,
    Keys,
    Values,
}

#[derive(Debug)]
pub struct Match {
    pub subject: Expression,
    pub arms: Vec<(Pattern, Expression)>,
    /// Whether it is a fault if no arm matches.
    pub must_match: bool,
}

#[derive(Debug)]
pub enum Pattern {
    Any,
    Equal(Expression),
    /// The variant, and the locals that its payload is bound to, if it is.
    Variant(usize, Vec<LocalId>),
}

#[derive(Debug)]
pub struct Loop {
    pub over: Over,
    pub body: Expression,
    /// The locals from outside the loop that it assigns.
    pub assigned: Vec<LocalId>,
}

#[derive(Debug)]
pub enum Over {
    While(Expression),
    Range {
        variable: LocalId,
        from: Expression,
        to: Expression,
    },
    /// An array with the index as key, or a map.
    Container {
        key: Option<LocalId>,
        value: Option<LocalId>,
        container: Expression,
    },
}

impl Expression {
    pub(crate) fn new(kind: Kind, ty: Type, span: Span) -> Expression {
        Expression { kind, ty, span }
    }

    pub(crate) fn error(span: Span) -> Expression {
        Expression::new(Kind::Error, Type::UNKNOWN, span)
    }

    pub(crate) fn int(value: i64, span: Span) -> Expression {
        Expression::new(Kind::Scalar(value as Slot), Type::INT, span)
    }

    pub(crate) fn wrap(self, kind: impl FnOnce(Box<Expression>) -> Kind, ty: Type) -> Expression {
        let span = self.span;
        Expression::new(kind(Box::new(self)), ty, span)
    }

    /// What a chain of fields starts from.
    pub fn root(&self) -> &Expression {
        let mut root = self;
        while let Kind::Field(inner, _) = &root.kind {
            root = inner;
        }
        root
    }
}
