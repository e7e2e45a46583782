//! Colours as editors write them.

use chasm_tilemap::Rgba;

/// Reads `#RRGGBB` or `#AARRGGBB`. The `#` may be missing.
pub fn parse_color(text: &str) -> Option<Rgba> {
    let digits = text.strip_prefix('#').unwrap_or(text);
    let [alpha, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    match digits.len() {
        6 => Some([red, green, blue, 255]),
        8 => Some([red, green, blue, alpha]),
        _ => None,
    }
}

/// As Tiled writes it.
pub fn color_text([red, green, blue, alpha]: Rgba) -> String {
    format!("#{alpha:02x}{red:02x}{green:02x}{blue:02x}")
}
