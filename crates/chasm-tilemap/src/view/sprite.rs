//! What one tile looks like.

use super::area::turned;
use super::{Area, Point};
use crate::{Cell, Content, Image, Orientation, Rgba, Tilemap, Tileset};

/// A picture or a colour, placed around a point that the painter is given with it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprite {
    pub source: Source,
    /// What it covers after the flips and before the turn.
    pub bounds: Area,
    /// Whether the picture's axes are swapped. That comes before the other flips.
    pub transposed: bool,
    /// Across and down.
    pub flipped: [bool; 2],
    /// Clockwise degrees about the centre.
    pub turn: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// A part of an image, in its pixels.
    Picture { image: ImageId, part: Area },
    /// `bevel` is how far each corner is cut off across and down, as shares of the size: 0.5 and 0.5 leave a diamond.
    Color { color: Rgba, bevel: Point },
}

/// Which of a map's images: see [`Tilemap::image`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageId {
    /// That of a local id in a tileset. All the tiles of an atlas name tile 0.
    Tile {
        tileset: u32,
        tile: u32,
    },
    Layer(u32),
}

impl Sprite {
    pub(super) fn upright(source: Source, bounds: Area) -> Sprite {
        Sprite { source, bounds, transposed: false, flipped: [false; 2], turn: 0.0 }
    }

    /// Where the picture's top left, top right, bottom right and bottom left go.
    pub fn corners(&self) -> [Point; 4] {
        let (centre, size) = (self.bounds.centre(), self.bounds.size());
        [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(|[x, y]| {
            let corner = if self.transposed { [y, x] } else { [x, y] };
            let corner = [0, 1].map(|axis| corner[axis] * if self.flipped[axis] { -size[axis] } else { size[axis] });
            let corner = if self.turn == 0.0 { corner } else { turned(corner, self.turn) };
            [centre[0] + corner[0], centre[1] + corner[1]]
        })
    }

    /// The x axis, y axis and origin that take a rectangle of this size at 0, 0 to where it is.
    pub fn placement(&self, around: Point, [width, height]: Point) -> [Point; 3] {
        let [corner, right, _, below] = self.corners();
        let axis = |end: Point, length: f64| [0, 1].map(|axis| (end[axis] - corner[axis]) / length);
        [axis(right, width), axis(below, height), [0, 1].map(|axis| around[axis] + corner[axis])]
    }

    /// The rectangle around all that it covers.
    pub fn extent(&self) -> Area {
        Area::around(self.corners())
    }

    /// What is left of it within an area. One that is turned is left whole.
    pub(super) fn cropped(mut self, area: Area) -> Option<Sprite> {
        let (whole, kept) = (self.bounds, self.bounds.within(area));
        if kept == whole || self.turn != 0.0 {
            return Some(self);
        }
        if let Source::Picture { part, .. } = &mut self.source {
            for axis in 0..2 {
                let (along, cuts) = (
                    axis ^ usize::from(self.transposed),
                    [kept.min[axis] - whole.min[axis], whole.max[axis] - kept.max[axis]],
                );
                let cuts = cuts.map(|cut| cut * part.size()[along] / whole.size()[axis]);
                part.min[along] += cuts[usize::from(self.flipped[axis])];
                part.max[along] -= cuts[usize::from(!self.flipped[axis])];
            }
        }
        (!kept.is_empty()).then_some(Sprite { bounds: kept, ..self })
    }

    /// The size of its picture before any stretching.
    pub(crate) fn natural_size(&self) -> Point {
        if let Source::Picture { part, .. } = self.source { part.size() } else { self.bounds.size() }
    }

    /// Turned clockwise about the point that it is placed around.
    pub(super) fn turned(self, degrees: f64) -> Sprite {
        if degrees == 0.0 {
            return self;
        }
        let (from, to) = (self.bounds.centre(), turned(self.bounds.centre(), degrees));
        Sprite { bounds: self.bounds.moved([to[0] - from[0], to[1] - from[1]]), turn: self.turn + degrees, ..self }
    }
}

impl Tilemap {
    pub fn image(&self, id: ImageId) -> Option<&Image> {
        match id {
            ImageId::Tile { tileset, tile } => {
                let tileset = self.tilesets.get(tileset as usize)?;
                tileset.atlas.as_ref().or_else(|| Some(tileset.picture(tile)?.0))
            }
            ImageId::Layer(layer) => match &self.layers.get(layer as usize)?.content {
                Content::Image { image, .. } => Some(image),
                _ => None,
            },
        }
    }

