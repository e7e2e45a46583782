//! What can only be known once every function has been checked. Each pass reads the typed functions, and some mark them.

mod entries;
mod graph;
mod initialisation;
mod keeping;
mod late_reads;
mod moves;
mod unread;
mod waiting;
mod walk;

use chasm_syntax::Diagnostic;
use chasm_types::Signature;

use crate::typed::Program;

/// The closures that turn out to be kept still need their tags.
pub fn analyse(program: &mut Program, builtins: &[&Signature], diagnostics: &mut Vec<Diagnostic>) {
    let Program { functions, types, .. } = program;
    entries::add_written_entries(functions, types, builtins);
    let called_parameters = keeping::find_kept_closures(functions, types, diagnostics);
    unread::report_lost_writes(functions, types, diagnostics);
    let graph = graph::Graph::new(functions, types, builtins, &called_parameters);
    graph.report_dropped_results(functions, diagnostics);
    waiting::find_waits(program, called_parameters, diagnostics);
    let Program { functions, types, tasks, .. } = program;
    program.followed = moves::follow_moved_elements(functions, types, &graph, tasks.as_ref());
    initialisation::check_order(program, &graph, diagnostics);
}

pub use initialisation::too_early;

/// Raises each value to what flows into it, until nothing changes. `flow` says whether it changed its target.
fn spread<Step: Copy>(targets: &[Vec<(usize, Step)>], mut flow: impl FnMut(usize, usize, Step) -> bool) {
    let mut pending: Vec<usize> = (0..targets.len()).filter(|&source| !targets[source].is_empty()).collect();
    while let Some(source) = pending.pop() {
        pending.extend(targets[source].iter().filter(|&&(target, step)| flow(source, target, step)).map(|edge| edge.0));
    }
}

/// Numbers things that are counted within each function, such as locals, across the whole program.
struct Numbering(Vec<usize>);

impl Numbering {
    fn new(counts: impl Iterator<Item = usize>) -> Numbering {
        let ends = counts.scan(0, |end, count| {
            *end += count;
            Some(*end)
        });
        Numbering([0].into_iter().chain(ends).collect())
    }

    fn of(&self, function: usize, position: usize) -> usize {
        self.0[function] + position
    }

    fn len(&self) -> usize {
        self.0[self.0.len() - 1]
    }
}
