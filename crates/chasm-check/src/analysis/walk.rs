//! The parts of each kind of expression.

use chasm_types::{Routine, Type};

use crate::typed::{Expression, Function, Kind, Method, Over, Pattern};

impl Expression {
    /// Visits the expressions directly inside this one, in the order of evaluation. A closure's body is not among them.
    pub(crate) fn for_each_part<'e>(&'e mut self, mut visit: impl FnMut(&'e mut Expression)) {
        use Kind::*;
        match &mut self.kind {
            Scalar(_) | String(_) | Local(_) | Attribute(_) | Closure(_) | Default(_) => {}
            Current | Break | Continue | Error => {}
            Field(inner, _) | Negate(inner) | Unary(_, inner) | Not(inner) | Copy(_, inner) => visit(inner),
            Instance(inner) | New(inner) | Reference { place: inner, .. } | Dispatch(_, inner) => visit(inner),
            Element(parts) | Binary(_, parts) | Compare(_, parts) | And(parts) | Or(parts) => {
                parts.iter_mut().for_each(visit)
            }
            AssertEqual(parts) | Assign(parts) | Update(parts) => parts.iter_mut().for_each(visit),
            Entry(parts) | AddedEntry(parts) => parts.iter_mut().for_each(visit),
            Variant(_, parts) | Array(parts) | Concatenate(parts) | Block(parts) => parts.iter_mut().for_each(visit),
            Call(_, parts) => {
                let mut in_order = smallvec::SmallVec::<[_; 8]>::from_iter(parts);
                in_order.sort_by_key(|part| part.turn_as_argument());
                in_order.into_iter().for_each(visit)
            }
            Builtin(_, parts) | Routine(_, _, parts) | Method(_, parts) => parts.iter_mut().for_each(visit),
            Record(base, parts) => {
                base.as_deref_mut().into_iter().chain(parts.iter_mut().map(|part| &mut part.1)).for_each(visit)
            }
            If(branches, otherwise) => {
                let parts = branches.iter_mut().flat_map(|(condition, body)| [condition, body]);
                parts.chain(otherwise.as_deref_mut()).for_each(visit)
            }
            Match(matching) => {
                visit(&mut matching.subject);
                for arm in &mut matching.arms {
                    let values = arm.patterns.iter_mut().filter_map(Pattern::value);
                    values.chain(&mut arm.guard).chain([&mut arm.body]).for_each(&mut visit);
                }
            }
            Loop(repeated) => {
                match &mut repeated.over {
                    Over::While(value) | Over::Container { container: value, .. } => visit(value),
                    Over::Range { from, to, step, .. } => {
                        [from, to].into_iter().chain(step.as_deref_mut()).for_each(&mut visit)
                    }
                }
                visit(&mut repeated.body)
            }
            Return(value) => value.as_deref_mut().into_iter().for_each(visit),
        }
    }

    /// A function's arguments lie in the order of its parameters, but are evaluated in that of this key: as they are
    /// written, and then the defaults.
    pub fn turn_as_argument(&self) -> u32 {
        if matches!(self.kind, Kind::Default(_)) { u32::MAX } else { self.span.start }
    }

    /// Visits this expression and all within it, each before its parts.
    pub(crate) fn walk(&mut self, visit: &mut impl FnMut(&mut Expression)) {
        visit(self);
        self.for_each_part(|part| part.walk(visit));
    }

    /// Whether it calls or assigns anything.
    pub(crate) fn has_effects(&mut self) -> bool {
        let mut found = false;
        self.walk(&mut |part| {
            found |= matches!(part.kind, Kind::Call(..) | Kind::Builtin(..) | Kind::Assign(_) | Kind::Update(_));
            found |= part.change().is_some();
        });
        found
    }

    /// The container that this expression itself changes, and how that moves its elements.
    pub(super) fn change(&self) -> Option<(Type, Movement)> {
        let (container, movement) = match &self.kind {
            Kind::Method(Method::Push, parts) | Kind::Routine(Routine::ArrayFill, _, parts) => {
                (&parts[0], Movement::None)
            }
            Kind::Method(Method::PassOver, parts)
            | Kind::Routine(Routine::ArrayInsert | Routine::ArrayRemove | Routine::ArraySwapRemove, _, parts) => {
                (&parts[0], Movement::Shift)
            }
            Kind::Method(Method::Pop | Method::Swap | Method::Delete, parts) => (&parts[0], Movement::Other),
            Kind::Routine(routine, _, parts) if routine.changes_container() => (&parts[0], Movement::Other),
            // A new entry may make a map squeeze out its dead ones.
            Kind::AddedEntry(parts) => (&parts[0], Movement::Other),
            Kind::Assign(sides) | Kind::Update(sides) if let Kind::Entry(parts) = &sides[0].root().kind => {
                (&parts[0], Movement::Other)
            }
            _ => return None,
        };
        Some((container.ty, movement))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Movement {
    None,
    /// An insertion or removal, which a loop must know of to visit the right element next.
    Shift,
    Other,
}

impl Pattern {
    pub(super) fn value(&mut self) -> Option<&mut Expression> {
        if let Pattern::Equal(value) = self { Some(value) } else { None }
    }
}

impl Function {
    /// Its own, and then its closures'.
    pub(crate) fn bodies(&mut self) -> impl Iterator<Item = &mut Expression> {
        [&mut self.body].into_iter().chain(self.closures.iter_mut().map(|closure| &mut closure.body))
    }
}
