//! LDtk's tiles stack and lie off the grid, which Tiled's cannot. They are dealt out over several layers.

use std::collections::HashMap;

use chasm_tilemap::{Cell, Layer, LayerNote, Object, PlacedTile, Shape};

use super::writer::Writer;
use crate::tiled::notes::add_settings;
use crate::tiled::style::Style;
use crate::tree::{Value, node};

/// A tile that fits none of them becomes an object.
const MOST_SHEETS: usize = 32;
/// Keeps a large level's sheets within what a map may load.
const MOST_SHEET_CELLS: u64 = 1 << 24;

/// Tiles that lie equally far off the grid, and do not share a cell.
struct Sheet {
    offset: [i64; 2],
    opacity: f32,
    cells: HashMap<[i64; 2], Cell>,
}

impl Writer<'_> {
    /// First a hidden layer of what `get` gives, then the tiles.
    pub fn scattered_layer(&self, mut node: Value, layer: &Layer, nodes: &mut Vec<Value>) {
        node.set("visible", (layer.visible && self.map.tilesets.is_empty()).into());
        self.write_grid(&mut node, layer);
        nodes.push(node);
        let (sheets, objects) = self.deal(layer.tiles());
        for (sheet, number) in sheets.iter().zip(1..) {
            let mut node = node! { "name": format!("{} (tiles {number})", layer.name) };
            let offset = sheet.offset.map(|pixels| pixels as f64);
            Style::of(layer).moved(offset).write(&mut node);
            add_settings(&mut node, &LayerNote::of_look(layer, offset));
            node.set("opacity", (layer.opacity * f64::from(sheet.opacity)).into());
            self.write_cells(&mut node, |x, y| sheet.cells.get(&[x, y]).copied());
            nodes.push(node);
        }
        if !objects.is_empty() {
            let mut node = node! { "name": format!("{} (other tiles)", layer.name) };
            Style::of(layer).write(&mut node);
            add_settings(&mut node, &LayerNote::of_look(layer, [0.0; 2]));
            node.extend(self.object_group(&objects, false));
            nodes.push(node);
        }
    }

    /// Each tile goes to the lowest sheet that is above all the earlier tiles that it touches.
    fn deal(&self, tiles: impl Iterator<Item = PlacedTile>) -> (Vec<Sheet>, Vec<Object>) {
        let (map, mut sheets, mut objects) = (self.map, Vec::<Sheet>::new(), Vec::new());
        let (count, side) = ([map.width, map.height].map(i64::from), map.tile_size.map(i64::from));
        let most_sheets = MOST_SHEETS.min((MOST_SHEET_CELLS / (count[0] * count[1]).max(1) as u64) as usize).max(1);
        let mut heights: HashMap<[i64; 2], usize> = HashMap::new();
        for PlacedTile { position, cell, opacity } in tiles {
            let picture = map.tileset_of(cell.id()).and_then(|(index, id)| map.tilesets[index].picture(id));
            let Some((_, [.., width, height])) = picture else { continue };
            let ([left, top], [width, height]) = (position, [width, height].map(i64::from));
            // Tiled draws a tile up from its cell's bottom left.
            let corner = [left, top + height - side[1]];
            let place = [0, 1].map(|axis| corner[axis].div_euclid(side[axis]).min(count[axis] - 1).max(0));
            let offset = [0, 1].map(|axis| corner[axis] - place[axis] * side[axis]);
            let span = |start: i64, length: i64, side: i64| {
                (start.div_euclid(side)..=(start + length - 1).div_euclid(side)).take(8)
            };
            let touched = span(top, height, side[1]).flat_map(|y| span(left, width, side[0]).map(move |x| [x, y]));
            let lowest = touched.clone().filter_map(|place| heights.get(&place).copied()).max().unwrap_or(0);
            let suits =
                |sheet: &Sheet| (sheet.offset, sheet.opacity) == (offset, opacity) && !sheet.cells.contains_key(&place);
            let index = (lowest..sheets.len()).find(|&index| suits(&sheets[index])).unwrap_or(sheets.len());
            if index == most_sheets {
                let (position, size) = ([left as f64, (top + height) as f64], [width as f64, height as f64]);
                objects.push(Object {
                    position,
                    size,
                    opacity: opacity.into(),
                    shape: Shape::Tile(cell),
                    ..Object::default()
                });
            } else {
                sheets.extend((index == sheets.len()).then(|| Sheet { offset, opacity, cells: HashMap::new() }));
                sheets[index].cells.insert(place, cell);
            }
            heights.extend(touched.map(|place| (place, index + 1)));
        }
        (sheets, objects)
    }
}
