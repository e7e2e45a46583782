//! A saved layer's cells.

use std::io::Write;

use base64::Engine;
use chasm_tilemap::{Cell, CellRange, Layer};
use flate2::Compression;
use flate2::write::ZlibEncoder;

use super::writer::Writer;
use crate::tiled::cells::CHUNK_SIDE;
use crate::tree::{Value, node};

/// Up to here cells are plain numbers, which any tool reads. A larger map is compressed.
const MOST_PLAIN_CELLS: u64 = 1 << 20;

impl Writer<'_> {
    /// A grid that is not the map's is left to the layer's note.
    pub fn write_grid(&self, node: &mut Value, layer: &Layer) {
        let fits = layer.cell_size == self.map.tile_size;
        self.write_cells(node, |x, y| Some(layer.grid.get(x, y)).filter(|cell| fits && cell.id() != 0));
    }

    /// Makes `node` a tile layer with these cells.
    pub fn write_cells(&self, node: &mut Value, cell_at: impl Fn(i64, i64) -> Option<Cell>) {
        let [width, height] = [self.map.width, self.map.height].map(i64::from);
        let in_chunks: i64 = self.map.chunks().map(|(chunk, _)| chunk.count()).sum();
        let is_large = (width * height + in_chunks) as u64 > MOST_PLAIN_CELLS;
        node.extend(node! { "type": "tilelayer", "x": 0, "y": 0, "width": width, "height": height });
        node.set_unless("encoding", if is_large { "base64" } else { "" }, "");
        node.set_unless("compression", if is_large { "zlib" } else { "" }, "");
        let gather = |[left, top]: [i64; 2], [width, height]: [i64; 2]| {
            let mut cells = Vec::with_capacity((width * height) as usize);
            for y in top..top + height {
                cells.extend((left..left + width).map(|x| cell_at(x, y).map_or(0, |cell| cell.0 + self.id_offset)));
            }
            cells
        };
        let data = |cells: Vec<u32>| if is_large { compressed(&cells) } else { Value::Cells(cells) };
        let (ranges, [left, top]): (Vec<CellRange>, _) = match self.map.origin {
            Some(origin) => (vec![self.map.bounds()], origin.map(i64::from)),
            None if self.map.is_endless() => (self.map.chunks().map(|(chunk, _)| chunk).collect(), [0; 2]),
            None => return node.set("data", data(gather([0; 2], [width, height]))),
        };
        node.extend(node! { "startx": left, "starty": top, "chunks": Vec::new() });
        node.remove("data");
        for chunk in ranges.iter().flat_map(|range| range.blocks(CHUNK_SIDE).places()) {
            let [x, y] = chunk.map(|index| index * CHUNK_SIDE);
            let cells = gather([x, y], [CHUNK_SIDE; 2]);
            if cells.iter().any(|&cell| cell != 0) {
                let (x, y, side) = (left + x, top + y, CHUNK_SIDE);
                node.push("chunks", node! { "x": x, "y": y, "width": side, "height": side, "data": data(cells) });
            }
        }
    }
}

fn compressed(cells: &[u32]) -> Value {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    let written = cells.chunks(1 << 14).try_for_each(|block| {
        encoder.write_all(block.iter().map(|cell| cell.to_le_bytes()).collect::<Vec<_>>().as_flattened())
    });
    let bytes = written.and_then(|()| encoder.finish()).expect("a vector takes any write");
    base64::engine::general_purpose::STANDARD.encode(bytes).into()
}
