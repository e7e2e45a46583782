//! LDtk's layers.

use chasm_tilemap::view::{Area, Point};
use chasm_tilemap::{Cell, Content, Grid, Layer, MAX_TILE_SIZE, Object, PlacedTile, Property, Shape, Tilemap};

use super::reader::{Reader, definition_of, has_cells};
use crate::error::{Outcome, Within};
use crate::limits::check_layer_size;
use crate::tree::Value;

impl Reader<'_, '_> {
    pub fn layer(&mut self, node: &Value, level_size: Point) -> Outcome<Layer> {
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
        layer.scales_with_parallax = layer.parallax != [1.0; 2] && definition.or("parallaxScaling", true)?;
        if !has_cells(node) {
            layer.content = Content::Objects { objects: self.entities(node)?.into(), sorted_by_y: false };
            return Ok(layer);
        }
        let (tiles, tile_size) = self.placed_tiles(node, definition, grid_size)?;
        self.files.budget.spend(size_of_val(&*tiles))?;
        let cells = Area::new([0.0; 2], size.map(|count| f64::from(count) * f64::from(grid_size)));
        let areas = tiles.iter().map(|tile| Area::new(tile.corner(), [tile_size.into(); 2]));
        crop_to_level(&mut layer, level_size, areas.chain([cells]));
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
            let hides_values =
                tileset_uid(node, definition)?.is_some_and(|uid| matches!(self.tilesets.find(uid), Ok(Some(_))));
            layer.content = Content::Placed { tiles: tiles.into(), values: Some(values), hides_values };
            return Ok(layer);
        }
        layer.grid = layer.top_tiles(&tiles);
        if tile_size != grid_size || !cells_show(&layer, &tiles) {
            layer.content = Content::Placed { tiles: tiles.into(), values: None, hides_values: false };
        }
        Ok(layer)
    }

    /// Also gives their size.
    pub fn placed_tiles(
        &mut self,
        node: &Value,
        definition: &Value,
        grid_size: u32,
    ) -> Outcome<(Vec<PlacedTile>, u32)> {
        let nodes = node.list("autoLayerTiles")?.iter().chain(node.list("gridTiles")?);
        let uid = tileset_uid(node, definition)?.filter(|_| nodes.clone().next().is_some());
        let Some(tileset) = uid.map_or(Ok(None), |uid| self.tilesets.find(uid))? else {
            return Ok((Vec::new(), grid_size));
        };
        let tile_size = self.tilesets.tile_size(tileset);
        let (side, pivot) = (f64::from(tile_size), definition.pair(["tilePivotX", "tilePivotY"], [0.0; 2])?);
        let mut read = |node: &Value| {
            let ([x, y], position) = (node.need_numbers("src")?, node.need_numbers::<2>("px")?);
            let flips = [0, Cell::FLIP_X, Cell::FLIP_Y, Cell::FLIP_X | Cell::FLIP_Y][node.or("f", 0_u32)? as usize % 4];
            Ok(PlacedTile {
                position: [0, 1]
                    .map(|axis| (position[axis] + (f64::from(grid_size) - side) * pivot[axis]) as i32)
                    .map(i64::from),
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
        if repeats {
            // The whole picture repeats here, so it starts before the part that LDtk has cut from it.
            layer.offset = [0, 1].map(|axis| layer.offset[axis] - f64::from(part[axis]));
        }
        let size = [0, 1].map(|axis| if repeats { f64::INFINITY } else { f64::from(part[axis + 2]) * scale[axis] });
        crop_to_level(&mut layer, map.pixel_size(), [Area::new([0.0; 2], size)].into_iter());
        if repeats || (part == whole && scale == [1.0; 2]) {
            layer.content = Content::Image { image, repeat: [repeats; 2] };
        } else if scale == [1.0; 2] {
            let cropped =
                PlacedTile { position: [0; 2], cell: Cell(self.tilesets.part_id(image, part)?), opacity: 1.0 };
            layer.content = Content::Placed { tiles: [cropped].into(), values: None, hides_values: false };
        } else {
            // An image layer cannot be scaled, but a tile object can.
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

pub fn tileset_uid(node: &Value, definition: &Value) -> Outcome<Option<i64>> {
    Ok(node.get("__tilesetDefUid")?.or(definition.get("tilesetDefUid")?).or(definition.get("autoTilesetDefUid")?))
}

/// Crops a layer if any of the areas that it covers sticks out of the level.
fn crop_to_level(layer: &mut Layer, level_size: Point, mut covered: impl Iterator<Item = Area>) {
    let level = Area::new(layer.offset.map(|distance| 0.0 - distance), level_size);
    layer.crop = covered.any(|area| area.within(level) != area).then_some(level);
}

/// Whether the cells, which hold the top tiles, show all that the tiles do.
fn cells_show(layer: &Layer, tiles: &[PlacedTile]) -> bool {
    let is_on_grid = |tile: &PlacedTile| tile.position.iter().all(|&pixel| pixel % i64::from(layer.cell_size[0]) == 0);
    let filled = layer.grid.cells().iter().filter(|&&cell| cell != 0).count();
    filled == tiles.len() && tiles.iter().all(|tile| is_on_grid(tile) && tile.opacity == 1.0)
}
