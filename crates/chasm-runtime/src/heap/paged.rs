//! A list that grows by a page at a time. A `Vec` copies all that it holds when it grows, which shows as a slow frame.

use std::ops::{Index, IndexMut};

const PAGE: usize = 1024;

/// It keeps its pages when it shrinks.
#[derive(Default)]
pub struct Paged<Item> {
    pages: Vec<Box<[Item; PAGE]>>,
    length: usize,
}

impl<Item: Copy + Default> Paged<Item> {
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<&Item> {
        (index < self.length).then(|| &self[index])
    }

    #[inline(always)]
    pub fn push(&mut self, item: Item) {
        let index = self.length;
        if index / PAGE == self.pages.len() {
            self.add_page();
        }
        self[index] = item;
        self.length = index + 1;
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Item> {
        self.length = self.length.checked_sub(1)?;
        Some(self[self.length])
    }

    #[inline(always)]
    pub fn swap_remove(&mut self, index: usize) {
        self.length -= 1;
        self[index] = self[self.length];
    }

    #[cold]
    fn add_page(&mut self) {
        self.pages.push(Box::new([Item::default(); PAGE]));
    }
}

impl<Item> Index<usize> for Paged<Item> {
    type Output = Item;

    #[inline(always)]
    fn index(&self, index: usize) -> &Item {
        &self.pages[index / PAGE][index % PAGE]
    }
}

impl<Item> IndexMut<usize> for Paged<Item> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut Item {
        &mut self.pages[index / PAGE][index % PAGE]
    }
}
