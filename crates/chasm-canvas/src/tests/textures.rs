use std::path::Path;

use allocation_counter::measure;
use png::{BitDepth, ColorType};

use super::{Files, WHITE, canvas, filled, pixels};
use crate::decode::decode;
use crate::{Bounds, Canvas, Flips, Image, Rgba, Size, rasteriser};

fn png(size: [u32; 2], color: ColorType, depth: BitDepth, data: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size[0], size[1]);
    encoder.set_color(color);
    encoder.set_depth(depth);
    if color == ColorType::Indexed {
        encoder.set_palette(&[9, 9, 9, 200, 100, 50][..]);
        encoder.set_trns(&[0][..]);
    }
    let mut writer = encoder.write_header().unwrap();
    match data {
        [] => writer.write_chunk(png::chunk::IDAT, &[0x78, 1]).unwrap(),
        _ => writer.write_image_data(data).unwrap(),
    }
    drop(writer);
    bytes
}

fn dots(colors: &[Rgba]) -> Vec<u8> {
    png([colors.len() as u32, 1], ColorType::Rgba, BitDepth::Eight, colors.as_flattened())
}

fn draw(canvas: &mut Canvas, texture: i64, x: f64) {
    let picture = canvas.picture(texture).unwrap();
    let whole = picture.size().bounds();
    canvas.draw_list.image(&picture, whole, whole.moved([x, 0.0]), Flips::default(), WHITE).unwrap();
}

#[test]
fn every_kind_of_png_is_read() {
    let check = |color, depth, data: &[u8], expected: [Rgba; 2]| {
        assert_eq!(decode(&png([2, 1], color, depth, data), None).unwrap().pixels, expected, "{color:?} {depth:?}");
    };
    let (black, orange) = ([0, 0, 0, 255], [200, 100, 50, 255]);
    check(ColorType::Grayscale, BitDepth::One, &[0b0100_0000], [black, WHITE]);
    check(ColorType::Grayscale, BitDepth::Four, &[0x1f], [[17, 17, 17, 255], WHITE]);
    check(ColorType::Grayscale, BitDepth::Sixteen, &[0, 0, 255, 255], [black, WHITE]);
    check(ColorType::GrayscaleAlpha, BitDepth::Eight, &[200, 51, 0, 255], [[40, 40, 40, 51], black]);
    check(ColorType::Indexed, BitDepth::Two, &[0b0001_0000], [[0; 4], orange]);
    check(ColorType::Rgb, BitDepth::Eight, &[0, 0, 0, 200, 100, 50], [black, orange]);
    check(ColorType::Rgba, BitDepth::Sixteen, &[[9, 9, 9, 9, 9, 9, 0, 0], [255; 8]].concat(), [[0; 4], WHITE]);
}

const JPEGS: [(&[u8], Rgba); 4] = [
    (include_bytes!("images/baseline.jpg"), [200, 100, 50, 255]),
    (include_bytes!("images/progressive.jpg"), [200, 100, 50, 255]),
    (include_bytes!("images/cmyk.jpg"), [200, 100, 50, 255]),
    (include_bytes!("images/gray.jpg"), [118, 118, 118, 255]),
];

#[test]
fn every_kind_of_jpeg_is_read() {
    for (bytes, color) in JPEGS {
        let image = decode(bytes, None).unwrap();
        assert_eq!(image.size, Size { width: 19, height: 9 });
        let is_near = |pixel: &Rgba| pixel.iter().zip(color).all(|(channel, wanted)| channel.abs_diff(wanted) <= 2);
        assert!(image.pixels.iter().all(is_near), "{:?} for {color:?}", image.pixels[0]);
    }
}

