//! Gathers each tile layer's data or chunks into one grid, and finds an infinite map's extent.

use chasm_tilemap::{CellRange, Grid, MAX_CELLS, Orientation, Tilemap};

use super::data::Encoding;
use crate::error::Outcome;
use crate::limits::{check_layer_size, check_total_cells};
use crate::tree::Value;

/// Tiled keeps cells in squares of this side, whatever the file's chunks are, and measures a map by them.
pub const CHUNK_SIDE: i64 = 16;

/// A layer's data, or one chunk of it, at the editor's column and row.
pub struct Patch {
    corner: [i64; 2],
    grid: Grid,
}

/// How many cells the layers within `node` say that they hold. It is known before any is unpacked.
pub fn declared_cells(node: &Value, map_size: [u32; 2]) -> u64 {
    let area = |node: &Value| node.pair(["width", "height"], map_size).map_or(0, |[w, h]| u64::from(w) * u64::from(h));
    let own = if node.has("data") { area(node).min(MAX_CELLS) } else { 0 };
    let children = ["layers", "chunks"].into_iter().flat_map(|key| node.list(key).unwrap_or_default());
    own + children.map(|child| declared_cells(child, map_size)).sum::<u64>()
}

/// Takes the cells out of a tile layer's node. Empty patches are dropped.
pub fn take_patches(layer: &mut Value, map_size: [u32; 2], is_infinite: bool) -> Outcome<Vec<Patch>> {
    let encoding = Encoding::of(layer)?;
    let position: [i32; 2] = layer.pair(["x", "y"], [0; 2])?;
    let decode = |node: &mut Value, start: [i32; 2]| -> Outcome<Patch> {
        let size = node.pair(["width", "height"], map_size)?;
        check_layer_size(size)?;
        let grid = encoding.decode(node.remove("data").ok_or("`data` is missing")?, size)?;
        Ok(Patch { corner: [0, 1].map(|axis| i64::from(position[axis]) + i64::from(start[axis])), grid })
    };
    let mut patches = Vec::new();
    if let Some(Value::List(chunks)) = layer.remove("chunks") {
        for mut chunk in chunks {
            let start @ [x, y] = chunk.need_pair(["x", "y"])?;
            patches.push(decode(&mut chunk, start).map_err(|cause| format!("chunk at {x}, {y}: {cause}"))?);
        }
    } else if !is_infinite || layer.field("data").is_some_and(|data| *data != Value::List(Vec::new())) {
        let start = layer.pair(["startx", "starty"], [0; 2])?;
        patches.push(decode(layer, start)?);
    }
    patches.retain(|patch| !patch.grid.cells().is_empty());
    Ok(patches)
}

impl Patch {
    fn rows(&self) -> impl Iterator<Item = (i64, &[u32])> {
        (self.corner[1]..).zip(self.grid.cells().chunks(self.grid.width() as usize))
    }

    /// The first and last cell of each row that are not empty.
    fn row_ends(&self) -> impl Iterator<Item = [i64; 2]> {
        self.rows().flat_map(move |(y, row)| {
            let ends = [row.iter().position(|&cell| cell != 0), row.iter().rposition(|&cell| cell != 0)];
            ends.into_iter().flatten().map(move |x| [self.corner[0] + x as i64, y])
        })
    }
}

/// Gives an infinite map the extent of its tiles and of the cells in `corners`, in whole chunks.
/// Chunks are of even size, so the same rows stay staggered.
pub fn fit_extent(map: &mut Tilemap, layers: &[Vec<Patch>], corners: &[[i64; 2]]) -> Outcome<()> {
    let cells = layers.iter().flatten().flat_map(Patch::row_ends).chain(corners.iter().copied());
    let chunks = cells.map(|cell| cell.map(|place| place.div_euclid(CHUNK_SIDE)));
    let bounds = chunks
        .map(|chunk| (chunk, chunk))
        .reduce(|(low, high), ([x, y], _)| ([low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]));
    let ([left, top], [width, height]) = bounds.map_or(([0; 2], [1; 2]), |(low, high)| {
        (low.map(|chunk| chunk * CHUNK_SIDE), [0, 1].map(|axis| (high[axis] - low[axis] + 1) * CHUNK_SIDE))
    });
    let is_near = [left, top, left + width, top + height].iter().all(|&edge| i32::try_from(edge).is_ok());
    if !is_near || width.saturating_mul(height) > MAX_CELLS as i64 {
        return Err(format!(
            "the chunks lie too far apart: they span {width} x {height} cells from {left}, {top}, \
             and the limit is {MAX_CELLS} cells (8192 x 8192)"
        ));
    }
    let declared_height = f64::from(map.height);
    (map.width, map.height, map.origin) = (width as u32, height as u32, Some([left as i32, top as i32]));
    map.pixel_origin = pixel_origin(map, [left as f64, top as f64], declared_height);
    Ok(())
}

fn pixel_origin(map: &Tilemap, [left, top]: [f64; 2], declared_height: f64) -> [f64; 2] {
    let [width, height] = map.tile_size.map(f64::from);
    if map.orientation == Orientation::Isometric {
        // The diamond's top corner is half the map's height from the left, so a new height moves it.
        return [(left - top + declared_height - f64::from(map.height)) * width / 2.0, (left + top) * height / 2.0];
    }
    let [first, zero] = [[left as i64, top as i64], [0; 2]].map(|cell| map.cell_area(cell).min);
    [first[0] - zero[0], first[1] - zero[1]]
}

/// One grid of the map's size for each layer. What lies outside the map is cut off.
pub fn assemble(map: &Tilemap, layers: Vec<Vec<Patch>>) -> Outcome<Vec<Grid>> {
    let filled = layers.iter().filter(|patches| !patches.is_empty()).count() as u64;
    check_total_cells(filled * u64::from(map.width) * u64::from(map.height))?;
    let origin = map.origin.unwrap_or_default().map(i64::from);
    let merge = |mut patches: Vec<Patch>| {
        let is_whole = |patch: &mut Patch| {
            patch.corner == origin && (patch.grid.width(), patch.grid.height()) == (map.width, map.height)
        };
        if patches.len() == 1
            && let Some(patch) = patches.pop_if(is_whole)
        {
            return patch.grid;
        }
        let mut grid = Grid::new(map.width, map.height);
        for patch in patches {
            for (y, row) in patch.rows() {
                for (x, &cell) in (patch.corner[0]..).zip(row).filter(|&(_, &cell)| cell != 0) {
                    if let Some(index) = grid.index(x - origin[0], y - origin[1]) {
                        grid.cells_mut()[index] = cell;
                    }
                }
            }
        }
        grid
    };
    Ok(layers.into_iter().map(merge).collect())
}

/// One endless grid for each layer.
pub fn assemble_endless(map: &mut Tilemap, layers: Vec<Vec<Patch>>) -> Outcome<Vec<Grid>> {
    let (mut grids, mut cells) = (Vec::new(), 0);
    for patches in layers {
        let mut grid = Grid::endless();
        for patch in patches {
            for ([x, y], cell) in patch.grid.filled() {
                let (place, stored) = (CellRange::one([patch.corner[0] + x, patch.corner[1] + y]), grid.stored().len());
                grid.fill(place, cell);
                if grid.stored().len() > stored {
                    map.mark_chunks(place, false)?;
                    check_total_cells(cells + grid.stored().len() as u64)?;
                }
            }
        }
        cells += grid.stored().len() as u64;
        grids.push(grid);
    }
    Ok(grids)
}
