//! What lies directly inside each node of the tree, for passes that treat most kinds of node alike.

use crate::tree::{Expression, ExpressionKind, Item, Pattern, Statement, StatementKind, TypeName};

#[derive(Clone, Copy, Debug)]
pub enum Node<'a> {
    Item(&'a Item),
    Statement(&'a Statement),
    Expression(&'a Expression),
    Type(&'a TypeName),
}

impl<'a> Node<'a> {
    /// The nodes directly inside it, in the order of the source.
    pub fn parts(self) -> Vec<Node<'a>> {
        let mut parts = Parts(Vec::new());
        match self {
            Node::Item(item) => parts.of_item(item),
            Node::Statement(statement) => parts.of_statement(statement),
            Node::Expression(expression) => parts.of_expression(expression),
            Node::Type(ty) => parts.types(ty.parts()),
        };
        parts.0
    }

    /// Itself and all that it holds, each node before its parts.
    pub fn descendants(self) -> impl Iterator<Item = Node<'a>> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.parts().into_iter().rev());
            Some(node)
        })
    }
}

struct Parts<'a>(Vec<Node<'a>>);

impl<'a> Parts<'a> {
    fn of_item(&mut self, item: &'a Item) -> &mut Self {
        match item {
            Item::Import(_) => self,
            Item::Function(function) => {
                function.parameters.iter().for_each(|one| _ = self.types([&one.ty]).values(&one.default));
                self.types(&function.result).block(&function.body)
            }
            Item::Extern(external) => self.types(external.parameters.iter().map(|(_, ty)| ty)).types(&external.result),
            Item::Struct(structure) => {
                structure.fields.iter().fold(self, |parts, field| parts.types([&field.ty]).values(&field.default))
            }
            Item::Enum(enumeration) => self.types(enumeration.variants.iter().flat_map(|(_, payload)| payload)),
            Item::Statement(statement) => self.block([statement]),
        }
    }

    fn of_statement(&mut self, statement: &'a Statement) -> &mut Self {
        match &statement.kind {
            StatementKind::Expression(expression) => self.values([expression]),
            StatementKind::Assign(one) => self.values([&one.target]).types(&one.annotation.ty).values([&one.value]),
            StatementKind::Unpack(targets, values) => self.values(targets).values(values),
            StatementKind::While(condition, body) => self.values([&**condition]).block(body),
            StatementKind::For(each) => self.values([&each.source]).block(&each.body),
            StatementKind::Return(results) => self.values(results),
            StatementKind::Break | StatementKind::Continue | StatementKind::Error => self,
        }
    }

    fn of_expression(&mut self, expression: &'a Expression) -> &mut Self {
        use ExpressionKind::*;
        match &expression.kind {
            Int(_) | Float(_) | Bool(_) | Atom(_) | String(_) | Variable(_) | Attribute(_) | Error => self,
            Interpolation(parts) | Array(parts) => self.values(parts),
            Formatted(hole) => self.values([&hole.0]),
            Map(entries) => self.values(entries.as_flattened()),
            Struct(ty, fields) => self.types([&**ty]).values(fields.iter().map(|(_, value)| value)),
            With(base, fields) => self.values([&**base]).values(fields.iter().map(|(_, value)| value)),
            Negate(operand) | Not(operand) | Complement(operand) | Field(operand, _) => self.values([&**operand]),
            Binary(_, sides) | Index(sides) => self.values(&**sides),
            Call(call) => self.values(&call.receiver).values(&call.arguments),
            Apply(function, arguments) => self.values([&**function]).values(arguments),
            Named(pair) | Bind(pair) => self.values([&pair.1]),
            Closure(closure) => self.types(closure.parameters.iter().flat_map(|(_, ty)| ty)).block(&closure.body),
            If(branches, otherwise) => {
                branches.iter().for_each(|(condition, body)| _ = self.values([condition]).block(body));
                self.block(otherwise.as_deref().into_iter().flatten())
            }
            Match(subject, arms) => arms.iter().fold(self.values([&**subject]), |parts, arm| {
                arm.patterns.iter().fold(parts, Parts::pattern).values(&arm.guard).block(&arm.body)
            }),
            Type(ty) => self.types([&**ty]),
        }
    }

    fn pattern(&mut self, pattern: &'a Pattern) -> &mut Self {
        match pattern {
            Pattern::Value(value) => self.values([value]),
            Pattern::Named { qualifier, .. } => self.types(qualifier),
            Pattern::Wildcard | Pattern::Error => self,
        }
    }

    fn block(&mut self, statements: impl IntoIterator<Item = &'a Statement>) -> &mut Self {
        self.0.extend(statements.into_iter().map(Node::Statement));
        self
    }

    fn values(&mut self, expressions: impl IntoIterator<Item = &'a Expression>) -> &mut Self {
        self.0.extend(expressions.into_iter().map(Node::Expression));
        self
    }

    fn types(&mut self, types: impl IntoIterator<Item = &'a TypeName>) -> &mut Self {
        self.0.extend(types.into_iter().map(Node::Type));
        self
    }
}
