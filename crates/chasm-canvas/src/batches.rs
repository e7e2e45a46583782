//! Divides a frame's quads into draw calls.

use std::ops::Range;

use crate::{Bounds, Size};

/// Smoothing takes a slower shader. A stretch of this many quads that do without is worth a draw call of its own.
const LONG_STRETCH: usize = 256;

/// Consecutive quads that one draw call can paint.
pub struct Batch<'a> {
    /// An index into [`Canvas::textures`](crate::Canvas::textures), unless all the quads are plain.
    pub page: Option<usize>,
    pub quads: Range<usize>,
    /// Whole pixels of the screen, outside which nothing is painted.
    pub clip: Bounds,
    /// Those of the quads that are sampled bilinearly, in order. The others take the nearest texel.
    pub smooth: &'a [SmoothQuad],
}

pub struct SmoothQuad {
    pub index: usize,
    /// The least u and v and the greatest that it may be sampled at: the middles of its outermost texels.
    pub limits: [f32; 4],
}

#[derive(Default)]
pub struct Batches {
    /// What holds for the quads that come next.
    current: State,
    finished: Vec<(State, Range<usize>)>,
    first: usize,
    smooth: Vec<SmoothQuad>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct State {
    page: Option<usize>,
    clip: Option<Bounds>,
}

impl Batches {
    pub fn clear(&mut self) {
        self.current.page = None;
        self.finished.clear();
        self.first = 0;
        self.smooth.clear();
    }

    pub fn clip(&self) -> Option<Bounds> {
        self.current.clip
    }

    /// `next` is the index that the next quad will have.
    pub fn set_clip(&mut self, clip: Option<Bounds>, next: usize) {
        if clip != self.current.clip {
            self.finish(next);
            self.current.clip = clip;
        }
    }

    #[inline]
    pub fn use_page(&mut self, page: usize, next: usize) {
        if self.current.page != Some(page) {
            if self.current.page.is_some() {
                self.finish(next);
            }
            self.current.page = Some(page);
        }
    }

    /// Marks quads as sampled bilinearly from the texels that `source` touches.
    pub fn smooth(&mut self, quads: Range<usize>, source: Bounds) {
        let Bounds { left, top, right, bottom } = source.rounded_out().inset([0.5; 2]);
        let limits = [left, top, right, bottom].map(|limit| limit as f32);
        self.smooth.extend(quads.map(|index| SmoothQuad { index, limits }));
    }

    pub fn iter(&self, length: usize, screen: Size) -> impl Iterator<Item = Batch<'_>> {
        let all = self.finished.iter().cloned().chain([(self.current, self.first..length)]);
        all.flat_map(move |(State { page, clip }, mut rest)| {
            let clip = clip.map_or(screen.bounds(), |clip| clip.within(screen.bounds()));
            std::iter::from_fn(move || {
                let (quads, smooth) = (!rest.is_empty() && clip.has_area()).then(|| self.first_stretch(&rest))?;
                rest.start = quads.end;
                Some(Batch { page, quads, clip, smooth })
            })
        })
    }

    /// The start of `quads`, up to where a long stretch without smoothing begins or ends.
    fn first_stretch(&self, quads: &Range<usize>) -> (Range<usize>, &[SmoothQuad]) {
        let [from, to] = [quads.start, quads.end].map(|end| self.smooth.partition_point(|quad| quad.index < end));
        let smooth = &self.smooth[from..to];
        let mut end = quads.start;
        for (count, next) in smooth.iter().map(|quad| quad.index).chain([quads.end]).enumerate() {
            if next - end >= LONG_STRETCH {
                return (quads.start..if count == 0 { next } else { end }, &smooth[..count]);
            }
            end = next + 1;
        }
        (quads.clone(), smooth)
    }

    #[cold]
    fn finish(&mut self, next: usize) {
        if self.first < next {
            self.finished.push((self.current, self.first..next));
            self.first = next;
        }
    }
}
