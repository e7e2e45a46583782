//! What only the tree can tell about a token: that it starts a statement, an arm, a field or a type.

use std::collections::HashMap;

use chasm_syntax::Span;
use chasm_syntax::tree::{Expression, ExpressionKind, Item, Statement, StatementKind, TypeName};

/// What a token starts.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Also a definition, or an enum's variant.
    Statement,
    /// A top-level `@name = value`.
    Attribute,
    Field,
    Arm,
    /// With the place where it ends.
    Type(u32),
}

/// By where the token starts.
#[derive(Default)]
pub struct Roles(HashMap<u32, Role>);

impl Roles {
    pub fn of(items: &[Item]) -> Roles {
        let mut roles = Roles::default();
        items.iter().for_each(|item| roles.item(item));
        roles
    }

    pub fn at(&self, span: Span) -> Option<Role> {
        self.0.get(&span.start).copied()
    }

    fn mark(&mut self, span: Span, role: Role) {
        self.0.insert(span.start, role);
    }

    fn item(&mut self, item: &Item) {
        match item {
            Item::Import(_) => {}
            Item::Function(function) => {
                self.types(function.parameters.iter().map(|one| &one.ty).chain(&function.result));
                self.expressions(function.parameters.iter().flat_map(|one| &one.default));
                self.block(&function.body);
            }
            Item::Extern(external) => self.types(external.parameters.iter().map(|(_, ty)| ty).chain(&external.result)),
            Item::Struct(structure) => {
                for field in &structure.fields {
                    self.mark(field.name.span, Role::Field);
                    self.types([&field.ty]);
                    self.expressions(&field.default);
                }
            }
            Item::Enum(enumeration) => {
                for (name, payload) in &enumeration.variants {
                    self.mark(name.span, Role::Statement);
                    self.types(payload);
                }
            }
            Item::Statement(statement) => {
                self.statement(statement);
                if let StatementKind::Assign(assignment) = &statement.kind
                    && matches!(assignment.target.kind, ExpressionKind::Attribute(_))
                    && assignment.operator.is_none()
                {
                    self.mark(statement.span, Role::Attribute);
                }
            }
        }
    }

    fn types<'a>(&mut self, types: impl IntoIterator<Item = &'a TypeName>) {
        types.into_iter().for_each(|ty| self.mark(ty.span, Role::Type(ty.span.end)));
    }

    fn block(&mut self, block: &[Statement]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        self.mark(statement.span, Role::Statement);
        match &statement.kind {
            StatementKind::Expression(expression) => self.expression(expression),
            StatementKind::Assign(assignment) => {
                self.types(&assignment.annotation.ty);
                self.expressions([&assignment.target, &assignment.value]);
            }
            StatementKind::Unpack(targets, values) => self.expressions(targets.iter().chain(values)),
            StatementKind::While(condition, body) => {
                self.expression(condition);
                self.block(body);
            }
            StatementKind::For(for_loop) => {
                self.expression(&for_loop.source);
                self.block(&for_loop.body);
            }
            StatementKind::Return(results) => self.expressions(results),
            StatementKind::Break | StatementKind::Continue | StatementKind::Error => {}
        }
    }

    fn expressions<'a>(&mut self, expressions: impl IntoIterator<Item = &'a Expression>) {
        expressions.into_iter().for_each(|expression| self.expression(expression));
    }

    fn expression(&mut self, expression: &Expression) {
        use ExpressionKind::*;
        match &expression.kind {
            // A string is copied as it is, holes and all.
            Int(_) | Float(_) | Bool(_) | Atom(_) | String(_) | Interpolation(_) => {}
            Formatted(_) | Variable(_) | Attribute(_) | Error => {}
            Map(entries) => self.expressions(entries.as_flattened()),
            Apply(function, arguments) => self.expressions(arguments.iter().chain([&**function])),
            Named(pair) | Bind(pair) => self.expression(&pair.1),
            Closure(closure) => {
                self.types(closure.parameters.iter().flat_map(|(_, ty)| ty));
                self.block(&closure.body);
            }
            Array(elements) => self.expressions(elements),
            Struct(_, fields) => self.expressions(fields.iter().map(|(_, value)| value)),
            With(base, fields) => self.expressions(fields.iter().map(|(_, value)| value).chain([&**base])),
            Negate(operand) | Not(operand) | Complement(operand) | Field(operand, _) => self.expression(operand),
            Binary(_, sides) | Index(sides) => self.expressions(&**sides),
            Call(call) => self.expressions(call.receiver.iter().chain(&call.arguments)),
            If(branches, otherwise) => {
                for (condition, body) in branches {
                    self.expression(condition);
                    self.block(body);
                }
                otherwise.iter().for_each(|body| self.block(body));
            }
            Match(subject, arms) => {
                self.expression(subject);
                for arm in arms {
                    self.mark(arm.span, Role::Arm);
                    self.expressions(&arm.guard);
                    self.block(&arm.body);
                }
            }
            Type(ty) => self.types([&**ty]),
        }
    }
}
