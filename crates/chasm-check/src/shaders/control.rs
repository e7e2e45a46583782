//! A shader's branches and loops.

use chasm_shader::{Operation, Register, Statement};
use chasm_syntax::Span;
use chasm_syntax::tree::Operator;
use chasm_types::Type;
use chasm_types::arithmetic::{Binary, Comparison};

use super::{Exit, Part, Translated, Translator, Value};
use crate::typed::{Arm, Expression, Loop, Match, Over, Pattern};

/// A GPU cannot be interrupted, so after this many turns for one pixel, loops end.
const MAX_TURNS: i64 = 4096;

/// Loops with constant bounds are spared the counting up to this many turns, and a driver can then unroll them.
const MAX_UNCOUNTED_TURNS: u64 = 256;

#[derive(Default)]
pub struct Loops {
    /// The variable that counts the turns.
    turns: Option<Register>,
    /// How often the current code may run, if it is in a loop.
    repeats: Option<u64>,
}

impl Translator<'_> {
    /// The statements that `fill` adds, and what it gives if it comes to its end.
    pub(super) fn block<Output>(
        &mut self,
        fill: impl FnOnce(&mut Self) -> Translated<Output>,
    ) -> Translated<(Vec<Statement>, Option<Output>)> {
        self.builder.begin_block();
        let outcome = fill(self);
        let statements = self.builder.end_block();
        match outcome {
            Err(Exit::Unreachable) => Ok((statements, None)),
            _ => Ok((statements, Some(outcome?))),
        }
    }

    fn either(
        &mut self,
        condition: Register,
        span: Span,
        then: impl FnOnce(&mut Self) -> Translated,
        otherwise: impl FnOnce(&mut Self) -> Translated,
    ) -> Translated {
        let mut result = None;
        let (then, _) = self.block(|this| then(this).and_then(|value| this.join(&mut result, &value, span)))?;
        let (otherwise, _) =
            self.block(|this| otherwise(this).and_then(|value| this.join(&mut result, &value, span)))?;
        self.builder.push(Statement::If(condition, then, otherwise));
        result.ok_or(Exit::Unreachable)
    }

    /// Its value, or none if the type has none.
    fn branch(&mut self, body: &Expression, ty: Type) -> Translated {
        self.expression(body).map(|value| value.into_iter().take(self.types.size(ty)).collect())
    }

    /// `and`, which is decided by false, or `or`.
    pub(super) fn short_circuit(&mut self, [left, right]: &[Expression; 2], decided_by: bool) -> Translated {
        let (left, decided) = (self.number(left)?, Part::Register(self.builder.int(decided_by.into())));
        let goes_on = if decided_by { self.builder.not(left) } else { left };
        self.either(goes_on, right.span, |this| this.expression(right), |_| Ok(vec![decided]))
    }

    pub(super) fn conditional(
        &mut self,
        branches: &[(Expression, Expression)],
        otherwise: Option<&Expression>,
        ty: Type,
        span: Span,
    ) -> Translated {
        let [(condition, body), rest @ ..] = branches else {
            return otherwise.map_or(Ok(Value::new()), |otherwise| self.branch(otherwise, ty));
        };
        let condition = self.number(condition)?;
        self.deeper(span, |this| {
            this.either(
                condition,
                span,
                |this| this.branch(body, ty),
                |this| this.conditional(rest, otherwise, ty, span),
            )
        })
    }

    pub(super) fn matching(&mut self, matching: &Match, ty: Type, span: Span) -> Translated {
        let subject = self.expression(&matching.subject)?;
        self.arms(&matching.arms, (&subject, matching.subject.ty), ty, span)
    }

    /// A shader cannot fault, so if none fits, the value is all zeros.
    fn arms(&mut self, arms: &[Arm], subject: (&[Part], Type), ty: Type, span: Span) -> Translated {
        let [arm, rest @ ..] = arms else { return Ok(self.zero(ty)) };
        let (never, mut payload) = (self.builder.int(0), None);
        let mut fits = never;
        // Backwards, so that the first that fits has the last word on the payload.
        for pattern in arm.patterns.iter().rev() {
            let (holds, bound) = self.pattern(pattern, &arm.patterns[0], subject, span)?;
            if arm.patterns.len() == 1 {
                (fits, payload) = (holds, Some(bound));
            } else {
                let (binding, _) = self.block(|this| this.join(&mut payload, &bound, span))?;
                self.builder.push(Statement::If(holds, binding, Vec::new()));
                fits = self.builder.binary(Binary::Or, fits, holds);
            }
        }
        let mut payload = payload.into_iter().flatten();
        for &local in arm.patterns[0].locals() {
            let size = self.types.size(self.function().locals[local.index()].ty);
            self.declare(local, payload.by_ref().take(size).collect(), span)?;
        }
        if let Some(guard) = &arm.guard {
            let holds = self.either(fits, span, |this| this.expression(guard), |_| Ok(vec![Part::Register(never)]))?;
            fits = self.register(&holds[0], span)?;
        }
        self.deeper(span, |this| {
            this.either(fits, span, |this| this.branch(&arm.body, ty), |this| this.arms(rest, subject, ty, span))
        })
    }

    /// Whether it fits, and the values that it gives the locals, in the order that `first` has those.
    fn pattern(
        &mut self,
        pattern: &Pattern,
        first: &Pattern,
        (subject, ty): (&[Part], Type),
        span: Span,
    ) -> Translated<(Register, Value)> {
        let (index, locals) = match pattern {
            Pattern::Any => return Ok((self.builder.int(1), Value::new())),
            Pattern::Equal(value) => {
                let value = self.expression(value)?;
                return Ok((self.comparison(Operator::Equal, subject, &value, span)?, Value::new()));
            }
            Pattern::Variant(index, locals) => (*index, locals),
        };
        let (tag, slots) = (Part::Register(self.builder.int(index as i64)), self.payload_slots(ty, index));
        let payload = self.types.as_enum(ty).map_or(&[][..], |definition| &definition.variants[index].payload);
        let starts = self.types.first_slots(payload.iter().copied());
        let positions = first.locals().filter_map(|&local| locals.iter().position(|&own| own == Some(local)));
        let bound = positions.flat_map(|at| &slots[starts[at]..][..self.types.size(payload[at])]);
        let bound = bound.map(|&slot| subject[slot].clone()).collect();
        Ok((self.comparison(Operator::Equal, &subject[..1], &[tag], span)?, bound))
    }

    pub(super) fn repeat(&mut self, Loop { over, body, .. }: &Loop, span: Span) -> Translated {
        let (zero, one) = (self.builder.int(0), self.builder.int(1));
        match over {
            Over::While(condition) => self.turns(None, |this| {
                let ends = this.number(condition).map(|holds| this.builder.not(holds))?;
                this.builder.break_if(ends);
                this.expression(body)
            }),
            Over::Range { variable, from, to, step } => {
                let range =
                    [self.number(from)?, self.number(to)?, step.as_ref().map_or(Ok(one), |step| self.number(step))?];
                self.count(range, |this, index| {
                    this.declare(*variable, vec![Part::Register(index)], span)?;
                    this.expression(body)
                })
            }
            Over::Container { key, value, container, .. } => {
                let (array, element) = (self.expression(container)?, self.types.key_and_value(container.ty).1);
                let length = self.length(&array[0], container.span)?;
                self.count([zero, length, one], |this, index| {
                    key.iter().try_for_each(|&key| this.declare(key, vec![Part::Register(index)], span))?;
                    if let Some(id) = *value {
                        let element = this.element(&array[0], index, element, span)?;
                        this.bind_element(id, element, span)?;
                    }
                    this.expression(body)
                })
            }
        }
    }

    /// The step comes first in each turn, which is where `continue` goes.
    fn count(
        &mut self,
        range @ [from, to, step]: [Register; 3],
        body: impl FnOnce(&mut Self, Register) -> Translated,
    ) -> Translated {
        let known = match range.map(|register| self.builder.value(register).map(u64::cast_signed)) {
            [Some(from), Some(to), Some(step)] if step != 0 => Some(from.abs_diff(to).div_ceil(step.unsigned_abs())),
            _ => None,
        };
        let before = self.builder.binary(Binary::Subtract, from, step);
        let (counter, zero) = (self.builder.copy(before), self.builder.int(0));
        let falls = self.builder.compare(Comparison::Less, step, zero);
        self.turns(known, |this| {
            let builder = &mut this.builder;
            let index = builder.binary(Binary::Add, counter, step);
            builder.push(Statement::Assign(counter, index));
            let [low, high] = [[to, index], [index, to]].map(|[a, b]| match builder.value(falls) {
                Some(falls) => [b, a][falls as usize],
                None => builder.operate(Operation::Select, &[falls, a, b]),
            });
            let goes_on = builder.compare(Comparison::Less, low, high);
            let ends = builder.not(goes_on);
            builder.break_if(ends);
            body(this, index)
        })
    }

    /// A loop, with how many turns it makes if that is known.
    fn turns(&mut self, known: Option<u64>, body: impl FnOnce(&mut Self) -> Translated) -> Translated {
        let (outer, returns) = (self.loops.repeats, self.returns());
        let repeats = outer.unwrap_or(1).saturating_mul(known.unwrap_or(u64::MAX).max(1));
        self.loops.repeats = Some(repeats);
        let turn = self.block(|this| {
            if repeats > MAX_UNCOUNTED_TURNS {
                let builder = &mut this.builder;
                let turns = *this.loops.turns.get_or_insert_with(|| builder.counter());
                let (one, most) = (builder.int(1), builder.int(MAX_TURNS));
                let next = builder.binary(Binary::Add, turns, one);
                builder.push(Statement::Assign(turns, next));
                let is_over = builder.compare(Comparison::Less, most, next);
                builder.break_if(is_over);
            }
            body(this)
        });
        self.loops.repeats = outer;
        self.builder.push(Statement::Loop(turn?.0));
        self.go_on_returning(returns);
        Ok(Value::new())
    }
}
