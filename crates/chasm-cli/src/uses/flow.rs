//! Where each string of a program can go. It works by names and heeds no order, so it may find a way that no run takes.

use ahash::{AHashMap, AHashSet};
use chasm::Sources;
use chasm_syntax::tree::{
    Call, Expression, ExpressionKind, Item, Operator, Parameter, Pattern, Statement, StatementKind,
};
use chasm_syntax::{FileId, Span};

use super::Purpose;

/// The builtins that take a path for something other than loading an asset.
const PURPOSES: &[(&str, Purpose)] = &[
    ("asset_exists", Purpose::ExpectAsset),
    ("tilemap_save", Purpose::ExpectAsset),
    ("file_read", Purpose::ReadFile),
    ("file_exists", Purpose::ReadFile),
    ("file_write", Purpose::WriteFile),
];

/// What puts its arguments into its first one, and what gives back what it was given without changing any string.
const STORING: &[&str] = &["push", "insert", "set", "fill"];
const PASSING: &[&str] = &[
    "get",
    "get_or",
    "pop",
    "remove",
    "swap_remove",
    "keys",
    "values",
    "slice",
    "copy",
    "copy_to_script",
    "persist_copy",
    "array_filled",
    "array_fixed",
    "load_value",
];

/// A container stands for all that it holds.
#[derive(Clone)]
pub enum Value {
    Text(String, Span),
    Held(Holder),
    Either(Vec<Value>),
    Joined(Vec<Value>),
}

const NOTHING: Value = Value::Either(Vec::new());
const UNKNOWN: Value = Value::Joined(Vec::new());

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Holder {
    /// In a function.
    Variable(String, String),
    Attribute(String),
    Field(String),
    /// Counted from the last, since what stands before a call's dot may be a module or an argument.
    Parameter(String, usize),
    Result(String),
}

#[derive(Default)]
pub struct Flow {
    pub held: AHashMap<Holder, Vec<Value>>,
    /// The arguments that are paths.
    pub paths: Vec<(Purpose, Value)>,
    pub saves: bool,
    /// For each builtin, its path's position if it takes one.
    builtins: AHashMap<&'static str, Option<usize>>,
    /// With how many parameters each has.
    functions: AHashSet<(String, usize)>,
    /// What each `extern fn` is bound to.
    aliases: AHashMap<String, String>,
    /// The one that is being read.
    function: String,
}

impl Flow {
    pub fn of(sources: &Sources) -> Flow {
        let mut flow = Flow::default();
        for signature in crate::options().builtins.iter().map(|builtin| &builtin.signature) {
            let path = signature.parameters().position(|parameter| parameter.name == "path");
            flow.builtins.extend(signature.names.iter().map(|&name| (name, path)));
        }
        let files = sources.texts().zip(0..).map(|(text, file)| chasm_syntax::parse(text, FileId(file)));
        let items: Vec<Item> = files.flat_map(|parsed| parsed.items).collect();
        for item in &items {
            match item {
                Item::Function(one) => _ = flow.functions.insert((one.name.text.to_string(), one.parameters.len())),
                Item::Extern(one) => {
                    flow.aliases.extend(one.alias.iter().map(|to| (one.name.text.to_string(), to.text.to_string())))
                }
                _ => {}
            }
        }
        items.iter().for_each(|item| flow.item(item));
        flow
    }

    fn item(&mut self, item: &Item) {
        self.function.clear();
        match item {
            Item::Function(function) => {
                self.function = function.name.text.to_string();
                for (position, Parameter { name, .. }) in function.parameters.iter().rev().enumerate() {
                    self.put(
                        self.variable(&name.text),
                        Value::Held(Holder::Parameter(self.function.clone(), position)),
                    );
                }
                let result = self.block(&function.body);
                self.put(Holder::Result(self.function.clone()), result);
            }
            Item::Struct(definition) => {
                for field in &definition.fields {
                    field.default.iter().for_each(|default| self.set_field(&field.name.text, default));
                }
            }
            Item::Statement(statement) => _ = self.statement(statement),
            Item::Import(_) | Item::Extern(_) | Item::Enum(_) => {}
        }
    }

