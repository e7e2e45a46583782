//! Convex pieces of up to four corners, which every shape is cut into, and what a moving box or circle meets of one.

use super::Hitbox;
use crate::view::{Area, Point};

#[derive(Clone, Copy, Debug)]
pub(super) struct Quad {
    /// In either order round it. Some may be the same, and it may be no more than a line.
    corners: [Point; 4],
    pub bounds: Area,
}

/// One side of the room that a quad denies to a box: which way it faces, and how far outside it the box is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Face {
    pub normal: Point,
    pub gap: f64,
}

/// Where something that moves is stopped.
#[derive(Clone, Copy, Debug)]
pub(super) struct Touch {
    pub distance: f64,
    pub face: Face,
}

#[inline]
pub(super) fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

#[inline]
pub(super) fn between(from: Point, to: Point) -> Point {
    [to[0] - from[0], to[1] - from[1]]
}

/// Where a distance in a direction leads. The distance may be infinite.
#[inline]
pub(super) fn along(from: Point, direction: Point, distance: f64) -> Point {
    [0, 1].map(|axis| if direction[axis] == 0.0 { from[axis] } else { from[axis] + direction[axis] * distance })
}

/// A move's direction and length. It may be infinite, but not nothing.
#[inline]
pub(super) fn heading(by: Point) -> (Point, f64) {
    let longest = by[0].abs().max(by[1].abs());
    let parts = by.map(|part| if part.is_infinite() { part.signum() } else { part / longest });
    let length = dot(parts, parts).sqrt();
    (parts.map(|part| part / length), length * longest)
}

impl Quad {
    #[inline]
    pub fn new(corners: [Point; 4]) -> Quad {
        Quad { corners, bounds: Area::around(corners) }
    }

    #[inline]
    pub fn rectangle(bounds @ Area { min, max }: Area) -> Quad {
        Quad { corners: [min, [max[0], min[1]], max, [min[0], max[1]]], bounds }
    }

    /// With its axes and origin put where [`Sprite::placement`](crate::view::Sprite::placement) says.
    #[inline]
    pub fn placed(&self, [across, down, origin]: [Point; 3]) -> Quad {
        Quad::new(self.corners.map(|[x, y]| [0, 1].map(|axis| origin[axis] + x * across[axis] + y * down[axis])))
    }

    /// Each side's ends and the way that it faces.
    #[inline]
    fn sides(&self) -> impl Iterator<Item = ([Point; 2], Point)> {
        let [a, b, c, d] = self.corners;
        let (one, other) = (between(a, c), between(b, d));
        let sign = if one[0] * other[1] < one[1] * other[0] { -1.0 } else { 1.0 };
        [[a, b], [b, c], [c, d], [d, a]].into_iter().filter(|[from, to]| from != to).map(move |ends @ [from, to]| {
            let ([dx, dy], _) = heading(between(from, to));
            (ends, [sign * dy + 0.0, -sign * dx + 0.0])
        })
    }

    /// A box overlaps the quad if it is inside all of these.
    #[inline]
    pub fn faces(&self, Hitbox { position, size }: Hitbox) -> Faces {
        let Area { min, max } = self.bounds;
        let mut faces = Faces { all: [Face { normal: [0.0; 2], gap: 0.0 }; 8], count: 4 };
        faces.all[..4].copy_from_slice(&[
            Face { normal: [0.0, -1.0], gap: min[1] - (position[1] + size[1]) },
            Face { normal: [0.0, 1.0], gap: position[1] - max[1] },
            Face { normal: [-1.0, 0.0], gap: min[0] - (position[0] + size[0]) },
            Face { normal: [1.0, 0.0], gap: position[0] - max[0] },
        ]);
        if (0..4).all(|index| (0..2).any(|axis| self.corners[index][axis] == self.corners[(index + 1) % 4][axis])) {
            return faces;
        }
        for ([from, _], normal) in self.sides().filter(|(_, normal)| !normal.contains(&0.0)) {
            let nearest = [0, 1].map(|axis| position[axis] + if normal[axis] < 0.0 { size[axis] } else { 0.0 });
            faces.all[faces.count] = Face { normal, gap: dot(normal, between(from, nearest)) };
            faces.count += 1;
        }
        faces
    }

    /// The way out for a circle, and how far from the quad it is.
    pub fn face_of_circle(&self, centre: Point, radius: f64) -> Face {
        let deepest = self.faces(Hitbox { position: centre, size: [0.0; 2] }).farthest();
        if deepest.gap <= 0.0 {
            return Face { gap: deepest.gap - radius, ..deepest };
        }
        let of_sides = self.sides().filter_map(|(ends, normal)| {
            let gap = dot(normal, between(ends[0], centre));
            (gap > 0.0 && is_beside(ends, centre)).then_some(Face { normal, gap })
        });
        let of_corners = self.corners.into_iter().map(|corner| heading(between(corner, centre)));
        let all = of_sides.chain(of_corners.map(|(normal, gap)| Face { normal, gap }));
        let nearest = all.reduce(|a, b| if b.gap < a.gap { b } else { a }).unwrap_or(deepest);
        Face { gap: nearest.gap - radius, ..nearest }
    }

