//! Statements other than loops.

use crate::generator::{Generator, Variable};
use crate::literals::{EXTREME_INTS, int_text};
use crate::places::Place;
use crate::scalars::COMPARISONS;
use crate::twins::either;
use crate::types::{LONGEST_LIST, SHORTEST_LIST, Type};

impl Generator {
    pub fn remaining_statements(&mut self) -> Vec<String> {
        std::iter::from_fn(|| (self.body.statements_left > 0).then(|| self.statement())).collect()
    }

    pub fn block(&mut self) -> String {
        let most = self.body.statements_left.clamp(1, 4);
        self.scoped(|this| this.repeat(1, most, Self::statement).join("\n"))
    }

    pub fn statement(&mut self) -> String {
        self.body.statements_left = self.body.statements_left.saturating_sub(1);
        let may_nest = self.body.statements_left > 0;
        loop {
            let may_wait = self.body.may_wait && self.body.closure_depth == 0;
            let statement = match self.below(76) {
                _ if may_wait && self.chance(25) => {
                    let wait = self.pick(&["next_frame()", "wait(0.25)", "wait_all([pause, pause])"]);
                    Some(either(format!("{wait}\n"), "") + &self.print())
                }
                0..5 => Some(self.local()),
                5..12 => self.assignment(),
                12..16 => self.arithmetic_assignment(),
                16..20 => self.append(),
                20..24 => Some(self.print()),
                24..29 => self.call_statement(),
                29..34 => self.container_change(),
                34..36 => self.jump(),
                36 => self.takes_risk().then(|| format!("assert({})", self.bool(1))),
                37..39 => Some(self.range_probe()),
                52..55 => self.local_closure(),
                55..57 => self.stored_closure(),
                57..59 => self.call_value(|_| true, 1).map(|call| self.use_results(call)),
                59..61 => self.call_statement(),
                61 => self.multiple_assignment(),
                62 => self.exchange(),
                63 => self.operator_assignment(),
                64 => self.optional_assignment(),
                65..68 => self.link(),
                68 => self.enum_order().or_else(|| self.field_shorthand()),
                _ if !may_nest => None,
                69..73 => self.pipeline(),
                73..76 => self.narrowing(),
                39..43 => Some(self.conditional()),
                43 => Some(self.case(1, false, Self::block)),
                44 => self.guarded_element(),
                _ => self.any_loop(),
            };
            if let Some(statement) = statement {
                return statement;
            }
        }
    }

    fn value(&mut self, ty: &Type) -> String {
        let depth = self.pick(&[0, 1, 1, 2, 2, 3]);
        self.expression(ty, depth)
    }

    pub fn local(&mut self) -> String {
        let ty = self.any_type();
        let value = self.value(&ty);
        let annotation = if self.chance(30) { format!(" :: {ty}") } else { String::new() };
        let name = self.declare("local", &ty);
        format!("{name}{annotation} = {value}{}", self.boxes(std::slice::from_ref(&name)))
    }

    /// Gives the statement that makes a local for an existing container, and the local's name.
    fn alias(&mut self, ty: &Type) -> (String, String) {
        let value = self.readable(ty, 1).unwrap_or_else(|| self.expression(ty, 1));
        let name = self.declare_constant("alias", ty);
        (format!("{name} = {value}\n"), name)
    }

    /// A container that can be named repeatedly, after a statement that may be empty.
    pub fn container(&mut self, ty: &Type) -> (String, String) {
        let direct = self.readable(ty, 0).filter(|_| self.chance(60));
        direct.map_or_else(|| self.alias(ty), |path| (String::new(), path))
    }

    fn assignment(&mut self) -> Option<String> {
        let ty = self.any_type();
        let place = self.assignable(&ty, 2)?;
        let value = self.value(&ty);
        Some(self.assign(&place, &value, &ty))
    }

    pub fn assign(&self, place: &Place, value: &str, ty: &Type) -> String {
        let value = if place.is_attribute() { self.keep(value, ty) } else { value.into() };
        format!("{} = {value}{}", place.text, place.later_read)
    }