    fn block(&mut self, block: &[Statement]) -> Value {
        block.iter().fold(NOTHING, |_, statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> Value {
        match &statement.kind {
            StatementKind::Expression(expression) => return self.value(expression),
            StatementKind::Assign(assignment) => {
                let (old, new) = (self.value(&assignment.target), self.value(&assignment.value));
                self.assign(
                    &assignment.target,
                    if assignment.operator.is_some() { made_from(vec![old, new]) } else { new },
                );
            }
            StatementKind::Unpack(targets, values) => {
                let value = Value::Either(self.values(values));
                targets.iter().for_each(|target| self.assign(target, value.clone()));
            }
            StatementKind::While(condition, body) => _ = (self.value(condition), self.block(body)),
            StatementKind::For(each) => {
                let element = taken_from(self.value(&each.source));
                each.key
                    .iter()
                    .chain([&each.variable])
                    .for_each(|name| self.put(self.variable(&name.text), element.clone()));
                self.block(&each.body);
            }
            StatementKind::Return(values) => {
                let values = self.values(values);
                self.put(Holder::Result(self.function.clone()), Value::Either(values));
            }
            StatementKind::Break | StatementKind::Continue | StatementKind::Error => {}
        }
        NOTHING
    }

    fn values<'a>(&mut self, expressions: impl IntoIterator<Item = &'a Expression>) -> Vec<Value> {
        expressions.into_iter().map(|expression| self.value(expression)).collect()
    }

    fn value(&mut self, expression: &Expression) -> Value {
        match &expression.kind {
            ExpressionKind::String(text) => {
                Value::Text(String::from_utf8_lossy(text).replace('\\', "/"), expression.span)
            }
            ExpressionKind::Variable(name) => Value::Held(self.variable(name)),
            ExpressionKind::Attribute(name) => Value::Held(Holder::Attribute(name.to_string())),
            ExpressionKind::Interpolation(parts) => joined(self.values(parts)),
            ExpressionKind::Binary(Operator::Add, sides) => joined(self.values(&**sides)),
            ExpressionKind::Binary(Operator::Pipe, sides) => match &sides[1].kind {
                ExpressionKind::Call(call) => self.call(call, Some(&sides[0])),
                ExpressionKind::Variable(name) => self.call_named(name, &[&sides[0]]),
                _ => made_from(self.values(&**sides)),
            },
            ExpressionKind::Call(call) => self.call(call, None),
            ExpressionKind::Array(elements) => Value::Either(self.values(elements)),
            ExpressionKind::Index(sides) => taken_from(self.values(&**sides).swap_remove(0)),
            ExpressionKind::Field(owner, name) => {
                let owner = self.value(owner);
                let is_method = PASSING.contains(&name.text.as_str());
                taken_from(Value::Either(vec![
                    Value::Held(Holder::Field(name.text.to_string())),
                    if is_method { owner } else { NOTHING },
                ]))
            }
            ExpressionKind::Struct(_, fields) | ExpressionKind::With(_, fields) => {
                if let ExpressionKind::With(original, _) = &expression.kind {
                    self.value(original);
                }
                fields.iter().for_each(|(name, value)| self.set_field(&name.text, value));
                UNKNOWN
            }
            ExpressionKind::If(branches, otherwise) => {
                self.values(branches.iter().map(|(condition, _)| condition));
                let blocks = branches.iter().map(|(_, block)| block).chain(otherwise.as_deref());
                Value::Either(blocks.map(|block| self.block(block)).collect())
            }
            ExpressionKind::Match(subject, arms) => {
                let part = taken_from(self.value(subject));
                self.values(arms.iter().flat_map(|arm| &arm.guard));
                for pattern in arms.iter().flat_map(|arm| &arm.patterns) {
                    if let Pattern::Named { name, bindings, .. } = pattern {
                        bindings
                            .iter()
                            .flatten()
                            .chain([name])
                            .for_each(|name| self.put(self.variable(&name.text), part.clone()));
                    }
                }
                Value::Either(arms.iter().map(|arm| self.block(&arm.body)).collect())
            }
            ExpressionKind::Binary(Operator::Otherwise, sides) => Value::Either(self.values(&**sides)),
            ExpressionKind::Map(entries) => Value::Either(self.values(entries.as_flattened())),
            ExpressionKind::Formatted(hole) => made_from(self.values([&hole.0])),
            ExpressionKind::Named(pair) => self.value(&pair.1),
            ExpressionKind::Apply(function, arguments) => made_from(self.values(arguments.iter().chain([&**function]))),
            ExpressionKind::Bind(pair) => {
                let value = self.value(&pair.1);
                self.put(self.variable(&pair.0.text), value);
                UNKNOWN
            }
            ExpressionKind::Closure(closure) => {
                closure.parameters.iter().for_each(|(name, _)| self.put(self.variable(&name.text), UNKNOWN));
                self.block(&closure.body);
                UNKNOWN
            }
            ExpressionKind::Binary(_, sides) => {
                self.values(&**sides);
                UNKNOWN
            }
            ExpressionKind::Negate(inner) | ExpressionKind::Not(inner) | ExpressionKind::Complement(inner) => {
                self.value(inner);
                UNKNOWN
            }
            ExpressionKind::Int(_) | ExpressionKind::Float(_) | ExpressionKind::Bool(_) | ExpressionKind::Atom(_) => {
                UNKNOWN
            }
            ExpressionKind::Type(_) | ExpressionKind::Error => UNKNOWN,
        }
    }

    fn call(&mut self, call: &Call, piped: Option<&Expression>) -> Value {
        let arguments: Vec<&Expression> = call.receiver.iter().chain(piped).chain(&call.arguments).collect();
        self.call_named(&call.name.text, &arguments)
    }

    fn call_named(&mut self, name: &str, arguments: &[&Expression]) -> Value {
        let values = self.values(arguments.iter().copied());
        let counts = [values.len(), values.len().wrapping_sub(1)];
        let is_defined = counts.iter().any(|&count| self.functions.contains(&(name.into(), count)));
        let name = self.aliases.get(name).cloned().unwrap_or_else(|| name.into());
        let mut results = Vec::new();
        if is_defined {
            for (position, value) in values.iter().rev().enumerate() {
                self.put(Holder::Parameter(name.clone(), position), value.clone());
            }
            results.push(Value::Held(Holder::Result(name.clone())));
        }
        if STORING.contains(&&*name) || name.contains("append") {
            let stored = values.iter().skip(1).cloned().collect();
            let stored = if STORING.contains(&&*name) { Value::Either(stored) } else { made_from(stored) };
            arguments.iter().take(1).for_each(|container| self.assign(container, stored.clone()));
        }
        // `m.save(path)` is short for `tilemap_save(m, path)`.
        let name = if name == "save" && values.len() == 2 && !self.functions.contains(&(name.clone(), 2)) {
            "tilemap_save"
        } else {
            &name
        };
        self.saves |= ["save_value", "tilemap_save"].contains(&name);
        match self.builtins.get(name) {
            Some(&Some(position)) => {
                let purpose = PURPOSES.iter().find(|entry| entry.0 == name).map_or(Purpose::LoadAsset, |entry| entry.1);
                self.paths.extend(values.into_iter().nth(position).map(|path| (purpose, path)));
                results.push(UNKNOWN);
            }
            // A name with a capital is a variant's.
            _ if PASSING.contains(&name) || name.starts_with(char::is_uppercase) => {
                results.push(taken_from(Value::Either(values)))
            }
            None if is_defined => {}
            _ => results.push(made_from(values)),
        }
        Value::Either(results)
    }

    fn assign(&mut self, target: &Expression, value: Value) {
        match &target.kind {
            ExpressionKind::Variable(name) => self.put(self.variable(name), value),
            ExpressionKind::Attribute(name) => self.put(Holder::Attribute(name.to_string()), value),
            ExpressionKind::Field(_, name) => self.put(Holder::Field(name.text.to_string()), value),
            ExpressionKind::Index(sides) => {
                let key = self.value(&sides[1]);
                self.assign(&sides[0], Value::Either(vec![key, value]));
            }
            _ => {}
        }
    }

    fn set_field(&mut self, name: &str, value: &Expression) {
        let value = self.value(value);
        self.put(Holder::Field(name.into()), value);
    }

    fn put(&mut self, holder: Holder, value: Value) {
        self.held.entry(holder).or_default().push(value);
    }

    fn variable(&self, name: &str) -> Holder {
        Holder::Variable(self.function.clone(), name.into())
    }
}

/// A container may have been filled under another name, so it can hold more than is known.
fn taken_from(container: Value) -> Value {
    Value::Either(vec![container, UNKNOWN])
}

/// A string that may have these in it, but need not start or end with any.
fn made_from(parts: Vec<Value>) -> Value {
    Value::Joined(parts.into_iter().map(|part| Value::Either(vec![part])).collect())
}

/// In one row, with the strings that touch made one.
fn joined(parts: Vec<Value>) -> Value {
    let mut row = Vec::new();
    let spread = |part| match part {
        Value::Joined(inner) if !inner.is_empty() => inner,
        other => vec![other],
    };
    for part in parts.into_iter().flat_map(spread) {
        match (row.last_mut(), part) {
            (Some(Value::Text(before, _)), Value::Text(text, _)) => *before += &text,
            (None, Value::Text(text, _)) if text.is_empty() => {}
            (_, part) => row.push(part),
        }
    }
    if let [Value::Text(..)] = row[..] { row.remove(0) } else { Value::Joined(row) }
}
