//! Functions and their calls. The plain twin has no generic functions, overloads, operators, defaults or names in calls.

use crate::generator::{Body, Capture, Function, Generator, Parameter, Variable};
use crate::twins::{Twin, either};
use crate::types::{Type, result_annotation};

const DEEPEST_RECURSION: usize = 3;
const SHARED_NAMES: [&str; 2] = ["shared", "common"];

impl Generator {
    pub fn function(&mut self) -> String {
        let mut function = self.signature();
        self.body = Body { ranks_allowed: self.pick(&[0, usize::MAX, usize::MAX]), ..Body::default() };
        let text = self.scoped(|this| this.function_text(&mut function));
        let calls = if function.is_recursive { 2 << DEEPEST_RECURSION } else { 1 };
        (function.steps, function.rank) = (self.body.steps * calls, self.body.rank);
        self.functions.push(function);
        text
    }

    fn signature(&mut self) -> Function {
        let (name, result_count) = (self.name("function"), self.pick(&[0, 0, 1, 1, 1, 1, 2, 3]));
        let mut function = Function { plain_name: name.clone(), name, ..Function::default() };
        let model = self.type_where(|ty| matches!(ty, Type::Function(_) | Type::Struct(_))).filter(|_| self.chance(30));
        let types = match &model {
            Some(Type::Function(callable)) => {
                function.results = callable.results.clone();
                callable.parameters.clone()
            }
            Some(own) => {
                let operator = self.pick(&["+", "-", "*", "<"]);
                function.operator = Some(operator);
                function.results = vec![if operator == "<" { Type::Bool } else { own.clone() }];
                vec![own.clone(), if operator == "*" { self.any_type() } else { own.clone() }]
            }
            None => {
                function.is_recursive = self.chance(20);
                function.results = self.repeat(result_count, result_count, Self::any_type);
                self.repeat(0, 4, Self::any_type)
            }
        };
        for ty in types {
            let is_ref = model.is_none() && self.chance(30);
            let is_only_called = !is_ref && matches!(ty, Type::Function(_)) && self.chance(70);
            function.parameters.push(Parameter { name: self.name("given"), ty, is_ref, is_only_called, default: None });
        }
        let shared = function.operator.or_else(|| self.chance(30).then(|| self.pick(&SHARED_NAMES)));
        let key = |one: &Function| Vec::from_iter(one.argument_types().map(|ty| Twin::Rich.text(&ty.to_string())));
        let is_free =
            |name: &&str| !self.functions.iter().any(|other| other.name == *name && key(other) == key(&function));
        match shared.filter(is_free) {
            Some(name) => function.name = name.into(),
            None => function.operator = None,
        }
        function
    }

    fn function_text(&mut self, function: &mut Function) -> String {
        // Defaults could make a call fit two overloads equally well.
        if function.name == function.plain_name && !function.is_recursive && self.chance(50) {
            self.scoped(|this| this.add_defaults(&mut function.parameters));
        }
        self.body.function = Some(function.clone());
        let mut lines = Vec::new();
        for Parameter { name, ty, is_ref, is_only_called, .. } in &function.parameters {
            self.variables.push(match (is_ref, is_only_called) {
                (true, _) => Variable::place(name, ty),
                (_, true) => Variable { is_only_called: true, ..Variable::constant(name, ty) },
                _ => Variable::boxed(name, ty),
            });
            lines.push(self.boxes(std::slice::from_ref(name)));
        }
        if function.is_recursive {
            self.variables.push(Variable::constant("depth", &Type::Int));
            lines.push(format!("if depth <= 0 do\nreturn {}\nend", self.arguments(&function.results, 1).join(", ")));
            self.body.recursive_calls_left = 2;
        }
        self.body.statements_left = self.pick(&[0, 1, 2, 3, 5, 8]);
        for parameter in function.parameters.iter().filter(|parameter| parameter.is_ref) {
            lines.push(self.write_through(&parameter.name, &parameter.ty));
        }
        lines.extend(self.remaining_statements());
        for parameter in function.parameters.iter().filter(|parameter| parameter.is_ref) {
            lines.push(self.write_through(&parameter.name, &parameter.ty));
        }
        lines.push(self.last_line(&function.results, 2));
        format!("def {} do\n{}\nend", self.header(function), lines.join("\n"))
    }

