//! Moving a box along one axis until something stops it. Every move is made of these, so none can pass through a tile.

use super::{Bounds, Hitbox, Piece, Space};
use crate::rules::{Form, Place};

/// A box on the move.
#[derive(Clone, Copy)]
pub(super) struct Body<'a> {
    pub space: &'a Space<'a>,
    pub hitbox: Hitbox,
    pub drops_through: bool,
}

/// What stopped a sweep.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    /// Where the box's leading side met it.
    face: f64,
    /// The slope, if the box can go on by walking up it.
    pub ramp: Option<Piece>,
}

/// One sweep: toward which side of which axis, where the box's core starts, and all that the core would cover.
struct Sweep {
    axis: usize,
    side: usize,
    start: Bounds,
    covered: Bounds,
}

impl Sweep {
    /// Makes coordinates grow in the direction of travel.
    #[inline]
    fn ahead(&self, coordinate: f64) -> f64 {
        if self.side == 1 { coordinate } else { -coordinate }
    }
}

impl Body<'_> {
    /// Moves the box's position on an axis to `target`, or as near as it can get.
    #[inline(always)]
    pub fn sweep(&mut self, axis: usize, target: f64) -> Option<Contact> {
        let from = self.hitbox.position[axis];
        if target == from {
            return None;
        }
        let side = usize::from(target > from);
        let mut moved = self.hitbox;
        moved.position[axis] = target;
        let start = self.space.core(self.hitbox);
        let mut covered = start;
        covered[side] = self.space.core(moved)[side];
        let sweep = Sweep { axis, side, start, covered };
        let contact = self.first_tile(&sweep).or_else(|| self.solid_edge(&sweep));
        self.hitbox.position[axis] = match contact {
            None => target,
            Some(Contact { face, .. }) if side == 1 => self.flush_before(axis, face).min(target).max(from),
            Some(Contact { face, .. }) => face.max(target).min(from),
        };
        contact
    }

    #[inline]
    pub fn flush_before(&self, axis: usize, face: f64) -> f64 {
        super::flush_before(face, self.hitbox.size[axis])
    }

    /// Where the box starts and ends on an axis.
    #[inline]
    pub fn extent(&self, axis: usize) -> [f64; 2] {
        [self.hitbox.position[axis], self.hitbox.position[axis] + self.hitbox.size[axis]]
    }

    /// A gap that is too small to count.
    #[inline]
    pub fn hair(&self) -> f64 {
        1024.0 * self.space.skin
    }

    #[inline(always)]
    fn solid_edge(&self, sweep: &Sweep) -> Option<Contact> {
        let (&Sweep { axis, side, covered, .. }, space) = (sweep, self.space);
        let face = space.edge(side, axis);
        let is_passed = sweep.ahead(covered[side][axis]) > sweep.ahead(face);
        (space.solid_edges[side][axis] && is_passed).then_some(Contact { face, ramp: None })
    }

    #[inline(always)]
    fn first_tile(&self, sweep: &Sweep) -> Option<Contact> {
        let (&Sweep { axis, side, start, covered }, space) = (sweep, self.space);
        let (from, to) = (start[side][axis], covered[side][axis]);
        let mut lines = if side == 1 { space.indices(axis, from, to) } else { space.indices(axis, to, from) };
        let lanes = space.indices(1 - axis, start[0][1 - axis], start[1][1 - axis]);
        if lanes.is_empty() || space.terrain.is_blank() {
            return None;
        }
        while let Some(line) = if side == 1 { lines.next() } else { lines.next_back() } {
            let mut nearest: Option<Contact> = None;
            for lane in lanes.clone() {
                let place = if axis == 0 { [line, lane] } else { [lane, line] };
                let form = space.terrain.form(place);
                if form == Form::Passable {
                    continue;
                }
                // Of a wall and a ramp that are equally near, the wall counts.
                let order = |contact: &Contact| (sweep.ahead(contact.face), contact.ramp.is_some());
                let is_nearer = |contact: &Contact| nearest.is_none_or(|nearest| order(contact) < order(&nearest));
                nearest = self.contact(sweep, place, form).filter(is_nearer).or(nearest);
            }
            if nearest.is_some() {
                return nearest;
            }
        }
        None
    }

    #[inline(always)]
    fn contact(&self, sweep: &Sweep, place: Place, form: Form) -> Option<Contact> {
        let &Sweep { axis, side, start, covered } = sweep;
        if form == Form::OneWay && (axis == 0 || side == 0 || self.drops_through) {
            return None;
        }
        let piece = Piece::new(self.space, place, form);
        if !piece.overlaps(covered) || (form == Form::Solid && self.is_buried(sweep, place)) {
            return None;
        }
        let face = if axis == 0 { piece.face(1 - side, self.extent(1)) } else { piece.span(self.extent(0))[1 - side] };
        if piece.overlaps(start) {
            // A box can leave a tile that it is in, but one that has only dipped into a floor must not sink through.
            let depth = sweep.ahead(start[side][axis] - face);
            let has_dipped =
                form != Form::OneWay && 2.0 * depth < self.hitbox.size[axis].min(self.space.cell_size[axis]);
            return has_dipped.then_some(Contact { face, ramp: None });
        }
        let is_ramp = axis == 0
            && piece.rises_toward(side)
            && self.extent(1)[1] <= piece.base - piece.thin.thickness + self.hair();
        Some(Contact { face, ramp: is_ramp.then_some(piece) })
    }

    /// Whether the box's trailing side is in the same wall as this cell. The seams inside a wall stop nothing.
    #[inline(always)]
    fn is_buried(&self, &Sweep { axis, side, start, .. }: &Sweep, place: Place) -> bool {
        let is_solid_at = |line: i64| {
            let mut other = place;
            other[axis] = line;
            self.space.terrain.form(other) == Form::Solid
        };
        let trailing = || self.space.index(axis, start[1 - side][axis]);
        is_solid_at(place[axis] + if side == 1 { -1 } else { 1 }) && is_solid_at(trailing())
    }
}
