//! The objects of loaded maps.

use chasm_runtime::heap::Heap;
use chasm_runtime::{LayerIndex, List, Name, Stop, quoted};
use chasm_tilemap::{Cell, Content, Layer, Object, Shape, Tilemap};

chasm_runtime::records! {
    /// A Tiled object or an LDtk entity.
    pub struct MapObject {
        /// What an object property refers to it by.
        id: i64,
        name: String,
        /// Its own class, or else its tile's.
        class: String,
        /// The name of its layer.
        layer: String,
        /// With `y`, `w` and `h`: the upright rectangle around it, in world pixels.
        x: f64,
        y: f64,
        w: f64,
        h: f64,
        /// Clockwise degrees.
        rotation: f64,
        /// "rectangle", "ellipse", "capsule", "point", "polygon", "polyline", "text" or "tile".
        shape: String,
        /// The tile that it shows, or 0.
        tile: i64,
        flip_x: bool,
        flip_y: bool,
        /// What a text object says.
        text: String,
        visible: bool,
        /// From 0 to 1, without its layer's.
        opacity: f64,
        /// With `index`: where the map keeps it.
        layer_index: i64,
        index: i64,
    }

    /// A shape from Tiled's collision editor, in the pixels of its tile's picture.
    pub struct TileShape {
        name: String,
        class: String,
        /// As for a `MapObject`.
        shape: String,
        /// With `y`, `w` and `h`: the upright rectangle around it.
        x: f64,
        y: f64,
        w: f64,
        h: f64,
        /// Its corners, or points along its rim if it is round.
        points: Vec<MapPoint>,
    }

    /// A point in world pixels.
    pub struct MapPoint {
        x: f64,
        y: f64,
    }
}

chasm_runtime::builtins! {
    pub static OBJECTS;

    /// Every object of the map, from the lowest layer up.
    fn tilemap_objects(heap: &mut Heap, map: &Tilemap) -> Result<List<MapObject>, Stop> {
        List::collect(heap, all(map).map(Found::record))
    }

    /// The objects of one layer.
    fn layer_objects(heap: &mut Heap, map: &Tilemap, layer: LayerIndex) -> Result<List<MapObject>, Stop> as "tilemap_objects" {
        List::collect(heap, in_layer(map, layer.0).map(Found::record))
    }

    /// The objects of one class.
    fn tilemap_objects_of(heap: &mut Heap, map: &Tilemap, class: Name<'_>) -> Result<List<MapObject>, Stop> {
        List::collect(heap, all(map).filter(|found| found.class().as_bytes() == class.0).map(Found::record))
    }

    /// The first object with this id, as an object property gives it. It is a fault if there is none.
    fn find_by_id(map: &Tilemap, id: i64) -> Result<MapObject, Stop> as "tilemap_find_object" {
        with_id(map, id).map(Found::record).ok_or_else(|| Stop::fault(format!("the map has no object with the id {id}")))
    }

    /// The first object with this name. It is a fault if there is none.
    fn tilemap_find_object(map: &Tilemap, name: Name<'_>) -> Result<MapObject, Stop> {
        named(map, name.0).map(Found::record).ok_or_else(|| no_object(map, name.0))
    }

    /// Whether an object has this id.
    fn has_id(map: &Tilemap, id: i64) -> bool as "tilemap_has_object" {
        with_id(map, id).is_some()
    }

    /// Whether an object has this name.
    fn tilemap_has_object(map: &Tilemap, name: Name<'_>) -> bool {
        named(map, name.0).is_some()
    }

    /// The points of a polygon or polyline, the place of a point, or else the four corners, turned with the object.
    fn tilemap_object_points(heap: &mut Heap, map: &Tilemap, object: MapObject) -> Result<List<MapPoint>, Stop> {
        let (layer, object) = object.within(map)?;
        List::collect(heap, map.outline(layer, object).points().map(|[x, y]| MapPoint { x, y }))
    }

    /// The shapes that the tileset gives a tile, unflipped.
    fn tilemap_tile_shapes(map: &Tilemap, id: i64) -> Vec<TileShape> {
        let Some((tileset, tile)) = u32::try_from(id).ok().and_then(|id| map.tileset_of(id)) else { return Vec::new() };
        let (tileset, shapes) = (&map.tilesets[tileset], map.tile(id as u32).map_or(&[][..], |tile| &tile.shapes));
        let record = |object: &Object| {
            let outline = tileset.outline(tile, object);
            let ([x, y, w, h], points) = (outline.bounds(), outline.rim().into_iter().map(|[x, y]| MapPoint { x, y }).collect());
            TileShape { name: object.name.clone(), class: object.class.clone(), shape: shape_name(object).into(), x, y, w, h, points }
        };
        shapes.iter().map(record).collect()
    }
}