    /// One generic function, with refs to every kind of place.
    fn exchange(&mut self) -> Option<String> {
        let ty = self.any_type();
        Some(format!("exchange({}, {})", self.assignable(&ty, 1)?.text, self.assignable(&ty, 1)?.text))
    }

    fn arithmetic_assignment(&mut self) -> Option<String> {
        let ty = self.pick(&[Type::Int, Type::Int, Type::Float]);
        let Place { text: place, later_read } = self.assignable(&ty, 2)?;
        let (operator, value) = match self.pick(&["+", "+", "+", "-", "-", "*", "/", "%"]) {
            operator @ ("/" | "%") => (operator, self.divisor()),
            "*" if ty == Type::Int && self.chance(50) => (self.pick(&["&", "|", "^", "<<", ">>"]), self.value(&ty)),
            operator => (operator, self.value(&ty)),
        };
        Some(self.update(&place, operator, &value) + &later_read)
    }

    /// A value that can wait comes before the place is read. The plain twin never waits, so there both put it first.
    pub fn update(&mut self, place: &str, operator: &str, value: &str) -> String {
        if !self.has_task {
            return format!("{place} {operator}= {value}");
        }
        let operand = self.name("operand");
        format!("{operand} = {value}\n{place} {operator}= {operand}")
    }

    /// An append may happen in place, which must not show through any copy of the string.
    fn append(&mut self) -> Option<String> {
        if self.chance(50) {
            let Place { text, later_read } = self.assignable(&Type::String, 2)?;
            let piece = self.short_string(2);
            return Some(self.update(&text, "+", &piece) + &later_read);
        }
        let whole = self.assignable(&Type::String, 0)?;
        let (Place { text: place, later_read }, piece) = (&whole, self.short_string(1));
        Some(match self.below(4) {
            0 => format!("if {place}.len < 30 do\n{place} += {place}\nend{later_read}"),
            1 => format!("{place} = {place} + {piece} + {}{later_read}", self.short_string(1)),
            2 => self.assign(&whole, &format!("\"#{{{place}}}.\""), &Type::String),
            _ => {
                let before = self.declare_constant("before", &Type::String);
                format!("{before} = {place}\n{}\nprint({before}){later_read}", self.update(place, "+", &piece))
            }
        })
    }

    fn print(&mut self) -> String {
        let ty = self.any_type();
        self.charge(ty.size());
        format!("print({})", self.value(&ty))
    }

    pub fn call_statement(&mut self) -> Option<String> {
        self.call(|_| true, 1).map(|call| self.use_results(call))
    }

    pub fn use_results(&mut self, (call, results): (String, Vec<Type>)) -> String {
        if results.is_empty() || results.len() == 1 && self.chance(20) {
            return call;
        }
        let names: Vec<_> = results.iter().map(|ty| self.declare("result", ty)).collect();
        format!("{} = {call}{}", names.join(", "), self.boxes(&names))
    }

    fn container_change(&mut self) -> Option<String> {
        let ty = self.type_where(Type::is_container)?;
        let (setup, container) = self.container(&ty);
        let change = match &ty {
            Type::Map(key, value) => self.map_change(&container, key, value),
            Type::List(element) if self.chance(75) => self.resize(&container, element),
            _ => self.rearrange(&container, &ty),
        };
        Some(setup + &change)
    }

    pub fn map_change(&mut self, map: &str, key: &Type, value: &Type) -> String {
        match self.below(12) {
            0..3 => format!("{map}.set({}, {})", self.key(key, 2), self.value(value)),
            3..6 => format!("{map}[{}] = {}", self.key(key, 2), self.value(value)),
            6..10 => format!("{map}.del({})", self.key(key, 1)),
            10 => format!("print({map}.{}())", self.pick(&["keys", "values"])),
            _ => format!("{map}.clear()"),
        }
    }

