//! Drawing a layer's cells.

use super::flat_colors::flat_color;
use super::lattice::{Lattice, Run};
use super::pass::{Drawn, Pass};
use super::sprite_cache::SpriteCache;
use super::{Area, Painter, Point, Source, Sprite, tinted};
use crate::rules::Autotile;
use crate::{Cell, CellRange, Grid, Orientation, Place, Rgba};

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

    /// How far down a cell's box its tile stands: on a square's bottom, or in the middle of any other shape.
    fn footing(&self) -> f64 {
        if self.orientation == Orientation::Orthogonal { self.cell[1] } else { self.cell[1] / 2.0 }
    }

    /// Gives a cell's shape in any colour.
    pub(super) fn blank_sprite(&self) -> impl Fn(Rgba) -> Sprite + use<> {
        let (bevel, bounds) = (self.bevel(), self.anchored_box());
        move |color| Sprite::upright(Source::Color { color, bevel }, bounds)
    }
}

pub(super) fn value_color(colors: &[(u32, Rgba)], value: u32) -> Rgba {
    colors.iter().find(|entry| entry.0 == value).map_or_else(|| flat_color(value), |entry| entry.1)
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
        self.colored_cells(&|value| Some(value_color(colors, value)))
    }

    fn colored_cells(&mut self, color_of: &impl Fn(u32) -> Option<Rgba>) -> Drawn<P> {
        let lattice = self.lattice();
        let blank = lattice.blank_sprite();
        self.visit_cells(lattice.anchored_box(), |pass, Visit { cell, anchor, tint, .. }| {
            color_of(cell.id()).map_or(Ok(()), |color| pass.paint(&blank(color), anchor, tint))
        })
    }

    pub fn lattice(&self) -> Lattice {
        self.map.lattice(self.layer.grid.extent(), self.layer.cell_size)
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
        if layer.grid.is_blank() {
            return Ok(());
        }
        let corners = self.view.area.reached_by(reach.moved([0.0, whole.cell[1]]));
        self.set_space(1.0);
        let (has_autotiles, has_tints) = (map.has_autotiles(self.index), self.has_plain_tints());
        let duals = map.autotiles(self.index).iter().filter(|autotile| autotile.is_dual);
        let is_dual = |cell: Cell| duals.clone().any(|dual| dual.id == cell.id());
        let has_duals = duals.clone().next().is_some();
        whole.runs(corners, |Run { first, stride, length, corner, advance }| {
            self.stand_at(corner[1] + whole.footing());
            let place_of = |number: i64| [0, 1].map(|axis| first[axis] + number * stride[axis]);
            let mut done = 0;
            while done < length {
                let stretch = Stretch::of(&layer.grid, place_of(done), stride, length - done);
                let mut full = stretch.full_cells();
                while full != 0 {
                    let within = i64::from(full.trailing_zeros());
                    full &= full - 1;
                    let (place, held) = (place_of(done + within), stretch.cell(within));
                    let anchor = [corner[0] + (done + within) as f64 * advance, corner[1] + whole.cell[1]];
                    let cell = if has_autotiles { map.autotiled(self.index, place, held) } else { held };
                    let tint = if has_tints { tinted(self.tint, self.cell_tint(&whole, place)) } else { self.tint };
                    if tint[3] != 0 && !(has_duals && is_dual(held)) {
                        visit(self, Visit { cell, place, anchor, tint })?;
                    }
                }
                done += stretch.length;
            }
            Ok(())
        })?;
        duals.clone().try_for_each(|dual| self.visit_corners(dual, corners, &mut visit))
    }

    /// Visits the tiles of a dual grid. `corners` is where the top left of a tile's box has to be for it to show.
    #[inline(never)]
    fn visit_corners(
        &mut self,
        dual: &Autotile,
        corners: Area,
        visit: &mut dyn FnMut(&mut Self, Visit) -> Drawn<P>,
    ) -> Drawn<P> {
        let whole = self.lattice();
        // A diamond's first corner is its top.
        let across = if whole.orientation == Orientation::Orthogonal { whole.cell[0] / 2.0 } else { 0.0 };
        let (widened, shift) = (Lattice { range: whole.range.widened(2), ..whole }, [across, whole.cell[1] / 2.0]);
        widened.runs(corners.moved(shift), |Run { first, stride, length, corner, advance }| {
            self.stand_at(corner[1] + whole.footing() - shift[1]);
            (0..length).try_for_each(|number| {
                let place = [0, 1].map(|axis| first[axis] + number * stride[axis]);
                let Some(cell) = self.map.dual_tile(self.index, place, dual) else { return Ok(()) };
                let anchor = [corner[0] + number as f64 * advance - shift[0], corner[1] + shift[1]];
                let inside = [0, 1].map(|axis| place[axis].min(whole.range.end[axis] - 1).max(whole.range.start[axis]));
                let inside = if self.layer.grid.is_endless() { place } else { inside };
                let tint =
                    if self.has_plain_tints() { tinted(self.tint, self.cell_tint(&whole, inside)) } else { self.tint };
                if tint[3] == 0 { Ok(()) } else { visit(self, Visit { cell, place, anchor, tint }) }
            })
        })
    }

    /// Whether each tile takes its own cell's tint.
    #[inline]
    pub fn has_plain_tints(&self) -> bool {
        self.map.has_tints() && self.smooth.is_none()
    }

    #[inline(always)]
    pub fn cell_tint(&self, lattice: &Lattice, place: Place) -> Rgba {
        let [x, y] = match self.layer.cell_size == self.map.tile_size {
            true => place,
            false => self.map.cell_at(Area::new(lattice.corner(place), lattice.cell).centre()),
        };
        self.map.tint(x, y)
    }
}

/// Up to 64 cells of a run that are stored together.
struct Stretch<'a> {
    /// Empty if they all are.
    cells: &'a [u32],
    start: i64,
    step: i64,
    length: i64,
}

impl<'a> Stretch<'a> {
    #[inline(always)]
    fn of(grid: &'a Grid, first: Place, stride: Place, most: i64) -> Stretch<'a> {
        let (CellRange { start, end }, cells) = grid.block_at(first);
        let room = |axis: usize| match stride[axis] {
            0 => i64::MAX,
            1 => end[axis] - first[axis],
            step @ 2.. => (end[axis] - 1 - first[axis]) / step + 1,
            step => (start[axis] - first[axis]) / step + 1,
        };
        let (width, length) = (end[0] - start[0], most.min(64).min(room(0)).min(room(1)));
        let step = stride[1].saturating_mul(width).saturating_add(stride[0]);
        Stretch { cells, start: (first[1] - start[1]) * width + first[0] - start[0], step, length }
    }

    #[inline(always)]
    fn cell(&self, number: i64) -> Cell {
        Cell(self.cells[(self.start + number * self.step) as usize])
    }

    /// A bit for each. Finding them without branches saves a misprediction at every other cell of a sparse layer.
    #[inline(always)]
    fn full_cells(&self) -> u64 {
        let numbers = (0..if self.cells.is_empty() { 0 } else { self.length }).rev();
        numbers.fold(0, |full, number| full << 1 | u64::from(self.cell(number).id() != 0))
    }
}
