//! Finds innermost loops whose turns can be done several at a time, and gives each a [`Kernel`].
//!
//! The plain loop stays, and does every turn about which there is any doubt. So results and faults are exactly as without
//! kernels. Only the back ends that compile use this, each on its own copy of a finished function.

mod arithmetic;
mod body;
mod guard;
mod indices;
mod kernel;
mod memory;
mod nodes;
mod rewrite;
mod variables;

use std::borrow::Cow;

use ahash::AHashMap;
use body::Body;
use chasm_types::arithmetic::Binary;
use chasm_types::{SlotKind, Types};
use guard::Guard;
pub use kernel::{Access, Carried, Change, Kernel, Node, NodeId, Operation, OrderedSum, Shape, Stream};
use variables::Role;

use crate::flow::Flow;
use crate::{Block, BlockId, Function, Instruction, Op, Value, counted};

/// In instructions.
const LARGEST_LOOP: usize = 400;
const MOST_ATTEMPTS: usize = 10;
/// A kernel must be expected to take no more than this share of the plain loop's time.
const HIGHEST_SHARE: f32 = 0.65;

pub struct Vectorised<'a> {
    pub function: Cow<'a, Function>,
    /// By the numbers in `Op::Kernel`.
    pub kernels: Vec<Kernel>,
    pub verdicts: Vec<Verdict>,
}

/// On one innermost loop of the function as it was.
pub struct Verdict {
    /// From the header.
    pub blocks: Vec<BlockId>,
    /// Why it has no kernel.
    pub refusal: Option<&'static str>,
}

/// An innermost loop.
struct Loop {
    /// In order, from the header.
    blocks: Vec<(BlockId, Block)>,
    /// The header's. The last is the only one in the loop.
    predecessors: Vec<BlockId>,
    /// The blocks that each whole turn goes through, from the last.
    always: Vec<BlockId>,
}

/// What an attempt takes for granted. One that finds it wrong corrects it for the next.
#[derive(Default)]
struct Assumptions {
    /// Each with its reason.
    escapes: AHashMap<BlockId, &'static str>,
    roles: Vec<Role>,
}

enum Refusal {
    Because(&'static str),
    TryAgain,
}

/// The most that the processor has, or that `CHASM_LANES` asks for. One means no kernels.
pub fn lanes() -> usize {
    #[cfg(target_arch = "x86_64")]
    let most = match () {
        // The processors that lack the last of these slow down for the widest vectors.
        () if is_x86_feature_detected!("avx512dq") && is_x86_feature_detected!("avx512vbmi2") => 8,
        () if is_x86_feature_detected!("avx2") => 4,
        () => 1 + usize::from(is_x86_feature_detected!("sse4.2")),
    };
    #[cfg(not(target_arch = "x86_64"))]
    let most = 2;
    let asked = std::env::var("CHASM_LANES").ok().and_then(|lanes| lanes.parse().ok());
    asked.filter(|&lanes: &usize| lanes.is_power_of_two() && lanes < most).unwrap_or(most)
}

/// `lanes` is 2, 4 or 8, or 1 to leave the function as it is.
pub fn vectorise<'a>(function: Cow<'a, Function>, types: &Types, lanes: usize) -> Vectorised<'a> {
    let mut result = Vectorised { function, kernels: Vec::new(), verdicts: Vec::new() };
    if lanes == 1 || !result.function.has_loops() {
        return result;
    }
    let flow = Flow::new(&result.function);
    // Backwards, so that a loop is changed only after those that it jumps to.
    for (header, members) in flow.loop_members().into_iter().enumerate().rev() {
        let header = BlockId::new(header);
        if flow.is_header(header) && !members.iter().any(|&member| flow.is_header(member)) {
            let blocks = [vec![header], members].concat();
            let refusal = result.try_loop(&blocks, &flow, types, lanes).err();
            result.verdicts.push(Verdict { blocks, refusal });
        }
    }
    result.verdicts.reverse();
    if !result.kernels.is_empty() {
        result.function.to_mut().order_blocks();
    }
    result
}

impl Vectorised<'_> {
    fn try_loop(&mut self, ids: &[BlockId], flow: &Flow, types: &Types, lanes: usize) -> Result<(), &'static str> {
        let (the_loop, mut assumed) = Loop::new(&self.function, ids, flow, types)?;
        let function = self.function.to_mut();
        let starts = function.values_like(&the_loop.blocks[0].1.parameters);
        let first_roles = the_loop.first_roles(function);
        assumed.roles.clone_from(&first_roles);
        for _ in 0..MOST_ATTEMPTS {
            assumed.spread_escapes(&the_loop)?;
            let (mut body, mut kernel) = (
                Body::new(&the_loop, types, &mut assumed, Guard::new(function)),
                Kernel { lanes, ..Kernel::default() },
            );
            if body.walk(&starts).is_err() {
                // With another escape, the variables may be met in another order.
                assumed.roles.clone_from(&first_roles);
                continue;
            }
            body.add_stores(&mut kernel);
            match body.add_variables(&mut kernel) {
                Err(Refusal::TryAgain) => continue,
                Err(Refusal::Because(reason)) => return Err(reason),
                Ok(()) => {}
            }
            if kernel.cost() > body.plain_cost * HIGHEST_SHARE {
                return Err("it would gain too little");
            }
            let detour = body.call(&mut kernel, self.kernels.len())?;
            function.add_detour(&the_loop, &starts, detour, lanes);
            self.kernels.push(kernel);
            return Ok(());
        }
        Err("it has too many branches that do other things")
    }
}