    pub fn resize(&mut self, list: &str, element: &Type) -> String {
        let position = self.below(SHORTEST_LIST);
        if self.takes_risk() {
            return format!("{list}.clear()");
        }
        if self.chance(55) {
            let method = if self.chance(80) { "push(".into() } else { format!("insert({position}, ") };
            return format!("if {list}.len < {LONGEST_LIST} do\n{list}.{method}{})\nend", self.value(element));
        }
        let removal = match self.below(4) {
            0 => format!("{list}.pop()"),
            1 => format!("print({list}.pop())"),
            _ => format!("print({list}.{}({position}))", self.pick(&["remove", "swap_remove"])),
        };
        format!("if {list}.len > {SHORTEST_LIST} do\n{removal}\nend")
    }

    fn rearrange(&mut self, array: &str, ty: &Type) -> String {
        let element = &ty.parts()[0];
        match self.below(7) {
            0 => format!("{array}.reverse()"),
            1 => format!("{array}.swap({}, {})", self.index(ty, 1), self.index(ty, 1)),
            2 => format!("{array}.fill({})", self.value(element)),
            3 if matches!(element, Type::Int | Type::Float | Type::String) => format!("{array}.sort()"),
            _ => format!("{array}.set({}, {})", self.index(ty, 2), self.value(element)),
        }
    }

    fn jump(&mut self) -> Option<String> {
        let jump = if self.body.loops.len() > self.body.closed_loops && self.chance(80) {
            if self.body.counts_last || self.chance(50) { "break" } else { "continue" }.into()
        } else {
            let results = self.body.function.as_ref()?.results.clone();
            format!("return {}", self.arguments(&results, 1).join(", "))
        };
        Some(format!("if {} do\n{jump}\nend", self.bool(2)))
    }

    fn conditional(&mut self) -> String {
        let branches = self.repeat(1, 2, |this| format!("if {} do\n{}\n", this.bool(2), this.block()));
        let otherwise = if self.chance(50) { format!("else\n{}\n", self.block()) } else { String::new() };
        format!("{}{otherwise}end", branches.join("els"))
    }

    /// Arithmetic on an int whose range a test has narrowed, and which may wrap all the same.
    fn range_probe(&mut self) -> String {
        let edge = self.pick(&[i64::MIN, i64::MAX, -1, 0]);
        let values = [edge, self.pick(&EXTREME_INTS), self.int_value()].map(int_text).join(", ");
        let test = |this: &mut Self| format!("{} {}", this.pick(&COMPARISONS), this.random.i64(-1..3));
        let name = self.name("probe");
        let operand = self.divisor();
        let result = match self.pick(&["+", "+", "-", "*", "/", "%", "bit_and", "bit_shr", "bit_shl"]) {
            function if function.starts_with("bit") => format!("{function}({name}, {operand})"),
            operator => format!("{name} {operator} {operand}"),
        };
        let prints = format!("print({result})\nprint({result} {})", test(self));
        format!("for {name} in [{values}] do\nif {name} {} do\n{prints}\nelse\n{prints}\nend\nend", test(self))
    }

    /// An element behind the program's own range check, which makes the built-in one look redundant.
    fn guarded_element(&mut self) -> Option<String> {
        let ty = self.type_where(|ty| ty.as_array().is_some())?;
        let (setup, array) = self.container(&ty);
        let value = self.int(1);
        let index = self.declare_constant("index", &Type::Int);
        let mut end = match ty {
            Type::Fixed(_, length) if self.chance(60) => length.to_string(),
            _ => format!("{array}.len"),
        };
        if self.takes_risk() {
            end += " + 1";
        }
        let guard = match self.below(2) {
            0 => format!("if {index} < 0 or {index} >= {end} do\nprint({index})\nelse"),
            _ => format!("if {index} >= 0 and {index} < {end} do"),
        };
        let block = self.scoped(|this| this.block_with_element(&array, &index, &ty));
        Some(format!("{setup}{index} = {value}\n{guard}\n{block}\nend"))
    }

    pub fn block_with_element(&mut self, array: &str, index: &str, ty: &Type) -> String {
        let element = format!("{array}[{index}]");
        self.variables.push(Variable::place(&element, &ty.parts()[0]));
        let first = if self.chance(50) { format!("print({element})\n") } else { String::new() };
        first + &self.block()
    }
}
