//! Tests that span several modules, most of them by looking at the picture.

mod game_loop;
mod keyboard;
mod limits;
mod shapes;
mod text;

use chasm_runtime::Stop;

use crate::{DrawList, Game, Rgba, rasteriser};

const WHITE: Rgba = [255; 4];

/// Comes out as 128 on black, and as 192 where it is painted twice.
const GLASS: Rgba = [255, 255, 255, 128];

fn game(width: i64, height: i64) -> Game {
    let mut game = Game::default();
    game.request_size(width, height).unwrap();
    game
}

pub fn pixels(game: &Game) -> Vec<[u8; 3]> {
    rasteriser::paint(game.draw_list(), game.textures())
}

/// Draws on a screen of the picture's size. `#` is painted once in [`GLASS`], and `.` not at all.
#[track_caller]
fn check(draw: impl FnOnce(&mut DrawList) -> Result<(), Stop>, expected: &str) {
    let expected: Vec<&str> = expected.split_whitespace().collect();
    let mut game = game(expected[0].len() as i64, expected.len() as i64);
    draw(&mut game.draw_list).unwrap();
    let symbol = |pixel: &[u8; 3]| match pixel[0] {
        0 => '.',
        128 => '#',
        _ => '!',
    };
    let rows: Vec<String> =
        pixels(&game).chunks(expected[0].len()).map(|row| row.iter().map(symbol).collect()).collect();
    assert!(rows == expected, "the picture is\n{}", rows.join("\n"));
}
