//! Draws diamonds and hexagons at a fractional zoom.
//!
//! Their edges run through their rectangles, so sharing the rectangles' edges is not enough: each pixel must show the
//! texel that is really under its centre. The quad still covers whole pixels, and its source moves to match.

use chasm_canvas::{Bounds, DrawList, Flips, Picture, Rgba};
use chasm_runtime::Stop;

/// In texels: how far inside the source a pixel's centre must be for no host to sample beside it.
const CLEARANCE: f64 = 1.0 / 64.0;

/// Some pixels along one axis of the screen, and the texels that they show.
#[derive(Clone, Copy)]
struct Piece {
    pixels: [f64; 2],
    texels: [f64; 2],
}

#[inline(never)]
pub fn tile(
    draw_list: &mut DrawList,
    picture: &Picture,
    source: Bounds,
    target: Bounds,
    flips: Flips,
    tint: Rgba,
) -> Result<(), Stop> {
    let (snapped, whole) = (target.snapped(), picture.size().bounds());
    let mut sources = [([source.left, source.right], whole.right), ([source.top, source.bottom], whole.bottom)];
    if flips.diagonal {
        sources.reverse();
    }
    let across = pieces([target.left, target.right], [snapped.left, snapped.right], sources[0], flips.x);
    let down = pieces([target.top, target.bottom], [snapped.top, snapped.bottom], sources[1], flips.y);
    let bounds = |[left, right]: [f64; 2], [top, bottom]: [f64; 2]| Bounds { left, top, right, bottom };
    for row in down.iter().flatten() {
        for column in across.iter().flatten() {
            let (u, v) = if flips.diagonal { (row, column) } else { (column, row) };
            draw_list.tile(picture, bounds(u.texels, v.texels), bounds(column.pixels, row.pixels), flips, tint)?;
        }
    }
    Ok(())
}

/// A first or last pixel that would reach outside the texture, or sample too near the next tile, is a piece by itself.
fn pieces(exact: [f64; 2], [first, end]: [f64; 2], source: ([f64; 2], f64), flipped: bool) -> [Option<Piece>; 3] {
    let ([low, high], side) = source;
    let (start, texels) = if flipped { (high, low - high) } else { (low, high - low) };
    let texels_per_pixel = texels / (exact[1] - exact[0]);
    let texel = |pixel: f64| start + (pixel - exact[0]) * texels_per_pixel;
    let alone = |pixel: f64| {
        let centre = texel(pixel + 0.5);
        let is_safe = (low + CLEARANCE..high - CLEARANCE).contains(&centre)
            && [pixel, pixel + 1.0].iter().all(|&edge| (0.0..=side).contains(&texel(edge)));
        let centre = centre.min(high - CLEARANCE).max(low + CLEARANCE);
        (!is_safe).then_some(Piece { pixels: [pixel, pixel + 1.0], texels: [centre - CLEARANCE, centre + CLEARANCE] })
    };
    let head = alone(first).filter(|_| first < end);
    let from = head.map_or(first, |head| head.pixels[1]);
    let tail = alone(end - 1.0).filter(|_| from < end);
    let to = tail.map_or(end, |tail| tail.pixels[0]);
    let texels = if flipped { [to, from] } else { [from, to] }.map(texel);
    [head, (from < to).then_some(Piece { pixels: [from, to], texels }), tail]
}
