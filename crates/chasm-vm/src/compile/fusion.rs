//! Decides which IR instructions become part of another's, since each dispatch saved is time saved.

use chasm_ir::{Block, ExitKind, Function, Instruction, Op, Value};
use chasm_types::SlotKind;
use chasm_types::arithmetic::{Binary, Comparison};

/// The instructions of a block that become one each: a single one, or a check and the loads or the stores of
/// numbers that follow it on the same element.
pub fn groups<'f>(block: &'f Block, function: &Function) -> impl Iterator<Item = &'f [Instruction]> {
    let is_number = |store: &Instruction| function.kind(store.arguments[2]) != SlotKind::Reference;
    block.body.chunk_by(move |first, second| {
        let may_follow = match (first.op, second.op) {
            (Op::CheckIndex(_), Op::LoadElement(_) | Op::StoreElement(_))
            | (Op::LoadElement(_), Op::LoadElement(_)) => true,
            (Op::StoreElement(_), Op::StoreElement(_)) => is_number(first) && is_number(second),
            _ => false,
        };
        may_follow && first.arguments[..2] == second.arguments[..2]
    })
}

/// For each value, its instruction if the one user computes it instead. These are pure, so doing them later is safe.
pub fn fused_instructions(function: &Function) -> Vec<Option<&Instruction>> {
    let mut uses = function.use_counts();
    let mut fused = vec![None; function.value_count()];
    // The arithmetic of the current block that has not taken in anything else, with the block that it is in.
    let mut candidates: Vec<Option<(usize, &Instruction)>> = vec![None; function.value_count()];
    for group in function.blocks.iter().flat_map(|block| groups(block, function)) {
        group[1..].iter().for_each(|later| uses[later.arguments[1].index()] -= 1);
    }
    for (index, block) in function.blocks.iter().enumerate() {
        let mut fuse = |candidates: &[Option<(usize, _)>], value: Value, fits: &dyn Fn(&Instruction) -> bool| {
            let candidate = candidates[value.index()]
                .filter(|&(block, found)| block == index && uses[value.index()] == 1 && fits(found));
            fused[value.index()] = candidate.map(|candidate| candidate.1);
            candidate.is_some()
        };
        let is_test = |found: &Instruction| matches!(found.op, Op::Compare(_) | Op::TextEqual);
        for group in groups(block, function) {
            let (instruction, arguments) = (&group[0], &group[0].arguments);
            let mut product = |multiply| {
                arguments.iter().rev().any(|&side| fuse(&candidates, side, &|found| found.op == Op::Binary(multiply)))
            };
            let has_fused = match instruction.op {
                Op::Binary(Binary::Add) => product(Binary::Multiply),
                Op::Binary(Binary::FloatAdd | Binary::FloatSubtract) => product(Binary::FloatMultiply),
                Op::Select => fuse(&candidates, arguments[0], &|found| matches!(found.op, Op::Compare(_))),
                Op::CheckIndex(_) | Op::LoadElement(_) | Op::StoreElement(_) => {
                    fuse(&candidates, arguments[1], &|found| found.op == Op::Binary(Binary::Add))
                }
                _ => false,
            };
            if !has_fused && (is_test(instruction) || matches!(instruction.op, Op::Binary(_))) {
                candidates[instruction.result().index()] = Some((index, instruction));
            }
        }
        if block.exit.kind == ExitKind::Branch {
            // A string may be released right after its last use, so its comparison cannot wait.
            let is_last = |found: &Instruction| block.body.last().is_some_and(|last| std::ptr::eq(last, found));
            fuse(&candidates, block.exit.arguments[0], &|found| {
                is_test(found) && (found.op != Op::TextEqual || is_last(found))
            });
        }
    }
    fused
}

/// The addition of a constant that a block does just before branching on "less" of the sum: the end of a counted loop.
pub fn final_step<'f>(
    block: &'f Block,
    fused: &[Option<&Instruction>],
    function: &Function,
) -> Option<&'f Instruction> {
    let [.., step, test] = &block.body[..] else { return None };
    let is_loop_test = block.exit.kind == ExitKind::Branch
        && test.op == Op::Compare(Comparison::Less)
        && block.exit.arguments[0] == test.result()
        && fused[test.result().index()].is_some();
    let adds_constant = step.op == Op::Binary(Binary::Add)
        && function.scalar(step.arguments[1]).is_some()
        && fused[step.arguments[0].index()].is_none();
    (is_loop_test && adds_constant && test.arguments[0] == step.result() && test.arguments[1] != step.result())
        .then_some(step)
}
