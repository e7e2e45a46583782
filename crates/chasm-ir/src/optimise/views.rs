//! A slice of a string that is only searched for in a map, or compared, is looked at where it lies. If the key turns out to
//! be absent, the slice is made for inserting it.

use ahash::AHashMap;
use chasm_types::{Routine, SlotKind, Type};

use crate::{Function, Instruction, Op, Value};

const SLICE: Op = Op::Routine(Routine::TextSlice, Type::STRING);
/// In instructions. It keeps the pass linear.
const FARTHEST: usize = 200;

pub fn avoid_slices(function: &mut Function) {
    if !function.instructions().any(|instruction| instruction.op == SLICE) {
        return;
    }
    let (uses, all) = (function.use_counts(), Vec::from_iter(function.instructions()));
    let is_avoidable = |&position: &usize| {
        let slice = all[position].result();
        // The whole string lives longer now, and could not be appended to in place meanwhile.
        let later = all[position + 1..]
            .iter()
            .take(FARTHEST)
            .take_while(|one| !matches!(one.op, Op::Call(_) | Op::Concatenate));
        let (mut looks, mut inserts) = (0, 0);
        for user in later {
            match (user.op, &user.arguments[..]) {
                (Op::FindEntry(_), &[_, key]) if key == slice => looks += 1,
                (Op::TextEqual, &[a, b]) if (a == slice) != (b == slice) => looks += 1,
                (Op::Routine(Routine::MapInsert, _), &[_, key, ..]) if key == slice => inserts += 1,
                _ => {}
            }
        }
        looks == 1 && looks + inserts == uses[slice.index()]
    };
    let avoided = (0..all.len()).filter(|&position| all[position].op == SLICE).filter(is_avoidable);
    let mut slices: AHashMap<Value, Instruction> =
        avoided.map(|position| (all[position].result(), all[position].clone())).collect();
    // Of two that are compared with each other, one is needed.
    for comparison in all.into_iter().filter(|one| one.op == Op::TextEqual) {
        if slices.contains_key(&comparison.arguments[0]) {
            slices.remove(&comparison.arguments[1]);
        }
    }
    for index in 0..function.blocks.len() {
        for mut instruction in std::mem::take(&mut function.blocks[index].body) {
            if instruction.op == SLICE && slices.contains_key(&instruction.result()) {
                continue;
            }
            if let Some(position) = instruction.arguments.iter().position(|argument| slices.contains_key(argument)) {
                let Instruction { arguments, site, .. } = &slices[&instruction.arguments[position]];
                let in_place = match instruction.op {
                    Op::FindEntry(ty) => Some(Op::Routine(Routine::FindSlice, ty)),
                    Op::TextEqual => Some(Op::Routine(Routine::SliceEquals, Type::STRING)),
                    _ => None,
                };
                if let Some(op) = in_place {
                    instruction.arguments.remove(position);
                    instruction.arguments.insert_many(0, arguments.iter().copied());
                    (instruction.op, instruction.site) = (op, *site);
                } else {
                    let slice = function.new_instruction(SLICE, arguments.clone(), [SlotKind::Reference], *site);
                    instruction.arguments[position] = function.blocks[index].body.push_mut(slice).result();
                }
            }
            function.blocks[index].body.push(instruction);
        }
    }
}
