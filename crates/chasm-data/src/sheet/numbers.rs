//! Numbers as spreadsheets show them: `1,234.5`, `1.234,5`, `1 234,5`, `1.2E+03`, and for accountants `(5)` or `5-`.

use crate::Value;
use crate::names::narrow;

/// What separates a number's whole part from its fraction.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Point,
    Comma,
}

pub enum Reading {
    /// With its decimal mark, if it shows which that is.
    Sure(Value<'static>, Option<Mark>),
    /// It has one mark, before three digits.
    Either { mark: Mark, as_decimal: f64, as_thousands: i64 },
}

pub fn read(cell: &str) -> Option<Reading> {
    if let Ok(int) = cell.parse() {
        return Some(Reading::Sure(Value::Int(int), None));
    }
    if let Some(digits) = cell.strip_prefix("0x").filter(|digits| !digits.starts_with(['+', '-'])) {
        return Some(Reading::Sure(Value::Int(i64::from_str_radix(digits, 16).ok()?), None));
    }
    let cell: String = cell.chars().map(narrow).collect();
    let [with_point, with_comma] = [Mark::Point, Mark::Comma].map(|mark| number(&cell, mark));
    Some(match (with_point, with_comma) {
        (Some(Value::Float(as_decimal)), Some(Value::Int(as_thousands))) => {
            Reading::Either { mark: Mark::Point, as_decimal, as_thousands }
        }
        (Some(Value::Int(as_thousands)), Some(Value::Float(as_decimal))) => {
            Reading::Either { mark: Mark::Comma, as_decimal, as_thousands }
        }
        (Some(same), Some(_)) => Reading::Sure(same, None),
        (Some(only), None) => Reading::Sure(only, Some(Mark::Point)),
        (None, only) => Reading::Sure(only?, Some(Mark::Comma)),
    })
}

fn number(cell: &str, mark: Mark) -> Option<Value<'static>> {
    let (decimal, other) = if mark == Mark::Point { ('.', ',') } else { (',', '.') };
    let in_accounts = || cell.strip_suffix('-').or_else(|| cell.strip_prefix('(')?.strip_suffix(')'));
    let (sign, size) = match cell.strip_prefix(['-', '\u{2212}']).or_else(in_accounts) {
        Some(size) => ("-", size),
        None => ("", cell.strip_prefix('+').unwrap_or(cell)),
    };
    let (whole, rest) = size.split_at(size.find([decimal, 'e', 'E']).unwrap_or(size.len()));
    let mut groups = whole.split([other, ' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}']);
    let first = groups.next()?;
    let is_grouped = (1..=3).contains(&first.len()) && !first.starts_with('0') && !rest.contains(['e', 'E']);
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    if !is_digits(first) || !groups.clone().all(|group| is_grouped && group.len() == 3 && is_digits(group)) {
        return None;
    }
    let fraction = rest.strip_prefix(decimal).map_or(["", rest], |fraction| [".", fraction]);
    let plain: String = [sign, first].into_iter().chain(groups).chain(fraction).collect();
    let float = || plain.parse().ok().filter(|float: &f64| float.is_finite()).map(Value::Float);
    plain.parse().ok().map(Value::Int).or_else(float)
}
