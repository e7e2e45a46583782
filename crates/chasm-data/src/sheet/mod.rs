//! CSV and TSV, as a list with an object for each row under the header.

mod header;
mod numbers;
mod rows;

use std::cell::OnceCell;

use numbers::{Mark, Reading};
use rows::{Cell, Rows};

use crate::{Hint, Outcome, Problem, Reader, Value};

/// True and false as people type them, and as spreadsheets in the languages with decimal commas write them.
const BOOLS: [&[&str]; 2] = [
    &["false", "no", "n", "0", "falsch", "faux", "falso", "onwaar", "falskt", "fałsz", "ложь"],
    &["true", "yes", "y", "1", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "sant", "prawda", "истина"],
];

const TOTALS: &[&str] = &["total", "totals", "grand total", "sum", "summe", "gesamt", "totale"];

pub struct Sheet<'a> {
    header: Vec<Cell<'a>>,
    rows: Rows<'a>,
    /// Stays at the first row.
    body: Rows<'a>,
    /// The one that the numbers in the cells agree on, and for each column whether it shows that.
    decimal_mark: OnceCell<Option<(Mark, Vec<bool>)>>,
    /// A map has no default to give an empty cell.
    leaves_out_empty_cells: bool,
    row: Vec<Cell<'a>>,
    place: Place,
    offset: usize,
}

#[derive(Clone, Copy)]
enum Place {
    Start,
    Row,
    Column(usize),
}

impl<'a> Sheet<'a> {
    /// `fields` are the names to look for in a header, or none if each row is to be a map.
    pub fn new(text: &'a str, usual_separator: u8, fields: Option<&[&str]>) -> Outcome<Self> {
        let (header, rows) = header::find(text, usual_separator, fields)?;
        Ok(Sheet {
            offset: header[0].offset,
            header,
            body: rows.rest(),
            rows,
            decimal_mark: OnceCell::new(),
            leaves_out_empty_cells: fields.is_none(),
            row: Vec::new(),
            place: Place::Start,
        })
    }

    fn number(&self, cell: &str, column: usize, hint: Hint) -> Outcome<Option<Value<'static>>> {
        let (mark, as_decimal, as_thousands) = match numbers::read(cell) {
            None => return Ok(None),
            Some(Reading::Sure(number, _)) => return Ok(Some(number)),
            Some(Reading::Either { mark, as_decimal, as_thousands }) => (mark, as_decimal, as_thousands),
        };
        let usual = match (self.rows.separator, mark, hint) {
            // Spreadsheets save with semicolons where the comma is taken for decimals.
            (b';', Mark::Comma, Hint::Float) | (b',' | b'\t' | b'|', Mark::Point, Hint::Float) => Some(true),
            (b';', Mark::Point, Hint::Int) | (b',', Mark::Comma, _) => Some(false),
            _ => None,
        };
        let is_decimal = match (self.decimal_mark.get_or_init(|| self.agreed_mark()), usual) {
            // Another column may hold text, such as a version, so it cannot make thousands of a usual fraction.
            (Some((agreed, columns)), _)
                if mark == *agreed || usual != Some(true) || columns.get(column) == Some(&true) =>
            {
                mark == *agreed
            }
            (None, Some(usual)) => usual,
            _ => {
                let cause = format!("{cell} could mean {as_decimal} or {as_thousands}");
                return Err(Problem::new(self.offset, format!("{cause}: write {as_thousands}, or {cell}0")));
            }
        };
        Ok(Some(if is_decimal { Value::Float(as_decimal) } else { Value::Int(as_thousands) }))
    }

    /// Not the header again, as in sheets that were joined, nor the end of a Markdown block, nor the totals.
    fn is_data(&self) -> bool {
        let texts = || self.row.iter().map(|cell| &cell.text);
        let is_header = self.header.len() > 1 && texts().eq(self.header.iter().map(|cell| &cell.text));
        !(is_header || texts().eq(["```"]) || self.is_totals())
    }

    /// Whether the row is the last, and has only a word such as `Total` and the sums of the columns above it.
    fn is_totals(&self) -> bool {
        let mut filled = self.row.iter().enumerate().filter(|(_, cell)| !cell.is_empty());
        let is_label = |label: &str| TOTALS.iter().any(|word| word.eq_ignore_ascii_case(label.trim_end_matches(':')));
        if !filled.next().is_some_and(|(_, cell)| is_label(&cell.text)) || self.rows.has_more() {
            return false;
        }
        let amount = |column, cell: &Cell| match self.number(cell.text.trim(), column, Hint::Float) {
            Ok(Some(Value::Int(int))) => Some(int as f64),
            Ok(Some(Value::Float(float))) => Some(float),
            _ => None,
        };
        let (mut rows, mut row, mut sums) = (self.body.rest(), Vec::new(), vec![0.0; self.row.len()]);
        while rows.next(&mut row).unwrap_or(false) && row[0].offset < self.row[0].offset {
            (0..)
                .zip(&mut sums)
                .zip(&row)
                .for_each(|((column, sum), cell)| *sum += amount(column, cell).unwrap_or(0.0));
        }
        // A spreadsheet shows it rounded, usually to hundredths.
        let is_sum =
            |(column, cell): (usize, &Cell)| amount(column, cell).is_some_and(|own| (own - sums[column]).abs() < 0.006);
        filled.clone().next().is_some() && filled.all(is_sum)
    }

    fn agreed_mark(&self) -> Option<(Mark, Vec<bool>)> {
        let (mut rows, mut row, mut agreed) = (self.body.rest(), Vec::new(), None);
        let mut columns = vec![false; self.header.len()];
        while rows.next(&mut row).unwrap_or(false) {
            for (cell, shows_it) in row.iter().zip(&mut columns) {
                let Some(Reading::Sure(_, Some(mark))) = numbers::read(cell.text.trim()) else { continue };
                if *agreed.get_or_insert(mark) != mark {
                    return None;
                }
                *shows_it = true;
            }
        }
        Some((agreed?, columns))
    }
}

