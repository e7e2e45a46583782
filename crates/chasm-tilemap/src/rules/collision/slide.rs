//! `move_and_slide`: a sweep along x that follows slopes, then a sweep along y.
//!
//! A box stands on a slope by its corner, so it never overlaps the slope or what lies beside it. It follows one as a
//! staircase of sweeps, at most a column at a time: up and across, or across and down.

use super::scene::Probe;
use super::sweep::Body;
use super::walk::Walker;
use super::{Hitbox, Piece, check_move};
use crate::Tilemap;
use crate::rules::Form;

/// Where a box ended, and on which sides it was stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    pub position: [f64; 2],
    pub on_floor: bool,
    pub on_ceiling: bool,
    pub on_wall: bool,
}

/// A box wedged under a ceiling makes ever shorter steps. It gives up after this many that are under `SHORT_STEP`.
const MOST_SHORT_STEPS: u32 = 4;
/// As a part of a cell's width.
const SHORT_STEP: f64 = 1.0 / 256.0;

impl Tilemap {
    /// Moves a box along x and then y, as far as the solid layer lets it. With `drops_through`, one-way tiles are air.
    pub fn move_and_slide(&self, hitbox: Hitbox, [dx, dy]: [f64; 2], drops_through: bool) -> Result<Move, String> {
        check_move([dx, dy])?;
        if self.needs_scene() {
            return self.slide_in_scene(hitbox, [dx, dy], drops_through);
        }
        let mut space = self.solid_space()?;
        let mut body = Body { hitbox: space.checked(hitbox, [dx, dy])?, space: &space, drops_through };
        let target = hitbox.position[0] + dx;
        let on_wall = if self.rules.kinds.has_slopes() {
            body.rise_out_of_slopes();
            body.walk(target, dy >= 0.0)
        } else {
            body.sweep(0, target).is_some()
        };
        let is_stopped = body.sweep(1, body.hitbox.position[1] + dy).is_some();
        let on_floor = if (0.0..body.hair()).contains(&dy) { body.rests() } else { is_stopped && dy > 0.0 };
        Ok(Move { position: body.hitbox.position, on_floor, on_ceiling: is_stopped && dy < 0.0, on_wall })
    }

    #[inline(never)]
    fn slide_in_scene(&self, hitbox: Hitbox, by: [f64; 2], drops_through: bool) -> Result<Move, String> {
        let (mut scene, hitbox) = self.scene(hitbox, by)?;
        if !scene.is_orthogonal() {
            return Ok(scene.glide(Probe::Box { size: hitbox.size }, hitbox.position, by));
        }
        scene.has_one_ways = !drops_through;
        Ok(Walker { scene: &scene, hitbox, is_buried: false }.slide(by))
    }
}

impl Body<'_> {
    fn rests(mut self) -> bool {
        self.sweep_y(self.hitbox.position[1] + self.hair())
    }

    /// Says whether the box was stopped. Slopes share this one copy of the sweep.
    #[inline(never)]
    fn sweep_y(&mut self, target: f64) -> bool {
        self.sweep(1, target).is_some()
    }

    /// Moves along x, and says whether a wall stopped the box.
    fn walk(&mut self, target: f64, keeps_to_ground: bool) -> bool {
        let side = usize::from(target > self.hitbox.position[0]);
        let short_step = SHORT_STEP * self.space.cell_size[0];
        let (mut short_steps, mut is_nudging) = (0, false);
        while self.hitbox.position[0] != target {
            let start = self.hitbox.position;
            let column = self.space.index(0, self.space.core(self.hitbox)[1 - side][0]);
            let downhill = if keeps_to_ground { self.downhill_ramp(column, side) } else { None };
            let end = self.step_end(column, side, target);
            let end = if is_nudging { end.clamp(start[0] - short_step, start[0] + short_step) } else { end };
            let mut contact = self.sweep(0, end);
            let uphill = contact.and_then(|contact| contact.ramp);
            if let Some(ramp) = uphill {
                self.sweep_y(self.height_on(&ramp, end));
                contact = self.sweep(0, end);
            }
            // This also undoes any part of a climb that the box could not use.
            self.sweep_y(downhill.map_or(start[1], |ramp| self.height_on(&ramp, self.hitbox.position[0])));
            let is_short = (self.hitbox.position[0] - start[0]).abs() < short_step;
            short_steps = if is_short { short_steps + 1 } else { 0 };
            // A whole stair may be too high to get under a ceiling that a short one fits beneath.
            let is_stuck = self.hitbox.position == start;
            is_nudging = is_stuck && uphill.is_some() && !is_nudging;
            if contact.is_some() && ((is_stuck && !is_nudging) || short_steps >= MOST_SHORT_STEPS) {
                return true;
            }
        }
        false
    }

    /// The x at which the box's trailing side leaves its column, or the target if that is nearer.
    fn step_end(&self, column: i64, side: usize, target: f64) -> f64 {
        let (line, x) = (column + side as i64, self.hitbox.position[0]);
        let end = self.space.line(0, line) - if side == 1 { 0.0 } else { self.hitbox.size[0] };
        // Past the map, or with a box so vast that rounding swallows a column, there is nothing to follow.
        let is_on_the_way = x.min(target) < end && end < x.max(target);
        if is_on_the_way && (self.space.extent.start[0]..=self.space.extent.end[0]).contains(&line) {
            end
        } else {
            target
        }
    }

    /// The slope that the box's trailing corner stands on, if it leads down.
    fn downhill_ramp(&self, column: i64, side: usize) -> Option<Piece> {
        let [x, y] = self.hitbox.position;
        let bottom = self.extent(1)[1];
        let rows = self.space.indices(1, bottom - self.hair(), bottom + self.hair());
        (rows.filter_map(|row| self.space.obstacle([column, row])))
            .find(|piece| piece.rises_toward(1 - side) && (self.height_on(piece, x) - y).abs() <= self.hair())
    }

    /// The y of the box if it stood on a piece at `x`.
    fn height_on(&self, piece: &Piece, x: f64) -> f64 {
        self.flush_before(1, piece.span([x, x + self.hitbox.size[0]])[0])
    }

    /// Stands a box on the slope that its feet are in, as when it was placed by whole tiles, if there is room.
    fn rise_out_of_slopes(&mut self) {
        let (space, core) = (self.space, self.space.core(self.hitbox));
        let surfaces = (space.places([[core[0][0], core[1][1]], core[1]]))
            .filter(|&place| matches!(space.terrain.form(place), Form::Slope { .. }))
            .filter_map(|place| space.obstacle(place))
            .filter(|piece| !piece.hangs && piece.overlaps(core))
            .map(|piece| self.height_on(&piece, self.hitbox.position[0]));
        if let Some(y) = surfaces.reduce(f64::min) {
            let risen = Hitbox { position: [self.hitbox.position[0], y], ..self.hitbox };
            if !space.overlaps(risen) {
                self.hitbox = risen;
            }
        }
    }
}
