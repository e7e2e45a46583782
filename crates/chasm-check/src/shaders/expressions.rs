//! A shader's values and variables.

use chasm_shader::{Operation, Register, Statement};
use chasm_syntax::Span;
use chasm_syntax::tree::Operator;
use chasm_types::arithmetic::{Binary, Comparison, Unary};
use chasm_types::{Routine, SlotKind, Type};

use super::outside::{Source, unusable};
use super::{Binding, Exit, Part, Translated, Translator, Value, refuse, too_large};
use crate::typed::{Expression, Kind, LocalId, Method};

/// Inlining multiplies, so a few lines could otherwise take for ever or overflow the stack.
const MAX_STEPS: usize = 200_000;
const MAX_DEPTH: usize = 300;

const BEFOREHAND: &str = "do it before `set_shader`, and let the shader read the result";

impl Translator<'_> {
    pub(super) fn expression(&mut self, expression: &Expression) -> Translated {
        self.deeper(expression.span, |this| this.evaluate(expression))
    }

    pub(super) fn deeper(&mut self, span: Span, translate: impl FnOnce(&mut Self) -> Translated) -> Translated {
        (self.steps, self.depth) = (self.steps + 1, self.depth + 1);
        let outcome = match self.steps > MAX_STEPS || self.depth > MAX_DEPTH {
            true => Err(too_large(span, "with its calls written out, it is too long by here")),
            false => translate(self),
        };
        self.depth -= 1;
        outcome
    }

    pub(super) fn number(&mut self, expression: &Expression) -> Translated<Register> {
        let value = self.expression(expression)?;
        self.register(&value[0], expression.span)
    }

    pub(super) fn all(&mut self, expressions: &[Expression]) -> Translated {
        Ok(expressions.iter().map(|one| self.expression(one)).collect::<Translated<Vec<_>>>()?.concat())
    }

    fn evaluate(&mut self, expression: &Expression) -> Translated {
        let (ty, span) = (expression.ty, expression.span);
        let single = |register| vec![Part::Register(register)];
        Ok(match &expression.kind {
            &Kind::Scalar(bits) => single(self.builder.constant(self.types.slot_kind(self.types.slots(ty)[0]), bits)),
            Kind::String(_) => vec![Part::Unusable],
            &Kind::Attribute(id) => self.outside(Source::Attribute(id), ty),
            Kind::Local(_) | Kind::Field(..) if let Some(variable) = self.variable(expression) => self.copy(&variable),
            Kind::Local(id) => match self.frames[self.frame].bindings.get(id) {
                Some(Binding::Value(value) | Binding::ReadOnly(value)) => value.clone(),
                _ => return Err(unusable(span)),
            },
            Kind::Field(whole, offset) => self.expression(whole)?[*offset..][..self.types.size(ty)].into(),
            Kind::Instance(instance) => match &self.expression(instance)?[0] {
                Part::Outside(instance) => self.outside(Source::Instance(instance.clone()), ty),
                _ => return Err(unusable(span)),
            },
            Kind::Element(parts) => {
                let (array, index) = (self.expression(&parts[0])?, self.number(&parts[1])?);
                self.element(&array[0], index, ty, span)?
            }
            Kind::Method(Method::Length, parts) => {
                let array = self.expression(&parts[0])?;
                single(self.length(&array[0], span)?)
            }
            Kind::Array(elements) => {
                vec![Part::List(
                    elements.iter().map(|one| self.expression(one)).collect::<Translated<Vec<_>>>()?.into(),
                )]
            }
            &Kind::Closure(position) => vec![Part::Closure(self.frame, position), Part::Unusable],
            Kind::Record(base, parts) => {
                let mut value = if let Some(base) = base { self.expression(base)? } else { self.zero(ty) };
                for (offset, part) in parts {
                    let part = self.expression(part)?;
                    value[*offset..][..part.len()].clone_from_slice(&part);
                }
                value
            }
            Kind::Variant(index, payload) => {
                let (payload, mut value) = (self.all(payload)?, self.zero(ty));
                value[0] = Part::Register(self.builder.int(*index as i64));
                self.payload_slots(ty, *index).into_iter().zip(payload).for_each(|(slot, part)| value[slot] = part);
                value
            }
            Kind::Negate(operand) => {
                let (zero, operand) = (self.builder.int(0), self.number(operand)?);
                single(match ty {
                    Type::FLOAT => self.builder.operate(Operation::Unary(Unary::FloatNegate), &[operand]),
                    _ => self.builder.binary(Binary::Subtract, zero, operand),
                })
            }
            Kind::Unary(unary, operand) => {
                let operand = self.number(operand)?;
                single(self.builder.operate(Operation::Unary(*unary), &[operand]))
            }
            Kind::Binary(binary, sides) => {
                let (a, b) = (self.number(&sides[0])?, self.number(&sides[1])?);
                single(self.builder.binary(*binary, a, b))
            }
            Kind::Compare(operator, sides) => {
                let (a, b) = (self.expression(&sides[0])?, self.expression(&sides[1])?);
                single(self.comparison(*operator, &a, &b, span)?)
            }
            Kind::Not(operand) => single(self.number(operand).map(|operand| self.builder.not(operand))?),
            Kind::And(sides) => self.short_circuit(sides, false)?,
            Kind::Or(sides) => self.short_circuit(sides, true)?,
            Kind::Call(callee, arguments) => self.call(*callee, arguments, span)?,
            Kind::Builtin(id, arguments) => self.builtin(*id, arguments, ty, span)?,
            &Kind::Routine(routine @ Routine::AtomCode, subject, ref arguments) => {
                let arguments = self.all(arguments)?;
                let arguments =
                    self.all_outside(&arguments).ok_or_else(|| refuse("look an atom up", span, BEFOREHAND))?;
                self.outside(Source::Routine(routine, subject, arguments), ty)
            }
            Kind::Copy(_, value) => self.expression(value)?,
            Kind::Block(statements) => {
                let mut last = statements.iter().try_fold(Value::new(), |_, statement| self.expression(statement))?;
                last.truncate(self.types.size(ty));
                last
            }
            Kind::If(branches, otherwise) => self.conditional(branches, otherwise.as_deref(), ty, span)?,
            Kind::Match(matching) => self.matching(matching, ty, span)?,
            Kind::Assign(sides) => self.assign(sides)?,
            Kind::Update(sides) => {
                let target = self.target(&sides[0])?;
                let held = self.copy(&target);
                let outer = std::mem::replace(&mut self.current, held);
                let value = self.expression(&sides[1]);
                self.current = outer;
                self.store(&target, &value?, span)?;
                Value::new()
            }
            Kind::Current => self.current.clone(),
            Kind::Loop(repeated) if ty == Type::NEVER => {
                return self.repeat(repeated, span).and(Err(Exit::Unreachable));
            }
            Kind::Loop(repeated) => self.repeat(repeated, span)?,
            Kind::Break | Kind::Continue => {
                self.builder.push(if matches!(expression.kind, Kind::Break) {
                    Statement::Break
                } else {
                    Statement::Continue
                });
                return Err(Exit::Unreachable);
            }
            Kind::Return(value) => return self.leave(value.as_deref(), span),
            Kind::Error => return Err(Exit::Unreachable),
            Kind::Entry(_) | Kind::AddedEntry(_) => return Err(refuse("use a map", span, BEFOREHAND)),
            Kind::Concatenate(_) => return Err(refuse("make a string", span, BEFOREHAND)),
            Kind::New(_) => {
                return Err(refuse("make an instance", span, "use a `defstruct`, which needs no allocation"));
            }
            Kind::AssertEqual(_) => return Err(refuse("assert", span, "test what it draws, with `texture_color`")),
            Kind::Method(..) | Kind::Routine(..) | Kind::Dispatch(..) | Kind::Reference { .. } | Kind::Default(_) => {
                let help = "it can index an array, loop over it and take its `len`; do the rest before `set_shader`";
                return Err(refuse("make, change or search an array or a map", span, help));
            }
        })
    }

    pub(super) fn zero(&mut self, ty: Type) -> Value {
        let zero = |kind| {
            if kind == SlotKind::Reference { Part::Unusable } else { Part::Register(self.builder.constant(kind, 0)) }
        };
        self.types.slot_kinds(ty).map(zero).collect()
    }

    /// Where a variant's payload lies in an enum or an optional.
    pub(super) fn payload_slots(&self, ty: Type, variant: usize) -> Vec<usize> {
        self.types
            .as_enum(ty)
            .map_or_else(|| (1..self.types.size(ty)).collect(), |one| one.variants[variant].slots.clone())
    }

    pub(super) fn comparison(
        &mut self,
        operator: Operator,
        a: &[Part],
        b: &[Part],
        span: Span,
    ) -> Translated<Register> {
        let (a, b) = (self.registers(a, span)?, self.registers(b, span)?);
        let builder = &mut self.builder;
        if let Operator::Equal | Operator::NotEqual = operator {
            let all = a.into_iter().zip(b).fold(builder.int(1), |all, (a, b)| {
                let equal = if builder.kind(a) == SlotKind::Float { Comparison::FloatEqual } else { Comparison::Equal };
                let same = builder.compare(equal, a, b);
                if builder.value(all) == Some(1) { same } else { builder.binary(Binary::And, all, same) }
            });
            return Ok(if operator == Operator::Equal { all } else { builder.not(all) });
        }
        let (low, high) =
            if let Operator::Less | Operator::LessOrEqual = operator { (a[0], b[0]) } else { (b[0], a[0]) };
        Ok(match (builder.kind(low), matches!(operator, Operator::Less | Operator::Greater)) {
            (SlotKind::Float, true) => builder.compare(Comparison::FloatLess, low, high),
            (SlotKind::Float, false) => builder.compare(Comparison::FloatLessOrEqual, low, high),
            (_, true) => builder.compare(Comparison::Less, low, high),
            (_, false) => {
                let is_greater = builder.compare(Comparison::Less, high, low);
                builder.not(is_greater)
            }
        })
    }

    /// The registers of a place, if it is the shader's own and can be assigned.
    pub(super) fn variable(&self, place: &Expression) -> Option<Value> {
        match &place.kind {
            Kind::Local(id) if let Binding::Variable(parts) = self.frames[self.frame].bindings.get(id)? => {
                Some(parts.clone())
            }
            Kind::Field(whole, offset) => Some(self.variable(whole)?[*offset..][..self.types.size(place.ty)].into()),
            _ => None,
        }
    }

    fn target(&self, place: &Expression) -> Translated {
        let what = match place.root().kind {
            Kind::Attribute(_) => "write an attribute",
            Kind::Local(_) => "write a variable from outside it",
            Kind::Instance(_) => "change an instance",
            _ => "change an array or a map",
        };
        self.variable(place).ok_or_else(|| refuse(what, place.span, "all that a shader gives is its result"))
    }

    fn assign(&mut self, [place, value]: &[Expression; 2]) -> Translated {
        if let Kind::Local(id) = place.kind
            && matches!(self.frames[self.frame].bindings.get(&id), None | Some(Binding::Value(_)))
        {
            let value = self.expression(value)?;
            self.declare(id, value, place.span)?;
        } else {
            let (target, value) = (self.target(place)?, self.expression(value)?);
            self.store(&target, &value, place.span)?;
        }
        Ok(Value::new())
    }

    pub(super) fn declare(&mut self, id: LocalId, value: Value, span: Span) -> Translated<()> {
        let binding = if self.function().locals[id.index()].is_assigned {
            let mut variable = None;
            self.join(&mut variable, &value, span)?;
            Binding::Variable(variable.unwrap_or_default())
        } else {
            Binding::Value(value)
        };
        self.frames[self.frame].bindings.insert(id, binding);
        Ok(())
    }

    fn copy(&mut self, variable: &[Part]) -> Value {
        let copy = |part: &Part| {
            if let Part::Register(register) = *part {
                Part::Register(self.builder.copy(register))
            } else {
                part.clone()
            }
        };
        variable.iter().map(copy).collect()
    }

    /// Assigns a variable, which the first value makes.
    pub(super) fn join(&mut self, variable: &mut Option<Value>, value: &[Part], span: Span) -> Translated<()> {
        if let Some(variable) = variable {
            return self.store(variable, value, span);
        }
        let own = |part: &Part| match self.is_number(part) {
            true => self.register(part, span).map(|register| Part::Register(self.builder.copy(register))),
            false => Ok(part.clone()),
        };
        *variable = Some(value.iter().map(own).collect::<Translated>()?);
        Ok(())
    }

    fn store(&mut self, variable: &[Part], value: &[Part], span: Span) -> Translated<()> {
        for (target, part) in variable.iter().zip(value).filter(|(target, part)| target != part) {
            match *target {
                Part::Register(target) => {
                    let source = self.register(part, span)?;
                    self.builder.push(Statement::Assign(target, source));
                }
                Part::Unusable => {}
                _ => return Err(refuse("choose between arrays, instances or functions", span, BEFOREHAND)),
            }
        }
        Ok(())
    }
}
