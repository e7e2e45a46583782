//! The arrays' methods, which are loops in the plain twin. Their closures are not kept, so they can use every variable.

use crate::generator::{Generator, Variable};
use crate::twins::either;
use crate::types::{LONGEST_LIST, Type};

const TYPICAL_PIPELINE_STEPS: usize = 100;

/// One method's call, and the statements that put what it gives in a variable.
struct Stage {
    call: String,
    spelled_out: String,
}

impl Generator {
    pub fn pipeline(&mut self) -> Option<String> {
        let ty = self.type_where(|ty| ty.as_array().is_some()).filter(|_| self.can_afford(TYPICAL_PIPELINE_STEPS))?;
        let (mut element, mut input) = (ty.parts()[0].clone(), self.name("stage"));
        let mut rich = self.expression(&ty, 1);
        let mut plain = format!("{input} = {rich}\n");
        for is_last in self.repeat(0, 2, |_| false).into_iter().chain([true]) {
            let output = self.name("stage");
            if is_last && self.chance(25) {
                // In a copy, which no closure can change meanwhile.
                let stage = self.rearrangement(&output, &element);
                let change = either(format!("{output}.{}", stage.call), stage.spelled_out);
                let copy = either(format!("{output} = {rich}"), format!("{plain}{output} = {input}"));
                return Some(format!("{copy}.copy()\n{change}\nprint({output})"));
            }
            let stage = if is_last {
                self.summary(&input, &output, &element)
            } else {
                self.step(&input, &output, &mut element)
            };
            (rich, plain, input) = (format!("{rich}.{}", stage.call), plain + &stage.spelled_out + "\n", output);
        }
        Some(either(format!("print({rich})"), format!("{plain}print({input})")))
    }

    /// A closure, its parameters' names, and statements that leave its result in a variable of the last name.
    fn callback(&mut self, parameters: &[&Type], result: &Type) -> (String, Vec<String>, String) {
        let outer = (self.body.function.take(), std::mem::take(&mut self.body.recursive_calls_left));
        self.body.loops.push(LONGEST_LIST);
        let outer_closed = std::mem::replace(&mut self.body.closed_loops, self.body.loops.len());
        let written = self.scoped(|this| {
            let mut names: Vec<_> = parameters.iter().map(|_| this.name("each")).collect();
            this.variables.extend(names.iter().zip(parameters).map(|(name, ty)| Variable::constant(name, ty)));
            let has_statements = this.body.statements_left > 0 && this.chance(60);
            let statements = if has_statements { this.repeat(1, 2, Self::statement).join("\n") } else { String::new() };
            let value = this.expression(result, 2);
            let closure = format!("fn({}) ->\n{statements}\n{value}\nend", names.join(", "));
            names.push(this.name("gives"));
            let inline = format!("{statements}\n{} :: {result} = {value}", names[parameters.len()]);
            (closure, names, inline)
        });
        self.body.loops.pop();
        ((self.body.function, self.body.recursive_calls_left), self.body.closed_loops) = (outer, outer_closed);
        written
    }

    /// `finish` is given the names of the element and of the closure's result.
    fn stage(
        &mut self,
        method: &str,
        input: &str,
        [element, result]: [&Type; 2],
        start: String,
        finish: impl Fn(&str, &str) -> String,
    ) -> Stage {
        let (closure, names, inline) = self.callback(&[element], result);
        let (item, finish) = (&names[0], finish(&names[0], &names[1]));
        let spelled_out = format!("{start}\nfor at_{item}, {item} in {input} do\n{inline}\n{finish}\nend");
        Stage { call: format!("{method}({closure})"), spelled_out }
    }

    fn step(&mut self, input: &str, output: &str, element: &mut Type) -> Stage {
        if self.chance(50) {
            let keep = |item: &str, passes: &str| format!("if {passes} do {output}.push({item}) end");
            return self.stage("filter", input, [element, &Type::Bool], format!("{output} :: []{element} = []"), keep);
        }
        let before = std::mem::replace(element, self.any_type());
        let start = format!("{output} :: []{element} = []");
        self.stage("map", input, [&before, element], start, |_, changed| format!("{output}.push({changed})"))
    }

