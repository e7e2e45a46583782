//! Makes a kernel's nodes, each only once and as simple as it can be.

use ahash::AHashMap;
use chasm_types::Slot;
use indexmap::IndexSet;

use super::kernel::Operation::{self, *};
use super::kernel::{Change, Kernel, Node, NodeId};

pub const ALL: Slot = Slot::MAX;

#[derive(Default)]
pub struct Nodes {
    all: IndexSet<Node, ahash::RandomState>,
    /// For a node whose lanes are 1 or 0, the same as a mask.
    truths: AHashMap<NodeId, NodeId>,
    /// The most that each can be, unsigned.
    bounds: Vec<u64>,
    /// Each is a node that is only right while the other is 0.
    pub risks: Vec<(NodeId, NodeId)>,
}

impl std::ops::Index<NodeId> for Nodes {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.all[id.index()]
    }
}

impl Nodes {
    pub fn add(&mut self, node: Node) -> NodeId {
        let (index, is_new) = self.all.insert_full(node);
        if is_new {
            let bound = |id: NodeId| self.bound(id);
            self.bounds.push(match node {
                Node::Constant(bits) => bits,
                Node::Change(Change::ShiftRight(bits), a) => bound(a) >> bits,
                Node::Change(Change::ShiftLeft(bits), a) => bound(a).saturating_mul(1 << bits),
                Node::Apply(And, a, b) => bound(a).min(bound(b)),
                Node::Apply(AndNot, _, b) => bound(b),
                Node::Apply(Subtract, a, b) if matches!(self[a], Node::Constant(from) if from >= bound(b)) => bound(a),
                Node::Apply(Add | Or | Xor, a, b) => bound(a).saturating_add(bound(b)),
                Node::Apply(Multiply | MultiplySmall, a, b) => bound(a).saturating_mul(bound(b)),
                Node::Blend(_, a, b) => bound(a).max(bound(b)),
                _ => u64::MAX,
            });
        }
        NodeId::new(index)
    }

    pub fn bound(&self, id: NodeId) -> u64 {
        self.bounds[id.index()]
    }

    pub fn constant(&mut self, bits: Slot) -> NodeId {
        self.add(Node::Constant(bits))
    }

    pub fn change(&mut self, change: Change, a: NodeId) -> NodeId {
        if matches!(change, Change::ShiftLeft(0) | Change::ShiftRight(0)) {
            a
        } else {
            self.add(Node::Change(change, a))
        }
    }

    pub fn apply(&mut self, operation: Operation, a: NodeId, b: NodeId) -> NodeId {
        match (operation, self[a], self[b]) {
            (Add | Subtract | Or | Xor, _, Node::Constant(0)) | (And, _, Node::Constant(ALL)) => a,
            (Add | Or | Xor | AndNot, Node::Constant(0), _) | (And, Node::Constant(ALL), _) => b,
            (And, Node::Constant(0), _) | (Or, Node::Constant(ALL), _) => a,
            (And | AndNot, _, Node::Constant(0)) | (Or, _, Node::Constant(ALL)) => b,
            (AndNot, _, Node::Constant(ALL)) => self.not(a),
            (And, ..) if let Some(inverted) = self.inverse(b) => self.apply(AndNot, inverted, a),
            (And, ..) if let Some(inverted) = self.inverse(a) => self.apply(AndNot, inverted, b),
            // A mask is minus one.
            (Add, ..) if let Some(&mask) = self.truths.get(&b) => self.apply(Subtract, a, mask),
            _ => self.add(Node::Apply(operation, a, b)),
        }
    }

    pub fn with(&mut self, operation: Operation, a: NodeId, bits: Slot) -> NodeId {
        let b = self.constant(bits);
        self.apply(operation, a, b)
    }

    fn inverse(&self, id: NodeId) -> Option<NodeId> {
        if let Node::Apply(Xor, inner, all) = self[id] {
            (self[all] == Node::Constant(ALL)).then_some(inner)
        } else {
            None
        }
    }

