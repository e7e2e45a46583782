//! A shader's calls. Functions are inlined, and builtins become operations.

use ahash::AHashMap;
use chasm_shader::{Maths, Operation, Register, Statement};
use chasm_syntax::Span;
use chasm_types::arithmetic::Binary;
use chasm_types::formula::{Formula, Step};
use chasm_types::{BuiltinId, Effect, Role, SlotKind, Type};

use super::outside::Source;
use super::{Binding, Exit, Frame, Part, Translated, Translator, Value, refuse};
use crate::typed::{Expression, FunctionId, Kind, LocalId, Storage};

/// A function can be inside itself without recursion, as when one `sum` has a closure that calls another.
const MAX_REENTRIES: usize = 3;

/// The builtins that GLSL has too.
const MATHS: [(&str, Maths); 9] = [
    ("pow", Maths::Power),
    ("exp", Maths::Exponential),
    ("ln", Maths::Logarithm),
    ("sin", Maths::Sine),
    ("cos", Maths::Cosine),
    ("tan", Maths::Tangent),
    ("asin", Maths::Arcsine),
    ("acos", Maths::Arccosine),
    ("atan2", Maths::Angle),
];

/// They have no effect, and give the same for each pixel.
const QUESTIONS: [&str; 8] = ["time", "dt", "screen_w", "screen_h", "mouse_x", "mouse_y", "texture_w", "texture_h"];

/// One that is being inlined. GLSL has no jumps, so a body with a `return` is a loop of one turn, to be broken out of.
pub struct Call {
    code: (FunctionId, Option<usize>),
    result: Option<Value>,
    /// The variable that says whether it has returned, for the loops inside it.
    has_returned: Register,
    returns: usize,
}

