//! Polygons, triangles whose corners differ, and panels.

use chasm_runtime::Stop;

use crate::clip::{FARTHEST, is_near};
use crate::draw_list::PLAIN;
use crate::image::{interpolated, premultiplied, straight};
use crate::{Bounds, DrawList, Flips, Picture, Point, Rgba, Transform};

#[derive(Clone, Copy)]
pub struct MeshCorner {
    /// In the world.
    pub position: Point,
    /// From 0 to 1 across the picture.
    pub uv: Point,
    pub color: Rgba,
}

/// Keeps its memory from one polygon to the next.
#[derive(Default)]
pub struct Triangulator {
    earcut: earcut::Earcut<f64>,
    points: Vec<Point>,
    corners: Vec<u32>,
}

impl Triangulator {
    /// The polygon may be concave, and go round either way.
    pub fn fill(&mut self, list: &mut DrawList, points: impl Iterator<Item = Point>, color: Rgba) -> Result<(), Stop> {
        self.points.clear();
        self.points.extend(points.map(|point| point.map(|one| one.clamp(-FARTHEST, FARTHEST))));
        if self.points.as_flattened().iter().any(|coordinate| coordinate.is_nan()) {
            return Ok(());
        }
        self.earcut.earcut(self.points.iter().copied(), &[], &mut self.corners);
        let mut triangles = self.corners.as_chunks::<3>().0.iter();
        triangles.try_for_each(|corners| list.triangle(corners.map(|corner| self.points[corner as usize]), color))
    }
}

impl DrawList {
    /// Beyond its edges, the picture's outermost texels go on.
    pub(crate) fn mesh(
        &mut self,
        picture: Option<&Picture>,
        triangles: impl Iterator<Item = [MeshCorner; 3]>,
    ) -> Result<(), Stop> {
        let Some(picture) = picture else { return { triangles }.try_for_each(|one| self.mesh_triangle(one, None)) };
        let (first, source) = (self.quads().len(), picture.bounds());
        let outcome =
            self.showing(picture, |list| { triangles }.try_for_each(|one| list.mesh_triangle(one, Some(picture))));
        self.batches.limit(first..self.quads().len(), source, picture.smooth);
        outcome
    }

    #[inline]
    fn mesh_triangle(&mut self, corners: [MeshCorner; 3], picture: Option<&Picture>) -> Result<(), Stop> {
        let [a, b, c] = corners.map(|MeshCorner { position, uv: [u, v], .. }| {
            let [x, y] = self.camera.to_screen(position);
            let [u, v] = picture.map_or(PLAIN.map(f64::from), |one| one.point([u, v].map(|at| at.clamp(-1e4, 1e4))));
            [x, y, u, v]
        });
        if [a, b, c].as_flattened().iter().any(|number| number.is_nan()) {
            return Ok(());
        }
        let (first, colors) = (self.quads().len(), corners.map(|corner| corner.color));
        self.add([a, b, c, c], colors[0])?;
        if colors == [colors[0]; 3] {
            return Ok(());
        }
        // Found by position, since a triangle that reaches far may have been cut into pieces.
        let to_weights = Transform::spanned_by([a, b, c].map(|[x, y, ..]| [x, y])).inverse();
        let is_whole = [a, b, c].iter().all(is_near);
        for quad in &mut self.quads[first..] {
            for (vertex, own) in quad.iter_mut().zip([colors[0], colors[1], colors[2], colors[2]]) {
                vertex.color =
                    if is_whole { own } else { mixed(colors, to_weights.apply(vertex.position.map(f64::from))) };
            }
        }
        Ok(())
    }

    /// Stretches the middle of `source` over `target`, and its edges along it. The borders, which are the left, top,
    /// right and bottom, keep their size unless the target is too small for them.
    pub(crate) fn nine_slice(
        &mut self,
        picture: &Picture,
        [source, target]: [Bounds; 2],
        borders: [f64; 4],
        flips: Flips,
        tint: Rgba,
    ) -> Result<(), Stop> {
        let cuts = |start: f64, end: f64, before: f64, after: f64| {
            let fit = if before + after > end - start { (end - start) / (before + after) } else { 1.0 };
            [start, start + before * fit, end - after * fit, end]
        };
        let [left, top, right, bottom] = borders.map(|border| border.clamp(0.0, f64::MAX));
        let source = (cuts(source.left, source.right, left, right), cuts(source.top, source.bottom, top, bottom));
        let (left, right) = if flips.x { (right, left) } else { (left, right) };
        let (top, bottom) = if flips.y { (bottom, top) } else { (top, bottom) };
        let target = (cuts(target.left, target.right, left, right), cuts(target.top, target.bottom, top, bottom));
        let part = |(xs, ys): ([f64; 4], [f64; 4]), column: usize, row: usize| Bounds {
            left: xs[column],
            top: ys[row],
            right: xs[column + 1],
            bottom: ys[row + 1],
        };
        (0..9).try_for_each(|index| {
            let (column, row) = (index % 3, index / 3);
            let source = part(source, if flips.x { 2 - column } else { column }, if flips.y { 2 - row } else { row });
            self.image(picture, source, part(target, column, row), flips, tint)
        })
    }
}

/// The colour at a point of a triangle, given by the weights of its second and third corners.
fn mixed(colors: [Rgba; 3], weights: Point) -> Rgba {
    let color = interpolated(colors.map(|color| premultiplied(color).map(f64::from)), weights);
    straight(color.map(|channel| channel.min(color[3]).round() as u8))
}
