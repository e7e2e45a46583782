use chasm_check::typed::{Expression, Kind};
use chasm_syntax::Span;
use chasm_syntax::tree::Operator;
use chasm_types::arithmetic::{Binary, Comparison, Unary};
use chasm_types::{Role, Routine, SlotKind, Type};
use smallvec::smallvec;

use super::builder::{Lowered, Unreachable};
use super::{Lowering, nothing};
use crate::{Constant, Op, Value, Values};

/// Larger values are compared by a routine, not slot by slot.
const MOST_SLOTS_COMPARED_INLINE: usize = 8;

/// An expression that has been evaluated, except that a string's parts are still to be joined. An assignment joins them
/// right before its store, after any check or search, since only there can the old string be extended in place.
pub(super) enum Unjoined {
    Whole(Values),
    Parts(Values, Span),
}

impl Lowering<'_> {
    pub(super) fn expression(&mut self, expression: &Expression) -> Lowered {
        if self.waiting.is_none() && !self.detail().has_locals() {
            return self.evaluate(expression);
        }
        let mark = self.mark();
        let values = self.evaluate(expression);
        // The checker puts some declarations in blocks of their own.
        match expression.kind {
            Kind::Assign(_) | Kind::Block(_) => self.drop_held(mark),
            _ => self.leave_scope(mark),
        }
        values.inspect(|values| self.hold(expression.ty, values))
    }

    fn evaluate(&mut self, expression: &Expression) -> Lowered {
        let (ty, span) = (expression.ty, expression.span);
        Ok(match &expression.kind {
            Kind::Scalar(bits) => {
                let kind = if ty == Type::FLOAT { SlotKind::Float } else { SlotKind::Int };
                smallvec![self.builder.function.new_constant(kind, Constant::Scalar(*bits))]
            }
            Kind::String(bytes) => smallvec![self.string(bytes)],
            Kind::Local(_) | Kind::Attribute(_) | Kind::Field(..) | Kind::Instance(_) => self.read(expression)?,
            Kind::Element(_) | Kind::Entry(_) | Kind::AddedEntry(_) => self.read(expression)?,
            Kind::New(body) => {
                self.apply(Op::Routine(Routine::InstanceNew, ty), std::slice::from_ref(body), ty, span)?
            }
            Kind::Closure(position) => self.closure(*position, span)?,
            Kind::Dispatch(function, zero) => self.dispatch(*function, zero)?,
            Kind::Reference { .. } | Kind::Default(_) => unreachable!("these are only arguments"),
            Kind::Record(base, parts) => self.record(base.as_deref(), parts, ty)?,
            Kind::Variant(index, payload) => self.variant(*index, payload, ty)?,
            Kind::Array(elements) => self.array(elements, ty, span)?,
            Kind::Negate(operand) => {
                let (zero, operand) = (self.int(0), self.expression(operand)?);
                match ty {
                    Type::FLOAT => self.emit(Op::Unary(Unary::FloatNegate), operand, ty, span),
                    _ => self.emit(Op::Binary(Binary::Subtract), smallvec![zero, operand[0]], ty, span),
                }
            }
            Kind::Unary(operation, operand) => {
                self.apply(Op::Unary(*operation), std::slice::from_ref(operand), ty, span)?
            }
            Kind::Binary(operation, sides) => self.apply(Op::Binary(*operation), &sides[..], ty, span)?,
            Kind::Compare(operator, sides) => {
                let (holds, is_inverted) = self.comparison(*operator, sides, span)?;
                smallvec![if is_inverted { self.not(holds) } else { holds }]
            }
            Kind::Not(operand) => {
                let operand = self.expression(operand)?[0];
                smallvec![self.not(operand)]
            }
            Kind::And(_) | Kind::Or(_) => self.condition_as_value(expression)?,
            Kind::Concatenate(_) => self.concatenate(expression)?,
            Kind::Call(function, arguments) => {
                self.call(*function, arguments, ty, span).inspect(|_| self.visit(span))?
            }
            Kind::Builtin(..) if self.text_parts(expression).is_some() => self.concatenate(expression)?,
            Kind::Builtin(id, arguments) => self.builtin(*id, arguments, ty, span)?,
            Kind::Routine(routine, subject, arguments) => {
                self.apply(Op::Routine(*routine, *subject), arguments, ty, span)?
            }
            Kind::Method(method, arguments) => self.method(*method, arguments, ty, span)?,
            Kind::AssertEqual(sides) => {
                let (a, b) = (self.expression(&sides[0])?, self.expression(&sides[1])?);
                let equal = self.equal(sides[0].ty, &a, &b, span);
                let both = [a, b].concat();
                self.either(
                    equal,
                    |_| nothing(),
                    |this| Err(this.fail(Routine::FailAssertEqual, sides[0].ty, &both, span)),
                )?
            }
            Kind::Copy(_, value) if self.types.is_shared_within(ty) => {
                self.apply(Op::Routine(Routine::DeepCopy, ty), std::slice::from_ref(value), ty, span)?
            }
            Kind::Copy(_, value) => self.expression(value)?,
            Kind::Block(statements) => {
                let (outer, is_unwritten) =
                    (self.assigned_by_closures.len(), std::mem::take(&mut self.inspecting.is_unwritten));
                let mark = self.mark();
                let last = statements.iter().try_fold(Values::new(), |_, statement| {
                    self.drop_held(mark);
                    if is_unwritten { self.expression(statement) } else { self.statement(statement) }
                });
                self.assigned_by_closures.truncate(outer);
                let mut last = last?;
                last.truncate(self.types.size(ty));
                last
            }
            Kind::If(branches, otherwise) => self.conditional(branches, otherwise.as_deref())?,
            Kind::Match(matching) => self.matching(matching, span)?,
            Kind::Assign(sides) => self.assign(&sides[0], &sides[1])?,
            Kind::Update(sides) => self.update(&sides[0], &sides[1])?,
            Kind::Current => self.current.clone(),
            Kind::Loop(repeated) => self.repeat(repeated, span)?,
            Kind::Break | Kind::Continue => {
                let open = self.loops.last().expect("the checker has found the loop");
                return Err(self
                    .builder
                    .jump(if matches!(expression.kind, Kind::Break) { open.exit } else { open.next_turn }, &[]));
            }
            Kind::Return(value) => {
                let values = value.as_ref().map_or_else(nothing, |value| self.expression(value))?;
                return Err(self.leave(values));
            }
            // Only left in a program without errors where it follows something that never finishes.
            Kind::Error => return Err(Unreachable),
        })
    }

    /// The slots of all the expressions, evaluated in order.
    pub(super) fn all(&mut self, expressions: &[Expression]) -> Lowered {
        let mut values = Values::new();
        for expression in expressions {
            values.extend(self.expression(expression)?);
        }
        Ok(values)
    }

    pub(super) fn apply(&mut self, op: Op, arguments: &[Expression], ty: Type, span: Span) -> Lowered {
        let arguments = self.all(arguments)?;
        let results = self.emit(op, arguments, ty, span);
        if ty == Type::NEVER { Err(Unreachable) } else { Ok(results) }
    }

    pub(super) fn fail(&mut self, routine: Routine, ty: Type, arguments: &[Value], span: Span) -> Unreachable {
        self.routine(routine, ty, arguments, Type::VOID, span);
        Unreachable
    }

    pub(super) fn fault(&mut self, message: &str, span: Span) -> Unreachable {
        let message = self.string(message.as_bytes());
        self.fail(Routine::Fail, Type::STRING, &[message], span)
    }

    fn record(&mut self, base: Option<&Expression>, parts: &[(usize, Expression)], ty: Type) -> Lowered {
        let mut slots = match base {
            Some(base) => self.expression(base)?,
            None => smallvec![Value(0); self.types.size(ty)],
        };
        for (offset, part) in parts {
            let values = self.expression(part)?;
            slots[*offset..][..values.len()].copy_from_slice(&values);
        }
        Ok(slots)
    }

    fn variant(&mut self, index: usize, payload: &[Expression], ty: Type) -> Lowered {
        let (types, payload) = (self.types, self.all(payload)?);
        let mut slots: Values = types.slot_kinds(ty).map(|kind| self.blank(kind)).collect();
        slots[0] = self.int(index as i64);
        let places = types.as_enum(ty).map(|definition| &definition.variants[index].slots);
        for (position, value) in payload.into_iter().enumerate() {
            slots[places.map_or(position + 1, |places| places[position])] = value;
        }
        Ok(slots)
    }

    /// What an expression joins, if it is one of the ways to build a string from parts.
    fn text_parts<'e>(&self, expression: &'e Expression) -> Option<&'e [Expression]> {
        match &expression.kind {
            Kind::Concatenate(parts) => Some(parts),
            Kind::Builtin(id, parts) if self.builtins[id.index()].role == Some(Role::Join) => Some(parts),
            _ => None,
        }
    }

    fn concatenate(&mut self, whole: &Expression) -> Lowered {
        let unjoined = self.unjoined(whole)?;
        Ok(self.join(&unjoined))
    }

    pub(super) fn join(&mut self, unjoined: &Unjoined) -> Values {
        match unjoined {
            Unjoined::Whole(values) => values.clone(),
            Unjoined::Parts(parts, span) => self.emit(Op::Concatenate, parts.clone(), Type::STRING, *span),
        }
    }

    /// Nested joins become one, so that no string is made only to be copied.
    pub(super) fn unjoined(&mut self, whole: &Expression) -> Lowered<Unjoined> {
        if self.text_parts(whole).is_none() {
            return self.expression(whole).map(Unjoined::Whole);
        }
        let (mut pending, mut parts) = (vec![whole], Values::new());
        while let Some(part) = pending.pop() {
            if let Some(inner) = self.text_parts(part) {
                pending.extend(inner.iter().rev());
                continue;
            }
            let values = self.expression(part)?;
            parts.extend(match part.ty {
                Type::STRING | Type::INT | Type::FLOAT => values,
                _ => self.routine(Routine::Format, part.ty, &values, Type::STRING, part.span),
            });
        }
        match parts[..] {
            [only] if self.builder.function.kind(only) == SlotKind::Reference => Ok(Unjoined::Whole(parts)),
            _ => Ok(Unjoined::Parts(parts, whole.span)),
        }
    }

    /// A test, and whether the comparison holds when that test fails. Ints only ever use "equal" and "less", so
    /// that the optimiser has fewer forms to recognise.
    pub(super) fn comparison(
        &mut self,
        operator: Operator,
        sides: &[Expression; 2],
        span: Span,
    ) -> Lowered<(Value, bool)> {
        let (ty, a, b) = (sides[0].ty, self.expression(&sides[0])?, self.expression(&sides[1])?);
        if let Operator::Equal | Operator::NotEqual = operator {
            return Ok((self.equal(ty, &a, &b, span), operator == Operator::NotEqual));
        }
        let (low, high) =
            if let Operator::Less | Operator::LessOrEqual = operator { (a[0], b[0]) } else { (b[0], a[0]) };
        let less = if ty == Type::STRING { Op::TextLess } else { Op::Compare(Comparison::Less) };
        Ok(match (ty, operator) {
            (Type::FLOAT, Operator::Less | Operator::Greater) => {
                (self.compare(Comparison::FloatLess, low, high), false)
            }
            (Type::FLOAT, _) => (self.compare(Comparison::FloatLessOrEqual, low, high), false),
            (_, Operator::Less | Operator::Greater) => (self.int_op(less, &[low, high]), false),
            _ => (self.int_op(less, &[high, low]), true),
        })
    }

    pub(super) fn equal(&mut self, ty: Type, a: &[Value], b: &[Value], span: Span) -> Value {
        if self.types.as_instance(ty).is_some() {
            return self.compare(Comparison::Equal, a[0], b[0]);
        }
        if self.types.is_shared_within(ty) || a.len() > MOST_SLOTS_COMPARED_INLINE {
            return self.routine(Routine::Equal, ty, &[a, b].concat(), Type::BOOL, span)[0];
        }
        let mut all = None;
        for (&a, &b) in a.iter().zip(b) {
            let same = match self.builder.function.kind(a) {
                SlotKind::Int => self.compare(Comparison::Equal, a, b),
                SlotKind::Float => self.compare(Comparison::FloatEqual, a, b),
                SlotKind::Reference => self.int_op(Op::TextEqual, &[a, b]),
            };
            all = Some(all.map_or(same, |all| self.int_op(Op::Binary(Binary::And), &[all, same])));
        }
        all.unwrap_or_else(|| self.int(1))
    }
}
