//! What one turn leaves for the next: the header's parameters, and places in memory that are the same in all turns.

use chasm_types::SlotKind;

use super::Refusal;
use super::arithmetic::SIGN;
use super::body::{Body, Term};
use super::guard::Linear;
use super::kernel::{Carried, Kernel, Node, NodeId, Operation, OrderedSum};
use super::nodes::{ALL, roots};
use crate::{Op, Value, Values};

/// Each needs a register of its own.
const MOST_ORDERED_SUMS: usize = 8;

#[derive(Clone)]
pub enum Home {
    Parameter,
    /// The load, on the guard's values.
    Memory((Op, Values)),
}

/// What a variable is taken for. Each is tried after the one before has turned out wrong.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Untouched,
    /// It is only added to.
    Sum,
    /// Such as the largest so far. A group in which it changes is left to the plain loop.
    SeldomChanged,
    /// By this much in each turn. It is known from the start.
    Rising(i64),
}

pub struct Variable {
    pub home: Home,
    pub start: Value,
    pub role: Role,
    first: Term,
    pub now: Term,
    pub outcome: Outcome,
}

/// How a variable gets its value after the kernel, unless it rises.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Unchanged,
    /// Indices into the kernel's.
    Sum(usize),
    OrderedSum(usize),
    /// It is stored with the value of this other variable.
    Mirror(usize),
}

/// What a turn adds to a float, and in which lanes. Nothing if it adds nothing.
type Addend = Option<(NodeId, NodeId)>;

