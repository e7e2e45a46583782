//! Arrays that are built and then only read, as in `for step in [-1, 1]`, need not be built.
//!
//! Where every index is known the elements stand in for the array. Otherwise, one that holds only constants is made
//! once, with the program.

use ahash::AHashMap;
use chasm_types::{Routine, Slot, SlotKind, Type};
use indexmap::IndexMap;

use super::Aliases;
use crate::{Constant, Function, Instruction, Object, Op, Program, Value};

/// In slots. A larger table is a level, and is seldom built twice.
const LARGEST: usize = 4096;
/// Each round takes apart one level of arrays inside arrays.
const MOST_ROUNDS: usize = 3;

struct Literal {
    ty: Type,
    length: usize,
    slots: Vec<Value>,
    /// The uses that neither build nor read it.
    other_uses: u32,
}

/// Says whether it changed anything.
pub fn take_apart(function: &mut Function, program: &Program) -> bool {
    (0..MOST_ROUNDS).take_while(|_| forward_elements(function, program)).count() > 0
}

fn forward_elements(function: &mut Function, program: &Program) -> bool {
    let mut literals = find(function, program);
    literals.retain(|_, literal| literal.other_uses == 0);
    if literals.is_empty() {
        return false;
    }
    let (mut aliases, size, mut still_read) = (Aliases::new(function), function.size(), Vec::new());
    for index in 0..function.blocks.len() {
        let mut body = std::mem::take(&mut function.blocks[index].body);
        body.retain(|read| {
            let Some(literal) = read_array(read).and_then(|array| literals.get(&array)) else { return true };
            let position = read.arguments.get(1).and_then(|&index| function.scalar(index));
            match (read.op, position.filter(|&position| position < literal.length as Slot)) {
                (Op::Length(_), _) => aliases.set(read.result(), function.int(literal.length as i64)),
                (Op::CheckIndex(_), Some(_)) => {}
                (Op::LoadElement(place), Some(position)) => {
                    let slot = position as usize * program.types.stride(literal.ty) + place.offset as usize;
                    aliases.set(read.result(), literal.slots[slot]);
                }
                _ => {
                    still_read.push(read.arguments[0]);
                    return true;
                }
            }
            false
        });
        function.blocks[index].body = body;
    }
    still_read.iter().for_each(|array| _ = literals.remove(array));
    remove(function, |array| literals.contains_key(&array), aliases);
    function.size() < size
}

/// Replaces the arrays of constants, and of such arrays, by objects of the program's.
pub fn share(function: &mut Function, program: &mut Program) {
    let literals = find(function, program);
    if literals.is_empty() {
        return;
    }
    let other_uses = uses_besides_reads(function);
    let leaks_a_part = |load: &&Instruction| {
        matches!(load.op, Op::LoadElement(_))
            && function.kind(load.result()) == SlotKind::Reference
            && other_uses[load.result().index()] > 0
    };
    let leaking: ahash::AHashSet<Value> = function.instructions().filter(leaks_a_part).filter_map(read_array).collect();
    let mut shared: IndexMap<Value, Constant> = IndexMap::new();
    // In the function's order, so that compiling is repeatable.
    for array in function.instructions().flat_map(Instruction::results) {
        let Some(outer) = literals.get(&array).filter(|literal| literal.other_uses == 0) else { continue };
        let is_constant = |value: &Value| function.constant(*value).is_some();
        let is_row = |row: &Literal| row.other_uses == 1 && row.slots.iter().all(is_constant);
        let can_share =
            |part: &Value| is_constant(part) || (literals.get(part).is_some_and(is_row) && !leaking.contains(&array));
        if !outer.slots.iter().all(can_share) {
            continue;
        }
        for &array in outer.slots.iter().filter(|part| !is_constant(part)).chain([&array]) {
            let Literal { ty, length, ref slots, .. } = literals[&array];
            let slots = slots.iter().map(|part| function.constant(*part).unwrap_or_else(|| shared[part])).collect();
            let index = program.objects.insert_full(Object::Table { ty, length, slots }).0;
            shared.insert(array, Constant::Object(index as u32));
        }
    }
    let mut aliases = Aliases::new(function);
    for (&array, &object) in &shared {
        aliases.set(array, function.new_constant(SlotKind::Reference, object));
    }
    remove(function, |array| shared.contains_key(&array), aliases);
}

