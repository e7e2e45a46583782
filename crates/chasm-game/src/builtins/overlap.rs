chasm_runtime::builtins! {
    pub static OVERLAP;

    /// Whether two rectangles overlap. Touching is not enough.
    fn collide_rects(x1: f64, y1: f64, w1: f64, h1: f64, x2: f64, y2: f64, w2: f64, h2: f64) -> bool {
        x1 < x2 + w2 && x2 < x1 + w1 && y1 < y2 + h2 && y2 < y1 + h1
    }

    /// Whether two circles overlap or touch.
    fn collide_circles(x1: f64, y1: f64, r1: f64, x2: f64, y2: f64, r2: f64) -> bool {
        let (dx, dy) = (x2 - x1, y2 - y1);
        (dx * dx + dy * dy).sqrt() <= r1 + r2
    }

    /// Whether a point is in a rectangle. The left and top edges are, the right and bottom edges are not.
    fn point_in_rect(px: f64, py: f64, x: f64, y: f64, w: f64, h: f64) -> bool {
        (x..x + w).contains(&px) && (y..y + h).contains(&py)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rectangles_that_touch_do_not_collide() {
        let at = |(x, y)| collide_rects(0.0, 0.0, 10.0, 20.0, x, y, 2.0, 3.0);
        assert_eq!([(9.9, 19.9), (-1.9, -2.9), (4.0, 4.0)].map(at), [true; 3]);
        assert_eq!([(10.0, 5.0), (5.0, 20.0), (-2.0, 5.0), (5.0, -3.0), (f64::NAN, 5.0)].map(at), [false; 5]);
    }

    #[test]
    fn circles_that_touch_collide() {
        assert!(collide_circles(1.0, 1.0, 2.0, 4.0, 5.0, 3.0));
        assert!(!collide_circles(1.0, 1.0, 2.0, 4.0, 5.0, 2.9));
    }

    #[test]
    fn a_rectangle_holds_its_top_left_edges() {
        let at = |(x, y)| point_in_rect(x, y, 1.0, 2.0, 3.0, 4.0);
        assert_eq!(
            [(1.0, 2.0), (3.9, 5.9), (4.0, 3.0), (2.0, 6.0), (0.9, 3.0)].map(at),
            [true, true, false, false, false]
        );
    }
}
