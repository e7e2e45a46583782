//! LDtk's layers.

use chasm_tilemap::{Cell, Content, Grid, Layer, MAX_TILE_SIZE, Object, PlacedTile, Property, Shape, Tilemap};

use super::{Reader, definition_of, has_cells};
use crate::error::{Outcome, Within};
use crate::limits::check_layer_size;
use crate::tree::Value;

impl Reader<'_, '_> {
    pub fn layer(&mut self, node: &Value) -> Outcome<Layer> {
        let definition = definition_of(node, "layerDefUid", &self.layer_definitions)?;
        let grid_size = node.need("__gridSize")?;
        if !(1..=MAX_TILE_SIZE).contains(&grid_size) {
            return Err(format!("its grid is {grid_size} pixels, but must be 1 to {MAX_TILE_SIZE}"));
        }
        let size = if has_cells(node) { node.need_pair(["__cWid", "__cHei"])? } else { [0; 2] };
        check_layer_size(size)?;
        let mut layer = Layer::new(node.string("__identifier")?, size[0], size[1], [grid_size; 2]);
        layer.visible = node.or("visible", true)?;
        layer.opacity = node.or("__opacity", 1.0_f64)?.clamp(0.0, 1.0);
        let own_offset = node.pair(["pxOffsetX", "pxOffsetY"], [0.0; 2])?;
        layer.offset = node.pair(["__pxTotalOffsetX", "__pxTotalOffsetY"], own_offset)?;
        layer.parallax = definition.pair(["parallaxFactorX", "parallaxFactorY"], [0.0; 2])?.map(|factor| 1.0 - factor);
        if !has_cells(node) {
            layer.content = Content::Objects { objects: self.entities(node)?.into(), sorted_by_y: false };
            return Ok(layer);
        }
        let (tiles, tile_size) = self.placed_tiles(node, definition, grid_size)?;
        self.files.budget.spend(size_of_val(&*tiles))?;
        if node.says("__type", "IntGrid") {
            self.files.budget.spend(definition.field("intGridValues").map_or(0, Value::memory))?;
            layer.grid = int_grid(node, size)?;
            let mut values = Vec::new();
            for (entry, place) in definition.list("intGridValues")?.iter().zip(1..) {
                let value = entry.or("value", place)?;
                values.push((value, entry.or("color", [0, 0, 0, 255])?));
                layer
                    .properties
                    .extend(entry.get::<&str>("identifier")?.map(|name| (name.into(), Property::Int(value.into()))));
            }
            layer.content = Content::Placed { tiles: tiles.into(), values: Some(values) };
        } else if !mark_cells(&mut layer, &tiles) || tile_size != grid_size {
            layer.content = Content::Placed { tiles: tiles.into(), values: None };
        }
        Ok(layer)
    }

    /// Also gives their size.
    fn placed_tiles(&mut self, node: &Value, definition: &Value, grid_size: u32) -> Outcome<(Vec<PlacedTile>, u32)> {
        let nodes = node.list("autoLayerTiles")?.iter().chain(node.list("gridTiles")?);
        let uids =
            [node.get("__tilesetDefUid")?, definition.get("tilesetDefUid")?, definition.get("autoTilesetDefUid")?];
        let uid = uids.into_iter().flatten().next().filter(|_| nodes.clone().next().is_some());
        let Some(tileset) = uid.map_or(Ok(None), |uid| self.tilesets.find(uid))? else {
            return Ok((Vec::new(), grid_size));
        };
        let tile_size = self.tilesets.tile_size(tileset);
        let (side, pivot) = (f64::from(tile_size), definition.pair(["tilePivotX", "tilePivotY"], [0.0; 2])?);
        let mut read = |node: &Value| {
            let ([x, y], position) = (node.need_numbers("src")?, node.need_numbers::<2>("px")?);
            let flips = [0, Cell::FLIP_X, Cell::FLIP_Y, Cell::FLIP_X | Cell::FLIP_Y][node.or("f", 0_u32)? as usize % 4];
            Ok(PlacedTile {
                position: [0, 1].map(|axis| (position[axis] + (f64::from(grid_size) - side) * pivot[axis]) as i32),
                cell: Cell(self.tilesets.id_at(tileset, [x, y, side, side])? | flips),
                opacity: node.or("a", 1.0_f64)?.clamp(0.0, 1.0) as f32,
            })
        };
        let tiles = nodes.zip(1..).map(|(node, number)| read(node).within(|| format!("tile {number}")));
        Ok((tiles.collect::<Outcome<_>>()?, tile_size))
    }

