//! Drawing on canvases. What goes between `canvas_begin` and `canvas_end` is a *pass*, which waits in a queue until
//! someone needs its pixels. So a headless game paints only what it looks at, and the screen is always painted last.
//!
//! A canvas that an unfinished list reads is not painted over. It moves to another page, and the list keeps the old one.

use std::rc::{Rc, Weak};

use chasm_runtime::Stop;

use crate::{Canvas, DrawList, Image, MAX_QUADS, Page, rasteriser};

/// How many canvases may be begun inside one another.
const MAX_NESTING: usize = 16;

/// A longer queue is painted, which bounds its memory.
const MAX_WAITING: usize = 256;

#[derive(Clone)]
pub struct Pass {
    /// An index into [`Canvas::textures`]. The list does not read it.
    pub page: usize,
    /// The page whose pixels it starts with, unless that is its own or the list has a background.
    pub copied_from: Option<usize>,
    pub list: DrawList,
}

/// What paints the passes, in place of the rasteriser, once there is a window.
pub trait Gpu {
    fn paint(&self, pages: &[Page], passes: &[Pass]);

    /// Fills the image with what it has painted on a page.
    fn read(&self, page: usize, image: &mut Image);
}

#[derive(Default)]
pub struct Passes {
    /// Each canvas that has been begun and not ended, with the list that was being drawn on before it.
    pub open: Vec<(i64, DrawList)>,
    pub waiting: Vec<Pass>,
    spare_lists: Vec<DrawList>,
    gpu: Option<Weak<dyn Gpu>>,
    /// For each page, whether a later pass replaces all of it before anything reads it.
    is_replaced: Vec<bool>,
}

impl Canvas {
    /// Has a GPU paint the canvases for as long as it exists.
    pub fn use_gpu(&mut self, gpu: &Rc<impl Gpu + 'static>) {
        self.passes.gpu = Some(Rc::<_>::downgrade(gpu) as _);
    }

    /// Fetches the canvases from the GPU, before its window closes.
    pub fn leave_gpu(&mut self) {
        self.fetch_all();
        self.passes.gpu = None;
    }

    /// Paints all that waits.
    pub fn paint_passes(&mut self) {
        self.passes.drop_unseen(self.atlas.pages.len());
        let (Passes { waiting, gpu, .. }, pages) = (&self.passes, &mut self.atlas.pages);
        if let Some(gpu) = gpu.as_ref().and_then(Weak::upgrade) {
            gpu.paint(pages, waiting);
            waiting.iter().for_each(|pass| pages[pass.page].is_stale = true);
        } else {
            waiting.iter().for_each(|pass| rasteriser::paint_pass(pages, pass));
        }
        while let Some(pass) = self.passes.waiting.pop() {
            self.passes.recycle(pass.list);
        }
    }

    /// Brings the pixels that a canvas's page has in memory up to date.
    pub(crate) fn fetch(&mut self, page: usize) {
        if !self.passes.waiting.is_empty() {
            self.paint_passes();
        }
        self.read_back(page);
    }

    /// The same, apart from the passes that wait.
    pub(crate) fn read_back(&mut self, page: usize) {
        if std::mem::take(&mut self.atlas.pages[page].is_stale)
            && let Some(gpu) = self.passes.gpu.as_ref().and_then(Weak::upgrade)
        {
            gpu.read(page, &mut self.atlas.pages[page].image);
        }
    }

    pub(crate) fn fetch_all(&mut self) {
        (0..self.atlas.pages.len()).for_each(|page| self.fetch(page));
    }

