//! Decides which references a function owns and which it only borrows, and inserts the retains and releases.
//!
//! Parameters and constants are borrowed, since someone else holds them throughout. A loaded reference is borrowed
//! from the place that it came from, unless that place may be written while the reference is live; and it keeps the
//! container alive in turn. Everything else is owned, and released after its last use. The idea is Lobster's.

use chasm_types::{Routine, SlotKind};
use smallvec::smallvec;

use crate::effects::{Effects, Memory};
use crate::liveness::Liveness;
use crate::{Block, BlockId, Edge, Exit, ExitKind, Function, Op, SiteId, Value};

/// Longer stretches of a block are not searched for a write, but assumed to have it, which keeps the pass linear.
const LONGEST_SEARCH: usize = 256;

/// A block and the index of an instruction in it; one past the last is the exit.
type Position = (BlockId, usize);

/// Where a count changes. In a block, gap `n` is before instruction `n`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Point {
    Gap(usize, Phase),
    Edge(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    /// What the previous instruction leaves to do.
    After,
    /// What the next instruction needs. A release here comes only before a return, or to cancel a retain.
    Before,
}

struct Ownership<'a> {
    function: &'a Function,
    effects: &'a Effects,
    liveness: Liveness<'a>,
    block_writes: Vec<Memory>,
    uses: Vec<Vec<Position>>,
    /// Whether someone else holds the value for the whole call.
    is_stable: Vec<bool>,
    /// Each with +1 or -1.
    changes: Vec<(BlockId, Point, Value, i32)>,
    /// Concatenations that are the last use of their first part, and whether that is owned.
    appends: Vec<(Position, bool)>,
}

pub fn count_references(function: &mut Function, effects: &Effects) {
    function.order_blocks();
    let predecessors = function.predecessors();
    let block_writes: Vec<Memory> = function.blocks.iter().map(|block| effects.block_writes(block)).collect();
    let mut ownership = Ownership {
        function,
        effects,
        liveness: Liveness::new(&predecessors),
        uses: vec![Vec::new(); function.value_count()],
        is_stable: stable_values(function, block_writes.iter().fold(Memory::NONE, |all, &one| all | one)),
        block_writes,
        changes: Vec::new(),
        appends: Vec::new(),
    };
    ownership.find_uses();
    // Backwards, so that what is borrowed from a container has added its uses before the container is looked at.
    for (index, block) in function.blocks.iter().enumerate().rev() {
        for (position, instruction) in block.body.iter().enumerate().rev() {
            instruction.results().for_each(|value| ownership.settle(value, (BlockId::new(index), position + 1)));
        }
        block.parameters.iter().for_each(|&value| ownership.settle(value, (BlockId::new(index), 0)));
    }
    let Ownership { changes, appends, .. } = ownership;
    insert(function, changes, &appends);
}

/// Constants, parameters, what is loaded from those or from attributes at places that the whole call leaves alone, and
/// block parameters that only ever receive all these. So a walk along links counts nothing.
fn stable_values(function: &Function, writes: Memory) -> Vec<bool> {
    let mut is_stable: Vec<bool> =
        (0..function.value_count()).map(|value| function.constant(Value::new(value)).is_some()).collect();
    let is_lasting = |load: &&crate::Instruction| {
        matches!(load.op, Op::LoadGlobal(_) | Op::LoadElement(_))
            && function.kind(load.result()) == SlotKind::Reference
            && !Memory::read_by(load.op).unwrap_or_default().overlaps(writes)
    };
    // Each value, with one that is only stable if it is.
    let mut dependents = Vec::new();
    for block in &function.blocks {
        block.parameters.iter().for_each(|parameter| is_stable[parameter.index()] = true);
        for load in block.body.iter().filter(is_lasting) {
            is_stable[load.result().index()] = true;
            dependents.extend(load.arguments.first().map(|&container| (container, load.result())));
        }
        for edge in &block.exit.edges {
            let pairs =
                edge.arguments.iter().copied().zip(function.blocks[edge.target.index()].parameters.iter().copied());
            dependents.extend(pairs.filter(|pair| function.kind(pair.1) == SlotKind::Reference));
        }
    }
    dependents.sort_unstable();
    let mut pending: Vec<Value> =
        dependents.iter().filter(|pair| !is_stable[pair.0.index()]).map(|pair| pair.1).collect();
    while let Some(value) = pending.pop() {
        if std::mem::take(&mut is_stable[value.index()]) {
            let from = dependents.partition_point(|pair| pair.0 < value);
            pending.extend(dependents[from..].iter().take_while(|pair| pair.0 == value).map(|pair| pair.1));
        }
    }
    is_stable
}

