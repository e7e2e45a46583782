//! The syntax tree.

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
    Import(Name),
    Function(Function),
    Extern(Extern),
    Struct(Struct),
    Enum(Enum),
    Statement(Statement),
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub parameters: Vec<(Name, TypeName)>,
    pub result: Option<TypeName>,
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
    pub variants: Vec<(Name, Vec<TypeName>)>,
}

#[derive(Clone, Debug)]
pub struct TypeName {
    pub kind: TypeNameKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TypeNameKind {
    Named(SmolStr),
    Array(Box<TypeName>),
    Map(Box<TypeName>, Box<TypeName>),
    Tuple(Vec<TypeName>),
    /// A type that is missing or did not parse, and has been reported.
    Error,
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
    /// `a, b = f()`
    Unpack(Vec<Expression>, Box<Expression>),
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
    Variable(SmolStr),
    Attribute(SmolStr),
    Array(Vec<Expression>),
    Struct(Box<Name>, Vec<(Name, Expression)>),
    With(Box<Expression>, Vec<(Name, Expression)>),
    Negate(Box<Expression>),
    Not(Box<Expression>),
    Binary(Operator, Box<[Expression; 2]>),
    Field(Box<Expression>, Box<Name>),
    Index(Box<[Expression; 2]>),
    Call(Box<Call>),
    /// The `if` and each `elsif`, then the `else`.
    If(Vec<(Expression, Block)>, Option<Box<Block>>),
    /// `case` or `match`.
    Match(Box<Expression>, Vec<Arm>),
    /// An array or map type as an argument: `array_new([]int, 8)`.
    Type(Box<TypeName>),
    /// Something that did not parse, and has been reported.
    Error,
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
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Operator {
    pub fn text(self) -> &'static str {
        ["|>", "or", "and", "==", "!=", "<", "<=", ">", ">=", "..", "+", "-", "*", "/", "%"][self as usize]
    }

    pub fn compares(self) -> bool {
        (Operator::Equal as u8..=Operator::GreaterOrEqual as u8).contains(&(self as u8))
    }
}

#[derive(Clone, Debug)]
pub struct Arm {
    pub pattern: Pattern,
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
        qualifier: Option<Name>,
        name: Name,
        bindings: Option<Vec<Name>>,
    },
    /// An arm that did not parse, and has been reported.
    Error,
}
