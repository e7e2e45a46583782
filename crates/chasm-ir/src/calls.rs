//! Which function calls which.

use chasm_types::Groups;

use crate::{Function, FunctionId, Program};

pub struct CallGraph {
    /// The sets of functions that call one another, each after all that it calls.
    pub groups: Vec<Vec<FunctionId>>,
    group_of: Vec<usize>,
    /// How many call sites each function has.
    pub call_sites: Vec<u32>,
}

impl CallGraph {
    /// It starts from the functions in order, so the groups that the first initialiser needs come first, then those of
    /// the second, and so on.
    pub fn new(program: &Program) -> CallGraph {
        let functions = &program.functions;
        let roots = (0..functions.len()).filter(|&root| !functions[root].blocks.is_empty());
        let Groups { groups, group_of } =
            Groups::new(functions.len(), roots, |caller| functions[caller].callees().map(FunctionId::index));
        let groups = groups.into_iter().map(|group| group.into_iter().map(FunctionId::new).collect()).collect();
        let mut call_sites = vec![0; functions.len()];
        functions.iter().flat_map(Function::callees).for_each(|callee| call_sites[callee.index()] += 1);
        CallGraph { groups, group_of, call_sites }
    }

    /// Whether the function can be called while it is running.
    pub fn is_recursive(&self, id: FunctionId, program: &Program) -> bool {
        let group = self.group_of[id.index()];
        program.functions[id.index()].callees().any(|callee| self.group_of[callee.index()] == group)
    }
}
