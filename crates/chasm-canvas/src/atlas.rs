//! Packs textures and glyphs into a few large pages, so that drawing one after another needs no new draw call.

mod copies;

use std::ops::Range;

pub use copies::{AtlasCopy, PixelStore};
use guillotiere::{AllocId, AtlasAllocator, size2};

use crate::sprites::HAIR;
use crate::{Bounds, Image, Point, Rgba, Size};

/// A page starts small, because most games need no more and a GPU's copy takes time to make.
const FIRST_SIZE: Size = Size { width: 272, height: 256 };

/// How far a shared page grows.
const MAX_SHARED_SIDE: u32 = 4400;

/// An image with more pixels gets a page to itself, rather than crowd out many small ones.
const MAX_SHARED_AREA: usize = 2048 * 2048;

/// The limit for all pages together.
const MAX_BYTES: usize = 1 << 30;

/// The limit for pages that are drawn on, since finding one takes a search of them all.
const MAX_CANVASES: usize = 4096;

/// For how many frames a canvas's old page is kept for the next that needs one of its size.
const SPARE_FRAMES: u32 = 3;

/// Where a texture is. It holds until the frame ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Picture {
    /// Whether it is sampled bilinearly.
    pub smooth: bool,
    pub(crate) is_canvas: bool,
    pub(crate) size: Size,
    /// An index into [`Canvas::textures`](crate::Canvas::textures).
    pub page: usize,
    /// Its top left in the page.
    pub(crate) origin: Point,
}

impl Picture {
    pub fn size(&self) -> Size {
        self.size
    }

    /// Its texels in the page.
    pub fn bounds(&self) -> Bounds {
        self.size.bounds().moved(self.origin)
    }

    /// What is added to a point before the nearest texel is taken, so that rounding does not decide between two.
    pub fn hair(&self) -> f64 {
        if self.smooth { 0.0 } else { HAIR }
    }

    /// Where to sample the page for a point from 0 to 1 across the picture.
    #[inline]
    pub(crate) fn point(&self, [u, v]: Point) -> Point {
        let ([left, top], Size { width, height }) = (self.origin, self.size);
        [left + u * f64::from(width) + self.hair(), top + v * f64::from(height) + self.hair()]
    }

    /// Whether `source` has an area, all of it in the picture.
    #[inline]
    pub(crate) fn holds(&self, source: Bounds) -> bool {
        source.has_area() & self.size.bounds().contains(source)
    }
}

/// One texture of the GPU's: a canvas, or pictures and a first texel that is white. A page that is out of use has no
/// pixels.
pub struct Page {
    pub image: Image,
    /// Grows whenever the pixels change, so that a host knows when its copy is stale.
    pub revision: u64,
    /// The revision that last changed each row.
    row_revisions: Vec<u64>,
    room: AtlasAllocator,
    is_shared: bool,
    is_canvas: bool,
    /// Whether a GPU has painted on its copy since the image was read back.
    pub(crate) is_stale: bool,
    pictures: usize,
    /// For how many frames it has been no canvas's.
    idle_frames: u32,
}

/// A picture's claim on its part of a page, to be given back to the [`Atlas`].
#[derive(Clone)]
pub struct Region {
    pub picture: Picture,
    /// A canvas has its whole page.
    allocation: Option<AllocId>,
}

#[derive(Default)]
pub struct Atlas {
    pub pages: Vec<Page>,
    /// Regions that this frame's quads may still refer to.
    retired: Vec<Region>,
}

impl Atlas {
    pub fn add(&mut self, image: &Image) -> Result<Region, String> {
        let size = image.size;
        let spare = MAX_BYTES / size_of::<Rgba>() - self.pixels();
        let is_shared = size.area() <= MAX_SHARED_AREA && size.width.max(size.height) <= 4096;
        let mut shared = self.pages.iter_mut().enumerate().filter(|(_, page)| is_shared && page.is_shared);
        if let Some(region) = shared.find_map(|(index, page)| page.add(index, image, spare)) {
            return Ok(region);
        }
        // The white strip goes along the longer side, which may be as long as a GPU allows.
        let (page_size, strip) = match size {
            _ if is_shared => (FIRST_SIZE, Size { height: 1, ..FIRST_SIZE }),
            Size { width, height } if width >= height => {
                (Size { width, height: height + 1 }, Size { width, height: 1 })
            }
            Size { width, height } => (Size { width: width + 1, height }, Size { width: 1, height }),
        };
        let spare = spare.checked_sub(page_size.area()).ok_or_else(full)?;
        let index = self.new_page(page_size);
        let page = &mut self.pages[index];
        page.room.allocate(signed(strip));
        (page.image.pixels[0], page.is_shared) = ([255; 4], is_shared);
        page.add(index, image, spare).ok_or_else(|| {
            page.release();
            full()
        })
    }

    /// A page of its own, which may hold anything.
    pub fn add_canvas(&mut self, size: Size) -> Result<Region, String> {
        let index = match self.pages.iter().position(|page| page.is_spare() && page.image.size == size) {
            Some(spare) => spare,
            None if self.pixels() + size.area() > MAX_BYTES / size_of::<Rgba>() => return Err(full()),
            None if self.pages.iter().filter(|page| page.is_canvas).count() == MAX_CANVASES => {
                return Err(format!("there may be {MAX_CANVASES} canvases at a time"));
            }
            None => self.new_page(size),
        };
        let page = &mut self.pages[index];
        (page.is_canvas, page.pictures, page.idle_frames) = (true, 1, 0);
        let picture = Picture { smooth: false, is_canvas: true, size, page: index, origin: [0.0; 2] };
        Ok(Region { picture, allocation: None })
    }

