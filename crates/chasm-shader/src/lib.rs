//! A shader as a small program over numbered registers, which the checker makes from a Chasm function. It becomes GLSL
//! for a GPU, and is interpreted without one. Knows nothing of syntax, of textures or of any window.

mod encoding;
mod glsl;
mod interpreter;
mod operations;

use chasm_types::SlotKind;
pub use interpreter::{Interpreter, LANES};
pub use operations::{Maths, Operation};

/// The floats of a `Pixel`, which are the first registers: its colour, `u`, `v`, `x`, `y`, the size of a texel and its tint.
pub const INPUTS: usize = 14;

/// With the host's own, these fit the 224 vectors of uniforms that WebGL 2 promises.
pub const MAX_FLOATS: usize = 512;
pub const MAX_INTS: usize = 256;

/// Besides the one that is being drawn.
pub const MAX_TEXTURES: usize = 7;

pub const MAX_REGISTERS: usize = 20_000;

/// How deep branches and loops may nest.
pub const MAX_DEPTH: usize = 60;

pub type Register = usize;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// Ints also hold bools, atoms and tags.
    pub registers: Vec<SlotKind>,
    pub body: Vec<Statement>,
    /// Red, green, blue and alpha, not premultiplied.
    pub result: [Register; 4],
    /// How many single floats and ints it is given. The elements of its arrays follow them.
    pub floats: usize,
    pub ints: usize,
    pub has_arrays: bool,
    pub textures: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    /// The only statement that writes this register. Operands that the operation does not take are 0.
    Let(Register, Operation, [Register; 3]),
    Constant(Register, u64),
    /// Gives a variable the value of another register.
    Assign(Register, Register),
    /// Fills four registers from this one on with the colour at `u` and `v`. Texture 0 is the one being drawn.
    Sample {
        first: Register,
        texture: usize,
        at: [Register; 2],
    },
    If(Register, Vec<Statement>, Vec<Statement>),
    /// Repeats until a `Break`.
    Loop(Vec<Statement>),
    Break,
    Continue,
}

/// The values that a program reads from outside.
#[derive(Debug, Default, PartialEq)]
pub struct Uniforms {
    pub floats: Vec<f64>,
    pub ints: Vec<i64>,
}
