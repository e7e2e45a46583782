//! Gets rid of branches: two tests of a range become one, and a small choice becomes a `Select`.

use chasm_types::SlotKind;
use chasm_types::arithmetic::{Binary, Comparison};
use smallvec::smallvec;

use crate::{Block, Edge, Exit, ExitKind, Function, Instruction, Op, SiteId};

/// How many tests may lie between the two ends of a range.
const LONGEST_CHAIN: usize = 6;
const MOST_SELECTED_CASES: usize = 4;

/// The comparison that a block ends by branching on.
fn final_test(block: &Block) -> Option<&Instruction> {
    let test =
        block.body.last().filter(|test| block.exit.kind == ExitKind::Branch && matches!(test.op, Op::Compare(_)))?;
    (test.result() == block.exit.arguments[0]).then_some(test)
}

/// Where `x < 0` and, a few tests later, `x >= limit` lead to the same place, one unsigned test does for both.
pub fn merge_range_tests(function: &mut Function) -> bool {
    let (predecessors, uses) = (function.predecessors(), function.use_counts());
    let mut changed = false;
    for first in 0..function.blocks.len() {
        let block = &function.blocks[first];
        let is_less = |test: &&Instruction| test.op == Op::Compare(Comparison::Less);
        let Some(test) = final_test(block).filter(is_less).filter(|test| function.scalar(test.arguments[1]) == Some(0))
        else {
            continue;
        };
        let (outside, mut onward) = (&block.exit.edges[0], &block.exit.edges[1]);
        for _ in 0..LONGEST_CHAIN {
            let (index, next) = (onward.target.index(), &function.blocks[onward.target.index()]);
            if predecessors[index].len() != 1 || next.body.len() != 1 {
                break;
            }
            if let Some(upper) = final_test(next).filter(is_less)
                && upper.arguments[0] == test.arguments[0]
                && function.scalar(upper.arguments[1]).is_some_and(|limit| limit as i64 >= 0)
                && uses[upper.result().index()] == 1
                && next.exit.edges[1] == *outside
            {
                function.blocks[first].exit = Exit::jump(block.exit.edges[1].clone());
                function.blocks[index].body[0].op = Op::Compare(Comparison::Below);
                changed = true;
                break;
            }
            onward = match (final_test(next), &next.exit.edges[..]) {
                (Some(_), [leaves, stays] | [stays, leaves]) if leaves == outside => stays,
                _ => break,
            };
        }
    }
    changed
}

/// Where a branch only decides one number, computes both candidates and selects. Such choices tend to depend on the
/// data, and a wrongly predicted branch costs far more than the extra addition.
pub fn select_values(function: &mut Function) -> bool {
    let predecessors = function.predecessors();
    let mut changed = false;
    for index in 0..function.blocks.len() {
        changed |= select_among_cases(function, index);
        let exit = &function.blocks[index].exit;
        if exit.kind != ExitKind::Branch {
            continue;
        }
        // Each side is an edge, or a block of one cheap instruction and the edge after it.
        let side = |edge: &Edge| {
            let block = &function.blocks[edge.target.index()];
            match (&block.body[..], &block.exit.edges[..], predecessors[edge.target.index()].len()) {
                ([only], [onward], 1) if is_cheap(only.op) && block.parameters.is_empty() => {
                    (Some(only.clone()), onward.clone())
                }
                _ => (None, edge.clone()),
            }
        };
        let ((first, mut yes), (second, no), condition) =
            (side(&exit.edges[0]), side(&exit.edges[1]), exit.arguments[0]);
        if yes.target != no.target || yes.target.index() <= index {
            continue;
        }
        let mut differing =
            (0..yes.arguments.len()).filter(|&position| yes.arguments[position] != no.arguments[position]);
        let (Some(position), None) = (differing.next(), differing.next()) else { continue };
        let (if_true, if_false, kind) =
            (yes.arguments[position], no.arguments[position], function.kind(yes.arguments[position]));
        if kind == SlotKind::Reference {
            continue;
        }
        let select = function.new_instruction(Op::Select, smallvec![condition, if_true, if_false], [kind], SiteId(0));
        yes.arguments[position] = select.result();
        let block = &mut function.blocks[index];
        block.body.extend(first.into_iter().chain(second).chain([select]));
        block.exit = Exit::jump(yes);
        changed = true;
    }
    changed
}

/// A small `case` that only picks a number becomes a chain of selects.
fn select_among_cases(function: &mut Function, index: usize) -> bool {
    let exit = &function.blocks[index].exit;
    let (ExitKind::Switch(first), Some((otherwise, cases))) = (exit.kind, exit.edges.split_last()) else {
        return false;
    };
    let picks_number = |edge: &Edge| {
        edge.target == otherwise.target
            && matches!(edge.arguments[..], [only] if function.kind(only) != SlotKind::Reference)
    };
    if cases.len() > MOST_SELECTED_CASES || !exit.edges.iter().all(picks_number) {
        return false;
    }
    let (subject, mut onward) = (exit.arguments[0], otherwise.clone());
    let choices: Vec<_> = cases.iter().map(|edge| edge.arguments[0]).collect();
    for (offset, choice) in (0..).zip(choices) {
        let case = function.int(first.wrapping_add(offset));
        let test = function.new_instruction(
            Op::Compare(Comparison::Equal),
            smallvec![subject, case],
            [SlotKind::Int],
            SiteId(0),
        );
        let arguments = smallvec![test.result(), choice, onward.arguments[0]];
        let select = function.new_instruction(Op::Select, arguments, [function.kind(choice)], SiteId(0));
        onward.arguments[0] = select.result();
        function.blocks[index].body.extend([test, select]);
    }
    function.blocks[index].exit = Exit::jump(onward);
    true
}

fn is_cheap(op: Op) -> bool {
    use Binary::*;
    matches!(op, Op::Binary(Add | Subtract | And | Or | Xor))
}
