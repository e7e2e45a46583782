//! One walk down the dominator tree that folds constants, reuses what has been computed or loaded already, drops
//! stores of what is there already, and decides branches from what is known about the values' ranges.

mod algebra;
mod history;
mod ranges;

use std::collections::hash_map::Entry;

use ahash::AHashMap;
use chasm_types::SlotKind;
use chasm_types::arithmetic::{Binary, Comparison};
use history::{History, Moment};
use ranges::Range;
use smallvec::SmallVec;

use super::Aliases;
use super::attributes::Attributes;
use crate::effects::{Effects, Memory};
use crate::flow::Flow;
use crate::{BlockId, Exit, ExitKind, Function, Instruction, Op, Value, Values};

struct Simplifier<'a> {
    function: &'a mut Function,
    effects: &'a Effects,
    attributes: &'a Attributes,
    flow: Flow,
    aliases: Aliases,
    /// The operation and the first two arguments of each value that has been simplified.
    definitions: Vec<Option<(Op, [Value; 2])>>,
    ranges: Vec<Range>,
    /// Ranges that hold only in the blocks being visited, with what they were before.
    narrowed: Vec<(Value, Range)>,
    available: AHashMap<(Op, Values), Available>,
    history: History,
    /// Whether a block dominates the current one.
    is_open: Vec<bool>,
    /// For each block that can run and has been visited, the state of memory at its end.
    ended: Vec<Option<Moment>>,
    /// For each block, the edges found so far that can be taken to it: a block, and which of its edges.
    incoming: Vec<SmallVec<[(usize, usize); 2]>>,
    current: BlockId,
}

#[derive(Clone, Copy)]
struct Available {
    value: Value,
    block: BlockId,
    since: Moment,
}

pub fn simplify(function: &mut Function, effects: &Effects, attributes: &Attributes) {
    let (flow, count) = (Flow::new(function), function.blocks.len());
    let loop_writes = super::hoist::loop_writes(function, &flow, effects);
    let counters = ranges::find_counters(function, &flow);
    // Each block's children in the dominator tree, as a linked list from first to last.
    let (mut first_child, mut next_sibling) = (vec![None; count], vec![None; count]);
    for block in (1..count).rev() {
        next_sibling[block] = first_child[flow.dominator[block].index()].replace(BlockId::new(block));
    }
    let mut simplifier = Simplifier {
        aliases: Aliases::new(function),
        definitions: vec![None; function.value_count()],
        ranges: vec![Range::FULL; function.value_count()],
        available: AHashMap::with_capacity(function.size()),
        function,
        effects,
        attributes,
        flow,
        narrowed: Vec::new(),
        history: History::default(),
        is_open: vec![false; count],
        ended: vec![None; count],
        incoming: vec![SmallVec::new(); count],
        current: BlockId(0),
    };
    let (mut open, mut next) = (Vec::new(), Some(BlockId(0)));
    loop {
        if let Some(block) = next {
            open.push((block, simplifier.narrowed.len()));
            simplifier.is_open[block.index()] = true;
            let can_run = simplifier.visit(block, loop_writes[block.index()], counters.get(&block));
            next = first_child[block.index()].filter(|_| can_run);
        } else {
            let Some((block, narrowed)) = open.pop() else { break };
            simplifier.is_open[block.index()] = false;
            simplifier.widen_to(narrowed);
            next = next_sibling[block.index()];
        }
    }
}

