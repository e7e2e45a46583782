//! The syntax tree.

use std::sync::Arc;

use smol_str::SmolStr;

use crate::Span;

/// A name as written. An attribute's includes its `@`.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: SmolStr,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Item {
    Import(Import),
    Function(Function),
    Extern(Extern),
    Struct(Struct),
    Enum(Enum),
    Statement(Statement),
}

#[derive(Clone, Debug)]
pub struct Import {
    pub path: Name,
    /// The `q` of `as q`, which seals the module.
    pub alias: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// An operator's is its sign.
    pub name: Name,
    pub is_private: bool,
    pub type_parameters: Vec<Name>,
    pub parameters: Vec<Parameter>,
    pub result: Option<TypeName>,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Name,
    /// The word `ref`.
    pub reference: Option<Span>,
    pub ty: TypeName,
    pub default: Option<Expression>,
}

#[derive(Clone, Debug)]
pub struct Closure {
    pub parameters: Vec<(Name, Option<TypeName>)>,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Extern {
    pub name: Name,
    pub parameters: Vec<(Name, TypeName)>,
    pub result: Option<TypeName>,
    pub alias: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct Struct {
    pub name: Name,
    pub is_class: bool,
    pub type_parameters: Vec<Name>,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Name,
    pub ty: TypeName,
    pub default: Option<Expression>,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: Name,
    pub type_parameters: Vec<Name>,
    pub variants: Vec<(Name, Vec<TypeName>)>,
}

#[derive(Clone, Debug)]
pub struct TypeName {
    pub kind: TypeNameKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TypeNameKind {
    Named(Box<TypePath>),
    Array(Box<TypeName>),
    Optional(Box<TypeName>),
    /// The parameters and the result.
    Function(Vec<TypeName>, Option<Box<TypeName>>),
    Map(Box<TypeName>, Box<TypeName>),
    Tuple(Vec<TypeName>),
    /// A type that is missing or did not parse, and has been reported.
    Error,
}

/// `Name`, `module.Name` or `Name[int]`.
#[derive(Clone, Debug)]
pub struct TypePath {
    pub module: Option<Name>,
    pub name: Name,
    pub arguments: Vec<TypeName>,
}

impl TypeName {
    pub fn named(module: Option<Name>, name: Name) -> TypeName {
        let span = module.as_ref().unwrap_or(&name).span.to(name.span);
        TypeName { kind: TypeNameKind::Named(Box::new(TypePath { module, name, arguments: Vec::new() })), span }
    }

    /// The name, if it is nothing more.
    pub fn as_word(&self) -> Option<&str> {
        let TypeNameKind::Named(path) = &self.kind else { return None };
        (path.module.is_none() && path.arguments.is_empty()).then_some(&path.name.text)
    }

    /// The types directly inside it.
    pub fn parts(&self) -> Vec<&TypeName> {
        match &self.kind {
            TypeNameKind::Named(path) => path.arguments.iter().collect(),
            TypeNameKind::Array(inner) | TypeNameKind::Optional(inner) => vec![inner],
            TypeNameKind::Function(parameters, result) => parameters.iter().chain(result.as_deref()).collect(),
            TypeNameKind::Map(key, value) => vec![key, value],
            TypeNameKind::Tuple(parts) => parts.iter().collect(),
            TypeNameKind::Error => Vec::new(),
        }
    }

    pub(crate) fn with_arguments(mut self, arguments: Vec<TypeName>, span: Span) -> Option<TypeName> {
        let TypeNameKind::Named(path) = &mut self.kind else { return None };
        std::mem::replace(&mut path.arguments, arguments).is_empty().then_some(TypeName { span, ..self })
    }
}

/// Ordered from shortest to longest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lifetime {
    Frame,
    Script,
    Persistent,
}

impl Lifetime {
    pub const ALL: [Lifetime; 3] = [Lifetime::Frame, Lifetime::Script, Lifetime::Persistent];

    pub fn name(self) -> &'static str {
        ["frame", "script", "persistent"][self as usize]
    }
}

pub type Block = Vec<Statement>;

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Expression(Expression),
    Assign(Box<Assignment>),
    /// `a, b = f()` or `a, b = b, a`
    Unpack(Vec<Expression>, Vec<Expression>),
    While(Box<Expression>, Block),
    For(Box<For>),
    Return(Vec<Expression>),
    Break,
    Continue,
    /// Something that did not parse, and has been reported.
    Error,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub target: Expression,
    pub annotation: Annotation,
    /// The `+` of `+=`.
    pub operator: Option<Operator>,
    pub value: Expression,
}

