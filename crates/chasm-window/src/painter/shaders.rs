//! The GLSL that paints a batch, and the uniforms that go with it.

use chasm_canvas::{Batch, Picture, Size};
use chasm_shader::Program;
use miniquad::{ShaderMeta, UniformBlockLayout, UniformDesc, UniformType};

/// How far the viewport reaches beyond the target, so that quads across its edges need no clipping.
pub const MARGIN: u32 = 512;

/// Only scripts' shaders need more than OpenGL 2.1.
const OLD_VERSION: &str = "#version 100";

const NEW_VERSION: &str = cfg_select! {
    target_family = "wasm" => "#version 300 es",
    target_vendor = "apple" => "#version 150",
    _ => "#version 130",
};

const VERTEX_SHADER: &str = "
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
const FRAGMENT_DECLARATIONS: &str = "
precision highp float;
uniform highp sampler2D image0;
uniform vec2 texel;
uniform vec4 flash;
varying vec2 point;
varying vec4 tint;
varying vec4 bounds;
vec2 nearest(vec2 at) { return (floor(at / texel) + 0.5) * texel; }
vec2 limited() {
    vec2 at = clamp(point, abs(bounds.xy), bounds.zw);
    return bounds.x < 0.0 ? nearest(at) : at;
}
";

/// A picture's `area` is its top left and size in texels. Its `page` is the size of a texel, and its hair if it is not
/// smooth. `to_uv` scales and moves a point of the page.
const SCRIPT_DECLARATIONS: &str = "
precision highp int;
out vec4 painted;
uniform vec4 to_uv;
uniform float pixel_size;
vec4 straight(vec4 color) { return vec4(color.rgb / max(color.a, 1e-6), color.a); }
vec4 look(highp sampler2D image, vec4 area, vec4 page, vec2 uv) {
    vec2 at = uv * area.zw + page.z;
    at = clamp(page.z > 0.0 ? floor(at) + 0.5 : at, vec2(0.5), area.zw - 0.5);
    return straight(textureLod(image, (at + area.xy) * page.xy, 0.0));
}
";

const RUN_SCRIPT: &str = "
    color = straight(color);
    vec2 uv = point * to_uv.xy + to_uv.zw, at = gl_FragCoord.xy * pixel_size, step = texel * to_uv.xy;
    vec4 ink = straight(tint);
    color = shade(color.r, color.g, color.b, color.a, uv.x, uv.y, at.x, at.y, step.x, step.y, ink.r, ink.g, ink.b, ink.a);
    color = clamp(color, 0.0, 1.0);
    color.rgb *= color.a;";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shading {
    /// No quad has a texture.
    Plain,
    /// Every quad is white, and takes the nearest texel.
    Untinted,
    /// Every quad takes the nearest texel.
    Tinted,
    /// Some quads have limits. The texture is filtered, and those that are not smooth sample the middle of a texel.
    Mixed,
}