#[test]
fn damaged_images_never_panic_and_halves_are_refused() {
    let mut random = fastrand::Rng::with_seed(1);
    let whole_png = dots(&[WHITE; 9]);
    for whole in JPEGS.map(|(bytes, _)| bytes).into_iter().chain([&whole_png[..]]) {
        assert!(decode(&whole[..whole.len() / 2], None).is_err());
        for _ in 0..200 {
            let mut bytes = whole.to_vec();
            bytes[random.usize(..whole.len())] = random.u8(..);
            _ = decode(&bytes, None);
        }
    }
}

#[test]
fn a_bomb_is_refused_by_its_header() {
    for size in [[16385, 1], [8193, 8192], [1 << 30, 1 << 30]] {
        let bomb = png(size, ColorType::Grayscale, BitDepth::One, &[]);
        let used = measure(|| assert!(decode(&bomb, None).is_err_and(|error| error.contains("at most"))));
        assert!(used.bytes_max < 1 << 20);
    }
    assert!(decode(&png([16384, 1], ColorType::Grayscale, BitDepth::One, &[0; 2048]), None).is_ok());
}

#[test]
fn a_file_is_loaded_once_for_each_transparent_colour() {
    let (mut canvas, path) = (canvas(4, 1), Path::new("a.png"));
    Files::of(&mut canvas).write(path, dots(&[[255, 0, 255, 255], WHITE]));
    let [plain, keyed] = [None, Some([255, 0, 255])].map(|key| canvas.load_texture(path, key).unwrap());
    assert_eq!([None, Some([255, 0, 255])].map(|key| canvas.load_texture(path, key).unwrap()), [plain, keyed]);
    draw(&mut canvas, plain, 0.0);
    draw(&mut canvas, keyed, 2.0);
    assert_eq!(pixels(&mut canvas), [[255, 0, 255], [255; 3], [0; 3], [255; 3]]);
    assert_eq!(canvas.texture_path(keyed), Some(path));
}

#[test]
fn reloading_keeps_the_handle_and_after_a_failure_the_picture() {
    let (mut canvas, path) = (canvas(2, 1), Path::new("a.png"));
    let files = Files::of(&mut canvas);
    files.write(path, dots(&[WHITE]));
    let texture = canvas.load_texture(path, None).unwrap();
    files.write(path, dots(&[[1, 2, 3, 255]; 2]));
    assert_eq!((canvas.reload(path), canvas.reload(Path::new("b.png"))), (Ok(true), Ok(false)));
    files.write(path, Vec::new());
    assert!(canvas.reload(path).unwrap_err().contains("a.png"));
    canvas.begin_frame();
    draw(&mut canvas, texture, 0.0);
    assert_eq!(pixels(&mut canvas), [[1, 2, 3]; 2]);
}

#[test]
fn a_dozen_textures_with_text_and_shapes_between_take_one_draw_call() {
    let mut canvas = canvas(120, 40);
    for round in 0..12 {
        // Adding them as the frame goes makes the page grow under the earlier quads.
        let texture =
            canvas.add_texture(&filled(100 + round * 40, 500 - round * 30, [round as u8, 9, 9, 255])).unwrap();
        draw(&mut canvas, texture, f64::from(round) * 10.0);
        canvas.draw_text(b"Hi", 0.0, 10.0, 10.0 + f64::from(round) * 9.0, WHITE).unwrap();
        canvas.draw_list.ellipse([50.0, 30.0], [5.0; 2], WHITE).unwrap();
    }
    assert_eq!(canvas.draw_calls(), 1);
    assert!(pixels(&mut canvas)[..120].iter().enumerate().all(|(x, &pixel)| pixel == [x as u8 / 10, 9, 9]));
}

#[test]
fn an_image_too_long_to_share_a_page_has_its_own_until_it_is_unloaded() {
    let mut canvas = canvas(2, 1);
    for (width, height) in [(16384, 2), (1, 16384)] {
        let texture = canvas.add_texture(&filled(width, height, [7, 7, 7, 255])).unwrap();
        draw(&mut canvas, texture, 0.0);
        canvas.draw_list.rectangle(Bounds::new(1.0, 0.0, 1.0, 1.0), WHITE).unwrap();
        canvas.unload_texture(texture);
        assert_eq!(pixels(&mut canvas), [[7; 3], [255; 3]]);
        canvas.begin_frame();
        assert!(matches!(canvas.textures(), [page] if page.image.pixels.is_empty()));
    }
}

