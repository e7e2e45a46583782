//! A part of a tilemap as a table of its ids, for `:map`.

use std::fmt::Write;

use chasm_tilemap::{CellRange, Layer, Tilemap};

const USUAL_SIZE: [i64; 2] = [24, 16];
const LONGEST_SIDE: i64 = 500;

pub struct View<'a> {
    /// Gives the map.
    pub code: &'a str,
    layer: Option<&'a str>,
    numbers: Vec<i64>,
}

impl<'a> View<'a> {
    /// Reads `MAP [LAYER] [X Y [W H]]` from its end, since the map may be any code.
    pub fn parse(argument: &'a str) -> Option<View<'a>> {
        let is_gap = |character: char| character.is_whitespace() || character == ',';
        let last_word =
            |text: &'a str| text.rsplit_once(is_gap).map(|(rest, word)| (rest.trim_end_matches(is_gap), word));
        let (mut code, mut numbers) = (argument, Vec::new());
        while let Some((rest, Ok(number))) = last_word(code).map(|(rest, word)| (rest, word.parse::<i32>())) {
            numbers.insert(0, number.into());
            code = rest;
        }
        let as_atom = last_word(code).and_then(|(rest, word)| Some((rest, word.strip_prefix(':')?)));
        let as_string = code.strip_suffix('"').and_then(|rest| rest.rsplit_once(" \""));
        let named = as_string.or(as_atom.filter(|(_, name)| !name.ends_with([')', ']'])));
        let code = named.map_or(code, |(rest, _)| rest.trim_end_matches(is_gap));
        [0, 2, 4].contains(&numbers.len()).then(|| View { code, layer: named.map(|named| named.1), numbers })
    }

    /// An error is a sentence.
    pub fn show(&self, map: &Tilemap) -> Result<String, String> {
        let layers: Vec<&Layer> = match self.layer.map(|name| (name, map.layer_index(name))) {
            Some((_, Some(index))) => vec![&map.layers[index]],
            Some((name, None)) => {
                let names: Vec<_> = map.layers.iter().map(|layer| format!("{:?}", layer.name)).collect();
                return Err(format!("the map has no layer {name:?}; it has {}", names.join(", ")));
            }
            None => map.layers.iter().filter(|layer| !layer.grid.is_blank()).collect(),
        };
        let first = layers.first().map_or([0; 2], |layer| layer.grid.extent().start);
        let range = match self.numbers[..] {
            [x, y, width, height] if [width, height].iter().all(|side| (1..=LONGEST_SIDE).contains(side)) => {
                CellRange::new([x, y], [width, height])
            }
            [_, _, _, _] => return Err(format!("a view is 1 to {LONGEST_SIDE} cells wide and high")),
            [x, y] => CellRange::new([x, y], USUAL_SIZE),
            _ => CellRange::new(first, USUAL_SIZE),
        };
        let mut text = map.to_string();
        for layer in layers {
            let (part, name) = (range.within(layer.grid.bounds()), layer.name.escape_debug());
            match part.places().any(|[x, y]| layer.grid.get(x, y).id() != 0) {
                true => _ = write!(text, "\n{name}:{}", table(layer, part)),
                false => _ = write!(text, "\n{name}: no {} there", if part.is_empty() { "cells" } else { "tiles" }),
            }
        }
        Ok(text)
    }
}

/// With the numbers of its columns and rows, and a `.` for no tile.
fn table(layer: &Layer, part: CellRange) -> String {
    let [columns, rows] = [0, 1].map(|axis| part.start[axis]..part.start[axis] + part.size()[axis]);
    let digits = |number: i64| number.to_string().len();
    let ids = part.places().map(|[x, y]| i64::from(layer.grid.get(x, y).id()));
    let width = ids.chain(columns.clone()).map(digits).max().unwrap_or(1) + 1;
    let margin = rows.clone().map(digits).max().unwrap_or(1) + 2;
    let mut text = format!("\n{:margin$}  ", "");
    columns.clone().for_each(|x| _ = write!(text, "{x:>width$}"));
    for y in rows {
        _ = write!(text, "\n{y:>margin$} |");
        for id in columns.clone().map(|x| layer.grid.get(x, y).id()) {
            _ = if id == 0 { write!(text, "{:>width$}", ".") } else { write!(text, "{id:>width$}") };
        }
    }
    text
}
