//! The shaders. Each is compiled when it is first needed.

use chasm_canvas::Size;
use macroquad::miniquad::{
    BlendFactor, BlendState, BlendValue, BufferLayout, Equation, Pipeline, PipelineParams, ShaderMeta, ShaderSource,
    UniformBlockLayout, UniformDesc, UniformType, UniformsSource, VertexAttribute, VertexFormat,
};

use super::Context;

const VERTEX_SHADER: &str = "
attribute vec2 position;
attribute vec2 uv;
attribute vec4 color;
attribute vec4 limits;
uniform vec4 scales;
varying vec2 point;
varying vec4 tint;
varying vec4 bounds;
void main() {
    gl_Position = vec4(position * scales.xy + vec2(-1.0, 1.0), 0.0, 1.0);
    point = uv * scales.zw;
    tint = vec4(color.rgb * color.a / 255.0, color.a) / 255.0;
#ifdef MIXED
    bounds = limits * scales.zwzw;
#endif
}";

const FRAGMENT_SHADER: &str = "
precision highp float;
uniform vec4 scales;
uniform sampler2D image;
varying vec2 point;
varying vec4 tint;
varying vec4 bounds;
void main() {
#ifdef MIXED
    vec2 nearest = (floor(point / scales.zw) + 0.5) * scales.zw;
    gl_FragColor = texture2D(image, bounds.x < 0.0 ? nearest : clamp(point, bounds.xy, bounds.zw)) * tint;
#elif defined(COPY)
    gl_FragColor = texture2D(image, point);
#else
    gl_FragColor = texture2D(image, point) * tint;
#endif
}";

#[derive(Clone, Copy, PartialEq)]
pub enum Shading {
    /// Every quad takes the nearest texel.
    Nearest,
    /// Some quads are smooth. The texture is filtered, and the others sample it in the middle of a texel.
    Mixed,
    /// The nearest texel replaces the pixel.
    Copy,
}

#[derive(Default)]
pub struct Pipelines([Option<Pipeline>; 3]);

impl Pipelines {
    pub fn apply(&mut self, context: Context, shading: Shading, target: Size, texture: Size) {
        let pipeline = *self.0[shading as usize].get_or_insert_with(|| compile(context, shading));
        context.apply_pipeline(&pipeline);
        let [width, height, columns, rows] =
            [target.width, target.height, texture.width, texture.height].map(|n| n as f32);
        context.apply_uniforms(UniformsSource::table(&[2.0 / width, -2.0 / height, 1.0 / columns, 1.0 / rows]));
    }
}

fn compile(context: Context, shading: Shading) -> Pipeline {
    let name = ["NEAREST", "MIXED", "COPY"][shading as usize];
    let [vertex, fragment] = [VERTEX_SHADER, FRAGMENT_SHADER].map(|body| format!("#version 100\n#define {name}{body}"));
    let uniforms = UniformBlockLayout { uniforms: vec![UniformDesc::new("scales", UniformType::Float4)] };
    let meta = ShaderMeta { uniforms, images: vec!["image".to_owned()] };
    let shader = context.new_shader(ShaderSource::Glsl { vertex: &vertex, fragment: &fragment }, meta);
    let attributes = [
        VertexAttribute::new("position", VertexFormat::Float2),
        VertexAttribute::new("uv", VertexFormat::Float2),
        VertexAttribute::new("color", VertexFormat::Byte4),
        VertexAttribute::with_buffer("limits", VertexFormat::Float4, 1),
    ];
    let premultiplied =
        BlendState::new(Equation::Add, BlendFactor::One, BlendFactor::OneMinusValue(BlendValue::SourceAlpha));
    let color_blend = (shading != Shading::Copy).then_some(premultiplied);
    let layouts = [BufferLayout::default(), BufferLayout::default()];
    let parameters = PipelineParams { color_blend, ..PipelineParams::default() };
    context.new_pipeline(&layouts, &attributes, shader.expect("the shaders do not compile"), parameters)
}
