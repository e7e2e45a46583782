//! Where a call takes its arguments: into functions, containers, and the builtins that take a path.

use std::rc::Rc;

use ahash::AHashSet;
use chasm_syntax::Span;
use chasm_syntax::tree::{Call, Expression, ExpressionKind, Function, Parameter, TypeName, TypeNameKind};

use super::Purpose;
use super::flow::Reader;
use super::values::{Body, Callee, Holder, UNKNOWN, Value, made_from, taken_from};

/// The builtins that take a path for something other than loading a picture, a sound or a map.
const PURPOSES: &[(&str, Purpose)] = &[
    ("asset_exists", Purpose::ExpectAsset),
    ("tilemap_save", Purpose::ExpectAsset),
    ("load_data", Purpose::LoadData),
    ("load_text", Purpose::LoadText),
    ("asset_list", Purpose::ListAssets),
    ("folder_list", Purpose::ListFiles),
    ("file_try_read", Purpose::ReadFile),
    ("file_read", Purpose::ReadFile),
    ("file_exists", Purpose::ReadFile),
    ("file_write", Purpose::WriteFile),
];

/// What puts its arguments into its first one, and what gives back what it was given without changing any string.
const STORING: &[&str] = &["push", "insert", "set", "fill"];
pub const PASSING: &[&str] = &[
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

#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub function: &'a Function,
    /// An array's method has none. It is read again for each call, so that the strings of one do not reach another.
    pub body: Option<Body>,
}

#[derive(Clone)]
pub struct Argument {
    name: Option<String>,
    value: Value,
    place: Option<Holder>,
}

/// A call of whatever functions a value turns out to be.
pub struct Application {
    callee: Value,
    arguments: Vec<Argument>,
    site: Span,
}

impl<'a> Reader<'a> {
    pub fn call(&mut self, call: &Call, piped: Option<&Expression>) -> Value {
        let (name, site) = (call.name.text.as_str(), call.name.span);
        let receiver = call.receiver.as_ref().filter(|receiver| !self.is_module(receiver));
        let arguments = self.arguments(receiver.into_iter().chain(piped).chain(&call.arguments));
        let variable = if call.receiver.is_some() { Holder::member(name) } else { self.variable(name) };
        let outcome = self.apply(Value::Held(variable), arguments[usize::from(receiver.is_some())..].into(), site);
        let mut results = vec![outcome, self.call_named(name, &arguments, site)];
        if receiver.is_some() {
            // `s.upper()` is short for `str_upper(s)`, which may be the program's own.
            results.extend(self.call_definitions(&format!("str_{name}"), &arguments, site));
            // A built-in method wins over the program's function of its name.
            let is_own = self.functions.get(name).is_some_and(|all| all.iter().any(|one| one.body.is_some()));
            let is_method = |prefix: &&str| self.builtins.contains_key(&*[prefix, name].concat());
            if is_own && !PASSING.contains(&name) && ["str_", "tilemap_"].iter().any(is_method) {
                results.push(made_from(values_of(&arguments)));
            }
        }
        Value::Either(results)
    }

