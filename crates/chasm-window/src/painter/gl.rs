//! The little that the painter needs from OpenGL and miniquad does not offer.

use std::ffi::CStr;

use chasm_canvas::{Bounds, Size};
use miniquad::{FilterMode, RawId, RenderingBackend, TextureId, TextureParams, gl};

pub type Context<'a> = &'a mut dyn RenderingBackend;

const RENDERER: u32 = 0x1f01;
const TEXTURE_BINDING_2D: u32 = 0x8069;
const BGRA: u32 = 0x80e1;

pub fn is_llvmpipe() -> bool {
    // SAFETY: a painter is made with the context current, and the result is null or a string that the driver keeps.
    unsafe {
        let name = gl::glGetString(RENDERER);
        !name.is_null() && CStr::from_ptr(name.cast()).to_bytes().starts_with(b"llvmpipe")
    }
}

/// The longest side of a texture. OpenGL says nothing of a longer one, and paints it black.
pub fn longest_side() -> u32 {
    integer(gl::GL_MAX_TEXTURE_SIZE)
}

/// An empty texture that takes RGBA pixels like any other, but stores them as BGRA, which is a window's order.
pub fn new_texture(context: Context, Size { width, height }: Size) -> TextureId {
    // It makes miniquad forget which textures are bound, since the new one may have the name of one that was deleted.
    context.commit_frame();
    let nearest = FilterMode::Nearest;
    let parameters = TextureParams { width, height, min_filter: nearest, mag_filter: nearest, ..Default::default() };
    let texture = context.new_render_texture(parameters);
    // WebGL has no other order.
    if cfg!(target_family = "wasm") {
        return texture;
    }
    // SAFETY: the texture is alive, no pixels are passed, and the binding that miniquad remembers is put back.
    unsafe {
        #[allow(irrefutable_let_patterns, reason = "Apple's systems also have Metal")]
        if let RawId::OpenGl(name) = context.texture_raw_id(texture) {
            let (bound, kind, [width, height]) =
                (integer(TEXTURE_BINDING_2D), gl::GL_TEXTURE_2D, [width, height].map(u32::cast_signed));
            gl::glBindTexture(kind, name);
            gl::glTexImage2D(
                kind,
                0,
                gl::GL_RGBA as i32,
                width,
                height,
                0,
                BGRA,
                gl::GL_UNSIGNED_BYTE,
                std::ptr::null(),
            );
            gl::glBindTexture(kind, bound);
        }
    }
    texture
}

#[derive(Clone, Copy)]
pub struct Framebuffer {
    name: u32,
    size: Size,
}

impl Framebuffer {
    /// The one that the pass in progress paints on.
    pub fn current(size: Size) -> Framebuffer {
        Framebuffer { name: integer(gl::GL_DRAW_FRAMEBUFFER_BINDING), size }
    }

    /// Stretches all of it over `area` in the pass in progress. Only shrinking blends its pixels.
    pub fn copy_to(&self, area: Bounds) {
        let filter = if area.width() < self.size.width.into() { gl::GL_LINEAR } else { gl::GL_NEAREST };
        let [left, top, right, bottom] = [area.left, area.top, area.right, area.bottom].map(|edge| edge as i32);
        let [width, height] = [self.size.width, self.size.height].map(u32::cast_signed);
        // SAFETY: the context is current, no memory is passed, and ending the pass binds both framebuffers again.
        unsafe {
            gl::glBindFramebuffer(gl::GL_READ_FRAMEBUFFER, self.name);
            gl::glBlitFramebuffer(0, 0, width, height, left, top, right, bottom, gl::GL_COLOR_BUFFER_BIT, filter);
        }
    }
}

fn integer(kind: u32) -> u32 {
    let mut name = 0;
    // SAFETY: the context is current, and each kind that is asked for is one int.
    unsafe { gl::glGetIntegerv(kind, &mut name) };
    name as u32
}