/// The vertex shader, the fragment shader, and what they take.
pub fn source(shading: Shading, flashes: bool, script: Option<&Program>) -> (String, String, ShaderMeta) {
    // `abs` changes nothing, but keeps a tint away from llvmpipe's 8-bit shaders, which mix up its channels.
    let color = match shading {
        Shading::Mixed => "tint * texture2D(image0, limited())",
        // The script may need the same page to be filtered.
        _ if script.is_some() => "tint * texture2D(image0, nearest(point))",
        Shading::Plain => "abs(tint)",
        // Chromium's software renderer has too few bits for a point on a large page, and would lose the hair.
        _ if cfg!(target_family = "wasm") => "texture2D(image0, nearest(point)) * abs(tint)",
        Shading::Untinted => "texture2D(image0, point)",
        Shading::Tinted => "texture2D(image0, point) * abs(tint)",
    };
    let flash = if flashes { "color.rgb = mix(color.rgb, flash.rgb * color.a, flash.a);" } else { "" };
    let images = Vec::from_iter((0..=script.map_or(0, |script| script.textures)).map(|index| format!("image{index}")));
    let mut uniforms = vec![
        UniformDesc::new("to_viewport", UniformType::Float2),
        UniformDesc::new("texel", UniformType::Float2),
        UniformDesc::new("flash", UniformType::Float4),
    ];
    let Some(script) = script else {
        let main = format!("void main() {{ vec4 color = {color}; {flash} gl_FragColor = color; }}");
        let meta = ShaderMeta { uniforms: UniformBlockLayout { uniforms }, images };
        return ([OLD_VERSION, VERTEX_SHADER].concat(), [OLD_VERSION, FRAGMENT_DECLARATIONS, &main].concat(), meta);
    };
    let [floats, ints] = script.uniform_vectors();
    uniforms.extend([
        UniformDesc::new("to_uv", UniformType::Float4),
        UniformDesc::new("pixel_size", UniformType::Float1),
        UniformDesc::new("pictures", UniformType::Float4).array(2 * images.len()),
        UniformDesc::new("floats", UniformType::Float4).array(floats),
        UniformDesc::new("ints", UniformType::Int4).array(ints),
    ]);
    let mut fragment = [NEW_VERSION, FRAGMENT_DECLARATIONS, SCRIPT_DECLARATIONS].concat();
    fragment += &format!("uniform vec4 pictures[{}];\n", 2 * images.len());
    fragment.extend(images[1..].iter().map(|image| format!("uniform highp sampler2D {image};\n")));
    fragment.extend(images.iter().enumerate().map(|(index, image)| {
        let (area, page) = (2 * index, 2 * index + 1);
        format!("vec4 sample{index}(vec2 uv) {{ return look({image}, pictures[{area}], pictures[{page}], uv); }}\n")
    }));
    fragment +=
        &format!("{}void main() {{ vec4 color = {color}; {RUN_SCRIPT} {flash} painted = color; }}", script.glsl());
    (
        [NEW_VERSION, VERTEX_SHADER].concat().replace("attribute", "in").replace("varying", "out"),
        fragment.replace("varying", "in").replace("texture2D", "texture"),
        ShaderMeta { uniforms: UniformBlockLayout { uniforms }, images },
    )
}

/// A power of two, with which positions come through the GPU's arithmetic exactly.
pub fn viewport_side(target: Size) -> u32 {
    (target.width.max(target.height) + 2 * MARGIN).next_power_of_two()
}

/// The bits of the uniforms, in the order of [`source`]. `pages` are the sizes of the textures that are bound.
pub fn write_uniforms(words: &mut Vec<u32>, batch: &Batch, target: Size, density: f64, pages: &[Size]) {
    fn put(words: &mut Vec<u32>, numbers: impl IntoIterator<Item = f64>) {
        words.extend(numbers.into_iter().map(|number| (number as f32).to_bits()));
    }
    let (scale, page) = (2.0 / f64::from(viewport_side(target)), pages[0].bounds());
    words.clear();
    put(words, [scale, f64::from(MARGIN) * scale - 1.0, page.right.recip(), page.bottom.recip()]);
    put(words, batch.material.flash.map(|channel| f64::from(channel) / 255.0));
    let Some(shading) = &batch.material.shading else { return };
    let to_uv = |picture: &Picture| {
        let area = picture.bounds().moved([picture.hair(); 2]);
        [page.right / area.width(), page.bottom / area.height(), -area.left / area.width(), -area.top / area.height()]
    };
    put(words, batch.picture.map_or([0.0; 4], to_uv));
    put(words, [density.recip()]);
    for (picture, page) in [batch.picture.copied()].iter().chain(&shading.pictures).zip(pages) {
        let (area, hair) = picture.map_or((page.bounds(), 0.0), |picture| (picture.bounds(), picture.hair()));
        put(words, [area.left, area.top, area.width(), area.height()]);
        put(words, [f64::from(page.width).recip(), f64::from(page.height).recip(), hair, 0.0]);
    }
    let [floats, ints] = shading.program.uniform_vectors().map(|vectors| vectors * 4);
    put(words, shading.uniforms.floats.iter().copied().chain(std::iter::repeat(0.0)).take(floats));
    words.extend(shading.uniforms.ints.iter().map(|&int| int as u32).chain(std::iter::repeat(0)).take(ints));
}
