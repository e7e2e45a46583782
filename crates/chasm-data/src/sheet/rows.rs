//! A sheet's text as rows of cells.

use std::borrow::Cow;

use csv_core::{ReadFieldResult, ReaderBuilder};

use crate::text::with_lf;
use crate::{Outcome, Problem};

/// As many as a spreadsheet has.
const MAX_COLUMNS: usize = 16_384;

#[derive(Clone)]
pub struct Cell<'a> {
    /// Without the spaces around it, but with those inside its quotes.
    pub text: Cow<'a, str>,
    pub offset: usize,
}

pub struct Rows<'a> {
    text: &'a str,
    pub separator: u8,
    pub offset: usize,
    splitter: Box<csv_core::Reader>,
}

impl Cell<'_> {
    pub fn is_empty(&self) -> bool {
        self.text.trim_start().is_empty()
    }
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str, separator: u8, offset: usize) -> Self {
        Rows { text, separator, offset, splitter: Box::new(ReaderBuilder::new().delimiter(separator).build()) }
    }

    /// The rows that are still to come.
    pub fn rest(&self) -> Self {
        Rows::new(self.text, self.separator, self.offset)
    }

    /// Whether anything but blank rows is left.
    pub fn has_more(&self) -> bool {
        self.text.bytes().skip(self.offset).any(|byte| byte != self.separator && !b" \t\r\n\"".contains(&byte))
    }

    /// Gives the next row that has anything in it, or false at the end.
    pub fn next(&mut self, cells: &mut Vec<Cell<'a>>) -> Outcome<bool> {
        loop {
            cells.clear();
            self.pass(b" \t\r\n");
            if self.offset == self.text.len() {
                return Ok(false);
            }
            while !self.add_cell(cells)? {
                if cells.len() == MAX_COLUMNS {
                    return Err(Problem::new(self.offset, format!("a row has more than {MAX_COLUMNS} cells")));
                }
            }
            if !cells.iter().all(Cell::is_empty) {
                return Ok(true);
            }
        }
    }

    fn pass(&mut self, blanks: &[u8]) {
        let is_blank = |byte: &&u8| blanks.contains(byte) && **byte != self.separator;
        self.offset += self.text.as_bytes()[self.offset..].iter().take_while(is_blank).count();
    }

    /// Says whether it ends its row.
    fn add_cell(&mut self, cells: &mut Vec<Cell<'a>>) -> Outcome<bool> {
        // A quote after a space still opens a cell.
        self.pass(b" \t");
        let (offset, mut unused) = (self.offset, [0; 128]);
        let (is_last, ending) = loop {
            let (result, taken, _) = self.splitter.read_field(&self.text.as_bytes()[self.offset..], &mut unused);
            self.offset += taken;
            match result {
                ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
                ReadFieldResult::Field { record_end } => break (record_end, taken.min(1)),
                ReadFieldResult::End => break (true, 0),
            }
        };
        let written = self.text[offset..self.offset - ending].trim();
        let text = unquoted(written).ok_or_else(|| {
            let start = written.lines().next().unwrap_or_default();
            Problem::new(offset, format!("the quote that opens the cell `{start:.40}` is not closed"))
        })?;
        cells.push(Cell { text, offset });
        Ok(is_last)
    }
}

/// The splitter takes any quotes without complaint, and one that is left open would swallow the rows after it.
fn unquoted(written: &str) -> Option<Cow<'_, str>> {
    let Some(rest) = written.strip_prefix('"') else { return Some(written.into()) };
    match rest.strip_suffix('"').filter(|inside| inside.split("\"\"").all(|piece| !piece.contains('"'))) {
        Some(inside) if inside.contains('"') => Some(with_lf(inside.replace("\"\"", "\"").into())),
        Some(inside) => Some(with_lf(inside.into())),
        // As in `"Halt!" he said`, the quotes are part of the text.
        None => (rest.matches('"').count() % 2 == 1 && !rest.contains(['\r', '\n'])).then_some(written.into()),
    }
}
