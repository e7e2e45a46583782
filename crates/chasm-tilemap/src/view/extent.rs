//! How much room a map takes, and which of its cells a camera sees.

use super::{Area, Point};
use crate::{CellRange, Content, Orientation, Tilemap};

impl Tilemap {
    /// The width and height of all the cells together, or of an LDtk level.
    pub fn pixel_size(&self) -> Point {
        let size = if self.is_endless() { [0.0; 2] } else { self.own_lattice().size() };
        [0, 1].map(|axis| (size[axis] - f64::from(self.overhang[axis])).max(0.0))
    }

    /// What a picture of the whole map shows. Tiled makes room for the offset of every layer, even a hidden one; LDtk
    /// shows the level alone.
    pub fn picture_frame(&self) -> Area {
        let cells = if self.is_endless() { self.area_of_chunks() } else { Area::new([0.0; 2], self.pixel_size()) };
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

    fn area_of_chunks(&self) -> Area {
        let range = self.chunks().fold(CellRange::default(), |all, (chunk, _)| all.union(chunk));
        self.lattice(range, self.tile_size).area()
    }

    /// The columns and rows of the map that are in an area or next to it.
    pub fn cells_in_view(&self, area: Area) -> CellRange {
        let (lattice, Area { min, max }) = (self.own_lattice(), area);
        if self.orientation != Orientation::Orthogonal {
            let [columns, rows] =
                lattice.cells_in(area.reached_by(Area { min: lattice.cell.map(|side| -side), max: lattice.cell }));
            return CellRange { start: [columns.start, rows.start], end: [columns.end, rows.end] };
        }
        let near = |point: Point, beyond: i64| {
            let cell = self.cell_at(point);
            [0, 1]
                .map(|axis| cell[axis].saturating_add(beyond).clamp(lattice.range.start[axis], lattice.range.end[axis]))
        };
        CellRange { start: near(min, -1), end: near(max, 1) }
    }
}
