//! Goes through a loop's blocks once, as if several turns went through all of them together.
//!
//! A branch becomes masks. An *escape* is a block that a kernel cannot do: if any lane would get there, or would leave
//! the loop, the kernel leaves that group to the plain loop.

use ahash::AHashMap;
use chasm_types::arithmetic::{Binary, Comparison};
use chasm_types::{Effect, SlotKind, Types};
use indexmap::IndexSet;

use super::guard::{Guard, Linear};
use super::kernel::{Node, NodeId, Operation};
use super::memory::Memory;
use super::nodes::{ALL, Nodes};
use super::variables::{Home, Variable};
use super::{Assumptions, Loop, Refusal};
use crate::{Block, BlockId, Edge, ExitKind, Instruction, Op, Value};

/// What one of the loop's values is, across the lanes.
#[derive(Clone, PartialEq)]
pub enum Term {
    Linear(Linear),
    Lanes(NodeId),
}

pub struct Body<'a> {
    pub the_loop: &'a Loop,
    pub types: &'a Types,
    pub assumed: &'a mut Assumptions,
    pub guard: Guard<'a>,
    pub nodes: Nodes,
    pub inputs: IndexSet<Value, ahash::RandomState>,
    pub terms: AHashMap<Value, Term>,
    pub memory: Memory,
    pub variables: Vec<Variable>,
    /// What each `Node::Carried` stands for: a variable, or else a value that rises.
    pub carried: IndexSet<Result<usize, Linear>, ahash::RandomState>,
    /// The mask of the lanes that are in the present block.
    pub active: NodeId,
    pub doubt: NodeId,
    /// About how many instructions a plain turn takes.
    pub plain_cost: f32,
}

/// Why no kernel could do the instruction, if that can be told from it alone.
pub fn obstacle(op: Op, types: &Types) -> Option<&'static str> {
    Some(match op {
        Op::LoadElement(place) | Op::StoreElement(place) if types.is_map(place.container) => "it uses a map",
        Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Select | Op::Builtin(_, Effect::Pure) => return None,
        Op::LoadGlobal(_) | Op::StoreGlobal(_) | Op::Length(_) | Op::CheckIndex(_) => return None,
        Op::LoadElement(_) | Op::StoreElement(_) | Op::Inspect(_) => return None,
        Op::Call(_) => "it calls a function that is not inlined",
        Op::Builtin(..) | Op::Routine(..) => "it calls a builtin",
        Op::Push(_) | Op::Pop(_) => "it changes an array's length",
        Op::FindEntry(_) => "it uses a map",
        Op::FlatCell | Op::FlatNeighbours | Op::ViewLayer(_) | Op::GetCell(_) | Op::SetCell(_) => {
            "it uses a map's cells"
        }
        Op::LoadByte | Op::TextEqual | Op::TextLess | Op::Concatenate | Op::Append { .. } => "it uses strings",
        Op::Retain | Op::Release => "it copies strings, arrays or instances",
        Op::Kernel(_) => "it has a loop in it",
    })
}

