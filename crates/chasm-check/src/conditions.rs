//! `if`, `and` and `or`, and optionals: a test against `nil` lets the code that it leads to use the value.

use chasm_syntax::tree::{self, Block, ExpressionKind, Name, Operator};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::Type;

use crate::Checker;
use crate::conversions::Expected;
use crate::inference::Fact;
use crate::statements::Want;
use crate::typed::{Expression, Kind, LocalId, Storage};

/// The optional locals that are known to hold a value.
pub type Present = Vec<LocalId>;

/// What holds on each of several paths that meet.
#[derive(Default)]
pub struct Meeting(Option<Present>);

impl Meeting {
    /// Adds a path, unless it has ended in an expression of a type that says that it goes elsewhere.
    pub fn add(&mut self, present: Present, last: Type) {
        match &mut self.0 {
            _ if last == Type::NEVER => {}
            Some(common) => common.retain(|id| present.contains(id)),
            None => self.0 = Some(present),
        }
    }

    pub fn common(self) -> Present {
        self.0.unwrap_or_default()
    }
}

fn common(mut a: Present, b: &Present) -> Present {
    a.retain(|id| b.contains(id));
    a
}

impl<'a> Checker<'a> {
    /// Leaves the scope as it is where the condition holds, and gives what is present where it does not.
    pub(crate) fn condition(&mut self, written: &'a tree::Expression) -> (Expression, Present) {
        let span = written.span;
        let (kind, if_false) = match &written.kind {
            ExpressionKind::Not(operand) => {
                let (operand, if_true) = self.condition(operand);
                (Kind::Not(Box::new(operand)), std::mem::replace(&mut self.scope.present, if_true))
            }
            ExpressionKind::Binary(Operator::And, sides) => {
                let ((left, first_false), (right, second_false)) =
                    (self.condition(&sides[0]), self.condition(&sides[1]));
                (Kind::And(Box::new([left, right])), common(first_false, &second_false))
            }
            ExpressionKind::Binary(Operator::Or, sides) => {
                let (left, first_false) = self.condition(&sides[0]);
                let first_true = std::mem::replace(&mut self.scope.present, first_false);
                let (right, if_false) = self.condition(&sides[1]);
                self.scope.present = common(first_true, &self.scope.present);
                (Kind::Or(Box::new([left, right])), if_false)
            }
            ExpressionKind::Bind(binding) => {
                return (self.bind_condition(&binding.0, &binding.1), self.scope.present.clone());
            }
            _ => {
                let test = self.check(written, Type::BOOL);
                let mut if_false = self.scope.present.clone();
                if let Some((id, holds_if_present)) = self.tested_local(&test) {
                    if holds_if_present { &mut self.scope.present } else { &mut if_false }.push(id);
                }
                return (test, if_false);
            }
        };
        (Expression::new(kind, Type::BOOL, span), if_false)
    }

    /// A condition whose outcome nothing here depends on.
    pub(crate) fn logic(&mut self, written: &'a tree::Expression) -> Expression {
        let (value, if_false) = self.condition(written);
        self.scope.present = common(if_false, &self.scope.present);
        value
    }

    fn tested_local(&self, test: &Expression) -> Option<(LocalId, bool)> {
        let Kind::Compare(operator, sides) = &test.kind else { return None };
        let Kind::Field(optional, 0) = &sides[0].kind else { return None };
        let Kind::Local(id) = optional.kind else { return None };
        self.can_be_present(id).then_some((id, *operator == Operator::NotEqual))
    }

    /// Nothing but this code, in its own order, may be able to make it `nil`.
    pub(crate) fn can_be_present(&self, id: LocalId) -> bool {
        let local = &self.scope.locals[id.index()];
        let is_changed_outside = self.scope.is_captured_here(id) && self.knows(local.span, Fact::Reassigned);
        self.types.as_optional(local.ty).is_some()
            && local.storage == Storage::Value
            && !self.knows(local.span, Fact::AssignedByClosure)
            && !is_changed_outside
    }

    /// What an optional holds, where that is known to be there.
    pub(crate) fn unwrapped(&self, optional: Expression) -> Expression {
        match self.types.as_optional(optional.ty) {
            Some(ty) => optional.wrap(|optional| Kind::Field(optional, 1), ty),
            None => optional,
        }
    }

    /// Undoes that for a local.
    pub(crate) fn as_declared(&self, value: Expression) -> Expression {
        match value.kind {
            Kind::Field(optional, _) if self.types.as_optional(optional.ty).is_some() => *optional,
            kind => Expression { kind, ..value },
        }
    }

    /// A ref to what an optional holds is only sound if no other argument is a ref to the optional itself.
    pub(crate) fn check_still_present(&mut self, argument: &Expression) {
        if let Kind::Reference { place, .. } = &argument.kind
            && let root @ &Expression { kind: Kind::Local(id), .. } = place.root()
            && self.types.as_optional(root.ty).is_some()
            && place.ty != root.ty
            && !self.scope.present.contains(&id)
        {
            let title = format!("`{}` may become `nil` during this call", self.scope.locals[id.index()].name);
            self.report(Diagnostic::new(Code::TypeMismatch, title, place.span, "this needs its value"));
        }
    }

