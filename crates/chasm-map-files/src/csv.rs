//! Maps that are a table of tile ids.

use chasm_tilemap::{Cell, Tilemap};

use crate::error::{Outcome, quoted};
use crate::terrain::terrain_map;
use crate::text::lines;

pub fn read(text: &str, tile_size: i64) -> Outcome<Tilemap> {
    let separator = [';', ',', '\t', '|'].into_iter().find(|&mark| text.contains(mark));
    let is_one_column = separator.is_none() && !lines(text).any(|line| line.trim().contains(' '));
    let table = Table { text: if is_one_column { text.trim_end() } else { text }, separator, is_one_column };
    let lengths = || table.rows().map(|(_, row)| table.fields(row).count());
    let (height, last_length) = (lengths().count(), lengths().last().ok_or("the file has no tiles")?);
    // In a TMX file's cells, a comma also stands between one row and the next.
    let is_continued = |(_, row)| table.fields(row).last() == Some("") && table.fields(row).count() == last_length + 1;
    let is_one_list = table.rows().take(height - 1).all(is_continued);
    let width = if is_one_list { last_length } else { lengths().max().unwrap_or(0) };
    terrain_map([width, height], tile_size, |grid| {
        for (y, (line, row)) in table.rows().enumerate() {
            for (x, field) in table.fields(row).enumerate().filter(|(_, field)| !field.is_empty()) {
                let cell = cell(field).ok_or_else(|| {
                    let rule = "each value is a whole number, or -1 for empty, and there is no heading";
                    format!("line {line}, column {}: {} is not a tile id; {rule}", x + 1, quoted(field))
                })?;
                if cell.id() != 0 {
                    grid.cells_mut()[y * width + x] = cell.0;
                }
            }
        }
        Ok(())
    })
}

struct Table<'a> {
    text: &'a str,
    /// Without one, spaces separate.
    separator: Option<char>,
    /// Only then does a spreadsheet write a blank row as a blank line.
    is_one_column: bool,
}

impl<'a> Table<'a> {
    /// Each with its line number. Excel's `sep=;` is left out, and so are blank lines that are not rows.
    fn rows(&self) -> impl Iterator<Item = (usize, &'a str)> {
        let is_blank = move |line: &str| line.chars().all(|mark| mark.is_whitespace() && Some(mark) != self.separator);
        (1..)
            .zip(lines(self.text))
            .filter(move |(_, line)| (self.is_one_column || !is_blank(line)) && !line.starts_with("sep="))
    }

    fn fields(&self, row: &'a str) -> impl Iterator<Item = &'a str> {
        let fields = row.trim_matches(' ').split([self.separator.unwrap_or(' ')]).map(str::trim);
        let fields = fields.filter(|field| self.separator.is_some() || self.is_one_column || !field.is_empty());
        fields.map(|field| field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(field, str::trim))
    }
}

fn cell(field: &str) -> Option<Cell> {
    /// Tiled writes a flipped tile as a signed number. Nearer to 0 than this, it is more likely a mistake.
    const LAST_FLIPPED: i64 = -(1 << 27);
    // A spreadsheet may write 3.0 or 1.2E+03. Three digits after a point could be thousands.
    let from_decimal = || {
        let is_ambiguous = field.split_once('.').is_some_and(|(_, rest)| rest.len() == 3 && !rest.contains(['e', 'E']));
        field.parse::<f64>().ok().filter(|number| number.fract() == 0.0 && !is_ambiguous).map(|number| number as i64)
    };
    match field.parse::<i64>().ok().or_else(from_decimal)? {
        -1 => Some(Cell(0)),
        number @ (0..=0xffff_ffff | -0x8000_0000..=LAST_FLIPPED) => Some(Cell(number as u32)),
        _ => None,
    }
}
