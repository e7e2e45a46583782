//! A function's instructions and locals.

use wasm_encoder::Instruction::{self, *};
use wasm_encoder::{BlockType, BranchHint, MemArg, MemArgTarget, ValType};

/// What an instruction can take. An int in an `i32` local is unsigned.
#[derive(Clone, Copy, PartialEq)]
pub enum Operand {
    Local(u32, ValType),
    Int(i64),
    Float(f64),
    /// The address of the module's buffer.
    Buffer,
}

impl Operand {
    /// The smallest that holds it.
    pub fn ty(self) -> ValType {
        match self {
            Operand::Local(_, ty) => ty,
            Operand::Int(value) if u32::try_from(value).is_err() => ValType::I64,
            Operand::Int(_) | Operand::Buffer => ValType::I32,
            Operand::Float(_) => ValType::F64,
        }
    }

    pub fn common_type(self, other: Operand) -> ValType {
        if self.ty() == other.ty() { self.ty() } else { ValType::I64 }
    }

    pub fn address_of<T>(pointer: *const T) -> Operand {
        Operand::Int(pointer.expose_provenance() as i64)
    }
}

/// An open block or loop, as the number of those around it.
#[derive(Clone, Copy, Default)]
pub struct Scope(u32);

/// Some numbers are only known once the whole module has been translated.
pub enum Step {
    Plain(Instruction<'static>),
    /// Of one of the module's own functions, which are numbered after its imports.
    Call(u32),
    TailCall(u32),
    Buffer,
    /// See [`Late::deepest`].
    Deepest,
    /// The next branch is seldom taken.
    Unlikely,
}

pub struct Late {
    pub imports: u32,
    pub buffer: usize,
    /// The depth up to which the engine's stack has room for recursion.
    pub deepest: usize,
}

#[derive(Default)]
pub struct Body {
    pub parameters: usize,
    /// The parameters come first.
    pub locals: Vec<ValType>,
    pub results: Vec<ValType>,
    /// The most values that one call passes or gets.
    pub widest_call: usize,
    steps: Vec<Step>,
    /// The locals that can be used again, by type.
    free: [Vec<u32>; 4],
    nesting: u32,
}

pub fn at(offset: usize) -> MemArg {
    MemArg { offset: offset as u64, align: 0, target: MemArgTarget::Memory(0), ordering: None }
}

impl Body {
    pub fn new(parameters: Vec<ValType>, results: Vec<ValType>) -> Body {
        Body { parameters: parameters.len(), locals: parameters, results, ..Body::default() }
    }

    pub fn parameter(&self, index: usize) -> Operand {
        Operand::Local(index as u32, self.locals[index])
    }

    pub fn step(&mut self, step: Step) {
        self.steps.push(step);
    }

    pub fn emit(&mut self, instructions: impl IntoIterator<Item = Instruction<'static>>) {
        self.steps.extend(instructions.into_iter().map(Step::Plain));
    }

    fn free_list(&mut self, ty: ValType) -> &mut Vec<u32> {
        &mut self.free[match ty {
            ValType::I32 => 0,
            ValType::I64 => 1,
            ValType::F64 => 2,
            _ => 3,
        }]
    }

    pub fn new_local(&mut self, ty: ValType) -> Operand {
        let index = self.free_list(ty).pop().unwrap_or_else(|| {
            self.locals.push(ty);
            self.locals.len() as u32 - 1
        });
        Operand::Local(index, ty)
    }

    pub fn free(&mut self, operand: Operand) {
        if let Operand::Local(index, ty) = operand {
            self.free_list(ty).push(index);
        }
    }

    /// Puts it on the stack as this type.
    pub fn push(&mut self, operand: Operand, ty: ValType) {
        match (operand, ty) {
            (Operand::Int(value), ValType::I32) => return self.emit([I32Const(value as i32)]),
            (Operand::Int(value), ValType::I64) => return self.emit([I64Const(value)]),
            (Operand::Int(bits), _) => return self.emit([F64Const(f64::from_bits(bits as u64).into())]),
            (Operand::Float(value), _) => self.emit([F64Const(value.into())]),
            (Operand::Buffer, _) => self.step(Step::Buffer),
            (Operand::Local(index, _), _) => match self.steps.last_mut() {
                Some(Step::Plain(last @ LocalSet(_))) if matches!(*last, LocalSet(set) if set == index) => {
                    *last = LocalTee(index)
                }
                _ => self.emit([LocalGet(index)]),
            },
        }
        self.emit(match (operand.ty(), ty) {
            (ValType::I32, ValType::I64) => Some(I64ExtendI32U),
            (ValType::I64, ValType::I32) => Some(I32WrapI64),
            (ValType::F64, ValType::I64) => Some(I64ReinterpretF64),
            (ValType::I64, ValType::F64) => Some(F64ReinterpretI64),
            _ => None,
        });
    }

