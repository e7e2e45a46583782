//! Divides a list's quads into draw calls, and puts them in the order of their depths.

use std::ops::Range;

use crate::shading::SharedShading;
use crate::{Blend, Bounds, Picture, Quad, Rgba, Size};

/// Limits take a slower shader. A stretch of this many quads that do without is worth a draw call of its own.
const LONG_STRETCH: usize = 256;

/// From this depth up, where menus are, quads stay in front of what is drawn after a [`Batches::settle`].
const ON_TOP: f64 = 1e9;

/// Consecutive quads that one draw call can paint.
pub struct Batch<'a> {
    /// An index into [`Canvas::textures`](crate::Canvas::textures), unless all the quads are plain.
    pub page: Option<usize>,
    /// What all the quads show, if it is a canvas or they have a shader.
    pub picture: Option<&'a Picture>,
    pub material: &'a Material,
    pub quads: Range<usize>,
    /// Whole pixels of the target, outside which nothing is painted.
    pub clip: Bounds,
    /// Those of the quads that have limits, in order. The others take the nearest texel.
    pub limited: &'a [LimitedQuad],
}

/// How quads are painted.
#[derive(Clone, Default, PartialEq)]
pub struct Material {
    pub blend: Blend,
    /// What colours turn to, as far as its alpha says. It is not premultiplied.
    pub flash: Rgba,
    pub shading: Option<SharedShading>,
}

/// A quad that could otherwise read texels beside its picture's.
#[derive(Clone, Copy)]
pub struct LimitedQuad {
    pub index: usize,
    /// The least u and v and the greatest that it may be sampled at: the middles of its outermost texels.
    pub limits: [f32; 4],
    /// Whether it is sampled bilinearly.
    pub is_smooth: bool,
}

#[derive(Clone, Default)]
pub struct Batches {
    /// What holds for the quads that come next.
    current: State,
    depth: f64,
    era: u32,
    first: usize,
    states: Vec<State>,
    runs: Vec<Run>,
    limited: Vec<LimitedQuad>,
    /// For each page, whether the list reads it.
    pages_read: Vec<bool>,
    /// Room to sort in.
    spare: (Vec<Quad>, Vec<LimitedQuad>),
}

#[derive(Clone, Default, PartialEq)]
struct State {
    page: Option<usize>,
    picture: Option<Picture>,
    clip: Option<Bounds>,
    material: Material,
}

/// Quads of one state and depth.
#[derive(Clone, Copy)]
struct Run {
    era: u32,
    depth: u64,
    start: u32,
    end: u32,
    state: u32,
}

/// In the setters, `next` is the index that the next quad will have.
impl Batches {
    pub fn clear(&mut self) {
        self.current.page = None;
        (self.era, self.first) = (0, 0);
        self.states.clear();
        self.runs.clear();
        self.limited.clear();
    }

    pub fn clip(&self) -> Option<Bounds> {
        self.current.clip
    }

    pub fn set_clip(&mut self, clip: Option<Bounds>, next: usize) {
        if clip != self.current.clip {
            self.finish(next);
            self.current.clip = clip;
        }
    }

    #[inline]
    pub fn material(&self) -> &Material {
        &self.current.material
    }

    pub fn material_mut(&mut self, next: usize) -> &mut Material {
        self.finish(next);
        &mut self.current.material
    }

    pub fn depth(&self) -> f64 {
        self.depth
    }

    #[inline]
    pub fn set_depth(&mut self, depth: f64, next: usize) {
        if depth != self.depth {
            self.finish(next);
            self.depth = depth;
        }
    }

    /// Puts the quads so far behind all that follow, whatever their depths.
    pub fn settle(&mut self, next: usize) {
        self.finish(next);
        self.era = self.runs.len() as u32;
    }

    /// Whether a picture's quads can be in a batch with others. A canvas has no white texel for shapes, and a shader
    /// has to know where its picture is.
    #[inline]
    pub fn can_share(&self, picture: &Picture) -> bool {
        !picture.is_canvas & self.current.material.shading.is_none()
    }

    #[inline]
    pub fn use_page(&mut self, page: usize, next: usize) {
        if self.current.page != Some(page) {
            self.change_page(page, next);
        }
    }

    #[cold]
    fn change_page(&mut self, page: usize, next: usize) {
        if self.current.page.is_some() {
            self.finish(next);
        }
        self.current.page = Some(page);
        self.note_read(page);
    }

    /// Starts quads that show only this picture, or with `None` goes back to any.
    pub fn set_picture(&mut self, picture: Option<&Picture>, next: usize) {
        self.finish(next);
        (self.current.page, self.current.picture) = (picture.map(|picture| picture.page), picture.copied());
        picture.into_iter().for_each(|picture| self.note_read(picture.page));
    }