impl MapObject {
    /// What the record was made from. A script may have changed it, or made it up.
    pub fn within<'a>(&self, map: &'a Tilemap) -> Result<(&'a Layer, &'a Object), Stop> {
        let in_layer = |layer: &'a Layer| {
            let object = objects_of(layer).get(usize::try_from(self.index).ok()?)?;
            (i64::from(object.id) == self.id).then_some((layer, object))
        };
        let found = usize::try_from(self.layer_index).ok().and_then(|index| in_layer(map.layers.get(index)?));
        // Its layer may have moved since.
        let found = found.or_else(|| map.layers.iter().filter(|layer| layer.name == self.layer).find_map(in_layer));
        found.ok_or_else(|| Stop::fault(format!("the object {} is not from this map", quoted(self.name.as_bytes()))))
    }
}

#[derive(Clone, Copy)]
struct Found<'a> {
    map: &'a Tilemap,
    layer_index: usize,
    index: usize,
    object: &'a Object,
}

impl<'a> Found<'a> {
    fn class(self) -> &'a str {
        let tile = self.map.tile_of(self.object).filter(|_| self.object.class.is_empty());
        tile.map_or(&self.object.class, |tile| &tile.class)
    }

    fn record(self) -> MapObject {
        let (layer, object) = (&self.map.layers[self.layer_index], self.object);
        let [x, y, w, h] = self.map.outline(layer, object).bounds();
        let cell = if let Shape::Tile(cell) = object.shape { cell } else { Cell(0) };
        MapObject {
            id: object.id.into(),
            name: object.name.clone(),
            class: self.class().into(),
            layer: layer.name.clone(),
            x,
            y,
            w,
            h,
            rotation: object.rotation,
            shape: shape_name(object).into(),
            tile: cell.id().into(),
            flip_x: cell.has(Cell::FLIP_X),
            flip_y: cell.has(Cell::FLIP_Y),
            text: if let Shape::Text(text) = &object.shape { text.clone() } else { String::new() },
            visible: object.visible,
            opacity: object.opacity,
            layer_index: self.layer_index as i64,
            index: self.index as i64,
        }
    }
}

fn shape_name(object: &Object) -> &'static str {
    match object.shape {
        Shape::Rectangle => "rectangle",
        Shape::Ellipse => "ellipse",
        Shape::Capsule => "capsule",
        Shape::Point => "point",
        Shape::Polygon(_) => "polygon",
        Shape::Polyline(_) => "polyline",
        Shape::Text(_) => "text",
        Shape::Tile(_) => "tile",
    }
}

fn objects_of(layer: &Layer) -> &[Object] {
    if let Content::Objects { objects, .. } = &layer.content { objects } else { &[] }
}

fn in_layer(map: &Tilemap, layer_index: usize) -> impl Iterator<Item = Found<'_>> {
    let objects = objects_of(&map.layers[layer_index]).iter().enumerate();
    objects.map(move |(index, object)| Found { map, layer_index, index, object })
}

fn all(map: &Tilemap) -> impl Iterator<Item = Found<'_>> {
    (0..map.layers.len()).flat_map(|index| in_layer(map, index))
}

fn named<'a>(map: &'a Tilemap, name: &[u8]) -> Option<Found<'a>> {
    all(map).find(|found| found.object.name.as_bytes() == name)
}

fn with_id(map: &Tilemap, id: i64) -> Option<Found<'_>> {
    all(map).find(|found| i64::from(found.object.id) == id)
}

fn no_object(map: &Tilemap, name: &[u8]) -> Stop {
    const MOST_LISTED: usize = 20;
    let mut names = Vec::new();
    for found in all(map).filter(|found| !found.object.name.is_empty()) {
        let name = quoted(found.object.name.as_bytes());
        if names.len() == MOST_LISTED {
            names.push("...".into());
            break;
        } else if !names.contains(&name) {
            names.push(name);
        }
    }
    let others = if names.is_empty() { "none with a name".into() } else { names.join(", ") };
    Stop::fault(format!("the map has no object named {}; it has {others}", quoted(name)))
}
