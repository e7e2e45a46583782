//! What one file defines and imports, from its syntax alone.

use std::ops::Range;

use chasm_syntax::tree::{ExpressionKind, Item, Name, Statement, StatementKind};
use chasm_syntax::{FileId, Kind as TokenKind, Span, Token};

use crate::Kind;

#[derive(Debug)]
pub struct Entry {
    pub name: String,
    pub kind: Kind,
    /// What follows the name on its line, such as a function's parameters.
    pub detail: String,
    pub name_range: Range<usize>,
    /// The whole definition.
    pub range: Range<usize>,
    /// Fields or variants.
    pub members: Vec<Entry>,
}

/// The functions, types, attributes and top-level variables, in order.
pub fn outline(source: &str) -> Vec<Entry> {
    let (parsed, tokens) = chasm_syntax::parse_with_tokens(source, FileId(0));
    let entry = |name: &Name, kind, whole: Span, members| {
        let rest = source[name.span.end as usize..whole.end as usize].lines().next().unwrap_or_default();
        let header = rest.split_once(" do ").map_or(rest.trim_end().trim_end_matches(" do"), |(header, _)| header);
        let type_parameters =
            header.split_inclusive(']').next().filter(|start| start.starts_with('[')).unwrap_or_default();
        let detail = if matches!(kind, Kind::Struct | Kind::Class | Kind::Enum) { type_parameters } else { header };
        let detail = detail.split_whitespace().take(MOST_WORDS).collect::<Vec<_>>().join(" ");
        Entry {
            name: name.text.to_string(),
            kind,
            detail,
            name_range: name.span.range(),
            range: whole.range(),
            members,
        }
    };
    let member = |name: &Name, kind, last: Span| entry(name, kind, name.span.to(last), Vec::new());
    let definition = |name, kind, members| entry(name, kind, extent(&tokens.list, name.span), members);
    let mut assigned = ahash::AHashSet::new();
    let entries = parsed.items.iter().filter_map(|item| match item {
        Item::Function(function) => Some(definition(&function.name, Kind::Function, Vec::new())),
        Item::Extern(external) => Some(definition(&external.name, Kind::Function, Vec::new())),
        Item::Struct(tree) => {
            let fields = tree.fields.iter().map(|field| member(&field.name, Kind::Field, field.ty.span));
            Some(definition(&tree.name, if tree.is_class { Kind::Class } else { Kind::Struct }, fields.collect()))
        }
        Item::Enum(tree) => {
            let variants = tree.variants.iter().map(|(name, _)| member(name, Kind::Variant, name.span));
            Some(definition(&tree.name, Kind::Enum, variants.collect()))
        }
        Item::Statement(Statement { kind: StatementKind::Assign(assignment), span }) => {
            let (text, kind) = match &assignment.target.kind {
                ExpressionKind::Attribute(name) => (name, Kind::Attribute),
                ExpressionKind::Variable(name) => (name, Kind::Variable),
                _ => return None,
            };
            let name = Name { text: text.clone(), span: assignment.target.span };
            (assignment.operator.is_none() && assigned.insert(text)).then(|| entry(&name, kind, *span, Vec::new()))
        }
        Item::Statement(_) | Item::Import(_) => None,
    });
    entries.collect()
}

/// An attribute's first value can be a whole level on one line.
const MOST_WORDS: usize = 40;

/// From the keyword before a definition's name to the end of its block or line.
fn extent(tokens: &[Token], name: Span) -> Span {
    let (before, after) = tokens.split_at(tokens.partition_point(|token| token.span.end <= name.start));
    let first = before.iter().rfind(|token| token.kind.starts_definition()).map_or(name, |keyword| keyword.span);
    let (mut last, mut depth) = (name, 0);
    for token in after {
        if depth == 0 && (token.kind == TokenKind::Newline || token.kind.starts_definition()) {
            break;
        }
        (last, depth) = (last.to(token.span), depth + token.kind.depth_change());
        if depth == 0 && matches!(token.kind, TokenKind::End | TokenKind::CloseBrace) {
            break;
        }
    }
    first.to(last)
}

/// How a file hangs together with others.
#[derive(Debug, Default)]
pub struct Links {
    /// As written, without any `.chasm`.
    pub imports: Vec<String>,
    /// Whether it defines `main` or `on_draw`.
    pub is_program: bool,
}

impl Links {
    /// This runs for every file of a project and at each keystroke, so it parses only the lines that can matter.
    pub fn of(source: &str) -> Links {
        let mut links = Links::default();
        let can_matter = |line: &&str| {
            let line = line.trim_start_matches(['\u{feff}', ' ', '\t']);
            line.starts_with("import")
                || line.starts_with("def") && (line.contains(" main") || line.contains(" on_draw"))
        };
        let lines: Vec<&str> = source.split(['\n', '\r']).filter(can_matter).collect();
        for item in chasm_syntax::parse(&lines.join("\n"), FileId(0)).items {
            match item {
                Item::Import(chasm_syntax::tree::Import { path: name, .. }) => {
                    links.imports.push(name.text.strip_suffix(".chasm").unwrap_or(&name.text).into())
                }
                Item::Function(function) => links.is_program |= ["main", "on_draw"].contains(&&*function.name.text),
                _ => {}
            }
        }
        links
    }
}
