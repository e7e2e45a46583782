//! Paints a draw list with OpenGL: one upload of its vertices as they are, and one draw call for each batch.
//!
//! It goes past macroquad's shapes to the miniquad context below, because those would copy every vertex again and
//! hold only 833 quads a call.

use chasm_canvas::{Canvas, Quad, Size, Texture, Vertex};
use macroquad::miniquad::{
    BlendFactor, BlendState, BlendValue, BufferId, BufferLayout, BufferSource, BufferType, BufferUsage, Equation,
    PassAction, Pipeline, PipelineParams, RenderingBackend, ShaderMeta, ShaderSource, TextureId, UniformBlockLayout,
    UniformDesc, UniformType, UniformsSource, VertexAttribute, VertexFormat,
};

const VERTEX_SHADER: &str = "#version 100
attribute vec2 position;
attribute vec2 uv;
attribute vec4 color;
uniform vec2 screen;
varying vec2 texel;
varying vec4 tint;
void main() {
    gl_Position = vec4(position / screen * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0);
    texel = uv;
    tint = vec4(color.rgb * color.a / 255.0, color.a) / 255.0;
}";

const FRAGMENT_SHADER: &str = "#version 100
precision highp float;
varying vec2 texel;
varying vec4 tint;
uniform sampler2D image;
void main() {
    gl_FragColor = tint * mix(vec4(1.0), texture2D(image, texel), step(-0.5, texel.x));
}";

const QUAD_INDICES: [u32; 6] = [0, 1, 2, 0, 2, 3];

const FIRST_CAPACITY: usize = 4096;

pub struct Painter {
    pipeline: Pipeline,
    buffers: Buffers,
    /// The GPU's copy of each of the game's textures, and the revision that it holds.
    textures: Vec<(TextureId, u64)>,
    /// The shader needs a texture even for a batch that has none.
    blank: TextureId,
}

struct Buffers {
    vertices: BufferId,
    indices: BufferId,
    /// In quads.
    capacity: usize,
}

impl Painter {
    pub fn new(context: &mut dyn RenderingBackend) -> Painter {
        let pipeline = pipeline(context);
        let buffers = Buffers::new(context, FIRST_CAPACITY);
        let blank = context.new_texture_from_rgba8(1, 1, &[255; 4]);
        Painter { pipeline, buffers, textures: Vec::new(), blank }
    }

    pub fn paint(&mut self, context: &mut dyn RenderingBackend, canvas: &Canvas, window: Size) {
        let draw_list = canvas.draw_list();
        self.upload_textures(context, canvas.textures());
        self.upload_quads(context, draw_list.quads());

        let [red, green, blue] = draw_list.background().map(|channel| f32::from(channel) / 255.0);
        context.begin_default_pass(PassAction::Clear {
            color: Some((red, green, blue, 1.0)),
            depth: None,
            stencil: None,
        });
        context.apply_pipeline(&self.pipeline);
        context.apply_uniforms(UniformsSource::table(&[window.width as f32, window.height as f32]));
        for batch in draw_list.batches() {
            let texture = batch.texture.map_or(self.blank, |id| self.textures[id.0].0);
            context.apply_bindings_from_slice(&[self.buffers.vertices], self.buffers.indices, &[texture]);
            let [first, count] = [batch.quads.start, batch.quads.len()].map(|quads| quads * QUAD_INDICES.len());
            context.draw(first as i32, count as i32, 1);
        }
        context.end_render_pass();
    }

    fn upload_textures(&mut self, context: &mut dyn RenderingBackend, textures: &[Texture]) {
        for (index, texture) in textures.iter().enumerate() {
            let bytes = texture.pixels.as_flattened();
            match self.textures.get_mut(index) {
                Some((_, revision)) if *revision == texture.revision => {}
                Some((copy, revision)) => {
                    context.texture_update(*copy, bytes);
                    *revision = texture.revision;
                }
                None => {
                    let copy = context.new_texture_from_rgba8(texture.width as u16, texture.height as u16, bytes);
                    self.textures.push((copy, texture.revision));
                }
            }
        }
    }

    fn upload_quads(&mut self, context: &mut dyn RenderingBackend, quads: &[Quad]) {
        if quads.len() > self.buffers.capacity {
            context.delete_buffer(self.buffers.vertices);
            context.delete_buffer(self.buffers.indices);
            self.buffers = Buffers::new(context, quads.len().next_power_of_two());
        }
        context.buffer_update(self.buffers.vertices, BufferSource::slice(quads.as_flattened()));
    }
}

impl Buffers {
    fn new(context: &mut dyn RenderingBackend, capacity: usize) -> Buffers {
        let indices: Vec<u32> =
            (0..capacity as u32).flat_map(|quad| QUAD_INDICES.map(|corner| quad * 4 + corner)).collect();
        let room = BufferSource::empty::<Vertex>(capacity * 4);
        Buffers {
            vertices: context.new_buffer(BufferType::VertexBuffer, BufferUsage::Stream, room),
            indices: context.new_buffer(BufferType::IndexBuffer, BufferUsage::Immutable, BufferSource::slice(&indices)),
            capacity,
        }
    }
}

fn pipeline(context: &mut dyn RenderingBackend) -> Pipeline {
    let source = ShaderSource::Glsl { vertex: VERTEX_SHADER, fragment: FRAGMENT_SHADER };
    let uniforms = UniformBlockLayout { uniforms: vec![UniformDesc::new("screen", UniformType::Float2)] };
    let meta = ShaderMeta { uniforms, images: vec!["image".to_owned()] };
    let shader = context.new_shader(source, meta).expect("the shaders do not compile");
    let attributes = [
        VertexAttribute::new("position", VertexFormat::Float2),
        VertexAttribute::new("uv", VertexFormat::Float2),
        VertexAttribute::new("color", VertexFormat::Byte4),
    ];
    let premultiplied =
        BlendState::new(Equation::Add, BlendFactor::One, BlendFactor::OneMinusValue(BlendValue::SourceAlpha));
    let parameters = PipelineParams { color_blend: Some(premultiplied), ..PipelineParams::default() };
    context.new_pipeline(&[BufferLayout::default()], &attributes, shader, parameters)
}
