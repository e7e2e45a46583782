//! Reads and changes the pixels of a texture that exists.

use chasm_runtime::Stop;

use crate::image::straight;
use crate::{Blend, Bounds, Canvas, DrawList, Flips, Image, Picture, Rgba, Size};

impl Canvas {
    pub fn is_canvas(&self, handle: i64) -> bool {
        self.textures.get(handle).is_some_and(|texture| texture.region.picture.is_canvas)
    }

    /// A number that is different whenever the texture's pixels have changed.
    pub fn edition(&self, handle: i64) -> u64 {
        self.textures.get(handle).map_or(0, |texture| texture.edition)
    }

    /// Not premultiplied. It is transparent outside the texture, or if there is none.
    pub fn texture_color(&mut self, handle: i64, [x, y]: [i64; 2]) -> Rgba {
        let is_inside = |size: Size| (0..size.width.into()).contains(&x) && (0..size.height.into()).contains(&y);
        let Some(picture) = self.fetched_picture(handle).filter(|picture| is_inside(picture.size)) else {
            return [0; 4];
        };
        let ([left, top], image) = (picture.origin.map(|edge| edge as usize), &self.atlas.pages[picture.page].image);
        straight(image.pixels[(top + y as usize) * image.size.width as usize + left + x as usize])
    }

    /// The average of a part of a texture, premultiplied and from 0 to 1.
    pub fn average_color(&mut self, handle: i64, part: Bounds) -> [f32; 4] {
        let Some(picture) = self.fetched_picture(handle).filter(|picture| picture.holds(part)) else { return [0.0; 4] };
        let (Bounds { left, top, right, bottom }, image) =
            (part.moved(picture.origin), &self.atlas.pages[picture.page].image);
        let rows = image.pixels.chunks(image.size.width as usize).take(bottom as usize).skip(top as usize);
        let pixels = rows.flat_map(|row| &row[left as usize..right as usize]);
        let sums =
            pixels.fold([0_u64; 4], |sums, pixel| std::array::from_fn(|index| sums[index] + u64::from(pixel[index])));
        sums.map(|sum| (sum as f64 / 255.0 / (part.width() * part.height()).max(1.0)) as f32)
    }

    /// A picture whose page has its pixels in memory.
    pub(crate) fn fetched_picture(&mut self, handle: i64) -> Option<Picture> {
        let picture = self.textures.get(handle)?.region.picture;
        if picture.is_canvas {
            self.fetch(picture.page);
        }
        Some(picture)
    }

    /// Replaces a part that lies inside the texture. What has been drawn from it stays as it was.
    pub(crate) fn update_texture(
        &mut self,
        handle: i64,
        [x, y]: [usize; 2],
        size: Size,
        pixels: impl Iterator<Item = Rgba>,
    ) -> Result<(), Stop> {
        let Some(texture) = self.textures.get(handle) else { return Ok(()) };
        let (mut picture, is_drawn) = (texture.region.picture, texture.drawn_in.get() == Some(self.textures.frame));
        let cannot = |cause| Stop::fault(format!("cannot update the texture: {cause}"));
        if picture.is_canvas {
            let region = self.atlas.add(&Image { size, pixels: pixels.collect() }).map_err(cannot)?;
            let part = region.picture;
            self.atlas.retire(region);
            let target = Bounds::new(x as f64, y as f64, size.width.into(), size.height.into());
            let paste = |list: &mut DrawList| list.tile(&part, size.bounds(), target, Flips::default(), [255; 4]);
            if let Some(list) = self.unfinished_list(handle) {
                return list.overwrite(None, Blend::Replace, paste);
            }
            let mut list = self.passes.new_list(picture.size);
            list.overwrite(None, Blend::Replace, paste)?;
            return self.queue_pass(handle, list);
        }
        self.textures.note_change(handle);
        if is_drawn {
            let copy =
                self.atlas.pages[picture.page].image.part(picture.origin.map(|edge| edge as usize), picture.size);
            let region = self.atlas.add(&copy).map_err(cannot)?;
            picture = region.picture;
            self.move_texture(handle, region);
        } else if self.passes.waiting().any(|list| list.batches.reads(picture.page)) {
            self.paint_passes();
        }
        let ([left, top], page) = (picture.origin.map(|edge| edge as usize), &mut self.atlas.pages[picture.page]);
        page.image.write([left + x, top + y], size, pixels);
        page.note_change(top + y..top + y + size.height as usize);
        Ok(())
    }
}
