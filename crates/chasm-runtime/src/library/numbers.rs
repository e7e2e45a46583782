use chasm_types::formula::{Bool, Float, Int};

crate::builtins! {
    pub static NUMBERS;

    /// An int, unchanged; or the position of a variant in an enum without payloads, from 0.
    #[role(Ordinal)]
    formula int_to_int(x: Int) -> Int as "to_int" {
        x
    }

    /// Drops the fraction. Too large a value gives the nearest int, and NaN gives 0.
    formula to_int(x: Float) -> Int {
        x.to_int()
    }

    /// 1 for true, 0 for false.
    formula bool_to_int(x: Bool) -> Int as "to_int" {
        x.to_int()
    }

    /// The nearest float.
    formula int_to_float(x: Int) -> Float as "to_float" {
        x.to_float()
    }

    /// A float, unchanged.
    formula to_float(x: Float) -> Float {
        x
    }

    /// 1 for true, 0 for false.
    formula bool_to_float(x: Bool) -> Float as "to_float" {
        x.to_int().to_float()
    }

    /// Whether the number is other than 0.
    formula to_bool(x: Float) -> Bool {
        x.equals(0.0).to_int().equals(0)
    }

    /// A bool, unchanged.
    formula bool_to_bool(x: Bool) -> Bool as "to_bool" {
        x
    }

    /// The size of an int, without its sign.
    #[role(Limited)]
    formula int_abs(x: Int) -> Int as "abs" {
        x.abs()
    }

    /// The size of a float, without its sign.
    #[role(KeepsWhole)]
    formula abs(x: Float) -> Float {
        x.abs()
    }

    /// The smaller of two ints.
    #[role(Limited)]
    formula int_min(a: Int, b: Int) -> Int as "min" {
        a.min(b)
    }

    /// The smaller of two floats; `b` if either is NaN.
    #[role(KeepsWhole)]
    formula min(a: Float, b: Float) -> Float {
        a.min(b)
    }

    /// The larger of two ints.
    #[role(Limited)]
    formula int_max(a: Int, b: Int) -> Int as "max" {
        a.max(b)
    }

    /// The larger of two floats; `b` if either is NaN.
    #[role(KeepsWhole)]
    formula max(a: Float, b: Float) -> Float {
        a.max(b)
    }

    /// `x`, kept between `lo` and `hi`.
    #[role(Limited)]
    formula int_clamp(x: Int, lo: Int, hi: Int) -> Int as "clamp" {
        x.clamp(lo, hi)
    }

    /// `x`, kept between `lo` and `hi`.
    #[role(KeepsWhole)]
    formula clamp(x: Float, lo: Float, hi: Float) -> Float {
        x.clamp(lo, hi)
    }

    /// The square root; NaN below 0.
    formula sqrt(x: Float) -> Float {
        x.sqrt()
    }

    /// `base` to the power `exponent`.
    #[role(Power)]
    maths pow(base: f64, exponent: f64) -> f64 {
        if exponent == 2.0 { base * base } else { pxfm::f_pow(base, exponent) }
    }

    /// e to the power `x`.
    maths exp(x: f64) -> f64 {
        pxfm::f_exp(x)
    }

    /// The natural logarithm.
    maths ln(x: f64) -> f64 {
        pxfm::f_log(x)
    }

    /// The sine of an angle in radians.
    maths sin(angle: f64) -> f64 {
        pxfm::f_sin(angle)
    }

    /// The cosine of an angle in radians.
    maths cos(angle: f64) -> f64 {
        pxfm::f_cos(angle)
    }

    /// The tangent of an angle in radians.
    maths tan(angle: f64) -> f64 {
        pxfm::f_tan(angle)
    }

    /// The angle in radians whose sine is `x`.
    maths asin(x: f64) -> f64 {
        pxfm::f_asin(x)
    }

    /// The angle in radians whose cosine is `x`.
    maths acos(x: f64) -> f64 {
        pxfm::f_acos(x)
    }

    /// The angle of the point (`x`, `y`) in radians, from -pi to pi.
    maths atan2(y: f64, x: f64) -> f64 {
        pxfm::f_atan2(y, x)
    }

    /// Rounds down. The result is accepted as an int.
    #[role(Rounded)]
    formula floor(x: Float) -> Float {
        x.floor()
    }

    /// Rounds up. The result is accepted as an int.
    #[role(Rounded)]
    formula ceil(x: Float) -> Float {
        x.ceil()
    }

    /// Rounds to the nearest whole number, halves away from zero. The result is accepted as an int.
    #[role(Rounded)]
    formula round(x: Float) -> Float {
        x.round()
    }

    /// `x - floor(x)`.
    formula fract(x: Float) -> Float {
        x - x.floor()
    }

    /// -1, 0 or 1.
    formula sign(x: Float) -> Float {
        (Float::from(0.0).is_less(x).to_int() - x.is_less(0.0).to_int()).to_float()
    }

    /// Degrees as radians.
    formula deg_to_rad(degrees: Float) -> Float {
        degrees * 1f64.to_radians()
    }

    /// Radians as degrees.
    formula rad_to_deg(radians: Float) -> Float {
        radians * 1f64.to_degrees()
    }

    /// `a / b`, rounded down. A zero `b` is a fault.
    formula floor_div(a: Int, b: Int) -> Int {
        let (quotient, _, rounded_up) = truncating_division(a, b);
        quotient - rounded_up
    }

    /// `a / b`, rounded down.
    formula float_floor_div(a: Float, b: Float) -> Float as "floor_div" {
        (a / b).floor()
    }

    /// The remainder that has the sign of `b`. A zero `b` is a fault.
    formula floor_mod(a: Int, b: Int) -> Int {
        let (_, remainder, rounded_up) = truncating_division(a, b);
        remainder + rounded_up * b
    }

    /// The remainder that has the sign of `b`.
    formula float_floor_mod(a: Float, b: Float) -> Float as "floor_mod" {
        a - float_floor_div(a, b) * b
    }

    /// The bits set in both.
    formula bit_and(a: Int, b: Int) -> Int {
        a & b
    }

    /// The bits set in either.
    formula bit_or(a: Int, b: Int) -> Int {
        a | b
    }

    /// The bits set in just one.
    formula bit_xor(a: Int, b: Int) -> Int {
        a ^ b
    }

    /// Every bit flipped.
    formula bit_not(a: Int) -> Int {
        a ^ -1
    }

    /// Shifts left by `count` mod 64.
    formula bit_shl(a: Int, count: Int) -> Int {
        a << count
    }

    /// Shifts right by `count` mod 64, keeping the sign.
    formula bit_shr(a: Int, count: Int) -> Int {
        a >> count
    }
}

/// The quotient, the remainder, and 1 if the quotient was rounded up.
fn truncating_division(a: Int, b: Int) -> (Int, Int, Int) {
    let quotient = a / b;
    let remainder = a - quotient * b;
    // It was if the remainder's sign is the opposite of the divisor's.
    let relative: Int = b.is_less(0).choose(0 - remainder, remainder);
    (quotient, remainder, relative.is_less(0).to_int())
}
