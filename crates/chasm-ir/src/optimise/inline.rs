//! Replaces calls by the callee's body. Game code is many tiny functions, so this is the largest single gain.

use chasm_check::typed;

use super::copy::copy_blocks;
use crate::flow::Flow;
use crate::{
    Block, BlockId, CallGraph, Edge, Exit, ExitKind, Function, FunctionId, Instruction, Op, Program, Site, SiteId,
};

// Sizes are in instructions.
/// No larger than the call itself.
const TINY: usize = 8;
const LARGEST_HOT: usize = 200;
/// A call costs little beside a loop, and each copy of one has to be compiled.
const LARGEST_WITH_LOOP: usize = 30;
const LARGEST_CALLED_ONCE: usize = 600;
const LARGEST_CALLER: usize = 3000;
/// A function that calls itself is inlined into itself until it would pass this.
const LARGEST_RECURSIVE: usize = 160;
/// The whole program may grow by this much, and by half its size, so that compiling stays linear.
const FREE_GROWTH: usize = 20_000;

pub struct Inliner<'a> {
    calls: &'a CallGraph,
    /// Whether a function runs in a loop, in recursion or each frame, or is called by one that does.
    is_hot: Vec<bool>,
    /// Known once a function has been optimised.
    sizes: Vec<Option<usize>>,
    budget: usize,
}

impl<'a> Inliner<'a> {
    pub fn new(program: &Program, source: &typed::Program, calls: &'a CallGraph) -> Self {
        let mut is_hot = vec![false; program.functions.len()];
        let each_frame = [source.hooks.on_tick, source.hooks.on_draw].into_iter().flatten();
        each_frame.chain(source.exports.iter().copied()).for_each(|function| is_hot[function.index()] = true);
        for &id in calls.groups.iter().rev().flatten() {
            let function = &program.functions[id.index()];
            is_hot[id.index()] |= calls.is_recursive(id, program);
            for (block, in_loop) in function.blocks.iter().zip(blocks_in_loops(function)) {
                block.callees().for_each(|callee| is_hot[callee.index()] |= in_loop || is_hot[id.index()]);
            }
        }
        let budget = FREE_GROWTH + program.functions.iter().map(Function::size).sum::<usize>() / 2;
        Inliner { calls, is_hot, sizes: vec![None; program.functions.len()], budget }
    }

    /// What decides how much is inlined into a function, and where it is inlined, besides its code.
    pub fn circumstances(&self, id: FunctionId) -> [bool; 2] {
        [self.is_hot[id.index()], self.calls.call_sites[id.index()] == 1]
    }

    pub fn note_done(&mut self, id: FunctionId, function: &Function) {
        self.sizes[id.index()] = Some(function.size());
    }

    /// Says whether it inlined any.
    pub fn inline_calls(&mut self, function: &mut Function, id: FunctionId, program: &mut Program) -> bool {
        if function.callees().next().is_none() {
            return false;
        }
        let (mut size, in_loop) = (function.size(), blocks_in_loops(function));
        inline_where(function, &mut program.sites, |block, callee| {
            let added = self.sizes[callee.index()]?;
            let largest = match self.calls.call_sites[callee.index()] {
                _ if !in_loop[block] && !self.is_hot[id.index()] => TINY,
                1 => LARGEST_CALLED_ONCE,
                _ if program.functions[callee.index()].has_loops() => LARGEST_WITH_LOOP,
                _ => LARGEST_HOT,
            };
            if added > TINY {
                (added <= largest && size + added <= LARGEST_CALLER).then_some(())?;
                self.budget = self.budget.checked_sub(added)?;
            }
            size += added;
            Some(&program.functions[callee.index()])
        })
    }

    pub fn inline_recursion(&mut self, function: &mut Function, id: FunctionId, program: &mut Program) -> bool {
        let own_calls = |function: &Function| function.callees().filter(|&callee| callee == id).count();
        if own_calls(function) == 0 {
            return false;
        }
        let (original, mut has_inlined) = (function.clone(), false);
        // A few levels are enough: after that, calls are a small share of the work.
        for _ in 0..3 {
            let added = own_calls(function) * original.size();
            if function.size() + added > LARGEST_RECURSIVE || added > self.budget {
                break;
            }
            self.budget -= added;
            has_inlined |= inline_where(function, &mut program.sites, |_, callee| (callee == id).then_some(&original));
        }
        has_inlined
    }

    /// Unrolling draws on the same budget.
    pub fn unroll(&mut self, function: &mut Function, id: FunctionId) -> bool {
        super::unroll::unroll(function, self.is_hot[id.index()], &mut self.budget)
    }
}

fn blocks_in_loops(function: &Function) -> Vec<bool> {
    if !function.has_loops() {
        return vec![false; function.blocks.len()];
    }
    Flow::new(function).loop_of.iter().map(Option::is_some).collect()
}

/// Inlines each call for which `choose`, given the block and the callee, has a body.
fn inline_where<'f>(
    function: &mut Function,
    sites: &mut Vec<Site>,
    mut choose: impl FnMut(usize, FunctionId) -> Option<&'f Function>,
) -> bool {
    let original_blocks = function.blocks.len();
    for index in 0..original_blocks {
        let mut current = index;
        for instruction in std::mem::take(&mut function.blocks[index].body) {
            let callee = if let Op::Call(callee) = instruction.op { choose(index, callee) } else { None };
            match callee {
                Some(callee) => current = splice(function, current, &instruction, callee, sites),
                None => function.blocks[current].body.push(instruction),
            }
        }
    }
    function.blocks.len() > original_blocks
}

/// Ends a block with a copy of the callee, and returns the block that goes on after it.
fn splice(
    function: &mut Function,
    block: usize,
    call: &Instruction,
    callee: &Function,
    sites: &mut Vec<Site>,
) -> usize {
    let first = function.blocks.len();
    let after = BlockId::new(first + callee.blocks.len());
    copy_blocks(function, Some(callee), &callee.blocks);
    for copy in &mut function.blocks[first..] {
        for instruction in copy.body.iter_mut().filter(|instruction| instruction.has_site()) {
            instruction.site = nest(instruction.site, call.site, sites);
        }
        copy.exit.edges.iter_mut().for_each(|edge| edge.target.0 += first as u32);
        if copy.exit.kind == ExitKind::Return {
            copy.exit = Exit::jump(Edge { target: after, arguments: std::mem::take(&mut copy.exit.arguments) });
        }
    }
    let enter = Exit::jump(Edge { target: BlockId::new(first), arguments: call.arguments.clone() });
    let exit = std::mem::replace(&mut function.blocks[block].exit, enter);
    function.new_block(Block { parameters: call.results().collect(), body: Vec::new(), exit }).index()
}

/// A copy of a site whose chain of inlined calls goes on to `call`.
fn nest(site: SiteId, call: SiteId, sites: &mut Vec<Site>) -> SiteId {
    let inner = sites[site.index()];
    let caller = inner.inlined_at.map_or(call, |outer| nest(outer, call, sites));
    sites.push(Site { inlined_at: Some(caller), inlined_calls: sites[caller.index()].inlined_calls + 1, ..inner });
    SiteId::new(sites.len() - 1)
}
