//! A top level whose variables outlive it, as the REPL's do.
//!
//! Each is a local, so that loops are as fast as in a file, and every assignment is mirrored in an attribute without an
//! `@`, so that a fault or an interrupt loses nothing.

use chasm_syntax::Span;
use chasm_syntax::tree::{self, ExpressionKind, Lifetime, Statement, StatementKind};
use chasm_types::Type;

use crate::Checker;
use crate::declarations::Attribute;
use crate::inference::Origin;
use crate::statements::Want;
use crate::typed::{self, AttributeId, Expression, Kind, LocalId};

impl<'a> Checker<'a> {
    pub(crate) fn lasting_top_level(&mut self) -> Vec<Expression> {
        // It may have been checked before, while a type was still open.
        let progress = *self.globals.progress.get_or_insert(AttributeId::new(self.globals.attributes.len()));
        self.globals.attributes.truncate(progress.index());
        self.globals.result = None;
        self.hidden_attribute("", Span::default(), Type::INT);
        let old = self.declare_old_variables();
        let mut body = Vec::new();
        for index in 0..self.globals.top_level.len() {
            let (module, statement) = self.globals.top_level[index];
            self.scope.module = module;
            let (mark, is_last) = (self.scope.enter_block(), index + 1 == self.globals.top_level.len());
            body.push(self.lasting_statement(statement, is_last));
            for local in
                self.scope.declared_since(mark).filter(|(name, _)| !["", "_"].contains(name)).collect::<Vec<_>>()
            {
                let declared = self.scope.locals[local.1.index()];
                let attribute = self.hidden_attribute(local.0, declared.span, declared.ty);
                self.scope.mirrors.push((local.1, attribute));
            }
            let count = Expression::int(self.globals.attributes.len() as i64, statement.span);
            body.push(assign(Kind::Attribute(progress), count));
        }
        let mut loads = Vec::new();
        for (position, &(id, attribute)) in self.scope.mirrors.iter().enumerate() {
            let local = self.scope.locals[id.index()];
            let is_plain = local.reassigned.is_some() && !matches!(local.origin, Origin::Limited | Origin::Measured);
            self.globals.attributes[attribute.index()].settled.origin =
                if is_plain { Origin::Plain } else { local.origin };
            if position < old && local.is_used {
                loads.push(assign(Kind::Local(id), Expression::new(Kind::Attribute(attribute), local.ty, local.span)));
            }
        }
        loads.extend(body);
        loads
    }

    fn hidden_attribute(&mut self, name: &'a str, span: Span, ty: Type) -> AttributeId {
        let settled = typed::Attribute::new(name, span, ty, Lifetime::Persistent);
        self.globals.attributes.push(Attribute { name, declaration: None, is_settled: true, settled });
        AttributeId::new(self.globals.attributes.len() - 1)
    }

    /// Says how many there are.
    fn declare_old_variables(&mut self) -> usize {
        for (index, attribute) in
            self.globals.attributes.iter().enumerate().filter(|(_, one)| one.settled.is_variable())
        {
            let local: LocalId = self.scope.declare_at(attribute.name, attribute.settled.span, attribute.settled.ty);
            self.scope.local(local).origin = attribute.settled.origin;
            self.scope.mirrors.push((local, AttributeId::new(index)));
        }
        self.scope.mirrors.len()
    }

    /// A variable may be declared again with another type, and the last expression's value is kept.
    fn lasting_statement(&mut self, statement: &'a Statement, is_last: bool) -> Expression {
        match &statement.kind {
            StatementKind::Assign(assignment) => {
                let (tree::Expression { kind: ExpressionKind::Variable(name), span }, None) =
                    (&assignment.target, assignment.operator)
                else {
                    return self.statement(statement);
                };
                self.attempt(|this| this.statement(statement)).unwrap_or_else(|| {
                    let value = self.first_value(assignment);
                    self.declare_variable(name, *span, &assignment.annotation, value)
                })
            }
            StatementKind::Expression(value) if is_last => match self.attempt(|this| this.expression(value, Want::Any))
            {
                Some(value) if matches!(value.ty, Type::VOID | Type::NEVER) => value,
                Some(value) => {
                    let result = self.hidden_attribute("", value.span, value.ty);
                    self.globals.result = Some(result);
                    assign(Kind::Attribute(result), value)
                }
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
        self.scope.initialising.filter(|id| self.globals.attribute(*id).lifetime != Lifetime::Frame)?;
        let is_it = |attribute: &Attribute| attribute.name == name && attribute.settled.inherited.is_some();
        let index = self.globals.attributes.iter().position(is_it)?;
        self.note(span, |this| this.attribute_symbol(AttributeId::new(index)));
        Some(Expression::new(Kind::Attribute(AttributeId::new(index)), self.globals.attributes[index].settled.ty, span))
    }
}

fn assign(target: Kind, value: Expression) -> Expression {
    let (target, span) = (Expression::new(target, value.ty, value.span), value.span);
    Expression::new(Kind::Assign(Box::new([target, value])), Type::VOID, span)
}
