use super::{GLASS, WHITE, canvas, filled, pixels};
use crate::{Bounds, Camera, Canvas, Flips, Image, Picture, Size, Transform};

const GREEN_PART: Bounds = Bounds { left: 2.0, top: 2.0, right: 18.0, bottom: 10.0 };

/// Red, with a green part.
fn framed(canvas: &mut Canvas) -> Picture {
    let mut image = filled(20, 12, [255, 0, 0, 255]);
    image.paste(&filled(16, 8, [0, 255, 0, 255]), [2, 2]);
    let texture = canvas.add_texture(&image).unwrap();
    canvas.picture(texture).unwrap()
}

#[test]
fn the_eight_flips_are_the_same_by_every_route() {
    let expected = ["abcd", "badc", "cdab", "dcba", "acbd", "cadb", "bdac", "dbca"];
    for (bits, expected) in expected.into_iter().enumerate() {
        let flips = Flips { x: bits & 1 != 0, y: bits & 2 != 0, diagonal: bits & 4 != 0 };
        for (smooth, shift) in [(false, 0.0), (true, 0.0), (false, 2.0)] {
            let mut canvas = canvas(2, 2);
            let pixels_of_letters = b"abcd".map(|letter| [letter, 0, 0, 255]).to_vec();
            let texture = canvas.add_texture(&Image { size: Size { width: 2, height: 2 }, pixels: pixels_of_letters });
            let picture = Picture { smooth, ..canvas.picture(texture.unwrap()).unwrap() };
            let whole = picture.size().bounds();
            canvas.draw_list.image(&picture, whole.moved([shift; 2]), whole, flips, WHITE).unwrap();
            let letters: String = pixels(&mut canvas).iter().map(|pixel| char::from(pixel[0])).collect();
            assert_eq!(letters, expected, "{flips:?} {smooth} {shift}");
        }
    }
}

#[test]
fn nothing_is_sampled_outside_the_source() {
    let mut canvas = canvas(24, 24);
    let picture = framed(&mut canvas);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        canvas.begin_frame();
        let scale = [(); 2].map(|()| (random.f64() * 12.0 - 3.0).exp2() * random.choice([1.0, -1.0]).unwrap());
        let angle = random.choice([0.0, 0.0, 90.0, 45.0, 0.01, 123.4]).unwrap();
        let corner = [random.choice([0.0, 16.0]).unwrap(), random.choice([0.0, 8.0]).unwrap()];
        let placement = Transform::new([(); 2].map(|()| f64::from(random.u8(80..100)) / 8.0), corner, angle, scale);
        canvas.draw_list.sprite(&Picture { smooth: random.bool(), ..picture }, GREEN_PART, &placement, WHITE).unwrap();
        assert!(pixels(&mut canvas).iter().all(|pixel| matches!(pixel, [0, 0 | 255, 0])), "{placement:?}");
    }
}

#[test]
fn neighbours_have_no_seam_at_any_zoom() {
    let mut canvas = canvas(60, 40);
    let picture = framed(&mut canvas);
    for zoom in [1.9392626, 1.1985223, 0.37, 1.5, 70.0] {
        for step in 0..20 {
            canvas.begin_frame();
            canvas.draw_list.camera = Camera::new([0.0; 2], [f64::from(step) * 0.85, 7.5], 0.0, zoom);
            for index in 0..400 {
                let target = Bounds::new(f64::from(index % 20) * 16.0, f64::from(index / 20) * 8.0, 16.0, 8.0);
                canvas.draw_list.image(&picture, GREEN_PART, target, Flips::default(), GLASS).unwrap();
            }
            assert!(pixels(&mut canvas).iter().all(|&pixel| pixel == [0, 128, 0]), "{zoom} {step}");
        }
    }
}

#[test]
fn long_stretches_without_smoothing_get_their_own_batch() {
    let mut canvas = canvas(20, 20);
    let picture = framed(&mut canvas);
    for (smooth, count) in [(false, 300), (true, 1), (false, 5), (true, 1), (false, 300)] {
        for _ in 0..count {
            canvas.draw_list.sprite(&Picture { smooth, ..picture }, GREEN_PART, &Transform::IDENTITY, WHITE).unwrap();
        }
    }
    let batches: Vec<_> = canvas.draw_list.batches().map(|batch| (batch.quads, batch.limited.len())).collect();
    assert_eq!(batches, [(0..300, 0), (300..307, 2), (307..607, 0)]);
}
