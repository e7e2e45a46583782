//! Calls to builtins. A formula becomes its steps, and most roles are instructions.

use chasm_check::typed::{Expression, Kind};
use chasm_syntax::Span;
use chasm_types::arithmetic::Binary;
use chasm_types::formula::{Formula, Step};
use chasm_types::{BuiltinId, Passed, Role, Routine, SlotKind, Type};
use smallvec::smallvec;

use super::Lowering;
use super::builder::{Lowered, Unreachable};
use crate::{Constant, Op, Value};

impl Lowering<'_> {
    pub(super) fn builtin(&mut self, id: BuiltinId, arguments: &[Expression], ty: Type, span: Span) -> Lowered {
        let signature = self.builtins[id.index()];
        if let Some(formula) = signature.formula {
            let values = self.all(arguments)?;
            return Ok(smallvec![self.formula(formula, &values, span)]);
        }
        let op = match signature.role {
            Some(Role::Identity) => return self.all(arguments),
            Some(Role::Power) if matches!(arguments[1].kind, Kind::Scalar(bits) if bits == 2f64.to_bits()) => {
                let base = self.expression(&arguments[0])?[0];
                return Ok(self.emit(Op::Binary(Binary::FloatMultiply), smallvec![base, base], ty, span));
            }
            Some(Role::TextLength) => Op::Length(Type::STRING),
            Some(Role::TextByte) => Op::LoadByte,
            Some(Role::TextEqual) => Op::TextEqual,
            Some(Role::TextSlice) => Op::Routine(Routine::TextSlice, Type::STRING),
            Some(Role::FlatCell) => Op::FlatCell,
            Some(Role::FlatNeighbours) => Op::FlatNeighbours,
            Some(role @ (Role::GetCell | Role::SetCell)) => {
                let (named_by, mut values) = (arguments[1].ty, self.all(arguments)?);
                values.push(self.int_op(Op::ViewLayer(named_by), &values[..2]));
                let op = if role == Role::GetCell { Op::GetCell(named_by) } else { Op::SetCell(named_by) };
                return Ok(self.emit(op, values, ty, span));
            }
            _ => Op::Builtin(id, signature.effect),
        };
        let (mut values, mut offset) = (self.all(arguments)?, 0);
        for (parameter, argument) in signature.parameters().zip(arguments) {
            if let Passed::Layer = parameter.passed {
                let name = [values[0], values[offset]];
                values[offset] = self.routine(Routine::FindLayer, argument.ty, &name, Type::INT, argument.span)[0];
            }
            offset += self.types.size(argument.ty);
        }
        let results = self.emit(op, values, ty, span);
        if ty == Type::NEVER { Err(Unreachable) } else { Ok(results) }
    }

    fn formula(&mut self, formula: Formula, arguments: &[Value], span: Span) -> Value {
        let ((steps, result), mut arguments) = (formula.steps(), arguments.iter());
        let mut values: Vec<Value> = Vec::with_capacity(steps.len());
        for step in steps {
            values.push(match step {
                Step::Argument => *arguments.next().expect("the checker has counted them"),
                Step::Constant(kind, bits) => self.builder.function.new_constant(kind, Constant::Scalar(bits)),
                Step::Unary(operation, a) => self.number(Op::Unary(operation), &[values[a]], operation.result(), span),
                Step::Binary(operation, a, b) => {
                    self.number(Op::Binary(operation), &[values[a], values[b]], operation.result(), span)
                }
                Step::Compare(comparison, a, b) => self.compare(comparison, values[a], values[b]),
                Step::Select(operands) => {
                    let operands = operands.map(|position| values[position]);
                    self.number(Op::Select, &operands, self.builder.function.kind(operands[1]), span)
                }
            });
        }
        values[result]
    }

    fn number(&mut self, op: Op, arguments: &[Value], kind: SlotKind, span: Span) -> Value {
        self.emit(op, arguments.into(), if kind == SlotKind::Float { Type::FLOAT } else { Type::INT }, span)[0]
    }
}