    pub(crate) fn is_nil(&self, written: &tree::Expression) -> bool {
        matches!(&written.kind, ExpressionKind::Variable(name) if name == "nil" && self.scope.find(name).is_none())
    }

    pub(crate) fn nil(&mut self, want: Want, span: Span) -> Expression {
        let value = match (want, self.wanted(want)) {
            (Want::Type(expected), Some(inner))
                if self.resolve(expected.ty) != inner.ty || inner.ty == Type::UNKNOWN =>
            {
                inner.ty
            }
            (_, Some(expected)) if !self.is_vague(expected.ty) => {
                let name = self.types.name(expected.ty);
                let error =
                    Diagnostic::new(expected.code, format!("expected `{name}`, found `nil`"), span, "this is no value");
                let error = expected.cause.into_iter().fold(error, |error, (span, reason)| error.label(span, reason));
                return self.fail(error.help(format!("only an optional can be `nil`: `?{name}`")));
            }
            _ => self.variable(span, 0),
        };
        Expression::new(Kind::Variant(0, Vec::new()), self.types.optional(value), span)
    }

    /// The optional that `==` with `nil`, `??` or `if x =` looks into. In a generic, any value counts as one.
    fn tested(&mut self, written: &'a tree::Expression, want: Want, other_help: &str) -> Expression {
        let value = self.expression(written, want);
        let value = self.single(self.as_declared(value));
        if self.types.as_optional(value.ty).is_some() {
            return value;
        }
        if self.is_vague(value.ty) || value.ty == Type::NEVER {
            return Expression::error(value.span);
        }
        if self.scope.type_arguments.iter().any(|argument| argument.1 == value.ty) {
            let optional = self.types.optional(value.ty);
            return self.coerce(value, optional);
        }
        let help = match value.kind {
            Kind::Entry(_) => "an absent key reads as a zero; ask with `has`, or give a default with `get_or`",
            Kind::Local(id)
                if self.scope.locals[id.index()].first_value.is_some() && !self.scope.present.is_empty() =>
            {
                "a variable that starts from a tested optional holds its value; declare it with `?` and the type"
            }
            _ => other_help,
        };
        let message = format!("this is `{}`, not an optional", self.types.name(value.ty));
        self.fail(Diagnostic::new(Code::TypeMismatch, "this is never `nil`", value.span, message).help(help))
    }

    pub(crate) fn compare_with_nil(
        &mut self,
        operator: Operator,
        written: &'a tree::Expression,
        span: Span,
    ) -> Expression {
        let optional = self.tested(written, Want::Any, "an optional's type starts with a mark, as in `?int`");
        Expression { span, ..tag_test(operator, optional) }
    }

    /// `if name = value`. The caller ends the variable's block.
    fn bind_condition(&mut self, name: &'a Name, written: &'a tree::Expression) -> Expression {
        if let ExpressionKind::Binary(Operator::And | Operator::Or, _) = written.kind {
            let error =
                Diagnostic::new(Code::TypeMismatch, "a binding is the whole condition", written.span, "this has more");
            self.scope.declare(name, Type::UNKNOWN);
            return self.fail(error.help("test the rest in a second `if`; or to compare, write `==`"));
        }
        let (optional, mut statements) = (self.tested(written, Want::Any, "to compare, write `==`"), Vec::new());
        let held = self.hold(optional, &mut statements);
        let value = self.unwrapped(held.read());
        statements.push(self.declare_variable(&name.text, name.span, &Default::default(), value));
        tag_test(Operator::NotEqual, held.read()).after(statements)
    }

    /// `optional ?? fallback`
    pub(crate) fn otherwise(
        &mut self,
        sides @ [left, right]: &'a [tree::Expression; 2],
        want: Want,
        span: Span,
    ) -> Expression {
        let guide = self.wanted(want).filter(|_| self.is_nil(left)).map(|wanted| self.types.optional(wanted.ty));
        let guide = guide.or_else(|| self.type_to_parse(sides, want));
        let optional = self.tested(left, guide.map_or(Want::Any, |ty| Want::Type(ty.into())), "remove the `??`");
        let (atoms, mut statements) = (self.expected_by(&optional).atoms, Vec::new());
        let held = self.hold(optional, &mut statements);
        let (value, before) = (self.unwrapped(held.read()), self.scope.present.clone());
        let atoms = atoms.or(self.wanted(want).and_then(|wanted| wanted.atoms));
        let expected = Expected { atoms, ..value.ty.into() };
        // A number leaves the fallback free to be a float, and anything else guides it.
        let guide = Want::Type(Expected { ty: held.read().ty, ..expected });
        let mut fallback = match &right.kind {
            _ if self.is_nil(right) => self.expression(right, guide),
            ExpressionKind::If(..) | ExpressionKind::Match(..) | ExpressionKind::Binary(..) => self.infer(right),
            _ => self.expression(right, guide),
        };
        if fallback.ty == Type::ATOM && atoms.is_some() {
            fallback = self.coerce(fallback, expected);
        }
        self.scope.present = common(before, &self.scope.present);
        let (ty, mut both) = self.join(vec![value, fallback], Want::Any);
        let (fallback, test) = (both.pop().map(Box::new), tag_test(Operator::NotEqual, held.read()));
        Expression::new(Kind::If([test].into_iter().zip(both).collect(), fallback), ty, span).after(statements)
    }

