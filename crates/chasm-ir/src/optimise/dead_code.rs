//! Removes the instructions and block parameters that nothing depends on.

use crate::{Function, Value};

#[derive(Clone, Copy)]
enum Definition {
    Constant,
    /// A block, and a position in its body or among its parameters.
    Instruction(u32, u32),
    Parameter(u32, u32),
}

pub fn remove(function: &mut Function) {
    let mut definitions = vec![Definition::Constant; function.value_count()];
    let mut incoming: Vec<smallvec::SmallVec<[&[Value]; 2]>> = vec![Default::default(); function.blocks.len()];
    let mut pending: Vec<Value> = function.blocks[0].parameters.to_vec();
    for (block, index) in function.blocks.iter().zip(0..) {
        block
            .parameters
            .iter()
            .zip(0..)
            .for_each(|(value, position)| definitions[value.index()] = Definition::Parameter(index, position));
        for (instruction, position) in block.body.iter().zip(0..) {
            if function.is_harmless(instruction) {
                definitions[instruction.result().index()] = Definition::Instruction(index, position);
            } else {
                pending.extend_from_slice(&instruction.arguments);
            }
        }
        pending.extend_from_slice(&block.exit.arguments);
        block.exit.edges.iter().for_each(|edge| incoming[edge.target.index()].push(&edge.arguments));
    }
    let mut is_live = vec![false; function.value_count()];
    while let Some(value) = pending.pop() {
        match (std::mem::replace(&mut is_live[value.index()], true), definitions[value.index()]) {
            (false, Definition::Instruction(block, position)) => {
                pending.extend_from_slice(&function.blocks[block as usize].body[position as usize].arguments);
            }
            (false, Definition::Parameter(block, position)) => {
                pending.extend(incoming[block as usize].iter().map(|arguments| arguments[position as usize]));
            }
            _ => {}
        }
    }
    drop(incoming);
    let is_dead =
        |value: Value| !is_live[value.index()] && matches!(definitions[value.index()], Definition::Instruction(..));
    function.blocks.iter_mut().for_each(|block| block.body.retain(|instruction| !instruction.results().any(is_dead)));
    retain_parameters(function, |parameter| is_live[parameter.index()]);
}

/// Removes the other block parameters, and the arguments for them.
pub fn retain_parameters(function: &mut Function, keep: impl Fn(Value) -> bool) {
    if function.blocks.iter().flat_map(|block| &block.parameters).all(|&parameter| keep(parameter)) {
        return;
    }
    for index in 0..function.blocks.len() {
        let mut edges = std::mem::take(&mut function.blocks[index].exit.edges);
        for edge in &mut edges {
            let mut parameters = function.blocks[edge.target.index()].parameters.iter();
            edge.arguments.retain(|_| parameters.next().is_some_and(|&parameter| keep(parameter)));
        }
        function.blocks[index].exit.edges = edges;
    }
    function.blocks.iter_mut().for_each(|block| block.parameters.retain(|parameter| keep(*parameter)));
}