    pub(crate) fn begin_canvas(&mut self, handle: i64) -> Result<(), Stop> {
        let picture = self.textures.get(handle).map(|texture| texture.region.picture);
        let refusal = match picture.filter(|picture| picture.is_canvas) {
            None => "this is not the handle of a canvas, which `canvas_new` gives".into(),
            Some(_) if self.passes.open.iter().any(|open| open.0 == handle) => "it has been begun already".into(),
            Some(_) if self.passes.open.len() == MAX_NESTING => format!("{MAX_NESTING} are begun and not ended"),
            Some(picture) => {
                let mut list = self.passes.new_list(picture.size);
                list.inherit(&self.draw_list);
                self.passes.open.push((handle, std::mem::replace(&mut self.draw_list, list)));
                return Ok(());
            }
        };
        Err(Stop::fault(format!("cannot begin the canvas: {refusal}")))
    }

    /// Does nothing on the screen.
    pub(crate) fn end_canvas(&mut self) -> Result<(), Stop> {
        let Some((handle, outer)) = self.passes.open.pop() else { return Ok(()) };
        let list = std::mem::replace(&mut self.draw_list, outer);
        self.queue_pass(handle, list)
    }

    /// The list of a canvas that has been begun.
    pub(crate) fn unfinished_list(&mut self, handle: i64) -> Option<&mut DrawList> {
        let position = self.passes.open.iter().position(|open| open.0 == handle)?;
        Some(self.passes.open.get_mut(position + 1).map_or(&mut self.draw_list, |inner| &mut inner.1))
    }

    pub(crate) fn queue_pass(&mut self, handle: i64, mut list: DrawList) -> Result<(), Stop> {
        // It may have been unloaded meanwhile.
        let Some(old) = self.textures.get(handle).map(|texture| texture.region.picture) else { return Ok(()) };
        let (mut page, mut copied_from) = (old.page, None);
        if list.batches.reads(page) || self.is_being_read(page) {
            let region = self.atlas.add_canvas(old.size);
            let region = region.map_err(|cause| Stop::fault(format!("cannot draw on the canvas: {cause}")))?;
            (page, copied_from) = (region.picture.page, list.background().is_none().then_some(old.page));
            self.move_texture(handle, region);
        }
        self.textures.note_change(handle);
        list.sort();
        self.passes.waiting.push(Pass { page, copied_from, list });
        let quads: usize = self.passes.waiting.iter().map(|pass| pass.list.quads().len()).sum();
        if self.passes.waiting.len() > MAX_WAITING || quads > MAX_QUADS {
            self.paint_passes();
        }
        Ok(())
    }

    /// Whether a list that has yet to be queued reads a page.
    pub(crate) fn is_being_read(&self, page: usize) -> bool {
        self.passes.open.iter().map(|open| &open.1).chain([&self.draw_list]).any(|list| list.batches.reads(page))
    }
}

impl Passes {
    pub fn are_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn waiting(&self) -> impl Iterator<Item = &DrawList> {
        self.waiting.iter().map(|pass| &pass.list)
    }

    /// An empty one for a canvas.
    pub fn new_list(&mut self, size: crate::Size) -> DrawList {
        let mut list = self.spare_lists.pop().unwrap_or_default();
        list.reset(None);
        list.resize(size, 1.0);
        list
    }

    /// Drops the passes whose pixels nothing can see any more.
    pub fn drop_unseen(&mut self, pages: usize) {
        if self.waiting.len() < 2 {
            return;
        }
        self.is_replaced.clear();
        self.is_replaced.resize(pages, false);
        for index in (0..self.waiting.len()).rev() {
            let Pass { page, copied_from, ref list } = self.waiting[index];
            if self.is_replaced[page] {
                let unseen = self.waiting.remove(index);
                self.recycle(unseen.list);
            } else {
                self.is_replaced[page] = copied_from.is_some() || list.background().is_some();
                list.batches.pages_read().chain(copied_from).for_each(|read| self.is_replaced[read] = false);
            }
        }
    }

    fn recycle(&mut self, mut list: DrawList) {
        list.reset(None);
        if self.spare_lists.iter().map(DrawList::capacity).sum::<usize>() <= MAX_QUADS {
            self.spare_lists.push(list);
        }
    }
}