impl Translator<'_> {
    pub(super) fn call(&mut self, callee: FunctionId, arguments: &[Expression], span: Span) -> Translated {
        let mut in_order = Vec::from_iter(arguments.iter().enumerate());
        in_order.sort_by_key(|(_, argument)| argument.turn_as_argument());
        let mut bindings = vec![Binding::Value(Value::new()); arguments.len()];
        for (position, argument) in in_order {
            bindings[position] = match &argument.kind {
                Kind::Reference { place, .. } if let Some(variable) = self.variable(place) => {
                    Binding::Variable(variable)
                }
                Kind::Reference { place, .. } => Binding::ReadOnly(self.expression(place)?),
                &Kind::Default(default) => {
                    Binding::Value(self.inline_function(default, bindings[..position].into(), span)?)
                }
                _ => Binding::Value(self.expression(argument)?),
            };
        }
        match &bindings[..] {
            [texture @ .., Binding::Value(u), Binding::Value(v)] if self.samplers.contains(&callee) => {
                let texture = if let [Binding::Value(handle)] = texture {
                    self.texture(&handle[0], arguments[0].span)?
                } else {
                    0
                };
                let at = [self.register(&u[0], span)?, self.register(&v[0], span)?];
                let color = [(); 4].map(|()| self.builder.register(SlotKind::Float));
                self.builder.push(Statement::Sample { first: color[0], texture, at });
                Ok(color.map(Part::Register).into())
            }
            [Binding::Value(function), rest @ ..] if self.functions[callee.index()].dispatches().is_some() => {
                let Part::Closure(frame, position) = function[0] else {
                    let help = "call a function by its name, or make the closure inside the shader";
                    return Err(refuse("call a function value from outside it", span, help));
                };
                self.inline(frame, Some(position), rest.into(), span)
            }
            _ => self.inline_function(callee, bindings, span),
        }
    }

    fn inline_function(&mut self, function: FunctionId, arguments: Vec<Binding>, span: Span) -> Translated {
        self.frames.push(Frame { function, bindings: AHashMap::new() });
        self.inline(self.frames.len() - 1, None, arguments, span)
    }

    /// Of a frame's function, or one of its closures.
    pub(super) fn inline(
        &mut self,
        frame: usize,
        closure: Option<usize>,
        arguments: Vec<Binding>,
        span: Span,
    ) -> Translated {
        let code = (self.frames[frame].function, closure);
        if self.calls.iter().filter(|call| call.code == code).count() == MAX_REENTRIES {
            return Err(refuse("use recursion", span, "write it as a loop"));
        }
        let has_returned = self.builder.register(SlotKind::Int);
        self.calls.push(Call { code, result: None, has_returned, returns: 0 });
        let outer = std::mem::replace(&mut self.frame, frame);
        let outcome = self.block(|this| this.body(closure, arguments, span));
        self.frame = outer;
        let Call { result, returns, .. } = self.calls.pop().expect("it was pushed");
        match outcome {
            Ok((statements, value)) if returns == 0 => {
                self.builder.extend(statements);
                value.ok_or(Exit::Unreachable)
            }
            Ok((mut statements, _)) => {
                // A `while true` ends after all when its turns run out.
                statements.push(Statement::Break);
                let no = self.builder.int(0);
                self.builder.extend([Statement::Assign(has_returned, no), Statement::Loop(statements)]);
                result.ok_or(Exit::Unreachable)
            }
            // The user's own line says more than a standard module's.
            Err(Exit::Refused(mut error)) if (self.is_standard)(error.span()) => {
                error.labels[0].span = span;
                Err(Exit::Refused(error))
            }
            Err(exit) => Err(exit),
        }
    }

    fn body(&mut self, closure: Option<usize>, arguments: Vec<Binding>, span: Span) -> Translated {
        let function = self.function();
        let (first, body, ty) = match closure.map(|position| &function.closures[position]) {
            Some(closure) => (closure.parameters.start, &closure.body, closure.body_type),
            None => (0, &function.body, function.result),
        };
        for (id, argument) in (first..).map(LocalId::new).zip(arguments) {
            match argument {
                Binding::Value(value) => self.declare(id, value, span)?,
                place => _ = self.frames[self.frame].bindings.insert(id, place),
            }
        }
        let mut value = self.expression(body)?;
        value.truncate(self.types.size(ty));
        if self.returns() == 0 { Ok(value) } else { self.give(&value, span) }
    }

    pub(super) fn leave(&mut self, value: Option<&Expression>, span: Span) -> Translated {
        let value = value.map_or(Ok(Value::new()), |value| self.expression(value))?;
        self.give(&value, span)
    }

    fn give(&mut self, value: &[Part], span: Span) -> Translated {
        let mut call = self.calls.pop().expect("all code is in a call");
        let (outcome, yes) = (self.join(&mut call.result, value, span), self.builder.int(1));
        self.builder.extend([Statement::Assign(call.has_returned, yes), Statement::Break]);
        self.calls.push(Call { returns: call.returns + 1, ..call });
        outcome.and(Err(Exit::Unreachable))
    }

    /// How many `return`s the current call has had so far.
    pub(super) fn returns(&self) -> usize {
        self.calls.last().map_or(0, |call| call.returns)
    }

    /// Follows a loop. `before` is what [`Translator::returns`] gave at its start.
    pub(super) fn go_on_returning(&mut self, before: usize) {
        if let Some(call) = self.calls.last().filter(|call| call.returns > before) {
            self.builder.break_if(call.has_returned);
        }
    }

    /// A loop's variable that is the element itself cannot be written.
    pub(super) fn bind_element(&mut self, id: LocalId, element: Value, span: Span) -> Translated<()> {
        if self.function().locals[id.index()].storage != Storage::Place {
            return self.declare(id, element, span);
        }
        self.frames[self.frame].bindings.insert(id, Binding::ReadOnly(element));
        Ok(())
    }

    pub(super) fn builtin(&mut self, id: BuiltinId, arguments: &[Expression], ty: Type, span: Span) -> Translated {
        let (signature, name) = (self.builtins[id.index()], self.builtins[id.index()].name());
        let refusal = |help| refuse(&format!("call `{name}`"), span, help);
        if signature.effect != Effect::Pure && !QUESTIONS.contains(&name) {
            return Err(refusal("all that a shader does is work out a colour; call this before `set_shader`"));
        }
        let values = self.all(arguments)?;
        let maths = MATHS.iter().find(|known| known.0 == name).map(|known| Operation::Maths(known.1));
        let result = if signature.role == Some(Role::Identity) {
            return Ok(values);
        } else if let Some(formula) = signature.formula {
            self.registers(&values, span).map(|arguments| self.formula(formula, &arguments))?
        } else if let Some(operation) = maths {
            match self.registers(&values, span)?[..] {
                [base, power] if name == "pow" && self.builder.value(power) == Some(2f64.to_bits()) => {
                    self.builder.binary(Binary::FloatMultiply, base, base)
                }
                ref arguments => self.builder.operate(operation, arguments),
            }
        } else if name == "vec2_angle" {
            let point = self.registers(&values, span)?;
            self.builder.operate(Operation::Maths(Maths::Angle), &[point[1], point[0]])
        } else {
            let help = "a GPU does not have it, so here it takes only constants, attributes and captured variables";
            let arguments = self.all_outside(&values).ok_or_else(|| refusal(help))?;
            return Ok(self.outside(Source::Builtin(id, arguments), ty));
        };
        Ok(vec![Part::Register(result)])
    }

    fn formula(&mut self, formula: Formula, arguments: &[Register]) -> Register {
        let ((steps, result), mut arguments, builder) = (formula.steps(), arguments.iter(), &mut self.builder);
        let mut values: Vec<Register> = Vec::new();
        for step in steps {
            values.push(match step {
                Step::Argument => *arguments.next().expect("the call has been checked"),
                Step::Constant(kind, bits) => builder.constant(kind, bits),
                Step::Unary(unary, a) => builder.operate(Operation::Unary(unary), &[values[a]]),
                Step::Binary(binary, a, b) => builder.binary(binary, values[a], values[b]),
                Step::Compare(comparison, a, b) => builder.compare(comparison, values[a], values[b]),
                Step::Select(operands) => builder.operate(Operation::Select, &operands.map(|operand| values[operand])),
            });
        }
        values[result]
    }
}
