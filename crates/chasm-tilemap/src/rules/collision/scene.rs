//! All that is solid, as convex pieces: cells in any orientation, the shapes of tiles, objects, solids and the edges.
//!
//! A map of plain square cells has a quicker way for boxes and rays, and comes here only for circles.

use std::ops::ControlFlow;

use super::quad::{Face, GRAZING, Quad, Touch, along, dot};
use super::{Hitbox, Piece, Space};
use crate::rules::{Form, Place};
use crate::view::{Area, Lattice, Point, Run};
use crate::{Cell, Orientation, ROUND_SQUARE, Tilemap};

/// What a solid edge is taken to reach to.
const FAR: f64 = 1e100;
/// Shapes are drawn by hand, so a step or an overlap of less than a pixel is taken for a slip of that.
pub(super) const LIP: f64 = 0.999;

/// A box by its top left, or a circle by its middle.
#[derive(Clone, Copy, Debug)]
pub(super) enum Probe {
    Box { size: Point },
    Circle { radius: f64 },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Obstacle {
    pub quad: Quad,
    pub is_one_way: bool,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Origin {
    Cell(Place),
    /// A cell whose kind is a slope, and whether that is too steep to walk up.
    Slope(Place, bool),
    Object,
    Solid(i64),
    Edge,
}

pub(super) struct Scene<'a> {
    map: &'a Tilemap,
    pub space: Space<'a>,
    lattice: Lattice,
    /// What stops sight, in place of what stops things.
    pub is_for_sight: bool,
    pub has_one_ways: bool,
    /// The id of a solid that is left out.
    pub ignored: Option<i64>,
}

impl Probe {
    #[inline]
    pub fn bounds(self, position: Point) -> Area {
        match self {
            Probe::Box { size } => Area::new(position, size),
            Probe::Circle { radius } => Area { min: position, max: position }.widened(radius),
        }
    }

    /// The way out of a piece, and how far from it the probe is.
    #[inline]
    pub fn face(self, position: Point, quad: &Quad) -> Face {
        match self {
            Probe::Box { size } => quad.faces(Hitbox { position, size }).farthest(),
            Probe::Circle { radius } => quad.face_of_circle(position, radius),
        }
    }
}

impl Tilemap {
    /// Whether there is more to collide with than plain square cells.
    #[inline]
    pub(super) fn needs_scene(&self) -> bool {
        self.orientation != Orientation::Orthogonal || self.rules.shapes.has_tiles() || self.has_cover()
    }

    /// Whether anything is solid besides cells.
    #[inline]
    pub(in crate::rules) fn has_cover(&self) -> bool {
        self.rules.shapes.has_objects() || self.rules.solids.as_ref().is_some_and(|solids| !solids.is_empty())
    }

    /// Whether objects or solids take up a part of a cell, which is then a wall to paths and sight.
    #[inline(never)]
    pub(in crate::rules) fn is_covered(&self, place: Place, index: usize) -> bool {
        let inner = || {
            let (lattice, offset) = self.solid_lattice();
            let whole = Area::new(lattice.corner(place), lattice.cell).moved(offset);
            let margins =
                [0, 1].map(|axis| lattice.cell[axis] * lattice.bevel()[axis] / 2.0 + LIP.min(lattice.cell[axis] / 8.0));
            whole.reached_by(Area { min: margins, max: margins.map(|margin| -margin) })
        };
        let by_objects = || {
            let (area, shapes) = (inner(), &self.rules.shapes);
            let hitbox = Hitbox { position: area.min, size: area.size() };
            shapes.objects_in(area).any(|(quad, is_one_way)| !is_one_way && quad.faces(hitbox).farthest().gap < 0.0)
        };
        let by_objects = match self.rules.shapes.covered.get(index) {
            Some(known) => known.get().unwrap_or_else(|| {
                let is_covered = by_objects();
                known.set(Some(is_covered));
                is_covered
            }),
            None => self.rules.shapes.has_objects() && by_objects(),
        };
        by_objects || self.rules.solids.as_ref().is_some_and(|solids| solids.cover(inner()))
    }

