//! Puts a loop inside another, whose turn is the guard, the kernel, and then a few turns of the plain loop.
//!
//! Those are the ones that the kernel could not do. If it has done little, the plain loop gets many more each time, so a
//! kernel that does not suit the data costs next to nothing.

use chasm_types::SlotKind;
use chasm_types::arithmetic::{Binary, Comparison};
use smallvec::smallvec;

use super::Loop;
use super::body::Body;
use super::guard::{Guard, Step};
use super::kernel::Kernel;
use super::variables::{Home, Outcome, Role};
use crate::counted::Counter;
use crate::{Block, BlockId, Edge, Exit, ExitKind, Function, Op, SiteId, Value, Values};

/// Fewer are never worth the guard.
pub const FEWEST_TURNS: i64 = 12;
/// What the guard and a kernel's start and end cost, in instructions.
const OVERHEAD: f32 = 160.0;
/// The plain loop looks out for an interrupt in between.
const MOST_TURNS: i64 = 1 << 16;
/// A loop without a counter makes these before its kernel is tried, since most searches are over by then.
const TRIAL_TURNS: i64 = 24;
/// More than any loop makes, and far from overflowing.
const ENDLESS: i64 = 1 << 56;

/// The guard's steps and the kernel's call, and the values that they leave for the header's parameters.
pub struct Detour {
    steps: Vec<Step>,
    arguments: Values,
    /// Holds if the kernel came into doubt before it had paid for itself.
    has_failed: Value,
    /// The turns that pay for a call.
    fewest: i64,
}

impl Body<'_> {
    /// Ends the guard with the call of the kernel.
    pub fn call(mut self, kernel: &mut Kernel, number: usize) -> Result<Detour, &'static str> {
        let lanes = kernel.lanes as i64;
        let most = self.guard.function.int(MOST_TURNS);
        let fewest = ((OVERHEAD / (self.plain_cost - kernel.cost())) as i64).max(FEWEST_TURNS);
        let turns = self.guard.least_limit(most, fewest, true);
        let streams = self.guard_memory(lanes)?;
        let (guard, variables) = (&mut self.guard, &self.variables);
        let turns = guard.least_limit(turns, fewest, false);
        let groups = guard.with(Binary::ShiftRight, turns, lanes.ilog2().into());
        let ordered = variables.iter().filter(|one| matches!(one.outcome, Outcome::OrderedSum(_))).map(|one| one.start);
        let arguments = [groups].into_iter().chain(streams).chain(self.inputs.iter().copied()).chain(ordered).collect();
        kernel.inputs = self.inputs.len();
        let kinds = [vec![SlotKind::Int; 1 + kernel.sums], vec![SlotKind::Float; kernel.ordered_sums.len()]].concat();
        let sites = self.the_loop.blocks.iter().flat_map(|block| &block.1.body).map(|instruction| instruction.site);
        let site = sites.into_iter().find(|&site| site != SiteId(0)).unwrap_or_default();
        let call = guard.function.new_instruction(Op::Kernel(number as u32), arguments, kinds, site);
        let results: Vec<Value> = call.results().collect();
        guard.steps.push(Step::Do(call));
        let groups_done = guard.binary(Binary::Subtract, groups, results[0]);
        let turns_done = guard.with(Binary::Multiply, groups_done, lanes);
        let good_run = guard.function.int(fewest);
        let is_short = guard.compare(Comparison::Less, turns_done, good_run);
        let zero = guard.function.int(0);
        let has_failed = guard.compute(Op::Select, &[is_short, results[0], zero], SlotKind::Int);
        let (mut values, mut arguments): (Vec<Value>, _) = (Vec::new(), Values::new());
        for variable in variables {
            let value = match (variable.role, variable.outcome) {
                (Role::Rising(step), _) => {
                    let risen = guard.with(Binary::Multiply, turns_done, step);
                    guard.binary(Binary::Add, variable.start, risen)
                }
                (_, Outcome::Unchanged) => variable.start,
                (_, Outcome::Sum(sum)) => guard.binary(Binary::Add, variable.start, results[1 + sum]),
                (_, Outcome::OrderedSum(sum)) => results[1 + kernel.sums + sum],
                // Had the kernel done no turn, it would not have been stored.
                (_, Outcome::Mirror(source)) => {
                    let kind = guard.function.kind(variable.start);
                    guard.compute(Op::Select, &[turns_done, values[source], variable.start], kind)
                }
            };
            match &variable.home {
                Home::Parameter => arguments.push(value),
                Home::Memory(load) if value != variable.start => guard.store(load, value),
                Home::Memory(_) => {}
            }
            values.push(value);
        }
        Ok(Detour { steps: self.guard.steps, arguments, has_failed, fewest })
    }
}

