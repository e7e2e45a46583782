//! Lines up attributes, fields, arms, the entries of maps and tables of numbers, by widening gaps.

use chasm_syntax::Kind;
use unicode_width::UnicodeWidthStr;

use crate::lines::{Line, Piece};
use crate::roles::Role;

/// Across more spaces than this the eye loses its row, so a much wider entry starts a new column.
const MOST_PADDING: usize = 24;

/// Neighbouring lines of the same shape are lined up.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Attribute { is_annotated: bool },
    Field,
    Arm,
    MapEntry,
    Numbers { count: usize, is_bracketed: bool },
    Other,
}

pub fn align(lines: &mut [Line]) {
    let mut block: Vec<&mut [Piece]> = Vec::new();
    let mut current = (Shape::Other, 0);
    let mut depth = 0;
    // Whether a line of numbers here would be the first of a table, or follow one of its rows.
    let mut is_in_table = false;
    for line in lines {
        let pieces = &mut line.pieces[..];
        // A line that is only a comment does not end a block.
        let next = if pieces.is_empty() { current } else { (shape(pieces, is_in_table), depth) };
        if line.follows_blank || next != current {
            align_block(current.0, &mut block);
            block.clear();
        }
        current = next;
        if let Some(last) = pieces.last() {
            let is_row = matches!(current.0, Shape::Numbers { .. });
            is_in_table = last.kind == Kind::OpenBracket || (is_row && last.kind == Kind::Comma);
            depth += pieces.iter().map(|piece| piece.kind.depth_change()).sum::<i32>();
            block.push(pieces);
        }
    }
    align_block(current.0, &mut block);
}

fn shape(pieces: &[Piece], is_in_table: bool) -> Shape {
    use Kind::*;
    let fits_table =
        |piece: &Piece| is_number(piece) || matches!(piece.kind, Minus | Comma | OpenBracket | CloseBracket);
    match pieces[0].role {
        Some(Role::Attribute) => {
            Shape::Attribute { is_annotated: pieces.get(1).is_some_and(|second| second.kind == ColonColon) }
        }
        Some(Role::Field) => Shape::Field,
        Some(Role::Arm) => Shape::Arm,
        _ if is_in_table && pieces.iter().all(fits_table) => Shape::Numbers {
            count: pieces.iter().filter(|piece| is_number(piece)).count(),
            is_bracketed: pieces[0].kind == OpenBracket,
        },
        _ if outermost(pieces, &[FatArrow]).count() == 1 => Shape::MapEntry,
        _ => Shape::Other,
    }
}

fn is_number(piece: &Piece) -> bool {
    matches!(piece.kind, Kind::Int(_) | Kind::Float(_))
}

fn align_block(shape: Shape, rows: &mut [&mut [Piece]]) {
    match shape {
        Shape::Attribute { .. } | Shape::Field => {
            align_at(rows, &[Kind::ColonColon]);
            align_at(rows, &[Kind::Assign]);
        }
        Shape::Arm | Shape::MapEntry => align_at(rows, &[Kind::Arrow, Kind::FatArrow]),
        Shape::Numbers { count, .. } => align_numbers(rows, count),
        Shape::Other => {}
    }
}

/// Lines up the first of these tokens in each row's first entry.
fn align_at(rows: &mut [&mut [Piece]], kinds: &[Kind]) {
    let (mut pieces, mut columns) = (Vec::new(), Vec::new());
    for row in rows {
        let is_on_first_line = |&position: &usize| row[..position].iter().all(|piece| !piece.text.contains('\n'));
        let first = outermost(row, kinds).next().filter(is_on_first_line);
        if let Some(position) = first {
            columns.push(row[..position].iter().map(|piece| piece.gap + piece.text.width()).sum());
            pieces.push(&mut row[position]);
        }
    }
    pieces.into_iter().zip(paddings(&columns)).for_each(|(piece, padding)| piece.gap += padding);
}

/// Where these tokens stand in the row's first entry, outside the brackets that it opens.
fn outermost(row: &[Piece], kinds: &[Kind]) -> impl Iterator<Item = usize> {
    let entry = row.iter().enumerate().take_while(|(position, piece)| *position == 0 || !piece.starts_entry());
    let mut depth = 0;
    entry.filter_map(move |(position, piece)| {
        depth += piece.kind.depth_change();
        (depth <= 0 && kinds.contains(&piece.kind)).then_some(position)
    })
}

/// Lines up the last digits.
fn align_numbers(rows: &mut [&mut [Piece]], count: usize) {
    let cells: Vec<_> = rows.iter().map(|row| number_cells(row)).collect();
    for column in 0..count {
        let widths: Vec<usize> = cells.iter().map(|row| row[column].1).collect();
        for ((row, cells), padding) in rows.iter_mut().zip(&cells).zip(paddings(&widths)) {
            row[cells[column].0].gap += padding;
        }
    }
}

/// Each number's first piece and its width, counting its sign.
fn number_cells(row: &[Piece]) -> Vec<(usize, usize)> {
    let numbers = row.iter().enumerate().filter(|(_, piece)| is_number(piece));
    let cell = |(position, number): (usize, &Piece)| {
        let sign = usize::from(position > 0 && row[position - 1].kind == Kind::Minus && number.gap == 0);
        (position - sign, sign + number.text.len())
    };
    numbers.map(cell).collect()
}

/// The spaces to add to each width so that neighbours match.
pub fn paddings(widths: &[usize]) -> Vec<usize> {
    let mut paddings = Vec::with_capacity(widths.len());
    while let rest @ [first, ..] = &widths[paddings.len()..] {
        let (mut narrowest, mut widest) = (*first, *first);
        let mut count = 0;
        while let Some(&width) = rest.get(count)
            && widest.max(width) - narrowest.min(width) <= MOST_PADDING
        {
            (narrowest, widest) = (narrowest.min(width), widest.max(width));
            count += 1;
        }
        paddings.extend(rest[..count].iter().map(|width| widest - width));
    }
    paddings
}
