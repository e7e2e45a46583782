use chasm_runtime::library::color::Color;
use chasm_runtime::{Items, Stop};

use crate::meshes::MeshCorner;
use crate::{Bounds, Canvas};

chasm_runtime::records! {
    /// A corner of a triangle, for `draw_triangles`.
    pub struct Vertex {
        x: f64,
        y: f64,
        /// The point of the texture, from 0 to 1 across it.
        u: f64,
        v: f64,
        /// As an int, such as `color(:red)`. It multiplies the texture's.
        color: i64,
    }
}

chasm_runtime::builtins! {
    pub static SHAPES;

    /// Fills the screen, or the clip rectangle, with a colour, whatever its alpha. A canvas keeps the alpha.
    fn clear(canvas: &mut Canvas, c: Color) -> Result<(), Stop> as "clear" "clear_background" {
        let [red, green, blue, alpha] = c.channels();
        canvas.draw_list.clear_visible([red, green, blue, if canvas.passes.open.is_empty() { 255 } else { alpha }])
    }

    /// A filled rectangle, given by its top left and its size.
    fn draw_rect(canvas: &mut Canvas, x: f64, y: f64, w: f64, h: f64, c: Color) -> Result<(), Stop>
        as "draw_rect" "draw_rectangle"
    {
        canvas.draw_list.rectangle(Bounds::new(x, y, w, h), c.channels())
    }

    /// The outermost pixels of a rectangle.
    fn draw_rect_lines(canvas: &mut Canvas, x: f64, y: f64, w: f64, h: f64, c: Color) -> Result<(), Stop>
        as "draw_rect_lines" "draw_rectangle_lines"
    {
        canvas.draw_list.rectangle_outline(Bounds::new(x, y, w, h), c.channels())
    }

    /// A rectangle with corners from square (`roundness` 0) to fully round (1). Each corner has `segments` straight
    /// pieces, or is smooth if that is less than 4.
    fn draw_rect_rounded(canvas: &mut Canvas, x: f64, y: f64, w: f64, h: f64, roundness: f64, segments: i64, c: Color)
        -> Result<(), Stop>
    {
        canvas.draw_list.rounded_rectangle(Bounds::new(x, y, w, h), roundness, segments, c.channels())
    }

    /// A filled circle, given by its centre and radius.
    fn draw_circle(canvas: &mut Canvas, x: f64, y: f64, r: f64, c: Color) -> Result<(), Stop>
        as "draw_circle" "draw_circle_v"
    {
        canvas.draw_list.ellipse([x, y], [r, r], c.channels())
    }

    /// The outermost pixels of a circle.
    fn draw_circle_lines(canvas: &mut Canvas, x: f64, y: f64, r: f64, c: Color) -> Result<(), Stop> {
        canvas.draw_list.circle_outline([x, y], r, c.channels())
    }

    /// A line one pixel wide, without its last pixel.
    fn draw_line(canvas: &mut Canvas, x1: f64, y1: f64, x2: f64, y2: f64, c: Color) -> Result<(), Stop> {
        canvas.draw_list.line([x1, y1], [x2, y2], c.channels())
    }

    /// A line of any thickness, with flat ends.
    fn draw_line_ex(canvas: &mut Canvas, x1: f64, y1: f64, x2: f64, y2: f64, thickness: f64, c: Color) -> Result<(), Stop> {
        canvas.draw_list.thick_line([x1, y1], [x2, y2], thickness, c.channels())
    }

    /// A filled triangle. Its corners may come in any order.
    fn draw_triangle(canvas: &mut Canvas, x1: f64, y1: f64, x2: f64, y2: f64, x3: f64, y3: f64, c: Color)
        -> Result<(), Stop>
    {
        canvas.draw_list.triangle([[x1, y1], [x2, y2], [x3, y3]], c.channels())
    }

    /// The three sides of a triangle, one pixel wide.
    fn draw_triangle_lines(canvas: &mut Canvas, x1: f64, y1: f64, x2: f64, y2: f64, x3: f64, y3: f64, c: Color)
        -> Result<(), Stop>
    {
        canvas.draw_list.outline(&[[x1, y1], [x2, y2], [x3, y3]], c.channels())
    }

    /// A filled ellipse, given by its centre and its horizontal and vertical radii.
    fn draw_ellipse(canvas: &mut Canvas, x: f64, y: f64, rx: f64, ry: f64, c: Color) -> Result<(), Stop> {
        canvas.draw_list.ellipse([x, y], [rx, ry], c.channels())
    }

    /// The area between two radii and two angles, in degrees clockwise from the right. It has `segments` straight
    /// pieces, or is smooth if that is less than one for each quarter turn.
    fn draw_ring(canvas: &mut Canvas, x: f64, y: f64, inner: f64, outer: f64, from: f64, to: f64, segments: i64, c: Color)
        -> Result<(), Stop>
    {
        canvas.draw_list.ring([x, y], [inner, outer], [from, to], segments, c.channels())
    }

    /// A regular polygon with its corners `r` from its centre, one of them `angle` degrees clockwise from the right.
    fn draw_poly(canvas: &mut Canvas, x: f64, y: f64, sides: i64, r: f64, angle: f64, c: Color) -> Result<(), Stop> {
        canvas.draw_list.polygon([x, y], [r, r], sides, angle, c.channels())
    }

    /// A filled polygon, given by the x and y of each corner in turn. It may be concave, but its sides must not cross.
    fn draw_polygon(canvas: &mut Canvas, points: Items<f64>, c: Color) -> Result<(), Stop> {
        if !points.len().is_multiple_of(2) {
            return Err(Stop::fault(format!("a polygon has an x and a y for each corner, not {} numbers", points.len())));
        }
        let mut numbers = points.iter();
        let corners = std::iter::from_fn(|| Some([numbers.next()?, numbers.next()?]));
        canvas.triangulator.get_or_insert_default().fill(&mut canvas.draw_list, corners, c.channels())
    }

    /// A triangle for each three corners, with their colours blended across it. With a texture, each shows the part
    /// between its corners' `u` and `v`.
    fn draw_triangles(canvas: &mut Canvas, corners: Items<Vertex>, texture: i64 = 0) -> Result<(), Stop> {
        if !corners.len().is_multiple_of(3) {
            return Err(Stop::fault(format!("triangles have three corners each, so there cannot be {}", corners.len())));
        }
        let picture = canvas.textures.picture(texture);
        if picture.is_none() && texture != 0 {
            return Ok(());
        }
        let mut corners = corners.iter().map(|Vertex { x, y, u, v, color }| {
            MeshCorner { position: [x, y], uv: [u, v], color: Color::from(color).channels() }
        });
        canvas.draw_list.mesh(picture, std::iter::from_fn(|| Some([corners.next()?, corners.next()?, corners.next()?])))
    }
}
