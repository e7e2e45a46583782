//! Which closures may be kept beyond the code that made them.
//!
//! One that is only called, held in a variable that is only called, or passed to a parameter that is used in those ways,
//! is compiled into its users: it allocates nothing, and reaches its captures where they are. Any other becomes a value,
//! and the captured variables that anyone assigns move to the heap.

use chasm_syntax::{Code, Diagnostic};
use chasm_types::{Purpose, TypeKind, Types};

use super::{Numbering, spread};
use crate::typed::{Expression, Function, FunctionId, Kind, Local, LocalId, Storage};

/// A function value is known by how many closures deep it is captured. Recursion could raise that for ever, and each
/// depth would be compiled by itself, so at this one it counts as kept.
const KEPT: u8 = 5;

/// Its nodes are each function's locals, and then its closures.
struct Uses<'a> {
    nodes: Numbering,
    depths: Vec<u8>,
    /// For each node, the nodes whose values go to it, and how much deeper they are there.
    sources: Vec<Vec<(usize, u8)>>,
    types: &'a Types,
}

/// Gives the parameters that hold a function and do not keep it.
pub fn find_kept_closures(
    functions: &mut [Function],
    types: &mut Types,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<(FunctionId, LocalId)> {
    let mut only_called = Vec::new();
    if functions.iter().all(|function| function.closures.is_empty()) {
        return only_called;
    }
    let nodes = Numbering::new(functions.iter().map(|function| function.locals.len() + function.closures.len()));
    let mut uses = Uses { depths: vec![0; nodes.len()], sources: vec![Vec::new(); nodes.len()], nodes, types };
    functions.iter_mut().enumerate().for_each(|(index, function)| uses.function(index, function));
    let Uses { nodes, mut depths, sources, .. } = uses;
    spread(&sources, |user, source, deeper| {
        let depth = (depths[user] + deeper).min(KEPT).max(depths[source]);
        std::mem::replace(&mut depths[source], depth) != depth
    });
    for (index, Function { locals, closures, parameter_count, .. }) in functions.iter_mut().enumerate() {
        let parameters = closures.iter().flat_map(|closure| closure.parameters.clone()).chain(0..*parameter_count);
        let is_only_called =
            |&one: &usize| types.as_function(locals[one].ty).is_some() && depths[nodes.of(index, one)] < KEPT;
        only_called.extend(parameters.filter(is_only_called).map(|one| (FunctionId::new(index), LocalId::new(one))));
        for (position, closure) in closures.iter_mut().enumerate() {
            closure.is_kept = depths[nodes.of(index, locals.len() + position)] == KEPT;
            for &id in closure.captures.iter().filter(|_| closure.is_kept) {
                let local = &mut locals[id.index()];
                match local.storage {
                    Storage::Place => diagnostics.push(kept_reference(local, closure.span)),
                    Storage::Value if local.is_assigned => {
                        local.storage = Storage::Shared(types.intern(TypeKind::Instance(Purpose::Variable, local.ty)));
                    }
                    _ => {}
                }
            }
        }
    }
    only_called
}

fn kept_reference(local: &Local, closure: chasm_syntax::Span) -> Diagnostic {
    let name = &local.name;
    let keyword = chasm_syntax::Span { end: closure.start + 2, ..closure };
    Diagnostic::new(Code::KeptReference, format!("this closure could outlive `{name}`"), keyword, "this may be kept")
        .label(local.span, "this stands for a place, not a value")
        .help(format!("capture a copy, as in `copy = {name}`; to share the value itself, make its type a `defclass`"))
}

impl Uses<'_> {
    fn function(&mut self, index: usize, function: &mut Function) {
        let (first, locals) = (self.nodes.of(index, 0), std::mem::take(&mut function.locals));
        let mirrored = function.mirrors.iter().map(|mirror| mirror.local.index());
        // What a function value is called with goes to code that is not known here.
        let passed_on = if function.dispatches().is_some() { 1..locals.len() } else { 0..0 };
        for local in (0..locals.len()).filter(|&local| locals[local].is_assigned).chain(mirrored).chain(passed_on) {
            self.depths[first + local] = KEPT;
        }
        for (node, closure) in (first + locals.len()..).zip(&function.closures) {
            self.sources[node].extend(closure.captures.iter().map(|id| (first + id.index(), 1)));
        }
        function.bodies().for_each(|body| self.expression(body, None, [first, first + locals.len()]));
        function.locals = locals;
    }

    /// `user` is the local or parameter that the value goes to, if it goes to one. `firsts` are the nodes of the
    /// function's first local and first closure.
    fn expression(&mut self, expression: &mut Expression, user: Option<usize>, firsts: [usize; 2]) {
        let source = match &mut expression.kind {
            Kind::Local(id) if self.types.as_function(expression.ty).is_some() => firsts[0] + id.index(),
            Kind::Closure(position) => firsts[1] + *position,
            Kind::Call(callee, arguments) => {
                let first = self.nodes.of(callee.index(), 0);
                for (position, argument) in arguments.iter_mut().enumerate() {
                    if let Kind::Default(default) = argument.kind {
                        let earlier = (0..position).map(|one| (self.nodes.of(default.index(), one), first + one));
                        earlier.for_each(|(user, source)| self.sources[user].push((source, 0)));
                    }
                    self.expression(argument, Some(first + position), firsts);
                }
                return;
            }
            Kind::Assign(sides) if let Kind::Local(id) = sides[0].kind => {
                let is_literal = matches!(sides[1].kind, Kind::Closure(_));
                return self.expression(&mut sides[1], is_literal.then_some(firsts[0] + id.index()), firsts);
            }
            _ => return expression.for_each_part(|part| self.expression(part, None, firsts)),
        };
        match user {
            Some(user) => self.sources[user].push((source, 0)),
            None => self.depths[source] = KEPT,
        }
    }
}