impl<'a> Body<'a> {
    pub fn new(the_loop: &'a Loop, types: &'a Types, assumed: &'a mut Assumptions, guard: Guard<'a>) -> Body<'a> {
        let mut nodes = Nodes::default();
        let (active, doubt) = (nodes.constant(ALL), nodes.constant(0));
        let (inputs, terms, memory, variables, carried) = Default::default();
        Body {
            the_loop,
            types,
            assumed,
            guard,
            nodes,
            inputs,
            terms,
            memory,
            variables,
            carried,
            active,
            doubt,
            plain_cost: 0.0,
        }
    }

    /// `starts` has what the header's parameters are at the kernel's first turn.
    pub fn walk(&mut self, starts: &[Value]) -> Result<(), Refusal> {
        let Loop { blocks, .. } = self.the_loop;
        let mut arrivals: AHashMap<BlockId, Vec<(NodeId, &Edge)>> = AHashMap::new();
        // The share of the turns that get to each block, if every branch is an even chance.
        let mut shares = AHashMap::from([(blocks[0].0, 1.0)]);
        for (&parameter, &start) in blocks[0].1.parameters.iter().zip(starts) {
            let variable = self.variable(Home::Parameter, start);
            self.terms.insert(parameter, self.variables[variable].now.clone());
        }
        for (position, (id, block)) in blocks.iter().enumerate() {
            let ways = arrivals.remove(id).unwrap_or_default();
            if position > 0 && ways.is_empty() {
                continue;
            }
            let outcome = self.enter(*id, block, &ways).and_then(|()| self.instructions(block));
            if let Err(reason) = outcome {
                self.assumed.escapes.insert(*id, reason);
                return Err(Refusal::TryAgain);
            }
            let (share, followed) = (shares[id], self.leave(block));
            // A branch that depends on the data is often mispredicted.
            self.plain_cost += share * (block.body.len() + 2 * block.exit.edges.len().saturating_sub(1)) as f32;
            for &(mask, edge) in &followed {
                *shares.entry(edge.target).or_default() += share / followed.len() as f32;
                arrivals.entry(edge.target).or_default().push((mask, edge));
            }
        }
        let back = arrivals.remove(&blocks[0].0).expect("the header is no escape, so a way leads back to it");
        (0..starts.len()).for_each(|position| self.variables[position].now = self.term(back[0].1.arguments[position]));
        Ok(())
    }

    fn enter(&mut self, id: BlockId, block: &Block, ways: &[(NodeId, &Edge)]) -> Result<(), &'static str> {
        let Some(((_, last), others)) = ways.split_last() else { return Ok(()) };
        let none = self.nodes.constant(0);
        self.active = match self.the_loop.always.contains(&id) {
            true => self.nodes.constant(ALL),
            false => ways.iter().fold(none, |any, way| self.nodes.apply(Operation::Or, any, way.0)),
        };
        for (position, &parameter) in block.parameters.iter().enumerate() {
            let mut term = self.term(last.arguments[position]);
            for (mask, edge) in others {
                term = self.choose(*mask, &self.term(edge.arguments[position]), &term)?;
            }
            self.terms.insert(parameter, term);
        }
        Ok(())
    }

    fn instructions(&mut self, block: &Block) -> Result<(), &'static str> {
        // A kernel never faults, and so needs no witness.
        block.body.iter().filter(|instruction| !matches!(instruction.op, Op::Inspect(_))).try_for_each(|instruction| {
            if let Some(term) = self.instruction(instruction)? {
                self.terms.insert(instruction.result(), term);
            }
            Ok(())
        })
    }

    pub fn is_conditional(&self) -> bool {
        self.nodes[self.active] != Node::Constant(ALL)
    }

    fn instruction(&mut self, instruction: &Instruction) -> Result<Option<Term>, &'static str> {
        let (op, sources) = (instruction.op, &instruction.arguments[..]);
        if let Op::LoadGlobal(_) | Op::StoreGlobal(_) | Op::LoadElement(_) | Op::StoreElement(_) | Op::CheckIndex(_) =
            op
        {
            return self.access(instruction);
        }
        let terms: Vec<Term> = sources.iter().map(|&source| self.term(source)).collect();
        if let (Op::Binary(operation), [Term::Linear(a), Term::Linear(b)]) = (op, &terms[..])
            && let Some(linear) = Linear::combine(operation, a, b)
        {
            return Ok(Some(Term::Linear(linear)));
        }
        if let Op::Binary(Binary::Divide | Binary::Remainder) = op {
            self.rule_out_zero(&terms[1])?;
        }
        let kinds: Vec<SlotKind> = instruction.results().map(|result| self.guard.function.kind(result)).collect();
        if let ([SlotKind::Int | SlotKind::Float], Some(arguments)) = (&kinds[..], self.all_uniform(&terms, op)) {
            let result = self.guard.compute(op, &arguments, kinds[0]);
            return Ok(Some(Term::Linear(self.guard.same_for_all(result))));
        }
        let lanes = terms.iter().map(|term| self.lanes(term)).collect::<Result<Vec<_>, _>>()?;
        let Body { nodes, active, .. } = self;
        Ok(Some(Term::Lanes(match op {
            Op::Unary(operation) => nodes.unary(operation, lanes[0], *active),
            Op::Binary(operation) => nodes.binary(operation, lanes[0], lanes[1], *active)?,
            Op::Compare(comparison) => {
                let mask = nodes.compare(comparison, lanes[0], lanes[1]);
                nodes.truth(mask)
            }
            Op::Select => {
                let mask = nodes.mask(lanes[0]);
                nodes.blend(mask, lanes[1], lanes[2])
            }
            _ => return Err("it calls a builtin"),
        })))
    }

    /// Whether the plain loop would get here at the kernel's first turn. If not, a reference may be a payload that is not
    /// in use.
    pub fn is_surely_reached(&self) -> bool {
        !self.is_conditional() && self.nodes[self.doubt] == Node::Constant(0)
    }

    fn all_uniform(&mut self, terms: &[Term], op: Op) -> Option<Vec<Value>> {
        let may_run = !matches!(op, Op::Builtin(..)) || self.is_surely_reached();
        terms.iter().map(|term| self.uniform(term)).collect::<Option<_>>().filter(|_| may_run)
    }

    fn rule_out_zero(&mut self, divisor: &Term) -> Result<(), &'static str> {
        match self.uniform(divisor) {
            Some(divisor) => self.guard.require(divisor),
            None => {
                let divisor = self.lanes(divisor)?;
                let is_zero = self.nodes.with(Operation::Equal, divisor, 0);
                self.doubt_where(is_zero);
            }
        }
        Ok(())
    }

    pub fn doubt_where(&mut self, mask: NodeId) {
        let mask = self.nodes.apply(Operation::And, self.active, mask);
        self.doubt = self.nodes.apply(Operation::Or, self.doubt, mask);
    }

    /// The edges that a kernel follows, each with its mask.
    fn leave(&mut self, block: &'a Block) -> Vec<(NodeId, &'a Edge)> {
        let (exit, active) = (&block.exit, self.active);
        let stays: Vec<bool> = exit.edges.iter().map(|edge| self.assumed.keeps(self.the_loop, edge.target)).collect();
        if let (ExitKind::Branch, &[first, second]) = (exit.kind, &stays[..])
            && first != second
            && self.limit_turns(exit.arguments[0], first, &exit.edges[usize::from(first)])
        {
            return vec![(active, &exit.edges[usize::from(second)])];
        }
        let (mut rest, mut followed) = (self.nodes.constant(ALL), Vec::new());
        for (edge, index) in exit.edges.iter().zip(0..) {
            let subject = exit.arguments.first().map(|&subject| self.lanes(&self.term(subject)).expect("it is an int"));
            let taken = match (exit.kind, subject) {
                _ if index + 1 == exit.edges.len() => rest,
                (ExitKind::Switch(first), Some(subject)) => {
                    self.nodes.with(Operation::Equal, subject, first.wrapping_add(index as i64) as u64)
                }
                (_, subject) => self.nodes.mask(subject.expect("a branch has a condition")),
            };
            rest = self.nodes.apply(Operation::AndNot, taken, rest);
            match stays[index] {
                true => followed.push((self.nodes.apply(Operation::And, active, taken), edge)),
                false => self.doubt_where(taken),
            }
        }
        if let [only] = &mut followed[..] {
            only.0 = active;
        }
        followed
    }

    /// Has the guard see to it that a condition stays as wanted, if that only depends on the number of the turn.
    fn limit_turns(&mut self, condition: Value, wanted: bool, otherwise: &Edge) -> bool {
        if let Some(condition) = self.uniform(&self.term(condition)).filter(|_| !self.is_conditional()) {
            let zero = self.guard.function.int(0);
            let holds = if wanted { condition } else { self.guard.compare(Comparison::Equal, condition, zero) };
            self.guard.require(holds);
            return true;
        }
        let is_less = |test: &&Instruction| test.op == Op::Compare(Comparison::Less);
        let Some(test) = self.the_loop.definition(condition).filter(is_less) else { return false };
        let [rising, end] = [!wanted, wanted].map(|side| self.term(test.arguments[usize::from(side)]));
        let (Term::Linear(rising @ Linear { step: 1.., .. }), Some(end)) = (rising, self.uniform(&end)) else {
            return false;
        };
        let (first, ends_loop) = (self.guard.first(&rising), self.the_loop.position(otherwise.target).is_none());
        self.guard.keep_below(first, rising.step, end, ends_loop && !self.is_conditional());
        true
    }

    pub fn term(&self, value: Value) -> Term {
        self.terms.get(&value).cloned().unwrap_or_else(|| Term::Linear(self.guard.same_for_all(value)))
    }

    /// The guard's value for a term that is the same in all lanes.
    pub fn uniform(&mut self, term: &Term) -> Option<Value> {
        if let Term::Linear(linear @ Linear { step: 0, .. }) = term { Some(self.guard.first(linear)) } else { None }
    }

    pub fn lanes(&mut self, term: &Term) -> Result<NodeId, &'static str> {
        let node = match term {
            Term::Lanes(id) => return Ok(*id),
            Term::Linear(linear) if linear.step != 0 => Node::Carried(self.carried.insert_full(Err(linear.clone())).0),
            Term::Linear(linear) => match self.guard.first(linear) {
                value if self.guard.function.kind(value) == SlotKind::Reference => {
                    return Err("each turn uses another string, array or instance");
                }
                value => self
                    .guard
                    .function
                    .scalar(value)
                    .map_or_else(|| Node::Input(self.inputs.insert_full(value).0), Node::Constant),
            },
        };
        Ok(self.nodes.add(node))
    }

    pub fn choose(&mut self, mask: NodeId, set: &Term, clear: &Term) -> Result<Term, &'static str> {
        if set == clear || self.nodes[mask] == Node::Constant(ALL) {
            return Ok(set.clone());
        }
        let (set, clear) = (self.lanes(set)?, self.lanes(clear)?);
        Ok(Term::Lanes(self.nodes.blend(mask, set, clear)))
    }
}