    fn new_page(&mut self, size: Size) -> usize {
        let index = self.pages.iter().position(|page| page.image.pixels.is_empty()).unwrap_or(self.pages.len());
        let page = Page::new(size, self.pages.get(index).map_or(0, |page| page.revision) + 1);
        match self.pages.get_mut(index) {
            Some(unused) => *unused = page,
            None => self.pages.push(page),
        }
        index
    }

    /// Of all pages together.
    pub fn pixels(&self) -> usize {
        self.pages.iter().map(|page| page.image.size.area()).sum()
    }

    /// For a region that no quad refers to.
    pub fn free(&mut self, region: Region) {
        let page = &mut self.pages[region.picture.page];
        page.pictures -= 1;
        let Some(allocation) = region.allocation else { return };
        page.room.deallocate(allocation);
        // The first shared page is kept, or a game that swaps its only texture would make a page each time.
        if page.pictures == 0 && !(page.is_shared && region.picture.page == 0) {
            page.release();
        }
    }

    /// Frees a region when the next frame begins.
    pub fn retire(&mut self, region: Region) {
        self.retired.push(region);
    }

    /// Whether the next frame's beginning takes away pixels that an earlier pass may need.
    pub fn is_about_to_free(&self) -> bool {
        self.retired.iter().any(|region| region.allocation.is_some())
            || self.pages.iter().any(|page| page.is_spare() && page.idle_frames == SPARE_FRAMES)
    }

    pub fn begin_frame(&mut self) {
        for page in self.pages.iter_mut().filter(|page| page.is_spare()) {
            page.idle_frames += 1;
            if page.idle_frames > SPARE_FRAMES {
                page.release();
            }
        }
        while let Some(region) = self.retired.pop() {
            self.free(region);
        }
    }
}

impl Page {
    /// The runs of rows that have changed since a revision.
    pub fn rows_changed_since(&self, revision: u64) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        self.row_revisions.chunk_by(move |&a, &b| (a > revision) == (b > revision)).filter_map(move |rows| {
            end += rows.len();
            (rows[0] > revision).then(|| end - rows.len()..end)
        })
    }

    fn new(size: Size, revision: u64) -> Page {
        Page {
            image: Image::transparent(size),
            revision,
            row_revisions: vec![revision; size.height as usize],
            room: AtlasAllocator::new(signed(size)),
            is_shared: false,
            is_canvas: false,
            is_stale: false,
            pictures: 0,
            idle_frames: 0,
        }
    }

    pub(crate) fn note_change(&mut self, rows: Range<usize>) {
        self.revision += 1;
        self.row_revisions[rows].fill(self.revision);
    }

    fn is_spare(&self) -> bool {
        self.is_canvas && self.pictures == 0
    }

    fn release(&mut self) {
        self.image = Image::transparent(Size { width: 0, height: 0 });
        (self.is_shared, self.is_canvas, self.is_stale) = (false, false, false);
        self.revision += 1;
    }

    /// Grows by at most `spare` pixels if it has to.
    fn add(&mut self, index: usize, image: &Image, spare: usize) -> Option<Region> {
        let allocation = self.room.allocate(signed(image.size)).or_else(|| {
            self.grow(image.size, spare)?;
            self.room.allocate(signed(image.size))
        })?;
        let [left, top] = allocation.rectangle.min.to_array().map(|coordinate| coordinate as usize);
        self.image.paste(image, [left, top]);
        self.pictures += 1;
        self.note_change(top..top + image.size.height as usize);
        let origin = [left as f64, top as f64];
        let picture = Picture { smooth: false, is_canvas: false, size: image.size, page: index, origin };
        Some(Region { picture, allocation: Some(allocation.id) })
    }

    /// Adds a strip at the bottom or on the right that has room for `wanted`.
    fn grow(&mut self, wanted: Size, spare: usize) -> Option<()> {
        let old = self.image.size;
        let longer = |side: u32, extra: u32| (side * 2).min(MAX_SHARED_SIDE).max(side + extra);
        // Rows that are a power of two long would all compete for the same few lines of a CPU's cache.
        let uneven = |width: u32| (width.div_ceil(16) | 1) * 16;
        let taller = Size { width: uneven(old.width.max(wanted.width)), height: longer(old.height, wanted.height) };
        let wider = Size { width: uneven(longer(old.width, wanted.width)), height: old.height.max(wanted.height) };
        let allowed = |size: &Size| size.width.max(size.height) <= MAX_SHARED_SIDE && size.area() - old.area() <= spare;
        let new = [taller, wider].into_iter().filter(allowed).min_by_key(|size| size.width.max(size.height))?;
        // In two steps, so that the strip is one piece.
        self.room.grow(signed(if new == taller {
            Size { height: old.height, ..new }
        } else {
            Size { width: old.width, ..new }
        }));
        self.room.grow(signed(new));
        let old = std::mem::replace(&mut self.image, Image::transparent(new));
        self.image.paste(&old, [0, 0]);
        self.row_revisions.resize(new.height as usize, 0);
        Some(())
    }
}

fn full() -> String {
    format!("textures, canvases and letters may take {} MB in all", MAX_BYTES >> 20)
}

fn signed(size: Size) -> guillotiere::Size {
    size2(size.width as i32, size.height as i32)
}
