//! The blend modes of Aseprite's layers. The first sixteen are those of the W3C's "Compositing and Blending".

use crate::Rgba;

type Color = [f32; 3];

/// Neither they nor the result are premultiplied.
pub fn blended(mode: u16, under: Rgba, over: Rgba) -> Rgba {
    if over[3] == 0 {
        return under;
    }
    if under[3] == 0 || (mode == 0 && over[3] == 255) {
        return over;
    }
    let [(under, under_alpha), (over, over_alpha)] = [under, over].map(|color| {
        let [red, green, blue, alpha] = color.map(|channel| f32::from(channel) / 255.0);
        ([red, green, blue], alpha)
    });
    let mixed = match mode {
        12 => with_luminosity(with_saturation(over, saturation(under)), luminosity(under)),
        13 => with_luminosity(with_saturation(under, saturation(over)), luminosity(under)),
        14 => with_luminosity(over, luminosity(under)),
        15 => with_luminosity(under, luminosity(over)),
        _ => std::array::from_fn(|i| channel(mode, under[i], over[i]).clamp(0.0, 1.0)),
    };
    let alpha = over_alpha + under_alpha * (1.0 - over_alpha);
    // Over a translucent colour, Aseprite leans further towards the mixed one than the W3C does.
    let share = under_alpha + (1.0 - under_alpha) * under_alpha * over_alpha;
    let shown = |i: usize| under[i] + (over[i] + (mixed[i] - over[i]) * share - under[i]) * over_alpha / alpha;
    [shown(0), shown(1), shown(2), alpha].map(|channel| (channel * 255.0 + 0.5) as u8)
}

fn channel(mode: u16, under: f32, over: f32) -> f32 {
    match mode {
        1 => under * over,
        2 => under + over - under * over,
        3 => channel(8, over, under),
        4 => under.min(over),
        5 => under.max(over),
        6 | 18 if under == 0.0 => 0.0,
        6 => under / (1.0 - over),
        7 if under == 1.0 => 1.0,
        7 => 1.0 - (1.0 - under) / over,
        8 if over <= 0.5 => channel(1, under, 2.0 * over),
        8 => channel(2, under, 2.0 * over - 1.0),
        9 if over <= 0.5 => under - (1.0 - 2.0 * over) * under * (1.0 - under),
        9 => {
            let lifted = if under <= 0.25 { ((16.0 * under - 12.0) * under + 4.0) * under } else { under.sqrt() };
            under + (2.0 * over - 1.0) * (lifted - under)
        }
        10 => (under - over).abs(),
        11 => under + over - 2.0 * under * over,
        16 => under + over,
        17 => under - over,
        18 => under / over,
        _ => over,
    }
}

fn luminosity([red, green, blue]: Color) -> f32 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

fn extremes([red, green, blue]: Color) -> (f32, f32) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

fn saturation(color: Color) -> f32 {
    let (least, most) = extremes(color);
    most - least
}

fn with_saturation(color: Color, wanted: f32) -> Color {
    let (least, most) = extremes(color);
    color.map(|channel| if most > least { (channel - least) * wanted / (most - least) } else { 0.0 })
}

fn with_luminosity(color: Color, wanted: f32) -> Color {
    let color = color.map(|channel| channel + wanted - luminosity(color));
    let (least, most) = extremes(color);
    let scale = match () {
        _ if least < 0.0 => wanted / (wanted - least),
        _ if most > 1.0 => (1.0 - wanted) / (most - wanted),
        _ => 1.0,
    };
    color.map(|channel| wanted + (channel - wanted) * scale)
}
