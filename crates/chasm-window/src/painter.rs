//! Paints a canvas with OpenGL.
//!
//! It goes past macroquad's shapes to the miniquad context below, because those would copy every vertex again and
//! hold only 833 quads a call.

mod buffers;
mod gl;
mod lists;
mod pages;
mod pipelines;
mod shaders;
mod software;

use std::cell::RefCell;
use std::rc::Rc;

use chasm_canvas::{Bounds, Canvas, Gpu, Image, Page, Pass, Rgba, Size, screenshot};
use gl::{Context, Framebuffer};
use lists::Lists;
use miniquad::{PassAction, RenderPass};

use crate::window::with_context;

const BLACK: Rgba = [0, 0, 0, 255];

pub struct Painter {
    device: Rc<Device>,
    screen: Target,
    /// A virtual screen with its pixels repeated, on the way to a size that is no multiple of its own.
    enlarged: Target,
    /// The whole window, while there is an overlay to paint on it.
    window: Target,
    pub latest: Option<Picture>,
}

/// A frame that has been painted, and where it goes in the window.
#[derive(Clone, Copy)]
pub struct Picture(Framebuffer, Bounds);

/// What the canvas also reaches, when a script needs pixels in the middle of a frame.
struct Device {
    lists: RefCell<Lists>,
    longest_side: u32,
    /// What went wrong then.
    error: RefCell<Option<String>>,
}

/// A texture to paint on, with its top row first.
#[derive(Default)]
struct Target(Option<(RenderPass, Size)>);

impl Painter {
    pub fn new(context: Context) -> Painter {
        let device = Device { lists: Lists::new(context).into(), longest_side: gl::longest_side(), error: None.into() };
        Painter {
            device: device.into(),
            screen: Target(None),
            enlarged: Target(None),
            window: Target(None),
            latest: None,
        }
    }

    /// `window` is in real pixels.
    pub fn paint(&mut self, canvas: &mut Canvas, window: Size) -> Result<(), String> {
        canvas.finish();
        canvas.use_gpu(&self.device);
        canvas.paint_passes();
        self.device.error.take().map_or(Ok(()), Err)?;
        check_sizes([canvas.draw_list().screen()], self.device.longest_side)?;
        with_context(|context| self.paint_window(context, canvas, window))
    }

    fn paint_window(&mut self, context: Context, canvas: &Canvas, window: Size) -> Result<(), String> {
        let (list, viewport, mut lists) = (canvas.draw_list(), canvas.viewport(window), self.device.lists.borrow_mut());
        let [red, green, blue, _] = list.background().unwrap_or(BLACK);
        self.screen.begin(context, list.screen(), clear([red, green, blue, 255]));
        lists.draw(context, list, list.screen(), true)?;
        let mut painted = (Framebuffer::current(list.screen()), viewport);
        context.end_render_pass();

        let enlarged = screenshot::enlarged_size(list.screen(), viewport);
        if enlarged != list.screen()
            && (f64::from(enlarged.width), f64::from(enlarged.height)) != (viewport.width(), viewport.height())
            && check_sizes([enlarged], self.device.longest_side).is_ok()
        {
            self.enlarged.begin(context, enlarged, PassAction::Nothing);
            painted.0.copy_to(enlarged.bounds());
            painted.0 = Framebuffer::current(enlarged);
            context.end_render_pass();
        }

        if !canvas.overlay().quads().is_empty() {
            self.window.begin(context, window, clear(BLACK));
            painted.0.copy_to(viewport);
            lists.draw(context, canvas.overlay(), window, true)?;
            painted = (Framebuffer::current(window), window.bounds());
            context.end_render_pass();
        }

        self.latest.insert(Picture(painted.0, painted.1)).show(context, window);
        Ok(())
    }
}

impl Picture {
    pub fn show(self, context: Context, window: Size) {
        let Picture(source, area) = self;
        context.begin_default_pass(if area == window.bounds() { PassAction::Nothing } else { clear(BLACK) });
        // A window counts its rows from the bottom.
        let height = f64::from(window.height);
        source.copy_to(Bounds { top: height - area.top, bottom: height - area.bottom, ..area });
        context.end_render_pass();
    }
}

impl Gpu for Device {
    fn paint(&self, pages: &[Page], passes: &[Pass]) {
        let outcome = check_sizes(pages.iter().map(|page| page.image.size), self.longest_side).and_then(|()| {
            let mut lists = self.lists.borrow_mut();
            with_context(|context| {
                lists.pages.update(context, pages);
                passes.iter().try_for_each(|pass| paint_pass(context, &mut lists, pass))
            })
        });
        if let Err(error) = outcome {
            self.error.replace(Some(error));
        }
    }

    fn read(&self, page: usize, image: &mut Image) {
        with_context(|context| self.lists.borrow().pages.read(context, page, image));
    }
}

fn paint_pass(context: Context, lists: &mut Lists, Pass { page, copied_from, list }: &Pass) -> Result<(), String> {
    let source = copied_from.map(|other| {
        lists.pages.begin_pass(context, other, PassAction::Nothing);
        let source = Framebuffer::current(list.screen());
        context.end_render_pass();
        source
    });
    lists.pages.begin_pass(context, *page, list.background().map_or(PassAction::Nothing, clear));
    source.iter().for_each(|source| source.copy_to(list.screen().bounds()));
    let outcome = lists.draw(context, list, list.screen(), false);
    context.end_render_pass();
    outcome
}

impl Target {
    fn begin(&mut self, context: Context, size: Size, action: PassAction) {
        if let Some((pass, _)) = self.0.take_if(|(_, old)| *old != size) {
            context.delete_render_pass(pass);
        }
        let (pass, _) = *self.0.get_or_insert_with(|| {
            let texture = gl::new_texture(context, size);
            (context.new_render_pass(texture, None), size)
        });
        context.begin_pass(Some(pass), action);
    }
}

fn check_sizes(sizes: impl IntoIterator<Item = Size>, longest_side: u32) -> Result<(), String> {
    sizes.into_iter().find(|size| size.width.max(size.height) > longest_side).map_or(
        Ok(()),
        |Size { width, height }| {
            Err(format!(
                "the game needs a texture of {width} x {height}, but this GPU takes no side over {longest_side}"
            ))
        },
    )
}

fn clear(color: Rgba) -> PassAction {
    PassAction::Clear {
        color: Some(color.map(|channel| f32::from(channel) / 255.0).into()),
        depth: None,
        stencil: None,
    }
}

#[test]
fn a_texture_that_the_gpu_cannot_hold_is_an_error() {
    let mut canvas = Canvas::default();
    canvas.add_texture(&chasm_canvas::Image::transparent(Size { width: 8192, height: 1 })).unwrap();
    let sizes = || canvas.textures().iter().map(|page| page.image.size);
    assert_eq!(check_sizes(sizes(), 8192), Ok(()));
    assert!(check_sizes(sizes(), 4096).unwrap_err().contains("8192 x 2"));
}