impl Loop {
    fn new(
        function: &Function,
        ids: &[BlockId],
        flow: &Flow,
        types: &Types,
    ) -> Result<(Loop, Assumptions), &'static str> {
        let (header, blocks) = (ids[0], || ids.iter().map(|&id| (id, &function.blocks[id.index()])));
        let mut latches = flow.latches(header);
        let (Some(latch), None) = (latches.next(), latches.next()) else {
            return Err("it goes back from several places");
        };
        let earlier = |&block: &BlockId| (block != header).then(|| flow.dominator[block.index()]);
        let always: Vec<BlockId> = std::iter::successors(Some(latch), earlier).collect();
        let obstacle = |block: &Block| block.body.iter().find_map(|instruction| body::obstacle(instruction.op, types));
        let escapes: AHashMap<_, _> = blocks().filter_map(|(id, block)| Some((id, obstacle(block)?))).collect();
        if let Some(reason) = always.iter().rev().find_map(|id| escapes.get(id)) {
            return Err(reason);
        }
        if counted::turns(function, flow, header).is_some_and(|turns| turns <= rewrite::FEWEST_TURNS as usize) {
            return Err("it makes few turns");
        }
        if blocks().map(|(_, block)| block.size()).sum::<usize>() > LARGEST_LOOP {
            return Err("it is too large");
        }
        let blocks = blocks().map(|(id, block)| (id, block.clone())).collect();
        let predecessors = flow.predecessors[header.index()].to_vec();
        Ok((Loop { blocks, predecessors, always }, Assumptions { escapes, roles: Vec::new() }))
    }

    fn latch(&self) -> BlockId {
        self.always[0]
    }

    /// If it counts up to an end that is known before it starts.
    fn counter(&self, function: &Function) -> Option<counted::Counter> {
        let ((header, top), bottom) = (&self.blocks[0], &function.blocks[self.latch().index()]);
        let counter = counted::counter(top, bottom, function).filter(|_| bottom.exit.edges[0].target == *header)?;
        let mut own_values = self.blocks.iter().flat_map(|block| block.1.definitions());
        (!own_values.any(|value| value == counter.end)).then_some(counter)
    }

    fn position(&self, block: BlockId) -> Option<usize> {
        self.blocks.binary_search_by_key(&block, |own| own.0).ok()
    }

    fn definition(&self, value: Value) -> Option<&Instruction> {
        let mut instructions = self.blocks.iter().flat_map(|block| &block.1.body);
        instructions.find(|instruction| instruction.results().any(|result| result == value))
    }

    fn first_roles(&self, function: &Function) -> Vec<Role> {
        let (header, top) = &self.blocks[0];
        let mut edges = self.blocks.iter().flat_map(|block| &block.1.exit.edges);
        let back = edges.find(|edge| edge.target == *header).expect("a loop has a way back");
        let role = |(&parameter, &next): (&Value, &Value)| match self
            .definition(next)
            .map(|step| (step.op, &step.arguments[..]))
        {
            Some((Op::Binary(Binary::Add), &[a, b]))
                if let (true, Some(step)) = (a == parameter, function.scalar(b)) =>
            {
                Role::Rising(step as i64)
            }
            _ if function.kind(parameter) == SlotKind::Reference => Role::Untouched,
            _ => Role::Sum,
        };
        top.parameters.iter().zip(&back.arguments).map(role).collect()
    }
}

impl Assumptions {
    /// Whether a kernel goes on to the block.
    fn keeps(&self, the_loop: &Loop, block: BlockId) -> bool {
        the_loop.position(block).is_some() && !self.escapes.contains_key(&block)
    }

    /// A block that leads only to escapes is one too. The error is the header's reason.
    fn spread_escapes(&mut self, the_loop: &Loop) -> Result<(), &'static str> {
        for (id, block) in the_loop.blocks.iter().rev() {
            let mut targets = block.exit.edges.iter().map(|edge| edge.target);
            if !targets.clone().any(|target| self.keeps(the_loop, target)) {
                let reason = targets.find_map(|target| self.escapes.get(&target).copied());
                self.escapes.entry(*id).or_insert(reason.unwrap_or("it always ends"));
            }
        }
        self.escapes.get(&the_loop.blocks[0].0).map_or(Ok(()), |reason| Err(reason))
    }
}
