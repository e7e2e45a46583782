//! Interpolation, easing and vectors.

use std::f64::consts::{PI, TAU};

use chasm_types::formula::Float;

crate::builtins! {
    pub static MOTION;

    /// `v * k`.
    formula scale(v: Float, k: Float) -> Float {
        v * k
    }

    /// `a` at `t` = 0 and `b` at `t` = 1. It carries on beyond them.
    formula lerp(a: Float, b: Float, t: Float) -> Float {
        a + (b - a) * t
    }

    /// `v`, wrapped into the range from `lo` up to but excluding `hi`. An empty range gives `lo`.
    formula wrap(v: Float, lo: Float, hi: Float) -> Float {
        let wrapped = lo + positive_remainder(v - lo, hi - lo);
        // Also catches a tiny negative offset that rounds up to the whole span.
        (hi.is_at_most(lo) | hi.is_at_most(wrapped)).choose(lo, wrapped)
    }

    /// The multiple of `step` nearest to `v`. A zero step gives `v`.
    formula snap(v: Float, step: Float) -> Float {
        step.equals(0.0).choose(v, (v / step).round() * step)
    }

    /// Goes from 0 to `length` and back as `t` rises.
    formula ping_pong(t: Float, length: Float) -> Float {
        length.is_at_most(0.0).choose(0.0, length - (positive_remainder(t, 2.0 * length) - length).abs())
    }

    /// `from`, moved toward `to` by at most `step`.
    formula move_toward(from: Float, to: Float, step: Float) -> Float {
        let distance = to - from;
        // The last choice keeps a NaN.
        let forward: Float = Float::from(0.0).is_at_most(distance).choose(from + step, distance);
        let moved: Float = distance.is_less(0.0).choose(from - step, forward);
        distance.abs().is_at_most(step).choose(to, moved)
    }

    /// The shortest turn from angle `a` to angle `b`, in radians from -pi up to but excluding pi.
    formula angle_diff(a: Float, b: Float) -> Float {
        let turn = b - a;
        (Float::from(-PI).is_at_most(turn) & turn.is_less(PI)).choose(turn, wrap(turn, (-PI).into(), PI.into()))
    }

    /// A smooth rise from 0 at `edge0` to 1 at `edge1`. Equal edges give 0.
    formula smooth_step(edge0: Float, edge1: Float, x: Float) -> Float {
        let t = progress(edge0, edge1, x);
        t * t * (3.0 - 2.0 * t)
    }

    /// Like `smooth_step`, but its acceleration is smooth too.
    formula smoother_step(edge0: Float, edge1: Float, x: Float) -> Float {
        let t = progress(edge0, edge1, x);
        t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
    }

    /// Starts slowly (quadratic).
    formula ease_in(t: Float) -> Float {
        let t = unit(t);
        t * t
    }

    /// Ends slowly (quadratic).
    formula ease_out(t: Float) -> Float {
        1.0 - ease_in(1.0 - t)
    }

    /// Starts and ends slowly (quadratic).
    formula ease_in_out(t: Float) -> Float {
        in_and_out(ease_in, t)
    }

    /// Starts slowly (cubic).
    formula ease_in_cubic(t: Float) -> Float {
        let t = unit(t);
        t * t * t
    }

    /// Ends slowly (cubic).
    formula ease_out_cubic(t: Float) -> Float {
        1.0 - ease_in_cubic(1.0 - t)
    }

    /// Starts and ends slowly (cubic).
    formula ease_in_out_cubic(t: Float) -> Float {
        in_and_out(ease_in_cubic, t)
    }

    /// Bounces ever higher before it leaves.
    fn ease_in_bounce(t: f64) -> f64 {
        1.0 - ease_out_bounce(1.0 - t)
    }

    /// Lands like a dropped ball.
    fn ease_out_bounce(t: f64) -> f64 {
        // Four parabolas, each given by where it ends, its middle and its lowest value.
        const ARCS: [(f64, f64, f64); 4] = [(1.0, 0.0, 0.0), (2.0, 1.5, 0.75), (2.5, 2.25, 0.9375), (2.75, 2.625, 0.984375)];
        let x = t.clamp(0.0, 1.0) * 2.75;
        let (_, middle, lowest) = ARCS.into_iter().find(|arc| x < arc.0).unwrap_or(ARCS[3]);
        (x - middle) * (x - middle) + lowest
    }

    /// Swings ever wider before it leaves.
    fn ease_in_elastic(t: f64) -> f64 {
        1.0 - ease_out_elastic(1.0 - t)
    }

    /// Overshoots, and settles like a spring.
    fn ease_out_elastic(t: f64) -> f64 {
        if t <= 0.0 || t >= 1.0 { t.clamp(0.0, 1.0) } else { pxfm::f_exp2(-10.0 * t) * pxfm::f_sin((10.0 * t - 0.75) * TAU / 3.0) + 1.0 }
    }

    /// The length of a vector.
    formula vec2_len(x: Float, y: Float) -> Float {
        vec2_dot(x, y, x, y).sqrt()
    }

    /// The direction of a vector, in radians.
    maths vec2_angle(x: f64, y: f64) -> f64 {
        pxfm::f_atan2(y, x)
    }

    /// The x of the vector scaled to length 1. A zero vector stays zero.
    formula vec2_norm_x(x: Float, y: Float) -> Float {
        let length = vec2_len(x, y);
        length.equals(0.0).choose(0.0, x / length)
    }

    /// The y of the vector scaled to length 1. A zero vector stays zero.
    formula vec2_norm_y(x: Float, y: Float) -> Float {
        vec2_norm_x(y, x)
    }

    /// The dot product.
    formula vec2_dot(ax: Float, ay: Float, bx: Float, by: Float) -> Float {
        ax * bx + ay * by
    }

    /// The distance between two points.
    formula vec2_dist(ax: Float, ay: Float, bx: Float, by: Float) -> Float {
        vec2_len(bx - ax, by - ay)
    }

    /// `ax * by - ay * bx`.
    formula vec2_cross(ax: Float, ay: Float, bx: Float, by: Float) -> Float {
        ax * by - ay * bx
    }
}

fn positive_remainder(a: Float, b: Float) -> Float {
    let rest = a % b;
    rest.is_less(0.0).choose(rest + b.abs(), rest)
}

fn unit(t: Float) -> Float {
    t.clamp(0.0, 1.0)
}

fn progress(edge0: Float, edge1: Float, x: Float) -> Float {
    edge0.equals(edge1).choose(0.0, unit((x - edge0) / (edge1 - edge0)))
}

fn in_and_out(ease_in: fn(Float) -> Float, t: Float) -> Float {
    let is_early = t.is_less(0.5);
    let half = ease_in(is_early.choose(2.0 * t, 2.0 - 2.0 * t)) / 2.0;
    is_early.choose(half, 1.0 - half)
}
