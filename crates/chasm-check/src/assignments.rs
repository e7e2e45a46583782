//! Assignments, which also declare variables.

use chasm_syntax::tree::{self, Annotation, Assignment, ExpressionKind, Operator};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{Role, Type, TypeKind};

use crate::Checker;
use crate::conversions::{Origin, float_locals};
use crate::inference::Fact;
use crate::lifetimes::Life;
use crate::spelling::counted;
use crate::statements::Want;
use crate::typed::{Expression, Kind, LocalId, Provenance};

/// A value in a local without a name.
#[derive(Clone, Copy)]
pub struct Held(LocalId, Type, Span);

impl Held {
    pub fn read(self) -> Expression {
        Expression::new(Kind::Local(self.0), self.1, self.2)
    }
}

impl<'a> Checker<'a> {
    pub(crate) fn assignment(&mut self, assignment: &'a Assignment, span: Span) -> Expression {
        if let Some(operator) = assignment.operator {
            return self.update(assignment, operator, span);
        }
        if let Some(name) = self.new_variable(&assignment.target) {
            return self.declaration(name, assignment);
        }
        let target = self.target(&assignment.target);
        let target = self.as_declared(target);
        self.check_annotation(&target, &assignment.annotation);
        let value = self.expression(&assignment.value, Want::Type(self.expected_by(&target)));
        self.store(target, value, span)
    }

    pub(crate) fn declaration(&mut self, name: &'a str, declaration: &'a Assignment) -> Expression {
        let (annotation, span) = (&declaration.annotation, declaration.target.span);
        let (Some(written), ExpressionKind::Closure(_)) = (&annotation.ty, &declaration.value.kind) else {
            let value = self.first_value(declaration);
            return self.declare_variable(name, span, annotation, value);
        };
        // With its type written out, a closure can call itself through its variable.
        let (ty, id) = (self.value_type(written), self.scope.next_local());
        let zero = self.zero(ty, span);
        let (first, value) = (self.declare_variable(name, span, annotation, zero), self.first_value(declaration));
        let target = Expression::new(Kind::Local(id), ty, span);
        if !self.scope.locals[id.index()].is_used {
            return Expression::assign(target, value);
        }
        self.store(target, value, span).after(vec![first])
    }

    /// Adds the statement that keeps a value for later.
    pub(crate) fn hold(&mut self, value: Expression, statements: &mut Vec<Expression>) -> Held {
        let held = Held(self.scope.next_local(), value.ty, value.span);
        statements.push(self.declare_variable("", value.span, &Annotation::default(), value));
        held
    }

    /// The value of a declaration, fitted to its annotation.
    pub(crate) fn first_value(&mut self, declaration: &'a Assignment) -> Expression {
        match &declaration.annotation.ty {
            Some(written) => {
                let expected = self.declared(written, "the declared type");
                self.check(&declaration.value, expected)
            }
            None => self.infer(&declaration.value),
        }
    }