    pub fn push_all(&mut self, operands: &[Operand], types: impl IntoIterator<Item = ValType>) {
        operands.iter().zip(types).for_each(|(&operand, ty)| self.push(operand, ty));
    }

    pub fn push_zeros(&mut self, types: impl IntoIterator<Item = ValType>) {
        types.into_iter().for_each(|ty| self.push(Operand::Int(0), ty));
    }

    /// As an `i32` that is not 0 if the condition is as wanted.
    pub fn push_condition(&mut self, condition: Operand, wanted: bool) {
        self.push(condition, condition.ty());
        match (condition.ty(), wanted) {
            (ValType::I32, true) => {}
            (ValType::I32, false) => self.emit([I32Eqz]),
            (_, true) => self.emit([I64Const(0), I64Ne]),
            (_, false) => self.emit([I64Eqz]),
        }
    }

    /// Takes the top of the stack.
    pub fn set(&mut self, local: Operand) {
        let Operand::Local(index, _) = local else { unreachable!("only a local is assigned") };
        self.emit([LocalSet(index)]);
    }

    pub fn assign(&mut self, local: Operand, value: Operand) {
        self.push(value, local.ty());
        self.set(local);
    }

    /// Takes an address from the stack.
    pub fn load_slot(&mut self, ty: ValType, offset: usize) {
        self.emit([match ty {
            ValType::I32 => I32Load(at(offset)),
            ValType::I64 => I64Load(at(offset)),
            _ => F64Load(at(offset)),
        }]);
    }

    pub fn store_slot(&mut self, base: Operand, offset: usize, value: Operand) {
        let (ty, store): (_, fn(_) -> _) =
            if value.ty() == ValType::F64 { (ValType::F64, F64Store) } else { (ValType::I64, I64Store) };
        self.push_all(&[base, value], [ValType::I32, ty]);
        self.emit([store(at(offset))]);
    }

    /// `opening` is `Block`, `Loop` or `If`.
    pub fn open(&mut self, opening: fn(BlockType) -> Instruction<'static>) -> Scope {
        self.emit([opening(BlockType::Empty)]);
        self.nesting += 1;
        Scope(self.nesting - 1)
    }

    pub fn open_unlikely_if(&mut self) {
        self.step(Step::Unlikely);
        self.open(If);
    }

    pub fn close(&mut self) {
        self.emit([End]);
        self.nesting -= 1;
    }

    /// What a branch from here calls the scope.
    pub fn label(&self, scope: Scope) -> u32 {
        self.nesting - 1 - scope.0
    }

    /// Takes an index from the stack. The last scope is for all indices past the others.
    pub fn branch_by_table(&mut self, scopes: &[Scope]) {
        let mut labels: Vec<u32> = scopes.iter().map(|&scope| self.label(scope)).collect();
        let default = labels.pop().expect("a table has a default");
        self.emit([BrTable(labels.into(), default)]);
    }

    pub fn encode(&self, late: &Late) -> (wasm_encoder::Function, Vec<BranchHint>) {
        let locals = self.locals[self.parameters..].iter().copied();
        let (mut function, mut hints) = (wasm_encoder::Function::new_with_locals_types(locals), Vec::new());
        for step in &self.steps {
            match step {
                Step::Plain(instruction) => _ = function.instruction(instruction),
                Step::Call(index) => _ = function.instructions().call(late.imports + index),
                Step::TailCall(index) => _ = function.instructions().return_call(late.imports + index),
                Step::Buffer => _ = function.instructions().i32_const(late.buffer as i32),
                Step::Deepest => _ = function.instructions().i64_const(late.deepest as i64),
                Step::Unlikely => {
                    hints.push(BranchHint { branch_func_offset: function.byte_len() as u32, branch_hint_value: 0 })
                }
            }
        }
        function.instructions().end();
        (function, hints)
    }
}