impl Ownership<'_> {
    fn is_reference(&self, value: Value) -> bool {
        self.function.kind(value) == SlotKind::Reference
    }

    /// Also retains each reference that is handed over. Where that is an owned one's last use, `settle` cancels it.
    fn find_uses(&mut self) {
        let function = self.function;
        let references = |values: &[Value]| -> crate::Values {
            values.iter().copied().filter(|&value| function.kind(value) == SlotKind::Reference).collect()
        };
        for (index, block) in function.blocks.iter().enumerate() {
            let id = BlockId::new(index);
            let lists = block.body.iter().map(|instruction| &instruction.arguments).chain([&block.exit.arguments]);
            for (position, list) in lists.enumerate() {
                references(list).iter().for_each(|value| self.uses[value.index()].push((id, position)));
                let point = Point::Gap(position, Phase::Before);
                self.changes
                    .extend(references(handed_over(block, position)).iter().map(|&value| (id, point, value, 1)));
            }
            for (position, instruction) in block.body.iter().enumerate() {
                // The release is what tells the collector.
                if self.effects.disturbs_collector(instruction.op) {
                    let container = instruction.arguments[0];
                    self.changes.push((id, Point::Gap(position, Phase::Before), container, 1));
                    self.changes.push((id, Point::Gap(position + 1, Phase::After), container, -1));
                }
            }
            for (edge_index, edge) in block.exit.edges.iter().enumerate() {
                let pairs = function.blocks[edge.target.index()].parameters.iter().zip(&edge.arguments);
                for (parameter, &argument) in pairs.filter(|pair| function.kind(*pair.1) == SlotKind::Reference) {
                    self.uses[argument.index()].push((id, block.body.len()));
                    if !self.is_stable[parameter.index()] {
                        self.changes.push((id, Point::Edge(edge_index), argument, 1));
                    }
                }
            }
        }
    }

    /// `start` is the first position at which the value exists.
    fn settle(&mut self, value: Value, start: Position) {
        if !self.is_reference(value) || self.is_stable[value.index()] {
            return;
        }
        let mut uses = std::mem::take(&mut self.uses[value.index()]);
        uses.sort_unstable();
        self.liveness.explore(start.0, uses.iter().map(|position| position.0));
        let last_use = |block: BlockId| {
            let end = uses.partition_point(|position| position.0 <= block);
            uses[..end].last().filter(|position| position.0 == block).map(|position| position.1)
        };
        let definition = start.1.checked_sub(1).map(|position| &self.function.blocks[start.0.index()].body[position]);
        let load = definition.filter(|definition| matches!(definition.op, Op::LoadGlobal(_) | Op::LoadElement(_)));
        let is_borrowed = load.is_some_and(|load| !self.may_be_overwritten(load.op, start, last_use));
        if load.is_some() && !is_borrowed {
            self.changes.push((start.0, Point::Gap(start.1, Phase::After), value, 1));
        }
        for index in 0..self.liveness.blocks().len() {
            let block = self.liveness.blocks()[index];
            let last = last_use(block).filter(|_| !self.liveness.is_live_out(block));
            let last_instruction =
                last.and_then(|last| self.function.blocks[block.index()].body.get(last).zip(Some(last)));
            if let Some((instruction, last)) = last_instruction
                && instruction.op == Op::Concatenate
                && instruction.arguments[0] == value
            {
                self.appends.push(((block, last), !is_borrowed));
            }
            if !is_borrowed {
                self.release(value, block, last, start, &uses);
            }
        }
        if let Some(container) = load.filter(|_| is_borrowed).and_then(|load| load.arguments.first()) {
            self.uses[container.index()].extend(&uses);
        }
    }

    fn may_be_overwritten(&self, load: Op, start: Position, last_use: impl Fn(BlockId) -> Option<usize>) -> bool {
        let place = Memory::read_by(load).unwrap_or_default();
        let mut written =
            self.liveness.blocks().iter().filter(|block| self.block_writes[block.index()].overlaps(place));
        written.any(|&block| {
            let body = &self.function.blocks[block.index()].body;
            let from = if block == start.0 { start.1 } else { 0 };
            let to = if self.liveness.is_live_out(block) {
                body.len()
            } else {
                last_use(block).map_or(from, |last| last + 1)
            };
            let live = &body[from..to.min(body.len())];
            live.len() > LONGEST_SEARCH
                || live.iter().any(|instruction| self.effects.writes(instruction.op).overlaps(place))
        })
    }

    /// Releases an owned value wherever it dies in or after this block.
    fn release(&mut self, value: Value, id: BlockId, last_use: Option<usize>, start: Position, uses: &[Position]) {
        let block = &self.function.blocks[id.index()];
        // A value that is stored in something that it keeps alive closes a cycle, and only a release shows the collector
        // that nothing else may hold that.
        let is_moved = |last: usize| {
            let handed = handed_over(block, last).iter().filter(|&&other| other == value).count();
            let used = uses.partition_point(|&at| at <= (id, last)) - uses.partition_point(|&at| at < (id, last));
            handed > 0 && (handed == used || last == block.body.len())
        };
        let point = match last_use {
            Some(last) if is_moved(last) => Point::Gap(last, Phase::Before),
            Some(last) if last < block.body.len() => Point::Gap(last + 1, Phase::After),
            Some(last) if block.exit.kind == ExitKind::Return => Point::Gap(last, Phase::Before),
            None if !self.liveness.is_live_out(id) => Point::Gap(start.1, Phase::After),
            _ => {
                let dead_ends =
                    block.exit.edges.iter().enumerate().filter(|(_, edge)| !self.liveness.is_live_in(edge.target));
                return self.changes.extend(dead_ends.map(|(index, _)| (id, Point::Edge(index), value, -1)));
            }
        };
        self.changes.push((id, point, value, -1));
    }
}

