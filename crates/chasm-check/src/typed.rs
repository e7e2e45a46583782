//! The checked program. Names are resolved, conversions are explicit, and a statement is an expression of type void.

use std::ops::Range;

use chasm_syntax::Span;
use chasm_syntax::tree::{Lifetime, Operator};
use chasm_types::arithmetic::{Binary, Unary};
use chasm_types::{AtomSet, BuiltinId, Routine, Slot, Type, Types, index_type};
use smol_str::SmolStr;

use crate::atoms::Atoms;
use crate::conversions::Origin;
use crate::past::StoredClosure;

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
    /// The names of those that it cannot, each with the end of a sentence that says why.
    pub withheld: Vec<(SmolStr, &'static str)>,
    /// What values from an earlier program need for the fields that they lack.
    pub defaults: Vec<FieldDefault>,
    pub continuation: Continuation,
    /// For each type of function value that a host may hold, the function that takes one and its arguments and calls it.
    pub callers: Vec<(Type, FunctionId)>,
    pub followed: Vec<Followed>,
    pub tasks: Option<crate::tasks::Tasks>,
    /// In a session, the closures whose values may outlive this program.
    pub stored_closures: Vec<StoredClosure>,
}

/// A type of array or map whose elements are followed by [cursors](chasm_types::cursor).
#[derive(Clone, Copy, Debug)]
pub struct Followed {
    pub container: Type,
    pub cursor: Type,
    /// Whether any of them stands for an element, and not just for a loop's position.
    pub has_places: bool,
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
    /// Whether the last module only assigns an empty container or a closure, whose type a later use should decide.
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
        let callers = self.callers.iter().map(|caller| caller.1);
        initialisers
            .chain(self.hooks.all())
            .chain(self.exports.iter().copied())
            .chain(defaults)
            .chain(callers)
            .chain(self.tasks.iter().flat_map(|tasks| tasks.entry_points()))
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
    /// The file of a sealed or standard module, which tells it from others of its name.
    pub owner: SmolStr,
    pub(crate) module: usize,
    pub(crate) atoms: Option<Atoms>,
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
            owner: SmolStr::default(),
            module: 0,
            atoms: None,
            is_exposed: true,
            inherited: None,
            is_scratch: false,
            origin: Origin::Plain,
        }
    }

    /// For a past to have.
    pub fn variable(name: &str, ty: Type) -> Attribute {
        Attribute::new(name, Span::default(), ty, Lifetime::Persistent)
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
    /// Its closures' too.
    pub locals: Vec<Local>,
    pub result: Type,
    pub body: Expression,
    pub closures: Vec<Closure>,
    /// In the order of their locals.
    pub mirrors: Vec<Mirror>,
    /// The calls whose results are thrown away.
    pub(crate) dropped_calls: Vec<(FunctionId, Span)>,
}

impl Function {
    /// If this is the function that calls the values of a function type, that type.
    pub fn dispatches(&self) -> Option<Type> {
        if let Kind::Dispatch(ty, _) = self.body.kind { Some(ty) } else { None }
    }
}

#[derive(Clone, Debug)]
pub struct Local {
    pub name: SmolStr,
    pub span: Span,
    pub ty: Type,
    pub storage: Storage,
    pub provenance: Provenance,
    /// After its declaration, in whole or in part, or through a ref.
    pub is_assigned: bool,
    pub(crate) is_captured: bool,
}

