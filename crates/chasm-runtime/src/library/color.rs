//! Colours: ints of the form `0xRRGGBBAA`, or atoms from raylib's palette.

use chasm_types::AtomSet;
use chasm_types::formula::{Code, Float, Int, Term};

use crate::{Coded, Codes};

pub struct Palette;

/// A colour parameter.
pub type Color = Coded<Palette>;

impl Codes for Palette {
    const SET: &'static AtomSet = &AtomSet {
        noun: "colour",
        members: &[
            ("light_gray", 0xc8c8c8ff),
            ("gray", 0x828282ff),
            ("dark_gray", 0x505050ff),
            ("yellow", 0xfdf900ff),
            ("gold", 0xffcb00ff),
            ("orange", 0xffa100ff),
            ("pink", 0xff6dc2ff),
            ("red", 0xe62937ff),
            ("maroon", 0xbe2137ff),
            ("green", 0x00e430ff),
            ("lime", 0x009e2fff),
            ("dark_green", 0x00752cff),
            ("sky_blue", 0x66bfffff),
            ("blue", 0x0079f1ff),
            ("dark_blue", 0x0052acff),
            ("purple", 0xc87affff),
            ("violet", 0x873cbeff),
            ("dark_purple", 0x701f7eff),
            ("beige", 0xd3b083ff),
            ("brown", 0x7f6a4fff),
            ("dark_brown", 0x4c3f2fff),
            ("white", 0xffffffff),
            ("black", 0x000000ff),
            ("magenta", 0xff00ffff),
            ("ray_white", 0xf5f5f5ff),
            ("blank", 0),
        ],
    };
}

impl Color {
    /// Red, green, blue and alpha.
    pub fn channels(&self) -> [u8; 4] {
        (self.0 as u32).to_be_bytes()
    }
}

/// A formula's colour parameter.
type Packed = Term<Code<Palette>>;

fn channel(color: &Packed, shift: i64) -> Int {
    color.to_int() >> shift & 255
}

crate::builtins! {
    pub(super) static COLORS;

    /// The int for a colour atom such as `:sky_blue`.
    #[role(Identity)]
    fn color(c: Color) -> i64 {
        c.0
    }

    /// An opaque colour. Each channel is kept between 0 and 255.
    formula rgb(r: Int, g: Int, b: Int) -> Int {
        rgba(r, g, b, 255.into())
    }

    /// A colour with an alpha. Each channel is kept between 0 and 255.
    formula rgba(r: Int, g: Int, b: Int, a: Int) -> Int {
        let [r, g, b, a] = [r, g, b, a].map(|channel| channel.clamp(0, 255));
        r << 24 | g << 16 | b << 8 | a
    }

    /// The red channel.
    formula color_r(c: Packed) -> Int {
        channel(&c, 24)
    }

    /// The green channel.
    formula color_g(c: Packed) -> Int {
        channel(&c, 16)
    }

    /// The blue channel.
    formula color_b(c: Packed) -> Int {
        channel(&c, 8)
    }

    /// The alpha channel.
    formula color_a(c: Packed) -> Int {
        channel(&c, 0)
    }

    /// `a` at `t` = 0 and `b` at `t` = 1, mixed channel by channel and rounded down.
    formula color_lerp(a: Packed, b: Packed, t: Float) -> Int as "color_lerp" "color_mix" {
        let t = t.clamp(0.0, 1.0);
        let [r, g, b, a] = [24, 16, 8, 0].map(|shift| {
            let [from, to] = [&a, &b].map(|color| channel(color, shift).to_float());
            (from + (to - from) * t).to_int() << shift
        });
        r | g | b | a
    }
}
