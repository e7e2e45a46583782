//! Paints a canvas with OpenGL: one upload of a draw list's vertices as they are, and one draw call for each batch.
//!
//! It goes past macroquad's shapes to the miniquad context below, because those would copy every vertex again and
//! hold only 833 quads a call.

mod buffers;
mod pages;
mod pipelines;

use chasm_canvas::{Bounds, Canvas, DrawList, Size, Vertex};
use macroquad::miniquad::{FilterMode, PassAction, RenderPass, RenderingBackend, TextureParams};

use buffers::Buffers;
use pages::{GpuTexture, Pages};
use pipelines::{Pipelines, Shading};

type Context<'a> = &'a mut dyn RenderingBackend;

pub struct Painter {
    pipelines: Pipelines,
    buffers: Buffers,
    pages: Pages,
    /// Where a virtual screen is painted before it is enlarged.
    screen: Option<(RenderPass, GpuTexture)>,
}

impl Painter {
    pub fn new(context: Context) -> Painter {
        Painter {
            pipelines: Pipelines::default(),
            buffers: Buffers::new(context),
            pages: Pages::new(context),
            screen: None,
        }
    }

    pub fn paint(&mut self, context: Context, canvas: &Canvas, window: Size) {
        self.pages.update(context, canvas.textures());
        let (draw_list, viewport) = (canvas.draw_list(), canvas.viewport(window));
        if viewport == canvas.size().bounds() && canvas.size() == canvas.window_size() {
            context.begin_default_pass(clear(draw_list.background()));
            self.draw(context, draw_list, window);
        } else {
            let (pass, screen) = self.screen(context, canvas.size());
            context.begin_pass(Some(pass), clear(draw_list.background()));
            self.draw(context, draw_list, canvas.size());
            context.end_render_pass();
            context.begin_default_pass(clear([0; 3]));
            self.enlarge(context, screen, viewport, window);
        }
        self.draw(context, canvas.overlay(), window);
        context.end_render_pass();
    }

    fn draw(&mut self, context: Context, draw_list: &DrawList, target: Size) {
        self.buffers.upload(context, draw_list.quads(), draw_list.batches());
        for batch in draw_list.batches() {
            let (shading, filter) = match batch.smooth {
                [] => (Shading::Nearest, FilterMode::Nearest),
                _ => (Shading::Mixed, FilterMode::Linear),
            };
            let page = self.pages.get(context, batch.page, filter);
            self.pipelines.apply(context, shading, target, page.size);
            let Bounds { left, top, right, bottom } = batch.clip;
            let [x, y, width, height] = [left, f64::from(target.height) - bottom, right - left, bottom - top];
            context.apply_scissor_rect(x as i32, y as i32, width as i32, height as i32);
            self.buffers.draw(context, batch.quads, page.id);
        }
    }

    fn enlarge(&mut self, context: Context, screen: GpuTexture, viewport: Bounds, window: Size) {
        // OpenGL's rows go upwards. The nudge settles a pixel that lies between two texels as a screenshot does.
        let [a, b, c, d] = screen.size.bounds().moved([1.0 / 1024.0, -1.0 / 1024.0]).corners();
        let (corners, uvs) = (viewport.corners(), [d, c, b, a]);
        let narrow = |point: [f64; 2]| point.map(|number| number as f32);
        let quad =
            std::array::from_fn(|i| Vertex { position: narrow(corners[i]), uv: narrow(uvs[i]), color: [255; 4] });
        self.buffers.upload(context, &[quad], std::iter::empty());
        self.pipelines.apply(context, Shading::Copy, window, screen.size);
        self.buffers.draw(context, 0..1, screen.id);
    }

    fn screen(&mut self, context: Context, size: Size) -> (RenderPass, GpuTexture) {
        if let Some((pass, _)) = self.screen.take_if(|(_, texture)| texture.size != size) {
            context.delete_render_pass(pass);
        }
        *self.screen.get_or_insert_with(|| {
            let id = context.new_render_texture(texture_parameters(size));
            (context.new_render_pass(id, None), GpuTexture { id, size })
        })
    }
}

fn texture_parameters(Size { width, height }: Size) -> TextureParams {
    let nearest = FilterMode::Nearest;
    TextureParams { width, height, min_filter: nearest, mag_filter: nearest, ..TextureParams::default() }
}

fn clear(color: [u8; 3]) -> PassAction {
    let [red, green, blue] = color.map(|channel| f32::from(channel) / 255.0);
    PassAction::Clear { color: Some((red, green, blue, 1.0)), depth: None, stencil: None }
}
