use allocation_counter::measure;
use chasm_runtime::Stop;

use super::{GLASS, canvas, filled, pixels};
use crate::{Bounds, Camera, Canvas, Flips, MAX_QUADS, Picture, Transform};

fn textured_canvas(side: u32) -> (Canvas, i64) {
    let mut canvas = canvas(side, side);
    let texture = canvas.add_texture(&filled(200, 200, GLASS)).unwrap();
    (canvas, texture)
}

fn draw_everything(canvas: &mut Canvas, texture: i64, [a, b, c, d, e, f]: [f64; 6], count: i64) -> Result<(), Stop> {
    let (list, bounds) = (&mut canvas.draw_list, Bounds::new(a, b, c, d));
    list.rectangle(bounds, GLASS)?;
    list.rectangle_outline(bounds, GLASS)?;
    list.rounded_rectangle(bounds, e, count, GLASS)?;
    list.ellipse([a, b], [c, d], GLASS)?;
    list.circle_outline([a, b], c, GLASS)?;
    list.polygon([a, b], [c, c], count, d, GLASS)?;
    list.ring([a, b], [c, d], [e, f], count, GLASS)?;
    list.line([a, b], [c, d], GLASS)?;
    list.thick_line([a, b], [c, d], e, GLASS)?;
    list.triangle([[a, b], [c, d], [e, f]], GLASS)?;
    list.outline(&[[a, b], [c, d], [e, f]], GLASS)?;
    let picture = Picture { smooth: count > 0, ..canvas.picture(texture).unwrap() };
    let (list, whole) = (&mut canvas.draw_list, picture.size().bounds());
    list.tile(&picture, whole, bounds, Flips::default(), GLASS)?;
    for source in [whole, Bounds::new(e, f, d, c)] {
        // A source that spans too many copies of the picture is a fault.
        _ = list.image(&picture, source, bounds, Flips::default(), GLASS);
        _ = list.sprite(&picture, source, &Transform::new([a, b], [0.0; 2], f, [c, d]), GLASS);
    }
    canvas.measure_text(b"Ag\n\xff", c);
    canvas.draw_text(b"Ag\n\xff", a, b, c, GLASS)
}

#[test]
fn absurd_numbers_draw_only_finite_quads() {
    let numbers = [f64::NAN, f64::INFINITY, f64::MAX, 1e19, 3e9, 32769.0, 9.5, 3.0, 1e-320, 0.0];
    let (mut canvas, texture) = textured_canvas(16);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..6000 {
        let mut six = || [(); 6].map(|()| random.choice(numbers).unwrap() * random.choice([1.0, 1.0, -1.0]).unwrap());
        let (arguments, [a, b, c, d, angle, zoom]) = (six(), six());
        let count = random.choice([i64::MIN, -1, 0, 1, 5, i64::MAX]).unwrap();
        canvas.begin_frame();
        match random.u8(..5) {
            0 => canvas.draw_list.camera = Camera::new([a, b], [c, d], angle, zoom),
            1 => canvas.draw_list.camera = Camera::new([0.0; 2], [0.0; 2], angle, zoom),
            2 => canvas.draw_list.set_clip(Some(Bounds::new(a, b, c, d))),
            _ => {}
        }
        draw_everything(&mut canvas, texture, arguments, count).unwrap();
        let mut coordinates = canvas.draw_list.quads().as_flattened().iter().flat_map(|vertex| vertex.position);
        assert!(coordinates.all(|coordinate| coordinate.abs() <= 32768.0), "{arguments:?}");
        pixels(&mut canvas);
    }
}

#[test]
fn a_frame_holds_a_million_quads() {
    let mut canvas = canvas(4, 4);
    let mut draw = |x| canvas.draw_list.rectangle(Bounds::new(x, 0.0, 1.0, 1.0), GLASS);
    (0..MAX_QUADS).try_for_each(|_| draw(0.0)).unwrap();
    assert!(format!("{:?}", draw(0.0)).contains("the limit is 1000000 quads"));
    assert!(draw(4.0).is_ok(), "what is off the screen does not count");
}

#[test]
fn a_new_game_allocates_nothing() {
    assert_eq!(measure(|| drop(Canvas::default())).count_total, 0);
}

#[test]
fn a_warm_frame_allocates_nothing() {
    let (mut canvas, texture) = textured_canvas(100);
    let mut frame = || {
        canvas.begin_frame();
        draw_everything(&mut canvas, texture, [10.0, 20.0, 30.0, 40.0, 0.5, 1e9], 0).unwrap();
    };
    frame();
    assert_eq!(measure(frame).count_total, 0);
}
