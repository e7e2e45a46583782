//! The tree's values, with typed access to their fields.

use chasm_tilemap::Rgba;
use smol_str::SmolStr;

use crate::color::parse_color;
use crate::error::{Outcome, quoted};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(SmolStr),
    /// A list of small whole numbers, in four bytes each, since most of a map is that.
    Cells(Vec<u32>),
    List(Vec<Value>),
    Node(Vec<Field>),
}

pub type Field = (SmolStr, Value);

/// What a field can be read as. Old files write numbers and truth as text.
pub trait FromValue<'a>: Sized {
    const EXPECTED: &'static str;
    fn from_value(value: &'a Value) -> Option<Self>;
}

impl Value {
    pub fn text(text: impl AsRef<str>) -> Value {
        Value::Text(SmolStr::new(text))
    }

    pub fn fields(&self) -> &[Field] {
        if let Value::Node(fields) = self { fields } else { &[] }
    }

    /// A null field counts as absent.
    pub fn field(&self, key: &str) -> Option<&Value> {
        let found = self.fields().iter().rfind(|(name, _)| name == key);
        found.map(|(_, value)| value).filter(|value| !matches!(value, Value::Null))
    }

    pub fn field_mut(&mut self, key: &str) -> Option<&mut Value> {
        let Value::Node(fields) = self else { return None };
        fields.iter_mut().rfind(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.field(key).is_some()
    }

    /// Whether the field holds this text.
    pub fn says(&self, key: &str, text: &str) -> bool {
        matches!(self.field(key), Some(Value::Text(found)) if found == text)
    }

    pub fn get<'a, T: FromValue<'a>>(&'a self, key: &str) -> Outcome<Option<T>> {
        let wrong = |value: &Value| format!("`{key}` is {}, but must be {}", value.describe(), T::EXPECTED);
        self.field(key).map(|value| T::from_value(value).ok_or_else(|| wrong(value))).transpose()
    }

    pub fn need<'a, T: FromValue<'a>>(&'a self, key: &str) -> Outcome<T> {
        self.get(key)?.ok_or_else(|| missing(key))
    }

    pub fn or<'a, T: FromValue<'a>>(&'a self, key: &str, default: T) -> Outcome<T> {
        Ok(self.get(key)?.unwrap_or(default))
    }

    pub fn pair<'a, T: FromValue<'a> + Copy>(&'a self, keys: [&str; 2], default: [T; 2]) -> Outcome<[T; 2]> {
        Ok([self.or(keys[0], default[0])?, self.or(keys[1], default[1])?])
    }

    pub fn need_pair<'a, T: FromValue<'a>>(&'a self, keys: [&str; 2]) -> Outcome<[T; 2]> {
        Ok([self.need(keys[0])?, self.need(keys[1])?])
    }

    /// Empty if absent.
    pub fn string(&self, key: &str) -> Outcome<&str> {
        self.or(key, "")
    }

    /// Empty if absent.
    pub fn list(&self, key: &str) -> Outcome<&[Value]> {
        self.or(key, &[][..])
    }

    /// A list of just so many numbers.
    pub fn numbers<const COUNT: usize>(&self, key: &str) -> Outcome<Option<[f64; COUNT]>> {
        let read = |value: &Value| match value {
            Value::Cells(cells) => <[u32; COUNT]>::try_from(&cells[..]).ok().map(|cells| cells.map(f64::from)),
            Value::List(items) => items.iter().map(f64::from_value).collect::<Option<Vec<_>>>()?.try_into().ok(),
            _ => None,
        };
        self.field(key).map(|value| read(value).ok_or_else(|| format!("`{key}` must be {COUNT} numbers"))).transpose()
    }

    pub fn need_numbers<const COUNT: usize>(&self, key: &str) -> Outcome<[f64; COUNT]> {
        self.numbers(key)?.ok_or_else(|| missing(key))
    }

    /// A list of any length. Empty if absent.
    pub fn cells(&self, key: &str) -> Outcome<Vec<u32>> {
        let cells = match self.field(key) {
            Some(Value::Cells(cells)) => Some(cells.clone()),
            _ => self.list(key).ok().and_then(|items| items.iter().map(u32::from_value).collect()),
        };
        cells.ok_or_else(|| format!("`{key}` must be whole numbers that are not negative"))
    }

    pub fn list_mut(&mut self, key: &str) -> &mut [Value] {
        if let Some(Value::List(items)) = self.field_mut(key) { items } else { &mut [] }
    }

    pub fn set(&mut self, key: &str, value: Value) {
        if let Some(old) = self.field_mut(key) {
            *old = value;
        } else if let Value::Node(fields) = self {
            fields.push((key.into(), value));
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        let Value::Node(fields) = self else { return None };
        let index = fields.iter().rposition(|(name, _)| name == key)?;
        Some(fields.remove(index).1)
    }

    /// Adds to the list in a field, which need not exist yet.
    pub fn push(&mut self, key: &str, item: Value) {
        match self.field_mut(key) {
            Some(Value::List(items)) => items.push(item),
            _ => self.set(key, Value::List(vec![item])),
        }
    }

    /// Roughly how many bytes it takes.
    pub fn memory(&self) -> usize {
        let held = match self {
            Value::Text(text) => text.len(),
            Value::Cells(cells) => cells.len() * size_of::<Value>(),
            Value::List(items) => items.iter().map(Value::memory).sum(),
            Value::Node(fields) => fields.iter().map(|(key, value)| key.len() + value.memory()).sum(),
            _ => 0,
        };
        size_of::<Value>() + held
    }

    fn describe(&self) -> String {
        match self {
            Value::Null => "null".into(),
            Value::Bool(truth) => truth.to_string(),
            Value::Int(number) => number.to_string(),
            Value::Float(number) => format!("{number:?}"),
            Value::Text(text) => quoted(text),
            Value::Cells(_) | Value::List(_) => "a list".into(),
            Value::Node(_) => "an object".into(),
        }
    }
}

fn missing(key: &str) -> String {
    format!("`{key}` is missing")
}

macro_rules! readable {
    ($($type:ty, $expected:literal, |$value:ident| $read:expr;)*) => {$(
        impl<'a> FromValue<'a> for $type {
            const EXPECTED: &'static str = $expected;
            fn from_value($value: &'a Value) -> Option<Self> {
                $read
            }
        }
    )*};
}

readable! {
    f64, "a number", |value| match value {
        Value::Int(number) => Some(*number as f64),
        Value::Float(number) => Some(*number),
        Value::Text(text) => text.trim().parse().ok().filter(|number: &f64| number.is_finite()),
        _ => None,
    };
    i64, "a whole number", |value| match value {
        Value::Int(number) => Some(*number),
        _ => f64::from_value(value).filter(|number| number.fract() == 0.0).map(|number| number as i64),
    };
    u32, "a whole number from 0 to 4294967295", |value| i64::from_value(value)?.try_into().ok();
    i32, "a whole number within 2147483647 of 0", |value| i64::from_value(value)?.try_into().ok();
    bool, "true or false", |value| match value {
        Value::Bool(truth) => Some(*truth),
        Value::Text(text) if let Ok(truth) = text.parse() => Some(truth),
        _ => i64::from_value(value).map(|number| number != 0),
    };
    &'a str, "text", |value| if let Value::Text(text) = value { Some(text) } else { None };
    Rgba, "a colour such as #ff8000", |value| parse_color(FromValue::from_value(value)?);
    &'a [Value], "a list of objects", |value| match value {
        Value::List(items) => Some(items),
        _ => None,
    };
}