#[test]
fn loading_and_unloading_keeps_memory_flat_and_other_textures_intact() {
    let mut canvas = canvas(1, 1);
    let mut random = fastrand::Rng::with_seed(1);
    let mut live = [(0, 0); 20];
    for _ in 0..5000 {
        canvas.begin_frame();
        let (texture, shade) = &mut live[random.usize(..20)];
        if *texture != 0 {
            draw(&mut canvas, *texture, 0.0);
            assert_eq!(pixels(&mut canvas), [[*shade; 3]]);
            canvas.unload_texture(*texture);
        }
        *shade = random.u8(..);
        *texture = canvas.add_texture(&filled(random.u32(1..100), random.u32(1..100), [*shade; 4])).unwrap();
    }
    assert!(canvas.textures().iter().map(|page| page.image.size.area()).sum::<usize>() < 400_000);
}

#[test]
fn a_page_says_which_rows_changed() {
    let mut canvas = canvas(1, 1);
    canvas.add_texture(&filled(272, 10, WHITE)).unwrap();
    let revision = canvas.textures()[0].revision;
    canvas.add_texture(&filled(5, 7, WHITE)).unwrap();
    assert!(canvas.textures()[0].rows_changed_since(revision).eq(std::iter::once(11..18)));
}

#[test]
fn an_offscreen_picture_keeps_its_transparency_through_a_png() {
    let size = Size { width: 10_000, height: 1 };
    let mut canvas = Canvas::offscreen(size, Default::default()).unwrap();
    let texture = canvas.add_texture(&filled(2, 1, [100, 50, 0, 128])).unwrap();
    draw(&mut canvas, texture, 9_997.0);
    draw(&mut canvas, texture, 9_998.0);
    let mut image = Image::transparent(size);
    rasteriser::paint_onto(&mut image, canvas.draw_list(), canvas.textures());
    assert_eq!(image.pixels[9_996..], [[0; 4], [100, 50, 0, 128], [150, 75, 0, 192], [100, 50, 0, 128]]);

    let file = tempfile::NamedTempFile::new().unwrap();
    image.save(file.path()).unwrap();
    assert!(decode(&std::fs::read(file.path()).unwrap(), None).unwrap() == image);
    assert!(Canvas::offscreen(Size { width: 16385, height: 16384 }, Default::default()).is_err());
}

#[test]
fn handles_do_not_depend_on_the_order_of_loading() {
    let handles = |names: [&str; 2]| {
        let mut canvas = canvas(1, 1);
        let files = Files::of(&mut canvas);
        names.map(|name| {
            let [picture, font] = ["png", "ttf"].map(|extension| Path::new(name).with_extension(extension));
            files.write(&picture, dots(&[WHITE]));
            files.write(&font, dejavu::sans_mono::regular().to_vec());
            [canvas.load_texture(&picture, None).unwrap(), canvas.fonts.load(&canvas.assets, font, None).unwrap()]
        })
    };
    let [a, b] = handles(["a", "b"]);
    assert!(handles(["b", "a"]) == [b, a] && a[0] != b[0] && a[1] != b[1]);
}

#[test]
fn each_of_thousands_of_handles_finds_its_own_texture() {
    let mut canvas = canvas(1, 1);
    let handles: Vec<_> =
        (0..3000).map(|index| canvas.add_texture(&filled(1 + index % 50, 1, WHITE)).unwrap()).collect();
    handles.iter().step_by(3).for_each(|&handle| canvas.unload_texture(handle));
    for (index, &handle) in (0..).zip(&handles) {
        assert_eq!(canvas.texture_size(handle).map(|size| size.width), (index % 3 > 0).then_some(1 + index % 50));
    }
}