impl Guard<'_> {
    /// The least of `turns` and the limits that do or do not end the loop, which has to be enough.
    fn least_limit(&mut self, turns: Value, fewest: i64, ends_loop: bool) -> Value {
        let limits: Vec<Value> = self.limits.iter().filter(|limit| limit.1 == ends_loop).map(|limit| limit.0).collect();
        let least = limits.into_iter().fold(turns, |least, limit| self.binary(Binary::Minimum, least, limit));
        let too_few = self.function.int(fewest - 1);
        let is_enough = self.compare(Comparison::Less, too_few, least);
        self.steps.push(if ends_loop { Step::RequireForGood(is_enough) } else { Step::Require(is_enough) });
        least
    }

    fn store(&mut self, (load, address): &(Op, Values), value: Value) {
        let op = match *load {
            Op::LoadGlobal(slot) => Op::StoreGlobal(slot),
            Op::LoadElement(place) => Op::StoreElement(place),
            _ => unreachable!("it is a load"),
        };
        let arguments = address.iter().copied().chain([value]).collect();
        self.steps.push(Step::Do(self.function.new_instruction(op, arguments, [], SiteId(0))));
    }
}

fn branch(condition: Value, edges: [Edge; 2]) -> Exit {
    Exit { kind: ExitKind::Branch, arguments: smallvec![condition], edges: edges.into() }
}

fn edge(target: BlockId, arguments: &[Value], more: &[Value]) -> Edge {
    Edge { target, arguments: arguments.iter().chain(more).copied().collect() }
}

impl Function {
    /// New values of the same kinds.
    pub(super) fn values_like(&mut self, values: &[Value]) -> Values {
        values.iter().map(|&value| self.new_value(self.kind(value))).collect()
    }

    fn append(&mut self, block: BlockId, op: Op, arguments: &[Value]) -> Value {
        let instruction = self.new_instruction(op, arguments.into(), [SlotKind::Int], SiteId(0));
        self.blocks[block.index()].body.push_mut(instruction).result()
    }

    fn append_binary(&mut self, block: BlockId, operation: Binary, a: Value, constant: i64) -> Value {
        let b = self.int(constant);
        self.append(block, Op::Binary(operation), &[a, b])
    }

