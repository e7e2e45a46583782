//! Lays Chasm source out in the one style. Knows nothing of files.
//!
//! Lines are never joined or split, and tokens never added or removed: only white space changes. The tree gives tokens
//! their `roles`, `lines` groups them as the author did, `spacing` and `columns` set the gaps within a line, and `print`
//! writes the lines at the depth that `indentation` finds.

mod columns;
mod indentation;
mod lines;
mod print;
mod roles;
mod spacing;

use chasm_syntax::{Code, Diagnostic, FileId, Kind, MAX_SOURCE_BYTES, Span, Token, Tokens};
use lines::Line;
use roles::Roles;

/// The source in the standard style, or its syntax errors.
///
/// A byte-order mark is kept, and so is CRLF if the first line ends that way. As in the compiler, the errors' spans
/// refer to the text without the mark and with LF line ends.
///
/// ```
/// assert_eq!(chasm_format::format("x=[1,2]").unwrap(), "x = [1, 2]\n");
/// ```
pub fn format(source: &str) -> Result<String, Vec<Diagnostic>> {
    let unmarked = source.strip_prefix('\u{feff}').unwrap_or(source);
    let mark = &source[..source.len() - unmarked.len()];
    let has_crlf = source.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    let clean = chasm_syntax::with_lf(unmarked);
    let formatted = chasm_syntax::on_compiler_stack(|| format_clean(&clean))?;
    let formatted = mark.to_owned() + &if has_crlf { formatted.replace('\n', "\r\n") } else { formatted };
    if formatted.len() > MAX_SOURCE_BYTES { Err(TooLarge.into()) } else { Ok(formatted) }
}

fn format_clean(source: &str) -> Result<String, Vec<Diagnostic>> {
    let before = Script::read(source)?;
    let mut lines = before.lines();
    columns::align(&mut lines);
    let formatted = print::print(&lines)?;
    if formatted != source && !Script::read(&formatted).is_ok_and(|after| before.says_the_same_as(&after)) {
        let help = "this is a bug in chasm, not in your program: please report it";
        return Err(vec![about_file(Code::UnexpectedToken, "formatting would change this program").help(help)]);
    }
    Ok(formatted)
}

/// Source without syntax errors.
struct Script<'a> {
    source: &'a str,
    tokens: Tokens,
    roles: Roles,
}

impl<'a> Script<'a> {
    fn read(source: &'a str) -> Result<Script<'a>, Vec<Diagnostic>> {
        if source.len() > MAX_SOURCE_BYTES {
            return Err(TooLarge.into());
        }
        let (mut parsed, tokens) = chasm_syntax::parse_with_tokens(source, FileId::default());
        if !parsed.diagnostics.is_empty() {
            parsed.diagnostics.sort_by_key(Diagnostic::span);
            return Err(parsed.diagnostics);
        }
        Ok(Script { source, tokens, roles: Roles::of(&parsed.items) })
    }

    /// The parser sees nothing but tokens, so the same tokens make the same tree.
    fn says_the_same_as(&self, other: &Script) -> bool {
        self.words().eq(other.words())
            && self.tokens.strings == other.tokens.strings
            && comments(&self.lines()).eq(comments(&other.lines()))
    }

    fn words(&self) -> impl Iterator<Item = (Kind, &str)> {
        self.tokens.list.iter().map(|&Token { kind, span }| match kind {
            Kind::Newline | Kind::String(_) => (kind, ""),
            _ => (kind, &self.source[span.range()]),
        })
    }
}

/// Each line's comment, and how many pieces of code stand before it.
fn comments<'a>(lines: &[Line<'a>]) -> impl Iterator<Item = (usize, Option<&'a str>)> {
    lines.iter().map(|line| (line.pieces.len(), line.comment.map(|comment| comment.text)))
}

/// The text, before or after formatting, is more than the compiler reads.
struct TooLarge;

impl From<TooLarge> for Vec<Diagnostic> {
    fn from(_: TooLarge) -> Self {
        let title = format!("formatted, this file would be larger than the limit of {} MB", MAX_SOURCE_BYTES >> 20);
        vec![about_file(Code::PastLimit, &title).help("split it into several files")]
    }
}

fn about_file(code: Code, title: &str) -> Diagnostic {
    Diagnostic::new(code, title, Span::default(), "the file is left as it is")
}

#[cfg(test)]
mod tests {
    use super::Script;

    #[test]
    fn the_safety_net_notices_any_change_but_white_space() {
        let agree = |before, after| Script::read(before).unwrap().says_the_same_as(&Script::read(after).unwrap());
        assert!(agree("x=a -1 # c", "x = a - 1  # c\n"));
        assert!(!agree("x = a - 1", "x = a\n-1"));
        assert!(!agree("x = a", "x = b"));
        assert!(!agree("x = \"a\"", "x = \"a \""));
        assert!(!agree("x = 1 # c", "x = 1 # d"));
        assert!(!agree("x = 1 # c", "# c\nx = 1"));
    }
}
