use std::ops::Range;

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use crate::{Hint, Outcome, Problem, Reader, Value};

/// A table can be added to anywhere in the file, so all of it is parsed first, which takes many times its size.
const MAX_BYTES: usize = 16 << 20;

type Node<'a> = Spanned<DeValue<'a>>;

pub struct TomlDocument<'a> {
    text: &'a str,
    root: Node<'a>,
}

pub struct Toml<'a> {
    text: &'a str,
    next: &'a Node<'a>,
    latest: Range<usize>,
    /// What is left of each list and table that has been begun.
    lists: Vec<std::slice::Iter<'a, Node<'a>>>,
    tables: Vec<std::vec::IntoIter<(&'a Spanned<DeString<'a>>, &'a Node<'a>)>>,
}

impl<'a> TomlDocument<'a> {
    pub fn parse(text: &'a str) -> Outcome<Self> {
        if text.len() > MAX_BYTES {
            return Err(Problem::new(0, format!("it is larger than the limit of {} MB for TOML", MAX_BYTES >> 20)));
        }
        let table = DeTable::parse(text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let near = text.get(span.clone()).filter(|near| !near.trim().is_empty());
            let near = near.map_or(String::new(), |near| format!(", at `{:.20}`", near.escape_debug().to_string()));
            Problem::new(span.start, format!("this is not TOML: {}{near}", error.message()))
        })?;
        Ok(TomlDocument { text, root: Spanned::new(table.span(), DeValue::Table(table.into_inner())) })
    }

    pub fn reader(&'a self) -> Toml<'a> {
        Toml { text: self.text, next: &self.root, latest: 0..0, lists: Vec::new(), tables: Vec::new() }
    }
}

impl Reader for Toml<'_> {
    fn take_null(&mut self) -> Outcome<bool> {
        Ok(false)
    }

    fn value(&mut self, _: Hint) -> Outcome<Value<'_>> {
        self.latest = self.next.span();
        let too_large = || Problem::new(self.offset(), format!("{:.40} is too large a number", self.written()));
        Ok(match self.next.get_ref() {
            DeValue::String(text) => Value::Text(text),
            DeValue::Integer(int) => {
                Value::Int(i64::from_str_radix(int.as_str(), int.radix()).map_err(|_| too_large())?)
            }
            DeValue::Float(float) => {
                let is_meant = |number: &f64| !number.is_infinite() || float.as_str().contains("inf");
                Value::Float(float.as_str().parse().ok().filter(is_meant).ok_or_else(too_large)?)
            }
            &DeValue::Boolean(bool) => Value::Bool(bool),
            DeValue::Datetime(_) => Value::Text(self.written()),
            DeValue::Array(elements) => {
                self.lists.push(elements.iter());
                Value::List
            }
            DeValue::Table(table) => {
                let mut entries = Vec::from_iter(table.iter());
                entries.sort_by_key(|(key, _)| key.span().start);
                self.tables.push(entries.into_iter());
                Value::Object
            }
        })
    }

    fn skip(&mut self) -> Outcome<()> {
        Ok(())
    }

    fn has_element(&mut self, _: bool) -> Outcome<bool> {
        let Some(next) = next_or_end(&mut self.lists) else { return Ok(false) };
        self.next = next;
        Ok(true)
    }

    fn key(&mut self, _: bool) -> Outcome<Option<&str>> {
        let Some((key, next)) = next_or_end(&mut self.tables) else { return Ok(None) };
        (self.next, self.latest) = (next, key.span());
        Ok(Some(key.get_ref()))
    }

    fn offset(&self) -> usize {
        self.latest.start
    }

    fn written(&self) -> &str {
        self.text.get(self.latest.clone()).unwrap_or_default()
    }
}

fn next_or_end<Rest: Iterator>(open: &mut Vec<Rest>) -> Option<Rest::Item> {
    open.last_mut()?.next().or_else(|| open.pop().and(None))
}
