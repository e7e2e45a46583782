//! Assignments, which also declare variables.

use chasm_syntax::tree::{self, Annotation, Assignment, ExpressionKind, Operator};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{Role, Type, TypeKind};

use crate::Checker;
use crate::inference::{Expected, Origin};
use crate::lifetimes::Life;
use crate::spelling::{counted, did_you_mean};
use crate::statements::Want;
use crate::typed::{Expression, Kind, LocalId};

impl<'a> Checker<'a> {
    pub(crate) fn assignment(&mut self, assignment: &'a Assignment, span: Span) -> Expression {
        if let Some(operator) = assignment.operator {
            return self.update(assignment, operator, span);
        }
        if let Some(name) = self.new_variable(&assignment.target) {
            let value = self.first_value(assignment);
            return self.declare_variable(name, assignment.target.span, &assignment.annotation, value);
        }
        let target = self.target(&assignment.target);
        self.check_annotation(&target, &assignment.annotation);
        let value = self.expression(&assignment.value, Want::Type(self.expected_by(&target)));
        self.store(target, value, span)
    }

    /// The value of a declaration, fitted to its annotation.
    pub(crate) fn first_value(&mut self, declaration: &'a Assignment) -> Expression {
        match &declaration.annotation.ty {
            Some(written) => {
                let expected = Expected::because(self.value_type(written), written.span, "the declared type");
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
        if self.inference.widened.contains(&span) {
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
        let id = self.scope.declare_at(name, span, ty);
        let local = self.scope.local(id);
        (local.life, local.origin, local.first_value) = (life, origin, Some(value.span));
        local.copy_of = if let Kind::Local(source) = value.kind { Some(source) } else { None };
        let (whole, result) = (span.to(value.span), if value.ty == Type::NEVER { Type::NEVER } else { Type::VOID });
        Expression::new(Kind::Assign(Box::new([Expression::new(Kind::Local(id), ty, span), value])), result, whole)
    }

    /// Checks the left side of an assignment to something that exists.
    fn target(&mut self, written: &'a tree::Expression) -> Expression {
        let target = self.expression(written, Want::Any);
        let (message, help) = match &target.root().kind {
            Kind::Local(id) => {
                self.scope.note_assignment(*id);
                return target;
            }
            Kind::Attribute(_) | Kind::Element(_) | Kind::Entry(_) | Kind::Error => return target,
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
        if let Kind::Local(id) = target.kind {
            self.note_reassignment(id, target.span, &value);
        }
        self.coerce(value, self.expected_by(target))
    }

    /// Warns of `score = 1` where `@score = 1` was meant.
    pub(crate) fn check_forgotten_signs(&mut self) {
        for index in 0..self.scope.locals.len() {
            let local = self.scope.locals[index];
            // A variable that outlives the top level may be read later.
            if self.scope.mirrors.is_empty()
                && !local.is_used
                && local.first_value.is_some()
                && let Some(id) = self.find_attribute(&format!("@{}", local.name))
            {
                let (title, message) = ("this assignment changes nothing", "a new variable, which is never read");
                let warning = Diagnostic::new(Code::LostAssignment, title, local.span, message)
                    .label(self.globals.attributes[id.index()].settled.span, "the attribute of that name");
                self.report(warning.help(did_you_mean("", &format!("@{}", local.name))));
            }
        }
    }

    fn note_reassignment(&mut self, id: LocalId, span: Span, value: &Expression) {
        let (loops, widens) = (self.scope.loops.len(), self.widens(self.scope.locals[id.index()].origin, value));
        let local = self.scope.local(id);
        (local.reassigned, local.unread) = (Some(span), Some((span, loops)));
        if widens && self.inference.widened.insert(local.span) {
            self.inference.discoveries += 1;
            self.scope.is_provisional = true;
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

    /// `a, b = f()` keeps the results in a hidden local, and assigns its parts in order.
    pub(crate) fn unpack(
        &mut self,
        targets: &'a [tree::Expression],
        value: &'a tree::Expression,
        span: Span,
    ) -> Expression {
        let mut value = self.expression(value, Want::Any);
        let parts = match self.types.kind(value.ty) {
            TypeKind::Tuple(parts) if parts.len() == targets.len() => parts.clone(),
            // A builtin's record is also its several results.
            &TypeKind::Struct(index)
                if self.definition_span(value.ty).is_none()
                    && self.types.structs[index].fields.len() == targets.len() =>
            {
                self.types.structs[index].fields.iter().map(|field| field.ty).collect()
            }
            kind => {
                let count =
                    if let TypeKind::Tuple(parts) = kind { parts.len() } else { usize::from(value.ty != Type::VOID) };
                if !self.is_vague(value.ty) {
                    let title = format!("expected {}", counted(targets.len(), "value"));
                    self.report(Diagnostic::new(Code::TypeMismatch, title, value.span, format!("this gives {count}")));
                }
                value = Expression::error(value.span);
                vec![Type::UNKNOWN; targets.len()]
            }
        };
        let (ty, value_span, life) = (value.ty, value.span, self.life(&value));
        let (results, results_id) =
            (self.declare_variable("", value_span, &Annotation::default(), value), self.scope.locals.len() - 1);
        let mut statements = vec![results];
        let mut offset = 0;
        for (target, part) in targets.iter().zip(parts) {
            let results = Expression::new(Kind::Local(LocalId::new(results_id)), ty, value_span);
            let part_value = results.wrap(|results| Kind::Field(results, offset), part);
            offset += self.types.size(part);
            statements.push(match self.new_variable(target) {
                Some(name) => {
                    let declaration = self.declare_variable(name, target.span, &Annotation::default(), part_value);
                    self.scope.local(LocalId::new(self.scope.locals.len() - 1)).life = life;
                    declaration
                }
                None => {
                    let target = self.target(target);
                    self.store(target, part_value, span)
                }
            });
        }
        Expression::new(Kind::Block(statements), Type::VOID, span)
    }
}
