//! A canvas as it once was, with its textures and the picture of its latest frame.

use crate::atlas::{AtlasCopy, PixelStore};
use crate::canvas::VirtualScreen;
use crate::text::FontsCopy;
use crate::textures::{Texture, Textures};
use crate::{Canvas, DrawList, Pass, Size};

pub struct Moment {
    draw_list: DrawList,
    open: Vec<(i64, DrawList)>,
    waiting: Vec<Pass>,
    atlas: AtlasCopy,
    textures: Textures,
    fonts: FontsCopy,
    window: Size,
    virtual_screen: Option<VirtualScreen>,
}

impl Moment {
    /// Roughly, and without the pixels, which the [`PixelStore`] counts.
    pub fn bytes(&self) -> usize {
        let lists = self.waiting.iter().map(|pass| &pass.list).chain([&self.draw_list]);
        let tables = self.atlas.bytes() + self.fonts.bytes() + 2 * self.textures.by_handle.len() * size_of::<Texture>();
        tables + lists.map(|list| size_of_val(list.quads())).sum::<usize>()
    }
}

impl Canvas {
    /// Nothing is painted for it.
    pub fn remember(&mut self, store: &mut PixelStore) -> Moment {
        (0..self.atlas.pages.len()).for_each(|page| self.read_back(page));
        Moment {
            draw_list: self.draw_list.clone(),
            open: self.passes.open.clone(),
            waiting: self.passes.waiting.clone(),
            atlas: self.atlas.copy(store),
            textures: self.textures.clone(),
            fonts: self.fonts.copy(),
            window: self.window,
            virtual_screen: self.virtual_screen,
        }
    }

    pub fn recall(&mut self, moment: &Moment) {
        self.overlay.reset(None);
        self.virtual_screen = moment.virtual_screen;
        self.resize(moment.window);
        self.draw_list = moment.draw_list.clone();
        (self.passes.open, self.passes.waiting) = (moment.open.clone(), moment.waiting.clone());
        self.atlas.restore(&moment.atlas);
        self.textures = moment.textures.clone();
        self.fonts.restore(&moment.fonts);
    }
}
