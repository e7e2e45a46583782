//! JSON to and from the tree.

use std::fmt;
use std::io::{self, Write};

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::value::{Field, Value};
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

    #[inline]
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

/// Indented, with a grid's rows on lines of their own so that a saved map compares well.
pub fn write_json(tree: &Value) -> Vec<u8> {
    let mut json = Vec::new();
    write_value(&mut json, tree, 0, usize::MAX).expect("a vector takes any write");
    json.push(b'\n');
    json
}

fn write_value(json: &mut Vec<u8>, value: &Value, depth: usize, row_length: usize) -> io::Result<()> {
    let inner = depth + 1;
    match value {
        Value::Null => json.extend(b"null"),
        Value::Bool(truth) => write!(json, "{truth}")?,
        Value::Int(number) => write!(json, "{number}")?,
        Value::Float(number) => serde_json::to_writer(json, number)?,
        Value::Text(text) => serde_json::to_writer(json, text.as_str())?,
        Value::Cells(cells) => write_lines(json, b"[]", depth, cells.chunks(row_length), |json, row| {
            let row = serde_json::to_vec(row)?;
            json.write_all(&row[1..row.len() - 1])
        })?,
        Value::List(items) => {
            write_lines(json, b"[]", depth, items, |json, item| write_value(json, item, inner, usize::MAX))?
        }
        Value::Node(fields) => {
            let row_length = value.need::<u32>("width").map_or(usize::MAX, |width| width.max(1) as usize);
            write_lines(json, b"{}", depth, fields, |json, (key, value)| {
                serde_json::to_writer(&mut *json, key.as_str())?;
                json.extend(b": ");
                write_value(json, value, inner, row_length)
            })?;
        }
    }
    Ok(())
}

fn write_lines<Item>(
    json: &mut Vec<u8>,
    &[open, close]: &[u8; 2],
    depth: usize,
    items: impl IntoIterator<Item = Item>,
    mut write_item: impl FnMut(&mut Vec<u8>, Item) -> io::Result<()>,
) -> io::Result<()> {
    json.push(open);
    let mut separator = "";
    for item in items {
        write!(json, "{separator}\n{:1$}", "", depth + 1)?;
        write_item(json, item)?;
        separator = ",";
    }
    if !separator.is_empty() {
        write!(json, "\n{:depth$}", "")?;
    }
    json.write_all(&[close])
}
