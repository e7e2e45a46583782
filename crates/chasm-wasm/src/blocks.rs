//! The IR's jumps as nested blocks and loops. The flow is reducible and each loop's blocks lie together, so a loop opens
//! one block for each of its members, which ends where that member starts.

use chasm_ir::{BlockId, Edge, Exit, ExitKind};
use chasm_translate::{Target, Test, Trap};
use wasm_encoder::Instruction::*;
use wasm_encoder::ValType;

use crate::body::{Operand, Scope};
use crate::translator::{Translator, value_type};

impl Translator<'_, '_> {
    pub fn blocks(&mut self, layout: &[BlockId]) {
        let (function, flow, members) = (self.source.function, self.flow, self.flow.loop_members());
        let (mut open_loops, mut restarts) = (Vec::new(), self.restarts());
        for (position, &id) in layout.iter().enumerate() {
            while open_loops.pop_if(|header| !flow.is_inside(id, *header)).is_some() {
                self.body.close();
            }
            let restart = restarts.iter().position(|restart| restart.entry.block == id);
            if let Some(restart) = restart {
                self.take_up_again(&restarts[restart]);
            }
            if position > 0 {
                self.body.close();
            }
            if flow.is_header(id) {
                self.backward[id.index()] = self.body.open(Loop);
                open_loops.push(id);
            }
            if let Some(restart) = restart {
                self.restart_now_and_then(&restarts[restart], restart);
            }
            for &member in members[id.index()].iter().rev() {
                self.forward[member.index()] = self.body.open(Block);
                let restart = restarts.iter_mut().find(|restart| restart.entry.block == member);
                restart.into_iter().for_each(|restart| restart.scope = self.body.open(Block));
            }
            if position == 0 {
                self.go_to_restart(&restarts);
            }
            let block = &function.blocks[id.index()];
            for instruction in &block.body {
                self.site = instruction.site;
                chasm_translate::instruction(self, instruction);
                self.homes.advance(&mut self.body);
            }
            self.exit(id, &block.exit, layout.get(position + 1).copied());
            self.homes.advance(&mut self.body);
        }
        open_loops.iter().for_each(|_| self.body.close());
        self.body.emit([Unreachable]);
    }

    /// The code goes on into `next` by itself.
    fn exit(&mut self, from: BlockId, exit: &Exit, next: Option<BlockId>) {
        let arguments = chasm_translate::values(self, &exit.arguments);
        match (exit.kind, &exit.edges[..]) {
            (ExitKind::Jump, [edge]) => self.follow(from, edge, next),
            (ExitKind::Branch, [first, second]) => {
                let is_first_next = Some(first.target) == next;
                let (taken, other) = if is_first_next { (second, first) } else { (first, second) };
                self.body.push_condition(arguments[0], !is_first_next);
                if taken.arguments.is_empty() {
                    self.body.emit([BrIf(self.body.label(self.scope(from, taken)))]);
                } else {
                    self.body.open(If);
                    self.follow(from, taken, None);
                    self.body.close();
                }
                self.follow(from, other, next);
            }
            (ExitKind::Switch(first), edges) => self.switch(from, arguments[0], first, edges),
            (ExitKind::Return, _) => {
                let types = self.body.results.clone();
                self.body.push_all(&[&[Operand::Int(0)], &arguments[..]].concat(), types);
                self.body.emit([Return]);
            }
            _ => self.fault(Trap::Unreachable, &[]),
        }
    }

    fn scope(&self, from: BlockId, edge: &Edge) -> Scope {
        (if edge.target <= from { &self.backward } else { &self.forward })[edge.target.index()]
    }

    fn follow(&mut self, from: BlockId, edge: &Edge, next: Option<BlockId>) {
        let function = self.source.function;
        let (parameters, arguments) =
            (&function.blocks[edge.target.index()].parameters, chasm_translate::values(self, &edge.arguments));
        let home = |parameter: &chasm_ir::Value| {
            let ty = value_type(function.kind(*parameter));
            *self.homes.of[parameter.index()].get_or_insert_with(|| self.body.new_local(ty))
        };
        let moves: Vec<_> = parameters.iter().map(home).zip(arguments).filter(|(home, value)| home != value).collect();
        // Through the stack, since one may read what another assigns.
        moves.iter().for_each(|&(home, value)| self.body.push(value, home.ty()));
        moves.iter().rev().for_each(|&(home, _)| self.body.set(home));
        if Some(edge.target) != next {
            self.body.emit([Br(self.body.label(self.scope(from, edge)))]);
        }
    }

    fn switch(&mut self, from: BlockId, value: Operand, first: i64, edges: &[Edge]) {
        let (index, last) = (self.plus(value, first.wrapping_neg()), self.int(edges.len() as i64 - 1));
        let is_listed = self.test(Test::Below, index, last);
        let index = self.select(is_listed, index, last);
        let scope =
            |edge: &Edge| if edge.arguments.is_empty() { self.scope(from, edge) } else { self.body.open(Block) };
        let scopes: Vec<Scope> = edges.iter().map(scope).collect();
        self.body.push(index, ValType::I32);
        self.body.branch_by_table(&scopes);
        for edge in edges.iter().rev().filter(|edge| !edge.arguments.is_empty()) {
            self.body.close();
            self.follow(from, edge, None);
        }
    }
}
