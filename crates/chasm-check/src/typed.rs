//! The checked program. Names are resolved, conversions are explicit, and a statement is an expression of type void.

use chasm_syntax::Span;
use chasm_syntax::tree::{Lifetime, Operator};
use chasm_types::arithmetic::{Binary, Unary};
use chasm_types::{AtomSet, BuiltinId, Routine, Slot, Type, Types, index_type};
use smol_str::SmolStr;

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
}

impl Hooks {
    pub fn is_game(self) -> bool {
        self.on_draw.is_some() && !self.has_main
    }
}

impl Program {
    /// The initialisers, which are the first functions, and the hooks.
    pub fn entry_points(&self) -> impl Iterator<Item = FunctionId> {
        let Hooks { start, on_init, on_tick, on_draw, on_unload, .. } = self.hooks;
        let hooks = [start, on_init, on_tick, on_draw, on_unload].into_iter().flatten();
        self.attributes.iter().map(|attribute| attribute.initialiser).chain(hooks)
    }
}

#[derive(Debug)]
pub struct Attribute {
    pub name: SmolStr,
    pub ty: Type,
    pub lifetime: Lifetime,
    /// Assigns the attribute its first value.
    pub initialiser: FunctionId,
}

#[derive(Debug)]
pub struct Function {
    pub name: SmolStr,
    /// The parameters are the first locals.
    pub parameter_count: usize,
    pub locals: Vec<Type>,
    pub result: Type,
    pub body: Expression,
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
