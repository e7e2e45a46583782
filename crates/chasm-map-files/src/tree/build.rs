//! Building a tree.

use chasm_tilemap::Rgba;

use super::value::Value;
use crate::color::color_text;

/// `node! { "name": name, "x": 0 }`
macro_rules! node {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::tree::Value::Node(vec![$(($key.into(), $value.into())),*])
    };
}
pub(crate) use node;

impl Value {
    /// Sets each field that `other` has.
    pub fn extend(&mut self, other: Value) {
        if let Value::Node(fields) = other {
            fields.into_iter().for_each(|(key, value)| self.set(&key, value));
        }
    }

    /// Leaves the field out if it would only say what is assumed.
    pub fn set_unless<T: PartialEq + Into<Value>>(&mut self, key: &str, value: T, assumed: T) {
        if value == assumed { _ = self.remove(key) } else { self.set(key, value.into()) }
    }
}

macro_rules! conversions {
    ($($type:ty, |$value:ident| $converted:expr;)*) => {$(
        impl From<$type> for Value {
            fn from($value: $type) -> Value {
                $converted
            }
        }
    )*};
}

conversions! {
    bool, |truth| Value::Bool(truth);
    i32, |number| Value::Int(number.into());
    u32, |number| Value::Int(number.into());
    i64, |number| Value::Int(number);
    f64, |number| Value::Float(number);
    &str, |text| Value::text(text);
    String, |text| Value::text(text);
    Rgba, |color| Value::text(color_text(color));
    Vec<Value>, |items| Value::List(items);
}
