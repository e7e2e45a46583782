//! Loops over conditions, ranges, arrays and maps.

use chasm_check::typed::{Expression, LocalId, Loop, Over, Storage};
use chasm_syntax::Span;
use chasm_types::arithmetic::{Binary, Comparison, Unary};
use chasm_types::{MAP_ENTRY_PREFIX, Routine, Type, TypeKind, cursor};

use super::bindings::{Binding, Variable};
use super::builder::{Label, Lowered};
use super::places::value_offset;
use super::{Lowering, OpenLoop, nothing};
use crate::{Op, Value, Values};

/// What one turn over an array or a map has come to.
pub(super) struct Visit {
    container: Value,
    pub key: Values,
    pub value: Values,
    /// The index, and for a map the serial number.
    position: Values,
}

impl Lowering<'_> {
    pub(super) fn repeat(&mut self, repeated: &Loop, span: Span) -> Lowered {
        let mut variables = self.assigned_by_closures.clone();
        for binding in repeated.assigned.iter().filter_map(|local| self.bindings.get(local)) {
            binding.add_assigned(true, self.source, &mut variables);
        }
        variables.extend(self.variables_renewed_by_waits());
        self.begin_part(match repeated.over {
            Over::While(_) => None,
            Over::Range { variable, .. } => Some(variable),
            Over::Container { key, value, .. } => value.or(key),
        });
        variables.sort_unstable();
        variables.dedup();
        match repeated.over {
            Over::While(ref condition) => self.repeat_while(condition, &repeated.body, variables, span),
            Over::Range { variable, ref from, ref to, ref step } => {
                let (from, to) = (self.expression(from)?[0], self.head(to)?);
                let body = |this: &mut Self, index| {
                    this.declare(variable, &[index]);
                    this.expression(&repeated.body)
                };
                match step {
                    Some(step) => self.count_by(from, to, step, variables, body),
                    None => self.count(from, to, None, variables, body),
                }
            }
            Over::Container { key, value, ref container, writes_through, is_followed } => {
                let (ty, container, none) = (container.ty, self.head(container)?, self.int(cursor::NO_ELEMENT));
                let cursor = is_followed.then(|| self.new_cursor(ty, container, none, span));
                let body = |this: &mut Self, visit: Visit| {
                    key.into_iter().for_each(|key| this.declare(key, &visit.key));
                    value.into_iter().for_each(|id| this.bind_element(id, writes_through, ty, cursor, &visit));
                    this.expression(&repeated.body)
                };
                match self.types.kind(ty) {
                    TypeKind::Array(_) => self.for_each_element(ty, container, cursor, variables, body),
                    _ => self.for_each_entry(
                        ty,
                        container,
                        cursor.filter(|_| self.waiting.is_some()),
                        variables,
                        span,
                        body,
                    ),
                }
            }
        }
    }

    fn repeat_while(
        &mut self,
        condition: &Expression,
        body: &Expression,
        variables: Vec<Variable>,
        span: Span,
    ) -> Lowered {
        let exit = self.builder.label();
        let (header, _) = self.builder.begin_loop(variables, &[]);
        self.visit_statement(span);
        let start = self.builder.label();
        _ = self.branch_on(condition, start, exit);
        if self.builder.enter(start).and_then(|_| self.turn(exit, |this| this.expression(body))).is_ok() {
            self.builder.repeat(&header, &[]);
        }
        self.builder.enter(exit)
    }

    /// The variable is the element itself, a copy, or a copy whose fields are also written to the element.
    fn bind_element(&mut self, id: LocalId, writes_through: bool, ty: Type, cursor: Option<Value>, visit: &Visit) {
        let container = visit.container;
        let is_place = self.function.locals[id.index()].storage == Storage::Place;
        if !is_place {
            self.declare(id, &visit.value);
        }
        // After a wait, the code may be a version that does write through.
        if let Some(cursor) = cursor.filter(|_| is_place || writes_through || self.waiting.is_some()) {
            self.store_cursor(ty, cursor, cursor::HOLDER, &[&[container], &visit.position[..]].concat());
        }
        if !is_place && !writes_through {
            return;
        }
        let offset = if self.types.is_map(ty) { value_offset(&visit.key) } else { 0 };
        let place = match cursor {
            Some(cursor) => Binding::Followed { ty, cursor: self.builder.declare(cursor), offset },
            None => self.element(ty, container, visit.position[0], offset),
        };
        self.bind(id, if is_place { place } else { Binding::Mirrored([self.bindings[&id].clone(), place].into()) });
    }

    fn for_each_element(
        &mut self,
        ty: Type,
        array: Value,
        cursor: Option<Value>,
        variables: Vec<Variable>,
        body: impl FnOnce(&mut Self, Visit) -> Lowered,
    ) -> Lowered {
        let visit = |this: &mut Self, array: Value, index: Value| {
            let value = this.load_slots(ty, array, index, 0, this.types.slots(this.types.key_and_value(ty).1));
            body(this, Visit { container: array, key: [index][..].into(), value, position: [index][..].into() })
        };
        let Some(cursor) = cursor else {
            let (zero, length) = (self.int(0), self.int_op(Op::Length(ty), &[array]));
            return self.count(zero, length, Some((ty, array)), variables, |this, index| visit(this, array, index));
        };
        let exit = self.builder.label();
        let turns = || -> Lowered<()> {
            let (header, _) = self.builder.begin_loop(variables, &[]);
            let array = if self.waiting.is_some() { self.load_cursor(ty, cursor, cursor::SOURCE) } else { array };
            let [index, end] = [cursor::NEXT, cursor::END].map(|field| self.load_cursor(ty, cursor, field));
            for limit in [end, self.int_op(Op::Length(ty), &[array])] {
                let more = self.compare(Comparison::Less, index, limit);
                self.require(more, exit)?;
            }
            let next = self.plus_one(index);
            self.store_cursor(ty, cursor, cursor::NEXT, &[next]);
            self.turn(exit, |this| visit(this, array, index))?;
            self.builder.repeat(&header, &[]);
            Ok(())
        };
        _ = { turns }();
        self.builder.enter(exit)
    }

    /// It goes on while the distance that is left is more than a step, which unlike the counter cannot overflow.
    fn count_by(
        &mut self,
        from: Value,
        to: Value,
        step: &Expression,
        variables: Vec<Variable>,
        body: impl FnOnce(&mut Self, Value) -> Lowered,
    ) -> Lowered {
        let (span, step, zero) = (step.span, self.head(step)?, self.int(0));
        let is_zero = self.not(step);
        self.either(is_zero, |this| Err(this.fault("a range's step cannot be 0", span)), |_| nothing())?;
        let (falls, stride) =
            (self.compare(Comparison::Less, step, zero), self.int_op(Op::Unary(Unary::Absolute), &[step]));
        let ends = |this: &mut Self, at| [[to, at], [at, to]].map(|[a, b]| this.int_op(Op::Select, &[falls, a, b]));
        let exit = self.builder.label();
        let turns = || -> Lowered<()> {
            let [low, high] = ends(self, from);
            let any = self.compare(Comparison::Less, low, high);
            self.require(any, exit)?;
            let (header, index) = self.builder.begin_loop(variables, &[from]);
            self.turn(exit, |this| body(this, index[0]))?;
            let [low, high] = ends(self, index[0]);
            let left = self.int_op(Op::Binary(Binary::Subtract), &[high, low]);
            let (next, more) = (
                self.int_op(Op::Binary(Binary::Add), &[index[0], step]),
                self.compare(Comparison::Below, stride, left),
            );
            self.require(more, exit)?;
            self.builder.repeat(&header, &[next]);
            Ok(())
        };
        _ = { turns }();
        self.builder.enter(exit)
    }

    /// One turn of a loop's body, up to where `continue` goes.
    fn turn(&mut self, exit: Label, body: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        let next_turn = self.builder.label();
        self.loops.push(OpenLoop { next_turn, exit });
        self.begin_part(None);
        if body(self).is_ok() {
            self.builder.jump(next_turn, &[]);
        }
        self.loops.pop();
        self.builder.enter(next_turn)
    }

    /// Counts up, testing at the bottom. Over an array it also stops at the length that the array has by then.
    fn count(
        &mut self,
        from: Value,
        to: Value,
        array: Option<(Type, Value)>,
        variables: Vec<Variable>,
        body: impl FnOnce(&mut Self, Value) -> Lowered,
    ) -> Lowered {
        let exit = self.builder.label();
        let turns = || -> Lowered<()> {
            let any = self.compare(Comparison::Less, from, to);
            self.require(any, exit)?;
            let (header, index) = self.builder.begin_loop(variables, &[from]);
            self.turn(exit, |this| body(this, index[0]))?;
            let length = array.map(|(ty, array)| self.int_op(Op::Length(ty), &[array]));
            let next = self.plus_one(index[0]);
            for end in length.into_iter().chain([to]) {
                let more = self.compare(Comparison::Less, next, end);
                self.require(more, exit)?;
            }
            self.builder.repeat(&header, &[next]);
            Ok(())
        };
        _ = { turns }();
        self.builder.enter(exit)
    }

    /// Visits the entries that the map has now, unless they are deleted first. In a task, a cursor has the serial numbers,
    /// since a save or a reload gives the entries new ones.
    pub(super) fn for_each_entry(
        &mut self,
        ty: Type,
        mut map: Value,
        cursor: Option<Value>,
        variables: Vec<Variable>,
        span: Span,
        body: impl FnOnce(&mut Self, Visit) -> Lowered,
    ) -> Lowered {
        let (key, value) = self.types.key_and_value(ty);
        let (key, value) = (self.types.slots(key), self.types.slots(value));
        let (exit, zero) = (self.builder.label(), self.int(0));
        let mut end = self.routine(Routine::MapNextSerial, ty, &[map], Type::INT, span)[0];
        cursor.into_iter().for_each(|cursor| self.store_cursor(ty, cursor, cursor::END, &[end]));
        let (header, mut from) = self.builder.begin_loop(variables, &[zero, zero]);
        if let Some(cursor) = cursor {
            let fields = [cursor::SOURCE, cursor::NEXT, cursor::END, cursor::GUESS];
            [map, from[1], end, from[0]] = fields.map(|field| self.load_cursor(ty, cursor, field));
        }
        let (found, search) = (self.builder.label(), self.builder.label());
        if self.require_entry(ty, map, [from[0], from[1], end], search).is_ok() {
            self.builder.jump(found, &from[..1]);
        }
        self.arm(search, found, |this| {
            let (none, entry) =
                (this.int(-1), this.routine(Routine::MapNext, ty, &[map, from[0], from[1], end], Type::INT, span));
            let exists = this.compare(Comparison::Less, none, entry[0]);
            this.require(exists, exit).map(|_| entry)
        });
        let entry = self.builder.enter(found)?[0];
        let serial = self.load_slots(ty, map, entry, 0, &[Type::INT])[0];
        if let Some(cursor) = cursor {
            let next = [self.plus_one(serial), end, self.plus_one(entry)];
            self.store_cursor(ty, cursor, cursor::NEXT, &next);
        }
        let key_values = self.load_slots(ty, map, entry, MAP_ENTRY_PREFIX as usize, key);
        let values = self.load_slots(ty, map, entry, value_offset(key), value);
        let visit = Visit { container: map, key: key_values, value: values, position: [entry, serial][..].into() };
        if self.turn(exit, |this| body(this, visit)).is_ok() {
            let next = [self.plus_one(entry), self.plus_one(serial)];
            self.builder.repeat(&header, &next);
        }
        self.builder.enter(exit)
    }

    /// Goes on if the entry is there with this serial number, below `end`. Unless some were deleted, the next one is.
    fn require_entry(&mut self, ty: Type, map: Value, [entry, serial, end]: [Value; 3], otherwise: Label) -> Lowered {
        let length = self.int_op(Op::Length(ty), &[map]);
        for (value, limit) in [(serial, end), (entry, length)] {
            let is_below = self.compare(Comparison::Less, value, limit);
            self.require(is_below, otherwise)?;
        }
        let stored = self.load_slots(ty, map, entry, 0, &[Type::INT])[0];
        let is_expected = self.compare(Comparison::Equal, stored, serial);
        self.require(is_expected, otherwise)
    }
}
