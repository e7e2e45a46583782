//! The drawing functions as a script calls them, judged by their screenshots.

mod support;

use support::{Workspace, repository};

const IMPORTS: &str = r#"import "animation"  import "camera"  import "particles""#;

/// `@t` is a texture of 3 x 2 pixels that shows as `abc def`.
const TEXTURE: &str =
    "@t = texture_from_colors(3, 2, [0x610000ff, 0x620000ff, 0x630000ff, 0x640000ff, 0x650000ff, 0x660000ff])";

/// Each pixel of the second frame as a letter: `.` for no red, `#` for full red, and otherwise red's ASCII character.
#[track_caller]
fn picture(drawing: &str, width: usize, height: usize) -> Vec<String> {
    let source = format!(
        "{IMPORTS}\n{TEXTURE}\ndef on_init() do set_window_size({width}, {height}) end\ndef on_draw() do\n{drawing}\nend"
    );
    let workspace = Workspace::with_main(&source);
    let finished = workspace.chasm(&["run", "main.chasm", "--headless", "--frames", "2", "--screenshot", "out.png"]);
    assert_eq!(finished.code, Some(0), "{}", finished.stderr);
    let bytes = workspace.pixels("out.png").concat();
    let letter = |pixel: &[u8]| match pixel[0] {
        0 => '.',
        255 => '#',
        red => char::from(red),
    };
    bytes.chunks(width * 3).map(|row| row.chunks(3).map(letter).collect()).collect()
}

/// The window has the size of the expected picture, whose rows are separated by spaces.
#[track_caller]
fn check(drawing: &str, expected: &str) {
    let expected: Vec<&str> = expected.split(' ').collect();
    assert_eq!(picture(drawing, expected[0].len(), expected.len()), expected, "{drawing}");
}

#[test]
fn shapes() {
    check("draw_rect(0, 0, 1, 1, :white)\nclear(0x610000ff)", "aa");
    check("draw_rect(1, 0, 2, 1, :white)", ".##. ....");
    check("draw_rect_lines(0, 0, 4, 3, :white)", "####. #..#. ####.");
    check("draw_rect_rounded(0, 0, 6, 4, 1, 0, :white)", ".####. ###### ###### .####.");
    check("draw_circle(3, 2, 2, :white)", "..##.. .####. .####. ..##..");
    check("draw_circle_lines(3, 2, 2, :white)", "..##.. .#..#. .#..#. ..##..");
    check("draw_ellipse(4, 2, 4, 2, :white)", ".######. ######## ######## .######.");
    check("draw_line(1, 0, 4, 0, :white)", ".###. .....");
    check("draw_line_ex(1, 2, 4, 2, 2, :white)", "..... .###. .###. .....");
    check("draw_triangle(0, 0, 3.2, 0, 0, 3.2, :white)", "###. ##.. #...");
    check("draw_triangle_lines(0, 0, 4, 0, 0, 4, :white)", "##### #..#. #.#.. ##... #....");
    check("draw_ring(1, 1, 1, 3, 0, 90, 0, :white)", "..... ..##. .###. .##..");
    check("draw_poly(2, 2, 4, 1.5, 45, :white)", ".... .##. .##. ....");
}

#[test]
fn the_longer_names_of_shapes() {
    check("clear_background(0x610000ff)", "aa");
    check("draw_rectangle(1, 0, 2, 1, :white)", ".##. ....");
    check("draw_rectangle_lines(0, 0, 4, 3, :white)", "####. #..#. ####.");
    check("draw_circle_v(3, 2, 2, :white)", "..##.. .####. .####. ..##..");
}

#[test]
fn textures() {
    check("draw_texture(@t, 1, 0, :white)", ".abc .def ....");
    check("draw_texture(@t, 0, 0, 0x80ffffff)", "112 233");
    check("draw_texture(@t, 0, 0, 0xffffff80)", "112 233");
    check("draw_texture_ex(@t, 0, 0, 0, 2, :white)", "aabbcc aabbcc ddeeff ddeeff");
    check("draw_texture_ex(@t, 2, 0, 90, 1, :white)", "da. eb. fc.");
    check("draw_texture_centered(@t, 2.5, 1, 180, 1, :white)", ".fed .cba");
    check("draw_texture_rect(@t, 1, 0, 2, 2, 1, 0, :white)", ".bc .ef");
    check("draw_texture_rect(@t, 1, 0, -2, 2, 1, 0, :white)", ".cb .fe");
    check("draw_texture_rect(@t, 0, 0, 2, -2, 0, 0, :white)", "de. ab.");
    check("draw_texture_tiled(@t, 1, 1, 2, 1, 1, 0, 4, 2, :white)", ".eeff .eeff");
    check("set_texture_filter(@t, 1)\ndraw_texture_tiled(@t, 1, 0, 1, 2, 0, 0, 2, 4, :white)", "bb cc dd ee");
}

