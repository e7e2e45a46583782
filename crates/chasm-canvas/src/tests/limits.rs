use allocation_counter::measure;
use chasm_runtime::Stop;

use super::{GLASS, canvas, pixels};
use crate::{Bounds, Canvas, MAX_QUADS};

fn draw_everything(canvas: &mut Canvas, [a, b, c, d, e, f]: [f64; 6], count: i64) -> Result<(), Stop> {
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
    canvas.measure_text(b"Ag\n\xff", c);
    canvas.draw_text(b"Ag\n\xff", a, b, c, GLASS)
}

#[test]
fn absurd_numbers_draw_only_finite_quads() {
    let numbers = [f64::NAN, f64::INFINITY, f64::MAX, 1e19, 3e9, 32769.0, 9.5, 3.0, 1e-320, 0.0];
    let mut canvas = canvas(16, 16);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let arguments = [(); 6].map(|()| random.choice(numbers).unwrap() * random.choice([1.0, 1.0, -1.0]).unwrap());
        let count = random.choice([i64::MIN, -1, 0, 1, 5, i64::MAX]).unwrap();
        canvas.begin_frame();
        draw_everything(&mut canvas, arguments, count).unwrap();
        let mut coordinates = canvas.draw_list.quads().as_flattened().iter().flat_map(|vertex| vertex.position);
        assert!(coordinates.all(|coordinate| coordinate.abs() <= 32768.0), "{arguments:?}");
        pixels(&canvas);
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
    let mut canvas = canvas(100, 100);
    let mut frame = || {
        canvas.begin_frame();
        draw_everything(&mut canvas, [10.0, 20.0, 30.0, 40.0, 0.5, 1e9], 0).unwrap();
    };
    frame();
    assert_eq!(measure(frame).count_total, 0);
}