    pub fn arguments<'e>(&mut self, written: impl IntoIterator<Item = &'e Expression>) -> Vec<Argument> {
        let argument = |written: &Expression| {
            let (name, written) = match &written.kind {
                ExpressionKind::Named(pair) => (Some(pair.0.text.to_string()), &pair.1),
                _ => (None, written),
            };
            Argument { name, value: self.value(written), place: self.place(written) }
        };
        written.into_iter().map(argument).collect()
    }

    /// What the program's own definitions of an operator give. Strings reach the others only inside fields.
    pub fn operate(&mut self, sign: &str, operands: &[Value], site: Span) -> Vec<Value> {
        let has_strings = |definition: &&Definition| {
            let Function { parameters, result, type_parameters, .. } = definition.function;
            !type_parameters.is_empty() || parameters.iter().map(|one| &one.ty).chain(result).any(mentions_string)
        };
        let definitions = self.functions.get(sign).into_iter().flatten().filter(has_strings);
        let definitions: Vec<Definition> = definitions.copied().collect();
        let arguments = || Vec::from_iter(operands.iter().cloned().map(Argument::from));
        definitions.into_iter().filter_map(|definition| self.enter(definition, &arguments(), site)).collect()
    }

    fn call_named(&mut self, name: &str, arguments: &[Argument], site: Span) -> Value {
        let (mut results, values) = (self.call_definitions(name, arguments, site), values_of(arguments));
        let (name, is_defined) = (self.aliases.get(name).copied().unwrap_or(name), !results.is_empty());
        if let [Argument { place: Some(container), .. }, ..] = arguments
            && (STORING.contains(&name) || name.contains("append"))
        {
            let stored = values[1..].to_vec();
            self.put(
                container.clone(),
                if STORING.contains(&name) { Value::Either(stored) } else { made_from(stored) },
            );
        }
        // `m.save(path)` is short for `tilemap_save(m, path)`.
        let name = if name == "save" && values.len() == 2 && !is_defined { "tilemap_save" } else { name };
        self.flow.saves |= ["save_value", "save_delete", "tilemap_save"].contains(&name);
        match self.builtins.get(name) {
            Some(&Some(position)) => {
                let purpose = PURPOSES.iter().find(|entry| entry.0 == name).map_or(Purpose::LoadAsset, |entry| entry.1);
                // Any file could be data, so what the program's own `load_text` is given must not be packed.
                let is_hidden = is_defined && purpose.is_data();
                let path = given_for(arguments, position, "path").filter(|_| !is_hidden);
                self.flow.paths.extend(path.map(|path| (purpose, path.value.clone())));
                results.push(UNKNOWN);
            }
            // A name with a capital is a variant's.
            _ if PASSING.contains(&name) || name.starts_with(char::is_uppercase) => {
                results.push(taken_from(Value::Either(values)))
            }
            None if is_defined => {}
            // The functions that the variable or field holds say what it gives.
            None if self.may_hold_function(name) => results.push(UNKNOWN),
            _ => results.push(made_from(values)),
        }
        Value::Either(results)
    }

    fn may_hold_function(&self, name: &str) -> bool {
        self.is_variable(name) || self.members.contains(name) || name.starts_with('@')
    }

    /// The result of each overload that has room for the arguments.
    fn call_definitions(&mut self, name: &str, arguments: &[Argument], site: Span) -> Vec<Value> {
        let definitions = self.functions.get(name).cloned().unwrap_or_default();
        definitions.into_iter().filter_map(|definition| self.enter(definition, arguments, site)).collect()
    }

    fn enter(
        &mut self,
        Definition { function, body }: Definition,
        arguments: &[Argument],
        site: Span,
    ) -> Option<Value> {
        let parameters = function.parameters.iter().enumerate();
        let given: Vec<_> =
            parameters.map(|(position, one)| (one, given_for(arguments, position, &one.name.text))).collect();
        let is_complete = given.iter().all(|(parameter, argument)| argument.is_some() || parameter.default.is_some());
        if !is_complete || given.iter().filter(|pair| pair.1.is_some()).count() != arguments.len() {
            return None;
        }
        let key = (site, function.name.span);
        let body = body.or(self.copies.get(&key).copied()).unwrap_or_else(|| {
            let body = self.new_body();
            self.copies.insert(key, body);
            self.function(function, body);
            body
        });
        for (parameter, argument) in given {
            let (Some(argument), name) = (argument, parameter.name.text.to_string()) else { continue };
            if let Some(place) = argument.place.as_ref().filter(|_| is_shared(parameter)) {
                self.put(place.clone(), Value::Held(Holder::Written(body, name.clone())));
            }
            self.put(Holder::Variable(body, name), argument.value.clone());
        }
        Some(Value::Held(Holder::Result(body)))
    }

    pub fn apply(&mut self, callee: Value, arguments: Vec<Argument>, site: Span) -> Value {
        self.applications.push(Rc::new(Application { callee, arguments, site }));
        Value::Held(Holder::Outcome(self.applications.len() - 1))
    }

    /// A function that is a value can be called from where it is not followed to, with anything.
    pub fn escape(&mut self, name: &str, site: Span) {
        let own = self.functions.get(name).into_iter().flatten().map(|one| one.function.parameters.len());
        let path = self.builtins.get(self.aliases.get(name).unwrap_or(&name)).map(|path| path.unwrap_or(0) + 1);
        for count in own.chain(path).collect::<Vec<_>>() {
            self.call_named(name, &vec![UNKNOWN.into(); count], site);
        }
    }

    /// Joins each call of a value to the functions that reach it, which may let others reach further.
    pub fn link(&mut self) {
        let (mut linked, mut is_growing) = (AHashSet::new(), true);
        while std::mem::take(&mut is_growing) {
            for number in 0..self.applications.len() {
                let application = self.applications[number].clone();
                for callee in self.callees(&application.callee) {
                    if linked.insert((number, callee.clone())) {
                        let result = self.call_callee(callee, &application);
                        self.put(Holder::Outcome(number), result);
                        is_growing = true;
                    }
                }
            }
        }
    }

    fn call_callee(&mut self, callee: Option<Callee>, Application { arguments, site, .. }: &Application) -> Value {
        match callee {
            Some(Callee::Named(name)) => self.call_named(&name, arguments, *site),
            Some(Callee::Closure(body, parameters)) => {
                for (name, argument) in parameters.into_iter().zip(arguments) {
                    self.put(Holder::Variable(body, name), argument.value.clone());
                }
                Value::Held(Holder::Result(body))
            }
            None => UNKNOWN,
        }
    }

    /// The functions that a value can be. `None` stands for one that is not known.
    fn callees(&self, value: &Value) -> Vec<Option<Callee>> {
        let (mut pending, mut followed, mut found) = (vec![value], AHashSet::new(), Vec::new());
        while let Some(value) = pending.pop() {
            match value {
                Value::Function(callee) => found.push(Some(callee.clone())),
                Value::Joined(parts) if parts.is_empty() => found.push(None),
                Value::Held(holder) if followed.insert(holder) => {
                    pending.extend(self.flow.held.get(holder).into_iter().flatten());
                }
                Value::Either(values) => pending.extend(values),
                Value::Text(..) | Value::Joined(_) | Value::Held(_) => {}
            }
        }
        found
    }
}

impl From<Value> for Argument {
    fn from(value: Value) -> Argument {
        Argument { name: None, value, place: None }
    }
}

/// Whether what a function stores in it reaches the caller.
pub fn is_shared(parameter: &Parameter) -> bool {
    parameter.reference.is_some() || matches!(parameter.ty.kind, TypeNameKind::Array(_) | TypeNameKind::Map(..))
}

fn given_for<'a>(arguments: &'a [Argument], position: usize, name: &str) -> Option<&'a Argument> {
    let in_place = arguments.get(position).filter(|argument| argument.name.is_none());
    in_place.or_else(|| arguments.iter().find(|argument| argument.name.as_deref() == Some(name)))
}

fn values_of(arguments: &[Argument]) -> Vec<Value> {
    arguments.iter().map(|argument| argument.value.clone()).collect()
}

fn mentions_string(ty: &TypeName) -> bool {
    matches!(ty.as_word(), Some("string" | "str")) || ty.parts().into_iter().any(mentions_string)
}