    /// The size at which a tile is drawn in a cell.
    pub(crate) fn drawn_size(&self, tileset: &Tileset, tile: u32) -> Option<Point> {
        let [_, _, width, height] = tileset.picture(tile)?.1;
        Some(if tileset.fits_cell { self.tile_size } else { [width, height] }.map(f64::from))
    }

    /// A tileset's tile, with the flips of `cell`, filling a box whose bottom left it is placed around.
    pub(crate) fn tile_sprite(&self, tileset: usize, tile: u32, cell: Cell, room: Point) -> Option<Sprite> {
        let (index, tileset) = (tileset as u32, &self.tilesets[tileset]);
        let part = tileset.picture(tile).filter(|(_, part)| part[2] > 0 && part[3] > 0)?.1;
        let image = ImageId::Tile { tileset: index, tile: if tileset.atlas.is_some() { 0 } else { tile } };
        let natural = [part[2], part[3]].map(f64::from);
        let (mut size, mut scale) = (room, [0, 1].map(|axis| room[axis] / natural[axis]));
        if tileset.keeps_aspect {
            scale = [scale[0].min(scale[1]); 2];
            size = natural.map(|side| side * scale[0]);
        }
        let is_hexagonal = matches!(self.orientation, Orientation::Hexagonal { .. });
        let transposed = cell.has(Cell::FLIP_DIAGONAL) && !is_hexagonal;
        let [room, size] =
            [room, size].map(|[width, height]| if transposed { [height, width] } else { [width, height] });
        let corner = [0, 1].map(|axis| f64::from(tileset.offset[axis]) * scale[axis] + (room[axis] - size[axis]) / 2.0);
        let turn_for = |flag, degrees| if is_hexagonal && cell.has(flag) { degrees } else { 0.0 };
        Some(Sprite {
            source: Source::Picture { image, part: Area::new([part[0], part[1]].map(f64::from), natural) },
            bounds: Area::new([corner[0], corner[1] - room[1]], size),
            transposed,
            flipped: [cell.has(Cell::FLIP_X), cell.has(Cell::FLIP_Y)],
            turn: turn_for(Cell::FLIP_DIAGONAL, 60.0) + turn_for(Cell::TURN_120, 120.0),
        })
    }

    /// Why an id cannot be drawn, as the end of a sentence.
    pub(super) fn why_no_picture(&self, id: u32) -> String {
        let Some((index, local_id)) = self.tileset_of(id) else {
            let first = self.tilesets.first().map_or(0, |tileset| tileset.first_id);
            return format!("tile {id} is in no tileset: the first begins at tile {first}");
        };
        let tileset = &self.tilesets[index];
        if let Some(cause) = tileset.broken_picture(local_id) {
            return format!("tile {id}: {cause}");
        }
        let Some(atlas) = &tileset.atlas else {
            let file = tileset.source.as_ref().map_or(String::new(), |source| format!(" ({})", source.display()));
            return format!("tile {id} has no image in the tileset {:?}{file}", tileset.name);
        };
        let ([columns, rows], [width, height]) = (tileset.atlas_cells(), tileset.tile_size);
        let first = u64::from(tileset.first_id);
        let holds = match u64::from(columns) * u64::from(rows) {
            0 => format!("is too small for one tile of {width} x {height} pixels"),
            count => format!("holds tiles {first} to {} ({columns} x {rows} of them)", first + count - 1),
        };
        format!("tile {id} is past the end of the atlas {}, which {holds}", atlas.path.display())
    }
}
