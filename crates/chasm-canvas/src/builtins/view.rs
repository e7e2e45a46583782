use chasm_runtime::{Coded, Codes, Stop};
use chasm_types::AtomSet;

use crate::canvas::VirtualScreen;
use crate::{Bounds, Camera, Canvas, Size};

struct Scalings;

impl Codes for Scalings {
    const SET: &'static AtomSet = &AtomSet { noun: "screen scaling", members: &[("whole", 0), ("fill", 1)] };
}

chasm_runtime::builtins! {
    pub static VIEW;

    /// Draws through a camera until `camera2d_end` or the end of the frame. The world's point `target` appears at
    /// `offset` on the screen, and the world is turned clockwise by `angle` degrees and zoomed about it.
    fn camera2d_begin(canvas: &mut Canvas, offset_x: f64, offset_y: f64, target_x: f64, target_y: f64, angle: f64, zoom: f64) {
        canvas.draw_list.set_camera(Camera::new([offset_x, offset_y], [target_x, target_y], angle, zoom));
    }

    /// Goes back to drawing in the screen's pixels.
    fn camera2d_end(canvas: &mut Canvas) {
        canvas.draw_list.set_camera(Camera::default());
    }

    /// The x, y, width and height of the smallest rectangle of the world that holds all that can be drawn on now.
    fn camera2d_view(canvas: &mut Canvas) -> (f64, f64, f64, f64) {
        let view = canvas.draw_list.view();
        (view.left, view.top, view.width(), view.height())
    }

    /// The x on the screen at which that camera shows a point of the world.
    fn world_to_screen_x(x: f64, y: f64, offset_x: f64, offset_y: f64, target_x: f64, target_y: f64, angle: f64, zoom: f64) -> f64 {
        Camera::new([offset_x, offset_y], [target_x, target_y], angle, zoom).to_screen([x, y])[0]
    }

    /// The y on the screen at which that camera shows a point of the world.
    fn world_to_screen_y(x: f64, y: f64, offset_x: f64, offset_y: f64, target_x: f64, target_y: f64, angle: f64, zoom: f64) -> f64 {
        Camera::new([offset_x, offset_y], [target_x, target_y], angle, zoom).to_screen([x, y])[1]
    }

    /// The x in the world that that camera shows at a point of the screen, such as the mouse.
    fn screen_to_world_x(x: f64, y: f64, offset_x: f64, offset_y: f64, target_x: f64, target_y: f64, angle: f64, zoom: f64) -> f64 {
        Camera::new([offset_x, offset_y], [target_x, target_y], angle, zoom).to_world([x, y])[0]
    }

    /// The y in the world that that camera shows at a point of the screen, such as the mouse.
    fn screen_to_world_y(x: f64, y: f64, offset_x: f64, offset_y: f64, target_x: f64, target_y: f64, angle: f64, zoom: f64) -> f64 {
        Camera::new([offset_x, offset_y], [target_x, target_y], angle, zoom).to_world([x, y])[1]
    }

    /// Keeps drawing inside a rectangle of the screen, whatever the camera, until `clip_end` or the end of the frame.
    fn clip_begin(canvas: &mut Canvas, x: f64, y: f64, w: f64, h: f64) {
        canvas.draw_list.set_clip(Some(Bounds::new(x, y, w, h).scaled(canvas.draw_list.density())));
    }

    /// Goes back to drawing on the whole screen.
    fn clip_end(canvas: &mut Canvas) {
        canvas.draw_list.set_clip(None);
    }

    /// Gives the game a screen of its own size, which the window shows between black bars: enlarged by a `:whole` number,
    /// or as far as will `:fill` it. `screen_w`, `screen_h` and the mouse then count its pixels. 0 by 0 goes back to the window's.
    fn set_virtual_size(canvas: &mut Canvas, w: f64, h: f64, scaling: Coded<Scalings> = 0) -> Result<(), Stop> {
        let (most, sides) = (Size::MAX_SIDE, [w.round(), h.round()]);
        let is_off = sides == [0.0; 2];
        if !is_off && !sides.iter().all(|side| (1.0..=most.into()).contains(side)) {
            return Err(Stop::fault(format!("a virtual screen cannot be {w} x {h}: each side is 1 to {most} pixels")));
        }
        let size = Size { width: sides[0] as u32, height: sides[1] as u32 };
        canvas.set_virtual_screen((!is_off).then_some(VirtualScreen { size, fills: scaling.0 != 0 }));
        Ok(())
    }
}
