//! The shaders. Each is compiled when it is first needed.

use chasm_canvas::Size;
use miniquad::{
    BlendFactor, BlendState, BlendValue, BufferLayout, Equation, Pipeline, PipelineParams, ShaderMeta, ShaderSource,
    UniformBlockLayout, UniformDesc, UniformType, UniformsSource, VertexAttribute, VertexFormat,
};

use super::gl::Context;

const VERTEX_SHADER: &str = "#version 100
attribute vec2 position;
attribute vec2 uv;
attribute vec4 color;
attribute vec4 limits;
uniform vec2 to_viewport;
uniform vec2 texel;
varying vec2 point;
varying vec4 tint;
varying vec4 bounds;
void main() {
    gl_Position = vec4(position * to_viewport.x + to_viewport.y, 0.0, 1.0);
    point = uv * texel;
    tint = vec4(color.rgb * color.a / 255.0, color.a) / 255.0;
    bounds = limits * texel.xyxy;
}";

/// Without `highp` on the sampler, llvmpipe converts each texel to half floats and back.
const FRAGMENT_DECLARATIONS: &str = "#version 100
precision highp float;
uniform highp sampler2D image;
uniform vec2 texel;
varying vec2 point;
varying vec4 tint;
varying vec4 bounds;";

/// How far the viewport reaches beyond the target, so that quads across its edges need no clipping.
const MARGIN: u32 = 512;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shading {
    /// No quad has a texture.
    Plain,
    /// Every quad is white, and takes the nearest texel.
    Untinted,
    /// Every quad takes the nearest texel.
    Tinted,
    /// Some quads are smooth. The texture is filtered, and the others sample it in the middle of a texel.
    Mixed,
}

impl Shading {
    /// `abs` changes nothing, but keeps a tint away from llvmpipe's 8-bit shaders, which mix up its channels.
    fn color(self) -> &'static str {
        match self {
            Shading::Plain => "abs(tint)",
            Shading::Untinted => "texture2D(image, point)",
            Shading::Tinted => "texture2D(image, point) * abs(tint)",
            Shading::Mixed => {
                "tint * texture2D(image,
                    bounds.x < 0.0 ? (floor(point / texel) + 0.5) * texel : clamp(point, bounds.xy, bounds.zw))"
            }
        }
    }
}

#[derive(Default)]
pub struct Pipelines([Option<Pipeline>; 4]);

impl Pipelines {
    pub fn apply(&mut self, context: Context, shading: Shading, target: Size, texture: Size) {
        let pipeline = *self.0[shading as usize].get_or_insert_with(|| compile(context, shading));
        context.apply_pipeline(&pipeline);
        // With a power of two, positions come through the GPU's arithmetic exactly.
        let side = (target.width.max(target.height) + 2 * MARGIN).next_power_of_two();
        context.apply_viewport(-(MARGIN as i32), -(MARGIN as i32), side as i32, side as i32);
        let (scale, [columns, rows]) = (2.0 / side as f32, [texture.width as f32, texture.height as f32]);
        context.apply_uniforms(UniformsSource::table(&[scale, MARGIN as f32 * scale - 1.0, 1.0 / columns, 1.0 / rows]));
    }
}

fn compile(context: Context, shading: Shading) -> Pipeline {
    let fragment = format!("{FRAGMENT_DECLARATIONS} void main() {{ gl_FragColor = {}; }}", shading.color());
    let uniforms = ["to_viewport", "texel"].map(|name| UniformDesc::new(name, UniformType::Float2)).to_vec();
    let meta = ShaderMeta { uniforms: UniformBlockLayout { uniforms }, images: vec!["image".to_owned()] };
    let shader = context.new_shader(ShaderSource::Glsl { vertex: VERTEX_SHADER, fragment: &fragment }, meta);
    let attributes = [
        VertexAttribute::new("position", VertexFormat::Float2),
        VertexAttribute::new("uv", VertexFormat::Float2),
        VertexAttribute::new("color", VertexFormat::Byte4),
        VertexAttribute::with_buffer("limits", VertexFormat::Float4, 1),
    ];
    let premultiplied =
        BlendState::new(Equation::Add, BlendFactor::One, BlendFactor::OneMinusValue(BlendValue::SourceAlpha));
    let layouts = [BufferLayout::default(), BufferLayout::default()];
    let parameters = PipelineParams { color_blend: Some(premultiplied), ..PipelineParams::default() };
    context.new_pipeline(&layouts, &attributes, shader.expect("the shaders do not compile"), parameters)
}
