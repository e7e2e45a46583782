use allocation_counter::measure;

use super::{WHITE, canvas, filled, pixels};
use crate::canvas::VirtualScreen;
use crate::{Bounds, Canvas, Flips, Rgba, Size, screenshot};

const SIZE: Size = Size { width: 4, height: 1 };

fn dot(canvas: &mut Canvas, x: f64, color: Rgba) {
    canvas.draw_list.rectangle(Bounds::new(x, 0.0, 1.0, 1.0), color).unwrap();
}

fn show(canvas: &mut Canvas, texture: i64) {
    let picture = canvas.picture(texture).unwrap();
    canvas.draw_list.tile(&picture, SIZE.bounds(), SIZE.bounds(), Flips::default(), WHITE).unwrap();
}

#[test]
fn a_headless_game_drops_the_passes_that_nothing_sees_and_allocates_nothing() {
    let mut canvas = canvas(4, 1);
    let scratch = canvas.add_canvas(SIZE).unwrap();
    let frame = |canvas: &mut Canvas| {
        canvas.begin_frame();
        for x in [0.0, 1.0, 2.0] {
            canvas.begin_canvas(scratch).unwrap();
            canvas.draw_list.clear([0; 4]);
            dot(canvas, x, WHITE);
            canvas.end_canvas().unwrap();
            canvas.draw_list.set_depth(-x);
            show(canvas, scratch);
        }
        canvas.finish();
    };
    (0..20).for_each(|_| frame(&mut canvas));
    let revisions = |canvas: &Canvas| Vec::from_iter(canvas.textures().iter().map(|page| page.revision));
    let before = revisions(&canvas);
    assert_eq!(measure(|| (0..500).for_each(|_| frame(&mut canvas))).count_total, 0);
    assert_eq!(revisions(&canvas), before);
    assert_eq!(pixels(&mut canvas), [[255; 3], [255; 3], [255; 3], [0; 3]]);
}

/// The model paints each call at once.
#[test]
fn waiting_passes_give_what_painting_at_once_does() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut canvas = canvas(4, 1);
    let texture = canvas.add_texture(&filled(4, 1, [0; 4])).unwrap();
    let mut handles = [texture, 0, 0, 0];
    handles[1..].fill_with(|| canvas.add_canvas(SIZE).unwrap());
    // The texture, the canvases, and the screen.
    let mut model = [[[0u8; 4]; 4]; 5];
    for _ in 0..20_000 {
        let (target, source, x, color) =
            (random.usize(1..5), random.usize(..4), random.usize(..4), [random.u8(1..), 0, 0, 255]);
        let begin =
            |canvas: &mut Canvas| handles.get(target).into_iter().for_each(|&one| canvas.begin_canvas(one).unwrap());
        match random.u8(..40) {
            0..8 => {
                begin(&mut canvas);
                dot(&mut canvas, x as f64, color);
                model[target][x] = color;
            }
            8..20 => {
                begin(&mut canvas);
                show(&mut canvas, handles[source]);
                model[target] =
                    std::array::from_fn(|x| model[if model[source][x][3] > 0 { source } else { target }][x]);
            }
            20..28 => {
                begin(&mut canvas);
                canvas.draw_list.clear([0; 4]);
                model[target] = [[0; 4]; 4];
            }
            28..31 => {
                canvas
                    .update_texture(handles[source], [x, 0], Size { width: 1, height: 1 }, [color].into_iter())
                    .unwrap();
                model[source][x] = color;
            }
            31 => {
                canvas.unload_texture(handles[source]);
                let made =
                    if source == 0 { canvas.add_texture(&filled(4, 1, [0; 4])) } else { canvas.add_canvas(SIZE) };
                (handles[source], model[source]) = (made.unwrap(), [[0; 4]; 4]);
            }
            32..38 => {
                canvas.begin_frame();
                model[4] = [[0; 4]; 4];
            }
            38 => assert_eq!(canvas.texture_color(handles[source], [x as i64, 0]), model[source][x]),
            _ => assert_eq!(pixels(&mut canvas), model[4].map(|[red, ..]| [red, 0, 0])),
        }
        canvas.end_canvas().unwrap();
    }
}

#[test]
fn canvases_nest_sixteen_deep_and_end_with_the_frame() {
    let mut canvas = canvas(4, 1);
    let handles = [(); 17].map(|()| canvas.add_canvas(SIZE).unwrap());
    handles[..16].iter().for_each(|&handle| canvas.begin_canvas(handle).unwrap());
    dot(&mut canvas, 0.0, WHITE);
    for (handle, cause) in [(handles[16], "16 are begun"), (handles[0], "begun already"), (0, "not the handle")] {
        assert!(format!("{:?}", canvas.begin_canvas(handle)).contains(cause));
    }
    canvas.begin_frame();
    assert_eq!((canvas.texture_color(handles[15], [0, 0]), pixels(&mut canvas)[0]), (WHITE, [0; 3]));
}

#[test]
fn a_dense_display_gets_more_pixels_for_the_same_coordinates() {
    let mut canvas = canvas(2, 1);
    canvas.set_density(2.0);
    canvas.begin_frame();
    canvas.draw_list.rectangle(Bounds::new(0.5, 0.0, 1.0, 0.5), WHITE).unwrap();
    assert_eq!(pixels(&mut canvas).iter().map(|pixel| pixel[0] / 255).collect::<Vec<_>>(), [0, 1, 1, 0, 0, 0, 0, 0]);
    assert_eq!(
        (canvas.size().width, canvas.draw_list.view().right, canvas.window_to_screen([1.0; 2])),
        (2, 2.0, [1.0; 2])
    );
}

#[test]
fn a_screen_that_fills_the_window_blends_only_its_seams() {
    let mut canvas = canvas(7, 4);
    canvas.set_virtual_screen(Some(VirtualScreen { size: Size { width: 2, height: 1 }, fills: true }));
    dot(&mut canvas, 1.0, WHITE);
    let row = Vec::from_iter(screenshot::picture(&mut canvas).pixels[..7].iter().map(|pixel| pixel[0]));
    assert_eq!(row, [0, 0, 0, 128, 255, 255, 255]);
}
