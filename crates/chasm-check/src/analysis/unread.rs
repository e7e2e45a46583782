//! Writes to a copy that nothing reads afterwards, found by going backwards through a function.

use ahash::AHashMap;
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{Type, Types};

use crate::typed::{Expression, Function, Kind, Local, LocalId, Over, Provenance, Storage};

/// Of the locals being watched, those that may still be read.
type Live = u128;

struct Search<'a> {
    locals: &'a [Local],
    watched: AHashMap<LocalId, Live>,
    /// What is live where `break` and `continue` go.
    loops: Vec<[Live; 2]>,
    /// The function's own parameters are the locals below this; any others are closures'.
    parameter_count: usize,
    /// For each function, whether it writes to each parameter.
    writes: &'a [Vec<bool>],
    types: &'a Types,
    diagnostics: &'a mut Vec<Diagnostic>,
}

pub fn report_lost_writes(functions: &mut [Function], types: &Types, diagnostics: &mut Vec<Diagnostic>) {
    let written = |one: &Function| one.locals[..one.parameter_count].iter().map(|local| local.is_assigned).collect();
    let writes: Vec<Vec<bool>> = functions.iter().map(written).collect();
    functions.iter_mut().for_each(|function| search(function, &writes, types, diagnostics));
}

fn search(function: &mut Function, writes: &[Vec<bool>], types: &Types, diagnostics: &mut Vec<Diagnostic>) {
    let is_watched = |local: &Local| {
        local.is_assigned
            && local.provenance != Provenance::New
            && local.storage == Storage::Value
            && !local.is_captured
    };
    let mut watched: Vec<LocalId> =
        (0..).map(LocalId).zip(&function.locals).filter(|one| is_watched(one.1)).map(|one| one.0).collect();
    watched.retain(|id| function.mirrors.binary_search_by_key(id, |mirror| mirror.local).is_err());
    // What has an error may have been a read.
    let mut has_errors = false;
    for body in function.bodies().filter(|_| !watched.is_empty()) {
        body.walk(&mut |part| has_errors |= matches!(part.kind, Kind::Error) && part.span != Span::default());
    }
    if has_errors {
        return;
    }
    let (locals, parameter_count) = (std::mem::take(&mut function.locals), function.parameter_count);
    for some in watched.chunks(Live::BITS as usize) {
        let watched = some.iter().zip(0..).map(|(&id, bit)| (id, 1 << bit)).collect();
        let mut search =
            Search { locals: &locals, watched, loops: Vec::new(), parameter_count, writes, types, diagnostics };
        function.bodies().for_each(|body| _ = search.before(body, 0));
    }
    function.locals = locals;
}

