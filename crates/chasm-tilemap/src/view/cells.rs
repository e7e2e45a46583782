//! Drawing a layer's cells.

use super::flat_colors::flat_color;
use super::lattice::{Lattice, Run};
use super::pass::{Drawn, Pass};
use super::sprite_cache::SpriteCache;
use super::{Area, Painter, Point, Source, Sprite, tinted};
use crate::{Cell, Rgba};

/// A cell that is not empty.
struct Visit {
    cell: Cell,
    place: [i64; 2],
    /// The bottom left of its box.
    anchor: Point,
    tint: Rgba,
}

impl Lattice {
    /// A cell's box around its bottom left.
    fn anchored_box(&self) -> Area {
        Area::new([0.0, -self.cell[1]], self.cell)
    }

    /// Gives a cell's shape in any colour.
    pub(super) fn blank_sprite(&self) -> impl Fn(Rgba) -> Sprite + use<> {
        let (bevel, bounds) = (self.bevel(), self.anchored_box());
        move |color| Sprite::upright(Source::Color { color, bevel }, bounds)
    }
}

impl<P: Painter> Pass<'_, P> {
    pub fn cells(&mut self, sprites: &mut SpriteCache, is_wanted: impl Fn([i64; 2]) -> bool) -> Drawn<P> {
        let (map, time) = (self.map, self.view.milliseconds);
        self.visit_cells(sprites.reach, |pass, Visit { cell, place: [x, y], anchor, tint }| {
            if !is_wanted([x, y]) {
                return Ok(());
            }
            match sprites.sprite(map, cell, time) {
                Ok(Some(sprite)) => pass.paint(sprite, anchor, tint),
                Ok(None) => Ok(()),
                Err(missing) => Err(pass.missing(missing, format_args!("cell {x}, {y}"))),
            }
        })
    }

    pub fn flat_cells(&mut self) -> Drawn<P> {
        let (map, time) = (self.map, self.view.milliseconds);
        self.colored_cells(&|id| map.scripted_frame(id, time).0.map(flat_color))
    }

    /// An IntGrid layer that has no tiles.
    pub fn values(&mut self, colors: &[(u32, Rgba)]) -> Drawn<P> {
        let listed = |value| colors.iter().find(|entry| entry.0 == value).map(|entry| entry.1);
        self.colored_cells(&|value| Some(listed(value).unwrap_or_else(|| flat_color(value))))
    }

    fn colored_cells(&mut self, color_of: &impl Fn(u32) -> Option<Rgba>) -> Drawn<P> {
        let lattice = self.lattice();
        let blank = lattice.blank_sprite();
        self.visit_cells(lattice.anchored_box(), |pass, Visit { cell, anchor, tint, .. }| {
            color_of(cell.id()).map_or(Ok(()), |color| pass.paint(&blank(color), anchor, tint))
        })
    }

    fn lattice(&self) -> Lattice {
        self.map.lattice([self.layer.grid.width(), self.layer.grid.height()], self.layer.cell_size)
    }

    /// The layer's tint with that of the map's cell at a point of the layer.
    pub fn tint_at(&self, point: Point) -> Rgba {
        let [x, y] = self.map.cell_at(point);
        tinted(self.tint, self.map.tint(x, y))
    }

    /// Visits the cells that show, if their tiles cover at most `reach` around their anchors.
    #[inline(always)]
    fn visit_cells(&mut self, reach: Area, mut visit: impl FnMut(&mut Self, Visit) -> Drawn<P>) -> Drawn<P> {
        let (map, layer, whole) = (self.map, self.layer, self.lattice());
        let cells = layer.grid.cells();
        if cells.is_empty() {
            return Ok(());
        }
        // Blocks of cells are the cells of a smaller map, drawn larger.
        let blocks_of = |size: f64| {
            let blocks = Lattice { count: whole.count.map(|count| (count as f64 / size).ceil() as i64), ..whole };
            let drift = whole.apex() - blocks.apex() * size;
            let area = self.view.area.moved([-drift, 0.0]).divided(size);
            (blocks, drift, area.reached_by(reach.moved([0.0, whole.cell[1]])))
        };
        let size = self.block_size(|size| {
            let (blocks, _, corners) = blocks_of(size);
            blocks.count_in(corners)
        });
        let (blocks, drift, corners) = blocks_of(size);
        self.set_space(size, drift);
        let (has_autotiles, has_tints) = (map.has_autotiles(self.index), !map.look.tints.cells().is_empty());
        let (has_own_grid, layer_tint) = (layer.cell_size != map.tile_size, self.tint);
        blocks.runs(corners, |Run { first, stride, length, corner, advance }| {
            let [first, stride] = [first, stride].map(|cell| cell.map(|index| index * size as i64));
            let [start, step] = [first, stride].map(|[x, y]| y * whole.count[0] + x);
            for chunk in (0..length).step_by(64) {
                // Finding the full cells without branches saves a misprediction at every other cell of a sparse layer.
                let cell_at = |number: i64| Cell(cells[(start + number * step) as usize]);
                let numbers = (chunk..length.min(chunk + 64)).rev();
                let mut full = numbers.fold(0, |full, number| full << 1 | u64::from(cell_at(number).id() != 0));
                while full != 0 {
                    let number = chunk + i64::from(full.trailing_zeros());
                    full &= full - 1;
                    let place @ [x, y] = [0, 1].map(|axis| first[axis] + number * stride[axis]);
                    let anchor = [corner[0] + number as f64 * advance, corner[1] + whole.cell[1]];
                    let cell = if has_autotiles { map.drawn_cell(self.index, x, y) } else { Some(cell_at(number)) };
                    let tint = match has_tints {
                        false => layer_tint,
                        true if has_own_grid => self.tint_at(Area::new(whole.corner(place), whole.cell).centre()),
                        true => tinted(layer_tint, map.tint(x, y)),
                    };
                    if let Some(cell) = cell.filter(|_| tint[3] != 0) {
                        visit(self, Visit { cell, place, anchor, tint })?;
                    }
                }
            }
            Ok(())
        })
    }
}
