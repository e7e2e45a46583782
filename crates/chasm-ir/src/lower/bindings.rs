//! Where a local's value is. A ref, or a closure that is not kept, is no value at all: the function that takes it is
//! compiled once for each kind of place and each closure that it is given, and is passed only their moving parts.

use std::ops::Range;
use std::rc::Rc;

use chasm_check::typed::{self, LocalId, Storage};
use chasm_syntax::Span;
use chasm_types::arithmetic::Comparison;
use chasm_types::{Routine, Type, cursor};
use smallvec::smallvec;

use super::builder::Lowered;
use super::expressions::Unjoined;
use super::{Lowering, nothing};
use crate::{FunctionId, Op, Value, Values};

/// One of the builder's.
pub type Variable = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Binding {
    /// One for each slot.
    Variables(Rc<[Variable]>),
    /// The first of its slots.
    Attribute(usize),
    /// In an array, a map or an instance, at an index that stays right.
    Element { ty: Type, container: Variable, index: Variable, offset: usize },
    /// In an array or map, wherever a cursor says.
    Followed { ty: Type, cursor: Variable, offset: usize },
    /// Read from the first and written to both.
    Mirrored(Rc<[Binding; 2]>),
    /// With the bindings of its captures.
    Closure(Code, Rc<[Binding]>),
}

/// A function, or one of its closures.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Code {
    pub function: FunctionId,
    pub closure: Option<usize>,
}

impl Binding {
    /// That of a field.
    pub fn part(&self, slots: Range<usize>) -> Binding {
        match *self {
            Binding::Variables(ref all) => Binding::Variables(all[slots].into()),
            Binding::Attribute(first) => Binding::Attribute(first + slots.start),
            Binding::Element { ty, container, index, offset } => {
                Binding::Element { ty, container, index, offset: offset + slots.start }
            }
            Binding::Followed { ty, cursor, offset } => Binding::Followed { ty, cursor, offset: offset + slots.start },
            Binding::Mirrored(ref both) => Binding::Mirrored(both.each_ref().map(|one| one.part(slots.clone())).into()),
            Binding::Closure(..) => self.clone(),
        }
    }

    pub fn renamed(&self, rename: &mut impl FnMut(Variable) -> Variable) -> Binding {
        match *self {
            Binding::Variables(ref all) => Binding::Variables(all.iter().map(|&one| rename(one)).collect()),
            Binding::Attribute(_) => self.clone(),
            Binding::Element { ty, container, index, offset } => {
                Binding::Element { ty, container: rename(container), index: rename(index), offset }
            }
            Binding::Followed { ty, cursor, offset } => Binding::Followed { ty, cursor: rename(cursor), offset },
            Binding::Mirrored(ref both) => Binding::Mirrored(both.each_ref().map(|one| one.renamed(rename)).into()),
            Binding::Closure(code, ref captures) => {
                Binding::Closure(code, captures.iter().map(|one| one.renamed(rename)).collect())
            }
        }
    }

    /// Adds the variables that its user may assign: its own if `is_assigned`, and those that a closure assigns.
    pub fn add_assigned(&self, is_assigned: bool, source: &typed::Program, variables: &mut Vec<Variable>) {
        match self {
            Binding::Variables(own) if is_assigned => variables.extend(own.iter()),
            Binding::Mirrored(both) => both.iter().for_each(|one| one.add_assigned(is_assigned, source, variables)),
            Binding::Closure(code, captures) => {
                let inputs = captures.iter().zip(code.inputs(source));
                inputs.for_each(|(binding, (_, is_assigned))| binding.add_assigned(is_assigned, source, variables));
            }
            _ => {}
        }
    }
}

impl Code {
    pub fn closure(self, source: &typed::Program) -> Option<&typed::Closure> {
        self.closure.map(|position| &source.functions[self.function.index()].closures[position])
    }

    /// Its captures and then its parameters, each with whether the caller sees assignments to it.
    pub fn inputs(self, source: &typed::Program) -> impl Iterator<Item = (LocalId, bool)> {
        let (function, closure) = (&source.functions[self.function.index()], self.closure(source));
        let captures = closure.into_iter().flat_map(|closure| {
            closure.captures.iter().map(|capture| (*capture, closure.assigned.binary_search(capture).is_ok()))
        });
        let parameters = closure.map_or(0..function.parameter_count, |closure| closure.parameters.clone());
        captures.chain(parameters.map(|local| (LocalId::new(local), function.locals[local].storage == Storage::Place)))
    }
}

