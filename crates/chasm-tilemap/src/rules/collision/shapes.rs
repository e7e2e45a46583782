//! The shapes that were drawn in Tiled: those of tiles, and objects.

use std::cell::Cell as Slot;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::quad::{Quad, cut_polygon};
use crate::rules::Form;
use crate::rules::properties::stated_form;
use crate::view::{Area, CullingTree, Point};
use crate::{Cell, Content, Layer, Object, Orientation, Outline, Shape, Tilemap, names_collision};

/// Cutting a polygon can take time by the square of its points, so one with more is taken by every second, third...
const MOST_POINTS: usize = 4096;

/// What follows from the tilesets and the object layers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shapes {
    /// By id, in the pixels of the tile's picture. A tile whose shape is its whole cell is not here.
    tiles: Arc<BTreeMap<u32, Vec<Quad>>>,
    /// How far beyond its cell any of them can lie.
    pub(super) overhang: f64,
    /// In world pixels, each with whether it is one-way.
    objects: Vec<(Quad, bool)>,
    tree: CullingTree,
    /// For each cell of a map with edges, once it has been asked: whether objects cover it.
    pub(super) covered: Vec<Slot<Option<bool>>>,
    bytes: usize,
}

impl Shapes {
    #[inline]
    pub fn has_tiles(&self) -> bool {
        !self.tiles.is_empty()
    }

    #[inline]
    pub fn has_objects(&self) -> bool {
        !self.objects.is_empty()
    }

    #[inline]
    pub(super) fn objects_in(&self, area: Area) -> impl Iterator<Item = (Quad, bool)> {
        self.tree.overlapping(area).map(|index| self.objects[index])
    }

    pub fn memory(&self) -> usize {
        self.bytes + size_of_val(&*self.objects) + size_of_val(&*self.covered)
    }
}

/// Whether it has an inside, or is a line.
pub(crate) fn can_be_solid(object: &Object) -> bool {
    match &object.shape {
        Shape::Polygon(points) | Shape::Polyline(points) => points.len() > 1,
        Shape::Rectangle | Shape::Ellipse | Shape::Capsule => object.size.iter().any(|&side| side != 0.0),
        Shape::Tile(_) => true,
        Shape::Point | Shape::Text(_) => false,
    }
}

fn cut(object: &Object, outline: Outline) -> Vec<Quad> {
    let rim = outline.rim();
    let rim: Vec<Point> = rim.iter().copied().step_by(rim.len().div_ceil(MOST_POINTS).max(1)).collect();
    let lines = || rim.array_windows().map(|&[from, to]| Quad::new([from, to, to, from])).collect();
    match object.shape {
        _ if !can_be_solid(object) || !rim.as_flattened().iter().all(|coordinate| coordinate.abs() < 1e15) => {
            Vec::new()
        }
        Shape::Polyline(_) => lines(),
        Shape::Rectangle | Shape::Tile(_) => vec![Quad::new([rim[0], rim[1], rim[2], rim[3]])],
        _ => Some(cut_polygon(&rim)).filter(|pieces| !pieces.is_empty()).unwrap_or_else(lines),
    }
}

impl Tilemap {
    /// The pieces of a tile's shapes, if it has any, in a cell whose bottom left is at `anchor`.
    #[inline]
    pub(super) fn tile_pieces(&self, cell: Cell, anchor: Point) -> Option<impl Iterator<Item = Quad>> {
        let (pieces, (tileset, tile)) = (self.rules.shapes.tiles.get(&cell.id())?, self.tileset_of(cell.id())?);
        let sprite = self.tile_sprite(tileset, tile, cell, self.drawn_size(&self.tilesets[tileset], tile)?)?;
        let placement = sprite.placement(anchor, sprite.natural_size());
        Some(pieces.iter().map(move |piece| piece.placed(placement)))
    }

    /// Whether a tile's kind can make an object solid.
    pub fn has_shapes(&self, id: u32) -> bool {
        self.tile(id).is_some_and(|tile| tile.shapes.iter().any(can_be_solid))
    }

    fn cut_tile(&self, id: u32) -> Vec<Quad> {
        let (Some(tile), Some((tileset, local_id))) = (self.tile(id), self.tileset_of(id)) else { return Vec::new() };
        tile.shapes.iter().flat_map(|shape| cut(shape, self.tilesets[tileset].outline(local_id, shape))).collect()
    }

