//! What is known of a value: the strings and the functions that it may be or hold.

use chasm_syntax::Span;

/// A container stands for all that it holds.
#[derive(Clone)]
pub enum Value {
    Text(String, Span),
    Function(Callee),
    Held(Holder),
    Either(Vec<Value>),
    Joined(Vec<Value>),
}

pub const NOTHING: Value = Value::Either(Vec::new());
pub const UNKNOWN: Value = Value::Joined(Vec::new());

/// The number of a function's or a closure's body. The top level has 0.
pub type Body = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Callee {
    Named(String),
    Closure(Body, Vec<String>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Holder {
    Variable(Body, String),
    /// What is stored in a parameter that is a ref or a container, and so in the caller's.
    Written(Body, String),
    Attribute(String),
    Field(String),
    Result(Body),
    /// That of a call of a function value, by its number.
    Outcome(usize),
}

impl Holder {
    /// What follows a dot: a field, or a sealed module's attribute.
    pub fn member(name: &str) -> Holder {
        if name.starts_with('@') { Holder::Attribute(name.into()) } else { Holder::Field(name.into()) }
    }
}

/// A container may have been filled under another name, so it can hold more than is known.
pub fn taken_from(container: Value) -> Value {
    Value::Either(vec![container, UNKNOWN])
}

/// A string that may have these in it, but need not start or end with any.
pub fn made_from(parts: Vec<Value>) -> Value {
    Value::Joined(parts.into_iter().map(|part| Value::Either(vec![part])).collect())
}

/// In one row, with the strings that touch made one.
pub fn joined(parts: Vec<Value>) -> Value {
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