impl Reader for Sheet<'_> {
    fn take_null(&mut self) -> Outcome<bool> {
        Ok(matches!(self.place, Place::Column(column) if self.row[column].is_empty()))
    }

    fn value(&mut self, hint: Hint) -> Outcome<Value<'_>> {
        let (column, cell) = match self.place {
            Place::Start => return Ok(Value::List),
            Place::Row => return Ok(Value::Object),
            Place::Column(column) => (column, &self.row[column]),
        };
        self.offset = cell.offset;
        let value = match hint {
            Hint::Int | Hint::Float => self.number(cell.text.trim(), column, hint)?,
            Hint::Bool => {
                let word = cell.text.trim().to_lowercase();
                BOOLS.iter().position(|words| words.contains(&&*word)).map(|truth| Value::Bool(truth == 1))
            }
            Hint::Other => None,
        };
        Ok(value.unwrap_or(Value::Text(&cell.text)))
    }

    fn skip(&mut self) -> Outcome<()> {
        Ok(())
    }

    fn has_element(&mut self, _: bool) -> Outcome<bool> {
        while self.rows.next(&mut self.row)? {
            let width = self.header.len();
            if let Some(extra) = self.row.iter().skip(width).find(|cell| !cell.is_empty()) {
                let (text, separator) = (&extra.text, char::from(self.rows.separator));
                let advice = format!("put quotes around a cell that has {separator:?} in it");
                let cause = format!("`{text:.40}` is beyond the header's {width} columns: {advice}");
                return Err(Problem::new(extra.offset, cause));
            }
            if self.is_data() {
                (self.place, self.offset) = (Place::Row, self.row[0].offset);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn key(&mut self, _: bool) -> Outcome<Option<&str>> {
        let first = if let Place::Column(column) = self.place { column + 1 } else { 0 };
        let columns = self.header.iter().zip(&self.row).enumerate().skip(first);
        let mut named = columns.filter(|(_, (name, _))| !name.is_empty());
        let next = named.find(|(_, (_, cell))| !(self.leaves_out_empty_cells && cell.is_empty()));
        let Some((column, (name, _))) = next else { return Ok(None) };
        (self.place, self.offset) = (Place::Column(column), name.offset);
        Ok(Some(name.text.trim()))
    }

    fn offset(&self) -> usize {
        self.offset
    }

    fn written(&self) -> &str {
        if let Place::Column(column) = self.place { &self.row[column].text } else { "" }
    }
}
