//! How much room a map takes, and which of its cells a camera sees.

use super::{Area, Point};
use crate::{Content, Orientation, Tilemap};

impl Tilemap {
    /// The width and height of all the cells together, or of an LDtk level.
    pub fn pixel_size(&self) -> Point {
        let size = self.own_lattice().size();
        [0, 1].map(|axis| (size[axis] - f64::from(self.overhang[axis])).max(0.0))
    }

    /// What a picture of the whole map shows. Tiled makes room for the offset of every layer, even a hidden one; LDtk
    /// shows the level alone.
    pub fn picture_frame(&self) -> Area {
        let cells = Area::new([0.0; 2], self.pixel_size());
        if self.is_cropped {
            return cells;
        }
        let offsets = self.layers.iter().map(|layer| match layer.content {
            Content::Image { .. } => [0, 1].map(|axis| layer.offset[axis] + self.pixel_origin[axis]),
            _ => layer.offset,
        });
        let Area { min, max } = offsets.fold(cells, |frame, offset| frame.union(cells.moved(offset)));
        // Tiled 1.8 puts the left edge of an infinite isometric map where its top edge should be.
        let drift = match (self.orientation, self.origin) {
            (Orientation::Isometric, Some([x, y])) => {
                ((f64::from(x) + f64::from(y)) * f64::from(self.tile_size[0]) / 2.0 - self.pixel_origin[0]).floor()
            }
            _ => 0.0,
        };
        Area { min: min.map(f64::floor), max: max.map(f64::ceil) }.moved([drift, 0.0])
    }

    /// The first column and row that are in an area or next to it, and the first after those. They are within the map.
    pub fn cells_in_view(&self, area: Area) -> [[i64; 2]; 2] {
        let (lattice, Area { min, max }) = (self.own_lattice(), area);
        if self.orientation != Orientation::Orthogonal {
            let [columns, rows] =
                lattice.cells_in(area.reached_by(Area { min: lattice.cell.map(|side| -side), max: lattice.cell }));
            return [[columns.start, rows.start], [columns.end, rows.end]];
        }
        let near = |point: Point, beyond: i64| {
            let cell = self.cell_at(point);
            [0, 1].map(|axis| cell[axis].saturating_add(beyond).clamp(0, lattice.count[axis]))
        };
        [near(min, -1), near(max, 1)]
    }
}
