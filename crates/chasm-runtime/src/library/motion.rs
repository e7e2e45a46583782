//! Interpolation, easing and vectors.

use std::f64::consts::{PI, TAU};

use chasm_types::arithmetic::float_remainder;

crate::builtins! {
    pub static MOTION;

    /// `v * k`.
    fn scale(v: f64, k: f64) -> f64 {
        v * k
    }

    /// `a` at `t` = 0 and `b` at `t` = 1. It carries on beyond them.
    fn lerp(a: f64, b: f64, t: f64) -> f64 {
        a + (b - a) * t
    }

    /// `v`, wrapped into the range from `lo` up to but excluding `hi`. An empty range gives `lo`.
    fn wrap(v: f64, lo: f64, hi: f64) -> f64 {
        let wrapped = lo + positive_remainder(v - lo, hi - lo);
        // Also catches a tiny negative offset that rounds up to the whole span.
        if hi <= lo || wrapped >= hi { lo } else { wrapped }
    }

    /// The multiple of `step` nearest to `v`. A zero step gives `v`.
    fn snap(v: f64, step: f64) -> f64 {
        if step == 0.0 { v } else { (v / step).round() * step }
    }

    /// Goes from 0 to `length` and back as `t` rises.
    fn ping_pong(t: f64, length: f64) -> f64 {
        if length <= 0.0 { 0.0 } else { length - (positive_remainder(t, 2.0 * length) - length).abs() }
    }

    /// `from`, moved toward `to` by at most `step`.
    fn move_toward(from: f64, to: f64, step: f64) -> f64 {
        if (to - from).abs() <= step { to } else { from + step * (to - from).signum() }
    }

    /// The shortest turn from angle `a` to angle `b`, in radians from -pi up to but excluding pi.
    fn angle_diff(a: f64, b: f64) -> f64 {
        if (-PI..PI).contains(&(b - a)) { b - a } else { wrap(b - a, -PI, PI) }
    }

    /// A smooth rise from 0 at `edge0` to 1 at `edge1`. Equal edges give 0.
    fn smooth_step(edge0: f64, edge1: f64, x: f64) -> f64 {
        let t = progress(edge0, edge1, x);
        t * t * (3.0 - 2.0 * t)
    }

    /// Like `smooth_step`, but its acceleration is smooth too.
    fn smoother_step(edge0: f64, edge1: f64, x: f64) -> f64 {
        let t = progress(edge0, edge1, x);
        t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
    }

    /// Starts slowly (quadratic).
    fn ease_in(t: f64) -> f64 {
        unit(t) * unit(t)
    }

    /// Ends slowly (quadratic).
    fn ease_out(t: f64) -> f64 {
        1.0 - ease_in(1.0 - t)
    }

    /// Starts and ends slowly (quadratic).
    fn ease_in_out(t: f64) -> f64 {
        in_and_out(ease_in, t)
    }

    /// Starts slowly (cubic).
    fn ease_in_cubic(t: f64) -> f64 {
        ease_in(t) * unit(t)
    }

    /// Ends slowly (cubic).
    fn ease_out_cubic(t: f64) -> f64 {
        1.0 - ease_in_cubic(1.0 - t)
    }

    /// Starts and ends slowly (cubic).
    fn ease_in_out_cubic(t: f64) -> f64 {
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
        let x = unit(t) * 2.75;
        let (_, middle, lowest) = ARCS.into_iter().find(|arc| x < arc.0).unwrap_or(ARCS[3]);
        (x - middle) * (x - middle) + lowest
    }

    /// Swings ever wider before it leaves.
    fn ease_in_elastic(t: f64) -> f64 {
        1.0 - ease_out_elastic(1.0 - t)
    }

    /// Overshoots, and settles like a spring.
    fn ease_out_elastic(t: f64) -> f64 {
        if t <= 0.0 || t >= 1.0 { unit(t) } else { (-10.0 * t).exp2() * ((10.0 * t - 0.75) * TAU / 3.0).sin() + 1.0 }
    }

    /// The length of a vector.
    fn vec2_len(x: f64, y: f64) -> f64 {
        (x * x + y * y).sqrt()
    }

    /// The direction of a vector, in radians.
    fn vec2_angle(x: f64, y: f64) -> f64 {
        y.atan2(x)
    }

    /// The x of the vector scaled to length 1. A zero vector stays zero.
    fn vec2_norm_x(x: f64, y: f64) -> f64 {
        let length = vec2_len(x, y);
        if length == 0.0 { 0.0 } else { x / length }
    }

    /// The y of the vector scaled to length 1. A zero vector stays zero.
    fn vec2_norm_y(x: f64, y: f64) -> f64 {
        vec2_norm_x(y, x)
    }

    /// The dot product.
    fn vec2_dot(ax: f64, ay: f64, bx: f64, by: f64) -> f64 {
        ax * bx + ay * by
    }

    /// The distance between two points.
    fn vec2_dist(ax: f64, ay: f64, bx: f64, by: f64) -> f64 {
        vec2_len(bx - ax, by - ay)
    }

    /// `ax * by - ay * bx`.
    fn vec2_cross(ax: f64, ay: f64, bx: f64, by: f64) -> f64 {
        ax * by - ay * bx
    }
}

/// `f64::rem_euclid`, with the quicker remainder.
fn positive_remainder(a: f64, b: f64) -> f64 {
    let rest = float_remainder(a, b);
    if rest < 0.0 { rest + b.abs() } else { rest }
}

fn unit(t: f64) -> f64 {
    t.clamp(0.0, 1.0)
}

fn progress(edge0: f64, edge1: f64, x: f64) -> f64 {
    if edge0 == edge1 { 0.0 } else { unit((x - edge0) / (edge1 - edge0)) }
}

fn in_and_out(ease_in: fn(f64) -> f64, t: f64) -> f64 {
    if t < 0.5 { ease_in(2.0 * t) / 2.0 } else { 1.0 - ease_in(2.0 - 2.0 * t) / 2.0 }
}
