//! IR to instructions: choose them, give their values registers, and put the blocks in a row.

mod arithmetic;
mod choose;
mod elements;
mod fusion;
mod layout;
mod registers;
mod select;

use chasm_ir::entries::Entry;
use chasm_ir::flow::Flow;
use chasm_ir::{BlockId, Function, Program, SiteId};
use chasm_runtime::Builtin;
use smallvec::SmallVec;

use crate::code::operands::{Constant, Global, Operand, Register};
use crate::code::{Condition, Instruction, for_each_operand};
use crate::machine::function_frame;

/// An instruction, and where in the source it can fault.
pub type Located = (Box<dyn Instruction>, Option<SiteId>);

#[derive(Default)]
pub struct Compiled {
    pub name: String,
    pub registers: u32,
    /// Empty if the function is never called.
    pub instructions: Vec<Located>,
}

/// A block of instructions. Until registers are assigned, each value has one of its own.
#[derive(Default)]
struct Block {
    parameters: SmallVec<[u32; 4]>,
    body: Vec<Located>,
    exit: Exit,
    edges: SmallVec<[Edge; 2]>,
    /// Its body has been moved to the finished function.
    is_taken: bool,
}

#[derive(Default)]
enum Exit {
    /// The body's last instruction leaves the function.
    #[default]
    Leave,
    Jump,
    Branch(Box<dyn Condition>),
    /// Its targets are indices of edges.
    Switch(Box<dyn Instruction>),
}

struct Edge {
    target: BlockId,
    arguments: SmallVec<[Argument; 4]>,
}

#[derive(Clone, Copy)]
pub enum Argument {
    Register(Register),
    Constant(Constant),
    Object(Global),
}

/// `entries` are the function's own, and `first_entry` is the number of the first among the program's.
pub fn compile(
    function: &Function,
    program: &Program,
    builtins: &[&'static Builtin],
    entries: &[Entry],
    first_entry: usize,
) -> Compiled {
    let name = function.name.to_string();
    if function.blocks.is_empty() {
        return Compiled { name, registers: 0, instructions: Vec::new() };
    }
    let flow = Flow::new(function);
    let order = flow.layout();
    let (mut blocks, values) = select::select(function, &flow, program, builtins, entries, first_entry);
    let registers = registers::assign(&mut blocks, values, &order, &flow);
    // One more, for breaking cycles of moves.
    let mut instructions = layout::lay_out(blocks, &order, registers);
    for (instruction, _) in &mut instructions {
        for_each_operand(&mut **instruction, |operand| {
            if let Operand::Frame(distance) = operand {
                *distance = function_frame(registers + 1) as u32;
            }
        });
    }
    Compiled { name, registers: registers + 1, instructions }
}
