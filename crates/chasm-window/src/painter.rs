//! Paints a canvas with OpenGL: one upload of a draw list's vertices as they are, and one draw call for each batch.
//!
//! It goes past macroquad's shapes to the miniquad context below, because those would copy every vertex again and
//! hold only 833 quads a call.

mod buffers;
mod gl;
mod pages;
mod pipelines;
mod software;

use chasm_canvas::{Bounds, Canvas, DrawList, Size};
use miniquad::{FilterMode, PassAction, RenderPass};

use buffers::Buffers;
use gl::Context;
use pages::Pages;
use pipelines::{Pipelines, Shading};

pub struct Painter {
    pipelines: Pipelines,
    buffers: Buffers,
    pages: Pages,
    screen: Target,
    /// The whole window, while there is an overlay to paint on it.
    window: Target,
    is_software: bool,
    longest_side: u32,
}

/// A texture to paint on, with its top row first.
#[derive(Default)]
struct Target(Option<(RenderPass, Size)>);

impl Painter {
    pub fn new(context: Context) -> Painter {
        Painter {
            pipelines: Pipelines::default(),
            buffers: Buffers::new(context),
            pages: Pages::new(context),
            screen: Target::default(),
            window: Target::default(),
            is_software: gl::is_llvmpipe(),
            longest_side: gl::longest_side(),
        }
    }

    pub fn paint(&mut self, context: Context, canvas: &Canvas, window: Size) -> Result<(), String> {
        check_sizes(canvas, self.longest_side)?;
        self.pages.update(context, canvas.textures());
        let (draw_list, viewport) = (canvas.draw_list(), canvas.viewport(window));
        self.screen.begin(context, canvas.size(), clear(draw_list.background()));
        self.draw(context, draw_list, canvas.size());
        let mut painted = (gl::Framebuffer::current(canvas.size()), viewport);
        context.end_render_pass();

        if !canvas.overlay().quads().is_empty() {
            self.window.begin(context, window, clear([0; 3]));
            painted.0.copy_to(viewport);
            self.draw(context, canvas.overlay(), window);
            painted = (gl::Framebuffer::current(window), window.bounds());
            context.end_render_pass();
        }

        let (source, area) = painted;
        context.begin_default_pass(if area == window.bounds() { PassAction::Nothing } else { clear([0; 3]) });
        // A window counts its rows from the bottom.
        let height = f64::from(window.height);
        source.copy_to(Bounds { top: height - area.top, bottom: height - area.bottom, ..area });
        context.end_render_pass();
        Ok(())
    }

    fn draw(&mut self, context: Context, draw_list: &DrawList, target: Size) {
        self.buffers.upload(context, draw_list);
        for batch in draw_list.batches() {
            let (shading, filter) = match batch.smooth {
                [] => (Shading::Tinted, FilterMode::Nearest),
                _ => (Shading::Mixed, FilterMode::Linear),
            };
            let page = self.pages.get(context, batch.page, filter);
            let (mut rest, mut applied) = (batch.quads, None);
            while !rest.is_empty() {
                let (count, shading) = match shading {
                    Shading::Tinted if self.is_software => software::first_piece(&draw_list.quads()[rest.clone()]),
                    _ => (rest.len(), shading),
                };
                if applied.replace(shading) != Some(shading) {
                    self.pipelines.apply(context, shading, target, page.size);
                    let [x, y, width, height] =
                        [batch.clip.left, batch.clip.top, batch.clip.width(), batch.clip.height()];
                    context.apply_scissor_rect(x as i32, y as i32, width as i32, height as i32);
                    self.buffers.bind(context, page.id);
                }
                buffers::draw(context, rest.start, count);
                rest.start += count;
            }
        }
    }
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

fn check_sizes(canvas: &Canvas, longest_side: u32) -> Result<(), String> {
    let mut sizes = canvas.textures().iter().map(|page| page.image.size).chain([canvas.size()]);
    sizes.find(|size| size.width.max(size.height) > longest_side).map_or(Ok(()), |Size { width, height }| {
        Err(format!("the game needs a texture of {width} x {height}, but this GPU takes no side over {longest_side}"))
    })
}

fn clear(color: [u8; 3]) -> PassAction {
    let [red, green, blue] = color.map(|channel| f32::from(channel) / 255.0);
    PassAction::Clear { color: Some((red, green, blue, 1.0)), depth: None, stencil: None }
}

#[test]
fn a_texture_that_the_gpu_cannot_hold_is_an_error() {
    let mut canvas = Canvas::default();
    canvas.add_texture(&chasm_canvas::Image::transparent(Size { width: 8192, height: 1 })).unwrap();
    assert_eq!(check_sizes(&canvas, 8192), Ok(()));
    assert!(check_sizes(&canvas, 4096).unwrap_err().contains("8192 x 2"));
}
