//! Fitting a value to a type.

use chasm_syntax::{Code, Diagnostic, Span, tree};
use chasm_types::arithmetic::{Binary, Unary};
use chasm_types::{AtomSet, Role, Routine, Type};

use crate::Checker;
use crate::atoms::Atoms;
use crate::spelling::listed;
use crate::statements::Want;
use crate::typed::{Expression, Kind};

/// A type that a value must have, and why.
#[derive(Clone, Copy)]
pub struct Expected {
    pub ty: Type,
    /// The atoms that stand for its ints, if it is written with `colour` or `key`.
    pub atoms: Option<Atoms>,
    pub cause: Option<(Span, &'static str)>,
    /// If the type was learnt from a use, where.
    pub first_use: Option<Span>,
    pub code: Code,
}

/// Where a number came from, as far as conversions care. Of two ints, the later one here is more like a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Plain,
    /// See [`Role::Rounded`]. So is a sum or product of such floats and ints.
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

    pub fn or_atoms(self, atoms: Option<Atoms>) -> Expected {
        Expected { atoms: self.atoms.or(atoms), ..self }
    }

    /// Where the type is written.
    pub fn span(self) -> Span {
        self.cause.map_or_else(Span::default, |cause| cause.0)
    }
}

impl From<Type> for Expected {
    fn from(ty: Type) -> Expected {
        Expected { ty, atoms: None, cause: None, first_use: None, code: Code::TypeMismatch }
    }
}

impl<'a> Checker<'a> {
    pub(crate) fn check(&mut self, expression: &'a tree::Expression, expected: impl Into<Expected>) -> Expression {
        let expected = expected.into();
        let value = self.expression(expression, Want::Type(expected));
        self.coerce(value, expected)
    }

    /// What the context asks for, short of being optional.
    pub(crate) fn wanted(&mut self, want: Want) -> Option<Expected> {
        let Want::Type(expected) = want else { return None };
        let ty = self.resolve(expected.ty);
        Some(Expected { ty: self.types.as_optional(ty).unwrap_or(ty), ..expected })
    }

    pub(crate) fn coerce(&mut self, value: Expression, expected: impl Into<Expected>) -> Expression {
        let expected = expected.into();
        if value.ty == expected.ty || value.ty == Type::NEVER {
            expected.atoms.into_iter().for_each(|atoms| self.check_colour(atoms.set, &value));
            return value;
        }
        let (found, wanted) = (self.resolve(value.ty), self.resolve(expected.ty));
        match (found, wanted) {
            _ if self.postpones(found, wanted) => return value,
            (Type::INT, Type::FLOAT) => {
                self.check_whole_division(&value);
                return to_float(value);
            }
            (Type::FLOAT, Type::INT) if self.can_narrow(&value) => return self.narrow(value),
            (Type::ATOM, Type::INT) if let Some(atoms) = expected.atoms => return self.atom_code(atoms.set, value),
            _ if let Some(ty) = self.wrapped_in(wanted, found) => {
                let value = self.coerce(value, Expected { ty, ..expected });
                return value.wrap(|value| Kind::Variant(1, vec![*value]), wanted);
            }
            _ if self.hint(found, wanted) || self.unify(found, wanted, value.span) => return value,
            _ => {}
        }
        let error = self.mismatch(found, value.span, Expected { ty: wanted, ..expected });
        self.fail(self.explain_value(error, &value))
    }

    /// What an optional holds, if a value of this type has to be put into one.
    fn wrapped_in(&self, optional: Type, found: Type) -> Option<Type> {
        self.types.as_optional(optional).filter(|_| self.types.as_optional(found).is_none() && !self.is_vague(found))
    }

    /// How many conversions [`Checker::coerce`] would make, or `None` if it would fail.
    pub(crate) fn conversions(&self, value: &Expression, expected: Expected) -> Option<usize> {
        match (value.ty, expected.ty) {
            (Type::NEVER, _) => Some(0),
            (Type::INT, Type::FLOAT) => Some(1),
            (Type::FLOAT, Type::INT) => self.can_narrow(value).then_some(1),
            (Type::ATOM, Type::INT) => expected.atoms.map(|_| 1),
            (found, wanted) if let Some(ty) = self.wrapped_in(wanted, found) => {
                Some(self.conversions(value, Expected { ty, ..expected })? + 1)
            }
            (found, wanted) => self.could_be(found, wanted).then_some(0),
        }
    }

    pub(crate) fn atom_code(&mut self, set: &'static AtomSet, atom: Expression) -> Expression {
        let span = atom.span;
        let Kind::Scalar(number) = atom.kind else {
            let known = self.atom_sets.iter().position(|known| known.noun == set.noun);
            let index = known.unwrap_or(self.atom_sets.len());
            self.atom_sets.extend(known.is_none().then_some(set));
            let arguments = vec![atom, Expression::int(index as i64, span)];
            return Expression::new(Kind::Routine(Routine::AtomCode, Type::ATOM, arguments), Type::INT, span);
        };
        let name = self.types.atom_name(number as i64);
        if let Some(code) = set.code(name) {
            return Expression::int(code, span);
        }
        let members: Vec<String> = set.members.iter().map(|member| format!(":{}", member.0)).collect();
        let nearest = self.suggest(&format!(":{name}"), members.iter().map(String::as_str));
        let help = nearest.unwrap_or_else(|| {
            format!("the {}s include {}", set.noun, listed(members.iter().map(String::as_str))).into()
        });
        let title = format!("`:{name}` is not a {}", set.noun);
        self.fail(Diagnostic::new(Code::UnknownAtom, title, span, "unknown").help(help))
    }

