//! Fitting a value to a type, and learning the element types of containers that start empty.
//!
//! `[]`, `array_new(n)` and `map_new(n)` get type variables, which last from one check of a function to the next.
//! Storing a value fixes a variable. Reading one only leaves a hint, since an int may well be read as a float.

use ahash::{AHashMap, AHashSet};
use chasm_syntax::{Code, Diagnostic, Span, tree};
use chasm_types::arithmetic::{Binary, Unary};
use chasm_types::{Role, Type, TypeKind};

use crate::Checker;
use crate::statements::Want;
use crate::typed::{Expression, Kind};

#[derive(Default)]
pub struct Inference {
    variables: Vec<Variable>,
    /// By the expression that made it, and which of that expression's it is.
    by_place: AHashMap<(Span, usize), Type>,
    /// Locals declared from an int that is a float upstream, and later given a float.
    pub widened: AHashSet<Span>,
    /// Rises whenever something is learnt.
    pub discoveries: usize,
}

#[derive(Default)]
struct Variable {
    bound: Option<Type>,
    /// The use that bound it.
    bound_at: Option<Span>,
    hint: Option<Type>,
    /// Whether something is stored in it whose own type is not known yet.
    is_waiting: bool,
    /// Whether an int was stored while it was waiting. That settles nothing, since the earlier value may be a float.
    holds_int: bool,
}

/// A type that a value must have, and why.
#[derive(Clone, Copy)]
pub struct Expected {
    pub ty: Type,
    pub cause: Option<(Span, &'static str)>,
    /// If the type was learnt from a use, where.
    pub first_use: Option<Span>,
    pub code: Code,
}

/// What a container's type variable stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Key,
    Value,
}

/// Where a number came from, as far as conversions care. Of two ints, the later one here is more like a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Plain,
    /// See [`Role::Rounded`].
    Rounded,
    /// A float from `copy_to_script` or `persist_copy`: accepted as an int, with a warning.
    Copied,
    /// See [`Role::Measured`].
    Measured,
    /// See [`Role::Limited`].
    Limited,
}

impl Expected {
    pub fn because(ty: Type, span: Span, reason: &'static str) -> Expected {
        Expected { cause: Some((span, reason)), ..ty.into() }
    }

    pub fn result(ty: Type, span: Span) -> Expected {
        Expected { code: Code::WrongResult, ..Expected::because(ty, span, "the function's result type") }
    }
}

impl From<Type> for Expected {
    fn from(ty: Type) -> Expected {
        Expected { ty, cause: None, first_use: None, code: Code::TypeMismatch }
    }
}

impl<'a> Checker<'a> {
    pub(crate) fn check(&mut self, expression: &'a tree::Expression, expected: impl Into<Expected>) -> Expression {
        let expected = expected.into();
        let value = self.expression(expression, Want::Type(expected));
        self.coerce(value, expected)
    }

    pub(crate) fn coerce(&mut self, value: Expression, expected: impl Into<Expected>) -> Expression {
        let expected = expected.into();
        if value.ty == expected.ty || value.ty == Type::NEVER {
            return value;
        }
        let (found, wanted) = (self.resolve(value.ty), self.resolve(expected.ty));
        if let TypeKind::Variable(index) = *self.types.kind(wanted) {
            let is_unknown = found != wanted && self.is_vague(found);
            let variable = &mut self.inference.variables[index];
            variable.is_waiting |= is_unknown;
            if variable.is_waiting && found == Type::INT {
                (variable.holds_int, variable.hint) = (true, Some(Type::INT));
                return value;
            }
        }
        match (found, wanted) {
            (Type::INT, Type::FLOAT) => return to_float(value),
            (Type::FLOAT, Type::INT) if self.can_narrow(&value) => return self.narrow(value),
            _ if self.hint(found, wanted) || self.unify(found, wanted, value.span) => return value,
            _ => {}
        }
        let error = self.mismatch(found, value.span, Expected { ty: wanted, ..expected });
        self.fail(self.explain_value(error, &value))
    }

