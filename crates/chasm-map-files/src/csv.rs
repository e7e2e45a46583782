//! Maps that are a table of tile ids.

use chasm_tilemap::{Cell, Tilemap};

use crate::error::{Outcome, quoted};
use crate::terrain_map;

pub fn read(text: &str, tile_size: i64) -> Outcome<Tilemap> {
    let table = Table { text, separator: [';', ',', '\t', '|'].into_iter().find(|&mark| text.contains(mark)) };
    let (mut width, mut filled_rows, mut bare_rows, mut has_blank_cells) = (0, 0, 0, false);
    for (_, row) in table.rows() {
        let (mut length, mut filled) = (0, 0);
        for (index, _) in table.fields(row).enumerate().filter(|(_, field)| !field.is_empty()) {
            (length, filled) = (index + 1, filled + 1);
        }
        *(if filled == 0 { &mut bare_rows } else { &mut filled_rows }) += 1;
        has_blank_cells |= filled < length;
        width = width.max(length);
    }
    if filled_rows == 0 {
        return Err("the file has no tiles".into());
    }
    // A row of nothing but separators is part of the level only where blanks are how empty cells are written.
    let is_kept = |row| has_blank_cells || table.fields(row).any(|field| !field.is_empty());
    terrain_map([width, filled_rows + if has_blank_cells { bare_rows } else { 0 }], tile_size, |grid| {
        for (y, (line, row)) in table.rows().filter(|(_, row)| is_kept(row)).enumerate() {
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
}

impl<'a> Table<'a> {
    /// Each with its line number. Blank lines and Excel's `sep=;` are left out.
    fn rows(&self) -> impl Iterator<Item = (usize, &'a str)> {
        let lines = self.text.lines().flat_map(|line| line.split('\r'));
        let is_blank = move |line: &str| line.chars().all(|mark| mark.is_whitespace() && Some(mark) != self.separator);
        (1..).zip(lines).filter(move |(_, line)| !is_blank(line) && !line.starts_with("sep="))
    }

    fn fields(&self, row: &'a str) -> impl Iterator<Item = &'a str> {
        let fields = row.split([self.separator.unwrap_or(' ')]).map(str::trim);
        let fields = fields.filter(|field| self.separator.is_some() || !field.is_empty());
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
