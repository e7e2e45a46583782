//! The GPU's copy of a draw list's quads.

use chasm_canvas::{DrawList, LimitedQuad, Vertex};
use miniquad::{BufferId, BufferSource, BufferType, BufferUsage, TextureId};

use super::gl::Context;

const QUAD_INDICES: [u32; 6] = [0, 1, 2, 0, 2, 3];

const FIRST_CAPACITY: usize = 4096;

/// The first limit is negated for a quad that takes the nearest texel.
const NO_LIMITS: [f32; 4] = [-0.5, 0.5, 1e6, 1e6];

pub struct Buffers {
    vertices: BufferId,
    /// For each vertex, where its quad may be sampled. Only batches with limited quads read it.
    limits: BufferId,
    indices: BufferId,
    /// In quads.
    capacity: usize,
    staged_limits: Vec<[[f32; 4]; 4]>,
}

impl Buffers {
    pub fn new(context: Context) -> Buffers {
        Buffers::with_capacity(context, FIRST_CAPACITY)
    }

    pub fn upload(&mut self, context: Context, draw_list: &DrawList) {
        let quads = draw_list.quads();
        if quads.is_empty() {
            return;
        }
        if quads.len() > self.capacity {
            [self.vertices, self.limits, self.indices].into_iter().for_each(|buffer| context.delete_buffer(buffer));
            *self = Buffers::with_capacity(context, quads.len().next_power_of_two());
        }
        context.buffer_update(self.vertices, BufferSource::slice(quads.as_flattened()));

        self.staged_limits.clear();
        for batch in draw_list.batches().filter(|batch| !batch.limited.is_empty()) {
            self.staged_limits.resize(batch.quads.end, [NO_LIMITS; 4]);
            for &LimitedQuad { index, limits: [left, top, right, bottom], is_smooth } in batch.limited {
                self.staged_limits[index] = [[if is_smooth { left } else { -left }, top, right, bottom]; 4];
            }
        }
        if !self.staged_limits.is_empty() {
            context.buffer_update(self.limits, BufferSource::slice(&self.staged_limits));
        }
    }

    pub fn bind(&self, context: Context, textures: &[TextureId]) {
        context.apply_bindings_from_slice(&[self.vertices, self.limits], self.indices, textures);
    }

    fn with_capacity(context: Context, capacity: usize) -> Buffers {
        let indices: Vec<u32> =
            (0..capacity as u32).flat_map(|quad| QUAD_INDICES.map(|corner| quad * 4 + corner)).collect();
        let mut stream = |room| context.new_buffer(BufferType::VertexBuffer, BufferUsage::Stream, room);
        Buffers {
            vertices: stream(BufferSource::empty::<Vertex>(capacity * 4)),
            limits: stream(BufferSource::empty::<[f32; 4]>(capacity * 4)),
            indices: context.new_buffer(BufferType::IndexBuffer, BufferUsage::Immutable, BufferSource::slice(&indices)),
            capacity,
            staged_limits: Vec::new(),
        }
    }
}

/// Draws `count` quads of the buffers that are bound.
pub fn draw(context: Context, first: usize, count: usize) {
    let [first, count] = [first, count].map(|quads| (quads * QUAD_INDICES.len()) as i32);
    context.draw(first, count, 1);
}
