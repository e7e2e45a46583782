//! A program as the bytes of a string constant, which is how it travels from the compiler to the canvas.

use chasm_types::SlotKind;

use crate::operations::OPERATIONS;
use crate::{INPUTS, MAX_DEPTH, MAX_FLOATS, MAX_INTS, MAX_TEXTURES, Program, Register, Statement};

const END: usize = 0;
const LET: usize = 1;
const CONSTANT: usize = 2;
const ASSIGN: usize = 3;
const SAMPLE: usize = 4;
const IF: usize = 5;
const LOOP: usize = 6;
const BREAK: usize = 7;
const CONTINUE: usize = 8;

impl Program {
    pub fn encode(&self) -> Vec<u8> {
        let mut words = vec![self.floats, self.ints, self.has_arrays.into(), self.textures, self.registers.len()];
        words.extend(self.registers.iter().map(|&kind| usize::from(kind == SlotKind::Float)));
        words.extend(self.result);
        encode_block(&self.body, &mut words);
        words.into_iter().flat_map(|word| (word as u16).to_le_bytes()).collect()
    }

    /// `None` unless the bytes are a program whose every register and texture exists.
    pub fn decode(bytes: &[u8]) -> Option<Program> {
        let mut reader = Reader { words: bytes.as_chunks().0.iter(), registers: 0, textures: 0 };
        let (floats, ints) = (reader.below(MAX_FLOATS + 1)?, reader.below(MAX_INTS + 1)?);
        let has_arrays = reader.word()? != 0;
        reader.textures = reader.below(MAX_TEXTURES + 1)?;
        reader.registers = reader.word().filter(|&count| count >= INPUTS)?;
        let kinds = (0..reader.registers).map(|_| Some([SlotKind::Int, SlotKind::Float][reader.below(2)?]));
        let registers = kinds.collect::<Option<_>>()?;
        let (result, body) = (reader.registers()?, reader.block(0)?);
        Some(Program { registers, body, result, floats, ints, has_arrays, textures: reader.textures })
    }
}

fn encode_block(block: &[Statement], words: &mut Vec<usize>) {
    for statement in block {
        match statement {
            &Statement::Let(target, operation, [a, b, c]) => words.extend([LET, target, operation.code(), a, b, c]),
            &Statement::Constant(target, bits) => {
                words.extend([CONSTANT, target]);
                words.extend([48, 32, 16, 0].map(|shift| usize::from((bits >> shift) as u16)));
            }
            &Statement::Assign(target, source) => words.extend([ASSIGN, target, source]),
            &Statement::Sample { first, texture, at: [u, v] } => words.extend([SAMPLE, first, texture, u, v]),
            Statement::If(condition, then, otherwise) => {
                words.extend([IF, *condition]);
                encode_block(then, words);
                encode_block(otherwise, words);
            }
            Statement::Loop(body) => {
                words.push(LOOP);
                encode_block(body, words);
            }
            Statement::Break => words.push(BREAK),
            Statement::Continue => words.push(CONTINUE),
        }
    }
    words.push(END);
}

struct Reader<'a> {
    words: std::slice::Iter<'a, [u8; 2]>,
    registers: usize,
    textures: usize,
}

impl Reader<'_> {
    fn word(&mut self) -> Option<usize> {
        self.words.next().map(|&bytes| u16::from_le_bytes(bytes).into())
    }

    fn below(&mut self, limit: usize) -> Option<usize> {
        self.word().filter(|&word| word < limit)
    }

    fn register(&mut self) -> Option<Register> {
        self.below(self.registers)
    }

    fn registers<const COUNT: usize>(&mut self) -> Option<[Register; COUNT]> {
        (0..COUNT).map(|_| self.register()).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    fn block(&mut self, depth: usize) -> Option<Vec<Statement>> {
        let mut block = Vec::new();
        loop {
            block.push(match self.word().filter(|_| depth <= MAX_DEPTH)? {
                END => return Some(block),
                LET => Statement::Let(self.register()?, OPERATIONS.get(self.word()?)?.0, self.registers()?),
                CONSTANT => {
                    let target = self.register()?;
                    Statement::Constant(target, (0..4).try_fold(0, |bits, _| Some(bits << 16 | self.word()? as u64))?)
                }
                ASSIGN => Statement::Assign(self.register()?, self.register()?),
                SAMPLE => Statement::Sample {
                    first: self.below(self.registers - 3)?,
                    texture: self.below(self.textures + 1)?,
                    at: self.registers()?,
                },
                IF => Statement::If(self.register()?, self.block(depth + 1)?, self.block(depth + 1)?),
                LOOP => Statement::Loop(self.block(depth + 1)?),
                BREAK => Statement::Break,
                CONTINUE => Statement::Continue,
                _ => return None,
            });
        }
    }
}
