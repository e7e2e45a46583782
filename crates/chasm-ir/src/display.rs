//! The IR as text, for `chasm dis --ir`.

use std::fmt::{Display, Formatter, Result};

use chasm_types::SlotKind;

use crate::{Constant, Function, Value};

impl Display for Function {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let show = |value: Value| match self.constant(value) {
            Some(Constant::Scalar(bits)) if self.kind(value) == SlotKind::Float => {
                format!("{:?}", f64::from_bits(bits))
            }
            Some(Constant::Scalar(bits)) => (bits as i64).to_string(),
            Some(Constant::Object(index)) => format!("object{index}"),
            None => format!("v{}", value.0),
        };
        let list = |values: &[Value]| values.iter().copied().map(show).collect::<Vec<_>>().join(", ");
        writeln!(out, "{}:", self.name)?;
        for (index, block) in self.blocks.iter().enumerate() {
            writeln!(out, "  block{index}({}):", list(&block.parameters))?;
            for instruction in &block.body {
                let results = list(&instruction.results().collect::<Vec<_>>());
                let equals = if results.is_empty() { "" } else { " = " };
                writeln!(out, "    {results}{equals}{:?} {}", instruction.op, list(&instruction.arguments))?;
            }
            write!(out, "    {:?} {}", block.exit.kind, list(&block.exit.arguments))?;
            for edge in &block.exit.edges {
                write!(out, " -> block{}({})", edge.target.0, list(&edge.arguments))?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
