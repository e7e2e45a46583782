//! Conditions and matches.

use chasm_check::typed::{Arm, Expression, Kind, LocalId, Match, Pattern};
use chasm_syntax::Span;
use chasm_types::arithmetic::Comparison;
use chasm_types::{Routine, Type};
use smallvec::smallvec;

use super::builder::{Label, Lowered};
use super::{Lowering, nothing};
use crate::{ExitKind, Value, Values};

/// A match with fewer constants, or with more table entries for each, is a chain of tests.
const FEWEST_SWITCH_CASES: usize = 3;
const MOST_ENTRIES_PER_CASE: usize = 16;

impl Lowering<'_> {
    pub(super) fn branch_on(&mut self, condition: &Expression, yes: Label, no: Label) -> Lowered<()> {
        let mark = self.mark();
        let outcome = self.test(condition, yes, no);
        self.drop_held(mark);
        outcome
    }

    fn test(&mut self, condition: &Expression, yes: Label, no: Label) -> Lowered<()> {
        match &condition.kind {
            Kind::Not(inner) => return self.branch_on(inner, no, yes),
            Kind::And(sides) | Kind::Or(sides) => {
                let second = self.builder.label();
                let (if_true, if_false) =
                    if matches!(condition.kind, Kind::And(_)) { (second, no) } else { (yes, second) };
                _ = self.branch_on(&sides[0], if_true, if_false);
                self.builder.enter(second)?;
                let mark = self.mark();
                let outcome = self.branch_on(&sides[1], yes, no);
                self.leave_scope(mark);
                return outcome;
            }
            Kind::Compare(operator, sides) => match self.comparison(*operator, sides, condition.span)? {
                (holds, false) => self.builder.branch(holds, yes, no),
                (fails, true) => self.builder.branch(fails, no, yes),
            },
            _ => {
                self.inspecting.is_unwritten = matches!(condition.kind, Kind::Block(_));
                let holds = self.expression(condition)?[0];
                self.builder.branch(holds, yes, no);
            }
        }
        Ok(())
    }

    /// Runs the code and jumps to `done` if the condition holds, and else goes on.
    fn when(&mut self, condition: &Expression, done: Label, code: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        let (yes, no) = (self.builder.label(), self.builder.label());
        let listed = self.inspecting.in_scope.len();
        _ = self.branch_on(condition, yes, no);
        self.arm(yes, done, code);
        // What the condition binds has no value if it fails.
        self.unlist(listed);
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
        let last = branches.iter().enumerate().try_for_each(|(position, (condition, body))| {
            if position > 0 {
                self.visit_statement(condition.span);
            }
            self.when(condition, done, |this| this.expression(body)).map(drop)
        });
        if let Ok(values) = last.and_then(|()| otherwise.map_or_else(nothing, |body| self.expression(body))) {
            self.builder.jump(done, &values);
        }
        self.builder.enter(done)
    }

    pub(super) fn matching(&mut self, matching: &Match, span: Span) -> Lowered {
        let (ty, subject) = (matching.subject.ty, self.expression(&matching.subject)?);
        let done = self.builder.label();
        // A guard may assign variables, so the arms after one are chosen among by themselves.
        let unmatched = (matching.arms.split_inclusive(|arm| arm.guard.is_some()))
            .try_for_each(|arms| self.arms(arms, ty, &subject, done).map(drop));
        match unmatched {
            Ok(()) if matching.must_match => _ = self.fail(Routine::FailMatch, ty, &subject, span),
            Ok(()) => _ = self.builder.jump(done, &[]),
            Err(_) => {}
        }
        self.builder.enter(done)
    }

    /// Goes on if none of them is taken.
    fn arms(&mut self, arms: &[Arm], ty: Type, subject: &[Value], done: Label) -> Lowered {
        let unmatched = self.builder.label();
        let labels: Vec<Label> = arms.iter().map(|_| self.builder.label()).collect();
        let mark = self.mark();
        _ = self.choose_arm(arms, ty, subject, &labels, unmatched);
        for (arm, label) in arms.iter().zip(labels) {
            self.leave_scope(mark);
            let Ok(carried) = self.builder.enter(label) else { continue };
            let first = &arm.patterns[0];
            let mut payload = if arm.patterns.len() > 1 { carried } else { self.payload(ty, first, first, subject) };
            for &local in first.locals() {
                let values: Values = payload.drain(..self.types.size(self.function.locals[local.index()].ty)).collect();
                self.declare(local, &values);
            }
            let guarded = arm.guard.iter().try_for_each(|guard| {
                let holds = self.builder.label();
                _ = self.branch_on(guard, holds, unmatched);
                self.builder.enter(holds).map(drop)
            });
            if let Ok(values) = guarded.and_then(|()| self.expression(&arm.body)) {
                self.builder.jump(done, &values);
            }
        }
        self.leave_scope(mark);
        self.builder.enter(unmatched)
    }

    fn choose_arm(
        &mut self,
        arms: &[Arm],
        ty: Type,
        subject: &[Value],
        labels: &[Label],
        unmatched: Label,
    ) -> Lowered<()> {
        let patterns =
            || arms.iter().zip(labels).flat_map(|(arm, &label)| arm.patterns.iter().map(move |one| (one, arm, label)));
        let constant = |(pattern, arm, label): (&Pattern, &Arm, Label)| match pattern {
            Pattern::Variant(index, _) if arm.patterns.len() == 1 || pattern.locals().next().is_none() => {
                Some((*index as i64, label))
            }
            Pattern::Equal(Expression { kind: Kind::Scalar(bits), .. }) if ty != Type::FLOAT => {
                Some((*bits as i64, label))
            }
            _ => None,
        };
        let cases: Vec<(i64, Label)> = patterns().map_while(constant).collect();
        let values = || cases.iter().map(|case| case.0);
        let (lowest, highest) = (values().min().unwrap_or(0), values().max().unwrap_or(0));
        let mut tested = 0;
        if cases.len() >= FEWEST_SWITCH_CASES && highest.abs_diff(lowest) < (cases.len() * MOST_ENTRIES_PER_CASE) as u64
        {
            let rest = self.builder.label();
            let mut table = vec![rest; (highest - lowest) as usize + 2];
            cases.iter().rev().for_each(|&(case, label)| table[(case - lowest) as usize] = label);
            self.builder.leave(ExitKind::Switch(lowest), smallvec![subject[0]], &table, &[]);
            self.builder.enter(rest)?;
            tested = cases.len();
        }
        for (pattern, arm, label) in patterns().skip(tested) {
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
            if arm.patterns.len() > 1 && arm.patterns[0].locals().next().is_some() {
                // Each pattern has the arm's variables in other slots.
                let (found, payload) = (self.builder.label(), self.payload(ty, pattern, &arm.patterns[0], subject));
                self.builder.branch(matches, found, next);
                self.arm(found, label, |_| Ok(payload));
            } else {
                self.builder.branch(matches, label, next);
            }
            self.builder.enter(next)?;
        }
        self.builder.jump(unmatched, &[]);
        Ok(())
    }

    /// What a pattern binds, in the order in which its arm's first pattern names the variables.
    fn payload(&self, ty: Type, pattern: &Pattern, first: &Pattern, subject: &[Value]) -> Values {
        let (Pattern::Variant(index, bound), Some(definition)) = (pattern, self.types.as_enum(ty)) else {
            return Values::new();
        };
        let variant = &definition.variants[*index];
        let starts = self.types.first_slots(variant.payload.iter().copied());
        let positions =
            first.locals().filter_map(|local: &LocalId| bound.iter().position(|one| one.as_ref() == Some(local)));
        positions
            .flat_map(|position| &variant.slots[starts[position]..starts[position + 1]])
            .map(|&slot| subject[slot])
            .collect()
    }
}
