//! Which function calls which.

use crate::{FunctionId, Program};

pub struct CallGraph {
    /// The sets of functions that call one another, each after all that it calls.
    pub groups: Vec<Vec<FunctionId>>,
    group_of: Vec<usize>,
    /// How many call sites each function has.
    pub call_sites: Vec<u32>,
}

impl CallGraph {
    /// Tarjan's algorithm, with a stack of its own. It starts from the functions in order, so the groups that the
    /// first initialiser needs come first, then those of the second, and so on.
    pub fn new(program: &Program) -> CallGraph {
        const OPEN: usize = usize::MAX;
        let count = program.functions.len();
        let mut graph = CallGraph { groups: Vec::new(), group_of: vec![OPEN; count], call_sites: vec![0; count] };
        // For each function, its position among the open ones when it was entered, and the lowest that it reaches.
        let mut marks: Vec<Option<(usize, usize)>> = vec![None; count];
        let mut open: Vec<FunctionId> = Vec::new();
        let callees = |function: usize| program.functions[function].callees().map(FunctionId::index);
        let mut stack = Vec::new();
        for root in (0..count).filter(|&root| !program.functions[root].blocks.is_empty()) {
            let mut entering = marks[root].is_none().then_some(root);
            loop {
                if let Some(function) = entering.take() {
                    marks[function] = Some((open.len(), open.len()));
                    open.push(FunctionId::new(function));
                    stack.push((function, callees(function)));
                }
                let Some((function, rest)) = stack.last_mut() else { break };
                let reached = match rest.next() {
                    Some(callee) => {
                        graph.call_sites[callee] += 1;
                        entering = marks[callee].is_none().then_some(callee);
                        callee
                    }
                    None => {
                        let function = *function;
                        stack.pop();
                        if let Some((position, _)) = marks[function].filter(|(position, lowest)| position == lowest) {
                            open[position..]
                                .iter()
                                .for_each(|member| graph.group_of[member.index()] = graph.groups.len());
                            graph.groups.push(open.split_off(position));
                        }
                        function
                    }
                };
                if let (Some((caller, _)), Some((_, reached_lowest)), OPEN) =
                    (stack.last(), marks[reached], graph.group_of[reached])
                    && let Some((_, lowest)) = &mut marks[*caller]
                {
                    *lowest = reached_lowest.min(*lowest);
                }
            }
        }
        graph
    }

    /// Whether the function can be called while it is running.
    pub fn is_recursive(&self, id: FunctionId, program: &Program) -> bool {
        let group = self.group_of[id.index()];
        program.functions[id.index()].callees().any(|callee| self.group_of[callee.index()] == group)
    }
}