/// The arguments that an instruction or a return takes a count on.
fn handed_over(block: &Block, position: usize) -> &[Value] {
    match block.body.get(position).map(|instruction| (instruction.op, &instruction.arguments[..])) {
        Some(
            (Op::StoreGlobal(_) | Op::Routine(Routine::InstanceNew, _), stored)
            | (Op::StoreElement(_), [_, _, stored @ ..])
            | (Op::Push(_), [_, stored @ ..]),
        ) => stored,
        None if block.exit.kind == ExitKind::Return => &block.exit.arguments,
        _ => &[],
    }
}

fn insert(function: &mut Function, mut changes: Vec<(BlockId, Point, Value, i32)>, appends: &[(Position, bool)]) {
    let mut added = Vec::new();
    for &((block, position), is_owned) in appends {
        added.extend(
            make_append(function, block, position, is_owned)
                .map(|load| (block, Point::Gap(position, Phase::Before), load)),
        );
    }
    changes.sort_unstable();
    for same in changes.chunk_by(|a, b| (a.0, a.1, a.2) == (b.0, b.1, b.2)) {
        let (block, point, value, _) = same[0];
        let total: i32 = same.iter().map(|change| change.3).sum();
        let op = if total > 0 { Op::Retain } else { Op::Release };
        added.extend(
            (0..total.abs()).map(|_| (block, point, function.new_instruction(op, smallvec![value], [], SiteId(0)))),
        );
    }
    // A release may free the container that a reference being retained is borrowed from, so retains go first.
    added.sort_by_key(|(block, point, instruction)| (*block, *point, instruction.op == Op::Release));
    let mut added = added.into_iter().peekable();
    while let Some(&(id, ..)) = added.peek() {
        let old = std::mem::take(&mut function.blocks[id.index()].body);
        let mut body = Vec::with_capacity(old.len() * 2);
        for (position, instruction) in old.into_iter().map(Some).chain([None]).enumerate() {
            while let Some(next) =
                added.next_if(|next| next.0 == id && matches!(next.1, Point::Gap(gap, _) if gap == position))
            {
                body.push(next.2);
            }
            body.extend(instruction);
        }
        while let Some(&(_, point @ Point::Edge(index), _)) = added.peek().filter(|next| next.0 == id) {
            let on_edge =
                std::iter::from_fn(|| added.next_if(|next| (next.0, next.1) == (id, point))).map(|next| next.2);
            if function.blocks[id.index()].exit.kind == ExitKind::Jump {
                body.extend(on_edge);
                continue;
            }
            let detour = Edge::bare(BlockId::new(function.blocks.len()));
            let edge = std::mem::replace(&mut function.blocks[id.index()].exit.edges[index], detour);
            function.new_block(Block { parameters: smallvec![], body: on_edge.collect(), exit: Exit::jump(edge) });
        }
        function.blocks[id.index()].body = body;
    }
    function.order_blocks();
}

/// Turns a concatenation into an `Append` if that can pay. Returns the load of what its result is about to replace.
fn make_append(function: &mut Function, block: BlockId, position: usize, is_owned: bool) -> Option<crate::Instruction> {
    let body = &function.blocks[block.index()].body;
    let result = body[position].result();
    // Until the store, nothing may fault or look at a string, since the old one has changed by then.
    let is_blind = |next: &&crate::Instruction| {
        !next.op.can_fault()
            && next
                .arguments
                .iter()
                .copied()
                .chain(next.results())
                .all(|value| function.kind(value) != SlotKind::Reference)
    };
    let between = body[position + 1..].iter().take(LONGEST_SEARCH).take_while(is_blind);
    let store = body.get(position + 1 + between.clone().count()).filter(|next| {
        next.arguments.last() == Some(&result)
            && between.clone().flat_map(|earlier| earlier.results()).all(|value| !next.arguments.contains(&value))
    });
    let load = match store.map(|store| (store.op, &store.arguments)) {
        Some((Op::StoreGlobal(slot), _)) => Some((Op::LoadGlobal(slot), smallvec![])),
        Some((Op::StoreElement(place), arguments)) => Some((Op::LoadElement(place), arguments[..2].into())),
        _ if is_owned => None,
        _ => return None,
    };
    let load = load.map(|(op, arguments)| function.new_instruction(op, arguments, [SlotKind::Reference], SiteId(0)));
    let replaced = load.as_ref().map_or_else(|| function.int(0), crate::Instruction::result);
    let concatenation = &mut function.blocks[block.index()].body[position];
    concatenation.op = Op::Append { is_owned };
    concatenation.arguments.insert(0, replaced);
    load
}
