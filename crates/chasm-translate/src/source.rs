//! The function that is being translated, and what is known around it.

use ahash::AHashMap;
use chasm_ir::vector::{Kernel, Vectorised};
use chasm_ir::{Constant, Function, Object, Op, Program, Value};
use chasm_runtime::Builtin;

pub struct Source<'a> {
    pub program: &'a Program,
    pub builtins: &'a [&'static Builtin],
    pub function: &'a Function,
    pub kernels: &'a [Kernel],
    /// The arrays that keep their length and their place.
    pub(crate) fixed_lengths: AHashMap<Value, i64>,
}

impl<'a> Source<'a> {
    pub fn new(program: &'a Program, builtins: &'a [&'static Builtin], vectorised: &'a Vectorised) -> Source<'a> {
        let Vectorised { function, kernels, .. } = vectorised;
        let fixed_lengths = function.instructions().filter_map(|instruction| match instruction.op {
            Op::LoadGlobal(slot) => Some((instruction.result(), *program.fixed_lengths.get(&slot)?)),
            _ => None,
        });
        Source { program, builtins, function, kernels, fixed_lengths: fixed_lengths.collect() }
    }

    pub(crate) fn known_length(&self, container: Value) -> Option<i64> {
        let Some(Constant::Object(index)) = self.function.constant(container) else {
            return self.fixed_lengths.get(&container).copied();
        };
        Some(match &self.program.objects[index as usize] {
            Object::Text(bytes) => bytes.len(),
            Object::Table { length, .. } => *length,
        } as i64)
    }
}
