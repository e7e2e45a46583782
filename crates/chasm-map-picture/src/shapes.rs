//! Outlines the objects that are not tiles. A game does not draw them; a picture shows where they are.

use std::f64::consts::TAU;

use chasm_tilemap::view::Point;
use chasm_tilemap::{Content, Layer, Rgba, Shape, Tilemap};

use crate::picture::{Picture, blend};

const GRAY: Rgba = [160, 160, 164, 255];
const SHADOW: Rgba = [0, 0, 0, 255];

/// In pixels: the radius of the ring around an object that has no size.
const MARKER: f64 = 4.0;

/// `corner` is the point of the map at the picture's top left.
pub fn outline_all(picture: &mut Picture, map: &Tilemap, layer: &Layer, corner: Point) -> Result<(), String> {
    let Content::Objects { objects, .. } = &layer.content else { return Ok(()) };
    for object in objects.iter().filter(|object| object.visible && !matches!(object.shape, Shape::Tile(_))) {
        let mut points: Vec<Point> = map.outline(layer, object).points().collect();
        let Some(&first) = points.first() else { continue };
        if points.iter().all(|&point| point == first) {
            points = ellipse(first, [[MARKER, 0.0], [0.0, MARKER]]);
        } else if let (Shape::Ellipse, &[a, b, c, d]) = (&object.shape, &points[..]) {
            let half_way = |to: Point| [0, 1].map(|axis| (to[axis] - a[axis]) / 2.0);
            points = ellipse([0, 1].map(|axis| a[axis] + half_way(c)[axis]), [half_way(b), half_way(d)]);
        } else if let (Shape::Capsule, &[a, b, _, d]) = (&object.shape, &points[..]) {
            points = capsule(a, [b, d], object.size);
        } else if !matches!(object.shape, Shape::Polyline(_)) {
            points.push(first);
        }
        for (color, drop) in [(SHADOW, 1.0), (GRAY, 0.0)] {
            for ends in points.windows(2) {
                let ends = [ends[0], ends[1]].map(|[x, y]| [x - corner[0], y - corner[1] + drop]);
                picture.fill(line(ends), |_, row| {
                    row.iter_mut().for_each(|pixel| blend(pixel, color, (layer.opacity * object.opacity) as f32));
                })?;
            }
        }
    }
    Ok(())
}

/// Ends where it starts.
fn ellipse(centre: Point, [first, second]: [Point; 2]) -> Vec<Point> {
    let point =
        |(sine, cosine): (f64, f64)| [0, 1].map(|axis| centre[axis] + first[axis] * cosine + second[axis] * sine);
    (0..=64).map(|step| point(pxfm::f_sincos(f64::from(step) * TAU / 64.0))).collect()
}

/// In the rectangle of this size that has a corner, and two others next to that.
fn capsule(corner: Point, [right, below]: [Point; 2], size: Point) -> Vec<Point> {
    let radius = size.map(|side| if side == 0.0 { 0.0 } else { size[0].abs().min(size[1].abs()) / 2.0 / side.abs() });
    let quarters = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]].into_iter().zip(0..);
    let arcs = quarters.flat_map(|(toward, quarter)| (0..=16).map(move |step| (toward, quarter * 16 + step)));
    let point = |(toward, step): (Point, i32)| {
        let (sine, cosine) = pxfm::f_sincos(f64::from(step) * TAU / 64.0);
        let [x, y] = [0, 1].map(|axis| 0.5 + toward[axis] * (0.5 - radius[axis]) + [cosine, sine][axis] * radius[axis]);
        [0, 1].map(|axis| corner[axis] + (right[axis] - corner[axis]) * x + (below[axis] - corner[axis]) * y)
    };
    arcs.chain([([1.0, 1.0], 0)]).map(point).collect()
}

/// Two pixels wide, with square ends.
fn line([from, to]: [Point; 2]) -> [Point; 4] {
    let (y, x) = pxfm::f_sincos(pxfm::f_atan2(to[1] - from[1], to[0] - from[0]));
    let corner = |end: Point, along: f64, aside: f64| [end[0] + along * x - aside * y, end[1] + along * y + aside * x];
    [corner(from, -1.0, -1.0), corner(to, 1.0, -1.0), corner(to, 1.0, 1.0), corner(from, -1.0, 1.0)]
}