    /// `starts` become the outer loop's parameters. The blocks are left out of order.
    pub(super) fn add_detour(&mut self, the_loop: &Loop, starts: &[Value], detour: Detour, lanes: usize) {
        let (header, counter) = (the_loop.blocks[0].0, the_loop.counter(self));
        let [gap, patience] = [(); 2].map(|()| self.new_value(SlotKind::Int));
        let [zero, endless, tail, trial] = [0, ENDLESS, lanes as i64, TRIAL_TURNS].map(|number| self.int(number));
        let with = |parameters: Values, more: &[Value]| Block {
            parameters: parameters.into_iter().chain(more.iter().copied()).collect(),
            ..Block::default()
        };
        let entering = self.values_like(starts);
        let outer = self.new_block(with(starts.into(), &[gap]));
        let plain = self.new_block(with(entering.clone(), &[patience]));
        let (first, extra) = if counter.is_none() { (plain, trial) } else { (outer, zero) };
        for &from in the_loop.predecessors.iter().filter(|&&from| from < header) {
            for edge in self.blocks[from.index()].exit.edges.iter_mut().filter(|edge| edge.target == header) {
                edge.target = first;
                edge.arguments.push(extra);
            }
        }
        self.blocks[plain.index()].exit = Exit::jump(edge(header, &entering, &[]));
        let mut steps = Vec::new();
        match counter {
            Some(counter) => {
                self.stop_counter_early(the_loop, &counter, [plain, outer], patience);
                // Asked first, so that a short loop pays for no more of the guard.
                let left = self.append(outer, Op::Binary(Binary::Subtract), &[counter.end, starts[counter.position]]);
                let too_few = self.int(detour.fewest - 1);
                steps.push(Step::RequireForGood(self.append(outer, Op::Compare(Comparison::Less), &[too_few, left])));
            }
            None => self.count_turns(the_loop, [plain, outer], patience),
        }

        let doubled = self.append(outer, Op::Binary(Binary::Add), &[gap, gap]);
        let (longer, mut block) = (self.append_binary(outer, Binary::Add, doubled, 1), outer);
        for step in steps.into_iter().chain(detour.steps) {
            let (condition, patience) = match step {
                Step::Do(instruction) => {
                    self.blocks[block.index()].body.push(instruction);
                    continue;
                }
                Step::Require(condition) => (condition, longer),
                Step::RequireForGood(condition) => (condition, endless),
            };
            let next = self.new_block(Block::default());
            self.blocks[block.index()].exit = branch(condition, [Edge::bare(next), edge(plain, starts, &[patience])]);
            block = next;
        }
        let much_longer = self.append_binary(block, Binary::Multiply, gap, 4);
        let much_longer = self.append_binary(block, Binary::Maximum, much_longer, detour.fewest);
        let patience = self.append(block, Op::Select, &[detour.has_failed, much_longer, tail]);
        self.blocks[block.index()].exit = Exit::jump(edge(plain, &detour.arguments, &[patience]));
    }

    /// Sends the plain loop to `outer` after `patience` turns, by giving its counter an earlier end. That costs a turn nothing.
    fn stop_counter_early(
        &mut self,
        the_loop: &Loop,
        counter: &Counter,
        [plain, outer]: [BlockId; 2],
        patience: Value,
    ) {
        let start = self.blocks[plain.index()].parameters[counter.position];
        let later = self.append(plain, Op::Binary(Binary::Add), &[start, patience]);
        let stop = self.append(plain, Op::Binary(Binary::Minimum), &[later, counter.end]);
        let latch = the_loop.latch();
        let mut exit = self.blocks[latch.index()].exit.clone();
        let back = exit.edges[0].clone();
        exit.edges[0] = edge(outer, &back.arguments, &[patience]);
        let stopped = self.new_block(Block { exit, ..Block::default() });
        let goes_on = self.append(latch, Op::Compare(Comparison::Less), &[back.arguments[counter.position], stop]);
        self.blocks[latch.index()].exit = branch(goes_on, [back, Edge::bare(stopped)]);
    }

    /// The same for a loop that has no counter.
    fn count_turns(&mut self, the_loop: &Loop, [plain, outer]: [BlockId; 2], patience: Value) {
        let (header, wait) = (the_loop.blocks[0].0, self.new_value(SlotKind::Int));
        let counting = self.new_block(Block::default());
        let mut edges = self.blocks[the_loop.latch().index()].exit.edges.iter_mut();
        let back = edges.find(|edge| edge.target == header).expect("it is a latch");
        let again = std::mem::replace(back, Edge::bare(counting)).arguments;
        self.blocks[header.index()].parameters.push(wait);
        self.blocks[plain.index()].exit.edges[0].arguments.push(patience);
        let left = self.append_binary(counting, Binary::Add, wait, -1);
        self.blocks[counting.index()].exit =
            branch(left, [edge(header, &again, &[left]), edge(outer, &again, &[patience])]);
    }
}