    pub fn not(&mut self, mask: NodeId) -> NodeId {
        self.inverse(mask).unwrap_or_else(|| self.with(Xor, mask, ALL))
    }

    pub fn blend(&mut self, mask: NodeId, set: NodeId, clear: NodeId) -> NodeId {
        if set == clear || self[mask] == Node::Constant(ALL) {
            return set;
        }
        if let Some(inverted) = self.inverse(mask) {
            return self.blend(inverted, clear, set);
        }
        if let (Some(set), Some(clear)) = (self.known_mask(set), self.known_mask(clear)) {
            let (set, clear) = (self.apply(And, mask, set), self.apply(AndNot, mask, clear));
            let either = self.apply(Or, set, clear);
            return self.truth(either);
        }
        match (self[set], self[clear]) {
            (_, Node::Constant(0)) => self.apply(And, mask, set),
            (Node::Constant(0), _) => self.apply(AndNot, mask, clear),
            _ => self.add(Node::Blend(mask, set, clear)),
        }
    }

    /// 1 where the mask is set.
    pub fn truth(&mut self, mask: NodeId) -> NodeId {
        let truth = self.with(And, mask, 1);
        self.truths.insert(truth, mask);
        truth
    }

    pub fn known_mask(&mut self, truth: NodeId) -> Option<NodeId> {
        match self[truth] {
            Node::Constant(bit @ (0 | 1)) => Some(self.constant(bit.wrapping_neg())),
            _ => self.truths.get(&truth).copied(),
        }
    }

    /// Set where the value is not 0.
    pub fn mask(&mut self, value: NodeId) -> NodeId {
        self.known_mask(value).unwrap_or_else(|| {
            let is_zero = self.with(Equal, value, 0);
            self.not(is_zero)
        })
    }

    /// For each node, whether one of these needs it.
    pub fn needed_by(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<bool> {
        let (mut is_needed, mut pending) = (vec![false; self.all.len()], Vec::from_iter(roots));
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_needed[id.index()], true) {
                pending.extend(self[id].operands());
                pending.extend(self.risks.iter().filter(|risk| risk.0 == id).map(|risk| risk.1));
            }
        }
        is_needed
    }

    /// Gives the kernel the nodes that it needs, and renumbers them.
    pub fn move_into(self, kernel: &mut Kernel) {
        let is_needed = self.needed_by(roots(kernel).map(|id| *id));
        let mut varies: Vec<bool> = Vec::new();
        for node in &self.all {
            let is_source = matches!(node, Node::Load(_) | Node::Carried(_));
            varies.push(is_source || node.operands().any(|operand| varies[operand.index()]));
        }
        let mut order: Vec<usize> = (0..varies.len()).filter(|&index| is_needed[index]).collect();
        order.sort_by_key(|&index| varies[index]);
        let mut numbers = vec![NodeId::default(); varies.len()];
        order.iter().enumerate().for_each(|(new, &old)| numbers[old] = NodeId::new(new));
        let new = |id: NodeId| numbers[id.index()];
        kernel.first_varying = order.partition_point(|&index| !varies[index]);
        kernel.nodes = Vec::from_iter(order.into_iter().map(|index| match self.all[index] {
            Node::Change(change, a) => Node::Change(change, new(a)),
            Node::Apply(operation, a, b) => Node::Apply(operation, new(a), new(b)),
            Node::Blend(mask, a, b) => Node::Blend(new(mask), new(a), new(b)),
            other => other,
        }));
        roots(kernel).for_each(|id| *id = new(*id));
    }
}

/// The nodes that the kernel does something with.
pub fn roots(kernel: &mut Kernel) -> impl Iterator<Item = &mut NodeId> {
    let ordered = kernel.ordered_sums.iter_mut().flat_map(|sum| sum.matters.iter_mut().chain([&mut sum.addend]));
    let carried = kernel.carried.iter_mut().flat_map(|carried| [&mut carried.first, &mut carried.next]);
    kernel.stores.iter_mut().map(|store| &mut store.1).chain(&mut kernel.doubt).chain(ordered).chain(carried)
}