impl Body<'_> {
    /// They are known by the order in which they are met.
    pub fn variable(&mut self, home: Home, start: Value) -> usize {
        self.variables.iter().position(|known| known.start == start).unwrap_or_else(|| {
            let index = self.variables.len();
            let role = self.assumed.roles.get(index).copied().unwrap_or(Role::Untouched);
            let first = match role {
                Role::Sum => Term::Lanes(self.nodes.add(Node::Carried(self.carried.insert_full(Ok(index)).0))),
                Role::Rising(step) => Term::Linear(Linear { step, ..self.guard.same_for_all(start) }),
                Role::Untouched | Role::SeldomChanged => Term::Linear(self.guard.same_for_all(start)),
            };
            self.variables.push(Variable { home, start, role, now: first.clone(), first, outcome: Outcome::Unchanged });
            index
        })
    }

    /// Gives the kernel what it carries, and its doubt. It must have its stores by now.
    pub fn add_variables(&mut self, kernel: &mut Kernel) -> Result<(), Refusal> {
        self.active = self.nodes.constant(ALL);
        let (mut deltas, mut roles) = (Vec::new(), Vec::new());
        for index in 0..self.variables.len() {
            roles.push(self.settle(index, kernel, &mut deltas).map_err(Refusal::Because)?);
        }
        let is_needed = self
            .nodes
            .needed_by(roots(kernel).map(|id| *id).chain(deltas.iter().map(|delta| delta.1)).chain([self.doubt]));
        for (variable, role) in self.variables.iter().zip(&mut roles) {
            if matches!(variable.first, Term::Lanes(own) if is_needed[own.index()]) {
                *role = Role::SeldomChanged;
            }
        }
        if self.variables.iter().zip(&roles).any(|(variable, &role)| variable.role != role) {
            self.assumed.roles = roles;
            return Err(Refusal::TryAgain);
        }
        if kernel.ordered_sums.len() > MOST_ORDERED_SUMS {
            return Err(Refusal::Because("it adds up too many floats"));
        }
        let risks: Vec<NodeId> =
            self.nodes.risks.iter().filter(|risk| is_needed[risk.0.index()]).map(|risk| risk.1).collect();
        risks.into_iter().for_each(|risk| self.doubt_where(risk));
        kernel.doubt = Some(self.doubt).filter(|&doubt| self.nodes[doubt] != Node::Constant(0));
        self.add_carried(kernel, &deltas, &is_needed);
        Ok(())
    }

    /// Gives the role that the variable turns out to have. `deltas` gets an int's node and what a turn adds to it.
    fn settle(
        &mut self,
        index: usize,
        kernel: &mut Kernel,
        deltas: &mut Vec<(NodeId, NodeId)>,
    ) -> Result<Role, &'static str> {
        const CARRIES: &str = "each turn needs a result of the one before";
        let Variable { ref home, start, role, ref first, ref now, .. } = self.variables[index];
        let (first, now, kind) = (first.clone(), now.clone(), self.guard.function.kind(start));
        let is_source = |other: &Variable| other.now == now && now != first;
        if let (Home::Memory(_), Some(source)) = (home, self.variables[..index].iter().position(is_source)) {
            // If the loop loads it, that needs its own node, and it gets another role.
            self.variables[index].outcome = Outcome::Mirror(source);
            return if role == Role::SeldomChanged { Err(CARRIES) } else { Ok(Role::Sum) };
        }
        match role {
            Role::Rising(_) => return Ok(role),
            _ if now == first => return Ok(if role == Role::Sum { Role::SeldomChanged } else { role }),
            Role::Untouched if kind != SlotKind::Reference => return Ok(Role::Sum),
            _ => {}
        }
        let (own, next) = (self.lanes(&first)?, self.lanes(&now)?);
        if role == Role::SeldomChanged {
            self.may_stay(next, own).then_some(()).ok_or(CARRIES)?;
            let is_same = self.nodes.apply(Operation::Equal, next, own);
            let changes = self.nodes.not(is_same);
            self.doubt_where(changes);
            return Ok(role);
        }
        let outcome = match kind {
            SlotKind::Int => self.delta(next, own, 0).map(|delta| {
                deltas.push((own, delta));
                Outcome::Sum(deltas.len() - 1)
            }),
            _ => self.addend(next, own, 0).flatten().map(|(addend, mask)| {
                let matters = Some(mask).filter(|&mask| self.nodes[mask] != Node::Constant(ALL));
                kernel.ordered_sums.push(OrderedSum { addend, matters });
                Outcome::OrderedSum(kernel.ordered_sums.len() - 1)
            }),
        };
        self.variables[index].outcome = outcome.unwrap_or(Outcome::Unchanged);
        Ok(if outcome.is_some() { Role::Sum } else { Role::SeldomChanged })
    }

    fn may_stay(&self, next: NodeId, own: NodeId) -> bool {
        let (mut pending, mut seen) = (vec![next], ahash::AHashSet::new());
        while let Some(id) = pending.pop() {
            use Operation::{And, FloatMaximum, FloatMinimum, Or};
            if let Node::Blend(_, a, b) | Node::Apply(FloatMinimum | FloatMaximum | And | Or, a, b) = self.nodes[id] {
                pending.extend([a, b].into_iter().filter(|&side| seen.insert(side)));
            }
        }
        seen.contains(&own)
    }

    /// `next` less `own`, if it is made from that by adding. The depth bounds the search.
    fn delta(&mut self, next: NodeId, own: NodeId, depth: usize) -> Option<NodeId> {
        match self.nodes[next] {
            _ if next == own => Some(self.nodes.constant(0)),
            _ if next < own || depth == DEEPEST_SUM => None,
            Node::Apply(operation @ (Operation::Add | Operation::Subtract), a, b) => {
                let swapped =
                    |this: &mut Self| Some((this.delta(b, own, depth + 1).filter(|_| operation == Operation::Add)?, a));
                let (delta, other) = self.delta(a, own, depth + 1).map(|delta| (delta, b)).or_else(|| swapped(self))?;
                Some(self.nodes.apply(operation, delta, other))
            }
            Node::Blend(mask, a, b) => {
                let (a, b) = (self.delta(a, own, depth + 1)?, self.delta(b, own, depth + 1)?);
                Some(self.nodes.blend(mask, a, b))
            }
            _ => None,
        }
    }

    /// The same for a float, which may have only one addition on each way.
    fn addend(&mut self, next: NodeId, own: NodeId, depth: usize) -> Option<Addend> {
        let all = self.nodes.constant(ALL);
        Some(match self.nodes[next] {
            _ if next == own => None,
            Node::Apply(Operation::FloatAdd, a, b) if a == own || b == own => Some((if a == own { b } else { a }, all)),
            Node::Apply(Operation::FloatSubtract, a, b) if a == own => {
                Some((self.nodes.with(Operation::Xor, b, SIGN), all))
            }
            Node::Blend(mask, a, b) if depth < DEEPEST_SUM => {
                let nothing = (self.nodes.constant(SIGN), self.nodes.constant(0));
                let (a, b) = (
                    self.addend(a, own, depth + 1)?.unwrap_or(nothing),
                    self.addend(b, own, depth + 1)?.unwrap_or(nothing),
                );
                Some((self.nodes.blend(mask, a.0, b.0), self.nodes.blend(mask, a.1, b.1)))
            }
            _ => return None,
        })
    }

    /// The sums come first, and then the rising values that are needed as numbers.
    fn add_carried(&mut self, kernel: &mut Kernel, deltas: &[(NodeId, NodeId)], is_needed: &[bool]) {
        let mut owns = Vec::new();
        for &(own, delta) in deltas {
            let (first, next) = (self.nodes.constant(0), self.nodes.apply(Operation::Add, own, delta));
            kernel.carried.push(Carried { first, next });
            owns.push(self.nodes[own]);
        }
        kernel.sums = deltas.len();
        for (index, rising) in self.carried.clone().into_iter().enumerate() {
            let (own, Err(rising)) = (self.nodes.add(Node::Carried(index)), rising) else { continue };
            if is_needed[own.index()] {
                let start = self.lanes(&Term::Linear(Linear { step: 0, ..rising.clone() })).expect("it is an int");
                let ramp = self.nodes.add(Node::Ramp(rising.step));
                let next = self.nodes.with(Operation::Add, own, rising.step.wrapping_mul(kernel.lanes as i64) as u64);
                kernel.carried.push(Carried { first: self.nodes.apply(Operation::Add, start, ramp), next });
                owns.push(self.nodes[own]);
            }
        }
        std::mem::take(&mut self.nodes).move_into(kernel);
        for node in kernel.nodes.iter_mut().filter(|node| matches!(node, Node::Carried(_))) {
            *node = Node::Carried(owns.iter().position(|own| own == node).expect("it has been listed"));
        }
    }
}

const DEEPEST_SUM: usize = 10;