    /// The use that fixed the type of this part of the container that was made at `creation`.
    pub(crate) fn first_use(&self, creation: Span, part: Part) -> Option<Span> {
        let find = |which| self.inference.by_place.get(&(creation, which));
        let variable = if part == Part::Key { find(1).and(find(0)) } else { find(1).or(find(0)) };
        let TypeKind::Variable(index) = *self.types.kind(*variable?) else { return None };
        self.inference.variables[index].bound_at
    }

    /// Whether the expression here makes an empty container without saying what it holds.
    pub(crate) fn has_type_variable(&self, creation: Span) -> bool {
        self.inference.by_place.contains_key(&(creation, 0))
    }

    /// Whether nothing can be said about a value of this type, either yet or after an error.
    pub(crate) fn is_vague(&self, ty: Type) -> bool {
        matches!(self.types.kind(ty), TypeKind::Unknown | TypeKind::Variable(_))
    }

    /// If `ty` is a variable, notes that it was used like `other` and returns true.
    pub(crate) fn hint(&mut self, ty: Type, other: Type) -> bool {
        let TypeKind::Variable(index) = *self.types.kind(ty) else { return false };
        if self.is_complete(other) && other != Type::VOID {
            self.inference.variables[index].hint.get_or_insert(other);
        }
        true
    }

    /// Makes two resolved types the same by binding variables, if that is possible.
    pub(crate) fn unify(&mut self, a: Type, b: Type, span: Span) -> bool {
        match (self.types.kind(a).clone(), self.types.kind(b).clone()) {
            _ if a == b => true,
            (TypeKind::Unknown, _) | (_, TypeKind::Unknown) => true,
            (TypeKind::Void | TypeKind::Tuple(_), _) | (_, TypeKind::Void | TypeKind::Tuple(_)) => false,
            (_, TypeKind::Variable(index)) => self.bind(index, b, a, span),
            (TypeKind::Variable(index), _) => self.bind(index, a, b, span),
            (TypeKind::Array(a), TypeKind::Array(b)) => self.unify(a, b, span),
            (TypeKind::Map(key_a, a), TypeKind::Map(key_b, b)) => {
                self.unify(key_a, key_b, span) && {
                    let (a, b) = (self.resolve(a), self.resolve(b));
                    self.unify(a, b, span)
                }
            }
            _ => false,
        }
    }

    fn bind(&mut self, index: usize, variable: Type, ty: Type, span: Span) -> bool {
        if self.mentions(ty, &|part| part == variable) {
            return false;
        }
        if !self.mentions(ty, &|part| part == Type::UNKNOWN) {
            let variable = &mut self.inference.variables[index];
            (variable.bound, variable.bound_at) = (Some(ty), Some(span));
            self.inference.discoveries += 1;
        }
        true
    }

    fn mentions(&self, ty: Type, is_wanted: &impl Fn(Type) -> bool) -> bool {
        match *self.types.kind(ty) {
            TypeKind::Array(element) => self.mentions(element, is_wanted),
            TypeKind::Map(key, value) => self.mentions(key, is_wanted) || self.mentions(value, is_wanted),
            _ => is_wanted(ty),
        }
    }

    fn is_complete(&self, ty: Type) -> bool {
        !self.mentions(ty, &|part| self.is_vague(part))
    }

    /// The type with what has been learnt filled in. If something is still open, the function will be checked again.
    pub(crate) fn resolve(&mut self, ty: Type) -> Type {
        if ty <= Type::INT_ARRAY || self.inference.variables.is_empty() {
            return ty;
        }
        let kind = match *self.types.kind(ty) {
            TypeKind::Variable(index) => {
                let bound = self.inference.variables[index].bound;
                self.scope.is_provisional |= bound.is_none();
                return bound.map_or(ty, |bound| self.resolve(bound));
            }
            TypeKind::Array(element) => TypeKind::Array(self.resolve(element)),
            TypeKind::Map(key, value) => TypeKind::Map(self.resolve(key), self.resolve(value)),
            _ => return ty,
        };
        self.types.intern(kind)
    }

