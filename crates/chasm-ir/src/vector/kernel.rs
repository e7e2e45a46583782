//! The vector IR: the work of several turns of a loop at once, on lanes of 64 bits. It has only what every processor's
//! vectors can do.

use chasm_types::{Slot, Type, index_type};

index_type! { NodeId }

/// A function of one buffer of slots, which repeats its nodes for each *group* of as many turns as it has lanes.
///
/// The buffer's first slot has how many groups to do, at least one, and is left with how many were not done. The address
/// of each stream follows, then the inputs, then the ordered sums, which are changed in place, and then the lanes of each
/// sum of ints, which are written at the end.
#[derive(Default)]
pub struct Kernel {
    pub lanes: usize,
    /// Each comes after its operands. Those before `first_varying` are the same for every group.
    pub nodes: Vec<Node>,
    pub first_varying: usize,
    pub streams: Vec<Stream>,
    pub inputs: usize,
    /// If any of its bits is set, the kernel returns without doing this group.
    pub doubt: Option<NodeId>,
    /// The rest happens once all nodes have been worked out.
    pub stores: Vec<(Access, NodeId)>,
    pub ordered_sums: Vec<OrderedSum>,
    pub carried: Vec<Carried>,
    /// How many of those, from the first, are sums of ints.
    pub sums: usize,
}

/// The elements of an array that one turn after another uses.
#[derive(Clone, Copy)]
pub struct Stream {
    pub ty: Type,
    /// From one turn to the next, in bytes.
    pub stride: i32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Access {
    pub stream: usize,
    /// In bytes, from where the group's first turn is.
    pub offset: i32,
    pub shape: Shape,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    /// The lanes lie side by side.
    Whole,
    /// Each two lanes do, two strides after the two before.
    Pairs,
    /// Each lane is a stride after the one before. Only stores have this.
    Singles,
}

/// A float to which each lane is added in turn.
#[derive(Clone, Copy)]
pub struct OrderedSum {
    pub addend: NodeId,
    /// A mask. Where it is clear, the addend is minus zero, which changes nothing.
    pub matters: Option<NodeId>,
}

#[derive(Clone, Copy)]
pub struct Carried {
    pub first: NodeId,
    pub next: NodeId,
}

/// Each lane of a *mask* has all of its bits set, or none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    /// In every lane, as is a constant.
    Input(usize),
    Constant(Slot),
    /// This times the lane's number.
    Ramp(i64),
    Carried(usize),
    Load(Access),
    Change(Change, NodeId),
    Apply(Operation, NodeId, NodeId),
    /// `(mask, if_set, if_clear)`
    Blend(NodeId, NodeId, NodeId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Change {
    ShiftLeft(u8),
    /// Unsigned.
    ShiftRight(u8),
    SquareRoot,
    Floor,
    Ceiling,
    Truncate,
}

/// A comparison gives a mask.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    /// The same, where the result only matters if both have 32 bits and no sign.
    MultiplySmall,
    And,
    /// The first is inverted.
    AndNot,
    Or,
    Xor,
    Equal,
    Greater,
    FloatAdd,
    FloatSubtract,
    FloatMultiply,
    FloatDivide,
    /// This and the next give the second unless the first is beyond it.
    FloatMinimum,
    FloatMaximum,
    FloatEqual,
    FloatLess,
    FloatLessOrEqual,
    /// Of each two lanes, the first's first and the second's first.
    Firsts,
    Seconds,
}

impl Node {
    pub fn operands(self) -> impl Iterator<Item = NodeId> {
        let operands = match self {
            Node::Change(_, a) => [Some(a), None, None],
            Node::Apply(_, a, b) => [Some(a), Some(b), None],
            Node::Blend(mask, a, b) => [Some(mask), Some(a), Some(b)],
            _ => [None; 3],
        };
        operands.into_iter().flatten()
    }
}

impl Kernel {
    pub fn stream_slot(&self, stream: usize) -> usize {
        1 + stream
    }

    pub fn input_slot(&self, input: usize) -> usize {
        self.stream_slot(self.streams.len()) + input
    }

    pub fn ordered_slot(&self, sum: usize) -> usize {
        self.input_slot(self.inputs) + sum
    }

    /// Of its first lane.
    pub fn carried_slot(&self, carried: usize) -> usize {
        self.ordered_slot(self.ordered_sums.len()) + carried * self.lanes
    }

    /// The node that has a carried vector's value.
    pub fn own_node(&self, carried: usize) -> NodeId {
        NodeId::new(
            self.nodes.iter().position(|&node| node == Node::Carried(carried)).expect("its next value needs it"),
        )
    }

    /// About how many instructions a turn takes. Past four lanes, each instruction is slower too.
    pub(super) fn cost(&self) -> f32 {
        let lanes = self.lanes.min(4);
        let access = |access: Access| match access.shape {
            Shape::Whole => 1,
            Shape::Pairs => lanes / 2,
            Shape::Singles => lanes + 1,
        };
        let node = |node: &Node| match *node {
            Node::Carried(_) => 0,
            Node::Load(place) => access(place),
            Node::Apply(Operation::Multiply, ..) => 7,
            _ => 1,
        };
        let (nodes, stores) = (self.nodes[self.first_varying..].iter(), self.stores.iter());
        let ordered = self.ordered_sums.iter().map(|sum| if sum.matters.is_some() { 2 + lanes } else { 2 * lanes });
        (2 + nodes.map(node).chain(stores.map(|store| access(store.0))).chain(ordered).sum::<usize>()) as f32
            / lanes as f32
    }
}