    pub(crate) fn conditional(
        &mut self,
        branches: &'a [(tree::Expression, Block)],
        otherwise: Option<&'a Block>,
        want: Want,
        span: Span,
    ) -> Expression {
        let (keyword, mut meeting) = (Span { end: span.start + 2, ..span }, Meeting::default());
        let arm_want = if otherwise.is_some() { want } else { Want::Nothing };
        let check = |(condition, body): &'a (_, Block)| {
            let mark = self.scope.enter_block();
            let (condition, if_false) = self.condition(condition);
            let body = self.block(body, arm_want, keyword);
            self.scope.leave_block(mark);
            meeting.add(std::mem::replace(&mut self.scope.present, if_false), body.ty);
            (condition, body)
        };
        let (conditions, mut bodies): (Vec<_>, Vec<_>) = branches.iter().map(check).unzip();
        let last = otherwise.map(|otherwise| self.block(otherwise, want, keyword));
        meeting.add(std::mem::take(&mut self.scope.present), last.as_ref().map_or(Type::VOID, |last| last.ty));
        self.scope.present = meeting.common();
        let Some(last) = last else {
            if matches!(want, Want::Nothing | Want::Whatever) {
                return Expression::new(Kind::If(conditions.into_iter().zip(bodies).collect(), None), Type::VOID, span);
            }
            let error = Diagnostic::new(
                Code::TypeMismatch,
                "an `if` without `else` is not a value",
                keyword,
                "this may give nothing",
            );
            return self.fail(error.help("add an `else`"));
        };
        bodies.push(last);
        let (ty, mut bodies) = self.join(bodies, want);
        let otherwise = bodies.pop().map(Box::new);
        Expression::new(Kind::If(conditions.into_iter().zip(bodies).collect(), otherwise), ty, span)
    }

    /// The one type of several alternatives, and each fitted to it.
    pub(crate) fn join(&mut self, mut values: Vec<Expression>, want: Want) -> (Type, Vec<Expression>) {
        let finishing = || values.iter().filter(|value| value.ty != Type::NEVER);
        let expected = match want {
            _ if finishing().next().is_none() => return (Type::NEVER, values),
            Want::Nothing => return (Type::VOID, values),
            Want::Type(expected) => expected,
            Want::Any | Want::Whatever => self.common_type(finishing().map(|value| (value.ty, value.span))),
        };
        let is_value = |value: &Expression| value.ty != Type::VOID && self.conversions(value, expected).is_some();
        if matches!(want, Want::Whatever) && !finishing().all(is_value) {
            values.iter_mut().filter(|block| block.ty != Type::NEVER).for_each(|block| block.ty = Type::VOID);
            return (Type::VOID, values);
        }
        let fitted = values.into_iter().map(|value| self.coerce(value, expected)).collect();
        (expected.ty, fitted)
    }

    /// Ints among floats become floats, and values among optionals become optionals.
    pub(crate) fn common_type(&mut self, values: impl Iterator<Item = (Type, Span)> + Clone) -> Expected {
        let inner = values.clone().map(|(ty, span)| (self.types.as_optional(ty).unwrap_or(ty), span));
        let first = inner.clone().find(|value| !self.is_vague(value.0)).or(inner.clone().next());
        let expected = match first {
            Some((Type::INT, _)) if inner.clone().any(|value| value.0 == Type::FLOAT) => Type::FLOAT.into(),
            Some((ty, span)) => Expected::because(ty, span, "the first one decides the type"),
            None => Type::VOID.into(),
        };
        let is_optional = values.into_iter().any(|value| self.types.as_optional(value.0).is_some());
        if is_optional { Expected { ty: self.types.optional(expected.ty), ..expected } } else { expected }
    }
}

/// Whether an optional is `nil`, or with `NotEqual`, whether it is not.
fn tag_test(operator: Operator, optional: Expression) -> Expression {
    let span = optional.span;
    let tag = optional.wrap(|optional| Kind::Field(optional, 0), Type::INT);
    Expression::new(Kind::Compare(operator, Box::new([tag, Expression::int(0, span)])), Type::BOOL, span)
}
