//! Rays, followed from cell to cell.

use super::quad::{along, between, dot};
use super::scene::{Origin, Probe};
use super::{Hitbox, Piece, Space, check_finite};
use crate::rules::Place;
use crate::{CellRange, Tilemap};

/// Where a ray met something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    pub point: [f64; 2],
    pub place: Place,
    /// It points out of the surface, and is zero for a ray that starts inside.
    pub normal: [f64; 2],
    pub distance: f64,
}

struct Ray {
    from: [f64; 2],
    /// Of length 1, or zero for a ray that is only a point.
    direction: [f64; 2],
    length: f64,
}

/// The part of a ray that is inside a convex shape, by distance, and the normal of the side where it enters.
#[derive(Clone, Copy)]
struct Stretch {
    enters: f64,
    leaves: f64,
    normal: [f64; 2],
}

impl Tilemap {
    /// The first solid tile, slope or solid edge between two points.
    pub fn raycast(&self, from: [f64; 2], to: [f64; 2]) -> Result<Option<RayHit>, String> {
        if self.needs_scene() {
            return self.ray_in_scene(from, to, false);
        }
        let (space, ray) = self.ray_between(from, to)?;
        Ok(ray
            .first_tile(&space, |place| space.obstacle(place))
            .into_iter()
            .chain(ray.solid_edges(&space))
            .reduce(nearer))
    }

    /// Whether no opaque tile lies between two points.
    pub fn sees_point(&self, from: [f64; 2], to: [f64; 2]) -> Result<bool, String> {
        if self.needs_scene() {
            return Ok(self.ray_in_scene(from, to, true)?.is_none());
        }
        let (space, ray) = self.ray_between(from, to)?;
        let opaque_part =
            |place| space.terrain.is_opaque(place).then(|| Piece::new(&space, place, space.terrain.form(place)));
        Ok(ray.first_tile(&space, opaque_part).is_none())
    }

    /// Among shapes a ray is a tiny box, so that it cannot slip between two that touch.
    #[inline(never)]
    fn ray_in_scene(&self, from: [f64; 2], to: [f64; 2], is_for_sight: bool) -> Result<Option<RayHit>, String> {
        let Ray { direction, length, .. } = Ray::between(from, to)?;
        let (mut scene, Hitbox { size, .. }) =
            self.scene(Hitbox { position: from, size: [0.0; 2] }, between(from, to))?;
        scene.is_for_sight = is_for_sight;
        let (probe, hair) = (Probe::Box { size }, scene.hair());
        // One that starts on a surface is inside only if it is still so a little further on.
        if scene.overlaps(probe, from) && scene.overlaps(probe, along(from, direction, hair)) {
            let place = scene.cell_at(along(from, direction, hair));
            return Ok(Some(RayHit { point: from, place, normal: [0.0; 2], distance: 0.0 }));
        }
        let hit =
            if length > hair { scene.cast((probe, from), (direction, length - hair), &|_, _| true) } else { None };
        Ok(hit.map(|(touch, obstacle)| {
            let (normal, bounds) = (touch.face.normal, obstacle.quad.bounds);
            let ahead = dot(normal.map(|part| part.min(0.0)), size) / dot(normal, direction);
            let distance = touch.distance + ahead.min(hair);
            let mut point = along(from, direction, distance);
            for axis in (0..2).filter(|&axis| normal[axis].abs() == 1.0) {
                point[axis] = if normal[axis] > 0.0 { bounds.max[axis] } else { bounds.min[axis] };
            }
            let place = match obstacle.origin {
                Origin::Cell(place) | Origin::Slope(place, _) => place,
                _ => scene.cell_at(along(point, normal, -hair)),
            };
            RayHit { point, place, normal, distance }
        }))
    }

    fn ray_between(&self, from: [f64; 2], to: [f64; 2]) -> Result<(Space<'_>, Ray), String> {
        let (mut space, ray) = (self.solid_space()?, Ray::between(from, to)?);
        space.checked(Hitbox { position: from, size: [0.0; 2] }, [to[0] - from[0], to[1] - from[1]])?;
        Ok((space, ray))
    }
}

fn nearer(first: RayHit, second: RayHit) -> RayHit {
    if second.distance < first.distance { second } else { first }
}

fn outward(side: usize, axis: usize) -> [f64; 2] {
    let mut normal = [0.0; 2];
    normal[axis] = if side == 1 { 1.0 } else { -1.0 };
    normal
}

impl Ray {
    fn between(from: [f64; 2], to: [f64; 2]) -> Result<Ray, String> {
        check_finite(from)?;
        check_finite(to)?;
        // Quartered, so that no two finite points overflow.
        let [dx, dy] = [0, 1].map(|axis| to[axis] / 4.0 - from[axis] / 4.0);
        let quarter = pxfm::f_hypot(dx, dy).max(f64::MIN_POSITIVE);
        Ok(Ray { from, direction: [dx / quarter, dy / quarter], length: 4.0 * quarter })
    }

    fn whole(&self) -> Stretch {
        Stretch { enters: 0.0, leaves: self.length, normal: [0.0; 2] }
    }

    fn at(&self, distance: f64) -> [f64; 2] {
        [0, 1].map(|axis| self.from[axis] + distance * self.direction[axis])
    }

