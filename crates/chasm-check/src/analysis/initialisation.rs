//! No initialiser may reach, through calls, an attribute that comes later. Compiled code relies on this.

use ahash::{AHashMap, AHashSet};
use chasm_syntax::tree::Lifetime;
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::Type;

use super::graph::Graph;
use crate::typed::{Attribute, Program};

/// What has been reached so far. What was fine for one initialiser is fine for all later ones.
struct Reach<'a> {
    graph: &'a Graph,
    is_visited: Vec<bool>,
    /// The function types whose values have been called, and for the others, the closures that have been made.
    called: AHashSet<Type>,
    /// Each with the kept attribute that may hold it, if that is the only way to it.
    made: AHashMap<Type, Vec<(usize, Option<Span>)>>,
    /// Whether a function value may come from elsewhere than this run's initialisers.
    has_any_closure: bool,
    pending: Vec<(usize, Span)>,
}

pub fn check_order(program: &mut Program, graph: &Graph, diagnostics: &mut Vec<Diagnostic>) {
    let mut reach = Reach::new(graph);
    for (index, attribute) in program.attributes.iter().enumerate() {
        if let (Some(initialiser), None) = (attribute.initialiser, attribute.inherited) {
            reach.enter(initialiser.index(), None);
            while let Some((node, call)) = reach.next() {
                if let Some((used, span)) = graph.nodes[node].last_attribute.filter(|(used, _)| used.index() >= index) {
                    let message = match program.attributes[..index].iter().any(|kept| kept.span == call) {
                        true => "after a reload this may hold any function, which a later initialiser could call",
                        false => "this call comes too early",
                    };
                    let error = too_early(&program.attributes[used.index()], attribute, call, message);
                    diagnostics.push(error.label(span, "it is used here"));
                }
            }
        }
        let may_be_kept = attribute.lifetime == Lifetime::Persistent || attribute.inherited.is_some();
        if may_be_kept && !graph.by_type.is_empty() && program.types.holds_functions(attribute.ty) {
            reach.admit_any_closure(attribute.span, true);
        }
    }
    for default in &mut program.defaults {
        let mut reach = Reach::new(graph);
        reach.admit_any_closure(Span::default(), false);
        reach.pending.push((default.function.index(), Span::default()));
        let used = std::iter::from_fn(|| reach.next()).filter_map(|(node, _)| graph.nodes[node].last_attribute);
        default.attributes_needed = used.map(|(last, _)| last.index() + 1).max().unwrap_or(0);
    }
}

pub fn too_early(used: &Attribute, user: &Attribute, span: Span, message: &str) -> Diagnostic {
    let title = format!("`{}` is used before it has a value", used.name);
    let error = Diagnostic::new(Code::UsedBeforeInitialised, title, span, message);
    if std::ptr::eq(used, user) {
        return error.help("an attribute's initialiser cannot use the attribute itself");
    }
    error.label(used.span, "initialised later, here").help(format!("declare `{}` before `{}`", used.name, user.name))
}

impl<'a> Reach<'a> {
    fn new(graph: &'a Graph) -> Self {
        let (is_visited, called, made) = (vec![false; graph.nodes.len()], AHashSet::new(), AHashMap::new());
        Reach { graph, is_visited, called, made, has_any_closure: false, pending: Vec::new() }
    }

    /// The next node that is reached, and the call in the initialiser that leads there.
    fn next(&mut self) -> Option<(usize, Span)> {
        loop {
            let (node, call) = self.pending.pop()?;
            if !std::mem::replace(&mut self.is_visited[node], true) {
                self.enter(node, Some(call));
                return Some((node, call));
            }
        }
    }

    fn enter(&mut self, node: usize, call: Option<Span>) {
        let node = &self.graph.nodes[node];
        self.pending.extend(node.calls.iter().map(|&(callee, span)| (callee, call.unwrap_or(span))));
        node.closures.iter().for_each(|&(closure, span)| self.make(closure, call.unwrap_or(span), false));
        if node.loads_functions {
            self.admit_any_closure(call.unwrap_or_default(), false);
        }
        for &(ty, span) in &node.calls_values {
            let call = call.unwrap_or(span);
            self.called.insert(ty);
            let made = self.made.remove(&ty).into_iter().flatten();
            self.pending.extend(made.map(|(closure, attribute)| (closure, attribute.unwrap_or(call))));
        }
    }

    /// Making a closure that is kept is not yet calling it.
    fn make(&mut self, closure: usize, span: Span, is_attribute: bool) {
        match self.graph.nodes[closure].kept_as.filter(|ty| !self.called.contains(ty)) {
            Some(ty) => self.made.entry(ty).or_default().push((closure, is_attribute.then_some(span))),
            None => self.pending.push((closure, span)),
        }
    }

    fn admit_any_closure(&mut self, span: Span, is_attribute: bool) {
        if !std::mem::replace(&mut self.has_any_closure, true) {
            let graph = self.graph;
            (0..graph.nodes.len())
                .filter(|&node| graph.nodes[node].kept_as.is_some())
                .for_each(|one| self.make(one, span, is_attribute));
        }
    }
}