#[test]
fn a_texture_repeats_beyond_its_edges() {
    check("draw_texture_rect(@t, -1, 1, 5, 3, 0, 0, :white)", "fdefd. cabca. fdefd.");
    check("draw_texture_rect(@t, 0, 0, -5, 1, 0, 0, :white)", "bacba.");
    check("draw_texture_rect(@t, 0, 0, 3000000000.0, 2000000000.0, -3000, 0, :white)", "abcab defde abcab");
}

#[test]
fn sprites() {
    check("draw_sprite(@t, 1, 0)", ".abc .def");
    check("draw_sprite(@t, 1, 1, 2, 1, 0, 1)", "... ef.");
    check("draw_sprite(@t, 1, 1, 2, 1, 0, 1, true)", "... fe.");
    check("draw_sprite(@t, 1, 1, 2, 1, 0, 1, 0x80ffffff)", "... 33.");
    check("draw_sprite(@t, 1, 0, 2, 1, 2, 2, 1, 1, 0, 2, :white)", "bbcc bbcc ....");
    check("draw_sprite(@t, 0, 0, 3, 2, 0, 0, 0, 0, 0, 2, 1, true, false, :white)", "ccbbaa ffeedd");
    check("draw_sprite(@t, 0, 0, 3, 2, 2, 0, 0, 0, 90, 1, 1, false, true, :white)", "ad be cf");
    check("draw_sprite(@t, 0, 0, 3, 2, 3, 0, 0, 0, 0, -1, 1, false, false, :white)", "cba. fed.");
}

#[test]
fn a_texture_that_is_unloaded_stays_in_the_frame_that_drew_it() {
    let drawing = "for x in 0..3 do
        t = texture_from_colors(1, 1, [0x610000ff + x * 0x01000000])
        draw_texture(t, x, 0, :white)
        unload_texture(t)
        draw_texture(t, x, 1, :white)
    end";
    check(drawing, "abc ...");
}

#[test]
fn the_camera() {
    check("camera2d_begin(1, 0, 10, 20, 0, 2)\ndraw_texture(@t, 10, 19, :white)", ".ddeeff .ddeeff .......");
    check("camera2d_begin(2, 0, 0, 0, 90, 1)\ndraw_texture(@t, 0, 0, :white)", "da eb fc");
    check("camera2d_begin(2, 0, 0, 0, 90, 1)\ndraw_rect(0, 0, 2, 1, :white)", ".# .# ..");
    check("camera2d_begin(0, 0, 0, 0, 0, 4)\ndraw_rect(0.25, 0, 0.5, 0.25, :white)", ".##. ....");
    check("camera2d_begin(0, 0, 0, 0, 0, 4)\ndraw_rect_lines(0, 0, 1, 0.75, :white)", "#### #..# ####");
    check("camera2d_begin(0, 0, 0, 0, 0, 4)\ndraw_circle_lines(0.5, 0.5, 0.5, :white)", ".##. #..# #..# .##.");
    check("camera2d_begin(0, 0, 0, 0, 0, 2)\ndraw_line_ex(0, 1, 1, 1, 1, :white)", "... ##. ##. ...");
    check("camera2d_begin(5, 5, 0, 0, 0, 3)\ncamera2d_end()\ndraw_rect(0, 0, 1, 1, :white)", "#.");
    check("draw_rect(0, 0, 1, 1, :white)\ncamera2d_begin(5, 5, 0, 0, 0, 3)", "#.");
}

#[test]
fn the_camera_module() {
    check("camera_begin(Camera{ x: 1.0, y: 0.5, zoom: 2.0 })\ndraw_texture(@t, 0, 0, :white)", "aabb aabb");
    check("camera_begin(Camera{ x: 9.0 })\ncamera_end()\ndraw_texture(@t, 0, 0, :white)", "ab de");
    check("camera_begin(camera_shake(Camera{ x: 2.0, y: 1.0 }, 1, 1))\ndraw_texture(@t, 0, 0, :white)", "bc.. ef..");
}

