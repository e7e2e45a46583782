//! Writes the lines: first the code, and then, once its widths are known, the comments beside it.

use std::ops::Range;

use chasm_syntax::{Kind, MAX_SOURCE_BYTES};
use unicode_width::UnicodeWidthStr;

use crate::TooLarge;
use crate::columns::paddings;
use crate::indentation::{Indentation, STEP, ends_contents};
use crate::lines::{Line, last_line};

/// The least space between code and its comment.
const COMMENT_GAP: usize = 2;

/// A line whose code has been written.
struct Row<'a> {
    line: &'a Line<'a>,
    code: Range<usize>,
    indentation: usize,
    /// The column after the code.
    end: usize,
    comment_column: usize,
}

#[derive(Default)]
struct Output {
    text: String,
    column: usize,
}

pub fn print(lines: &[Line]) -> Result<String, TooLarge> {
    let mut code = Output::default();
    let mut rows = write_code(lines, &mut code)?;
    place_comments(&mut rows);
    let mut output = Output::default();
    for row in rows {
        output.write(0, if row.line.follows_blank { "\n" } else { "" })?;
        output.write(0, &code.text[row.code])?;
        if let Some(comment) = row.line.comment {
            output.write(row.comment_column - row.end, comment.text)?;
        }
        output.write(0, "\n")?;
    }
    Ok(output.text)
}

fn write_code<'a>(lines: &'a [Line], code: &mut Output) -> Result<Vec<Row<'a>>, TooLarge> {
    let mut rows = Vec::with_capacity(lines.len());
    let mut nesting = Indentation::new();
    let comment_row = |line, column| Row { line, code: 0..0, indentation: column, end: 0, comment_column: column };
    for group in lines.split_inclusive(|line| !line.pieces.is_empty()) {
        let Some((line, above)) = group.split_last().filter(|(last, _)| !last.pieces.is_empty()) else {
            rows.extend(group.iter().map(|line| comment_row(line, 0)));
            break;
        };
        let first = line.pieces[0].kind;
        let indentation = nesting.start_line(&line.pieces[0]);
        for comment_line in above {
            // Only its author knows whether a comment above an `else` ends one branch or heads the next.
            let heads_branch = matches!(first, Kind::Else | Kind::Elsif)
                && comment_line.comment.is_some_and(|comment| comment.written_column <= line.written_column);
            let is_inside = ends_contents(first) && !heads_branch;
            rows.push(comment_row(comment_line, if is_inside { nesting.inside() } else { indentation }));
        }
        let start = code.text.len();
        code.column = 0;
        code.write(indentation, "")?;
        for (position, piece) in line.pieces.iter().enumerate() {
            match piece.block {
                Some(value) => code.write_block(piece.gap, value, indentation + STEP)?,
                None => code.write(piece.gap, piece.text)?,
            }
            nesting.pass(piece, line.pieces.get(position + 1).map(|next| code.column + next.gap));
        }
        let end = code.column;
        rows.push(Row { line, code: start..code.text.len(), indentation, end, comment_column: end + COMMENT_GAP });
    }
    Ok(rows)
}

fn place_comments(rows: &mut [Row]) {
    let is_trailed = |row: &Row| row.line.comment.is_some() && !row.code.is_empty();
    let are_neighbours = |above: &Row, below: &Row| {
        is_trailed(above) && is_trailed(below) && !below.line.follows_blank && above.indentation == below.indentation
    };
    for run in rows.chunk_by_mut(are_neighbours) {
        let ends: Vec<usize> = run.iter().map(|row| row.end).collect();
        run.iter_mut().zip(paddings(&ends)).for_each(|(row, padding)| row.comment_column += padding);
    }
    // A comment that was written right under one beside code is more of that one, and moves with it.
    let mut continued = None;
    for row in rows {
        let written = row.line.comment.map(|comment| comment.written_column);
        match continued {
            Some((above, column)) if row.code.is_empty() && !row.line.follows_blank && written == above => {
                row.comment_column = column;
            }
            _ => continued = is_trailed(row).then_some((written, row.comment_column)),
        }
    }
}

impl Output {
    /// Deep indentation can make a text thousands of times larger, so each write is checked.
    fn write(&mut self, spaces: usize, text: &str) -> Result<(), TooLarge> {
        if self.text.len() + spaces + text.len() > MAX_SOURCE_BYTES {
            return Err(TooLarge);
        }
        self.text.extend(std::iter::repeat_n(' ', spaces));
        self.text.push_str(text);
        let last = last_line(text);
        self.column = last.width() + if last.len() == text.len() { self.column + spaces } else { 0 };
        Ok(())
    }

    fn write_block(&mut self, spaces: usize, value: &str, indentation: usize) -> Result<(), TooLarge> {
        self.write(spaces, "\"\"\"\n")?;
        for line in value.split('\n') {
            self.write(if line.is_empty() { 0 } else { indentation }, line)?;
            self.write(0, "\n")?;
        }
        self.write(indentation, "\"\"\"")
    }
}
