//! How a game's window sits on a page, whose size the game cannot choose.

use chasm_canvas::Size;

/// The longest side that is painted for a dense display. Phones' GPUs take no longer one.
const MAX_REAL_SIDE: f64 = 4096.0;

#[derive(Clone, Copy)]
pub enum Fit {
    /// The window has this size, and is scaled to fit.
    Keep(Size),
    /// The window covers the page, and is scaled down if it would be smaller than this.
    Cover(Size),
    /// The window is the page's real pixels. Where a virtual screen lies in it then follows from its size alone, which
    /// is all that a recording has.
    Real,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    /// As the script sees it.
    pub window: Size,
    /// Real pixels to each of the window's.
    pub density: f64,
    /// CSS pixels to each of the window's.
    pub scale: f64,
}

impl Layout {
    /// `page` is in CSS pixels, and `ratio` is how many of the display's there are to each.
    pub fn new(fit: Fit, page: [f64; 2], ratio: f64) -> Layout {
        let page = page.map(|side| side.max(1.0));
        let fitting = |asked: Size| (page[0] / f64::from(asked.width)).min(page[1] / f64::from(asked.height));
        let covering = |scale: f64| (size(page.map(|side| side / scale)), scale);
        let (window, scale) = match fit {
            Fit::Keep(asked) => (asked, fitting(asked)),
            Fit::Cover(asked) => covering(fitting(asked).min(1.0)),
            Fit::Real => {
                let (window, scale) = covering(ratio.recip().max(page[0].max(page[1]) / MAX_REAL_SIDE));
                return Layout { window, density: 1.0, scale };
            }
        };
        let most = MAX_REAL_SIDE / f64::from(window.width.max(window.height));
        Layout { window, density: (scale * ratio).min(most).max(1.0), scale }
    }

    pub fn real_size(self) -> Size {
        size([self.window.width, self.window.height].map(|side| f64::from(side) * self.density))
    }
}

fn size(sides: [f64; 2]) -> Size {
    let [width, height] = sides.map(|side| (side.round() as u32).clamp(1, Size::MAX_SIDE));
    Size { width, height }
}

#[test]
fn a_window_is_always_whole_on_the_page() {
    let asked = Size { width: 800, height: 600 };
    let cases = [
        (Fit::Keep(asked), [800.0, 600.0], 1.0, ([800, 600], [800, 600], 1.0)),
        (Fit::Keep(asked), [2000.0, 1200.0], 1.0, ([800, 600], [1600, 1200], 2.0)),
        (Fit::Keep(asked), [400.0, 900.0], 3.0, ([800, 600], [1200, 900], 0.5)),
        (Fit::Keep(asked), [400.0, 900.0], 1.0, ([800, 600], [800, 600], 0.5)),
        (Fit::Keep(asked), [4000.0, 3000.0], 2.0, ([800, 600], [4096, 3072], 5.0)),
        (Fit::Cover(asked), [1000.0, 700.0], 2.0, ([1000, 700], [2000, 1400], 1.0)),
        (Fit::Cover(asked), [400.0, 900.0], 2.0, ([800, 1800], [800, 1800], 0.5)),
        (Fit::Cover(asked), [0.0, 0.0], 1.0, ([800, 800], [800, 800], 1.0 / 800.0)),
        (Fit::Real, [400.0, 900.0], 2.0, ([800, 1800], [800, 1800], 0.5)),
        (Fit::Real, [8192.0, 100.0], 2.0, ([4096, 50], [4096, 50], 2.0)),
    ];
    for (fit, page, ratio, expected) in cases {
        let layout = Layout::new(fit, page, ratio);
        let [window, real] = [layout.window, layout.real_size()].map(|size| [size.width, size.height]);
        assert_eq!((window, real, layout.scale), expected);
    }
}