    fn summary(&mut self, input: &str, output: &str, element: &Type) -> Stage {
        let nothing = format!("{output} :: {} = nil", element.clone().optional());
        let (test, key) = ([element, &Type::Bool], [element, &Type::Int]);
        let stop = |condition: &str, value: &str| format!("if {condition} do\n{output} = {value}\nbreak\nend");
        let methods = ["any", "all", "count", "sum", "find", "find_index", "reduce", "min_by", "first", "last", "join"];
        match self.pick(&methods) {
            "any" => self.stage("any", input, test, format!("{output} = false"), |_, passes| stop(passes, "true")),
            "all" => {
                self.stage("all", input, test, format!("{output} = true"), |_, it| stop(&format!("not {it}"), "false"))
            }
            "count" => self
                .stage("count", input, test, format!("{output} = 0"), |_, it| format!("if {it} do {output} += 1 end")),
            "sum" => self.stage("sum", input, key, format!("{output} = 0"), |_, it| format!("{output} += {it}")),
            "find" => self.stage("find", input, test, nothing, |item, passes| stop(passes, item)),
            "find_index" => {
                let start = format!("{output} :: ?int = nil");
                self.stage("find_index", input, test, start, |item, passes| stop(passes, &format!("at_{item}")))
            }
            "reduce" => {
                let total = self.any_type();
                let (first, (closure, names, inline)) =
                    (self.expression(&total, 0), self.callback(&[&total, element], &total));
                let [before, item, after] = [0, 1, 2].map(|position| &names[position]);
                let turn = format!("{before} = {output}\n{inline}\n{output} = {after}");
                let spelled_out = format!("{output} = {first}\nfor {item} in {input} do\n{turn}\nend");
                Stage { call: format!("reduce({first}, {closure})"), spelled_out }
            }
            "min_by" => {
                let (method, beats) = self.pick(&[("copy().min_by", "<"), ("copy().max_by", ">")]);
                self.stage(
                    method,
                    &format!("{input}.copy()"),
                    key,
                    format!("{nothing}\nbest_{output} = 0"),
                    |item, key| {
                        let is_best = format!("at_{item} == 0 or {key} {beats} best_{output}");
                        format!("if {is_best} do\n{output} = {item}\nbest_{output} = {key}\nend")
                    },
                )
            }
            "join" if element.highest_rank() == 0 => {
                let turn = format!("if at > 0 do {output} += \"; \" end\n{output} += \"#{{item}}\"");
                let spelled_out = format!("{output} = \"\"\nfor at, item in {input} do\n{turn}\nend");
                Stage { call: "join(\"; \")".into(), spelled_out }
            }
            end => {
                let (method, leave) = if end == "first" { ("first", "break") } else { ("last", "") };
                let spelled_out = format!("{nothing}\nfor item in {input} do\n{output} = item\n{leave}\nend");
                Stage { call: format!("{method}()"), spelled_out }
            }
        }
    }

    fn rearrangement(&mut self, array: &str, element: &Type) -> Stage {
        let (old, keys) = (format!("old_{array}"), format!("keys_{array}"));
        let start = format!("{old} = {array}.copy()\n{array}.clear()\n{keys} :: []int = []");
        if self.chance(50) {
            let keep = |item: &str, goes: &str| format!("if not {goes} do {array}.push({item}) end");
            return self.stage("remove_if", &old, [element, &Type::Bool], start, keep);
        }
        self.stage("sort_by", &old, [element, &Type::Int], start, |item, key| {
            let search = format!("while at_{item} > 0 and {key} < {keys}[at_{item} - 1] do at_{item} -= 1 end");
            format!("{search}\n{keys}.insert(at_{item}, {key})\n{array}.insert(at_{item}, {item})")
        })
    }
}