    /// Where a circle that does not overlap it would be stopped. Like a box, it is tested without its skin.
    pub fn stop_circle(&self, centre: Point, radius: f64, direction: Point, skin: f64) -> Option<Touch> {
        let by_sides = self.sides().filter_map(|(ends, normal)| {
            let (gap, approach) = (dot(normal, between(ends[0], centre)) - radius, -dot(normal, direction));
            let distance = gap.max(0.0) / approach;
            let is_met = approach > GRAZING && gap > -radius && is_beside(ends, along(centre, direction, distance));
            is_met.then_some(Touch { distance, face: Face { normal, gap } })
        });
        let by_corners = self.corners.into_iter().filter_map(|corner| {
            let offset = between(centre, corner);
            let (ahead, aside) = (dot(offset, direction), (offset[0] * direction[1] - offset[1] * direction[0]).abs());
            if ahead <= 0.0 || aside >= radius - skin {
                return None;
            }
            let distance = (ahead - ((radius - aside) * (radius + aside)).sqrt()).max(0.0);
            let (normal, length) = heading(between(corner, along(centre, direction, distance)));
            (length > 0.0).then_some(Touch { distance, face: Face { normal, gap: length - radius } })
        });
        by_sides.chain(by_corners).reduce(|a, b| if b.distance < a.distance { b } else { a })
    }
}

/// A direction that leads into a face by less than this runs along it.
pub(super) const GRAZING: f64 = 1e-12;

fn is_beside([from, to]: [Point; 2], point: Point) -> bool {
    dot(between(from, point), between(from, to)) >= 0.0 && dot(between(to, point), between(to, from)) >= 0.0
}

pub(super) struct Faces {
    all: [Face; 8],
    count: usize,
}

impl Faces {
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Face> + Clone {
        self.all[..self.count].iter().copied()
    }

    /// The one that the box is most outside, or least inside.
    #[inline]
    pub fn farthest(&self) -> Face {
        self.iter().fold(self.all[0], |a, b| if b.gap > a.gap { b } else { a })
    }

    /// Where a box that is outside one of them would be stopped within a distance.
    #[inline]
    pub fn stop(&self, direction: Point, distance: f64, skin: f64) -> Option<Touch> {
        let (mut enters, mut leaves, mut touch) = (-1.0, distance, None::<Touch>);
        for face in self.iter() {
            let (clearance, approach) = (face.gap + skin, -dot(face.normal, direction));
            if clearance < 0.0 {
                leaves = if approach < 0.0 { leaves.min(clearance / approach) } else { leaves };
            } else if approach <= GRAZING {
                return None;
            } else {
                enters = f64::max(enters, clearance / approach);
                let distance = face.gap.max(0.0) / approach;
                touch = touch.filter(|other| other.distance > distance).or(Some(Touch { distance, face }));
            }
        }
        touch.filter(|_| enters < leaves)
    }
}

/// Cuts a polygon into pieces with upright sides. Where its outline crosses itself, every other part is inside.
pub(super) fn cut_polygon(points: &[Point]) -> Vec<Quad> {
    let ends = points.iter().zip(points.iter().cycle().skip(1)).filter(|(from, to)| from[0] != to[0]);
    let mut edges: Vec<[Point; 2]> = ends.map(|(&a, &b)| if a[0] < b[0] { [a, b] } else { [b, a] }).collect();
    edges.sort_by(|a, b| a[0][0].total_cmp(&b[0][0]));
    let mut stops: Vec<f64> = points.iter().map(|point| point[0]).collect();
    stops.sort_by(f64::total_cmp);
    stops.dedup();
    let height = |edge: usize, x: f64| match edges[edge] {
        [_, to] if x == to[0] => to[1],
        [from, to] => from[1] + (to[1] - from[1]) * ((x - from[0]) / (to[0] - from[0])),
    };
    // A piece lies between two edges, and goes on for as long as those are neighbours.
    let (mut pieces, mut latest) = (Vec::<([usize; 2], [f64; 2])>::new(), vec![usize::MAX; edges.len()]);
    let (mut open, mut next) = (Vec::new(), 0);
    for &[left, right] in stops.array_windows() {
        open.retain(|&edge: &usize| edges[edge][1][0] > left);
        while edges.get(next).is_some_and(|edge| edge[0][0] <= left) {
            open.push(next);
            next += 1;
        }
        open.sort_by(|&a, &b| height(a, (left + right) / 2.0).total_cmp(&height(b, (left + right) / 2.0)));
        for &pair in open.as_chunks::<2>().0 {
            match pieces.get_mut(latest[pair[0]]).filter(|piece| piece.0 == pair && piece.1[1] == left) {
                Some(piece) => piece.1[1] = right,
                None => {
                    latest[pair[0]] = pieces.len();
                    pieces.push((pair, [left, right]));
                }
            }
        }
    }
    let quad = |([top, bottom], sides): ([usize; 2], [f64; 2])| {
        let [[a, d], [b, c]] = sides.map(|x| [[x, height(top, x)], [x, height(bottom, x).max(height(top, x))]]);
        Quad::new([a, b, c, d])
    };
    pieces.into_iter().map(quad).collect()
}
