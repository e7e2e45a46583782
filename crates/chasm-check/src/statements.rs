//! Blocks, loops and `return`.

use chasm_syntax::tree::{self, ExpressionKind, For, Operator, Statement, StatementKind};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{Type, TypeKind};

use crate::Checker;
use crate::inference::Expected;
use crate::spelling::counted;
use crate::typed::{Expression, FunctionId, Kind, LocalId, Loop, Over};

/// What becomes of an expression's value.
#[derive(Clone, Copy)]
pub enum Want {
    Nothing,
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
        if ty == Type::VOID && !matches!(want, Want::Nothing) {
            return self.missing_value(statements.last(), want, span);
        }
        Expression::new(Kind::Block(checked), ty, span)
    }

    fn missing_value(&mut self, last: Option<&Statement>, want: Want, span: Span) -> Expression {
        let keyword = |length: u32| Span { end: span.start + length, ..span };
        let (span, message, help) = match last.map(|last| &last.kind) {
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
            StatementKind::While(condition, body) => {
                self.scope.enter_loop();
                // A `break` in the condition would have no loop to leave yet.
                let open = std::mem::take(&mut self.scope.jumps_allowed);
                let condition = self.check(condition, Type::BOOL);
                self.scope.jumps_allowed = open;
                self.finish_loop(Over::While(condition), body, span)
            }
            StatementKind::For(for_loop) => self.for_loop(for_loop, span),
            StatementKind::Return(values) => self.return_statement(values, span),
            StatementKind::Break => self.jump(Kind::Break, "break", span),
            StatementKind::Continue => self.jump(Kind::Continue, "continue", span),
            // It may have been a `return`.
            StatementKind::Error => Expression::new(Kind::Error, Type::NEVER, span),
        }
    }

    fn check_has_effect(&mut self, written: &tree::Expression, statement: &Expression) {
        let help = match statement.kind {
            Kind::Compare(Operator::Equal, _) => "to assign, write `=`",
            Kind::Binary(..) | Kind::Compare(..) => "assign it, or to return it, give the function a result type",
            Kind::Negate(_) | Kind::Scalar(_) if matches!(written.kind, ExpressionKind::Negate(_)) => {
                "to continue the line above, put the `-` at the end of that line"
            }
            Kind::Record(Some(_), _) => "`with` makes a copy; assign it: `p = p with { ... }`",
            Kind::Call(function, _) if self.gives_changed_copy(function) => {
                "this function gives a changed copy of its first argument; assign it: `a = f(a, ...)`"
            }
            _ => return,
        };
        let warning = Diagnostic::new(Code::UnusedValue, "this value is not used", statement.span, "it is thrown away");
        self.report(warning.help(help));
    }

    /// The standard modules' functions from a struct to its like have no other effect.
    fn gives_changed_copy(&self, function: FunctionId) -> bool {
        let unit = &self.globals.units[function.index()];
        self.modules[unit.module].is_standard
            && unit.parameters.first() == Some(&unit.result)
            && matches!(self.types.kind(unit.result), TypeKind::Struct(_))
    }

    fn jump(&mut self, kind: Kind, keyword: &str, span: Span) -> Expression {
        match self.scope.loops.last_mut() {
            Some(open) if self.scope.jumps_allowed => open.has_break |= matches!(kind, Kind::Break),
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

    fn finish_loop(&mut self, over: Over, body: &'a [Statement], span: Span) -> Expression {
        let outer = std::mem::replace(&mut self.scope.jumps_allowed, true);
        let body = self.block(body, Want::Nothing, span);
        self.scope.jumps_allowed = outer;
        let ended = self.scope.leave_loop();
        let is_endless = matches!(over, Over::While(Expression { kind: Kind::Scalar(1), .. })) && !ended.has_break;
        let kind = Kind::Loop(Box::new(Loop { over, body, assigned: ended.assigned }));
        Expression::new(kind, if is_endless { Type::NEVER } else { Type::VOID }, span)
    }

    fn for_loop(&mut self, for_loop: &'a For, span: Span) -> Expression {
        let mark = self.scope.enter_block();
        let mut element = None;
        let over = if let ExpressionKind::Binary(Operator::Range, bounds) = &for_loop.source.kind {
            let (from, to) = (self.check(&bounds[0], Type::INT), self.check(&bounds[1], Type::INT));
            self.scope.enter_loop();
            if let Some(key) = &for_loop.key {
                let error = Diagnostic::new(
                    Code::TypeMismatch,
                    "a range gives one value at a time",
                    key.span,
                    "one name too many",
                );
                self.report(error.help("write `for i in from..to do`"));
                self.scope.declare(key, Type::INT);
            }
            Over::Range { variable: self.scope.declare(&for_loop.variable, Type::INT), from, to }
        } else {
            let container = self.infer(&for_loop.source);
            let (key_type, value_type) = self.loop_types(&container);
            self.scope.enter_loop();
            if for_loop.key.is_none() && matches!(self.types.kind(container.ty), TypeKind::Map(..)) {
                Over::Container { key: Some(self.scope.declare(&for_loop.variable, key_type)), value: None, container }
            } else {
                let key = for_loop.key.as_ref().map(|key| self.scope.declare(key, key_type));
                element = Some(self.scope.declare(&for_loop.variable, value_type));
                Over::Container { key, value: element, container }
            }
        };
        let checked = self.finish_loop(over, &for_loop.body, span);
        element.into_iter().for_each(|element| self.check_assignment_is_read(element));
        self.scope.leave_block(mark);
        checked
    }

    fn loop_types(&mut self, container: &Expression) -> (Type, Type) {
        match *self.types.kind(container.ty) {
            TypeKind::Array(element) => return (Type::INT, element),
            TypeKind::Map(key, value) => return (key, value),
            _ if self.is_vague(container.ty) => {}
            _ => {
                let name = self.types.name(container.ty);
                let help = match container.ty {
                    Type::INT => "to count, write `for i in 0..n do`",
                    Type::STRING => "for its bytes, write `for i in 0..s.len do` and read `s[i]`",
                    _ => "`for` goes over a range, an array or a map",
                };
                let error = Diagnostic::new(
                    Code::TypeMismatch,
                    format!("cannot loop over `{name}`"),
                    container.span,
                    format!("this is `{name}`"),
                );
                self.report(error.help(help));
            }
        }
        (Type::UNKNOWN, Type::UNKNOWN)
    }

    fn check_assignment_is_read(&mut self, element: LocalId) {
        let local = self.scope.locals[element.index()];
        // In an inner loop, the next turn may read it.
        if let Some((span, _)) = local.unread.filter(|&(_, loops)| loops == self.scope.loops.len() + 1) {
            let warning = Diagnostic::new(
                Code::LostAssignment,
                "this assignment changes nothing",
                span,
                "only the copy is changed",
            );
            let help =
                format!("to replace the element, write `for i, {0} in array do` and assign `array[i]`", local.name);
            self.report(warning.label(local.span, "this is a copy of each element").help(help));
        }
    }

    fn return_statement(&mut self, values: &'a [tree::Expression], span: Span) -> Expression {
        let leave = |value: Option<Expression>| Expression::new(Kind::Return(value.map(Box::new)), Type::NEVER, span);
        if !self.scope.can_return {
            self.report(Diagnostic::new(
                Code::StrayKeyword,
                "`return` outside a function",
                span,
                "there is nothing to leave",
            ));
        }
        let Some(expected) = self.scope.result else {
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
        let parts = values.iter().zip(parts).map(|(value, ty)| {
            offset += self.types.size(ty);
            (offset - self.types.size(ty), self.check(value, Expected { ty, ..expected }))
        });
        leave(Some(Expression::new(Kind::Record(None, parts.collect()), expected.ty, span)))
    }
}
