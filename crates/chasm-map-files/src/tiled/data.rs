//! The encodings of a layer's cells.

use std::io::Read;

use chasm_tilemap::Grid;

use crate::error::{Outcome, quoted};
use crate::pictures::decode_base64;
use crate::tree::{FromValue, Value};

pub struct Encoding {
    is_base64: bool,
    compression: String,
}

impl Encoding {
    pub fn of(layer: &Value) -> Outcome<Encoding> {
        let is_base64 = match layer.string("encoding")? {
            "base64" => true,
            "" | "csv" => false,
            other => return Err(format!("the encoding {} is not csv or base64", quoted(other))),
        };
        Ok(Encoding { is_base64, compression: layer.string("compression")?.into() })
    }

    /// The caller has checked the size against the limits.
    pub fn decode(&self, data: Value, [width, height]: [u32; 2]) -> Outcome<Grid> {
        let count = width as usize * height as usize;
        let cells = match data {
            Value::Cells(cells) => cells,
            Value::List(items) => items.iter().enumerate().map(listed_cell).collect::<Outcome<_>>()?,
            Value::Text(text) if self.is_base64 => self.unpack(&text, count)?,
            Value::Text(text) => comma_separated(&text, count)?,
            _ => return Err("`data` is neither a list nor text".into()),
        };
        let found = if cells.len() > count { "more".into() } else { cells.len().to_string() };
        Grid::from_cells(width, height, cells)
            .ok_or_else(|| format!("{width} x {height} needs {count} cells, but the data has {found}"))
    }

    fn unpack(&self, text: &str, count: usize) -> Outcome<Vec<u32>> {
        let bytes = decode_base64(text)?;
        let cells = match &*self.compression {
            "" => read_cells(&bytes[..], count),
            // Tiled takes either under both names.
            "gzip" | "zlib" if bytes.starts_with(&[0x1f, 0x8b]) => {
                read_cells(flate2::bufread::GzDecoder::new(&bytes[..]), count)
            }
            "gzip" | "zlib" => read_cells(flate2::bufread::ZlibDecoder::new(&bytes[..]), count),
            "zstd" => ruzstd::decoding::StreamingDecoder::new(&bytes[..])
                .map_err(std::io::Error::other)
                .and_then(|decoder| read_cells(decoder, count)),
            other => return Err(format!("the compression {} is not gzip, zlib or zstd", quoted(other))),
        };
        cells.map_err(|error| format!("the {} data is corrupt: {error}", self.compression))
    }
}

/// Stops one cell past `count`, so that a bomb costs no more than an honest layer.
fn read_cells(source: impl Read, count: usize) -> std::io::Result<Vec<u32>> {
    const BLOCK: u64 = 1 << 16;
    let mut source = source.take((count as u64 + 1) * 4);
    let (mut cells, mut block) = (Vec::new(), Vec::new());
    let mut leading_empties = 0;
    while source.by_ref().take(BLOCK).read_to_end(&mut block)? > 0 {
        let words = block.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        if cells.is_empty() && block.iter().fold(0, |all, byte| all | byte) == 0 {
            leading_empties += words.len();
        } else {
            cells.reserve_exact(count.saturating_sub(cells.len()));
            cells.resize(cells.len() + std::mem::take(&mut leading_empties), 0);
            cells.extend(words);
        }
        block.clear();
    }
    // Zeroed memory that is never written costs nothing.
    Ok(if cells.is_empty() { vec![0; leading_empties] } else { cells })
}

/// Some tools write a flipped tile as a negative number.
fn listed_cell((index, item): (usize, &Value)) -> Outcome<u32> {
    let cell = u32::from_value(item).or_else(|| i32::from_value(item).map(i32::cast_unsigned));
    cell.ok_or_else(|| format!("item {} of the data is not a tile id", index + 1))
}

fn comma_separated(text: &str, count: usize) -> Outcome<Vec<u32>> {
    let mut cells = Vec::with_capacity(count.min(text.len()));
    let mut number = None;
    for &byte in text.as_bytes() {
        match byte {
            b'0'..=b'9' if number.unwrap_or(0) * 10 + u64::from(byte - b'0') <= u32::MAX.into() => {
                number = Some(number.unwrap_or(0) * 10 + u64::from(byte - b'0'));
            }
            b',' | b' ' | b'\t' | b'\r' | b'\n' => cells.extend(number.take().map(|cell| cell as u32)),
            _ => return Err(format!("item {} of the data is not a tile id", cells.len() + 1)),
        }
    }
    cells.extend(number.map(|cell| cell as u32));
    Ok(cells)
}