    /// The solid layer's cells, and its offset.
    pub(super) fn solid_lattice(&self) -> (Lattice, Point) {
        match self.solid_layer().map(|layer| &self.layers[layer]) {
            Some(layer) => (self.lattice(layer.grid.bounds(), layer.cell_size), layer.offset),
            None => (self.own_lattice(), [0.0; 2]),
        }
    }

    /// The scene for a box that is to make a move, and that box as [`Space::checked`] gives it.
    pub(super) fn scene(&self, hitbox: Hitbox, by: Point) -> Result<(Scene<'_>, Hitbox), String> {
        let (mut space, (lattice, _)) = (self.solid_space()?, self.solid_lattice());
        let mut hitbox = space.checked(hitbox, by)?;
        // Objects and solids may lie far outside the map.
        space.skin = space.skin.max(super::skin_at(hitbox.position[0].abs() + hitbox.position[1].abs()));
        hitbox.size = hitbox.size.map(|side| side.max(4.0 * space.skin));
        // Where an edge is not straight, two rings of cells stand for all beyond it.
        let rings = if self.orientation == Orientation::Orthogonal || self.is_endless() { 0 } else { 2 };
        let lattice = Lattice { range: space.extent.widened(rings), ..lattice };
        Ok((Scene { map: self, space, lattice, is_for_sight: false, has_one_ways: false, ignored: None }, hitbox))
    }
}

impl Scene<'_> {
    pub fn is_orthogonal(&self) -> bool {
        self.lattice.orientation == Orientation::Orthogonal
    }

    /// Whether any piece was drawn in an editor, and so may have a side that leans.
    pub fn has_shapes(&self) -> bool {
        self.map.rules.shapes.has_tiles() || self.map.rules.shapes.has_objects()
    }

    pub fn cell_at(&self, point: Point) -> Place {
        self.lattice.cell_at([0, 1].map(|axis| point[axis] - self.space.origin[axis]))
    }

    /// A gap that is too small to count.
    #[inline]
    pub fn hair(&self) -> f64 {
        1024.0 * self.space.skin
    }

    /// Visits each piece whose bounds overlap or touch an area, and maybe some more.
    pub fn visit(&self, area: Area, visit: &mut dyn FnMut(Obstacle) -> ControlFlow<()>) -> ControlFlow<()> {
        self.visit_others(area, visit)?;
        self.visit_cells(area, visit)
    }

    pub fn for_each(&self, area: Area, mut visit: impl FnMut(Obstacle)) {
        _ = self.visit(area, &mut |obstacle| {
            visit(obstacle);
            ControlFlow::Continue(())
        });
    }

