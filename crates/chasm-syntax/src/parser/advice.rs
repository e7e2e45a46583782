//! Guesses what was meant where the grammar failed, from the tokens around that place.

use super::Expected;
use crate::nesting::foreign::{CLOSURE, foreign_closure};
use crate::token::{Kind, Token};

const ONE_STATEMENT: &str = "an arm holds one statement; put several in `do ... end`";
const TYPES: &str = "types look like `int`, `[]int`, `?int`, `map[string]int` and `fn(int) -> int`";

/// What to try instead of the token at `position`.
pub fn advise(source: &str, tokens: &[Token], position: usize, expected: Expected) -> Option<&'static str> {
    use Kind::*;
    let kind = |position: usize| tokens.get(position).map_or(Newline, |token| token.kind);
    let (previous, found, next) = (kind(position.wrapping_sub(1)), kind(position), kind(position + 1));
    let text = |position: usize| tokens.get(position).map_or("", |token| &source[token.span.range()]);
    let line_break = tokens[..position].iter().rposition(|token| matches!(token.kind, Newline | Do | Body | OpenBrace));
    let line_start = line_break.map_or(0, |line_break| line_break + 1);
    let line = || tokens[line_start..].iter().map(|token| token.kind).take_while(|&kind| kind != Newline);
    let opener = enclosing(tokens, position);
    let bracket = opener.map_or(Newline, kind);
    let in_arms = |opener: Option<usize>| matches!(opener.and_then(|at| owner(tokens, at)), Some(Case | Match));
    // The keyword of `def name(`, `enum Name {` or `defstruct Name do`.
    let definition = opener.map_or(Newline, |opener| kind(opener.wrapping_sub(2)));
    let wants_arrow = expected.has(Arrow) || expected.has(FatArrow);
    Some(match found {
        _ if previous == Import => "a module's name is a string: `import \"math\"`",
        _ if matches!((previous, found, next), (Def, OpenParen, _) | (_, Def, OpenParen)) => CLOSURE,
        Bar if expected.has_expression() => CLOSURE,
        Arrow | FatArrow if bracket == OpenParen => CLOSURE,
        _ if foreign_closure(source, &tokens[line_start..=position.min(tokens.len() - 1)]).is_some() => CLOSURE,
        _ if text(position.wrapping_sub(1)) == "ref" => {
            "only a `def` takes a ref, as in `def f(n :: ref int)`, and a call has no mark"
        }
        Question if previous.ends_operand() => {
            "an optional type starts with its mark, as in `?int`, and a choice is `if condition do a else b end`"
        }
        _ if bracket == OpenMap && wants_arrow => "an entry is written `key => value`",
        Less if kind(position.wrapping_sub(2)).starts_definition() => {
            "type parameters go in square brackets: `Name[T]`"
        }
        Dot if kind(position.wrapping_sub(2)) == Def => "write `def f(p :: Type) do`, and it can be called as `p.f()`",
        _ if kind(position.wrapping_sub(2)) == Def && previous == Name => "write `()` even if there are no parameters",
        _ if kind(line_start) == Enum && expected.has(OpenBrace) => "an enum is written `enum Name { A, B(int) }`",
        Assign if definition == Enum => "variants have no numbers; map them to values with `case`",
        Less | OpenBracket if definition == Def => TYPES,
        _ if previous == OpenBracket && expected == Expected::token(CloseBracket) => TYPES,
        Comma if expected.has(CloseBracket) && opener.is_some_and(|at| text(at.wrapping_sub(1)) == "map") => TYPES,
        Comma if expected.has(CloseBracket) => "an index is one value; for an array of arrays, write `a[y][x]`",
        Comma if kind(line_start) == Def && expected.has(Do) => "several results go in parentheses: `:: (int, int)`",
        Else if in_arms(opener) => "the arm for everything else has the pattern `_`",
        Bar | Or if wants_arrow => "put commas between an arm's patterns",
        DotDot | When if wants_arrow => "a guard narrows an arm: `_ if n > 3 -> ...`",
        Name | Colon if wants_arrow && (text(position) == "then" || found == Colon) => {
            "an arm is written `when pattern -> ...`"
        }
        _ if in_arms(enclosing(tokens, line_start)) && !line().any(|kind| matches!(kind, Arrow | FatArrow)) => {
            ONE_STATEMENT
        }
        _ if wants_arrow => ONE_STATEMENT,
        When => "`when` starts an arm of `case value do ... end`",
        Else | Elsif if previous.ends_statement() || matches!(previous, Newline | Do | Else) => {
            "this belongs inside an `if ... do`, before its `end` and before any `else`"
        }
        Assign if expected.has(Do) => "to compare, write `==`; `if x = optional do` must be the whole condition",
        Assign if expected.has(In) => "a counting loop is written `for i in 0..n do`",
        Name | Comma if expected.has(Do) && kind(line_start) == For => "a step is written `for i in 0..n by 2 do`",
        In | Not if previous.ends_operand() && (found == In || next == In) => {
            "to look for an element, write `array.contains(x)`"
        }
        In => "`in` belongs to `for x in ... do`",
        Do if !expected.has(Do) && !previous.is_infix() => "`do` follows the condition of an `if` or a loop",
        _ if bracket == OpenFields && (expected.has(Colon) || matches!(previous, OpenFields | Comma)) => {
            "a field is written `name: value`"
        }
        OpenFields if expected.has_expression() => {
            "write an array as `[1, 2]`, a map as `%{\"a\" => 1}`, and a struct as `Name{ field: value }`"
        }
        OpenFields => super::expressions::NOT_A_TYPE,
        _ if expected.has(ColonColon) => "each parameter and field needs a type: `x :: int`",
        Colon | Atom if bracket == OpenBracket => "for part of a string or array, write `x.slice(from, to)`",
        Assign if bracket == OpenParen && previous == Name => "a named argument is written `name: value`",
        ColonColon if next == Name && previous == Name => "write a dot: `Enum.Variant`, `module.function()`",
        Colon | Atom if previous == Name => "a type follows two colons: `x :: int`",
        Newline if expected.has(Assign) && line().any(|kind| kind == ColonColon) => {
            "a declaration needs a first value: `x :: int = 0`"
        }
        Newline if expected.has(Assign) => "to give several results, write `return a, b`",
        String(_) | InterpolationStart if text(position.wrapping_sub(1)) == "f" => {
            "every string can interpolate: `\"x is #{x}\"`"
        }
        _ if found.is_keyword() && expected == Expected::NAME => "this word is reserved, so choose another name",
        _ if found.starts_afresh() && expected.has(Comma) => "is a comma missing?",
        _ if found.is_assignment() => "an assignment is a statement of its own, not a value",
        _ if expected == Expected::EXPRESSION && (previous.is_infix() || previous.is_assignment()) => {
            "the operator before this still needs its right side"
        }
        Comma if expected == Expected::default() && line().any(Kind::is_assignment) => {
            "several values need as many places: `a, b = 1, 2`"
        }
        _ => return None,
    })
}

/// The position of the innermost bracket or `do` that is open at `position`.
fn enclosing(tokens: &[Token], position: usize) -> Option<usize> {
    let mut depth = 0;
    tokens[..position].iter().rposition(|token| {
        depth += token.kind.depth_change();
        depth > 0
    })
}

/// The keyword whose block or braces start at `opener`.
fn owner(tokens: &[Token], opener: usize) -> Option<Kind> {
    use Kind::*;
    let header = tokens[..opener].iter().rev().map(|token| token.kind);
    let mut header = header.take_while(|kind| !matches!(kind, Newline | Arrow | FatArrow));
    let keyword =
        header.find(|kind| matches!(kind, If | Elsif | While | For | Case | Match | Def | Defstruct | Defclass | Enum));
    keyword.filter(|_| matches!(tokens[opener].kind, Do | OpenBrace))
}
