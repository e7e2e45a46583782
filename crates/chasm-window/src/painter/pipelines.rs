//! Shaders with their blending. Each is compiled when it is first needed.

use std::collections::HashMap;
use std::rc::{Rc, Weak};

use chasm_canvas::{Blend, Material};
use chasm_shader::Program;
use miniquad::{
    BlendFactor, BlendState, BlendValue, BufferLayout, Equation, Pipeline, PipelineParams, ShaderId, ShaderSource,
    VertexAttribute, VertexFormat,
};

use super::gl::Context;
use super::shaders::{self, Shading};

/// By the shading, whether it flashes, and the address of the script's program.
#[derive(Default)]
pub struct Pipelines(HashMap<(Shading, bool, Option<*const Program>), Compiled>);

struct Compiled {
    shader: ShaderId,
    /// It also keeps another program from having that address.
    script: Option<Weak<Program>>,
    /// By blend, and by whether the target is opaque.
    pipelines: [[Option<Pipeline>; 2]; Blend::ALL.len()],
}

impl Pipelines {
    pub fn get(
        &mut self,
        context: Context,
        shading: Shading,
        material: &Material,
        is_opaque: bool,
    ) -> Result<Pipeline, String> {
        let script = material.shading.as_ref().map(|shading| &shading.program);
        let key = (shading, material.flash[3] != 0, script.map(Rc::as_ptr));
        if !self.0.contains_key(&key) {
            self.delete_unused(context);
            let (vertex, fragment, meta) = shaders::source(shading, key.1, script.map(Rc::as_ref));
            let shader = context.new_shader(ShaderSource::Glsl { vertex: &vertex, fragment: &fragment }, meta);
            let shader = shader.map_err(|error| format!("this GPU's driver cannot compile a shader: {error}"))?;
            self.0.insert(key, Compiled { shader, script: script.map(Rc::downgrade), pipelines: Default::default() });
        }
        let Compiled { shader, pipelines, .. } = self.0.get_mut(&key).expect("it has been added");
        let pipeline = &mut pipelines[material.blend as usize][usize::from(is_opaque)];
        Ok(*pipeline.get_or_insert_with(|| new_pipeline(context, *shader, material.blend, is_opaque)))
    }

    fn delete_unused(&mut self, context: Context) {
        for (_, unused) in
            self.0.extract_if(|_, one| one.script.as_ref().is_some_and(|script| script.strong_count() == 0))
        {
            unused.pipelines.into_iter().flatten().flatten().for_each(|pipeline| context.delete_pipeline(pipeline));
            context.delete_shader(unused.shader);
        }
    }
}

/// The formulas are those of [`Blend::apply`].
fn new_pipeline(context: Context, shader: ShaderId, blend: Blend, is_opaque: bool) -> Pipeline {
    use BlendFactor::{One, OneMinusValue, Value, Zero};
    use BlendValue::{DestinationColor, SourceAlpha, SourceColor};
    let add = |over, under| BlendState::new(Equation::Add, over, under);
    let color = match blend {
        Blend::Alpha => add(One, OneMinusValue(SourceAlpha)),
        Blend::Add => add(One, One),
        Blend::Multiply => add(Value(DestinationColor), OneMinusValue(SourceAlpha)),
        Blend::Screen => add(One, OneMinusValue(SourceColor)),
        Blend::Subtract => BlendState::new(Equation::ReverseSubtract, One, One),
        Blend::Replace => add(One, Zero),
    };
    let keeps_alpha = blend == Blend::Subtract || (blend == Blend::Replace && is_opaque);
    let parameters = PipelineParams {
        color_blend: Some(color),
        alpha_blend: keeps_alpha.then(|| add(Zero, One)),
        ..Default::default()
    };
    let attributes = [
        VertexAttribute::new("position", VertexFormat::Float2),
        VertexAttribute::new("uv", VertexFormat::Float2),
        VertexAttribute::new("color", VertexFormat::Byte4),
        VertexAttribute::with_buffer("limits", VertexFormat::Float4, 1),
    ];
    context.new_pipeline(&[BufferLayout::default(), BufferLayout::default()], &attributes, shader, parameters)
}
