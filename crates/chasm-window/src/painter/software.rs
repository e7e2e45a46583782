//! Divides batches to suit llvmpipe, which is the OpenGL of most machines without a GPU.
//!
//! It paints rectangles several times faster than pairs of triangles, but only on a BGRA target without a depth
//! buffer, and only if it neither splits the draw call nor clips anything in it. It is faster again if the shader
//! does nothing but read a BGRA texture.

use chasm_canvas::Quad;

use super::shaders::Shading;

/// It splits a call after 1,023 indices, which is in the middle of a quad.
const MAX_QUADS: usize = 170;

/// The pixels that make a change of shader worth its cost.
const LARGE_AREA: f32 = 16384.0;

/// How many of the quads to draw in one call, and the simplest shading that does for them.
pub fn first_piece(quads: &[Quad]) -> (usize, Shading) {
    let quads = &quads[..quads.len().min(MAX_QUADS)];
    let mut start = 0;
    for run in quads.chunk_by(|a, b| simplest_shading(a) == simplest_shading(b)) {
        if run.len() == quads.len() || run.iter().map(area).sum::<f32>() >= LARGE_AREA {
            return if start == 0 { (run.len(), simplest_shading(&run[0])) } else { (start, Shading::Tinted) };
        }
        start += run.len();
    }
    (quads.len(), Shading::Tinted)
}

fn simplest_shading(quad: &Quad) -> Shading {
    match quad[0].is_textured() {
        false => Shading::Plain,
        true if quad.iter().all(|vertex| vertex.color == [255; 4]) => Shading::Untinted,
        true => Shading::Tinted,
    }
}

/// Right for an upright rectangle, and a guess for other quads.
fn area([a, _, c, _]: &Quad) -> f32 {
    ((c.position[0] - a.position[0]) * (c.position[1] - a.position[1])).abs()
}

#[cfg(test)]
mod tests {
    use chasm_canvas::Vertex;

    use super::*;

    #[test]
    fn only_large_runs_get_a_shader_of_their_own() {
        let square = |side: f32, color| {
            [[0.0, 0.0], [side, 0.0], [side; 2], [0.0, side]].map(|position| Vertex { position, uv: [9.0; 2], color })
        };
        let (sprite, letter, backdrop) = (square(8.0, [255; 4]), square(8.0, [9; 4]), square(500.0, [255; 4]));
        assert_eq!(first_piece(&[sprite; 200]), (170, Shading::Untinted));
        assert_eq!(first_piece(&[sprite, letter, sprite]), (3, Shading::Tinted));
        assert_eq!(first_piece(&[backdrop, sprite, letter]), (2, Shading::Untinted));
        assert_eq!(first_piece(&[sprite, letter, backdrop]), (2, Shading::Tinted));
    }
}
