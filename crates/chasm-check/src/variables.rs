//! A top level whose variables outlive it, as the REPL's do.
//!
//! Each is a local, so that loops are as fast as in a file, and every assignment is mirrored in an attribute without an
//! `@`, so that a fault or an interrupt loses nothing. One that a closure captures lives in an instance, which the
//! attribute holds, since a later line may assign it.

use chasm_syntax::Span;
use chasm_syntax::tree::{self, ExpressionKind, Lifetime, Statement, StatementKind};
use chasm_types::{Purpose, Type, TypeKind};

use crate::Checker;
use crate::conversions::Origin;
use crate::declarations::Attribute;
use crate::inference::Fact;
use crate::statements::Want;
use crate::typed::{self, AttributeId, Expression, Kind, LocalId, Mirror, Storage};

impl<'a> Checker<'a> {
    pub(crate) fn lasting_top_level(&mut self) -> Vec<Expression> {
        // It may have been checked before, while a type was still open.
        let progress = *self.globals.progress.get_or_insert(AttributeId::new(self.globals.attributes.len()));
        self.globals.attributes.truncate(progress.index());
        self.globals.result = None;
        self.hidden_attribute("", Span::default(), Type::INT);
        let (loads, mut body) = (self.declare_old_variables(), Vec::new());
        for index in 0..self.globals.top_level.len() {
            let statement = self.enter_top_level_statement(index);
            let (mark, is_last) = (self.scope.enter_block(), index + 1 == self.globals.top_level.len());
            let is_own = self.names.home(self.scope.module) == 0;
            body.push(if is_own { self.lasting_statement(statement, is_last) } else { self.statement(statement) });
            let declared = self.scope.declared_since(mark).filter(|(name, _)| is_own && !["", "_"].contains(name));
            declared.collect::<Vec<_>>().into_iter().for_each(|(_, local)| self.mirror(local));
            let count = Expression::int(self.globals.attributes.len() as i64, statement.span);
            body.push(assign(Kind::Attribute(progress), count));
        }
        self.scope.mirrors.sort_by_key(|mirror| mirror.local);
        for Mirror { local, attribute, .. } in self.scope.mirrors.clone() {
            let local = self.scope.locals[local.index()];
            let is_plain = local.reassigned.is_some() && !matches!(local.origin, Origin::Limited | Origin::Measured);
            let settled = &mut self.globals.attributes[attribute.index()].settled;
            (settled.origin, settled.atoms) = (if is_plain { Origin::Plain } else { local.origin }, local.atoms);
            if local.is_captured && local.storage == Storage::Value {
                self.discover(local.span, Fact::Shared);
            }
        }
        let is_needed = |(id, _): &(LocalId, _)| {
            self.scope.locals[id.index()].is_used || self.scope.locals[id.index()].storage != Storage::Value
        };
        loads.into_iter().filter(is_needed).map(|(id, value)| assign(Kind::Local(id), value)).chain(body).collect()
    }

    fn mirror(&mut self, id: LocalId) {
        let local = self.scope.locals[id.index()];
        if self.knows(local.span, Fact::Shared) {
            self.scope.local(id).storage =
                Storage::Shared(self.types.intern(TypeKind::Instance(Purpose::Variable, local.ty)));
        }
        let attribute =
            self.hidden_attribute(local.name, local.span, self.scope.locals[id.index()].finished().stored_type());
        self.scope.mirrors.push(Mirror { local: id, attribute, is_shared_already: false });
    }

    fn hidden_attribute(&mut self, name: &'a str, span: Span, ty: Type) -> AttributeId {
        let settled = typed::Attribute::new(name, span, ty, Lifetime::Persistent);
        self.globals.attributes.push(Attribute { name, declaration: None, is_settled: true, settled });
        AttributeId::new(self.globals.attributes.len() - 1)
    }