/// The arrays that are filled in the block that makes them, before anything else sees them.
fn find(function: &mut Function, program: &Program) -> AHashMap<Value, Literal> {
    let mut literals = AHashMap::new();
    if !function.instructions().any(|one| matches!(one.op, Op::Routine(Routine::ArrayNew | Routine::ArrayFromBytes, _)))
    {
        return literals;
    }
    let other_uses = uses_besides_reads(function);
    for index in 0..function.blocks.len() {
        let (body, mut unseen) = (std::mem::take(&mut function.blocks[index].body), ahash::AHashSet::new());
        for instruction in &body {
            if let Some((ty, slots)) = first_slots(function, program, instruction) {
                let (array, length) = (instruction.result(), slots.len() / program.types.stride(ty).max(1));
                literals.insert(array, Literal { ty, length, slots, other_uses: other_uses[array.index()] });
                unseen.insert(array);
            } else if let (Op::Push(_), [array, element @ ..]) = (instruction.op, &instruction.arguments[..])
                && let Some(literal) = literals.get_mut(array).filter(|_| unseen.contains(array))
            {
                literal.slots.extend(element);
                (literal.length, literal.other_uses) = (literal.length + 1, literal.other_uses - 1);
            }
            let seen = instruction.arguments.iter().skip(matches!(instruction.op, Op::Push(_)).into());
            seen.for_each(|array| _ = unseen.remove(array));
        }
        function.blocks[index].body = body;
    }
    literals
}

/// What a new array starts with, if it can grow and making it cannot fault.
fn first_slots(function: &mut Function, program: &Program, instruction: &Instruction) -> Option<(Type, Vec<Value>)> {
    match (instruction.op, &instruction.arguments[..]) {
        (Op::Routine(Routine::ArrayNew, ty), &[capacity, is_fixed]) => {
            (function.scalar(capacity)? <= LARGEST as Slot && function.scalar(is_fixed)? == 0).then(|| (ty, Vec::new()))
        }
        (Op::Routine(Routine::ArrayFromBytes, ty), &[bytes]) => {
            let words = program.text(function.constant(bytes)?)?.as_chunks().0;
            let kinds: Vec<SlotKind> = program.types.slot_kinds(program.types.key_and_value(ty).1).collect();
            let constant = |(&word, &kind)| function.new_constant(kind, Constant::Scalar(Slot::from_le_bytes(word)));
            (words.len() <= LARGEST).then(|| (ty, words.iter().zip(kinds.iter().cycle()).map(constant).collect()))
        }
        _ => None,
    }
}

fn read_array(instruction: &Instruction) -> Option<Value> {
    let reads = matches!(
        instruction.op,
        Op::Length(_) | Op::CheckIndex(_) | Op::LoadElement(_) | Op::Routine(Routine::ArrayIndexOf, _)
    );
    reads.then(|| instruction.arguments[0])
}

fn uses_besides_reads(function: &Function) -> Vec<u32> {
    let mut uses = function.use_counts();
    function.instructions().filter_map(read_array).for_each(|array| uses[array.index()] -= 1);
    uses
}

/// Drops what makes and fills these arrays.
fn remove(function: &mut Function, is_gone: impl Fn(Value) -> bool, mut aliases: Aliases) {
    for block in &mut function.blocks {
        block.body.retain(|instruction| match instruction.op {
            Op::Push(_) => !is_gone(instruction.arguments[0]),
            _ => !instruction.results().any(&is_gone),
        });
        block.replace_uses(|value| aliases.resolve(value));
    }
}
