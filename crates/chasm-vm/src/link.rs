//! Lays the functions out as one run of words, and shows them as text.

use std::fmt::Write;
use std::sync::Arc;

use chasm_ir::{FunctionId, SiteId};

use crate::code::operands::Operand;
use crate::code::steps::Finish;
use crate::code::{Instruction, for_each_operand};
use crate::compile::Compiled;
use crate::handover::Handover;
use crate::inspection::LinkedWitness;
use crate::machine::{Word, function_frame};
use crate::verify::verify;

/// A program that is ready to run. It holds no address in any heap, so it can serve several runtimes.
pub struct Code {
    words: Vec<Word>,
    /// The words borrow these instructions' lists.
    functions: Vec<Compiled>,
    entries: Vec<usize>,
    /// Where each instruction that can fault starts, in order.
    sites: Vec<(usize, SiteId)>,
    pub(crate) witnesses: Vec<LinkedWitness>,
    pub(crate) largest_frame: usize,
    pub(crate) scratch_slots: usize,
    pub handover: Arc<Handover>,
}

impl Code {
    pub(crate) fn link(
        mut functions: Vec<Compiled>,
        globals: usize,
        native_entries: usize,
        visited_sites: usize,
    ) -> Code {
        let scratch_slots = verify(&mut functions, globals);
        let mut words = Vec::new();
        Finish {}.encode(&mut words);
        let starts = |function: &Compiled, first: usize| -> Vec<usize> {
            let ends = function.instructions.iter().scan(first, |end, instruction| {
                *end += instruction.0.words();
                Some(*end)
            });
            [first].into_iter().chain(ends).collect()
        };
        let mut entries = vec![words.len()];
        for function in &functions {
            entries.push(
                entries[entries.len() - 1]
                    + function.instructions.iter().map(|instruction| instruction.0.words()).sum::<usize>(),
            );
        }
        words.reserve_exact(entries[functions.len()]);
        let (mut sites, mut witnesses) = (Vec::<(usize, SiteId)>::new(), Vec::<LinkedWitness>::new());
        for function in &mut functions {
            let starts = starts(function, words.len());
            for ((instruction, site), &end) in function.instructions.iter_mut().zip(&starts[1..]) {
                if !cfg!(target_family = "wasm") && instruction.words() == 0 {
                    let after = witnesses.last().map_or(0, |earlier| earlier.to);
                    let own = sites.iter().rev().take_while(|it| it.0 >= after && Some(it.1) == *site);
                    witnesses.push(LinkedWitness::new(&mut **instruction, own.last().map_or(end, |it| it.0), end));
                    continue;
                }
                let distance = |to: usize| {
                    i32::try_from((to as isize - end as isize) * size_of::<Word>() as isize)
                        .expect("code is under 2 GB")
                };
                for_each_operand(&mut **instruction, |operand| match operand {
                    Operand::Target(target) => *target = distance(starts[*target as usize]),
                    Operand::Callee(callee) => *callee = distance(entries[*callee as usize]),
                    _ => {}
                });
                sites.extend(site.map(|site| (words.len(), site)));
                instruction.encode(&mut words);
            }
        }
        let largest_frame = function_frame(functions.iter().map(|function| function.registers).max().unwrap_or(0));
        let cells = (0..native_entries).map(|_| Default::default()).collect();
        let armed = (0..visited_sites).map(|_| false.into()).collect();
        let handover =
            Arc::new(Handover { entries: cells, last_missed: u32::MAX.into(), is_retired: false.into(), armed });
        Code { words, functions, entries, sites, witnesses, largest_frame, scratch_slots, handover }
    }

    #[inline]
    pub(crate) fn entry(&self, function: FunctionId) -> *const Word {
        assert!(!self.functions[function.index()].instructions.is_empty(), "only entry points can be called");
        self.words.as_ptr().wrapping_add(self.entries[function.index()])
    }

    #[inline]
    pub(crate) fn finish(&self) -> *const Word {
        self.words.as_ptr()
    }

    pub(crate) fn offset_of(&self, word: *const Word) -> usize {
        (word.addr() - self.words.as_ptr().addr()) / size_of::<Word>()
    }

    /// The site of the instruction that this word is in, or of the nearest one before it in the function.
    pub(crate) fn site_at(&self, word: *const Word) -> Option<SiteId> {
        let offset = self.offset_of(word);
        let entry = *self.entries[..self.entries.partition_point(|&entry| entry <= offset)].last()?;
        let site = self.sites[..self.sites.partition_point(|site| site.0 <= offset)].last()?;
        (site.0 >= entry).then_some(site.1)
    }

    /// One line for each instruction, starting with its position in words.
    pub fn disassemble(&self, is_shown: impl Fn(FunctionId) -> bool) -> String {
        let mut text = String::new();
        for (index, (function, &entry)) in self.functions.iter().zip(&self.entries).enumerate() {
            if function.instructions.is_empty() || !is_shown(FunctionId::new(index)) {
                continue;
            }
            _ = writeln!(text, "{}: {} registers", function.name, function.registers);
            let mut end = entry;
            for (instruction, _) in function.instructions.iter().filter(|instruction| instruction.0.words() > 0) {
                _ = write!(text, "{end:6}  ");
                end += instruction.words();
                for_each_operand(&mut *instruction.duplicate(), |operand| self.show(operand, end, &mut text));
                text.push('\n');
            }
            text.push('\n');
        }
        text
    }

    fn show(&self, operand: Operand, end: usize, text: &mut String) {
        let destination = |distance: i32| end.wrapping_add_signed(distance as isize / size_of::<Word>() as isize);
        let shown = match operand {
            Operand::Close if text.ends_with('(') => return text.truncate(text.len() - 1),
            Operand::Close => return text.push(')'),
            Operand::Frame(_) | Operand::Scratch(_) => return,
            Operand::Open(name) => format!("{name}("),
            Operand::Read(register) | Operand::Write(register) => format!("r{register}"),
            Operand::Target(distance) => format!("to {}", destination(*distance)),
            Operand::Callee(distance) => {
                self.functions[self.entries.partition_point(|&entry| entry <= destination(*distance)) - 1].name.clone()
            }
            Operand::Global(global) => format!("g{global}"),
            // Slots have no tag, but ints this large are rare and floats this small are.
            Operand::Constant(bits) if (bits as i64).unsigned_abs() >> 52 == 0 => (bits as i64).to_string(),
            Operand::Constant(bits) => format!("{:?}", f64::from_bits(bits)),
            Operand::Detail(detail) => format!("{detail:?}"),
        };
        if !text.ends_with(['(', ' ']) {
            text.push_str(", ");
        }
        text.push_str(&shown);
    }
}
