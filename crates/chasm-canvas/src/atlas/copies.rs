//! The atlas as it once was. Copies share the bands of rows that have not changed between them.

use std::cell::Cell;
use std::rc::Rc;

use guillotiere::AtlasAllocator;

use super::{Atlas, Page, Region};
use crate::{Rgba, Size};

const BAND_ROWS: usize = 32;

/// What the copies of one atlas have in common.
#[derive(Default)]
pub struct PixelStore {
    /// The pages of the latest, each with the revision that it had.
    latest: Vec<(Rc<Pixels>, u64)>,
    bytes: Rc<Cell<usize>>,
}

pub struct AtlasCopy {
    pages: Vec<PageCopy>,
    retired: Vec<Region>,
}

struct PageCopy {
    pixels: Rc<Pixels>,
    room: AtlasAllocator,
    is_shared: bool,
    is_canvas: bool,
    pictures: usize,
    idle_frames: u32,
}

struct Pixels {
    size: Size,
    bands: Vec<Rc<Band>>,
}

struct Band {
    pixels: Box<[Rgba]>,
    store_bytes: Rc<Cell<usize>>,
}

impl Drop for Band {
    fn drop(&mut self) {
        self.store_bytes.update(|bytes| bytes - size_of_val(&*self.pixels));
    }
}

impl PixelStore {
    /// What the pixels of all the copies that still exist take.
    pub fn bytes(&self) -> usize {
        self.bytes.get()
    }

    fn copy(&self, index: usize, page: &Page) -> Rc<Pixels> {
        let latest = self.latest.get(index).filter(|(pixels, _)| pixels.size == page.image.size);
        let band = |(number, (pixels, revisions)): (usize, (&[Rgba], &[u64]))| {
            // What a GPU paints changes no revision.
            let is_same = |(old, revision): &&(Rc<Pixels>, u64)| {
                !page.is_canvas && revisions.iter().all(|row| row <= revision) || *old.bands[number].pixels == *pixels
            };
            latest.filter(is_same).map(|(old, _)| old.bands[number].clone()).unwrap_or_else(|| {
                self.bytes.update(|bytes| bytes + size_of_val(pixels));
                Rc::new(Band { pixels: pixels.into(), store_bytes: self.bytes.clone() })
            })
        };
        let bands = page.image.pixels.chunks(band_length(page.image.size)).zip(page.row_revisions.chunks(BAND_ROWS));
        Rc::new(Pixels { size: page.image.size, bands: bands.enumerate().map(band).collect() })
    }
}

impl AtlasCopy {
    /// Roughly, and without its pixels.
    pub fn bytes(&self) -> usize {
        let of_page = |page: &PageCopy| size_of_val(page) + size_of_val(&page.pixels.bands[..]) + 100 * page.pictures;
        self.pages.iter().map(of_page).sum()
    }
}

impl Atlas {
    /// No page may be stale.
    pub fn copy(&self, store: &mut PixelStore) -> AtlasCopy {
        let copy = |(index, page): (usize, &Page)| {
            let &Page { is_shared, is_canvas, pictures, idle_frames, .. } = page;
            PageCopy {
                pixels: store.copy(index, page),
                room: page.room.clone(),
                is_shared,
                is_canvas,
                pictures,
                idle_frames,
            }
        };
        let pages: Vec<PageCopy> = self.pages.iter().enumerate().map(copy).collect();
        store.latest = pages.iter().zip(&self.pages).map(|(copy, page)| (copy.pixels.clone(), page.revision)).collect();
        AtlasCopy { pages, retired: self.retired.clone() }
    }

    /// Revisions go on rising, so that a GPU takes the rows that differ.
    pub fn restore(&mut self, copy: &AtlasCopy) {
        let blank = || Page::new(Size { width: 1, height: 1 }, 1);
        self.pages.resize_with(self.pages.len().max(copy.pages.len()), blank);
        for page in &mut self.pages[copy.pages.len()..] {
            page.pictures = 0;
            page.release();
        }
        for (page, copy) in self.pages.iter_mut().zip(&copy.pages) {
            let size = copy.pixels.size;
            if size.area() == 0 {
                page.release();
            } else if page.image.size != size {
                *page = Page::new(size, page.revision + 1);
            }
            for (number, band) in copy.pixels.bands.iter().enumerate() {
                let pixels = &mut page.image.pixels[number * band_length(size)..][..band.pixels.len()];
                if page.is_stale || *pixels != *band.pixels {
                    pixels.copy_from_slice(&band.pixels);
                    page.note_change(number * BAND_ROWS..((number + 1) * BAND_ROWS).min(size.height as usize));
                }
            }
            (page.room, page.pictures, page.idle_frames) = (copy.room.clone(), copy.pictures, copy.idle_frames);
            (page.is_shared, page.is_canvas, page.is_stale) = (copy.is_shared, copy.is_canvas, false);
        }
        self.retired.clone_from(&copy.retired);
    }
}

fn band_length(size: Size) -> usize {
    (BAND_ROWS * size.width as usize).max(1)
}
