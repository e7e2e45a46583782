//! Conditions, matches and loops.

use chasm_check::typed::{Expression, Kind, LocalId, Loop, Match, Over, Pattern};
use chasm_syntax::Span;
use chasm_types::arithmetic::Comparison;
use chasm_types::{MAP_ENTRY_PREFIX, Routine, Type, TypeKind};
use smallvec::smallvec;

use super::builder::{Label, Lowered};
use super::places::{Holder, value_offset};
use super::{Lowering, OpenLoop, nothing};
use crate::{ExitKind, Op, Value, Values};

/// A match with fewer constants, or with more table entries for each, is a chain of tests.
const FEWEST_SWITCH_CASES: usize = 3;
const MOST_ENTRIES_PER_CASE: usize = 16;

impl Lowering<'_> {
    fn branch_on(&mut self, condition: &Expression, yes: Label, no: Label) -> Lowered<()> {
        match &condition.kind {
            Kind::Not(inner) => return self.branch_on(inner, no, yes),
            Kind::And(sides) | Kind::Or(sides) => {
                let second = self.builder.label();
                let (if_true, if_false) =
                    if matches!(condition.kind, Kind::And(_)) { (second, no) } else { (yes, second) };
                _ = self.branch_on(&sides[0], if_true, if_false);
                self.builder.enter(second)?;
                return self.branch_on(&sides[1], yes, no);
            }
            Kind::Compare(operator, sides) => match self.comparison(*operator, sides, condition.span)? {
                (holds, false) => self.builder.branch(holds, yes, no),
                (fails, true) => self.builder.branch(fails, no, yes),
            },
            _ => {
                let holds = self.expression(condition)?[0];
                self.builder.branch(holds, yes, no);
            }
        }
        Ok(())
    }

    /// Runs the code and jumps to `done` if the condition holds, and else goes on.
    fn when(&mut self, condition: &Expression, done: Label, code: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        let (yes, no) = (self.builder.label(), self.builder.label());
        _ = self.branch_on(condition, yes, no);
        self.arm(yes, done, code);
        self.builder.enter(no)
    }

    pub(super) fn condition_as_value(&mut self, condition: &Expression) -> Lowered {
        let (done, [no, yes]) = (self.builder.label(), [0, 1].map(|value| self.int(value)));
        if self.when(condition, done, |_| Ok(smallvec![yes])).is_ok() {
            self.builder.jump(done, &[no]);
        }
        self.builder.enter(done)
    }

    pub(super) fn conditional(
        &mut self,
        branches: &[(Expression, Expression)],
        otherwise: Option<&Expression>,
    ) -> Lowered {
        let done = self.builder.label();
        let last = branches
            .iter()
            .try_for_each(|(condition, body)| self.when(condition, done, |this| this.expression(body)).map(drop));
        if let Ok(values) = last.and_then(|()| otherwise.map_or_else(nothing, |body| self.expression(body))) {
            self.builder.jump(done, &values);
        }
        self.builder.enter(done)
    }

    pub(super) fn matching(&mut self, matching: &Match, span: Span) -> Lowered {
        let (ty, subject) = (matching.subject.ty, self.expression(&matching.subject)?);
        let (done, unmatched) = (self.builder.label(), self.builder.label());
        let labels: Vec<Label> = matching.arms.iter().map(|_| self.builder.label()).collect();
        _ = self.choose_arm(matching, &subject, &labels, unmatched);
        for ((pattern, body), label) in matching.arms.iter().zip(labels) {
            self.arm(label, done, |this| {
                if let Pattern::Variant(index, locals) = pattern {
                    this.bind_payload(ty, *index, locals, &subject);
                }
                this.expression(body)
            });
        }
        let fail = |this: &mut Self| {
            if matching.must_match { Err(this.fail(Routine::FailMatch, ty, &subject, span)) } else { nothing() }
        };
        self.arm(unmatched, done, fail);
        self.builder.enter(done)
    }

    fn choose_arm(&mut self, matching: &Match, subject: &[Value], labels: &[Label], unmatched: Label) -> Lowered<()> {
        let ty = matching.subject.ty;
        let constant = |pattern: &Pattern| match pattern {
            Pattern::Variant(index, _) => Some(*index as i64),
            Pattern::Equal(Expression { kind: Kind::Scalar(bits), .. }) if ty != Type::FLOAT => Some(*bits as i64),
            _ => None,
        };
        let cases: Vec<i64> = matching.arms.iter().map_while(|arm| constant(&arm.0)).collect();
        let (lowest, highest) = (cases.iter().copied().min().unwrap_or(0), cases.iter().copied().max().unwrap_or(0));
        let mut tested = 0;
        if cases.len() >= FEWEST_SWITCH_CASES && highest.abs_diff(lowest) < (cases.len() * MOST_ENTRIES_PER_CASE) as u64
        {
            let rest = self.builder.label();
            let mut table = vec![rest; (highest - lowest) as usize + 2];
            cases.iter().zip(labels).rev().for_each(|(case, &label)| table[(case - lowest) as usize] = label);
            self.builder.leave(ExitKind::Switch(lowest), smallvec![subject[0]], &table, &[]);
            self.builder.enter(rest)?;
            tested = cases.len();
        }
        for ((pattern, _), &label) in matching.arms.iter().zip(labels).skip(tested) {
            let matches = match pattern {
                Pattern::Any => self.int(1),
                Pattern::Equal(value) => {
                    let values = self.expression(value)?;
                    self.equal(ty, subject, &values, value.span)
                }
                Pattern::Variant(index, _) => {
                    let tag = self.int(*index as i64);
                    self.compare(Comparison::Equal, subject[0], tag)
                }
            };
            let next = self.builder.label();
            self.builder.branch(matches, label, next);
            self.builder.enter(next)?;
        }
        self.builder.jump(unmatched, &[]);
        Ok(())
    }

    fn bind_payload(&mut self, ty: Type, index: usize, locals: &[LocalId], subject: &[Value]) {
        let Some(variant) = self.types.as_enum(ty).map(|definition| &definition.variants[index]) else { return };
        let mut payload = variant.slots.iter().map(|&slot| subject[slot]);
        for (&local, &part) in locals.iter().zip(&variant.payload) {
            let values: Values = payload.by_ref().take(self.types.size(part)).collect();
            self.set_local(local, 0, &values);
        }
    }

    pub(super) fn repeat(&mut self, repeated: &Loop, span: Span) -> Lowered {
        let slots = |local: &LocalId| self.local_slots[local.index()]..self.local_slots[local.index() + 1];
        let variables: Vec<usize> = repeated.assigned.iter().flat_map(slots).collect();
        match &repeated.over {
            Over::While(condition) => {
                let exit = self.builder.label();
                let (header, _) = self.builder.begin_loop(variables, &[]);
                let body = self.builder.label();
                _ = self.branch_on(condition, body, exit);
                if self
                    .builder
                    .enter(body)
                    .and_then(|_| self.turn(exit, |this| this.expression(&repeated.body)))
                    .is_ok()
                {
                    self.builder.repeat(&header, &[]);
                }
                self.builder.enter(exit)
            }
            Over::Range { variable, from, to } => {
                let (from, to) = (self.expression(from)?[0], self.expression(to)?[0]);
                self.count(from, to, None, variables, |this, index| {
                    this.set_local(*variable, 0, &[index]);
                    this.expression(&repeated.body)
                })
            }
            Over::Container { key, value, container } => {
                let (ty, container) = (container.ty, self.expression(container)?[0]);
                let body = |this: &mut Self, key_values: &[Value], element: &[Value], holder| {
                    key.iter().for_each(|&key| this.set_local(key, 0, key_values));
                    value.iter().for_each(|&value| this.set_local(value, 0, element));
                    this.loops.last_mut().expect("the loop is open").element = value.map(|value| (value, holder));
                    this.expression(&repeated.body)
                };
                let TypeKind::Array(element) = *self.types.kind(ty) else {
                    return self.for_each_entry(ty, container, variables, span, |this, key, value| {
                        body(this, &key, &value, Holder::Entry { ty, map: container, key: key.clone() })
                    });
                };
                let (zero, length) = (self.int(0), self.int_op(Op::Length(ty), &[container]));
                self.count(zero, length, Some((ty, container)), variables, |this, index| {
                    let values = this.load_slots(ty, container, index, 0, this.types.slots(element));
                    body(this, &[index], &values, Holder::Element { ty, array: container, index })
                })
            }
        }
    }

    /// One turn of a loop's body, up to where `continue` goes.
    fn turn(&mut self, exit: Label, body: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        let next_turn = self.builder.label();
        self.loops.push(OpenLoop { next_turn, exit, element: None });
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
        variables: Vec<usize>,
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

    /// Visits the entries that the map has now, unless they are deleted first.
    pub(super) fn for_each_entry(
        &mut self,
        ty: Type,
        map: Value,
        variables: Vec<usize>,
        span: Span,
        body: impl FnOnce(&mut Self, Values, Values) -> Lowered,
    ) -> Lowered {
        let (key, value) = self.types.key_and_value(ty);
        let (key, value) = (self.types.slots(key), self.types.slots(value));
        let (exit, zero) = (self.builder.label(), self.int(0));
        let end = self.routine(Routine::MapNextSerial, ty, &[map], Type::INT, span)[0];
        let (header, from) = self.builder.begin_loop(variables, &[zero, zero]);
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
        let key_values = self.load_slots(ty, map, entry, MAP_ENTRY_PREFIX as usize, key);
        let values = self.load_slots(ty, map, entry, value_offset(key), value);
        if self.turn(exit, |this| body(this, key_values, values)).is_ok() {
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