    /// Whether a probe overlaps a piece that is not one-way, and that `counts`.
    pub fn overlaps_any(&self, probe: Probe, position: Point, counts: impl Fn(&Obstacle) -> bool) -> bool {
        let found = self.visit(probe.bounds(position), &mut |obstacle| {
            let is_in = !obstacle.is_one_way && probe.face(position, &obstacle.quad).gap < -self.space.skin;
            if is_in && counts(&obstacle) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        found.is_break()
    }

    pub fn overlaps(&self, probe: Probe, position: Point) -> bool {
        let place = || self.cell_at(probe.bounds(position).centre());
        let is_beyond = || self.space.terrain.find(place()).is_none() && self.map.is_solid(place());
        self.overlaps_any(probe, position, |_| true) || (!self.is_orthogonal() && !self.is_for_sight && is_beyond())
    }

    /// The first piece that stops a probe within a distance. One that it starts in does so only if it has merely dipped
    /// into it, and `counts` can rule out others.
    pub fn cast(
        &self,
        (probe, position): (Probe, Point),
        (direction, distance): (Point, f64),
        counts: &dyn Fn(&Touch, &Obstacle) -> bool,
    ) -> Option<(Touch, Obstacle)> {
        let (start, skin) = (probe.bounds(position), self.space.skin);
        let dip = (0..2)
            .map(|axis| start.size()[axis].min(self.lattice.cell[axis]) / 2.0)
            .fold(FAR, f64::min)
            .max(self.hair());
        let first = std::cell::Cell::new(None::<(Touch, Obstacle)>);
        let mut consider = |obstacle: Obstacle| {
            let (face, touch) = match probe {
                Probe::Box { size } => {
                    let faces = obstacle.quad.faces(Hitbox { position, size });
                    (faces.farthest(), faces.stop(direction, distance, skin))
                }
                Probe::Circle { radius } => {
                    (probe.face(position, &obstacle.quad), obstacle.quad.stop_circle(position, radius, direction, skin))
                }
            };
            let depth = if obstacle.is_one_way { self.hair() } else { dip };
            let has_dipped = face.gap > -depth && dot(face.normal, direction) < -GRAZING;
            let touch = if face.gap < -skin { has_dipped.then_some(Touch { distance: 0.0, face }) } else { touch };
            if let Some(touch) = touch
                && touch.distance < first.get().map_or(distance, |first| first.0.distance)
                && (!obstacle.is_one_way || touch.face.normal[1] < 0.0)
                && counts(&touch, &obstacle)
            {
                first.set(Some((touch, obstacle)));
            }
            ControlFlow::Continue(())
        };
        let swept = |from: f64, to: f64| {
            probe.bounds(along(position, direction, from)).union(probe.bounds(along(position, direction, to)))
        };
        _ = self.visit_others(swept(0.0, distance), &mut consider);

        // The cells are taken a stretch at a time, from where the probe comes among them.
        let (mut from, mut end, mut stretch) = (0.0_f64, distance, FAR);
        if distance > self.lattice.cell[0].min(self.lattice.cell[1]) {
            let among = self
                .lattice
                .area()
                .moved(self.space.origin)
                .widened(self.map.rules.shapes.overhang + 1.0)
                .reached_by(start);
            for axis in 0..2 {
                let [near, far] = [among.min, among.max].map(|side| side[axis] / direction[axis]);
                (from, end) = (from.max(near.min(far)), if among.is_empty() { -1.0 } else { end.min(near.max(far)) });
                stretch = stretch.min((start.size()[axis] + self.lattice.cell[axis]) / direction[axis].abs());
            }
        }
        while from <= end && from < FAR && first.get().is_none_or(|first| first.0.distance > from) {
            let to = (from + stretch).max(from.next_up());
            _ = self.visit_cells(swept(from, to.min(end)), &mut consider);
            from = to;
        }
        first.get()
    }

    fn visit_others(&self, area: Area, visit: &mut dyn FnMut(Obstacle) -> ControlFlow<()>) -> ControlFlow<()> {
        let area = area.widened(self.hair());
        let objects = self.map.rules.shapes.objects_in(area);
        let objects = objects.map(|(quad, is_one_way)| Obstacle { quad, is_one_way, origin: Origin::Object });
        let solids = self.map.rules.solids.iter().flat_map(|solids| solids.near(area));
        let solids = solids.filter(|solid| Some(solid.id) != self.ignored).map(|solid| Obstacle {
            quad: Quad::rectangle(solid.area()),
            is_one_way: solid.is_one_way,
            origin: Origin::Solid(solid.id),
        });
        let edges = [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().filter_map(|(side, axis)| {
            let mut beyond = Area::default().widened(FAR);
            *if side == 0 { &mut beyond.max[axis] } else { &mut beyond.min[axis] } = self.space.edge(side, axis);
            let is_met = self.space.solid_edges[side][axis]
                && self.is_orthogonal()
                && !self.is_for_sight
                && beyond.overlaps(area);
            is_met.then(|| Obstacle { quad: Quad::rectangle(beyond), is_one_way: false, origin: Origin::Edge })
        });
        objects
            .chain(solids)
            .chain(edges)
            .filter(|obstacle| self.has_one_ways || !obstacle.is_one_way)
            .try_for_each(visit)
    }

    fn visit_cells(&self, area: Area, visit: &mut dyn FnMut(Obstacle) -> ControlFlow<()>) -> ControlFlow<()> {
        let area = area.widened(self.hair());
        // An isometric map's corners are rounded to whole pixels for drawing.
        let slack = self.map.rules.shapes.overhang + if self.is_orthogonal() { 0.0 } else { 1.0 };
        let corners = area.widened(slack).reached_by(Area::new(self.space.origin, self.lattice.cell));
        let mut visit = |obstacle: Obstacle| {
            if obstacle.quad.bounds.overlaps(area) { visit(obstacle) } else { ControlFlow::Continue(()) }
        };
        let outcome = self.lattice.runs(corners, |Run { first, stride, length, .. }| {
            let mut places = (0..length).map(|number| [0, 1].map(|axis| first[axis] + number * stride[axis]));
            places.try_for_each(|place| self.visit_cell(place, &mut visit)).continue_value().ok_or(())
        });
        if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    #[inline]
    fn visit_cell(&self, place: Place, visit: &mut impl FnMut(Obstacle) -> ControlFlow<()>) -> ControlFlow<()> {
        let (terrain, map) = (&self.space.terrain, self.map);
        let (cell, is_outside) = (terrain.cell(place), terrain.find(place).is_none());
        let form = match terrain.kinds.form(cell.id()) {
            _ if is_outside && !self.is_for_sight && map.is_solid(place) => Form::Solid,
            _ if self.is_for_sight && (is_outside || !terrain.has_opaque_tile(place)) => Form::Passable,
            Form::Passable | Form::OneWay if self.is_for_sight => Form::Solid,
            Form::Passable if map.rules.shapes.has_tiles() => self.form_of_transition(place, cell),
            Form::OneWay if !self.has_one_ways => Form::Passable,
            Form::Slope { .. } if !self.is_orthogonal() => Form::Solid,
            form => form,
        };
        if form == Form::Passable {
            return ControlFlow::Continue(());
        }
        if let Form::Slope { .. } = form {
            let piece = Piece::new(&self.space, place, form);
            let origin = Origin::Slope(place, piece.is_steep);
            return piece.quads().try_for_each(|quad| visit(Obstacle { quad, is_one_way: false, origin }));
        }
        let mut visit = |quad| visit(Obstacle { quad, is_one_way: form == Form::OneWay, origin: Origin::Cell(place) });
        let ([width, height], [left, top]) = (self.lattice.cell, self.corner(place));
        if map.rules.shapes.has_tiles() {
            let main = map.solid_layer().filter(|&layer| map.layers[layer].grid.get(place[0], place[1]) == cell);
            let drawn = main.map_or(cell, |layer| map.autotiled(layer, place, cell));
            let shaped = if drawn != cell && map.has_shapes(drawn.id()) { drawn } else { cell };
            if let Some(mut pieces) = map.tile_pieces(shaped, [left, top + height]) {
                return pieces.try_for_each(visit);
            }
        }
        let mut outline = self.lattice.outline().map(|quad| quad.map(|[x, y]| [left + x * width, top + y * height]));
        outline.try_for_each(|corners| visit(Quad::new(corners)))
    }

    /// In a corner set, a lake's shore is drawn in the passable cells round it, and is solid as far as it has shapes.
    fn form_of_transition(&self, place: Place, cell: Cell) -> Form {
        let (terrain, map) = (&self.space.terrain, self.map);
        let main = map.solid_layer().filter(|&layer| map.has_autotiles(layer));
        let is_firm = |&step: &Place| terrain.form(map.topology().beside(place, step)) != Form::Passable;
        main.filter(|&layer| map.layers[layer].grid.get(place[0], place[1]) == cell && ROUND_SQUARE.iter().any(is_firm))
            .map(|layer| map.autotiled(layer, place, cell).id())
            .filter(|&drawn| map.has_shapes(drawn))
            .map_or(Form::Passable, |drawn| terrain.kinds.form(drawn))
    }

    /// The top left of a cell's box, without any rounding.
    fn corner(&self, place @ [x, y]: Place) -> Point {
        let mut corner = self.lattice.corner(place);
        if self.lattice.orientation == Orientation::Isometric {
            corner[0] = (x - y - 1) as f64 * self.lattice.cell[0] / 2.0 + self.lattice.apex;
        }
        [0, 1].map(|axis| self.space.origin[axis] + corner[axis])
    }
}
