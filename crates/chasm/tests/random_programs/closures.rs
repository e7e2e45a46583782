//! Function values. In the plain twin one is a struct that names a top-level function and a row of its captures.
//!
//! Calls end because each function type has a rank, and its values call only those of lower ranks.

use crate::generator::{Body, Capture, Function, Generator, Parameter};
use crate::twins::either;
use crate::types::{Callable, Type};

/// The most that a closure's body is charged before it gets no more loops or calls.
pub const MOST_CLOSURE_STEPS: usize = 250;
const TYPICAL_CLOSURE_STEPS: usize = 30;

impl Generator {
    /// A literal. Its parameters' types may be left out if the context gives them.
    pub fn closure(&mut self, callable: &Callable, has_context: bool) -> String {
        let mut visible = self.variables.clone();
        visible.retain(|variable| {
            let could_hold_it = !variable.is_only_called && variable.ty.highest_rank() >= callable.rank;
            match variable.capture {
                Capture::Global => true,
                Capture::Never => false,
                Capture::As { .. } => self.has_cycles || !could_hold_it,
            }
        });
        let body = Body {
            function: Some(Function { results: callable.results.clone(), ..Function::default() }),
            most_steps: Some(MOST_CLOSURE_STEPS),
            ranks_allowed: callable.rank - 1,
            own_rank: Some(callable.rank),
            closure_depth: self.body.closure_depth + 1,
            statements_left: if self.body.closure_depth < 2 { self.pick(&[0, 1, 1, 2, 3]) } else { 0 },
            ..Body::default()
        };
        let outer = (std::mem::replace(&mut self.variables, visible.clone()), std::mem::replace(&mut self.body, body));
        let names: Vec<_> = callable.parameters.iter().map(|ty| self.declare("taken", ty)).collect();
        let mut lines = vec![self.boxes(&names)];
        lines.extend(self.remaining_statements());
        // A closure that gives a closure must not go on for ever.
        let depth = 2_usize.saturating_sub(self.body.closure_depth / 2);
        lines.push(self.last_line(&callable.results, depth));
        (self.variables, self.body) = outer;

        let body = lines.join("\n");
        let typed: Vec<_> =
            names.iter().zip(&callable.parameters).map(|(name, ty)| format!("{name} :: {ty}")).collect();
        let written = if has_context && self.chance(70) { &names } else { &typed };
        let captures = visible.into_iter().filter_map(|variable| match variable.capture {
            Capture::As { name, ty } if body.contains(&variable.text) => Some((name, ty)),
            _ => None,
        });
        let plain = self.plain_closure(callable, captures.collect(), &typed, &body);
        either(format!("fn({}) ->\n{body}\nend", written.join(", ")), plain)
    }

    fn plain_closure(
        &mut self,
        callable: &Callable,
        captures: Vec<(String, String)>,
        parameters: &[String],
        body: &str,
    ) -> String {
        let (function, code) = (self.name("closure"), self.arms.len() + 1);
        let typed: Vec<_> = captures.iter().map(|(name, ty)| format!("{name} :: {ty}")).collect();
        let listed = |show: &dyn Fn(&str) -> String| Vec::from_iter(captures.iter().map(|(name, _)| show(name)));
        let all = [&typed, parameters].concat().join(", ");
        self.hoist_plain(format!("defp {function}({all}){} do\n{body}\nend", callable.result_annotation()));
        self.arms.push((callable.rank, function.clone(), listed(&|name| format!("@rows{code}[callee.row].{name}"))));
        if captures.is_empty() {
            return format!("{}{{ code: {code} }}", callable.plain_name());
        }
        self.rows.push(format!("defstruct Row{code} do\n{}\nend\n@rows{code} :: []Row{code} = []", typed.join("\n")));
        self.hoist_plain(format!(
            "defp new_{function}(row :: Row{code}) :: {0} do\n@rows{code}.push(row)\n\
             {0}{{ code: {code}, row: @rows{code}.len - 1 }}\nend",
            callable.plain_name()
        ));
        format!("new_{function}(Row{code}{{ {} }})", listed(&|name| format!("{name}: {name}")).join(", "))
    }

    /// The name of a function that has this type.
    pub fn function_name(&mut self, ty: &Type, callable: &Callable) -> Option<String> {
        let fits = |function: &&Function| {
            let by_value = |parameter: &Parameter| !parameter.is_ref && parameter.default.is_none();
            function.parameters.iter().map(|parameter| &parameter.ty).eq(&callable.parameters)
                && function.parameters.iter().all(by_value)
                && (function.results == callable.results && function.operator.is_none() && !function.is_recursive)
                && (function.rank < callable.rank && function.steps < MOST_CLOSURE_STEPS)
        };
        let function = self.pick_if_any(&Vec::from_iter(self.functions.iter().filter(fits).cloned()))?;
        self.arms.push((callable.rank, function.plain_name, Vec::new()));
        let plain = format!("{}{{ code: {} }}", callable.plain_name(), self.arms.len());
        Some(either(self.keep(&function.name, ty), plain))
    }

