use std::f64::consts::PI;

use chasm_runtime::Stop;

use super::{GLASS, WHITE, canvas, check, pixels};
use crate::{Bounds, DrawList};

#[test]
fn rectangles_cover_the_pixels_whose_centres_they_hold() {
    check(|list| list.rectangle(Bounds::new(1.0, 1.0, 3.0, 1.0), GLASS), "..... .###. .....");
    check(|list| list.rectangle(Bounds::new(0.5, 0.5, 2.0, 1.0), GLASS), "##... .....");
    check(|list| list.rectangle(Bounds::new(1.5, 0.51, 2.0, 1.0), GLASS), "..... .##..");
    check(|list| list.rectangle(Bounds::new(-1.5, -1.0, 3.0, 9.0), GLASS), "#.... #....");
    check(|list| list.rectangle(Bounds::new(3.0, 0.0, -2.0, 1.0), GLASS), ".....");
}

#[test]
fn rectangle_outlines() {
    check(|list| list.rectangle_outline(Bounds::new(1.0, 0.0, 4.0, 3.0), GLASS), ".####. .#..#. .####. ......");
    check(|list| list.rectangle_outline(Bounds::new(0.0, 0.0, 1.0, 3.0), GLASS), "#. #. #. ..");
}

#[test]
fn rounded_rectangles() {
    let bounds = Bounds::new(0.0, 0.0, 9.0, 4.0);
    check(|list| list.rounded_rectangle(bounds, 1.0, 0, GLASS), ".#######.. #########. #########. .#######..");
    check(|list| list.rounded_rectangle(bounds, 0.0, 8, GLASS), "#########. #########.");
}

#[test]
fn circles_and_ellipses() {
    check(|list| list.ellipse([3.0, 2.0], [2.0, 2.0], GLASS), "..##.. .####. .####. ..##..");
    check(|list| list.ellipse([4.0, 2.0], [4.0, 2.0], GLASS), ".######. ######## ######## .######.");
    check(|list| list.circle_outline([2.0, 2.0], 2.0, GLASS), ".##. #..# #..# .##.");
    check(|list| list.ellipse([1.0, 1.0], [-2.0, -2.0], GLASS), ".. ..");
}

#[test]
fn lines_leave_out_their_last_pixel() {
    check(|list| list.line([1.0, 1.0], [4.0, 1.0], GLASS), "..... .###. .....");
    check(|list| list.line([4.0, 1.0], [1.0, 1.0], GLASS), "..... ..### .....");
    check(|list| list.line([1.0, 0.0], [1.0, 2.0], GLASS), ".#. .#. ...");
    check(|list| list.line([0.0, 0.0], [3.0, 3.0], GLASS), "#... .#.. ..#. ....");
    check(|list| list.line([0.0, 0.0], [6.0, 2.0], GLASS), "##..... ..###.. .....#.");
    check(|list| list.line([1.0, 1.0], [1.0, 1.0], GLASS), "... ... ...");
}

#[test]
fn thick_lines() {
    check(|list| list.thick_line([1.0, 2.0], [4.0, 2.0], 2.0, GLASS), "..... .###. .###. .....");
    check(|list| list.thick_line([-1.0, -1.0], [9.0, 9.0], 2.0, GLASS), "##.. ###. .### ..##");
}

#[test]
fn triangles_may_be_wound_either_way() {
    let [a, b, c] = [[0.0, 0.0], [4.2, 0.0], [0.0, 4.2]];
    check(|list| list.triangle([a, b, c], GLASS), "####. ###.. ##... #....");
    check(|list| list.triangle([a, c, b], GLASS), "####. ###.. ##... #....");
    check(|list| list.outline(&[a, b, c], GLASS), "##### #..#. #.#.. ##... #....");
}

#[test]
fn angles_go_clockwise_from_the_right() {
    check(|list| list.ring([1.0, 1.0], [1.0, 3.0], [0.0, 90.0], 0, GLASS), "..... ..##. .###. .##.. .....");
    check(|list| list.ring([1.0, 1.0], [3.0, 1.0], [90.0, 0.0], 9, GLASS), "..... ..##. .###. .##.. .....");
    check(|list| list.polygon([2.0, 2.0], [1.5; 2], 4, 45.0, GLASS), ".... .##. .##. ....");
    check(|list| list.polygon([2.5, 1.0], [3.0; 2], 0, 90.0, GLASS), "##### .###. ..#.. ..#.. .....");
}

/// On a screen of 200 x 200, the shape paints no pixel twice and about as many as its area.
#[track_caller]
fn check_area(area: f64, draw: impl FnOnce(&mut DrawList) -> Result<(), Stop>) {
    let mut canvas = canvas(200, 200);
    draw(&mut canvas.draw_list).unwrap();
    let pixels = pixels(&mut canvas);
    assert!(pixels.iter().all(|pixel| matches!(pixel[0], 0 | 128)), "a pixel is painted twice");
    let painted = pixels.iter().filter(|pixel| pixel[0] != 0).count() as f64;
    assert!((painted - area).abs() <= area * 0.01, "{painted} pixels for an area of {area}");
}

#[test]
fn translucent_shapes_have_no_seams() {
    for centre in [[100.0, 100.0], [100.5, 100.5], [99.97, 100.3]] {
        let bounds = Bounds::around(centre, [80.0, 50.0]);
        check_area(PI * 6400.0, |list| list.ellipse(centre, [80.0; 2], GLASS));
        check_area(PI * 6400.0, |list| list.polygon(centre, [80.0; 2], i64::MAX, 7.0, GLASS));
        check_area(PI * 4800.0, |list| list.ring(centre, [40.0, 80.0], [13.0, 1000.0], 1000, GLASS));
        check_area(PI * 2500.0 + 6000.0, |list| list.rounded_rectangle(bounds, 1.0, 200, GLASS));
        check_area(40_000.0, |list| list.ellipse(centre, [1e7; 2], GLASS));
    }
}

#[test]
fn far_corners_leave_the_visible_part_as_it_is() {
    check(|list| list.rectangle(Bounds::new(1.0, 1.0, f64::INFINITY, 1e300), GLASS), ".... .### .###");
    check(|list| list.line([-1e9, -1e9], [1e9, 1e9], GLASS), "#.. .#. ..#");
    check(|list| list.line([1e300, 1.0], [-1e300, 1.0], GLASS), "... ### ...");
}

#[test]
fn later_shapes_blend_over_earlier_ones_and_clear_covers_all() {
    let mut canvas = canvas(2, 1);
    canvas.draw_list.rectangle(Bounds::new(0.0, 0.0, 2.0, 1.0), WHITE).unwrap();
    canvas.draw_list.clear([0, 0, 200, 255]);
    canvas.draw_list.rectangle(Bounds::new(1.0, 0.0, 1.0, 1.0), [100, 0, 0, 51]).unwrap();
    assert_eq!(pixels(&mut canvas), [[0, 0, 200], [20, 0, 160]]);
}
