//! The lines of a file that a program can stop at.

use std::collections::BTreeMap;

use chasm_syntax::tree::{Expression, ExpressionKind as Kind, Item, Statement, StatementKind};
use chasm_syntax::{FileId, Span};

enum Node<'a> {
    Statement(&'a Statement),
    Expression(&'a Expression),
}

/// For each line on which a statement starts, the line on which the first of them ends. Both count from 1.
pub fn of_statements(text: &str) -> BTreeMap<usize, usize> {
    let mut spans = chasm::on_compiler_stack(|| spans(&chasm_syntax::parse(text, FileId(0)).items));
    spans.sort_unstable();
    let starts = starts(text);
    let line = |offset: u32| starts.partition_point(|&start| start <= offset as usize);
    spans.iter().rev().map(|span| (line(span.start), line(span.end))).collect()
}

/// The offset of each line.
pub fn starts(text: &str) -> Vec<usize> {
    [0].into_iter().chain(text.match_indices('\n').map(|end| end.0 + 1)).collect()
}

fn spans(items: &[Item]) -> Vec<Span> {
    let (mut pending, mut spans) = (Vec::new(), Vec::new());
    for item in items {
        match item {
            Item::Function(function) => pending.extend(function.body.iter().map(Node::Statement)),
            Item::Statement(statement) => pending.push(Node::Statement(statement)),
            _ => {}
        }
    }
    while let Some(node) = pending.pop() {
        let (expressions, statements) = match node {
            Node::Statement(statement) => {
                spans.push(statement.span);
                parts_of_statement(&statement.kind)
            }
            Node::Expression(expression) => {
                if let Kind::If(branches, _) = &expression.kind {
                    spans.extend(branches.iter().skip(1).map(|elsif| elsif.0.span));
                }
                parts_of_expression(&expression.kind)
            }
        };
        pending
            .extend(expressions.into_iter().map(Node::Expression).chain(statements.into_iter().map(Node::Statement)));
    }
    spans
}

type Parts<'a> = (Vec<&'a Expression>, Vec<&'a Statement>);

fn parts_of_statement(kind: &StatementKind) -> Parts<'_> {
    match kind {
        StatementKind::Expression(value) => (vec![value], Vec::new()),
        StatementKind::Assign(assignment) => (vec![&assignment.target, &assignment.value], Vec::new()),
        StatementKind::Unpack(_, values) | StatementKind::Return(values) => (values.iter().collect(), Vec::new()),
        StatementKind::While(condition, body) => (vec![condition], body.iter().collect()),
        StatementKind::For(repeated) => (vec![&repeated.source], repeated.body.iter().collect()),
        StatementKind::Break | StatementKind::Continue | StatementKind::Error => Parts::default(),
    }
}

fn parts_of_expression(kind: &Kind) -> Parts<'_> {
    let expressions = match kind {
        Kind::Closure(closure) => return (Vec::new(), closure.body.iter().collect()),
        Kind::If(branches, otherwise) => {
            let blocks = branches.iter().map(|branch| &branch.1).chain(otherwise.as_deref());
            return (branches.iter().map(|branch| &branch.0).collect(), blocks.flatten().collect());
        }
        Kind::Match(subject, arms) => return (vec![subject], arms.iter().flat_map(|arm| &arm.body).collect()),
        Kind::Interpolation(parts) | Kind::Array(parts) => parts.iter().collect(),
        Kind::Map(entries) => entries.iter().flatten().collect(),
        Kind::Struct(_, fields) => fields.iter().map(|field| &field.1).collect(),
        Kind::With(base, fields) => fields.iter().map(|field| &field.1).chain([&**base]).collect(),
        Kind::Negate(inner) | Kind::Not(inner) | Kind::Complement(inner) | Kind::Field(inner, _) => vec![&**inner],
        Kind::Binary(_, sides) | Kind::Index(sides) => sides.iter().collect(),
        Kind::Call(call) => call.receiver.iter().chain(&call.arguments).collect(),
        Kind::Apply(function, arguments) => arguments.iter().chain([&**function]).collect(),
        Kind::Named(named) | Kind::Bind(named) => vec![&named.1],
        Kind::Formatted(formatted) => vec![&formatted.0],
        _ => Vec::new(),
    };
    (expressions, Vec::new())
}