    /// Keeps what lies behind the line through `point` that faces `normal`. As with cells, a shape holds its left and
    /// top sides but not the other two.
    #[inline]
    fn clip(&self, stretch: Stretch, point: [f64; 2], normal: [f64; 2]) -> Option<Stretch> {
        let height = (self.from[0] - point[0]) * normal[0] + (self.from[1] - point[1]) * normal[1];
        let descent = -(self.direction[0] * normal[0] + self.direction[1] * normal[1]);
        if descent == 0.0 {
            return (height < 0.0 || (height == 0.0 && normal[0] + normal[1] < 0.0)).then_some(stretch);
        }
        let crosses = height / descent;
        let clipped = if descent < 0.0 {
            Stretch { leaves: stretch.leaves.min(crosses), ..stretch }
        } else if crosses >= stretch.enters {
            Stretch { enters: crosses.abs(), normal, ..stretch }
        } else {
            stretch
        };
        // A ray that only touches a shape at one of its own ends misses it. One through a corner hits, so that none
        // slips between two tiles that meet there.
        (clipped.enters <= clipped.leaves && clipped.enters < self.length && clipped.leaves > 0.0).then_some(clipped)
    }

    #[inline]
    fn clip_between(&self, stretch: Stretch, axis: usize, sides: [f64; 2]) -> Option<Stretch> {
        (0..2).try_fold(stretch, |stretch, side| {
            let mut point = self.from;
            point[axis] = sides[side];
            self.clip(stretch, point, outward(side, axis))
        })
    }

    fn clip_to_piece(&self, space: &Space, row: i64, piece: &Piece) -> Option<Stretch> {
        let stretch = self.clip_between(self.whole(), 0, piece.sides)?;
        let stretch = self.clip_between(stretch, 1, [space.line(1, row), space.line(1, row + 1)])?;
        let Piece { thin, thick, .. } = piece;
        let away = if piece.hangs { 1.0 } else { -1.0 };
        let steepness = (thick.thickness - thin.thickness) / (thick.x - thin.x);
        if steepness.is_nan() {
            return None;
        }
        let length = pxfm::f_hypot(steepness, 1.0);
        let normal = [0.0 - steepness / length, away / length];
        self.clip(stretch, [thin.x, piece.base + away * thin.thickness], normal)
    }

    /// The column or row that the ray is in, or is entering, at a coordinate.
    fn index(&self, space: &Space, axis: usize, coordinate: f64) -> i64 {
        let cells = space.in_cells(axis, coordinate);
        (if self.direction[axis] < 0.0 { cells.ceil() - 1.0 } else { cells.floor() }) as i64
    }

    fn first_tile(&self, space: &Space, piece_at: impl Fn(Place) -> Option<Piece>) -> Option<RayHit> {
        let CellRange { start, end } = space.extent;
        let edges = |axis| [space.edge(0, axis), space.edge(1, axis)];
        let inside = self.clip_between(self.clip_between(self.whole(), 0, edges(0))?, 1, edges(1))?;
        let entry = self.at(inside.enters);
        let mut place = [0, 1].map(|axis| self.index(space, axis, entry[axis]).min(end[axis] - 1).max(start[axis]));
        while space.extent.contains(place) {
            if let Some(stretch) = piece_at(place).and_then(|piece| self.clip_to_piece(space, place[1], &piece)) {
                return Some(self.hit(space, stretch, place));
            }
            let exits = [0, 1].map(|axis| {
                let direction = self.direction[axis];
                let line = space.line(axis, place[axis] + i64::from(direction > 0.0));
                if direction == 0.0 { f64::INFINITY } else { (line - self.from[axis]) / direction }
            });
            let axis = usize::from(exits[1] < exits[0]);
            if exits[axis] >= self.length {
                break;
            }
            place[axis] += if self.direction[axis] > 0.0 { 1 } else { -1 };
        }
        None
    }

    fn solid_edges(&self, space: &Space) -> impl Iterator<Item = RayHit> {
        let edges = [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter();
        edges.filter(|&(side, axis)| space.solid_edges[side][axis]).filter_map(|(side, axis)| {
            let mut point = self.from;
            point[axis] = space.edge(side, axis);
            let stretch = self.clip(self.whole(), point, outward(1 - side, axis))?;
            let reached = self.at(stretch.enters);
            let mut place = [0, 1].map(|axis| self.index(space, axis, reached[axis]));
            if stretch.enters > 0.0 {
                place[axis] = [-1, space.terrain.size[axis]][side];
            }
            Some(self.hit(space, stretch, place))
        })
    }

    fn hit(&self, space: &Space, Stretch { enters, normal, .. }: Stretch, place: Place) -> RayHit {
        let mut point = self.at(enters);
        // A point on a cell's side is put exactly there, so that a ray that bounces off it starts outside.
        for axis in (0..2).filter(|&axis| normal[axis].abs() == 1.0) {
            let side = space.line(axis, place[axis].saturating_add(i64::from(normal[axis] > 0.0)));
            if (point[axis] - side).abs() < space.skin {
                point[axis] = side;
            }
        }
        RayHit { point, place, normal, distance: enters }
    }
}
