//! Cleans up control flow: joins straight runs of blocks, drops parameters that only ever get one value, and lets
//! edges skip blocks that do nothing or whose branch they decide. It leaves the blocks in order.

use smallvec::SmallVec;

use super::{Aliases, dead_code};
use crate::{Block, Edge, Exit, ExitKind, Function, Op, Value};

/// Bounds on work that could otherwise go round for ever, or grow with the square of the function.
const MOST_ROUNDS: usize = 4;
const MOST_SKIPS: usize = 8;

pub fn tidy(function: &mut Function) {
    function.order_blocks();
    for _ in 0..MOST_ROUNDS {
        if function.blocks.len() == 1 {
            return;
        }
        join_blocks(function);
        if !skip_blocks(function) {
            return;
        }
        function.order_blocks();
    }
}

fn join_blocks(function: &mut Function) {
    let mut aliases = Aliases::new(function);
    let mut incoming: Vec<SmallVec<[&[Value]; 2]>> = vec![SmallVec::new(); function.blocks.len()];
    function
        .blocks
        .iter()
        .flat_map(|block| &block.exit.edges)
        .for_each(|edge| incoming[edge.target.index()].push(&edge.arguments));
    let mut is_trivial = vec![false; function.value_count()];
    let mut has_aliases = false;
    for _ in 0..MOST_ROUNDS {
        let mut changed = false;
        for (block, incoming) in function.blocks.iter().zip(&incoming).skip(1) {
            for (position, &parameter) in block.parameters.iter().enumerate() {
                let mut others = incoming
                    .iter()
                    .map(|arguments| aliases.resolve(arguments[position]))
                    .filter(|&value| value != parameter);
                if let Some(only) =
                    others.next().filter(|&first| !is_trivial[parameter.index()] && others.all(|other| other == first))
                {
                    aliases.set(parameter, only);
                    (is_trivial[parameter.index()], changed) = (true, true);
                }
            }
        }
        has_aliases |= changed;
        if !changed {
            break;
        }
    }
    let has_one_way_in: Vec<bool> = incoming.into_iter().map(|incoming| incoming.len() == 1).collect();
    if has_aliases {
        dead_code::retain_parameters(function, |parameter| !is_trivial[parameter.index()]);
        function.blocks.iter_mut().for_each(|block| block.replace_uses(|value| aliases.resolve(value)));
    }
    let mut has_joined = false;
    for index in 0..function.blocks.len() {
        while let (ExitKind::Jump, [edge]) = (function.blocks[index].exit.kind, &function.blocks[index].exit.edges[..])
            && let next = edge.target.index()
            && has_one_way_in[next]
        {
            let Block { mut body, exit, .. } = std::mem::take(&mut function.blocks[next]);
            function.blocks[index].body.append(&mut body);
            function.blocks[index].exit = exit;
            has_joined = true;
        }
    }
    if has_joined {
        function.order_blocks();
    }
}

/// Says whether any edge was changed.
fn skip_blocks(function: &mut Function) -> bool {
    let is_skippable = skippable_blocks(function);
    let mut changed = false;
    // Backwards, so that a run of empty blocks is skipped from its end.
    for index in (0..function.blocks.len()).rev() {
        let mut exit = std::mem::take(&mut function.blocks[index].exit);
        for edge in &mut exit.edges {
            for _ in 0..MOST_SKIPS {
                let Some(onward) = is_skippable[edge.target.index()].then(|| onward_edge(function, edge)).flatten()
                else {
                    break;
                };
                (*edge, changed) = (onward, true);
            }
        }
        // A jump to a bare branch or return takes its place, which puts a test next to the branch on it.
        if let (ExitKind::Jump, [edge]) = (exit.kind, &exit.edges[..])
            && let target = &function.blocks[edge.target.index()]
            && is_skippable[edge.target.index()]
            && target.body.is_empty()
            && matches!(target.exit.kind, ExitKind::Branch | ExitKind::Return)
            && target.exit.arguments.iter().any(|argument| target.parameters.contains(argument))
        {
            let mut copy = Block { exit: target.exit.clone(), ..Block::default() };
            copy.replace_uses(|value| as_seen_from(edge, target, value));
            (exit, changed) = (copy.exit, true);
        }
        if exit.kind == ExitKind::Branch && exit.edges[0] == exit.edges[1] {
            (exit, changed) = (Exit::jump(exit.edges[0].clone()), true);
        }
        function.blocks[index].exit = exit;
    }
    changed
}

/// The blocks that hold at most a comparison, and whose values are used nowhere else. Loop headers are left alone,
/// since an edge around one could give the loop a second way in.
fn skippable_blocks(function: &Function) -> Vec<bool> {
    let mut uses_elsewhere = function.use_counts();
    let check = |block: &Block| {
        if !matches!(block.body[..], [] | [crate::Instruction { op: Op::Compare(_), .. }])
            || block.parameters.len() > 32
        {
            return false;
        }
        let own = || block.parameters.iter().copied().chain(block.body.iter().map(crate::Instruction::result));
        block.for_each_use(|value| uses_elsewhere[value.index()] -= u32::from(own().any(|own| own == value)));
        own().all(|value| uses_elsewhere[value.index()] == 0)
    };
    let mut is_skippable: Vec<bool> = function.blocks.iter().map(check).collect();
    for (index, block) in function.blocks.iter().enumerate() {
        block
            .exit
            .edges
            .iter()
            .filter(|edge| edge.target.index() <= index)
            .for_each(|edge| is_skippable[edge.target.index()] = false);
    }
    is_skippable
}

fn as_seen_from(edge: &Edge, target: &Block, value: Value) -> Value {
    target
        .parameters
        .iter()
        .position(|&parameter| parameter == value)
        .map_or(value, |position| edge.arguments[position])
}

/// Where an edge is bound to go after its target.
fn onward_edge(function: &Function, edge: &Edge) -> Option<Edge> {
    let target = &function.blocks[edge.target.index()];
    let known = |value: Value| function.scalar(as_seen_from(edge, target, value));
    let taken = match (target.exit.kind, &target.body[..]) {
        (ExitKind::Jump, []) => 0,
        (ExitKind::Branch | ExitKind::Switch(_), []) => target.exit.edge_for(known(target.exit.arguments[0])?),
        (ExitKind::Branch, [test @ crate::Instruction { op: Op::Compare(comparison), .. }])
            if target.exit.arguments[0] == test.result()
                && target.exit.uses().skip(1).all(|value| value != test.result()) =>
        {
            target.exit.edge_for(comparison.holds(known(test.arguments[0])?, known(test.arguments[1])?).into())
        }
        _ => return None,
    };
    let onward = &target.exit.edges[taken];
    Some(Edge {
        target: onward.target,
        arguments: onward.arguments.iter().map(|&value| as_seen_from(edge, target, value)).collect(),
    })
}
