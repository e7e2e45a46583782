//! `while` and `for`.

use chasm_syntax::tree::{self, ExpressionKind, For, Operator, Statement};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{Routine, Type, TypeKind};

use crate::Checker;
use crate::conditions::Present;
use crate::inference::Fact;
use crate::inference::Part;
use crate::statements::Want;
use crate::typed::{Expression, Kind, Loop, Method, Over, Provenance, Storage};

impl<'a> Checker<'a> {
    pub(crate) fn while_loop(
        &mut self,
        condition: &'a tree::Expression,
        body: &'a [Statement],
        span: Span,
    ) -> Expression {
        let (mark, at_entry) = (self.scope.enter_block(), self.enter_loop(span));
        // A `break` in the condition would have no loop to leave yet.
        let open = std::mem::take(&mut self.scope.body.jumps_allowed);
        let (condition, if_false) = self.condition(condition);
        self.scope.body.jumps_allowed = open;
        let (repeated, has_break) = self.finish_loop(Over::While(condition), body, at_entry, span);
        self.scope.leave_block(mark);
        if !has_break {
            self.scope.present = if_false;
        }
        let is_endless = matches!(repeated.over, Over::While(Expression { kind: Kind::Scalar(1), .. })) && !has_break;
        Expression::new(Kind::Loop(Box::new(repeated)), if is_endless { Type::NEVER } else { Type::VOID }, span)
    }

    /// What an earlier turn may have assigned is no longer known to hold a value.
    fn enter_loop(&mut self, span: Span) -> Present {
        self.scope.enter_loop();
        let mut present = std::mem::take(&mut self.scope.present);
        present.retain(|id| !self.knows(self.scope.locals[id.index()].span, Fact::ReassignedInLoop(span)));
        self.scope.present.clone_from(&present);
        present
    }

    /// With whether a `break` leaves it.
    fn finish_loop(&mut self, over: Over, body: &'a [Statement], at_entry: Present, span: Span) -> (Loop, bool) {
        let outer = std::mem::replace(&mut self.scope.body.jumps_allowed, true);
        let body = self.block(body, Want::Nothing, span);
        self.scope.body.jumps_allowed = outer;
        let ended = self.scope.leave_loop();
        for id in &at_entry {
            let local = self.scope.locals[id.index()];
            if local.reassigned.is_some_and(|assignment| span.contains(assignment)) {
                self.discover(local.span, Fact::ReassignedInLoop(span));
            }
        }
        self.scope.present = at_entry;
        (Loop { over, body, assigned: ended.assigned, first_local: ended.first_local }, ended.has_break)
    }

    pub(crate) fn for_loop(&mut self, for_loop: &'a For, span: Span) -> Expression {
        let mark = self.scope.enter_block();
        let (range, step) = match &for_loop.source.kind {
            ExpressionKind::Binary(Operator::Step, sides) => (&sides[0], Some(&sides[1])),
            _ => (&for_loop.source, None),
        };
        let (over, at_entry) = match &range.kind {
            ExpressionKind::Binary(Operator::Range, bounds) => self.over_range(for_loop, bounds, step, span),
            _ => self.over_container(for_loop, span),
        };
        let (mut repeated, _) = self.finish_loop(over, &for_loop.body, at_entry, span);
        if let Over::Container { value: Some(id), ref container, ref mut writes_through, .. } = repeated.over {
            let (is_fresh, local) = (self.is_fresh(container), self.scope.local(id));
            if is_fresh && local.is_written {
                local.provenance = Provenance::FreshElement;
            }
            let is_written = local.is_written && !is_fresh;
            // An optional has been tested as a copy, and the element could become `nil` meanwhile.
            *writes_through = is_written && (local.is_replaced || self.types.as_optional(local.ty).is_some());
            if is_written && !*writes_through {
                local.storage = Storage::Place;
            }
        }
        self.scope.leave_block(mark);
        Expression::new(Kind::Loop(Box::new(repeated)), Type::VOID, span)
    }

    /// Whether nothing but the loop can reach the container.
    fn is_fresh(&self, container: &Expression) -> bool {
        match container.kind {
            Kind::Array(_)
            | Kind::Method(Method::Keys | Method::Values, _)
            | Kind::Routine(Routine::ArraySlice, ..) => true,
            Kind::Call(id, _) => {
                let function = self.globals.units[id.index()].function();
                let is_in_prelude = |name: &&tree::Name| self.modules[name.span.file.0 as usize].is_prelude;
                function
                    .map(|one| &one.name)
                    .filter(is_in_prelude)
                    .is_some_and(|name| ["map", "filter"].contains(&&*name.text))
            }
            _ => false,
        }
    }

    fn over_range(
        &mut self,
        for_loop: &'a For,
        [from, to]: &'a [tree::Expression; 2],
        step: Option<&'a tree::Expression>,
        span: Span,
    ) -> (Over, Present) {
        let (from, to) = (self.check(from, Type::INT), self.check(to, Type::INT));
        let step = step.map(|step| self.check(step, Type::INT)).filter(|step| !matches!(step.kind, Kind::Scalar(1)));
        self.check_range(&from, &to, step.as_ref(), for_loop.source.span);
        let at_entry = self.enter_loop(span);
        if let Some(key) = &for_loop.key {
            let error =
                Diagnostic::new(Code::TypeMismatch, "a range gives one value at a time", key.span, "one name too many");
            self.report(error.help("write `for i in from..to do`"));
            self.scope.declare(key, Type::INT);
        }
        let variable = self.scope.declare(&for_loop.variable, Type::INT);
        (Over::Range { variable, from, to, step: step.map(Box::new) }, at_entry)
    }

    fn over_container(&mut self, for_loop: &'a For, span: Span) -> (Over, Present) {
        let container = self.infer(&for_loop.source);
        let (key_type, value_type) = self.loop_types(&container);
        let at_entry = self.enter_loop(span);
        let (key, value) = match &for_loop.key {
            None if self.types.is_map(container.ty) => (Some(self.scope.declare(&for_loop.variable, key_type)), None),
            key => {
                let key = key.as_ref().map(|key| self.scope.declare(key, key_type));
                let (value, atoms) = (
                    self.scope.declare(&for_loop.variable, value_type),
                    self.expected_inside(&container, Part::Value, value_type).atoms,
                );
                let local = self.scope.local(value);
                (local.provenance, local.atoms) = (Provenance::Element, atoms);
                (key, Some(value))
            }
        };
        if let Some(key) = key.filter(|_| self.types.is_map(container.ty)) {
            self.scope.local(key).atoms = self.expected_inside(&container, Part::Key, key_type).atoms;
        }
        (Over::Container { key, value, container, writes_through: false, is_followed: false }, at_entry)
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
                self.report(self.explain_value(error.help(help), container));
            }
        }
        (Type::UNKNOWN, Type::UNKNOWN)
    }
}
