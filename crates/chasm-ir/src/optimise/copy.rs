//! Duplicates blocks with fresh values, for inlining and unrolling.

use ahash::AHashMap;

use crate::{Block, Function, Value};

/// Appends copies of the blocks to `into`. `source` knows their values, and is `None` if that is `into` itself.
/// Edges still lead where the originals did.
pub fn copy_blocks(into: &mut Function, source: Option<&Function>, blocks: &[Block]) {
    let mut renamed: AHashMap<Value, Value> = AHashMap::with_capacity(blocks.iter().map(Block::size).sum());
    let first = into.blocks.len();
    for block in blocks {
        let mut copy =
            Block { exit: block.exit.clone(), body: Vec::with_capacity(block.body.len()), ..Block::default() };
        for &parameter in &block.parameters {
            copy.parameters.push(into.new_value(source.unwrap_or(into).kind(parameter)));
        }
        renamed.extend(block.parameters.iter().copied().zip(copy.parameters.iter().copied()));
        for instruction in &block.body {
            let kinds: smallvec::SmallVec<[_; 8]> =
                instruction.results().map(|result| source.unwrap_or(into).kind(result)).collect();
            let fresh = into.new_instruction(instruction.op, instruction.arguments.clone(), kinds, instruction.site);
            renamed.extend(instruction.results().zip(fresh.results()));
            copy.body.push(fresh);
        }
        into.blocks.push(copy);
    }
    let mut copies = into.blocks.split_off(first);
    for block in &mut copies {
        block.replace_uses(|value| {
            match source.and_then(|source| Some((source.constant(value)?, source.kind(value)))) {
                Some((constant, kind)) => into.new_constant(kind, constant),
                None => renamed.get(&value).copied().unwrap_or(value),
            }
        });
    }
    into.blocks.append(&mut copies);
}
