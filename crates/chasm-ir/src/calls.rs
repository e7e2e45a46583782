//! Which function calls which.

use crate::{FunctionId, Program};

pub struct CallGraph {
    /// The sets of functions that call one another, each after all that it calls.
    pub groups: Vec<Vec<FunctionId>>,
    group_of: Vec<usize>,
    /// How many call sites each function has.
    pub call_sites: Vec<u32>,
}

/// The group of a function that has none yet.
const OPEN: usize = usize::MAX;

/// Tarjan's algorithm for strongly connected components.
struct Search {
    graph: CallGraph,
    /// The functions that have been entered and have no group yet.
    open: Vec<FunctionId>,
    marks: Vec<Option<Mark>>,
}

/// Positions among the open functions: a function's own, and the lowest that it reaches.
#[derive(Clone, Copy)]
struct Mark {
    position: usize,
    lowest: usize,
}

impl Search {
    /// Depth first, with a stack of its own.
    fn visit(&mut self, root: FunctionId, program: &Program) {
        let callees = |function: FunctionId| (function, program.functions[function.index()].callees());
        let mut stack = Vec::from_iter(self.enter(root).then(|| callees(root)));
        while let Some((caller, rest)) = stack.last_mut() {
            let caller = *caller;
            let Some(callee) = rest.next() else {
                stack.pop();
                self.leave(caller);
                stack.last().iter().for_each(|outer| self.note_reach(outer.0, caller));
                continue;
            };
            self.graph.call_sites[callee.index()] += 1;
            if self.enter(callee) { stack.push(callees(callee)) } else { self.note_reach(caller, callee) }
        }
    }

    /// Says whether this is the first time.
    fn enter(&mut self, function: FunctionId) -> bool {
        let is_new = self.marks[function.index()].is_none();
        if is_new {
            self.marks[function.index()] = Some(Mark { position: self.open.len(), lowest: self.open.len() });
            self.open.push(function);
        }
        is_new
    }

    fn note_reach(&mut self, caller: FunctionId, callee: FunctionId) {
        if let (OPEN, Some(reached)) = (self.graph.group_of[callee.index()], self.marks[callee.index()])
            && let Some(mark) = &mut self.marks[caller.index()]
        {
            mark.lowest = mark.lowest.min(reached.lowest);
        }
    }

    /// A function that reaches nothing below itself is the first of a group, which has all that is open above it.
    fn leave(&mut self, function: FunctionId) {
        if let Some(mark) = self.marks[function.index()].filter(|mark| mark.position == mark.lowest) {
            let group = self.open.split_off(mark.position);
            group.iter().for_each(|member| self.graph.group_of[member.index()] = self.graph.groups.len());
            self.graph.groups.push(group);
        }
    }
}

impl CallGraph {
    /// It starts from the functions in order, so the groups that the first initialiser needs come first, then those of
    /// the second, and so on.
    pub fn new(program: &Program) -> CallGraph {
        let count = program.functions.len();
        let graph = CallGraph { groups: Vec::new(), group_of: vec![OPEN; count], call_sites: vec![0; count] };
        let mut search = Search { graph, open: Vec::new(), marks: vec![None; count] };
        let roots = (0..count).filter(|&root| !program.functions[root].blocks.is_empty());
        roots.for_each(|root| search.visit(FunctionId::new(root), program));
        search.graph
    }

    /// Whether the function can be called while it is running.
    pub fn is_recursive(&self, id: FunctionId, program: &Program) -> bool {
        let group = self.group_of[id.index()];
        program.functions[id.index()].callees().any(|callee| self.group_of[callee.index()] == group)
    }
}
