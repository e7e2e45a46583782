use super::canvas;
use crate::canvas::VirtualScreen;
use crate::{Bounds, Camera, MAX_QUADS, Size, screenshot};

#[test]
fn the_view_is_the_screen_in_the_world() {
    let mut list = canvas(80, 60).draw_list;
    let mut view = |angle, zoom| {
        list.camera = Camera::new([40.0, 30.0], [100.0, 200.0], angle, zoom);
        list.view()
    };
    assert_eq!(view(0.0, 2.0), Bounds::new(80.0, 185.0, 40.0, 30.0));
    assert_eq!(view(90.0, 1.0), Bounds::new(70.0, 160.0, 60.0, 80.0));
    assert!(!view(0.0, 0.0).has_area() && !view(f64::NAN, 1.0).has_area());
}

#[test]
fn points_map_between_the_window_and_a_virtual_screen() {
    let mut canvas = canvas(800, 600);
    canvas.set_virtual_screen(Some(VirtualScreen { size: Size { width: 320, height: 180 }, fills: false }));
    assert_eq!(canvas.window_to_screen([100.0, 121.0]), [10.0, 0.5]);
    assert_eq!(canvas.screen_to_window([320.0, 180.0]), [720.0, 480.0]);
    canvas.resize(Size { width: 160, height: 100 });
    assert_eq!(canvas.window_to_screen([80.0, 5.0]), [160.0, 0.0]);
}

#[test]
fn an_overlay_ignores_the_camera_the_virtual_screen_and_a_full_frame() {
    let message = "fault: a line that is too long for the window\n  at main.chasm:3";
    let mut plain = canvas(200, 100);
    plain.draw_overlay(message);
    let expected = screenshot::picture(&mut plain);
    let rows_with_ink = |rows: std::ops::Range<usize>| {
        expected.pixels[rows.start * 200..rows.end * 200].iter().any(|pixel| pixel[1] > 200)
    };
    assert!(rows_with_ink(12..28) && rows_with_ink(60..76) && !rows_with_ink(76..100));

    let mut busy = canvas(200, 100);
    busy.set_virtual_screen(Some(VirtualScreen { size: Size { width: 20, height: 20 }, fills: false }));
    busy.draw_list.camera = Camera::new([0.0; 2], [0.0; 2], 0.0, 2.0);
    (0..MAX_QUADS).for_each(|_| busy.draw_list.rectangle(Bounds::new(0.0, 0.0, 0.5, 0.5), [0, 0, 0, 255]).unwrap());
    busy.draw_overlay("An earlier message\n\n\n\n\n.");
    busy.draw_overlay(message);
    assert!(screenshot::picture(&mut busy) == expected);
    busy.begin_frame();
    assert_eq!(busy.draw_calls(), 0);
}
