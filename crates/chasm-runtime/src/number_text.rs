//! Floats as text, without allocating.

use std::io::Write;
use std::ops::Deref;

/// The most bytes that an int or a `%g` float takes.
pub const LONGEST_NUMBER: usize = 20;

const POWERS: [f64; 10] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9];

#[derive(Default)]
pub struct NumberText {
    bytes: [u8; LONGEST_NUMBER],
    length: usize,
}

impl NumberText {
    fn push(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.bytes[self.length] = byte;
            self.length += 1;
        }
    }
}

impl Deref for NumberText {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

/// As C's `%g` writes it: six significant digits, without trailing zeros.
#[inline(never)]
pub fn general(value: f64) -> NumberText {
    let mut text = NumberText::default();
    if value.is_sign_negative() && !value.is_nan() {
        text.push(b"-");
    }
    let value = value.abs();
    if value == 0.0 || !value.is_finite() {
        text.push(if value == 0.0 {
            b"0"
        } else if value.is_nan() {
            b"nan"
        } else {
            b"inf"
        });
        return text;
    }
    let (digits, exponent) = quick_digits(value).unwrap_or_else(|| exact_digits(value));
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(digits).as_bytes();
    let significant = digits.iter().rposition(|&digit| digit != b'0').map_or(1, |last| last + 1);
    if (-4..0).contains(&exponent) {
        text.push(&b"0.000"[..(1 - exponent) as usize]);
        text.push(&digits[..significant]);
        return text;
    }
    let is_plain = (0..6).contains(&exponent);
    let whole = if is_plain { exponent as usize + 1 } else { 1 };
    text.push(&digits[..whole]);
    if significant > whole {
        text.push(b".");
        text.push(&digits[whole..significant]);
    }
    if !is_plain {
        text.push(if exponent < 0 { b"e-" } else { b"e+" });
        if exponent.abs() < 10 {
            text.push(b"0");
        }
        text.push(itoa::Buffer::new().format(exponent.abs()).as_bytes());
    }
    text
}

/// Six digits and the decimal exponent, by one multiplication. Gives up where its rounding error could matter.
fn quick_digits(value: f64) -> Option<(u32, i32)> {
    let shift = POWERS.iter().position(|power| value * power >= 1e5)?;
    let scaled = value * POWERS[shift];
    let digits = (scaled + 0.5) as u32;
    (digits < 1_000_000 && (f64::from(digits) - scaled).abs() < 0.499_999).then_some((digits, 5 - shift as i32))
}

/// As C's `%.Nf` writes it, for everyday values. Gives up like `quick_digits`.
pub fn quick_fixed(value: f64, decimals: usize) -> Option<NumberText> {
    let scaled = value.abs() * POWERS.get(decimals)?;
    let digits = (scaled + 0.5) as u64;
    (scaled < 1e12 && (digits as f64 - scaled).abs() < 0.499).then_some(())?;
    let (mut text, mut buffer) = (NumberText::default(), itoa::Buffer::new());
    let digits = buffer.format(digits).as_bytes();
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(decimals));
    text.push(if value.is_sign_negative() { b"-" } else { b"" });
    text.push(if whole.is_empty() { b"0" } else { whole });
    text.push(&b".000000000"[..usize::from(decimals > 0) + decimals - fraction.len()]);
    text.push(fraction);
    Some(text)
}

fn exact_digits(value: f64) -> (u32, i32) {
    let mut buffer = [b' '; LONGEST_NUMBER];
    write!(&mut buffer[..], "{value:.5e}").expect("the buffer fits any exponent");
    let number = |bytes: &[u8]| {
        bytes.iter().filter(|byte| byte.is_ascii_digit()).fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'))
    };
    let (mantissa, exponent) = buffer.split_at("1.00000e".len());
    (number(mantissa), number(exponent) as i32 * if exponent[0] == b'-' { -1 } else { 1 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quick_digits_agree_with_exact_ones() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200_000 {
            // Seven digits, so that one value in ten is near a tie.
            let value = f64::from(random.u32(1..10_000_000)) / 10f64.powi(random.i32(0..12));
            if let Some(quick) = quick_digits(value) {
                assert_eq!(quick, exact_digits(value), "{value}");
            }
        }
    }

    #[test]
    fn quick_fixed_agrees_with_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut answered = 0;
        for _ in 0..200_000 {
            let value = (random.i64(-9_999_999_999_999..=9_999_999_999_999) >> random.u32(0..44)) as f64
                / POWERS[random.usize(0..10)];
            let decimals = random.usize(0..12);
            if let Some(quick) = quick_fixed(value, decimals) {
                assert_eq!(&*quick, format!("{value:.decimals$}").as_bytes());
                answered += 1;
            }
        }
        assert!(answered > 100_000);
    }

    #[test]
    fn extremes_are_written_as_in_c() {
        for (value, text) in [(f64::MIN, "-1.79769e+308"), (5e-324, "4.94066e-324"), (-0.0, "-0"), (0.5e-4, "5e-05")] {
            assert_eq!(&*general(value), text.as_bytes());
        }
    }
}