    /// Gives the value that each starts from, unless it is shared already.
    fn declare_old_variables(&mut self) -> Vec<(LocalId, Expression)> {
        let mut loads = Vec::new();
        for attribute in (0..self.globals.attributes.len()).map(AttributeId::new) {
            let Attribute { name, ref settled, .. } = self.globals.attributes[attribute.index()];
            if !settled.is_variable() {
                continue;
            }
            let (stored, span, origin, atoms) = (settled.ty, settled.span, settled.origin, settled.atoms);
            let value = self.variable_in(attribute, span);
            let (id, is_shared_already) = (self.scope.declare_at(name, span, value.ty), value.ty != stored);
            let local = self.scope.local(id);
            (local.origin, local.atoms, local.storage) =
                (origin, atoms, if is_shared_already { Storage::Shared(stored) } else { Storage::Value });
            if !is_shared_already && self.knows(span, Fact::Shared) {
                self.mirror(id);
            } else {
                self.scope.mirrors.push(Mirror { local: id, attribute, is_shared_already });
            }
            loads.extend((!is_shared_already).then_some((id, value)));
        }
        loads
    }

    fn variable_in(&self, attribute: AttributeId, span: Span) -> Expression {
        let stored = Expression::new(Kind::Attribute(attribute), self.globals.attribute(attribute).ty, span);
        if let TypeKind::Instance(Purpose::Variable, _) = self.types.kind(stored.ty) {
            self.fields_of(stored)
        } else {
            stored
        }
    }

    /// A variable may be declared again with another type, and the last expression's value is kept.
    fn lasting_statement(&mut self, statement: &'a Statement, is_last: bool) -> Expression {
        match &statement.kind {
            StatementKind::Assign(assignment) => {
                let (tree::Expression { kind: ExpressionKind::Variable(name), .. }, None) =
                    (&assignment.target, assignment.operator)
                else {
                    return self.statement(statement);
                };
                self.attempt(|this| this.statement(statement)).unwrap_or_else(|| self.declaration(name, assignment))
            }
            StatementKind::Expression(value) if is_last => match self.attempt(|this| this.expression(value, Want::Any))
            {
                Some(value) if matches!(value.ty, Type::VOID | Type::NEVER) => value,
                Some(value) => {
                    let result = self.hidden_attribute("", value.span, value.ty);
                    self.globals.result = Some(result);
                    assign(Kind::Attribute(result), value)
                }
                // As a statement, a function's name would only be told that it is no variable.
                None if matches!(value.kind, ExpressionKind::Variable(_)) => self.expression(value, Want::Any),
                None => self.statement(statement),
            },
            _ => self.statement(statement),
        }
    }

    /// `None`, with nothing reported, if the check finds an error.
    fn attempt(&mut self, check: impl FnOnce(&mut Self) -> Expression) -> Option<Expression> {
        let (reported, unknown_names) = (self.diagnostics.len(), self.scope.unknown_names.clone());
        let (mark, narrowed) = (self.scope.enter_block(), self.scope.narrowed.len());
        let checked = check(self);
        if self.diagnostics[reported..].iter().all(|diagnostic| diagnostic.severity() != chasm_syntax::Severity::Error)
        {
            return Some(checked);
        }
        self.diagnostics.truncate(reported);
        self.scope.narrowed.truncate(narrowed);
        self.scope.leave_block(mark);
        self.scope.unknown_names = unknown_names;
        None
    }

    /// For an initialiser that runs once, a variable from an earlier line.
    pub(crate) fn old_variable(&mut self, name: &str, span: Span) -> Option<Expression> {
        self.scope.body.initialising.filter(|id| self.globals.attribute(*id).lifetime != Lifetime::Frame)?;
        let is_it = |attribute: &Attribute| attribute.name == name && attribute.settled.inherited.is_some();
        let index = self.globals.attributes.iter().position(is_it)?;
        self.note(span, |this| this.attribute_symbol(AttributeId::new(index)));
        Some(self.variable_in(AttributeId::new(index), span))
    }
}

fn assign(target: Kind, value: Expression) -> Expression {
    let (target, span) = (Expression::new(target, value.ty, value.span), value.span);
    Expression::new(Kind::Assign(Box::new([target, value])), Type::VOID, span)
}
