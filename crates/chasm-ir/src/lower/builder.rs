//! Builds SSA form directly from structured code.
//!
//! Each variable has a current value, and a trail records how those changed. A jump to a label notes what has
//! changed since the label was made; entering the label turns the differences between its jumps into parameters.

use chasm_types::SlotKind;
use smallvec::{SmallVec, smallvec};

use crate::{Block, BlockId, Edge, Exit, ExitKind, Function, Instruction, Value, Values};

/// The code being built can never run.
pub struct Unreachable;

pub type Lowered<T = Values> = Result<T, Unreachable>;

pub struct Builder {
    pub function: Function,
    pub current: BlockId,
    /// Each variable's value, and how many labels there were when it was declared.
    variables: Vec<(Value, usize)>,
    /// Variables with the values that they had before.
    trail: Vec<(usize, Value)>,
    /// Every assignment so far, which unlike the trail is never undone.
    assigned: Vec<usize>,
    labels: Vec<LabelState>,
}

/// A place that can be jumped forward to. One that is made later must be entered first, unless no variable was
/// assigned in between.
#[derive(Clone, Copy)]
pub struct Label(usize);

#[derive(Default)]
struct LabelState {
    trail_length: usize,
    /// The variables assigned since it was made, in order, as far as `assigned` has been read.
    changed: Vec<usize>,
    assignments_read: usize,
    arrivals: SmallVec<[Arrival; 1]>,
}

struct Arrival {
    from: BlockId,
    edge: usize,
    /// Sorted by variable.
    changes: Vec<(usize, Value)>,
    carried: Values,
}

/// The start of a loop, with the variables that it carries.
pub struct Header(BlockId, Vec<usize>);

impl Builder {
    pub fn new(mut function: Function) -> Builder {
        let current = function.new_block(Block::default());
        Builder {
            function,
            current,
            variables: Vec::new(),
            trail: Vec::new(),
            assigned: Vec::new(),
            labels: Vec::new(),
        }
    }

    pub fn parameter(&mut self, kind: SlotKind) -> Value {
        let value = self.function.new_value(kind);
        self.block().parameters.push(value);
        value
    }

    fn block(&mut self) -> &mut Block {
        &mut self.function.blocks[self.current.index()]
    }

    pub fn add(&mut self, instruction: Instruction) {
        self.block().body.push(instruction);
    }

    pub fn get(&self, variable: usize) -> Value {
        self.variables[variable].0
    }

    pub fn declare(&mut self, value: Value) -> usize {
        self.variables.push((value, self.labels.len()));
        self.variables.len() - 1
    }

    pub fn set(&mut self, variable: usize, value: Value) {
        let current = &mut self.variables[variable].0;
        if *current != value {
            self.trail.push((variable, *current));
            self.assigned.push(variable);
        }
        *current = value;
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(LabelState {
            trail_length: self.trail.len(),
            assignments_read: self.assigned.len(),
            ..LabelState::default()
        });
        Label(self.labels.len() - 1)
    }

    /// Ends the block with an edge to each label.
    pub fn leave(&mut self, kind: ExitKind, arguments: Values, labels: &[Label], carried: &[Value]) -> Unreachable {
        self.block().exit = Exit { kind, arguments, edges: labels.iter().map(|_| Edge::bare(BlockId(0))).collect() };
        for (edge, label) in labels.iter().enumerate() {
            let state = &mut self.labels[label.0];
            let unread = &self.assigned[std::mem::replace(&mut state.assignments_read, self.assigned.len())..];
            state.changed.extend(unread.iter().filter(|&&variable| self.variables[variable].1 <= label.0));
            state.changed.sort();
            state.changed.dedup();
            let changes = state.changed.iter().map(|&variable| (variable, self.variables[variable].0)).collect();
            state.arrivals.push(Arrival { from: self.current, edge, changes, carried: carried.into() });
        }
        Unreachable
    }

    pub fn jump(&mut self, label: Label, carried: &[Value]) -> Unreachable {
        self.leave(ExitKind::Jump, smallvec![], &[label], carried)
    }

    pub fn branch(&mut self, condition: Value, yes: Label, no: Label) {
        match self.function.scalar(condition) {
            Some(constant) => self.jump(if constant == 0 { no } else { yes }, &[]),
            None => self.leave(ExitKind::Branch, smallvec![condition], &[yes, no], &[]),
        };
    }

    /// Goes on at a label, and gives the values that its jumps carried.
    pub fn enter(&mut self, label: Label) -> Lowered {
        let LabelState { trail_length, changed, arrivals, .. } = std::mem::take(&mut self.labels[label.0]);
        let Some(first) = arrivals.first() else { return Err(Unreachable) };
        for (variable, before) in self.trail.drain(trail_length..).rev() {
            self.variables[variable].0 = before;
        }
        let came_straight = arrivals.len() == 1 && self.function.blocks[first.from.index()].exit.kind == ExitKind::Jump;
        if came_straight {
            self.current = first.from;
            self.block().exit = Exit::default();
        } else {
            self.current = self.function.new_block(Block::default());
            for arrival in &arrivals {
                self.function.blocks[arrival.from.index()].exit.edges[arrival.edge].target = self.current;
            }
        }
        for variable in changed {
            let unchanged = self.get(variable);
            let merged = self.merge(&arrivals, |arrival| {
                let found = arrival.changes.binary_search_by_key(&variable, |change| change.0);
                found.map_or(unchanged, |index| arrival.changes[index].1)
            });
            self.set(variable, merged);
        }
        Ok((0..first.carried.len()).map(|index| self.merge(&arrivals, |arrival| arrival.carried[index])).collect())
    }

    fn merge(&mut self, arrivals: &[Arrival], value_of: impl Fn(&Arrival) -> Value) -> Value {
        let first = value_of(&arrivals[0]);
        if arrivals[1..].iter().all(|arrival| value_of(arrival) == first) {
            return first;
        }
        for arrival in arrivals {
            self.function.blocks[arrival.from.index()].exit.edges[arrival.edge].arguments.push(value_of(arrival));
        }
        self.parameter(self.function.kind(first))
    }

    /// Starts a loop that may assign these variables, and gives its own versions of the carried values.
    pub fn begin_loop(&mut self, variables: Vec<usize>, carried: &[Value]) -> (Header, Values) {
        let header = Header(self.function.new_block(Block::default()), variables);
        self.repeat(&header, carried);
        self.current = header.0;
        for &variable in &header.1 {
            let parameter = self.parameter(self.function.kind(self.get(variable)));
            self.set(variable, parameter);
        }
        let carried = carried.iter().map(|&value| self.parameter(self.function.kind(value))).collect();
        (header, carried)
    }

    pub fn repeat(&mut self, header: &Header, carried: &[Value]) {
        let arguments = header.1.iter().map(|&variable| self.get(variable)).chain(carried.iter().copied()).collect();
        self.block().exit = Exit::jump(Edge { target: header.0, arguments });
    }
}