    pub fn note_read(&mut self, page: usize) {
        self.pages_read.resize(self.pages_read.len().max(page + 1), false);
        self.pages_read[page] = true;
    }

    pub fn reads(&self, page: usize) -> bool {
        self.pages_read.get(page) == Some(&true)
    }

    pub fn pages_read(&self) -> impl Iterator<Item = usize> {
        (0..self.pages_read.len()).filter(|&page| self.pages_read[page])
    }

    pub fn forget_reads(&mut self) {
        self.pages_read.clear();
    }

    /// Keeps quads to the texels that `source` touches.
    pub fn limit(&mut self, quads: Range<usize>, source: Bounds, is_smooth: bool) {
        let Bounds { left, top, right, bottom } = source.rounded_out().inset([0.5; 2]);
        let limits = [left, top, right, bottom].map(|limit| limit as f32);
        self.limited.extend(quads.map(|index| LimitedQuad { index, limits, is_smooth }));
    }

    /// Puts the quads in rising depth, and within one depth leaves them as they are.
    pub fn sort(&mut self, quads: &mut Vec<Quad>) {
        self.finish(quads.len());
        if self.runs.is_sorted_by_key(Run::order) {
            return;
        }
        self.runs.sort_unstable_by_key(Run::order);
        let (sorted, limited) = &mut self.spare;
        sorted.clear();
        limited.clear();
        for run in &mut self.runs {
            let (old, start) = (run.quads(), sorted.len());
            let moved = |quad: &LimitedQuad| LimitedQuad { index: quad.index - old.start + start, ..*quad };
            limited.extend(limited_among(&self.limited, &old).iter().map(moved));
            sorted.extend_from_slice(&quads[old]);
            (run.start, run.end) = (start as u32, sorted.len() as u32);
        }
        std::mem::swap(quads, sorted);
        std::mem::swap(&mut self.limited, limited);
    }

    pub fn iter(&self, length: usize, screen: Size) -> impl Iterator<Item = Batch<'_>> {
        let finished = self.runs.iter().map(|run| (&self.states[run.state as usize], run.quads()));
        let mut runs = finished.chain([(&self.current, self.first..length)]).peekable();
        let joined = std::iter::from_fn(move || {
            let (state, mut quads) = runs.next()?;
            while let Some((_, more)) = runs.next_if(|next| std::ptr::eq(next.0, state) || next.0 == state) {
                quads.end = more.end;
            }
            Some((state, quads))
        });
        joined.flat_map(move |(State { page, picture, clip, material }, mut rest)| {
            let clip = clip.map_or(screen.bounds(), |clip| clip.within(screen.bounds()));
            std::iter::from_fn(move || {
                let (quads, limited) = (!rest.is_empty() && clip.has_area()).then(|| self.first_stretch(&rest))?;
                rest.start = quads.end;
                Some(Batch { page: *page, picture: picture.as_ref(), material, quads, clip, limited })
            })
        })
    }

    /// The start of `quads`, up to where a long stretch without limits begins or ends.
    fn first_stretch(&self, quads: &Range<usize>) -> (Range<usize>, &[LimitedQuad]) {
        let limited = limited_among(&self.limited, quads);
        let mut end = quads.start;
        for (count, next) in limited.iter().map(|quad| quad.index).chain([quads.end]).enumerate() {
            if next - end >= LONG_STRETCH {
                return (quads.start..if count == 0 { next } else { end }, &limited[..count]);
            }
            end = next + 1;
        }
        (quads.clone(), limited)
    }

    fn finish(&mut self, next: usize) {
        if self.first == next {
            return;
        }
        if self.states.last() != Some(&self.current) {
            self.states.push(self.current.clone());
        }
        // Adding zero makes -0 into 0, and then the bits of floats are in order if the negative ones are turned round.
        let bits = (self.depth + 0.0).to_bits();
        let (depth, state) = (if self.depth < 0.0 { !bits } else { bits | 1 << 63 }, self.states.len() as u32 - 1);
        let era = if self.depth >= ON_TOP { u32::MAX } else { self.era };
        self.runs.push(Run { era, depth, start: self.first as u32, end: next as u32, state });
        self.first = next;
    }
}

impl Run {
    /// One number, since a tuple is compared with a branch for each part.
    fn order(&self) -> u128 {
        u128::from(self.era) << 96 | u128::from(self.depth) << 32 | u128::from(self.start)
    }

    fn quads(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

fn limited_among<'a>(limited: &'a [LimitedQuad], quads: &Range<usize>) -> &'a [LimitedQuad] {
    let [from, to] = [quads.start, quads.end].map(|end| limited.partition_point(|quad| quad.index < end));
    &limited[from..to]
}
