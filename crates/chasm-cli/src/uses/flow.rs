//! Where each string of a program can go. It works by names and heeds no order, so it may find a way that no run takes.

use std::rc::Rc;

use ahash::{AHashMap, AHashSet};
use chasm::Sources;
use chasm_syntax::tree::{
    Closure, Expression, ExpressionKind, Function, Item, Name, Operator, Pattern, Statement, StatementKind,
    TypeNameKind,
};
use chasm_syntax::{FileId, Span};

use super::Purpose;
use super::calls::{Application, Definition, PASSING, is_shared};
use super::values::{Body, Callee, Holder, NOTHING, UNKNOWN, Value, joined, made_from, taken_from};

#[derive(Default)]
pub struct Flow {
    pub held: AHashMap<Holder, Vec<Value>>,
    /// The arguments that are paths.
    pub paths: Vec<(Purpose, Value)>,
    pub saves: bool,
}

#[derive(Default)]
pub struct Reader<'a> {
    pub flow: Flow,
    /// For each builtin, its path's position if it takes one.
    pub builtins: AHashMap<&'a str, Option<usize>>,
    pub functions: AHashMap<&'a str, Vec<Definition<'a>>>,
    /// What each `extern fn` is bound to.
    pub aliases: AHashMap<&'a str, &'a str>,
    /// The names of all fields.
    pub members: AHashSet<&'a str>,
    pub applications: Vec<Rc<Application>>,
    /// The body of an array's method, by the call and the definition.
    pub copies: AHashMap<(Span, Span), Body>,
    modules: AHashSet<&'a str>,
    bodies: usize,
    scope: Scope,
}

/// The function that is being read.
#[derive(Default)]
struct Scope {
    body: Body,
    /// Its refs and containers.
    shared: Vec<String>,
    /// The variable of each open loop, with what holds the container.
    elements: Vec<(Holder, Holder)>,
    /// The open ones, outermost first, with their parameters. Their other variables count as the function's.
    closures: Vec<(Body, Vec<String>)>,
}

impl Flow {
    pub fn of(sources: &Sources) -> Flow {
        let parse = |(text, file)| (text, chasm_syntax::parse(text, FileId(file)).items);
        let files: Vec<(&str, Vec<Item>)> = sources.texts().zip(0..).map(parse).collect();
        let mut reader = Reader::default();
        for signature in crate::options().builtins.iter().map(|builtin| &builtin.signature) {
            let path = signature.parameters().position(|parameter| parameter.name == "path");
            reader.builtins.extend(signature.names.iter().map(|&name| (name, path)));
        }
        reader.modules.extend(sources.files().filter_map(|file| file.path.file_stem()?.to_str()));
        let mut declared = Vec::new();
        for (text, items) in &files {
            let is_prelude = [chasm_stdlib::PRELUDE.1, chasm_stdlib::TASKS.1, chasm_stdlib::TILEMAPS.1].contains(text);
            declared.extend(items.iter().map(|item| (item, reader.declare(item, is_prelude))));
        }
        for (item, body) in declared {
            match (item, body) {
                (Item::Function(function), Some(body)) => reader.function(function, body),
                (Item::Struct(definition), _) => {
                    for field in &definition.fields {
                        field.default.iter().for_each(|default| reader.set_field(&field.name, default));
                    }
                }
                (Item::Statement(statement), _) => _ = reader.statement(statement),
                _ => {}
            }
        }
        reader.link();
        reader.flow
    }
}

impl<'a> Reader<'a> {
    /// Gives a function's body, if all its calls share one.
    fn declare(&mut self, item: &'a Item, is_prelude: bool) -> Option<Body> {
        match item {
            Item::Function(function) => {
                let body = (!is_prelude).then(|| self.new_body());
                self.functions.entry(&function.name.text).or_default().push(Definition { function, body });
                return body;
            }
            Item::Extern(one) => self.aliases.extend(one.alias.iter().map(|to| (&*one.name.text, &*to.text))),
            Item::Import(import) => self.modules.extend(import.alias.iter().map(|alias| &*alias.text)),
            Item::Struct(definition) => self.members.extend(definition.fields.iter().map(|field| &*field.name.text)),
            Item::Enum(_) | Item::Statement(_) => {}
        }
        None
    }

    pub fn new_body(&mut self) -> Body {
        self.bodies += 1;
        self.bodies
    }

    pub fn function(&mut self, function: &Function, body: Body) {
        let outer = std::mem::replace(&mut self.scope, Scope { body, ..Scope::default() });
        for parameter in &function.parameters {
            let name = parameter.name.text.to_string();
            let mut values = self.values(&parameter.default);
            if is_shared(parameter) {
                values.push(Value::Held(Holder::Written(body, name.clone())));
                self.scope.shared.push(name.clone());
            }
            self.put(Holder::Variable(body, name), Value::Either(values));
        }
        let result = self.block(&function.body);
        self.put(Holder::Result(body), result);
        self.scope = outer;
    }