    /// The level's background picture, as the lowest layer.
    pub fn background(&mut self, level: &Value, map: &Tilemap) -> Outcome<Option<Layer>> {
        let Some(written) = level.get("bgRelPath")? else { return Ok(None) };
        let image = self.files.image(self.path, written)?;
        let placement = level.field("__bgPos").unwrap_or(&Value::Null);
        let whole = [0, 0, image.size[0], image.size[1]];
        let part = placement.numbers("cropRect")?.map_or(whole, |part| part.map(|number| number.round() as u32));
        let scale = placement.numbers("scale")?.unwrap_or([1.0; 2]);
        let repeats = level.says("bgPos", "Repeat");
        let mut layer = Layer::new("level_background", 0, 0, map.tile_size);
        layer.offset = placement.numbers("topLeftPx")?.unwrap_or_default();
        if repeats || (part == whole && scale == [1.0; 2]) {
            layer.content = Content::Image { image, repeat: [repeats; 2] };
        } else if scale == [1.0; 2] {
            let cropped =
                PlacedTile { position: [0; 2], cell: Cell(self.tilesets.part_id(image, part)?), opacity: 1.0 };
            layer.content = Content::Placed { tiles: [cropped].into(), values: None };
        } else {
            // An image layer cannot be scaled, but a tile object can.
            let size = [0, 1].map(|axis| f64::from(part[axis + 2]) * scale[axis]);
            let shape = Shape::Tile(Cell(self.tilesets.part_id(image, part)?));
            let picture = Object { position: [0.0, size[1]], size, shape, ..Object::default() };
            layer.content = Content::Objects { objects: [picture].into(), sorted_by_y: false };
        }
        Ok(Some(layer))
    }
}

fn int_grid(node: &Value, [width, height]: [u32; 2]) -> Outcome<Grid> {
    let mut grid = Grid::new(width, height);
    if node.has("intGridCsv") {
        let cells = node.cells("intGridCsv")?;
        let count = cells.len();
        grid = Grid::from_cells(width, height, cells)
            .ok_or_else(|| format!("it is {width} x {height}, but `intGridCsv` has {count} values"))?;
    } else {
        // Before LDtk 0.8 only filled cells were listed, with values that counted from 0.
        for entry in node.list("intGrid")? {
            let (index, width) = (i64::from(entry.need::<u32>("coordId")?), i64::from(width.max(1)));
            grid.set(index % width, index / width, Cell(entry.need::<u32>("v")?.saturating_add(1)));
        }
    }
    match grid.cells().iter().find(|&&value| value > Cell::MAX_ID) {
        Some(value) => Err(format!("the value {value} is more than the limit of {}", Cell::MAX_ID)),
        None => Ok(grid),
    }
}

/// Writes each cell's top tile, and says whether the cells then show all that the tiles do.
fn mark_cells(layer: &mut Layer, tiles: &[PlacedTile]) -> bool {
    let (grid, side) = (&mut layer.grid, i64::from(layer.cell_size[0]));
    let mut is_plain = true;
    for tile in tiles {
        let pixel = tile.position.map(i64::from);
        let [x, y] = pixel.map(|pixel| (pixel + side / 2).div_euclid(side));
        let is_free = grid.index(x, y).is_some() && grid.get(x, y).id() == 0;
        is_plain &= is_free && pixel == [x * side, y * side] && tile.opacity == 1.0;
        grid.set(x, y, tile.cell);
    }
    is_plain
}
