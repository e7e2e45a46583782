//! Tests that span several modules, most of them by looking at the picture.

mod limits;
mod shapes;
mod text;

use chasm_runtime::Stop;

use crate::{Canvas, DrawList, Rgba, rasteriser};

const WHITE: Rgba = [255; 4];

/// Comes out as 128 on black, and as 192 where it is painted twice.
const GLASS: Rgba = [255, 255, 255, 128];

fn canvas(width: u32, height: u32) -> Canvas {
    let mut canvas = Canvas::default();
    canvas.resize(crate::Size { width, height });
    canvas
}

pub fn pixels(canvas: &Canvas) -> Vec<[u8; 3]> {
    rasteriser::paint(canvas.draw_list(), canvas.textures())
}

/// Draws on a screen of the picture's size. `#` is painted once in [`GLASS`], and `.` not at all.
#[track_caller]
fn check(draw: impl FnOnce(&mut DrawList) -> Result<(), Stop>, expected: &str) {
    let expected: Vec<&str> = expected.split_whitespace().collect();
    let mut canvas = canvas(expected[0].len() as u32, expected.len() as u32);
    draw(&mut canvas.draw_list).unwrap();
    let symbol = |pixel: &[u8; 3]| match pixel[0] {
        0 => '.',
        128 => '#',
        _ => '!',
    };
    let rows: Vec<String> =
        pixels(&canvas).chunks(expected[0].len()).map(|row| row.iter().map(symbol).collect()).collect();
    assert!(rows == expected, "the picture is\n{}", rows.join("\n"));
}
