//! The ways in which what is drawn can combine with what is there.

use crate::Rgba;
use crate::image::{blend, multiplied};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Blend {
    #[default]
    Alpha,
    Add,
    Multiply,
    Screen,
    Subtract,
    Replace,
}

impl Blend {
    pub const ALL: [Blend; 6] =
        [Blend::Alpha, Blend::Add, Blend::Multiply, Blend::Screen, Blend::Subtract, Blend::Replace];

    /// Both are premultiplied. Each formula is one that a GPU's blending has.
    #[inline]
    pub fn apply(self, under: Rgba, over: Rgba) -> Rgba {
        let each = |channel: fn(u8, u8, u8) -> u8| std::array::from_fn(|i| channel(under[i], over[i], over[3]));
        let keeping_alpha = |[red, green, blue, _]: Rgba| [red, green, blue, under[3]];
        match self {
            Blend::Alpha => blend(under, over),
            Blend::Add => each(|under, over, _| under.saturating_add(over)),
            Blend::Multiply => each(|under, over, alpha| multiplied(under, over.saturating_add(255 - alpha))),
            Blend::Screen => each(|under, over, _| over + multiplied(under, 255 - over)),
            Blend::Subtract => keeping_alpha(each(|under, over, _| under.saturating_sub(over))),
            Blend::Replace => over,
        }
    }
}
