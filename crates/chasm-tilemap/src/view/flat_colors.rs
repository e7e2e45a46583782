//! The colours of tiles that have no tileset.

use crate::Rgba;

/// Tiles 1 to 8 suggest stone, grass, water, earth, sand, lava, crystal and ice.
const COLORS: [u32; 16] = [
    0x7d8597, 0x5aa85a, 0x3f7fd0, 0x96653f, 0xe6c86e, 0xd9534a, 0x9a68c8, 0x8fd8e0, 0xeb9040, 0x2f7058, 0xe58cb4,
    0x46507f, 0xb3cf58, 0x853c50, 0x38b0a0, 0xe4e0d4,
];

/// Each further sixteen tiles repeat the colours in another shade, in 256ths.
const SHADES: [u32; 5] = [256, 176, 216, 140, 108];

#[inline]
pub(super) fn flat_color(id: u32) -> Rgba {
    let number = id.wrapping_sub(1) as usize;
    let [_, channels @ ..] = COLORS[number % COLORS.len()].to_be_bytes();
    let shade = SHADES[number / COLORS.len() % SHADES.len()];
    let [red, green, blue] = channels.map(|channel| (u32::from(channel) * shade / 256) as u8);
    [red, green, blue, 255]
}