impl Search<'_> {
    fn bit(&self, id: LocalId) -> Live {
        self.watched.get(&id).copied().unwrap_or(0)
    }

    /// What is live before an expression, given what is live after it.
    fn before(&mut self, expression: &mut Expression, after: Live) -> Live {
        let span = expression.span;
        self.check_references(expression, after);
        match &mut expression.kind {
            Kind::Local(id) => after | self.bit(*id),
            Kind::Assign(sides) | Kind::Update(sides) if let Kind::Local(id) = sides[0].root().kind => {
                let [target, value] = &mut **sides;
                let (bit, provenance) = (self.bit(id), self.locals[id.index()].provenance);
                let (is_whole, is_element) = (matches!(target.kind, Kind::Local(_)), provenance == Provenance::Element);
                match (is_whole, provenance) {
                    _ if after & bit == bit => {}
                    (
                        true,
                        Provenance::Element | Provenance::FreshElement | Provenance::Parameter | Provenance::Payload,
                    ) => self.report(Code::LostAssignment, id, target.span),
                    (true, _) | (_, Provenance::Element) => {}
                    _ => self.report(Code::LostWrite, id, span),
                }
                match (is_whole, is_element) {
                    (true, _) => self.before(value, after & !bit),
                    // It is written to the element too.
                    (false, true) => self.before(value, after | bit),
                    // `u.hp = u.hp - 1` reads the copy only to write it.
                    _ if bit != 0 && !value.has_effects() => self.before(value, after) & (after | !bit),
                    _ => self.before(value, after),
                }
            }
            Kind::If(branches, otherwise) => {
                let last = otherwise.as_mut().map_or(after, |otherwise| self.before(otherwise, after));
                branches.iter_mut().rfold(last, |rest, (condition, body)| {
                    let either = rest | self.before(body, after);
                    self.before(condition, either)
                })
            }
            Kind::Match(matching) => {
                let arms = matching.arms.iter_mut().rfold(after, |rest, arm| {
                    let either = rest | self.before(&mut arm.body, after);
                    let tested = arm.guard.as_mut().map_or(either, |guard| self.before(guard, either));
                    arm.patterns
                        .iter_mut()
                        .filter_map(|one| one.value())
                        .fold(tested, |live, one| self.before(one, live))
                });
                self.before(&mut matching.subject, arms)
            }
            Kind::Loop(_) => self.before_loop(expression, after),
            Kind::Break => self.loops.last().map_or(after, |open| open[0]),
            Kind::Continue => self.loops.last().map_or(after, |open| open[1]),
            Kind::Return(value) => value.as_mut().map_or(0, |value| self.before(value, 0)),
            // The right side may be skipped, and with it any jump in it.
            Kind::And(sides) | Kind::Or(sides) => {
                let either = after | self.before(&mut sides[1], after);
                self.before(&mut sides[0], either)
            }
            _ => {
                let mut parts = Vec::new();
                expression.for_each_part(|part| parts.push(part));
                parts.into_iter().rfold(after, |live, part| self.before(part, live))
            }
        }
    }

    /// The callee may use what it writes, so this is only a warning.
    fn check_references(&mut self, call: &Expression, after: Live) {
        let (Kind::Call(callee, arguments), Type::VOID) = (&call.kind, call.ty) else { return };
        for (argument, _) in arguments.iter().zip(&self.writes[callee.index()]).filter(|pair| *pair.1) {
            if let Kind::Reference { place, .. } = &argument.kind
                && let Kind::Local(id) = place.root().kind
                && after & self.bit(id) != self.bit(id)
                && self.locals[id.index()].provenance != Provenance::Element
                && self.types.as_struct(self.locals[id.index()].ty).is_some()
            {
                self.report(Code::LostAssignment, id, argument.span);
            }
        }
    }

    /// Whatever a loop reads of the variables from outside it is taken as read by its next turn.
    fn before_loop(&mut self, whole: &mut Expression, after: Live) -> Live {
        let Kind::Loop(repeated) = &whole.kind else { return after };
        let (first_local, mut again) = (repeated.first_local, after);
        self.add_reads(whole, first_local, &mut again);
        let Kind::Loop(repeated) = &mut whole.kind else { return after };
        self.loops.push([after, again]);
        let first_turn = self.before(&mut repeated.body, again);
        self.loops.pop();
        if let Over::While(condition) = &mut repeated.over {
            self.before(condition, first_turn | after);
        }
        again
    }

    fn add_reads(&self, expression: &mut Expression, below: LocalId, live: &mut Live) {
        match &mut expression.kind {
            Kind::Local(id) if *id < below => *live |= self.bit(*id),
            Kind::Assign(sides) | Kind::Update(sides) if let Kind::Local(id) = sides[0].root().kind => {
                let mut read = 0;
                self.add_reads(&mut sides[1], below, &mut read);
                let is_own_field = !matches!(sides[0].kind, Kind::Local(_)) && !sides[1].has_effects();
                *live |= if is_own_field { read & !self.bit(id) } else { read };
            }
            _ => expression.for_each_part(|part| self.add_reads(part, below, live)),
        }
    }

    fn report(&mut self, code: Code, id: LocalId, span: Span) {
        let Local { name, ty, provenance, span: declared, .. } = &self.locals[id.index()];
        let (origin, help) = match provenance {
            Provenance::Element => (
                "this is a copy of each element",
                format!("to replace the element, write `for i, {name} in array do` and assign `array[i]`"),
            ),
            Provenance::FreshElement => (
                "this goes over a new array of copies",
                "loop over the original, with an `if` inside; a `defclass` is shared, not copied".into(),
            ),
            Provenance::Payload => (
                "this is a copy of the variant's payload",
                format!("assign a new variant, as in `state = State.Stunned({name})`"),
            ),
            Provenance::Parameter if id.index() < self.parameter_count => (
                "this is a copy of the argument",
                format!(
                    "to change the caller's value, write `{name} :: ref {}`{}",
                    self.types.name(*ty),
                    if self.types.as_struct(*ty).is_some() { ", or make that type a `defclass`" } else { "" }
                ),
            ),
            Provenance::Parameter => (
                "this is a copy of the argument",
                "a `for` loop can change elements, and a `defclass` is shared, not copied".into(),
            ),
            _ => (
                "the copy is made here",
                format!(
                    "write to the place itself, as in `units[i].hp = 0`, or store `{name}` back; a `defclass` is shared, not copied"
                ),
            ),
        };
        let (title, message) = match code {
            Code::LostWrite => ("this write is lost", "it changes a copy that nothing reads afterwards"),
            _ => ("this assignment changes nothing", "only the copy is changed"),
        };
        self.diagnostics.push(Diagnostic::new(code, title, span, message).label(*declared, origin).help(help));
    }
}