    pub(crate) fn origin(&self, value: &Expression) -> Origin {
        let of = |part: &Expression| self.origin(part);
        let is_whole =
            |part: &Expression| matches!(part.kind, Kind::Unary(Unary::ToFloat, _)) || of(part) == Origin::Rounded;
        let origin = match (&value.kind, value.ty) {
            (Kind::Local(id), _) => Some(self.scope.locals[id.index()].origin),
            (Kind::Copy(..), Type::FLOAT) => Some(Origin::Copied),
            (Kind::Builtin(id, arguments), _) => match self.builtins[id.index()].role {
                Some(Role::KeepsWhole) => {
                    let is_literal = |one: &&Expression| matches!(one.kind, Kind::Scalar(bits) if f64::from_bits(bits).fract() == 0.0);
                    let mut others = arguments.iter().filter(|one| !is_literal(one)).peekable();
                    (others.peek().is_some() && others.all(is_whole)).then_some(Origin::Rounded)
                }
                Some(Role::Rounded) => Some(Origin::Rounded),
                Some(Role::Measured) => Some(Origin::Measured),
                Some(Role::Limited) => Some(Origin::Limited),
                _ => None,
            },
            (Kind::Block(statements), Type::INT) => statements.last().map(of),
            (Kind::If(branches, Some(otherwise)), Type::INT) => {
                branches.iter().map(|branch| &branch.1).chain([&**otherwise]).map(of).min()
            }
            (Kind::Match(matching), Type::INT) => matching.arms.iter().map(|arm| of(&arm.body)).min(),
            (Kind::Negate(inner), _) => Some(of(inner)).filter(|&origin| origin != Origin::Copied),
            (Kind::Binary(Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide, sides), _) => {
                sides.iter().map(of).max()
            }
            (Kind::Binary(Binary::FloatAdd | Binary::FloatSubtract | Binary::FloatMultiply, sides), _) => {
                // The right side first, since long sums lean to the left.
                sides.iter().rev().all(is_whole).then_some(Origin::Rounded)
            }
            _ => None,
        };
        origin.unwrap_or(Origin::Plain)
    }

    /// Whether assigning the value makes a float of an int variable that was declared from this origin.
    pub(crate) fn widens(&self, origin: Origin, value: &Expression) -> bool {
        let stays_int = || self.can_narrow(value) && !matches!(value.kind, Kind::Binary(..));
        value.ty == Type::FLOAT && (origin == Origin::Limited || origin == Origin::Measured && !stays_int())
    }

    pub(crate) fn can_narrow(&self, value: &Expression) -> bool {
        matches!(self.origin(value), Origin::Rounded | Origin::Copied)
    }

    fn narrow(&mut self, mut value: Expression) -> Expression {
        if self.origin(&value) == Origin::Copied {
            let warning = Diagnostic::new(
                Code::Truncation,
                "this float is cut down to an int",
                value.span,
                "its fraction is lost",
            );
            self.report(warning.help("write `to_int(...)` to say that this is meant"));
        }
        self.scope.narrowed.extend(float_locals(&mut value, self.builtins));
        value.wrap(|value| Kind::Unary(Unary::ToInt, value), Type::INT)
    }

    pub(crate) fn check_narrowed_locals(&mut self) {
        for (id, span) in std::mem::take(&mut self.scope.narrowed) {
            let (mut pending, mut met) = (vec![id], ahash::AHashSet::new());
            while let Some(id) = pending.pop() {
                if let Some(assignment) = self.scope.locals[id.index()].reassigned {
                    let expected =
                        Expected::because(Type::INT, assignment, "it is assigned again here, so it may not be whole");
                    self.report(self.mismatch(Type::FLOAT, span, expected));
                    break;
                }
                pending
                    .extend(self.scope.whole_from.get(&id).into_iter().flatten().filter(|&&source| met.insert(source)));
            }
        }
    }
}

/// The locals on which it rests that a float is whole.
pub fn float_locals(
    value: &mut Expression,
    builtins: &[&chasm_types::Signature],
) -> Vec<(crate::typed::LocalId, Span)> {
    let (mut pending, mut locals) = (vec![value], Vec::new());
    while let Some(part) = pending.pop() {
        match part.kind {
            Kind::Local(id) => locals.push((id, part.span)),
            Kind::Builtin(id, _) if builtins[id.index()].role != Some(Role::KeepsWhole) => {}
            Kind::Binary(..) | Kind::Negate(_) | Kind::Builtin(..) => part.for_each_part(|inner| pending.push(inner)),
            _ => {}
        }
    }
    locals
}

pub fn to_float(value: Expression) -> Expression {
    match value.kind {
        Kind::Scalar(int) => Expression::new(Kind::Scalar(Unary::ToFloat.apply(int)), Type::FLOAT, value.span),
        _ => value.wrap(|value| Kind::Unary(Unary::ToFloat, value), Type::FLOAT),
    }
}