impl Local {
    /// What a closure or a session holds of it.
    pub fn stored_type(&self) -> Type {
        if let Storage::Shared(instance) = self.storage { instance } else { self.ty }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage {
    Value,
    /// A ref, or a loop's variable that is its element.
    Place,
    /// In an instance of this type, since closures share it.
    Shared(Type),
}

/// What a local's first value is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Provenance {
    New,
    Copy,
    Parameter,
    /// That of a loop over an array or a map.
    Element,
    /// That of a loop over a container that was made for the loop alone.
    FreshElement,
    /// Part of a variant, which a pattern has named.
    Payload,
}

/// A session's variable: a local whose every assignment is also one to an attribute.
#[derive(Clone, Copy, Debug)]
pub struct Mirror {
    pub local: LocalId,
    pub attribute: AttributeId,
    /// Whether the attribute starts out with the instance that closures share it in.
    pub is_shared_already: bool,
}

#[derive(Debug)]
pub struct Closure {
    pub name: SmolStr,
    pub span: Span,
    pub ty: Type,
    pub parameters: Range<usize>,
    /// The locals from outside that it uses, and those of them that it assigns. Both are sorted.
    pub captures: Vec<LocalId>,
    pub assigned: Vec<LocalId>,
    pub body: Expression,
    pub body_type: Type,
    /// Whether it becomes a value, which then has this tag.
    pub is_kept: bool,
    pub tag: usize,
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
    /// The same, where an absent key is added.
    AddedEntry(Box<[Expression; 3]>),
    /// What an instance holds.
    Instance(Box<Expression>),
    /// An instance that holds this.
    New(Box<Expression>),
    /// One of the function's.
    Closure(usize),
    /// The whole body of the function that calls the values of this type, with what their zero gives.
    Dispatch(Type, Box<Expression>),
    /// The argument for a ref.
    Reference {
        place: Box<Expression>,
        is_followed: bool,
    },
    /// An argument that was left out: what this function gives for the arguments before it.
    Default(FunctionId),
    /// A struct or tuple: the one to start from if there is one, and parts with their offsets, in evaluation order.
    Record(Option<Box<Expression>>, Vec<(usize, Expression)>),
    /// An optional's are `nil` and the value. A function's zero is written as the first too.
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
    /// A target, which is a chain of fields on a local, attribute, element, entry or instance; and the value.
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
    /// Has loops go on as if the element at an index were removed, as it is about to be by swaps and a pop.
    PassOver,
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
    pub arms: Vec<Arm>,
    /// Whether it is a fault if no arm matches.
    pub must_match: bool,
}

#[derive(Debug)]
pub struct Arm {
    /// They all bind the same locals.
    pub patterns: Vec<Pattern>,
    pub guard: Option<Expression>,
    pub body: Expression,
}

#[derive(Debug)]
pub enum Pattern {
    Any,
    Equal(Expression),
    /// The variant, and the locals that its payload is bound to, if it is.
    Variant(usize, Vec<Option<LocalId>>),
}

impl Pattern {
    pub fn locals(&self) -> impl Iterator<Item = &LocalId> {
        if let Pattern::Variant(_, locals) = self { &locals[..] } else { &[] }.iter().flatten()
    }
}

#[derive(Debug)]
pub struct Loop {
    pub over: Over,
    pub body: Expression,
    /// The locals from outside the loop that it assigns.
    pub assigned: Vec<LocalId>,
    pub(crate) first_local: LocalId,
}

#[derive(Debug)]
pub enum Over {
    While(Expression),
    Range {
        variable: LocalId,
        from: Expression,
        to: Expression,
        step: Option<Box<Expression>>,
    },
    /// An array with the index as key, or a map.
    Container {
        key: Option<LocalId>,
        value: Option<LocalId>,
        container: Expression,
        /// Whether the value is a copy whose fields are written to the element as well.
        writes_through: bool,
        is_followed: bool,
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

    pub(crate) fn assign(target: Expression, value: Expression) -> Expression {
        let (ty, span) = (if value.ty == Type::NEVER { Type::NEVER } else { Type::VOID }, target.span.to(value.span));
        Expression::new(Kind::Assign(Box::new([target, value])), ty, span)
    }

    /// This, once the statements have run.
    pub(crate) fn after(self, mut statements: Vec<Expression>) -> Expression {
        if statements.is_empty() {
            return self;
        }
        let (ty, span) = (self.ty, self.span);
        statements.push(self);
        Expression::new(Kind::Block(statements), ty, span)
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

    pub(crate) fn root_mut(&mut self) -> &mut Expression {
        match self.kind {
            Kind::Field(ref mut inner, _) => inner.root_mut(),
            _ => self,
        }
    }
}
