//! Noise and hashes. Worlds are made again from them, so their values are the same on every system and in every release.

use std::f64::consts::FRAC_1_SQRT_2;

/// A further octave would change the result by less than a float's last digits.
const MOST_OCTAVES: i64 = 48;
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

crate::builtins! {
    pub static PROCEDURAL;

    /// Smooth gradient noise from 0 to 1, with features about 1 apart. Each seed gives another pattern. Each further
    /// octave, up to 48, adds detail of half the size and half the strength.
    fn noise(x: f64, y: f64, z: f64 = 0, seed: i64 = 0, octaves: i64 = 1) -> f64 {
        let mut salt = mix(seed as u64);
        let (mut sum, mut total, mut scale) = (octave([x, y, z], salt), 1.0, 1.0);
        for _ in 1..octaves.min(MOST_OCTAVES) {
            (salt, scale) = (mix(salt.wrapping_add(GOLDEN_RATIO)), scale * 2.0);
            // Shifted, or every octave would be level at the first one's corners.
            sum += octave([x * scale + 0.37, y * scale + 0.61, z * scale], salt) / scale;
            total += 1.0 / scale;
        }
        (0.5 + sum / total * FRAC_1_SQRT_2).clamp(0.0, 1.0)
    }

    /// A well-mixed int that is never negative, and depends only on the ints and their order.
    fn hash_one(a: i64) -> i64 as "hash" {
        hash(&[a])
    }

    /// A well-mixed int that is never negative, and depends only on the ints and their order.
    fn hash_two(a: i64, b: i64) -> i64 as "hash" {
        hash(&[a, b])
    }

    /// A well-mixed int that is never negative, and depends only on the ints and their order.
    fn hash_three(a: i64, b: i64, c: i64) -> i64 as "hash" {
        hash(&[a, b, c])
    }

    /// A well-mixed int that is never negative, and depends only on the ints and their order.
    fn hash_four(a: i64, b: i64, c: i64, d: i64) -> i64 as "hash" {
        hash(&[a, b, c, d])
    }

    /// A well-mixed int that is never negative, and depends only on the ints and their order.
    fn hash(values: &[i64]) -> i64 {
        let step = |state: u64, &value: &i64| mix(state.wrapping_add(GOLDEN_RATIO) ^ value as u64);
        (values.iter().fold(mix(values.len() as u64), step) >> 1) as i64
    }
}

/// SplitMix64's finaliser. It maps no two values to one, and 0 to 0.
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// A blend of the two nearest planes of whole `z`, so that noise in two dimensions is the plane at 0 and costs only that.
#[inline(always)]
fn octave([x, y, z]: [f64; 3], salt: u64) -> f64 {
    let (left, top) = (x.floor(), y.floor());
    let plane = |salt: u64, height: f64| {
        let corner = |dx: f64, dy: f64| {
            let [along_x, along_y, along_z] = gradient(left + dx, top + dy, salt);
            let level = along_x * (x - left - dx) + along_y * (y - top - dy);
            if height == 0.0 { level } else { level + along_z * height }
        };
        let row = |dy| blend(corner(0.0, dy), corner(1.0, dy), x - left);
        blend(row(0.0), row(1.0), y - top)
    };
    if z == 0.0 {
        return plane(salt, 0.0);
    }
    let plane_at = |level: f64| plane(salt ^ mix((level as i64 as u64).wrapping_mul(GOLDEN_RATIO)), z - level);
    let below = z.floor();
    blend(plane_at(below), plane_at(below + 1.0), z - below)
}

fn blend(a: f64, b: f64, t: f64) -> f64 {
    a + (b - a) * t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
}

/// One of eight unit vectors in the plane and a slope out of it, fixed for each corner of the lattice.
#[inline(always)]
fn gradient(x: f64, y: f64, salt: u64) -> [f64; 3] {
    const SLANT: f64 = FRAC_1_SQRT_2;
    let mut hash =
        (x as i64 as u64).wrapping_mul(GOLDEN_RATIO) ^ (y as i64 as u64).wrapping_mul(0xc2b2_ae3d_27d4_eb4f) ^ salt;
    hash = (hash ^ hash >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
    let (along_x, along_y) = [(1.0, 0.0), (0.0, 1.0), (SLANT, SLANT), (SLANT, -SLANT)][(hash >> 62) as usize];
    let along_z = if hash >> 60 & 1 == 0 { 0.5 } else { -0.5 };
    if hash >> 61 & 1 == 0 { [along_x, along_y, along_z] } else { [-along_x, -along_y, along_z] }
}