    fn closure(&mut self, closure: &Closure) -> Value {
        let (body, names) =
            (self.new_body(), Vec::from_iter(closure.parameters.iter().map(|one| one.0.text.to_string())));
        // It can be called from where it is not followed to.
        names.iter().for_each(|name| self.put(Holder::Variable(body, name.clone()), UNKNOWN));
        self.scope.closures.push((body, names.clone()));
        let result = self.block(&closure.body);
        self.put(Holder::Result(body), result);
        self.scope.closures.pop();
        Value::Function(Callee::Closure(body, names))
    }

    fn block(&mut self, block: &[Statement]) -> Value {
        block.iter().fold(NOTHING, |_, statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> Value {
        match &statement.kind {
            StatementKind::Expression(expression) => return self.value(expression),
            StatementKind::Assign(assignment) => {
                let value = match assignment.operator {
                    Some(operator) => {
                        let operands = self.values([&assignment.target, &assignment.value]);
                        let defined = self.operate(operator.text(), &operands, statement.span);
                        Value::Either(vec![Value::Either(defined), made_from(operands)])
                    }
                    None => self.value(&assignment.value),
                };
                self.assign(&assignment.target, value);
            }
            StatementKind::Unpack(targets, values) => match &self.values(values)[..] {
                [several] => targets.iter().for_each(|target| self.assign(target, several.clone())),
                values => targets.iter().zip(values).for_each(|(target, value)| self.assign(target, value.clone())),
            },
            StatementKind::While(condition, body) => _ = (self.value(condition), self.block(body)),
            StatementKind::For(each) => {
                let element = taken_from(self.value(&each.source));
                each.key.iter().chain([&each.variable]).for_each(|name| self.bind(name, element.clone()));
                let outer = self.scope.elements.len();
                let container = self.place(&each.source);
                self.scope.elements.extend(container.map(|container| (self.variable(&each.variable.text), container)));
                self.block(&each.body);
                self.scope.elements.truncate(outer);
            }
            StatementKind::Return(values) => {
                let values = self.values(values);
                let body = self.scope.closures.last().map_or(self.scope.body, |closure| closure.0);
                self.put(Holder::Result(body), Value::Either(values));
            }
            StatementKind::Break | StatementKind::Continue | StatementKind::Error => {}
        }
        NOTHING
    }

    fn values<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expression>) -> Vec<Value> {
        expressions.into_iter().map(|expression| self.value(expression)).collect()
    }

    pub fn value(&mut self, expression: &Expression) -> Value {
        use ExpressionKind::*;
        let span = expression.span;
        match &expression.kind {
            String(text) => Value::Text(std::string::String::from_utf8_lossy(text).replace('\\', "/"), span),
            Variable(name) => {
                let function = self.function_value(name, !self.is_variable(name), span);
                Value::Either(vec![Value::Held(self.variable(name)), function])
            }
            Attribute(name) => Value::Held(Holder::member(name)),
            Interpolation(parts) => joined(self.values(parts)),
            Formatted(hole) => made_from(self.values([&hole.0])),
            Binary(Operator::Pipe, sides) => match &sides[1].kind {
                Call(call) => self.call(call, Some(&sides[0])),
                Apply(callee, arguments) => self.call_value(callee, [&sides[0]].into_iter().chain(arguments)),
                _ => self.call_value(&sides[1], [&sides[0]]),
            },
            Binary(Operator::Otherwise, sides) => Value::Either(self.values(&**sides)),
            Binary(operator, sides) => self.operation(operator.text(), &**sides, span),
            Negate(operand) => self.operation("-", [&**operand], span),
            Complement(operand) => self.operation("~", [&**operand], span),
            Not(operand) => self.operation("not", [&**operand], span),
            Call(call) => self.call(call, None),
            Apply(callee, arguments) => self.call_value(callee, arguments),
            Closure(closure) => self.closure(closure),
            Array(elements) => Value::Either(self.values(elements)),
            Map(entries) => Value::Either(self.values(entries.as_flattened())),
            Index(sides) => taken_from(self.values(&**sides).swap_remove(0)),
            Field(owner, name) if self.is_module(owner) => Value::Either(vec![
                Value::Held(Holder::member(&name.text)),
                self.function_value(&name.text, true, span),
            ]),
            Field(owner, name) => {
                let owner = self.value(owner);
                let whole = if PASSING.contains(&name.text.as_str()) { owner } else { NOTHING };
                taken_from(Value::Either(vec![Value::Held(Holder::member(&name.text)), whole]))
            }
            Struct(_, fields) | With(_, fields) => {
                if let With(original, _) = &expression.kind {
                    self.value(original);
                }
                fields.iter().for_each(|(name, value)| self.set_field(name, value));
                UNKNOWN
            }
            If(branches, otherwise) => {
                self.values(branches.iter().map(|(condition, _)| condition));
                let blocks = branches.iter().map(|(_, block)| block).chain(otherwise.as_deref());
                Value::Either(blocks.map(|block| self.block(block)).collect())
            }
            Match(subject, arms) => {
                let part = taken_from(self.value(subject));
                for pattern in arms.iter().flat_map(|arm| &arm.patterns) {
                    if let Pattern::Named { bindings, .. } = pattern {
                        bindings.iter().flatten().for_each(|name| self.bind(name, part.clone()));
                    }
                }
                self.values(arms.iter().flat_map(|arm| &arm.guard));
                Value::Either(arms.iter().map(|arm| self.block(&arm.body)).collect())
            }
            Named(pair) => self.value(&pair.1),
            Bind(pair) => {
                let value = self.value(&pair.1);
                self.bind(&pair.0, value);
                UNKNOWN
            }
            Int(_) | Float(_) | Bool(_) | Atom(_) | Type(_) | Error => UNKNOWN,
        }
    }

    fn operation<'e>(&mut self, sign: &str, operands: impl IntoIterator<Item = &'e Expression>, span: Span) -> Value {
        let operands = self.values(operands);
        let defined = self.operate(sign, &operands, span);
        let built_in = if sign == "+" { joined(operands) } else { UNKNOWN };
        if defined.is_empty() { built_in } else { Value::Either(vec![built_in, Value::Either(defined)]) }
    }