    /// The last ones get them, and each can use those before it.
    fn add_defaults(&mut self, parameters: &mut [Parameter]) {
        let after_refs = parameters.iter().rposition(|parameter| parameter.is_ref).map_or(0, |last| last + 1);
        let first = self.between(after_refs, parameters.len());
        for (position, parameter) in parameters.iter_mut().enumerate() {
            parameter.default = (position >= first).then(|| self.expression(&parameter.ty, 1));
            let mut variable = Variable::constant(&parameter.name, &parameter.ty);
            if parameter.is_ref {
                variable.capture = Capture::Never;
            }
            self.variables.push(variable);
        }
    }

    fn header(&mut self, function: &Function) -> String {
        // Two generic overloads could fit one call equally well.
        let may_be_generic = function.name == function.plain_name && self.chance(40);
        let first = function.parameters.first().filter(|first| may_be_generic && first.default.is_none());
        let hidden = first.map(|first| match &first.ty {
            Type::List(part) | Type::Map(_, part) | Type::Optional(part) => (**part).clone(),
            whole => whole.clone(),
        });
        let show = |ty: &Type| match ty {
            _ if Some(ty) == hidden.as_ref() => either("T", ty.to_string()),
            Type::List(part) if Some(&**part) == hidden.as_ref() => either("[]T", ty.to_string()),
            Type::Optional(part) if Some(&**part) == hidden.as_ref() => either("?T", ty.to_string()),
            Type::Map(key, part) if Some(&**part) == hidden.as_ref() => either(format!("map[{key}]T"), ty.to_string()),
            _ => ty.to_string(),
        };
        let parameters = function.parameters.iter().map(|Parameter { name, ty, is_ref, default, .. }| {
            let default = default.as_ref().map(|value| either(format!(" = {value}"), "")).unwrap_or_default();
            format!("{name} :: {}{}{default}", if *is_ref { "ref " } else { "" }, show(ty))
        });
        let parameters: Vec<_> =
            function.is_recursive.then(|| "depth :: int".into()).into_iter().chain(parameters).collect();
        let name = either(function.name.clone() + if hidden.is_some() { "[T]" } else { "" }, &function.plain_name);
        format!("{name}({}){}", parameters.join(", "), result_annotation(&function.results))
    }

    pub fn last_line(&mut self, results: &[Type], depth: usize) -> String {
        let keyword = if results.len() == 1 && self.chance(50) { "" } else { "return " };
        format!("{keyword}{}", self.arguments(results, depth).join(", "))
    }

    /// A call of a function or a function value whose results pass the test, with their types.
    pub fn call(&mut self, test: impl Fn(&[Type]) -> bool, depth: usize) -> Option<(String, Vec<Type>)> {
        if self.chance(35)
            && let Some(call) = self.call_value(&test, depth)
        {
            return Some(call);
        }
        let may_recurse = self.body.recursive_calls_left > 0 && self.body.loops.is_empty();
        let (function, remaining_depth) = match self.body.function.clone() {
            Some(current) if may_recurse && test(&current.results) && self.can_call(&current) => {
                self.body.recursive_calls_left -= 1;
                (current, "depth - 1".into())
            }
            _ => {
                let fits = |function: &&Function| test(&function.results) && self.can_call(function);
                let fitting: Vec<_> = self.functions.iter().filter(fits).cloned().collect();
                (self.pick_if_any(&fitting)?, self.between(1, DEEPEST_RECURSION).to_string())
            }
        };
        self.charge(function.steps);
        self.body.rank = self.body.rank.max(function.rank);
        let call = match function.operator {
            Some(operator) => {
                let [left, right] = [0, 1].map(|side| self.passed(&function.parameters[side].ty, depth));
                let (before, between) = (either("", &function.plain_name), either(format!(" {operator} "), ", "));
                format!("{before}({left}{between}{right})")
            }
            None if !function.is_recursive && self.chance(50) => self.call_with_names(&function, depth),
            None => self.call_in_order(&function, remaining_depth, depth),
        };
        Some((call, function.results))
    }

    fn can_call(&self, function: &Function) -> bool {
        let has_place = |parameter: &Parameter| !parameter.is_ref || self.has_assignable(&parameter.ty);
        self.can_afford(function.steps)
            && function.rank <= self.body.ranks_allowed
            && function.parameters.iter().all(has_place)
    }

