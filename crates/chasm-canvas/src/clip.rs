//! Cuts down quads that reach far beyond the screen, where a host's arithmetic would lose precision or overflow.
//! The method is Sutherland and Hodgman's: one boundary after another.

use chasm_runtime::Stop;

use crate::Bounds;

/// A vertex before clipping: x, y, u and v.
pub type Corner = [f64; 4];

/// How far from the origin a coordinate may be and stay as it is.
pub const NEAR: f64 = 32768.0;

pub const NEAR_BOUNDS: Bounds = Bounds { left: -NEAR, top: -NEAR, right: NEAR, bottom: NEAR };

/// Coordinates beyond this, infinite ones too, are taken as this, where a float still resolves a fraction of a pixel.
pub const FARTHEST: f64 = 1e12;

#[inline]
pub fn is_near(corner: &Corner) -> bool {
    (corner[0].abs() <= NEAR) & (corner[1].abs() <= NEAR)
}

/// Hands over the quad's near part in pieces. A quad with a NaN has none.
#[cold]
pub fn cut(quad: [Corner; 4], mut piece: impl FnMut([Corner; 4]) -> Result<(), Stop>) -> Result<(), Stop> {
    if quad.as_flattened().iter().any(|number| number.is_nan()) {
        return Ok(());
    }
    let [a, b, c, d] = quad.map(|corner| corner.map(|number| number.clamp(-FARTHEST, FARTHEST)));
    for triangle in [[a, b, c], [a, c, d]] {
        let mut polygon = Polygon::default();
        triangle.into_iter().for_each(|corner| polygon.push(corner));
        for (axis, sign) in [(0, -1.0), (0, 1.0), (1, -1.0), (1, 1.0)] {
            polygon = polygon.within(axis, sign);
        }
        let corners = polygon.corners();
        for edge in corners.windows(2).skip(1) {
            piece([corners[0], edge[0], edge[1], edge[1]])?;
        }
    }
    Ok(())
}

#[derive(Default)]
struct Polygon {
    /// A cut adds one corner, or at worst half as many again if rounding has dented the polygon: 3, 4, 6, 9, 13.
    corners: [Corner; 13],
    length: usize,
}

impl Polygon {
    fn corners(&self) -> &[Corner] {
        &self.corners[..self.length]
    }

    fn push(&mut self, corner: Corner) {
        self.corners[self.length] = corner;
        self.length += 1;
    }

    fn within(&self, axis: usize, sign: f64) -> Polygon {
        let is_inside = |corner: Corner| corner[axis] * sign <= NEAR;
        let mut kept = Polygon::default();
        for (&from, &to) in self.corners().iter().zip(self.corners().iter().cycle().skip(1)) {
            if is_inside(from) {
                kept.push(from);
            }
            if is_inside(from) != is_inside(to) {
                // Always from the inside out, so that two triangles cut their shared edge at the very same point.
                let (inside, outside) = if is_inside(from) { (from, to) } else { (to, from) };
                let along = (NEAR * sign - inside[axis]) / (outside[axis] - inside[axis]);
                kept.push(std::array::from_fn(|i| inside[i] + (outside[i] - inside[i]) * along));
            }
        }
        kept
    }
}
