//! Finding a sheet's separator and its header, which may have a title and notes above it.

use super::rows::{Cell, Rows};
use crate::names::plain;
use crate::{Outcome, Problem};

/// The header is among this many rows that are not blank.
const MOST_ROWS: usize = 100;

/// The header, and the rows under it. Without `fields`, any names will do.
pub fn find<'a>(text: &'a str, usual: u8, fields: Option<&[&str]>) -> Outcome<(Vec<Cell<'a>>, Rows<'a>)> {
    // Excel's way to say which it is.
    let (separators, start) = match text.as_bytes() {
        [b's', b'e', b'p', b'=', separator @ ..0x80, b'\r' | b'\n', ..] => (vec![*separator], 5),
        _ => ([usual].into_iter().chain(b",;\t|".iter().copied().filter(|&other| other != usual)).collect(), 0),
    };
    let plain_fields: Option<Vec<String>> = fields.map(|fields| fields.iter().map(|field| plain(field)).collect());
    let (mut best, mut best_score, mut problem) = (None, (0, 0), None);
    for separator in separators {
        let (mut rows, mut row, mut sample) = (Rows::new(text, separator, start), Vec::new(), Vec::new());
        while sample.len() < MOST_ROWS {
            match rows.next(&mut row) {
                Ok(true) => sample.push((row.clone(), rows.offset)),
                outcome => {
                    problem = problem.or(outcome.err());
                    break;
                }
            }
        }
        let scores: Vec<(usize, usize)> = match &plain_fields {
            Some(fields) => sample.iter().map(|(row, _)| (named_fields(row, fields), filled(row))).collect(),
            None => scores_by_shape(&Vec::from_iter(sample.iter().map(|(row, _)| &row[..]))),
        };
        for ((row, end), score) in sample.into_iter().zip(scores) {
            if score.0 > 0 && score > best_score {
                (best, best_score) = (Some((row, separator, end)), score);
            }
        }
    }
    let (header, separator, end) = best.ok_or_else(|| {
        problem.unwrap_or_else(|| match fields {
            Some(fields) if !text.trim().is_empty() => {
                Problem::new(0, format!("it has no header: no row names any of `{}`", fields.join("`, `")))
            }
            _ => Problem::new(0, "it is empty, without even a header"),
        })
    })?;
    Ok((header, Rows::new(text, separator, end)))
}

fn named_fields(row: &[Cell], fields: &[String]) -> usize {
    let mut names: Vec<String> = row.iter().map(|cell| plain(&cell.text)).collect();
    names.sort_unstable();
    fields.iter().filter(|field| names.binary_search(field).is_ok()).count()
}

fn filled(row: &[Cell]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

/// The separator that gives the most rows one length wins, and then the first such row that is more than a title.
fn scores_by_shape(rows: &[&[Cell]]) -> Vec<(usize, usize)> {
    let alike = |row: &[Cell]| rows.iter().filter(|other| other.len() == row.len()).count();
    let score = |row: &&[Cell]| if filled(row) > 1 { (2, alike(row)) } else { (1, 0) };
    rows.iter().map(score).collect()
}