#[derive(Clone, Debug, Default)]
pub struct Annotation {
    pub lifetime: Option<(Lifetime, Span)>,
    pub ty: Option<TypeName>,
}

#[derive(Clone, Debug)]
pub struct For {
    /// The `i` of `for i, x` or the `k` of `for k, v`.
    pub key: Option<Name>,
    pub variable: Name,
    pub source: Expression,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub kind: ExpressionKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExpressionKind {
    Int(i64),
    Float(f64),
    Bool(bool),
    /// Without its colon.
    Atom(SmolStr),
    String(Vec<u8>),
    /// The pieces of text and the holes, in order.
    Interpolation(Vec<Expression>),
    /// A hole with a specification, whose text leaves out the colon.
    Formatted(Box<(Expression, Name)>),
    Variable(SmolStr),
    Attribute(SmolStr),
    Array(Vec<Expression>),
    Map(Vec<[Expression; 2]>),
    Struct(Box<TypeName>, Vec<(Name, Expression)>),
    With(Box<Expression>, Vec<(Name, Expression)>),
    Negate(Box<Expression>),
    Not(Box<Expression>),
    Complement(Box<Expression>),
    Binary(Operator, Box<[Expression; 2]>),
    Field(Box<Expression>, Box<Name>),
    Index(Box<[Expression; 2]>),
    Call(Box<Call>),
    /// A call of something other than a name.
    Apply(Box<Expression>, Vec<Expression>),
    /// The argument `name: value`.
    Named(Box<(Name, Expression)>),
    /// Shared, since a stored closure outlives the check of the code around it.
    Closure(Arc<Closure>),
    /// The condition `name = value`.
    Bind(Box<(Name, Expression)>),
    /// The `if` and each `elsif`, then the `else`.
    If(Vec<(Expression, Block)>, Option<Box<Block>>),
    /// `case` or `match`.
    Match(Box<Expression>, Vec<Arm>),
    /// A type that could not be a value, as in `array_new([]int, 8)` and `Either[int, string].Left(1)`.
    Type(Box<TypeName>),
    /// Something that did not parse, and has been reported.
    Error,
}

impl Expression {
    /// The type that it spells, if its names are those of types: `Stack[int]` also reads as an element.
    pub fn as_type(&self) -> Option<TypeName> {
        let span = self.span;
        match &self.kind {
            ExpressionKind::Type(ty) => Some((**ty).clone()),
            ExpressionKind::Variable(text) => Some(TypeName::named(None, Name { text: text.clone(), span })),
            ExpressionKind::Field(owner, name) => {
                let ExpressionKind::Variable(text) = &owner.kind else { return None };
                Some(TypeName::named(Some(Name { text: text.clone(), span: owner.span }), (**name).clone()))
            }
            ExpressionKind::Index(parts) if !matches!(parts[0].kind, ExpressionKind::Index(_)) => {
                parts[0].as_type()?.with_arguments(vec![parts[1].as_type()?], span)
            }
            ExpressionKind::Call(call) if call.name.text == "fn" && call.receiver.is_none() => {
                let parameters = call.arguments.iter().map(Expression::as_type).collect::<Option<_>>()?;
                Some(TypeName { kind: TypeNameKind::Function(parameters, None), span })
            }
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Call {
    /// What stands before the dot: a value, a module or an enum.
    pub receiver: Option<Expression>,
    pub name: Name,
    pub arguments: Vec<Expression>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Pipe,
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Range,
    /// The `by` of a range.
    Step,
    Otherwise,
    BitOr,
    BitXor,
    BitAnd,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Operator {
    pub fn text(self) -> &'static str {
        [
            "|>", "or", "and", "==", "!=", "<", "<=", ">", ">=", "..", "by", "??", "|", "^", "&", "<<", ">>", "+", "-",
            "*", "/", "%",
        ][self as usize]
    }

    pub fn compares(self) -> bool {
        (Operator::Equal as u8..=Operator::GreaterOrEqual as u8).contains(&(self as u8))
    }
}

#[derive(Clone, Debug)]
pub struct Arm {
    /// At least one.
    pub patterns: Vec<Pattern>,
    pub guard: Option<Expression>,
    pub body: Block,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Wildcard,
    /// A literal or an attribute.
    Value(Expression),
    /// A variant, or if it is only a name, perhaps a variable.
    Named {
        qualifier: Option<TypeName>,
        name: Name,
        bindings: Option<Vec<Name>>,
    },
    /// An arm that did not parse, and has been reported.
    Error,
}
