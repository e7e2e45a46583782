//! What is learnt about a function in one check of it and used in the next.
//!
//! `[]`, `nil`, a closure's untyped parameters and the like get type variables. Storing a value fixes a variable.
//! Reading one only leaves a hint, since an int may well be read as a float.

use ahash::{AHashMap, AHashSet};
use chasm_syntax::Span;
use chasm_types::{Type, TypeKind};

use crate::Checker;
use crate::typed::FunctionId;

#[derive(Default)]
pub struct Inference {
    variables: Vec<Variable>,
    /// By the expression that made it, and which of that expression's it is. Each use of a generic has its own.
    by_place: AHashMap<(FunctionId, Span, usize), Type>,
    facts: AHashSet<(FunctionId, Span, Fact)>,
    /// Rises whenever something is learnt.
    pub discoveries: usize,
}

/// What later code shows about the declaration of a local, or about a call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Fact {
    /// It is declared from an int that is a float upstream, and later given a float.
    Widened,
    AssignedByClosure,
    Reassigned,
    ReassignedInLoop(Span),
    /// It is a session's, and a closure captures it.
    Shared,
    /// This type argument is a float, though the first argument for it is an int.
    FloatArgument(usize),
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

/// What a container's type variable stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Key,
    Value,
}

impl Checker<'_> {
    pub(crate) fn knows(&self, span: Span, fact: Fact) -> bool {
        self.inference.facts.contains(&(self.scope.unit, span, fact))
    }

    /// If it is news, the function will be checked again.
    pub(crate) fn discover(&mut self, span: Span, fact: Fact) {
        if self.inference.facts.insert((self.scope.unit, span, fact)) {
            self.inference.discoveries += 1;
            self.scope.is_provisional = true;
        }
    }

    /// Notes that a value is stored where a variable is wanted. Says whether that must not bind it yet.
    pub(crate) fn postpones(&mut self, found: Type, wanted: Type) -> bool {
        let TypeKind::Variable(index) = *self.types.kind(wanted) else { return false };
        let is_unknown = found != wanted && self.is_vague(found);
        let variable = &mut self.inference.variables[index];
        variable.is_waiting |= is_unknown;
        if variable.is_waiting && found == Type::INT {
            (variable.holds_int, variable.hint) = (true, Some(Type::INT));
        }
        variable.is_waiting && found == Type::INT
    }

    /// The use that fixed the type of this part of the container that a unit made at `creation`.
    pub(crate) fn first_use(&self, unit: FunctionId, creation: Span, part: Part) -> Option<Span> {
        let find = |which| self.inference.by_place.get(&(unit, creation, which));
        let variable = if part == Part::Key { find(1).and(find(0)) } else { find(1).or(find(0)) };
        let TypeKind::Variable(index) = *self.types.kind(*variable?) else { return None };
        self.inference.variables[index].bound_at
    }

    /// Whether the expression here makes an empty container without saying what it holds.
    pub(crate) fn has_type_variable(&self, creation: Span) -> bool {
        self.inference.by_place.keys().any(|place| place.1 == creation)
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

    /// The types that a type is made from.
    pub(crate) fn type_parts(&self, ty: Type) -> Vec<Type> {
        parts_of(&self.types, ty)
    }

    /// The pairs of parts of two types, if they differ in nothing else.
    fn paired_parts(&self, a: Type, b: Type) -> Option<Vec<(Type, Type)>> {
        let (left, right) = (self.type_parts(a), self.type_parts(b));
        let is_alike = std::mem::discriminant(self.types.kind(a)) == std::mem::discriminant(self.types.kind(b))
            && self.definition_of(a) == self.definition_of(b);
        (is_alike && !left.is_empty() && left.len() == right.len()).then(|| left.into_iter().zip(right).collect())
    }

    /// Whether [`Checker::unify`] might succeed.
    pub(crate) fn could_be(&self, a: Type, b: Type) -> bool {
        a == b
            || self.is_vague(a)
            || self.is_vague(b)
            || self.paired_parts(a, b).is_some_and(|pairs| pairs.into_iter().all(|(a, b)| self.could_be(a, b)))
    }

    /// Makes two resolved types the same by binding variables, if that is possible.
    pub(crate) fn unify(&mut self, a: Type, b: Type, span: Span) -> bool {
        let is_value = |ty| !matches!(self.types.kind(ty), TypeKind::Void | TypeKind::Tuple(_));
        match (self.types.kind(a), self.types.kind(b)) {
            _ if a == b => true,
            (TypeKind::Unknown, _) | (_, TypeKind::Unknown) => true,
            (_, &TypeKind::Variable(index)) => is_value(a) && self.bind(index, b, a, span),
            (&TypeKind::Variable(index), _) => is_value(b) && self.bind(index, a, b, span),
            _ => self.paired_parts(a, b).is_some_and(|pairs| {
                pairs.into_iter().all(|(a, b)| {
                    let (a, b) = (self.resolve(a), self.resolve(b));
                    self.unify(a, b, span)
                })
            }),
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

    pub(crate) fn mentions(&self, ty: Type, is_wanted: &impl Fn(Type) -> bool) -> bool {
        is_wanted(ty)
            || (ty > Type::INT_ARRAY && self.type_parts(ty).into_iter().any(|part| self.mentions(part, is_wanted)))
    }

    pub(crate) fn is_complete(&self, ty: Type) -> bool {
        !self.mentions(ty, &|part| self.is_vague(part))
    }

    /// The type with what has been learnt filled in. If something is still open, the function will be checked again.
    pub(crate) fn resolve(&mut self, ty: Type) -> Type {
        if ty <= Type::INT_ARRAY || self.inference.variables.is_empty() {
            return ty;
        }
        if let TypeKind::Variable(index) = *self.types.kind(ty) {
            let bound = self.inference.variables[index].bound;
            self.scope.is_provisional |= bound.is_none();
            return bound.map_or(ty, |bound| self.resolve(bound));
        }
        let parts = self.type_parts(ty);
        let resolved: Vec<Type> = parts.iter().map(|&part| self.resolve(part)).collect();
        if resolved == parts {
            return ty;
        }
        match self.definition_of(ty) {
            Some(item) => self.defined_type(item, resolved, self.first_mention(ty)),
            None => self.with_parts(self.types.kind(ty).clone(), resolved),
        }
    }

    /// A type of this kind, made from other parts.
    pub(crate) fn with_parts(&mut self, kind: TypeKind, mut parts: Vec<Type>) -> Type {
        let kind = match kind {
            TypeKind::Array(_) => TypeKind::Array(parts[0]),
            TypeKind::Map(..) => TypeKind::Map(parts[0], parts[1]),
            TypeKind::Optional(_) => return self.types.optional(parts[0]),
            TypeKind::Instance(purpose, _) => TypeKind::Instance(purpose, parts[0]),
            TypeKind::Tuple(_) => TypeKind::Tuple(parts),
            TypeKind::Function(..) if let Some(result) = parts.pop() => TypeKind::Function(parts, result),
            plain => plain,
        };
        self.types.intern(kind)
    }

    /// The type that the expression at `span` has to find out.
    pub(crate) fn variable(&mut self, span: Span, which: usize) -> Type {
        let Inference { variables, by_place, .. } = &mut self.inference;
        let variable = *by_place.entry((self.scope.unit, span, which)).or_insert_with(|| {
            variables.push(Variable::default());
            self.types.intern(TypeKind::Variable(variables.len() - 1))
        });
        self.resolve(variable)
    }

    /// When nothing more can be learnt: follows the hints if there are any, and else settles on `int`. Variables that
    /// wait for a value come last, since the other guesses may give that value its type. Says whether any was open.
    pub(crate) fn guess_unknown_types(&mut self) -> bool {
        let rank = |variable: &Variable| (variable.is_waiting, !variable.holds_int, variable.hint.is_none());
        let mut open: Vec<_> = self.inference.variables.iter_mut().filter(|open| open.bound.is_none()).collect();
        let first = open.iter().map(|variable| rank(variable)).min();
        for variable in open.iter_mut().filter(|variable| Some(rank(variable)) == first) {
            variable.bound = variable.hint.or(Some(Type::INT));
        }
        first.is_some()
    }
}

pub fn parts_of(types: &chasm_types::Types, ty: Type) -> Vec<Type> {
    match types.kind(ty) {
        TypeKind::Array(part) | TypeKind::Optional(part) => vec![*part],
        TypeKind::Instance(purpose, part) if *purpose != chasm_types::Purpose::Class => vec![*part],
        TypeKind::Map(key, value) => vec![*key, *value],
        TypeKind::Tuple(parts) => parts.clone(),
        TypeKind::Function(parameters, result) => [parameters, &[*result][..]].concat(),
        _ => types.identity(ty).map(|identity| identity.arguments.clone()).unwrap_or_default(),
    }
}