    /// The callee may also be a function's name, perhaps with type arguments.
    fn call_value<'e>(&mut self, callee: &Expression, arguments: impl IntoIterator<Item = &'e Expression>) -> Value {
        let function = match callee.as_type().map(|written| written.kind) {
            Some(TypeNameKind::Named(path))
                if self.is_function(&path.name.text) && !self.is_variable(&path.name.text) =>
            {
                let field = path.module.map(|_| Value::Held(Holder::member(&path.name.text)));
                Value::Either(vec![Value::Function(Callee::Named(path.name.text.into())), field.unwrap_or(NOTHING)])
            }
            _ => self.value(callee),
        };
        let arguments = self.arguments(arguments);
        self.apply(function, arguments, callee.span)
    }

    /// Unless it is sure, a variable may hide the function.
    fn function_value(&mut self, name: &str, is_sure: bool, span: Span) -> Value {
        if !self.is_function(name) {
            return NOTHING;
        }
        if is_sure {
            self.escape(name, span);
        }
        Value::Function(Callee::Named(name.into()))
    }

    fn assign(&mut self, target: &Expression, value: Value) {
        if let ExpressionKind::Variable(name) = &target.kind {
            return self.put(self.written(name), value);
        }
        let (mut stored, mut container) = (vec![value], target);
        while let ExpressionKind::Index(sides) = &container.kind {
            stored.push(self.value(&sides[1]));
            container = &sides[0];
        }
        self.value(container);
        self.place(container).into_iter().for_each(|place| self.put(place, Value::Either(stored.clone())));
    }

    /// What holds the values that are stored in it, or written through a ref to it.
    pub fn place(&self, target: &Expression) -> Option<Holder> {
        match &target.kind {
            ExpressionKind::Variable(name) => {
                let element = self.scope.elements.iter().rfind(|element| element.0 == self.variable(name));
                Some(element.map_or_else(|| self.written(name), |element| element.1.clone()))
            }
            ExpressionKind::Attribute(name) => Some(Holder::member(name)),
            ExpressionKind::Field(_, name) => Some(Holder::member(&name.text)),
            ExpressionKind::Index(sides) => self.place(&sides[0]),
            _ => None,
        }
    }

    /// What holds the values that are assigned to a variable.
    fn written(&self, name: &str) -> Holder {
        match self.variable(name) {
            Holder::Variable(body, name) if body == self.scope.body && self.scope.shared.contains(&name) => {
                Holder::Written(body, name)
            }
            variable => variable,
        }
    }

    fn set_field(&mut self, name: &Name, value: &Expression) {
        let value = self.value(value);
        self.put(Holder::member(&name.text), value);
    }

    fn bind(&mut self, name: &Name, value: Value) {
        self.put(self.variable(&name.text), value);
    }

    pub fn put(&mut self, holder: Holder, value: Value) {
        self.flow.held.entry(holder).or_default().push(value);
    }

    pub fn variable(&self, name: &str) -> Holder {
        let closure = self.scope.closures.iter().rfind(|closure| closure.1.iter().any(|parameter| parameter == name));
        Holder::Variable(closure.map_or(self.scope.body, |closure| closure.0), name.into())
    }

    /// Whether one of this name has been met in the function so far.
    pub fn is_variable(&self, name: &str) -> bool {
        self.flow.held.contains_key(&self.variable(name))
    }

    fn is_function(&self, name: &str) -> bool {
        self.functions.contains_key(name) || self.builtins.contains_key(name) || self.aliases.contains_key(name)
    }

    pub fn is_module(&self, expression: &Expression) -> bool {
        matches!(&expression.kind, ExpressionKind::Variable(name) if self.modules.contains(&**name) && !self.is_variable(name))
    }
}
