//! Tarjan's algorithm for the strongly connected components of a graph, whose nodes are numbered from 0.

pub struct Groups {
    /// The sets of nodes that reach one another, each after all that it reaches.
    pub groups: Vec<Vec<usize>>,
    pub group_of: Vec<usize>,
}

/// The group of a node that has none yet.
const OPEN: usize = usize::MAX;

struct Search {
    found: Groups,
    /// The nodes that have been entered and have no group yet.
    open: Vec<usize>,
    marks: Vec<Option<Mark>>,
}

/// Positions among the open nodes: a node's own, and the lowest that it reaches.
#[derive(Clone, Copy)]
struct Mark {
    position: usize,
    lowest: usize,
}

impl Groups {
    /// Those that the first root reaches come first, then those of the second, and so on.
    pub fn new<Targets: Iterator<Item = usize>>(
        count: usize,
        roots: impl Iterator<Item = usize>,
        targets: impl Fn(usize) -> Targets,
    ) -> Groups {
        let found = Groups { groups: Vec::new(), group_of: vec![OPEN; count] };
        let (mut search, mut stack) = (Search { found, open: Vec::new(), marks: vec![None; count] }, Vec::new());
        for root in roots {
            stack.extend(search.enter(root).then(|| (root, targets(root))));
            while let Some((node, rest)) = stack.last_mut() {
                let node = *node;
                let Some(target) = rest.next() else {
                    stack.pop();
                    search.leave(node);
                    stack.last().iter().for_each(|outer| search.note_reach(outer.0, node));
                    continue;
                };
                if search.enter(target) {
                    stack.push((target, targets(target)))
                } else {
                    search.note_reach(node, target)
                }
            }
        }
        search.found
    }
}

impl Search {
    /// Says whether this is the first time.
    fn enter(&mut self, node: usize) -> bool {
        let is_new = self.marks[node].is_none();
        if is_new {
            self.marks[node] = Some(Mark { position: self.open.len(), lowest: self.open.len() });
            self.open.push(node);
        }
        is_new
    }

    fn note_reach(&mut self, node: usize, target: usize) {
        if let (OPEN, Some(reached)) = (self.found.group_of[target], self.marks[target])
            && let Some(mark) = &mut self.marks[node]
        {
            mark.lowest = mark.lowest.min(reached.lowest);
        }
    }

    /// A node that reaches nothing below itself is the first of a group, which has all that is open above it.
    fn leave(&mut self, node: usize) {
        if let Some(mark) = self.marks[node].filter(|mark| mark.position == mark.lowest) {
            let group = self.open.split_off(mark.position);
            group.iter().for_each(|&member| self.found.group_of[member] = self.found.groups.len());
            self.found.groups.push(group);
        }
    }
}
