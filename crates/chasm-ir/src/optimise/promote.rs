//! Keeps a float that a loop updates in one place, as in `@total += x` or `bodies[i].force += f`, in a register as well.
//! The stores stay, so a fault finds memory as it should be. Only the wait to load each one back goes.
//! Ints are left alone: processors pass them from a store to a load quickly, and their registers are scarcer.

use chasm_types::SlotKind;

use super::Aliases;
use super::hoist::{add_preheaders, homes, load_if_in_range};
use crate::effects::Effects;
use crate::flow::Flow;
use crate::{BlockId, Function, Instruction, Op, SiteId, Value, Values};

/// For each loop. More would not fit in registers, and this keeps the pass linear.
const MOST_PLACES: usize = 6;

/// The load that reads a place.
type Load = (Op, Values);

pub fn promote(function: &mut Function, effects: &Effects) {
    if !function.has_loops() || !function.instructions().any(|store| stored_place(function, store).is_some()) {
        return;
    }
    add_preheaders(function);
    let (flow, home) = (Flow::new(function), homes(function));
    let (mut aliases, mut at_end) = (Aliases::new(function), vec![Value::default(); function.blocks.len()]);
    let mut has_changed = false;
    for (header, mut blocks) in flow.loop_members().into_iter().enumerate().skip(1) {
        let header = BlockId::new(header);
        if !flow.is_header(header) || blocks.iter().any(|&block| flow.is_header(block)) {
            continue;
        }
        blocks.insert(0, header);
        let mut preheader = flow.dominator[header.index()];
        for load in places(function, &blocks, &home, effects) {
            let first = load_first(function, &mut preheader, &load, effects);
            function.blocks[preheader.index()].exit.edges[0].arguments.push(first);
            pass_along(function, &flow, &blocks, &load, &mut aliases, &mut at_end);
            has_changed = true;
        }
    }
    if has_changed {
        function.blocks.iter_mut().for_each(|block| block.replace_uses(|value| aliases.resolve(value)));
        super::tidy::tidy(function);
    }
}

/// For a store of a float, the load that would give it back.
fn stored_place(function: &Function, store: &Instruction) -> Option<Load> {
    store.as_store().filter(|&(_, value)| function.kind(value) == SlotKind::Float).map(|stored| stored.0)
}

/// The places that the loop both loads and stores, and that nothing else in it can change.
fn places(function: &Function, blocks: &[BlockId], home: &[BlockId], effects: &Effects) -> Vec<Load> {
    let body = || blocks.iter().flat_map(|block| &function.blocks[block.index()].body);
    // No register survives those.
    if body().any(|call| matches!(call.op, Op::Call(_) | Op::Builtin(..) | Op::Routine(..))) {
        return Vec::new();
    }
    let mut places: Vec<Load> = Vec::new();
    for load in body().filter_map(|store| stored_place(function, store)) {
        let is_invariant = load.1.iter().all(|argument| home.get(argument.index()).is_some_and(|&at| at < blocks[0]));
        if is_invariant && places.len() < MOST_PLACES && !places.contains(&load) {
            places.push(load);
        }
    }
    places.retain(|load| {
        let length =
            if let Op::LoadElement(place) = load.0 { effects.reads(Op::Length(place.container)) } else { None };
        let needed = effects.reads(load.0).unwrap_or_default() | length.unwrap_or_default();
        let mut writers = body().filter(|other| effects.writes(other.op).overlaps(needed));
        // Only in the header is an instance surely there. Elsewhere its slot may be a payload that is not in use.
        let is_instance = matches!(load.0, Op::LoadElement(place) if effects.is_instance(place.container));
        let searched = if is_instance { function.blocks[blocks[0].index()].body.len() } else { usize::MAX };
        body().take(searched).any(|other| is_load(other, load))
            && writers.all(|writer| writer.as_store().is_some_and(|stored| stored.0 == *load))
    });
    places
}

fn is_load(instruction: &Instruction, load: &Load) -> bool {
    instruction.op == load.0 && instruction.arguments == load.1
}

fn load_first(function: &mut Function, preheader: &mut BlockId, (op, address): &Load, effects: &Effects) -> Value {
    if let Op::LoadElement(place) = *op
        && !effects.is_instance(place.container)
    {
        return load_if_in_range(function, preheader, place, [address[0], address[1]], SlotKind::Float);
    }
    let load = function.new_instruction(*op, address.clone(), [SlotKind::Float], SiteId(0));
    function.blocks[preheader.index()].body.push_mut(load).result()
}

/// Gives each of the loop's blocks the place's value in place of its loads. Tidying drops the needless parameters.
fn pass_along(
    function: &mut Function,
    flow: &Flow,
    blocks: &[BlockId],
    load: &Load,
    aliases: &mut Aliases,
    at_end: &mut [Value],
) {
    let is_join = |block: BlockId| flow.predecessors[block.index()].len() > 1;
    for &id in blocks {
        let mut current = match is_join(id) {
            true => function.new_value(SlotKind::Float),
            false => at_end[flow.predecessors[id.index()][0].index()],
        };
        let block = &mut function.blocks[id.index()];
        block.parameters.extend(is_join(id).then_some(current));
        block.body.retain(|instruction| {
            current = instruction.as_store().filter(|stored| stored.0 == *load).map_or(current, |stored| stored.1);
            if is_load(instruction, load) {
                aliases.set(instruction.result(), current);
            }
            !is_load(instruction, load)
        });
        let stays = |target: BlockId| flow.loop_of.get(target.index()) == Some(&Some(blocks[0])) && is_join(target);
        block.exit.edges.iter_mut().filter(|edge| stays(edge.target)).for_each(|edge| edge.arguments.push(current));
        at_end[id.index()] = current;
    }
}
