use std::path::Path;

use super::{Files, WHITE, canvas, pixels};
use crate::text::Style;
use crate::{Bounds, Camera, Canvas};

fn picture(text: &[u8], size: f64) -> Vec<[u8; 3]> {
    let mut canvas = canvas(500, 500);
    canvas.draw_text(text, 10.0, 20.0, size, WHITE).unwrap();
    pixels(&mut canvas)
}

/// The left, top, right and bottom of what is drawn, from the text's top left.
fn ink(text: &str, size: f64) -> [f64; 4] {
    let inked = picture(text.as_bytes(), size).into_iter().enumerate().filter(|(_, pixel)| pixel[0] > 64);
    inked.fold([f64::MAX, f64::MAX, f64::MIN, f64::MIN], |[left, top, right, bottom], (index, _)| {
        let (x, y) = ((index % 500) as f64 - 10.0, (index / 500) as f64 - 20.0);
        [left.min(x), top.min(y), right.max(x + 1.0), bottom.max(y + 1.0)]
    })
}

fn width(text: &str) -> f64 {
    Canvas::default().measure_text(text.as_bytes(), 20.0)
}

#[test]
fn text_fills_the_box_that_is_measured() {
    for size in [10.0, 20.0, 64.0, 70.0, 300.0] {
        let ([left, top, right, bottom], width) =
            (ink("Éq", size), Canvas::default().measure_text("Éq".as_bytes(), size));
        let slack = 0.0..size / 8.0;
        assert!([left, top, width - right, size - bottom].iter().all(|gap| slack.contains(gap)), "at {size}");
    }
}

#[test]
fn lines_are_two_pixels_apart_and_the_widest_is_measured() {
    assert_eq!(ink("H\r\n\nH", 20.0)[3], ink("H", 20.0)[3] + 44.0);
    assert_eq!(width("a\nwide\r\nb"), width("wide"));
    assert_eq!((width(""), width("\t")), (0.0, width("    ")));
}

#[test]
fn the_font_covers_european_scripts() {
    let missing = picture("\u{10ffff}".as_bytes(), 20.0);
    for letter in ["ß", "ő", "Ω", "ж", "–", "—", "…", "←", "♥"] {
        assert!(picture(letter.as_bytes(), 20.0) != missing, "{letter}");
    }
    assert!(picture(b"a\xffb", 20.0) == picture("a\u{fffd}b".as_bytes(), 20.0));
}

#[test]
fn shapes_and_text_share_a_batch() {
    let mut canvas = canvas(100, 100);
    for _ in 0..3 {
        canvas.draw_list.rectangle(Bounds::new(0.0, 0.0, 5.0, 5.0), WHITE).unwrap();
        canvas.draw_text(b"a b", 10.0, 0.0, 20.0, WHITE).unwrap();
    }
    let batches: Vec<_> = canvas.draw_list.batches().map(|batch| (batch.page, batch.quads)).collect();
    assert_eq!(batches, [(Some(0), 0..9)]);
    assert_eq!(pixels(&mut canvas)[0], [255; 3]);
}

#[test]
fn a_full_atlas_faults_and_recovers_in_the_next_frame() {
    let mut canvas = canvas(500, 500);
    let mut draw = |(letter, size): (char, f64)| canvas.draw_text(letter.to_string().as_bytes(), 0.0, 0.0, size, WHITE);
    let mut glyphs = ('!'..'\u{3000}').flat_map(|letter| [(letter, 256.0), (letter, 192.0)]);
    assert!(format!("{:?}", glyphs.try_for_each(&mut draw)).contains("128 MB"));

    canvas.begin_frame();
    canvas.draw_text(b"Again", 10.0, 20.0, 200.0, WHITE).unwrap();
    assert!(pixels(&mut canvas) == picture(b"Again", 200.0));
    assert!(canvas.textures()[1..].iter().all(|page| page.image.pixels.is_empty()));
}

#[test]
fn a_loaded_font_has_its_own_letters_borrows_the_rest_and_reloads() {
    let (mut canvas, path) = (canvas(500, 500), Path::new("font.ttf"));
    let files = Files::of(&mut canvas);
    files.write(path, dejavu::serif::regular().to_vec());
    let [font, again] = [(); 2].map(|()| canvas.fonts.load(&canvas.assets, path.to_owned(), None).unwrap());
    assert_eq!((font, again), (7_591_667_972_828_646, font), "saves hold the number");
    let is_like_default = |canvas: &mut Canvas, text: &str| {
        canvas.begin_frame();
        canvas
            .draw_styled_text(font, text.as_bytes(), [10.0, 20.0], Style { size: 20.0, spacing: 0.0 }, WHITE)
            .unwrap();
        pixels(canvas) == picture(text.as_bytes(), 20.0)
    };
    assert!(!is_like_default(&mut canvas, "T") && is_like_default(&mut canvas, "א"));

    files.write(path, dejavu::sans::regular().to_vec());
    assert_eq!(canvas.reload(path), Ok(true));
    files.write(path, b"not a font".to_vec());
    assert!(canvas.reload(path).unwrap_err().contains("font.ttf"));
    assert!(is_like_default(&mut canvas, "T"));
}

#[test]
fn zoomed_text_is_as_wide_as_it_measures() {
    let mut canvas = canvas(500, 100);
    canvas.draw_list.camera = Camera::new([0.0; 2], [0.0; 2], 0.0, 5.0);
    canvas.draw_text(b"llllllllllllllllllll", 0.0, 0.0, 11.0, WHITE).unwrap();
    let right = canvas.draw_list.quads().last().unwrap()[2].position[0];
    assert!((canvas.measure_text(b"llllllllllllllllllll", 11.0) * 5.0 - f64::from(right)).abs() < 6.0);
}