impl Lowering<'_> {
    pub(super) fn variables(&mut self, values: &[Value]) -> Binding {
        Binding::Variables(values.iter().map(|&value| self.builder.declare(value)).collect())
    }

    pub(super) fn element(&mut self, ty: Type, container: Value, index: Value, offset: usize) -> Binding {
        Binding::Element { ty, container: self.builder.declare(container), index: self.builder.declare(index), offset }
    }

    pub(super) fn instance(&mut self, ty: Type, object: Value) -> Binding {
        let index = self.int(0);
        self.element(ty, object, index, 0)
    }

    /// Gives a local its first value.
    pub(super) fn declare(&mut self, id: LocalId, values: &[Value]) {
        let (local, attribute) = (&self.function.locals[id.index()], self.mirror(id));
        let values = &Values::from_iter(values.iter().map(|&value| self.separate(value)));
        let mut stored = values.clone();
        let binding = match (local.storage, attribute) {
            (Storage::Shared(ty), _) => {
                stored = self.routine(Routine::InstanceNew, ty, values, ty, local.span);
                self.instance(ty, stored[0])
            }
            (_, Some(first)) => Binding::Mirrored([self.variables(values), Binding::Attribute(first)].into()),
            (_, None) => self.variables(values),
        };
        attribute.into_iter().for_each(|first| self.store_globals(first, &stored));
        self.bind(id, binding);
    }

    pub(super) fn bind(&mut self, id: LocalId, binding: Binding) {
        binding.add_assigned(false, self.source, &mut self.assigned_by_closures);
        self.note_in_scope(id);
        self.bindings.insert(id, binding);
    }

    /// The first slot of the attribute that keeps a session's variable.
    fn mirror(&self, id: LocalId) -> Option<usize> {
        let position = self.function.mirrors.binary_search_by_key(&id, |mirror| mirror.local).ok()?;
        Some(self.attribute_slots[self.function.mirrors[position].attribute.index()])
    }

    fn store_globals(&mut self, first: usize, values: &[Value]) {
        for (slot, &value) in (first as u32..).zip(values) {
            self.emit(Op::StoreGlobal(slot), smallvec![value], Type::VOID, Span::default());
        }
    }

    /// The slots from `first` on, which have these types.
    pub(super) fn load_bound(&mut self, binding: &Binding, first: usize, leaves: &[Type], span: Span) -> Lowered {
        Ok(match *binding {
            Binding::Variables(ref all) => {
                all[first..][..leaves.len()].iter().map(|&one| self.builder.get(one)).collect()
            }
            Binding::Attribute(start) => {
                let load = |(slot, &leaf)| self.load_slot(Op::LoadGlobal(slot), smallvec![], leaf);
                ((start + first) as u32..).zip(leaves).map(load).collect()
            }
            Binding::Element { ty, offset, .. } | Binding::Followed { ty, offset, .. } => {
                let (container, index) = self.address(binding, span)?;
                self.load_slots(ty, container, index, offset + first, leaves)
            }
            Binding::Mirrored(ref both) => return self.load_bound(&both[0], first, leaves, span),
            Binding::Closure(..) => unreachable!("a closure that is used as a value is kept"),
        })
    }

    /// Gives what it has stored.
    pub(super) fn store_bound(&mut self, binding: &Binding, first: usize, value: &Unjoined, span: Span) -> Lowered {
        match *binding {
            Binding::Variables(ref all) => {
                let values = self.join(value);
                for (&variable, &value) in all[first..].iter().zip(&values) {
                    let value = self.separate(value);
                    self.builder.set(variable, value);
                }
                Ok(values)
            }
            Binding::Attribute(start) => {
                let values = self.join(value);
                self.store_globals(start + first, &values);
                Ok(values)
            }
            Binding::Element { ty, offset, .. } | Binding::Followed { ty, offset, .. } => {
                let ((container, index), values) = (self.address(binding, span)?, self.join(value));
                self.store_slots(ty, container, index, offset + first, &values);
                Ok(values)
            }
            Binding::Mirrored(ref both) => {
                let values = self.store_bound(&both[1], first, value, span)?;
                self.store_bound(&both[0], first, &Unjoined::Whole(values), span)
            }
            Binding::Closure(..) => unreachable!("a closure in a variable that is assigned again is kept"),
        }
    }

    /// The container that an element is in now, and its index.
    pub(super) fn address(&mut self, binding: &Binding, span: Span) -> Lowered<(Value, Value)> {
        match *binding {
            Binding::Element { container, index, .. } => Ok((self.builder.get(container), self.builder.get(index))),
            Binding::Followed { ty, cursor, .. } => {
                let cursor = self.builder.get(cursor);
                let [holder, index] = [cursor::HOLDER, cursor::INDEX].map(|field| self.load_cursor(ty, cursor, field));
                let zero = self.int(0);
                let is_lost = self.compare(Comparison::Less, index, zero);
                let why = "this element can no longer be found: its array was sorted or shuffled while it was in use";
                self.either(is_lost, |this| Err(this.fault(why, span)), |_| nothing())?;
                Ok((holder, index))
            }
            Binding::Mirrored(ref both) => self.address(&both[0], span),
            _ => unreachable!("only elements have addresses"),
        }
    }
}
