//! The builtins that games call most are instructions, which must give what their Rust functions give.

use chasm_check::typed::{Expression, Kind};
use chasm_syntax::Span;
use chasm_types::arithmetic::{Binary, Comparison, Unary};
use chasm_types::{BuiltinId, Declared, Passed, Routine, SlotKind, Type};
use smallvec::smallvec;

use super::Lowering;
use super::builder::{Lowered, Unreachable};
use crate::{Op, Value};

impl Lowering<'_> {
    pub(super) fn builtin(&mut self, id: BuiltinId, arguments: &[Expression], ty: Type, span: Span) -> Lowered {
        let signature = self.builtins[id.index()];
        let takes_floats =
            signature.parameters().next().is_some_and(|parameter| parameter.ty() == Declared::Plain(Type::FLOAT));
        let op = match signature.name() {
            "to_int" if takes_floats => Op::Unary(Unary::ToInt),
            "to_float" if !takes_floats => Op::Unary(Unary::ToFloat),
            "to_int" | "to_float" | "color" => return self.all(arguments),
            "abs" => Op::Unary(if takes_floats { Unary::FloatAbsolute } else { Unary::Absolute }),
            "min" => Op::Binary(if takes_floats { Binary::FloatMinimum } else { Binary::Minimum }),
            "max" => Op::Binary(if takes_floats { Binary::FloatMaximum } else { Binary::Maximum }),
            "sqrt" => Op::Unary(Unary::SquareRoot),
            "floor" => Op::Unary(Unary::Floor),
            "ceil" => Op::Unary(Unary::Ceiling),
            "round" => Op::Unary(Unary::Round),
            "pow" if matches!(arguments[1].kind, Kind::Scalar(bits) if bits == 2f64.to_bits()) => {
                let base = self.expression(&arguments[0])?[0];
                return Ok(smallvec![self.binary(Binary::FloatMultiply, base, base, span)]);
            }
            "bit_and" => Op::Binary(Binary::And),
            "bit_or" => Op::Binary(Binary::Or),
            "bit_xor" => Op::Binary(Binary::Xor),
            "bit_shl" => Op::Binary(Binary::ShiftLeft),
            "bit_shr" => Op::Binary(Binary::ShiftRight),
            "str_len" => Op::Length(Type::STRING),
            "str_char_at" => Op::LoadByte,
            "str_eq" => Op::TextEqual,
            "tile_lookup" => Op::TileLookup,
            "autotile_mask" => Op::AutotileMask,
            name @ ("clamp" | "fract" | "lerp" | "bit_not" | "vec2_len" | "vec2_dist" | "vec2_dot" | "floor_div"
            | "floor_mod")
                if !(takes_floats && name.starts_with("floor_")) =>
            {
                let values = self.all(arguments)?;
                return Ok(smallvec![self.formula(name, &values, span)]);
            }
            name @ ("tilemap_get" | "tilemap_set") => {
                let (named_by, mut values) = (arguments[1].ty, self.all(arguments)?);
                values.push(self.int_op(Op::ViewLayer(named_by), &values[..2]));
                let op = if name == "tilemap_get" { Op::GetTile(named_by) } else { Op::SetTile(named_by) };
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

    /// A builtin that comes to a few instructions.
    fn formula(&mut self, name: &str, values: &[Value], span: Span) -> Value {
        use Binary::*;
        match (name, values) {
            ("clamp", &[x, low, high]) => {
                let is_float = self.builder.function.kind(x) == SlotKind::Float;
                let at_most = self.binary(if is_float { FloatMinimum } else { Minimum }, high, x, span);
                self.binary(if is_float { FloatMaximum } else { Maximum }, low, at_most, span)
            }
            ("fract", &[x]) => {
                let whole = self.emit(Op::Unary(Unary::Floor), smallvec![x], Type::FLOAT, span)[0];
                self.binary(FloatSubtract, x, whole, span)
            }
            ("lerp", &[a, b, t]) => {
                let distance = self.binary(FloatSubtract, b, a, span);
                let covered = self.binary(FloatMultiply, distance, t, span);
                self.binary(FloatAdd, a, covered, span)
            }
            ("bit_not", &[x]) => {
                let all = self.int(-1);
                self.binary(Xor, x, all, span)
            }
            ("vec2_dot", &[ax, ay, bx, by]) => {
                let (x, y) = (self.binary(FloatMultiply, ax, bx, span), self.binary(FloatMultiply, ay, by, span));
                self.binary(FloatAdd, x, y, span)
            }
            ("vec2_len", &[x, y]) => {
                let square = self.formula("vec2_dot", &[x, y, x, y], span);
                self.emit(Op::Unary(Unary::SquareRoot), smallvec![square], Type::FLOAT, span)[0]
            }
            ("vec2_dist", &[ax, ay, bx, by]) => {
                let offset = [self.binary(FloatSubtract, bx, ax, span), self.binary(FloatSubtract, by, ay, span)];
                self.formula("vec2_len", &offset, span)
            }
            ("floor_div" | "floor_mod", &[a, b]) => {
                let (zero, quotient) = (self.int(0), self.binary(Divide, a, b, span));
                let product = self.binary(Multiply, quotient, b, span);
                let remainder = self.binary(Subtract, a, product, span);
                // Truncating has rounded up if the remainder's sign is the opposite of the divisor's.
                let (is_negative, negated) =
                    (self.compare(Comparison::Less, b, zero), self.binary(Subtract, zero, remainder, span));
                let relative = self.int_op(Op::Select, &[is_negative, negated, remainder]);
                let rounded_up = self.compare(Comparison::Less, relative, zero);
                if name == "floor_div" {
                    return self.binary(Subtract, quotient, rounded_up, span);
                }
                let correction = self.binary(Multiply, rounded_up, b, span);
                self.binary(Add, remainder, correction, span)
            }
            _ => unreachable!("`{name}` has no formula for {} arguments", values.len()),
        }
    }

    fn binary(&mut self, operation: Binary, a: Value, b: Value, span: Span) -> Value {
        let ty = if operation.result() == SlotKind::Float { Type::FLOAT } else { Type::INT };
        self.emit(Op::Binary(operation), smallvec![a, b], ty, span)[0]
    }
}
