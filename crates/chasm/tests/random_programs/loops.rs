//! Every form of loop, each with a bound on its turns.

use crate::generator::{Capture, Generator, Variable};
use crate::literals::int_text;
use crate::twins::either;
use crate::types::{LONGEST_LIST, Type};

/// On both sides of the longest loop that is unrolled.
const TURNS: [usize; 10] = [0, 1, 2, 2, 3, 3, 4, 5, 8, 9];
/// A loop is written only if the function can afford this many more steps.
const TYPICAL_LOOP_STEPS: usize = 200;

impl Generator {
    pub fn any_loop(&mut self) -> Option<String> {
        if !self.can_afford(TYPICAL_LOOP_STEPS) {
            return None;
        }
        self.scoped(|this| match this.below(12) {
            0..3 => Some(this.range_loop()),
            3 => Some(this.while_loop()),
            4..6 => Some(this.while_loop_counting_last()),
            6 => Some(this.stepping_loop()),
            _ => this.container_loop(),
        })
    }

    fn loop_body(&mut self, turns: usize, write: impl FnOnce(&mut Self) -> String) -> String {
        self.body.loops.push(turns.max(1));
        let outer_counts_last = std::mem::take(&mut self.body.counts_last);
        let body = write(self);
        self.body.counts_last = outer_counts_last;
        self.body.loops.pop();
        body
    }

    fn range_loop(&mut self) -> String {
        let turns = self.pick(&TURNS);
        let range = match self.below(5) {
            0 => format!("{}..{} % {}", self.below(2), self.int(1), turns + 1),
            1 => format!("{} % 3..{turns}", self.int(1)),
            2 => {
                let start = self.int_value();
                format!("{}..{}", int_text(start), int_text(start.saturating_add(turns as i64)))
            }
            _ => format!("0..{turns}"),
        };
        let counter = self.declare("turn", &Type::Int);
        let boxes = self.boxes(std::slice::from_ref(&counter));
        format!("for {counter} in {range} do{boxes}\n{}\nend", self.loop_body(turns, Self::block))
    }

    /// The twin is told how many turns that makes.
    fn stepping_loop(&mut self) -> String {
        let (start, step) = (self.int_value(), self.pick(&[-1, -1, -2, -3, 1, 2, 5, 1 << 62, i64::MIN]));
        let distance = i128::from(step) * self.pick(&TURNS) as i128 + i128::from(self.random.i64(-1..2));
        let end = (i128::from(start) + distance).clamp(i64::MIN.into(), i64::MAX.into());
        let is_before_end = |turn: &usize| {
            (end - i128::from(start) - *turn as i128 * i128::from(step)).signum() == step.signum().into()
        };
        let turns = (0..).take_while(is_before_end).count();
        let [start, end, step] = [start, end as i64, step]
            .map(|value| if self.chance(30) { self.keep(&int_text(value), &Type::Int) } else { int_text(value) });
        let counter = self.declare("turn", &Type::Int);
        let counted = format!("0..{turns} do\n{counter} = {start} + {counter} * {step}");
        let header =
            either(format!("{start}..{end} by {step} do"), counted) + &self.boxes(std::slice::from_ref(&counter));
        format!("for {counter} in {header}\n{}\nend", self.loop_body(turns, Self::block))
    }

    /// Only its loop changes it, and it has no box for a closure to share.
    fn declare_counter(&mut self) -> String {
        self.declare_as("count", &Type::Int, |name, ty| Variable {
            capture: Capture::Never,
            ..Variable::constant(name, ty)
        })
    }

    /// The counter moves first, so that `continue` cannot skip it.
    fn while_loop(&mut self) -> String {
        let turns = self.pick(&TURNS);
        // A jump out of a condition would belong to no clear loop, so it holds no statements.
        let also = if self.chance(30) { format!(" and {}", self.range_test()) } else { String::new() };
        let counter = self.declare_counter();
        let header = match self.below(4) {
            0 => format!("{counter} = {turns}\nwhile {counter} > 0{also} do\n{counter} -= 1"),
            1 => format!("{counter} = 0\nwhile true do\n{counter} += 1\nif {counter} > {turns} do break end"),
            2 => format!("{counter} = 1\nwhile {counter} <= {}{also} do\n{counter} += 2", 2 * turns),
            _ => format!("{counter} = 0\nwhile {counter} < {turns}{also} do\n{counter} += 1"),
        };
        format!("{header}\n{}\nend", self.loop_body(turns, Self::block))
    }

    /// The form that the optimiser recognises as counted.
    fn while_loop_counting_last(&mut self) -> String {
        let (turns, first) = (self.pick(&TURNS), self.random.i64(-1..2));
        let end = if self.chance(50) { turns.to_string() } else { format!("{} % {}", self.int(0), turns + 1) };
        let counter = self.declare_counter();
        let body = self.loop_body(turns, |this| {
            this.body.counts_last = true;
            this.block()
        });
        format!("{counter} = {first}\nwhile {counter} < {end} do\n{body}\n{counter} += 1\nend")
    }

    fn container_loop(&mut self) -> Option<String> {
        let ty = self.type_where(Type::is_container)?;
        if ty.as_array().is_some() && self.chance(30) {
            let (setup, array) = self.container(&ty);
            let index = self.declare_constant("index", &Type::Int);
            let body = self.loop_body(LONGEST_LIST, |this| this.block_with_element(&array, &index, &ty));
            return Some(format!("{setup}for {index} in 0..{array}.len do\n{body}\nend"));
        }
        let is_named = self.chance(70);
        let (setup, mut container) =
            if is_named { self.container(&ty) } else { (String::new(), self.expression(&ty, 1)) };
        if !is_named && ty.holds(&|part| matches!(part, Type::Struct(_))) {
            // Writing to the structs of an array that is plainly new is an error.
            container = self.keep(&container, &ty);
        }
        let (mut names, element) = match &ty {
            Type::Map(key, value) => (vec![self.declare_constant("key", key)], &**value),
            _ => (self.repeat(0, 1, |this| this.declare("index", &Type::Int)), &ty.parts()[0]),
        };
        // A closure that is kept can capture a copy, but not an element that is written through.
        let is_copy = element.is_container() || element.is_class() || self.chance(35);
        let item = self.declare_as("item", element, if is_copy { Variable::constant } else { Variable::place });
        names.push(item.clone());
        let (boxes, names) = (self.boxes(&names), names.join(", "));
        let writes_through = !is_copy && matches!(element, Type::Struct(_)) && self.chance(70);
        let changes_itself = is_named && self.chance(40);
        let body = self.loop_body(LONGEST_LIST, |this| {
            let change = match &ty {
                Type::Map(key, value) if changes_itself => this.map_change(&container, key, value) + "\n",
                Type::List(element) if changes_itself => this.resize(&container, element) + "\n",
                _ => String::new(),
            };
            let write = if writes_through { this.write_through(&item, element) + "\n" } else { String::new() };
            change + &write + &this.block()
        });
        Some(format!("{setup}for {names} in {container} do{boxes}\n{body}\nend"))
    }
}
