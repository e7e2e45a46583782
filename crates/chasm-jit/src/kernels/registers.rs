//! Gives vector registers to a straight run of steps. When they run out, the value that is needed last goes to its home on
//! the stack.

use chasm_ir::vector::NodeId;

pub type Register = usize;

pub enum Move {
    Spill(NodeId, Register),
    Load(NodeId, Register),
}

pub struct Registers {
    /// The nodes that keep a register throughout. Those come last.
    pinned: Vec<(NodeId, Register)>,
    holders: Vec<Option<NodeId>>,
    /// For each node, the steps that have yet to use it, the next one last.
    uses: Vec<Vec<usize>>,
    is_at_home: Vec<bool>,
    /// The nodes before this one are not worth a register between uses, unless they are pinned.
    first_kept: usize,
    /// How many have been needed at once.
    pub most_used: usize,
    pub moves: Vec<Move>,
}

impl Registers {
    /// `operands` has each step's. The pinned nodes get registers from `count` down.
    pub fn new(
        count: usize,
        pinned: &[NodeId],
        operands: &[Vec<NodeId>],
        is_at_home: Vec<bool>,
        first_kept: usize,
    ) -> Registers {
        let mut uses = vec![Vec::new(); is_at_home.len()];
        for (step, operands) in operands.iter().enumerate().rev() {
            operands.iter().for_each(|operand| uses[operand.index()].push(step));
        }
        let holders = vec![None; count - pinned.len()];
        let pinned = pinned.iter().copied().zip((0..count).rev()).collect();
        Registers { pinned, holders, uses, is_at_home, first_kept, most_used: 0, moves: Vec::new() }
    }

    pub fn pinned(&self, node: NodeId) -> Option<Register> {
        self.pinned.iter().find(|pinned| pinned.0 == node).map(|pinned| pinned.1)
    }

    /// The registers that hold a step's operands. Those that it uses last are free for its result.
    pub fn take(&mut self, operands: &[NodeId]) -> Vec<Register> {
        let registers = Vec::from_iter(operands.iter().map(|&node| {
            let held = self.pinned(node).or_else(|| self.holders.iter().position(|&holder| holder == Some(node)));
            held.unwrap_or_else(|| {
                let register = self.give(node);
                self.moves.push(Move::Load(node, register));
                register
            })
        }));
        for &node in operands {
            self.uses[node.index()].pop();
            if self.uses[node.index()].is_empty() || node.index() < self.first_kept {
                self.holders.iter_mut().for_each(|holder| _ = holder.take_if(|held| *held == node));
            }
        }
        registers
    }

    /// A register for a node.
    pub fn give(&mut self, node: NodeId) -> Register {
        let next_use = |holder: Option<NodeId>| {
            holder.and_then(|held| self.uses[held.index()].last().copied()).unwrap_or(usize::MAX)
        };
        let registers = (0..self.holders.len()).rev();
        let register = registers.max_by_key(|&register| next_use(self.holders[register])).expect("some are not pinned");
        if let Some(evicted) = self.holders[register].replace(node).filter(|held| !self.uses[held.index()].is_empty())
            && !std::mem::replace(&mut self.is_at_home[evicted.index()], true)
        {
            self.moves.push(Move::Spill(evicted, register));
        }
        self.most_used = self.most_used.max(register + 1);
        register
    }
}