    pub(crate) fn find_tile_shapes(&mut self) {
        let ids =
            self.tilesets.iter().flat_map(|tileset| tileset.tiles.keys().map(|id| id.saturating_add(tileset.first_id)));
        let all: BTreeMap<_, _> = ids.filter(|&id| self.has_shapes(id)).map(|id| (id, self.cut_tile(id))).collect();
        self.rules.shapes.bytes = all.values().map(|pieces| size_of_val(&**pieces)).sum();
        self.rules.shapes.tiles = Arc::new(all);
        let (size, mut overhang) = (self.own_lattice().cell, 0.0);
        let (whole, mut plain) = (Area::new([0.0; 2], size), Vec::new());
        for &id in self.rules.shapes.tiles.keys() {
            let pieces = |flips: u32| self.tile_pieces(Cell(id | flips << 28), [0.0, size[1]]).into_iter().flatten();
            for Area { min, max } in (0..16).flat_map(pieces).map(|piece| piece.bounds) {
                overhang = [-min[0], -min[1], max[0] - size[0], max[1] - size[1]].into_iter().fold(overhang, f64::max);
            }
            let is_one_box = matches!(
                self.tile(id).map(|tile| &tile.shapes[..]),
                Some([Object { shape: Shape::Rectangle, rotation: 0.0, .. }])
            );
            if is_one_box
                && self.orientation == Orientation::Orthogonal
                && (0..16).flat_map(pieces).all(|piece| piece.bounds == whole)
            {
                plain.push(id);
            }
        }
        plain.iter().for_each(|id| _ = Arc::make_mut(&mut self.rules.shapes.tiles).remove(id));
        self.rules.shapes.overhang = overhang;
    }

    /// Works out where the solid objects are, after a layer has moved or a tile's kind has changed.
    pub fn place_objects(&mut self) {
        let mut objects = Vec::new();
        for layer in &self.layers {
            let Content::Objects { objects: all, .. } = &layer.content else { continue };
            let is_collision = names_collision(&layer.name);
            all.iter().for_each(|object| self.place_object(layer, is_collision, object, &mut objects));
        }
        // The tree is tight if neighbours follow each other, as they do along a curve that fills the plane.
        objects.sort_by_cached_key(|(piece, _): &(Quad, bool)| {
            let [x, y] = piece.bounds.centre().map(|middle| ((middle / 16.0) as i32).cast_unsigned() ^ 1 << 31);
            (0..32).fold(0_u64, |key, bit| {
                key | u64::from(x >> bit & 1) << (2 * bit) | u64::from(y >> bit & 1) << (2 * bit + 1)
            })
        });
        let [width, height] = self.terrain().size;
        let shapes = &mut self.rules.shapes;
        shapes.covered = vec![Slot::new(None); if objects.is_empty() { 0 } else { (width * height) as usize }];
        shapes.tree = CullingTree::new(objects.iter().map(|(piece, _)| piece.bounds));
        shapes.objects = objects;
        self.choose_plain_layer();
        self.rules.fields.note_upheaval();
    }

    pub fn set_layer_offset(&mut self, layer: usize, offset: Point) {
        let has_moved = std::mem::replace(&mut self.layers[layer].offset, offset) != offset;
        if has_moved && self.has_cover() && (self.layers[layer].holds_things() || self.guides_paths(layer)) {
            self.place_objects();
        }
    }

    fn place_object(&self, layer: &Layer, is_collision: bool, object: &Object, pieces: &mut Vec<(Quad, bool)>) {
        let shaped =
            if let Shape::Tile(cell) = object.shape { Some(cell.id()).filter(|&id| self.has_shapes(id)) } else { None };
        if !is_collision && shaped.is_none() {
            return;
        }
        let usual = shaped.filter(|_| !is_collision).map_or(Form::Solid, |id| self.rules.kinds.form(id));
        let form = stated_form(&object.class, &object.properties, 1).unwrap_or(usual);
        let own = match shaped {
            _ if form == Form::Passable => Vec::new(),
            None => cut(object, self.outline(layer, object)),
            Some(id) => {
                let Ok(Some(sprite)) = self.object_sprite(&Object { visible: true, ..object.clone() }, 0.0) else {
                    return;
                };
                let ([x, y], size) = (self.object_point(object.position), sprite.natural_size());
                let placement = sprite.placement([x + layer.offset[0], y + layer.offset[1]], size);
                let pieces = self.rules.shapes.tiles.get(&id).cloned().unwrap_or_else(|| self.cut_tile(id));
                pieces.iter().map(|piece| piece.placed(placement)).collect()
            }
        };
        pieces.extend(own.into_iter().map(|piece| (piece, form == Form::OneWay)));
    }
}
