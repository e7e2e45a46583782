//! Moves work into the branch that needs it.
//!
//! `foe = foes[i]` loads every field, though a test on the position often decides that the others are not wanted.

use chasm_types::{SlotKind, Type};

use crate::effects::{Effects, Memory};
use crate::flow::Flow;
use crate::{BlockId, Function, Instruction, Op, Value};

/// These keep the pass linear.
const MOST_STEPS: usize = 8;
const MOST_EDGES: usize = 16;

/// A run of blocks in the dominator tree's preorder, in which each subtree is one run.
#[derive(Clone, Copy)]
struct Run {
    start: u32,
    end: u32,
}

impl Run {
    const EMPTY: Run = Run { start: u32::MAX, end: 0 };

    fn join(self, other: Run) -> Run {
        Run { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    fn holds(self, other: Run) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

pub fn sink(function: &mut Function, effects: &Effects) {
    let flow = Flow::new(function);
    let subtrees = subtrees(&flow);
    let writes: Vec<Memory> = function.blocks.iter().map(|block| effects.block_writes(block)).collect();
    let mut users = vec![Run::EMPTY; function.value_count()];
    let note_use = |users: &mut [Run], value: Value, block: BlockId| {
        let start = subtrees[block.index()].start;
        users[value.index()] = users[value.index()].join(Run { start, end: start + 1 });
    };
    // Each block's new body, last instruction first. Going backwards lets operands follow what has moved.
    let mut bodies: Vec<Vec<Instruction>> = vec![Vec::new(); function.blocks.len()];
    for block in (0..function.blocks.len()).rev().map(BlockId::new) {
        function.blocks[block.index()].exit.uses().for_each(|value| note_use(&mut users, value, block));
        let mut written_later = Memory::NONE;
        for instruction in std::mem::take(&mut function.blocks[block.index()].body).into_iter().rev() {
            let mut home = block;
            if let Some(read) = effects.reads(instruction.op).filter(|_| can_move(function, &instruction)) {
                let needed = instruction.results().fold(Run::EMPTY, |all, result| all.join(users[result.index()]));
                let mut passed = written_later;
                for _ in 0..MOST_STEPS {
                    let edges = function.blocks[home.index()].exit.edges.iter().take(MOST_EDGES);
                    let mut branches =
                        edges.map(|edge| edge.target).filter(|to| flow.predecessors[to.index()].len() == 1);
                    match branches.find(|to| to.index() > 0 && subtrees[to.index()].holds(needed)) {
                        Some(branch) if !read.overlaps(passed) => {
                            (home, passed) = (branch, passed | writes[branch.index()])
                        }
                        _ => break,
                    }
                }
            }
            written_later |= effects.writes(instruction.op);
            instruction.arguments.iter().for_each(|&value| note_use(&mut users, value, home));
            bodies[home.index()].push(instruction);
        }
    }
    for (block, mut body) in function.blocks.iter_mut().zip(bodies) {
        body.reverse();
        block.body = body;
    }
}

/// A string that is kept alive for longer could no longer be appended to in place.
fn can_move(function: &Function, instruction: &Instruction) -> bool {
    let may_take_text = match instruction.op {
        Op::LoadElement(_) => false,
        Op::Length(ty) => ty == Type::STRING,
        _ => instruction.arguments.iter().any(|&argument| function.kind(argument) == SlotKind::Reference),
    };
    function.is_harmless(instruction) && !may_take_text
}

/// For each block, the blocks that it dominates.
fn subtrees(flow: &Flow) -> Vec<Run> {
    let count = flow.dominator.len();
    let mut sizes = vec![1; count];
    (1..count).rev().for_each(|block| sizes[flow.dominator[block].index()] += sizes[block]);
    // A run's end grows as the subtrees inside it are placed.
    let mut runs = vec![Run { start: 0, end: 1 }; count];
    for block in 1..count {
        let parent = &mut runs[flow.dominator[block].index()];
        let start = parent.end;
        parent.end += sizes[block];
        runs[block] = Run { start, end: start + 1 };
    }
    runs
}