impl Simplifier<'_> {
    /// Says whether the block can run. Every block that leads to it, except by looping back, has been visited.
    fn visit(&mut self, id: BlockId, loop_writes: Memory, counter: Option<&ranges::Counter>) -> bool {
        self.current = id;
        if id != BlockId(0) && !self.enter(id, counter) {
            return false;
        }
        self.history.write(loop_writes);
        let mut body = std::mem::take(&mut self.function.blocks[id.index()].body);
        body.retain_mut(|instruction| self.instruction(instruction));
        let mut exit = std::mem::take(&mut self.function.blocks[id.index()].exit);
        self.exit(&mut exit);
        exit.edges
            .iter()
            .enumerate()
            .for_each(|(index, edge)| self.incoming[edge.target.index()].push((id.index(), index)));
        (self.function.blocks[id.index()].body, self.function.blocks[id.index()].exit) = (body, exit);
        self.ended[id.index()] = Some(self.history.now());
        true
    }

    fn enter(&mut self, id: BlockId, counter: Option<&ranges::Counter>) -> bool {
        let incoming = std::mem::take(&mut self.incoming[id.index()]);
        if incoming.is_empty() {
            return false;
        }
        let common = self.ended[self.flow.dominator[id.index()].index()].unwrap_or_default();
        self.history.merge(common, incoming.iter().filter_map(|&(from, _)| self.ended[from]));
        if let [(from, edge)] = incoming[..] {
            self.assume_edge(from, edge);
        }
        for position in 0..self.function.blocks[id.index()].parameters.len() {
            let parameter = self.function.blocks[id.index()].parameters[position];
            let arguments =
                || incoming.iter().map(|&(from, edge)| self.function.blocks[from].exit.edges[edge].arguments[position]);
            let range = arguments().map(|argument| self.range(argument)).reduce(Range::union).unwrap_or(Range::FULL);
            if self.flow.is_header(id) {
                if let Some(counter) = counter.filter(|counter| counter.position == position) {
                    let firsts: Values = arguments().collect();
                    self.ranges[parameter.index()] = self.counter_range(counter, range);
                    self.note_below_end(counter, parameter, &firsts);
                }
            } else if let Some(only) = arguments().next().filter(|&first| arguments().all(|other| other == first)) {
                self.aliases.set(parameter, only);
            } else {
                self.ranges[parameter.index()] = range;
            }
        }
        true
    }

    /// What stands for a value here. An int that can only be one number is that constant.
    fn resolve(&mut self, value: Value) -> Value {
        let value = self.aliases.resolve(value);
        match self.ranges.get(value.index()) {
            Some(range) if range.low == range.high => self.function.int(range.low),
            _ => value,
        }
    }

    /// Says whether the instruction is still needed.
    fn instruction(&mut self, instruction: &mut Instruction) -> bool {
        instruction.arguments.iter_mut().for_each(|argument| *argument = self.resolve(*argument));
        if let Some(value) = self.fold(instruction) {
            self.aliases.set(instruction.result(), value);
            return false;
        }
        let (op, arguments) = (instruction.op, &instruction.arguments);
        if let Op::CheckIndex(ty) = op
            && (self.is_surely_in_range(arguments[0], arguments[1])
                || self.is_below_length(ty, arguments[0], arguments[1]))
        {
            return false;
        }
        if let Some((load, value)) = instruction.as_store() {
            if self.available.get(&load).is_some_and(|known| {
                known.value == value && known.holds(self.effects.writes(op), &self.is_open, &self.history)
            }) {
                return false;
            }
            self.history.write(self.effects.writes(op));
            // A string that is only held by its place can be appended to there; passing it on would be a second holder.
            if self.function.kind(value) != SlotKind::Reference {
                self.available.insert(load, Available { value, block: self.current, since: self.history.now() });
            }
            return true;
        }
        let Some(read) = self.effects.reads(op) else {
            self.history.write(self.effects.writes(op));
            return true;
        };
        let result = instruction.results().next();
        let fresh = Available { value: result.unwrap_or_default(), block: self.current, since: self.history.now() };
        match self.available.entry((op, arguments.clone())) {
            Entry::Occupied(known) if known.get().holds(read, &self.is_open, &self.history) => {
                result.into_iter().for_each(|result| self.aliases.set(result, known.get().value));
                return false;
            }
            entry => _ = entry.insert_entry(fresh),
        }
        if let Some(result) = result {
            let argument = |index: usize| arguments.get(index).copied().unwrap_or_default();
            self.definitions[result.index()] = Some((op, [argument(0), argument(1)]));
            self.ranges[result.index()] = self.result_range(op, arguments);
        }
        true
    }

    /// What an operation is known to give here.
    fn known(&self, op: Op, arguments: &[Value]) -> Option<Value> {
        let known = self.available.get(&(op, arguments.into()))?;
        known.holds(self.effects.reads(op)?, &self.is_open, &self.history).then_some(known.value)
    }

    fn definition(&self, value: Value) -> Option<(Op, [Value; 2])> {
        self.definitions.get(value.index()).copied().flatten()
    }

    fn exit(&mut self, exit: &mut Exit) {
        exit.arguments.iter_mut().for_each(|argument| *argument = self.resolve(*argument));
        // Not narrowed to constants: passing on the same value costs nothing, and a constant costs a move.
        exit.edges
            .iter_mut()
            .flat_map(|edge| &mut edge.arguments)
            .for_each(|argument| *argument = self.aliases.resolve(*argument));
        while exit.kind == ExitKind::Branch
            && let Some((Op::Compare(Comparison::Equal), [negated, zero])) = self.definition(exit.arguments[0])
            && self.function.scalar(zero) == Some(0)
            && matches!(self.definition(negated), Some((Op::Compare(_) | Op::TextEqual | Op::Binary(Binary::And), _)))
        {
            exit.arguments[0] = self.resolve(negated);
            exit.edges.swap(0, 1);
        }
        if let ExitKind::Branch | ExitKind::Switch(_) = exit.kind
            && let Some(constant) = self.function.scalar(exit.arguments[0])
        {
            *exit = Exit::jump(exit.edges.swap_remove(exit.edge_for(constant)));
        }
    }
}

impl Available {
    fn holds(&self, read: Memory, is_open: &[bool], history: &History) -> bool {
        is_open[self.block.index()] && !history.may_have_changed(read, self.since)
    }
}
