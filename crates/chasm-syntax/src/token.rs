use logos::Logos;

use crate::Span;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

/// Kinds without a pattern are made by the lexer's own code or by `nesting`.
#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"[ \t\r\x0c\u{feff}]+")]
#[logos(skip(r"#[^\n]*", allow_greedy = true))]
#[rustfmt::skip]
pub enum Kind {
    #[token("\n")] Newline,
    #[regex("[A-Za-z_][A-Za-z0-9_]*")] Name,
    #[regex("@[A-Za-z_][A-Za-z0-9_]*")] Attribute,
    #[regex(":[A-Za-z_][A-Za-z0-9_]*")] Atom,

    #[regex("[0-9][0-9_]*|0[xX][0-9A-Fa-f_]+|0[bB][01_]+")] IntText,
    #[regex(r"[0-9][0-9_]*(\.[0-9][0-9_]*([eE][+-]?[0-9]+)?|[eE][+-]?[0-9]+)")] FloatText,
    #[token("\"")] Quote,
    #[token("\"\"\"")] TripleQuote,
    Int(i64),
    Float(f64),
    /// A whole string, or a piece of one between holes: an index into the lexer's list of strings.
    String(usize),
    InterpolationStart,
    InterpolationEnd,
    HoleStart,
    HoleEnd,
    /// The rest of a hole from its colon on: the `:03` of `#{n:03}`.
    Specification,

    #[token("def")] #[token("defp")] Def,
    #[token("defstruct")] Defstruct,
    Defclass,
    #[token("enum")] Enum,
    #[token("extern")] Extern,
    #[token("import")] Import,
    #[token("return")] Return,
    #[token("if")] If,
    #[token("elsif")] Elsif,
    #[token("else")] Else,
    #[token("while")] While,
    #[token("for")] For,
    #[token("in")] In,
    #[token("break")] Break,
    #[token("continue")] Continue,
    #[token("do")] Do,
    #[token("end")] End,
    #[token("and")] And,
    #[token("or")] Or,
    #[token("not")] Not,
    #[token("true")] True,
    #[token("false")] False,
    #[token("match")] Match,
    #[token("case")] Case,
    #[token("when")] When,
    /// The name `with`, where a `{` follows.
    With,
    /// The name `by`, after a loop's range.
    By,
    /// The `if` after an arm's patterns.
    Guard,
    /// The name `fn` and the `->` of a closure, whose body an `end` closes.
    Fn,
    Body,

    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenBracket,
    /// The `[` of type arguments that could not be an index: `Pair[int, string]{}`.
    OpenTypes,
    #[token("]")] CloseBracket,
    #[token("%{")] OpenMap,
    #[token("{")] OpenBrace,
    /// The `{` of a struct literal or a `with`.
    OpenFields,
    #[token("}")] CloseBrace,
    #[token(",")] Comma,
    #[token(".")] Dot,
    #[token("..")] DotDot,
    #[token(":")] Colon,
    #[token("::")] ColonColon,
    #[token("->")] Arrow,
    #[token("=>")] FatArrow,
    #[token("|>")] Pipe,
    #[token("!")] Bang,
    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("*")] Star,
    #[token("/")] Slash,
    #[token("%")] Percent,
    #[token("&")] Ampersand,
    #[token("|")] Bar,
    #[token("^")] Caret,
    #[token("~")] Tilde,
    #[token("<<")] ShiftLeft,
    #[token(">>")] ShiftRight,
    #[token("?")] Question,
    #[token("??")] Otherwise,
    #[token("==")] Equal,
    #[token("!=")] NotEqual,
    #[token("<")] Less,
    #[token("<=")] LessOrEqual,
    #[token(">")] Greater,
    #[token(">=")] GreaterOrEqual,
    #[token("=")] Assign,
    #[token("+=")] PlusAssign,
    #[token("-=")] MinusAssign,
    #[token("*=")] StarAssign,
    #[token("/=")] SlashAssign,
    #[token("%=")] PercentAssign,
    #[token("&=")] AmpersandAssign,
    #[token("|=")] BarAssign,
    #[token("^=")] CaretAssign,
    #[token("<<=")] ShiftLeftAssign,
    #[token(">>=")] ShiftRightAssign,

    /// Punctuation from other languages; see `lexer::habits`.
    #[regex(r"&&|\|\||//|/\*|;|'|~=|===|!==|\+\+|\*\*|\?\.|\.\.[=.]|:=|\.[0-9]+")] Foreign,
    /// Stands where the lexer has reported something. The statement around it is skipped without another word.
    Error,
}

impl Kind {
    /// Whether an operand can end with this token.
    pub fn ends_operand(self) -> bool {
        use Kind::*;
        self.is_whole_operand()
            || matches!(self, InterpolationEnd | CloseParen | CloseBracket | CloseBrace | End | Error)
    }

    pub fn ends_statement(self) -> bool {
        self.ends_operand() || matches!(self, Kind::Return | Kind::Break | Kind::Continue)
    }

    /// Whether this token can only start something new, and never continue an expression.
    pub fn starts_afresh(self) -> bool {
        use Kind::*;
        self.is_whole_operand()
            || matches!(self, InterpolationStart | OpenMap | Fn | If | Case | Match | Not | Bang | Tilde)
            || matches!(self, While | For | Return | Break | Continue)
    }

    fn is_whole_operand(self) -> bool {
        use Kind::*;
        matches!(self, Name | Attribute | Atom | Int(_) | Float(_) | String(_) | True | False)
    }

    pub fn starts_definition(self) -> bool {
        matches!(self, Kind::Def | Kind::Defstruct | Kind::Defclass | Kind::Enum | Kind::Extern | Kind::Import)
    }

    /// Whether this token needs an operand before it. `-` is left out, since it can also negate.
    pub fn is_infix(self) -> bool {
        use Kind::*;
        matches!(self, Pipe | Or | And | DotDot | By | Dot | With | Plus | Star | Slash | Percent)
            || matches!(self, Ampersand | Bar | Caret | ShiftLeft | ShiftRight | Otherwise)
            || matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }

    pub fn is_assignment(self) -> bool {
        use Kind::*;
        matches!(self, Assign | PlusAssign | MinusAssign | StarAssign | SlashAssign | PercentAssign)
            || matches!(self, AmpersandAssign | BarAssign | CaretAssign | ShiftLeftAssign | ShiftRightAssign)
    }

    pub fn is_keyword(self) -> bool {
        use Kind::*;
        self.starts_definition()
            || matches!(self, Return | If | Elsif | Else | While | For | In | Break | Continue | Do | End)
            || matches!(self, And | Or | Not | True | False | Match | Case | When)
    }

    /// How far this token takes the depth of blocks and brackets up or down.
    pub fn depth_change(self) -> i32 {
        use Kind::*;
        match self {
            Do | Body | OpenParen | OpenBracket | OpenTypes | OpenBrace | OpenFields | OpenMap | InterpolationStart => {
                1
            }
            // An `elsif` ends one block, and its `do` starts the next.
            End | Elsif | CloseParen | CloseBracket | CloseBrace | InterpolationEnd => -1,
            _ => 0,
        }
    }
}