    /// A call of a function value whose results pass the test, with their types.
    pub fn call_value(&mut self, test: impl Fn(&[Type]) -> bool, depth: usize) -> Option<(String, Vec<Type>)> {
        let ty = self.type_where(|ty| matches!(ty, Type::Function(callable) if test(&callable.results)))?;
        let Type::Function(callable) = &ty else { return None };
        if !self.can_afford(TYPICAL_CLOSURE_STEPS) {
            return None;
        }
        let callee = if callable.rank <= self.body.ranks_allowed {
            self.body.rank = self.body.rank.max(callable.rank);
            let known = self.only_called(&ty).filter(|_| self.chance(80));
            let found = known.or_else(|| self.readable(&ty, depth).filter(|_| self.chance(85)));
            found.unwrap_or_else(|| format!("({})", self.expression(&ty, depth)))
        } else {
            // One that never changes is older than this closure, so a chain of such calls ends.
            let known = self.only_called(&ty).filter(|_| self.body.loops.is_empty())?;
            self.body.own_rank.take_if(|rank| *rank == callable.rank).map(|_| known)?
        };
        self.charge(TYPICAL_CLOSURE_STEPS);
        let arguments: Vec<_> = callable.parameters.iter().map(|ty| self.passed(ty, depth)).collect();
        let [before, after] = [("", format!("call{}(", callable.rank)), ("(", ", ".into())].map(|(a, b)| either(a, b));
        Some((format!("{before}{callee}{after}{})", arguments.join(", ")), callable.results.clone()))
    }

    pub fn only_called(&mut self, ty: &Type) -> Option<String> {
        let known = self.variables.iter().filter(|variable| variable.is_only_called && variable.ty == *ty);
        self.pick_if_any(&Vec::from_iter(known.map(|variable| variable.text.clone())))
    }

    /// A closure that the compiler can see is not kept, unless it is passed to something that keeps it.
    pub fn local_closure(&mut self) -> Option<String> {
        let ty = self.type_where(|ty| matches!(ty, Type::Function(_))).filter(|_| self.body.closure_depth < 2)?;
        let Type::Function(callable) = &ty else { return None };
        let has_annotation = self.chance(30);
        let (closure, name) = (self.closure(callable, has_annotation), self.declare_only_called("action", &ty));
        let annotation = if has_annotation { format!(" :: {ty}") } else { String::new() };
        let call = self.call_value(|results| results == callable.results, 1).map(|call| self.use_results(call));
        Some(format!("{name}{annotation} = {closure}\n{}", call.unwrap_or_default()))
    }

    /// Stores a closure where it outlives the variables around it, such as those of one turn of a loop.
    pub fn stored_closure(&mut self) -> Option<String> {
        let ty = self.type_where(|ty| matches!(ty, Type::Function(_))).filter(|_| self.body.closure_depth < 2)?;
        let (Type::Function(callable), place) = (&ty, self.assignable(&ty, 1)?) else { return None };
        let closure = self.closure(callable, true);
        Some(self.assign(&place, &closure, &ty))
    }

    /// The plain twin's struct for a function type, and the function that calls it.
    pub fn dispatcher(&self, callable: &Callable) -> String {
        let (name, rank) = (callable.plain_name(), callable.rank);
        let names: Vec<_> = (0..callable.parameters.len()).map(|position| format!("argument{position}")).collect();
        let typed: String =
            names.iter().zip(&callable.parameters).map(|(name, ty)| format!(", {name} :: {ty}")).collect();
        let mut lines = Vec::new();
        for (code, (_, function, captures)) in (1..).zip(&self.arms).filter(|(_, arm)| arm.0 == rank) {
            lines.push(format!("when {code} -> {function}({})", [&captures[..], &names].concat().join(", ")));
        }
        let zero = callable.results.first().map(|ty| format!("defstruct Zero{rank} do value :: {ty} end\n"));
        lines.push(if zero.is_some() { format!("when _ -> Zero{rank}{{}}.value") } else { "when _ -> return".into() });
        let text = format!(
            "{}defstruct {name} do\ncode :: int\nrow :: int\nend\n\
             defp call{rank}(callee :: {name}{typed}){} do\ncase callee.code do\n{}\nend\nend",
            zero.unwrap_or_default(),
            callable.result_annotation(),
            lines.join("\n")
        );
        either("", text)
    }
}
