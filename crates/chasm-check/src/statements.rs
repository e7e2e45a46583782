//! Blocks, and the statements that leave them.

use chasm_syntax::tree::{self, ExpressionKind, Statement, StatementKind};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{Type, TypeKind};

use crate::Checker;
use crate::conversions::Expected;
use crate::spelling::counted;
use crate::typed::{Expression, Kind};

/// What becomes of an expression's value.
#[derive(Clone, Copy)]
pub enum Want {
    Nothing,
    /// A value if there is one, as at the end of a closure whose result is not known.
    Whatever,
    Any,
    Type(Expected),
}

impl<'a> Checker<'a> {
    /// `owner` is where to point if the block is empty but should give a value.
    pub(crate) fn block(&mut self, statements: &'a [Statement], want: Want, owner: Span) -> Expression {
        let mark = self.scope.enter_block();
        let mut checked = Vec::with_capacity(statements.len());
        let mut ty = Type::VOID;
        for (index, statement) in statements.iter().enumerate() {
            let is_result = index + 1 == statements.len() && ty != Type::NEVER && !matches!(want, Want::Nothing);
            let (value, is_result) = match (&statement.kind, want) {
                (StatementKind::Expression(tree::Expression { kind: ExpressionKind::If(_, None), .. }), _) => {
                    (self.statement(statement), false)
                }
                (StatementKind::Expression(value), Want::Type(expected)) if is_result => {
                    (self.check(value, expected), true)
                }
                (StatementKind::Expression(value), Want::Whatever) if is_result => (self.expression(value, want), true),
                (StatementKind::Expression(value), _) if is_result => (self.infer(value), true),
                _ => (self.statement(statement), false),
            };
            if is_result || value.ty == Type::NEVER {
                ty = value.ty;
            }
            checked.push(value);
        }
        self.scope.leave_block(mark);
        let span = statements.last().map_or(owner, |last| last.span);
        if ty == Type::VOID && !matches!(want, Want::Nothing | Want::Whatever) {
            return self.missing_value(statements.last(), want, span);
        }
        Expression::new(Kind::Block(checked), ty, span)
    }

    fn missing_value(&mut self, last: Option<&Statement>, want: Want, span: Span) -> Expression {
        let keyword = |length: u32| Span { end: span.start + length, ..span };
        let is_optional = matches!(want, Want::Type(expected) if self.types.as_optional(expected.ty).is_some());
        let (span, message, help) = match last.map(|last| &last.kind) {
            Some(StatementKind::Expression(_)) if is_optional => {
                (keyword(2), "this gives nothing when its condition is false", "add `else nil`")
            }
            Some(StatementKind::Expression(_)) => {
                (keyword(2), "this gives nothing when its condition is false", "add an `else`, or a value after it")
            }
            Some(StatementKind::While(..)) => (keyword(5), "nothing follows this loop", "add a value after it"),
            Some(StatementKind::For(_)) => (keyword(3), "nothing follows this loop", "add a value after it"),
            Some(_) => (span, "an assignment is not a value", "add a value after it"),
            None => (span, "this has an empty block", "add a value, or `todo()` for now"),
        };
        let error = match want {
            Want::Type(Expected { code: Code::WrongResult, ty, cause, .. }) => {
                let title = format!("a path through this function gives no `{}`", self.types.name(ty));
                let error = Diagnostic::new(Code::WrongResult, title, span, message);
                cause.into_iter().fold(error, |error, (span, reason)| error.label(span, reason))
            }
            _ => Diagnostic::new(Code::TypeMismatch, "this block must end in a value", span, message),
        };
        self.fail(error.help(help))
    }

    pub(crate) fn statement(&mut self, statement: &'a Statement) -> Expression {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Expression(expression) => {
                let checked = self.expression(expression, Want::Nothing);
                self.check_has_effect(expression, &checked);
                checked
            }
            StatementKind::Assign(assignment) => self.assignment(assignment, span),
            StatementKind::Unpack(targets, value) => self.unpack(targets, value, span),
            StatementKind::While(condition, body) => self.while_loop(condition, body, span),
            StatementKind::For(for_loop) => self.for_loop(for_loop, span),
            StatementKind::Return(values) => self.return_statement(values, span),
            StatementKind::Break => self.jump(Kind::Break, "break", span),
            StatementKind::Continue => self.jump(Kind::Continue, "continue", span),
            // It may have been a `return`.
            StatementKind::Error => Expression::new(Kind::Error, Type::NEVER, span),
        }
    }

    fn jump(&mut self, kind: Kind, keyword: &str, span: Span) -> Expression {
        match self.scope.body.loops.last_mut() {
            Some(open) if self.scope.body.jumps_allowed => open.has_break |= matches!(kind, Kind::Break),
            _ => {
                let error = Diagnostic::new(
                    Code::StrayKeyword,
                    format!("`{keyword}` outside a loop"),
                    span,
                    "no loop's body is open here",
                );
                self.report(error.help("to leave a function, write `return`"));
            }
        }
        Expression::new(kind, Type::NEVER, span)
    }

    fn return_statement(&mut self, values: &'a [tree::Expression], span: Span) -> Expression {
        let leave = |value: Option<Expression>| Expression::new(Kind::Return(value.map(Box::new)), Type::NEVER, span);
        if !self.scope.body.can_return {
            self.report(Diagnostic::new(
                Code::StrayKeyword,
                "`return` outside a function",
                span,
                "there is nothing to leave",
            ));
        }
        if self.scope.body.infers_result {
            let mut values: Vec<Expression> = values.iter().map(|value| self.infer(value)).collect();
            return leave(if values.len() > 1 { Some(self.tuple(values, span)) } else { values.pop() });
        }
        let Some(expected) = self.scope.body.result else {
            let discarded = values.iter().map(|value| self.expression(value, Want::Nothing));
            return Expression::new(Kind::Block(discarded.chain([leave(None)]).collect()), Type::NEVER, span);
        };
        let parts = match self.types.kind(expected.ty) {
            TypeKind::Tuple(parts) => parts.clone(),
            _ => vec![expected.ty],
        };
        if let [only] = values {
            return leave(Some(self.check(only, expected)));
        }
        if values.len() != parts.len() {
            values.iter().for_each(|value| _ = self.expression(value, Want::Any));
            let title = format!("this function returns {}", counted(parts.len(), "value"));
            let error = Diagnostic::new(Code::WrongResult, title, span, format!("this returns {}", values.len()));
            self.report(expected.cause.into_iter().fold(error, |error, (span, reason)| error.label(span, reason)));
            return leave(None);
        }
        let mut offset = 0;
        let parts = values.iter().zip(parts).enumerate().map(|(position, (value, ty))| {
            let atoms = self.atoms_of_part(expected.atoms, position);
            offset += self.types.size(ty);
            (offset - self.types.size(ty), self.check(value, Expected { ty, atoms, ..expected }))
        });
        leave(Some(Expression::new(Kind::Record(None, parts.collect()), expected.ty, span)))
    }
}
