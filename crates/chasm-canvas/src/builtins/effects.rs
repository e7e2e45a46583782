use chasm_runtime::library::color::Color;
use chasm_runtime::{Coded, Codes, Counted, Stop};
use chasm_shader::{MAX_FLOATS, MAX_INTS, MAX_TEXTURES};
use chasm_types::AtomSet;

use crate::decode::texture_size;
use crate::shading::give;
use crate::{Blend, Canvas, rasteriser};

struct BlendModes;

impl Codes for BlendModes {
    const SET: &'static AtomSet = &AtomSet {
        noun: "blend mode",
        members: &[("alpha", 0), ("add", 1), ("multiply", 2), ("screen", 3), ("subtract", 4), ("replace", 5)],
    };
}

chasm_runtime::builtins! {
    pub static EFFECTS;

    /// Makes a transparent texture that can be drawn on, and gives its handle. `unload_texture` frees it.
    fn canvas_new(canvas: &mut Canvas, w: i64, h: i64) -> Result<Counted<i64>, Stop> {
        let added = texture_size(w, h).and_then(|size| canvas.add_canvas(size));
        added.map(Counted).map_err(|cause| Stop::fault(format!("cannot make the canvas: {cause}")))
    }

    /// Draws on a canvas until `canvas_end` or the end of the frame. It starts without a clip rectangle.
    fn canvas_begin(canvas: &mut Canvas, target: i64) -> Result<(), Stop> {
        canvas.begin_canvas(target)
    }

    /// Goes back to what was being drawn on before, with the camera, clip, blend, depth, flash and shader that it had.
    fn canvas_end(canvas: &mut Canvas) -> Result<(), Stop> {
        canvas.end_canvas()
    }

    /// How what is drawn from now on combines with what is there. A frame starts with `:alpha`.
    fn set_blend(canvas: &mut Canvas, mode: Coded<BlendModes>) -> Result<(), Stop> {
        let blend = usize::try_from(mode.0).ok().and_then(|index| Blend::ALL.get(index));
        canvas.draw_list.set_blend(*blend.ok_or_else(|| Stop::fault(format!("{} is not a blend mode", mode.0)))?);
        Ok(())
    }

    /// What is drawn from now on covers all of a lower depth, and is covered by all of a higher one. A frame starts at 0.
    fn set_depth(canvas: &mut Canvas, z: f64) {
        canvas.draw_list.set_depth(z);
    }

    /// Turns the colours of what is drawn from now on to this one, as far as its alpha says, and keeps its shape.
    /// `:white` is a hit flash, and `:blank`, with which a frame starts, is none.
    fn set_flash(canvas: &mut Canvas, c: Color) {
        canvas.draw_list.set_flash(c.channels());
    }

    /// Remembers the camera, clip, blend, depth, flash and shader, for `drawing_pop` to put back.
    fn drawing_push(canvas: &mut Canvas) -> Result<(), Stop> {
        canvas.draw_list.push_manner()
    }

    /// Puts back what the latest `drawing_push` on this screen or canvas remembered.
    fn drawing_pop(canvas: &mut Canvas) -> Result<(), Stop> {
        canvas.draw_list.pop_manner()
    }

    /// Goes back to drawing without a shader.
    fn clear_shader(canvas: &mut Canvas) {
        canvas.draw_list.set_shading(None);
    }

    /// Puts what has been drawn behind all that follows, except for menus.
    fn settle(canvas: &mut Canvas) as "_drawing_settle" {
        canvas.draw_list.settle();
    }

    /// The start of `set_shader`.
    fn ask(canvas: &mut Canvas) as "_shader_ask" {
        canvas.shaders.is_asking = true;
    }

    /// Whether this call of a shader is the one from `set_shader`.
    fn is_asked(canvas: &mut Canvas) -> bool as "_shader_is_asked" {
        std::mem::take(&mut canvas.shaders.is_asking)
    }

    /// The start of a shader's answer.
    fn give_program(canvas: &mut Canvas, code: &[u8]) -> Result<(), Stop> as "_shader_program" {
        canvas.shaders.begin_answer(code)
    }

    /// The next float that it reads.
    fn give_float(canvas: &mut Canvas, value: f64) -> Result<(), Stop> as "_shader_float" {
        canvas.shaders.answer().map_or(Ok(()), |answer| give(&mut answer.uniforms.floats, MAX_FLOATS, value))
    }

    /// The next int that it reads.
    fn give_int(canvas: &mut Canvas, value: i64) -> Result<(), Stop> as "_shader_int" {
        canvas.shaders.answer().map_or(Ok(()), |answer| give(&mut answer.uniforms.ints, MAX_INTS, value))
    }

    /// The next texture that it reads.
    fn give_texture(canvas: &mut Canvas, texture: i64) -> Result<(), Stop> as "_shader_texture" {
        let picture = canvas.picture(texture);
        canvas.shaders.answer().map_or(Ok(()), |answer| give(&mut answer.pictures, MAX_TEXTURES, picture))
    }

    /// The end of `set_shader`.
    fn set_answered(canvas: &mut Canvas) as "_shader_set" {
        canvas.set_answered_shader();
    }

    /// `sample` in a function that the script itself calls.
    fn sample(canvas: &mut Canvas, texture: i64, u: f64, v: f64) -> (f64, f64, f64, f64) as "_shader_sample" {
        let picture = canvas.fetched_picture(texture);
        picture.map_or([0.0; 4], |picture| rasteriser::sample(canvas.textures(), &picture, [u, v])).into()
    }
}
