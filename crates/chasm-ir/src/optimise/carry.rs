//! Carries what one turn of a loop stores to the next turn, which would load it straight back: `a[i] = a[i - 1] + x`.
//! Such loops run at the speed of that chain, and the trip through memory is its longest link.

use chasm_types::SlotKind;
use chasm_types::arithmetic::Binary;
use smallvec::smallvec;

use super::hoist::load_if_in_range;
use crate::effects::Effects;
use crate::flow::Flow;
use crate::{BlockId, Function, Instruction, Op, Place, SiteId, Value, counted};

/// A load that can be a parameter of the loop instead.
struct Recurrence {
    /// Its position in the header.
    load: usize,
    place: Place,
    /// Which of the header's parameters is the counter, and what the load adds to that.
    counter: usize,
    displacement: i64,
    stored: Value,
}

/// Each loop must have a preheader.
pub fn carry_stores(function: &mut Function, flow: &Flow, home: &[BlockId], effects: &Effects) {
    for header in (0..flow.dominator.len()).map(BlockId::new) {
        if let &[preheader, latch] = &flow.predecessors[header.index()][..]
            && latch >= header
            && let Some(recurrence) = find(function, header, latch, home, effects)
        {
            carry(function, preheader, header, latch, recurrence);
        }
    }
}

fn find(
    function: &Function,
    header: BlockId,
    latch: BlockId,
    home: &[BlockId],
    effects: &Effects,
) -> Option<Recurrence> {
    let (top, bottom) = (&function.blocks[header.index()], &function.blocks[latch.index()]);
    let counter = counted::counter(top, bottom, function).filter(|_| bottom.exit.edges[0].target == header)?.position;
    let displacement = |index: Value| {
        if index == top.parameters[counter] {
            return Some(0);
        }
        let is_it = |sum: &&Instruction| {
            sum.op == Op::Binary(Binary::Add) && sum.result() == index && sum.arguments[0] == top.parameters[counter]
        };
        function.scalar(top.body.iter().chain(&bottom.body).find(is_it)?.arguments[1]).map(|bits| bits as i64)
    };
    let store = bottom.body.iter().rfind(|store| matches!(store.op, Op::StoreElement(_)))?;
    let (Op::StoreElement(place), &[container, index, stored]) = (store.op, &store.arguments[..]) else { return None };
    let overwrites = |other: &&Instruction| effects.writes(other.op).overlaps(effects.writes(store.op));
    let is_last_write = bottom.body.iter().rfind(overwrites).is_some_and(|last| std::ptr::eq(last, store));
    (is_last_write && home[container.index()] < header && function.kind(stored) != SlotKind::Reference).then_some(())?;
    let wanted = displacement(index)?.wrapping_sub(1);
    let mut before_any_write = top.body.iter().take_while(|other| !overwrites(other));
    let load = before_any_write.position(|load| {
        load.op == Op::LoadElement(place)
            && load.arguments[0] == container
            && displacement(load.arguments[1]) == Some(wanted)
    })?;
    Some(Recurrence { load, place, counter, displacement: wanted, stored })
}

fn carry(function: &mut Function, mut preheader: BlockId, header: BlockId, latch: BlockId, recurrence: Recurrence) {
    let load = function.blocks[header.index()].body.remove(recurrence.load);
    let (container, kind) = (load.arguments[0], function.kind(load.result()));
    function.blocks[header.index()].parameters.push(load.result());
    function.blocks[latch.index()].exit.edges[0].arguments.push(recurrence.stored);

    let start = function.blocks[preheader.index()].exit.edges[0].arguments[recurrence.counter];
    let terms = smallvec![start, function.int(recurrence.displacement)];
    let sum = function.new_instruction(Op::Binary(Binary::Add), terms, [SlotKind::Int], SiteId(0));
    let index = function.blocks[preheader.index()].body.push_mut(sum).result();
    let first = load_if_in_range(function, &mut preheader, recurrence.place, [container, index], kind);
    function.blocks[preheader.index()].exit.edges[0].arguments.push(first);
}
