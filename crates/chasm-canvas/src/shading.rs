//! The shaders that a script sets.
//!
//! `set_shader` *asks*, and calls the function. The checker has given that a second body for the occasion, which hands
//! over its program and then each value that the program reads.

use std::ops::Deref;
use std::rc::Rc;

use ahash::AHashMap;
use chasm_runtime::Stop;
use chasm_shader::{MAX_FLOATS, MAX_INTS, Program, Uniforms};

use crate::{Canvas, Picture};

/// Each edit of a shader leaves a program behind.
const PROGRAMS_KEPT: usize = 256;

/// A shader, with the values that it had when it was set.
#[derive(Default)]
pub struct Shading {
    pub program: Rc<Program>,
    pub uniforms: Uniforms,
    /// A handle that is not a texture's has none.
    pub pictures: Vec<Option<Picture>>,
}

#[derive(Clone)]
pub struct SharedShading(Rc<Shading>);

impl Deref for SharedShading {
    type Target = Shading;

    fn deref(&self) -> &Shading {
        &self.0
    }
}

impl PartialEq for SharedShading {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Default)]
pub struct Shaders {
    pub is_asking: bool,
    /// By their encoding.
    programs: AHashMap<Vec<u8>, Rc<Program>>,
    answer: Option<Rc<Shading>>,
    /// All that have been set, oldest first. One that no list holds any more is used again.
    pool: std::collections::VecDeque<Rc<Shading>>,
}

impl Shaders {
    pub fn begin_answer(&mut self, code: &[u8]) -> Result<(), Stop> {
        let program = match self.programs.get(code) {
            Some(known) => known.clone(),
            None => {
                let program = Program::decode(code).ok_or_else(|| Stop::fault("this function cannot be a shader"))?;
                if self.programs.len() == PROGRAMS_KEPT {
                    self.programs.clear();
                }
                self.programs.entry(code.into()).or_insert(Rc::new(program)).clone()
            }
        };
        // Each call looks at two, so that one which is held for long does not hold up the rest.
        if self.pool.front().is_some_and(|oldest| Rc::strong_count(oldest) > 1) {
            self.pool.rotate_left(1);
        }
        self.answer = Some(self.pool.pop_front_if(|oldest| Rc::strong_count(oldest) == 1).unwrap_or_default());
        if let Some(answer) = self.answer() {
            answer.program = program;
            answer.uniforms.floats.clear();
            answer.uniforms.ints.clear();
            answer.pictures.clear();
        }
        Ok(())
    }

    pub fn answer(&mut self) -> Option<&mut Shading> {
        Rc::get_mut(self.answer.as_mut()?)
    }
}

/// Adds a uniform, if there is room for it.
pub fn give<Number>(list: &mut Vec<Number>, most: usize, value: Number) -> Result<(), Stop> {
    if list.len() == most {
        return Err(Stop::fault(format!(
            "this shader's arrays are too long: it may read {MAX_FLOATS} floats and {MAX_INTS} ints in all"
        )));
    }
    list.push(value);
    Ok(())
}

impl Canvas {
    /// A function that has not answered is the zero of its type, which is no shader.
    pub(crate) fn set_answered_shader(&mut self) {
        self.shaders.is_asking = false;
        let answer = self.shaders.answer.take();
        let answer = answer.filter(|answer| answer.pictures.len() == answer.program.textures);
        self.shaders.pool.extend(answer.clone());
        self.draw_list.set_shading(answer.map(SharedShading));
    }
}
