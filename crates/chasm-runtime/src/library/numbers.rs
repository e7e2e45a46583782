use chasm_types::arithmetic::Binary;

use crate::Stop;

crate::builtins! {
    pub static NUMBERS;

    /// An int, unchanged.
    fn int_to_int(x: i64) -> i64 as "to_int" {
        x
    }

    /// Drops the fraction. Too large a value gives the nearest int, and NaN gives 0.
    fn to_int(x: f64) -> i64 {
        x as i64
    }

    /// 1 for true, 0 for false.
    fn bool_to_int(x: bool) -> i64 as "to_int" {
        x.into()
    }

    /// The number as a float.
    fn to_float(x: f64) -> f64 {
        x
    }

    /// 1 for true, 0 for false.
    fn bool_to_float(x: bool) -> f64 as "to_float" {
        x.into()
    }

    /// Whether the number is other than 0.
    fn to_bool(x: f64) -> bool {
        x != 0.0
    }

    /// A bool, unchanged.
    fn bool_to_bool(x: bool) -> bool as "to_bool" {
        x
    }

    /// The size of an int, without its sign.
    fn int_abs(x: i64) -> i64 as "abs" {
        x.wrapping_abs()
    }

    /// The size of a float, without its sign.
    fn abs(x: f64) -> f64 {
        x.abs()
    }

    /// The smaller of two ints.
    fn int_min(a: i64, b: i64) -> i64 as "min" {
        a.min(b)
    }

    /// The smaller of two floats; `b` if either is NaN.
    fn min(a: f64, b: f64) -> f64 {
        on_floats(Binary::FloatMinimum, a, b)
    }

    /// The larger of two ints.
    fn int_max(a: i64, b: i64) -> i64 as "max" {
        a.max(b)
    }

    /// The larger of two floats; `b` if either is NaN.
    fn max(a: f64, b: f64) -> f64 {
        on_floats(Binary::FloatMaximum, a, b)
    }

    /// `x`, kept between `lo` and `hi`.
    fn int_clamp(x: i64, lo: i64, hi: i64) -> i64 as "clamp" {
        x.min(hi).max(lo)
    }

    /// `x`, kept between `lo` and `hi`.
    fn clamp(x: f64, lo: f64, hi: f64) -> f64 {
        max(lo, min(hi, x))
    }

    /// The square root; NaN below 0.
    fn sqrt(x: f64) -> f64 {
        x.sqrt()
    }

    /// `base` to the power `exponent`.
    fn pow(base: f64, exponent: f64) -> f64 {
        if exponent == 2.0 { base * base } else { base.powf(exponent) }
    }

    /// e to the power `x`.
    fn exp(x: f64) -> f64 {
        x.exp()
    }

    /// The natural logarithm.
    fn ln(x: f64) -> f64 {
        x.ln()
    }

    /// The sine of an angle in radians.
    fn sin(angle: f64) -> f64 {
        angle.sin()
    }

    /// The cosine of an angle in radians.
    fn cos(angle: f64) -> f64 {
        angle.cos()
    }

    /// The tangent of an angle in radians.
    fn tan(angle: f64) -> f64 {
        angle.tan()
    }

    /// The angle in radians whose sine is `x`.
    fn asin(x: f64) -> f64 {
        x.asin()
    }

    /// The angle in radians whose cosine is `x`.
    fn acos(x: f64) -> f64 {
        x.acos()
    }

    /// The angle of the point (`x`, `y`) in radians, from -pi to pi.
    fn atan2(y: f64, x: f64) -> f64 {
        y.atan2(x)
    }

    /// Rounds down. The result is accepted as an int.
    fn floor(x: f64) -> f64 {
        x.floor()
    }

    /// Rounds up. The result is accepted as an int.
    fn ceil(x: f64) -> f64 {
        x.ceil()
    }

    /// Rounds to the nearest whole number, halves away from zero. The result is accepted as an int.
    fn round(x: f64) -> f64 {
        x.round()
    }

    /// `x - floor(x)`.
    fn fract(x: f64) -> f64 {
        x - x.floor()
    }

    /// -1, 0 or 1.
    fn sign(x: f64) -> f64 {
        f64::from(x > 0.0) - f64::from(x < 0.0)
    }

    /// Degrees as radians.
    fn deg_to_rad(degrees: f64) -> f64 {
        degrees.to_radians()
    }

    /// Radians as degrees.
    fn rad_to_deg(radians: f64) -> f64 {
        radians.to_degrees()
    }

    /// `a / b`, rounded down. A zero `b` is a fault.
    fn floor_div(a: i64, b: i64) -> Result<i64, Stop> {
        let remainder = a.wrapping_rem(divisor(a, b)?);
        Ok(a.wrapping_div(b) - i64::from(remainder != 0 && (remainder < 0) != (b < 0)))
    }

    /// `a / b`, rounded down.
    fn float_floor_div(a: f64, b: f64) -> f64 as "floor_div" {
        (a / b).floor()
    }

    /// The remainder that has the sign of `b`. A zero `b` is a fault.
    fn floor_mod(a: i64, b: i64) -> Result<i64, Stop> {
        Ok(a.wrapping_sub(floor_div(a, b)?.wrapping_mul(b)))
    }

    /// The remainder that has the sign of `b`.
    fn float_floor_mod(a: f64, b: f64) -> f64 as "floor_mod" {
        a - float_floor_div(a, b) * b
    }

    /// The bits set in both.
    fn bit_and(a: i64, b: i64) -> i64 {
        a & b
    }

    /// The bits set in either.
    fn bit_or(a: i64, b: i64) -> i64 {
        a | b
    }

    /// The bits set in just one.
    fn bit_xor(a: i64, b: i64) -> i64 {
        a ^ b
    }

    /// Every bit flipped.
    fn bit_not(a: i64) -> i64 {
        !a
    }

    /// Shifts left by `count` mod 64.
    fn bit_shl(a: i64, count: i64) -> i64 {
        a.wrapping_shl(count as u32)
    }

    /// Shifts right by `count` mod 64, keeping the sign.
    fn bit_shr(a: i64, count: i64) -> i64 {
        a.wrapping_shr(count as u32)
    }
}

#[inline(always)]
fn on_floats(operation: Binary, a: f64, b: f64) -> f64 {
    f64::from_bits(operation.apply(a.to_bits(), b.to_bits()).unwrap_or_default())
}

fn divisor(dividend: i64, divisor: i64) -> Result<i64, Stop> {
    if divisor == 0 { Err(Stop::division_by_zero(dividend)) } else { Ok(divisor) }
}
