//! What only the tree can tell about a token: that it starts a statement, an arm, a field or a type.

use std::collections::HashMap;

use chasm_syntax::tree::{Expression, ExpressionKind, Item, StatementKind};
use chasm_syntax::{Node, Span};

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
        items.iter().flat_map(|item| Node::Item(item).descendants()).for_each(|node| roles.node(node));
        roles
    }

    pub fn at(&self, span: Span) -> Option<Role> {
        self.0.get(&span.start).copied()
    }

    /// The outermost node that starts at a token decides.
    fn mark(&mut self, span: Span, role: Role) {
        self.0.entry(span.start).or_insert(role);
    }

    fn node(&mut self, node: Node) {
        match node {
            Node::Item(Item::Struct(structure)) => {
                structure.fields.iter().for_each(|field| self.mark(field.name.span, Role::Field));
            }
            Node::Item(Item::Enum(enumeration)) => {
                enumeration.variants.iter().for_each(|(name, _)| self.mark(name.span, Role::Statement));
            }
            Node::Item(Item::Statement(statement)) => {
                if let StatementKind::Assign(assignment) = &statement.kind
                    && matches!(assignment.target.kind, ExpressionKind::Attribute(_))
                    && assignment.operator.is_none()
                {
                    self.mark(statement.span, Role::Attribute);
                }
            }
            Node::Statement(statement) => self.mark(statement.span, Role::Statement),
            Node::Expression(Expression { kind: ExpressionKind::Match(_, arms), .. }) => {
                arms.iter().for_each(|arm| self.mark(arm.span, Role::Arm));
            }
            Node::Type(ty) => self.mark(ty.span, Role::Type(ty.span.end)),
            Node::Item(_) | Node::Expression(_) => {}
        }
    }
}
