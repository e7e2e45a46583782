//! Packs textures and glyphs into a few large pages, so that drawing one after another needs no new draw call.

use std::ops::Range;

use guillotiere::{AllocId, AtlasAllocator, size2};

use crate::{Bounds, Image, Point, Rgba, Size};

/// A page starts small, because most games need no more and a GPU's copy takes time to make.
const FIRST_SIZE: Size = Size { width: 272, height: 256 };

/// How far a shared page grows.
const MAX_SHARED_SIDE: u32 = 4400;

/// An image with more pixels gets a page to itself, rather than crowd out many small ones.
const MAX_SHARED_AREA: usize = 2048 * 2048;

/// The limit for all pages together.
const MAX_BYTES: usize = 1 << 30;

/// Where a texture is. It holds until the frame ends.
#[derive(Clone, Copy, Debug)]
pub struct Picture {
    /// Whether it is sampled bilinearly.
    pub smooth: bool,
    pub(crate) size: Size,
    pub(crate) page: usize,
    /// Its top left in the page.
    pub(crate) origin: Point,
}

impl Picture {
    pub fn size(&self) -> Size {
        self.size
    }

    /// Whether `source` has an area, all of it in the picture.
    #[inline]
    pub(crate) fn holds(&self, source: Bounds) -> bool {
        source.has_area() & self.size.bounds().contains(source)
    }
}

/// One texture of the GPU's. Its first texel is white. A page that is out of use has no pixels.
pub struct Page {
    pub image: Image,
    /// Grows whenever the pixels change, so that a host knows when its copy is stale.
    pub revision: u64,
    /// The revision that last changed each row.
    row_revisions: Vec<u64>,
    room: AtlasAllocator,
    is_shared: bool,
    pictures: usize,
}

/// A picture's claim on its part of a page, to be given back to the [`Atlas`].
pub struct Region {
    pub picture: Picture,
    allocation: AllocId,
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
        let full = || format!("textures and letters may take {} MB in all", MAX_BYTES >> 20);
        let spare = spare.checked_sub(page_size.area()).ok_or_else(full)?;
        let index = self.pages.iter().position(|page| page.image.pixels.is_empty()).unwrap_or(self.pages.len());
        let revision = self.pages.get(index).map_or(0, |page| page.revision);
        let mut page = Page::new(page_size, strip, is_shared, revision + 1);
        let region = page.add(index, image, spare).ok_or_else(full)?;
        match self.pages.get_mut(index) {
            Some(unused) => *unused = page,
            None => self.pages.push(page),
        }
        Ok(region)
    }

    /// Of all pages together.
    pub fn pixels(&self) -> usize {
        self.pages.iter().map(|page| page.image.size.area()).sum()
    }

    /// For a region that no quad refers to.
    pub fn free(&mut self, region: Region) {
        let page = &mut self.pages[region.picture.page];
        page.room.deallocate(region.allocation);
        page.pictures -= 1;
        // The first shared page is kept, or a game that swaps its only texture would make a page each time.
        if page.pictures == 0 && !(page.is_shared && region.picture.page == 0) {
            page.image = Image::transparent(Size { width: 0, height: 0 });
            page.is_shared = false;
            page.revision += 1;
        }
    }

    /// Frees a region when the next frame begins.
    pub fn retire(&mut self, region: Region) {
        self.retired.push(region);
    }

    pub fn begin_frame(&mut self) {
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

    fn new(size: Size, white_strip: Size, is_shared: bool, revision: u64) -> Page {
        let mut room = AtlasAllocator::new(signed(size));
        room.allocate(signed(white_strip));
        let mut image = Image::transparent(size);
        image.pixels[0] = [255; 4];
        Page { image, revision, row_revisions: vec![revision; size.height as usize], room, is_shared, pictures: 0 }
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
        self.revision += 1;
        self.row_revisions[top..][..image.size.height as usize].fill(self.revision);
        let picture = Picture { smooth: false, size: image.size, page: index, origin: [left as f64, top as f64] };
        Some(Region { picture, allocation: allocation.id })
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

fn signed(size: Size) -> guillotiere::Size {
    size2(size.width as i32, size.height as i32)
}
