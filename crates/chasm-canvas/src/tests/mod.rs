//! Tests that span several modules, most of them by looking at the picture.

mod canvases;
mod limits;
mod shapes;
mod sprites;
mod text;
mod textures;
mod view;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use chasm_runtime::{Assets, Stop};

use crate::{Canvas, DrawList, Image, Rgba, Size, screenshot};

const WHITE: Rgba = [255; 4];

/// Comes out as 128 on black, and as 192 where it is painted twice.
const GLASS: Rgba = [255, 255, 255, 128];

fn canvas(width: u32, height: u32) -> Canvas {
    let mut canvas = Canvas::default();
    canvas.resize(Size { width, height });
    canvas
}

fn filled(width: u32, height: u32, color: Rgba) -> Image {
    let size = Size { width, height };
    Image { size, pixels: vec![color; size.area()] }
}

/// A canvas's assets, in memory.
#[derive(Clone, Default)]
struct Files(Rc<RefCell<BTreeMap<PathBuf, Vec<u8>>>>);

impl Files {
    fn of(canvas: &mut Canvas) -> Files {
        let files = Files::default();
        let Files(shared) = files.clone();
        canvas.assets =
            Assets::from_source("", move |path| Ok(shared.borrow().get(path).ok_or(ErrorKind::NotFound)?.clone()));
        files
    }

    fn write(&self, path: &Path, bytes: Vec<u8>) {
        self.0.borrow_mut().insert(path.to_owned(), bytes);
    }
}

pub fn pixels(canvas: &mut Canvas) -> Vec<[u8; 3]> {
    screenshot::screen(canvas).pixels.into_iter().map(|[red, green, blue, _]| [red, green, blue]).collect()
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
        pixels(&mut canvas).chunks(expected[0].len()).map(|row| row.iter().map(symbol).collect()).collect();
    assert!(rows == expected, "the picture is\n{}", rows.join("\n"));
}
