//! Runs a program on a row of pixels at once, as a GPU does: each statement is done for all of them, and a mask says
//! which have taken the branch that it is in. The arithmetic is the language's own, in 64 bits.

use chasm_types::Slot;
use chasm_types::arithmetic::Binary;

use crate::{INPUTS, Operation, Program, Register, Statement, Uniforms};

/// The most pixels in one run.
pub const LANES: usize = Lanes::BITS as usize;

/// A bit for each pixel.
type Lanes = u64;

/// Gives a texture's colour at a point, not premultiplied.
type Sampler<'a> = &'a dyn Fn(usize, [f64; 2]) -> [f64; 4];

pub struct Interpreter<'a> {
    program: &'a Program,
    uniforms: &'a Uniforms,
    sample: Sampler<'a>,
    registers: Vec<[Slot; LANES]>,
    count: usize,
}

/// The pixels that have left this turn of the innermost loop.
#[derive(Default)]
struct Left {
    broken: Lanes,
    continued: Lanes,
}

impl<'a> Interpreter<'a> {
    pub fn new(program: &'a Program, uniforms: &'a Uniforms, sample: Sampler<'a>) -> Self {
        Interpreter { program, uniforms, sample, registers: vec![[0; LANES]; program.registers.len()], count: 0 }
    }

    /// Takes 1 to [`LANES`] pixels, and gives their colours.
    pub fn run(&mut self, pixels: impl Iterator<Item = [f64; INPUTS]>) -> impl Iterator<Item = [f64; 4]> {
        self.count = 0;
        for inputs in pixels {
            self.registers.iter_mut().zip(inputs).for_each(|(register, input)| register[self.count] = input.to_bits());
            self.count += 1;
        }
        self.block(&self.program.body, Lanes::MAX >> (LANES - self.count), &mut Left::default());
        (0..self.count).map(|lane| self.program.result.map(|register| f64::from_bits(self.registers[register][lane])))
    }

    /// Gives the pixels that reach its end.
    fn block(&mut self, block: &[Statement], mut active: Lanes, left: &mut Left) -> Lanes {
        for statement in block {
            if active == 0 {
                break;
            }
            match *statement {
                Statement::Let(target, operation, operands) => self.operate(target, operation, operands),
                Statement::Constant(target, bits) => self.registers[target][..self.count].fill(bits),
                Statement::Assign(target, source) => {
                    each(active).for_each(|lane| self.registers[target][lane] = self.registers[source][lane]);
                }
                Statement::Sample { first, texture, at } => {
                    for lane in each(active) {
                        let color = (self.sample)(texture, at.map(|one| f64::from_bits(self.registers[one][lane])));
                        self.registers[first..].iter_mut().zip(color).for_each(|(to, from)| to[lane] = from.to_bits());
                    }
                }
                Statement::If(condition, ref then, ref otherwise) => {
                    let holds = each(active).filter(|&lane| self.registers[condition][lane] != 0);
                    let holds = holds.fold(0, |lanes, lane| lanes | 1 << lane);
                    active = self.block(then, holds, left) | self.block(otherwise, active & !holds, left);
                }
                Statement::Loop(ref body) => {
                    let (mut looping, mut left) = (active, Left::default());
                    while looping != 0 {
                        looping = self.block(body, looping, &mut left) | std::mem::take(&mut left.continued);
                    }
                    active = left.broken;
                }
                Statement::Break => left.broken |= std::mem::take(&mut active),
                Statement::Continue => left.continued |= std::mem::take(&mut active),
            }
        }
        active
    }

    /// For every pixel, since one that is not active never reads the result.
    fn operate(&mut self, target: Register, operation: Operation, operands: [Register; 3]) {
        let (Uniforms { floats, ints }, program) = (self.uniforms, self.program);
        let float = |first: usize, at: Slot| floats.get(first.wrapping_add(at as usize)).map_or(0, |one| one.to_bits());
        let int = |first: usize, at: Slot| ints.get(first.wrapping_add(at as usize)).map_or(0, |&one| one as Slot);
        let mut results = [0; LANES];
        let [a, b, c] = operands.map(|register| &self.registers[register][..self.count]);
        // Each arm has a loop of its own, which for the commonest operations is vectorised.
        macro_rules! fill {
            ($result:expr) => {
                (0..self.count.min(LANES)).for_each(|lane| results[lane] = $result([a[lane], b[lane], c[lane]]))
            };
        }
        let binary = |binary: Binary, [a, b, _]: [Slot; 3]| binary.apply(a, b).unwrap_or(0);
        match operation {
            Operation::Binary(Binary::FloatAdd) => fill!(|slots| binary(Binary::FloatAdd, slots)),
            Operation::Binary(Binary::FloatSubtract) => fill!(|slots| binary(Binary::FloatSubtract, slots)),
            Operation::Binary(Binary::FloatMultiply) => fill!(|slots| binary(Binary::FloatMultiply, slots)),
            Operation::Float => fill!(|[at, ..]: [Slot; 3]| float(0, at)),
            Operation::Int => fill!(|[at, ..]: [Slot; 3]| int(0, at)),
            Operation::FloatElement => fill!(|[at, ..]: [Slot; 3]| float(program.floats, at)),
            Operation::IntElement => fill!(|[at, ..]: [Slot; 3]| int(program.ints, at)),
            _ => fill!(|slots| operation.apply(slots).unwrap_or(0)),
        }
        self.registers[target] = results;
    }
}

fn each(mut lanes: Lanes) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}
