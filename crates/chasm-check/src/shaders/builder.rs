//! Collects a shader's statements. It folds constants, and drops what the result does not need.

use ahash::AHashMap;
use chasm_shader::{INPUTS, MAX_DEPTH, MAX_REGISTERS, Operation, Program, Register, Statement};
use chasm_types::arithmetic::{Binary, Comparison};
use chasm_types::{Slot, SlotKind};

use super::outside::Reads;

pub struct Builder {
    kinds: Vec<SlotKind>,
    /// Constants and uniforms, which any later statement can use.
    preamble: Vec<Statement>,
    constants: AHashMap<(SlotKind, Slot), Register>,
    values: AHashMap<Register, Slot>,
    /// Those that are being filled, the innermost last.
    blocks: Vec<Vec<Statement>>,
}

impl Default for Builder {
    fn default() -> Self {
        let (constants, values) = Default::default();
        Builder {
            kinds: vec![SlotKind::Float; INPUTS],
            preamble: Vec::new(),
            constants,
            values,
            blocks: vec![Vec::new()],
        }
    }
}

impl Builder {
    pub fn register(&mut self, kind: SlotKind) -> Register {
        self.kinds.push(kind);
        self.kinds.len() - 1
    }

    pub fn kind(&self, register: Register) -> SlotKind {
        self.kinds[register]
    }

    pub fn constant(&mut self, kind: SlotKind, bits: Slot) -> Register {
        self.constants.get(&(kind, bits)).copied().unwrap_or_else(|| {
            let register = self.register(kind);
            self.preamble.push(Statement::Constant(register, bits));
            self.constants.insert((kind, bits), register);
            self.values.insert(register, bits);
            register
        })
    }

    pub fn int(&mut self, value: i64) -> Register {
        self.constant(SlotKind::Int, value as Slot)
    }

    pub fn float(&mut self, value: f64) -> Register {
        self.constant(SlotKind::Float, value.to_bits())
    }

    /// That of a constant.
    pub fn value(&self, register: Register) -> Option<Slot> {
        self.values.get(&register).copied()
    }

    /// A variable that is 0 when the shader begins.
    pub fn counter(&mut self) -> Register {
        let (zero, counter) = (self.int(0), self.register(SlotKind::Int));
        self.preamble.push(Statement::Assign(counter, zero));
        counter
    }

    pub fn uniform(&mut self, kind: SlotKind, position: usize) -> Register {
        let (position, register) = (self.int(position as i64), self.register(kind));
        let operation = if kind == SlotKind::Float { Operation::Float } else { Operation::Int };
        self.preamble.push(Statement::Let(register, operation, [position, 0, 0]));
        register
    }

    pub fn operate(&mut self, operation: Operation, given: &[Register]) -> Register {
        let kind = match operation {
            Operation::Unary(unary) => unary.result(),
            Operation::Binary(binary) => binary.result(),
            Operation::Select => self.kind(given[1]),
            Operation::Compare(_) | Operation::Int | Operation::IntElement => SlotKind::Int,
            Operation::Maths(_) | Operation::Float | Operation::FloatElement => SlotKind::Float,
        };
        let operands = std::array::from_fn(|at| given.get(at).copied().unwrap_or(0));
        if given.iter().all(|&operand| self.value(operand).is_some())
            && let Some(bits) = operation.apply(operands.map(|operand| self.value(operand).unwrap_or(0)))
        {
            return self.constant(kind, bits);
        }
        let target = self.register(kind);
        self.push(Statement::Let(target, operation, operands));
        target
    }

    pub fn binary(&mut self, binary: Binary, a: Register, b: Register) -> Register {
        self.operate(Operation::Binary(binary), &[a, b])
    }

    pub fn compare(&mut self, comparison: Comparison, a: Register, b: Register) -> Register {
        self.operate(Operation::Compare(comparison), &[a, b])
    }

    pub fn not(&mut self, condition: Register) -> Register {
        let zero = self.int(0);
        self.compare(Comparison::Equal, condition, zero)
    }

    /// A new variable that starts with this value.
    pub fn copy(&mut self, source: Register) -> Register {
        let target = self.register(self.kind(source));
        self.push(Statement::Assign(target, source));
        target
    }

    pub fn break_if(&mut self, condition: Register) {
        self.push(Statement::If(condition, vec![Statement::Break], Vec::new()));
    }

    pub fn push(&mut self, statement: Statement) {
        self.extend([statement]);
    }

    pub fn extend(&mut self, statements: impl IntoIterator<Item = Statement>) {
        self.blocks.last_mut().expect("the outermost is never ended").extend(statements);
    }

    pub fn begin_block(&mut self) {
        self.blocks.push(Vec::new());
    }

    pub fn end_block(&mut self) -> Vec<Statement> {
        self.blocks.pop().unwrap_or_default()
    }

    /// The limit that it is past, if any.
    pub fn excess(&self) -> Option<String> {
        if self.kinds.len() > MAX_REGISTERS {
            return Some(format!("with its calls written out, it has over {MAX_REGISTERS} operations"));
        }
        (depth(&self.blocks[0]) > MAX_DEPTH).then(|| format!("its branches and loops nest over {MAX_DEPTH} deep"))
    }

    pub fn finish(mut self, result: [Register; 4], reads: &Reads) -> Program {
        let mut body = std::mem::take(&mut self.preamble);
        body.extend(self.end_block());
        let mut is_needed = vec![false; self.kinds.len()];
        result.into_iter().for_each(|register| is_needed[register] = true);
        while mark(&body, &mut is_needed) {}
        sweep(&mut body, &is_needed);
        Program { registers: self.kinds, body, result, ..reads.counts() }
    }
}

fn depth(block: &[Statement]) -> usize {
    let within = |statement: &Statement| match statement {
        Statement::If(_, then, otherwise) => 1 + depth(then).max(depth(otherwise)),
        Statement::Loop(body) => 1 + depth(body),
        _ => 0,
    };
    block.iter().map(within).max().unwrap_or(0)
}

fn matters(statement: &Statement, is_needed: &[bool]) -> bool {
    match *statement {
        Statement::Let(target, ..) | Statement::Constant(target, _) | Statement::Assign(target, _) => is_needed[target],
        Statement::Sample { first, .. } => is_needed[first..first + 4].contains(&true),
        _ => true,
    }
}

/// Says whether it has found a register that was not known to be needed.
fn mark(block: &[Statement], is_needed: &mut [bool]) -> bool {
    let mut has_news = false;
    for statement in block.iter().rev() {
        let operands = match statement {
            _ if !matters(statement, is_needed) => continue,
            Statement::Let(_, _, operands) => &operands[..],
            Statement::Assign(_, source) => std::slice::from_ref(source),
            Statement::Sample { at, .. } => at,
            Statement::If(condition, then, otherwise) => {
                has_news |= mark(otherwise, is_needed) | mark(then, is_needed);
                std::slice::from_ref(condition)
            }
            Statement::Loop(body) => {
                has_news |= mark(body, is_needed);
                continue;
            }
            _ => continue,
        };
        operands.iter().for_each(|&operand| has_news |= !std::mem::replace(&mut is_needed[operand], true));
    }
    has_news
}

fn sweep(block: &mut Vec<Statement>, is_needed: &[bool]) {
    block.retain(|statement| matters(statement, is_needed));
    for statement in block {
        match statement {
            Statement::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(|one| sweep(one, is_needed)),
            Statement::Loop(body) => sweep(body, is_needed),
            _ => {}
        }
    }
}
