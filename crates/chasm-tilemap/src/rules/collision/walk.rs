//! `move_and_slide` among shapes: along x and then y, as among plain cells, but following whatever is not too steep.

use super::quad::{Face, GRAZING, Touch, along, dot, heading};
use super::scene::{LIP, Obstacle, Origin, Probe, Scene};
use super::{Hitbox, Move};
use crate::view::{Area, Point};

/// A floor rises by at most this much for each pixel across, or that much more than a tall cell's diagonal: 50 degrees.
const STEEPEST: f64 = 1.2;
/// A box that is wedged makes ever shorter steps. It gives up after this many in a row that are under `SHORT_STEP` pixels.
const MOST_SHORT_STEPS: u32 = 16;
const SHORT_STEP: f64 = 1.0 / 256.0;

/// A box on the move.
#[derive(Clone, Copy)]
pub(super) struct Walker<'a> {
    pub scene: &'a Scene<'a>,
    pub hitbox: Hitbox,
    /// Whether it started deep inside something.
    pub is_buried: bool,
}

/// A surface to follow: how far it leads sideways for each pixel ahead, for how many, and how far from it the box is.
#[derive(Clone, Copy)]
struct Guide {
    slope: f64,
    length: f64,
    face: Face,
}

fn unit(axis: usize, sign: f64) -> Point {
    if axis == 0 { [sign, 0.0] } else { [0.0, sign] }
}