    fn new_variable(&self, target: &'a tree::Expression) -> Option<&'a str> {
        match &target.kind {
            ExpressionKind::Variable(name) if self.is_cursor(name) => None,
            ExpressionKind::Variable(name) if name == "_" || self.scope.find(name).is_none() => Some(name),
            _ => None,
        }
    }

    pub(crate) fn declare_variable(
        &mut self,
        name: &'a str,
        span: Span,
        annotation: &Annotation,
        mut value: Expression,
    ) -> Expression {
        if !name.is_empty() && self.knows(span, Fact::Widened) {
            value = self.coerce(value, Type::FLOAT);
        }
        let ty = match &annotation.ty {
            _ if self.is_damaged(span) => Type::UNKNOWN,
            Some(written) => self.value_type(written),
            None if value.ty == Type::NEVER => Type::UNKNOWN,
            None => value.ty,
        };
        let annotated = annotation.lifetime.map(|(lifetime, last)| Life { lifetime, cause: span.to(last) });
        let life = annotated.or_else(|| self.life(&value));
        // An int that is declared as one divides as one.
        let origin = if annotation.ty.is_some() && ty == Type::INT { Origin::Plain } else { self.origin(&value) };
        let atoms =
            annotation.ty.as_ref().map_or_else(|| self.expected_by(&value).atoms, |written| self.atoms_in(written));
        let id = self.scope.declare_at(name, span, ty);
        if matches!(origin, Origin::Rounded | Origin::Copied) {
            self.scope
                .whole_from
                .insert(id, float_locals(&mut value, self.builtins).into_iter().map(|source| source.0).collect());
        }
        let local = self.scope.local(id);
        (local.life, local.origin, local.atoms, local.first_value) = (life, origin, atoms, Some(value.span));
        if matches!(value.kind, Kind::Record(..)) {
            local.provenance = Provenance::New;
        }
        Expression::assign(Expression::new(Kind::Local(id), ty, span), value)
    }

    /// Checks the left side of an assignment to something that exists.
    fn target(&mut self, written: &'a tree::Expression) -> Expression {
        let target = match &written.kind {
            ExpressionKind::Variable(name) if !self.is_cursor(name) => self.read_variable(name, written.span),
            _ => self.expression(written, Want::Any),
        };
        let (message, help) = match &target.root().kind {
            Kind::Local(_)
            | Kind::Attribute(_)
            | Kind::Element(_)
            | Kind::Entry(_)
            | Kind::Instance(_)
            | Kind::Error => return target,
            Kind::Builtin(id, _) if self.builtins[id.index()].role == Some(Role::TextByte) => {
                ("strings cannot be changed", "make a new one with `slice` and `+`, or use a `strbuild`")
            }
            _ => ("this is a value, not a place", "assign to a variable or attribute, or to a field or element of one"),
        };
        self.fail(Diagnostic::new(Code::NotAssignable, "cannot assign to this", target.span, message).help(help))
    }

    /// A repeated annotation has to agree with the declaration, except that a local may take a new lifetime.
    fn check_annotation(&mut self, target: &Expression, annotation: &Annotation) {
        if let Some(written) = &annotation.ty {
            let ty = self.value_type(written);
            if !self.unify(ty, target.ty, written.span) {
                let error = self.mismatch(ty, written.span, self.expected_by(target));
                self.report(error.help("a variable keeps its type; use another name"));
            }
        }
        match (annotation.lifetime, &target.kind) {
            (Some((lifetime, span)), Kind::Local(id)) => {
                self.scope.local(*id).life = Some(Life { lifetime, cause: target.span.to(span) })
            }
            (Some((lifetime, span)), Kind::Attribute(id))
                if lifetime != self.globals.attributes[id.index()].settled.lifetime =>
            {
                let attribute = self.globals.attribute(*id);
                let error = Diagnostic::new(
                    Code::DefinedTwice,
                    format!("`{}` already has a lifetime", attribute.name),
                    span,
                    "another one",
                );
                self.report(
                    error
                        .label(attribute.span, format!("declared {} here", attribute.lifetime.name()))
                        .help("remove this annotation"),
                );
            }
            _ => {}
        }
    }

    fn store(&mut self, target: Expression, value: Expression, span: Span) -> Expression {
        let value = self.fit_to_target(&target, value);
        if let Kind::Attribute(id) = target.kind {
            self.check_lifetime(id, &value);
        }
        let ty = if value.ty == Type::NEVER { Type::NEVER } else { Type::VOID };
        Expression::new(Kind::Assign(Box::new([target, value])), ty, span)
    }

    fn fit_to_target(&mut self, target: &Expression, value: Expression) -> Expression {
        if let Kind::Local(id) = target.root().kind {
            let local = self.scope.locals[id.index()];
            if matches!(target.kind, Kind::Local(_)) && self.widens(local.origin, &value) {
                self.discover(local.span, Fact::Widened);
            }
            self.note_write(id, target, false);
        }
        self.coerce(value, self.expected_by(target))
    }

    /// For an assignment to a local or to a part of it, or a ref to either.
    pub(crate) fn note_write(&mut self, id: LocalId, place: &Expression, is_ref: bool) {
        self.scope.note_assignment(id);
        let (is_whole, local) = (matches!(place.kind, Kind::Local(_)), self.scope.local(id));
        *if is_whole && !is_ref { &mut local.is_replaced } else { &mut local.is_written } = true;
        if is_whole {
            local.reassigned = Some(place.span);
            let (span, ty) = (local.span, local.ty);
            self.scope.present.retain(|&other| other != id);
            if self.scope.is_captured_here(id) && self.types.as_optional(ty).is_some() {
                self.discover(span, Fact::AssignedByClosure);
            }
        }
    }

    fn update(&mut self, assignment: &'a Assignment, operator: Operator, span: Span) -> Expression {
        let target = self.target(&assignment.target);
        let mut operand = self.infer(&assignment.value);
        if target.ty == Type::INT && self.can_narrow(&operand) {
            operand = self.coerce(operand, Type::INT);
        }
        // `x /= 2` is `x = x / 2`, and how that divides depends on where the local came from.
        let current = if let Kind::Local(id) = target.kind { Kind::Local(id) } else { Kind::Current };
        let value = self.arithmetic(operator, Expression::new(current, target.ty, target.span), operand, span);
        let value = self.fit_to_target(&target, value);
        Expression::new(Kind::Update(Box::new([target, value])), Type::VOID, span)
    }

    /// `a, b = b, a` and `a, b = f()`: all the values are held, and then assigned in order.
    pub(crate) fn unpack(
        &mut self,
        targets: &'a [tree::Expression],
        values: &'a [tree::Expression],
        span: Span,
    ) -> Expression {
        let mut statements = Vec::new();
        let mut parts = match values {
            [only] => self.results(only, targets.len(), &mut statements),
            _ => values
                .iter()
                .zip(targets.iter().cycle())
                .map(|(value, target)| self.held_for(target, value, &mut statements))
                .collect(),
        };
        if parts.len() != targets.len() {
            let (title, all) = (format!("expected {}", counted(targets.len(), "value")), values[0].span.to(span));
            self.report(Diagnostic::new(Code::TypeMismatch, title, all, format!("here are {}", parts.len())));
            parts = targets.iter().map(|_| (Expression::error(span), None)).collect();
        }
        for (target, (part, life)) in targets.iter().zip(parts) {
            statements.push(match self.new_variable(target) {
                Some(name) => {
                    let (id, declaration) = (
                        self.scope.next_local(),
                        self.declare_variable(name, target.span, &Annotation::default(), part),
                    );
                    self.scope.local(id).life = life;
                    declaration
                }
                None => {
                    let target = self.target(target);
                    self.store(self.as_declared(target), part, span)
                }
            });
        }
        Expression::new(Kind::Block(statements), Type::VOID, span)
    }

    /// A variable that exists guides its value.
    fn held_for(
        &mut self,
        target: &tree::Expression,
        value: &'a tree::Expression,
        statements: &mut Vec<Expression>,
    ) -> (Expression, Option<Life>) {
        let guide = match &target.kind {
            ExpressionKind::Variable(name) => self.scope.find(name).map(|id| self.scope.locals[id.index()].ty),
            ExpressionKind::Attribute(name) => self.find_attribute(name).map(|id| self.globals.attribute(id).ty),
            _ => None,
        };
        let value =
            self.expression(value, guide.filter(|&ty| ty > Type::STRING).map_or(Want::Any, |ty| Want::Type(ty.into())));
        let value = self.single(value);
        let life = self.life(&value);
        (if matches!(value.kind, Kind::Scalar(_)) { value } else { self.hold(value, statements).read() }, life)
    }

    /// The parts of what one call gives.
    fn results(
        &mut self,
        value: &'a tree::Expression,
        count: usize,
        statements: &mut Vec<Expression>,
    ) -> Vec<(Expression, Option<Life>)> {
        let mut value = self.expression(value, Want::Any);
        let parts = match self.types.kind(value.ty) {
            TypeKind::Tuple(parts) if parts.len() == count => parts.clone(),
            // A builtin's record is also its several results.
            &TypeKind::Struct(index)
                if self.definition_span(value.ty).is_none() && self.types.structs[index].fields.len() == count =>
            {
                self.types.structs[index].fields.iter().map(|field| field.ty).collect()
            }
            kind => {
                let given =
                    if let TypeKind::Tuple(parts) = kind { parts.len() } else { usize::from(value.ty != Type::VOID) };
                if !self.is_vague(value.ty) {
                    let title = format!("expected {}", counted(count, "value"));
                    self.report(Diagnostic::new(Code::TypeMismatch, title, value.span, format!("this gives {given}")));
                }
                value = Expression::error(value.span);
                vec![Type::UNKNOWN; count]
            }
        };
        let (life, results) = (self.life(&value), self.hold(value, statements));
        let offsets = self.types.first_slots(parts.iter().copied());
        offsets
            .into_iter()
            .zip(parts)
            .map(|(offset, part)| (results.read().wrap(|all| Kind::Field(all, offset), part), life))
            .collect()
    }
}