    fn call_in_order(&mut self, function: &Function, remaining_depth: String, depth: usize) -> String {
        let mut arguments: Vec<_> = function.parameters.iter().map(|one| self.argument(one, depth)).collect();
        if function.is_recursive {
            arguments.insert(0, remaining_depth);
        }
        let name = either(&function.name, &function.plain_name);
        let takes_ref_first = !function.is_recursive && function.parameters.first().is_some_and(|first| first.is_ref);
        if !takes_ref_first || self.chance(50) {
            return format!("{name}({})", arguments.join(", "));
        }
        let (before, between) = (either("", format!("{name}(")), either(format!(".{name}("), ", "));
        format!("{before}{}{between}{})", arguments[0], arguments[1..].join(", "))
    }

    /// The twin calls a function of its own, which takes the arguments in the order in which they are written.
    fn call_with_names(&mut self, function: &Function, depth: usize) -> String {
        let unnamed = self.below(function.parameters.len() + 1);
        let (mut given, mut defaults) = (Vec::new(), String::new());
        for (position, parameter) in function.parameters.iter().enumerate() {
            match &parameter.default {
                Some(value) if position >= unnamed && self.chance(65) => {
                    defaults += &format!("{} :: {} = {value}\n", parameter.name, parameter.ty);
                }
                _ => given.insert(self.between(position.min(unnamed), given.len()), parameter),
            }
        }
        let (mut arguments, mut typed) = (Vec::new(), Vec::new());
        for (position, parameter) in given.into_iter().enumerate() {
            let label = if position < unnamed { String::new() } else { either(format!("{}: ", parameter.name), "") };
            arguments.push(label + &self.argument(parameter, depth));
            typed.push(format!("{} :: {}{}", parameter.name, if parameter.is_ref { "ref " } else { "" }, parameter.ty));
        }
        let names: Vec<_> = function.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        let (helper, results) = (self.name("in_order"), result_annotation(&function.results));
        let call = format!("{}({})", function.plain_name, names.join(", "));
        self.hoist_plain(format!("defp {helper}({}){results} do\n{defaults}{call}\nend", typed.join(", ")));
        format!("{}({})", either(&function.name, helper), arguments.join(", "))
    }

    fn argument(&mut self, parameter: &Parameter, depth: usize) -> String {
        match &parameter.ty {
            ty if parameter.is_ref => self.assignable(ty, depth).expect("the function was chosen for it").text,
            ty @ Type::Function(callable) if parameter.is_only_called && self.body.closure_depth < 2 => {
                self.only_called(ty).filter(|_| self.chance(50)).unwrap_or_else(|| self.closure(callable, false))
            }
            ty => self.passed(ty, depth),
        }
    }

    /// An absent entry is added if the callee changes it, which the twin's boxes would hide. So none is passed directly.
    pub fn passed(&mut self, ty: &Type, depth: usize) -> String {
        let value = self.expression(ty, depth);
        let is_in_map = self.types.iter().any(|map| matches!(map, Type::Map(_, value) if value.leads_to(ty)));
        if is_in_map && ty.holds(&|part| part.is_container() || part.is_class()) {
            self.keep(&value, ty)
        } else {
            value
        }
    }

    /// `a += b`, with an operator of the program's.
    pub fn operator_assignment(&mut self) -> Option<String> {
        // The twins would read `a` at different times, as [`Generator::update`] says.
        if self.has_task {
            return None;
        }
        let fits = |function: &&Function| function.operator.is_some_and(|sign| sign != "<") && self.can_call(function);
        let function = self.pick_if_any(&Vec::from_iter(self.functions.iter().filter(fits).cloned()))?;
        let is_target = |variable: &&Variable| variable.is_boxed() && variable.ty == function.results[0];
        let target = self.variables.iter().rfind(is_target)?.text.clone();
        self.charge(function.steps);
        self.body.rank = self.body.rank.max(function.rank);
        let start = either(format!("{}= ", function.name), format!("= {}({target}, ", function.plain_name));
        Some(format!("{target} {start}{}{}", self.passed(&function.parameters[1].ty, 1), either("", ")")))
    }
}
