//! A program as GLSL that is valid in versions 1.30 and 3.00 ES. A driver's compiler removes the copies.

use chasm_types::SlotKind;

use crate::operations::OPERATIONS;
use crate::{INPUTS, MAX_FLOATS, MAX_INTS, Program, Statement};

impl Program {
    /// The lengths of the uniform arrays `floats` and `ints`, whose elements are vectors of four.
    pub fn uniform_vectors(&self) -> [usize; 2] {
        let counts = if self.has_arrays { [MAX_FLOATS, MAX_INTS] } else { [self.floats, self.ints] };
        counts.map(|count| count.div_ceil(4).max(1))
    }

    /// Defines `vec4 shade(float, ...)`, which takes the [`INPUTS`]. The host first defines `vec4 sample0(vec2)` and
    /// so on for each texture.
    pub fn glsl(&self) -> String {
        let ([float_vectors, int_vectors], Program { floats, ints, .. }) = (self.uniform_vectors(), self);
        let inputs = Vec::from_iter((0..INPUTS).map(|register| format!("float r{register}"))).join(", ");
        let mut text = format!(
            "uniform vec4 floats[{float_vectors}];
uniform ivec4 ints[{int_vectors}];
const int FLOATS = {floats}, INTS = {ints};
float float_at(int at) {{ return floats[at >> 2][at & 3]; }}
int int_at(int at) {{ return ints[at >> 2][at & 3]; }}
vec4 shade({inputs}) {{
vec4 sampled;
"
        );
        text.extend(self.registers.iter().enumerate().skip(INPUTS).map(|(register, kind)| match kind {
            SlotKind::Float => format!("float r{register} = 0.0;\n"),
            _ => format!("int r{register} = 0;\n"),
        }));
        let [red, green, blue, alpha] = self.result;
        format!("{text}{}return vec4(r{red}, r{green}, r{blue}, r{alpha});\n}}\n", self.block(&self.body))
    }

    fn block(&self, block: &[Statement]) -> String {
        block.iter().map(|statement| self.statement(statement) + "\n").collect()
    }

    fn statement(&self, statement: &Statement) -> String {
        match statement {
            Statement::Let(target, operation, operands) => {
                let fill = |text: String, at: usize| text.replace(&format!("${at}"), &format!("r{}", operands[at]));
                format!("r{target} = {};", (0..3).fold(OPERATIONS[operation.code()].1.into(), fill))
            }
            &Statement::Constant(target, bits) if self.registers[target] == SlotKind::Float => {
                // GLSL has no literal for infinity or NaN.
                let value = (f64::from_bits(bits) as f32).clamp(f32::MIN, f32::MAX);
                format!("r{target} = {:e};", if value.is_nan() { 0.0 } else { value })
            }
            &Statement::Constant(target, bits) => format!("r{target} = int({}u);", bits as u32),
            Statement::Assign(target, source) => format!("r{target} = r{source};"),
            Statement::Sample { first, texture, at: [u, v] } => {
                let channels = (0..4).map(|channel| format!(" r{} = sampled[{channel}];", first + channel));
                format!("sampled = sample{texture}(vec2(r{u}, r{v}));{}", String::from_iter(channels))
            }
            Statement::If(condition, then, otherwise) => {
                format!("if (r{condition} != 0) {{\n{}}} else {{\n{}}}", self.block(then), self.block(otherwise))
            }
            Statement::Loop(body) => format!("for (;;) {{\n{}}}", self.block(body)),
            Statement::Break => "break;".into(),
            Statement::Continue => "continue;".into(),
        }
    }
}