    /// The type that the expression at `span` has to find out.
    pub(crate) fn variable(&mut self, span: Span, which: usize) -> Type {
        let Inference { variables, by_place, .. } = &mut self.inference;
        let variable = *by_place.entry((span, which)).or_insert_with(|| {
            variables.push(Variable::default());
            self.types.intern(TypeKind::Variable(variables.len() - 1))
        });
        self.resolve(variable)
    }

    /// When nothing more can be learnt: follows the hints if there are any, and else settles on `int`. Variables that
    /// wait for a value come last, since the other guesses may give that value its type.
    pub(crate) fn guess_unknown_types(&mut self) {
        let rank = |variable: &Variable| (variable.is_waiting, !variable.holds_int, variable.hint.is_none());
        let mut open: Vec<_> = self.inference.variables.iter_mut().filter(|open| open.bound.is_none()).collect();
        let first = open.iter().map(|variable| rank(variable)).min();
        for variable in open.iter_mut().filter(|variable| Some(rank(variable)) == first) {
            variable.bound = variable.hint.or(Some(Type::INT));
        }
    }

    pub(crate) fn origin(&self, value: &Expression) -> Origin {
        let of = |part: &Expression| self.origin(part);
        let origin = match (&value.kind, value.ty) {
            (Kind::Local(id), _) => Some(self.scope.locals[id.index()].origin),
            (Kind::Copy(..), Type::FLOAT) => Some(Origin::Copied),
            (Kind::Builtin(id, _), _) => match self.builtins[id.index()].role {
                Some(Role::Rounded) => Some(Origin::Rounded),
                Some(Role::Measured) => Some(Origin::Measured),
                Some(Role::Limited) => Some(Origin::Limited),
                _ => None,
            },
            (Kind::Block(statements), Type::INT) => statements.last().map(of),
            (Kind::If(branches, Some(otherwise)), Type::INT) => {
                branches.iter().map(|branch| &branch.1).chain([&**otherwise]).map(of).min()
            }
            (Kind::Match(matching), Type::INT) => matching.arms.iter().map(|arm| of(&arm.1)).min(),
            (Kind::Negate(inner), Type::INT) => Some(of(inner)),
            (Kind::Binary(Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide, sides), _) => {
                sides.iter().map(of).max()
            }
            _ => None,
        };
        origin.unwrap_or(Origin::Plain)
    }

    /// Whether assigning the value makes a float of an int variable that was declared from this origin.
    pub(crate) fn widens(&self, origin: Origin, value: &Expression) -> bool {
        value.ty == Type::FLOAT && (origin == Origin::Limited || origin == Origin::Measured && !self.can_narrow(value))
    }

    pub(crate) fn can_narrow(&self, value: &Expression) -> bool {
        matches!(self.origin(value), Origin::Rounded | Origin::Copied)
    }

    fn narrow(&mut self, value: Expression) -> Expression {
        if self.origin(&value) == Origin::Copied {
            let warning = Diagnostic::new(
                Code::Truncation,
                "this float is cut down to an int",
                value.span,
                "its fraction is lost",
            );
            self.report(warning.help("write `to_int(...)` to say that this is meant"));
        }
        if let Kind::Local(id) = value.kind {
            self.scope.narrowed.push((id, value.span));
        }
        value.wrap(|value| Kind::Unary(Unary::ToInt, value), Type::INT)
    }

    pub(crate) fn check_narrowed_locals(&mut self) {
        for (id, span) in std::mem::take(&mut self.scope.narrowed) {
            let mut local = Some(self.scope.locals[id.index()]);
            while let Some(current) = local.filter(|current| current.reassigned.is_none()) {
                local = current.copy_of.map(|source| self.scope.locals[source.index()]);
            }
            if let Some(assignment) = local.and_then(|local| local.reassigned) {
                let expected =
                    Expected::because(Type::INT, assignment, "it is assigned again here, so it may not be whole");
                self.report(self.mismatch(Type::FLOAT, span, expected));
            }
        }
    }
}

fn to_float(value: Expression) -> Expression {
    match value.kind {
        Kind::Scalar(int) => Expression::new(Kind::Scalar(Unary::ToFloat.apply(int)), Type::FLOAT, value.span),
        _ => value.wrap(|value| Kind::Unary(Unary::ToFloat, value), Type::FLOAT),
    }
}
