//! Calls, closures, and the functions that call function values.

use chasm_check::typed::{Expression, Kind, Storage};
use chasm_syntax::Span;
use chasm_types::{Routine, SlotKind, Type};
use indexmap::IndexSet;
use smallvec::smallvec;

use super::bindings::{Binding, Code, Variable};
use super::builder::{Label, Lowered};
use super::waiting::SUSPENSION;
use super::{Form, Lowering};
use crate::{ExitKind, FunctionId, Op, Value, Values};

impl Lowering<'_> {
    pub(super) fn call(&mut self, function: FunctionId, arguments: &[Expression], ty: Type, span: Span) -> Lowered {
        if let Some(values) = self.wait(function, arguments, span) {
            return values;
        }
        let is_in_order = arguments.is_sorted_by_key(Expression::turn_as_argument);
        if is_in_order && self.waiting_call(span).is_none() && arguments.iter().all(|argument| self.is_value(argument))
        {
            self.queue.add_plain(function);
            return self.apply(Op::Call(function), arguments, ty, span);
        }
        let mut in_order = Vec::from_iter(arguments.iter().enumerate());
        in_order.sort_by_key(|(_, argument)| argument.turn_as_argument());
        let mut bindings = vec![self.variables(&[]); arguments.len()];
        for (position, argument) in in_order {
            bindings[position] = match argument.kind {
                Kind::Reference { ref place, is_followed } => self.bind_place(place, is_followed)?,
                Kind::Default(function) => {
                    let values =
                        self.call_code(Code { function, closure: None }, &bindings[..position], argument.ty, span);
                    self.hold(argument.ty, &values);
                    self.variables(&values)
                }
                _ if let Some(closure) = self.known_closure(argument) => closure,
                _ => self.expression(argument).map(|values| self.variables(&values))?,
            };
        }
        Ok(match &bindings[..] {
            [Binding::Closure(code, captures), rest @ ..]
                if self.source.functions[function.index()].dispatches().is_some() =>
            {
                self.call_code(*code, &[captures, rest].concat(), ty, span)
            }
            _ => self.call_code(Code { function, closure: None }, &bindings, ty, span),
        })
    }

    fn is_value(&self, argument: &Expression) -> bool {
        !matches!(argument.kind, Kind::Reference { .. } | Kind::Default(_)) && self.known_closure(argument).is_none()
    }

    /// The closure that an expression stands for, if that is not kept.
    pub(super) fn known_closure(&self, expression: &Expression) -> Option<Binding> {
        match expression.kind {
            Kind::Closure(position)
                if let closure = &self.function.closures[position]
                    && !closure.is_kept =>
            {
                let captures = closure.captures.iter().map(|capture| self.bindings[capture].clone());
                Some(Binding::Closure(Code { closure: Some(position), ..self.code }, captures.collect()))
            }
            Kind::Local(id) => self.bindings.get(&id).filter(|bound| matches!(bound, Binding::Closure(..))).cloned(),
            _ => None,
        }
    }

    /// Passes each variable of the bindings once, and takes back those that the callee may assign. Nothing else can
    /// reach them meanwhile, so that is the same as sharing them.
    fn call_code(&mut self, code: Code, bindings: &[Binding], ty: Type, span: Span) -> Values {
        let mut passed: IndexSet<Variable, ahash::RandomState> = IndexSet::default();
        let waits = self.calls_waiting(code, bindings, span);
        let bindings = bindings.iter().map(|binding| binding.renamed(&mut |one| passed.insert_full(one).0)).collect();
        let form = Form { code, bindings, waits };
        let (outputs, arguments) =
            (form.outputs(self.source), Values::from_iter(passed.iter().map(|&one| self.builder.get(one))));
        let kinds: Vec<SlotKind> = arguments.iter().map(|&value| self.builder.function.kind(value)).collect();
        let results: Vec<SlotKind> = self.types.slot_kinds(ty).chain(outputs.iter().map(|&one| kinds[one])).collect();
        let (awaited, count) = (waits.then(|| form.clone()), results.len());
        let callee = self.queue.add(form, kinds, span, self.source, self.program);
        let results = results.into_iter().chain(SUSPENSION.into_iter().filter(|_| waits));
        self.lend(outputs.iter().map(|&output| passed[output]));
        let mut values = self.emit_slots(Op::Call(callee), arguments, results, span);
        self.lend([]);
        let suspension: Values = values.drain(count..).collect();
        for (&output, value) in outputs.iter().zip(values.drain(self.types.size(ty)..)) {
            self.builder.set(passed[output], value);
        }
        if let Some(form) = awaited {
            self.await_call((&form, callee), &Vec::from_iter(passed), &values, &suspension, span);
        }
        values
    }

    /// The value of a closure that is kept.
    pub(super) fn closure(&mut self, position: usize, span: Span) -> Lowered {
        let closure = &self.function.closures[position];
        let mut captured = Values::new();
        for capture in &closure.captures {
            let (local, binding) = (&self.function.locals[capture.index()], self.bindings[capture].clone());
            match local.storage {
                Storage::Shared(_) => captured.push(self.address(&binding, span)?.0),
                _ => captured.extend(self.load_bound(&binding, 0, self.types.slots(local.ty), span)?),
            }
        }
        let environment = match self.types.closures(closure.ty)[closure.tag - 1].environment {
            Some(ty) => self.routine(Routine::InstanceNew, ty, &captured, ty, span)[0],
            None => self.string(b""),
        };
        Ok(smallvec![self.int(closure.tag as i64), environment])
    }

    /// The whole program is known, so a function value is called by choosing among the closures of its type.
    pub(super) fn dispatch(&mut self, ty: Type, zero: &Expression) -> Lowered {
        let span = Span::default();
        let mut parameters: Vec<Binding> =
            self.code.inputs(self.source).map(|(id, _)| self.bindings[&id].clone()).collect();
        let value = self.load_bound(&parameters.remove(0), 0, self.types.slots(ty), span)?;
        let (done, unset, gone) = (self.builder.label(), self.builder.label(), self.builder.label());
        let known = self.kept.get(&ty).map_or(&[][..], Vec::as_slice);
        let labels: Vec<Label> = known.iter().map(|code| code.map_or(gone, |_| self.builder.label())).collect();
        // Any later tag is a session's, whose closure this program has not compiled.
        let last = if known.len() < self.types.closures(ty).len() { gone } else { unset };
        self.builder.leave(ExitKind::Switch(0), smallvec![value[0]], &[&[unset], &labels[..], &[last]].concat(), &[]);
        for (code, label) in known.iter().zip(labels).filter_map(|(code, label)| Some(((*code)?, label))) {
            self.arm(label, done, |this| {
                let bindings = [this.captures(code, value[1]), parameters.clone()].concat();
                Ok(this.call_code(code, &bindings, zero.ty, span))
            });
        }
        self.arm(gone, done, |this| Err(this.fault("this function's code is gone, or no longer compiles", span)));
        self.arm(unset, done, |this| this.expression(zero));
        self.builder.enter(done)
    }

    fn captures(&mut self, code: Code, environment: Value) -> Vec<Binding> {
        let (function, closure) = (&self.source.functions[code.function.index()], code.closure(self.source));
        let Some(closure) = closure else { return Vec::new() };
        let Some(ty) = self.types.closures(closure.ty)[closure.tag - 1].environment else { return Vec::new() };
        let (zero, mut offset) = (self.int(0), 0);
        let bind = |capture: &chasm_check::typed::LocalId| {
            let local = &function.locals[capture.index()];
            let values = self.load_slots(ty, environment, zero, offset, self.types.slots(local.stored_type()));
            offset += values.len();
            match local.storage {
                Storage::Shared(ty) => self.instance(ty, values[0]),
                _ => self.variables(&values),
            }
        };
        closure.captures.iter().map(bind).collect()
    }
}
