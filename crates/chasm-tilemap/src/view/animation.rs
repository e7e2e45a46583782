//! Which frame an animated tile shows.

use std::ops::Range;

use super::{Point, Sprite};
use crate::{Cell, Tilemap};

/// Milliseconds.
pub(super) type Span = Range<f64>;

pub(super) const ALWAYS: Span = f64::NEG_INFINITY..f64::INFINITY;

/// A script's own animation, which works with any tileset or none.
#[derive(Clone, Debug)]
pub(crate) struct Animation {
    pub frames: Vec<u32>,
    /// Of each frame.
    pub milliseconds: f64,
}

/// An id that has no picture.
pub(crate) struct Missing(pub u32);

impl Tilemap {
    /// The id that a script's animation shows in place of `id`, if any, and for how long.
    #[inline]
    pub(super) fn scripted_frame(&self, id: u32, time: f64) -> (Option<u32>, Span) {
        let Some(Animation { frames, milliseconds }) = self.look.animations.get(&id) else {
            return (Some(id), ALWAYS);
        };
        let number = (time / milliseconds).floor();
        let frame = frames[number as usize % frames.len()];
        (Some(frame).filter(|&id| id != 0), number * milliseconds..(number + 1.0) * milliseconds)
    }

    /// What a cell shows at a time, if anything, and for how long. `size` stretches it.
    pub(super) fn animated_sprite(
        &self,
        cell: Cell,
        time: f64,
        size: Option<Point>,
    ) -> Result<(Option<Sprite>, Span), Missing> {
        let (id, span) = self.scripted_frame(cell.id(), time);
        let Some(id) = id else { return Ok((None, span)) };
        let (index, tile) = self.tileset_of(id).ok_or(Missing(id))?;
        let tileset = &self.tilesets[index];
        let frames = tileset.tiles.get(&tile).map_or(&[][..], |tile| &tile.animation);
        let (frame, span) = if frames.is_empty() || span != ALWAYS {
            (tile, span)
        } else {
            let (number, span) = frame_at(frames.iter().map(|frame| f64::from(frame.milliseconds)), time);
            (frames[number].tile, span)
        };
        // As in Tiled, every frame is stretched to the size of the tile that is animated.
        let size = size.or_else(|| self.drawn_size(tileset, tile)).ok_or(Missing(id))?;
        let sprite =
            self.tile_sprite(index, frame, cell, size).ok_or(Missing(tileset.first_id.saturating_add(frame)))?;
        Ok((Some(sprite), span))
    }
}

/// The frames repeat, unless one has no duration: there Tiled stops for good.
fn frame_at(durations: impl Iterator<Item = f64> + Clone, time: f64) -> (usize, Span) {
    let durations = durations.map(|duration| if duration == 0.0 { f64::INFINITY } else { duration });
    let start = time - time % durations.clone().sum::<f64>();
    let mut current = (0, start..start);
    for (number, duration) in durations.enumerate() {
        current = (number, current.1.end..current.1.end + duration);
        if time < current.1.end {
            break;
        }
    }
    current
}
