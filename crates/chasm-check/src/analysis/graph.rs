//! What each function and closure does by itself, and what it calls.

use ahash::{AHashMap, AHashSet};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{Routine, Signature, Type, Types};

use super::moves::Moves;
use super::{Numbering, spread};
use crate::typed::{AttributeId, Expression, Function, FunctionId, Kind, LocalId, Provenance, Storage};

/// Its nodes are the functions, and then all their closures.
pub struct Graph {
    pub nodes: Vec<Node>,
    /// For each node, those that may call it.
    pub callers: Vec<Vec<(usize, ())>>,
    closures: Numbering,
    /// The nodes of all closures of each type.
    pub by_type: AHashMap<Type, Vec<usize>>,
}

#[derive(Default)]
pub struct Node {
    pub calls: Vec<(usize, Span)>,
    /// The closures that it makes.
    pub closures: Vec<(usize, Span)>,
    /// For the function that calls the values of a function type, that type.
    dispatches: Option<Type>,
    /// The types of the function values that it calls, or passes on to be called, without knowing where they are from.
    pub calls_values: Vec<(Type, Span)>,
    /// For a closure that is kept, its type.
    pub kept_as: Option<Type>,
    /// Of the attributes used, the one that is initialised last.
    pub last_attribute: Option<(AttributeId, Span)>,
    /// Whether it may get function values from a save or the host.
    pub loads_functions: bool,
    pub moves: Moves,
    has_effects: bool,
}

impl Graph {
    /// `only_called` has the parameters that hold a function and do not keep it.
    pub fn new(
        functions: &mut [Function],
        types: &Types,
        builtins: &[&Signature],
        only_called: &[(FunctionId, LocalId)],
    ) -> Graph {
        let own = only_called.iter().filter(|(id, local)| local.index() < functions[id.index()].parameter_count);
        let dispatchers = (0..functions.len()).filter(|&index| functions[index].dispatches().is_some());
        let only_called: AHashSet<(usize, usize)> =
            own.map(|(id, local)| (id.index(), local.index())).chain(dispatchers.map(|index| (index, 0))).collect();
        let closures =
            Numbering::new([functions.len()].into_iter().chain(functions.iter().map(|one| one.closures.len())));
        let nodes = (0..closures.len()).map(|_| Node::default()).collect();
        let mut graph = Graph { nodes, callers: vec![Vec::new(); closures.len()], closures, by_type: AHashMap::new() };
        for (index, function) in functions.iter_mut().enumerate() {
            let first = graph.closure(index, 0);
            for (node, closure) in (first..).zip(&function.closures) {
                graph.nodes[node].kept_as = closure.is_kept.then_some(closure.ty);
                graph.by_type.entry(closure.ty).or_default().push(node);
            }
            let (locals, dispatches) = (std::mem::take(&mut function.locals), function.dispatches());
            graph.nodes[index].dispatches = dispatches;
            let is_kept: Vec<bool> = function.closures.iter().map(|closure| closure.is_kept).collect();
            // A caller answers for what it has passed.
            let is_known = |value: &Expression| match value.kind {
                Kind::Closure(position) => !is_kept[position],
                Kind::Local(id) => only_called.contains(&(index, id.index())),
                _ => false,
            };
            for (node, body) in [index].into_iter().chain(first..).zip(function.bodies()) {
                let is_own = |place: &Expression| match place.root().kind {
                    Kind::Local(id) => {
                        let local = &locals[id.index()];
                        local.storage == Storage::Value && local.provenance != Provenance::Element
                    }
                    _ => false,
                };
                body.walk(&mut |expression| {
                    graph.nodes[node].note(expression, first, is_own, types, builtins);
                    let Kind::Call(callee, arguments) = &expression.kind else { return };
                    let called =
                        arguments.iter().enumerate().filter(|one| only_called.contains(&(callee.index(), one.0)));
                    let unknown = called.filter(|(_, value)| !is_known(value));
                    graph.nodes[node].calls_values.extend(unknown.map(|(_, value)| (value.ty, expression.span)));
                });
            }
            function.locals = locals;
        }
        for (caller, node) in graph.nodes.iter().enumerate() {
            let values = node.dispatches.and_then(|ty| graph.by_type.get(&ty)).into_iter().flatten();
            for &callee in node.calls.iter().map(|call| &call.0).chain(values) {
                graph.callers[callee].push((caller, ()));
            }
        }
        graph
    }

    pub fn closure(&self, function: usize, position: usize) -> usize {
        self.closures.of(function + 1, position)
    }

    pub fn report_dropped_results(&self, functions: &[Function], diagnostics: &mut Vec<Diagnostic>) {
        if functions.iter().all(|function| function.dropped_calls.is_empty()) {
            return;
        }
        let mut has_effects: Vec<bool> = self.nodes.iter().map(|node| node.has_effects).collect();
        spread(&self.callers, |callee, caller, ()| {
            has_effects[callee] && !std::mem::replace(&mut has_effects[caller], true)
        });
        let dropped = functions.iter().flat_map(|function| &function.dropped_calls);
        for &(callee, span) in dropped.filter(|(callee, _)| !has_effects[callee.index()]) {
            let Function { name, result, locals, parameter_count, .. } = &functions[callee.index()];
            let help = match locals[..*parameter_count].first() {
                Some(first) if first.ty == *result && *result > Type::ATOM => {
                    "this function gives a changed copy of its first argument; assign it: `a = f(a, ...)`".into()
                }
                _ => format!("`{name}` does nothing but give this value, so use it or remove the call"),
            };
            diagnostics.push(
                Diagnostic::new(Code::UnusedValue, "this value is not used", span, "it is thrown away").help(help),
            );
        }
    }
}

impl Node {
    fn note(
        &mut self,
        expression: &Expression,
        first_closure: usize,
        is_own: impl Fn(&Expression) -> bool,
        types: &Types,
        builtins: &[&Signature],
    ) {
        let span = expression.span;
        match &expression.kind {
            &Kind::Attribute(id) if self.last_attribute.is_none_or(|(last, _)| id > last) => {
                self.last_attribute = Some((id, span));
            }
            &(Kind::Call(callee, _) | Kind::Default(callee)) => self.calls.push((FunctionId::index(callee), span)),
            Kind::Closure(position) => self.closures.push((first_closure + position, span)),
            Kind::Assign(sides) | Kind::Update(sides) => self.has_effects |= !is_own(&sides[0]),
            Kind::Builtin(id, _) => self.has_effects |= builtins[id.index()].has_effects(),
            Kind::Routine(Routine::FinishLoading, ty, _) => self.loads_functions |= types.holds_functions(*ty),
            Kind::Routine(Routine::CallHost, ..) => {
                self.has_effects = true;
                self.loads_functions |= types.holds_functions(expression.ty);
            }
            Kind::Dispatch(..) | Kind::AssertEqual(_) | Kind::Error => self.has_effects = true,
            _ => {}
        }
        if let Some((container, movement)) = expression.change() {
            self.moves |= Moves::of(container, movement);
            self.has_effects = true;
        }
    }
}
