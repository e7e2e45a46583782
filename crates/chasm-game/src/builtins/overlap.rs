use chasm_runtime::chasm_types::formula::{Bool, Float};

chasm_runtime::builtins! {
    pub static OVERLAP;

    /// Whether two rectangles overlap. Touching is not enough.
    formula collide_rects(x1: Float, y1: Float, w1: Float, h1: Float, x2: Float, y2: Float, w2: Float, h2: Float) -> Bool {
        x1.is_less(x2 + w2) & x2.is_less(x1 + w1) & y1.is_less(y2 + h2) & y2.is_less(y1 + h1)
    }

    /// Whether two circles overlap or touch.
    formula collide_circles(x1: Float, y1: Float, r1: Float, x2: Float, y2: Float, r2: Float) -> Bool {
        let (dx, dy) = (x2 - x1, y2 - y1);
        (dx * dx + dy * dy).sqrt().is_at_most(r1 + r2)
    }

    /// Whether a point is in a rectangle. The left and top edges are, the right and bottom edges are not.
    formula point_in_rect(px: Float, py: Float, x: Float, y: Float, w: Float, h: Float) -> Bool {
        x.is_at_most(px) & px.is_less(x + w) & y.is_at_most(py) & py.is_less(y + h)
    }
}