impl Walker<'_> {
    pub fn slide(mut self, [dx, dy]: Point) -> Move {
        let target = self.hitbox.position[0] + dx;
        self.rise_out_of_floors();
        let on_wall = self.advance(0, target, dy >= 0.0);
        let is_stopped = self.advance(1, self.hitbox.position[1] + dy, false);
        let on_floor = if (0.0..self.scene.hair()).contains(&dy) { self.rests() } else { is_stopped && dy > 0.0 };
        let on_floor = on_floor || (dy >= 0.0 && self.is_on_a_lip());
        Move { position: self.hitbox.position, on_floor, on_ceiling: is_stopped && dy < 0.0, on_wall }
    }

    pub fn probe(&self) -> Probe {
        Probe::Box { size: self.hitbox.size }
    }

    /// Moves the box's position on an axis to `target`, and says whether it was stopped on the way.
    pub fn advance(&mut self, axis: usize, target: f64, keeps_to_ground: bool) -> bool {
        let (mut short_steps, mut was_grounded, mut has_slipped, mut is_sliding) = (0, false, false, false);
        let sign = (target - self.hitbox.position[axis]).signum();
        loop {
            let mut guide = self.guide(axis, sign, keeps_to_ground);
            if guide.is_none() && was_grounded && !has_slipped && self.step_down() {
                guide = self.guide(axis, sign, keeps_to_ground);
            }
            let (start, left) = (self.hitbox.position, (target - self.hitbox.position[axis]) * sign);
            if left.is_nan() || left <= 0.0 || !start[1 - axis].is_finite() {
                return false;
            }
            // A piece's side may lean out under the box and spoil the step down, which is then tried again further on.
            was_grounded = keeps_to_ground && guide.map_or(was_grounded, |guide| guide.face.normal[1] < 0.0);
            let (slope, length) = guide.map_or((0.0, left), |guide| (guide.slope, guide.length.min(left)));
            let mut by = unit(axis, sign);
            by[1 - axis] = slope;
            let (direction, stretch) = heading(by);
            let hit = self.go(direction, length * stretch);
            if hit.is_none() && length == left {
                self.hitbox.position[axis] = target;
            }
            // Rounding must not add up to a gap or an overlap on a long slope.
            if let Some(Guide { face: Face { normal, gap }, .. }) =
                guide.filter(|guide| guide.slope != 0.0 && hit.is_none())
            {
                self.hitbox.position[1 - axis] -= gap / normal[1 - axis];
            }
            let progress = (self.hitbox.position[axis] - start[axis]).abs();
            short_steps = if progress < SHORT_STEP { short_steps + 1 } else { 0 };
            let blocker = hit.filter(|_| progress <= self.scene.hair());
            has_slipped = blocker
                .is_some_and(|(_, obstacle)| self.slip_past((axis, sign), &obstacle, is_sliding || was_grounded));
            is_sliding |= has_slipped;
            if (blocker.is_some() && !has_slipped) || short_steps > MOST_SHORT_STEPS {
                return true;
            }
        }
    }

    /// Moves as far as it can in a direction, and gives what stopped it.
    fn go(&mut self, direction: Point, distance: f64) -> Option<(Touch, Obstacle)> {
        let hit = self.cast(direction, distance);
        let Hitbox { position: start, size } = self.hitbox;
        self.hitbox.position = along(start, direction, hit.map_or(distance, |(touch, _)| touch.distance));
        // Against an upright or level face it stops exactly flush.
        let (Touch { face, distance }, obstacle) = hit?;
        if let Some(axis) = (0..2).find(|&axis| face.normal[axis].abs() == 1.0 && distance > 0.0) {
            let Area { min, max } = obstacle.quad.bounds;
            self.hitbox.position[axis] =
                if face.normal[axis] > 0.0 { max[axis] } else { super::flush_before(min[axis], size[axis]) };
        }
        hit
    }

    fn cast(&self, direction: Point, distance: f64) -> Option<(Touch, Obstacle)> {
        let counts = |touch: &Touch, obstacle: &Obstacle| {
            (!obstacle.is_one_way || self.is_level(touch.face.normal))
                && !(self.is_buried && self.is_seam(touch, obstacle, direction))
        };
        self.scene.cast((self.probe(), self.hitbox.position), (direction, distance), &counts)
    }

    /// Whether the box would meet a piece only where that is inside a wall. The seams in a wall stop nothing.
    fn is_seam(&self, touch: &Touch, obstacle: &Obstacle, direction: Point) -> bool {
        let (there, hair) =
            (Area::new(along(self.hitbox.position, direction, touch.distance), self.hitbox.size), self.scene.hair());
        let Area { min, max } = there.widened(hair).within(obstacle.quad.bounds).widened(-2.0 * hair);
        let is_wall =
            |other: &Obstacle| !matches!(other.origin, Origin::Solid(_)) && other.quad.bounds != obstacle.quad.bounds;
        let is_in_wall = |point| {
            self.scene.overlaps_any(Probe::Box { size: [0.0; 2] }, along(point, touch.face.normal, 8.0 * hair), is_wall)
        };
        is_in_wall(min) && is_in_wall(max)
    }

    /// Whether a face is a floor or a ceiling, and not a wall.
    fn is_level(&self, [x, y]: Point) -> bool {
        let [width, height] = self.scene.space.cell_size;
        x.abs() <= y.abs() * STEEPEST * (height / width).max(1.0)
    }

    /// Of the surfaces that the box touches, the one to follow: whatever turns it aside most, or else the highest floor.
    fn guide(&self, axis: usize, sign: f64, keeps_to_ground: bool) -> Option<Guide> {
        let (hair, mut best) = (self.scene.hair(), None::<Guide>);
        let rank = |guide: &Guide| -guide.face.normal[axis] * sign;
        self.scene.for_each(Area::new(self.hitbox.position, self.hitbox.size), |obstacle| {
            let faces = obstacle.quad.faces(self.hitbox);
            if faces.farthest().gap.abs() > hair {
                return;
            }
            // At a corner, the outline goes on along the face that falls away most.
            let touched = faces.iter().filter(|face| face.gap >= -hair);
            let Some(face) = touched.reduce(|a, b| if (b.normal[axis] - a.normal[axis]) * sign > 0.0 { b } else { a })
            else {
                return;
            };
            let (normal, blocks) = (face.normal, face.normal[axis] * sign < 0.0);
            let is_followed = match obstacle.origin {
                _ if obstacle.is_one_way && (axis == 1 || normal[1] >= 0.0) => false,
                Origin::Slope(_, is_steep) if !normal.contains(&0.0) => axis == 0 && normal[1] < 0.0 && !is_steep,
                _ => self.is_level(normal) == (axis == 0),
            };
            if !is_followed || !(blocks || (keeps_to_ground && normal[1] < 0.0)) {
                return;
            }
            let mut by = unit(axis, sign);
            by[1 - axis] = 0.0 - normal[axis] * sign / normal[1 - axis];
            let ends = faces.iter().filter(|other| other.gap < -hair && dot(other.normal, by) > GRAZING);
            let length = ends.map(|other| -other.gap / dot(other.normal, by)).fold(f64::INFINITY, f64::min);
            let guide = Guide { slope: by[1 - axis], length, face };
            best = best.filter(|best| (rank(best), best.length) >= (rank(&guide), length)).or(Some(guide));
        });
        best
    }

    /// A box that slides along a surface is not caught by a piece that stands less than a pixel proud of it.
    /// `is_sliding` says that it has done so in this move, since a piece whose side leans takes it off its surface.
    fn slip_past(&mut self, (axis, way): (usize, f64), obstacle: &Obstacle, is_sliding: bool) -> bool {
        if matches!(obstacle.origin, Origin::Edge | Origin::Solid(_)) || obstacle.is_one_way {
            return false;
        }
        let (faces, hair) = (obstacle.quad.faces(self.hitbox), self.scene.hair());
        [-1.0, 1.0].into_iter().any(|sign| {
            let (aside, is_along) = (unit(1 - axis, sign), |face: Face| self.is_level(face.normal) == (axis == 0));
            let ways_past = faces.iter().filter(|&face| face.gap < -hair && is_along(face));
            let shifts =
                ways_past.filter(|face| dot(face.normal, aside) > 0.0).map(|face| -face.gap / dot(face.normal, aside));
            let (shift, mut moved) = (shifts.fold(f64::INFINITY, f64::min), *self);
            // A box keeps to a floor, but drops straight past a wall that leans away. A floor's lip is no wall.
            let (reach, back) = if axis == 1 && self.scene.has_shapes() { (LIP, LIP) } else { (hair, 0.0) };
            let start = (self.probe(), along(self.hitbox.position, unit(axis, -way), back));
            let toward = (unit(1 - axis, -sign), reach);
            let slips = shift < LIP
                && ((is_sliding && self.scene.has_shapes())
                    || self.scene.cast(start, toward, &|touch, _| is_along(touch.face)).is_some()
                    || (axis == 0 && self.is_on_a_lip()))
                && moved.go(aside, shift).is_none();
            self.hitbox = if slips { moved.hitbox } else { self.hitbox };
            slips
        })
    }

    /// Likewise it keeps to a floor that goes on less than a pixel lower.
    fn step_down(&mut self) -> bool {
        let mut lowered = *self;
        let lands = lowered.go([0.0, 1.0], LIP).is_some();
        self.hitbox = if lands { lowered.hitbox } else { self.hitbox };
        lands
    }

    /// Whether it leans on the side of a piece, less than a pixel above a floor.
    fn is_on_a_lip(mut self) -> bool {
        self.scene.has_shapes()
            && self.cast([0.0, 1.0], self.scene.hair()).is_some()
            && self.advance(1, self.hitbox.position[1] + LIP, false)
    }

    fn rests(mut self) -> bool {
        self.advance(1, self.hitbox.position[1] + 4.0 * self.scene.hair(), false)
    }

    /// Stands a box on the slope or shape that its feet are in, if there is room.
    fn rise_out_of_floors(&mut self) {
        let (skin, mut rise) = (self.scene.space.skin, 0.0_f64);
        let (mut is_in_something, mut is_in_floor) = (false, false);
        self.scene.for_each(Area::new(self.hitbox.position, self.hitbox.size), |obstacle| {
            let faces = obstacle.quad.faces(self.hitbox);
            if !obstacle.is_one_way && faces.farthest().gap < -skin {
                let ways_up = faces.iter().filter(|face| face.normal[1] < 0.0).map(|face| face.gap / face.normal[1]);
                let up = ways_up.fold(f64::INFINITY, f64::min);
                let has_feet_in = obstacle.quad.bounds.max[1] + skin >= self.hitbox.position[1] + self.hitbox.size[1];
                let is_slope = matches!(obstacle.origin, Origin::Slope(..))
                    || faces.farthest().normal.iter().all(|&part| part != 0.0);
                let is_floor =
                    is_slope && has_feet_in && faces.farthest().normal[1] <= 0.0 && up <= self.scene.space.cell_size[1];
                (rise, is_in_something, is_in_floor) = (rise.max(up), true, is_in_floor || is_floor);
            }
        });
        let risen = along(self.hitbox.position, [0.0, -1.0], rise);
        if is_in_floor && rise <= self.scene.space.cell_size[1] && !self.scene.overlaps(self.probe(), risen) {
            self.hitbox.position = risen;
        } else {
            self.is_buried = is_in_something;
        }
    }
}
