//! JSON to and from the tree.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::{Field, Value};
use crate::error::Outcome;
use crate::limits::Budget;

/// serde_json itself refuses deep nesting.
pub fn parse_json(text: &str, budget: &mut Budget) -> Outcome<Value> {
    let mut parser = serde_json::Deserializer::from_str(text);
    let tree = Builder(budget).deserialize(&mut parser).and_then(|tree| parser.end().map(|()| tree));
    tree.map_err(|error| match error.is_eof() {
        true => format!("line {}: the file is cut short", error.line()),
        false => format!("bad JSON: {error}"),
    })
}

struct Builder<'a>(&'a mut Budget);

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Value, E> {
        Ok(Value::Bool(truth))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Int(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(number.try_into().map_or(Value::Float(number as f64), Value::Int))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::Float(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::text(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Value, A::Error> {
        let mut cells = Vec::new();
        let mut next = loop {
            match sequence.next_element_seed(Builder(self.0))? {
                Some(Value::Int(number)) if let Ok(cell) = u32::try_from(number) => cells.push(cell),
                None if !cells.is_empty() => return Ok(Value::Cells(cells)),
                other => break other,
            }
        };
        self.0.spend(cells.len() * size_of::<Value>()).map_err(de::Error::custom)?;
        let mut items: Vec<_> = cells.into_iter().map(|cell| Value::Int(cell.into())).collect();
        while let Some(item) = next {
            self.0.spend(size_of::<Value>()).map_err(de::Error::custom)?;
            items.push(item);
            next = sequence.next_element_seed(Builder(self.0))?;
        }
        items.shrink_to_fit();
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Value, A::Error> {
        let mut fields = Vec::new();
        while let Some(Value::Text(key)) = object.next_key_seed(Builder(self.0))? {
            self.0.spend(size_of::<Field>()).map_err(de::Error::custom)?;
            fields.push((key, object.next_value_seed(Builder(self.0))?));
        }
        fields.shrink_to_fit();
        Ok(Value::Node(fields))
    }
}
