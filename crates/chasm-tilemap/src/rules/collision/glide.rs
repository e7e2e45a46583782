//! Moving as seen from above: straight on, and then along whatever is in the way with what is left of the move.

use super::quad::{Face, GRAZING, Touch, along, dot, heading};
use super::scene::{Obstacle, Probe, Scene};
use super::{Hitbox, Move, check_move};
use crate::Tilemap;
use crate::view::Point;

/// How often one move can be turned aside.
const MOST_TURNS: usize = 16;
/// How often a probe that starts in walls is pushed out of the deepest.
const MOST_PUSHES: usize = 4;

impl Tilemap {
    pub fn slide_circle(&self, centre: Point, radius: f64, by: Point) -> Result<Move, String> {
        check_move(by)?;
        let (scene, probe) = self.scene_of_circle(centre, radius, by)?;
        Ok(scene.glide(probe, centre, by))
    }

    pub fn overlaps_circle(&self, centre: Point, radius: f64) -> Result<bool, String> {
        let (scene, probe) = self.scene_of_circle(centre, radius, [0.0; 2])?;
        Ok(scene.overlaps(probe, centre))
    }

    fn scene_of_circle(&self, centre: Point, radius: f64, by: Point) -> Result<(Scene<'_>, Probe), String> {
        if !(0.0..f64::MAX / 4.0).contains(&radius) {
            return Err(
                format!("a circle's radius must be finite and not negative, but it is {radius:?}").to_lowercase()
            );
        }
        let (scene, _) =
            self.scene(Hitbox { position: centre.map(|middle| middle - radius), size: [2.0 * radius; 2] }, by)?;
        let radius = radius.max(scene.hair());
        Ok((scene, Probe::Circle { radius }))
    }
}

impl Scene<'_> {
    pub(super) fn glide(&self, probe: Probe, position: Point, by: Point) -> Move {
        let free = self.pushed_out(probe, position);
        let mut moved = Move { position: free.unwrap_or(position), on_floor: false, on_ceiling: false, on_wall: false };
        if by == [0.0; 2] {
            return moved;
        }
        // What is still in a wall moves freely until it is out.
        let (wish, mut left) = heading(by);
        let (mut direction, mut last_normal) = (wish, [0.0; 2]);
        for turn in 0..MOST_TURNS {
            let (start, centre) = (moved.position, probe.bounds(moved.position).centre());
            let counts = |touch: &Touch, _: &Obstacle| {
                free.is_some()
                    || !self.overlaps(Probe::Box { size: [self.hair(); 2] }, along(centre, direction, touch.distance))
            };
            let Some((Touch { distance, face }, _)) = self.cast((probe, start), (direction, left), &counts) else {
                moved.position =
                    if turn == 0 { [start[0] + by[0], start[1] + by[1]] } else { along(start, direction, left) };
                break;
            };
            let Face { normal, gap } = face;
            // Rounding must not add up to an overlap on a long wall.
            moved.position = along(along(start, direction, distance), normal, (-gap).clamp(0.0, self.hair()));
            let is_level = normal[1].abs() >= normal[0].abs();
            moved.on_floor |= is_level && normal[1] < 0.0;
            moved.on_ceiling |= is_level && normal[1] > 0.0;
            moved.on_wall |= !is_level;

            let tangent = [-normal[1], normal[0]];
            let share = dot(direction, tangent);
            (direction, left) = (tangent.map(|part| part * share.signum()), (left - distance) * share.abs());
            let is_cornered = distance <= self.hair() && dot(direction, last_normal) < -GRAZING;
            if share.abs() <= GRAZING || is_cornered || dot(direction, wish) <= GRAZING {
                break;
            }
            last_normal = normal;
        }
        moved
    }

    /// The nearest free place, for a probe whose middle is not itself in a wall.
    fn pushed_out(&self, probe: Probe, mut position: Point) -> Option<Point> {
        let size = probe.bounds(position).size();
        for _ in 0..=MOST_PUSHES {
            let mut deepest = Face { normal: [0.0; 2], gap: 0.0 };
            self.for_each(probe.bounds(position), |obstacle| {
                let face = probe.face(position, &obstacle.quad);
                deepest = if face.gap < deepest.gap { face } else { deepest };
            });
            if deepest.gap >= -self.space.skin {
                return Some(position);
            }
            if -deepest.gap > size[0].min(size[1]) / 2.0 + self.hair() {
                break;
            }
            position = along(position, deepest.normal, -deepest.gap);
        }
        None
    }
}
