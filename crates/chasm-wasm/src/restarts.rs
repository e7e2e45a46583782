//! An engine starts each function with quickly made code, and only later *calls* get the optimised one. A long loop in
//! a function that runs once would never have it. So at turns 1, 2, 4, 8 and so on, such a loop puts its values in the
//! buffer and calls its own function anew, which goes straight back to the loop.

use chasm_ir::entries::{self, Entry};
use chasm_translate::Target;
use chasm_types::Slot;
use wasm_encoder::Instruction::*;
use wasm_encoder::ValType;

use crate::body::{Operand, Scope, Step};
use crate::translator::Translator;

/// The global that says which of a function's loops to go back to, from 1. Each loop's count of turns comes after it.
const WANTED: u32 = 0;
/// In instructions. A loop costs only the search for its values, so there can be many.
const SEARCHED: usize = 1 << 20;

pub struct Restart {
    pub entry: Entry,
    turns: u32,
    /// Ends where the values are taken up again.
    pub scope: Scope,
}

impl Translator<'_, '_> {
    pub fn restarts(&mut self) -> Vec<Restart> {
        let mut budget = if self.unit.plan.long_running.contains(&self.id) { SEARCHED } else { 0 };
        let restart = |entry| {
            self.unit.restarts += 1;
            Restart { entry, turns: WANTED + self.unit.restarts, scope: Scope::default() }
        };
        entries::at_outermost_loops(self.id, self.source.function, &mut budget).into_iter().map(restart).collect()
    }

    /// At the start of the function.
    pub fn go_to_restart(&mut self, restarts: &[Restart]) {
        if !restarts.is_empty() {
            let start = self.body.open(Block);
            let scopes: Vec<Scope> = [start].into_iter().chain(restarts.iter().map(|restart| restart.scope)).collect();
            self.body.emit([GlobalGet(WANTED), I32Const(0), GlobalSet(WANTED)]);
            self.body.branch_by_table(&scopes);
            self.body.close();
        }
    }

    /// Just before the loop.
    pub fn take_up_again(&mut self, restart: &Restart) {
        self.body.emit([Br(self.body.label(self.forward[restart.entry.block.index()]))]);
        self.body.close();
        for (index, home) in self.kept_in_locals(restart).into_iter().enumerate() {
            self.body.push(Operand::Buffer, ValType::I32);
            self.body.load_slot(home.ty(), index * size_of::<Slot>());
            self.body.set(home);
        }
    }

    /// At the top of the loop, which is the function's restart with this index.
    pub fn restart_now_and_then(&mut self, restart: &Restart, index: usize) {
        let turns = || GlobalGet(restart.turns);
        self.body.emit([turns(), turns(), I32Const(1), I32Add, GlobalSet(restart.turns), turns(), I32And, I32Eqz]);
        self.body.open_unlikely_if();
        self.stage(&self.kept_in_locals(restart), 0);
        self.body.emit([I32Const(index as i32 + 1), GlobalSet(WANTED), LocalGet(0)]);
        let unused = self.body.locals[1..self.body.parameters].to_vec();
        self.body.push_zeros(unused);
        self.body.step(Step::TailCall(self.unit.own_index(self.id)));
        self.body.close();
    }

    fn kept_in_locals(&self, restart: &Restart) -> Vec<Operand> {
        let homes = restart.entry.values.iter().filter_map(|value| self.homes.of[value.index()]);
        homes.filter(|home| matches!(home, Operand::Local(..))).collect()
    }
}