#[test]
fn sprite_sheets() {
    let sheet = "s = Sheet{ texture: @t, frame_w: 1, frame_h: 1 }";
    check(&format!("{sheet}\nfor i in 0..6 do sheet_draw(s, 5 - i, i, 0) end"), "fedcba");
    let wide = "Sheet{ texture: @t, frame_w: 2, frame_h: 1, origin_x: 1.0 }";
    check(&format!("sheet_draw_ex({wide}, 1, 2, 0, 0, -2, 1, 0xffffffff)"), "eedd ....");
    check(&format!("sheet_draw_ex({wide}, 0, 1, 1, 90, 1, 1, 0x80ffffff)"), "1. 1.");
    check("sheet_draw(Sheet{}, 3, 0, 0)", "..");
}

#[test]
fn particles() {
    let half_way = |look| {
        format!("particles_draw([Particle{{ x: 3.0, y: 1.0, age: 1.0, life: 2.0, emitter: Emitter{{ {look} }} }}])")
    };
    check(&half_way("size: 4.0"), "..##.. ..##.. ......");
    check(&half_way("size: 4.0, color: 0x600000ff, end_color: 0x640000ff"), "..bb.. ..bb..");
    check(&half_way("size: 6.0, end_size: 6.0, texture: @t"), "aabbcc ddeeff ddeeff");
}

#[test]
fn clipping() {
    check(
        "clip_begin(1, 0, 1, 2)\ndraw_texture(@t, 0, 0, :white)\nclip_end()\ndraw_rect(3, 0, 1, 1, :white)",
        ".b.# .e..",
    );
    check("draw_texture(@t, 0, 0, :white)\nclip_begin(1, 1, 9, 9)\nclear(:white)", "abc d##");
    check("clip_begin(1, 0, -1, 2)\ndraw_circle(0, 0, 9, :white)", ".. ..");
}

#[test]
fn a_virtual_screen_is_enlarged_by_a_whole_number_between_black_bars() {
    check("set_virtual_size(2, 1)\ndraw_texture(@t, 0, 0, :white)", "..... aabb. aabb. .....");
    check("set_virtual_size(2, 2)\nclear(:white)\ndraw_texture(@t, 1, -1, :white)", ".#d. .##.");
    check("set_virtual_size(4, 2)\ndraw_rect(0, 0, 1, 2, 0xc20000ff)", ".. a. ..");
}

#[test]
fn text_is_as_sharp_through_a_zoom_as_at_that_size() {
    let plain = picture("draw_text(\"H\", 4, 2, 40, :white)", 40, 50);
    assert!(plain.concat().contains("###"));
    assert_eq!(picture("camera2d_begin(0, 0, 0, 0, 0, 4)\ndraw_text(\"H\", 1, 0.5, 10, :white)", 40, 50), plain);
    assert_eq!(picture("camera2d_begin(4, 2, 0, 0, 0, 80)\ndraw_text(\"H\", 0, 0, 0.5, :white)", 40, 50), plain);
}

#[test]
fn spacing_goes_between_letters() {
    let apart = "draw_text(\"a\", 0, 0, 20, :white)\ndraw_text(\"b\", measure_text(\"a\", 20) + 7, 0, 20, :white)";
    assert_eq!(picture("draw_text_ex(0, \"ab\", 0, 0, 20, 7, :white)", 40, 20), picture(apart, 40, 20));
}

#[test]
fn a_bad_asset_is_a_fault_that_names_it() {
    for (call, message) in [
        ("load_texture(\"hero.png\")", "hero.png: "),
        ("load_texture(\"main.chasm\")", "main.chasm: it is not a PNG, JPEG, BMP, GIF or Aseprite image"),
        ("load_texture(\"cut.png\")", "cut.png: the PNG image is cut short"),
        ("load_font(\"title.ttf\")", "title.ttf: "),
        ("load_font(\"cut.png\")", "cut.png: it is not a TrueType or OpenType font"),
        ("texture_from_colors(2, 2, [0])", "2 x 2 pixels need 4 colours, not 1"),
        ("texture_from_colors(-1, -1, [0])", "it is -1 x -1 pixels"),
    ] {
        let workspace = Workspace::with_main(&format!("print({call})"));
        workspace
            .write("cut.png", &std::fs::read(repository().join("tests/drawing/images/two words.png")).unwrap()[..60]);
        let finished = workspace.chasm(&["run", "main.chasm"]);
        assert!(finished.code == Some(1) && finished.stderr.contains(message), "{finished:?}");
    }
}
